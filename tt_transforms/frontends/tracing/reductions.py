"""Sums, extremes, means and what is built from them."""

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ...errors import PayloadError
from ..building import loops, tensors
from ..building.scalars import DType, kind, scalar_op, widened
from .array import Traced, implements, lift

_LOGICAL = {"logical_or": "maximum", "logical_and": "minimum"}
_REDUCIBLE = ("add", "multiply", "maximum", "minimum", *_LOGICAL)


def reduce_with(
    ufunc: str, a: Traced, axis: Any = None, dtype: Any = None, *, keepdims: bool = False
) -> Traced:
    if ufunc not in _REDUCIBLE:
        raise PayloadError(f"np.{ufunc}.reduce cannot be traced", choices=_REDUCIBLE)
    axes = _axes(a, axis)
    # NumPy picks the result's type, and refuses the maximum of nothing.
    sample = np.zeros([min(size, 1) for size in a.shape], a.dtype)
    result_type = getattr(np, ufunc).reduce(sample, axes, dtype).dtype
    result = loops.reduce(_LOGICAL.get(ufunc, ufunc), a.tensor, axes, result_type)
    kept = [each for each in range(a.ndim) if each not in axes]
    return Traced(tensors.with_unit_axes(result, kept, a.ndim) if keepdims else result)


_FUNCTIONS: dict[str, list[Any]] = {
    "add": [np.sum],
    "multiply": [np.prod],
    "maximum": [np.max, np.amax],
    "minimum": [np.min, np.amin],
    "logical_or": [np.any],
    "logical_and": [np.all],
}
for _ufunc, _functions in _FUNCTIONS.items():
    implements(*_functions)(partial(reduce_with, _ufunc))


def _accumulate(ufunc: str, a: Traced, axis: int | None = None, dtype: Any = None) -> Traced:
    a = a.ravel() if axis is None else a
    (axis,) = normalize_axis_tuple(axis or 0, a.ndim)
    result_type = getattr(np, ufunc).accumulate(np.zeros(1, a.dtype), dtype=dtype).dtype
    return Traced(loops.scan(scalar_op(ufunc, result_type), lift(a, result_type), axis))


implements(np.cumsum)(partial(_accumulate, "add"))
implements(np.cumprod)(partial(_accumulate, "multiply"))


def _axes(a: Traced, axis: Any) -> tuple[int, ...]:
    return tuple(range(a.ndim)) if axis is None else normalize_axis_tuple(axis, a.ndim)


def _float_type(a: Traced, dtype: Any) -> DType:
    return np.dtype(dtype or (a.dtype if kind(a.dtype) == "f" else np.float32))


def _average(a: Traced, axis: Any, dtype: DType, keepdims: bool, fewer: float = 0) -> Traced:
    count = math.prod(a.shape[each] for each in _axes(a, axis))
    total = reduce_with("add", a, axis, widened(dtype), keepdims=keepdims)
    return (total / max(count - fewer, 0)).astype(dtype)


@implements(np.mean)
def _mean(a: Traced, axis: Any = None, dtype: Any = None, *, keepdims: bool = False) -> Traced:
    mean = _average(a, axis, _float_type(a, dtype), keepdims)
    if dtype is None and kind(a.dtype) != "f":
        mean.exact = _average(a, axis, np.dtype(np.float64), keepdims)
    return mean


@implements(np.var)
def _var(
    a: Traced, axis: Any = None, dtype: Any = None, *, ddof: float = 0, keepdims: bool = False
) -> Traced:
    if dtype is None and kind(a.dtype) != "f" and not np.can_cast(a.dtype, np.float32):
        # In float32, the deviations of large integers would be mostly rounding.
        return _var(a.astype(np.float64), axis, ddof=ddof, keepdims=keepdims).astype(np.float32)
    dtype = _float_type(a, dtype)
    deviation = a - _average(a, axis, widened(dtype), keepdims=True)
    return _average(deviation * deviation, axis, dtype, keepdims, ddof)


@implements(np.std)
def _std(*arguments: Any, **options: Any) -> Any:
    return np.sqrt(_var(*arguments, **options))


@implements(np.linalg.norm)
def _norm(x: Traced, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if ord is not None and (ord != 2 or len(_axes(x, axis)) > 1):
        raise PayloadError("of the norms, only the Euclidean one can be traced")
    x = x.astype(_float_type(x, None))
    return np.sqrt(reduce_with("add", x * x, axis, keepdims=keepdims))


def _first_position(ufunc: str, a: Traced, axis: int | None = None, *, keepdims: bool = False) -> Traced:
    shape = [size if each in _axes(a, axis) else 1 for each, size in enumerate(a.shape)]
    positions = Traced(lift(np.arange(math.prod(shape)).reshape(shape)))
    is_best = a == reduce_with(ufunc, a, axis, keepdims=True)
    # As in NumPy, a NaN counts as the extreme.
    candidates: Any = np.where(is_best | (a != a), positions, positions.size)
    return reduce_with("minimum", candidates, axis, keepdims=keepdims)


implements(np.argmax)(partial(_first_position, "maximum"))
implements(np.argmin)(partial(_first_position, "minimum"))
