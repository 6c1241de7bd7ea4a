"""Replacing an op with ops built here, where the stock transform op is wrong or missing.

The script carries them as a function, and inlines it in the op's place.
"""

import dataclasses
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from iree.compiler import ir
from iree.compiler.dialects import util

from ...errors import ScheduleError
from ...program import Index, Program, Type
from ..emission import Script, dialect
from ..emission.script import private_function
from ..model import Draft, Node, Tensor
from .checks import needs_payload, space_of


def identity_map(rank: int) -> tuple[Index, ...]:
    return tuple(Index("dim", d) for d in range(rank))


class Replacement:
    """A function under construction, whose arguments are tensors of the draft."""

    def __init__(self, draft: Draft, module: ir.Module) -> None:
        self._draft = draft
        self._module = module
        with ir.InsertionPoint(module.body):
            self.body = private_function("replacement", [], [])
        self._function = self.body.owner
        self._tensors: list[Tensor] = []
        self._handles: list[Callable[[Script], ir.Value]] = []

    def operand(self, node: Node, number: int) -> ir.Value:
        return self._argument(
            node.operands[number], lambda script: dialect.operand(script.handle(node), number)
        )

    def operands(self, node: Node) -> list[ir.Value]:
        return [self.operand(node, number) for number in range(len(node.operands))]

    def result(self, node: Node, number: int) -> ir.Value:
        return self._argument(
            node.results[number], lambda script: dialect.result(script.handle(node), number)
        )

    def _argument(self, tensor: Tensor, handle: Callable[[Script], ir.Value]) -> ir.Value:
        self._tensors.append(tensor)
        self._handles.append(handle)
        return self.body.add_argument(mlir_type(tensor.type), ir.Location.unknown())

    def replace(
        self, node: Node, results: Sequence[ir.Value], successor: ir.Value, *, axes: Sequence[str] | None = ()
    ) -> list[Node]:
        """Put the function in an op's place. The op's handles follow the op that makes `successor`.

        That op keeps the old one's kind and, unless given others, its axes. With None, it is named afresh.
        """
        count, sources, kind, old = len(node.results), node.sources, node.kind, space_of(node).axes
        made = self._graft(results, node.results, node, successor)
        if axes is not None:
            node.kind, node.space = kind, dataclasses.replace(space_of(node), axes=tuple(axes or old))
        node.order = () if axes is None or not node.order else (*node.order, *range(len(old), len(axes)))

        def outputs(script: Script) -> tuple[ir.Value, list[ir.Value]]:
            return script.handle(node), [dialect.result(script.handle(node), n) for n in range(count)]

        self._record(made, outputs)
        for source in sources:
            self._draft.drop_unused(source)
        return made

    def redirect(self, user: Node, number: int, result: ir.Value) -> list[Node]:
        """Make one operand of an op read the function's result."""
        old = user.operands[number]
        new = Tensor(old.type)
        made = self._graft([result], [new], user, None)
        is_argument = isinstance(result, ir.BlockArgument)
        user.set_operand(number, self._tensors[result.arg_number] if is_argument else new)

        def outputs(script: Script) -> tuple[ir.Value, list[ir.Value]]:
            # A call replaces every use of a value, and the result of a fresh copy has only this one.
            copy = dialect.copy_operand(script.handle(user), number)
            return copy, [dialect.result(copy, 0)]

        self._record(made, outputs)
        self._draft.drop_unused(old.source)
        return made

    def _graft(
        self, results: Sequence[ir.Value], tensors: Sequence[Tensor], place: Node, successor: ir.Value | None
    ) -> list[Node]:
        util.ReturnOp(list(results))
        self._measure_first()
        signature = ir.FunctionType.get(
            [each.type for each in self.body.arguments], [each.type for each in results]
        )
        self._function.attributes["function_type"] = ir.TypeAttr.get(signature)
        if place.original:  # the ops made here have no line in the payload, so reports go by this
            self._function.attributes["tt.replaces"] = dialect.attribute(place.original.position)
        self._module.operation.verify()
        program = Program(self._module)
        known = dict(zip(map(program.value, [*results, *self.body.arguments]), [*tensors, *self._tensors]))
        made = self._draft.read(program.ops, known)
        if successor is None:
            self._draft.insert(made, before=place)
            return made
        producer = program.value(successor).producer
        assert producer is not None and producer.position is not None
        index = producer.position
        _take_over(place, made[index])
        made[index] = place
        at = self._draft.order.index(place)
        self._draft.order[at : at + 1] = made
        return made

    def _measure_first(self) -> None:
        """Stock fusion would add a producer to a loop's results, for a size read from it after the loop."""
        readers = (use.owner for argument in self.body.arguments for use in argument.uses)
        for size in [op for op in readers if op.name == "tensor.dim"]:
            for op in (size, size.operands[1].owner):
                if op != (first := self.body.operations[0]):
                    op.move_before(first)

    def _record(
        self, made: Sequence[Node], outputs: Callable[[Script], tuple[ir.Value, list[ir.Value]]]
    ) -> None:
        stem = self._draft.step[1]
        places = [list(self.body.operations).index(node.fact.ir.opview) for node in made if node.fact]

        def emit(script: Script) -> None:
            carried, name = self._function.operation.clone(script.symbols), script.symbol_name(stem)
            carried.attributes["sym_name"] = ir.StringAttr.get(name)
            inputs = [handle(script) for handle in self._handles]
            anchor, replaced = outputs(script)
            script.call(name, inputs, replaced, before=anchor)
            for node, place in zip(made, places):
                script.bind_carried(node, carried.regions[0].blocks[0].operations[place])

        self._draft.rewrites.append((None, emit))


@contextmanager
def replacement(draft: Draft, *nodes: Node) -> Iterator[Replacement]:
    """Build ops inside the `with`. The nodes are those whose bodies will be built again."""
    if draft.program is None:
        raise needs_payload(f"`{draft.step[1]}`")
    for node in nodes:
        if any(each.op in ("outer", "opaque") for value in space_of(node).body for each in value.walk()):
            raise ScheduleError(
                f"`{draft.step[1]}` cannot rewrite a body that has regions or reads values from outside it",
                op=node,
            )
    with draft.program.module.context, ir.Location.unknown():
        function = Replacement(draft, ir.Module.create())
        with ir.InsertionPoint(function.body):
            yield function


def mlir_type(type_: Type) -> ir.Type:
    element = ir.Type.parse(type_.element)
    dynamic = ir.ShapedType.get_dynamic_size()
    return (
        ir.RankedTensorType.get([dynamic if n is None else n for n in type_.shape], element)
        if type_.is_tensor
        else element
    )


def _take_over(node: Node, new: Node) -> None:
    """Give an op's identity to the op that replaces it."""
    operands = new.operands
    new.set_operands([])
    node.set_operands(operands)
    node.set_results(new.results)
    node.name, node.kind, node.space, node.fact = new.name, new.kind, new.space, new.fact
