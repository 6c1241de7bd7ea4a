"""Speed ratios from a run's results. Above 1, tt_transforms is the faster."""

import statistics
from collections.abc import Collection, Iterable
from typing import Literal

from benchmarks.results import OURS, RESIDENT, STOCK_DEFAULT, Outcome, Race

Statistic = Literal["median", "least"]


def fastest_peer(race: Race, statistic: Statistic, among: Collection[str] | None = None) -> str | None:
    peers = [
        who
        for who in race["entries"]
        if (who in among if among else who not in (OURS, RESIDENT, STOCK_DEFAULT))
    ]
    return min(peers, key=lambda who: race["entries"][who][statistic], default=None)


def speedup(race: Race, statistic: Statistic, among: Collection[str] | None = None) -> float | None:
    """Against the fastest peer, or the fastest of those named. None if either side has no time."""
    entries, peer = race["entries"], fastest_peer(race, statistic, among)
    return entries[peer][statistic] / entries[OURS][statistic] if peer and OURS in entries else None


def our_time(race: Race, statistic: Statistic, who: str = OURS) -> float | None:
    return race["entries"][who][statistic] if who in race["entries"] else None


def compile_ratio(outcome: Outcome) -> float | None:
    """Our compile time over stock IREE's, so here lower is better."""
    costs = outcome["costs"]
    if OURS not in costs or STOCK_DEFAULT not in costs:
        return None
    return costs[OURS]["compile_seconds"] / costs[STOCK_DEFAULT]["compile_seconds"]


def known(ratios: Iterable[float | None]) -> list[float]:
    return [ratio for ratio in ratios if ratio is not None]


def geometric_mean(ratios: Iterable[float | None]) -> float | None:
    return statistics.geometric_mean(values) if (values := known(ratios)) else None
