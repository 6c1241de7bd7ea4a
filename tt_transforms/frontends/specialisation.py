"""Fixing the sizes that a program leaves open."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.passmanager import PassManager

from ..errors import UsageError
from ..program import Program
from ..program.contexts import new_context
from .loading import load
from .sources import bytecode

_PROPAGATE = (
    "builtin.module(" + ",".join(["canonicalize,resolve-shaped-type-result-dims,cse"] * 3) + ",canonicalize)"
)


def specialise(program: Program, examples: Sequence[Any]) -> Program:
    """The program for arguments of the examples' shapes. A static one comes back as it is."""
    types = [value.type for value in program.inputs]
    if not examples or all(each.is_static for each in types):
        return program
    if len(examples) != len(types):
        raise UsageError(
            f"{program.name} takes {len(types)} arguments, so {len(examples)} cannot fix its sizes"
        )
    shapes = [tuple(np.shape(example)) for example in examples]
    for number, (shape, type_) in enumerate(zip(shapes, types)):
        if len(shape) != len(type_.shape) or any(
            n not in (None, size) for n, size in zip(type_.shape, shape)
        ):
            raise UsageError(f"argument {number} of {program.name} has shape {shape}, but must be {type_}")
    copy = Program(ir.Module.parse(bytecode(program.module), new_context()))
    function = copy.entry.ir
    block = function.regions[0].blocks[0]
    with copy.module.context, function.location:
        for argument, shape, type_ in zip(block.arguments, shapes, types):
            if not type_.is_static:
                open_type = argument.type
                argument.set_type(ir.RankedTensorType.get(shape, open_type.element_type))
                cast = ir.Operation.create(
                    "tensor.cast", [open_type], [argument], ip=ir.InsertionPoint.at_block_begin(block)
                )
                argument.replace_all_uses_except(cast.result, cast)
        _retype(function)
        try:
            PassManager.parse(_PROPAGATE).run(copy.module.operation)
        except ir.MLIRError as invalid:
            reason = invalid.error_diagnostics[0].message
            raise UsageError(f"{program.name} does not take arguments of shapes {shapes}: {reason}") from None
        end = block.operations[len(block.operations) - 1].operation
        for number, result in enumerate(end.operands):
            if isinstance(result, ir.OpResult) and result.owner.operation.name == "tensor.cast":
                end.operands[number] = result.owner.operands[0]
        _retype(function)
    fixed = load(bytecode(copy.module))
    fixed.name, fixed.attached, fixed.original = program.name, program.attached, program.original
    return fixed


def _retype(function: ir.Operation) -> None:
    block = function.regions[0].blocks[0]
    sides = block.arguments, block.operations[len(block.operations) - 1].operands
    function.attributes["function_type"] = ir.TypeAttr.get(
        ir.FunctionType.get(*([v.type for v in side] for side in sides))
    )
