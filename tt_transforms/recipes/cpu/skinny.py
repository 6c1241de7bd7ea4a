"""Products with only a few rows, which are bound by reading the other side once, in the order it lies in."""

import math
from dataclasses import replace

from ...formula.expr import Guard, Load, byte_factors
from ...formula.indices import ceil_div
from ...formula.traversal import find
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.prefetching import scans_far
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import share_out, task_count
from ...targets.cpu.machine import Machine
from .products import Sides, in_panels
from .tiling import Tiling

_MOST_ROWS = 16
"""Beyond that many rows, packing the other side pays."""
_FETCHING_ROWS = 2
"""With more, the multiply-adds hide the wait for memory, and a prefetch only takes their turn."""
_SHORTEST_RUN = 1024
_DEPTH = 8
_MANY_ROWS, _DEPTH_OF_MANY = 10, 32
"""With AVX-512, more rows than that take more steps at a time, to load and store their sums less often."""


def is_skinny(stage: Sketch) -> bool:
    sides = Sides.of(stage)
    if (
        sides is None
        or len(sides.node.over) > 1
        or byte_factors(sides.node)
        or not all(var.extent.is_constant for var in stage.axes)
    ):
        return False
    if find(Guard, sides.node):
        return False
    last, sources = stage.axes[-1], find(Load, sides.columns)
    is_streamed = all(each.address.stride(last) in (0, 1) and not each.array.is_constant for each in sources)
    is_long = (
        last.size * sides.node.count >= 32 * _SHORTEST_RUN
        and last.size >= 128
        and sides.node.count > 4 * _DEPTH
    )
    return is_streamed and is_long and math.prod(var.size for var in sides.row_axes(stage)) <= _MOST_ROWS


def skinny(stage: Sketch, machine: Machine, knobs: Knobs) -> Tiling:
    """A few steps of the sum at a time, across many panels, with the partial sums kept in L1."""
    sides = Sides.of(stage)
    assert sides is not None
    root, rows, panel = in_panels(stage, sides, False, True, machine, knobs)
    (depth,) = root.reduced
    root = replace(root, blocks={**root.blocks, depth: knobs.unroll or 4})
    inner = [var for var in (panel, *rows, root.axes[-1]) if var.size > 1]
    outer = [var for var in root.axes if var not in inner]
    root = root.reordered([*outer, *inner])
    tasks = ceil_div(
        min(task_count([stage], machine, knobs), machine.cores), math.prod(var.size for var in outer)
    )
    panel_bytes = math.prod(var.size for var in inner if var is not panel) * 4
    strips = max(ceil_div(panel.size * panel_bytes, machine.l1 // 2), tasks)
    step = {var: 1 if var in outer else var.size for var in root.axes} | {panel: ceil_div(panel.size, strips)}
    tile = share_out(root, step, 1, [var for var in root.axes if var is panel or var in outer])
    height = math.prod(var.size for var in rows)
    is_deep = machine.lanes() >= 16 and height > _MANY_ROWS
    root = replace(root, prefetches_ahead=height <= _FETCHING_ROWS and scans_far(root, (), machine))
    return Tiling(root, (), tile, step | {depth: _DEPTH_OF_MANY if is_deep else _DEPTH})
