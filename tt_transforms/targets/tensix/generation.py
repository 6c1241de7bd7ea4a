"""From a scheduled program to its kernels, and to the host module that calls them."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from iree.compiler import ir

from ...errors import Error, Location, ScheduleError
from ...frontends.sources import bytecode
from ...program import Op, Program, Value
from ...program.work import flops, moved_bytes
from ..signature import Signature
from .accounting import describe_op
from .cost import host_us, rearranging_us, transfer_us
from .devices import TILE_BYTES, Device
from .export.host_ops import NotExported
from .export.model import model_files
from .host import host_module
from .lowering.layout import Layout
from .lowering.tiling import propose, read
from .options import Options
from .placement.addressing import Residents, Stored
from .placement.commands import Call, Command, Download, Launch, Rearrange, Tensor, Upload
from .placement.memory import allocate
from .placement.partition import Partition
from .placement.residence import Needs, Residence
from .placement.slots import Slot
from .runtime.card import Card
from .ttlang.fitting import fit
from .ttlang.kernel import REREAD, Kernel
from .ttlang.source import buffer_names, source

FORMAT_VERSION = 1
"""Of kernels.json."""


@dataclass(frozen=True)
class Generated:
    name: str
    kernel: Kernel
    loop: Op
    """The `scf.forall` that it stands for."""
    launch: Launch

    @cached_property
    def source(self) -> str:
        return source(self.kernel, self.name)

    def describe(self) -> dict[str, Any]:
        kernel = self.kernel
        return {
            "name": self.name,
            "step": self.loop.tags.get("tt.step"),
            "ops": [op.name for op in self.loop.walk() if flops(op)],
            "results": [str(result.type) for result in self.loop.results],
            "data_format": kernel.data_format,
            "fidelity": kernel.options.fidelity,
            "grid": list(kernel.distribution.grid),
            "block": list(kernel.block),
            "blocks_per_core": kernel.blocks_per_core,
            "inputs": [list(tensor.shape) for tensor in self.launch.inputs],
            "outputs": [list(tensor.shape) for tensor in self.launch.outputs],
            "buffers": {name: kernel.bytes_of(buffer) for buffer, name in buffer_names(kernel).items()},
            "l1_bytes": kernel.l1_bytes,
            "estimated_code_bytes": kernel.code_bytes,
            "estimated_us": round(kernel.estimate.us, 1),
            "estimate_bound_by": kernel.estimate.bound,
        }


@dataclass(frozen=True)
class Generation:
    """The kernels of a scheduled program in the order of their loops, and all that running them takes."""

    scheduled: Program
    device: Device
    kernels: tuple[Generated, ...]
    partition: Partition
    tensors: Sequence[Tensor]
    """What is allocated when the program loads."""
    constants: Sequence[Upload]
    """What is uploaded then."""
    calls: Sequence[Call]
    signature: Signature | None = None
    """Of the payload's entry, which model.py needs."""

    @property
    def commands(self) -> list[Command]:
        return [command for call in self.calls for command in call.commands]

    @property
    def host_ops(self) -> list[Op]:
        """The ops that compute or rearrange something on the host, and so become IREE dispatches."""
        live = self.partition.host_ops
        return [op for op in self.scheduled.ops if op in live and (flops(op) or moved_bytes(op))]

    @property
    def ops_between_kernels(self) -> list[Op]:
        """The host's ops that wait for one kernel, and that another waits for."""
        after, before = set(self.partition.downloads), {each for call in self.calls for each in call.operands}
        live = [op for op in self.partition.ops if op in self.partition.host_ops]
        waits = set()
        for op in live:
            if any(op in value.users for value in after):
                waits.add(op)
                after.update(op.results)
        needed: set[Op] = set()
        for op in reversed(live):
            if any(each in before or not needed.isdisjoint(each.users) for each in op.results):
                needed.add(op)
        return [op for op in self.host_ops if op in waits and op in needed]

    def require_kernels(self) -> None:
        """Refuse a program of which nothing would run on the device."""
        if self.kernels:
            return
        nothing = f"no op of {self.scheduled.name} becomes a kernel for {self.device.name}"
        ops = sorted(filter(flops, self.scheduled.ops), key=flops, reverse=True)
        if not ops:
            raise ScheduleError(
                f"{nothing}: it computes nothing, and only moves data", choices=["--target cpu"]
            )
        if not all(value.type.is_static for op in ops for value in op.results):
            raise ScheduleError(
                f"{nothing}: some sizes are open, and kernels need static shapes",
                choices=["fix them with --input FILE.npy for each argument, or with examples=[...]"],
            )
        try:
            tiling = propose(ops[:1], [1] * len(ops[0].results[0].type.shape), 0)
            tiling.lower(((), ()))
            reason, choices = (
                "the schedule gives it no loop",
                ["tile it, with parallel=True", "--schedule auto"],
            )
        except Error as refusal:
            reason, choices = refusal.reason, ["--target cpu"]
        raise ScheduleError(
            f"{nothing}: {reason}", at=ops[0].location, op=describe_op(ops[0]), choices=choices
        )

    def estimate(self, runs: Mapping[str, int] | None = None) -> dict[str, float]:
        """The parts of a warm call's time in microseconds, if each of `calls` runs so often, or once."""
        parts = dict.fromkeys(("kernels", "layout", "transfers", "host"), 0.0)
        kernels = {each.name: each.kernel for each in self.kernels}
        for call in self.calls:
            times = 1 if runs is None else runs.get(call.name, 0)
            for command in call.commands:
                if isinstance(command, Launch):
                    parts["kernels"] += times * kernels[command.kernel].estimate.us
                elif isinstance(command, Rearrange):
                    parts["layout"] += times * rearranging_us(self.device, command.passes)
                    parts["transfers"] += times * sum(map(transfer_us, command.uploads))
                elif isinstance(command.result if isinstance(command, Download) else command.slot, Slot):
                    parts["layout"] += times * rearranging_us(self.device, [2 * command.tensor.bytes])
                    if isinstance(command, Download) and command.leaks_nan:  # summed, to look for a NaN
                        parts["layout"] += times * rearranging_us(self.device, [command.tensor.bytes])
                        parts["transfers"] += times * transfer_us(TILE_BYTES[command.tensor.data_format])
                elif isinstance(command, Download) or not command.once:
                    parts["transfers"] += times * transfer_us(command.tensor.bytes)
                    parts["host"] += times * host_us(command.tensor.bytes)
        varying = [op for op in self.host_ops if not all(map(self.partition.is_constant, op.results))]
        parts["host"] += sum(
            host_us(sum(each.type.nbytes for each in op.results), flops(op)) for op in varying
        )
        return parts

    def host(self) -> ir.Module:
        """The scheduled program, with a call of `@tensix.NAME` in place of each kernel's loop."""
        return host_module(self.scheduled, self.partition, self.calls)

    def host_bytecode(self) -> bytes:
        return bytecode(self.host())

    def check(self, tt_python: str | os.PathLike[str]) -> None:
        """Compile each kernel with the real TT-Lang compiler, in the Python that has it."""
        with Card(tt_python, device=None) as compiler:
            for each in self.kernels:
                compiler.check(each.launch, each.source)

    def summary(self, folder: Path) -> list[str]:
        """A line for each kernel's file, and for each op that stays on the host."""
        lines = [
            f"{folder / each.name}.py: {each.kernel}, estimated at {each.kernel.estimate.us:,.1f} us"
            for each in self.kernels
        ]
        lines += [f"{folder / 'host.mlir'}: {describe_op(op)}" for op in self.host_ops]
        if isinstance(self._model, NotExported):
            return [*lines, f"There is no model.py: {self._model.reason}."]
        return [
            *lines,
            f"{folder / 'model.py'}: a call is estimated at {sum(self.estimate().values()):,.1f} us",
        ]

    @cached_property
    def _model(self) -> dict[str, str | bytes] | NotExported:
        try:
            return model_files(self, self.signature) if self.signature else {}
        except NotExported as refusal:
            return refusal

    def files(self) -> dict[str, str | bytes]:
        """By file name: each kernel, a list of them, the host module, and model.py with its weights."""
        listing = {
            "format_version": FORMAT_VERSION,
            "target": self.device.name,
            "kernels": [each.describe() for each in self.kernels],
            "host_ops": list(map(describe_op, self.host_ops)),
        }
        return {
            **{f"{each.name}.py": each.source for each in self.kernels},
            "host.mlir": self.host().operation.get_asm(),
            "kernels.json": json.dumps(listing, indent=2) + "\n",
            **({} if isinstance(self._model, NotExported) else self._model),
        }


