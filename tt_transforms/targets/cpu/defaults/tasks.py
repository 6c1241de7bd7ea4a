"""How a kernel's work is cut into tasks for the threads."""

import math
from collections.abc import Collection, Mapping, Sequence

from ....formula.indices import Var, ceil_div
from ..machine import Machine
from .knobs import Knobs
from .sketch import Sketch

# Scalar operations below which waking another thread costs more than it saves.
_SMALLEST_TASK = 200_000
_TASKS_PER_CORE = 4


def scratch_budget(machine: Machine) -> int:
    """IREE gives each worker as much local memory as its L2 holds; half leaves room for the data."""
    return machine.l2 // 2


def task_count(stages: Sequence[Sketch], machine: Machine, knobs: Knobs, *, is_open: bool = False) -> int:
    """With `is_open`, the sizes are guesses, so tasks are small: a call on little still has several."""
    most = int(sum(stage.work for stage in stages) // _SMALLEST_TASK)
    return knobs.tasks or max(1, most if is_open else min(most, _TASKS_PER_CORE * machine.cores))


def share_out(
    root: Sketch, step: Mapping[Var, int], tasks: int, apart: Collection[Var] = ()
) -> dict[Var, int]:
    """Tiles of whole steps, cut outermost first. Along the axes in `apart`, each step is a tile."""
    counts = {var: ceil_div(var.size, step[var]) for var in root.axes}
    tile = {var: step[var] for var in apart}
    tasks = ceil_div(tasks, math.prod(counts[var] for var in apart))
    for var in root.axes:
        if var not in apart:
            steps = ceil_div(counts[var], min(tasks, counts[var]))
            tile[var] = steps * step[var]
            tasks = ceil_div(tasks, ceil_div(counts[var], steps))
    return tile
