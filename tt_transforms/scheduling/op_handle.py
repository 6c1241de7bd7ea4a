"""A schedule's handle on one op. It follows the op through every rewrite."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..formula.definition import Definition
from ..program import Kind, Op
from . import kernel_steps as kernel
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
from .primitives.checks import Axis, Sizes, dims_of, kernels_only, needs_payload, space_of
from .recorder import Recorder, step


class OpHandle:
    """Sizes are a dictionary by axis, or a sequence: one size for each loop, or for the main axes.

    The main axes are `m n k` of a contraction, and `y x` of anything else. A size of 0 leaves an axis whole.
    """

    def __init__(self, recorder: Recorder, ref: OpRef) -> None:
        self._recorder = recorder
        self.ref = ref
        self._first_node = ref.node  # fusing a reshape puts another op in its place

    @property
    def fact(self) -> Op | None:
        """The payload op that it began as. None with no payload, and for an op that a step made."""
        return self._recorder.draft.nodes[self._first_node].original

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

    @property
    def formula(self) -> Definition:
        """What the op computes for one element, as the steps so far have left it. Recipes choose by it."""
        return self._recorder.ask(lambda draft: kernel.checks.formula_of(draft, draft.node(self.ref)))

    @property
    def is_free(self) -> bool:
        """Whether the op is still there, and in no group."""
        node = self._recorder.draft.nodes[self.ref.node]
        return not (node.consumed or node.stages)

    @property
    def has_fixed_order(self) -> bool:
        """Whether something needs its result as the program lays it out, so that `store_as` is refused."""
        return bool(self._recorder.ask(kernel.axes.why_fixed_order, self.ref))

    def is_read_outside(self, ops: Iterable["OpHandle"]) -> bool:
        """Whether anything but these ops needs its result."""
        node, others = self._node, {each.ref.node for each in ops}
        readers = [*(user.id for user in node.users), *(op.position for op in node.escapes)]
        return not others.issuperset(readers)

    def axes(self, names: str | None = None) -> tuple[str, ...]:
        """The names of the op's loops. Given some names, check that it has them, and return those."""
        every = self._ask(space_of).axes
        return (
            every if names is None else tuple(every[d] for d in self._ask(lambda node: dims_of(node, names)))
        )

    def consumer(self, *matchers: Matcher | str, axes: str | None = None, **tests: Any) -> "OpHandle":
        """The one op that reads this one and passes the tests of `match`, seen through pads and reshapes."""
        return self._tested_neighbour("users", matchers, axes, **tests)

    def producer(self, *matchers: Matcher | str, axes: str | None = None, **tests: Any) -> "OpHandle":
        """The one op that this one reads and that passes the tests of `match`. Fills do not count."""
        return self._tested_neighbour("sources", matchers, axes, **tests)

    def _tested_neighbour(
        self,
        way: str,
        matchers: Sequence[Matcher | str],
        axes: str | None,
        nth: int | None = None,
        **tests: Any,
    ) -> "OpHandle":
        matcher = self._recorder.ask(lambda _: where(*matchers, **tests))
        if nth is None:
            return self.neighbour(way, matcher, axes)
        if self._recorder.draft.program is None:
            raise self._recorder.error(needs_payload("picking a neighbour").reason)
        return OpHandle(self._recorder, self._recorder.ask(matching.neighbour, self.ref, way, matcher, nth))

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

    @step
    def tile(self, sizes: Sizes, *, parallel: bool = False, tail: str = "mask") -> LoopHandle:
        """Loop over tiles of the op, in the order of the sizes. Call it again for another level.

        The op's fill or bias comes along. Where a size does not divide its axis, the last tile is smaller
        (`tail="mask"`), gets code of its own (`"peel"`), or the op is padded first (`"pad"`). In a generated
        kernel each of these is `"shift"`: the last tile moves back over its neighbour, so that it is full.

        Refused for a parallel loop over a reduction or inside another loop, for sizes that do not make the
        tile smaller than the one it is cut from, and after `vectorize`.

        Example, on `matmul`:
            mm.tile((32, 32), parallel=True)
            mm.tile({"k": 16})

        Before:             After:
            fill 64x64          parallel for 2 x 2:
            matmul 64x64            fill 32x32
                                    for 4:
                                        matmul 32x32
        """
        return self._loops(
            "tile", self._either(loops.tile, kernel.vectors.tile), _frozen(sizes), bool(parallel), tail
        )

    @step
    def split(self, axis: Axis, size: int, *, parallel: bool = False, tail: str = "mask") -> LoopHandle:
        """Split one axis into an outer loop, which is returned, and an inner part of that size.

        Refused where `tile` is.

        Example, on `matmul`:
            mm.split("n", 16)

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            fill 64x16
                                    matmul 64x16
        """
        return self._loops(
            "split", self._either(loops.tile, kernel.vectors.tile), {axis: size}, bool(parallel), tail
        )

    @step
    def reorder(self, axes: str | Iterable[Axis]) -> "OpHandle":
        """Set the order, outermost first, of the loops that `vectorize` or a sequence of sizes will make.

        Refused after `vectorize`, and where it would change the order of a reduction whose order matters.

        Example, on `matmul`:
            mm.reorder("k n m").tile((32, 16, 8))

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        for 8:
                                    for 4:
                                        for 2:
                                            matmul 32x16
        """
        self._take("reorder", self._either(loops.reorder_op, kernel.axes.reorder), _frozen(axes))
        return self

    @step
    def vectorize(
        self, sizes: Sizes | str | None = None, *, along: Axis | None = None, carry: Axis | None = None
    ) -> LoopHandle:
        """Loop over the op in vector steps, and return those loops. Ragged ends are peeled and masked.

        Give the sizes of one step (other axes get 1), or an axis to give the machine's width, or nothing.
        On a CPU, an op that is in a group and never vectorized gets `vectorize()`.

        In a generated kernel the step is a block that stays in registers. Its vectors lie along the axis that
        runs through the result's memory, or else along a reduction, unless `along` names another. With
        `carry="y"`, each block of rows saves the values that the block below it would compute again.

        Skipped on Tensix, which has no vectors. Refused for a step of over 512 vectors (as stock ops, 1,024
        elements).

        Example, on `matmul`:
            mm.vectorize({"m": 4, "n": 16})

        Before:             After:
            fill 64x64          for 16:
            matmul 64x64            for 4:
                                        fill 4x16
                                        for 64:
                                            matmul 4x16
        """
        if reason := self._recorder.draft.target.skipped.get("vectorize"):
            self._recorder.skip("vectorize", reason)
            return LoopHandle(self._recorder, ())
        if self._generates or (along, carry) != (None, None):
            return self._loops("vectorize", kernel.vectors.vectorize, _frozen(sizes), along, carry)
        return self._loops("vectorize", vectors.vectorize, _frozen(sizes))

    @step
    def compute_at(
        self, loop: LoopHandle, *, result: bool = False, store_at: LoopHandle | None = None
    ) -> "OpHandle":
        """Compute, in each trip of a consumer's loop, just the part of this op that the trip needs.

        Its fill comes along, and so does every op between it and the loop: stages, pads, slices, reshapes.
        With stock ops, none come if the loop also reads this op directly: place those first, as for a norm.
        Users outside the loop keep the original; with `result=True` they read the loop's tiles instead.

        With `store_at`, a loop further out, the op's buffer lives through the trips of `loop`, and each trip
        computes only the rows that the one before has not: a sliding window. That needs a generated kernel.

        Refused if the loop does not need this op's result (for a consumer, see `fuse_into`), and after this
        op's own `tile`. `store_at` must be outside `loop`, which must be serial.

        Example, on `blur`:
            across.compute_at(down.tile((16, 32), parallel=True))

        Before:              After:
            fill 66x64           parallel for 4 x 2:
            generic 66x64            fill 18x32
            fill 64x64               generic 18x32
            generic 64x64            fill 16x32
                                     generic 16x32
        """
        ids, stored = self._ids(loop), () if store_at is None else self._ids(store_at)
        if self._is_generated(ids):
            self.ref = self._take(
                "compute_at", kernel.placement.compute_at, ids, bool(result), stored, shown=[loop]
            )
        elif stored:
            raise self._refusal(ids, "`store_at`")
        else:
            self.ref = self._take("compute_at", fusion.compute_at, ids, bool(result), shown=[loop])
        return self

    @step
    def fuse_into(self, loop: LoopHandle) -> "OpHandle":
        """Compute this op inside a loop of its producer, on each tile as it is finished.

        If the producer has later users too, the loop returns both results where it safely can.

        Refused unless this op reads the last op of the loop's group. Also refused where one trip does not
        finish what it needs: inside a loop over the producer's reduction, or if this op reduces along a tiled
        axis.

        Example, on `dense`:
            relu.fuse_into(mm.tile((32, 32), parallel=True))

        Before:              After:
            generic 64x64        generic 64x64
            fill 64x64           parallel for 2 x 2:
            matmul 64x64             fill 32x32
            generic 64x64            matmul 32x32
                                     generic 32x32
        """
        primitive = kernel.placement.fuse_into if self._is_generated(self._ids(loop)) else fusion.fuse_into
        self.ref = self._take("fuse_into", primitive, self._ids(loop), shown=[loop])
        return self

    @step
    def inline(self) -> None:
        """Compute an elementwise op inside the bodies of its consumers, so that it is never stored.

        In a generated kernel any op can be inlined, even if it is read through slices, pads or reshapes.

        Refused if no op reads this one, after it is tiled or fused, and if that would nest one reduction in
        another.

        Example, on `dense`:
            scale.inline()

        Before:              After:
            generic 64x64        fill 64x64
            fill 64x64           generic 64x64
            matmul 64x64         generic 64x64
            generic 64x64
        """
        is_generated = self._generates and self._recorder.ask(kernel.inlining.has_generated_readers, self.ref)
        self._take("inline", kernel.inlining.inline if is_generated else inlining.inline)

    @step
    def copy_to_local(
        self, operand: int, at: LoopHandle | None = None, *, layout: str | Iterable[Axis] | None = None
    ) -> "OpHandle":
        """Copy the tile of an input that each trip reads into contiguous local memory. Returns the copy.

        In a generated kernel, `layout` stores the copy in the order of some of this op's axes, such as the
        panels "n k ni" after `subdivide`. With no `at`, the copy is whole, and an op to schedule like any
        other. The operands 0 and 1 of a product are its two sides, with whatever is inlined into them.

        Refused if the op is not inside the loop, or if `layout` does not name just the axes that index the
        operand. Stock ops cannot copy booleans.

        Example, on `matmul`:
            mm.copy_to_local(1, at=mm.tile({"n": 16, "m": 8}))

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            for 8:
                                        copy 64x16
                                        fill 8x16
                                        matmul 8x16
        """
        ids, shown = (
            () if at is None else self._ids(at),
            [each for each in (operand, at, layout) if each is not None],
        )
        if self._generates or layout is not None or at is None:
            copy = self._take(
                "copy_to_local", kernel.copies.copy_to_local, operand, ids, _frozen(layout), shown=shown
            )
        else:
            copy = self._take("copy_to_local", copies.copy_to_local, operand, ids, shown=shown)
        return OpHandle(self._recorder, copy)

    @step
    def hoist(self) -> "OpHandle":
        """Move a copy, or any op that is computed at a loop, out of the loops that repeat the same tile.

        In a generated kernel, a copy of constants moves out of the kernel, and is made when the module loads.

        Refused if no loop around the op needs the same tile on every trip.

        Example, on `matmul`:
            mm.copy_to_local(1, at=mm.tile({"n": 16, "m": 8})).hoist()

        Before:             After:
            fill 64x64          for 4:
            matmul 64x64            copy 64x16
                                    for 8:
                                        fill 8x16
                                        matmul 8x16
        """
        self.ref = (
            self._take("hoist", kernel.placement.hoist if self._node.definition else copies.hoist) or self.ref
        )
        return self

    @step
    def pad(self, multiples: Sizes) -> "OpHandle":
        """Round axes up to multiples, and crop the result. The padding never changes a value.

        A maximum is padded with minus infinity, a sum with zero; where no value is neutral, as under `exp`,
        the added steps are masked. A convolution's input grows by as much as its output.

        Refused after the op is tiled or fused, if the sizes are such multiples already, and if an integer
        would be divided by the padding.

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

    @step
    def pack(self, sizes: Sizes) -> "OpHandle":
        """Store the operands as contiguous tiles, and unpack the result. An unpack and a like pack cancel.

        From here on the packed axes count tiles, and `mi`, `ni` and so on count within a tile.

        Refused after the op is tiled or fused. As stock ops, also for an axis that an operand has in a sum,
        as a convolution's rows are.

        Example, on `odd_matmul`:
            mm.pack({"m": 32, "n": 32, "k": 32})

        Before:             After:
            fill 50x64          pack 2x3x32x32
            matmul 50x64        pack 3x2x32x32
                                fill 2x2x32x32
                                generic 2x2x32x32
                                unpack 50x64
        """
        self._take("pack", self._either(packing.pack, kernel.copies.pack), _frozen(sizes))
        return self

    @step
    def split_reduction(self, axis: Axis, parts: int, *, interleaved: bool = False) -> "OpHandle":
        """Reduce an axis in independent parts, and then combine them. Returns the op that makes the parts.

        That op has a new parallel axis, `part`; this handle follows the op that combines. Each part takes a
        stretch of the axis, or with `interleaved`, every `parts`-th element, which suits vectors.

        Refused after the op is tiled or fused, for an axis that is dynamic or no reduction, and if the order
        of the terms matters.

        Example, on `matmul`:
            mm.split_reduction("k", 4)

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        fill 64x64x4
                                generic 64x64x4
                                generic 64x64
        """
        primitive = self._either(reductions.split_reduction, kernel.rewrites.split_reduction)
        partial = self._take("split_reduction", primitive, axis, parts, bool(interleaved))
        return OpHandle(self._recorder, partial)

    @step
    def im2col(self, *, flatten: bool = True) -> "OpHandle":
        """Make a convolution a matmul. Returns the op that gathers the windows; the handle is the matmul.

        With `flatten=False` the axes stay apart (`m1 m`, `k2 k1 k`), and the gather can be fused.

        Refused for anything but a convolution, and after it is tiled or fused.

        Example, on `convolution`:
            conv.im2col()

        Before:               After:
            fill 8x8x16           generic 8x8x3x3x4
            generic 8x8x16        fill 64x16
                                  generic 64x16
        """
        return OpHandle(self._recorder, self._take("im2col", im2col.im2col, bool(flatten)))

    @step
    def generalize(self) -> "OpHandle":
        """Rewrite a named op as a `linalg.generic`.

        Refused if the op is generic already.

        Example, on `matmul`:
            mm.generalize()

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        generic 64x64
        """
        self._take("generalize", extensions.generalize)
        return self

    @step
    def annotate(self, name: str, value: Any = True) -> "OpHandle":
        """Set an attribute on the op. Later matches see it as a tag.

        Refused for a name that the op itself uses, such as `indexing_maps`.

        Example, on `matmul`:
            mm.annotate("format", "bf16")

        Before:             After:
            fill 64x64          fill 64x64
            matmul 64x64        matmul 64x64  # format = bf16
        """
        self._take("annotate", extensions.annotate, name, value)
        return self

    @step
    def name_axes(self, names: str) -> "OpHandle":
        """Name the dimensions of the op's result, and so its axes. The names follow to all its producers.

        After `result.name_axes("y x c")`, an image's rows are `y` in every op that leads to `result`, through
        pads, slices and transposes. Reductions keep their names.

        Refused unless there is one name for each dimension, all different.

        Example, as a kernel on `blur`:
            down.name_axes("row column")
            across.compute_at(down.tile({"row": 16}, parallel=True)).vectorize({"column": 16})

        Loops:
            for row in 0..64 step 16 parallel
              #1 (column=16 in registers, 8 lanes along column) into a local 18x64 buffer
              #3 (row=8 column=16 in registers, 8 lanes along column)
        """
        self._take("name_axes", kernel.axes.name_axes, names)
        return self

    @step
    def merge(self, axes: str | Iterable[Axis]) -> str:
        """Run several axes as one, the first changing slowest, and return its name: theirs, joined.

        With `merge("x c")`, the three channels of each pixel count as part of one long row, `xc`, and vectors
        lie across several pixels. Loops that the op has over `x` then run over `xc`, in whole pixels.

        Refused for a mix of reductions and other axes, for fewer than two axes longer than 1, and after
        `vectorize`.

        Example, as a kernel on `pixels`:
            scale.tile({"b": 8}, parallel=True)
            scale.vectorize({scale.merge("y x"): 24})

        Loops:
            for b in 0..64 step 8 parallel
              #0 (yx=24 in registers, 8 lanes along yx)
        """
        return self._take("merge", kernel.axes.merge, _frozen(axes))

    @step
    def subdivide(self, sizes: Sizes, *, tail: str = "shift") -> "OpHandle":
        """Make two axes of one: `n` then counts blocks of that size, and `ni` counts within a block.

        It makes no loop. It lets `copy_to_local` lay an operand out block by block. A last block that is not
        full moves back over its neighbour, or with `tail="mask"` leaves its extra points out.

        Refused for an axis of one point or one that has a loop already, and after `vectorize`.

        Example, as a kernel on `matmul`:
            mm.subdivide({"n": 16})
            mm.copy_to_local(1, at=mm.tile({"n": 2}, parallel=True), layout="n k ni")
            mm.vectorize({"m": 6, "ni": 16})

        Loops:
            for n in 0..4 step 2 parallel
              #1 operand 1 (ni=16 in registers, 8 lanes along ni) into a local 2x64x16 buffer
              #1 (reduce k=64, m=6 ni=16 in registers, 8 lanes along ni)
        """
        self._take("subdivide", kernel.axes.subdivide, _frozen(sizes), tail)
        return self

    @step
    def unroll(self) -> "OpHandle":
        """Write a short reduction out term by term, so that the op has no reduction axes left.

        Constant weights are folded in, equal ones are multiplied once, and neighbouring rows share their
        sums.

        Refused if the op has no reduction, or one that is dynamic or would make over 4,096 scalar ops.

        Example, as a kernel on `long_window`:
            smooth.unroll()
            smooth.vectorize({"x": 8})

        Loops:
            #1 (x=8 in registers, 8 lanes along x)
        """
        self._take("unroll", kernel.axes.unroll)
        return self

    @step
    def store_as(self, axes: str | Iterable[Axis]) -> "OpHandle":
        """Keep the op's result in memory with its axes in this order, outermost first. Its readers follow.

        Refused for a result of the program, for the order that it has already, and after `merge` or
        `subdivide`.

        Example, as a kernel on `dense`:
            scale.store_as("x y")
            scale.compute_at(mm.tile({"m": 16}, parallel=True))

        Loops:
            for m in 0..64 step 16 parallel
              #0 (x=16 y=8 in registers, 8 lanes along y) into a local 64x16 buffer
              #2 (reduce k=64, m=4 n=16 k=4 in registers, 8 lanes along n)
        """
        self._take("store_as", kernel.axes.store_as, _frozen(axes))
        return self

    @step
    def prefetch(self, at: LoopHandle | None = None) -> "OpHandle":
        """While this op computes, fetch from memory what it will read on the loop's next trip.

        If the op has the shape of its group's result, the part of that which this trip writes is fetched too.
        A matmul fetches the next trip's panels bit by bit, so that weights stream in from memory as it works.
        With no loop, it fetches a few vectors ahead in each row that it reads or writes. That suits a large
        stencil, whose blocks walk more rows at once than the CPU follows by itself. A reduction fetches ahead
        in the operands that it reads only once, such as the matrix of a matrix-vector product.

        Refused unless the loop is around the op. With no loop, refused before `tile`, and for a reduction
        that has no such operand.

        Example, as a kernel on `dense`:
            scale.compute_at(rows := mm.tile({"m": 4}))
            scale.prefetch(rows)

        Loops:
            for m in 0..64 step 4
              #0 (x=32 in registers, 8 lanes along x, prefetching) into a local 4x64 buffer
              #2 (reduce k=64, m=4 n=16 k=4 in registers, 8 lanes along n)
        """
        self._take(
            "prefetch", kernel.placement.prefetch, self._ids(at) if at else (), shown=[at] if at else []
        )
        return self

    @step
    def winograd(self, side: int = 4, *, panel: int | None = None) -> tuple["OpHandle", ...]:
        """Compute a 3x3 convolution by Winograd's algorithm, on output tiles with a side of 2 or 4.

        Returns three new ops: the transformed inputs, the transformed filters in panels of `panel` filters,
        and the batch of matmuls between them. This handle becomes the transform back to the result.

        Refused unless the convolution is 3x3 and f32, with a stride of 1 and several channels. It comes
        before the op is tiled or fused, and before a pad is inlined into it.

        Example, as a kernel on `convolution`:
            inputs, filters, sums = conv.winograd(2)
            sums.vectorize({"yx": 4, "f": 16})

        Loops:
            #1 inputs (u=4 v=4 k=4 in registers, 4 lanes along k)
            #1 filters (u=4 v=4 lane=8 in registers, 8 lanes along lane)
            #1 sums (reduce k=4, yx=4 f=16 in registers, 8 lanes along f)
            #1 (i=2 j=2 f=8 in registers, 8 lanes along f)
        """
        return tuple(
            OpHandle(self._recorder, ref)
            for ref in self._take("winograd", kernel.rewrites.winograd, side, panel)
        )

    @step
    def divide_late(self) -> "OpHandle":
        """For a product of a softmax and a matrix, divide the product's few results and not the many weights.

        Refused unless one side of the product is divided by a value that all its terms share.

        Example, as a kernel on `weighted`:
            mm.divide_late()
            total.compute_at(mm.tile({"m": 8}, parallel=True))

        Loops:
            for m in 0..64 step 8 parallel
              #1 (reduce k=64, x=2 k=32 in registers, 8 lanes along k) into a local 8 buffer
              #4 (reduce k=64, m=4 n=16 k=4 in registers, 8 lanes along n)
        """
        self._take("divide_late", kernel.rewrites.divide_late)
        return self

    @step
    def online_softmax(self) -> "OpHandle":
        """Compute a product of a softmax and a matrix with a running maximum and sum: flash attention.

        Returns the op that sums the product, whose axis `k` can then be split into blocks of keys. Computing
        the scores at that loop brings the running maximum and sum along, and no whole row of scores is ever
        stored. Under a causal mask of minus infinity, the loop stops at the last key that its rows can see.

        Refused unless one side of the product is `exp(x - max(x))` over its sum, along the summed axis.

        Example, as a kernel on `attention`:
            sums = mm.online_softmax().compute_at(mm.tile({"m": 16}, parallel=True))
            scores.compute_at(sums.split("k", 32))

        Loops:
            for m in 0..64 step 16 parallel
              for k in 0..128 step 32
                #1 (reduce k=16, m=4 n=16 k=4 in registers, 8 lanes along n) into a local 16x32 buffer
                #9 maximum (reduce k=32, slot=2 k=32 in registers, 8 lanes along k) into a local 2x16 buffer
                #9 weights (k=16 in registers, 8 lanes along k) into a local 16x32 buffer
                #9 total (reduce k=32, m=2 k=32 in registers, 8 lanes along k) into a local 16 buffer
                #9 sums (reduce k=32, m=4 n=16 k=4 in registers, 8 lanes along n) into a local 16x16 buffer
              #9 (n=16 in registers, 8 lanes along n)
        """
        return OpHandle(self._recorder, self._take("online_softmax", kernel.rewrites.online_softmax))

    def __str__(self) -> str:
        node = self._recorder.draft.nodes[self.ref.node]
        return f"#{self.position} {node.name}" if self.fact else str(node)

    def __repr__(self) -> str:
        return f"<{self}>"

    @property
    def _node(self) -> Node:
        return self._recorder.ask(Draft.node, self.ref)

    @property
    def _generates(self) -> bool:
        return self._recorder.draft.generates(self._node)

    def _either(self, on_stock_ops: Any, on_formula: Any) -> Any:
        return on_formula if self._generates else on_stock_ops

    def _is_generated(self, ids: Sequence[int]) -> bool:
        return self._recorder.draft.loops[ids[0]].owner.group.is_generated

    def _refusal(self, ids: Sequence[int], what: str) -> Exception:
        draft = self._recorder.draft
        return self._recorder.error(
            kernels_only(draft, draft.loops[ids[0]].owner.node, what).reason, op=self._node
        )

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
