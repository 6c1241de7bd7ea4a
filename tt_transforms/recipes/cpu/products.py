"""Sums of products (matmuls and convolutions) as register blocks over packed panels."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...formula.expr import Expr, Load, Reduce, byte_factors, factors, widened
from ...formula.indices import Var
from ...formula.taps import FEW_CHANNELS, is_stencil
from ...formula.traversal import find
from ...program.types import DTYPES
from ...targets.cpu.defaults.axes import in_memory_order, with_long_sum
from ...targets.cpu.defaults.blocking import product_unroll, register_block
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget
from ...targets.cpu.kernels.emit.dots import dot_length
from ...targets.cpu.kernels.vectors import lanes_of
from ...targets.cpu.machine import Machine

_FEW_ROWS, _MOST_COPIES = 8, 2
# So many rows fill blocks well by themselves, with no need for the divisions that merging brings.
_LONG_ROW = 200
_MANY_ROWS = 48
TURNING = 16
"""What transposing an element costs, in multiply-adds."""


@dataclass(frozen=True)
class Sides:
    """The sum in a stage: `columns` is the side that moves with the last axis, `rows` the other."""

    node: Reduce
    rows: Expr
    columns: Expr

    @classmethod
    def of(cls, stage: Sketch) -> "Sides | None":
        sums = stage.reductions
        pair = factors(sums[0]) if len(sums) == 1 and stage.axes and not stage.blocks else None
        if pair is None:
            return None
        moving = [stage.axes[-1] in side.vars for side in pair]
        return cls(sums[0], *(pair if moving[1] else pair[::-1])) if moving[0] != moving[1] else None

    def row_axes(self, stage: Sketch) -> list[Var]:
        return [var for var in stage.axes if var in self.rows.vars - self.columns.vars]

    def column_axes(self, stage: Sketch) -> list[Var]:
        return [var for var in stage.axes if var in self.columns.vars - self.rows.vars]


@dataclass(frozen=True)
class Product:
    """A stage over `row`, `panel` and the place within a panel, and the copies that it reads."""

    stage: Sketch
    row: Var | None
    panel: Var
    panel_bytes: int
    packed_columns: Sketch | None
    packed_rows: Sketch | None


def as_product(
    stage: Sketch, keeps_axes: bool, machine: Machine, knobs: Knobs, *, copies_rows: bool = True
) -> Product | None:
    """With `keeps_axes`, rows are not merged, so that stages computed around it can still be sliced."""
    sides = Sides.of(stage)
    if sides is None or _is_better_as_dots(stage, sides) or _is_a_stencil(stage, sides):
        return None
    is_dynamic = not all(var.extent.is_constant for var in sides.row_axes(stage))
    stage, rows, panel = in_panels(stage, sides, keeps_axes, is_dynamic and not keeps_axes, machine, knobs)
    return _with_copies(stage, rows[0] if rows else None, panel, keeps_axes, copies_rows, machine, knobs)


def in_panels(
    stage: Sketch, sides: Sides, keeps_axes: bool, numbers_blocks: bool, machine: Machine, knobs: Knobs
) -> tuple[Sketch, list[Var], Var]:
    """The stage in register blocks, its axes of rows, and its axis of panels.

    With `numbers_blocks`, rows have two axes: the block, and the row within it.
    """
    lanes = lanes_of(stage, machine)
    stage, column = stage.merged(_column_axes(stage, sides, lanes, keeps_axes))
    axes = sides.row_axes(stage)
    if keeps_axes and axes and axes[-1].size < _FEW_ROWS:
        axes = [max(reversed(axes), key=lambda var: var.size)]
    elif keeps_axes or (axes and axes[-1].extent.is_constant and axes[-1].size >= _LONG_ROW):
        axes = axes[-1:]
    while len(axes) > 1 and _scatters(stage, axes) and math.prod(v.size for v in axes[1:]) >= _MANY_ROWS:
        axes = axes[1:]
    stage, row = stage.merged(axes) if axes else (stage, None)
    tall, width = register_block(row.size if row else 1, column.size, lanes, machine, knobs)

    # A last panel that is not full overlaps its neighbour, or if there may be none, is masked.
    stage, panel, place = stage.subdivided(column, width, "shift" if column.extent.is_constant else "mask")
    rows = [row] if row else []
    if row and numbers_blocks and tall > 1:
        # However few rows are left, a block is full: it repeats the last.
        stage, *rows = stage.subdivided(row, tall)
    outer = [var for var in stage.axes if var not in (*rows, panel, place)]
    middle = [panel, *rows] if keeps_axes else [*rows[:1], panel, *rows[1:]]
    blocks = {**dict.fromkeys(rows[-1:], tall), place: width}
    return replace(stage.reordered([*outer, *middle, place]), blocks=blocks, along=place), rows, panel


def _scatters(stage: Sketch, rows: Sequence[Var]) -> bool:
    """Whether a block that is turned as it is stored would go element by element, were these rows merged."""
    merged, row = stage.merged(rows)
    return stage.address.stride(rows[-1]) == 1 and merged.address.stride(row) is None


def is_turned(sides: Sides, column: Var) -> bool:
    """Whether the columns would have to be transposed on every call."""
    sources = find(Load, sides.columns)
    jumps = any(abs(each.address.stride(column) or 0) > 4 for each in sources)
    return jumps and not all(each.array.is_constant for each in sources)


def _is_better_as_dots(stage: Sketch, sides: Sides) -> bool:
    """With few rows or columns, turning the columns around would cost more than the sums themselves."""
    last, rows = stage.axes[-1], math.prod(var.size for var in sides.row_axes(stage))
    if last.size < 4:
        return True
    return rows <= _FEW_ROWS and is_turned(sides, last)


def _is_a_stencil(stage: Sketch, sides: Sides) -> bool:
    """With so few filters, rows of the image have more in common than the filters do."""
    filters = math.prod(var.size for var in sides.row_axes(stage))
    return filters < FEW_CHANNELS and is_stencil(sides.node)


def _column_axes(stage: Sketch, sides: Sides, lanes: int, keeps_axes: bool) -> Sequence[Var]:
    """The last axis, and those before it too if its own range fills panels badly."""
    own = sides.column_axes(stage)
    static = itertools.takewhile(lambda var: var in own and var.extent.is_constant, reversed(stage.axes))
    suffix = list(static)[::-1] or [stage.axes[-1]]
    merged, var = stage.merged(suffix)
    is_contiguous = all(each.address.stride(var) is not None for each in merged.loads)
    fills_panels = stage.axes[-1].size % (2 * lanes) == 0 or stage.axes[-1].size > 24 * lanes
    return suffix[-1:] if keeps_axes or (fills_panels and not is_contiguous) else suffix


def _with_copies(
    stage: Sketch,
    row: Var | None,
    panel: Var,
    is_fused: bool,
    copies_rows: bool,
    machine: Machine,
    knobs: Knobs,
) -> Product:
    place = stage.axes[-1]
    stage, together = _in_dots(stage, place, machine)
    (node,) = stage.reductions
    of_columns = int(place in node.args[0].args[1].vars)
    rows, columns = node.args[0].args[1 - of_columns], node.args[0].args[of_columns]
    reuses = math.prod(var.size / stage.block(var) for var in stage.axes if var not in columns.vars)
    over = node.over

    itemsize = (1 if byte_factors(node) else 2) if together else DTYPES[node.element].itemsize
    panel_bytes = node.count * place.size * itemsize
    packed_columns = packed_rows = None
    if together or _wants_packing(columns, place, over[-1], reuses):
        axes = [
            *(var for var in stage.axes[:-1] if var in columns.vars),
            *(v for v in over if v in columns.vars),
            place,
        ]
        axes.sort(key=lambda var: var is together)
        stage, packed_columns = stage.with_copy(of_columns, axes)
        is_contiguous = all(each.address.stride(place) in (0, 1) for each in find(Load, columns))
        if together and is_contiguous:
            # A few rows of the source are interleaved as they are stored.
            blocks = {place: place.size, together: together.size}
            packed_columns = replace(packed_columns, blocks=blocks, along=place)
        elif is_contiguous:
            # Read the source row by row.
            packed_columns = packed_columns.reordered(
                sorted(axes, key=lambda var: (var is place, var is panel))
            )
    stored = rows.args[0] if byte_factors(node) else rows
    is_ready = isinstance(stored, Load) and not _jumps(rows, together, most=1) if together else is_plain(rows)
    if rows.vars and (not is_ready or (_jumps(rows, over[-1]) and panel.size > 2 and row and copies_rows)):
        axes = [var for var in (*stage.axes, *over) if var in rows.vars]
        # Each task that packs other panels would copy the rows again.
        is_shared = panel.size * panel_bytes > _MOST_COPIES * scratch_budget(machine) and not is_fused
        if row and _jumps(rows, over[-1]) and not _jumps(rows, row) and not (is_shared or together):
            axes.sort(key=lambda var: var is row)
        stage, packed_rows = stage.with_copy(1 - of_columns, axes)
        if together in axes and over[-2] in axes:  # a few terms alone would make a very short vector
            packed_rows = packed_rows.merged(over[-2:])[0]
        packed_rows = replace(packed_rows, is_shared=is_shared)

    stage = with_long_sum(stage)
    depth = stage.reduced[-1]
    stage = replace(
        stage, blocks={**stage.blocks, depth: depth.size if together else product_unroll(depth, knobs)}
    )
    return Product(stage, row, panel, panel_bytes, packed_columns, packed_rows)


def _in_dots(stage: Sketch, place: Var, machine: Machine) -> tuple[Sketch, Var | None]:
    """The sum in the order that its rows lie in, and if it can use dot products, an axis for their terms."""
    (node,) = stage.reductions
    stage = stage.reordered(
        in_memory_order(node.over, next(e for e in node.args[0].args if place not in e.vars))
    )
    length, depth = dot_length(node, machine.features, min(place.size, machine.lanes())), stage.reduced[-1]
    if length is None or not depth.extent.is_constant or depth.size < 2 * length:
        return stage, None
    stage, _, together = stage.subdivided(depth, length)
    return stage, together


def is_plain(side: Expr) -> bool:
    return isinstance(side, Load) and widened(side.array.element) == side.array.element


def _jumps(side: Expr, var: Var, most: int = 8) -> bool:
    return any((step := each.address.stride(var)) is None or abs(step) > most for each in find(Load, side))


def _wants_packing(columns: Expr, place: Var, depth: Var, reuses: float) -> bool:
    sources = find(Load, columns)
    if (
        is_plain(columns)
        and sources[0].address.stride(place) == 1
        and sources[0].address.stride(depth) == place.size
    ):
        return False
    is_contiguous = all(each.address.stride(place) in (0, 1) for each in sources)
    return reuses > 3 or not is_contiguous or all(each.array.is_constant for each in sources)