def generate(scheduled: Program, device: Device, lines: Mapping[int, Location | None]) -> Generation:
    """Make a kernel of each outermost `scf.forall`. `lines` has each step's Python line."""
    fitted = _fit_kernels(scheduled, device, lines)
    partition = Partition(scheduled, {loop: _sources(kernel) for loop, kernel in fitted.items()})
    needs = {
        loop: Needs(kernel.reads, list(kernel.results), kernel.data_format, kernel.leaks_nan)
        for loop, kernel in fitted.items()
    }
    residence = Residence(partition, needs)
    launches = [each for call in residence.calls for each in call.commands if isinstance(each, Launch)]
    moved: Counter[Tensor] = Counter()
    staged: set[Tensor] = set()
    for kernel, launch in zip(fitted.values(), launches):
        tensors = dict(zip((*kernel.inputs, *kernel.outputs), (*launch.inputs, *launch.outputs)))
        for operand, size in kernel.moved().items():
            moved[tensors[operand]] += size
        staged.update(launch.inputs if kernel.options.stage else ())
    reread = {tensor for tensor in staged if moved[tensor] > REREAD * tensor.bytes}
    buffers = max((kernel.l1_bytes for kernel in fitted.values()), default=0)
    owners = allocate(device, residence.constants, residence.calls, moved, reread, buffers)
    if (needed := sum(each.bytes for each in owners if each.memory == "DRAM")) > device.dram_bytes:
        raise ScheduleError(
            f"the tensors take {needed:,} bytes of DRAM, and {device.name} has {device.dram_bytes:,}"
        )
    kernels = []
    for (loop, kernel), launch in zip(fitted.items(), launches):
        pairs = zip((*kernel.inputs, *kernel.outputs), (*launch.inputs, *launch.outputs))
        in_l1 = frozenset(operand for operand, tensor in pairs if tensor.owner.memory == "L1")
        kernels.append(Generated(launch.kernel, replace(kernel, in_l1=in_l1), loop, launch))
    return Generation(
        scheduled, device, tuple(kernels), partition, owners, residence.constants, residence.calls
    )


def _fit_kernels(
    scheduled: Program, device: Device, lines: Mapping[int, Location | None]
) -> dict[Op, Kernel]:
    """In order, so that each kernel reads its tensors as the ones before it left them, where that pays."""
    kernels: dict[Op, Kernel] = {}
    residents = Residents()
    for loop in _outermost_loops(scheduled.root):
        try:
            options = Options.of(loop)
            options.check(device)
            kernels[loop] = fit(read(loop, options.formats), device, options, residents)
        except Error as refusal:
            refusal.at = lines.get(loop.tags.get("tt.step", -1)) or loop.location
            raise
        kernels[loop].leave(residents)
    return kernels


def _sources(kernel: Kernel) -> tuple[list[Value], list[Value]]:
    stacked = [each.source for each in kernel.inputs if isinstance(each, Layout) and not each.is_constant]
    stored = [each.source for each in kernel.inputs if isinstance(each, Stored)]
    return stored, [each for each in stacked if isinstance(each, Value)]


def _outermost_loops(parent: Op) -> Iterator[Op]:
    for op in parent.children:
        yield from [op] if op.name == "scf.forall" else _outermost_loops(op)
