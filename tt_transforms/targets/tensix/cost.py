"""Estimated run times of Tensix kernels, from compute, DRAM, NoC and launch.

`estimate` serves any kernel, given its `Work`. `estimate_matmul` describes a multicast matmul that way.
docs/tensix-cost-model.md has the model, its fit to published timings and its limits.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...errors import UsageError
from .devices import (
    DEVICES,
    PRODUCT_CYCLES,
    TILE,
    TILE_BYTES,
    Device,
    look_up,
    tiles,
)

DRAM_EFFICIENCY = 0.93
"""The share of the nominal bandwidth that a streaming kernel reaches."""

UNPACKED_TILES_PER_PRODUCT = 1.25
"""One operand is unpacked for every product; the other is held across a row of four in DST."""

TRANSCENDENTAL_CYCLES = 512
"""Assumed, not fitted: 32 passes of the 32-lane vector unit, at about 16 instructions each."""

SETUP_CYCLES = 400
"""Assumed: a cycle for each of the Tensix instructions that TT-Lang spends to start an expression."""

# These five are assumed too: no published timing covers them.
LAYOUT_EFFICIENCY = 0.5
"""The share of DRAM's bandwidth that a ttnn op reaches when it moves elements between tiles."""
PCIE_GB_PER_S = 24
"""Three quarters of PCIe 4.0 x16."""
TRANSFER_LATENCY_US = 10
HOST_GB_PER_S = 4
HOST_GFLOPS = 20

MATMUL_DEPTH = 8
"""Tiles of K that a multicast matmul holds at a time, for sizing its output block."""


@dataclass(frozen=True)
class Calibration:
    """An architecture's fitted constants."""

    launch_us: float
    compute_efficiency: float
    noc_efficiency: float
    drain_efficiency: float
    """The share of DRAM bandwidth reached when all cores write their last block at once."""


# Printed by `python -m benchmarks.tensix_cost.fit`; a test keeps the two the same.
CALIBRATIONS = {
    "wormhole": Calibration(7.5, compute_efficiency=0.8, noc_efficiency=0.69, drain_efficiency=0.27),
    "blackhole": Calibration(8.4, compute_efficiency=0.9, noc_efficiency=0.71, drain_efficiency=0.32),
}


@dataclass(frozen=True, kw_only=True)
class Work:
    """What one launch of a kernel does. DRAM bytes are the whole chip's; the rest is the busiest core's."""

    tile_products: float = 0
    elementwise_tiles: float = 0
    """Cheap operations on one tile each: add, multiply, max, broadcast, transpose, a reduction's step."""
    transcendental_tiles: float = 0
    """Costly operations on one tile each: exp, tanh, erf, reciprocal, square root."""
    expressions: float = 0
    """How often the core sets up its unpacker, math unit and packer for another expression."""
    noc_bytes: float = 0
    """Bytes through the core's busier NoC link. A block that it reads and then multicasts counts twice."""
    blocks: int = 1
    """Output blocks that the core makes in turn. Only the last one's write cannot hide behind compute."""
    dram_read_bytes: float = 0
    dram_write_bytes: float = 0
    data_format: str = "bf16"
    fidelity: str = "HiFi4"
    double_buffered: bool = True


@dataclass(frozen=True)
class Estimate:
    """An estimated time and its terms, in microseconds. Nothing here was measured."""

    us: float
    launch_us: float
    compute_us: float
    dram_us: float
    noc_us: float
    drain_us: float

    @property
    def bound(self) -> str:
        """The largest term: "launch", "compute", "dram" or "noc"."""
        terms = {
            "launch": self.launch_us,
            "compute": self.compute_us,
            "dram": self.dram_us + self.drain_us,
            "noc": self.noc_us,
        }
        return max(terms, key=terms.__getitem__)


def estimate(device: Device, work: Work, calibration: Calibration | None = None) -> Estimate:
    """The time of one kernel, whose operands are already on the device."""
    chip = device.architecture
    fitted = calibration or CALIBRATIONS[chip.name]
    cycles_per_us = chip.clock_ghz * 1e3
    dram_bytes_per_us = device.dram_gb_per_s * 1e3
    last_write = work.dram_write_bytes / work.blocks
    streamed = work.dram_read_bytes + work.dram_write_bytes - last_write

    compute = _compute_cycles(device, work) / (cycles_per_us * fitted.compute_efficiency)
    dram = streamed / (dram_bytes_per_us * DRAM_EFFICIENCY)
    noc = work.noc_bytes / (chip.noc_bytes_per_cycle * cycles_per_us * fitted.noc_efficiency)
    drain = last_write / (dram_bytes_per_us * fitted.drain_efficiency)
    transfer = max(dram, noc)
    steady = max(compute, transfer) if work.double_buffered else compute + transfer
    return Estimate(fitted.launch_us + steady + drain, fitted.launch_us, compute, dram, noc, drain)


