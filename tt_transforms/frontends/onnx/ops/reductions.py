"""Reductions, arg-reductions, running totals and top-k."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building.scalars import kind
from .. import indexing, layout, reducing, regions, sizes
from ..arrays import Array, elementwise, full, iota
from ..elements import FLOAT64, INT64, Element, apply, reinterpret, ufuncs, where
from ..nodes import LOWERINGS, Integers, integers, lowers, shape_from
from ..reducing import reduce
from ..sizes import Size

Reduction = Callable[[Array, Sequence[int]], Array]


def _real(x: Array) -> Array:
    return x.widened() if kind(x.dtype) == "f" else x.astype(FLOAT64)


def _sum(x: Array, axes: Sequence[int]) -> Array:
    return reduce("add", x.widened(), axes)


def _mean(x: Array, axes: Sequence[int]) -> Array:
    if kind(x.dtype) == "f":
        return reducing.mean(x, axes)
    total, count = (
        _sum(x.astype(np.dtype(f"{kind(x.dtype)}8")), axes),
        sizes.product(x.shape[axis] for axis in axes),
    )
    return elementwise(functools.partial(apply, "quotient"), total, count)


def _sum_of_squares(x: Array, axes: Sequence[int]) -> Array:
    return _sum(ufuncs.square(x.widened()), axes)


def _log_sum_exp(x: Array, axes: Sequence[int]) -> Array:
    x = _real(x)
    shift = elementwise(lambda top: where(abs(top) < math.inf, top, 0), reduce("maximum", x, axes))
    return ufuncs.log(_sum(ufuncs.exp(x - layout.unsqueeze(shift, *axes)), axes)) + shift


_REDUCTIONS: dict[str, Reduction] = {
    "ReduceL1": lambda x, axes: _sum(abs(x), axes),
    "ReduceL2": lambda x, axes: ufuncs.sqrt(_sum_of_squares(_real(x), axes)),
    "ReduceLogSum": lambda x, axes: ufuncs.log(_sum(_real(x), axes)),
    "ReduceLogSumExp": _log_sum_exp,
    "ReduceMax": functools.partial(reduce, "maximum"),
    "ReduceMean": _mean,
    "ReduceMin": functools.partial(reduce, "minimum"),
    "ReduceProd": lambda x, axes: reduce("multiply", x.widened(), axes),
    "ReduceSum": _sum,
    "ReduceSumSquare": _sum_of_squares,
}


def _reduction(compute: Reduction) -> Callable[..., Array]:
    def lowering(x: Array, axes: Integers = (), *, keepdims: int = 1, noop_with_empty_axes: int = 0) -> Array:
        is_empty = isinstance(axes, Array) and 0 in axes.shape
        chosen = [] if is_empty else layout.axes_of(integers(axes, "axes"), x.rank)
        if not (chosen or noop_with_empty_axes):
            chosen = list(range(x.rank))
        result = compute(x, chosen).astype(x.dtype)
        return layout.unsqueeze(result, *chosen) if keepdims else result

    return lowering


def _position(ufunc: str) -> Callable[..., Array]:
    def lowering(x: Array, *, axis: int = 0, keepdims: int = 1, select_last_index: int = 0) -> Array:
        axis = layout.axis_of(axis, x.rank)
        result = reducing.position_of(ufunc, x, axis, bool(select_last_index))
        return layout.unsqueeze(result, axis) if keepdims else result

    return lowering


def _running(ufunc: str) -> Callable[..., Array]:
    def lowering(x: Array, axis: Array, *, exclusive: int = 0, reverse: int = 0) -> Array:
        (along,) = layout.axes_of(integers(axis, "axis"), x.rank)
        steps = layout.flip(x, along) if reverse else x
        totals = reducing.scan(functools.partial(apply, ufunc), steps.widened(), along).astype(x.dtype)
        if exclusive:
            before = layout.replaced([0] * x.rank, along, 1)
            shifted = layout.pad(totals, before, [0] * x.rank, reducing.identity(ufunc, x.dtype))
            totals = layout.part(shifted, along, 0, x.shape[along])
        return layout.flip(totals, along) if reverse else totals

    return lowering


@lowers("LogCumSumExp")
def running_log_sum_exp(x: Array, *, axis: int = -1) -> Array:
    def log_add_exp(a: Element, b: Element) -> Element:
        return ufuncs.maximum(a, b) + ufuncs.log1p(ufuncs.exp(where(a == b, 0, -abs(a - b))))

    return reducing.scan(log_add_exp, x.widened(), layout.axis_of(axis, x.rank)).astype(x.dtype)


def sort_keys(x: Array) -> Array:
    """Integers in the order of the values, with NaN above them all."""
    if kind(x.dtype) != "f":
        return x
    dtype = np.dtype(f"i{x.widened().dtype.itemsize}")

    def key(value: Element) -> Element:
        size = reinterpret(abs(value), dtype)
        return where(value != value, np.iinfo(dtype).max, where(value < 0, -size, size))

    return elementwise(key, x, dtype=dtype)


def best_positions(x: Array, count: Size, axis: int, largest: bool = True) -> Array:
    """Where the `count` largest or smallest along an axis are, in order. Of equals, the first comes first."""
    keys, positions = sort_keys(x) if largest else ~sort_keys(x), iota(x.shape[axis], axis, x.rank)
    lowest, shape = np.iinfo(keys.dtype).min, layout.replaced(x.shape, axis, 1)

    def is_left(key: Any, i: Any, last_key: Any, last_i: Any) -> Any:
        return ufuncs.logical_or(key < last_key, ufuncs.logical_and(key == last_key, i > last_i))

    def next_best(_: Size, last: list[Array]) -> tuple[list[Array], list[Array]]:
        left = elementwise(lambda key, *rest: where(is_left(key, *rest), key, lowest), keys, positions, *last)
        best = reduce("maximum", left, [axis], keepdims=True)
        places = elementwise(
            lambda top, key, i, *rest: where(
                ufuncs.logical_and(key == top, is_left(key, i, *rest)), i, sizes.LARGEST
            ),
            *(best, keys, positions, *last),
            dtype=INT64,
        )
        place = reduce("minimum", places, [axis], keepdims=True)
        return [best, place], [layout.squeeze(place, axis)]

    start = [full(shape, np.iinfo(keys.dtype).max, keys.dtype), full(shape, -1, INT64)]
    if count == 1:
        return next_best(0, start)[0][1]
    return layout.move_axis(regions.repeat(count, start, next_best)[-1], 0, axis)


@lowers("TopK")
def top_k(x: Array, k: Array | int, *, axis: int = -1, largest: int = 1, sorted: int = 1) -> list[Array]:
    """The results are in order even where they need not be."""
    counts, axis = shape_from(k), layout.axis_of(axis, x.rank)
    if len(counts) != 1:
        raise PayloadError("K must be one number")
    sizes.require_at_most(counts[0], x.shape[axis], "K is larger than its axis")
    positions = best_positions(x, counts[0], axis, bool(largest))
    return [indexing.take_along(x, positions, axis), positions]


LOWERINGS.update(
    {op: _reduction(compute) for op, compute in _REDUCTIONS.items()},
    ArgMax=_position("maximum"),
    ArgMin=_position("minimum"),
    CumSum=_running("add"),
    CumProd=_running("multiply"),
)
