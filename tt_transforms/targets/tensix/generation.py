"""From a scheduled program to its kernels, and to the host module that calls them."""

import io
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from iree.compiler import ir
from iree.compiler.passmanager import PassManager

from ...errors import Error, Location
from ...program import Op, Program
from ...program.work import flops, moved_bytes
from .accounting import describe_op
from .devices import Device
from .lowering.tiling import read
from .options import Options
from .runtime.card import Card, Launch
from .ttlang.kernel import Kernel, fit
from .ttlang.source import buffer_names, source

MODULE = "tensix"
"""The runtime module from which the host module imports each kernel."""

FORMAT_VERSION = 1
"""Of kernels.json."""


@dataclass(frozen=True)
class Generated:
    name: str
    kernel: Kernel
    loop: Op
    """The `scf.forall` that it stands for."""

    @property
    def source(self) -> str:
        return source(self.kernel, self.name)

    def launch(self, *, multicast: bool = True) -> Launch:
        kernel = self.kernel
        if not multicast:
            kernel = replace(kernel, options=replace(kernel.options, multicast=False))
        inputs, outputs = ([each.shape for each in group] for group in (kernel.inputs, kernel.results))
        return Launch(self.name, source(kernel, self.name), inputs, outputs, kernel.data_format)

    def describe(self) -> dict[str, Any]:
        kernel = self.kernel
        return {
            "name": self.name,
            "step": self.loop.tags.get("tt.step"),
            "ops": [op.name for op in self.loop.walk() if flops(op)],
            "results": [str(result.type) for result in self.loop.results],
            "data_format": kernel.data_format,
            "grid": list(kernel.distribution.grid),
            "block": list(kernel.block),
            "blocks_per_core": kernel.distribution.rounds,
            "inputs": [list(layout.shape) for layout in kernel.inputs],
            "outputs": [list(layout.shape) for layout in kernel.results],
            "buffers": {name: kernel.bytes_of(buffer) for buffer, name in buffer_names(kernel).items()},
            "l1_bytes": kernel.l1_bytes,
            "estimated_us": round(kernel.estimate.us, 1),
            "estimate_bound_by": kernel.estimate.bound,
        }


@dataclass(frozen=True)
class Generation:
    """The kernels of a scheduled program, in the order of their loops."""

    scheduled: Program
    device: Device
    kernels: tuple[Generated, ...]

    @property
    def host_ops(self) -> list[Op]:
        """The ops outside every kernel that compute or rearrange something, and so become IREE dispatches."""
        live: set[Op] = set()
        reads = {each.loop: each.kernel.operands for each in self.kernels}
        inside = {op for each in self.kernels for op in each.loop.walk()}
        for op in reversed(self.scheduled.ops):
            if op not in inside and any(
                any(result in reads[loop] for loop in reads)
                or any(
                    user in live or (user not in inside and user.position is None) for user in result.users
                )
                for result in op.results
            ):
                live.add(op)
        return [op for op in self.scheduled.ops if op in live and (flops(op) or moved_bytes(op))]

    def host(self) -> ir.Module:
        """The scheduled program, with a call of `@tensix.NAME` in place of each kernel's loop."""
        copy = Program(ir.Module.parse(_bytecode(self.scheduled.module), ir.Context()))
        twins = dict(zip(self.scheduled.root.walk(), copy.root.walk()))
        values = {
            value: twin.ir
            for op, other in twins.items()
            for value, twin in zip((*op.results, *op.arguments), (*other.results, *other.arguments))
        }
        with copy.module.context:
            for op in copy.ops:  # IREE crashes on a sum of no terms, which leaves its init as it is
                if op.structured and 0 in op.structured.extents:
                    for result, init in zip(op.results, op.structured.inits):
                        result.ir.replace_all_uses_with(init.ir)
            for each in reversed(self.kernels):  # so that a call exists before its operands are replaced
                _call(f"{MODULE}.{each.name}", twins[each.loop], [values[v] for v in each.kernel.operands])
            PassManager.parse("builtin.module(canonicalize)").run(copy.module.operation)
        return copy.module

    def host_bytecode(self) -> bytes:
        return _bytecode(self.host())

    def check(self, tt_python: str | os.PathLike[str]) -> None:
        """Compile each kernel with the real TT-Lang compiler, in the Python that has it."""
        with Card(tt_python, device=None) as compiler:
            for each in self.kernels:
                compiler.check(each.launch())

    def summary(self, folder: Path) -> list[str]:
        """A line for each kernel's file, and for each op that stays on the host."""
        lines = [
            f"{folder / each.name}.py: {each.kernel}, estimated at {each.kernel.estimate.us:,.1f} us"
            for each in self.kernels
        ]
        return [*lines, *(f"{folder / 'host.mlir'}: {describe_op(op)}" for op in self.host_ops)]

    def files(self) -> dict[str, str]:
        """By file name: each kernel, the host module, and a list of the kernels with their sizes."""
        listing = {
            "format_version": FORMAT_VERSION,
            "target": self.device.name,
            "kernels": [each.describe() for each in self.kernels],
            "host_ops": list(map(describe_op, self.host_ops)),
        }
        sources = {f"{each.name}.py": each.source for each in self.kernels}
        return sources | {"host.mlir": str(self.host()), "kernels.json": json.dumps(listing, indent=2) + "\n"}


def generate(scheduled: Program, device: Device, lines: Mapping[int, Location | None]) -> Generation:
    """Make a kernel of each outermost `scf.forall`. `lines` has each step's Python line."""
    kernels: list[Generated] = []
    for loop in _outermost_loops(scheduled.root):
        try:
            options = Options.of(loop)
            options.check(device)
            kernels.append(Generated(f"kernel{len(kernels)}", fit(read(loop), device, options), loop))
        except Error as refusal:
            refusal.at = lines.get(loop.tags.get("tt.step", -1)) or loop.location
            raise
    return Generation(scheduled, device, tuple(kernels))


def _outermost_loops(parent: Op) -> Iterator[Op]:
    for op in parent.children:
        yield from [op] if op.name == "scf.forall" else _outermost_loops(op)


def _call(symbol: str, loop: Op, operands: list[ir.Value]) -> None:
    results, (dialect, _) = [result.type for result in loop.ir.results], loop.function.name.split(".")
    signature = ir.FunctionType.get([operand.type for operand in operands], results)
    attributes = {
        "sym_name": ir.StringAttr.get(symbol),
        "function_type": ir.TypeAttr.get(signature),
        "sym_visibility": ir.StringAttr.get("private"),
    }
    with loop.ir.location:
        ir.Operation.create(
            loop.function.name, attributes=attributes, regions=1, ip=ir.InsertionPoint(loop.function.ir)
        )
        callee = {"callee": ir.FlatSymbolRefAttr.get(symbol)}
        call = ir.Operation.create(
            f"{dialect}.call", results, operands, callee, ip=ir.InsertionPoint(loop.ir)
        )
    for old, new in zip(loop.ir.results, call.results):
        old.replace_all_uses_with(new)


def _bytecode(module: ir.Module) -> bytes:
    buffer = io.BytesIO()
    module.operation.write_bytecode(buffer)
    return buffer.getvalue()
