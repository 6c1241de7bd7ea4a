"""What `match` found."""

from collections.abc import Iterator, Sequence
from typing import Any, overload

from .matchers import Matcher, anything, neighbours, where
from .op_handle import OpHandle
from .primitives.checks import needs_payload
from .recorder import Recorder


class Selection(Sequence[OpHandle]):
    """The matches, in program order.

    With no payload it holds one stand-in for each layout that the ops may have, and can only be looped over:
    the steps taken on a stand-in run on every op of its layout.
    """

    def __init__(self, recorder: Recorder, handles: Sequence[OpHandle]) -> None:
        self._recorder = recorder
        self._handles = handles

    def __iter__(self) -> Iterator[OpHandle]:
        return iter(self._handles)

    def __len__(self) -> int:
        return len(self._known("counting matches"))

    @overload
    def __getitem__(self, index: int) -> OpHandle: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[OpHandle]: ...

    def __getitem__(self, index: int | slice) -> OpHandle | Sequence[OpHandle]:
        return self._known("picking a match")[index]

    def one(self) -> OpHandle:
        """The only match."""
        if len(self._known("picking a match")) != 1:
            choices = (f"nth={n}: {each.fact}" for n, each in enumerate(self))
            raise self._recorder.error(f"{len(self)} ops match, not one", choices=choices)
        return self[0]

    def with_consumer(
        self, *chain: Matcher | str, axes: str | None = None, optional: bool = False
    ) -> list[tuple[OpHandle, ...]]:
        """Each match with its consumer; given matchers, with a chain of consumers that pass them in turn.

        No op is in two tuples: where every stage is tagged, the first pairs with the second, the third with
        the fourth. A match with no such chain is an error, unless `optional` is set.
        """
        return self._chains("users", chain, axes, optional)

    def with_producer(
        self, *chain: Matcher | str, axes: str | None = None, optional: bool = False
    ) -> list[tuple[OpHandle, ...]]:
        """As `with_consumer`, going the other way. Each tuple still has its producers first."""
        return [each[::-1] for each in reversed(self._chains("sources", chain, axes, optional))]

    def _chains(
        self, direction: str, links: Sequence[Any], axes: str | None, optional: bool
    ) -> list[tuple[OpHandle, ...]]:
        matchers = [self._recorder.ask(lambda _, link=link: where(link)) for link in links] or [anything]
        if optional:
            self._known("an optional neighbour")
        chains: list[tuple[OpHandle, ...]] = []
        used: set[int] = set()
        for start in self._handles if direction == "users" else reversed(self._handles):
            if start.ref.node in used:
                continue
            chain = [start]
            for matcher in matchers:
                if (
                    optional
                    and len(neighbours(self._recorder.draft.nodes[chain[-1].ref.node], direction, matcher))
                    != 1
                ):
                    break
                chain.append(chain[-1].neighbour(direction, matcher, axes, paired=True))
            shared = [each for each in chain if each.ref.node in used]
            if shared and not optional:
                raise self._recorder.error(
                    "two matches lead to this op, which cannot be in both their groups", op=shared[0].fact
                )
            if len(chain) > len(matchers) and not shared:
                used.update(each.ref.node for each in chain)
                chains.append(tuple(chain))
        return chains

    def _known(self, what: str) -> Sequence[OpHandle]:
        if self._recorder.draft.program is None:
            loop = "`for op in s.match(...)`, which serves any payload"
            raise self._recorder.error(needs_payload(what).reason, choices=[loop])
        return self._handles

    def __repr__(self) -> str:
        return repr(list(self._handles))
