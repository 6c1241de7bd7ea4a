"""A schedule's handle on one op. It follows the op through every rewrite."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..program import Kind, Op
from .loop_handle import LoopHandle, ids_of
from .matchers import Matcher, anything, where
from .model import Draft, Node, OpRef
from .primitives import (
    copies,
    extensions,
    fusion,
    im2col,
    inlining,
    loops,
    matching,
    packing,
    padding,
    reductions,
    vectors,
)
from .primitives.checks import Axis, Sizes, dims_of, needs_payload, space_of
from .recorder import Recorder


class OpHandle:
    """Sizes are a dictionary by axis, or a sequence: one size for each loop, or for the main axes.

    The main axes are `m n k` of a contraction, and `y x` of anything else. A size of 0 leaves an axis whole.
    """

    def __init__(self, recorder: Recorder, ref: OpRef) -> None:
        self._recorder = recorder
        self.ref = ref

    @property
    def fact(self) -> Op | None:
        """The payload op that it began as. None with no payload, and for an op that a step made."""
        return self._recorder.draft.nodes[self.ref.node].original

    @property
    def position(self) -> int | None:
        return self.fact.position if self.fact else None

    @property
    def kind(self) -> Kind:
        return self._node.kind

    @property
    def extents(self) -> dict[str, int | None]:
        """The size of each axis before any tiling; None where it is dynamic, or there is no payload."""
        space = self._ask(space_of)
        return dict(zip(space.axes, space.extents))

    def axes(self, names: str | None = None) -> tuple[str, ...]:
        """The names of the op's loops. Given some names, check that it has them, and return those."""
        every = self._ask(space_of).axes
        return (
            every if names is None else tuple(every[d] for d in self._ask(lambda node: dims_of(node, names)))
        )

    def consumer(self, *matchers: Matcher | str, axes: str | None = None, **tests: Any) -> "OpHandle":
        """The one op that reads this one and passes the tests of `match`, seen through pads and reshapes."""
        return self.neighbour("users", self._recorder.ask(lambda _: where(*matchers, **tests)), axes)

    def producer(self, *matchers: Matcher | str, axes: str | None = None, **tests: Any) -> "OpHandle":
        """The one op that this one reads and that passes the tests of `match`. Fills do not count."""
        return self.neighbour("sources", self._recorder.ask(lambda _: where(*matchers, **tests)), axes)

    def neighbour(
        self, direction: str, matcher: Matcher, axes: str | None, *, paired: bool = False
    ) -> "OpHandle":
        if self._recorder.draft.program:
            return OpHandle(
                self._recorder, self._recorder.ask(matching.neighbour, self.ref, direction, matcher)
            )
        if matcher is not anything:
            raise self._recorder.error(needs_payload(f"choosing a neighbour that is {matcher}").reason)
        if direction == "users":
            return OpHandle(self._recorder, self._take("consumer", matching.assume_consumer, axes, paired))
        return OpHandle(self._recorder, self._take("producer", matching.assume_producer, axes))

    def tile(self, sizes: Sizes, *, parallel: bool = False, tail: str = "mask") -> LoopHandle:
        """Loop over tiles of the op, in the order of the sizes. Call it again for another level.

        The op's fill or bias comes along. Where a size does not divide its axis, the last tile is smaller
        (`tail="mask"`), gets code of its own (`"peel"`), or the op is padded first (`"pad"`).

        Example, on `matmul`:
            mm.tile((32, 32), parallel=True)
            mm.tile({"k": 16})

        Before:             After:
            fill 64x64          parallel for 2 x 2:
            matmul 64x64            fill 32x32
                                    for 4:
                                        matmul 32x32
        """
        return self._loops("tile", loops.tile, _frozen(sizes), bool(parallel), tail)

    def split(self, axis: Axis, size: int, *, parallel: bool = False, tail: str = "mask") -> LoopHandle:
        """Split one axis into an outer loop, which is returned, and an inner part of that size.

        Example, on `matmul`:
            mm.split("n", 16)

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            fill 64x16
                                    matmul 64x16
        """
        return self._loops("split", loops.tile, {axis: size}, bool(parallel), tail)

    def reorder(self, axes: str | Iterable[Axis]) -> "OpHandle":
        """Set the order, outermost first, of the loops that `vectorize` or a sequence of sizes will make.

        Example, on `matmul`:
            mm.reorder("k n m").tile((32, 16, 8))

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        for 8:
                                    for 4:
                                        for 2:
                                            matmul 32x16
        """
        self._take("reorder", loops.reorder_op, _frozen(axes))
        return self

    def vectorize(self, sizes: Sizes | str | None = None) -> LoopHandle:
        """Loop over the op in vector steps, and return those loops. Ragged ends are peeled and masked.

        Give the sizes of one step (other axes get 1), or an axis to give the machine's width, or nothing.
        On a CPU, an op that is in a group and never vectorized gets `vectorize()`.

        Example, on `matmul`:
            mm.vectorize({"m": 4, "n": 16})

        Before:             After:
            fill 64x64          for 16:
            matmul 64x64            for 4:
                                        fill 4x16
                                        for 64:
                                            matmul 4x16
        """
        return self._loops("vectorize", vectors.vectorize, _frozen(sizes))

    def compute_at(self, loop: LoopHandle, *, result: bool = False) -> "OpHandle":
        """Compute, in each trip of a consumer's loop, just the part of this op that the trip needs.

        Its fill comes along, and so does every op between it and the loop: stages, pads, slices, reshapes.
        Users outside the loop keep the original; with `result=True` they read the loop's tiles instead.

        Example, on `blur`:
            across.compute_at(down.tile((16, 32), parallel=True))

        Before:              After:
            fill 66x64           parallel for 4 x 2:
            generic 66x64            fill 18x32
            fill 64x64               generic 18x32
            generic 64x64            fill 16x32
                                     generic 16x32
        """
        self.ref = self._take("compute_at", fusion.compute_at, self._ids(loop), bool(result), shown=[loop])
        return self

    def fuse_into(self, loop: LoopHandle) -> "OpHandle":
        """Compute this op inside a loop of its producer, on each tile as it is finished.

        If the producer has later users too, the loop returns both results where it safely can.

        Example, on `dense`:
            relu.fuse_into(mm.tile((32, 32), parallel=True))

        Before:              After:
            generic 64x64        generic 64x64
            fill 64x64           parallel for 2 x 2:
            matmul 64x64             fill 32x32
            generic 64x64            matmul 32x32
                                     generic 32x32
        """
        self.ref = self._take("fuse_into", fusion.fuse_into, self._ids(loop), shown=[loop])
        return self

    def inline(self) -> None:
        """Compute an elementwise op inside the bodies of its consumers, so that it is never stored.

        Example, on `dense`:
            scale.inline()

        Before:              After:
            generic 64x64        fill 64x64
            fill 64x64           generic 64x64
            matmul 64x64         generic 64x64
            generic 64x64
        """
        self._take("inline", inlining.inline)

    def copy_to_local(self, operand: int, at: LoopHandle) -> "OpHandle":
        """Copy the tile of an input that each trip reads into contiguous local memory. Returns the copy.

        Example, on `matmul`:
            mm.copy_to_local(1, at=mm.tile({"n": 16, "m": 8}))

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            for 8:
                                        copy 64x16
                                        fill 8x16
                                        matmul 8x16
        """
        copy = self._take("copy_to_local", copies.copy_to_local, operand, self._ids(at), shown=[operand, at])
        return OpHandle(self._recorder, copy)

    def hoist(self) -> "OpHandle":
        """Move a copy, or any op that is computed at a loop, out of the loops that repeat the same tile.

        Example, on `matmul`:
            mm.copy_to_local(1, at=mm.tile({"n": 16, "m": 8})).hoist()

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            copy 64x16
                                    for 8:
                                        fill 8x16
                                        matmul 8x16
        """
        self._take("hoist", copies.hoist)
        return self

    def pad(self, multiples: Sizes) -> "OpHandle":
        """Round axes up to multiples, and crop the result. The padding never changes a value.

        A maximum is padded with minus infinity, a sum with zero; where no value is neutral, as under `exp`,
        the added steps are masked. A convolution's input grows by as much as its output.

        Example, on `odd_matmul`:
            mm.pad((32, 32, 32))

        Before:             After:
            fill 50x64          pad 64x96
            matmul 50x64        pad 96x64
                                fill 64x64
                                matmul 64x64
        """
        self._take("pad", padding.pad, _frozen(multiples))
        return self

    def pack(self, sizes: Sizes) -> "OpHandle":
        """Store the operands as contiguous tiles, and unpack the result. An unpack and a like pack cancel.

        From here on the packed axes count tiles, and `mi`, `ni` and so on count within a tile.

        Example, on `odd_matmul`:
            mm.pack({"m": 32, "n": 32, "k": 32})

        Before:             After:
            fill 50x64          pack 2x3x32x32
            matmul 50x64        pack 3x2x32x32
                                fill 2x2x32x32
                                generic 2x2x32x32
                                unpack 50x64
        """
        self._take("pack", packing.pack, _frozen(sizes))
        return self

    def split_reduction(self, axis: Axis, parts: int, *, interleaved: bool = False) -> "OpHandle":
        """Reduce an axis in independent parts, and then combine them. Returns the op that makes the parts.

        That op has a new parallel axis, `part`; this handle follows the op that combines. Each part takes a
        stretch of the axis, or with `interleaved`, every `parts`-th element, which suits vectors.

        Example, on `matmul`:
            mm.split_reduction("k", 4)

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        fill 64x64x4
                                generic 64x64x4
                                generic 64x64
        """
        partial = self._take("split_reduction", reductions.split_reduction, axis, parts, bool(interleaved))
        return OpHandle(self._recorder, partial)

    def im2col(self, *, flatten: bool = True) -> "OpHandle":
        """Make a convolution a matmul. Returns the op that gathers the windows; the handle is the matmul.

        With `flatten=False` the axes stay apart (`m1 m`, `k2 k1 k`), and the gather can be fused.

        Example, on `convolution`:
            conv.im2col()

        Before:               After:
            fill 8x8x16           generic 8x8x3x3x4
            generic 8x8x16        fill 64x16
                                  generic 64x16
        """
        return OpHandle(self._recorder, self._take("im2col", im2col.im2col, bool(flatten)))

    def generalize(self) -> "OpHandle":
        """Rewrite a named op as a `linalg.generic`.

        Example, on `matmul`:
            mm.generalize()

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        generic 64x64
        """
        self._take("generalize", extensions.generalize)
        return self

    def annotate(self, name: str, value: Any = True) -> "OpHandle":
        """Set an attribute on the op. Later matches see it as a tag.

        Example, on `matmul`:
            mm.annotate("format", "bf16")

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        matmul 64x64  # format = bf16
        """
        self._take("annotate", extensions.annotate, name, value)
        return self

    def __str__(self) -> str:
        node = self._recorder.draft.nodes[self.ref.node]
        return f"#{self.position} {node.name}" if self.fact else str(node)

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def _node(self) -> Node:
        return self._recorder.ask(Draft.node, self.ref)

    def _ask(self, question: Any) -> Any:
        return self._recorder.ask(lambda draft: question(draft.node(self.ref)))

    def _ids(self, loop: LoopHandle) -> tuple[int, ...]:
        return ids_of(loop, self._recorder)

    def _take(self, name: str, primitive: Any, *arguments: Any, shown: Sequence[object] = ()) -> Any:
        words = map(str, shown) if shown else map(repr, arguments[:1])
        return self._recorder.take(name, ", ".join([str(self), *words]), primitive, self.ref, *arguments)

    def _loops(self, name: str, primitive: Any, *arguments: Any) -> LoopHandle:
        return LoopHandle(self._recorder, self._take(name, primitive, *arguments))


def _frozen(value: Any) -> Any:
    """A step outlives the call that took it, so it keeps its own copy of a list or dictionary."""
    if isinstance(value, Mapping):
        return dict(value)
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
