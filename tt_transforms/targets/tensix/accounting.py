"""What a run's figures are measured against, and how its notes name an op."""

from collections.abc import Sequence

from ...program import Op
from .devices import TILE_BYTES
from .placement.storage import tightest


def tiled_bytes(shape: Sequence[int], data_format: str) -> int:
    """A tensor's size in whole tiles, laid out as matrices in whichever way pads it least."""
    return tightest(tuple(shape)).tiles * TILE_BYTES[data_format]


def describe_op(op: Op) -> str:
    """Without its position, which in a scheduled program is not the payload's."""
    return str(op).removeprefix(f"#{op.position} ")
