"""The steps that a schedule took, and the script that they make."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..errors import Error, Location
from ..program import Program
from .emission.main import write_script
from .generated import Generated, swap_in
from .model import Draft, Group, Lowering, OpRef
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
    is_skipped: bool = False

    def apply(self, draft: Draft, number: int) -> Any:
        if self.is_skipped:
            return None
        draft.step = (number, self.name, self.at)
        if self.arguments and isinstance(self.arguments[0], OpRef):
            draft.origin = draft.nodes[self.arguments[0].node].origin
        try:
            return draft.take(self.primitive, self.arguments, self.summary)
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


def replay(steps: Sequence[Step], program: Program | None, target: Target, lowering: Lowering) -> Draft:
    draft = Draft(program, target, lowering)
    for number, step in enumerate(steps):
        step.apply(draft, number)
    return draft


@dataclass(frozen=True)
class Trace:
    steps: tuple[Step, ...]
    program: Program | None
    target: Target
    matches: tuple[Match, ...] = ()
    lowering: Lowering = field(default_factory=Lowering)
    traced: Draft | None = field(default=None, repr=False)
    """The draft that the steps have been applied to already, to save taking them again."""

    @cached_property
    def _lowered(self) -> tuple[Draft, Sequence[Generated]]:
        return self._settled(self.traced or replay(self.steps, self.program, self.target, self.lowering))

    @property
    def generated(self) -> Sequence[Generated]:
        """The groups that became generated kernels."""
        return self._lowered[1]

    @cached_property
    def _finished(self) -> Draft:
        draft = self._lowered[0]
        for group in draft.groups:
            draft.step = (group.step, "finish", group.at)
            self.target.complete(draft, group)
            self.target.check_group(group)
        for node in (node for node in draft.order if not (node.consumed or node.stages or node.definition)):
            if self.program and (node.annotations or node.packing or node.fact is not node.original):
                self.target.check_rewritten(node)
        return draft

    def check(self) -> None:
        """Refuse what only shows once every step is known, such as a group that is over budget."""
        require_orders_used(self._finished)

    @property
    def groups(self) -> Sequence[Group]:
        """The groups of stock ops."""
        return self._finished.groups

    def why_stock(self, group: Group) -> str | None:
        """Why a group did not become a generated kernel."""
        root, formulas = group.root.node, self._finished.formulas
        return self.lowering.fallbacks.get(root.origin) or formulas.why_unreadable(root)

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
            return write_script(self._unfinished(steps), finish=False)
        whole = self if steps is None else replace(self, steps=self.steps[:steps], traced=None)
        return write_script(whole._finished, finish=True, seal=seal)

    def upstream_script(self) -> str:
        """The steps alone, in ops that MLIR has without IREE."""
        return write_script(self._unfinished(None), finish=False, upstream=True)

    def _unfinished(self, steps: int | None) -> Draft:
        return self._settled(replay(self.steps[:steps], self.program, self.target, self.lowering))[0]

    def _settled(self, draft: Draft) -> tuple[Draft, Sequence[Generated]]:
        kernels = self.target.write_kernels(draft) if any(node.definition for node in draft.order) else ()
        if kernels:
            swap_in(draft, kernels)
        for group in draft.groups:
            settle_results(draft, group)
            for stage in group.stages.values():  # later steps may have changed its tiles
                require_fit(stage)
        return draft, kernels
