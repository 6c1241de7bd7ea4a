"""The host module: what is left of a scheduled program for IREE, with calls in place of the device's work."""

from collections import defaultdict
from collections.abc import Sequence

from iree.compiler import ir
from iree.compiler.dialects import arith
from iree.compiler.passmanager import PassManager

from ...frontends.building.barriers import stored
from ...frontends.sources import bytecode
from ...program import Op, Program
from ...program.contexts import new_context
from .ordering import chain, new_token
from .placement.commands import Call
from .placement.partition import Partition, is_literal
from .placement.slots import arguments_of

MODULE = "tensix"
"""The runtime module from which the host module imports each call."""


def host_module(scheduled: Program, partition: Partition, calls: Sequence[Call]) -> ir.Module:
    """Each function keeps its signature, but ignores arguments and results that are the device's."""
    copy = Program(ir.Module.parse(bytecode(scheduled.module), new_context()))
    twins = dict(zip(scheduled.root.walk(), copy.root.walk()))
    values = {
        value: twin.ir
        for op, other in twins.items()
        for value, twin in zip((*op.results, *arguments_of(op)), (*other.results, *arguments_of(other)))
    }
    with copy.module.context:
        places, made = _places(partition, calls), set()
        for call in calls:
            made.add(new := _call(call, twins[places[call]], [values[each] for each in call.operands]))
            for value, result in zip(call.results, new.results):
                values[value].replace_all_uses_with(result)
                values[value] = result
        for end, numbers in partition.returns.items():
            with twins[end].ir.location, ir.InsertionPoint(twins[end].ir):
                stand_in = _nothing(twins[end].operands[min(numbers)].ir.type)
            for number in numbers:
                twins[end].ir.operands[number] = stand_in
        for writer, slots in partition.writes.items():
            with twins[writer].ir.location, ir.InsertionPoint(twins[writer].ir):
                for number in slots:
                    blank = ir.Operation.create("tensor.empty", [twins[writer].operands[number].ir.type])
                    twins[writer].ir.operands[number] = blank.result
            if writer.name == "util.global.store":
                twins[writer].ir.erase()
        for loop in (twins[op] for op in partition.host_ops if op.name == "scf.while"):
            # IREE's stream passes never settle on a loop that carries nothing but a counter from a constant.
            with loop.ir.location, ir.InsertionPoint(loop.ir):
                for number, init in enumerate(loop.operands):
                    if init.type.is_tensor and not init.type.shape and is_literal(init):
                        loop.ir.operands[number] = stored(init.ir)
        for op in copy.ops:  # IREE crashes on a sum of no terms, which leaves its init as it is
            if op.structured and 0 in op.structured.extents:
                for result, init in zip(op.results, op.structured.inits):
                    result.ir.replace_all_uses_with(op.ir.operands[op.operands.index(init)])
        chain(copy.module.body, made)
        PassManager.parse("builtin.module(canonicalize)").run(copy.module.operation)
    return copy.module


def _places(partition: Partition, calls: Sequence[Call]) -> dict[Call, Op]:
    """The op before which each call goes: as late as can be, so that the host's work comes first."""
    at: dict[Op, list[Call]] = defaultdict(list)
    for call in calls:
        at[call.at].append(call)
    places: dict[Call, Op] = {}
    waiting: list[Call] = []
    for op in partition.ops:
        waiting += [call for call in at[op] if call.is_before]
        if op in partition.host_ops or not op.results:
            is_last = not op.results or bool(op.children)
            if is_last or any(op in value.users for call in waiting for value in call.results):
                places |= dict.fromkeys(waiting, op)
                waiting = []
        waiting += [call for call in at[op] if not call.is_before]
    return places


def _call(call: Call, before: Op, operands: list[ir.Value]) -> ir.Operation:
    function, symbol = before.function, f"{MODULE}.{call.name}"
    results, (dialect, _) = (
        [ir.Type.parse(str(each.ir.type)) for each in call.results],
        function.name.split("."),
    )
    with before.ir.location, ir.InsertionPoint(before.ir):
        integer = ir.IntegerType.get_signless(32)
        operands = [
            arith.index_cast(integer, each) if each.type == ir.IndexType.get() else each for each in operands
        ]
        operands, results = [*operands, new_token()], [*results, integer]
        attributes = {
            "sym_name": ir.StringAttr.get(symbol),
            "function_type": ir.TypeAttr.get(ir.FunctionType.get([each.type for each in operands], results)),
            "sym_visibility": ir.StringAttr.get("private"),
        }
        ir.Operation.create(
            function.name, attributes=attributes, regions=1, ip=ir.InsertionPoint(function.ir)
        )
        callee = {"callee": ir.FlatSymbolRefAttr.get(symbol)}
        return ir.Operation.create(f"{dialect}.call", results, operands, callee).operation


def _nothing(buffer_view: ir.Type) -> ir.Value:
    """An array of one element, to return in place of a result that stays on the device."""
    tensor = ir.RankedTensorType.get([1], ir.F32Type.get())
    empty = ir.Operation.create("tensor.empty", [tensor]).result
    attributes = {"source_encoding": ir.TypeAttr.get(tensor)}
    return ir.Operation.create("hal.tensor.export", [buffer_view], [empty], attributes).result
