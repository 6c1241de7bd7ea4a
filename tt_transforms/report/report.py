"""The report that `explain` returns."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

from ..drawing import Node, render
from ..driver.profiling import Profile
from ..toolchain import write_atomically
from . import figures, text, words
from .facts import Change, Group, Line, Match, Roof, Snapshot, Unfused

FORMAT_VERSION = 1
"""Of `Report.fields()`."""


@dataclass(frozen=True, repr=False)
class Report:
    """Print it, show it in Jupyter, or ask for its `fields()` or its `html()`."""

    program: str
    schedule: str
    target: str
    ops: tuple[Node, ...]
    lines: tuple[Line, ...]
    matches: tuple[Match, ...]
    matched: tuple[int, ...]
    """The ops that the schedule fused or rewrote."""
    groups: tuple[Group, ...]
    unfused: tuple[Unfused, ...]
    dispatches: Change
    bytes_moved: Change
    notes: tuple[str, ...]
    starter: str | None
    """With no schedule of the user's, `auto`'s choices as Python."""
    device_grid: tuple[int, int] | None
    roof: Roof | None
    estimated_us: float | None
    """The cost model's time for a whole call on Tensix. It is not a measurement."""
    _take_snapshots: Callable[[], Sequence[Snapshot]] = field(compare=False)
    profile: Profile | None = None

    @property
    def tags(self) -> dict[str, list[int]]:
        """For each tag, the ops that bear it."""
        found: dict[str, list[int]] = {}
        for op in self.ops:
            for tag in op.tags:
                found.setdefault(tag, []).append(op.position)
        return found

    @cached_property
    def snapshots(self) -> Sequence[Snapshot]:
        """The IR step by step. Each takes a run of the compiler, so they are made on first use."""
        return self._take_snapshots()

    def fields(self) -> dict[str, Any]:
        """What `--json` prints."""
        return {
            "format_version": FORMAT_VERSION,
            "program": self.program,
            "schedule": self.schedule,
            "target": self.target,
            "dispatches": asdict(self.dispatches),
            "bytes_moved": asdict(self.bytes_moved),
            "estimated_us": self.estimated_us,
            "matched": self.matched,
            **{
                name: list(map(asdict, getattr(self, name)))
                for name in ("matches", "groups", "unfused", "lines", "ops")
            },
            "tags": self.tags,
            "starter": self.starter,
            "notes": self.notes,
            **({"profile": self.profile.fields()} if self.profile else {}),
        }

    def html(self) -> str:
        """One page that needs no other file and no network."""
        return self._page("report.html")

    def save(self, file: str | os.PathLike[str]) -> None:
        """Write `html()` to a file."""
        write_atomically(file, self.html())

    def __str__(self) -> str:
        return "\n".join(map(text.printable, text.lines(self)))

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return self._page("report_body.html")

    def _page(self, template: str) -> str:
        return render(template, __package__, report=self, figures=figures, text=text, words=words)
