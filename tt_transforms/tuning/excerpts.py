"""One group of a program as a program of its own, which compiles in a fraction of the time."""

from collections.abc import Sequence

from iree.compiler import ir
from iree.compiler.dialects import func

from ..frontends import load
from ..frontends.sources import bytecode
from ..frontends.walking import every_op
from ..program import Program

_CHEAP = ("arith.constant", "tensor.empty")


def can_excerpt(program: Program, positions: Sequence[int]) -> bool:
    ops = [program.ops[position] for position in positions]
    values = [value for op in ops for value in (*op.operands, *op.results)]
    return all(op.parent is program.entry for op in ops) and all(value.type.is_static for value in values)


def excerpt(program: Program, positions: Sequence[int]) -> Program:
    """It returns the last op's results. What other ops compute for it becomes arguments; constants stay."""
    own, entry = {program.ops[position] for position in positions}, program.entry
    kept = [op for op in entry.children if op in own or (op.name in _CHEAP and own & set(op.consumers))]
    outer = {value.ir for value in (*entry.arguments, *(v for op in entry.children for v in op.results))}
    copies: dict[ir.Value, ir.Value] = {}
    with program.module.context, ir.Location.unknown():
        module = ir.Module.create()
        function = func.FuncOp("main", ([], []), ip=ir.InsertionPoint(module.body))
        body = function.add_entry_block()
        for op in kept:
            copy = op.ir.clone(ir.InsertionPoint(body))
            for each in every_op(copy.operation):
                for number, value in enumerate(each.operands):
                    if value in outer and value not in copies:
                        copies[value] = body.add_argument(value.type, ir.Location.unknown())
                    each.operands[number] = copies.get(value, value)
            copies.update(zip(op.ir.results, copy.results))
        results = [copies[value.ir] for value in kept[-1].results]
        func.ReturnOp(results, ip=ir.InsertionPoint(body))
        types = ([value.type for value in values] for values in (body.arguments, results))
        function.attributes["function_type"] = ir.TypeAttr.get(ir.FunctionType.get(*types))
    return load(bytecode(module))
