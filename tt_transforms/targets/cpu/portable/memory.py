"""Where the tiles of a fused group live: on a thread's stack, or in its larger local memory."""

import math

from iree.compiler import ir
from iree.compiler.dialects import linalg, memref, util
from iree.compiler.dialects.transform import structured

from ....errors import ScheduleError
from ....program import Type
from ....program.types import DTYPES
from ....scheduling.emission import Script, dialect
from ....scheduling.model import Group, Stage, tiles_at
from ....scheduling.model.footprint import is_behind_pad, result_shape
from ....scheduling.model.graph import PAD
from ....scheduling.primitives import building
from ....scheduling.primitives.loops import body_copies
from ....scheduling.primitives.replacement import mlir_type

STACK_BYTES = 8 << 10
"""The most that a group's tiles may take of IREE's 32 KB of stack. Bufferization may copy any of them."""
_LOCAL = "#iree_codegen.workgroup_local"
_CACHE_LINE = 64


def assign_memory(group: Group, local_bytes: int) -> None:
    """Tiles go on the stack, smallest first, and then into local memory."""
    stages = [stage for stage in group.stages.values() if stage.host and not stage.is_result]
    for stage in stages:
        _require_bounded(stage)
        _require_copyable(stage)
    sizes = {stage: tile_bytes(stage) or 0 for stage in stages}
    total = 0
    for stage in sorted(stages, key=sizes.__getitem__):
        total += sizes[stage]
        stage.is_local = total > STACK_BYTES or (stage.is_copy and stage.node.case is not None)
    needed = sum(size for stage, size in sizes.items() if stage.is_local)
    if needed > local_bytes:
        largest = max(stages, key=sizes.__getitem__)
        raise ScheduleError(
            f"the tiles of this group take {total:,} bytes, {sizes[largest]:,} of them for this op, "
            f"and a thread has {local_bytes:,} besides a stack of {STACK_BYTES:,}",
            at=largest.at,
            op=largest.node,
            choices=[f"tiles {-(-needed // local_bytes)} times smaller", "an inner loop", "fewer fused ops"],
        )


def tile_bytes(stage: Stage) -> int | None:
    """What a stage's buffers take, if that is bounded. Unrolling and peeling copy the buffers too."""
    shapes = [_buffer_shape(stage, number) for number in range(len(stage.node.results))]
    if any(shape is None for shape in shapes):
        return None
    elements = (result.type.element for result in stage.node.results)
    sizes = (math.prod(shape or ()) * _itemsize(element) for shape, element in zip(shapes, elements))
    copies = len(tiles_at(stage, stage.host)) * body_copies(stage.enclosing)
    return copies * sum(-(-size // _CACHE_LINE) * _CACHE_LINE for size in sizes)


def store(script: Script, stage: Stage, op: ir.Value, inits: list[tuple[ir.Value, int]]) -> None:
    """Give a stage buffers of its own if they are local, or if IREE cannot work out how large they get.

    `inits` are the ops that came along to make its inits, each with the number of the operand that it writes.
    """
    node = stage.node
    if node.name == PAD:
        insertion = structured.structured_rewrite_in_destination_passing_style(dialect.op_type(), op)
        inits = [(dialect.producer(insertion, 1), 1)]
    if node.case:
        if stage.is_local:
            space = ir.Attribute.parse(_LOCAL)
            structured.structured_bufferize_to_allocation(
                inits[0][0] if inits else op, memory_space=space, bufferize_destination_only=True
            )
    elif stage.is_local or _hides_its_bound(stage):
        if inits and len(node.results) == 1:
            _write_into_buffer(script, stage, 0, *inits[0], keep=False)
        else:
            for result, number in enumerate(stage.space.inits):
                _write_into_buffer(script, stage, result, op, number, keep=stage.space.reads(number))


def _hides_its_bound(stage: Stage) -> bool:
    """IREE loses sight of how large a tile can be behind a pad, and in the last trip of a peeled loop."""
    is_peeled = any(loop.peeled for loop in stage.enclosing)
    return is_peeled or any(map(is_behind_pad, tiles_at(stage, stage.host)))


def _write_into_buffer(
    script: Script, stage: Stage, result: int, ops: ir.Value, operand: int, *, keep: bool
) -> None:
    """Replace an init of each op with the corner of a buffer of the greatest size. `keep` copies it there."""
    shape, element = _buffer_shape(stage, result) or (), stage.node.results[result].type.element
    name, tile = script.symbol_name("buffer"), mlir_type(Type((None,) * len(shape), element))
    with script.function(name, [tile], [tile]) as (init,):
        plain = ir.MemRefType.get(shape, tile.element_type)
        if stage.is_local:
            # Only an allocation itself may have the memory space, and not a tile's view of it.
            local = ir.MemRefType.get(shape, tile.element_type, memory_space=ir.Attribute.parse(_LOCAL))
            buffer = memref.memory_space_cast(plain, memref.alloc(local, [], []))
        else:
            buffer = memref.alloca(plain, [], [], alignment=_CACHE_LINE)
        flags = dict.fromkeys(("restrict", "writable"), ir.UnitAttr.get())
        whole = ir.Operation.create(
            "bufferization.to_tensor", [mlir_type(Type(shape, element))], [buffer], flags
        ).result
        corner = building.cropped(whole, building.sizes(init))
        util.ReturnOp([linalg.copy(init, outs=[corner]) if keep else corner])

    def write(ops: ir.Value) -> None:
        with dialect.each(ops) as op:
            copy = dialect.copy_operand(op, operand)
            script.call(name, [dialect.operand(copy, 0)], [dialect.result(copy, 0)], before=copy, cast=True)

    script.aside("write_into_buffer", f"Has each tile written into @{name}.", write, ops, variant=name)


def _buffer_shape(stage: Stage, result: int) -> tuple[int, ...] | None:
    """With no payload, an unknown size counts as 1: a guess, which only picks the memory."""
    shapes = [result_shape(stage.node, result, tile) for tile in tiles_at(stage, stage.host)]
    if not stage.node.case and any(None in shape for shape in shapes):
        return None
    return tuple(max(size or 1 for size in sizes) for sizes in zip(*shapes))


def _require_bounded(stage: Stage) -> None:
    if tile_bytes(stage) is None:
        raise ScheduleError(
            "a tile of this op spans a dynamic dimension, so no buffer is sure to hold it",
            at=stage.at,
            op=stage.node,
            choices=["tile its consumer along that dimension too", "leave it outside the loop"],
        )
    if any(extent.least < 0 for tile in tiles_at(stage, stage.host) for extent in tile):
        raise ScheduleError(
            "a strided op after this one may have a tile that lies wholly in padding",
            at=stage.at,
            op=stage.node,
            choices=["tiles wider than the padding", "leave it outside the loop"],
        )


def _require_copyable(stage: Stage) -> None:
    if stage.is_copy and stage.node.results[0].type.element == "i1":
        raise ScheduleError(
            "IREE cannot compile a copy of booleans among stock ops",
            at=stage.at,
            op=stage.node,
            choices=["leave `copy_to_local` out", "generated kernels"],
        )


def _itemsize(element: str) -> int:
    widest = 16  # a complex number of two doubles
    return DTYPES[element].itemsize if element in DTYPES else widest
