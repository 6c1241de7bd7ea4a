"""NumPy's functions that move elements and compute nothing."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ...errors import PayloadError
from ..building import loops, tensors
from .array import Traced, common_type, implements, lift, shaped_like
from .indexing import reshaped

_COPYING_MODES = ("edge", "reflect", "symmetric", "wrap")

# NumPy writes these in terms of indexing and of other functions here.
_function: Any
for _function in (np.flip, np.moveaxis, np.split, np.array_split):
    implements(_function)(_function.__wrapped__)


def _in_shape_of(function: Callable[..., np.ndarray], a: Traced, *arguments: Any, **options: Any) -> Traced:
    if options.get("order", "C") != "C" or any(isinstance(each, str) and each != "C" for each in arguments):
        raise PayloadError("only order='C' can be traced")
    # An array with a size of 0 in its items holds no memory even when NumPy copies it.
    shape = function(np.empty(a.shape, dtype=[]), *arguments, **options).shape
    return Traced(reshaped(a.tensor, shape), a)


for _function in (np.reshape, np.ravel, np.squeeze, np.expand_dims):
    implements(_function)(partial(_in_shape_of, _function))


@implements(np.transpose)
def _transpose(a: Traced, axes: Any = None) -> Traced:
    shaped_like(a).transpose(axes)
    order = range(a.ndim)[::-1] if axes is None else normalize_axis_tuple(axes, a.ndim)
    return Traced(tensors.transpose(a.tensor, order), a)


@implements(np.swapaxes)
def _swapaxes(a: Traced, axis1: int, axis2: int) -> Traced:
    order = list(range(a.ndim))
    first, second = (normalize_axis_index(axis, a.ndim) for axis in (axis1, axis2))
    order[first], order[second] = second, first
    return _transpose(a, order)


@implements(np.broadcast_to)
def _broadcast_to(array: Traced, shape: Any) -> Traced:
    return Traced(loops.broadcast_to(array.tensor, np.broadcast_shapes(shape)), array)


@implements(np.lib.stride_tricks.sliding_window_view)
def _sliding_window_view(x: Traced, window_shape: Any, axis: Any = None) -> Traced:
    shape = np.lib.stride_tricks.sliding_window_view(shaped_like(x), window_shape, axis).shape
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim, allow_duplicate=True)
    read = [(each, *(x.ndim + n for n, slid in enumerate(axes) if slid == each)) for each in range(x.ndim)]
    windows = tensors.empty(shape, x.dtype)
    return Traced(loops.generic([(x.tensor, read)], windows, range(len(shape)), lambda value, _: value), x)


@implements(np.concatenate)
def _concatenate(arrays: Sequence[Any], axis: int | None = 0) -> Traced:
    if axis is None:
        return _concatenate([np.ravel(each) for each in arrays])
    parts = [lift(each, common_type(*arrays)) for each in arrays]
    return Traced(tensors.concatenate(parts, normalize_axis_index(axis, min(part.rank for part in parts))))


@implements(np.stack)
def _stack(arrays: Sequence[Any], axis: int = 0) -> Traced:
    return _concatenate([np.expand_dims(each, axis) for each in arrays], axis)


@implements(np.hstack)
def _hstack(tup: Sequence[Any]) -> Traced:
    return _concatenate([_with_rank(each, 1) for each in tup], 1 if np.ndim(tup[0]) > 1 else 0)


@implements(np.vstack)
def _vstack(tup: Sequence[Any]) -> Traced:
    return _concatenate([_with_rank(each, 2) for each in tup])


def _with_rank(x: Any, rank: int) -> Any:
    return np.reshape(x, (1,) * (rank - np.ndim(x)) + np.shape(x))


@implements(np.pad)
def _pad(array: Traced, pad_width: Any, mode: str = "constant", constant_values: Any = 0) -> Traced:
    widths = np.broadcast_to(pad_width, (array.ndim, 2))
    if widths.dtype.kind != "i" or (widths < 0).any():
        raise PayloadError("np.pad takes widths that are whole numbers, and not negative")
    if mode in _COPYING_MODES:
        for axis, pair in enumerate(widths):
            array = _take(array, np.pad(np.arange(array.shape[axis]), pair, mode), axis)  # type: ignore[call-overload]
        return array
    if mode != "constant":
        raise PayloadError(
            f"np.pad cannot be traced with mode={mode!r}", choices=("constant", *_COPYING_MODES)
        )
    if np.ndim(constant_values) == 0:
        return Traced(tensors.pad(array.tensor, widths.tolist(), constant_values))
    padded, values = array.tensor, np.broadcast_to(constant_values, widths.shape)
    for side in np.ndindex(widths.shape):
        one_side = np.zeros_like(widths)
        one_side[side] = widths[side]
        padded = tensors.pad(padded, one_side.tolist(), values[side])
    return Traced(padded)


@implements(np.roll)
def _roll(a: Traced, shift: Any, axis: Any = None) -> Traced:
    if axis is None:
        return _roll(a.ravel(), shift, 0).reshape(a.shape).copy()
    for distance, each in np.broadcast(shift, axis):
        a = _take(a, np.roll(np.arange(a.shape[each]), distance), normalize_axis_index(each, a.ndim))
    return a


def _take(a: Traced, positions: np.ndarray, axis: int) -> Traced:
    """The elements at `positions`, as one slice for each run of them that counts up or down by 1."""
    runs, start = [], 0
    steps = np.diff(positions).tolist()
    while start < len(positions):
        step = steps[start] if steps[start : start + 1] in ([1], [-1]) else 1
        length = 1 + next((n for n, each in enumerate(steps[start:]) if each != step), len(steps) - start)
        first = int(positions[start])
        stop = first + step * length
        runs.append(a[(slice(None),) * axis + (slice(first, stop if stop >= 0 else None, step),)])
        start += length
    return _concatenate(runs or [a], axis)


@implements(np.repeat)
def _repeat(a: Traced, repeats: Any, axis: int | None = None) -> Traced:
    if not isinstance(repeats, int | np.integer):
        raise PayloadError("np.repeat can be traced only with one count for all elements")
    a, axis = (a.ravel(), 0) if axis is None else (a, normalize_axis_index(axis, a.ndim))
    before, size, after = a.shape[:axis], a.shape[axis], a.shape[axis + 1 :]
    copies = _broadcast_to(a.reshape(*before, size, 1, *after), (*before, size, repeats, *after))
    return copies.reshape((*before, size * repeats, *after)).copy()


@implements(np.tile)
def _tile(A: Traced, reps: Any) -> Traced:
    counts = np.atleast_1d(reps).tolist()
    a, counts = _with_rank(A, len(counts)), [1] * (A.ndim - len(counts)) + counts
    spaced = a.reshape([size for each in a.shape for size in (1, each)])
    copies = _broadcast_to(spaced, [size for pair in zip(counts, a.shape) for size in pair])
    return copies.reshape([count * size for count, size in zip(counts, a.shape)]).copy()
