"""One kernel, laid out for a device: its statements and buffers, their cost, and whether they fit."""

import contextlib
import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from ....errors import ScheduleError
from ....program import Value
from ..cost import Estimate, Work, estimate
from ..devices import TILE, TILE_BYTES, Device, tiles
from ..lowering.blocks import Node, Unsupported
from ..lowering.coordinates import Loop
from ..lowering.layout import Layout
from ..lowering.tiling import Split, Tiling, splits
from ..options import Options
from ..placement.distribution import Distribution, distributions
from .statements import (
    Buffer,
    Statement,
    Store,
    Wait,
    buffer_of,
    fetched,
    fused,
    share_buffers,
    statements,
    walk,
)

_TRANSCENDENTAL = frozenset(
    [
        *("exp", "exp2", "expm1", "log", "div", "recip", "sqrt", "rsqrt"),
        *("sin", "cos", "tan", "tanh", "asin", "acos", "atan"),
    ]
)
_WAIT_US = 0.05
"""Stands for the latency of one read, so that of two equal kernels the one with larger blocks wins."""

_SCALER_TILES = 2
"""The compiler adds a buffer of its own to each reduction."""


@dataclass(frozen=True, eq=False)
class Kernel:
    device: Device
    options: Options
    block: tuple[int, ...]
    """The shape of a block of the first result, in elements."""
    distribution: Distribution
    results: dict[Layout, Node]
    body: list[Statement]

    @property
    def data_format(self) -> str:
        return self.options.data_format or "f32"

    @cached_property
    def runs(self) -> list[tuple[Statement, int]]:
        return list(walk(self.body))

    @cached_property
    def buffers(self) -> list[Buffer]:
        return list(dict.fromkeys(filter(None, (buffer_of(each) for each, _ in self.runs))))

    @cached_property
    def inputs(self) -> list[Layout]:
        return list(dict.fromkeys(filter(None, (fetched(each) for each, _ in self.runs))))

    @property
    def operands(self) -> list[Value]:
        """The tensors of the program that it reads."""
        return list(dict.fromkeys(each.source for each in self.inputs if isinstance(each.source, Value)))

    @property
    def leaks_nan(self) -> bool:
        """Whether a NaN in its results may be of its own making."""
        return any(node.leaks_nan for node in self.results.values())

    def __str__(self) -> str:
        return (
            f"{_times(self.distribution.grid)} cores, blocks of {_times(self.block) or 1}, "
            f"{self.distribution.rounds} to a core, {self.l1_bytes:,} bytes of L1"
        )

    def multicast(self, layout: Layout) -> str:
        """The axes of the grid along which an input's blocks are multicast."""
        loops = [variable for variable in layout.variables if isinstance(variable, Loop)]
        return self.distribution.shared_along(loops) if self.options.multicast else ""

    def bytes_of(self, buffer: Buffer) -> int:
        return math.prod(buffer.shape) * buffer.count * TILE_BYTES[self.data_format]

    @cached_property
    def _reductions(self) -> int:
        stores = (each for each, _ in self.runs if isinstance(each, Store))
        return sum(node.kind.startswith("reduce_") for store in stores for node in fused(store, self.options))

    @cached_property
    def l1_bytes(self) -> int:
        scalers = self._reductions * _SCALER_TILES * TILE_BYTES[self.data_format]
        return sum(map(self.bytes_of, self.buffers)) + scalers

    @property
    def dram_bytes(self) -> int:
        """What its tensors occupy, as they are laid out."""
        elements = sum(math.prod(layout.shape) for layout in (*self.inputs, *self.results))
        return elements // TILE**2 * TILE_BYTES[self.data_format]

    @property
    def buffer_count(self) -> int:
        return len(self.buffers) + self._reductions

    @property
    def overflow(self) -> float:
        """How many times it fills L1, the circular buffers or DRAM, whichever is most; 0 if it fits."""
        chip = self.device.architecture
        worst = max(
            self.l1_bytes / chip.usable_l1_bytes,
            self.buffer_count / chip.circular_buffers,
            self.dram_bytes / self.device.dram_bytes,
        )
        return worst if worst > 1 else 0

    @cached_property
    def work(self) -> Work:
        counts: Counter[str] = Counter()
        grid = dict(zip("xy", self.distribution.grid))
        for statement, trips in self.runs:
            if isinstance(statement, Wait) and (layout := fetched(statement)):
                moved, axes = trips * math.prod(layout.block), self.multicast(layout)
                counts["read"] += moved * self.distribution.cores // math.prod(grid[axis] for axis in axes)
                counts["noc"] += moved * (2 if axes else 1)
                counts["overlapped"] += moved * (1 if statement.block.buffer.count > 1 else -1)
            elif isinstance(statement, Store):
                size = trips * math.prod(statement.buffer.shape)
                counts["written"] += size * self.distribution.cores if statement.buffer.tensor else 0
                counts["simple"] += size
                for node in fused(statement, self.options):
                    read = trips * math.prod(node.args[0].shape if node.args else node.shape)
                    if node.kind == "matmul":
                        counts["products"] += read * node.shape[1]
                    else:
                        costly = node.kind in _TRANSCENDENTAL
                        counts["costly" if costly else "simple"] += max(read, trips * math.prod(node.shape))
        tile_bytes = TILE_BYTES[self.data_format]
        return Work(
            tile_products=counts["products"],
            elementwise_tiles=counts["simple"],
            transcendental_tiles=counts["costly"],
            noc_bytes=counts["noc"] * tile_bytes,
            blocks=self.distribution.rounds,
            dram_read_bytes=counts["read"] * tile_bytes,
            dram_write_bytes=counts["written"] * tile_bytes,
            data_format=self.data_format,
            double_buffered=counts["overlapped"] > 0,
        )

    @cached_property
    def estimate(self) -> Estimate:
        return estimate(self.device, self.work)

    @cached_property
    def merit(self) -> tuple[float, float]:
        """Lower is better."""
        return self.overflow, expense([self])


