"""The shape of one vector step, for an op whose schedule does not give it."""

import math

from ....program import Kind
from ....program.types import DTYPES
from ....scheduling.model import Group, Stage, bounds
from ....scheduling.primitives.vectors import LARGEST_VECTOR, why_not_vectorizable
from ....scheduling.target import VectorShape
from .lowering import MOST_CHANNELS

_VECTORS = 4
"""How many independent vectors a step works on, to keep the arithmetic units busy."""
_LARGEST_OWN_TILE = 256
"""An op that the schedule has cut to this many points or fewer is one vector step as it stands."""


def vectorizes_early(group: Group) -> bool:
    """IREE later widens elements below a byte, and f16 maxima, but only if they are not vectors yet."""
    last = group.merged_into or group
    nodes = [node for each in (last, *last.siblings) for node in each.stages]
    elements = {tensor.type.element for node in nodes for tensor in node.operands}
    scalars = (each for node in nodes if node.space for value in node.space.body for each in value.walk())
    has_half_maximum = any((each.op, each.element) == ("arith.maximumf", "f16") for each in scalars)
    return elements <= DTYPES.keys() - {"i1"} and not has_half_maximum


def default_shape(stage: Stage, lanes: int) -> VectorShape:
    shape, space = _preferred_shape(stage, lanes), stage.space
    if (
        space.reductions
        and not shape.sizes.keys() & set(space.reductions)
        and not vectorizes_early(stage.group)
    ):
        # IREE would take an op with one step left to reduce for an elementwise one, and break its loop.
        wider = shape.sizes | {max(space.reductions, key=lambda d: space.extents[d] or math.inf): 2}
        return shape._replace(sizes=wider)
    return shape


def _preferred_shape(stage: Stage, lanes: int) -> VectorShape:
    space, left = stage.space, bounds(stage)
    sizes = {d: extent.size or LARGEST_VECTOR + 1 for d, extent in enumerate(left)}
    if not why_not_vectorizable(stage, sizes, _LARGEST_OWN_TILE):
        return VectorShape(sizes)

    def is_wide(dim: int) -> bool:
        # With no payload, an image is taken to have few channels.
        is_channel = stage.node.case is not None and space.axes[dim] in ("c", "f") and not space.extents[dim]
        return sizes[dim] > 1 and not is_channel and not why_not_vectorizable(stage, {dim: 2})

    along_rows = [index.value for index in space.maps[0][-1:] if index.dim in space.reductions]
    if (
        stage.node.kind == Kind.REDUCTION
        and along_rows
        and is_wide(along_rows[0])
        and sizes[along_rows[0]] >= lanes
    ):
        return VectorShape({along_rows[0]: _VECTORS * lanes})
    written = [index.value for index in reversed(space.maps[-1]) if index.dim in space.parallel]
    if not any(map(is_wide, written)):
        return VectorShape({})
    column, *rows = filter(is_wide, written)
    if _is_few_channels(stage, column) and rows and not _sums_products(stage, sizes):
        return VectorShape({rows[0]: 2 * lanes, column: sizes[column]})
    if _sums_products(stage, sizes) or sizes[column] < lanes:
        # A block of registers: its rows share the loads of one operand, and its columns those of the other.
        width = {column: min(2 * lanes, sizes[column] // lanes * lanes or sizes[column])}
        block = width | dict.fromkeys(rows[:1], _VECTORS)
        return VectorShape(width if why_not_vectorizable(stage, block) else block)
    if stage.node.kind == Kind.CONVOLUTION and sizes[column] >= _VECTORS * lanes:
        # Unrolled taps are many ops to compile, so they get one wide step and not several narrow ones.
        # The last stage of a blur is the vertical one, whose rows share what they load.
        block = {column: 2 * lanes} | dict.fromkeys(rows[:1], _VECTORS)
        shares_rows = stage.host is None and rows and not why_not_vectorizable(stage, block)
        return VectorShape(block if shares_rows else {column: _VECTORS * lanes})
    # Once a loop around it is peeled, most tiles have their full size.
    is_steady = left[column].exact or any(loop.peeled for loop in (*stage.enclosing, *stage.loops))
    if is_steady and sizes[column] % (_VECTORS * lanes) == 0:
        return VectorShape({column: _VECTORS * lanes})
    # Masked stores are slow, so a ragged row should end in only one.
    return VectorShape({column: lanes}, unroll=_VECTORS if sizes[column] >= _VECTORS * lanes else 1)


def has_narrow_rows(group: Group) -> bool:
    """Whether a vector holds many pixels of a few channels."""

    def is_narrow(stage: Stage) -> bool:
        *_, pixel, channel = (index.dim for index in stage.space.maps[-1])
        if pixel is None or channel is None:
            return False
        return _is_few_channels(stage, channel) and (bounds(stage)[pixel].size or 0) > 2 * MOST_CHANNELS

    return any(is_narrow(s) for s in group.stages.values() if s.node.space and len(s.space.maps[-1]) > 1)


def _is_few_channels(stage: Stage, dim: int) -> bool:
    """Whether the op takes all of its last dimension at once, and that is short."""
    size = stage.space.extents[dim] or math.inf
    is_last = stage.space.maps[-1][-1].dim == dim
    return is_last and 1 < size <= MOST_CHANNELS and bounds(stage)[dim].size == size


def _sums_products(stage: Stage, sizes: dict[int, int]) -> bool:
    """A contraction, or a convolution over several input channels."""
    summed = [d for d in stage.space.reductions if stage.space.axes[d] == "k" and sizes[d] > 1]
    return stage.node.kind == Kind.CONTRACTION or (stage.node.case is None and bool(summed))
