"""How much an op computes, and how much it moves."""

import math

from .graph import Op
from .names import ALL_RESHAPES

_NOT_ARITHMETIC = ("operand", "constant", "outer", "index", "tensor.extract")
_UNKNOWN_OPS = ("linalg.", "iree_linalg_ext.")
_MOVES = ("linalg.pack", "linalg.unpack")


def flops(op: Op) -> int:
    """Scalar operations. A dynamic size counts as 1; an op with no loop nest does one for each element."""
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
