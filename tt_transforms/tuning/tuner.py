"""`tune`: from a payload and a schedule to a faster schedule."""

import hashlib
import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

from ..driver import Options, Prepared, RawScript, prepare
from ..errors import Error, UsageError, require_extra
from ..recipes.auto import auto, plan
from ..targets.cpu.flags import for_this_machine
from ..targets.cpu.runtime import MOST_THREADS, choose_driver
from ..targets.tensix.devices import DEVICES
from ..toolchain import read_file, stage
from .judges import CostModel, Judge, Stopwatch, Verdict
from .result import Tuned
from .search import Search, digest
from .space import KnobSpace, PlanSpace, Space
from .trials import Trials, default_database
from .workers import Payload, describe_machine

_FINAL_COST = 3
"""The time kept for the last candidate and the final, in units of what the starting schedule took."""
_PATIENCE, _LEAST_PATIENCE_SECONDS = 5, 20
"""A candidate is given up after that many of those units, or that many seconds if more."""


def tune(
    payload: Any,
    schedule: Any = None,
    *,
    budget: float = 60,
    trials: int | None = None,
    values: Mapping[str, Sequence[Any]] | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    parallel: int = 1,
    database: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Tuned:
    """Search a schedule's knobs, or `auto`'s choices for each group, for about `budget` seconds.

    `trials` also caps the candidates that are compiled. `values` lists what to try for a knob; without it,
    flags are flipped and sizes scaled, and knobs set in `knobs` stay. An `executor` is given `parallel`
    candidates at a time. The same call resumes from the trials in `database`, by default in the user's cache.
    """
    began = time.monotonic()
    _check(budget, trials, parallel, threads, options)
    require_extra("optuna", "tune")
    prepared = prepare(payload, schedule, **options)
    if not isinstance(values, Mapping | None):
        raise UsageError(f"values must be a dictionary with a list for each knob, not {values!r}")
    space = _space(prepared, schedule, values or {}, options.get("knobs") or {})
    threads = threads or min(os.cpu_count() or 1, MOST_THREADS)
    job, is_cpu = prepared.job, prepared.target_name == "cpu"
    source = job.program.source if isinstance(job.program.source, bytes) else read_file(job.program.source)
    machine = describe_machine(prepared.target_name)
    shipped = Payload(source, job.program.name, prepared.target_name, job.flags, job.limits, machine)
    # Neither locations nor the values of weights change which schedule is fastest.
    outline = job.program.module.operation.get_asm(
        binary=True, large_elements_limit=256, large_resource_limit=0
    )
    key = {
        "program": hashlib.sha256(outline).hexdigest(),
        "script": digest(job.script),
        "machine": machine,
        "options": repr([job.flags, threads if is_cpu else None]),
    }
    with closing(Trials(space, Path(database or default_database()), key)) as kept:
        resumed, executor = len(kept.done), executor or _InThisThread()
        with stage(f"judging {prepared.schedule.name}"):
            first = time.monotonic()
            judge: Judge = (
                Stopwatch(prepared, shipped, executor, threads)
                if is_cpu
                else CostModel(prepared, shipped, executor)
            )
            unit = time.monotonic() - first
        if not prepared.has_time_limit:
            judge.restrict(replace(job.limits, seconds=max(_PATIENCE * unit, _LEAST_PATIENCE_SECONDS)))
        search = Search(prepared, space, kept, judge)
        search.explore(began + budget - min(_FINAL_COST * unit + 2, budget / 4), trials or math.inf, parallel)
        setting, verdict = search.winner() or (space.start, Verdict(*[judge.start_seconds()] * 2))
    return Tuned(
        schedule=space.schedule(setting),
        python=space.python(setting),
        changes=space.changes(setting),
        started_from=prepared.schedule.name,
        seconds_before=verdict.before,
        seconds_after=verdict.after,
        method=judge.method,
        trials=tuple(kept.done),
        resumed=resumed,
    )


def _check(budget: float, trials: int | None, parallel: int, threads: int | None, options: Options) -> None:
    choose_driver(threads)
    if not (isinstance(budget, int | float) and 0 < budget < math.inf):
        raise UsageError(f"the budget must be a positive number of seconds, not {budget!r}")
    for name, count in {"trials": 1 if trials is None else trials, "parallel": parallel}.items():
        if not (isinstance(count, int) and count > 0):
            raise UsageError(f"{name} must be a positive whole number, not {count!r}")
    if (target := options.get("target", "cpu")) not in (tunable := ["cpu", *DEVICES]):
        raise UsageError(f"there is no way to time or estimate the target {target!r}", choices=tunable)
    flags = tuple(options.get("flags", ()))
    if options.get("iree_compile") or (target == "cpu" and for_this_machine(flags) != flags):
        raise UsageError(
            "candidates are timed on this CPU, so they must be built for it by the installed compiler"
        )


def _space(
    prepared: Prepared, spec: Any, values: Mapping[str, Sequence[Any]], fixed: Mapping[str, Any]
) -> Space:
    schedule, job = prepared.schedule, prepared.job
    if isinstance(schedule, RawScript):
        raise UsageError(f"{schedule.name} is a transform script, so it has no knobs to tune")
    if schedule.function is auto.function and not values:
        space: Space = PlanSpace(plan(job.program, job.target), job.program, job.target)
        lack = f"auto finds no group in {job.program.name}"
    else:
        space = KnobSpace(schedule, spec, values, fixed)
        lack = f"{schedule.name} has no knob that is a flag or a size and is not set; list the values to try"
    if not space.knobs:
        raise UsageError(f"there is nothing to tune: {lack}")
    return space


class _InThisThread(Executor):
    """Here Ctrl-C reaches the candidate, and stops its child process at once."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **keywords))
        except Error as problem:
            future.set_exception(problem)
        return future
