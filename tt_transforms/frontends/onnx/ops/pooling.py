"""Pooling over windows, and over whole images."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building import loops, scalars
from ...building.scalars import kind
from .. import indexing, layout, reducing, sizes, windows
from ..arrays import Array, computed, elementwise, empty, filled, full, iota
from ..elements import INT64, Element, ufuncs, where
from ..nodes import Node, lowers, shape_from
from ..windows import Slide, per_axis

Ints = Sequence[int] | None


def _window(
    x: Array,
    *,
    kernel_shape: Sequence[int],
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    dilations: Ints = None,
    pads: Ints = None,
    strides: Ints = None,
) -> list[Slide]:
    return windows.slides(x, kernel_shape, auto_pad, pads, strides, dilations, ceil_mode)


def _pool(ufunc: str, x: Array, window: Sequence[Slide]) -> Array:
    window, start = [each.cut() for each in window], reducing.identity(ufunc, x.dtype)
    if all(
        each.places == 1 and each.taps == each.size and each.before == 0 and each.dilation == 1
        for each in window
    ):
        return reducing.reduce(ufunc, x, range(2, x.rank), keepdims=True)
    image, shape = windows.padded(x, window, start), [*x.shape[:2], *(each.places for each in window)]
    if 0 in shape:
        return empty(shape, x.dtype)
    taps, init = empty([each.taps for each in window], x.dtype).tensor, filled(shape, start, x.dtype).tensor
    if len(window) == 2 and kind(x.dtype) == "f":
        name = "pooling_nchw_sum" if ufunc == "add" else "pooling_nchw_max"
        return computed(
            loops.named(name, [image.tensor, taps], init, **windows.attributes(window)).value, shape, x.dtype
        )
    (read, tap_names, places), combine = windows.subscripts(window), scalars.scalar_op(ufunc, x.dtype)
    inputs = [(image.tensor, ["n", "c", *read]), (taps, tap_names)]
    result = loops.generic(inputs, init, ["n", "c", *places], lambda value, _, total: combine(total, value))
    return computed(result.value, shape, x.dtype)


@lowers("MaxPool")
def max_pool(x: Array, *, storage_order: int = 0, node: Node, **attributes: Any) -> list[Array]:
    window = _window(x, **attributes)
    maxima = _pool("maximum", x, window)
    if node.outputs < 2:
        return [maxima]
    flat = _first_maxima(x, maxima, [each.cut() for each in window])
    space = x.shape[2:]
    if storage_order:
        point = [flat // sizes.product(space[axis + 1 :]) % size for axis, size in enumerate(space)]
        flat = indexing.flat_position(point[::-1], space[::-1])
    return [
        maxima,
        indexing.flat_position([iota(x.shape[0], 0, x.rank), iota(x.shape[1], 1, x.rank)], x.shape[:2])
        * sizes.product(space)
        + flat,
    ]


def _first_maxima(x: Array, maxima: Array, window: Sequence[Slide]) -> Array:
    """Where each window's first maximum is in its own image, counted row by row."""
    space, nowhere = x.shape[2:], np.iinfo(INT64).max
    positions = layout.reshape(iota(sizes.product(space)), [1, 1, *space])
    positions = layout.squeeze(windows.padded(positions, window, nowhere), 0, 1)
    read, tap_names, places = windows.subscripts(window)

    def earlier(*values: Any) -> Any:
        value, position, best, _, found = map(Element, values, [x.dtype, INT64, x.dtype, x.dtype, INT64])
        return ufuncs.minimum(
            where(ufuncs.logical_or(value == best, value != value), position, nowhere), found
        ).value

    inputs = [
        (windows.padded(x, window, 0).tensor, ["n", "c", *read]),
        (positions.tensor, read),
        (maxima.tensor, ["n", "c", *places]),
        (empty([each.taps for each in window], x.dtype).tensor, tap_names),
    ]
    init = filled(maxima.shape, nowhere, INT64).tensor
    return computed(loops.generic(inputs, init, ["n", "c", *places], earlier).value, maxima.shape, INT64)


