"""Making a search ready: its stored trials, its judge, and the time of the schedule that it starts from."""

import hashlib
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..driver import Prepared
from ..toolchain import read_file, stage
from .judges import CostModel, Judge, Stopwatch
from .search import Search, digest
from .space import Space
from .trials import Trials
from .workers import Payload, describe_machine

_PATIENCE, _LEAST_PATIENCE_SECONDS = 5, 20
"""A candidate is given up after that many times the start's time, or that many seconds if more."""


@dataclass(frozen=True)
class Setup:
    database: Path
    executor: Executor
    threads: int
    parallel: int


@dataclass(frozen=True)
class Opened:
    search: Search
    judge: Judge
    trials: Trials
    resumed: int
    """How many of the trials are from earlier runs."""
    unit: float
    """The seconds that compiling and judging the starting schedule took."""


@contextmanager
def open_search(prepared: Prepared, space: Space, setup: Setup) -> Iterator[Opened]:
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
        "options": repr([job.flags, setup.threads if is_cpu else None]),
    }
    with closing(Trials(space, setup.database, key)) as kept:
        resumed = len(kept.done)
        with stage(f"judging {prepared.schedule.name}"):
            first = time.monotonic()
            judge: Judge = (
                Stopwatch(prepared, shipped, setup.executor, setup.threads)
                if is_cpu
                else CostModel(prepared, shipped, setup.executor)
            )
            unit = time.monotonic() - first
        if not prepared.has_time_limit:
            judge.restrict(replace(job.limits, seconds=max(_PATIENCE * unit, _LEAST_PATIENCE_SECONDS)))
        yield Opened(Search(prepared, space, kept, judge), judge, kept, resumed, unit)
