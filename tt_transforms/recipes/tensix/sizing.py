"""Choosing a kernel's block and depth with the cost model."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

from ...program import Kind, Op
from ...targets.tensix.devices import TILE, Device, tiles
from ...targets.tensix.lowering.tiling import Split, propose, splits, steps
from ...targets.tensix.options import Options
from ...targets.tensix.placement.addressing import Residents
from ...targets.tensix.ttlang.fitting import SHORTER_CODE, lay_out
from ...targets.tensix.ttlang.kernel import Kernel

DEPTHS = (32, 64, 128, 256, 512, 1024, 4096, 32768, 0)
"""Terms of a reduction to take at a time; 0 is all."""

_FIRST_DEPTH = 128
_MOST_DOUBLINGS = 20

# A rung of the ladder of row counts, one of column counts, and one of depths.
_Point = tuple[int, int, int]


@dataclass(frozen=True)
class Sizing:
    ops: tuple[Op, ...]
    depth: int
    kernel: Kernel
    stage: bool = False

    @property
    def block(self) -> tuple[int, ...]:
        return self.kernel.block

    def knobs(self, given: Options) -> dict[str, Any]:
        """The options of `place` for it, where the user has asked for those `given`."""
        options = replace(self.kernel.options, data_format=given.data_format, stage=given.stage or self.stage)
        return options.changed()

    def among(self, residents: Residents) -> "Sizing":
        """The same sizes, with the kernel that they give when these tensors are on the device."""
        kernel = self.kernel
        tiling = propose(self.ops, self.block, self.depth, kernel.options.formats)
        return replace(self, kernel=lay_out(tiling, kernel.device, kernel.options, residents))


def size(ops: Collection[Op], device: Device, options: Options, residents: Residents | None = None) -> Sizing:
    """The best sizes that a short search finds; if none fits, those that overflow least."""
    ordered = tuple(sorted(ops, key=lambda op: op.position or 0))
    best = _Search(ordered, device, options, residents or Residents()).run()
    for changes in SHORTER_CODE:
        if best.kernel.code_bytes > device.architecture.code_bytes:
            shorter = _Search(ordered, device, replace(options, **changes), residents or Residents()).run()
            best = shorter if not shorter.kernel.overflow else best
    return best


class _Search:
    def __init__(self, ops: tuple[Op, ...], device: Device, options: Options, residents: Residents) -> None:
        self.ops, self.device, self.options, self.residents = ops, device, options, residents
        self.shape = [size or 1 for size in ops[-1].results[0].type.shape]
        distinct = {tuple(tuple(steps(op, depth)) for op in ops): depth for depth in DEPTHS}
        self.depths = list(distinct.values())
        self.tried: dict[object, Sizing] = {}

    def run(self) -> Sizing:
        x, y = self.options.grid or self.device.grid
        starts = []
        for split in (*splits(self.shape), *self._vectors()):
            ladders = self._ladder(split[0], y, x * y), self._ladder(split[1], x, x * y)
            only_products = all(op.kind not in (Kind.REDUCTION, Kind.POOLING) for op in self.ops)
            shallow = [n for n, depth in enumerate(self.depths) if depth == _FIRST_DEPTH and only_products]
            for counts in ((y, x), (x * y, 1), (1, x * y)):
                rows, columns = (_rung(ladder, count) for ladder, count in zip(ladders, counts))
                starts.append((split, ladders, (rows, columns, min(shallow, default=len(self.depths) - 1))))
        # The first guess of a promising split may overflow, so climb from the two best.
        fitting = min(starts, key=lambda start: self._try(*start).kernel.merit)
        fastest = min(starts, key=lambda start: self._try(*start).kernel.merit[1])
        return min((self._climb(*start) for start in (fitting, fastest)), key=lambda each: each.kernel.merit)

    def _vectors(self) -> list[Split]:
        """A stack of matrices that each reduce to a vector, as a decoder's heads do, may go one at a time."""
        read = (each for op in self.ops if op.structured and op.structured.reductions for each in op.operands)
        wide = [d for d, size in enumerate(self.shape) if size > 1]
        is_stack = any(sum(size != 1 for size in each.type.shape) > 2 for each in read)
        return [((), wide[1:]), (wide[1:], ())] if len(wide) == 2 and is_stack else []

    def _climb(self, split: Split, ladders: Sequence[list[tuple[int, ...]]], point: _Point) -> Sizing:
        while True:
            near = [point, *self._neighbours(point, ladders)]
            best = min(near, key=lambda each: self._try(split, ladders, each).kernel.merit)
            if best == point:
                return self._try(split, ladders, point)
            point = best

    def _neighbours(self, point: _Point, ladders: Sequence[list[tuple[int, ...]]]) -> Iterator[_Point]:
        rows, columns, depth = point
        moves = [*product((-1, 0, 1), repeat=2), (2, 0), (-2, 0), (0, 2), (0, -2)]
        for down, across in moves:
            if 0 <= rows + down < len(ladders[0]) and 0 <= columns + across < len(ladders[1]):
                yield rows + down, columns + across, depth
        yield from ((rows, columns, other) for other in range(len(self.depths)))

    def _try(self, split: Split, ladders: Sequence[list[tuple[int, ...]]], point: _Point) -> Sizing:
        sizes = dict(zip((*split[0], *split[1]), (*ladders[0][point[0]], *ladders[1][point[1]])))
        block, depth = tuple(sizes.get(d, 1) for d in range(len(self.shape))), self.depths[point[2]]
        key = block, depth, *(tuple(d for d in side if block[d] > 1) for side in split)
        if key not in self.tried:
            tiling = propose(self.ops, block, depth, self.options.formats)
            kernel = lay_out(tiling, self.device, self.options, self.residents, split)
            self.tried[key] = Sizing(self.ops, depth, kernel)
        return self.tried[key]

    def _ladder(self, dimensions: Sequence[int], along: int, cores: int) -> list[tuple[int, ...]]:
        """The sizes worth trying for the dimensions of one side, from whole to about one tile."""
        extents = [self.shape[d] for d in dimensions]
        many = [base << n for base in (along, 3 * along, cores) for n in range(_MOST_DOUBLINGS)]
        most = max(tiles(math.prod(extents)), 1)
        counts = sorted({min(count, most) for count in (1, 2, 4, *many)})
        return list(dict.fromkeys(self._cut(extents, count) for count in counts))

    def _cut(self, extents: Sequence[int], count: int) -> tuple[int, ...]:
        """Sizes that make about `count` blocks, cutting the outer dimensions first."""
        sizes = []
        for number, extent in enumerate(extents):
            size = -(-extent // count)
            if number == len(extents) - 1:
                size = min(tiles(size) * TILE, extent)
            sizes.append(size)
            count = max(count // extent, 1)
        return tuple(sizes)


def _rung(ladder: Sequence[tuple[int, ...]], count: int) -> int:
    """The smallest sizes that make at most about `count` blocks."""
    least = math.prod(ladder[0]) / count
    return max(n for n, sizes in enumerate(ladder) if n == 0 or math.prod(sizes) >= least)
