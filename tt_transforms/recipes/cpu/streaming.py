"""Kernels that stream through rows: elementwise ops, stencil pipelines and row reductions."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...formula.expr import Array
from ...formula.footprints import box_of, footprints, nbytes, probe
from ...formula.indices import Var, ceil_div
from ...formula.taps import channel_of
from ...formula.traversal import period
from ...targets.cpu.defaults.axes import interleaved, with_long_rows
from ...targets.cpu.defaults.blocking import blocked, even_size, with_carry
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.prefetching import busiest_stage, reaches_far, scans_far
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget, share_out, task_count
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .passes import in_pipeline, points, reduces_rows
from .tiling import Tiling, Unfit, tied

_ROWS = 8
_MANY_ROWS, _LONG_ROW = 4, 512
_NARROWEST_STRIP = 4
_OPEN_STRIP = 4096
"""How much of a row whose length is dynamic one step takes."""


def stream(root: Sketch, inner: Sequence[Sketch], machine: Machine, knobs: Knobs) -> Tiling:
    """Raises `Unfit` for an inner stage that is too large, or would be computed too often."""
    lanes = lanes_of(root, machine)
    names = [stage.name for stage in inner]
    if not (root.picked or root.blocks):
        root, inner = interleaved(root if inner else with_long_rows(root), inner, lanes)
    is_open = not all(var.extent.is_constant for var in root.axes)
    tasks = task_count([*inner, root], machine, knobs, is_open=is_open)
    free = [var for var in root.axes if not tied(root, inner, var)]
    for var in root.axes:
        if var not in free and not var.extent.is_constant:
            raise Unfit(tied(root, inner, var)[-1].name)
    if inner and not free and tasks > 1:
        raise Unfit(names[-1])
    if tiling := in_pipeline(root, inner, free, machine, knobs):
        return tiling

    whole = {var: var.size if var.extent.is_constant else 1 for var in root.axes}
    if root.axes and not root.axes[-1].extent.is_constant:
        whole[root.axes[-1]] = _OPEN_STRIP
    elif len(root.axes) > 1 and not root.axes[-2].extent.is_constant:
        whole[root.axes[-2]] = root.axes[-2].size
    root, carried = with_carry(blocked(root, whole, machine, knobs))
    carried += sum(with_carry(blocked(s, {v: v.size for v in s.axes}, machine, knobs))[1] for s in inner)
    step = _steps(root, inner, free, whole, machine, knobs)
    if inner and root.reductions and channel_of(root.reductions[0]) is root.axes[-1]:
        # A few channels of the padded image stay in L1 while the window goes over them.
        knobs = replace(knobs, columns=knobs.columns or 2 * lanes)
    step = _narrowed(root, inner, free, step, carried, tasks, machine, knobs)

    spans = footprints(root, probe(root, step)[0], inner)
    sizes = {stage: {var: span.size for var, span in box_of(stage, spans[stage]).items()} for stage in inner}
    fresh = {stage: _fresh(stage, sizes[stage], root, step) for stage in inner}
    inner = [with_carry(blocked(stage, fresh[stage], machine, knobs))[0] for stage in inner]
    inner = _with_prefetches(root, _with_like_blocks(inner, sizes_of=list(sizes.values())))
    root = _looking_ahead(root, [root.array, *root.sources], inner, machine)
    inner = [_looking_ahead(stage, stage.sources, inner, machine) for stage in inner]
    strips = [var for var in free if step[var] > _ROWS * 2 and var is root.axes[-1]] if inner else []
    return Tiling(root, tuple(inner), share_out(root, step, tasks, strips), step)


def _steps(
    root: Sketch,
    inner: Sequence[Sketch],
    free: Sequence[Var],
    whole: Mapping[Var, int],
    machine: Machine,
    knobs: Knobs,
) -> dict[Var, int]:
    """A few rows a step, and each of them whole."""
    step = dict(whole)
    # The last axis of a loss, say, counts the rows that its producers reduce.
    counts_rows = any(reduces_rows(stage, machine) and stage.size == root.size for stage in inner)
    rows = [var for var in free if var is not root.axes[-1] or counts_rows]
    sliding = next((var for var in rows if _has_halo(root, inner, var)), None)
    for var in rows[: rows.index(sliding) + 1] if sliding else rows:
        step[var] = root.block(var)
    if sliding:
        tall = even_size(whole[sliding], _ROWS) if step[sliding] == 1 < whole[sliding] else _ROWS
        step[sliding] = min(max(step[sliding], knobs.rows or tall), whole[sliding])
    elif inner and rows:
        # Short rows go several at a time, so that their reductions overlap.
        row_bytes = sum(nbytes(footprints(root, probe(root, step)[0], inner)).values())
        length = max(map(points, inner)) // root.size if counts_rows else 1
        row_bytes += 2 * root.array.itemsize * math.prod(step.values()) * length
        many = knobs.rows or min(max(machine.l1 * 2 // 3 // row_bytes, 1), _ROWS)
        step[rows[-1]] = min(step[rows[-1]] * many, whole[rows[-1]])
    return step


def _with_like_blocks(inner: Sequence[Sketch], sizes_of: Sequence[Mapping[Var, int]]) -> list[Sketch]:
    """Neighbours with one box and a common source get one block, to run together and share loads."""
    stages = list(inner)
    for n in range(1, len(stages)):
        model, stage = stages[n - 1 : n + 1]
        is_alike = [*sizes_of[n].values()] == [*sizes_of[n - 1].values()] and bool(stage.carries) == bool(
            model.carries
        )
        is_free = not (stage.reductions or model.reductions or stage.reads(model.array))
        if is_alike and is_free and any(map(model.reads, stage.sources)):
            own = dict(zip(model.axes, stage.axes))
            blocks = {own[var]: size for var, size in model.blocks.items()}
            stages[n] = replace(stage, blocks=blocks, carries=model.carries and own[model.carries])
    return stages


def _with_prefetches(root: Sketch, inner: Sequence[Sketch]) -> list[Sketch]:
    busy = busiest_stage(root, [stage for stage in inner if not stage.carries])
    return [replace(stage, prefetches=True) if stage is busy else stage for stage in inner]


def _looking_ahead(
    stage: Sketch, arrays: Sequence[Array], inner: Sequence[Sketch], machine: Machine
) -> Sketch:
    """A block of many rows walks too many streams for the CPU's prefetcher."""
    is_far = reaches_far(stage, set(arrays) - {each.array for each in inner}, machine)
    rows = math.prod(stage.block(var) for var in stage.axes if var is not stage.along)
    is_long = stage.along is not None and stage.along.size >= _LONG_ROW
    if stage.reductions:
        earlier = itertools.takewhile(lambda each: each is not stage, inner)
        warm = {array for each in earlier for array in (each.array, *each.sources)}
        return replace(stage, prefetches_ahead=scans_far(stage, warm, machine))
    return replace(stage, prefetches_ahead=is_far and is_long and rows >= _MANY_ROWS)


