"""Products with only a few rows, which are bound by reading the other side once, in the order it lies in."""

import math
from dataclasses import replace

from ....formula.expr import Guard, Load, Reduce, apply, const, counter, find, load, reduce, substitute, swap
from ....formula.indices import Var
from ..machine import Machine
from .knobs import Knobs
from .products import Sides, in_panels
from .stage import Kernel, Stage
from .tiling import share_out, task_count

_MOST_ROWS = 16
_SHORTEST_RUN = 1024
_DEPTH = 8
_EQUAL = 0


def is_skinny(stage: Stage) -> bool:
    sides = Sides.of(stage)
    if sides is None or len(sides.node.over) > 1 or not all(var.extent.is_constant for var in stage.vars):
        return False
    if find(Guard, sides.node):  # borders are computed twice, and so would be summed twice
        return False
    last, sources = stage.vars[-1], find(Load, sides.columns)
    is_streamed = all(each.address.stride(last) in (0, 1) and not each.tensor.is_constant for each in sources)
    is_long = (
        last.size * sides.node.count >= 32 * _SHORTEST_RUN
        and last.size >= 128
        and sides.node.count > 4 * _DEPTH
    )
    return is_streamed and is_long and math.prod(var.size for var in sides.row_counters(stage)) <= _MOST_ROWS


def skinny(stage: Stage, machine: Machine, knobs: Knobs) -> Kernel:
    """A few steps of the sum at a time, across many panels, with the partial sums kept in L1."""
    sides = Sides.of(stage)
    assert sides is not None
    root, rows, panel = in_panels(stage, sides, False, True, machine, knobs)
    (node,) = find(Reduce, root.value)
    (depth,), term = node.over, node.args[0]
    chunk, near = Var(depth.name, depth.size // _DEPTH), Var(depth.name, _DEPTH)
    rest = Var(depth.name, depth.size % _DEPTH)

    inner = [var for var in (panel, *rows, root.vars[-1]) if var.size > 1]
    outer = [var for var in root.vars if var not in inner]
    sums = Stage.over(f"{root.tensor.name}_sums", [*outer, *inner], term)
    sums.tensor.is_constant = False
    so_far = load(sums.tensor, sums.at)
    is_first = apply("arith.cmpi", counter(chunk.index), const(0, "index"), element="i1", detail=_EQUAL)
    before = apply("arith.select", is_first, const(0, term.element), so_far, element=term.element)
    steps = reduce(node.combiner, [near], substitute(term, {depth: chunk.index * _DEPTH + near.index}))
    more = apply(node.combiner, before, steps)
    # Each point is computed once for each chunk: blocks numbered like these never overlap.
    sums = replace(
        sums, vars=(*outer, chunk, *inner), value=more, blocks=root.blocks, lanes=root.lanes, unroll=4
    )

    left = reduce(node.combiner, [rest], substitute(term, {depth: chunk.size * _DEPTH + rest.index}))
    root = replace(root, value=swap(root.value, node, apply(node.combiner, so_far, left)))
    tasks = -(
        -min(task_count([stage], machine, knobs), machine.cores) // math.prod(var.size for var in outer)
    )
    panel_bytes = math.prod(var.size for var in inner if var is not panel) * sums.tensor.itemsize
    strips = max(-(-panel.size * panel_bytes // (machine.l1 // 2)), tasks)
    step = {var: 1 if var in outer else var.size for var in root.vars} | {panel: -(-panel.size // strips)}
    return Kernel(
        root, (sums,), share_out(root, step, 1, [v for v in root.vars if v is panel or v in outer]), step
    )
