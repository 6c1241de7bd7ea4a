"""Reading an image between its pixels, at places that are data."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import indexing, layout, reducing, sizes
from ..arrays import Array, elementwise, full, iota, tabulate
from ..elements import FLOAT32, FLOAT64, INT64, Element, clip, element, ufuncs, where
from ..nodes import MICROSOFT, Node, lowers, option
from ..sizes import Size
from .convolution import window_of, with_bias


def linear(distance: Any) -> Any:
    return ufuncs.maximum(1 - abs(distance), 0)


def cubic(distance: Element, a: float = -0.75) -> Element:
    x = abs(distance)
    near, far = ((a + 2) * x - (a + 3)) * x * x + 1, ((a * x - 5 * a) * x + 8 * a) * x - 4 * a
    return where(x <= 1, near, where(x < 2, far, 0))


def inside(position: Element, size: Any) -> Element:
    """A float as a position in an axis. A NaN too is inside."""
    return clip(ufuncs.fmin(ufuncs.fmax(position, 0), 2.0**30).astype(INT64), 0, size - 1)


class _Tap(NamedTuple):
    position: Element
    weight: Element
    is_inside: Element


def _taps(source: Element, size: Size, mode: str = "linear", mirror: bool | None = None) -> Iterator[_Tap]:
    """Along one axis. `mirror` reflects about the centres of the outer pixels, or if false their edges."""
    extent = element(size, source.dtype)
    if mode == "nearest":
        found = [(ufuncs.rint(source), element(1, source.dtype))]
    else:
        kernel, offsets = (linear, range(2)) if mode == "linear" else (cubic, range(-1, 3))
        found = [(tap, kernel(tap - source)) for tap in (ufuncs.floor(source) + offset for offset in offsets)]
    for tap, weight in found:
        if mirror is not None:
            period = ufuncs.maximum(2 * extent - 2, 1) if mirror else 2 * extent
            folded = tap - ufuncs.floor(tap / period) * period
            tap = ufuncs.minimum(folded, period - folded - (0 if mirror else 1))
        yield _Tap(inside(tap, size), weight, ufuncs.logical_and(tap >= 0, tap < extent))


def _terms(
    x: Array, image: Sequence[Element], taps: Sequence[Iterator[_Tap]], zeros: bool
) -> Iterator[Element]:
    """Each pixel around a place, times its weight."""
    for corner in itertools.product(*taps):
        positions, weights, insides = zip(*corner)
        term = functools.reduce(ufuncs.multiply, weights, x.at(*image, *positions).astype(weights[0].dtype))
        yield where(functools.reduce(ufuncs.logical_and, insides), term, 0) if zeros else term


def _space_of(x: Array) -> sizes.Shape:
    for size in x.shape[2:]:
        sizes.require_at_most(1, size, "its image is empty")
    return x.shape[2:]


@lowers("GridSample", MICROSOFT + "GridSample")
def grid_sample(
    x: Array, grid: Array, *, align_corners: int = 0, mode: str = "linear", padding_mode: str = "zeros"
) -> Array:
    mode = option("mode", mode.removeprefix("bi"), ["linear", "nearest", "cubic"])
    mirror = option(
        "padding_mode", padding_mode, {"zeros": None, "border": None, "reflection": bool(align_corners)}
    )
    space, batch = _space_of(x), sizes.unify(x.shape[0], grid.shape[0])
    sizes.unify_shapes([grid.rank, grid.shape[-1]], [x.rank, len(space)])
    real = FLOAT64 if FLOAT64 in (x.dtype, grid.dtype) else FLOAT32

    def taps(unit: Element, size: Size) -> Iterator[_Tap]:
        unit, extent = unit.astype(real), element(size, real)
        source = (unit + 1) / 2 * (extent - 1) if align_corners else ((unit + 1) * extent - 1) / 2
        if padding_mode == "border" and mode != "cubic":
            source = clip(source, 0, extent - 1)
        return _taps(source, size, mode, mirror)

    def sample(point: list[Element], *units: Element) -> Element:
        return functools.reduce(
            ufuncs.add, _terms(x, point[:2], [*map(taps, units, space)], padding_mode == "zeros")
        )

    axes = [0, *range(2, x.rank)]
    units = [(layout.pick(grid, grid.rank - 1, number), axes) for number in reversed(range(len(space)))]
    return tabulate([batch, x.shape[1], *grid.shape[1:-1]], x.dtype, sample, *units)


@lowers("RoiAlign")
def roi_align(
    x: Array,
    rois: Array,
    batch_indices: Array,
    *,
    coordinate_transformation_mode: str | None = None,
    mode: str = "avg",
    output_height: int = 1,
    output_width: int = 1,
    sampling_ratio: int = 0,
    spatial_scale: float = 1.0,
    node: Node,
) -> Array:
    transform = coordinate_transformation_mode or ("half_pixel" if node.opset >= 16 else "output_half_pixel")
    offset = option("coordinate_transformation_mode", transform, {"half_pixel": 0.5, "output_half_pixel": 0})
    combine = option("mode", mode, {"avg": "add", "max": "maximum"})
    count, space = sizes.unify(rois.shape[0], *batch_indices.shape[:1]), _space_of(x)
    indexing.fail_where(batch_indices < 0, "a batch index is negative")
    left, top, right, bottom = layout.split(rois.widened() * spatial_scale - offset, 1, [1] * 4)
    rows, down = _samples(top, bottom, output_height, sampling_ratio, not offset)
    columns, across = _samples(left, right, output_width, sampling_ratio, not offset)

    def sample(
        point: list[Element], image: Element, y: Element, z: Element, ny: Element, nx: Element
    ) -> Element:
        taps = [_taps(clip(source, 0, size - 1), size) for source, size in zip((y, z), space)]
        value = functools.reduce(getattr(np, combine), _terms(x, [image, point[1]], taps, zeros=False))
        near = (ufuncs.logical_and(source >= -1, source <= size) for source, size in zip((y, z), space))
        value = where(ufuncs.logical_and(*near), value / (ny * nx) if mode == "avg" else value, 0)
        is_used = ufuncs.logical_and(point[4].astype(ny.dtype) < ny, point[5].astype(nx.dtype) < nx)
        return where(
            is_used, value, where(ny * nx > 0, element(reducing.identity(combine, y.dtype), y.dtype), 0)
        )

    shape = [count, x.shape[1], output_height, output_width, rows.shape[2], columns.shape[2]]
    inputs = [(indexing.checked(batch_indices, x.shape[0]), [0]), (rows, [0, 2, 4]), (columns, [0, 3, 5])]
    samples = tabulate(shape, rows.dtype, sample, *inputs, (down, [0, None]), (across, [0, None]))
    return reducing.reduce(combine, samples, [4, 5]).astype(x.dtype)


def _samples(start: Array, end: Array, bins: int, ratio: int, is_at_least_1: bool) -> tuple[Array, Array]:
    """Along one axis: where each region's bins are sampled, and how many of those samples it uses."""
    width = (ufuncs.maximum(end - start, 1) if is_at_least_1 else end - start) / bins
    used = full(width.shape, ratio, width.dtype) if ratio > 0 else ufuncs.fmax(ufuncs.ceil(width), 0)
    most = (
        ratio
        if ratio > 0
        else indexing.read_count(ufuncs.maximum(reducing.reduce("maximum", used, [0, 1]), 1).astype(INT64))
    )
    places = elementwise(
        lambda a, w, n, i, j: (
            a + i.astype(a.dtype) * w + (j.astype(a.dtype) + 0.5) * w / ufuncs.maximum(n, 1)
        ),
        *(layout.unsqueeze(each, 2) for each in (start, width, used)),
        iota(bins, 0, 2),
        iota(most),
    )
    return places, used


