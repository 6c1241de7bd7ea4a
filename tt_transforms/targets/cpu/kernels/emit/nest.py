"""The loops that compute a box of a stage: full speed in the interior, and with masks at the borders."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from typing import NamedTuple

from iree.compiler.dialects import memref

from .....formula.expr import Expr, Guard, Load, Tensor, at_points, find, load, replaced, unguarded
from .....formula.indices import Affine, Lane, Values, Var, affine, flatten, maximum, minimum
from ..carrying import carried
from ..domains import period
from ..stage import Stage
from .borders import Range, interior, masked
from .code import Code
from .memory import Memory
from .values import Evaluator

_BORDER_ROWS = 4

Box = Mapping[Var, Range]


class _Loop(NamedTuple):
    counter: Var
    start: Affine
    """Where the block that the counter numbers begins."""
    size: int


class Nest:
    """Computes stages that have the same counters and blocks, together."""

    def __init__(self, code: Code, memory: Memory, stages: Sequence[Stage]) -> None:
        self.code, self.memory, self.stages, self.stage = code, memory, stages, stages[0]
        self.evaluator = Evaluator(code, memory, self.stage)
        self.lane = Lane("lane", self.stage.lanes) if self.stage.lanes > 1 else None

    def compute(self, box: Box, is_inside: bool) -> None:
        """The box is at least a block in size. With `is_inside`, it never leaves the stage's own range."""
        stage, values = self.stage, [each.value for each in self.stages]
        if is_inside and not find(Guard, *values):
            self._interior(box, values)
            return
        needed = box if is_inside else {var: box[var].within(0, var.extent) for var in stage.vars}
        clear = interior(stage.vars, values)
        if clear is None or any((clear[var].length - stage.block(var)).high < 0 for var in stage.vars):
            self._border(needed, box, {var: stage.block(var) for var in stage.vars})
            return
        clear[stage.vars[-1]] = _aligned(clear[stage.vars[-1]], stage)
        cut = [var for var in stage.vars if clear[var].length != var.extent or needed[var] != box[var]]
        fast = {**box, **{var: box[var].within(clear[var].start, clear[var].end) for var in cut}}
        room = [fast[var].length - stage.block(var) for var in cut]
        with self.code.when(room):
            self._interior(fast, [unguarded(value) for value in values])
        if cut:
            self._sides(needed, fast, box, cut, room)

    def _sides(self, needed: Box, fast: Box, box: Box, cut: Sequence[Var], room: Sequence[Affine]) -> None:
        """What is needed and outside the fast box, as two slabs for each counter; one loop runs them all."""
        code, stage = self.code, self.stage
        has_room, end = code.holds([each for each in room if each.low < 0]), needed[cut[0]].end
        done = {**fast, cut[0]: Range(*(code.either(has_room, edge, end) for edge in fast[cut[0]]))}
        slabs = [
            {**needed, **{other: done[other] for other in cut[:number]}, var: part}
            for number, var in enumerate(cut)
            for part in (Range(needed[var].start, done[var].start), Range(done[var].end, needed[var].end))
        ]
        side = Var("side", len(slabs))
        with code.loop(side):
            edges = {var: zip(*(slab[var] for slab in slabs)) for var in stage.vars}
            slab = {var: Range(*(code.chosen(side, options) for options in edges[var])) for var in stage.vars}
            sizes = {var: min(stage.block(var), _BORDER_ROWS if stage.carries else 1) for var in stage.vars}
            self._border(slab, box, {**sizes, stage.vars[-1]: stage.lanes})

    def _border(self, part: Box, box: Box, sizes: Mapping[Var, int]) -> None:
        """Blocks may be larger than the part, but stay in the box."""
        loops = {}
        for var, size in sizes.items():
            start, end = part[var]
            counter = Var(var.name, (end - start + size - 1) // size)
            place = start + counter.index * size
            if size > 1 and (end - start) % size != 0:
                place = maximum(minimum(place, end - size), box[var].start)
            loops[var] = _Loop(counter, place, size)
        points = self._points(loops)
        with ExitStack() as stack:
            roots = [masked(root) for root in at_points([each.value for each in self.stages], points)]
            self._enter(stack, list(loops.values()), roots)
            self._compute(points, roots)

    def _interior(self, box: Box, values: Sequence[Expr]) -> None:
        """The last block along each counter overlaps the one before it."""
        loops = {}
        for var in self.stage.vars:
            size, length = self.stage.block(var), box[var].length
            counter = Var(var.name, (length + size - 1) // size)
            forward = counter.index * size
            offset = forward if length % size == 0 else minimum(forward, length - size)
            loops[var] = _Loop(counter, box[var].start + offset, size)
        if self.stage.carries:
            self._carrying(box, loops, self.stage.carries, values)
            return
        points = self._points(loops)
        roots = at_points(values, points)
        with ExitStack() as stack:
            self._enter(stack, list(loops.values()), roots)
            for point, (tensor, address) in itertools.product(points, self.stage.prefetches):
                self.memory.prefetch(
                    tensor, address.substitute(point).substitute({self.lane: affine(0)} if self.lane else {})
                )
            self._compute(points, roots)

    def _carrying(self, box: Box, loops: dict[Var, _Loop], var: Var, values: Sequence[Expr]) -> None:
        """Blocks hand values down through a buffer, filled afresh unless the block above has just run."""
        code, evaluator, stage = self.code, self.evaluator, self.stage
        split = stage.vars.index(var) + 1
        outer, inner = list(loops.values())[:split], list(loops.values())[split:]
        row, rows = Var(var.name, var.extent), loops[var].size
        points = self._points({**loops, var: loops[var]._replace(start=row.index)})
        roots = at_points(values, points)
        handed = carried(roots, row, rows)
        slots = self._slots(handed, inner)

        def hand_down(nodes: Sequence[Expr]) -> None:
            for slot, value in zip(slots, evaluator.evaluate(nodes)):
                self.memory.store(slot.tensor, {slot.at: value}, self.lane)

        corner = [*(loop.start for loop in outer), *(box[each].start for each in stage.vars[split:])]
        shape = [each.extent.high + rows for each in stage.vars]
        expected, first = self.memory.scratch.cell(-1), [code.index(0)]
        with ExitStack() as stack:
            self._enter(stack, outer, ())
            code.known[row] = code.index(loops[var].start)
            here = flatten(corner, shape)
            with (
                code.branch(code.compare("ne", memref.load(expected, first), code.index(here))),
                ExitStack() as priming,
            ):
                self._enter(priming, inner, list(handed))
                hand_down(list(handed))
            memref.store(code.index(here + rows * math.prod(shape[split:])), expected, first)
            wanted = replaced([*roots, *handed.values()], dict(zip(handed, slots)))
            self._enter(stack, inner, wanted)
            self._compute(points, wanted[: len(roots)])
            hand_down(wanted[len(roots) :])

    def _slots(self, handed: Collection[Expr], inner: Sequence[_Loop]) -> list[Load]:
        """For each carried value, its place in a buffer that has a set of places for each block of a row."""
        counts = Counter(node.element for node in handed)
        arrays = {}
        for element, count in counts.items():
            shape = [*(loop.counter.high + 1 for loop in inner), count, self.stage.lanes]
            arrays[element] = Tensor("carried", tuple(map(affine, shape)), element)
            self.memory.allocate(arrays[element], shape)
        block, lane = [loop.counter.index for loop in inner], self.lane.index if self.lane else affine(0)
        slots = []
        for node in handed:
            counts[node.element] -= 1
            slots.append(load(arrays[node.element], [*block, affine(counts[node.element]), lane]))
        return [slot for slot in slots if isinstance(slot, Load)]

    def _points(self, loops: Mapping[Var, _Loop]) -> list[Values]:
        """The vectors of one block. Where they do not fit evenly, the last overlaps its neighbour."""
        offsets = [[loop.start + n for n in range(loop.size)] for loop in loops.values()]
        if lane := self.lane:
            _, start, size = loops[self.stage.vars[-1]]
            offsets[-1] = [start + lane.index + min(n, size - lane.size) for n in range(0, size, lane.size)]
        return [dict(zip(loops, point)) for point in itertools.product(*offsets)]

    def _enter(self, stack: ExitStack, loops: Sequence[_Loop], roots: Sequence[Expr]) -> None:
        counters = [loop.counter for loop in loops if loop.counter.extent != 1]
        stack.enter_context(self.code.scope())
        for counter in counters:
            if counter is counters[-1] and not self.stage.reads(self.stage.tensor):
                self.evaluator.hoist(roots, counter)
            stack.enter_context(self.code.loop(counter))

    def _compute(self, points: Sequence[Values], roots: Sequence[Expr]) -> None:
        """Evaluate and store the roots, which are each stage's value at each point."""
        places: dict[Expr, list[tuple[Tensor, tuple[Affine, ...]]]] = defaultdict(list)
        for root, (point, each) in zip(roots, itertools.product(points, self.stages)):
            places[root].append((each.tensor, tuple(index.substitute(point) for index in each.at)))

        def store(*done: Expr) -> None:
            for tensor in (each.tensor for each in self.stages):
                values = {
                    at: self.code.known[root] for root in done for to, at in places[root] if to is tensor
                }
                self.memory.store(tensor, values, self.lane)

        if self.lane and self.stage.address.stride(self.stage.vars[-1]) != 1:
            # Scattered lanes are stored together, so that they can be transposed.
            self.evaluator.evaluate(roots)
            store(*places)
        else:
            self.evaluator.evaluate(roots, then=store)


def _aligned(row: Range, stage: Stage) -> Range:
    """The border takes whole vectors anyway, so the interior of a long row may start and end on one."""
    last = stage.vars[-1]
    unit = math.lcm(stage.lanes, period(stage, last))
    if not row.length.is_constant or row.length.const < 8 * max(unit, stage.block(last)):
        return row
    is_even = row.end != last.extent and last.extent % unit == 0
    return Range(-(-row.start // unit) * unit, row.end // unit * unit if is_even else row.end)
