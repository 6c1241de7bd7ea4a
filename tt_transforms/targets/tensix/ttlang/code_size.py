"""How large a kernel's RISC-V binaries will be. A core loads them into a buffer of about 69 KB.

The compiler inlines every call, and unrolls each expression over the tiles that DST holds. The sizes here are
fitted to binaries that ttnn built, and rounded up: the chip tests load the largest kernels.
"""

import math
from collections.abc import Iterable

from ..devices import dst_tiles
from ..options import Options
from .statements import Store, fused

_FIXED = 1200
_PER_STORE = 2350
"""Each expression sets up the unpacker, the math unit and the packer anew."""
# For each unrolled tile: each operand that it reads and its packing, each operation, and more for a long one.
_PER_TILE = 137
_PER_OPERATION = 70
_PER_LONG_OPERATION = 360
_LONG = frozenset(
    ["tanh", "log", "floor", "ceil", "trunc", "tan", "asin", "acos", "atan", "expm1", "broadcast"]
)

# Past this size the C++ compiler inlines less, and all but the operations grows at this rate.
_INLINED, _LATER_GROWTH = 26_000, 0.29

_MARGIN = 1.2
"""The fit is within 15% of each binary."""

_WRITER = 1000
_PER_READ = 450
_PER_PIPE = 850


def compute_bytes(stores: Iterable[Store], options: Options) -> int:
    """The three compute threads together, and the writer."""
    calls, operations = _FIXED, 0
    for store in stores:
        unrolled = min(
            math.prod(store.buffer.shape), max(options.dst // max(len(store.operands), 1), dst_tiles("f32"))
        )
        kinds = [node.kind for node in fused(store, options) if node.kind != "constant"]
        long = _PER_LONG_OPERATION * sum(kind in _LONG for kind in kinds)
        calls += _PER_STORE + unrolled * (_PER_TILE * (len(store.operands) + 1) + long)
        operations += unrolled * _PER_OPERATION * len(kinds)
    return _WRITER + int(_MARGIN * (operations + min(calls, _INLINED + (calls - _INLINED) * _LATER_GROWTH)))


def reader_bytes(pipes: Iterable[int]) -> int:
    """Given the number of pipes along which each read is multicast."""
    return sum(_PER_READ + _PER_PIPE * count for count in pipes)