@lowers("DeformConv")
def deformable_convolution(
    x: Array,
    weights: Array,
    offsets: Array,
    bias: Array | None = None,
    mask: Array | None = None,
    *,
    offset_group: int = 1,
    **attributes: Any,
) -> Array:
    (window, groups), space = window_of(x, weights, **attributes), _space_of(x)
    rank, (batch, channels, *_), (filters, each, *taps) = len(space), x.shape, weights.shape
    places, shared = [slide.places for slide in window], sizes.floor_divide(channels, offset_group)
    moves = layout.reshape(offsets.widened(), [batch, offset_group, *taps, rank, *places])
    axes = [0, 1, *range(3, 3 + 2 * rank)]
    inputs = [(layout.pick(moves, 2 + rank, number), axes) for number in range(rank)]

    def sample(point: list[Element], *shifts: Element) -> Element:
        steps = zip(window, point[3:], point[3 + rank :], shifts)
        sources = ((p * s.stride + t * s.dilation - s.before).astype(d.dtype) + d for s, t, p, d in steps)
        image = point[0], point[1] * shared + point[2]
        return functools.reduce(ufuncs.add, _terms(x, image, [*map(_taps, sources, space)], zeros=True))

    columns = tabulate([batch, offset_group, shared, *taps, *places], moves.dtype, sample, *inputs)
    if mask is not None:
        columns = columns * layout.reshape(mask.widened(), layout.replaced(columns.shape, 2, 1))
    depth = sizes.product([each, *taps])
    a = layout.reshape(weights.widened(), [groups, sizes.floor_divide(filters, groups), depth])
    b = layout.reshape(columns, [batch, groups, depth, sizes.product(places)])
    sums = reducing.contract([(a, "gfk"), (b, "ngkp")], "ngfp")
    return with_bias(layout.reshape(sums, [batch, filters, *places]), bias, x.dtype)
