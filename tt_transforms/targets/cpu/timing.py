"""Timing several contenders side by side."""

import statistics
import time
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)

_BURST_SECONDS = 0.01
_LEAST_ROUNDS = 2


@dataclass(frozen=True)
class Timing:
    """Seconds for one call."""

    median: float
    least: float
    """On one thread this is CPU time, which other work on the machine hardly disturbs."""
    calls: int


def _wait_for_idle_threads() -> None:
    """Thread pools spin for a while after a call, on cores that the next contender needs."""
    for _ in range(100):
        before = time.process_time()
        time.sleep(0.005)
        if time.process_time() - before < 0.001:
            return


def race(calls: Mapping[Key, Callable[[], object]], threads: int, rounds: int) -> dict[Key, Timing]:
    """Let the contenders take turns, so that a slow spell of the machine falls on all alike.

    A turn is a burst of calls, of which only the first finds cold caches. A contender whose calls
    are so long that it has used five times its share stops early.
    """
    wall: dict[Key, list[float]] = {key: [] for key in calls}
    cpu: dict[Key, list[float]] = {key: [] for key in calls}
    for finished in range(rounds):
        for key, call in calls.items():
            if finished >= _LEAST_ROUNDS and sum(wall[key]) > 5 * rounds * _BURST_SECONDS:
                continue
            if threads > 1:
                _wait_for_idle_threads()
            if wall[key] and min(wall[key]) < _BURST_SECONDS:
                call()
            deadline = time.perf_counter() + _BURST_SECONDS
            while True:
                cpu_start, start = time.process_time(), time.perf_counter()
                call()
                end = time.perf_counter()
                cpu[key].append(time.process_time() - cpu_start)
                wall[key].append(end - start)
                if end > deadline:
                    break
    return {
        key: Timing(statistics.median(times), min(times + cpu[key] if threads == 1 else times), len(times))
        for key, times in wall.items()
    }
