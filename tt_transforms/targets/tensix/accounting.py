"""What a run's figures are measured against, and how its notes name an op."""

import math
from collections.abc import Sequence
from itertools import combinations

from ...program import Op
from .devices import TILE_BYTES, tiles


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
