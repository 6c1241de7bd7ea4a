"""The loop that tries candidates, and the final between the best of them."""

import hashlib
import time
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any

from iree.compiler import ir

from ..driver import Prepared
from ..driver.compiling import build_job, verify_job
from ..driver.preparing import trace_script
from ..errors import Error, MismatchError, ToolError
from ..program.contexts import new_context
from ..toolchain import stage
from .judges import FINALISTS, Judge, Verdict
from .space import Setting, Space
from .trials import Fate, Trial, Trials
from .workers import WrongWorkerError


def digest(script: str | None) -> str:
    """Printed again, a script loses its locations, which say only where it was made."""
    return hashlib.sha256(str(ir.Module.parse(script or "", new_context())).encode()).hexdigest()


class Search:
    def __init__(self, prepared: Prepared, space: Space, trials: Trials, judge: Judge) -> None:
        self._prepared, self._space, self._trials, self._judge = prepared, space, trials, judge
        self._running: dict[Future[Any], tuple[Trial, str]] = {}
        if not trials.done:
            trials.record(Trial(space.start, Fate.SCORED, 1.0, digest(prepared.job.script)))
        self._digests = {each.digest for each in trials.done}

    def explore(self, deadline: float, most_trials: float, parallel: int) -> int:
        """Start candidates until the deadline, and wait for them. Returns how many there were."""
        started = 0
        try:
            while True:
                with stage(self._progress(deadline)):
                    may_start = len(self._running) < parallel and started < most_trials
                    if may_start and time.monotonic() < deadline and (setting := self._trials.propose()):
                        started += self._start(setting)
                    elif self._running:
                        wait(self._running, return_when=FIRST_COMPLETED)
                    else:
                        return started
                    for future in [each for each in self._running if each.done()]:
                        self._finish(future)
        finally:
            for future in self._running:
                future.cancel()

    def attempt(self, setting: Setting) -> None:
        """Try a setting that was found elsewhere."""
        if self._start(setting):
            self._finish(next(iter(self._running)))

    def winner(self) -> tuple[Setting, Verdict] | None:
        """The best score of a search is partly luck, so the finalists are judged afresh, and more fully."""
        settings = [each.setting for each in self._trials.ranked()[:FINALISTS] if (each.score or 1) < 1]
        if not settings:
            return None
        with stage("confirming the best"):
            finalists = [self._candidate(setting) for setting in settings]
            verdicts = self._judge.confirm([each.job.script or "" for each in finalists])
        confirmed = [(won, settings[n], finalists[n]) for n, won in enumerate(verdicts) if won]
        for verdict, setting, finalist in sorted(confirmed, key=lambda each: each[0].after / each[0].before):
            try:
                verify_job(finalist, build_job(finalist))
            except (MismatchError, ToolError) as problem:
                self._trials.record(_ruled_out(Trial(setting, Fate.SCORED), problem))
            else:
                return self._simplest(setting, digest(finalist.job.script)), verdict
        return None

    def _simplest(self, setting: Setting, wanted: str) -> Setting:
        """Without the changes that a later one made idle."""
        for name in self._space.changes(setting):
            simpler = {**setting, name: self._space.start[name]}
            with suppress(Error):
                if simpler != self._space.start and digest(self._candidate(simpler).job.script) == wanted:
                    setting = simpler
        return setting

    def _candidate(self, setting: Setting) -> Prepared:
        schedule, job = self._space.schedule(setting), self._prepared.job
        trace, script = trace_script(schedule, "", job.program, job.target)
        return replace(self._prepared, schedule=schedule, trace=trace).with_job(script=script, to_run=True)

    def _start(self, setting: Setting) -> bool:
        """Whether the candidate needs compiling."""
        trial = Trial(setting, Fate.UNCHANGED)
        try:
            script = self._candidate(setting).job.script or ""
        except Error as refusal:
            self._trials.record(_ruled_out(trial, refusal))
            return False
        trial = replace(trial, digest=digest(script))
        if trial.digest in self._digests:
            self._trials.record(trial)
            return False
        self._digests.add(trial.digest)
        self._running[self._judge.submit(script)] = trial, script
        return True

    def _finish(self, future: Future[Any]) -> None:
        trial, script = self._running.pop(future)
        try:
            trial = replace(trial, fate=Fate.SCORED, score=self._judge.score(script, future.result()))
        except WrongWorkerError:
            raise
        except BrokenExecutor as problem:
            raise ToolError(f"the executor has broken down; the trials so far are kept: {problem}") from None
        except Error as problem:
            trial = _ruled_out(trial, problem)
        self._trials.record(trial)

    def _progress(self, deadline: float) -> str:
        best = 1 / (self._trials.ranked()[0].score or 1)
        left = max(0, deadline - time.monotonic())
        return f"tuning, trial {len(self._trials.done) + 1}, best {best:.2f}x, {left:.0f} s left"


def _ruled_out(trial: Trial, problem: Error) -> Trial:
    fates = [(MismatchError, Fate.WRONG), (ToolError, Fate.FAILED), (Error, Fate.REFUSED)]
    fate = next(fate for kind, fate in fates if isinstance(problem, kind))
    return replace(trial, fate=fate, reason=problem.reason)
