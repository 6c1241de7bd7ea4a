"""Facts about Tenstorrent's devices. docs/tensix-cost-model.md gives the source of each."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

from ...errors import UsageError

T = TypeVar("T")

TILE = 32
"""The side of a tile, in elements."""

TILE_BYTES = {"f32": 4096, "bf16": 2048, "bfp8_b": 1088, "bfp4_b": 576}
"""The block formats add one shared exponent byte for every 16 elements."""

PRODUCT_CYCLES = {"LoFi": 16, "HiFi2": 32, "HiFi3": 48, "HiFi4": 64}
"""Matrix-unit cycles for one 32x32x32 tile product."""

DST_BYTES = 32 * 1024
"""The registers that a core computes into."""


@dataclass(frozen=True)
class Architecture:
    """What every Tensix core of one chip generation has."""

    name: str
    clock_ghz: float
    l1_bytes: int
    usable_l1_bytes: int
    """What firmware leaves for a kernel's buffers."""
    code_bytes: int
    """The most that a kernel's binaries may take together."""
    first_mover_bytes: int
    """The most for the first of its two data-movement threads."""
    circular_buffers: int
    noc_bytes_per_cycle: int
    unpack_bytes_per_cycle: int
    """How fast operands move from L1 into the matrix unit."""


@dataclass(frozen=True)
class Device:
    """One chip of a card."""

    name: str
    architecture: Architecture
    grid: tuple[int, int]
    """Compute cores as (x, y): columns, then rows."""
    dram_bytes: int
    dram_gb_per_s: float

    @property
    def cores(self) -> int:
        return self.grid[0] * self.grid[1]


WORMHOLE = Architecture(
    name="wormhole",
    clock_ghz=1.0,
    l1_bytes=1_499_136,  # tt-metal, soc_descriptors/wormhole_b0_80_arch.yaml
    usable_l1_bytes=1_393_600,  # measured on a simulated chip
    code_bytes=70_656,
    first_mover_bytes=16_384,
    circular_buffers=32,
    noc_bytes_per_cycle=32,  # tt-isa-documentation, WormholeB0/TensixTile/L1.md
    unpack_bytes_per_cycle=64,  # the same page
)
BLACKHOLE = Architecture(
    name="blackhole",
    clock_ghz=1.35,
    l1_bytes=1_572_864,  # tt-metal, soc_descriptors/blackhole_140_arch.yaml
    usable_l1_bytes=1_461_504,  # measured on a simulated chip
    code_bytes=70_656,
    first_mover_bytes=70_656,
    circular_buffers=64,
    noc_bytes_per_cycle=64,
    unpack_bytes_per_cycle=128,  # inferred: published matmuls run faster than Wormhole's 64 would allow
)

# Grids are from tt-metal's core_descriptors: nebula_x1, nebula_x2 and Blackhole's 2xharvested.
DEVICES = {
    device.name: device
    for device in (
        Device("n150", WORMHOLE, grid=(8, 8), dram_bytes=12 * 2**30, dram_gb_per_s=288),
        Device("n300", WORMHOLE, grid=(8, 7), dram_bytes=12 * 2**30, dram_gb_per_s=288),
        Device("p100", BLACKHOLE, grid=(11, 10), dram_bytes=28 * 10**9, dram_gb_per_s=448),
        Device("p150", BLACKHOLE, grid=(11, 10), dram_bytes=32 * 10**9, dram_gb_per_s=512),
    )
}


def look_up(table: Mapping[str, T], name: str, what: str) -> T:
    """An entry of one of this module's tables, or an error that lists them."""
    if name not in table:
        raise UsageError(f"unknown {what} {name!r}", choices=table)
    return table[name]


def tiles(elements: int) -> int:
    """How many tiles cover one dimension."""
    return -(-elements // TILE)


def dst_tiles(data_format: str, *, full_sync: bool = False) -> int:
    """How many tiles DST holds. By default half of it is being packed while the other half computes."""
    held = DST_BYTES // TILE_BYTES["f32" if data_format == "f32" else "bf16"]
    return held if full_sync else held // 2
