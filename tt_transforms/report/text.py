"""A report for the terminal."""

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from ..program.names import SLICE
from .facts import Change, Group, Kernel, Stage, Unfused
from .words import amount, numbers, shape

if TYPE_CHECKING:
    from .report import Report

_MOST_STEPS = 6


def lines(report: "Report") -> Iterator[str]:
    yield f"{report.program}, scheduled by {report.schedule} for {report.target}"
    yield from _table(totals(report).items())
    yield from (f"note: {note}" for note in report.notes)
    if report.starter is None:
        yield from _section("What matched", _matched(report))
    for number, group in enumerate(report.groups, 1):
        yield from _section(f"Group {number}: {numbers(group.ops)}: {group.summary}", _group(group))
    yield from _section("Not fused", _table((subject(report, each), each.reason) for each in report.unfused))
    if report.profile:
        yield from _section("Measured time", str(report.profile).splitlines())
    if report.starter is not None:
        yield from _section("Ops to match", _ops(report, range(len(report.ops))))
        yield from _section("Tags to match", _table((t, numbers(n)) for t, n in report.tags.items()), "none")
        yield from ["", "# The choices of auto, as a schedule to start from", *report.starter.splitlines()]


def printable(line: str) -> str:
    """Names come from the payload, and must not steer the terminal."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in line)


def totals(report: "Report") -> dict[str, str]:
    fused = len({op for group in report.groups for op in group.ops})
    ops = sum(op.kind != "fill" for op in report.ops)
    rows = {
        "groups": f"{len(report.groups)}, holding {fused} of {ops} ops",
        "dispatches": _change(report.dispatches, lambda count: "unknown" if count is None else str(count)),
        "bytes moved": _change(report.bytes_moved, amount),
    }
    if report.estimated_us is not None:
        rows["estimate"] = f"{report.estimated_us:,} us for a whole call (not measured)"
    return rows


def subject(report: "Report", unfused: Unfused) -> str:
    into = "" if unfused.consumer is None else f" into #{unfused.consumer}"
    return report.ops[unfused.op].label + into


def halo(stage: Stage) -> str:
    return ", ".join(f"{axis}+{size}" for axis, size in zip(stage.axes, stage.halo) if size)


def repeats(stage: Stage) -> str:
    return "" if stage.recomputation is None else f"{stage.recomputation:.2f}x"


def placement(kernel: Kernel) -> str:
    loads = [load for row in kernel.blocks for load in row]
    load = max(loads) if min(loads) == max(loads) else f"{min(loads)} to {max(loads)}"
    return f"{shape(kernel.grid)} cores in {kernel.data_format}, blocks a core: {load}"


def l1_use(kernel: Kernel) -> str:
    return f"{kernel.l1_bytes:,} of {kernel.l1_capacity:,} bytes ({kernel.l1_bytes / kernel.l1_capacity:.0%})"


def _change(change: Change, spell: Callable[[int | None], str]) -> str:
    return f"{spell(change.before)} unscheduled -> {spell(change.after)}"


def _matched(report: "Report") -> Iterator[str]:
    for match in report.matches:
        yield f"{match.query}: {numbers(match.ops) or 'no op'}"
    yield from _ops(report, report.matched)
    for line in report.lines:
        yield f"{line.at}: {line.code}"
        yield from (f"  {step}" for step in line.steps[:_MOST_STEPS])
        if len(line.steps) > _MOST_STEPS:
            yield f"  and {len(line.steps) - _MOST_STEPS} more steps"


def _ops(report: "Report", positions: Iterable[int]) -> Iterator[str]:
    """A stencil has many slices for each op that computes, so they are left out like fills."""
    every = map(report.ops.__getitem__, positions)
    ops = (op for op in every if op.kind != "fill" and op.name != SLICE)
    return _table(
        (f"#{op.position}", op.name, op.kind, op.type, " ".join(op.axes), ", ".join(op.tags)) for op in ops
    )


def _group(group: Group) -> Iterator[str]:
    yield from group.loops
    if any(any(stage.halo) or stage.recomputation not in (None, 1) for stage in group.stages):
        rows = [(each.label, shape(each.tile), halo(each), repeats(each)) for each in group.stages]
        yield from _table([("one tile needs", "size", "halo", "work"), *rows])
    yield f"moves {amount(group.bytes)}; op by op, at least {amount(group.unfused_bytes)}"
    if kernel := group.kernel:
        yield f"{kernel.name}: {placement(kernel)}; L1: {l1_use(kernel)}"
        yield f"estimate: {kernel.estimated_us:,} us, bound by {kernel.bound}"


def _section(heading: str, body: Iterable[str], empty: str = "nothing") -> Iterator[str]:
    yield from ["", heading]
    yield from (f"  {line}" for line in list(body) or [empty])


def _table(rows: Iterable[tuple[str, ...]]) -> Iterator[str]:
    cells = list(rows)
    widths = [max(map(len, column)) for column in zip(*cells)]
    return ("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
