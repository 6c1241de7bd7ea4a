"""Building a group's loop nest with stock transform ops.

Stages are built consumers first, and each gets its own loops before any of its producers arrives. That order
is what makes stock fusion safe: `structured.fuse` takes every producer it can see, and at that point it can
see only the stage's init.
"""

import math
from collections.abc import Iterator, Sequence

from iree.compiler import ir
from iree.compiler.dialects.transform import structured

from ...frontends.building import dialect
from ..model import Draft, Group, Loop, Node, Stage, bounds
from ..model.footprint import result_shape
from ..model.graph import PAD
from ..model.inits import companion, owns_destination
from .listing import name_of
from .queries import find_source
from .script import Script
from .upstream import copy_operand, refusing_iree

GLUE = "tt.glue"
"""Marks a copy that only steers fusion. It is folded away at the end."""
SMALL = "tt.small"
"""Marks an init that ends up no larger than one vector step of its op."""
_PAD_TILE = "tt.tile"
RESOLVE_SIZES = "memref.resolve_ranked_shaped_type_result_dims"
_MOST_LANE_TOTALS = 1024
"""They live on the stack, a vector of them for each row that is inside the loop."""


class Nest:
    def __init__(self, script: Script, draft: Draft, group: Group, finish: bool) -> None:
        self._finish = finish
        self.script = script
        self.draft = draft
        self.group = group
        self.results = [result.type for result in group.root.node.results]
        self.top: ir.Value
        """The group's outermost loop, always an `scf.forall`."""
        self._hosts = {stage.host for stage in group.stages.values()}
        self._slicing: set[Loop] = set()
        """The serial loops in whose bodies operands are sliced."""
        tensors = [tensor for node in group.stages for tensor in node.operands]
        self._is_dynamic = draft.program is not None and not all(tensor.type.is_static for tensor in tensors)

    def build(self) -> None:
        root, *producers = self.group.consumers_first()
        self._build_root(root)
        for stage in producers:
            with refusing_iree(self.script, *self.script.listing.makers(stage)):
                self._build_producer(stage)

    def _build_root(self, stage: Stage) -> None:
        self._comment(stage.loops[0])
        op = self.script.handle(stage.node)
        inits = self._inits(stage, op)
        borrowed = [n for n in stage.space.inits if not self._owns(stage, n)]
        if self.script.upstream and len(self.group.stages) == 1:  # no producer can mistake its tensor
            borrowed = []
        copies = []
        for number in borrowed:
            op, copy = self._copy_init(stage, op, number)
            copies.append(copy)
        sizes = stage.loops[0].sizes if stage.loops[0].parallel else {}
        dims = range(len(sizes) or 1)
        marks = [self.draft.target.mapping(d) for d in reversed(dims)]
        mapping = None if self.script.upstream else ir.ArrayAttr.get(marks)
        if sizes:
            tiled = structured.TileUsingForallOp(op, tile_sizes=_dense(sizes), mapping=mapping)
        else:
            tiled = structured.TileUsingForallOp(op, num_threads=[1], mapping=mapping)
        op, self.top = tiled.results
        self._name_tile(stage.node, op)
        self.script.listing.name(self.top, _loop_name(stage.loops[0]) if sizes else "one_trip")
        if sizes:
            self.script.nested[stage.loops[0]] = self.top
        for copy in copies:
            self.script.listing.name(dialect.fuse(copy, self.top), "init_copy_tile")
        fused = [
            self._fuse(each, init, [], is_shared=bool(copies) and _has_several_users(each))
            for each, init in inits
        ]
        takes_init = bool(inits or copies) and not self._is_exposed(stage, inits)
        self._build_loops(stage, op, stage.loops[bool(sizes) :], fused, takes_init=takes_init)

    def _build_producer(self, stage: Stage) -> None:
        node = stage.node
        self.script.listing.comment(*self.script.listing.makers(stage))
        if stage.is_result or sum(len(result.users) for result in node.results) > 1:
            self._tidy()
            dialect.create("apply_cse", [self.top])  # users that need the same tile share it
        op = self.script.lend(node) if len(node.stages) > 1 else self.script.handle(node)
        inits = self._inits(stage, op)
        inner = [self.script.nested[loop] for loop in stage.enclosing if loop in self._slicing]
        if stage.is_result:
            op = self._fuse_as_result(stage, op)
        else:
            op = self._fuse(node, op, inner, is_shared=stage.is_shared)
        fused = [self._fuse(each, init, inner, is_shared=_has_several_users(each)) for each, init in inits]
        if self._finish and not stage.is_result:
            written = [len(each.operands) - 1 if each else 1 for each, _ in inits]
            self.draft.target.store_stage(self.script, stage, op, list(zip(fused, written)))
        self._build_loops(
            stage, op, stage.loops, fused, takes_init=bool(inits) and not self._is_exposed(stage, inits)
        )

    def _is_exposed(self, stage: Stage, inits: Sequence[tuple[Node | None, ir.Value]]) -> bool:
        """Whether the stage's producers may be in plain sight of `structured.fuse`.

        Patterns, as for dynamic sizes and pads, fold away the slice of a static tensor that is needed whole.
        """
        node, companions = stage.node, [each for each, _ in inits if each]
        operands = [tensor for each in (node, *companions) for tensor in each.operands]
        made = [tensor for tensor in operands if tensor.source and tensor.source not in companions]
        if self._is_dynamic:
            return bool(made) and any(tensor.type.is_static for tensor in (*made, *node.results))
        if node.case or not made or all(user.node.name != PAD for user in stage.users):
            return False
        outermost = stage.enclosing[0]
        shapes = (result_shape(node, 0, tile) for tile in stage.entry[outermost])
        return not outermost.parallel or node.results[0].type.shape in shapes

    def _inits(self, stage: Stage, op: ir.Value) -> list[tuple[Node | None, ir.Value]]:
        """The ops that make the stage's inits and come along with it."""
        if stage.node.space is None or stage.is_copy:
            return []
        if stage.node.case:
            fill = find_source(self.script, op, stage.space.inputs, "linalg.fill")
            return [(None, self.script.listing.name(fill, "fill"))]
        nodes = dict.fromkeys(filter(None, (companion(stage, number) for number in stage.space.inits)))
        return [
            (node, self.script.lend(node) if _has_several_users(node) else self.script.handle(node))
            for node in nodes
        ]

    def _owns(self, stage: Stage, operand: int) -> bool:
        return not stage.node.case and owns_destination(stage, operand)

    def _copy_init(self, stage: Stage, op: ir.Value, operand: int) -> tuple[ir.Value, ir.Value]:
        """Give a result a tensor of its own to be written into. Gives the handles of the op and of a copy."""
        op, copy = copy_operand(self.script, op, operand, len(stage.space.maps))
        self.script.listing.name(op, name_of(stage.node))
        self.script.listing.name(copy, "init_copy")
        # Left to write into a tensor that holds something, the loop would need a buffer as large as that.
        if not stage.space.reads(operand) and (stage.node.case or stage.node.operands[operand].is_empty):
            dialect.annotate(copy, GLUE)
        return op, copy

    def _tidy(self) -> None:
        """Leave a producer no uses but the slices that are needed: any other use would get a clone of it."""
        if self._is_dynamic:
            dialect.apply_patterns(self.top, RESOLVE_SIZES)
        dialect.create("apply_dce", [self.top])

    def _fuse(
        self, node: Node | None, op: ir.Value, inner: Sequence[ir.Value], *, is_shared: bool
    ) -> ir.Value:
        """Move an op into the outermost loop, and then down through the inner ones."""
        if node and is_shared and node.name not in (PAD, "linalg.fill"):
            op = self._clone_into_loop(op, len(node.results), inner)
        for loop in (self.top, *inner):
            if loop is self.top or self._is_dynamic or self.draft.program is None:
                self._tidy()
            op = self._name_tile(node, dialect.fuse(op, loop))
            if node and node.name == PAD:
                purpose = "Drops the test around a tile of a pad."
                op = self._name_tile(node, *self.script.aside("drop_guard", purpose, _drop_guard, op))
        return op

    def _clone_into_loop(self, op: ir.Value, results: int, inner: Sequence[ir.Value]) -> ir.Value:
        """Stock fusion hands the tiles of a producer to its other users, even if they do not add up to it.

        A producer that the loop reads through a copy is cloned instead, and the clone has no other users.
        """
        mark = self.script.symbol_name("tt.shield")
        users = dialect.merge([dialect.consumers(op, number) for number in range(results)])
        copies = dialect.copy_operand(dialect.select(users, "tensor.extract_slice"), 0)
        dialect.annotate(copies, GLUE)
        dialect.annotate(copies, mark)
        self._tidy()
        op = dialect.fuse(op, self.top)
        copies = dialect.match(self.top, attributes={mark: None})
        for loop in (self.top, *inner):
            self._tidy()
            copies = dialect.fuse(copies, loop)
        return op

    def _fuse_as_result(self, stage: Stage, op: ir.Value) -> ir.Value:
        op = dialect.generalize(op)
        op, copy = self._copy_init(stage, op, stage.space.inputs)
        op, self.top = structured.FuseIntoContainingOp(op, self.top).results
        self.script.nested[self.group.root.loops[0]] = self.top
        self.results.append(stage.node.results[0].type)
        dialect.fuse(copy, self.top)
        return op

    def _build_loops(
        self,
        stage: Stage,
        op: ir.Value,
        loops: Sequence[Loop],
        inits: Sequence[ir.Value],
        *,
        takes_init: bool,
    ) -> None:
        takes_init &= not self.script.upstream  # older releases have another `structured.fuse`
        reduces = [loop.reduces for loop in loops]
        for init in inits if takes_init and stage.vectorized and reduces == sorted(reduces) else ():
            dialect.annotate(init, SMALL)
        for band in self._bands(loops):
            self._comment(*band)
            # An init that followed the op into a reduction loop would start it afresh on every trip.
            takes_init = takes_init and not band[0].reduces
            dims = [loop.dim for loop in band]
            sizes = _dense({loop.dim: loop.sizes[loop.dim] for loop in band})
            order = None if dims == sorted(dims) else [*dims, *(d for d in stage.space.dims if d not in dims)]
            if order:
                sizes += [0] * (len(order) - len(sizes))
            if self._finish and band[0] is _lane_loop(stage):
                op, made = self._sum_by_lanes(op, sizes)
            elif takes_init:
                op, *made = structured.FuseOp(op, tile_sizes=sizes, tile_interchange=order).results
            else:
                op, *made = structured.TileUsingForOp(op, sizes=sizes, interchange=order).results
            self._name_tile(stage.node, op)
            for loop, handle in zip(band, made):
                self.script.nested[loop] = self.script.listing.name(handle, _loop_name(loop))
            self._slicing.add(band[-1])
        self.script.nested[stage] = op

    def _sum_by_lanes(self, op: ir.Value, sizes: list[int]) -> tuple[ir.Value, list[ir.Value]]:
        """Each lane of a vector keeps a total of its own, and they are combined after the loop."""
        types = [dialect.op_type()] * 4
        tiled = dialect.create("structured.tile_reduction_using_for", [op], types, tile_sizes=sizes)
        fill, op, _, loop = tiled.results
        dialect.annotate(self.script.listing.name(fill, "lanes"), SMALL)
        return op, [loop]

    def _comment(self, *loops: Loop) -> None:
        makers = self.script.listing.makers(*loops)
        self.script.listing.comment(*makers, *["The target's own choice of vectors."] * (not makers))

    def _name_tile(self, node: Node | None, handle: ir.Value) -> ir.Value:
        """With no payload, the fill that an op may start from has no node."""
        return self.script.listing.name(handle, f"{name_of(node) if node else 'fill'}_tile")

    def _bands(self, loops: Sequence[Loop]) -> Iterator[list[Loop]]:
        """The runs of perfectly nested loops, each of which one tiling op makes."""
        band: list[Loop] = []
        for loop, following in zip(loops, [*loops[1:], None]):
            band.append(loop)
            if following is None or not (following.coalesced or self._continues(band, following)):
                yield band
                band = []

    def _continues(self, band: Sequence[Loop], loop: Loop) -> bool:
        last, rest = band[-1], loop.owner.loops[loop.owner.loops.index(loop) + 1 :]
        borders_coalescing = last.coalesced or (bool(rest) and rest[0].coalesced)
        is_alike = loop.reduces == last.reduces and all(loop.dim != each.dim for each in band)
        is_alike &= not self._finish or _lane_loop(loop.owner) not in (last, loop)
        return is_alike and last not in self._hosts and not borders_coalescing


