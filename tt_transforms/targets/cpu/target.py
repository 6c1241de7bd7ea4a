"""The CPU as a target of schedules: its vector shapes and its memory budgets."""

import math
from collections.abc import Sequence
from functools import cached_property

from iree.compiler import ir

from ...program import Kind
from ...program.types import DTYPES
from ...scheduling import Script, Target
from ...scheduling.target import VectorShape
from ...scheduling.model import Draft, Group, Stage, bounds
from ...scheduling.primitives import fusion, vectors
from . import dispatch, dispatch_memory
from .machine import Machine

_MOST_TAPS = 256
"""Constants up to this size are compiled into a group's code."""
_VECTORS = 4
"""How many independent vectors a step works on, to keep the arithmetic units busy."""
_LARGEST_OWN_TILE = 256
"""An op that the schedule has cut to this many points or fewer is one vector step as it stands."""


class CpuTarget(Target):
    name = kind = "cpu"
    several_results = True
    # An insertion must match the slice that it came from, or the two do not share a buffer.
    patterns = ("tensor.fold_tensor_subset_ops",)

    def __init__(self, flags: Sequence[str] = ()) -> None:
        self.flags = tuple(flags)

    @cached_property
    def machine(self) -> Machine:
        return Machine.from_flags(self.flags)

    def mapping(self, dimension: int) -> ir.Attribute:
        return dispatch.workgroup_mapping(dimension)

    def lanes(self, element: str) -> int:
        return self.machine.lanes(element if element in DTYPES else "f32")

    def vector_shape(self, stage: Stage) -> VectorShape:
        space, left = stage.space, bounds(stage)
        whole = {d: extent.size or vectors.LARGEST_VECTOR + 1 for d, extent in enumerate(left)}
        if not vectors.why_not_vectorizable(stage, whole, _LARGEST_OWN_TILE):
            return VectorShape(whole)
        lanes = self.lanes(stage.node.results[0].type.element)
        contiguous = space.maps[0][-1].value if space.maps[0] and space.maps[0][-1].dim is not None else None
        if (
            stage.node.kind == Kind.REDUCTION
            and space.combiner
            and contiguous in space.reductions
            and whole[contiguous or 0] >= lanes
        ):
            return VectorShape({contiguous or 0: _VECTORS * lanes})
        # With no payload, an image is taken to have few channels.
        skipped = ("c", "f") if stage.node.case else ()
        written = [index.value for index in space.maps[-1] if index.dim in space.parallel]
        dims = [d for d in reversed(written) if whole[d] > 1 and space.axes[d] not in skipped]
        if not dims:
            return VectorShape({})
        column, *rows = dims
        sums_products = stage.node.kind == Kind.CONTRACTION or (
            not stage.node.case and "k" in space.axes and whole[space.axes.index("k")] > 1
        )
        if sums_products or whole[column] < lanes:
            # A block of registers: its rows share the loads of one operand, and its columns those of the other.
            block = {
                column: min(2 * lanes, whole[column] // lanes * lanes or whole[column]),
                **dict.fromkeys(rows[:1], _VECTORS),
            }
            return VectorShape(
                {column: block[column]} if vectors.why_not_vectorizable(stage, block) else block
            )
        if left[column].divides_by(_VECTORS * lanes):
            return VectorShape({column: _VECTORS * lanes})
        # Masked stores are slow, so a ragged row should end in as few as can be.
        return VectorShape({column: lanes}, unroll=_VECTORS if whole[column] >= _VECTORS * lanes else 1)

    def complete(self, draft: Draft, group: Group) -> None:
        for stage in group.consumers_first():
            if stage.node.space and not stage.node.consumed:
                fusion.bring_padding(draft, stage)
        for stage in group.consumers_first():
            if stage.node.space and not (stage.vectorized or stage.node.consumed):
                vectors.cut_to_default_vectors(draft, stage)

    def can_hold(self, stage: Stage) -> bool:
        return (dispatch_memory.tile_bytes(stage) or math.inf) <= self.machine.l2 // 4

    def check_group(self, group: Group) -> None:
        # IREE gives each worker thread as much local memory as its core has L2 cache.
        dispatch_memory.assign_memory(group, self.machine.l2)

    def store_stage(
        self, script: Script, stage: Stage, op: ir.Value, inits: list[tuple[ir.Value, int]]
    ) -> None:
        dispatch_memory.store(script, stage, op, inits)

    def simplify_group(self, script: Script, group: Group, loop: ir.Value) -> None:
        dispatch.drop_unit_loops(loop)

    def finish_group(self, script: Script, group: Group, loop: ir.Value, results: int) -> None:
        nodes = [node for each in (group, *group.siblings) for node in each.stages]
        elements = {tensor.type.element for node in nodes for tensor in node.operands}
        values = (value for node in nodes if node.original for value in node.original.operands)
        constants = [value for value in values if value.producer and value.producer.name == "arith.constant"]
        dispatch.prepare(
            script,
            loop,
            results,
            whole_bytes=elements <= DTYPES.keys() - {"i1"},
            small_constants=all(value.type.size <= _MOST_TAPS for value in constants),
        )

    def finish(self, script: Script, *, seal: bool) -> None:
        dispatch.enclose(script, seal=seal)


def target(name: str, flags: Sequence[str] = ()) -> CpuTarget:
    return CpuTarget(flags)
