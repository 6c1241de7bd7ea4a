"""Reading and writing at positions that are data. A bad one fails the call, and touches no other memory."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import cf

from ...errors import PayloadError
from ..building.barriers import stored
from ..building.scalars import kind
from . import layout, reducing, sizes
from .arrays import MOST_FOLDED_BYTES, Array, computed, constant, elementwise, full, iota, tabulate
from .elements import BOOL, INT8, INT64, Element, clip, ufuncs, where
from .scope import current
from .sizes import Size


def fail_where(is_bad: Array, message: str) -> None:
    """Raise `message` if any element is true: now if that is known, and otherwise at the call."""
    scope = current()
    if 0 in is_bad.shape or (is_bad.numbers is not None and not is_bad.numbers.any()):
        return
    if is_bad.numbers is not None:
        raise PayloadError(message)
    if is_bad.known is not None:
        sizes.require_at_most(sum(is_bad.known.flat), 0, message)
    elif scope.depth:  # a region has no results for the caller to test
        any_is_bad = reducing.reduce("maximum", is_bad, range(is_bad.rank))
        cf.assert_(ufuncs.logical_not(any_is_bad.at()).scalar(), f"{scope.node}: {message}")
    else:
        scope.checks.append((is_bad, f"{scope.node}: {message}"))


def checked(indices: Array, size: Size) -> Array:
    """ONNX's indices, which count from the end if negative, as int64 positions inside an axis."""
    if kind(indices.dtype) not in "iu":
        raise PayloadError(f"its indices must be integers, but are {indices.dtype}")
    indices, message = indices.astype(INT64), f"an index is out of range for an axis of size {size}"
    if indices.counts_from is not None and sizes.at_most(0, indices.counts_from):
        sizes.require_at_most(indices.counts_from + sizes.product(indices.shape), size, message)
        return indices
    if (
        indices.known is not None
        and indices.known.size
        and (indices.numbers is not None or indices.rank == 0)
    ):
        low, high = map(sizes.plain, (indices.known.min(), indices.known.max()))
        sizes.require_at_most(-size, low, message)
        sizes.require_at_most(high + 1, size, message)
        if sizes.at_most(0, low):
            return indices
        return elementwise(lambda i, n: where(i < 0, i + n, i), indices, size)
    fail_where(
        elementwise(lambda i, n: ufuncs.logical_or(i < -n, i >= n), indices, size, dtype=BOOL), message
    )
    if not sizes.at_most(1, size):  # an empty axis has no position to fall back on
        sizes.require_at_most(sizes.minimum(sizes.product(indices.shape), 1), size, message)
    return elementwise(lambda i, n: clip(where(i < 0, i + n, i), 0, n - 1), indices, size)


def take(x: Array, positions: Array, axis: int) -> Array:
    """NumPy's `take`, for positions inside the axis."""
    shape = layout.replaced(x.shape, axis, *positions.shape)
    if positions.counts_from is not None:
        return layout.reshape(
            layout.part(x, axis, positions.counts_from, sizes.product(positions.shape)), shape
        )
    if positions.known is not None and positions.known.size == 1:
        return layout.reshape(layout.part(x, axis, sizes.plain(positions.known.item()), 1), shape)
    if positions.numbers is not None and positions.numbers.size:
        flat = positions.numbers.ravel()
        if len(steps := np.unique(np.diff(flat))) == 1 and steps[0]:
            return layout.reshape(layout.part(x, axis, int(flat[0]), flat.size, int(steps[0])), shape)
        if x.known is not None and sizes.product(shape) <= max(x.known.size, MOST_FOLDED_BYTES):
            return constant(x.known.take(positions.numbers, axis), x.dtype)
    end = axis + positions.rank
    return tabulate(
        shape, x.dtype, lambda point, i: x.at(*point[:axis], i, *point[end:]), (positions, range(axis, end))
    )


def take_along(x: Array, positions: Array, axis: int) -> Array:
    """NumPy's `take_along_axis`, for positions inside the axis."""
    return tabulate(
        positions.shape,
        x.dtype,
        lambda point, i: x.at(*layout.replaced(point, axis, i)),
        (positions, range(x.rank)),
    )


def flat_position(coordinates: Sequence[Any], shape: Sequence[Size]) -> Any:
    position = coordinates[0]
    for coordinate, size in zip(coordinates[1:], shape[1:], strict=True):
        position = position * size + coordinate
    return position


def scatter(
    x: Array, rows: Array, updates: Array, combine: Callable[[Element, Element], Element] | None = None
) -> Array:
    """`x[rows[i]] = combine(updates[i], x[rows[i]])` for each `i` in turn, for rows inside `x`."""
    if x.dtype != updates.dtype:
        raise PayloadError(f"its updates must be {x.dtype}, but are {updates.dtype}")
    if 0 in updates.shape or 0 in x.shape:
        return x
    if x.dtype == BOOL:
        return scatter(x.astype(INT8), rows, updates.astype(INT8), combine).astype(BOOL)
    updates = layout.reshape(updates, [*rows.shape, *x.shape[1:]])
    # IREE would compute these in the scatter's dispatch, on a stack of unbounded size.
    operands = [stored(updates.value), stored(layout.unsqueeze(rows, 1).value), x.value]
    settings = {"dimension_map": ir.DenseI64ArrayAttr.get([0]), "unique_indices": ir.BoolAttr.get(False)}
    op = ir.Operation.create("iree_linalg_ext.scatter", [operands[-1].type], operands, settings, regions=1)
    reducing.write_combiner(op, combine or (lambda new, _: new), x.dtype)
    return computed(op.result, x.shape, x.dtype)


def read_sizes(x: Array, name: str = "size") -> list[Size]:
    """The elements of a short array of integers. Those that are data become symbols."""
    if kind(x.dtype) == "f":
        raise PayloadError(f"it takes integers for sizes, but got {x.dtype}")
    if x.known is not None:
        return [sizes.plain(size) for size in x.known.flat]
    if not sizes.is_static(x.shape):
        raise PayloadError("the number of sizes that it takes must not change from call to call")
    wide = x.astype(INT64)
    return [
        sizes.symbol(wide.at(*point).index(), name, may_be_negative=True) for point in np.ndindex(*x.shape)
    ]


def read_count(x: Array) -> Size:
    """A scalar that is not negative, as a size."""
    return (
        read_sizes(x)[0] if x.known is not None else sizes.symbol(layout.reshape(x, ()).at().index(), "count")
    )


def true_positions(mask: Array) -> Array:
    """Where a vector is true."""
    if mask.numbers is not None:
        return constant(np.flatnonzero(mask.numbers))
    (length,), ones = mask.shape, mask.astype(INT64)
    count = read_count(reducing.reduce("add", ones, [0]))
    # The others all land on a spare element at the front.
    places = reducing.running_sum(ones, 0) * ones
    return layout.part(scatter(full([count + 1], 0, INT64), places, iota(length)), 0, 1, count)
