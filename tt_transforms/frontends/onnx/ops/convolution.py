"""Convolutions of floats and of 8-bit integers, and their transposes."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

from ....errors import PayloadError
from ... import phases
from ...building import loops
from ...building.scalars import DType, kind, widened
from .. import layout, quantized, reducing, sizes, windows
from ..arrays import Array, computed, elementwise, filled, full
from ..elements import INT8, INT32
from ..nodes import integers, lowers, option
from ..quantized import Quantized
from ..sizes import Size
from ..windows import Slide, per_axis

Ints = Sequence[int] | None


def window_of(
    x: Array,
    weights: Array,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints = None,
    group: int = 1,
    kernel_shape: Ints = None,
    pads: Ints = None,
    strides: Ints = None,
) -> tuple[list[Slide], int]:
    """How a convolution with these attributes slides, and its number of groups."""
    sizes.unify_shapes(kernel_shape or weights.shape[2:], weights.shape[2:])
    window = windows.slides(x, weights.shape[2:], auto_pad, pads, strides, dilations)
    sizes.unify(x.shape[1], weights.shape[1] * group, "numbers of channels")
    return window, group


def _convolve(image: Array, weights: Array, window: Sequence[Slide], groups: int, dtype: DType) -> Array:
    """Of an image that is already padded."""
    (batch, _, *space), (filters, channels, *taps) = image.shape, weights.shape
    each, places = sizes.floor_divide(filters, groups), [slide.places for slide in window]
    read, tap_names, place_names = windows.subscripts(window)
    inner: list[Hashable]
    outer: list[Hashable]
    if groups == 1:
        name, inner, outer, own = "conv_2d_nchw_fchw", ["c"], ["f"], ["f", "c"]
    elif channels == each == 1:
        name, inner, outer, own = "depthwise_conv_2d_nchw_chw", ["g"], ["g"], ["g"]
    else:
        name, inner, outer, own = "conv_2d_ngchw_gfchw", ["g", "c"], ["g", "f"], ["g", "f", "c"]
    extents: dict[Hashable, Size] = {"g": groups, "f": each, "c": channels}
    image = layout.reshape(image, [batch, *map(extents.get, inner), *space])
    weights = layout.reshape(weights, [*map(extents.get, own), *taps])
    shape = [batch, *map(extents.get, outer), *places]
    if len(window) == 2 and kind(dtype) == "f" and 0 not in (*image.shape, *shape):
        init = filled(shape, 0, dtype).tensor
        sums = loops.named(name, [image.tensor, weights.tensor], init, **windows.attributes(window))
        result = computed(sums.value, shape, dtype)
    else:
        operands = [(image, ["n", *inner, *read]), (weights, [*own, *tap_names])]
        result = reducing.sum_of_products(operands, ["n", *outer, *place_names], shape, dtype)
    return layout.reshape(result, [batch, filters, *places])


def integer_convolution(
    x: Array, x_zero: Array, weights: Array, weights_zero: Array, window: Sequence[Slide], groups: int
) -> Array:
    """The image has one zero point. The weights have one, or one for each filter."""
    if weights.shape[1] != 1:  # a depthwise one has no dot products
        x, x_zero, weights, weights_zero = quantized.with_opposite_signs(x, x_zero, weights, weights_zero)
    image, (filters, *taps) = windows.padded(x, window, x_zero), weights.shape
    products = image_sums = _convolve(image, weights, window, groups, INT32)
    if not quantized.is_zero(weights_zero):
        sums = _convolve(image, full([groups, *taps], 1, INT8), window, groups, INT32)
        if groups > 1:
            spread = layout.unsqueeze(sums, 2)
            each = layout.replaced(spread.shape, 2, sizes.floor_divide(filters, groups))
            sums = layout.reshape(layout.broadcast_to(spread, each), products.shape)
        image_sums = sums
    terms = (quantized.total(weights, list(range(1, x.rank))), x_zero, weights_zero)
    sums, x_zero, weights_zero = (layout.along(term, 1, x.rank) for term in terms)
    return quantized.corrected(products, image_sums, sums, x_zero, weights_zero, sizes.product(taps))


def _as_integers(
    x: Quantized | None, weights: Quantized | None, window: Sequence[Slide], groups: int
) -> Array | None:
    if x is None or weights is None:
        return None
    summed = range(1, x.values.rank)
    is_short = sizes.at_most(sizes.product(weights.values.shape[1:]), quantized.MOST_TERMS)
    if not (is_short and x.is_uniform_along(0, *summed) and weights.is_uniform_along(*summed)):
        return None
    sums = integer_convolution(x.values, x.zero, weights.values, weights.zero, window, groups)
    scale = layout.along(x.scale.widened() * weights.scale.widened(), 1, sums.rank)
    return sums.astype(scale.dtype) * scale


@lowers("Conv")
def convolution(x: Array, weights: Array, bias: Array | None = None, **attributes: Any) -> Array:
    window, groups = window_of(x, weights, **attributes)
    _require_one_type(x, weights)
    sums = _as_integers(x.quantized, weights.quantized, window, groups)
    if sums is None:
        sums = _convolve(windows.padded(x, window, 0), weights, window, groups, widened(x.dtype))
    return with_bias(sums, bias, x.dtype)


def _require_one_type(x: Array, weights: Array) -> None:
    if x.dtype != weights.dtype:
        raise PayloadError(f"its operands must have one type, but have {x.dtype} and {weights.dtype}")


def with_bias(sums: Array, bias: Array | None, dtype: DType) -> Array:
    if bias is None:
        return sums.astype(dtype)
    sizes.unify_shapes(bias.shape, sums.shape[1:2])
    return elementwise(lambda a, b: a + b, sums, layout.along(bias, 1, sums.rank), dtype=dtype)


@lowers("ConvTranspose")
def transposed_convolution(
    x: Array,
    weights: Array,
    bias: Array | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Ints = None,
    group: int = 1,
    kernel_shape: Ints = None,
    output_padding: Ints = None,
    output_shape: Ints = None,
    pads: Ints = None,
    strides: Ints = None,
) -> Array:
    rank = x.rank - 2
    if not sizes.is_static(weights.shape[2:]):
        raise PayloadError("the size of its window must be static")
    _require_one_type(x, weights)
    sizes.unify_shapes(kernel_shape or weights.shape[2:], weights.shape[2:])
    sizes.unify(x.shape[1], weights.shape[0], "numbers of channels")
    strides, pads = per_axis(strides, rank, 1, "strides"), per_axis(pads, 2 * rank, 0, "pads")
    dilations = per_axis(dilations, rank, 1, "dilations")
    spread = phases.transposed_convolution(_array_ops(group), x, weights, strides, dilations, group)
    before, after = [0, 0], [0, 0]
    for axis, extra in enumerate(per_axis(output_padding, rank, 0, "output_padding")):
        size, stride = x.shape[axis + 2], strides[axis]
        whole = (size - 1) * stride + (weights.shape[axis + 2] - 1) * dilations[axis] + 1 + extra
        start, wanted = pads[axis], whole - pads[axis] - pads[rank + axis]
        if output_shape or option("auto_pad", auto_pad, windows.AUTO_PADS).startswith("SAME"):
            wanted = output_shape[axis - rank] if output_shape else size * stride
            cut = sizes.maximum(whole - wanted, 0)
            start = sizes.floor_divide(cut + int(auto_pad != "SAME_UPPER"), 2)
            wanted = wanted if output_shape else whole - cut
        before.append(-start)
        after.append(sizes.plain(start + wanted - spread.shape[axis + 2]))
    return with_bias(layout.pad(spread, before, after, 0), bias, x.dtype)


def _array_ops(groups: int) -> phases.ArrayOps:
    def correlate(image: Array, weights: Array, dilations: Sequence[int]) -> Array:
        window = windows.slides(image, weights.shape[2:], "NOTSET", None, None, dilations)
        return _convolve(image, weights, window, groups, widened(image.dtype))

    return phases.ArrayOps(
        partial(layout.pad, value=0),
        layout.reshape,
        layout.transpose,
        lambda x, axes: layout.flip(x, *axes),
        layout.concatenate,
        correlate,
    )


@lowers("Col2Im")
def columns_to_image(
    x: Array,
    image_shape: Array,
    block_shape: Array,
    *,
    dilations: Ints = None,
    pads: Ints = None,
    strides: Ints = None,
) -> Array:
    space, taps = integers(image_shape, "image_shape"), integers(block_shape, "block_shape")
    batch, channels = x.shape[0], sizes.floor_divide(x.shape[1], sizes.product(taps))
    window = windows.slides(
        full([batch, channels, *space], 0, x.dtype), taps, "NOTSET", pads, strides, dilations
    )
    image = layout.reshape(x.widened(), [batch, channels, *taps, *(each.places for each in window)])
    for slide in window:
        image = _overlapped(
            layout.move_axis(layout.move_axis(image, 2, -1), image.rank - len(window) - 1, -1), slide
        )
    return image.astype(x.dtype)


def _overlapped(x: Array, slide: Slide) -> Array:
    """The last two axes, of taps and places, summed into one of positions."""
    length = slide.before + slide.size + slide.after
    x = layout.reshape(
        _resized(layout.unsqueeze(x, -1), slide.stride), [*x.shape[:-1], slide.places * slide.stride]
    )
    # Rows that are read back shorter than they were written each start further on.
    *outer, _, _ = x.shape
    flat = layout.reshape(
        _resized(x, length + slide.dilation), [*outer, slide.taps * (length + slide.dilation)]
    )
    skewed = layout.reshape(_resized(flat, slide.taps * length), [*outer, slide.taps, length])
    return layout.part(reducing.reduce("add", skewed, [len(outer)]), len(outer), slide.before, slide.size)


def _resized(x: Array, length: Size) -> Array:
    """With its last axis cut, or filled up with zeros."""
    return layout.pad(x, [0] * x.rank, [*[0] * (x.rank - 1), length - x.shape[-1]], 0)
