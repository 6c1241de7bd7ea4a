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
                script.extents[loop] = script.listing.name(
                    extent_of(script, script.handle(stage.node), loop.dim), f"{loop.axes[0]}_size"
                )


def reshape_loops(script: Script, group: Group) -> None:
    """Inner loops go first, so that the copies which an outer loop makes are of the finished thing."""
    for stage in reversed(group.consumers_first()):
        for loop in reversed(stage.loops):
            if not (loop.parallel or loop.consumed):
                _reshape(script, loop)


def _reshape(script: Script, loop: Loop) -> None:
    handle, measured, loops = script.nested[loop], script.extents.get(loop), loop.owner.loops
    script.listing.comment(*script.listing.changes(loop.id))
    if loop.owner.host and any(len(stage.users) > 1 for stage in loop.owner.group.stages.values()):
        handle = dialect.merge([handle])  # equal tiles for two users may have become one by now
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
    factor = loop.unroll or (None if extent.exact else trips)
    words = ["peel"] * peels + (["unroll"] if factor is None else [f"unroll_by_{factor}"] * (factor != 1))

    def write(loops: ir.Value, size: ir.Value | None = None) -> None:
        # Stock peeling and unrolling report a failure when the loop turns out to need neither.
        with dialect.each(loops) as one, dialect.sequence(one, dialect.SUPPRESS) as main:
            if peels:
                main = loop_ops.LoopPeelOp(dialect.op_type(), dialect.op_type(), main).results[0]
            if size is not None:
                with dialect.sequence(main, dialect.PROPAGATE) as short:
                    dialect.require(size, _MOST_UNSEEN_TRIPS * step, predicate="le")
                    dialect.create("loop.unroll_full", [short])
            elif factor is None:
                dialect.create("loop.unroll_full", [main])
            elif factor != 1:
                dialect.create("loop.unroll", [main], factor=factor)

    if not words:
        return
    name, purpose = "_and_".join(words), f"Where it can, {' and '.join(words).replace('_', ' ')}."
    if peels:
        handle = script.listing.name(_as_for(handle), f"{loop.axes[0]}_loop")
    if measured is None:
        script.aside(name, purpose, write, handle, consumes=1)
    else:
        script.aside(f"{name}_if_short", purpose, write, handle, measured, consumes=1, variant=step)


def _for_type() -> ir.Type:
    return transform.OperationType.get("scf.for")


def _as_for(handle: ir.Value) -> ir.Value:
    return transform.cast(_for_type(), handle)
