"""Ops that keep as many elements as their data decides."""

from typing import Any

import numpy as np

from .. import indexing, layout, regions, sizes
from ..arrays import Array, constant, elementwise, full, iota, lift
from ..elements import BOOL, INT64, ufuncs, where
from ..nodes import amounts, lowers, option
from ..reducing import position_of, reduce
from .reductions import sort_keys

_MOST_COMPARED = 2**14
"""Unique compares each element with every other."""


@lowers("NonZero")
def nonzero(x: Array) -> Array:
    flat = indexing.true_positions(layout.flatten(x != 0))
    if not x.rank:
        return full([0, *flat.shape], 0, INT64)
    strides = [sizes.product(x.shape[axis + 1 :]) for axis in range(x.rank)]
    return layout.stack([flat // stride % size for stride, size in zip(strides, x.shape)], 0)


@lowers("Compress")
def compress(x: Array, condition: Array, *, axis: int | None = None) -> Array:
    x, axis = (layout.flatten(x), 0) if axis is None else (x, layout.axis_of(axis, x.rank))
    mask = layout.part(condition, 0, 0, sizes.minimum(condition.shape[0], x.shape[axis]))
    return indexing.take(x, indexing.true_positions(mask), axis)


@lowers("Unique")
def unique(x: Array, *, axis: int | None = None, sorted: int = 1) -> list[Array]:
    x, axis = (layout.flatten(x), 0) if axis is None else (x, layout.axis_of(axis, x.rank))
    count, width = x.shape[axis], sizes.product(layout.replaced(x.shape, axis))
    sizes.require_at_most(count, _MOST_COMPARED, f"it takes at most {_MOST_COMPARED:,} elements")
    rows = layout.reshape(layout.move_axis(sort_keys(x), axis, 0), [count, width])
    mine, theirs = layout.unsqueeze(rows, 1), layout.unsqueeze(rows, 0)

    def first_column(differs: Array) -> Array:
        return reduce(
            "minimum", elementwise(where, differs, iota(width), lift(width, INT64), dtype=INT64), [2]
        )

    above, below = first_column(mine > theirs), first_column(mine < theirs)
    is_same, numbers = above == below, iota(count)
    first = reduce(
        "minimum",
        elementwise(lambda same, j: where(same, j, sizes.LARGEST), is_same, numbers, dtype=INT64),
        [1],
    )
    is_first, follows = first == numbers, above < below if sorted else layout.unsqueeze(first, 1) > numbers
    inverse = reduce("add", ufuncs.logical_and(follows, is_first).astype(INT64), [1])
    found = indexing.read_count(reduce("add", is_first.astype(INT64), [0]))
    indices = indexing.scatter(full([found], 0, INT64), inverse, first)
    counts = indexing.scatter(full([found], 0, INT64), inverse, full([count], 1, INT64), ufuncs.add)
    return [indexing.take(x, indices, axis), indices, inverse, counts]


@lowers("NonMaxSuppression")
def suppress_overlaps(
    boxes: Array,
    scores: Array,
    most: Array | None = None,
    iou_threshold: Array | None = None,
    score_threshold: Array | None = None,
    *,
    center_point_box: int = 0,
) -> Array:
    batch, _, count = scores.shape
    sizes.unify_shapes(boxes.shape, [batch, count, 4])
    steps = 0 if most is None else sizes.minimum(sizes.maximum(amounts(most)[0], 0), count)
    if steps == 0:
        return full([0, 3], 0, INT64)
    a, b, c, d = (layout.unsqueeze(layout.pick(boxes.widened(), 2, number), 1) for number in range(4))
    if option("center_point_box", center_point_box, [0, 1]):
        edges = [a - c / 2, a + c / 2, b - d / 2, b + d / 2]
    else:
        edges = [ufuncs.minimum(a, c), ufuncs.maximum(a, c), ufuncs.minimum(b, d), ufuncs.maximum(b, d)]
    limit = (
        constant(0, a.dtype) if iou_threshold is None else layout.reshape(iou_threshold, ()).astype(a.dtype)
    )
    is_left = (
        full(scores.shape, True, BOOL)
        if score_threshold is None
        else scores > layout.reshape(score_threshold, ())
    )
    keys, numbers = sort_keys(scores), iota(count)

    def keep_best(_: sizes.Size, state: list[Array]) -> tuple[list[Array], list[Array]]:
        ranked = elementwise(lambda key, left: where(left, key, np.iinfo(keys.dtype).min), keys, state[1])
        best = layout.unsqueeze(position_of("maximum", ranked, 2), 2)
        chosen = [indexing.take_along(layout.broadcast_to(each, scores.shape), best, 2) for each in edges]
        is_clear = elementwise(_is_clear, limit, *chosen, *edges, dtype=BOOL)
        left = ufuncs.logical_and(state[1], ufuncs.logical_and(is_clear, numbers != best))
        kept = elementwise(
            lambda i, any_left: where(any_left, i, -1),
            layout.squeeze(best, 2),
            reduce("maximum", state[1], [2]),
        )
        return [reduce("maximum", left, range(3)), left], [kept]

    kept = layout.move_axis(regions.repeat_while(steps, [constant(True), is_left], keep_best)[-1], 0, 2)
    flat, (_, classes, rounds) = indexing.true_positions(layout.flatten(kept) >= 0), kept.shape
    return layout.stack(
        [flat // (classes * rounds), flat // rounds % classes, indexing.take(layout.flatten(kept), flat, 0)],
        1,
    )


def _is_clear(limit: Any, *edges: Any) -> Any:
    """Whether two boxes' intersection over union is within the limit."""
    p, q = edges[:4], edges[4:]
    across, down = (
        ufuncs.maximum(ufuncs.minimum(p[i + 1], q[i + 1]) - ufuncs.maximum(p[i], q[i]), 0) for i in (0, 2)
    )
    areas, shared = [(box[1] - box[0]) * (box[3] - box[2]) for box in (p, q)], across * down
    return ufuncs.logical_not(ufuncs.logical_and(shared > 0, shared / (areas[0] + areas[1] - shared) > limit))
