"""The best kernel for a tiling, or a refusal that says what would fit."""

import contextlib
import math
from dataclasses import replace
from itertools import islice
from typing import Any

from ....errors import ScheduleError
from ....program import Value
from ..cost import rearranging_us
from ..devices import TILE, Device, dst_tiles, tiles
from ..lowering.blocks import Unsupported
from ..lowering.layout import Layout
from ..lowering.tiling import Split, Tiling, splits
from ..options import Options
from ..placement.addressing import Addressing, Residents
from ..placement.distribution import distributions
from ..placement.storage import tightest
from ..placement.views import leaf
from .kernel import Kernel, crosses, times
from .registers import without_fills
from .statements import (
    share_buffers,
    statements,
)

SHORTER_CODE: tuple[dict[str, Any], ...] = ({"dst": 8}, {"multicast": False}, {"dst": 8, "multicast": False})
"""Options that make a kernel's code shorter, the least costly first."""


def lay_out(
    tiling: Tiling, device: Device, options: Options, residents: Residents, split: Split | None = None
) -> Kernel:
    """The best kernel for a tiling, or the one for a given `split`. It may still overflow."""
    if options.data_format is None:
        values = [value for op in tiling.ops for value in (*op.operands, *op.results) if value.type.is_tensor]
        is_bf16 = {value.type.element for value in values if not value.type.element.startswith("i")} == {
            "bf16"
        }
        options = replace(options, data_format="bf16" if is_bf16 else "f32")
    kernels, parallel = [], [loop for loop in tiling.parallel if loop.size > 1]
    for each in [split] if split else splits(tiling.parts[0].shape):
        serial, blocks = tiling.lower(each)
        for exact in False, True:
            addressing = Addressing(residents, options.data_format or "f32", exact=exact)
            results = addressing.results(blocks)
            if options.dst > dst_tiles("f32"):  # the ones take a register
                results = without_fills(results)
            for distribution in distributions(parallel, options.grid or device.grid):
                body = statements(results, distribution, serial, options)
                kernel = Kernel(device, options, tiling.parts[0].shape, distribution, serial, results, body)
                if kernel.overflow:  # a last resort, as the reader then cannot run ahead
                    # The compiler gives each pipe into a buffer a slot of its own, so one may have only one.
                    share_buffers(body, of_inputs=True, kept=list(filter(kernel.multicast, kernel.reads)))
                kernels.append(replace(kernel, rearranging_us=_rearranging_us(kernel, residents)))
            if not addressing.adapts:
                break
    return min(kernels, key=lambda kernel: kernel.merit)


def _rearranging_us(kernel: Kernel, residents: Residents) -> float:
    total, held = 0.0, dict(residents.storages)
    for tensor in (*kernel.inputs, *kernel.outputs):
        value = tensor.source
        if isinstance(tensor, Layout):
            total += (
                0 if tensor.is_constant else rearranging_us(kernel.device, [], by_host=kernel.size_of(tensor))
            )
        elif isinstance(value, Value) and tensor.storage not in held.get(value, ()):
            shape = tuple(size or 0 for size in value.type.shape)
            if value in held or (crosses(tensor) and not tensor.storage.is_tight):
                source = held.get(value, [tightest(shape)])[0]
                view = tensor.storage.pack(source.unpack(leaf(None, source.matrix), shape))
                total += rearranging_us(
                    kernel.device, [*view.passes(kernel.data_format), 2 * kernel.size_of(tensor)]
                )
            held[value] = [*held.get(value, ()), tensor.storage]
    return total


def fit(tiling: Tiling, device: Device, options: Options, residents: Residents) -> Kernel:
    """The kernel for a tiling, or a refusal with sizes that would fit."""
    kernel, chip = lay_out(tiling, device, options, residents), device.architecture
    if kernel.buffer_count > chip.circular_buffers:
        raise ScheduleError(
            f"the kernel needs {kernel.buffer_count} circular buffers ({kernel.l1_bytes:,} bytes), "
            f"and a core of {device.name} has {chip.circular_buffers}",
            choices=[
                f"fuse fewer ops: it reads {len(kernel.inputs)} tensors, each through a buffer of its own"
            ],
        )
    if kernel.code_bytes > chip.code_bytes and kernel.l1_bytes <= chip.usable_l1_bytes:
        leaner = (
            ", ".join(f"{name}={value}" for name, value in changes.items())
            for changes in SHORTER_CODE
            if not lay_out(tiling, device, replace(options, **changes), residents).overflow
        )
        raise ScheduleError(
            f"the kernel's code would take about {kernel.code_bytes:,} bytes, "
            f"and a core of {device.name} loads at most {chip.code_bytes:,}",
            choices=["fuse fewer ops", *(f"{each} would fit" for each in islice(leaner, 1))],
        )
    if kernel.dram_bytes > device.dram_bytes:
        raise ScheduleError(
            f"laid out in blocks of {times(kernel.block)}, its tensors take {kernel.dram_bytes:,} bytes "
            f"of DRAM, and {device.name} has {device.dram_bytes:,}"
        )
    if kernel.overflow:
        raise ScheduleError(
            f"blocks of {times(kernel.block)} need {kernel.l1_bytes:,} bytes of L1, "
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
                    trials[trial] = lay_out(
                        tiling.shrunk(block, depth), kernel.device, kernel.options, Residents()
                    )
        if not trials:
            return "fuse fewer ops"
        sizes, kernel = min(trials.items(), key=lambda trial: trial[1].l1_bytes)
    steps = f", with reductions tiled by {sizes[-1]}," if sizes[-1] < whole else ""
    return f"blocks of {times(sizes[:-1])}{steps} would fit, in {kernel.l1_bytes:,} bytes"
