"""Compiling for a Tensix target: kernels, an IREE host module, and the report of a run."""

from dataclasses import replace
from functools import cache
from typing import Any

from ...errors import UsageError
from ...frontends.sources import bytecode
from ...program.work import flops, moved_bytes
from ..archive import Archive
from ..cpu.build import compile_module
from ..cpu.unscheduled import script_for_module, script_for_program
from ..job import Build, Job
from ..signature import Signature
from .accounting import describe_op, tiled_bytes
from .generation import Generation
from .runtime.card import Card
from .runtime.executor import Executor
from .runtime.function import Function
from .runtime.simulator import Simulator

# The error allowed, over the largest value. A chip's matrix unit keeps 10 bits of an f32 operand.
_BF16_TOLERANCE = 2e-2
_CHIP_TOLERANCES = {"f32": 1e-2, "bf16": 5e-2}
_BFP8_TOLERANCE = 5e-2
_LOFI_TOLERANCE = 1e-1
_OPS_SHOWN = 8


def build(job: Job) -> Build:
    if job.tt_python and job.device is None:
        raise UsageError(
            "a Python with the real TT-Lang runs kernels on a card: name that too, as in --device 0"
        )
    generation: Generation = job.target.generate(job.scheduled())
    generation.require_kernels()
    module = generation.host()
    host = compile_module(bytecode(module), job, script_for_module(module, job.program.name))
    card = None
    if job.device is not None:
        card = Card(job.tt_python, job.device, job.limits)
        card.require(generation.device)
    executor = Executor(generation, card or Simulator())

    @cache
    def for_cpu() -> Archive:
        return compile_module(job.program.source, job, script_for_program(job.program)).archive

    def load(signature: Signature, threads: int | None, driver: str | None) -> Function:
        return Function(host.archive, executor, for_cpu, signature, threads=threads, driver=driver)

    report = _Report(job, executor, card)
    return replace(
        host,
        load=load,
        runs_on=card.description
        if card
        else f"Tenstorrent's functional simulator ({generation.device.name})",
        timed=card is not None and not card.simulated,
        tolerance=report.tolerance,
        report=report.fields,
        summary=report.summary,
    )


class _Report:
    """The figures of a compiled program's latest call."""

    def __init__(self, job: Job, executor: Executor, card: Card | None) -> None:
        self.job, self.executor, self.card, self.generation = job, executor, card, executor.generation
        formats = {each.kernel.data_format for each in self.generation.kernels}
        self.data_format = "bf16" if "bf16" in formats else "f32"

    @property
    def tolerance(self) -> float | None:
        formats = {tensor.data_format for tensor in self.generation.tensors}
        fidelities = {each.kernel.options.fidelity for each in self.generation.kernels}
        if self.card and fidelities != {"HiFi4"}:
            return _LOFI_TOLERANCE if "LoFi" in fidelities else _CHIP_TOLERANCES["bf16"]
        if "bfp8_b" in formats:
            return _BFP8_TOLERANCE
        if self.card:
            return _CHIP_TOLERANCES["bf16" if "bf16" in formats else "f32"]
        return _BF16_TOLERANCE if "bf16" in formats else None

    def fields(self) -> dict[str, Any]:
        program, generation, tally = self.job.program, self.generation, self.executor.tally
        counted, host_ops = self.card is None, generation.host_ops
        kernels = [
            each.describe()
            | {
                "launches": tally.calls[each.name],
                "dram_bytes": tally.dram_bytes[each.name] if counted else None,
            }
            for each in generation.kernels
        ]
        ends = [value.type for value in (*program.inputs, *program.outputs) if value.type.is_tensor]
        compulsory = sum(
            tiled_bytes([n or 1 for n in end.shape], "bf16" if end.element == "bf16" else self.data_format)
            for end in ends
        )
        share = sum(map(flops, host_ops)) / max(sum(map(flops, program.ops)), 1)
        parts = generation.estimate(tally.calls)
        return {
            "dram_bytes": tally.dram_bytes.total() if counted else None,
            "layout_dram_bytes": tally.dram_bytes["layout"] if counted else None,
            "compulsory_dram_bytes": compulsory,
            "host_device_bytes": tally.uploaded + tally.downloaded,
            "constant_bytes": self.executor.constant_bytes,
            "l1_tensor_bytes": sum(each.bytes for each in generation.tensors if each.memory == "L1"),
            "host_flop_share": 1.0 if tally.was_redone else min(share, 1.0),
            "host_rearranged_bytes": tally.stacked_bytes + sum(map(moved_bytes, host_ops)),
            "host_ops": list(map(describe_op, host_ops)),
            "host_ops_between_kernels": list(map(describe_op, generation.ops_between_kernels)),
            "redone_on_cpu": tally.was_redone,
            "estimated_us": round(sum(parts.values()), 1),
            "estimated_us_parts": {name: round(us, 1) for name, us in parts.items()},
            "estimated_us_note": "an estimate from the cost model, for a whole warm call; not a measurement",
            "kernels": kernels,
        }

    def summary(self) -> list[str]:
        fields = self.fields()
        moved, least, host_ops = fields["dram_bytes"], fields["compulsory_dram_bytes"], fields["host_ops"]
        parts = ", ".join(f"{name} {us:,}" for name, us in fields["estimated_us_parts"].items() if us)
        lines = [
            f"kernels: {len(fields['kernels'])}",
            f"a warm call: estimated at {fields['estimated_us']:,} us (not measured): {parts}",
            f"between host and device: {fields['host_device_bytes']:,} bytes a call, "
            f"and {fields['constant_bytes']:,} of constants once",
        ]
        if moved and least:
            lines.append(f"DRAM traffic: {moved:,} bytes, {moved / least:.2f}x the compulsory {least:,}")
        lines.append(
            f"host: {fields['host_flop_share']:.1%} of the arithmetic, "
            f"and {fields['host_rearranged_bytes']:,} bytes rearranged"
        )
        lines += [f"  on the CPU: {op}" for op in host_ops[:_OPS_SHOWN]]
        if len(host_ops) > _OPS_SHOWN:
            lines.append(f"  and {len(host_ops) - _OPS_SHOWN} more ops, which --json lists")
        if fields["redone_on_cpu"]:
            lines.append("a kernel could have spread a NaN, so the CPU redid the whole call")
        return lines
