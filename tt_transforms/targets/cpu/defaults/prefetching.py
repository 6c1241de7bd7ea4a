"""Which stages of a streaming kernel fetch from memory ahead of their need."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from ....formula.definition import Definition
from ....formula.expr import Array
from ....formula.traversal import cost
from ..machine import Machine

D = TypeVar("D", bound=Definition)

_COSTLY = 12
_FAR = 6
"""An array of this many times L2's size comes from far enough away for its latency to show."""


def busiest_stage(root: Definition, inner: Sequence[D]) -> D | None:
    """Memory idles while a costly stage runs on a row in cache, so it can fetch the next, and the output."""
    extents = [var.extent for var in root.axes]
    alike = [stage for stage in inner if [var.extent for var in (*stage.axes, *stage.reduced)] == extents]
    costs = {stage: cost(stage.reductions[0].args[0] if stage.reductions else stage.value) for stage in alike}
    busy = max(costs, key=costs.__getitem__, default=None)
    return busy if busy and costs[busy] >= _COSTLY and len(root.axes) > 1 else None


def reaches_far(stage: Definition, arrays: Iterable[Array], machine: Machine) -> bool:
    """Whether a stage that goes point by point walks one of these arrays from far beyond L2."""
    is_far = any(each.size * each.itemsize > _FAR * machine.l2 for each in arrays)
    return is_far and not (stage.reductions or stage.picked)
