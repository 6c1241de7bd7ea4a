"""What a run's figures are measured against: a program's arithmetic, and its unavoidable traffic."""

import math
from collections.abc import Sequence
from itertools import combinations

from ...program import Op
from .devices import TILE_BYTES, tiles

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
    is_free = op.name in ("tensor.expand_shape", "tensor.collapse_shape", "tensor.reshape", "linalg.fill")
    return 0 if is_free or flops(op) else sum(result.type.nbytes for result in op.results)


def tiled_bytes(shape: Sequence[int], data_format: str) -> int:
    """A tensor's size in whole tiles, laid out as matrices in whichever way pads it least."""
    wide = [size for size in shape if size != 1]
    counts = [tiles(math.prod(wide[:cut])) * tiles(math.prod(wide[cut:])) for cut in range(len(wide) + 1)]
    counts += [
        tiles(rows) * tiles(columns) * math.prod(wide) // (rows * columns or 1)
        for rows, columns in combinations(wide, 2)
    ]
    return min(counts) * TILE_BYTES[data_format]


def describe_op(op: Op) -> str:
    """Without its position, which in a scheduled program is not the payload's."""
    return str(op).removeprefix(f"#{op.position} ")