def rearranging_us(device: Device, passes: Sequence[int], by_host: int = 0) -> float:
    """The time of ttnn's layout ops, each moving so many bytes, and of a tensor that the host lays out."""
    launch_us = CALIBRATIONS[device.architecture.name].launch_us
    on_device = sum(launch_us + moved / (device.dram_gb_per_s * 1e3 * LAYOUT_EFFICIENCY) for moved in passes)
    return on_device + (transfer_us(by_host) + host_us(by_host) if by_host else 0)


def transfer_us(size: int) -> float:
    """The time to copy so many bytes between host and card."""
    return TRANSFER_LATENCY_US + size / (PCIE_GB_PER_S * 1e3)


def host_us(moved: int, flops: int = 0) -> float:
    """The host's time to put so many bytes into tile order or out of it, and to compute."""
    return moved / (HOST_GB_PER_S * 1e3) + flops / (HOST_GFLOPS * 1e3)


def peak_flops(device: Device, data_format: str = "bf16", fidelity: str = "HiFi4") -> float:
    """The matrix units' limit, in floating-point operations a second."""
    product = Work(tile_products=1, data_format=data_format, fidelity=fidelity)
    return device.cores * 2 * TILE**3 * device.architecture.clock_ghz * 1e9 / _compute_cycles(device, product)


def estimate_matmul(
    device: str,
    m: int,
    k: int,
    n: int,
    *,
    data_format: str = "bf16",
    fidelity: str = "HiFi4",
    grid: tuple[int, int] | None = None,
    memory: tuple[str, str, str] = ("DRAM", "DRAM", "DRAM"),
    calibration: Calibration | None = None,
) -> Estimate:
    """The time of an m x k by k x n matmul, with its operands multicast along grid rows and columns.

    `grid` is (x, y), by default the device's. `memory` says where the left operand, the right operand and
    the result live: "DRAM" or "L1".
    """
    card = look_up(DEVICES, device, "device")
    columns, rows = grid or card.grid
    if min(m, k, n) < 1:
        raise UsageError(f"a matmul's sizes must be positive, not {m}, {k} and {n}")
    if not (1 <= columns <= card.grid[0] and 1 <= rows <= card.grid[1]):
        raise UsageError(f"a {columns}x{rows} grid does not fit {device}'s {card.grid[0]}x{card.grid[1]}")
    if len(memory) != 3:
        raise UsageError(f"memory names the place of the two operands and the result, not {memory!r}")
    left_dram, right_dram, out_dram = (look_up({"DRAM": 1, "L1": 0}, place, "memory") for place in memory)
    tile_bytes = look_up(TILE_BYTES, data_format, "data format")

    mt, kt, nt = tiles(m), tiles(k), tiles(n)
    height, width = math.ceil(mt / rows), math.ceil(nt / columns)
    down, across = _blocks(height, width, card.architecture.usable_l1_bytes // tile_bytes)
    # Each operand has a NoC of its own. One in DRAM crosses its sender's link twice: in, then out.
    link_tiles = kt * max(height * across * (1 + left_dram), width * down * (1 + right_dram))
    work = Work(
        tile_products=height * width * kt,
        noc_bytes=link_tiles * tile_bytes,
        blocks=down * across,
        dram_read_bytes=kt * (mt * across * left_dram + nt * down * right_dram) * tile_bytes,
        dram_write_bytes=mt * nt * out_dram * tile_bytes,
        data_format=data_format,
        fidelity=fidelity,
    )
    return estimate(card, work, calibration)


def _compute_cycles(device: Device, work: Work) -> float:
    unpack = look_up(TILE_BYTES, work.data_format, "data format") / device.architecture.unpack_bytes_per_cycle
    product = max(look_up(PRODUCT_CYCLES, work.fidelity, "fidelity"), UNPACKED_TILES_PER_PRODUCT * unpack)
    return (
        work.tile_products * product
        + work.elementwise_tiles * 2 * unpack
        + work.expressions * SETUP_CYCLES
        + work.transcendental_tiles * TRANSCENDENTAL_CYCLES
    )


def _blocks(height: int, width: int, l1_tiles: int) -> tuple[int, int]:
    """Into how many blocks, down and across, a core must cut its output for one block to fit in L1."""
    down = across = 1
    while True:
        h, w = math.ceil(height / down), math.ceil(width / across)
        # The block and its partial sums, and two buffers of each operand.
        if 2 * h * w + 2 * MATMUL_DEPTH * (h + w) <= l1_tiles:
            return down, across
        down, across = (down * 2, across) if h > w else (down, across * 2)
