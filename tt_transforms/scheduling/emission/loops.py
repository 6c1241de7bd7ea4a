"""Peeling, unrolling and coalescing. They copy or replace loops, so they wait until a nest is whole."""

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop as loop_ops

from ..model import Group, Loop, bounds
from . import dialect
from .script import Script


def reshape_loops(script: Script, group: Group) -> None:
    """Inner loops go first, so that the copies which an outer loop makes are of the finished thing."""
    for stage in reversed(group.consumers_first()):
        for loop in reversed(stage.loops):
            if not (loop.parallel or loop.consumed):
                _reshape(script.nested[loop], loop)


def _reshape(handle: ir.Value, loop: Loop) -> None:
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
        if loop.unroll is None and (trips is None or extent.exact):
            dialect.create("loop.unroll_full", [main])
        elif loop.unroll != 1:
            dialect.create("loop.unroll", [main], factor=loop.unroll or trips)


def _for_type() -> ir.Type:
    return transform.OperationType.get("scf.for")


def _as_for(handle: ir.Value) -> ir.Value:
    return transform.cast(_for_type(), handle)
