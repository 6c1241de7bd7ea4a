"""Ops and the tensors between them. Unlike the facts of a `Program`, steps may rewrite these."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...errors import Location
from ...formula.definition import Definition
from ...formula.indices import Var
from ...program import Index, Kind, Op, Scalar, Type, Value
from ...program.names import RESHAPES

if TYPE_CHECKING:
    from .layouts import Case
    from .nest import Group, Stage

VIEWS = ("tensor.extract_slice", *RESHAPES)
PAD = "tensor.pad"


@dataclass(frozen=True)
class Space:
    """The loops of a linalg op, and how its operands are indexed by them."""

    axes: tuple[str, ...]
    extents: tuple[int | None, ...]
    maps: tuple[tuple[Index, ...], ...]
    inputs: int
    reductions: tuple[int, ...]
    body: tuple[Scalar, ...] = ()
    """Empty when the schedule has no payload."""
    combiner: str | None = None
    """The op that accumulates, if the terms may come in any order."""

    @classmethod
    def of(cls, op: Op) -> "Space | None":
        facts = op.structured
        if facts is None:
            return None
        inputs = len(facts.inputs)
        # A loop that does not index a result reduces, whatever the op declares.
        written = [facts.loops_of(n) for n in range(inputs, len(facts.maps))]
        reductions = tuple(
            d for d in range(len(op.axes)) if d in facts.reductions or any(d not in each for each in written)
        )
        combiner = facts.accumulation[0] if facts.accumulation else None
        return cls(op.axes, facts.extents, facts.maps, inputs, reductions, facts.body, combiner)

    @property
    def dims(self) -> range:
        return range(len(self.axes))

    @property
    def inits(self) -> range:
        """The operand numbers of the inits."""
        return range(self.inputs, len(self.maps))

    @property
    def parallel(self) -> tuple[int, ...]:
        return tuple(d for d in self.dims if d not in self.reductions)

    def reads(self, operand: int) -> bool:
        if not self.body:
            return operand < self.inputs or bool(self.reductions)
        return any(value.reads(operand) for value in self.body)


@dataclass(eq=False, repr=False)
class Tensor:
    type: Type
    source: "Node | None" = None
    users: list["Node"] = field(default_factory=list)
    """One entry for each operand that takes it."""
    escapes: list[Op] = field(default_factory=list)
    """The users that no step can schedule: returns, calls, loops and bodies that index it."""
    is_empty: bool = False
    value: Value | None = None
    """What it is in the IR. A tensor that passes between generated kernels is not there at all."""


@dataclass(eq=False, repr=False)
class Node:
    """One op. It keeps its identity through rewrites, which is how handles follow it."""

    id: int
    name: str
    kind: Kind
    space: Space | None
    fact: Op | None = None
    """The op as it stands in the payload, or in the function that replaced it."""
    original: Op | None = None
    """The payload op that it stands for. Ops that steps made have none."""
    case: "Case | None" = None
    """With no payload, the match that it belongs to."""
    operands: list[Tensor] = field(default_factory=list)
    results: list[Tensor] = field(default_factory=list)
    stages: dict["Group", "Stage"] = field(default_factory=dict)
    order: tuple[int, ...] = ()
    """The order of its loops, if `reorder` has changed it."""
    reordered_at: Location | None = None
    packing: dict[int, int] = field(default_factory=dict)
    """The tile size of each packed loop."""
    annotations: dict[str, Any] = field(default_factory=dict)
    consumed: tuple[str, Location | None] | None = None
    """The name and line of the step that ended it."""
    origin: int = -1
    """The position of the payload op that it stands for, or that a step made it for."""
    names: tuple[str, ...] = ()
    """What the schedule calls the dimensions of an op that has no loops."""

    definition: Definition | None = None
    """Its formula, once it is bound for a generated kernel. Its `space` then has no maps."""
    variables: tuple[Var, ...] = ()
    """The formula's variable for each of its axes."""
    inputs: tuple[Tensor, ...] = ()
    inits: tuple[Tensor, ...] = ()
    """The operands that it had before it became a formula."""
    covers: set[Op] = field(default_factory=set)
    """The payload ops whose work it does."""
    relies_on: set[Op] = field(default_factory=set)
    """Other payload ops that a step has drawn conclusions from, and that the script must check too."""

    @property
    def positions(self) -> set[int]:
        return {self.origin, *(op.position or 0 for op in self.covers)}

    @property
    def is_view(self) -> bool:
        return self.name in VIEWS

    @property
    def computes(self) -> bool:
        """False for ops that only prepare or rearrange a tensor."""
        return not (self.is_view or self.name == PAD or self.kind == Kind.FILL)

    @property
    def users(self) -> list["Node"]:
        return list(dict.fromkeys(user for result in self.results for user in result.users))

    @property
    def sources(self) -> list["Node"]:
        return list(dict.fromkeys(operand.source for operand in self.operands if operand.source))

    @property
    def escapes(self) -> list[Op]:
        return [op for result in self.results for op in result.escapes]

    @property
    def root_stage(self) -> "Stage | None":
        return next((stage for stage in self.stages.values() if stage.host is None), None)

    def set_operands(self, operands: list[Tensor]) -> None:
        for old in self.operands:
            old.users.remove(self)
        self.operands = operands
        for new in operands:
            new.users.append(self)

    def set_operand(self, number: int, tensor: Tensor) -> None:
        self.set_operands([tensor if n == number else old for n, old in enumerate(self.operands)])

    def set_results(self, results: list[Tensor]) -> None:
        self.results = results
        for result in results:
            result.source = self

    def __str__(self) -> str:
        if self.original:
            return str(self.original)
        return str(self.case) if self.case else f"{self.name} -> {self.results[0].type}"
