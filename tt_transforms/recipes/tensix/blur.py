"""`separable_blur` for Tensix targets."""

from collections.abc import Iterable, Sequence

from ...errors import ScheduleError
from ...program import Op
from ...scheduling import Builder, OpHandle
from ...targets.tensix.devices import TILE
from .grouping import Grouping
from .kernels import fused_kernel, options_for
from .sizing import Sizing


def separable_pairs(s: Builder, pairs: Iterable[Sequence[OpHandle]], tile: Sequence[int]) -> None:
    """Make each pair a kernel of banded matmuls, on blocks of `tile`.

    A block of one hardware tile would read four, so the default of 32x32 leaves the block to the cost model,
    which may also put pairs that follow each other into one kernel.
    """
    if s.program is None or not isinstance(tile, Sequence) or tuple(tile) != (TILE, TILE):
        for producer, consumer in pairs:
            producer.compute_at(consumer.tile(tile, parallel=True))
        return
    grouping = Grouping(s.program, s.target, options_for(s.target), s.taken)
    kernels: list[Sizing] = []
    for pair in pairs:
        ops: list[Op] = [handle.fact for handle in pair if handle.fact]
        kernel = grouping.fit(ops)
        if kernel is None:
            raise ScheduleError(f"this pair cannot be a kernel: {grouping.left[ops[-1]]}", op=ops[-1])
        follows = kernels and grouping.feeds_only(kernels[-1].ops[-1], kernel.ops)
        if follows and (merged := grouping.merge(kernels[-1:], kernel)):
            kernels[-1] = merged
        else:
            kernels.append(kernel)
    for kernel in grouping.settled(kernels):
        fused_kernel(s, kernel.ops, kernel.block, kernel.depth, **kernel.knobs(grouping.options))
