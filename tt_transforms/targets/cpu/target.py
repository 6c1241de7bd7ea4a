"""The CPU as a target of schedules: its vector shapes and its memory budgets."""

import math
from collections.abc import Sequence
from functools import cached_property

from iree.compiler import ir

from ...program import Kind
from ...program.types import DTYPES
from ...scheduling import Script, Target
from ...scheduling.model import Draft, Group, Stage, bounds
from ...scheduling.primitives import fusion, vectors
from . import dispatch, dispatch_memory
from .machine import Machine

_MOST_TAPS = 256
"""Constants up to this size are compiled into a group's code."""
_ROWS = 4
"""How many rows one vector step covers. They share the loads of a filter, and of a window's rows."""
_LARGEST_OWN_TILE = 256
"""An op that the schedule has cut to this many points or fewer is one vector step as it stands."""


class CpuTarget(Target):
    name = kind = "cpu"
    several_results = True

    def __init__(self, flags: Sequence[str] = ()) -> None:
        self.flags = tuple(flags)

    @cached_property
    def machine(self) -> Machine:
        return Machine.from_flags(self.flags)

    def mapping(self, dimension: int) -> ir.Attribute:
        return dispatch.workgroup_mapping(dimension)

    def lanes(self, element: str) -> int:
        return self.machine.lanes(element if element in DTYPES else "f32")

    def vector_shape(self, stage: Stage) -> dict[int, int]:
        space, left = stage.space, bounds(stage)
        whole = {d: extent.size or vectors.LARGEST_VECTOR + 1 for d, extent in enumerate(left)}
        if not vectors.why_not_vectorizable(stage, whole, _LARGEST_OWN_TILE):
            return whole
        lanes = self.lanes(stage.node.results[0].type.element)
        along_rows = [index.dim for index in space.maps[0][-1:] if index.dim in space.reductions]
        if (
            stage.node.kind == Kind.REDUCTION
            and space.combiner
            and along_rows
            and whole[along_rows[0] or 0] >= lanes
        ):
            return {along_rows[0] or 0: 4 * lanes}
        # With no payload, an image is taken to have few channels.
        skipped = ("c", "f") if stage.node.case else ()
        written = [index.value for index in space.maps[-1] if index.dim in space.parallel]
        dims = [d for d in reversed(written) if whole[d] > 1 and space.axes[d] not in skipped]
        width = min(2 * lanes, whole[dims[0]]) if dims else 1
        shape = dict(
            zip(
                dims,
                (
                    width if width < lanes else width // lanes * lanes,
                    _ROWS if space.reductions or width < lanes else 1,
                ),
            )
        )
        return dict(list(shape.items())[:1]) if vectors.why_not_vectorizable(stage, shape) else shape

    def complete(self, draft: Draft, group: Group) -> None:
        for stage in group.consumers_first():
            if stage.node.space and not stage.node.consumed:
                fusion.bring_padding(draft, stage)
        for stage in group.consumers_first():
            if stage.node.space and not (stage.vectorized or stage.node.consumed):
                vectors.cut_to_vectors(draft, stage, self.vector_shape(stage))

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
