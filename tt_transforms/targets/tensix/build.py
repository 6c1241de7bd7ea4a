"""Compiling for a Tensix target: kernels, an IREE host module, and the report of a run."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ...errors import UsageError
from ...program.work import flops, moved_bytes
from ..cpu.build import compile_module
from ..cpu.numerics.corrections import correcting_script
from ..job import Build, Job
from .accounting import describe_op, tiled_bytes
from .generation import Generation
from .runtime.card import Card
from .runtime.executor import Runtime, Tally

# The error allowed, over the largest value. A chip's matrix unit keeps 10 bits of an f32 operand.
_BF16_TOLERANCE = 2e-2
_CHIP_TOLERANCES = {"f32": 1e-2, "bf16": 5e-2}
_OPS_SHOWN = 8


def build(job: Job) -> Build:
    if job.tt_python and job.device is None:
        raise UsageError(
            "a Python with the real TT-Lang runs kernels on a card: name that too, as in --device 0"
        )
    generation: Generation = job.target.generate(job.scheduled())
    host = compile_module(generation.host_bytecode(), job, correcting_script(job.program))
    card = None
    if job.device is not None:
        card = Card(job.tt_python, job.device, job.limits)
        card.require(generation.device)
    session = _Session(job, Runtime(generation, card))
    return replace(
        host,
        modules=lambda _, device: [session.runtime.module(device)],
        runs_on=session.runs_on,
        timed=card is not None and not card.simulated,
        tolerance=session.tolerance,
        report=session.report,
        summary=session.summary,
        redo=session.finish_call,
    )


class _Session:
    """A compiled program's runtime, and the figures of its latest call."""

    def __init__(self, job: Job, runtime: Runtime) -> None:
        self.job, self.runtime, self.generation = job, runtime, runtime.generation
        self.latest = Tally()
        formats = {each.kernel.data_format for each in self.generation.kernels}
        self.data_format = "bf16" if "bf16" in formats else "f32"

    @property
    def runs_on(self) -> str:
        card, name = self.runtime.card, self.generation.device.name
        if not self.generation.kernels:
            return f"this CPU, since no op became a kernel for {name}"
        if card is None:
            return f"Tenstorrent's functional simulator ({name})"
        return f"{card.description}{', without multicast' if card.simulated else ''}"

    @property
    def tolerance(self) -> float | None:
        if self.runtime.card and self.generation.kernels:
            return _CHIP_TOLERANCES[self.data_format]
        return _BF16_TOLERANCE if self.data_format == "bf16" else None

    @cached_property
    def _for_cpu(self) -> bytes:
        return compile_module(self.job.program.source, self.job, correcting_script(self.job.program)).binary

    def finish_call(self) -> bytes | None:
        """If a kernel may have spread a NaN, the module with which to repeat the call on the CPU."""
        self.latest, self.runtime.tally = self.runtime.tally, Tally()
        if self.latest.failure:
            raise self.latest.failure
        return self._for_cpu if self.latest.nan_source else None

    def report(self) -> dict[str, Any]:
        program, tally, host_ops = self.job.program, self.latest, self.generation.host_ops
        counted = self.runtime.card is None
        kernels = [
            each.describe()
            | {
                "launches": tally.launches[each.name],
                "dram_bytes": tally.dram_bytes[each.name] if counted else None,
            }
            for each in self.generation.kernels
        ]
        ends = [value.type for value in (*program.inputs, *program.outputs) if value.type.is_tensor]
        compulsory = sum(
            tiled_bytes([n or 1 for n in end.shape], "bf16" if end.element == "bf16" else self.data_format)
            for end in ends
        )
        share = sum(map(flops, host_ops)) / max(sum(map(flops, program.ops)), 1)
        estimate = sum(
            each.kernel.estimate.us * tally.launches[each.name] for each in self.generation.kernels
        )
        return {
            "dram_bytes": tally.dram_bytes.total() if counted else None,
            "compulsory_dram_bytes": compulsory,
            "host_flop_share": 1.0 if tally.nan_source else min(share, 1.0),
            "host_rearranged_bytes": tally.rearranged_bytes + sum(map(moved_bytes, host_ops)),
            "host_ops": list(map(describe_op, host_ops)),
            "redone_on_cpu": tally.nan_source is not None,
            "estimated_us": round(estimate, 1),
            "estimated_us_note": "an estimate from the cost model, for the kernels alone; not a measurement",
            "kernels": kernels,
        }

    def summary(self) -> list[str]:
        fields = self.report()
        moved, least, host_ops = fields["dram_bytes"], fields["compulsory_dram_bytes"], fields["host_ops"]
        lines = [
            f"kernels: {len(fields['kernels'])}, estimated at {fields['estimated_us']:,} us (not measured)"
        ]
        if moved and least:
            lines.append(
                f"DRAM traffic: {moved:,} bytes traced, {moved / least:.2f}x the compulsory {least:,}"
            )
        lines.append(
            f"host: {fields['host_flop_share']:.1%} of the arithmetic, "
            f"and {fields['host_rearranged_bytes']:,} bytes rearranged"
        )
        lines += [f"  on the CPU: {op}" for op in host_ops[:_OPS_SHOWN]]
        if len(host_ops) > _OPS_SHOWN:
            lines.append(f"  and {len(host_ops) - _OPS_SHOWN} more ops, which --json lists")
        if self.latest.nan_source:
            lines.append(f"{self.latest.nan_source} could have spread a NaN, so the CPU redid the whole call")
        return lines
