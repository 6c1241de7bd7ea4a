"""Reductions on a block: as a matmul, as banded matmuls, along a side, or else step by step."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....formula.indices import Affine, Var, affine
from ....program import Scalar, Structured
from ..devices import TILE, tiles
from .blocks import NEUTRAL, Node, Unsupported
from .coordinates import COLUMNS, ROWS, SIDES, ZERO, Frame, Guard, Lane, Loop, evaluate, sides_of
from .layout import Layout, Table
from .scalars import CASTS, COMBINERS

if TYPE_CHECKING:
    from .tensors import Lowering

_ONE = affine(1)
# These two skip a NaN, which the chip's do not.
_COMBINERS = COMBINERS | {"arith.maxnumf": "max", "arith.minnumf": "min"}


class Range(NamedTuple):
    """The part of one reduction loop that a step covers: `size` indices from `start`, if below `limit`."""

    name: str
    start: Affine
    size: int
    limit: Affine


class _Window(NamedTuple):
    """`image[..., start + stride * lane + dilation * loop, ...]`."""

    loop: int
    dimension: int
    lane: Lane
    stride: int
    dilation: int


def reduction(
    lowering: "Lowering",
    op: Structured,
    point: Sequence[Affine],
    ranges: Mapping[int, Range],
    frame: Frame,
    so_far: Node,
) -> Node:
    """`so_far`, combined with the op's terms over `ranges`; `point` gives its parallel loops."""
    name, term = op.accumulation or _subtraction(op) or ("", op.body[0])
    if name not in _COMBINERS:
        raise Unsupported("Tensix kernels reduce only one float by sum, product, max or min")
    total = _Reduction(lowering, op, point, ranges, frame, _COMBINERS[name], term).total(so_far)
    return total if name in COMBINERS else lowering.graph.mark_leaky(total)


def _subtraction(op: Structured) -> tuple[str, Scalar] | None:
    """`init - term`, which is what the sum of a negation is simplified to."""
    top, init = op.body[0], len(op.inputs)
    if len(op.body) > 1 or top.op != "arith.subf" or top.args[1].reads(init):
        return None
    is_init = (top.args[0].op, top.args[0].value) == ("operand", init)
    return ("arith.addf", Scalar("arith.negf", top.element, top.args[1:])) if is_init else None


