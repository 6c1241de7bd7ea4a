"""Ops that only move data. On known arrays they are NumPy's views."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import linalg, tensor

from ...errors import PayloadError
from ..building.sizes import dynamic, static
from . import sizes
from .arrays import (
    MOST_FOLDED_BYTES,
    Array,
    computed,
    constant,
    elementwise,
    empty,
    retyped,
    tabulate,
    tensor_type,
)
from .elements import INT64, element
from .sizes import Shape, Size


def axis_of(axis: int, rank: int) -> int:
    if not -rank <= axis < rank:
        raise PayloadError(f"axis {axis} is out of range for {rank} dimensions")
    return axis % rank


def axes_of(axes: Iterable[int], rank: int) -> list[int]:
    found = [axis_of(axis, rank) for axis in axes]
    if len(set(found)) < len(found):
        raise PayloadError(f"the axes {found} name one axis twice")
    return found


def replaced(items: Sequence[Any], axis: int, *new: Any) -> tuple[Any, ...]:
    return (*items[:axis], *new, *items[axis + 1 :])


def reshape(x: Array, shape: Sequence[Size]) -> Array:
    shape = tuple(map(sizes.plain, shape))
    if shape == x.shape:
        return x
    if x.unreshaped is not None and x.unreshaped.shape == shape:
        return x.unreshaped
    sizes.unify_counts(x.shape, shape)
    if x.known is not None and sizes.is_static(shape):
        return constant(x.known.reshape(shape), x.dtype)
    if 0 in shape or 0 in x.shape:
        return empty(shape, x.dtype)
    old, new = _groups(x.shape, shape)
    value = x.value if shape else retyped(x.value, [1] * x.rank, x.dtype)
    if len(old) < x.rank:
        merged = [sizes.product(x.shape[axis] for axis in group) for group in old]
        value = tensor.collapse_shape(tensor_type(merged, x.dtype), value, old)
    if len(new) < len(shape):
        value = retyped(value, [sizes.product(shape[axis] for axis in group) for group in new], x.dtype)
        wanted = sizes.mixed(shape if new else [1] * len(shape))
        type_ = tensor_type(shape if new else wanted, x.dtype)
        value = tensor.expand_shape(type_, value, new, dynamic(wanted), static(wanted))
    return replace(
        computed(value, shape, x.dtype), counts_from=x.counts_from, unreshaped=x if x.known is None else None
    )


def _groups(old: Shape, new: Shape) -> tuple[list[list[int]], list[list[int]]]:
    """The axes of both shapes, in runs that hold equally many elements."""
    if not old or not new:
        return [], []
    cuts = [(0, 0)]
    for i in range(1, len(old)):
        later = range(cuts[-1][1] + 1, len(new))
        cuts += itertools.islice(((i, j) for j in later if sizes.same(*sizes.uncommon(old[:i], new[:j]))), 1)
    runs = list(itertools.pairwise([*cuts, (len(old), len(new))]))
    return [list(range(a[0], b[0])) for a, b in runs], [list(range(a[1], b[1])) for a, b in runs]


def flatten(x: Array) -> Array:
    return reshape(x, [sizes.product(x.shape)])


def unsqueeze(x: Array, *axes: int) -> Array:
    rank, given = x.rank + len(axes), iter(x.shape)
    added = axes_of(axes, rank)
    return reshape(x, [1 if axis in added else next(given) for axis in range(rank)])


def squeeze(x: Array, *axes: int) -> Array:
    dropped = axes_of(axes, x.rank)
    for axis in dropped:
        sizes.unify(x.shape[axis], 1)
    return reshape(x, [size for axis, size in enumerate(x.shape) if axis not in dropped])


def along(x: Array, axis: int, rank: int) -> Array:
    """A vector or a scalar, shaped to broadcast along one axis."""
    return reshape(x, [sizes.product(x.shape), *[1] * (rank - axis - 1)])


def transpose(x: Array, order: Sequence[int]) -> Array:
    order = axes_of(order, x.rank)
    if len(order) != x.rank:
        raise PayloadError(f"{order} is no order of {x.rank} axes")
    if x.known is not None:
        return constant(x.known.transpose(order), x.dtype)
    shape, moved = [x.shape[axis] for axis in order], [axis for axis in order if x.shape[axis] != 1]
    if moved == sorted(moved) or 0 in shape:
        return reshape(x, shape)
    value = linalg.transpose(x.value, outs=[empty(shape, x.dtype).value], permutation=order).results[0]
    return computed(value, shape, x.dtype)


def move_axis(x: Array, source: int, destination: int) -> Array:
    order = [axis for axis in range(x.rank) if axis != axis_of(source, x.rank)]
    order.insert(axis_of(destination, x.rank), axis_of(source, x.rank))
    return transpose(x, order)


def broadcast_to(x: Array, shape: Sequence[Size]) -> Array:
    shape = sizes.broadcast(shape, x.shape)
    if [size for size in shape if size != 1] == [size for size in x.shape if size != 1]:
        return reshape(x, shape)
    if x.known is not None and x.known.size == 1 and x.numbers is not None and sizes.is_static(shape):
        return constant(np.broadcast_to(x.known, shape))
    return elementwise(lambda value: value, x, shape=shape, widens=False)


def window(x: Array, starts: Sequence[Size], shape: Sequence[Size], steps: Sequence[int] = ()) -> Array:
    """A slice that lies inside `x`. Steps may be negative."""
    starts, shape = [sizes.plain(n) for n in starts], tuple(map(sizes.plain, shape))
    steps = [1 if size == 1 else step for size, step in zip(shape, steps or [1] * x.rank)]
    if 0 in shape:
        return empty(shape, x.dtype)
    if shape == x.shape and set(steps) <= {1}:
        return x
    if x.known is not None and sizes.is_static([*starts, *shape]):
        ranges = (slice(start, None, step) for start, step in zip(starts, steps))
        return constant(x.known[tuple(ranges)][tuple(map(slice, shape))], x.dtype)
    if min(steps) < 0:  # stock IREE tiles a slice that counts down wrongly
        return tabulate(
            shape, x.dtype, lambda point: x.at(*(i * k + a for i, k, a in zip(point, steps, starts)))
        )
    value = tensor.extract_slice(tensor_type(shape, x.dtype), x.value, *_placement(starts, shape, steps))
    return replace(computed(value, shape, x.dtype), counts_from=_first_position(x, starts, steps))


def _first_position(x: Array, starts: Sequence[Size], steps: Sequence[int]) -> Size | None:
    """Of a slice of a constant row of positions, which is how BERT numbers its tokens."""
    if x.numbers is None or x.dtype != INT64 or x.shape[-1] != x.numbers.size or steps[-1] != 1:
        return None
    return int(x.numbers.flat[0]) + starts[-1] if (np.diff(x.numbers) == 1).all() else None


def part(x: Array, axis: int, start: Size, count: Size, step: int = 1) -> Array:
    starts, steps = replaced([0] * x.rank, axis, start), replaced([1] * x.rank, axis, step)
    return window(x, starts, replaced(x.shape, axis, count), steps)


def pick(x: Array, axis: int, position: Size) -> Array:
    return squeeze(part(x, axis, position, 1), axis)


def flip(x: Array, *axes: int) -> Array:
    starts = [size - 1 if axis in axes else 0 for axis, size in enumerate(x.shape)]
    return window(x, starts, x.shape, [-1 if axis in axes else 1 for axis in range(x.rank)])


def insert(piece: Array, x: Array, starts: Sequence[Size], steps: Sequence[int] = ()) -> Array:
    if 0 in piece.shape:
        return x
    value = tensor.insert_slice(piece.value, x.value, *_placement(starts, piece.shape, steps or [1] * x.rank))
    return computed(value, x.shape, x.dtype)


def _placement(*lists: Sequence[Size]) -> list[Any]:
    given = [sizes.mixed(each) for each in lists]
    return [*map(dynamic, given), *map(static, given)]


def pad(x: Array, before: Sequence[Size], after: Sequence[Size], value: Any) -> Array:
    """Add a border of one value: a number, or an array of one element. A negative width cuts."""
    starts, ends = ([sizes.maximum(-n, 0) for n in side] for side in (before, after))
    shape = [sizes.plain(a + n + b) for a, n, b in zip(before, x.shape, after, strict=True)]
    for size in shape:
        sizes.require_at_most(0, size, "it cuts more than there is")
    kept = [n - a - b for a, n, b in zip(starts, x.shape, ends)]
    border = reshape(value, ()) if isinstance(value, Array) else constant(value, x.dtype)
    if any(sizes.at_most(size, 0) for size in kept):
        return broadcast_to(border, shape)
    for size in kept:
        sizes.require_at_most(0, size, "it cuts more than there is")
    x = window(x, starts, kept)
    before, after = ([sizes.maximum(n, 0) for n in side] for side in (before, after))
    if all(n == 0 for n in (*before, *after)):
        return x
    if border.numbers is None:
        return insert(x, broadcast_to(border, shape), before)
    is_known = x.numbers is not None and x.is_held and sizes.is_static([*before, *after])
    if is_known and math.prod(shape) <= max(MOST_FOLDED_BYTES, 4 * math.prod(x.shape)):
        return constant(
            np.pad(np.asarray(x.numbers), list(zip(before, after)), constant_values=border.numbers)
        )
    number, low, high = element(border.numbers, x.dtype).scalar(), sizes.mixed(before), sizes.mixed(after)
    is_open = [not sizes.is_static(each) for each in zip(before, x.shape, after)]
    type_ = tensor_type([None if open_ else size for open_, size in zip(is_open, shape)], x.dtype)
    op = tensor.PadOp(type_, x.value, dynamic(low), dynamic(high), static(low), static(high))
    with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * x.rank)):
        tensor.yield_(number)
    return computed(op.result, shape, x.dtype)


def concatenate(parts: Sequence[Array], axis: int) -> Array:
    dtype, axis = parts[0].dtype, axis_of(axis, parts[0].rank)
    if any(x.dtype != dtype for x in parts):
        raise PayloadError(f"its operands must have one type, but have {[str(x.dtype) for x in parts]}")
    parts = [x for x in parts if x.shape[axis] != 0] or parts[:1]
    others = functools.reduce(sizes.unify_shapes, (replaced(x.shape, axis, 0) for x in parts))
    shape = replaced(others, axis, sizes.plain(sum(x.shape[axis] for x in parts)))
    if len(parts) == 1:
        return parts[0]
    if 0 in shape:
        return empty(shape, dtype)
    if all(x.is_held for x in parts):
        return constant(np.concatenate([np.asarray(x.known) for x in parts], axis), dtype)
    values = [retyped(x.value, replaced(shape, axis, x.shape[axis]), dtype) for x in parts]
    is_open = not sizes.is_static(x.shape[axis] for x in parts)
    type_ = tensor_type(replaced(shape, axis, None) if is_open else shape, dtype)
    return computed(tensor.concat(type_, axis, values), shape, dtype)


def stack(parts: Sequence[Array], axis: int) -> Array:
    return concatenate([unsqueeze(x, axis) for x in parts], axis)


def split(x: Array, axis: int, counts: Sequence[Size]) -> list[Array]:
    for count in counts:
        sizes.require_at_most(0, count, "a part cannot have a negative size")
    sizes.unify(sum(counts), x.shape[axis])
    return [part(x, axis, start, count) for start, count in zip(itertools.accumulate([0, *counts]), counts)]
