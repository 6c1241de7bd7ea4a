"""Sums of products (matmuls and convolutions) as register blocks over packed panels."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....formula.expr import Expr, Load, Reduce, apply, find, load, swap, widened
from ....formula.indices import Var, minimum
from ..machine import Machine
from .blocking import lanes_of
from .domains import in_memory_order, long_sum
from .fusion import factors
from .knobs import Knobs
from .stage import Stage
from .tiling import scratch_budget

_FMA_LATENCY, _FMA_UNITS, _LOAD_UNITS = 4, 2, 2
_FEW_ROWS, _MOST_COPIES = 8, 2
# So many rows fill blocks well by themselves, with no need for the divisions that merging brings.
_LONG_ROW = 200


@dataclass(frozen=True)
class Sides:
    """The sum in a stage: `columns` is the side that moves with the last counter, `rows` the other."""

    node: Reduce
    rows: Expr
    columns: Expr

    @classmethod
    def of(cls, stage: Stage) -> "Sides | None":
        sums = find(Reduce, stage.value)
        pair = factors(sums[0]) if len(sums) == 1 and stage.vars and not stage.blocks else None
        if pair is None or not stage.vars[-1].extent.is_constant:
            return None
        moving = [stage.vars[-1] in side.vars for side in pair]
        return cls(sums[0], *(pair if moving[1] else pair[::-1])) if moving[0] != moving[1] else None

    def row_counters(self, stage: Stage) -> list[Var]:
        return [var for var in stage.vars if var in self.rows.vars - self.columns.vars]


@dataclass(frozen=True)
class Product:
    """A stage over `row`, `panel` and the place within a panel, and the copies that it reads."""

    stage: Stage
    row: Var | None
    panel: Var
    panel_bytes: int
    packed_columns: Stage | None
    packed_rows: Stage | None


def register_block(rows: int, columns: int, lanes: int, machine: Machine, knobs: Knobs) -> tuple[int, int]:
    """The rows and the columns of accumulators that cover a result in the fewest cycles."""

    def cycles(tall: int, vectors: int) -> float:
        each = max(tall * vectors / _FMA_UNITS, (tall + vectors) / _LOAD_UNITS, _FMA_LATENCY)
        return -(-rows // tall) * -(-columns // (vectors * lanes)) * (each + 0.08 * tall + 0.25 * vectors)

    needed = -(-columns // lanes)
    heights = [min(knobs.rows, rows)] if knobs.rows else range(1, min(rows, 12) + 1)
    widths = [min(knobs.vectors, needed)] if knobs.vectors else range(1, min(needed, 8) + 1)
    shapes = list(itertools.product(heights, widths))
    fitting = [(t, v) for t, v in shapes if t * v + (v if t > 1 else 1) + 1 <= machine.registers] or shapes[
        :1
    ]
    tall, vectors = min(fitting, key=lambda shape: cycles(*shape))
    return tall, min(vectors * lanes, columns)


def as_product(stage: Stage, keeps_counters: bool, machine: Machine, knobs: Knobs) -> Product | None:
    """With `keeps_counters`, rows are not merged, so that stages computed around it can still be sliced."""
    sides = Sides.of(stage)
    if sides is None or _is_better_as_dots(stage, sides):
        return None
    is_dynamic = not all(var.extent.is_constant for var in sides.row_counters(stage))
    stage, rows, panel = in_panels(
        stage, sides, keeps_counters, is_dynamic and not keeps_counters, machine, knobs
    )
    return _with_copies(stage, rows[0] if rows else None, panel, keeps_counters, machine, knobs)


def in_panels(
    stage: Stage, sides: Sides, keeps_counters: bool, numbers_blocks: bool, machine: Machine, knobs: Knobs
) -> tuple[Stage, list[Var], Var]:
    """The stage in register blocks, its counters of rows, and its counter of panels.

    With `numbers_blocks`, rows have two counters: the block, and the row within it.
    """
    lanes = lanes_of(stage, machine)
    stage, column = stage.merged(_column_counters(stage, sides, lanes, keeps_counters))
    counters = sides.row_counters(stage)
    if keeps_counters or (counters and counters[-1].extent.is_constant and counters[-1].size >= _LONG_ROW):
        counters = counters[-1:]
    stage, row = stage.merged(counters) if counters else (stage, None)
    tall, width = register_block(row.size if row else 1, column.size, lanes, machine, knobs)

    # The last panel overlaps its neighbour, so that all are full.
    panel, place = Var(column.name, -(-column.size // width)), Var("lane", width)
    values = {column: minimum(panel.index * width, column.size - width) + place.index}
    rows = [row] if row else []
    if row and numbers_blocks:
        # However few rows are left, a block is full: it repeats the last.
        rows = [Var(row.name, (row.extent + tall - 1) // tall), Var("row", tall)]
        values[row] = minimum(rows[0].index * tall + rows[1].index, row.extent - 1)
    outer = [var for var in stage.vars if var not in (row, column)]
    middle = [panel, *rows] if keeps_counters else [*rows[:1], panel, *rows[1:]]
    blocks = {**dict.fromkeys(rows[-1:], tall), place: width}
    return (
        replace(stage.recounted([*outer, *middle, place], values), blocks=blocks, lanes=min(lanes, width)),
        rows,
        panel,
    )


def _is_better_as_dots(stage: Stage, sides: Sides) -> bool:
    """With few rows or columns, turning the columns around would cost more than the sums themselves."""
    last, rows = stage.vars[-1], math.prod(var.size for var in sides.row_counters(stage))
    if last.size < 4:
        return True
    sources = find(Load, sides.columns)
    is_turned = any(abs(each.address.stride(last) or 0) > 4 for each in sources)
    is_constant = all(each.tensor.is_constant for each in sources)
    return rows <= _FEW_ROWS and is_turned and not is_constant


def _column_counters(stage: Stage, sides: Sides, lanes: int, keeps_counters: bool) -> Sequence[Var]:
    """The last counter, and those before it too if its own range fills panels badly."""
    own = sides.columns.vars - sides.rows.vars
    suffix = list(
        itertools.takewhile(lambda var: var in own and var.extent.is_constant, reversed(stage.vars))
    )[::-1]
    merged, var = stage.merged(suffix)
    is_contiguous = all(each.address.stride(var) is not None for each in merged.loads)
    fills_panels = stage.vars[-1].size % (2 * lanes) == 0 or stage.vars[-1].size > 24 * lanes
    return suffix[-1:] if keeps_counters or (fills_panels and not is_contiguous) else suffix


def _with_copies(
    stage: Stage, row: Var | None, panel: Var, is_fused: bool, machine: Machine, knobs: Knobs
) -> Product:
    (node,), place = find(Reduce, stage.value), stage.vars[-1]
    rows, columns = sorted(node.args[0].args, key=lambda side: place in side.vars)
    reuses = math.prod(var.size / stage.block(var) for var in stage.vars if var not in columns.vars)
    over = in_memory_order(node.over, rows)

    panel_bytes = node.count * place.size * stage.tensor.itemsize
    packed_columns = packed_rows = None
    if _wants_packing(columns, place, over[-1], reuses):
        counters = [*(var for var in stage.vars[:-1] if var in columns.vars), *over, place]
        packed_columns = Stage.over(f"{stage.tensor.name}_panels", counters, columns)
        if all(each.address.stride(place) in (0, 1) for each in find(Load, columns)):
            # Read the source row by row.
            counters.sort(key=lambda var: (var is place, var is panel))
            packed_columns = replace(packed_columns, vars=tuple(counters))
        columns = load(packed_columns.tensor, packed_columns.at)
    if not _is_plain(rows) or (_jumps(rows, over[-1]) and panel.size > 2 and row):
        counters = [*(var for var in stage.vars if var in rows.vars), *over]
        # Each task that packs other panels would copy the rows again.
        is_shared = panel.size * panel_bytes > _MOST_COPIES * scratch_budget(machine) and not is_fused
        if row and _jumps(rows, over[-1]) and not _jumps(rows, row) and not is_shared:
            counters.sort(key=lambda var: var is row)
        packed_rows = replace(Stage.over(f"{stage.tensor.name}_rows", counters, rows), is_shared=is_shared)
        rows = load(packed_rows.tensor, packed_rows.at)

    fast = long_sum(node.combiner, over, apply(node.combiner.replace("add", "mul"), rows, columns))
    innermost = fast.over[-1].size
    unroll = knobs.unroll or next((n for n in (4, 3, 5, 7) if innermost % n == 0), 4)
    stage = replace(stage, value=swap(stage.value, node, fast), unroll=unroll)
    return Product(stage, row, panel, panel_bytes, packed_columns, packed_rows)


def _is_plain(side: Expr) -> bool:
    return isinstance(side, Load) and widened(side.tensor.element) == side.tensor.element


def _jumps(side: Expr, var: Var) -> bool:
    return any((step := each.address.stride(var)) is None or abs(step) > 8 for each in find(Load, side))


def _wants_packing(columns: Expr, place: Var, depth: Var, reuses: float) -> bool:
    sources = find(Load, columns)
    if (
        _is_plain(columns)
        and sources[0].address.stride(place) == 1
        and sources[0].address.stride(depth) == place.size
    ):
        return False
    is_contiguous = all(each.address.stride(place) in (0, 1) for each in sources)
    return reuses > 3 or not is_contiguous or all(each.tensor.is_constant for each in sources)
