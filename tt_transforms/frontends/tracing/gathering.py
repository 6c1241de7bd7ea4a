"""Indexing by arrays of integers. A bad index fails the call, and no read leaves its array."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor
from numpy.lib.array_utils import normalize_axis_index

from ...errors import PayloadError
from ..building import loops, tensors
from ..building.scalars import kind
from .array import Traced, implements, lift, shaped_like

_MODES = ("raise", "wrap", "clip")


def _integers(index: Any) -> Any:
    index = index if isinstance(index, Traced) else np.asarray(index, None if np.size(index) else np.int64)
    if kind(index.dtype) == "b":
        raise PayloadError(
            "indexing by a mask cannot be traced, as the result's size depends on it: use np.where"
        )
    if kind(index.dtype) == "f":
        raise PayloadError(f"indices must be integers, but are {index.dtype}")
    return index.astype(np.int32 if np.can_cast(index.dtype, np.int32) else np.int64)


def _checked(index: Any, x: Traced, axis: int) -> Any:
    """Positions inside the axis, for indices that count from its end if negative."""
    size, index = x.shape[axis], _integers(index)
    message = f"an index is out of bounds for axis {axis} with size {size}"
    is_bad = (index < -size) | (index >= size)
    if index.size and (not size or (not isinstance(is_bad, Traced) and is_bad.any())):
        raise PayloadError(message)
    if isinstance(is_bad, Traced):
        is_bad.any().fail_if_true(message)
    return np.clip(np.where(index < 0, index + size, index), 0, max(size - 1, 0))


def _gather(x: Traced, positions: dict[int, Any], at: int) -> Traced:
    """The axes of the broadcast positions stand at `at`, among the axes of `x` that have none."""
    shape = np.broadcast_shapes(*map(np.shape, positions.values()))
    kept = [axis for axis in range(x.ndim) if axis not in positions]
    sizes = [x.shape[axis] for axis in kept]
    result = tensors.empty([*sizes[:at], *shape, *sizes[at:]], x.dtype)
    if 0 in result.shape:
        return Traced(result)
    end, source = at + len(shape), x.tensor.value
    inputs = [
        (lift(each), [loop if n > 1 else None for loop, n in zip(range(end - each.ndim, end), each.shape)])
        for each in positions.values()
    ]

    def element(*chosen: ir.Value) -> ir.Value:
        point = {axis: linalg.IndexOp(n + len(shape) * (n >= at)).result for n, axis in enumerate(kept)}
        point |= {axis: arith.index_cast(ir.IndexType.get(), i) for axis, i in zip(positions, chosen)}
        return tensor.extract(source, [point[axis] for axis in range(x.ndim)])

    return Traced(loops.generic(inputs, result, range(result.rank), element))


def _is_array(item: Any) -> bool:
    return isinstance(item, Traced | np.ndarray | Sequence) and not isinstance(item, str)


@implements(Traced.__getitem__)
def _index(x: Traced, index: Any) -> Traced:
    """NumPy's advanced indexing: the slices first, and then the arrays, among which numbers count too."""
    items = list(index) if isinstance(index, tuple) else [index]
    items = [
        _integers(item) if _is_array(item) or isinstance(item, int | np.integer) else item for item in items
    ]
    shaped_like(x)[tuple(np.zeros(item.shape, int) if _is_array(item) else item for item in items)]
    places = [number for number, item in enumerate(items) if _is_array(item)]
    rest = x[tuple(slice(None) if _is_array(item) else item for item in items)]
    gap = next((number for number, item in enumerate(items) if item is ...), len(items))
    axes = [place if place < gap else place + rest.ndim - len(items) for place in places]
    are_adjacent = places == list(range(places[0], places[-1] + 1))
    positions = {axis: _checked(items[place], rest, axis) for axis, place in zip(axes, places)}
    return _gather(rest, positions, axes[0] if are_adjacent else 0)


@implements(np.take)
def _take(a: Traced, indices: Any, axis: int | None = None, mode: str = "raise") -> Traced:
    if mode not in _MODES:
        raise PayloadError(f"np.take has no mode {mode!r}", choices=_MODES)
    x = a.ravel() if axis is None else a
    axis, indices = normalize_axis_index(axis or 0, x.ndim), _integers(indices)
    if mode == "raise" or not x.shape[axis]:
        return _gather(x, {axis: _checked(indices, x, axis)}, axis)
    inside = indices % x.shape[axis] if mode == "wrap" else np.clip(indices, 0, x.shape[axis] - 1)
    return _gather(x, {axis: inside}, axis)


@implements(np.take_along_axis)
def _take_along_axis(arr: Any, indices: Any, axis: int | None = -1) -> Traced:
    x = Traced(lift(arr)).ravel() if axis is None else Traced(lift(arr))
    axis = normalize_axis_index(axis or 0, x.ndim)
    if np.ndim(indices) != x.ndim:
        raise PayloadError("np.take_along_axis takes indices with as many dimensions as the array")
    positions = dict(enumerate(np.indices(x.shape, np.int32, sparse=True)))
    return _gather(x, positions | {axis: _checked(indices, x, axis)}, 0)
