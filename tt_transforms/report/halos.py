"""What one tile of a group's result needs of each op before it, from the ops' indexing maps."""

import math
from collections.abc import Callable, Iterator, Sequence

from ..program import Index, Kind, Op, Value
from ..program.names import RESHAPES, SLICE
from .facts import Stage
from .trips import padding_of, slice_of
from .words import dimension_names, label

Region = tuple[tuple[int, int], ...]
"""The first and the last index along each dimension."""

_DYNAMIC = 2**40
"""Stands for a size that is known only at run time."""


def stages(
    ops: Sequence[Op], tile: Sequence[int | None], recomputation: Callable[[Op], float | None] | None
) -> tuple[Stage, ...]:
    """The inputs that are read with a halo, then the ops but for slices.

    Without `recomputation`, only halos repeat work.
    """
    needed = _regions(ops, tuple((0, (size or _DYNAMIC) - 1) for size in tile))
    one, two = (_regions(ops, ((0, last),) * len(tile)) for last in (0, 1))
    found = []
    for value in sorted(
        needed, key=lambda v: (v.producer.position or 0) if v.producer in ops and v.producer else -1
    ):
        op = value.producer if value.producer in ops else None
        if op and op.name == SLICE and op is not ops[-1]:
            continue
        whole = _sizes(_whole(value))
        sizes = [min(pair) for pair in zip(_sizes(needed[value]), whole)]
        # What a tile of one element needs, less what each further element adds.
        halo = [max(2 * a - b, 0) if b > a else 0 for a, b in zip(_sizes(one[value]), _sizes(two[value]))]
        if op is None and (not any(halo) or (value.producer and value.producer.kind == Kind.FILL)):
            continue
        if op is None:
            repeated = None
        else:
            repeated = recomputation(op) if recomputation else _overlap(whole, sizes, halo)
        found.append(
            Stage(
                label(op) if op else _input_label(value),
                op.position if op else None,
                dimension_names(len(sizes), ops),
                tuple(None if size >= _DYNAMIC else size for size in sizes),
                tuple(halo),
                repeated,
            )
        )
    return tuple(found)


def _overlap(whole: Sequence[int], tile: Sequence[int], halo: Sequence[int]) -> float:
    factors = (
        1 + (math.ceil((size - extra) / (part - extra)) - 1) * extra / size
        for size, part, extra in zip(whole, tile, halo)
        if extra < part < size
    )
    return round(math.prod(factors), 3)


def _input_label(value: Value) -> str:
    if value.producer is None:
        return f"argument {value.number}"
    return "input" if value.producer.position is None else f"input #{value.producer.position}"


def _regions(ops: Sequence[Op], tile: Region) -> dict[Value, Region]:
    """Regions may stick out of their tensors, as those of a tile in the middle would not."""
    needed = {ops[-1].results[0]: tile}
    for op in reversed(ops):
        for result in [result for result in op.results if result in needed]:
            for operand, region in _reads(op, result, needed[result]):
                others = needed.get(operand, region)
                needed[operand] = tuple((min(a[0], b[0]), max(a[1], b[1])) for a, b in zip(region, others))
    return needed


def _reads(op: Op, result: Value, region: Region) -> Iterator[tuple[Value, Region]]:
    if facts := op.structured:
        written = {
            index.dim: span for index, span in zip(facts.maps[len(facts.inputs) + result.number], region)
        }
        loops = [written.get(d, (0, (extent or _DYNAMIC) - 1)) for d, extent in enumerate(facts.extents)]
        for number, (operand, indices) in enumerate(zip(facts.operands, facts.maps)):
            if any(value.reads(number) for value in facts.body):
                yield operand, tuple(_span(i, loops) or whole for i, whole in zip(indices, _whole(operand)))
    elif op.operands:
        yield op.operands[0], _viewed(op, region) or _whole(op.operands[0])


def _span(index: Index, loops: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
    if index.linear is None:
        return None
    coefficients, offset = index.linear
    ends = [sorted(factor * end for end in loops[d]) for d, factor in coefficients.items()]
    return offset + sum(low for low, _ in ends), offset + sum(high for _, high in ends)


def _viewed(op: Op, region: Region) -> Region | None:
    """The part of its source that a pad, a slice or a reshape of unit dimensions shows in a region."""
    spans = []
    if op.name == "tensor.pad":
        spans = [(-low, 1, span) for (low, _), span in zip(padding_of(op), region) if isinstance(low, int)]
    elif op.name == SLICE:
        spans = [
            (offset, stride, (0, 0) if place is None else region[place])
            for offset, _, stride, place in slice_of(op)
            if isinstance(offset, int) and isinstance(stride, int)
        ]
    elif op.name in RESHAPES:
        before, after = op.operands[0].type.shape, op.results[0].type.shape
        if [size for size in before if size != 1] == [size for size in after if size != 1]:
            wide = (span for span, size in zip(region, after) if size != 1)
            spans = [(0, 1, (0, 0) if size == 1 else next(wide)) for size in before]
    if len(spans) != len(op.operands[0].type.shape):
        return None
    return tuple((offset + stride * low, offset + stride * high) for offset, stride, (low, high) in spans)


def _whole(value: Value) -> Region:
    return tuple((0, (_DYNAMIC if size is None else size) - 1) for size in value.type.shape)


def _sizes(region: Region) -> list[int]:
    return [high - low + 1 for low, high in region]
