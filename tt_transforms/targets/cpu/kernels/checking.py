"""What a kernel is held to before any code is made of it."""

import itertools
import math
from collections.abc import Iterator, Mapping

from ....formula.expr import Array, Expr, Guard, Load, widened
from ....formula.footprints import Span
from ....formula.indices import Affine, Size, Var, affine, ceil_div
from ....formula.reuse import carried
from ....formula.traversal import substitute, walk
from ....program.types import DTYPES
from .kernel import Computation, Kernel

_TRIED_SIZE = 1009
"""Stands for each dynamic size while corners are tried."""
_SLACK = 1024


class KernelFault(Exception):
    def __init__(self, computation: Computation, reason: str) -> None:
        self.computation, self.reason = computation, reason


def check(kernel: Kernel, local_bytes: int) -> None:
    """Refuse a block outside its tile, a load outside its buffer, or too much local memory."""
    sizes = {each: scratch_bytes(each) for each in kernel.computations}
    largest, total = max(sizes, key=sizes.__getitem__), sum(sizes.values())
    if total >= 1 << 32:
        raise KernelFault(
            largest, "a tile of this op spans a dynamic dimension, so no buffer is sure to hold it"
        )
    if total + _SLACK * len(sizes) > local_bytes:
        raise KernelFault(
            largest,
            f"the tiles of this group take {total:,} bytes, {sizes[largest]:,} of them for this op, "
            f"and a thread has {local_bytes:,}",
        )
    own = {each.array for each in kernel.computations}
    _check_nest(kernel.root, {}, own)


def scratch_bytes(computation: Computation) -> int:
    """Its buffer, with long rows padded, and what its blocks hand on."""
    element = computation.array.element
    itemsize = DTYPES[element if computation.stays_narrow else widened(element)].itemsize
    total = (
        0 if computation.buffer is None else math.prod(padded([s.size for s in computation.buffer], itemsize))
    )
    if row := computation.carries:
        axes, rows = computation.definition.axes, computation.size(row)
        values = [substitute(computation.definition.value, {row: row.index + n}) for n in range(rows)]
        later = axes[axes.index(row) + 1 :]
        width = math.prod(
            ceil_div(computation.inner_box[v].size, computation.size(v)) * computation.size(v) for v in later
        )
        total += len(carried(values, row, rows)) * width
    return total * itemsize * computation.copies


def padded(shape: list[int], itemsize: int) -> list[int]:
    """Long rows start on cache lines, and an odd number of lines apart so that they share no cache sets."""
    long, line = [d for d, size in enumerate(shape) if size > 1], 64 // itemsize
    if len(long) < 2 or shape[long[-1]] <= 8 * line:
        return shape
    return [(ceil_div(size, line) | 1) * line if d == long[-1] else size for d, size in enumerate(shape)]


def _check_nest(computation: Computation, ready: Mapping[Array, Computation], own: set[Array]) -> None:
    ready = dict(ready)
    for hosted in (each for loop in computation.loops for each in loop.hosted):
        _check_nest(hosted, ready, own)
        ready[hosted.array] = hosted
    box, definition = computation.inner_box, computation.definition
    for var, size in computation.block.items():
        if size > box[var].size:
            raise KernelFault(
                computation, f"its block of {size} along {var.name} is outside its tile of {box[var].size}"
            )
    for array in (own & set(definition.sources)) - ready.keys():
        raise KernelFault(computation, f"it reads {array.name} outside the loop where that is computed")
    sites = [node for node in walk([definition.value], _unguarded) if isinstance(node, Load)]
    # Which dynamic sizes fit its inputs is the program's own affair.
    sites = [
        site
        for site in sites
        if site.array in ready
        or all(var.extent.is_constant and not isinstance(var, Size) for var in site.vars)
    ]
    for point in _corners(box, sites):
        for site in sites:
            held = ready[site.array].buffer if site.array in ready else None
            for index, extent, span in zip(site.at, site.array.shape, held or itertools.repeat(None)):
                low, high = (affine(0), extent) if span is None else (span.start, span.end)
                at, low, high = (each.substitute(point) for each in (index, low, high))
                if not (at.terms or low.terms or high.terms or low.const <= at.const < high.const):
                    raise KernelFault(
                        computation, f"it would load from outside its buffer of {site.array.name}"
                    )


def _unguarded(node: Expr) -> tuple[Expr, ...]:
    return () if isinstance(node, Guard) else node.args


def _corners(box: Mapping[Var, Span], sites: list[Load]) -> Iterator[dict[Var, Affine]]:
    """The first and the last point of the box, on the first and the last trip of the loops around it."""
    parts = [
        *(span.start for span in box.values()),
        *(var.extent for var in box),
        *(n for s in sites for n in s.array.shape),
    ]
    loose = {var for part in parts for var in part.vars}
    loose |= {size for var in loose for size in var.extent.vars}
    sizes: dict[Var, Affine] = {var: affine(_TRIED_SIZE) for var in loose if isinstance(var, Size)}
    for is_last_trip, is_last_point in itertools.product((False, True), repeat=2):
        point = sizes | {
            var: (var.extent.substitute(sizes) - 1) * is_last_trip for var in loose - sizes.keys()
        }
        ends = {var: var.extent.substitute(sizes).const for var in box}
        starts = {var: span.start.substitute(point).const for var, span in box.items()}
        ranges = {var: range(max(starts[var], 0), min(starts[var] + box[var].size, ends[var])) for var in box}
        if all(ranges.values()):
            yield point | {var: affine(each[-is_last_point]) for var, each in ranges.items()}
