"""`separable_blur`: each tagged convolution is fused with the one that follows it."""

from collections.abc import Iterable, Sequence

from ..errors import ScheduleError
from ..formula.support import is_cheap, why_unsupported
from ..program import Op
from ..scheduling import Builder, OpHandle, schedule
from .cpu import generate
from .tensix import separable_pairs

TAG = "separable_blur"
_TILE = (32, 32)


@schedule
def separable_blur(
    s: Builder, tile: Sequence[int] = _TILE, vector: Sequence[int] | None = None, sliding: bool | None = None
) -> None:
    """Fuse each op tagged `separable_blur` with its consumer, on tiles of `tile` rows and columns.

    On a CPU, `vector` sets the rows and columns of one vector step; the default suits the machine. `sliding`
    drops the tiles for rolling row buffers, with a whole chain of pairs in one kernel. It needs the payload.
    With no knob set, a pair that is known to be padded or to have several channels slides by itself.
    """
    pairs = s.match(attr=TAG).with_consumer()
    is_free = sliding is None and vector is None and tile == _TILE and s.target.kind == "cpu"
    if s.target.kind == "tensix":
        separable_pairs(s, pairs, tile)
    elif sliding:
        _slide(s, (op for pair in pairs for op in pair))
    else:
        for producer, consumer in pairs:
            if is_free and _tiles_badly(producer.fact, consumer.fact):
                _slide(s, (producer, consumer))
                continue
            producer.compute_at(consumer.tile(tile, parallel=True))
            for stage in (producer, consumer) if vector else ():
                stage.vectorize(vector)


def _tiles_badly(producer: Op | None, consumer: Op | None) -> bool:
    """Stock tiling pads every tile, and cannot lay a vector across the channels of several pixels."""
    if producer is None or consumer is None or not consumer.structured:
        return False
    ops = [*_with_helpers(producer), *_with_helpers(consumer)]
    channels = dict(zip(consumer.axes, consumer.structured.extents)).get("c", 1)
    return (channels != 1 or any(op.name == "tensor.pad" for op in ops)) and not any(
        map(why_unsupported, ops)
    )


def _slide(s: Builder, stages: Iterable[OpHandle]) -> None:
    for chain in _chains(stages):
        generate(s, [op.position for op in chain if op.position is not None])


def _chains(stages: Iterable[OpHandle]) -> list[list[Op]]:
    """The stages with their fills, pads and other views, cut where a result is needed outside the chain."""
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
    helpers = [each for each in op.producers if each.position is not None and is_cheap(each)]
    return [*(found for each in helpers for found in _with_helpers(each)), op]
