"""Products with one short side, in which the large matrix is read where it lies and never copied.

Vectors go along the short side, which is packed. Each element of the matrix is broadcast.
"""

import math

from ...formula.expr import Expr, Load
from ...formula.indices import Var, ceil_div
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
    height, width = (math.prod(var.size for var in each) for each in (rows, sides.column_axes(stage)))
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
    """Whether it is a matrix, and not the overlapping windows of an image. Constants are packed only once."""
    is_stored = isinstance(side, Load) and is_plain(side) and not side.array.is_constant
    return is_stored and all(len(index.vars) < 2 or index.quotients() for index in side.indices)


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
    """Each task takes a strip of the matrix, and keeps its sums while it goes through the slabs."""
    root, row, panel = product.stage, product.row, product.panel
    assert row is not None
    inner = [var for var in (panel, row, root.axes[-1]) if var.size > 1]
    outer = [var for var in root.axes if var not in inner]
    root = root.reordered([*outer, *inner])
    room = scratch_budget(machine) // 2 // (panel.size * root.axes[-1].size * root.array.itemsize)
    sites = [site for site in find(Load, *root.reductions) if row in site.vars]
    # A strip that cuts across the matrix's rows must be wide, for memory to deliver it at full speed.
    is_across = all(site.address.stride(row) == 1 for site in sites)
    tasks = task_count([root], machine, knobs)
    tasks = min(tasks, machine.cores) if is_across and not knobs.tasks else tasks
    strips = max(ceil_div(row.size, room), ceil_div(tasks, math.prod(var.size for var in outer)))
    step = {var: 1 if var in outer else var.size for var in root.axes} | {row: _share(root, row, strips)}
    tile = share_out(root, step, 1, [var for var in root.axes if var is row or var in outer])
    copies = [product.packed_columns] if product.packed_columns else []
    return copies, Tiling(root, (), tile, step | _slab(root, _DEPTH if is_across else room))


def _slab(root: Sketch, most: int) -> dict[Var, int]:
    """With two slabs or more, the sums have a buffer, from which they are turned in whole cache lines."""
    terms, slab = root.reductions[0].count, {}
    most = min(most, ceil_div(terms, 2))
    for var in root.reduced:
        if terms > most:
            slab[var] = _share(root, var, ceil_div(terms, most))
            terms = terms // var.size if slab[var] == 1 else 0
    return {var: size for var, size in slab.items() if size < var.size}


def _share(root: Sketch, var: Var, parts: int) -> int:
    """The size of each part of an axis, in whole blocks."""
    return min(ceil_div(var.size, parts * root.block(var)) * root.block(var), var.size)
