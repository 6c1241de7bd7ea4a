"""Where Winograd's algorithm pays, and with which tiles."""

import math

from ...formula.expr import Load, find
from ...formula.winograd import Convolution
from ...scheduling import OpHandle
from ...targets.cpu.defaults.blocking import register_block
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.machine import Machine

# What an element of a transformed array costs, in multiply-adds: computing, writing and reading it.
_TRANSFORM_COST, _FILTER_COST = 11, 14


def try_winograd(handle: OpHandle, machine: Machine, knobs: Knobs) -> tuple[OpHandle, ...]:
    """The ops that the step makes, if it is taken."""
    found = Convolution.of(handle.formula)
    if found is None:
        return ()
    side = knobs.winograd
    side = min([0, *found.sides], key=lambda n: _multiplications(found, n)) if side is None else side
    if side not in found.sides:
        return ()
    # Filters are written straight into the panels that the matmuls read.
    width = register_block(found.tile_count(side), found.filter.size, machine.lanes(), machine, knobs)[1]
    return handle.winograd(side) if found.filter.size % width else handle.winograd(side, panel=width)


def _multiplications(found: Convolution, side: int) -> float:
    channels, filters = found.channel.size, found.filter.size
    if not side:
        return 9 * math.prod(var.size for var in (*found.batch, *found.places)) * channels * filters
    tiles = found.tile_count(side)
    is_constant = all(each.array.is_constant for each in find(Load, found.weights))
    weights = channels * filters * (_FILTER_COST / 3 if is_constant else _FILTER_COST)
    data = tiles * (max(channels, 8) + max(filters, 8)) * _TRANSFORM_COST
    return 1.1 * (side + 2) ** 2 * (tiles * channels * filters + data + weights)
