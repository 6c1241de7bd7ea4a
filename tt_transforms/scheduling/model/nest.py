"""Loop nests: a group is one nest, with a stage for each op that runs in it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...errors import Location, ScheduleError
from ...formula.indices import Var
from .graph import Node, Space

if TYPE_CHECKING:
    from .footprint import Tile


@dataclass(eq=False, repr=False)
class Loop:
    """A serial loop over one axis of its owner, or a parallel loop over several."""

    id: int
    owner: "Stage"
    sizes: dict[int, int]
    """How far one trip moves along each of the owner's loops."""
    parallel: bool = False
    peeled: bool = False
    unroll: int | None = 1
    """How many trips one copy of the body makes; None for all of them."""
    coalesced: bool = False
    """Whether it is merged into the loop around it."""
    is_vector: bool = False
    """Whether `vectorize` made it, for a generated kernel."""
    annotations: dict[str, Any] = field(default_factory=dict)
    consumed: tuple[str, Location | None] | None = None

    @property
    def dim(self) -> int:
        return next(iter(self.sizes))

    @property
    def axes(self) -> list[str]:
        return [self.owner.space.axes[d] for d in self.sizes]

    @property
    def reduces(self) -> bool:
        return self.dim in self.owner.space.reductions

    @property
    def path(self) -> list["Loop"]:
        """The loops from the outermost of its group to this one."""
        return [*self.owner.enclosing, *self.owner.loops[: self.owner.loops.index(self) + 1]]

    def __str__(self) -> str:
        return f"the {', '.join(self.axes)} loop of {self.owner.node}"


@dataclass(frozen=True)
class Block:
    """The points of an op that are computed together, in registers."""

    sizes: dict[Var, int]
    along: Var | None = None
    """The axis that vectors lie along; None leaves that to the sizes."""
    carries: Var | None = None
    """The axis along which each block hands values on to the next."""
    is_default: bool = False


@dataclass(eq=False, repr=False)
class Stage:
    """An op as it runs in one group."""

    node: Node
    group: "Group"
    at: Location | None
    """The line that put it there."""
    host: Loop | None = None
    """The loop that it is computed at. The group's root has none."""
    loops: list[Loop] = field(default_factory=list)
    entry: dict[Loop, frozenset["Tile"]] = field(default_factory=dict)
    """For each loop around it, the tiles of it that one trip needs."""
    vectorized: bool = False
    is_result: bool = False
    """Whether its users outside the group read what the group computes."""
    must_be_result: bool = False
    is_copy: bool = False
    """A copy that the user asked for, which must not fold away."""
    is_local: bool = False
    """Whether its tile lives in the target's local memory rather than on the stack."""

    block: Block | None = None
    """In a generated kernel, its register block."""
    came_along: bool = False
    """Whether it is here only for lying between two ops that the schedule has placed."""
    slides: bool = False
    """Whether each trip of its host keeps what the trip before has computed."""
    prefetches_at: Loop | None = None
    prefetches_ahead: bool = False
    """Whether it fetches what lies a little further along its vectors."""

    @property
    def space(self) -> Space:
        assert self.node.space is not None
        return self.node.space

    @property
    def enclosing(self) -> list[Loop]:
        return self.host.path if self.host else []

    @property
    def users(self) -> list["Stage"]:
        return [user.stages[self.group] for user in self.node.users if self.group in user.stages]

    @property
    def is_shared(self) -> bool:
        """Whether anything outside the group reads the op."""
        return bool(self.node.escapes) or any(list(user.stages) != [self.group] for user in self.node.users)

    def check_result(self, obstacle: str | None) -> None:
        """Refuse a schedule that asked for the op as a result, if something stands in the way."""
        if obstacle and self.must_be_result:
            raise ScheduleError(
                f"this op cannot be a result of its group: {obstacle}",
                at=self.at,
                op=self.node,
                choices=["result=False, which keeps the original for its other users"],
            )


@dataclass(eq=False, repr=False)
class Group:
    """Ops fused under one outermost loop."""

    id: int
    step: int
    """The number of the step that began it."""
    at: Location | None
    stages: dict[Node, Stage] = field(default_factory=dict)
    root: Stage = field(init=False)
    siblings: list["Group"] = field(default_factory=list)
    """Earlier groups whose outermost loops are merged into this one's."""
    merged_into: "Group | None" = None

    @property
    def is_generated(self) -> bool:
        return self.root.node.definition is not None

    @property
    def positions(self) -> list[int]:
        """The payload ops in it, by their place in `Program.ops`."""
        originals = (node.original for node in self.stages)
        return sorted(op.position for op in originals if op and op.position is not None)

    def add(self, node: Node, host: Loop | None, at: Location | None) -> Stage:
        stage = self.stages[node] = node.stages[self] = Stage(node, self, at, host)
        if host is None:
            self.root = stage
        return stage

    def consumers_first(self) -> list[Stage]:
        """The stages, each after all of its users."""
        waiting = {stage: len(stage.users) for stage in self.stages.values()}
        ordered = [self.root]
        for stage in ordered:
            for source in stage.node.sources:
                if producer := self.stages.get(source):
                    waiting[producer] -= 1
                    if not waiting[producer]:
                        ordered.append(producer)
        return ordered
