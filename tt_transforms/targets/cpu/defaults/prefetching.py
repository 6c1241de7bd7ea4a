"""Which stages of a streaming kernel fetch from memory ahead of their need."""

from collections.abc import Collection, Iterable, Sequence
from typing import TypeVar

from ....formula.definition import Definition
from ....formula.expr import Array
from ....formula.reuse import scanned
from ..kernels.pipelining import is_costly, point_cost
from ..machine import Machine

D = TypeVar("D", bound=Definition)

_FAR = 6
"""An array of this many times L2's size comes from far enough away for its latency to show."""


def busiest_stage(root: Definition, inner: Sequence[D]) -> D | None:
    """Memory idles while a costly stage runs on a row in cache, so it can fetch the next, and the output."""
    extents = [var.extent for var in root.axes]
    alike = [stage for stage in inner if [var.extent for var in (*stage.axes, *stage.reduced)] == extents]
    busy = max(alike, key=point_cost, default=None)
    return busy if busy and is_costly(busy) and len(root.axes) > 1 else None


def scans_far(stage: Definition, local: Collection[Array], machine: Machine) -> bool:
    """Whether a reduction reads, just once, an array that does not fit in L2."""
    far = (each for each in scanned(stage) if each.size * each.itemsize > machine.l2)
    return any(each not in local for each in far)


def reaches_far(stage: Definition, arrays: Iterable[Array], machine: Machine) -> bool:
    """Whether a stage that goes point by point walks one of these arrays from far beyond L2."""
    is_far = any(each.size * each.itemsize > _FAR * machine.l2 for each in arrays)
    return is_far and not (stage.reductions or stage.picked)
