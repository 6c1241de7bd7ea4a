"""NumPy's functions that make arrays, ask about them, or are short for a few ufuncs."""

from functools import partial
from typing import Any

import numpy as np

from ..building import loops, tensors
from ..building.scalars import extreme, kind
from .array import Traced, implements, lift, shaped_like, without_stray_doubles

implements(np.shape)(lambda a: a.shape)
implements(np.ndim)(lambda a: a.ndim)
implements(np.size)(lambda a, axis=None: np.size(shaped_like(a), axis))
implements(np.copy)(lambda a: Traced(a.tensor))
implements(np.astype)(Traced.astype)


@implements(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None, **_placement: Any) -> Traced:
    shape = np.broadcast_shapes(shape)
    if isinstance(fill_value, Traced) or np.ndim(fill_value):
        return Traced(loops.broadcast_to(lift(fill_value, dtype and np.dtype(dtype)), shape))
    dtype = np.dtype(dtype or without_stray_doubles(np.result_type(fill_value)))
    return Traced(tensors.full(shape, fill_value, dtype))


@implements(np.full_like)
def _full_like(a: Traced, fill_value: Any, dtype: Any = None, *, shape: Any = None) -> Traced:
    return _full(a.shape if shape is None else shape, fill_value, dtype or a.dtype)


def _filled(value: float, shape: Any, dtype: Any = None, **_placement: Any) -> Traced:
    return _full(shape, value, dtype)


def _filled_like(value: float, a: Traced, dtype: Any = None, *, shape: Any = None) -> Traced:
    return _full_like(a, value, dtype, shape=shape)


implements(np.zeros, np.empty)(partial(_filled, 0.0))
implements(np.ones)(partial(_filled, 1.0))
implements(np.zeros_like, np.empty_like)(partial(_filled_like, 0))
implements(np.ones_like)(partial(_filled_like, 1))


@implements(np.clip)
def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    low, high = (given if given is not None else other for given, other in ((a_min, min), (a_max, max)))
    if isinstance(a, Traced) and kind(a.dtype) in "iu":  # a Python number beyond the type's range is no bound
        low = None if isinstance(low, int) and low <= extreme(a.dtype, largest=False) else low
        high = None if isinstance(high, int) and high >= extreme(a.dtype, largest=True) else high
    a = np.copy(a) if low is None else np.maximum(a, low)
    return a if high is None else np.minimum(a, high)


@implements(np.round, np.around)
def _round(a: Traced, decimals: int = 0) -> Any:
    if kind(a.dtype) != "f" and decimals >= 0:
        return a.copy()
    if not decimals:
        return np.rint(a)
    # NumPy's own steps, since they decide which way a number near the middle goes.
    x, scale = a if kind(a.dtype) == "f" else a.astype(np.float64), 10.0 ** abs(decimals)
    return (np.rint(x * scale) / scale if decimals > 0 else np.rint(x / scale) * scale).astype(a.dtype)


@implements(np.diff)
def _diff(a: Any, n: int = 1, axis: int = -1) -> Any:
    leading = (slice(None),) * np.lib.array_utils.normalize_axis_index(axis, a.ndim)
    subtract = np.not_equal if a.dtype == np.bool_ else np.subtract
    for _ in range(n):
        a = subtract(a[(*leading, slice(1, None))], a[(*leading, slice(None, -1))])
    return a
