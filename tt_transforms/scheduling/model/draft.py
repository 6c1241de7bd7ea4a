"""The state of a schedule that is being traced."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...errors import Location, ScheduleError
from ...program import Kind, Op, Program, Value
from .graph import Node, Space, Tensor
from .layouts import Case, Query
from .nest import Group, Loop, Stage

if TYPE_CHECKING:
    from ..emission import Script
    from ..target import Target

Emit = Callable[["Script"], None]


@dataclass(frozen=True)
class OpRef:
    """An op, as steps name it: plain data, so that they replay on a fresh draft."""

    node: int
    group: int | None = None


@dataclass(frozen=True, eq=False)
class Taken:
    """A step, as the script's comments know it."""

    name: str
    at: Location | None
    made: tuple[object, ...]
    """Its loops, queries and rewrites, and the stage that it placed."""
    reshapes: tuple[int, ...]
    """The loops that it peels, unrolls or coalesces."""


class Draft:
    def __init__(self, program: Program | None, target: "Target") -> None:
        self.program = program
        self.target = target
        self.nodes: list[Node] = []
        """Every op, by id. A payload op's id is its position."""
        self.order: list[Node] = []
        """The ops that are still in the program, in program order."""
        self.groups: list[Group] = []
        self.loops: list[Loop] = []
        self.queries: list[Query] = []
        self.rewrites: list[tuple[Case | None, Emit]] = []
        """What the script does before it builds any loop, in order."""
        self.late_steps: list[tuple[Case | None, Emit]] = []
        """What it does once the nests are built, such as raw ops on their loops."""
        self.history: list[Taken] = []
        self.checked = True
        self.step: tuple[int, str, Location | None] = (0, "", None)
        """The number, name and line of the step that is running."""
        self.serial = itertools.count()
        if program:
            self.order = self.read(program.ops, {})
            for node in self.order:
                node.original = node.fact

    @property
    def at(self) -> Location | None:
        return self.step[2]

    def take(self, primitive: Callable[..., Any], arguments: Sequence[Any]) -> Any:
        """Run the current step's primitive, and note what it made."""
        lists: list[Sequence[object]] = [self.loops, self.queries, self.rewrites, self.late_steps]
        lengths = list(map(len, lists))
        result = primitive(self, *arguments)
        made = [each for items, length in zip(lists, lengths) for each in items[length:]]
        if isinstance(result, OpRef) and result.group is not None:
            made.append(self.nodes[result.node].stages.get(self.groups[result.group]))
        _, name, at = self.step
        reshapes = arguments[0] if name in ("peel", "unroll", "coalesce") else ()
        self.history.append(Taken(name, at, tuple(made), tuple(reshapes)))
        return result

    def new_node(self, name: str, kind: Kind, space: Space | None, case: Case | None = None) -> Node:
        self.nodes.append(Node(len(self.nodes), name, kind, space, case=case))
        return self.nodes[-1]

    def read(self, ops: Sequence[Op], tensors: dict[Value, Tensor]) -> list[Node]:
        """Make a node of each op. `tensors` gains the values that it does not hold yet."""

        def tensor(value: Value) -> Tensor:
            if value not in tensors:
                escapes = [user for user in value.users if _is_out_of_reach(user, value)]
                is_empty = value.producer is not None and value.producer.name == "tensor.empty"
                tensors[value] = Tensor(value.type, escapes=escapes, is_empty=is_empty)
            return tensors[value]

        nodes = [self.new_node(op.name, op.kind, Space.of(op)) for op in ops]
        for op, node in zip(ops, nodes):
            node.fact = op
            node.set_operands(list(map(tensor, op.operands)))
            node.set_results(list(map(tensor, op.results)))
        return nodes

    def insert(self, nodes: Sequence[Node], *, before: Node) -> None:
        place = self.order.index(before)
        self.order[place:place] = nodes

    def consume(self, ended: Node | Loop) -> None:
        ended.consumed = self.step[1:]

    def drop_unused(self, node: Node | None) -> None:
        """Forget an op that a rewrite has left with no user, and those that only it used."""
        if node and not (node.users or node.escapes or node.stages or node.consumed or node.case):
            sources = node.sources
            self.consume(node)
            node.set_operands([])
            self.order.remove(node)
            for source in sources:
                self.drop_unused(source)

    def node(self, ref: OpRef) -> Node:
        node = self.nodes[ref.node]
        _require_alive(node, "op")
        return node

    def loop(self, number: int) -> Loop:
        loop = self.loops[number]
        _require_alive(loop, "loop")
        return loop

    def stage(self, ref: OpRef) -> Stage | None:
        """The stage that a handle means; None for an op that is still outside every loop."""
        node = self.node(ref)
        if ref.group is not None:
            return node.stages[self.groups[ref.group]]
        if node.root_stage or not node.stages:
            return node.root_stage
        only, *others = node.stages.values()
        return None if others or (only.is_shared and not only.is_result) else only

    def taken(self) -> frozenset[int]:
        """The positions of the payload ops that no longer run as they did."""
        remains: set[Node] = set()
        for node in reversed(self.order):
            if not node.consumed and not node.root_stage and self._is_needed(node, remains):
                remains.add(node)
        payload = self.nodes[: len(self.program.ops)] if self.program else []
        return frozenset(node.id for node in payload if node not in remains or node.fact is not node.original)

    @staticmethod
    def _is_needed(node: Node, remains: set[Node]) -> bool:
        """Whether something reads the op where it first stood, outside every group."""
        if any(stage.is_result for stage in node.stages.values()):
            return False
        if node.escapes or not (node.stages or node.kind == Kind.FILL):
            return True
        return any(
            user in remains
            or (node.kind != Kind.FILL and (user.consumed or any(g not in node.stages for g in user.stages)))
            for user in node.users
        )


def _is_out_of_reach(user: Op, value: Value) -> bool:
    if user.position is None:
        return user.name != "tensor.dim"
    indexes_it = user.structured and any(s.value is value for b in user.structured.body for s in b.walk())
    return value not in user.operands or bool(indexes_it)


def _require_alive(subject: Node | Loop, what: str) -> None:
    if subject.consumed:
        step, at = subject.consumed
        raise ScheduleError(
            f"this {what} is gone: `{step}` consumed it{f' at {at}' if at else ''}",
            op=subject if isinstance(subject, Node) else subject.owner.node,
        )