@lowers("AveragePool")
def average_pool(x: Array, *, count_include_pad: int = 0, **attributes: Any) -> Array:
    window = _window(x, **attributes)
    if count_include_pad and any(
        s.dilation > 1 and s.rounds_up and not sizes.at_most(s.overhang, s.after) for s in window
    ):
        raise PayloadError(
            "ONNX's tests and ONNX Runtime disagree on count_include_pad for dilated windows that "
            "ceil_mode moves past the padding: set count_include_pad to 0, or add pads"
        )
    counts = [
        layout.along(_count(each, bool(count_include_pad)), axis, x.rank)
        for axis, each in enumerate(window, 2)
    ]
    totals = _pool("add", x.widened(), window)
    return elementwise(
        ufuncs.divide, totals, functools.reduce(ufuncs.multiply, counts).astype(totals.dtype), dtype=x.dtype
    )


def _count(slide: Slide, counts_padding: bool) -> Array:
    """How many taps of each window lie in the image, or in it and its padding. The overhang never counts."""
    low, high = (-slide.before, slide.size + slide.after) if counts_padding else (0, slide.size)
    is_whole = counts_padding or slide.before == slide.after == 0
    if is_whole and not slide.rounds_up:
        return full([1], slide.taps, INT64)
    starts = iota(slide.places) * slide.stride - slide.before
    first = ufuncs.maximum(-((starts - low) // slide.dilation), 0)
    counts = ufuncs.minimum(-((starts - high) // slide.dilation), slide.taps) - first
    return (
        layout.part(counts, 0, 0, 1) if counts.numbers is not None and np.ptp(counts.numbers) == 0 else counts
    )


def _root(totals: Array, p: float) -> Array:
    return totals if p == 1 else ufuncs.sqrt(totals) if p == 2 else ufuncs.power(totals, 1 / p)


def _powers(x: Array, p: float) -> Array:
    size = abs(x.widened())
    return size if p == 1 else ufuncs.square(size) if p == 2 else ufuncs.power(size, p)


@lowers("LpPool")
def lp_pool(x: Array, *, p: float = 2, **attributes: Any) -> Array:
    return _root(_pool("add", _powers(x, p), _window(x, **attributes)), p).astype(x.dtype)


@lowers("GlobalLpPool")
def global_lp_pool(x: Array, *, p: float = 2) -> Array:
    return _root(reducing.reduce("add", _powers(x, p), range(2, x.rank), keepdims=True), p).astype(x.dtype)


@lowers("GlobalAveragePool")
def global_average_pool(x: Array) -> Array:
    return reducing.mean(x, range(2, x.rank), keepdims=True).astype(x.dtype)


@lowers("GlobalMaxPool")
def global_max_pool(x: Array) -> Array:
    return reducing.reduce("maximum", x, range(2, x.rank), keepdims=True)


@lowers("MaxUnpool")
def max_unpool(
    x: Array,
    indices: Array,
    output_shape: Array | None = None,
    *,
    kernel_shape: Sequence[int],
    pads: Ints = None,
    strides: Ints = None,
) -> Array:
    rank = x.rank - 2
    pads, strides = per_axis(pads, 2 * rank, 0, "pads"), per_axis(strides, rank, 1, "strides")
    axes = zip(x.shape[2:], strides, kernel_shape, pads[:rank], pads[rank:], strict=True)
    shape = [*x.shape[:2], *(sizes.plain((n - 1) * s + k - a - b) for n, s, k, a, b in axes)]
    if output_shape is not None:
        shape = list(shape_from(output_shape))
    sizes.unify_shapes(x.shape, indices.shape)
    count = sizes.product(shape)
    rows = indexing.checked(layout.flatten(indices), count)
    return layout.reshape(indexing.scatter(full([count], 0, x.dtype), rows, layout.flatten(x)), shape)
