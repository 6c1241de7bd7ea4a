"""Ops that write at indices."""

import numpy as np

from ...building.scalars import kind
from .. import indexing, layout, sizes
from ..arrays import Array, elementwise, full, iota
from ..elements import INT64, clip, ufuncs
from ..indexing import checked, fail_where, flat_position
from ..nodes import lowers, option
from .gathering import coordinates, require_inside

_REDUCTIONS = {
    "none": None,
    "add": ufuncs.add,
    "mul": ufuncs.multiply,
    "max": ufuncs.maximum,
    "min": ufuncs.minimum,
    "mean": ufuncs.add,
}


def _scatter(x: Array, places: list[Array], updates: Array, reduction: str = "none") -> Array:
    """`places` has the positions along each leading axis of `x`. They broadcast against the updates."""
    depth, combine = len(places), option("reduction", reduction, _REDUCTIONS)
    batch = updates.shape[: updates.rank - (x.rank - depth)]
    sizes.unify_shapes(updates.shape[len(batch) :], x.shape[depth:])
    rows = flat_position(places, x.shape[:depth]) if places else full(batch, 0, INT64)
    rows = layout.flatten(layout.broadcast_to(rows, batch))
    table = layout.reshape(x, [sizes.product(x.shape[:depth]), *x.shape[depth:]])
    if reduction != "mean":
        return layout.reshape(indexing.scatter(table, rows, updates, combine), x.shape)
    wide = table.widened().dtype if kind(x.dtype) == "f" else np.dtype(f"{kind(x.dtype)}8")
    totals = indexing.scatter(table.astype(wide), rows, updates.astype(wide), ufuncs.add)
    counts = indexing.scatter(full(table.shape[:1], 1, INT64), rows, full(rows.shape, 1, INT64), ufuncs.add)
    divide = ufuncs.divide if kind(x.dtype) == "f" else ufuncs.floor_divide
    means = divide(totals, layout.along(counts.astype(wide), 0, table.rank))
    return layout.reshape(means.astype(x.dtype), x.shape)


@lowers("ScatterElements", "Scatter")
def scatter_elements(
    x: Array, indices: Array, updates: Array, *, axis: int = 0, reduction: str = "none"
) -> Array:
    axis = layout.axis_of(axis, x.rank)
    require_inside(indices, x, axis)
    sizes.unify_shapes(indices.shape, updates.shape)
    places = [iota(size, each, x.rank) for each, size in enumerate(indices.shape)]
    places[axis] = checked(indices, x.shape[axis])
    return _scatter(x, places, updates, reduction)


@lowers("ScatterND")
def scatter_nd(x: Array, indices: Array, updates: Array, *, reduction: str = "none") -> Array:
    places = coordinates(indices, x.shape)
    sizes.unify_shapes(updates.shape, [*indices.shape[:-1], *x.shape[len(places) :]])
    return _scatter(x, places, updates, reduction)


@lowers("TensorScatter")
def update_cache(
    cache: Array, update: Array, starts: Array | None = None, *, axis: int = -2, mode: str = "linear"
) -> Array:
    axis = layout.axis_of(axis, cache.rank)
    room, length = cache.shape[axis], update.shape[axis]
    sizes.unify_shapes(layout.replaced(cache.shape, axis), layout.replaced(update.shape, axis))
    sizes.require_at_most(length, room, "the update is longer than the cache")
    places = [iota(size, each, axis + 1) for each, size in enumerate(update.shape[: axis + 1])]
    if starts is not None:
        steps = places[axis] + layout.along(starts, 0, axis + 1)
        if option("mode", mode, ["linear", "circular"]) == "linear":
            fail_where(
                ufuncs.logical_or(steps < 0, steps >= room), f"it writes outside a cache of {room} steps"
            )
        places[axis] = elementwise(lambda i, n: clip(i, 0, n - 1) if mode == "linear" else i % n, steps, room)
    return _scatter(cache, places, update)
