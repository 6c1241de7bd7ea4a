"""The state of a schedule that is being traced."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ...errors import Location, ScheduleError
from ...formula.support import only_moves_data
from ...program import Kind, Op, Program, Value
from .formulas import Formulas, Lowering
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
    summary: str
    at: Location | None
    made: tuple[object, ...]
    """Its loops, queries and rewrites, and the stage that it placed."""
    reshapes: tuple[int, ...]
    """The loops that it peels, unrolls or coalesces."""


class Draft:
    def __init__(self, program: Program | None, target: "Target", lowering: Lowering) -> None:
        self.lowering = lowering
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
        self.origin = -1
        """That of the op on which the running step was taken."""
        self._tensors: dict[Value, Tensor] = {}
        if program:
            self.order = self.read(program.ops, self._tensors)
            for node, op in zip(self.order, program.ops):
                node.original, node.origin, node.covers = op, node.id, {op}

    @cached_property
    def formulas(self) -> Formulas:
        if self.program is None:
            raise ScheduleError(f"`{self.step[1]}` needs the payload: give it along with the schedule")
        return Formulas(self, self.program)

    def generates(self, node: Node) -> bool:
        """Whether a step on this op is taken for a generated kernel, and not for stock ops."""
        return self.program is not None and self.target.generates_kernels and self.formulas.generates(node)

    def tensor(self, value: Value, known: dict[Value, Tensor] | None = None) -> Tensor:
        known = self._tensors if known is None else known
        if value not in known:
            escapes = [user for user in value.users if _is_out_of_reach(user, value)]
            is_empty = value.producer is not None and value.producer.name == "tensor.empty"
            known[value] = Tensor(value.type, escapes=escapes, is_empty=is_empty, value=value)
        return known[value]

    @property
    def at(self) -> Location | None:
        return self.step[2]

    def take(self, primitive: Callable[..., Any], arguments: Sequence[Any], summary: str) -> Any:
        """Run the current step's primitive, and note what it made."""
        lists: list[Sequence[object]] = [self.loops, self.queries, self.rewrites, self.late_steps]
        lengths = list(map(len, lists))
        result = primitive(self, *arguments)
        made = [each for items, length in zip(lists, lengths) for each in items[length:]]
        if isinstance(result, OpRef) and result.group is not None:
            made.append(self.nodes[result.node].stages.get(self.groups[result.group]))
        _, name, at = self.step
        reshapes = (
            arguments[0] if name in ("peel", "unroll", "coalesce") and isinstance(arguments[0], tuple) else ()
        )
        self.history.append(Taken(name, summary, at, tuple(made), tuple(reshapes)))
        return result

    def new_node(self, name: str, kind: Kind, space: Space | None, case: Case | None = None) -> Node:
        self.nodes.append(Node(len(self.nodes), name, kind, space, case=case, origin=self.origin))
        return self.nodes[-1]

    def read(self, ops: Sequence[Op], tensors: dict[Value, Tensor]) -> list[Node]:
        """Make a node of each op. `tensors` gains the values that it does not hold yet."""
        nodes = [self.new_node(op.name, op.kind, Space.of(op)) for op in ops]
        for op, node in zip(ops, nodes):
            node.fact = op
            node.set_operands([self.tensor(value, tensors) for value in op.operands])
            node.set_results([self.tensor(value, tensors) for value in op.results])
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
        return frozenset(
            node.id
            for node in payload
            if node not in remains or node.fact is not node.original or node.definition
        )

    @staticmethod
    def _is_needed(node: Node, remains: set[Node]) -> bool:
        """Whether something reads the op where it first stood, outside every group."""
        if any(stage.is_result for stage in node.stages.values()):
            return False
        if not (node.escapes or node.stages) and _is_read_through(node, remains):
            return False
        if node.escapes or not (node.stages or node.kind == Kind.FILL):
            return True
        return any(
            user in remains
            or (node.kind != Kind.FILL and (user.consumed or any(g not in node.stages for g in user.stages)))
            for user in node.users
        )


def _is_read_through(node: Node, remains: set[Node]) -> bool:
    """Whether it is a view that only generated kernels read, which they will do for themselves."""

    def is_kernel(user: Node) -> bool:
        return bool(user.definition) or (user not in remains and not (user.stages or user.consumed))

    return (
        bool(node.users)
        and all(map(is_kernel, node.users))
        and bool(node.fact and only_moves_data(node.fact))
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
