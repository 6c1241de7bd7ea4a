"""Peeling, unrolling and coalescing. They copy or replace loops, so they wait until a nest is whole."""

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop as loop_ops

from ...frontends.building import dialect
from ..model import Group, Loop, bounds
from .queries import extent_of
from .script import Script

_MOST_UNSEEN_TRIPS = 32
"""With no payload, a loop is unrolled wholly only if it turns out to be this short."""


def measure_loops(script: Script, group: Group) -> None:
    """Before the ops are tiled, read the sizes that decide whether their loops are short enough to unroll."""
    for stage in group.stages.values():
        for loop in stage.loops:
            if loop.unroll is None and bounds(stage, loop)[loop.dim].size is None:
                script.extents[loop] = extent_of(script.handle(stage.node), loop.dim)


def reshape_loops(script: Script, group: Group) -> None:
    """Inner loops go first, so that the copies which an outer loop makes are of the finished thing."""
    for stage in reversed(group.consumers_first()):
        for loop in reversed(stage.loops):
            if not (loop.parallel or loop.consumed):
                _reshape(script.nested[loop], loop, script.extents.get(loop))


def _reshape(handle: ir.Value, loop: Loop, measured: ir.Value | None) -> None:
    loops = loop.owner.loops
    inner = loops[loops.index(loop) + 1 :]
    is_coalesced = bool(inner) and inner[0].coalesced
    if is_coalesced:
        handle = dialect.create("loop.coalesce", [_as_for(handle)], [_for_type()]).result
    for name, value in loop.annotations.items():
        dialect.annotate(handle, name, value)
    extent, step = bounds(loop.owner, loop)[loop.dim], loop.sizes[loop.dim]
    trips = None if extent.size is None else -(-extent.size // step)
    peels = loop.peeled and not extent.divides_by(step) and not (trips == 1 and extent.exact)
    if not peels and (loop.unroll == 1 or (trips == 1 and not is_coalesced)):
        return
    # Stock peeling and unrolling report a failure when the loop turns out to need neither.
    with dialect.each(handle) as one, dialect.sequence(one, dialect.SUPPRESS) as main:
        if peels:
            main = loop_ops.LoopPeelOp(dialect.op_type(), dialect.op_type(), _as_for(main)).results[0]
        if measured is not None:
            with dialect.sequence(main, dialect.PROPAGATE) as short:
                dialect.require(measured, _MOST_UNSEEN_TRIPS * step, predicate="le")
                dialect.create("loop.unroll_full", [short])
        elif loop.unroll is None and extent.exact:
            dialect.create("loop.unroll_full", [main])
        elif loop.unroll != 1:
            dialect.create("loop.unroll", [main], factor=loop.unroll or trips)


def _for_type() -> ir.Type:
    return transform.OperationType.get("scf.for")


def _as_for(handle: ir.Value) -> ir.Value:
    return transform.cast(_for_type(), handle)
