"""The CPU as a target of schedules: its vector shapes and its memory budgets."""

from collections.abc import Sequence
from functools import cached_property

from iree.compiler import ir

from ...errors import ScheduleError
from ...program import Kind
from ...program.types import DTYPES
from ...scheduling import Script, Target
from ...scheduling.model import Draft, Group, Stage, bounds, tiles_at
from ...scheduling.model.footprint import reaches_source, result_elements
from ...scheduling.model.graph import PAD
from ...scheduling.primitives import fusion, loops, vectors
from . import dispatch
from .machine import Machine

STACK_BYTES = 24 << 10
"""The most that a group's tiles may take of IREE's 32 KB of stack. The rest is for the compiler's own use."""
_ROWS = 4
"""How many rows one vector step covers. They share the loads of a filter, and of a window's rows."""
_LARGEST_OWN_TILE = 256
"""An op that the schedule has cut to this many points or fewer is one vector step as it stands."""


class CpuTarget(Target):
    name = kind = "cpu"
    several_results = True
    local_memory = "#iree_codegen.workgroup_local"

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
        is_bounded = all(result_elements(stage.node, tile) for tile in tiles_at(stage, stage.host))
        return is_bounded and _tile_bytes(stage) <= self.machine.l2 // 4

    def check_group(self, group: Group) -> None:
        """Tiles go on the stack, smallest first, and then into the memory that each worker thread has."""
        self._check_padding(group)
        sizes = {
            stage: _tile_bytes(stage) for stage in group.stages.values() if stage.host and not stage.is_result
        }
        total = 0
        for stage in sorted(sizes, key=sizes.__getitem__):
            total += sizes[stage]
            stage.is_local = total > STACK_BYTES
        needed, budget = sum(size for stage, size in sizes.items() if stage.is_local), self.machine.l2
        if needed > budget:
            largest = max(sizes, key=sizes.__getitem__)
            raise ScheduleError(
                f"the tiles of this group take {total:,} bytes, {sizes[largest]:,} of them for this op, and a "
                f"thread has {budget:,} and a stack of {STACK_BYTES:,}",
                at=largest.at,
                op=largest.node,
                choices=[
                    f"tiles {-(-needed // budget)} times smaller",
                    "compute it at an inner loop",
                    "fuse fewer ops",
                ],
            )

    def _check_padding(self, group: Group) -> None:
        """The size of a tile behind a pad is clamped at 0, and IREE can bound it only in a static parallel loop."""
        hidden = [stage for stage in _behind_padding(group) if not (stage.host and stage.host.parallel)]
        is_static = all(result.type.is_static for result in group.root.node.results)
        if (
            _behind_padding(group)
            and (hidden or not is_static)
            and (pad := _blank_pad(group))
            and not pad.node.case
        ):
            raise ScheduleError(
                "a tile of this pad may be all padding, and then the buffers of the ops before it have no bound",
                at=pad.at,
                op=pad.node,
                choices=[
                    "tiles wider than the padding",
                    "compute them at the parallel loop",
                    "leave them outside",
                ],
            )

    def simplify_group(self, script: Script, group: Group, loop: ir.Value) -> None:
        dispatch.drop_unit_loops(loop)
        if _behind_padding(group) and not _blank_pad(group):
            dispatch.drop_clamps(script, loop)

    def finish_group(self, script: Script, group: Group, loop: ir.Value, results: int) -> None:
        nodes = (node for each in (group, *group.siblings) for node in each.stages)
        elements = {tensor.type.element for node in nodes for tensor in node.operands}
        dispatch.prepare(script, loop, results, whole_bytes=elements <= DTYPES.keys() - {"i1"})

    def finish(self, script: Script, *, seal: bool) -> None:
        dispatch.enclose(script, seal=seal)


def target(name: str, flags: Sequence[str] = ()) -> CpuTarget:
    return CpuTarget(flags)


def _behind_padding(group: Group) -> list[Stage]:
    return [stage for stage in group.stages.values() if any(user.node.name == PAD for user in stage.users)]


def _blank_pad(group: Group) -> Stage | None:
    """A pad with a tile that may hold none of its source, or a stage whose own arithmetic looks like a clamp."""
    for stage in group.stages.values():
        if stage.node.name == PAD and not all(
            reaches_source(stage.node, t) for t in tiles_at(stage, stage.host)
        ):
            return stage
        if stage.node.space and any(each.op == "affine.max" for v in stage.space.body for each in v.walk()):
            return stage
    return None


def _tile_bytes(stage: Stage) -> int:
    """Each copy that unrolling and peeling make has buffers of its own."""
    node, tiles = stage.node, tiles_at(stage, stage.host)
    if node.case:
        tiles = frozenset(tuple(extent._replace(size=extent.size or 1) for extent in tile) for tile in tiles)
    counts = [result_elements(node, tile) for tile in tiles]
    if None in counts:
        raise ScheduleError(
            "a tile of this op spans a dynamic dimension, so no buffer is sure to hold it",
            at=stage.at,
            op=node,
            choices=["tile its consumer along that dimension too", "leave it outside the loop"],
        )
    width = sum(
        DTYPES[each.type.element].itemsize if each.type.element in DTYPES else 16 for each in node.results
    )
    cache_line = 64
    return sum(-(-(count or 0) * width // cache_line) * cache_line for count in counts) * loops.body_copies(
        stage.enclosing
    )
