"""What every kind of kernel asks when it cuts its work into tiles."""

import math
from collections.abc import Collection, Mapping, Sequence

from ....formula.indices import Var
from ..machine import Machine
from .footprints import footprints, probe
from .knobs import Knobs
from .stage import Stage

# Scalar operations below which waking another thread costs more than it saves.
_SMALLEST_TASK = 200_000
_TASKS_PER_CORE = 4


class Unfit(Exception):
    """The named stage cannot stay inside its consumer's kernel."""


def scratch_budget(machine: Machine) -> int:
    """IREE gives each worker as much local memory as its L2 holds; half leaves room for the data."""
    return machine.l2 // 2


def task_count(stages: Sequence[Stage], machine: Machine, knobs: Knobs) -> int:
    work = sum(stage.work for stage in stages)
    return knobs.tasks or max(1, min(int(work // _SMALLEST_TASK), _TASKS_PER_CORE * machine.cores))


def tied(root: Stage, inner: Sequence[Stage], var: Var, share: float = 0.2) -> list[Stage]:
    """The stages that each slice along `var` would compute again, at over that `share` of all work."""
    if not inner:
        return []
    box, movers = probe(root, {var: 1})
    spans = footprints(root, box, inner)
    total = root.work + sum(stage.work for stage in inner)
    return [
        stage
        for stage in inner
        if not any(movers[var] in span.start.vars for span in spans[stage])
        if stage.work * min(var.size, 64) > total * share
        or (not var.extent.is_constant and stage.work > 4096)
    ]


def share_out(
    root: Stage, step: Mapping[Var, int], tasks: int, apart: Collection[Var] = ()
) -> dict[Var, int]:
    """Tiles of whole steps, cut outermost first. Along the counters in `apart`, each step is a tile."""
    counts = {var: -(-var.size // step[var]) for var in root.vars}
    tile = {var: step[var] for var in apart}
    tasks = -(-tasks // math.prod(counts[var] for var in apart))
    for var in root.vars:
        if var not in apart:
            steps = -(-counts[var] // min(tasks, counts[var]))
            tile[var] = steps * step[var]
            tasks = -(-tasks // -(-counts[var] // steps))
    return tile
