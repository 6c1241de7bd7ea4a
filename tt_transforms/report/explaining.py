"""`explain`: apply a schedule, and read what it produced."""

import functools
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from .. import recipes, scheduling
from ..driver import Options, Prepared, load_payload, prepare
from ..driver.applying import hurried
from ..driver.running import seeded_profile
from ..program import Program
from ..recipes.auto import plan as plan_for
from ..recipes.plan import Plan
from ..scheduling import Builder
from ..scheduling.printing import Printer
from ..targets.cpu.target import CpuTarget
from ..targets.tensix import cost
from ..targets.tensix.generation import Generation
from ..targets.tensix.target import TensixTarget
from ..toolchain import ChildError, stage
from . import history, reasons
from .facts import Change, Line, Match, Roof
from .groups import find_groups
from .marking import apply_marked, origin
from .report import Report
from .traffic import Traffic, dispatched
from .words import place

_DISPATCH_SECONDS = 15
_CPU_BYTES_A_CYCLE = 8


def explain(
    payload: Any, schedule: Any = None, *, profile: bool = False, **options: Unpack[Options]
) -> Report:
    """What a schedule does to a program. Nothing is compiled or run, unless to `profile` it on random inputs.

    It takes the arguments of `compile`. Print the report, show it in Jupyter, or `save` it as a page.
    """
    loaded = load_payload(payload, options.pop("examples", ()), options.pop("shapes", None))
    is_default = schedule is None and loaded.attached is None
    auto = _Auto() if is_default or schedule is recipes.auto or schedule == "auto" else None
    chosen = replace(scheduling.schedule(auto.run), name="auto") if auto else schedule
    prepared = prepare(loaded, chosen, **options)
    trace, target = prepared.trace, prepared.job.target
    is_tensix = isinstance(target, TensixTarget)
    # Each count waits on a child process of its own, so they overlap with the reading.
    with stage("reading the scheduled program"), ThreadPoolExecutor() as pool:
        counts = [pool.submit(dispatched, replace(prepared.job, script=None))]
        if not is_tensix:
            counts.append(pool.submit(dispatched, hurried(prepared, _DISPATCH_SECONDS).job))
        # The vectors that a CPU adds to each group would bury the schedule's own loops.
        is_buried = isinstance(target, CpuTarget) and trace and trace.groups
        program, scheduled = apply_marked(prepared.readable(plain=True) if is_buried else prepared)
        generation = target.generate(scheduled) if is_tensix else None
        if generation:
            host = Program(scheduled.module, generation.host_bytecode(), program.name)
            counts.append(pool.submit(dispatched, replace(prepared.job, program=host, script=None)))
        groups = find_groups(program, scheduled, trace, generation)
        changed = reasons.rewrites(program, scheduled)
    notes = _caveats(prepared, program)
    before, after = (
        _traffic(count, name, notes) for count, name in zip(counts, ("unscheduled", "scheduled"))
    )
    if after and (kernels := [group for group in groups if group.kernel]):
        after = Traffic(after.dispatches + len(kernels), after.bytes + sum(each.bytes for each in kernels))
    on_host = set(map(origin, generation.host_ops)) if generation else None
    lines = tuple(auto.lines) if auto else history.lines_of(trace.steps if trace else ())
    return Report(
        program=program.name,
        schedule=prepared.schedule.name,
        target=prepared.target_name,
        ops=program.nodes,
        lines=lines,
        matches=tuple(
            Match(str(m.query), place(m.at), tuple(m.positions)) for m in (trace.matches if trace else ())
        ),
        matched=tuple(
            sorted({*(n for group in groups for n in group.ops), *(op.position or 0 for op in changed)})
        ),
        groups=groups,
        unfused=tuple(reasons.unfused(program, groups, changed, auto.plan.left if auto else {}, on_host)),
        dispatches=Change(before.dispatches if before else None, after.dispatches if after else None),
        bytes_moved=Change(before.bytes if before else None, after.bytes if after else None),
        notes=tuple(notes),
        starter=auto.plan.source("schedule", auto.printed) if auto else None,
        device_grid=generation.device.grid if generation else None,
        roof=_roof(target, generation),
        estimated_us=round(sum(generation.estimate().values()), 1)
        if generation and generation.kernels
        else None,
        _take_snapshots=functools.partial(history.snapshots, prepared, lines),
        profile=seeded_profile(prepared) if profile else None,
    )


@dataclass
class _Auto:
    """`auto`, keeping its plan and which steps each choice took."""

    plan: Plan = field(default_factory=lambda: Plan(()))
    lines: list[Line] = field(default_factory=list)
    printed: list[list[str]] = field(default_factory=list)

    def run(self, s: Builder) -> None:
        assert s.program is not None
        self.plan = plan_for(s.program, s.target)
        self.lines, self.printed, printer = [], [], Printer()
        for choice in self.plan.choices:
            taken = len(s.steps)
            self.printed += Plan((choice,)).apply_and_print(s, printer)
            self.lines.append(Line(None, "; ".join(self.printed[-1]), tuple(map(str, s.steps[taken:]))))


def _traffic(count: Future[Traffic], subject: str, notes: list[str]) -> Traffic | None:
    """A program that IREE cannot compile is one that most needs explaining, so a failure is only noted."""
    try:
        return count.result()
    except ChildError as failure:
        notes.append(f"IREE forms no dispatches for the {subject} program: {failure.reason.splitlines()[0]}")
        return None


def _caveats(prepared: Prepared, program: Program) -> list[str]:
    steps = prepared.trace.steps if prepared.trace else ()
    notes = list(dict.fromkeys(f"{step.at}: {step}." for step in steps if step.is_skipped))
    if not prepared.is_checked:
        notes.append("The builder did not check this script, and explain does not check values: `run` does.")
    if prepared.trace and prepared.trace.lowering.kernels and isinstance(prepared.job.target, CpuTarget):
        notes += dict.fromkeys(
            f"The group of {group.root.node} is stock transform ops, and no generated kernel: {reason}."
            for group in prepared.trace.groups
            if (reason := prepared.trace.why_stock(group))
        )
    if not all(result.type.is_static for op in program.ops for result in op.results):
        notes.append("Byte and operation counts take each dynamic size as 1.")
    if prepared.target_name == "tt-hal":
        notes.append("Dispatches are those that stock IREE forms; the tt-iree plugin may form others.")
    return notes


def _roof(target: Any, generation: Generation | None) -> Roof | None:
    if generation and generation.kernels:
        device, data_format = generation.device, generation.kernels[0].kernel.data_format
        basis = f"{device.name}'s matrix units in {data_format} at HiFi4, and its nominal DRAM bandwidth"
        return Roof(cost.peak_flops(device, data_format) / 1e9, device.dram_gb_per_s, "ns", basis)
    if isinstance(target, CpuTarget):
        lanes = target.machine.lanes()
        basis = f"a nominal core with two {lanes}-lane FMA units and {_CPU_BYTES_A_CYCLE} bytes a cycle"
        return Roof(4 * lanes, _CPU_BYTES_A_CYCLE, "cycle", basis)
    return None
