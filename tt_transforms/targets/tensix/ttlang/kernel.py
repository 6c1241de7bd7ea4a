"""One kernel, laid out for a device: its statements and buffers, their cost, and whether they fit."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from ..cost import Estimate, Work, estimate, rearranging_us
from ..devices import TILE, TILE_BYTES, Device
from ..lowering.blocks import Node
from ..lowering.coordinates import Loop
from ..lowering.layout import Layout, Table
from ..options import Options
from ..placement.addressing import Access, Operand, Residents, Stored
from ..placement.distribution import Distribution
from .code_size import compute_bytes, reader_bytes
from .statements import (
    Buffer,
    Statement,
    Store,
    Wait,
    buffer_of,
    fetched,
    fused,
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

_UNHIDDEN_DRAM = 0.5
"""The estimate hides DRAM behind compute, which a chip never quite does; choices count this share again."""

REREAD = 1.2
"""A tensor of which so many times its size is read counts as read more than once."""

# A copy into L1 costs a launch, so it must save this share of a kernel's traffic, and so many bytes.
_WORTH_STAGING = 0.2
_LEAST_STAGED = 2**17

_SMALL_TABLE = 2**21
"""Bytes of a mask, band or shift that are expected to find room in L1."""

_SMALL_BLOCK = 16
"""Tiles of such a table that each core reads for itself, since a multicast takes much code."""

_SCALER_TILES = 2
"""The compiler adds a buffer of its own to each reduction."""


@dataclass(frozen=True, eq=False)
class Kernel:
    device: Device
    options: Options
    block: tuple[int, ...]
    """The shape of a block of the first result, in elements."""
    distribution: Distribution
    serial: tuple[Loop, ...]
    results: dict[Access, Node]
    body: list[Statement]
    rearranging_us: float = 0
    """To bring its inputs into the storages that it reads, and returned results out of those it writes."""
    in_l1: frozenset[Operand] | None = None
    """Its tensors that are not in DRAM, once the whole program has been placed."""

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
    def reads(self) -> list[Access]:
        return list(dict.fromkeys(filter(None, (fetched(each) for each, _ in self.runs))))

    @cached_property
    def inputs(self) -> list[Operand]:
        return list(dict.fromkeys(access.tensor for access in self.reads))

    @property
    def outputs(self) -> list[Operand]:
        return [access.tensor for access in self.results]

    @property
    def blocks_per_core(self) -> int:
        return self.distribution.rounds * math.prod(loop.size for loop in self.serial)

    @property
    def leaks_nan(self) -> bool:
        """Whether a NaN in its results may be of its own making."""
        return any(node.leaks_nan for node in self.results.values())

    def __str__(self) -> str:
        return (
            f"{times(self.distribution.grid)} cores, blocks of {times(self.block) or 1}, "
            f"{self.blocks_per_core} to a core, {self.l1_bytes:,} bytes of L1"
        )

    def multicast(self, access: Access) -> str:
        """The axes of the grid along which an input's blocks are multicast."""
        is_small = access.tensor.role in ("mask", "shift", "band") and math.prod(access.block) <= _SMALL_BLOCK
        return self.distribution.shared_along(access.loops) if self.options.multicast and not is_small else ""

    def leave(self, residents: Residents) -> None:
        """Note what is on the device once the kernel has run."""
        for tensor in (*self.inputs, *self.outputs):
            if isinstance(tensor, Stored):
                storages = residents.storages.setdefault(tensor.source, [])
                storages += [] if tensor.storage in storages else [tensor.storage]
        if self.leaks_nan:
            residents.leak(each.source for each in self.outputs if isinstance(each, Stored))

    def format_of(self, held: Operand | Buffer) -> str:
        return held.data_format or self.data_format

    def bytes_of(self, buffer: Buffer) -> int:
        return math.prod(buffer.shape) * buffer.count * TILE_BYTES[self.format_of(buffer)]

    def size_of(self, tensor: Operand) -> int:
        return math.prod(tensor.shape) // TILE**2 * TILE_BYTES[self.format_of(tensor)]

    def moved(self) -> Counter[Operand]:
        """The bytes that all the cores together read from each tensor, or write to it."""
        moved: Counter[Operand] = Counter()
        grid = dict(zip("xy", self.distribution.grid))
        for statement, trips in self.runs:
            if access := fetched(statement) or (isinstance(statement, Store) and statement.buffer.tensor):
                axes = "" if access in self.results else self.multicast(access)
                cores = self.distribution.cores // math.prod(grid[axis] for axis in axes)
                tile_bytes = TILE_BYTES[self.format_of(access.tensor)]
                moved[access.tensor] += trips * cores * math.prod(access.block) * tile_bytes
        return moved

    def worth_staging(self, earlier: Collection[object] = ()) -> list[Operand]:
        """The inputs that it reads too often from DRAM, if earlier kernels have read those sources."""
        moved = self.moved()
        sizes = {each: self.size_of(each) for each in moved if not isinstance(each.source, Table)}
        again = {
            each: moved[each] - sizes[each] * (each.source not in earlier)
            for each in self.inputs
            if each in sizes
        }
        again = {each: size for each, size in again.items() if size > (REREAD - 1) * sizes[each]}
        again = {each: size for each, size in again.items() if isinstance(each, Layout) or crosses(each)}
        return (
            list(again)
            if sum(again.values()) > max(_WORTH_STAGING * sum(sizes.values()), _LEAST_STAGED)
            else []
        )

    def _is_in_dram(self, tensor: Operand) -> bool:
        if self.in_l1 is not None:
            return tensor not in self.in_l1
        return not isinstance(tensor.source, Table) or self.size_of(tensor) > _SMALL_TABLE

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
        return sum(map(self.size_of, (*self.inputs, *self.outputs)))

    @property
    def buffer_count(self) -> int:
        return len(self.buffers) + self._reductions

    @cached_property
    def _reader_bytes(self) -> int:
        x, y = self.distribution.grid
        reads = filter(None, (fetched(each) for each, _ in self.runs))
        return reader_bytes({"": 0, "x": y, "y": x, "xy": 2}[self.multicast(access)] for access in reads)

    @property
    def has_long_reader(self) -> bool:
        return self._reader_bytes > self.device.architecture.first_mover_bytes

    @cached_property
    def code_bytes(self) -> int:
        """An estimate from above."""
        return self._reader_bytes + compute_bytes(
            (each for each, _ in self.runs if isinstance(each, Store)), self.options
        )

    @property
    def overflow(self) -> float:
        """How many times it fills its tightest budget: L1, circular buffers, code or DRAM; 0 if it fits."""
        chip = self.device.architecture
        worst = max(
            self.l1_bytes / chip.usable_l1_bytes,
            self.buffer_count / chip.circular_buffers,
            self.code_bytes / chip.code_bytes,
            self.dram_bytes / self.device.dram_bytes,
        )
        return worst if worst > 1 else 0

    @cached_property
    def work(self) -> Work:
        counts: Counter[str] = Counter()
        for statement, trips in self.runs:
            if isinstance(statement, Wait) and (access := fetched(statement)):
                moved = trips * self.bytes_of(buffer := statement.block.buffer) // buffer.count
                counts["noc"] += moved * (2 if self.multicast(access) else 1)
                counts["overlapped"] += moved * (1 if buffer.count > 1 else -1)
            elif isinstance(statement, Store):
                size = trips * math.prod(statement.buffer.shape)
                counts["simple"] += size
                counts["expressions"] += trips
                for node in fused(statement, self.options):
                    read = trips * math.prod(node.args[0].shape if node.args else node.shape)
                    if node.kind == "matmul":
                        counts["products"] += read * node.shape[1]
                    else:
                        costly = node.kind in _TRANSCENDENTAL
                        counts["costly" if costly else "simple"] += max(read, trips * math.prod(node.shape))
        for tensor, moved in self.moved().items():
            if self._is_in_dram(tensor):
                counts["written" if tensor.role == "out" else "read"] += moved
            elif tensor.role == "out":
                counts["noc"] += moved // self.distribution.cores
        return Work(
            tile_products=counts["products"],
            elementwise_tiles=counts["simple"],
            transcendental_tiles=counts["costly"],
            expressions=counts["expressions"],
            noc_bytes=counts["noc"],
            blocks=self.blocks_per_core,
            dram_read_bytes=counts["read"],
            dram_write_bytes=counts["written"],
            data_format=self.data_format,
            fidelity=self.options.fidelity,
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
    """What kernels are chosen by: their time, in microseconds."""
    waits = sum(trips for kernel in kernels for each, trips in kernel.runs if fetched(each))
    total = waits * _WAIT_US
    for kernel in kernels:
        copies = [kernel.size_of(each) for each in kernel.worth_staging() if isinstance(each, Stored)]
        # Stacking can repeat a weight many times, and it all has to be loaded and kept.
        stacked = sum(
            kernel.size_of(each) for each in kernel.inputs if isinstance(each, Layout) and each.role == "band"
        )
        total += stacked / (kernel.device.dram_gb_per_s * 1e3)
        total += kernel.estimate.us + _UNHIDDEN_DRAM * kernel.estimate.dram_us
        total += kernel.rearranging_us + rearranging_us(kernel.device, copies)
    return total


def crosses(tensor: Stored) -> bool:
    """Whether it is an argument or a result of the program."""
    if tensor.role == "out":
        return any(user.name.endswith((".return", ".export")) for user in tensor.source.users)
    return tensor.source.producer is None or tensor.source.producer.name.endswith(".import")


def times(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape))
