"""A schedule's handle on the loops that one step made."""

from collections.abc import Iterable, Iterator
from typing import Any

from .model import Draft
from .primitives import extensions, fusion, loops
from .primitives.checks import Axis
from .recorder import Recorder, step


class LoopHandle:
    """One or more nested loops of an op. Index it by axis or position, or unpack it, to get single loops.

    As the place of `compute_at` or `fuse_into`, it means its innermost loop.
    """

    def __init__(
        self, recorder: Recorder, ids: tuple[int, ...], part_of: tuple["LoopHandle", Axis] | None = None
    ) -> None:
        self._recorder = recorder
        self.ids = ids
        self.part_of = part_of
        """The handle that it was picked from, and by which axis or position."""

    def __len__(self) -> int:
        return len(self.ids)

    def __iter__(self) -> Iterator["LoopHandle"]:
        return (LoopHandle(self._recorder, (number,), (self, n)) for n, number in enumerate(self.ids))

    def __getitem__(self, key: Axis) -> "LoopHandle":
        axes = self._recorder.ask(_axes, self.ids)
        if isinstance(key, int) and -len(axes) <= key < len(axes):
            return list(self)[key]
        if key not in axes:
            raise self._recorder.error(f"none of these loops is over {key!r} alone", choices=axes)
        return LoopHandle(self._recorder, (self.ids[axes.index(key)],), (self, key))

    @property
    def axes(self) -> list[str]:
        """The axes that these loops run over, outermost first."""
        return [axis for number in self.ids for axis in self._recorder.draft.loops[number].axes]

    def __str__(self) -> str:
        return f"loop {', '.join(self.axes)}" if self.ids else "no loops"

    def __repr__(self) -> str:
        return f"<{self}>"

    @step
    def parallel(self) -> "LoopHandle":
        """Run a group's outermost loops on threads or cores, as one loop.

        Refused for a loop over a reduction, and for one inside a serial loop.

        Example, on `matmul`:
            mm.tile({"m": 32, "k": 16})["m"].parallel()

        Before:             After:
            fill 64x64          parallel for 2:
            matmul 64x64            fill 32x64
                                    for 4:
                                        matmul 32x64
        """
        self.ids = self._take("parallel", loops.parallelize)
        return self

    @step
    def reorder(self, axes: str | Iterable[Axis]) -> "LoopHandle":
        """Nest these loops in another order, outermost first. Loops that are not named stay in place.

        Refused once an op is computed at one of the loops, and if they are in that order already.

        Example, on `matmul`:
            mm.tile({"m": 32, "k": 16}).reorder("k m")

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        for 4:
                                    for 2:
                                        matmul 32x64
        """
        self._take("reorder", loops.reorder_loops, axes if isinstance(axes, str) else tuple(axes))
        return self

    @step
    def peel(self) -> "LoopHandle":
        """Give each ragged last trip code of its own, so that the other trips have a fixed size.

        A generated kernel shifts its last trip, so there this step changes nothing.

        Refused for a parallel loop, and if every trip is whole already.

        Example, on `matmul`:
            mm.tile({"m": 24}).peel()

        Before:             After:
            fill 64x64          for 2:
            matmul 64x64            fill 24x64
                                    matmul 24x64
                                fill 16x64
                                matmul 16x64
        """
        self._take("peel", loops.peel)
        return self

    @step
    def unroll(self, factor: int | None = None) -> "LoopHandle":
        """Unroll these loops wholly, or the innermost of them by a factor.

        Refused for a parallel loop, with no factor if the number of trips is not fixed, and past 1,024 copies
        of the op.

        Example, on `matmul`:
            mm.tile({"k": 16}).unroll(2)

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        for 2:
                                    matmul 64x64
                                    matmul 64x64
        """
        self._take("unroll", loops.unroll, factor)
        return self

    @step
    def unroll_and_jam(self, factor: int) -> "LoopHandle":
        """Unroll an outer loop, and merge the copies of the loops inside it.

        Refused unless it is one serial loop, with loops over other axes inside it. It comes before
        `vectorize`.

        Example, on `matmul`:
            mm.tile({"m": 8, "k": 16})["m"].unroll_and_jam(2)

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            fill 16x64
                                    for 4:
                                        matmul 8x64
                                        matmul 8x64
        """
        self._take("unroll_and_jam", loops.unroll_and_jam, factor)
        return self

    @step
    def coalesce(self) -> "LoopHandle":
        """Merge adjacent serial loops into one. Handles on the inner ones alone are dead afterwards.

        A generated kernel keeps the loops nested, which runs the same trips in the same order.

        Refused for a mix of reductions and other axes, for peeled or unrolled loops, and once an op is
        computed at one.

        Example, on `matmul`:
            mm.tile({"m": 32, "n": 16}).coalesce()

        Before:             After:
            fill 64x64          for 8:
            matmul 64x64            fill 32x16
                                    matmul 32x16
        """
        self.ids = self._take("coalesce", loops.coalesce)
        return self

    @step
    def fuse_with(self, sibling: "LoopHandle") -> "LoopHandle":
        """Merge two independent parallel loops that make the same trips, so that they are one group.

        The group is always made of stock ops.

        Refused if the shapes are dynamic, the trips differ, or one loop needs the other's result.

        Example, on `siblings`:
            top.tile({"y": 16}, parallel=True).fuse_with(total.tile({"x": 16}, parallel=True))

        Before:             After:
            generic 64x8        parallel for 4:
            fill 64                 generic 16x8
            generic 64              fill 16
                                    generic 16
        """
        return LoopHandle(
            self._recorder, self._take("fuse_with", fusion.fuse_siblings, ids_of(sibling, self._recorder))
        )

    @step
    def annotate(self, name: str, value: Any = True) -> "LoopHandle":
        """Set an attribute on these loops, for a later pass or a back end to read.

        A generated kernel ignores it.

        Example, on `matmul`:
            mm.tile({"k": 16}).annotate("buffers", 2)

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        for 4:  # buffers = 2
                                    matmul 64x64
        """
        self._take("annotate", extensions.annotate, name, value)
        return self

    def _take(self, name: str, primitive: Any, *arguments: Any) -> Any:
        if not self.ids and "vectorize" in self._recorder.draft.target.skipped:
            self._recorder.skip(name, "its loops are those of a `vectorize` that was skipped")
            return ()
        summary = ", ".join([str(self), *(repr(each) for each in arguments if each is not None)])
        return self._recorder.take(name, summary, primitive, ids_of(self, self._recorder), *arguments)


def ids_of(loop: object, recorder: Recorder) -> tuple[int, ...]:
    if not isinstance(loop, LoopHandle) or loop._recorder is not recorder or not loop.ids:
        raise recorder.error(
            f"this step needs a loop that `tile` or `split` made in this schedule, not {loop!r}"
        )
    return loop.ids


def _axes(draft: Draft, ids: tuple[int, ...]) -> list[str]:
    return [" ".join(draft.loops[number].axes) for number in ids]
