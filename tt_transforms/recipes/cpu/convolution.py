"""Where Winograd's algorithm pays, and with which tiles."""

import math

from ...formula.expr import Load, factors
from ...formula.indices import ceil_div
from ...formula.traversal import find
from ...formula.winograd import Convolution
from ...program import Kind
from ...scheduling import OpHandle
from ...targets.cpu.defaults.blocking import register_block
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.machine import Machine
from .winograd import run_of

# What an element of a transformed array costs, in multiply-adds: computing, writing and reading it.
_TRANSFORM_COST, _FILTER_COST = 11, 14
# What reading a weight costs, from a cache and from memory, and how many weights a cache keeps.
_CACHED_WEIGHT, _STREAMED_WEIGHT, _CACHED_WEIGHTS = 5, 15, 1 << 19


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
    tiles = [*(var.size for var in found.batch), *(ceil_div(var.size, side) for var in found.places)]
    run = run_of(tiles, (side + 2) ** 2, found.channel.size, found.filter.size, machine, knobs)
    width = (
        run.width
        if run
        else register_block(math.prod(tiles), found.filter.size, machine.lanes(), machine, knobs)[1]
    )
    return handle.winograd(side) if found.filter.size % width else handle.winograd(side, panel=width)


def _multiplications(found: Convolution, side: int) -> float:
    """What it costs in all, in multiply-adds. Large weights come from memory while the sums run."""
    weights, places = found.channel.size * found.filter.size, (side + 2) ** 2 if side else 9
    tiles = found.tile_count(side) if side else math.prod(var.size for var in (*found.batch, *found.places))
    is_constant = all(each.array.is_constant for each in find(Load, found.weights))
    reading = _STREAMED_WEIGHT if is_constant and weights * places > _CACHED_WEIGHTS else _CACHED_WEIGHT
    sums, loads = tiles * weights, weights * reading
    cost = max(sums, loads) + 0.3 * min(sums, loads)
    if side:
        cost += tiles * (max(found.channel.size, 8) + max(found.filter.size, 8)) * _TRANSFORM_COST
        cost = 1.1 * (cost + weights * _FILTER_COST * (not is_constant))
    return places * cost


def pack_depthwise_weights(handle: OpHandle, machine: Machine) -> None:
    """Constant weights go channels last, at load time, so that vectors across the channels can read them."""
    formula = handle.formula
    pair = factors(formula.reductions[0]) if formula.reductions and handle.kind == Kind.CONVOLUTION else None
    for operand, side in enumerate(pair or ()):
        own = [var for var in formula.axes if var in side.vars]
        is_grouped = pair and own and [var for var in own if var in pair[1 - operand].vars] == own[:1]
        if not (is_grouped and isinstance(side, Load) and side.array.is_constant):
            continue
        # Groups of more filters are products, which pack their own panels.
        filters, lanes = math.prod(var.size for var in own[1:]), machine.lanes()
        shares_vectors = own[0].size * filters >= lanes > filters and lanes % filters == 0
        if shares_vectors and side.address.stride(own[-1]) != 1:
            axes = [*(var for var in formula.reduced if var in side.vars), *own]
            handle.copy_to_local(operand, layout=" ".join(var.name for var in axes))
