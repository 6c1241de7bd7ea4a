"""Flash attention, where whole rows of scores are too long, of unknown length, or half masked."""

import math
from collections.abc import Sequence

from ...formula.definition import Definition
from ...formula.expr import Expr, Load, factors
from ...formula.indices import Var, ceil_div
from ...formula.online import Attention
from ...formula.traversal import find
from ...scheduling import OpHandle
from ...targets.cpu.defaults.axes import without_divisions
from ...targets.cpu.defaults.blocking import register_block
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget
from ...targets.cpu.machine import Machine

_FEWEST_ROWS = 16
_KEYS, _CAUSAL_KEYS = 256, 64
"""The keys in one block. Under a causal mask, half of each row's last block is wasted."""
_STEP_BLOCKS, _TASK_BLOCKS = 4, 32
"""The register blocks of rows that go through the keys together, and that share one packing of them."""


def try_flash_attention(kept: Sequence[OpHandle], machine: Machine, knobs: Knobs) -> bool:
    """Schedule the last op as flash attention, if it is attention and that pays."""
    out, formulas = kept[-1], {each.formula.array: each.formula for each in kept}
    sketch = without_divisions(Sketch.of(out.formula), machine.lanes())
    found = Attention.of(sketch, formulas.get)
    site = max(find(Load, found.scores), key=lambda each: each.array.size, default=None) if found else None
    scores = next((each for each in kept if site and each.formula.array is site.array), None)
    if found is None or site is None or scores is None or scores.is_read_outside(kept):
        return False
    rows = [var for var in sketch.axes if var in found.scores.vars - found.values.vars]
    row, column, key = max(rows, key=lambda var: var.size, default=None), sketch.axes[-1], found.key
    product = scores.formula
    pair = factors(product.reductions[0]) if product.reductions and product.is_direct else None
    own_row, own_key = (_axis_for(var, site, product) for var in (row, key))
    if not (
        row and pair and own_row and own_key and row.size >= _FEWEST_ROWS and column not in found.scores.vars
    ):
        return False
    keys_side = _moving_with(own_key, pair)
    depth, is_causal = product.reductions[0].count, found.end(formulas.get) is not None
    packed_whole = key.extent.is_constant and key.size * depth * 4 <= scratch_budget(machine) // 2
    is_worth_it = not packed_whole or (is_causal and key.size >= 4 * _CAUSAL_KEYS)
    if keys_side is None or not is_worth_it or not column.extent.is_constant:
        return False

    lanes, itemsize = machine.lanes(), max(product.array.itemsize, 4)
    block = min(_CAUSAL_KEYS if is_causal and packed_whole else _KEYS, key.extent.high)
    while block > _CAUSAL_KEYS and block * depth * itemsize > machine.l2 // 4:
        block //= 2
    tall, width = register_block(row.size, column.size, lanes, machine, knobs)
    # A row has its scores, perhaps a masked copy, their exponentials, its sums, and perhaps its query.
    room = machine.l2 * 7 // 8 - (key.size if packed_whole else block) * depth * itemsize
    most_blocks = min(room // (tall * (3 * block + column.size + 2 * depth) * itemsize), _TASK_BLOCKS)
    if most_blocks < 1:
        return False
    task_rows = _task_rows(sketch, row, tall, _TASK_BLOCKS if packed_whole else most_blocks, machine, knobs)
    for tried in sketch.steps:
        out.subdivide(tried.argument)
    sums = out.online_softmax()
    tasks = out.tile({var.name: task_rows if var is row else 1 for var in sketch.axes[:-1]}, parallel=True)
    step_rows = min(min(_STEP_BLOCKS, most_blocks) * tall, task_rows) if packed_whole else task_rows
    sums.compute_at(out.split(row.name, step_rows) if step_rows < task_rows else tasks)
    keys = sums.split(key.name, block)
    sums.vectorize({row.name: tall, column.name: width, key.name: 4})
    scores.compute_at(keys)
    used = (var for var in (*product.axes, *product.reduced) if var in pair[keys_side].vars)
    layout = " ".join(var.name for var in sorted(used, key=lambda var: var is own_key))
    scores.copy_to_local(keys_side, at=tasks if packed_whole else keys, layout=layout)
    # Rows whose length is open are often short, and a block longer than its row is slow.
    tall, width = register_block(
        step_rows, block if key.extent.is_constant else 2 * lanes, lanes, machine, knobs
    )
    scores.vectorize({own_row.name: tall, own_key.name: width, product.reduced[-1].name: 4})
    return True


def _axis_for(var: Var | None, site: Load, producer: Definition) -> Var | None:
    """The producer's axis that the load indexes by just this variable."""
    found = (own for own in producer.axes if var and site.at[producer.dimension(own) or 0] == var.index)
    return next(found, None)


def _moving_with(var: Var, pair: Sequence[Expr]) -> int | None:
    moving = [number for number, side in enumerate(pair) if var in side.vars]
    return moving[0] if len(moving) == 1 else None


def _task_rows(out: Definition, row: Var, tall: int, most: int, machine: Machine, knobs: Knobs) -> int:
    """At most `most` register blocks, evenly shared, and few enough that every core has tasks."""
    heads = math.prod(var.size for var in out.axes[:-1] if var is not row)
    parts = max(ceil_div(row.size, most * tall), ceil_div(knobs.tasks or 2 * machine.cores, heads))
    return min(ceil_div(row.size, parts * tall) * tall, row.extent.high)
