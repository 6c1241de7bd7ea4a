"""What a search found."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..scheduling import Schedule
from ..toolchain import write_atomically
from .trials import FORMAT_VERSION, Fate, Trial


@dataclass(frozen=True)
class Tuned:
    """The fastest schedule found, which is the starting one unless another is beyond doubt faster."""

    schedule: Schedule
    python: str = field(repr=False)
    """The source of a file that holds it."""
    changes: Mapping[str, Any]
    """The knobs that differ from the start."""
    started_from: str
    seconds_before: float
    seconds_after: float
    method: str
    """Whether those times are "measured" or "estimated"."""
    trials: Sequence[Trial] = field(repr=False)
    """Those of earlier runs first."""
    resumed: int
    """How many of the trials are from earlier runs."""

    @property
    def speedup(self) -> float:
        return self.seconds_before / self.seconds_after

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.python)

    def fields(self) -> dict[str, Any]:
        """For JSON."""
        return {
            "format_version": FORMAT_VERSION,
            "started_from": self.started_from,
            "method": self.method,
            "ms_before": self.seconds_before * 1e3,
            "ms_after": self.seconds_after * 1e3,
            "speedup": self.speedup,
            "changes": {name: repr(value) for name, value in self.changes.items()},
            "trials": {fate.name.lower(): sum(each.fate == fate for each in self.trials) for fate in Fate},
            "resumed": self.resumed,
            "python": self.python,
        }

    def __str__(self) -> str:
        before, after = (f"{seconds * 1e3:.4g} ms" for seconds in (self.seconds_before, self.seconds_after))
        if self.changes:
            changes = ", ".join(f"{name}={value!r}" for name, value in self.changes.items())
            lines = [
                f"{self.speedup:.2f}x as fast as {self.started_from}: {before} -> {after}, {self.method}",
                f"with {changes}",
            ]
        else:
            lines = [f"nothing beat {self.started_from}: {before}, {self.method}"]
        fates = ", ".join(
            f"{count} {fate}" for fate, count in Counter(each.fate for each in self.trials).items()
        )
        earlier = f", {self.resumed} from earlier runs" if self.resumed else ""
        lines.append(f"{len(self.trials)} trials{earlier}: {fates}")
        wrong = [each for each in self.trials if each.fate == Fate.WRONG]
        return "\n".join(
            [*lines, *(f"wrong values with {dict(each.setting)}: {each.reason}" for each in wrong[:1])]
        )
