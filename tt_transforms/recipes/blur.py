"""`separable_blur`: each tagged convolution is fused with the one that follows it."""

import math
from collections.abc import Iterable, Sequence

from ..errors import ScheduleError
from ..formula.support import is_cheap, why_unsupported
from ..program import Op
from ..scheduling import Builder, OpHandle, schedule
from ..scheduling.model.layouts import IMAGE_LAYOUTS
from .cpu import generate
from .tensix import separable_pairs

TAG = "separable_blur"
_TILE, _WIDE_TILE = (32, 32), (32, 64)
_LAYOUTS = (*IMAGE_LAYOUTS, *(f"n y x c={channels} ky kx" for channels in (2, 3, 4)))
"""With no payload, a few channels get a case of their own, in which a vector runs across pixels."""
_MOST_PIXELS = 4096
"""The largest tile that local memory surely holds with all of those channels."""


@schedule
def separable_blur(
    s: Builder, tile: Sequence[int] = _TILE, vector: Sequence[int] | None = None, sliding: bool | None = None
) -> None:
    """Fuse each op tagged `separable_blur` with its consumer, on tiles of `tile` rows and columns.

    On a CPU, `vector` sets the rows and columns of one vector step; the default suits the machine. `sliding`
    drops the tiles for rolling row buffers, with a whole chain of pairs in one kernel. It needs the payload.
    With no knob set, a pair that is known to be padded or to have several channels slides by itself,
    and with no payload the tiles are twice as wide.
    """
    holds_channels = s.target.kind == "cpu" and isinstance(tile, Sequence) and math.prod(tile) <= _MOST_PIXELS
    pairs = s.match(attr=TAG, axes=_LAYOUTS if holds_channels else ()).with_consumer()
    is_free = sliding is None and vector is None and tile == _TILE and s.target.kind == "cpu"
    if s.target.kind == "tensix":
        separable_pairs(s, pairs, tile)
    elif sliding and s.lowering.portable and s.program:
        raise ScheduleError("sliding=True needs a generated kernel, which a portable script cannot carry")
    elif sliding:
        _slide(s, (op for pair in pairs for op in pair))
    else:
        for producer, consumer in pairs:
            if is_free and _tiles_badly(producer.fact, consumer.fact):
                _slide(s, (producer, consumer))
                continue
            producer.compute_at(
                consumer.tile(_WIDE_TILE if is_free and not s.program else tile, parallel=True)
            )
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
