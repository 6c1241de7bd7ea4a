"""Kernels around a product: which panels a task packs, and which rows it runs them against."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...formula.footprints import box_of, footprints, nbytes, probe, sliding
from ...formula.indices import Var, ceil_div
from ...formula.traversal import cost
from ...targets.cpu.defaults.blocking import blocked, with_even_rows
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.prefetching import scans_far
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import scratch_budget, share_out, task_count
from ...targets.cpu.machine import Machine
from .products import Product, as_product
from .tiling import Tiling, Unfit, tied

# What a byte costs, in multiply-adds: when packed, and when rows come again from beyond L2.
_PACKED_BYTE, _STREAMED_BYTE = 2.0, 0.25
# And starting on a row of the result, which the prefetcher has not seen coming.
_ROW_START = 60
# And, in elements, the parts of cache lines at the ends of each row that is packed.
_PART_LINES = 32
_MOST_BLOCKS_A_STEP = 32
_MOST_REPEATS = 1.5
_STREAMED_SHARE = 8
"""A task's weights take this small a part of L2, so that it can fetch those of the next."""


def around_product(
    product: Product, fused: Sequence[Sketch], unfit: Collection[str], machine: Machine, knobs: Knobs
) -> tuple[list[Sketch], Tiling]:
    """The stages to compute beforehand, and the kernel. Raises `Unfit` for a fused stage that cannot stay."""
    root, budget = product.stage, scratch_budget(machine)
    products = {stage: found for stage in fused if (found := as_product(stage, True, machine, knobs))}
    packs = [each.packed_columns for each in (*products.values(), product) if each.packed_columns]
    whole_bytes = sum(each.panel_bytes * each.panel.size for each in (*products.values(), product))
    fits = (whole_bytes if fused else product.panel_bytes) <= budget
    before = [pack for pack in packs if pack.array.is_constant or not fits or pack.name in unfit]
    before += [pack for pack in packs if pack not in before and not _is_bounded(pack, product)]
    if product.packed_rows and (
        product.packed_rows.is_shared
        or not _is_bounded(product.packed_rows, product)
        or product.packed_rows.name in unfit
    ):
        before.append(product.packed_rows)

    inner: list[Sketch] = []
    for each in (*(products.get(stage, stage) for stage in fused), product):
        parts = [each] if isinstance(each, Sketch) else [each.packed_columns, each.packed_rows, each.stage]
        inner += [part for part in parts if part and part not in before and part is not root]
    for stage in reversed(fused):
        if any(pack.reads(stage.array) for pack in (*packs, *before)) or (not products and not fits):
            raise Unfit(stage.name)
    is_image = sum(var not in root.blocks for var in root.axes) > (product.panel in root.axes)
    if fused and not products and is_image and fused[-1].size * fused[-1].array.itemsize <= machine.l2:
        # A small image stays in cache anyway, and its rows fill blocks better once they are merged.
        raise Unfit(fused[-1].name)
    names = {stage.name for stage in fused}
    if fused:
        _check_sliced(product, inner, fused)

    tasks = task_count([*fused, root], machine, knobs)
    step = {var: root.block(var) for var in root.axes}
    batches = [var for var in root.axes if var not in root.blocks and var not in (product.row, product.panel)]
    # Winograd's filters are in panels already.
    weights = [*(pack.array for pack in packs), *(root.sources if batches and not fused else ())]
    is_streamed = any(each.is_constant and each.size * each.itemsize > machine.l2 // 2 for each in weights)
    apart = [var for var in batches if (is_streamed and not packs) or any(var in pack.axes for pack in packs)]
    if fused:
        step[product.panel] = product.panel.size
        step |= _tall_step(product, inner, step, machine.l1 * 3 // 4 if fits else budget)
    else:
        others = math.prod(var.size for var in apart)
        step[product.panel], tasks = _tiles(product, others, tasks, machine, knobs)
        if is_streamed and not packs and not knobs.columns:
            fitting = max(machine.l2 // _STREAMED_SHARE // product.panel_bytes, 1)
            step[product.panel] = min(fitting, step[product.panel])
        if product.row and product.packed_rows and product.packed_rows.axes[-1] is product.row:
            # Rows that lie side by side are copied two blocks at a time, to use more of each cache line.
            step[product.row] = min(2 * root.block(product.row), product.row.size)
    tile = share_out(root, step, tasks, [*apart, *({product.panel} & set(root.axes))])

    box, positions = probe(root, step)
    spans = footprints(root, box, inner)
    sizes = nbytes(spans)
    if sum(sizes.values()) > machine.l2 * 3 // 4:
        raise Unfit(max([s for s in sizes if not fused or s.name in names], key=sizes.__getitem__).name)
    # A product that reads its rows through a reshape may need much more of them than one step takes.
    steps = math.prod(ceil_div(var.size, step[var]) for var in root.axes)
    slid = {s for s in inner for var, moves in positions.items() if sliding(spans[s], box[var], moves)}
    for stage in (stage for stage in reversed(inner) if stage.name in names and stage not in slid):
        points = math.prod(min(span.size, var.size) for var, span in box_of(stage, spans[stage]).items())
        if any(span.start.terms for span in spans[stage]) and steps * points > _MOST_REPEATS * stage.size:
            raise Unfit(stage.name)
    has_next = tile.get(product.panel, 1) < product.panel.size or not packs
    root = replace(
        root,
        prefetches=is_streamed and not fused and has_next,
        prefetches_ahead=scans_far(root, [each.array for each in inner], machine),
    )
    free = replace(knobs, rows=None, vectors=None, unroll=None)
    boxes = [{var: span.size for var, span in box_of(stage, spans[stage]).items()} for stage in inner]
    inner = [blocked(with_even_rows(stage, box), box, machine, free) for stage, box in zip(inner, boxes)]
    return before, Tiling(root, tuple(inner), tile, {var: step[var] for var in root.axes})


def _is_bounded(copy: Sketch, product: Product) -> bool:
    """Whether the part of a copy that one step reads has a static size."""
    return all(var.extent.is_constant or var in product.stage.axes for var in copy.axes)


def _check_sliced(product: Product, inner: Sequence[Sketch], fused: Sequence[Sketch]) -> None:
    """Each fused stage must be computed once, a few rows at a time."""
    root = product.stage
    if product.row is None or not all(var.extent.is_constant for var in (product.panel, *root.reduced)):
        raise Unfit(fused[-1].name)
    sliced = [var for var in root.axes[:-1] if var is not product.panel]
    repeated = {stage.array for var in sliced for stage in tied(root, inner, var, share=0.005)}
    for stage in reversed(fused):
        if stage.array in repeated:
            raise Unfit(stage.name)


def _tall_step(
    product: Product, inner: Sequence[Sketch], step: Mapping[Var, int], room: int
) -> dict[Var, int]:
    """Several blocks of rows a step, while what they compute fits the room and little is computed twice."""
    root, row = product.stage, product.row
    assert row is not None
    block = root.block(row)
    box, positions = probe(root, step)
    spans = footprints(root, box, inner)
    moving = {
        s: each for s, each in spans.items() if any(positions.get(row) in span.start.vars for span in each)
    }
    most = max(room // max(sum(nbytes(moving).values()), 1), 1)
    heights = [min(many * block, row.size) for many in range(1, min(most, _MOST_BLOCKS_A_STEP) + 1)]
    return {row: min(heights, key=lambda tall: ceil_div(row.size, tall) * (ceil_div(tall, block) + 0.1))}


def _tiles(product: Product, batches: int, tasks: int, machine: Machine, knobs: Knobs) -> tuple[int, int]:
    """How many panels a task takes, and how many tasks there are."""
    root, panels = product.stage, product.panel.size
    width = root.axes[-1].size
    rows = root.size // (batches * panels * width)
    depth = product.panel_bytes / width
    packing = product.packed_columns is not None and not product.packed_columns.array.is_constant
    copy = cost(product.packed_rows.value) if product.packed_rows and not product.packed_rows.is_shared else 0
    row_byte = _PACKED_BYTE * copy + (_STREAMED_BYTE if rows * depth > machine.l2 / 2 else _STREAMED_BYTE / 8)

    def time(taken: int, row_tiles: int) -> float:
        each = rows / row_tiles * depth * (taken * width / root.array.itemsize + row_byte)
        each += taken * product.panel_bytes * (_PACKED_BYTE if packing else _STREAMED_BYTE)
        each += rows / row_tiles * _ROW_START
        each += packing * depth * _PART_LINES * _PACKED_BYTE
        count = batches * ceil_div(panels, taken) * row_tiles
        threads = min(tasks, machine.cores)
        # Both on one thread and on all, where a straggler costs part of a task.
        return each * (count + threads * (ceil_div(count, threads) + 0.1 * (threads > 1)))

    most = min(max(scratch_budget(machine) // product.panel_bytes, 1), panels)
    choices = [min(max(knobs.columns // width, 1), most)] if knobs.columns else range(1, most + 1)
    heights = [n for n in (1, 2, 3, 4, 6, 8, 16, 32, 64) if n == 1 or (n <= tasks and 6 * n <= rows)]
    taken, row_tiles = min(((t, n) for t in choices for n in heights), key=lambda pair: time(*pair))
    return taken, knobs.tasks or batches * ceil_div(panels, taken) * row_tiles
