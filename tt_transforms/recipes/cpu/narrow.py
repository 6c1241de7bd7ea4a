"""Products whose few columns would fill vectors badly, with vectors along the sum instead."""

import math
from dataclasses import replace
from typing import TypeGuard

from ...formula.expr import Expr, Load
from ...formula.indices import ceil_div
from ...formula.traversal import central, cost
from ...targets.cpu.defaults.blocking import even_size
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine
from .products import TURNING, Sides, is_plain

_FOLDING = 2
"""What summing the lanes of a result costs, in multiply-adds of vectors."""
_LONE_VECTOR = 1.2
"""A block that is one vector wide waits for its loads."""


def as_dots(stage: Sketch, machine: Machine) -> tuple[list[Sketch], Sketch] | None:
    """The copy to make first, if any, and the stage in blocks of dot products. None unless that is faster."""
    sides = Sides.of(stage)
    if sides is None or not (rows := sides.row_axes(stage)) or sides.column_axes(stage) != [stage.axes[-1]]:
        return None
    column, lanes, terms = stage.axes[-1], lanes_of(stage, machine), sides.node.count
    read, weights = central(sides.rows)[0], sides.columns
    if not (_is_stored(read) and _is_stored(weights)):
        return None
    depth = next((var for var in stage.reduced if read.address.stride(var) == 1 and var.size >= lanes), None)
    is_static = all(var.extent.is_constant for var in (column, *stage.reduced))
    if (
        depth is None
        or not is_static
        or column.size * terms * weights.array.itemsize > scratch_budget(machine)
    ):
        return None

    # For one row, in multiply-adds of vectors.
    is_turned = weights.address.stride(depth) == 1
    turning = 0 if is_turned or weights.array.is_constant else TURNING / math.prod(v.size for v in rows)
    finishing = _FOLDING + cost(stage.value, given=[sides.node])
    as_sums = column.size * (terms // depth.size * ceil_div(depth.size, lanes) * (1 + turning) + finishing)
    if as_sums > 0.92 * terms * max(ceil_div(column.size, lanes), _LONE_VECTOR):
        return None

    copies, operand = [], int(sides.node.args[0].args[1] is weights)
    stage = stage.reordered(sorted(stage.reduced, key=lambda var: var is depth))
    if not is_turned:
        stage, copy = stage.with_copy(
            operand, [v for v in (*stage.axes, *stage.reduced) if v in weights.vars]
        )
        copies.append(copy)
    wide = even_size(column.size, machine.registers // 4)
    tall = min(machine.registers * 5 // 8 // wide, 4, rows[-1].size)
    return copies, replace(stage, blocks={rows[-1]: tall, column: wide, depth: lanes}, along=depth)


def _is_stored(side: Expr) -> TypeGuard[Load]:
    """Narrower types have dot products of their own."""
    return isinstance(side, Load) and is_plain(side)
