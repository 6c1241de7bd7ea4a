"""Where a call's time goes, group by group, and how near each is to the machine's limits."""

import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from ..errors import UsageError
from ..targets.cpu import limits
from ..targets.cpu.runtime import Kernel
from ..targets.cpu.threads import Usage
from ..targets.job import Build
from ..toolchain import stage
from .workloads import Workload

_FEWEST_RUNS, _MOST_RUNS = 10, 300
_ENOUGH_SECONDS = 0.5
_MOST_ROWS = 40

_Run = tuple[float, dict[str, Usage]]


@dataclass(frozen=True)
class GroupTime:
    """One group, or all the equal ones that share their code, in one call."""

    summary: str
    groups: list[list[int]]
    """The positions of each group's ops. There are none for a dispatch that IREE formed."""
    functions: list[str]
    ms: float
    share: float
    dispatches: int
    threads: float
    """How many threads were offered a dispatch, on average."""
    gflops: float | None = None
    gb_per_second: float | None = None
    of_arithmetic_limit: float | None = None
    of_bandwidth_limit: float | None = None

    @property
    def limit(self) -> str:
        if self.of_arithmetic_limit is None or self.of_bandwidth_limit is None:
            return ""
        part, name = max((self.of_arithmetic_limit, "arithmetic"), (self.of_bandwidth_limit, "bandwidth"))
        return f"{part:4.0%} of {name}"


@dataclass(frozen=True)
class Profile:
    """The medians of `runs` calls, with the slowest group first."""

    runs: int
    groups: tuple[GroupTime, ...]
    outside_ms: float
    """What a call spends outside its dispatches: in Python, IREE's VM, allocations, fills and copies."""
    peak_gflops: float

    @property
    def ms(self) -> float:
        return self.outside_ms + sum(group.ms for group in self.groups)

    def fields(self) -> dict[str, Any]:
        return {**asdict(self), "ms": self.ms}

    def table(self, most_rows: int | None = None) -> str:
        shown, rest = self.groups[:most_rows], self.groups[len(self.groups[:most_rows]) :]
        lines = [f"{'ms':>9} {'share':>6} {'runs':>4} {'GFLOP/s':>8} {'GB/s':>6}  {'limit':<19} group"]
        for group in shown:
            rates = [f"{rate or 0:.1f}" * (rate is not None) for rate in (group.gflops, group.gb_per_second)]
            lines.append(
                f"{group.ms:9.4f} {group.share:6.1%} {group.dispatches:4} {rates[0]:>8} {rates[1]:>6}  "
                f"{group.limit:<19} {group.summary}"
            )
        others = [(sum(group.ms for group in rest), f"{len(rest)} more groups")] if rest else []
        for ms, what in [*others, (self.outside_ms, "outside the dispatches")]:
            lines.append(f"{ms:9.4f} {ms / self.ms:6.1%} {'':41} {what}")
        total = f"in all, from {self.runs} calls; the f32 peak is {self.peak_gflops:.0f} GFLOP/s"
        return "\n".join([*lines, f"{self.ms:9.4f} {'':48} {total}"])

    def __str__(self) -> str:
        return self.table(_MOST_ROWS)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def profile_kernel(build: Build, kernel: Kernel, arguments: Sequence[Any]) -> Profile:
    """Time each dispatch in warm calls on these arguments, which are left as they are."""
    if build.runs_on != Build.runs_on or not kernel.times_dispatches:
        raise UsageError(
            'a profile needs the target "cpu" on Linux and x86-64, and a driver other than local-task'
        )
    arguments = kernel.with_own_updates(arguments)
    runs: list[_Run] = []
    with stage("profiling"):
        kernel(*arguments)
        enough = time.perf_counter() + _ENOUGH_SECONDS
        while len(runs) < _FEWEST_RUNS or (len(runs) < _MOST_RUNS and time.perf_counter() < enough):
            runs.append(kernel.timed(arguments))
        noted = [Workload(**each) for each in kernel.archive.manifest.get("workloads", ())]
        # The counts are in the sizes of the entry's arguments.
        if kernel.signature.name != kernel.archive.manifest.get("entry"):
            noted = [replace(each, counts=None) for each in noted]
        return _summarised(runs, noted, [each.shape for each in arguments], kernel.threads)


def _summarised(
    runs: Sequence[_Run], noted: Sequence[Workload], shapes: Sequence[Sequence[int]], threads: int | None
) -> Profile:
    known, ran = list(noted), runs[-1][1].keys()
    unnamed = ran - {function for each in known for function in each.functions}
    known += [Workload(f"stock ops: {name}", [], [name]) for name in sorted(unnamed)]
    all_weights = sum(counts[1] for each in known if (counts := each.counted(shapes)))
    groups = [
        _rated(_timed(each, _parts(each, known), runs), each.counted(shapes), all_weights, threads)
        for each in known
        if not ran.isdisjoint(each.functions)  # the others ran once, as the module loaded
    ]
    outside = 1e3 * statistics.median(
        whole - sum(each.seconds for each in used.values()) for whole, used in runs
    )
    total = outside + sum(group.ms for group in groups)
    ranked = sorted((replace(group, share=group.ms / total) for group in groups), key=lambda group: -group.ms)
    return Profile(len(runs), tuple(ranked), outside, limits.peak_flops(threads) / 1e9)


def _parts(workload: Workload, every: Sequence[Workload]) -> dict[str, float]:
    """The workload's part of each function's runs. Unlike groups may have one step in common."""
    return {
        name: len(workload.groups or [0])
        / sum(len(other.groups or [0]) for other in every if name in other.functions)
        for name in workload.functions
    }


def _timed(work: Workload, parts: Mapping[str, float], runs: Sequence[_Run]) -> GroupTime:
    usage = [[(used[name], part) for name, part in parts.items() if name in used] for _, used in runs]
    seconds = max(statistics.median(sum(used.seconds * part for used, part in run) for run in usage), 1e-9)
    dispatches = sum(used.dispatches * part for used, part in usage[-1])
    crew = sum(used.threads * part for used, part in usage[-1]) / dispatches
    ops = work.groups[0] if work.groups else []
    place = f"#{ops[0]}{f'-#{ops[-1]}' * (len(ops) > 1)} " if ops else ""
    more = f", and {len(work.groups) - 1} alike" if len(work.groups) > 1 else ""
    return GroupTime(
        f"{place}{work.summary}{more}", work.groups, work.functions, seconds * 1e3, 0, round(dispatches), crew
    )


def _rated(
    timed: GroupTime, counts: Sequence[int] | None, all_weights: int, threads: int | None
) -> GroupTime:
    if counts is None:
        return timed
    (flops, weights, others), seconds = counts, timed.ms / 1e3
    # Each call sweeps all the weights through the caches, but a group's other arrays may still be near.
    moving = others / limits.copy_bandwidth(others // len(timed.groups), threads)
    if weights:
        moving += weights / limits.read_bandwidth(all_weights, threads)
    return replace(
        timed,
        gflops=flops / seconds / 1e9,
        gb_per_second=(weights + others) / seconds / 1e9,
        of_arithmetic_limit=flops / limits.peak_flops(threads) / seconds,
        of_bandwidth_limit=moving / seconds,
    )
