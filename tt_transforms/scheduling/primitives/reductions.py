"""Splitting a reduction into partial ones that can run side by side."""

from collections.abc import Sequence
from dataclasses import replace

from iree.compiler import ir

from ...errors import ScheduleError
from ...program import Index
from ...program.combiners import identity
from ..model import Draft, OpRef, Space
from . import building
from .checks import Axis, count, dim_of, rewritable, space_of
from .padding import pad_to
from .replacement import identity_map, replacement
from .unseen import split_unseen


def split_reduction(draft: Draft, ref: OpRef, axis: Axis, parts: int, interleaved: bool) -> OpRef:
    node = rewritable(draft, ref)
    split, space, parts = dim_of(node, axis), space_of(node), count(parts, "the number of parts", least=2)
    if node.case:
        return split_unseen(draft, node, split, parts, interleaved)
    if reason := _why_not(space, split, parts):
        raise ScheduleError(
            f"this reduction cannot be split: {reason}",
            op=node,
            choices=[space.axes[d] for d in space.reductions if d != split],
        )
    pad_to(draft, ref, {split: parts})
    space = space_of(node)
    with replacement(draft, node) as function:
        assert node.fact and node.fact.structured and node.fact.structured.accumulation
        combiner, term = node.fact.structured.accumulation
        *inputs, init = function.operands(node)
        length, part = (space.extents[split] or 0) // parts, len(space.axes)
        # The loop keeps its number and counts within a part; a new last loop counts the parts.
        pair = [(split, length), (part, parts)][:: 1 if interleaved else -1]
        counter = building.linear({pair[0][0]: pair[1][1], pair[1][0]: 1})
        cut = [_cut(value, each, split, pair) for value, each in zip(inputs, space.maps)]

        def index(dim: int) -> ir.Value:
            counters = [building.counter(d) for d in range(part + 1)]
            return building.evaluated(counter, counters) if dim == split else counters[dim]

        def accumulate(values: Sequence[ir.Value]) -> list[ir.Value]:
            (value,) = building.scalars([term], values, index)
            return [building.combined(combiner, values[-1], value)]

        def combine(values: Sequence[ir.Value]) -> list[ir.Value]:
            return [building.combined(combiner, values[1], values[0])]

        written, rank = space.maps[-1], len(space.maps[-1])
        kept = [d for d in range(rank) if written[d].dims]
        shape = [*(building.sizes(init)[d] for d in kept), parts]
        start = building.filled(
            shape, building.constant(init.type.element_type, identity(combiner, term.element))
        )
        maps = [*(each for _, each in cut), [*(written[d] for d in kept), building.dim(part)]]
        (partial,) = building.generic(
            [value for value, _ in cut], [start], maps, space.reductions, accumulate
        )
        total = [building.dim(kept.index(d)) if d in kept else written[d] for d in range(rank)]
        (result,) = building.generic(
            [partial], [init], [identity_map(len(shape)), total], [len(kept)], combine
        )
        *_, partials, _ = function.replace(node, [result], result, axes=None)
    partials.space = replace(space_of(partials), axes=(*space.axes, "part"))
    node.space = replace(space_of(node), axes=(*(space.axes[written[d].value] for d in kept), "part"))
    return OpRef(partials.id)


def _why_not(space: Space, split: int, parts: int) -> str | None:
    extent = space.extents[split]
    if split not in space.reductions:
        return f"{space.axes[split]} is not a reduction"
    if space.combiner is None:
        return "its body is not a sum, product, maximum or the like, so the order of its steps matters"
    if any([index.dim for index in each if split in index.dims] not in ([], [split]) for each in space.maps):
        return f"{space.axes[split]} is a sliding window"
    if extent is None or extent < parts:
        return f"{space.axes[split]} needs a static size of at least {parts}"
    return None


def _cut(
    value: ir.Value, indices: Sequence[Index], split: int, pair: list[tuple[int, int]]
) -> tuple[ir.Value, list[Index]]:
    """An input with its dimension along the split loop made into two, and how the new op indexes it."""
    if building.dim(split) not in indices:
        return value, list(indices)
    at, sizes = indices.index(building.dim(split)), building.sizes(value)
    groups = [[d, d + 1] if d == at else [d + (d > at)] for d in range(len(indices))]
    shape = [*sizes[:at], *(size for _, size in pair), *sizes[at + 1 :]]
    return building.expanded(value, groups, shape), [
        *indices[:at],
        *(building.dim(d) for d, _ in pair),
        *indices[at + 1 :],
    ]