def _drop_guard(pad: ir.Value) -> list[ir.Value]:
    """A tile of a pad comes inside a test for being all padding, which the other branch gets right too."""
    dialect.annotate(pad, _PAD_TILE)
    guard = dialect.select(dialect.parent(pad), "scf.if")
    # This folds away a cast of the pad's result, which would hide it from the slices of an inner loop.
    dialect.apply_patterns(guard, "linalg.tiling_canonicalization")
    dialect.create("scf.take_assumed_branch", [guard], take_else_branch=None)
    # A tile with no padding folds away, and its handle passes to any pad that it read.
    return [dialect.gather(pad, lambda each: dialect.match(each, attributes={_PAD_TILE: None}))]


def _lane_loop(stage: Stage) -> Loop | None:
    """The loop, if any, that takes a vector at a time along the rows that an op reduces."""
    space, sizes = stage.space, bounds(stage)
    scalars = (each for value in space.body for each in value.walk())
    if not (stage.vectorized and space.combiner and space.body) or any(
        each.op == "index" for each in scalars
    ):
        return None
    wide = [d for d in space.reductions if sizes[d].size != 1]
    if len(wide) != 1 or len(stage.node.results) > 1:
        return None
    loops = [loop for loop in stage.loops if loop.sizes == {wide[0]: sizes[wide[0]].size}]
    is_row = all(wide[0] not in index.dims for each in space.maps for index in each[:-1])
    is_written_plainly = all(index.dim is not None for index in space.maps[-1])
    if not (loops and is_row and is_written_plainly) or any(loop.coalesced for loop in stage.loops):
        return None
    left, lanes = [extent.size or math.inf for extent in bounds(stage, loops[0])], loops[0].sizes[wide[0]]
    totals = lanes * math.prod(left[d] for d in space.parallel)
    return loops[0] if left[wide[0]] > lanes and totals <= _MOST_LANE_TOTALS else None


def _loop_name(loop: Loop) -> str:
    return f"{'_'.join(loop.axes)}_loop"


def _dense(sizes: dict[int, int]) -> list[int]:
    return [sizes.get(dim, 0) for dim in range(max(sizes) + 1)]


def _has_several_users(node: Node | None) -> bool:
    return node is not None and len(node.users) + len(node.escapes) > 1
