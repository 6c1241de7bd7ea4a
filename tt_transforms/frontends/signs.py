"""Noting what is lost on the way to linalg: the signs of integers, and how subnormal numbers count."""

from typing import Any

from iree.compiler import ir

from ..program.interface import declare_flushing, declare_types
from ..program.names import FUNCTIONS
from ..program.types import DTYPES
from .walking import dialect, every_op


def note_signs(payload: ir.Operation) -> None:
    """StableHLO's plain integers are signed, and Torch spells out each sign. Linalg's own have none."""
    ops = every_op(payload)
    if {"stablehlo", "chlo", "torch"}.isdisjoint(map(dialect, ops)) and not _takes_torch_tensors(ops):
        return
    for function in (op for op in ops if op.name in FUNCTIONS):
        type_ = function.attributes["function_type"].value
        declare_types(function, *([_dtype(each) for each in side] for side in (type_.inputs, type_.results)))


def note_flushing(payload: ir.Operation) -> None:
    """XLA, which runs StableHLO for JAX, takes subnormal numbers for zero."""
    ops = every_op(payload)
    if not {"stablehlo", "chlo"}.isdisjoint(map(dialect, ops)):
        for function in (op for op in ops if op.name in FUNCTIONS):
            declare_flushing(function)


def _takes_torch_tensors(ops: list[ir.Operation]) -> bool:
    return any("!torch." in str(op.attributes["function_type"]) for op in ops if op.name in FUNCTIONS)


def _dtype(type_: ir.Type) -> Any:
    if isinstance(type_, ir.RankedTensorType):
        return DTYPES.get(str(type_.element_type))
    # The bindings cannot take a Torch type apart. Its element comes last: !torch.vtensor<[4],ui8>.
    return DTYPES.get(str(type_).removesuffix(">").rpartition(",")[2])
