"""Resize, one axis at a time."""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building.scalars import kind
from .. import indexing, layout, reducing
from .. import sizes as sizing
from ..arrays import Array, constant, elementwise, iota, lift
from ..elements import FLOAT32, FLOAT64, INT64, Element, clip, ufuncs, where
from ..nodes import Node, fixed, lowers, option, shape_from
from ..sizes import Size
from .sampling import cubic, inside, linear

_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "round_prefer_floor": lambda x: ufuncs.ceil(x - 0.5),
    "round_prefer_ceil": lambda x: ufuncs.floor(x + 0.5),
    "floor": ufuncs.floor,
    "ceil": ufuncs.ceil,
}
_TRANSFORMS = (
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
)
_EXACT_DENOMINATOR = 64
"""A scale that is a multiple of one over this gives exact products in float32."""


@dataclass(frozen=True)
class _Axis:
    axis: int
    old: Size
    new: Size
    scale: Array
    roi: tuple[Array, Array] | None

    def sources(self, transform: str) -> Array:
        """Where each element of the result lies in the input. ONNX Runtime too works this out in float32."""
        x, old, new = iota(self.new).astype(FLOAT32), lift(self.old, FLOAT32), lift(self.new, FLOAT32)
        if transform == "asymmetric":
            return x / self.scale
        if transform == "tf_half_pixel_for_nn":
            return (x + 0.5) / self.scale
        if transform == "align_corners":
            return x * (old - 1) / ufuncs.maximum(new - 1, 1)
        if transform == "tf_crop_and_resize":
            if self.roi is None:
                raise PayloadError("tf_crop_and_resize needs a region")
            (low, high), last = self.roi, old - 1
            spread = low * last + x * (high - low) * last / ufuncs.maximum(new - 1, 1)
            return elementwise(where, new > 1, spread, (low + high) * 0.5 * last, dtype=FLOAT32)
        centred = (x + 0.5) / self.scale - 0.5
        if transform == "half_pixel_symmetric":
            offset = (old / 2 * (1 - new / (self.scale * old))).astype(FLOAT64)  # this one it sums in float64
            return (offset + (x + 0.5).astype(FLOAT64) / self.scale.astype(FLOAT64) - 0.5).astype(FLOAT32)
        return centred * (new > 1).astype(FLOAT32) if transform == "pytorch_half_pixel" else centred


def _scaled_size(size: Size, scale: Array) -> Size:
    if scale.numbers is not None and not isinstance(size, int):
        ratio = Fraction(float(scale.numbers))
        if ratio > 0 and ratio.denominator <= _EXACT_DENOMINATOR:
            return sizing.floor_divide(size * ratio.numerator, ratio.denominator)
    return shape_from((scale * size).astype(INT64))[0]


def _axes(
    x: Array, chosen: Sequence[int], roi: Array | None, scales: Array | None, sizes: Array | None, policy: str
) -> list[_Axis]:
    def items(values: Array, count: int) -> list[Array]:
        sizing.unify_shapes(values.shape, [count])
        return [layout.pick(values.astype(FLOAT32), 0, number) for number in range(count)]

    old = [x.shape[axis] for axis in chosen]
    if (scales is None) == (sizes is None):
        raise PayloadError("it takes either scales or sizes")
    if scales is not None:
        factors = items(scales, len(chosen))
        new = list(map(_scaled_size, old, factors))
    elif sizes is not None:
        new = list(shape_from(sizes))
        factors = [
            constant(1, FLOAT32) if sizing.same(a, b) else lift(a, FLOAT32) / b
            for a, b in zip(new, old, strict=True)
        ]
        policies = {"stretch": None, "not_larger": ufuncs.minimum, "not_smaller": ufuncs.maximum}
        if common := option("keep_aspect_ratio_policy", policy, policies):
            factors = [functools.reduce(common, factors)] * len(chosen)
            new = [shape_from((factors[0] * size + 0.5).astype(INT64))[0] for size in old]
    bounds = [] if roi is None else items(roi, 2 * len(chosen))
    regions: Sequence[Any] = list(zip(bounds, bounds[len(chosen) :])) or [None] * len(chosen)
    return list(map(_Axis, chosen, old, new, factors, regions))


