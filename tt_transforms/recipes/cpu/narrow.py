"""Products whose few columns would fill vectors badly, with vectors along the sum instead."""

import math
from dataclasses import replace

from ...formula.expr import Load
from ...formula.indices import ceil_div
from ...formula.traversal import cost
from ...targets.cpu.defaults.blocking import even_size
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .products import TURNING, Sides

_FOLDING = 2
"""What summing the lanes of a result costs, in multiply-adds of vectors."""
_LONE_VECTOR = 1.2
"""A block that is one vector wide waits for its loads."""


def as_dots(stage: Sketch, machine: Machine) -> tuple[list[Sketch], Sketch] | None:
    """The copy to make first, if any, and the stage in blocks of dot products. None unless that is faster."""
    sides = Sides.of(stage)
    if sides is None or len(sides.node.over) > 1 or not (rows := sides.row_axes(stage)):
        return None
    (depth,), column, lanes = sides.node.over, stage.axes[-1], lanes_of(stage, machine)
    is_plain = all(
        isinstance(side, Load) and side.array.element == side.element for side in (sides.rows, sides.columns)
    )
    if not (is_plain and depth.extent.is_constant and column.extent.is_constant and depth.size >= lanes):
        return None
    assert isinstance(sides.rows, Load) and isinstance(sides.columns, Load)
    is_small = column.size * depth.size * sides.columns.array.itemsize <= scratch_budget(machine)
    if sides.rows.address.stride(depth) != 1 or not is_small:
        return None

    # For one row, in multiply-adds of vectors.
    is_turned = sides.columns.address.stride(depth) == 1
    turning = 0 if is_turned or sides.columns.array.is_constant else TURNING / math.prod(v.size for v in rows)
    finishing = _FOLDING + cost(stage.value, given=[sides.node])
    as_sums = column.size * (ceil_div(depth.size, lanes) * (1 + turning) + finishing)
    as_panels = depth.size * max(ceil_div(column.size, lanes), _LONE_VECTOR)
    if as_sums > 0.92 * as_panels:
        return None

    copies = []
    if not is_turned:
        layout = [var for var in (*stage.axes, depth) if var in sides.columns.vars]
        stage, copy = stage.with_copy(int(sides.node.args[0].args[1] is sides.columns), layout)
        copies.append(copy)
    wide = even_size(column.size, machine.registers // 4)
    tall = min(machine.registers * 5 // 8 // wide, 4, rows[-1].size)
    return copies, replace(stage, blocks={rows[-1]: tall, column: wide, depth: lanes}, along=depth)
