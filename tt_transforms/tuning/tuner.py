"""`tune`: from a payload and a schedule to a faster schedule."""

import math
import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, Future
from contextlib import suppress
from pathlib import Path
from typing import Any, Unpack

from .. import recipes
from ..driver import Options, Prepared, RawScript, prepare
from ..driver.preparing import trace_script
from ..errors import Error, UsageError, require_extra
from ..recipes.auto import auto, plan
from ..scheduling import Schedule
from ..targets.cpu.flags import for_this_machine
from ..targets.cpu.runtime import MOST_THREADS, choose_driver
from ..targets.tensix.devices import DEVICES
from .excerpts import can_excerpt, excerpt
from .judges import Verdict
from .opening import Opened, Setup, open_search
from .result import Tuned
from .search import digest
from .space import KnobSpace, PlanSpace, Setting, Space
from .steps import StepSpace
from .trials import default_database

_FINAL_COST = 3
"""The time kept for the last candidate and the final, in units of what the starting schedule took."""
_MANY_GROUPS, _FEWEST_GROUP_TRIALS = 3, 8
_GROUP_GAIN = 1.03
"""A group's best setting is kept only if it gains more than noise does."""


def tune(
    payload: Any,
    schedule: Any = None,
    *,
    budget: float = 60,
    trials: int | None = None,
    values: Mapping[str, Sequence[Any]] | None = None,
    steps: bool | None = None,
    threads: int | None = None,
    executor: Executor | None = None,
    parallel: int = 1,
    database: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Tuned:
    """Search a schedule's sizes and structure, or `auto`'s choices, for about `budget` seconds.

    `trials` also caps the candidates that are compiled. `values` lists what to try for a knob; without it,
    flags are flipped and sizes scaled, and knobs set in `knobs` stay. `steps=False` searches only the knobs,
    and `steps=True` every size in the steps in their place. An `executor` is given `parallel` candidates at
    a time. The same call resumes from the trials in `database`, by default in the user's cache.
    """
    began = time.monotonic()
    _check(budget, trials, parallel, threads, options)
    require_extra("optuna", "tune")
    prepared = prepare(payload, schedule, **options)
    if not isinstance(values, Mapping | None):
        raise UsageError(f"values must be a dictionary with a list for each knob, not {values!r}")
    space = _space(prepared, schedule, values or {}, options.get("knobs") or {}, steps)
    setup = Setup(
        Path(database or default_database()),
        executor or _InThisThread(),
        threads or min(os.cpu_count() or 1, MOST_THREADS),
        parallel,
    )
    with open_search(prepared, space, setup) as whole:
        deadline = began + budget - min(_FINAL_COST * whole.unit + 2, budget / 4)
        parts: list[Opened] = []
        if isinstance(space, PlanSpace) and _goes_by_groups(prepared, space):
            parts, found = _search_groups(prepared, space, setup, deadline, trials or math.inf)
            if space.changes(found):
                whole.search.attempt(found)
        else:
            whole.search.explore(deadline, trials or math.inf, parallel)
        setting, verdict = whole.search.winner() or (space.start, Verdict(*[whole.judge.start_seconds()] * 2))
    done = [(each.trials.done[: each.resumed], each.trials.done[each.resumed :]) for each in (whole, *parts)]
    earlier, new = ([trial for trials in each for trial in trials] for each in zip(*done))
    return Tuned(
        schedule=space.schedule(setting),
        python=space.python(setting),
        changes=space.changes(setting),
        started_from=prepared.schedule.name,
        seconds_before=verdict.before,
        seconds_after=verdict.after,
        method=whole.judge.method,
        trials=(*earlier, *new),
        resumed=len(earlier),
    )


def _goes_by_groups(prepared: Prepared, space: PlanSpace) -> bool:
    is_worth = prepared.target_name == "cpu" and len(space.samples) >= _MANY_GROUPS
    return is_worth and all(can_excerpt(prepared.job.program, ops) for ops in space.samples)


def _search_groups(
    prepared: Prepared, space: PlanSpace, setup: Setup, deadline: float, most_trials: float
) -> tuple[list[Opened], Setting]:
    """Search each group as a program of its own, the heaviest first. Returns the best of each together."""
    job, weights = prepared.job, dict(enumerate(space.weights))
    parts, found = [], dict(space.start)
    for group in sorted(weights, key=weights.__getitem__, reverse=True):
        if (left := deadline - (now := time.monotonic())) <= 0 or most_trials < 1:
            break
        share = left * weights[group] / sum(weights.values())
        del weights[group]
        own = prepare(excerpt(job.program, space.samples[group]), auto, flags=job.flags)
        own_space = PlanSpace(plan(own.job.program, job.target), own.job.program, job.target)
        if len(own_space.samples) != 1:
            continue
        with open_search(own, own_space, setup) as part:
            end = min(now + max(share, _FEWEST_GROUP_TRIALS * part.unit), deadline)
            most_trials -= part.search.explore(end, most_trials, setup.parallel)
            best = part.trials.ranked()[0]
        parts.append(part)
        if (best.score or 1) * _GROUP_GAIN < 1:
            renamed = {name.replace("group0", f"group{group}"): text for name, text in best.setting.items()}
            found |= {name: text for name, text in renamed.items() if name in found}
    return parts, found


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
    prepared: Prepared,
    spec: Any,
    values: Mapping[str, Sequence[Any]],
    fixed: Mapping[str, Any],
    steps: bool | None,
) -> Space:
    schedule, job = prepared.schedule, prepared.job
    if isinstance(schedule, RawScript):
        raise UsageError(f"{schedule.name} is a transform script, so it has no knobs to tune")
    if steps and values:
        raise UsageError("values are for knobs, so they cannot be given for a search of the steps")
    space: Space | None
    if schedule.function is auto.function and not (values or steps):
        space = PlanSpace(plan(job.program, job.target), job.program, job.target)
        lack = f"auto finds no group in {job.program.name}"
    elif steps or (steps is None and not (schedule.knobs or values)):
        if (space := _step_space(prepared, schedule, None)) is None:
            raise UsageError(f"the steps of {schedule.name} cannot be searched, as some are raw or its own")
        lack = f"{schedule.name} takes no step that has a size"
    else:
        space = knobs = KnobSpace(schedule, spec, values, fixed)
        # The knobs of a built-in recipe have its structure among them.
        is_recipe = getattr(schedule.function, "__module__", "").startswith(recipes.__name__)
        if steps is None and prepared.target_name == "cpu" and not (values or fixed or is_recipe):
            space = _step_space(prepared, schedule, knobs) or knobs
        lack = f"{schedule.name} has no knob that is a flag or a size and is not set; list the values to try"
    if not space.knobs:
        raise UsageError(f"there is nothing to tune: {lack}")
    return space


def _step_space(prepared: Prepared, schedule: Schedule, knobs: KnobSpace | None) -> StepSpace | None:
    """None if taking its public steps again does not give its script."""
    job = prepared.job
    with suppress(Error):
        space = StepSpace(schedule, job.program, job.target, knobs)
        if digest(trace_script(space.replayed(), "", job.program, job.target)[1]) == digest(job.script):
            return space
    return None


class _InThisThread(Executor):
    """Here Ctrl-C reaches the candidate, and stops its child process at once."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        try:
            future.set_result(function(*arguments, **keywords))
        except Error as problem:
            future.set_exception(problem)
        return future