@dataclass(frozen=True)
class _Reduction:
    lowering: "Lowering"
    op: Structured
    point: Sequence[Affine]
    ranges: Mapping[int, Range]
    frame: Frame
    combine: str
    term: Scalar

    def total(self, so_far: Node) -> Node:
        adds, graph = self.combine == "add", self.lowering.graph
        wide = [d for d, each in self.ranges.items() if each.size > 1]
        if wide and (banded := adds and self.banded(so_far)):
            return banded
        windows = [d for d in wide if d in window_loops(self.op)]
        if taps := {d: Loop(self.ranges[d].name, self.ranges[d].size) for d in self._one_by_one(windows)}:
            # One tap at a time, which is a shifted block of the image. All at once they would be its im2col.
            tap = {
                d: self.ranges[d]._replace(start=self.ranges[d].start + taps[d].index, size=1) for d in taps
            }
            inner = replace(self, ranges={**self.ranges, **tap})
            return graph.fold(list(taps.values()), so_far, self.frame.extent, inner.total)
        if wide and (whole := self.matmul() or (self.combine != "mul" and self.along_side())):
            return graph.apply(self.combine, so_far, whole)
        return self.stepwise(so_far)

    def _one_by_one(self, windows: Sequence[int]) -> Sequence[int]:
        """Of the taps' loops. One that moves no lane may share a tile with an image's few channels."""
        sizes = {d: each.size for d, each in self.ranges.items()}
        channels = math.prod(size for d, size in sizes.items() if d not in window_loops(self.op))
        for loop in windows if self._is_product else ():
            moved = {
                d for indices in self.op.maps for index in indices if loop in index.dims for d in index.dims
            }
            if channels * sizes[loop] <= TILE and not sides_of(self.point[d] for d in moved):
                return [d for d in windows if d != loop]
        return windows

    @property
    def _is_product(self) -> bool:
        sides = set(map(self._sides, _factors(self.term))) - {frozenset()}
        return self.combine == "add" and sides == {frozenset([ROWS]), frozenset([COLUMNS])}

    def matmul(self) -> Node | None:
        """A sum of products whose factors change either with the rows or with the columns."""
        if not self._is_product:
            return None
        factors = {factor: self._sides(factor) for factor in _factors(self.term)}
        graph, blocks, masked = self.lowering.graph, [], []
        for summed in (COLUMNS, ROWS):
            frame, point, guards = self._along(summed)
            mine = [each for each in _factors(self.term) if (COLUMNS in factors[each]) == (summed == ROWS)]
            block, extent = self._product(mine, point, frame), frame.only([summed]).extent
            blocks.append(graph.spread(block, extent))
            masked.append(graph.spread(graph.mask(block, frame, guards, 0.0, close=[summed]), extent))
        # A constant is padded with zeros beforehand, and these cancel the other operand's spare lanes.
        if _is_constant(masked[1]) and masked[0] is not blocks[0] and not _is_constant(masked[0]):
            return graph.matmul(blocks[0], masked[1], leaks_nan=True)
        return graph.matmul(masked[0], masked[1])

    def along_side(self) -> Node | None:
        """The sides along which the result does not change are free to hold the terms."""
        free = [side for side in SIDES if not self.frame[side]]
        if not free:
            return None
        graph, frame = self.lowering.graph, self.frame
        steps: dict[int, Affine] = {}
        *outer, last = [d for d, each in self.ranges.items() if each.size > 1]
        spans = {ROWS: outer, COLUMNS: [last]} if len(free) == 2 and outer else {free[-1]: [*outer, last]}
        for side, loops in spans.items():
            frame, lanes = frame.lay(side, [self.ranges[d].size for d in loops])
            steps |= dict(zip(loops, lanes))
        point, guards = self._at(steps)
        block = self.lowering.body(self.op, point, frame).block(self.term)
        # Masked here, not as it is loaded, so that other readers of the same block share one copy from DRAM.
        block = graph.mask(block, frame, guards, NEUTRAL[self.combine], close=spans, on_host=False)
        block = graph.spread(block, frame.only(spans).extent)
        return reduce(lambda terms, side: graph.reduce(self.combine, terms, side), spans, block)

    def stepwise(self, so_far: Node) -> Node:
        """One term at a time, such as each tap of a pooling."""
        graph = self.lowering.graph
        loops = {d: Loop(each.name, each.size) for d, each in self.ranges.items()}
        point, guards = self._at({d: loop.index for d, loop in loops.items()})
        term = self.lowering.body(self.op, point, self.frame).block(self.term)
        term = graph.mask(term, self.frame, guards, NEUTRAL[self.combine])
        return graph.fold(
            list(loops.values()), so_far, self.frame.extent, lambda x: graph.apply(self.combine, x, term)
        )

    def banded(self, so_far: Node) -> Node | None:
        """A stencil, as `down @ (image @ across)`: blocks cannot be shifted by less than a tile."""
        moving = [factor for factor in _factors(self.term) if self._sides(factor)]
        if len(moving) != 1 or moving[0].op != "operand":
            return None
        number, weights = moving[0].value, [factor for factor in _factors(self.term) if factor not in moving]
        windows = {side: window for side in SIDES if (window := self._window(number, side))}
        if not windows:
            return None
        # Of a 2-D window, each row of taps is one product, unless the taps are an outer product.
        loops = {d: Loop(each.name, each.size) for d, each in self.ranges.items()}
        steps = {d: loop.index for d, loop in loops.items()}
        separate = self._separate(weights, windows, loops) if len(windows) == 2 else None
        banding = [windows[side].loop for side in (windows if separate else [max(windows)])]
        graph, bands = self.lowering.graph, {}
        for side, window in windows.items():
            frame, tap, guards = self._band(window, side)
            if separate:
                band = graph.load(Layout(separate[side], (tap,), frame))
            elif window.loop in banding:
                point, inside = self._at(steps | {window.loop: tap})
                band, guards = self._product(weights, point, frame), guards + inside
                if band.number is None and not _is_constant(band):
                    bands[side] = self._band_of_taps(weights, steps, window.loop, frame, tap, guards)
                    continue
            else:
                band, guards = graph.constant(1), [*guards, Guard(tap - steps[window.loop], _ONE)]
            band = graph.spread(graph.mask(band, frame, guards, 0.0), frame.extent)
            bands[side] = graph.load(replace(band.detail, role="band")) if band.kind == "load" else band

        product = self._with_halo(number, windows, steps)
        if COLUMNS in bands:
            product = graph.matmul(product, bands[COLUMNS], leaks_nan=True)
        if ROWS in bands:
            product = graph.matmul(bands[ROWS], product, leaks_nan=True)
        serial = [loop for d, loop in loops.items() if d not in banding]
        return graph.fold(serial, so_far, self.frame.extent, lambda x: graph.apply("add", x, product))

    def _band_of_taps(
        self,
        weights: Sequence[Scalar],
        steps: dict[int, Affine],
        loop: int,
        frame: Frame,
        tap: Affine,
        guards: list[Guard],
    ) -> Node:
        """A band whose taps are only known at run time, as the sum of each tap times its diagonal."""
        graph, each = self.lowering.graph, Loop("tap", self.ranges[loop].size)
        weight = self._product(weights, self._at(steps | {loop: each.index})[0], Frame())
        diagonal = graph.mask(graph.constant(1), frame, [*guards, Guard(tap - each.index, _ONE)], 0.0)
        term = graph.apply("mul", diagonal, weight, leaks_nan=True)
        return graph.fold([each], graph.constant(0), frame.extent, lambda x: graph.apply("add", x, term))

    def _window(self, operand: int, side: int) -> _Window | None:
        """How the operand slides along a side, if that is all that the side does."""
        indices = self.op.maps[operand]
        place = [affine(index(self._at({})[0])) for index in indices]
        dimensions = [d for d, coordinate in enumerate(place) if side in sides_of([coordinate])]
        if len(self.frame[side]) != 1 or len(dimensions) != 1:
            return None
        (lane,), (dimension,) = self.frame[side], dimensions
        stride, linear = place[dimension].stride(lane), indices[dimension].linear
        if not stride or stride < 0 or linear is None or len(sides_of([place[dimension]])) > 1:
            return None
        for loop, dilation in linear[0].items():
            only_here = sum(loop in index.dims for index in indices) == 1
            if loop in self.ranges and self.ranges[loop].size > 1 and dilation > 0 and only_here:
                return _Window(loop, dimension, lane, stride, dilation)
        return None

    def _reach(self, window: _Window) -> int:
        """How many elements of the image one block of the result reads."""
        taps = self.ranges[window.loop].size
        return (window.lane.size - 1) * window.stride + (taps - 1) * window.dilation + 1

    def _band(self, window: _Window, side: int) -> tuple[Frame, Affine, list[Guard]]:
        """A banded matrix: its frame, the tap that each element holds, and where it holds one."""
        # Whole tiles, since a spare lane would repeat the last tap.
        frame, (read,) = self.frame.lay(1 - side, [tiles(self._reach(window)) * TILE])
        distance = read - window.lane.index * window.stride
        tap, taps = distance // window.dilation, affine(self.ranges[window.loop].size)
        return frame, tap, [Guard(tap, taps), Guard(distance % window.dilation, _ONE)]

    def _with_halo(self, operand: int, windows: Mapping[int, _Window], steps: dict[int, Affine]) -> Node:
        point, _ = self._at(steps | {window.loop: ZERO for window in windows.values()})
        place, frame = [affine(index(point)) for index in self.op.maps[operand]], self.frame
        for side, window in windows.items():
            frame, (read,) = frame.lay(side, [self._reach(window)])
            place[window.dimension] += read - window.lane.index * window.stride
        block = self.lowering.block(self.op.operands[operand], tuple(place), frame)
        return self.lowering.graph.spread(block, frame.extent)

    def _separate(
        self, weights: Sequence[Scalar], windows: Mapping[int, _Window], loops: Mapping[int, Loop]
    ) -> tuple[Table, Table] | None:
        """Constant taps as a column times a row, if that is exact to rounding."""
        down, across = (loops[windows[side].loop] for side in SIDES)
        point, guards = self._at({d: loop.index for d, loop in loops.items()})
        node = self._product(weights, point, Frame())
        if not node.loops <= {down, across} or not all(guard.always for guard in guards):
            return None
        if node.number is not None:
            taps = np.array(node.number)
        elif node.kind == "load" and isinstance(node.detail.source, Table) and not node.detail.guards:
            grid: dict[Var, np.ndarray] = dict(zip((down, across), np.indices((down.size, across.size))))
            taps = node.detail.source.array[tuple(evaluate(index, grid) for index in node.detail.indices)]
        else:
            return None
        matrix = np.broadcast_to(taps, (down.size, across.size)).astype(np.float64)
        row, column = np.unravel_index(np.argmax(np.abs(matrix)), matrix.shape)
        if not 0 < abs(matrix[row, column]) < np.inf:
            return None
        pair = matrix[:, column] / matrix[row, column], matrix[row]
        exact = np.allclose(np.outer(*pair), matrix, rtol=4 * np.finfo(np.float32).eps, atol=0)
        return (Table.of(pair[0]), Table.of(pair[1])) if exact else None

    def _at(self, steps: Mapping[int, Affine]) -> tuple[list[Affine], list[Guard]]:
        """The point with each reduction loop so many steps into its range, and whether it exists."""
        point = list(self.point)
        for d, each in self.ranges.items():
            point[d] = each.start + steps.get(d, ZERO)
        return point, [Guard(point[d], each.limit) for d, each in self.ranges.items()]

    def _along(self, side: int) -> tuple[Frame, list[Affine], list[Guard]]:
        """The reduction's loops along one side. With taps outermost, a window is one run of lanes."""
        loops = sorted(self.ranges, key=lambda d: d not in window_loops(self.op))
        frame, lanes = self.frame.lay(side, [self.ranges[d].size for d in loops])
        return frame, *self._at(dict(zip(loops, lanes)))

    def _product(self, factors: Iterable[Scalar], point: Sequence[Affine], frame: Frame) -> Node:
        graph, body = self.lowering.graph, self.lowering.body(self.op, point, frame)
        return reduce(lambda a, b: graph.apply("mul", a, b), map(body.block, factors), graph.constant(1))

    def _sides(self, scalar: Scalar) -> frozenset[int]:
        """The sides of the result along which a scalar of the body changes."""
        loops = [
            self.op.loops_of(each.value) if each.op == "operand" else {each.value}
            for each in scalar.walk()
            if each.op in ("operand", "index")
        ]
        return sides_of(self.point[d] for used in loops for d in used)


def window_loops(op: Structured) -> set[int]:
    """The reduction loops that are added to another loop, such as a convolution's taps."""
    sums = (index.dims for indices in op.maps for index in indices if len(index.dims) > 1)
    return {d for loops in sums for d in loops} & set(op.reductions)


def _is_constant(block: Node) -> bool:
    return block.kind == "load" and block.detail.is_constant


def _factors(term: Scalar) -> list[Scalar]:
    if term.op in CASTS:
        return _factors(term.args[0])
    if term.op == "arith.mulf" and term.args[0] is not term.args[1]:
        return [factor for arg in term.args for factor in _factors(arg)]
    return [term]
