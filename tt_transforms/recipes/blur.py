"""`separable_blur`: each tagged convolution is fused with the one that follows it."""

from collections.abc import Iterable, Sequence

from ..errors import ScheduleError
from ..program import Kind, Op
from ..scheduling import Builder, OpHandle, schedule
from .cpu import generate
from .tensix import separable_pairs

TAG = "separable_blur"


@schedule
def separable_blur(
    s: Builder, tile: Sequence[int] = (32, 32), vector: Sequence[int] | None = None, sliding: bool = False
) -> None:
    """Fuse each op tagged `separable_blur` with its consumer, on tiles of `tile` rows and columns.

    On a CPU, `vector` sets the rows and columns of one vector step; the default suits the machine. `sliding`
    drops the tiles for rolling row buffers, with a whole chain of pairs in one kernel. It needs the payload.
    """
    pairs = s.match(attr=TAG).with_consumer()
    if s.target.kind == "tensix":
        separable_pairs(s, pairs, tile)
    elif sliding:
        for chain in _chains(op for pair in pairs for op in pair):
            generate(s, [op.position for op in chain if op.position is not None])
    else:
        for producer, consumer in pairs:
            producer.compute_at(consumer.tile(tile, parallel=True))
            for stage in (producer, consumer) if vector else ():
                stage.vectorize(vector)


def _chains(stages: Iterable[OpHandle]) -> list[list[Op]]:
    """The stages with their fills, pads and slices, cut wherever a result is needed outside the chain."""
    chains: list[list[Op]] = []
    for stage in stages:
        if stage.fact is None:
            raise ScheduleError("sliding=True needs the payload: give it along with the schedule")
        ops = _with_helpers(stage.fact)
        last = chains[-1][-1] if chains else None
        if last and last.consumers and all(user in ops for user in last.consumers):
            chains[-1] += ops
        else:
            chains.append(ops)
    return chains


def _with_helpers(op: Op) -> list[Op]:
    helpers = (
        each
        for each in op.producers
        if each.kind == Kind.FILL or each.name in ("tensor.pad", "tensor.extract_slice")
    )
    return [*(found for each in helpers for found in _with_helpers(each)), op]
