"""Winograd's stages as one kernel: a few tiles at a time, so that their transforms stay in cache."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from ...formula.indices import ceil_div
from ...targets.cpu.defaults.blocking import blocked, product_unroll, register_block
from ...targets.cpu.defaults.knobs import Knobs
from ...targets.cpu.defaults.sketch import Sketch
from ...targets.cpu.defaults.tasks import share_out, task_count
from ...targets.cpu.machine import Machine
from .tiling import Tiling

_FEWEST_TILES, _MOST_TILES = 6, 15


class Run(NamedTuple):
    """The tiles of one row that a step takes, and the register block of their products."""

    tiles: int
    tall: int
    width: int


def run_of(
    tiles: Sequence[int], places: int, channels: int, filters: int, machine: Machine, knobs: Knobs
) -> Run | None:
    """None where separate kernels are faster. `tiles` has their count along each axis, with a row's last."""
    tile_bytes, filter_bytes = 4 * places * (channels + filters), 4 * places * channels * filters
    transforms = math.prod(tiles) * tile_bytes
    # Each step reads all the filters, so those must be smaller than the transforms that it keeps in cache.
    if transforms <= max(machine.l2 // 2, filter_bytes):
        return None
    # A block one vector wide loads as often as it multiplies.
    wide = replace(knobs, vectors=knobs.vectors or (3 if filters % (2 * machine.lanes()) else 2))
    counts = range(_FEWEST_TILES, min(tiles[-1], machine.l2 // 2 // tile_bytes, _MOST_TILES) + 1)
    runs = [Run(n, *register_block(n, filters, machine.lanes(), machine, wide)) for n in counts]

    def multiplied(run: Run) -> int:
        """The tiles that a row's products compute, some of them twice."""
        return ceil_div(tiles[-1], run.tiles) * ceil_div(run.tiles, run.tall) * run.tall

    def time(run: Run) -> float:
        # With an even count, the places of the transforms fall in the same sets of the L1 cache.
        crowding = 0.02 * math.gcd(run.tiles, 8)
        return multiplied(run) + ceil_div(tiles[-1], run.tiles) * (1 + run.tiles * (0.5 + crowding))

    # Tiles that are computed twice pay only where the transforms would go far beyond the cache.
    most = tiles[-1] * (1.15 if transforms > 16 * machine.l2 else 1.1)
    fitting = [run for run in runs if filters % run.width == 0 and multiplied(run) <= most]
    return min(fitting, key=time, default=None)


def in_one_kernel(root: Sketch, earlier: Sequence[Sketch], machine: Machine, knobs: Knobs) -> Tiling | None:
    """If the root is the last of Winograd's stages, a kernel of it, the inputs and the products."""
    made = {stage.name: stage for stage in earlier}
    inputs, filters, sums = (made.get(f"{root.name} {part}") for part in ("inputs", "filters", "sums"))
    if not (root.picked and inputs and filters and sums and len(sums.axes) == 4):
        return None
    *outer, _ = (var for var in root.axes if var not in root.picked)
    u, v, tile, last = sums.axes
    (channel,), panel = sums.reduced, filters.axes[-1]
    run = run_of([var.size for var in outer], u.size * v.size, channel.size, last.size, machine, knobs)
    if run is None or run.width != panel.size:
        return None
    sums, panels, place = sums.subdivided(last, run.width)
    blocks = {tile: run.tall, place: run.width, channel: product_unroll(channel, knobs)}
    sums = replace(sums.reordered([panels, tile, place]), blocks=blocks, along=place)
    root, inputs = (
        blocked(each, {var: var.size for var in each.axes}, machine, knobs) for each in (root, inputs)
    )
    step = {var: 1 if var in outer else var.size for var in root.axes} | {outer[-1]: run.tiles}
    tasks = task_count([inputs, sums, root], machine, knobs)
    return Tiling(root, (inputs, sums), share_out(root, step, tasks), step)
