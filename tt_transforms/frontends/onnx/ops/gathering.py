"""Ops that read at indices, or select by a mask."""

from typing import Any

from ....errors import PayloadError
from .. import indexing, layout, sizes
from ..arrays import Array, elementwise, iota, tabulate
from ..elements import INT64, clip, ufuncs, where
from ..indexing import checked, fail_where
from ..nodes import lowers, shape_from


@lowers("Gather")
def gather(x: Array, indices: Array, *, axis: int = 0) -> Array:
    axis = layout.axis_of(axis, x.rank)
    return indexing.take(x, checked(indices, x.shape[axis]), axis)


def require_inside(indices: Array, x: Array, axis: int) -> None:
    if indices.rank != x.rank:
        raise PayloadError(f"its indices must have {x.rank} dimensions, as its data has")
    for a, b in zip(layout.replaced(indices.shape, axis), layout.replaced(x.shape, axis)):
        sizes.require_at_most(a, b, "its indices are larger than its data along another axis")


@lowers("GatherElements")
def gather_elements(x: Array, indices: Array, *, axis: int = 0) -> Array:
    axis = layout.axis_of(axis, x.rank)
    require_inside(indices, x, axis)
    return indexing.take_along(x, checked(indices, x.shape[axis]), axis)


def coordinates(indices: Array, shape: sizes.Shape) -> list[Array]:
    """The tuples along the last axis of `indices`, as one array of positions for each axis of `shape`."""
    depth = indices.shape[-1]
    if not isinstance(depth, int) or depth > len(shape):
        raise PayloadError(f"its index tuples must have a static length of at most {len(shape)}")
    return [checked(layout.pick(indices, indices.rank - 1, axis), shape[axis]) for axis in range(depth)]


@lowers("GatherND")
def gather_nd(x: Array, indices: Array, *, batch_dims: int = 0) -> Array:
    sizes.unify_shapes(x.shape[:batch_dims], indices.shape[:batch_dims])
    places, rank = coordinates(indices, x.shape[batch_dims:]), indices.rank - 1
    return tabulate(
        [*indices.shape[:-1], *x.shape[batch_dims + len(places) :]],
        x.dtype,
        lambda point, *at: x.at(*point[:batch_dims], *at, *point[rank:]),
        *((each, range(rank)) for each in places),
    )


@lowers("OneHot")
def one_hot(indices: Array, depth: Array, values: Array, *, axis: int = -1) -> Array:
    (count,), axis = shape_from(depth.astype(INT64)), layout.axis_of(axis, indices.rank + 1)
    return elementwise(
        lambda i, n, place, off, on: where(where(i < 0, i + n, i) == place, on, off),
        layout.unsqueeze(indices.astype(INT64), axis),
        count,
        iota(count, axis, indices.rank + 1),
        *layout.split(values, 0, [1, 1]),
        dtype=values.dtype,
    )


@lowers("ReverseSequence")
def reverse_sequence(x: Array, lengths: Array, *, batch_axis: int = 1, time_axis: int = 0) -> Array:
    batch_axis, time_axis = layout.axes_of([batch_axis, time_axis], x.rank)
    sizes.unify_shapes(lengths.shape, [x.shape[batch_axis]])

    def reversed_(point: list[Any], length: Any) -> Any:
        step = point[time_axis]
        return x.at(*layout.replaced(point, time_axis, where(step < length, length - 1 - step, step)))

    return tabulate(x.shape, x.dtype, reversed_, (checked_lengths(lengths, x.shape[time_axis]), [batch_axis]))


def checked_lengths(lengths: Array, most: sizes.Size) -> Array:
    lengths = lengths.astype(INT64)
    fail_where(
        ufuncs.logical_or(lengths < 0, lengths > most), f"a sequence's length is not between 0 and {most}"
    )
    return clip(lengths, 0, most)
