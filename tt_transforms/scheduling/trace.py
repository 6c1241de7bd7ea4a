"""The steps that a schedule took, and the script that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ..errors import Error, Location
from ..program import Program
from .emission.main import write_script
from .model import Draft, Group
from .primitives.fusion import settle_results
from .primitives.loops import require_orders_used
from .primitives.placement import require_fit
from .target import Target


@dataclass(frozen=True)
class Step:
    """One primitive with its arguments, which name ops and loops by number."""

    name: str
    summary: str
    at: Location | None
    """The line of Python that took it."""
    primitive: Callable[..., Any] = field(repr=False)
    arguments: tuple[Any, ...] = field(repr=False)

    def apply(self, draft: Draft, number: int) -> Any:
        draft.step = (number, self.name, self.at)
        try:
            return draft.take(self.primitive, self.arguments)
        except Error as error:
            error.at = error.at or self.at
            raise

    def __str__(self) -> str:
        return f"{self.name} {self.summary}".strip()


@dataclass(frozen=True)
class Match:
    """What one call of `match` found in the payload."""

    query: str
    at: Location | None
    positions: tuple[int, ...]


def replay(steps: Sequence[Step], program: Program | None, target: Target) -> Draft:
    draft = Draft(program, target)
    for number, step in enumerate(steps):
        step.apply(draft, number)
    return draft


@dataclass(frozen=True)
class Trace:
    steps: tuple[Step, ...]
    program: Program | None
    target: Target
    matches: tuple[Match, ...] = ()

    @cached_property
    def _finished(self) -> Draft:
        draft = self._draft(None)
        for group in draft.groups:
            draft.step = (group.step, "finish", group.at)
            self.target.complete(draft, group)
            self.target.check_group(group)
        return draft

    def check(self) -> None:
        """Refuse what only shows once every step is known, such as a group that is over budget."""
        require_orders_used(self._finished)

    @property
    def groups(self) -> Sequence[Group]:
        return self._finished.groups

    @property
    def checked(self) -> bool:
        """False if a raw op was used, so that nothing vouches for the values."""
        return self._finished.checked

    def script(self, steps: int | None = None, *, finish: bool = True, seal: bool = True) -> str:
        """The transform script for all the steps, or for the first few.

        With `finish` false, groups stay plain loops: the target adds no vectors and makes no dispatches.
        With only `seal` false, dispatches stay in their functions as regions: good to read, not to compile.
        """
        if not finish:
            return write_script(self._draft(steps), finish=False)
        whole = self if steps is None else Trace(self.steps[:steps], self.program, self.target)
        return write_script(whole._finished, finish=True, seal=seal)

    def upstream_script(self) -> str:
        """The steps alone, in ops that MLIR has without IREE."""
        return write_script(self._draft(None), finish=False, upstream=True)

    def _draft(self, steps: int | None) -> Draft:
        draft = replay(self.steps[:steps], self.program, self.target)
        for group in draft.groups:
            settle_results(draft, group)
            for stage in group.stages.values():  # later steps may have changed its tiles
                require_fit(stage)
        return draft
