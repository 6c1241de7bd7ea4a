"""How a stage uses the registers: which way its vectors lie, and how many points go together."""

import itertools
import math
from collections.abc import Mapping
from dataclasses import replace

from ....formula.expr import Expr, Guard, Load, factors
from ....formula.indices import Var, ceil_div
from ....formula.reuse import carried
from ....formula.taps import channel_of
from ....formula.traversal import central, cost, find, period, substitute
from ..kernels.vectors import lanes_of
from ..machine import Machine
from . import windows
from .axes import in_memory_order, with_long_sum
from .knobs import Knobs
from .prefetching import scans_far
from .sketch import Sketch

# Instructions in one block: enough to hide the loop and the latencies, few enough to compile quickly.
_LIGHT_BLOCK, _HEAVY_BLOCK = 40, 400
_ACCUMULATORS = 8
_LONG_SCAN = 512
"""A row so long makes up for summing its lanes, with no other row to overlap that."""
_SHORT_ROW = _LONGEST_UNROLL = 16
_CACHE_LINE, _PAGE = 64, 4096
_FMA_LATENCY, _FMA_UNITS, _LOAD_UNITS = 4, 2, 2
_COST_OF_CARRYING = 4
"""A carried value is stored and loaded, through the L2 cache."""


def blocked(
    stage: Sketch, sizes: Mapping[Var, int], machine: Machine, knobs: Knobs, *, keeps_axes: bool = False
) -> Sketch:
    """The stage with its blocks chosen, for boxes of these sizes. Its reduction's axes may be merged."""
    if stage.blocks:
        return stage
    lanes = lanes_of(stage, machine)
    if stage.picked and not stage.reductions:
        last = stage.axes[-1]
        return replace(
            stage, blocks={last: min(lanes, sizes[last]), **{v: v.size for v in stage.picked}}, along=last
        )
    if stage.reductions:
        if not keeps_axes:
            stage = with_long_sum(stage.reordered(in_memory_order(stage.reduced, stage.reductions[0])))
            stage = windows.ordered(stage, sizes, lanes)
        return _reducing(stage, sizes, lanes, machine, knobs)
    return _pointwise(stage, sizes, lanes, knobs) if stage.axes else stage


def with_even_rows(stage: Sketch, sizes: Mapping[Var, int]) -> Sketch:
    """A product whose blocks were chosen for all its rows, with blocks that waste few of a box's."""
    rows = [var for var in stage.axes[:-1] if stage.reductions and stage.block(var) > 1]
    return replace(stage, blocks={**stage.blocks, **{v: even_size(sizes[v], stage.block(v)) for v in rows}})


def register_block(rows: int, columns: int, lanes: int, machine: Machine, knobs: Knobs) -> tuple[int, int]:
    """The rows and the columns of a product's accumulators that cover a result in the fewest cycles."""

    def cycles(tall: int, vectors: int) -> float:
        each = max(tall * vectors / _FMA_UNITS, (tall + vectors) / _LOAD_UNITS, vectors * 1.5, _FMA_LATENCY)
        return (
            ceil_div(rows, tall) * ceil_div(columns, vectors * lanes) * (each + 0.08 * tall + 0.25 * vectors)
        )

    needed = ceil_div(columns, lanes)
    heights = [min(knobs.rows, rows)] if knobs.rows else range(1, min(rows, 12) + 1)
    widths = [min(knobs.vectors, needed)] if knobs.vectors else range(1, min(needed, 8) + 1)
    shapes = list(itertools.product(heights, widths))
    # For NEON, LLVM loads further ahead, and spills in the inner loop unless it has more registers to spare.
    spare = 4 if (machine.vector_bytes, machine.registers) == (16, 32) else 1
    fitting = [(t, v) for t, v in shapes if t * v + (v if t > 1 else 1) + spare <= machine.registers]
    tall, vectors = min(fitting or shapes[:1], key=lambda shape: cycles(*shape))
    return tall, min(vectors * lanes, columns)


def product_unroll(depth: Var, knobs: Knobs) -> int:
    return knobs.unroll or next((n for n in (4, 3, 5, 7) if depth.size % n == 0), 4)