def expense(kernels: Collection[Kernel]) -> float:
    """What kernels are chosen by: time, and traffic squared, as the host lays out and sends those tensors."""
    waits = sum(trips for kernel in kernels for each, trips in kernel.runs if isinstance(each, Wait))
    traffic = sum(kernel.work.dram_read_bytes + kernel.work.dram_write_bytes for kernel in kernels)
    return (sum(kernel.estimate.us for kernel in kernels) + waits * _WAIT_US) * traffic**2


def lay_out(tiling: Tiling, device: Device, options: Options, split: Split | None = None) -> Kernel:
    """The best kernel for a tiling, or the one for a given `split`. It may still overflow."""
    if options.data_format is None:
        values = [value for op in tiling.ops for value in (*op.operands, *op.results) if value.type.is_tensor]
        is_bf16 = {value.type.element for value in values} - {"i1"} == {"bf16"}
        options = replace(options, data_format="bf16" if is_bf16 else "f32")
    kernels = []
    for each in [split] if split else splits(tiling.parts[0].shape):
        loops, results = tiling.lower(each)
        for distribution in distributions(loops, options.grid or device.grid):
            body = statements(results, distribution, options)
            kernel = Kernel(device, options, tiling.parts[0].shape, distribution, results, body)
            if kernel.overflow:  # a last resort, as the reader then cannot run ahead
                # The compiler gives each pipe into a buffer a slot of its own, so one may have only one.
                share_buffers(body, of_inputs=True, kept=list(filter(kernel.multicast, kernel.inputs)))
                kernel = replace(kernel)
            kernels.append(kernel)
    return min(kernels, key=lambda kernel: kernel.merit)


def fit(tiling: Tiling, device: Device, options: Options) -> Kernel:
    """The kernel for a tiling, or a refusal with sizes that would fit."""
    kernel, chip = lay_out(tiling, device, options), device.architecture
    if kernel.buffer_count > chip.circular_buffers:
        raise ScheduleError(
            f"the kernel needs {kernel.buffer_count} circular buffers ({kernel.l1_bytes:,} bytes), "
            f"and a core of {device.name} has {chip.circular_buffers}",
            choices=[
                f"fuse fewer ops: it reads {len(kernel.inputs)} tensors, each through a buffer of its own"
            ],
        )
    if kernel.dram_bytes > device.dram_bytes:
        raise ScheduleError(
            f"laid out in blocks of {_times(kernel.block)}, its tensors take {kernel.dram_bytes:,} bytes "
            f"of DRAM, and {device.name} has {device.dram_bytes:,}"
        )
    if kernel.overflow:
        raise ScheduleError(
            f"blocks of {_times(kernel.block)} need {kernel.l1_bytes:,} bytes of L1, "
            f"and a core of {device.name} has {chip.usable_l1_bytes:,}",
            choices=[_smaller(tiling, kernel)],
        )
    return kernel


def _smaller(tiling: Tiling, kernel: Kernel) -> str:
    """Shrink whichever of the block's sizes and the reductions' step saves most, until the kernel fits."""
    facts = [op.structured for op in tiling.ops if op.structured]
    whole = max((math.prod(each.extents[d] or 1 for d in each.reductions) for each in facts), default=1)
    sizes = (*kernel.block, whole)
    while kernel.overflow:
        trials = {}
        for d, size in enumerate(sizes):
            # Two steps are buffered at once, so half a step would save nothing.
            part = size // (4 if d == len(kernel.block) else 2)
            if size > (TILE if d >= len(sizes) - 3 else 1):
                *block, depth = trial = (
                    *sizes[:d],
                    tiles(part) * TILE if size > TILE else part,
                    *sizes[d + 1 :],
                )
                with contextlib.suppress(Unsupported):
                    trials[trial] = lay_out(tiling.shrunk(block, depth), kernel.device, kernel.options)
        if not trials:
            return "fuse fewer ops"
        sizes, kernel = min(trials.items(), key=lambda trial: trial[1].l1_bytes)
    steps = f", with reductions tiled by {sizes[-1]}," if sizes[-1] < whole else ""
    return f"blocks of {_times(sizes[:-1])}{steps} would fit, in {kernel.l1_bytes:,} bytes"


def _times(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape))