def _has_halo(root: Sketch, inner: Sequence[Sketch], var: Var) -> bool:
    box, positions = probe(root, {var: 1})
    spans = [span for each in footprints(root, box, inner).values() for span in each]
    return any(0 < (span.start.stride(positions[var]) or 0) < span.size for span in spans)


def _narrowed(
    root: Sketch,
    inner: Sequence[Sketch],
    free: Sequence[Var],
    step: dict[Var, int],
    carried: int,
    tasks: int,
    machine: Machine,
    knobs: Knobs,
) -> dict[Var, int]:
    """Cut the steps into strips until the buffers fit and every thread has work."""

    def cut(var: Var, parts: int) -> int:
        unit = math.lcm(root.block(var), period(root.value, var) if period(root.value, var) < 64 else 1)
        return min(ceil_div(whole[var], parts * unit) * unit, whole[var])

    whole = {var: size for var, size in step.items() if var.extent == size or size == _OPEN_STRIP}
    parts = {var: 1 for var in free if var in whole}
    if knobs.columns and root.axes and root.axes[-1] in parts:
        last = root.axes[-1]
        parts[last] = ceil_div(whole[last], knobs.columns)
        step[last] = cut(last, parts[last])
    while True:
        sizes = nbytes(footprints(root, probe(root, step)[0], inner))
        row = math.prod(size for var, size in step.items() if var in parts) * root.array.itemsize
        fits = sum(sizes.values()) + carried * row <= scratch_budget(machine)
        is_shared_out = math.prod(ceil_div(var.size, step[var]) for var in root.axes) >= min(
            tasks, machine.cores
        )
        if fits and (is_shared_out or _OPEN_STRIP in step.values()):
            return step
        narrowest = _NARROWEST_STRIP if inner and not inner[0].reductions else 1
        wide = [var for var in parts if step[var] >= 2 * narrowest * root.block(var)]
        wide = [var for var in wide if step[var] > cut(var, whole[var])]  # one period cannot be cut
        if not wide:
            if fits:
                return step
            raise Unfit(max(sizes, key=sizes.__getitem__).name)
        parts[wide[0]] *= 2
        step[wide[0]] = cut(wide[0], parts[wide[0]])


def _fresh(stage: Sketch, sizes: Mapping[Var, int], root: Sketch, step: Mapping[Var, int]) -> dict[Var, int]:
    """The sizes to choose blocks for: a rolling buffer gets only a step's worth of new rows."""
    rows = max(
        (size for var, size in step.items() if var.extent != size and var is not root.axes[-1]), default=0
    )
    first = next((var for var in stage.axes[:-1] if 1 < sizes[var] < var.size), None)
    return {**sizes, first: min(sizes[first], rows)} if first and rows else dict(sizes)
