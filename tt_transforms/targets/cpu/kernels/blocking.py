"""How a stage uses the registers: which way its vectors lie, and how many points go together."""

import math
from collections.abc import Mapping
from dataclasses import replace

from ....formula.expr import Expr, Load, Pick, Reduce, cost, find, substitute, swap, unguarded, walk
from ....formula.indices import Var
from ....program.types import DTYPES
from ..machine import Machine
from .carrying import carried
from .domains import in_memory_order, long_sum, period
from .knobs import Knobs
from .stage import Stage

# Instructions in one block: enough to hide the loop and the latencies, few enough to compile quickly.
_LIGHT_BLOCK, _HEAVY_BLOCK = 40, 400
_ACCUMULATORS = 8
_CACHE_LINE, _PAGE = 64, 4096


def lanes_of(stage: Stage, machine: Machine) -> int:
    """As many as fit of the widest type that varies, not counting indices."""
    varying = [node for node in walk([stage.value]) if node.vars and node.element != "index"]
    widths = [DTYPES[node.element].itemsize for node in (*varying, stage.value)]
    return machine.vector_bytes // max(*widths, 2)


def blocked(stage: Stage, sizes: Mapping[Var, int], machine: Machine, knobs: Knobs) -> Stage:
    """The stage with its blocks chosen, for boxes of these sizes."""
    if stage.blocks:
        return stage
    lanes = lanes_of(stage, machine)
    if sums := find(Reduce, stage.value):
        (node,) = sums
        ordered = long_sum(node.combiner, in_memory_order(node.over, node), node.args[0])
        stage = replace(stage, value=swap(stage.value, node, ordered))
        return _reducing(stage, ordered, sizes, lanes, knobs)
    return _pointwise(stage, sizes, lanes, knobs) if stage.vars else stage


def _pointwise(stage: Stage, sizes: Mapping[Var, int], lanes: int, knobs: Knobs) -> Stage:
    *outer, last = stage.vars
    lanes = min(lanes, sizes[last])
    blocks = {}
    outer = [var for var in outer if sizes[var] > 1]
    if turned := _transposed_along(stage, outer):
        line = _CACHE_LINE // stage.tensor.itemsize
        tall = line if cost(stage.value) * line <= _HEAVY_BLOCK else 4
        blocks[turned] = min(tall, sizes[turned])
    elif sharing := _most_sharing(stage.value, outer):
        blocks[sharing] = _even(sizes[sharing], knobs.rows or _tallest(stage, sharing))
    weight = max(cost(stage.value) * math.prod(blocks.values()), 1)
    vectors = knobs.vectors or max(1, min(4, int(_LIGHT_BLOCK // weight)))
    width = _even(-(-sizes[last] // lanes), vectors) * lanes
    pattern = math.lcm(period(stage, last), lanes)
    if pattern <= 8 * lanes and weight * pattern <= 4 * _HEAVY_BLOCK * lanes:
        width = max(width // pattern, 1) * pattern
    return replace(stage, blocks={**blocks, last: min(width, sizes[last])}, lanes=lanes)


def _reducing(stage: Stage, node: Reduce, sizes: Mapping[Var, int], lanes: int, knobs: Knobs) -> Stage:
    term, inner = node.args[0], node.over[-1]
    last = stage.vars[-1] if stage.vars else None
    budget = _ACCUMULATORS if cost(term) <= 6 else 2
    along_rows = _penalty(term, last, sizes[last], lanes) if last else math.inf
    if last and along_rows <= _penalty(term, inner, inner.size, lanes):
        lanes = min(lanes, sizes[last])
        sharing = _most_sharing(term, [var for var in stage.vars[:-1] if sizes[var] > 1])
        blocks = {sharing: _even(sizes[sharing], knobs.rows or 3)} if sharing else {}
        vectors = knobs.vectors or (budget // 2 if blocks else budget)
        blocks[last] = min(_even(-(-sizes[last] // lanes), vectors) * lanes, sizes[last])
        return replace(stage, blocks=blocks, lanes=lanes, unroll=knobs.unroll or 1)
    # One vector of partial results for each point, or several where there are few points.
    counters = [var for var in stage.vars if sizes[var] > 1][-2:]
    shares = [var for var in counters if _most_sharing(term, [var])]
    tall = [(var, n) for var, n in zip(reversed(shares), (4, 3))] or [(var, 2) for var in counters[-1:]]
    blocks = {var: _even(sizes[var], knobs.rows or min(n, budget)) for var, n in tall}
    ways = knobs.unroll or max(budget // math.prod(blocks.values()), 1)
    return replace(stage, blocks=blocks, across=min(lanes, inner.size), unroll=ways)


def _penalty(term: Expr, var: Var, size: int, lanes: int) -> float:
    """About what one point costs with vectors along `var`."""
    steps = [each.address.stride(var) for each in find(Load, term)]
    gathers = sum(step is None or abs(step) > 1 for step in steps)
    return (cost(term) + gathers * lanes) / min(size, lanes)


def _transposed_along(stage: Stage, outer: list[Var]) -> Var | None:
    """A counter that walks through memory where the last one jumps."""
    jumping = [each.address for each in stage.loads if abs(each.address.stride(stage.vars[-1]) or 0) > 4]
    return next((var for var in outer for address in jumping if address.stride(var) == 1), None)


def _most_sharing(value: Expr, candidates: list[Var]) -> Var | None:
    """The counter whose neighbouring points have the most in common, if that is worth the registers."""
    pairs = {var: cost(value, substitute(value, {var: var.index + 1})) for var in reversed(candidates)}
    best = min(pairs, key=pairs.__getitem__, default=None)
    return best if best and 2 * cost(value) - pairs[best] >= min(4, 0.2 * cost(value)) else None


def with_carry(stage: Stage) -> tuple[Stage, int]:
    """The stage, handing values from block to block if that pays, and how many for each element of a row."""
    row = next((var for var in stage.vars[:-1] if stage.block(var) > 1), None)
    if row is None or find(Pick, stage.value):
        return stage, 0
    value = unguarded(stage.value)
    rows = [substitute(value, {row: row.index + n}) for n in range(stage.block(row))]
    count = len(carried(rows, row, len(rows)))
    return replace(stage, carries=row if count else None), count


def _tallest(stage: Stage, row: Var) -> int:
    """Eight rows, unless that is much code, or all rows fall in the same sets of the L1 cache."""
    steps = [(stage.address.stride(row) or 0) * stage.tensor.itemsize]
    steps += [(each.address.stride(row) or 0) * each.tensor.itemsize for each in stage.loads]
    rows = [substitute(stage.value, {row: row.index + n}) for n in range(8)]
    heights = (2, 4) if any(step and step % _PAGE == 0 for step in steps) else (2, 4, 8)
    return max([1, *(n for n in heights if cost(*rows[:n]) - cost(rows[0]) <= _HEAVY_BLOCK * 0.75)])


def _even(size: int, most: int) -> int:
    """A block of at most `most` that wastes little where the last one overlaps its neighbour."""
    return -(-size // -(-size // most))
