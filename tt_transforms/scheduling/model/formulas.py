"""The draft's ops as formulas, for the groups that become generated kernels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from ...errors import Error
from ...formula.definition import Definition, fresh
from ...formula.expr import Array
from ...formula.indices import Var
from ...formula.reading import Reader, array_for
from ...formula.sizes import Sizes
from ...formula.support import why_unsupported
from ...program import Kind, Op, Program, Type, Value
from ...program.axes import dimension_names
from .footprint import infer
from .graph import Node, Space, Tensor

if TYPE_CHECKING:
    from .draft import Draft


@dataclass(frozen=True)
class Lowering:
    """Which groups become generated kernels, where the target has such. The others become stock ops."""

    kernels: bool = False
    """Whether a group is generated unless it cannot be. Otherwise it is only if its schedule asks."""
    portable: bool = False
    """Whether no group may be generated."""
    fallbacks: Mapping[int, str] = field(default_factory=dict)
    """The ops, by position, that turned out to need stock ops, and why."""


class NeedsStockOps(BaseException):
    """The schedule must run again, with these ops lowered to stock ops. No schedule may catch this."""

    def __init__(self, nodes: Iterable[Node], reason: str, error: Error | None = None) -> None:
        self.reasons = {position: reason for node in nodes for position in node.positions}
        self.error = error
        """What to report if stock ops cannot take them either."""


class Formulas:
    def __init__(self, draft: "Draft", program: Program) -> None:
        self._draft, self._program = draft, program
        self.asked: set[Node] = set()
        """The ops for which the schedule has asked for kernels."""
        self.has_read_rewrites = False
        """Whether some formula is that of an op which a stock rewrite made."""
        self._arrays: dict[Tensor, Array] = {}
        self.tensors: dict[Array, Tensor] = {}
        self._read: dict[Node, tuple[object, list[Var], Definition]] = {}

    @cached_property
    def sizes(self) -> Sizes:
        return Sizes(self._program)

    def why_unreadable(self, node: Node) -> str | None:
        if node.definition:
            return None
        if node.fact is None or node.packing:
            return f"there is no kernel for {node.name}"
        tensors = (*node.operands, *node.results)
        if any(tensor.value is None and tensor not in self._arrays for tensor in tensors):
            return "it reads or makes a copy for stock ops"
        is_static = all(tensor.type.is_static for tensor in tensors)
        if node.fact.program is not self._program and not is_static:
            return "a step made it, with dynamic sizes"
        return why_unsupported(node.fact)

    def why_stock(self, node: Node) -> str | None:
        """Why the op cannot be in a generated kernel."""
        lowering, target = self._draft.lowering, self._draft.target
        if node.definition:
            return None
        if not target.generates_kernels:
            return f"{target.name} is not a CPU"
        if lowering.portable:
            return "a portable script has only stock transform ops"
        if node.stages:
            return "the op is in a group of stock ops"
        return lowering.fallbacks.get(node.origin) or self.why_unreadable(node)

    def generates(self, node: Node) -> bool:
        """Whether a step on this op acts on its formula."""
        is_wanted = self._draft.lowering.kernels or node in self.asked
        return bool(node.definition) or (is_wanted and not self.why_stock(node))

    def array(self, tensor: Tensor) -> Array:
        if tensor not in self._arrays:
            assert tensor.value is not None
            self.bind(tensor, array_for(tensor.value, self.sizes))
        return self._arrays[tensor]

    def bind(self, tensor: Tensor, array: Array) -> None:
        self._arrays[tensor], self.tensors[array] = array, tensor

    def definition(self, node: Node) -> Definition:
        return node.definition or self._as_written(node)[1]

    def variables(self, node: Node) -> Sequence[Var]:
        """One for each of the op's axes."""
        return node.variables if node.definition else self._as_written(node)[0]

    def lookup(self, array: Array) -> Definition | None:
        """The definition of an array, if it is free to be inlined."""
        node = self.tensors[array].source
        is_free = node and not (node.consumed or node.root_stage or self.why_unreadable(node))
        return self.definition(node) if node and is_free and self.definition(node).is_direct else None

    def sources(self, node: Node) -> list[Node]:
        """The ops whose results it reads, even from inside its body."""
        if self.why_unreadable(node):
            return node.sources
        found = (self.tensors[array].source for array in self.definition(node).sources)
        return [source for source in found if source]

    def adopt(self, node: Node) -> Definition:
        """From here on the op is its formula: its operands are the arrays that the formula reads."""
        if not node.definition:
            variables, definition = self._as_written(node)
            node.inputs = tuple(node.operands[: node.space.inputs if node.space else 1])
            node.inits, node.variables = tuple(node.operands[len(node.inputs) :]), tuple(variables)
            self._release(node)
            self.define(node, definition)
        return self.definition(node)

    def define(
        self, node: Node, definition: Definition, *, in_place_of: Mapping[Var, Sequence[Var]] = {}
    ) -> None:
        """Give an op another formula. Its loops stay on the axes that it keeps."""
        old, sources = node.variables, node.sources
        own = (*definition.axes, *definition.reduced)
        kept = [new for var in old for new in in_place_of.get(var, [var]) if new in own or new.extent == 1]
        node.definition, node.variables = definition, tuple(dict.fromkeys([*kept, *own]))
        self._renumber(node, old)
        names: list[str] = []
        for var in node.variables:
            var.name = fresh(var.name, names)
            names.append(var.name)
        was_reduced = (
            {old[d] for d in node.space.reductions if old[d].extent == 1} if node.space and old else ()
        )
        node.space = Space(
            tuple(names),
            tuple(var.extent.const if var.extent.is_constant else None for var in node.variables),
            (),
            len(definition.sources),
            tuple(
                d for d, var in enumerate(node.variables) if var in definition.reduced or var in was_reduced
            ),
            combiner=definition.reductions[0].combiner if definition.reductions else "arith.addf",
        )
        node.set_operands([self.tensors[array] for array in definition.sources])
        _mark_constant(definition)
        for stage in node.stages.values():
            infer(stage)
        for source in sources:
            self.drop_unused(source)

    def add(
        self, definition: Definition, name: str, kind: Kind, *, before: Node, axes: Sequence[Var] = ()
    ) -> Node:
        """A new op, whose result only generated kernels can read.

        `axes` orders its axes, and adds unit ones.
        """
        node = self._draft.new_node(name, kind, None)
        shape = tuple(size.const if size.is_constant else None for size in definition.array.shape)
        node.set_results([Tensor(Type(shape, definition.array.element))])
        node.covers, node.variables = set(before.covers), tuple(axes)
        self.bind(node.results[0], definition.array)
        self._draft.insert([node], before=before)
        self.define(node, definition)
        return node

    def drop_unused(self, node: Node) -> None:
        """Forget an op that nothing reads any more, and those that only it read."""
        if not (node.users or node.escapes or node.root_stage or node.consumed):
            sources = self.sources(node) + node.sources
            self._release(node)
            self._draft.consume(node)
            node.set_operands([])
            for group in node.stages:
                del group.stages[node]
            node.stages.clear()
            for source in sources:
                self.drop_unused(source)

    def _renumber(self, node: Node, old: Sequence[Var]) -> None:
        places = {d: node.variables.index(var) for d, var in enumerate(old) if var in node.variables}
        if node.order:
            assert node.definition is not None
            own = (*node.definition.axes, *node.definition.reduced)
            is_same = len(places) == len(old) == len(node.variables)
            by_formula = sorted(node.variables, key=lambda var: own.index(var) if var in own else -1)
            node.order = (
                tuple(places[d] for d in node.order)
                if is_same
                else tuple(map(node.variables.index, by_formula))
            )
        for stage in node.stages.values():
            for loop in list(stage.loops):
                loop.sizes = {places[d]: size for d, size in loop.sizes.items() if d in places}
                if not loop.sizes and not loop.parallel:
                    stage.loops.remove(loop)
                    self._draft.consume(loop)

    def _release(self, node: Node) -> None:
        """What its body indexes was out of the steps' reach, and no longer is."""
        if not node.definition and not self.why_unreadable(node):
            for array in self.definition(node).sources:
                tensor = self.tensors[array]
                tensor.escapes = [op for op in tensor.escapes if op is not node.original]

    def _as_written(self, node: Node) -> tuple[list[Var], Definition]:
        fact, state = node.fact, (node.fact, *node.operands, node.space)
        assert fact is not None
        if node not in self._read or self._read[node][0] != state:
            tensors = dict(zip((*fact.operands, *fact.results), (*node.operands, *node.results)))

            def array_of(value: Value) -> Array:
                return self.array(tensors.get(value) or self._draft.tensor(value))

            names = (
                node.space.axes
                if node.space
                else node.names or dimension_names(len(fact.results[0].type.shape))
            )
            self._read[node] = (state, *Reader(fact, self.sizes, array_of).read(names))
            self.has_read_rewrites |= fact is not node.original
            _mark_constant(self._read[node][2])
        return self._read[node][1:]


def covered(nodes: Iterable[Node]) -> list[Op]:
    """The payload ops whose work these nodes do, in program order."""
    return sorted({op for node in nodes for op in node.covers}, key=lambda op: op.position or 0)


def _mark_constant(definition: Definition) -> None:
    definition.array.is_constant = definition.is_constant
