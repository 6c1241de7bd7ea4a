"""How good a candidate is: measured on a CPU, and estimated for Tensix."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import Any, Protocol

from ..driver import Prepared
from ..driver.checking import reference_for
from ..errors import MismatchError, ScheduleError
from ..targets.cpu.racing import Lap, Track, race_in_child
from ..targets.signature import Signature
from ..toolchain import Limits
from . import workers
from .workers import Payload

FINALISTS = 3

_TRIAL_ROUNDS = 4
_NEW_RIVAL = 1.5
"""A candidate that is this much faster than the rival takes its place."""
_FINAL_ROUNDS = (16, 24)
"""Two races. Their lengths differ so that an executor that remembers results, as Dask does, runs both."""
_LEAST_GAIN = 1.02
"""Smaller gains do not survive from one process to the next."""


@dataclass(frozen=True)
class Verdict:
    """Seconds for one call, of the starting schedule and of a candidate."""

    before: float
    after: float


class Judge(Protocol):
    method: str

    def restrict(self, limits: Limits) -> None:
        """Set the limits of the candidates from now on."""

    def submit(self, script: str) -> Future[Any]: ...

    def score(self, script: str, answer: Any) -> float:
        """The candidate's time over the starting schedule's, or an `Error` that rules it out."""

    def confirm(self, scripts: Sequence[str]) -> list[Verdict | None]:
        """For each finalist, its times if it is beyond doubt the faster."""

    def start_seconds(self) -> float: ...


class Stopwatch:
    """Each candidate races an earlier one in one process, so a busy machine slows both."""

    method = "measured"

    def __init__(self, prepared: Prepared, payload: Payload, executor: Executor, threads: int) -> None:
        entry = prepared.job.program.entry
        self._case = reference_for(prepared, entry).typical()
        self._payload, self._executor = payload, executor
        self._track = Track(Signature.of(entry), self._case.inputs, threads, payload.limits)
        self._fastest: dict[str, tuple[float, bytes]] = {}
        first = executor.submit(
            workers.build_and_race, payload, prepared.job.script or "", self._track, [], 2
        )
        [self._start] = first.result()
        self._check(self._start)
        self._rival = self._start.binary
        self._rivals = {self._rival: 1.0}
        """The score of each module that has been the rival. Racing a slow start would waste the time."""

    def restrict(self, limits: Limits) -> None:
        self._payload, self._track = (
            replace(self._payload, limits=limits),
            replace(self._track, limits=limits),
        )

    def submit(self, script: str) -> Future[list[Lap]]:
        return self._executor.submit(
            workers.build_and_race, self._payload, script, self._track, [self._rival], _TRIAL_ROUNDS
        )

    def score(self, script: str, answer: list[Lap]) -> float:
        lap, rival = answer
        self._check(lap)
        score = lap.timing.least / rival.timing.least * self._rivals[rival.binary]
        if score * _NEW_RIVAL < self._rivals[self._rival]:
            self._rival, self._rivals[lap.binary] = lap.binary, score
        # A module may hold a model's weights, so only those of likely finalists are kept.
        ranked = sorted({**self._fastest, script: (score, lap.binary)}.items(), key=lambda item: item[1][0])
        self._fastest = dict(ranked[:FINALISTS])
        return score

    def confirm(self, scripts: Sequence[str]) -> list[Verdict | None]:
        binaries = [self._start.binary, *map(self._binary, scripts)]
        races = [
            self._executor.submit(race_in_child, self._track, binaries, rounds).result()
            for rounds in _FINAL_ROUNDS
        ]
        starts, *finalists = zip(*races)
        return [verdict(starts, laps) for laps in finalists]

    def start_seconds(self) -> float:
        return self._start.timing.least

    def _binary(self, script: str) -> bytes:
        if script in self._fastest:
            return self._fastest[script][1]
        return self._executor.submit(workers.build, self._payload, script).result()

    def _check(self, lap: Lap) -> None:
        if not (difference := self._case.judge(lap.results)).matches:
            raise MismatchError(f"on {self._case.label}, {difference}")


def verdict(starts: Sequence[Lap], laps: Sequence[Lap]) -> Verdict | None:
    pairs = [(start.timing, lap.timing) for start, lap in zip(starts, laps)]
    if any(min(old.least / new.least, old.median / new.median) < _LEAST_GAIN for old, new in pairs):
        return None
    return Verdict(min(old.least for old, _ in pairs), min(new.least for _, new in pairs))


class CostModel:
    method = "estimated"

    def __init__(self, prepared: Prepared, payload: Payload, executor: Executor) -> None:
        self._payload, self._executor = payload, executor
        self._seconds, self._host_flops = self.submit(prepared.job.script or "").result()
        if not self._seconds:
            raise ScheduleError("no op becomes a Tensix kernel, so there is no estimate to improve")

    def restrict(self, limits: Limits) -> None:
        self._payload = replace(self._payload, limits=limits)

    def submit(self, script: str) -> Future[tuple[float, int]]:
        return self._executor.submit(workers.estimate, self._payload, script)

    def score(self, script: str, answer: tuple[float, int]) -> float:
        seconds, host_flops = answer
        if host_flops > self._host_flops:
            raise ScheduleError("it leaves more work to the host, which the cost model does not count")
        return seconds / self._seconds

    def confirm(self, scripts: Sequence[str]) -> list[Verdict | None]:
        estimates = [self.submit(script).result()[0] for script in scripts]
        return [Verdict(self._seconds, each) if each < self._seconds else None for each in estimates]

    def start_seconds(self) -> float:
        return self._seconds
