"""How much an op computes, and how much it moves."""

import math
from collections.abc import Collection

from .axes import Kind
from .graph import Op, Value
from .names import ALL_RESHAPES

_NOT_ARITHMETIC = ("operand", "constant", "outer", "index", "tensor.extract")
_UNKNOWN_OPS = ("linalg.", "iree_linalg_ext.")
_MOVES = ("linalg.pack", "linalg.unpack")


def flops(op: Op) -> int:
    """Scalar operations. A dynamic size counts as 1; an op with no loop nest does one for each element."""
    if op.name == "iree_linalg_ext.scatter":  # which leaves the rest of its result in place
        return op.operands[0].type.size
    if op.structured is None:
        computes = op.name.startswith(_UNKNOWN_OPS) and op.name not in _MOVES
        return sum(result.type.size for result in op.results) if computes else 0
    scalars = {scalar for value in op.structured.body for scalar in value.walk()}
    operations = sum(scalar.op not in _NOT_ARITHMETIC for scalar in scalars)
    return operations * math.prod(1 if extent is None else extent for extent in op.structured.extents)


def moved_bytes(op: Op) -> int:
    """What an op writes if it only rearranges data. A reshape or a fill rearranges none."""
    is_free = op.name in (*ALL_RESHAPES, "linalg.fill")
    return 0 if is_free or flops(op) else sum(result.type.nbytes for result in op.results)


def inputs_of(ops: Collection[Op]) -> list[Value]:
    """The tensors that some ops read from outside. An init that is empty or freshly filled is not read."""
    operands = (
        value for op in ops for value in op.operands if value.type.is_tensor and value.producer not in ops
    )
    return [value for value in dict.fromkeys(operands) if not _is_blank(value.producer)]


def outputs_of(ops: Collection[Op]) -> list[Value]:
    """Their results that other ops use, besides fills."""
    results = (value for op in ops for value in op.results if not _is_blank(op))
    return [value for value in results if not all(user in ops for user in value.users)]


def _is_blank(op: Op | None) -> bool:
    return op is not None and (op.name == "tensor.empty" or op.kind == Kind.FILL)
