"""How a tensor lies on the device: as a stack of matrices, each padded to whole tiles.

Each element is there once. A kernel that wants a halo, a stride or a transpose makes it from whole tiles.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

from ....formula.indices import Affine, flatten, maximum, minimum
from ..devices import TILE, tiles
from ..lowering.blocks import Unsupported
from ..lowering.coordinates import COLUMNS, ROWS, SIDES, ZERO, Lane, sides_of
from ..lowering.layout import Layout
from .views import Shape, View, leaf

MOST_PADDING = 1.25
"""A storage that takes this many times the tiles of the tightest one does not cross to or from the host."""


class Digit(NamedTuple):
    """A dimension, or part of one: what is left of its index after the digits above, over `stride`."""

    dimension: int
    stride: int
    size: int


Digits = tuple[Digit, ...]


@dataclass(frozen=True)
class Storage:
    shape: Shape
    """The tensor's own, or else just its number of elements."""
    planes: Digits
    rows: Digits
    columns: Digits
    zeros: frozenset[int] = frozenset()
    """The sides whose spare lanes hold zeros. Other spare lanes hold anything."""

    def __str__(self) -> str:
        def spelled(digits: Digits) -> str:
            return " ".join(f"d{d}" + f"/{stride}" * (stride > 1) for d, stride, _ in digits) or "-"

        planes = f"a plane for each {spelled(self.planes)}, " * bool(self.planes)
        return f"with {planes}rows {spelled(self.rows)} and columns {spelled(self.columns)}"

    def side(self, side: int) -> Digits:
        return self.columns if side else self.rows

    def pitch(self, side: int) -> int:
        """One plane's size in tiles."""
        return tiles(_count(self.side(side)))

    @cached_property
    def matrix(self) -> tuple[int, int]:
        """The shape of the ttnn tensor, in which the planes lie one below another."""
        return _count(self.planes) * self.pitch(ROWS) * TILE, self.pitch(COLUMNS) * TILE

    @property
    def tiles(self) -> int:
        return math.prod(self.matrix) // TILE**2

    @property
    def is_tight(self) -> bool:
        return self.tiles <= MOST_PADDING * tightest(self.shape).tiles

    def length(self, side: int) -> int | None:
        """How many lanes of a side hold elements, if these all come before the spare ones."""
        digits = self.side(side)
        sizes = [self.shape[digit.dimension] for digit in digits]
        is_whole = all(len(self._digits(digit.dimension)) == 1 for digit in digits)
        return math.prod(sizes) if is_whole and [each.size for each in digits[1:]] == sizes[1:] else None

    def locate(self, indices: Sequence[Affine], shape: Shape) -> tuple[Affine, Affine, Affine]:
        """The plane, row and column of an element of a tensor of that shape."""
        values: dict[Digit, Affine] = {}
        for dimension, index in enumerate(indices if shape == self.shape else [flatten(indices, shape)]):
            digits = self._digits(dimension)
            if digits and digits[0] in self.planes and not sides_of([index]):
                # Whatever lies outside is masked, but must be read from somewhere.
                index = minimum(maximum(index, 0), digits[0].size * digits[0].stride - 1)
            for digit in digits:
                values[digit], index = index // digit.stride, index % digit.stride
        plane, row, column = (
            flatten([values[digit] for digit in group], [digit.size for digit in group])
            for group in (self.planes, self.rows, self.columns)
        )
        return plane, row, column

    def pack(self, tensor: View) -> View:
        """The matrix that holds a tensor."""
        wide = [d for d in range(len(self.shape)) if self._digits(d)]
        axes = [self._digits(d) for d in wide]
        view = tensor.reshape([self.shape[d] for d in wide])
        while True:
            sizes = [top.size * (top.stride if rest else 1) for top, *rest in axes]
            zeroed = [any(digits[0] in self.side(side) for side in self.zeros) for digits in axes]
            view = _padded(view, sizes, zeroed)
            if all(len(digits) == 1 for digits in axes):
                break
            parts = [[top.size, top.stride][: 1 + bool(rest)] for top, *rest in axes]
            view = view.reshape([size for part in parts for size in part])
            axes = [part for digits in axes for part in (digits[:1], digits[1:]) if part]
        view = view.permute([axes.index([digit]) for digit in (*self.planes, *self.rows, *self.columns)])
        planes = [_count(self.planes)] * bool(self.planes)
        view = view.reshape([*planes, _count(self.rows), _count(self.columns)])
        sizes = [*planes, *(self.pitch(side) * TILE for side in SIDES)]
        zeroed = [False] * len(planes) + [side in self.zeros for side in SIDES]
        return _padded(view, sizes, zeroed).reshape(self.matrix)

    def unpack(self, matrix: View, shape: Shape) -> View:
        """The tensor that a matrix holds. The matrix may have more rows and columns than it needs."""
        return self.pack(leaf(None, shape)).undo(matrix.crop(self.matrix))

    def _digits(self, dimension: int) -> list[Digit]:
        own = [each for each in (*self.planes, *self.rows, *self.columns) if each.dimension == dimension]
        return sorted(own, key=lambda digit: -digit.stride)


@cache
def tightest(shape: Shape) -> Storage:
    """The storage that pads a tensor least."""
    wide = tuple(Digit(d, 1, size) for d, size in enumerate(shape) if size != 1)
    choices = [Storage(shape, (), wide[:cut], wide[cut:]) for cut in reversed(range(len(wide) + 1))]
    choices += [
        Storage(shape, tuple(each for each in wide if each not in pair), pair[:1], pair[1:])
        for pair in combinations(wide, 2)
    ]
    return min(choices, key=lambda storage: storage.tiles)


