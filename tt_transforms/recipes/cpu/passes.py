"""Kernels like a softmax, in steps so small that their passes run as a pipeline."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ...formula.footprints import box_of, footprints, nbytes, probe
from ...formula.indices import Var
from ...targets.cpu.defaults.blocking import blocked
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import share_out, task_count
from ...targets.cpu.kernels.pipelining import FEWEST_TRIPS, suits_pipeline
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .tiling import Tiling

_STRIP_VECTORS = 2


def points(stage: Sketch) -> int:
    """Its results, times the terms of each."""
    return stage.size * math.prod(var.size for var in stage.reduced)


def reduces_rows(stage: Sketch, machine: Machine) -> bool:
    """Whether its vectors lie along its reduction."""
    made = blocked(stage, {var: var.size for var in stage.axes}, machine, Knobs())
    return made.along in made.reduced


def in_pipeline(
    root: Sketch, inner: Sequence[Sketch], free: Sequence[Var], machine: Machine, knobs: Knobs
) -> Tiling | None:
    """A step takes one row, or a narrow strip of columns. The `free` axes are those that no stage reduces."""
    stages, lanes = [*inner, root], lanes_of(root, machine)
    passes = [stage for stage in stages if points(stage) == max(map(points, stages))]
    sums, count = [stage for stage in passes if stage.reductions], math.prod(var.size for var in free)
    if (
        not (inner and free and sums)
        or any(stage.size != count for stage in sums)
        or knobs.rows
        or knobs.columns
    ):
        return None
    step = {var: 1 if var in free else var.size for var in root.axes}
    is_by_columns = not any(reduces_rows(stage, machine) for stage in sums)
    if is_by_columns:
        last = root.axes[-1]
        step[last] = (knobs.vectors or _STRIP_VECTORS) * lanes
        is_wide = last in free and last.extent.is_constant and last.size >= FEWEST_TRIPS * step[last]
        if not is_wide or any(not stage.axes or stage.axes[-1].extent != last.extent for stage in stages):
            return None
    if not suits_pipeline(passes, 1 if is_by_columns else lanes, machine):
        return None

    spans = footprints(root, probe(root, step)[0], inner)
    if sum(nbytes(spans).values()) > machine.l2 // 8:
        return None
    boxes = [*({v: span.size for v, span in box_of(each, spans[each]).items()} for each in inner), step]
    if is_by_columns:
        stages = [replace(each, blocks={each.axes[-1]: step[last]}, along=each.axes[-1]) for each in stages]
    *inner, root = (blocked(stage, box, machine, knobs) for stage, box in zip(stages, boxes))
    trips = count // math.prod(step[var] for var in free)
    tasks = task_count(stages, machine, knobs, is_open=not all(var.extent.is_constant for var in free))
    # Each task fills and drains a pipeline of its own.
    tasks = knobs.tasks or min(tasks, max(trips // (4 * FEWEST_TRIPS), machine.cores))
    if trips < tasks * FEWEST_TRIPS:
        return None
    return Tiling(root, tuple(inner), share_out(root, step, tasks), step)