@lowers("Resize")
def resize(
    x: Array,
    roi: Array | None = None,
    scales: Array | None = None,
    sizes: Array | None = None,
    *,
    antialias: int = 0,
    axes: Sequence[int] | None = None,
    coordinate_transformation_mode: str = "half_pixel",
    cubic_coeff_a: float = -0.75,
    exclude_outside: int = 0,
    extrapolation_value: float = 0.0,
    keep_aspect_ratio_policy: str = "stretch",
    mode: str = "nearest",
    nearest_mode: str = "round_prefer_floor",
    node: Node,
) -> Array:
    transform = option("coordinate_transformation_mode", coordinate_transformation_mode, _TRANSFORMS)
    if node.opset < 11:
        roi, scales, transform, nearest_mode = None, roi, "asymmetric", "floor"
    crops = transform == "tf_crop_and_resize"
    roi, scales, sizes = (
        None if each is None or 0 in each.shape else each for each in (roi if crops else None, scales, sizes)
    )
    plan = _axes(
        x, layout.axes_of(axes or range(x.rank), x.rank), roi, scales, sizes, keep_aspect_ratio_policy
    )
    filters = {
        "nearest": None,
        "linear": (linear, 1),
        "cubic": (functools.partial(cubic, a=cubic_coeff_a), 2),
    }
    kernel, outside = option("mode", mode, filters), []
    y = x if kernel is None else x.astype(FLOAT64 if x.dtype == FLOAT64 else FLOAT32)
    for each in reversed(plan):
        if each.scale.numbers == 1 and not crops and transform != "tf_half_pixel_for_nn":
            continue
        sizing.require_at_most(sizing.minimum(each.new, 1), each.old, "an empty axis cannot grow")
        sources = each.sources(transform)
        if kernel is not None:
            y = _interpolated(y, each, sources, kernel[0], kernel[1], bool(antialias), bool(exclude_outside))
        else:
            is_shrunk = node.opset < 11 and float(fixed(each.scale, "scales")) < 1
            y = _nearest(y, each, sources, transform, "ceil" if is_shrunk else nearest_mode)
        if crops:
            outside.append(
                layout.along(ufuncs.logical_or(sources < 0, sources > each.old - 1), each.axis, x.rank)
            )
    if kernel is not None and kind(x.dtype) != "f":
        y = clip(
            ufuncs.rint(y) if antialias or mode == "cubic" else y,
            np.iinfo(x.dtype).min,
            np.iinfo(x.dtype).max,
        )
    y = y.astype(x.dtype)
    for is_outside in outside:
        y = elementwise(lambda value, out: where(out, extrapolation_value, value), y, is_outside)
    return y


def _nearest(x: Array, each: _Axis, sources: Array, transform: str, rounding: str) -> Array:
    positions = elementwise(
        inside, option("nearest_mode", rounding, _ROUNDINGS)(sources), lift(each.old, INT64), dtype=INT64
    )
    times = sizing.floor_divide(
        each.new, sizing.maximum(each.old, 1) if isinstance(each.old, int) else each.old
    )
    if isinstance(times, int) and times > 1 and sizing.same(times * each.old, each.new):
        if positions.numbers is not None:
            repeats = np.array_equal(positions.numbers, np.arange(each.new) // times)
        else:
            repeats = (transform, rounding) in (("asymmetric", "floor"), ("half_pixel", "round_prefer_floor"))
            repeats &= each.scale.numbers is None or each.scale.numbers == times
        if repeats:  # a broadcast, which kernels read through
            copies = layout.replaced(x.shape, each.axis, each.old, times)
            spread = layout.broadcast_to(layout.unsqueeze(x, each.axis + 1), copies)
            return layout.reshape(spread, layout.replaced(x.shape, each.axis, each.new))
    return indexing.take(x, positions, each.axis)


def _interpolated(
    x: Array,
    each: _Axis,
    sources: Array,
    kernel: Callable[[Element], Element],
    radius: int,
    antialias: bool,
    excludes_outside: bool,
) -> Array:
    narrowing = min(float(fixed(each.scale, "scales, with antialiasing,")), 1) if antialias else 1
    reach, size = math.ceil(radius / narrowing), lift(each.old, INT64)
    taps = ufuncs.floor(sources) + layout.along(constant(np.arange(1 - reach, 1 + reach), FLOAT32), 0, 2)
    weights = elementwise(kernel, (taps - sources) * narrowing)
    if excludes_outside:
        weights = weights * ufuncs.logical_and(taps >= 0, taps < each.old).astype(FLOAT32)
    if excludes_outside or antialias:
        weights = weights / reducing.reduce("add", weights, [0])
    positions = elementwise(inside, taps, size, dtype=INT64)
    terms = (
        indexing.take(x, layout.pick(positions, 0, tap), each.axis)
        * layout.along(layout.pick(weights, 0, tap).astype(x.dtype), each.axis, x.rank)
        for tap in range(2 * reach)
    )
    return functools.reduce(ufuncs.add, terms)


@lowers("Upsample")
def upsample(x: Array, scales: Array | list[float], *, mode: str = "nearest") -> Array:
    return resize(x, lift(scales, FLOAT32), mode=mode.replace("bilinear", "linear"), node=Node(10, 1))
