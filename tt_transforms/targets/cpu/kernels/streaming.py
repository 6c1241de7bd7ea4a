"""Kernels that stream through rows: elementwise ops, stencil pipelines and row reductions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....formula.expr import Reduce, cost, find
from ....formula.indices import Var
from ..machine import Machine
from .blocking import blocked, lanes_of, with_carry
from .domains import interleaved, period, with_long_rows
from .footprints import box_of, footprints, nbytes, probe
from .knobs import Knobs
from .stage import Kernel, Stage
from .tiling import Unfit, scratch_budget, share_out, task_count, tied

_ROWS = 8
_COSTLY = 12
_NARROWEST_STRIP = 4


def stream(root: Stage, inner: Sequence[Stage], machine: Machine, knobs: Knobs) -> Kernel:
    """Raises `Unfit` for an inner stage that is too large, or would be computed too often."""
    lanes = lanes_of(root, machine)
    names = [stage.tensor.name for stage in inner]
    if not root.blocks:
        root, inner = interleaved(root if inner else with_long_rows(root), inner, lanes)
    tasks = task_count([*inner, root], machine, knobs)
    free = [var for var in root.vars if not tied(root, inner, var)]
    for var in root.vars:
        if var not in free and not var.extent.is_constant:
            raise Unfit(tied(root, inner, var)[-1].tensor.name)
    if inner and not free and tasks > 1:
        raise Unfit(names[-1])

    whole = {var: var.size if var.extent.is_constant else 1 for var in root.vars}
    root, carried = with_carry(blocked(root, whole, machine, knobs))
    carried += sum(with_carry(blocked(s, {v: v.size for v in s.vars}, machine, knobs))[1] for s in inner)
    step = _steps(root, inner, free, whole, machine, knobs)
    step = _narrowed(root, inner, free, step, carried, tasks, machine, knobs)

    spans = footprints(root, probe(root, step)[0], inner)
    sizes = {stage: {var: span.size for var, span in box_of(stage, spans[stage]).items()} for stage in inner}
    fresh = {stage: _fresh(stage, sizes[stage], root, step) for stage in inner}
    inner = [with_carry(blocked(stage, fresh[stage], machine, knobs))[0] for stage in inner]
    inner = _with_prefetches(root, inner, step)
    strips = [var for var in free if step[var] > _ROWS * 2 and var is root.vars[-1]] if inner else []
    return Kernel(root, tuple(inner), share_out(root, step, tasks, strips), step)


def _steps(
    root: Stage,
    inner: Sequence[Stage],
    free: Sequence[Var],
    whole: Mapping[Var, int],
    machine: Machine,
    knobs: Knobs,
) -> dict[Var, int]:
    """A few rows a step, and each of them whole."""
    step = dict(whole)
    rows = [var for var in free if var is not root.vars[-1]]
    sliding = next((var for var in rows if _has_halo(root, inner, var)), None)
    for var in rows[: rows.index(sliding) + 1] if sliding else rows:
        step[var] = root.block(var)
    if sliding:
        step[sliding] = min(max(step[sliding], knobs.rows or _ROWS), whole[sliding])
    elif inner and rows:
        # Short rows go several at a time, so that their reductions overlap.
        row_bytes = sum(nbytes(footprints(root, probe(root, step)[0], inner)).values())
        row_bytes += 2 * root.tensor.itemsize * math.prod(step.values())
        many = knobs.rows or min(max(machine.l1 // 2 // row_bytes, 1), _ROWS)
        step[rows[-1]] = min(step[rows[-1]] * many, whole[rows[-1]])
    return step


def _with_prefetches(root: Stage, inner: Sequence[Stage], step: Mapping[Var, int]) -> list[Stage]:
    """Memory idles while a costly stage runs on a row in cache, so it fetches the next row and the output."""
    alike = [
        s for s in inner if [v.extent for v in s.vars] == [v.extent for v in root.vars] and not s.carries
    ]
    busy = max(alike, key=lambda stage: cost(stage.value), default=None)
    if busy is None or cost(busy.value) < _COSTLY or len(root.vars) < 2 or find(Reduce, busy.value):
        return list(inner)
    own, row = {stage.tensor for stage in inner}, busy.vars[-2]
    ahead = {row: row.index + step[root.vars[-2]]}
    inputs = [
        (e.tensor, e.address.substitute(ahead)) for e in busy.loads if e.tensor not in own and row in e.vars
    ]
    output = root.tensor, root.address.substitute(dict(zip(root.vars, (var.index for var in busy.vars))))
    return [replace(stage, prefetches=(*inputs, output)) if stage is busy else stage for stage in inner]


def _has_halo(root: Stage, inner: Sequence[Stage], var: Var) -> bool:
    box, movers = probe(root, {var: 1})
    spans = [span for each in footprints(root, box, inner).values() for span in each]
    return any(0 < (span.start.stride(movers[var]) or 0) < span.size for span in spans)


def _narrowed(
    root: Stage,
    inner: Sequence[Stage],
    free: Sequence[Var],
    step: dict[Var, int],
    carried: int,
    tasks: int,
    machine: Machine,
    knobs: Knobs,
) -> dict[Var, int]:
    """Cut the steps into strips until the buffers fit and every thread has work."""

    def cut(var: Var, parts: int) -> int:
        unit = math.lcm(root.block(var), period(root, var) if period(root, var) < 64 else 1)
        return min(-(-var.size // (parts * unit)) * unit, var.size)

    parts = {var: 1 for var in free if var.extent == step[var]}
    if knobs.columns and root.vars and root.vars[-1] in parts:
        last = root.vars[-1]
        parts[last] = -(-last.size // knobs.columns)
        step[last] = cut(last, parts[last])
    while True:
        sizes = nbytes(footprints(root, probe(root, step)[0], inner))
        row = math.prod(size for var, size in step.items() if var in parts) * root.tensor.itemsize
        fits = sum(sizes.values()) + carried * row <= scratch_budget(machine)
        if fits and math.prod(-(-var.size // step[var]) for var in root.vars) >= min(tasks, machine.cores):
            return step
        narrowest = _NARROWEST_STRIP if inner and not find(Reduce, inner[0].value) else 1
        wide = [var for var in parts if step[var] >= 2 * narrowest * root.block(var)]
        if not wide:
            if fits:
                return step
            raise Unfit(max(sizes, key=sizes.__getitem__).tensor.name)
        parts[wide[0]] *= 2
        step[wide[0]] = cut(wide[0], parts[wide[0]])


def _fresh(stage: Stage, sizes: Mapping[Var, int], root: Stage, step: Mapping[Var, int]) -> dict[Var, int]:
    """The sizes to choose blocks for: a rolling buffer gets only a step's worth of new rows."""
    rows = max(
        (size for var, size in step.items() if var.extent != size and var is not root.vars[-1]), default=0
    )
    first = next((var for var in stage.vars[:-1] if 1 < sizes[var] < var.size), None)
    return {**sizes, first: min(sizes[first], rows)} if first and rows else dict(sizes)
