"""Products with one short side, in which the large matrix is read where it lies and never copied.

Vectors go along the short side, which is packed. Each element of the matrix is broadcast.
"""

import math

from ...formula.expr import Expr, Load
from ...formula.indices import ceil_div
from ...formula.traversal import find
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget, share_out, task_count
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .products import TURNING, Product, Sides, as_product, is_plain, is_turned
from .tiling import Tiling

_FEWEST_ROWS, _MOST_ROWS = 9, 128
_PLAIN_ROWS = range(25, 81)
"""With fewer, a matrix that needs no turning is not packed anyway. With more, packing it hardly shows."""
# What packing an element costs, in multiply-adds: from L2, from further away, and into an array of its own.
_NEAR, _FAR, _APART = 6, 14, 30
_DEPTH = 128
"""The rows of the matrix that a task goes along at a time. Their lines stay in cache from block to block."""


def with_short_side_packed(
    stage: Sketch, machine: Machine, knobs: Knobs
) -> tuple[list[Sketch], Tiling] | None:
    """The copy to make first, and the kernel. None unless that is faster than packing the matrix."""
    sides = Sides.of(stage)
    if sides is None or not all(var.extent.is_constant for var in (*stage.axes, *stage.reduced)):
        return None
    rows, lanes, depth = sides.row_axes(stage), lanes_of(stage, machine), sides.node.count
    columns = [var for var in stage.axes if var in sides.columns.vars - sides.rows.vars]
    height, width = (math.prod(var.size for var in each) for each in (rows, columns))
    # For each element of the matrix: the lanes that idle, and turning the rows and the result.
    swapping = -height % lanes + TURNING * height * (1 / depth + 1 / width)
    is_deep = depth * width * stage.array.itemsize > scratch_budget(machine)
    if _is_in_place(sides.columns) and swapping < _packing(stage, sides, height, width, machine):
        stage = stage.reordered([*(var for var in stage.axes if var not in rows), *rows])
    elif not (is_deep and _is_in_place(sides.rows) and _suits_slabs(width, machine) and height > _MOST_ROWS):
        return None
    product = as_product(stage, False, machine, knobs, copies_rows=False)
    return _in_slabs(product, machine, knobs) if product and product.row else None


def _suits_slabs(short: int, machine: Machine) -> bool:
    """Narrower vectors would take many panels, each of which goes over the slab again."""
    return machine.lanes() >= 16 and short in _PLAIN_ROWS


def _is_in_place(side: Expr) -> bool:
    """Constants are packed once, at no cost to a call."""
    return isinstance(side, Load) and is_plain(side) and not side.array.is_constant


def _packing(stage: Sketch, sides: Sides, height: int, width: int, machine: Machine) -> float:
    """What reading the matrix in place would save on each of its elements."""
    if is_turned(sides, stage.axes[-1]):
        return TURNING * 0.75 * (_FEWEST_ROWS <= height <= _MOST_ROWS)
    column_bytes = sides.node.count * stage.array.itemsize
    if not _suits_slabs(height, machine):
        return 0
    if column_bytes * min(2 * machine.lanes(), width) > scratch_budget(machine):
        return _APART
    return _FAR if column_bytes * width > machine.l2 // 2 else _NEAR


def _in_slabs(product: Product, machine: Machine, knobs: Knobs) -> tuple[list[Sketch], Tiling]:
    """Each task takes some of the matrix's columns, and keeps their sums while it goes through the slabs."""
    root, row, panel = product.stage, product.row, product.panel
    assert row is not None
    depth, short = root.reduced[-1], panel.size * root.axes[-1].size
    inner = [var for var in (panel, row, root.axes[-1]) if var.size > 1]
    outer = [var for var in root.axes if var not in inner]
    root = root.reordered([*outer, *inner])
    tasks = ceil_div(min(task_count([root], machine, knobs), machine.cores), math.prod(v.size for v in outer))
    strips = max(
        ceil_div(row.size * short * root.array.itemsize, scratch_budget(machine) // 2), knobs.tasks or tasks
    )
    strip = min(ceil_div(row.size, strips * root.block(row)) * root.block(row), row.size)
    step = {var: 1 if var in outer else var.size for var in root.axes} | {row: strip}
    tile = share_out(root, step, 1, [var for var in root.axes if var is row or var in outer])
    along_sum = any(
        site.address.stride(depth) == 1 for site in find(Load, *root.reductions) if row in site.vars
    )
    most = scratch_budget(machine) // 2 // (short * root.array.itemsize) if along_sum else _DEPTH
    # With two slabs or more, the sums have a buffer, from which they are turned in whole cache lines.
    slabs = max(ceil_div(depth.size, most), 2 if len(root.reduced) == 1 else 1)
    slab = ceil_div(depth.size, slabs * root.block(depth)) * root.block(depth)
    step |= dict.fromkeys(root.reduced[:-1], 1) | ({depth: slab} if slab < depth.size else {})
    copies = [product.packed_columns] if product.packed_columns else []
    return copies, Tiling(root, (), tile, step)