def _pointwise(stage: Sketch, sizes: Mapping[Var, int], lanes: int, knobs: Knobs) -> Sketch:
    *outer, last = stage.axes
    lanes = min(lanes, sizes[last])
    blocks: dict[Var, int] = {}
    outer = [var for var in outer if sizes[var] > 1]
    if turned := _transposed_along(stage, outer):
        line = _CACHE_LINE // stage.array.itemsize
        tall = line if cost(stage.value) * line <= _HEAVY_BLOCK else 4
        blocks[turned] = min(tall, sizes[turned])
        if stage.array.is_constant:
            # Weights are packed once. Full blocks for them would be a third of a network's code.
            return replace(stage, blocks={turned: min(4, sizes[turned]), last: lanes}, along=last)
    elif sharing := _most_sharing(stage.value, outer):
        blocks[sharing] = even_size(sizes[sharing], knobs.rows or _tallest(stage, sharing))
        is_bordered = any(sharing in index.vars for each in find(Guard, stage.value) for index in each.at)
        if is_bordered and sharing.extent == sizes[sharing] <= _SHORT_ROW and not knobs.rows:
            # In a block that spans a short row, which taps fall in the padding is known beforehand.
            blocks[sharing] = sizes[sharing]
    weight = max(cost(stage.value) * math.prod(blocks.values()), 1)
    # With a vector's worth of channels in a pixel, neighbouring vectors of a row load the same taps.
    fewest = 2 if _shared(stage.value, last, lanes) >= 0.2 * cost(stage.value) > 0 else 1
    vectors = knobs.vectors or max(fewest, min(4, int(_LIGHT_BLOCK // weight)))
    if not last.extent.is_constant:
        vectors = min(vectors, 2)  # rows shorter than a block take the slow way
    width = even_size(ceil_div(sizes[last], lanes), vectors) * lanes
    pattern = math.lcm(period(stage.value, last), lanes)
    if pattern <= 8 * lanes and weight * pattern <= 4 * _HEAVY_BLOCK * lanes:
        width = max(width // pattern, 1) * pattern
    return replace(stage, blocks={**blocks, last: min(width, sizes[last])}, along=last)


def _reducing(stage: Sketch, sizes: Mapping[Var, int], lanes: int, machine: Machine, knobs: Knobs) -> Sketch:
    (node,), inner = stage.reductions, stage.reduced[-1]
    term, depth = node.args[0], sizes.get(inner, inner.size)
    last = stage.axes[-1] if stage.axes else None
    budget = _ACCUMULATORS if cost(term) <= 6 else 2
    along_rows = _penalty(term, last, sizes[last], lanes) if last else math.inf
    if last and along_rows <= _penalty(term, inner, depth, lanes):
        lanes = min(lanes, sizes[last])
        if (down := windows.going_down(stage, sizes, lanes)) and down[1] is inner:
            # One column of the window at a time: each vector that is loaded serves all of its taps.
            tall = even_size(sizes[down[0]], knobs.rows or max(machine.registers // 2 - 2, _ACCUMULATORS + 2))
            blocks = {down[0]: tall, last: lanes, inner: even_size(depth, _LONGEST_UNROLL)}
            return replace(stage, blocks=blocks, along=last)
        fixed = [side for side in factors(node) or () if last not in side.vars]
        rows = [var for var in stage.axes if fixed and var in fixed[0].vars and sizes[var] > 1]
        if rows and not any(rows[-1] in side.vars for side in factors(node) or () if side is not fixed[0]):
            tall, width = register_block(sizes[rows[-1]], sizes[last], lanes, machine, knobs)
            return replace(
                stage, blocks={rows[-1]: tall, last: width, inner: product_unroll(inner, knobs)}, along=last
            )
        if channel_of(node) is last and (row := windows.sliding_with(inner, stage)):
            # One row of the window at a time: each vector that is loaded serves all of its taps.
            wide = even_size(sizes[row], knobs.rows or machine.registers // 2 - 1)
            return replace(
                stage, blocks={row: wide, last: lanes, inner: min(depth, _LONGEST_UNROLL)}, along=last
            )
        tap = stage.reduced[-2] if len(stage.reduced) > 1 else inner
        if (
            windows.spans_groups(stage, lanes)
            and period(term, last) == depth
            and (row := windows.sliding_with(tap, stage))
        ):
            # A vector spans several groups. Loaded once, it is shuffled for each channel of a group.
            wide = even_size(sizes[row], knobs.rows or _ACCUMULATORS - 1)
            taps = tap.size if tap.size * depth <= 2 * _LONGEST_UNROLL else 1
            return replace(stage, blocks={row: wide, last: lanes, tap: taps, inner: depth}, along=last)
        sharing = _most_sharing(term, [var for var in stage.axes[:-1] if sizes[var] > 1])
        blocks = {sharing: even_size(sizes[sharing], knobs.rows or 3)} if sharing else {}
        vectors = knobs.vectors or (budget // 2 if blocks else budget)
        blocks[last] = min(even_size(ceil_div(sizes[last], lanes), vectors) * lanes, sizes[last])
        return replace(stage, blocks={**blocks, inner: knobs.unroll or 1}, along=last)
    # One vector of partial results for each point, or several where there are few points.
    axes = [var for var in stage.axes if sizes[var] > 1][-2:]
    shares = [var for var in axes if _most_sharing(term, [var])]
    heights = [(var, n) for var, n in zip(reversed(shares), (4, 3))] or [(var, 2) for var in axes[-1:]]
    if scans_far(stage, (), machine) and depth >= _LONG_SCAN and len(shares) < 2:
        heights = []  # one stream through memory comes faster than several
    blocks = {var: even_size(sizes[var], knobs.rows or min(n, budget)) for var, n in heights}
    ways = knobs.unroll or max(budget // math.prod(blocks.values()), 1)
    ways = ways if inner.extent.is_constant else min(ways, 2)
    return replace(stage, blocks={**blocks, inner: min(lanes * ways, depth)}, along=inner)


def _penalty(term: Expr, var: Var, size: int, lanes: int) -> float:
    """About what one point costs with vectors along `var`."""
    steps = [each.address.stride(var) for each in find(Load, term)]
    gathers = sum(step is None or abs(step) > 1 for step in steps)
    return (cost(term) + gathers * lanes) / min(size, lanes)


def _transposed_along(stage: Sketch, outer: list[Var]) -> Var | None:
    """An axis that walks through memory where the last one jumps."""
    addresses = [*(each.address for each in stage.loads), stage.address]
    steps = ((each, each.stride(stage.axes[-1])) for each in addresses)
    jumping = [
        address for address, step in steps if abs(step or 0) > 4 or (step is None and not address.quotients())
    ]
    return next((var for var in outer for address in jumping if address.stride(var) == 1), None)


def _most_sharing(value: Expr, candidates: list[Var]) -> Var | None:
    """The axis whose neighbouring points have the most in common, if that is worth the registers."""
    shared = {var: _shared(value, var, 1) for var in reversed(candidates)}
    best = max(shared, key=shared.__getitem__, default=None)
    return best if best and shared[best] >= min(4, 0.2 * cost(value)) else None


def _shared(value: Expr, var: Var, distance: int) -> float:
    """The cost of what two points have in common."""
    return 2 * cost(value) - cost(value, substitute(value, {var: var.index + distance}))


def with_carry(stage: Sketch) -> tuple[Sketch, int]:
    """The stage, handing values from block to block if that pays, and how many for each element of a row."""
    row = next((var for var in stage.axes[:-1] if stage.block(var) > 1), None)
    if row is None or stage.picked:
        return stage, 0
    value = central(stage.value)[0]
    rows = [substitute(value, {row: row.index + n}) for n in range(stage.block(row))]
    found = carried(rows, row, len(rows))
    saved = cost(*rows) - cost(*rows, *found.values(), given=found)
    count = len(found) if saved > _COST_OF_CARRYING * len(found) else 0
    return replace(stage, carries=row if count else None), count


def _tallest(stage: Sketch, row: Var) -> int:
    """Eight rows, unless that is much code, or all rows fall in the same sets of the L1 cache."""
    steps = [(stage.address.stride(row) or 0) * stage.array.itemsize]
    steps += [(each.address.stride(row) or 0) * each.array.itemsize for each in stage.loads]
    rows = [substitute(stage.value, {row: row.index + n}) for n in range(8)]
    heights = (2, 4) if any(step and step % _PAGE == 0 for step in steps) else (2, 4, 8)
    return max([1, *(n for n in heights if cost(*rows[:n]) - cost(rows[0]) <= _HEAVY_BLOCK * 0.75)])


def even_size(size: int, most: int) -> int:
    """A block of at most `most` that wastes little where the last one overlaps its neighbour."""
    return ceil_div(size, ceil_div(size, most))