def written_by(result: Layout) -> Storage:
    """The storage in which each block of a kernel's result is a rectangle of whole tiles."""
    shape, sides, planes = result.source_shape, [], []
    lanes = {
        lane: d for d, index in enumerate(result.indices) for lane in index.vars if isinstance(lane, Lane)
    }
    for d, index in enumerate(result.indices):
        if d not in lanes.values() and shape[d] > 1:
            planes.append(Digit(d, 1, max(shape[d], index.high + 1)))
    for side in SIDES:
        digits: list[Digit] = []
        for lane in result.frame[side]:
            d = lanes[lane]
            offset, reach = result.indices[d] - lane.index, max(shape[d], result.indices[d].high + 1)
            steps = {abs(factor) for _, factor in offset.terms}
            is_regular = all(step % lane.size == 0 for step in steps)
            fills_tiles = math.gcd(offset.const, *steps) * result.frame.length(side) // lane.size % TILE == 0
            if offset == ZERO or (is_regular and fills_tiles and not digits):
                digits.append(Digit(d, 1, reach))
                continue
            strides = [lane.size] if is_regular else sorted({*steps, lane.size}, reverse=True)
            planes += [Digit(d, inner, -(-outer // inner)) for outer, inner in pairwise([reach, *strides])]
            digits.append(Digit(d, 1, lane.size))
        sides.append(tuple(digits))
    ordered = sorted(planes, key=lambda digit: (digit.dimension, -digit.stride))
    storage = Storage(shape, tuple(ordered), sides[ROWS], sides[COLUMNS])
    if not all(
        is_aligned(result, side, at) for side, at in enumerate(storage.locate(result.indices, shape)[1:])
    ):
        raise Unsupported("the blocks of a kernel's result must not overlap")
    return storage


def is_aligned(layout: Layout, side: int, position: Affine) -> bool:
    """Whether one side of each block is a run of lanes from the start of a tile."""
    start = position - run_of(layout, side)
    numbers = [start.const, *(factor for _, factor in start.terms)]
    return not sides_of([start]) and start.low >= 0 and math.gcd(*numbers) % TILE == 0


def run_of(layout: Layout, side: int) -> Affine:
    """A lane's number along one side of a block."""
    lanes = layout.used[side]
    return flatten([lane.index for lane in lanes], [lane.size for lane in lanes])


def suited_to(load: Layout) -> Iterator[Storage]:
    """Storages whose rows and columns run as those of a load's blocks do, the likeliest first."""
    shape = load.source_shape
    for dimensions, indices in (shape, load.indices), ((math.prod(shape),), [flatten(load.indices, shape)]):
        planes: list[Digit] = []
        sides: list[list[tuple[int, Digit]]] = [[], []]
        for d, (size, index) in enumerate(zip(dimensions, indices)):
            for digit, lanes in _cut(d, size, index) if size > 1 else ():
                if lanes:
                    place = min(
                        load.frame[lanes[0].side].index(lane) for lane in lanes if lane.side == lanes[0].side
                    )
                    sides[lanes[0].side].append((place, digit))
                else:
                    planes.append(digit)
        rows, columns = (tuple(digit for _, digit in sorted(side)) for side in sides)
        stacked = Storage(dimensions, tuple(planes), rows, columns)
        if planes and not (rows and columns) and not stacked.is_tight:  # a tile for each vector, or number
            yield Storage(dimensions, (), *((rows, tuple(planes)) if rows else (tuple(planes), columns)))
        yield _padded_for(load, stacked)


def _cut(dimension: int, size: int, index: Affine) -> Iterator[tuple[Digit, list[Lane]]]:
    """One digit and its lanes; or several, where a reshape has put lanes of both sides into one index."""
    lanes = sorted((each for each in index.vars if isinstance(each, Lane)), key=lambda lane: lane.name)
    steps = [index.stride(lane) or 0 for lane in lanes]
    if len(lanes) < 2 or min(steps) < 1 or len(set(steps)) < len(steps):
        yield Digit(dimension, 1, size), lanes
        return
    ordered = sorted(zip(steps, lanes), key=lambda pair: -pair[0])
    cuts = [
        (step, lane)
        for (step, lane), (smaller, inner) in pairwise(ordered)
        if lane.side != inner.side or step != smaller * inner.size
    ]
    for outer, (stride, lane) in zip([size, *(step for step, _ in cuts)], [*cuts, (1, ordered[-1][1])]):
        yield Digit(dimension, stride, -(-outer // stride)), [lane]


def _padded_for(load: Layout, storage: Storage) -> Storage:
    """With zeros for a load that masks the lanes past the edge, so that no mask is needed."""
    guarded = sides_of(end for guard in load.guards for end in guard) | load.closed
    for side in guarded if load.fill == 0 else ():
        position = storage.locate(load.indices, load.source_shape)[1 + side]
        if storage.side(side) and storage.length(side) and is_aligned(load, side, position):
            top, *rest = storage.side(side)
            digits = top._replace(size=max(top.size, position.high // _count(rest) + 1)), *rest
            rows, columns = (storage.rows, digits) if side else (digits, storage.columns)
            storage = replace(storage, rows=rows, columns=columns, zeros=storage.zeros | {side})
    return storage


def _count(digits: Iterable[Digit]) -> int:
    return math.prod(digit.size for digit in digits)


def _padded(view: View, sizes: Sequence[int], zeroed: Sequence[bool]) -> View:
    repeated = [old if is_zero else new for old, new, is_zero in zip(view.shape, sizes, zeroed)]
    return view.pad(repeated, zeros=False).pad(sizes)
