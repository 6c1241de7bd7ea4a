"""Cutting an op down to vectors. The target turns each op of that size into vector instructions."""

import math
from collections.abc import Mapping

from ...errors import ScheduleError
from ..model import Draft, Loop, OpRef, Stage, bounds
from .checks import Sizes, dims_of, sizes_of
from .loops import MOST_COPIES, add_loop, body_copies, open_stage, require_few_copies, require_order, trips

LARGEST_VECTOR = 1024
"""The most points of an op that one vector step may cover."""
_MOST_UNROLLED_TAPS = 32
_MOST_OWN_COPIES = 128
"""How many copies of an op the peeling and unrolling that nobody asked for may lead to."""


def vectorize(draft: Draft, ref: OpRef, sizes: Sizes | str | None) -> tuple[int, ...]:
    node = draft.node(ref)
    stage = open_stage(draft, ref)
    if sizes is None:
        return tuple(loop.id for loop in cut_to_default_vectors(draft, stage))
    lanes = draft.target.lanes(node.results[0].type.element)
    shape = (
        dict.fromkeys(dims_of(node, sizes), lanes)
        if isinstance(sizes, str)
        else sizes_of(node, sizes, "vectorize")
    )
    _require_vectorizable(stage, shape)
    return tuple(loop.id for loop in cut_to_vectors(draft, stage, shape))


def cut_to_default_vectors(draft: Draft, stage: Stage) -> list[Loop]:
    shape = draft.target.vector_shape(stage)
    made = cut_to_vectors(draft, stage, shape.sizes)
    wide = [loop for loop in made if loop.dim in shape.sizes]
    if wide and body_copies(stage.loops[-1].path) * shape.unroll <= _MOST_OWN_COPIES:
        wide[-1].unroll = shape.unroll
    return made


def cut_to_vectors(draft: Draft, stage: Stage, shape: Mapping[int, int]) -> list[Loop]:
    """Loop over whatever exceeds the shape, peeling ragged ends and unrolling short windows."""
    space, left = stage.space, bounds(stage)
    # With the reductions innermost, the sums stay in registers.
    order = stage.node.order or (*space.parallel, *space.reductions)
    # An axis that only sometimes fills a vector gets a loop too: peeling it spares the full ones their masks.
    dims = [
        d for d in order if (left[d].size or math.inf) > shape.get(d, 1) - (not left[d].exact and d in shape)
    ]
    made = [
        add_loop(draft, stage, {d: shape.get(d, 1)})
        for d in dims or order[: not stage.loops and not stage.host]
    ]
    taps = 1
    for loop in reversed(made):
        loop.peeled = True
        taps *= (trips(loop) or (1 if stage.node.case else MOST_COPIES)) if _is_window(loop) else 1
        if _is_window(loop) and taps <= _MOST_UNROLLED_TAPS:
            loop.unroll = None
        if body_copies(made[-1].path) > _MOST_OWN_COPIES:
            loop.peeled, loop.unroll = False, 1
    _show_bounds(draft, stage, len(stage.loops) - len(made))
    require_order(stage)
    require_few_copies(stage)
    stage.vectorized = True
    return made


def _show_bounds(draft: Draft, stage: Stage, existing: int) -> None:
    """Masks need a bound on each size, which peeling and pads hide. A loop of one trip shows it again."""
    for dim, extent in enumerate(bounds(stage)):
        own = [loop for loop in stage.loops if dim in loop.sizes]
        if extent.exact or extent.size is None or (own and not own[-1].peeled):
            continue
        add_loop(draft, stage, {dim: extent.size})
        if dim not in stage.space.reductions:  # outside the reductions, it bounds the init too
            place = 1 + max((n for n, loop in enumerate(stage.loops[:-1]) if not loop.reduces), default=-1)
            stage.loops.insert(max(place, existing), stage.loops.pop())


def why_not_vectorizable(stage: Stage, shape: Mapping[int, int], limit: int = LARGEST_VECTOR) -> str | None:
    space, left = stage.space, bounds(stage)
    sizes = {d: min(size, left[d].size or size) for d, size in shape.items()}
    wide = {d for d, size in sizes.items() if size > 1}
    if (points := math.prod(sizes.values())) > limit:
        return f"that is a vector of {points} elements, and the limit is {limit}"
    if not space.combiner and (reducing := sorted(wide & set(space.reductions))):
        return f"the order of the steps along {space.axes[reducing[0]]} matters"
    for index in (index for each in space.maps for index in each if index.dims & wide and index.linear):
        names = [space.axes[d] for d in sorted(index.dims & wide)]
        if len(names) > 1:
            return f"{' and '.join(names)} add up in one index, so only one of them can be wider than 1"
        if index.linear and any(index.linear[0][d] != 1 for d in index.dims & wide):
            return f"an operand is read with a stride along {names[0]}"
    return None


def _require_vectorizable(stage: Stage, shape: Mapping[int, int]) -> None:
    if reason := why_not_vectorizable(stage, shape):
        space = stage.space
        raise ScheduleError(
            f"the op cannot be vectorized so: {reason}",
            op=stage.node,
            choices=["vectorize()", *(f"vectorize({space.axes[d]!r})" for d in space.parallel)],
        )


def _is_window(loop: Loop) -> bool:
    """With no payload, the one reduction of a stencil over a plain image counts as its window."""
    (axis,) = loop.axes
    return axis in ("kz", "ky", "kx") or (
        loop.owner.node.case is not None and loop.owner.space.axes == ("y", "x", axis)
    )
