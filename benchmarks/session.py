"""One run of the suite: compile each program once, then race it on each number of threads."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import ExitStack
from typing import Any, TypeVar

from benchmarks import compilation, measurement
from benchmarks.cache import payload_file
from benchmarks.compilation import Module, with_cost
from benchmarks.peers import iree
from benchmarks.results import OURS, STOCK_DEFAULT, Baseline, Outcome, Race
from benchmarks.suite import TRIVIAL, Case
from tt_transforms import Error

Answer = TypeVar("Answer")


class Session(ExitStack):
    """Thread pools are sized once in a process, so each number of threads has a worker process."""

    def __init__(
        self, thread_counts: Sequence[int], peers: Sequence[str], rounds: int, *, with_ours: bool, quick: bool
    ) -> None:
        super().__init__()
        self._peers, self._rounds, self._with_ours = peers, rounds, with_ours
        self._quick = quick
        self._workers = {threads: self._start(threads) for threads in thread_counts}

    def baselines(self) -> dict[str, Baseline]:
        trivial = compilation.scheduled(payload_file(TRIVIAL), "auto", {}) if self._with_ours else None
        return {
            str(threads): self._ask(threads, measurement.baseline, trivial, threads)
            for threads in self._workers
        }

    def run(self, case: Case) -> Outcome:
        outcome = Outcome(
            name=case.name,
            family=case.family.value,
            about=case.program.doc,
            kept_aside=case.kept_aside,
            costs={},
            failures=[],
            races={},
        )
        ours, payload = None, payload_file(case)
        if self._with_ours:
            ours = self._compile(outcome, OURS, compilation.scheduled, payload, case.schedule, case.knobs)
            if "iree" in self._peers and (
                stock := self._compile(outcome, STOCK_DEFAULT, compilation.stock, payload)
            ):
                iree.keep(case, iree.DEFAULT, lambda: stock.binary)
        for threads in self._workers:
            try:
                race = self._ask(
                    threads,
                    measurement.measure,
                    case.name,
                    ours,
                    self._peers,
                    threads,
                    self._rounds,
                    self._quick,
                )
            except BrokenExecutor:
                race = Race(entries={}, failures=["a contender crashed the process"])
            outcome["races"][str(threads)] = race
        return outcome

    def _compile(
        self, outcome: Outcome, who: str, build: Callable[..., Module], *arguments: Any
    ) -> Module | None:
        """Build a module, and note in the outcome what that cost or why it failed."""
        try:
            module, cost = with_cost(build, *arguments)
            cost["run_peak_bytes"] = self._ask(
                min(self._workers), measurement.peak_bytes, outcome["name"], module
            )
        except (Error, RuntimeError) as problem:
            outcome["failures"].append(f"{who}: {str(problem).splitlines()[0]}")
            return None
        outcome["costs"][who] = cost
        return module

    def _start(self, threads: int) -> ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        return self.enter_context(ProcessPoolExecutor(1, context, measurement.confine, (threads,)))

    def _ask(self, threads: int, question: Callable[..., Answer], *arguments: Any) -> Answer:
        try:
            return self._workers[threads].submit(question, *arguments).result()
        except BrokenExecutor:
            self._workers[threads] = self._start(threads)
            raise
