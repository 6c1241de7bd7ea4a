"""The loops that run register blocks over a box: full speed in the interior, with masks at the borders."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import NamedTuple

from iree.compiler.dialects import memref

from .....formula.definition import Definition
from .....formula.expr import (
    Array,
    Expr,
    Load,
    Reduce,
    apply,
    const,
    identity,
    index_value,
    is_apply,
    load,
    reduce,
)
from .....formula.footprints import Span
from .....formula.indices import Affine, Lane, Values, Var, affine, ceil_div, flatten, maximum, minimum
from .....formula.reuse import carried
from .....formula.traversal import at_points, central, find, period, replaced, rewrite, substitute, swap, walk
from ..kernel import Computation
from .borders import Range, interior, masked, risky
from .code import Code
from .memory import Memory
from .reductions import Steps
from .values import Evaluator

_BORDER_ROWS = 4
_EQUAL = 0

Box = Mapping[Var, Range]


class _Loop(NamedTuple):
    counter: Var
    start: Affine
    """Where the block that the counter numbers begins."""
    size: int
    fresh: Range
    """The points that no other trip computes."""


class Nest:
    """Computes a definition, together with any siblings that have its axes."""

    def __init__(
        self, code: Code, memory: Memory, computation: Computation, siblings: Sequence[Definition]
    ) -> None:
        self.code, self.memory, self.computation = code, memory, computation
        self.definitions = [computation.definition, *siblings]
        self.axes = computation.definition.axes
        self.along = computation.along if computation.along in self.axes else None
        self.lane = Lane("lane", computation.lanes) if self.along and computation.lanes > 1 else None
        self._owned: Box = {}
        self._is_first: Expr | None = None
        """Where it accumulates, whether this is the first block of terms."""
        self._straying: list[Var] = []
        """The axes along which a border's block may leave the definition's own range."""

    def compute(self, owned: Box, whole: Box) -> None:
        """`owned` is the part of the computation's `whole` box that the loops around have left."""
        size = self.computation.size
        self._owned, steps = owned, self._take_terms(owned, whole)
        self.evaluator = Evaluator(self.code, self.memory, steps)
        box = {var: self._at_least_a_block(var) for var in self.axes}
        self._straying = [var for var in self.axes if not _is_inside(var, box[var], size(var))]
        values, conditions = zip(*(central(each.value) for each in self.definitions))
        wanted = [*itertools.chain(*conditions), *self._valid(of_outputs=False)]
        if not wanted and not self._straying:
            self._interior(box, values)
            return
        needed = {
            var: box[var].within(0, var.extent) if var in self._straying else box[var] for var in self.axes
        }
        clear = interior(self.axes, self.definitions[0].reduced, wanted)
        if clear is None or any((clear[var].length - size(var)).high < 0 for var in self.axes):
            self._border(needed, box, {var: size(var) for var in self.axes})
            return
        if self.along:
            clear[self.along] = self._aligned(clear[self.along], self.along)
        cut = [var for var in self.axes if clear[var].length != var.extent or var in self._straying]
        fast = {**box, **{var: box[var].within(clear[var].start, clear[var].end) for var in cut}}
        room = [fast[var].length - size(var) for var in cut]
        with self.code.when(room):
            self._interior(fast, values)
        if cut:
            self._sides(needed, fast, box, cut, room)

    def _at_least_a_block(self, var: Var) -> Range:
        start, end = self._owned[var]
        size = self.computation.size(var)
        first = self.computation.inner_box[var].start
        if size == 1 or start == first:
            return Range(start, end)
        start = minimum(start, end - size)
        return Range(start if var.extent.is_constant else maximum(start, first), end)

    def _take_terms(self, owned: Box, whole: Box) -> Steps:
        """Keep just this trip's terms of the reduction, and add them to what the trips before have left."""
        computation, definition = self.computation, self.definitions[0]
        parts = {var: var for var in definition.reduced}
        if computation.accumulates:
            parts = {var: Var(var.name, owned[var].length) for var in definition.reduced}
            self._is_first = _are_zero(owned[var].start for var in parts)
            value = _continued(definition, parts, owned, whole, self._is_first)
            self.definitions[0] = replace(definition, value=value)
        last = definition.reduced[-1] if definition.reduced else None
        lanes = computation.lanes if last and computation.along is last else 1
        unrolled = {parts[var]: factor for var, factor in computation.unrolled}
        return Steps(
            lanes, ceil_div(computation.size(last), lanes) if last else 1, unrolled, computation.features
        )

    def _sides(self, needed: Box, fast: Box, box: Box, cut: Sequence[Var], room: Sequence[Affine]) -> None:
        """What is needed and outside the fast box, as two slabs for each axis; one loop runs them all."""
        code, computation = self.code, self.computation
        has_room, end = code.holds([each for each in room if each.low < 0]), needed[cut[0]].end
        done = {**fast, cut[0]: Range(*(code.either(has_room, edge, end) for edge in fast[cut[0]]))}
        slabs = [
            {**needed, **{other: done[other] for other in cut[:number]}, var: part}
            for number, var in enumerate(cut)
            for part in (Range(needed[var].start, done[var].start), Range(done[var].end, needed[var].end))
        ]
        side = Var("side", len(slabs))
        with code.loop(side):
            edges = {var: zip(*(slab[var] for slab in slabs)) for var in self.axes}
            slab = {var: Range(*(code.chosen(side, options) for options in edges[var])) for var in self.axes}
            rows = _BORDER_ROWS if computation.carries else 1
            sizes = {var: min(computation.size(var), rows) for var in self.axes}
            sizes |= {var: var.size for var in computation.definition.picked}
            self._border(slab, box, {**sizes, **({self.along: computation.lanes} if self.along else {})})

    def _border(self, part: Box, box: Box, sizes: Mapping[Var, int]) -> None:
        """Blocks may be larger than the part. They stay in the box if that is as large as they are."""
        loops = {}
        for var, size in sizes.items():
            start, end = part[var]
            counter = Var(var.name, ceil_div(end - start, size))
            place = first = start + counter.index * size
            if size > 1 and (end - start) % size != 0:
                place = maximum(minimum(place, end - size), box[var].start)
            loops[var] = _Loop(counter, place, size, Range(first, end))
        points, values = self._points(loops), [each.value for each in self.definitions]
        arrays = risky(values, self._straying)
        with ExitStack() as stack:
            roots = [masked(root, arrays) for root in at_points(values, points)]
            self._enter(stack, list(loops.values()), roots)
            self._compute(points, roots, self._store_conditions(loops, is_border=True))

    def _interior(self, box: Box, values: Sequence[Expr]) -> None:
        """The last block along each axis overlaps the one before it."""
        loops = {}
        for var in self.axes:
            size, length = self.computation.size(var), box[var].length
            counter = Var(var.name, ceil_div(length, size))
            forward = counter.index * size
            offset = forward if length % size == 0 else minimum(forward, length - size)
            loops[var] = _Loop(
                counter, box[var].start + offset, size, Range(box[var].start + forward, box[var].end)
            )
        if self.computation.carries:
            self._carrying(box, loops, self.computation.carries, values)
            return
        points = self._points(loops)
        roots = at_points(values, points)
        with ExitStack() as stack:
            self._enter(stack, list(loops.values()), roots)
            self._prefetch(points)
            self._compute(points, roots, self._store_conditions(loops, is_border=False))

    def _prefetch(self, points: Sequence[Values]) -> None:
        first_lane: Values = {self.lane: affine(0)} if self.lane else {}
        for point, (array, address) in itertools.product(points, self.computation.prefetches):
            self.memory.prefetch(array, address.substitute(point).substitute(first_lane))

    def _valid(self, *, of_outputs: bool) -> list[Affine]:
        """The conditions on a transform's outputs, which any block tests, or those that make a border."""
        definition = self.computation.definition
        return [each for each in definition.valid if each.vars.isdisjoint(definition.picked) != of_outputs]

    def _store_conditions(self, loops: Mapping[Var, _Loop], *, is_border: bool) -> list[Affine]:
        """A point is stored where each is at least 0. A partial result must not be added to twice."""
        computation, conditions = self.computation, self._valid(of_outputs=True)
        if is_border:
            conditions += self._valid(of_outputs=False)
            for var in self._straying if computation.buffer is None else ():
                conditions += [var.index, var.extent - 1 - var.index]
        for var, loop in loops.items() if computation.accumulates else ():
            conditions += [var.index - loop.fresh.start, var.index - self._owned[var].start]
            conditions += [loop.fresh.end - 1 - var.index] * (is_border and loop.size > 1)
        return conditions

    def _carrying(self, box: Box, loops: dict[Var, _Loop], var: Var, values: Sequence[Expr]) -> None:
        """Blocks hand values down through a buffer, filled afresh unless the block above has just run."""
        code, evaluator = self.code, self.evaluator
        split = self.axes.index(var) + 1
        outer, inner = list(loops.values())[:split], list(loops.values())[split:]
        row, rows = Var(var.name, var.extent), loops[var].size
        points = self._points({**loops, var: loops[var]._replace(start=row.index)})
        roots = at_points(values, points)
        handed = carried(roots, row, rows)
        slots = self._slots(handed, dict(zip(self.axes[split:], inner)))

        def hand_down(nodes: Sequence[Expr]) -> None:
            for slot, value in zip(slots, evaluator.evaluate(nodes)):
                self.memory.store(slot.array, {slot.at: value}, self.lane)

        corner = [*(loop.start for loop in outer), *(box[each].start for each in self.axes[split:])]
        shape = [each.extent + rows for each in self.axes]
        state, wanted_state = self.memory.scratch.cell(-1), self._state(corner, shape, box, split)
        with ExitStack() as stack:
            self._enter(stack, outer, ())
            code.known[row] = code.index(loops[var].start)
            first = [code.index(0)]
            with (
                code.branch(code.compare("ne", memref.load(state, first), code.index(wanted_state))),
                ExitStack() as priming,
            ):
                self._enter(priming, inner, list(handed))
                hand_down(list(handed))
            below = [place + rows * (d == split - 1) for d, place in enumerate(corner)]
            memref.store(code.index(self._state(below, shape, box, split)), state, first)
            wanted = replaced([*roots, *handed.values()], dict(zip(handed, slots)))
            self._enter(stack, inner, wanted)
            self._prefetch(points)
            self._compute(points, wanted[: len(roots)], ())
            hand_down(wanted[len(roots) :])

    def _state(self, corner: Sequence[Affine], shape: Sequence[Affine], box: Box, split: int) -> Affine:
        """One number for a row of blocks: where it starts, and where it ends."""
        ends = [box[var].end for var in self.axes[split:]]
        return flatten([*corner, *ends], [*shape, *shape[split:]])

    def _slots(self, handed: Collection[Expr], inner: Mapping[Var, _Loop]) -> list[Load]:
        """For each carried value, its place in a buffer that has a set of places for each block of a row."""
        counts, arrays = Counter(node.element for node in handed), {}
        blocks = [ceil_div(self.computation.inner_box[var].size, loop.size) for var, loop in inner.items()]
        for element, count in counts.items():
            shape = [*blocks, count, self.computation.lanes]
            arrays[element] = Array("carried", tuple(map(affine, shape)), element)
            self.memory.allocate(arrays[element], [Span(affine(0), size) for size in shape], None)
        block, lane = (
            [loop.counter.index for loop in inner.values()],
            self.lane.index if self.lane else affine(0),
        )
        slots = []
        for node in handed:
            counts[node.element] -= 1
            slots.append(load(arrays[node.element], [*block, affine(counts[node.element]), lane]))
        return [slot for slot in slots if isinstance(slot, Load)]

    def _points(self, loops: Mapping[Var, _Loop]) -> list[Values]:
        return vectors_of(
            {var: (loop.start, loop.size) for var, loop in loops.items()}, self.along, self.lane
        )

    def _enter(self, stack: ExitStack, loops: Sequence[_Loop], roots: Sequence[Expr]) -> None:
        counters = [loop.counter for loop in loops if loop.counter.extent != 1]
        stack.enter_context(self.code.scope())
        for counter in counters:
            if counter is counters[-1] and not self.computation.accumulates and counter.extent.low > 0:
                self.evaluator.hoist(roots, counter)
            stack.enter_context(self.code.loop(counter))
        steps = self.evaluator.steps
        self.evaluator.steps = steps._replace(
            streams=self.computation.streams, scanned=self.computation.scanned, blocks=counters
        )
        stack.callback(setattr, self.evaluator, "steps", steps)

    def _compute(self, points: Sequence[Values], roots: Sequence[Expr], conditions: Sequence[Affine]) -> None:
        """Evaluate and store the roots, which are each definition's value at each point."""
        choices = [e for e in walk(roots) if is_apply(e, "arith.select") and e.args[0] is self._is_first]
        if not choices:
            self._store(points, roots, conditions)
            return
        # One branch for the block: LLVM would make one for each vector, and spill between them.
        code = self.code
        is_first, *_ = self.evaluator.evaluate([choices[0].args[0], *find(Reduce, *roots)])
        for side, is_taken in enumerate(
            [is_first, code.same("arith.xori", is_first, code.constant(1, "i1"))], 1
        ):
            with code.branch(is_taken):
                self._store(points, replaced(roots, {each: each.args[side] for each in choices}), conditions)

    def _store(self, points: Sequence[Values], roots: Sequence[Expr], conditions: Sequence[Affine]) -> None:
        places: dict[Expr, list[tuple[Array, tuple[Affine, ...]]]] = defaultdict(list)
        masks: dict[tuple[Affine, ...], list[Affine]] = {}
        for root, (point, each) in zip(roots, itertools.product(points, self.definitions)):
            at = tuple(index.substitute(point) for index in each.at)
            places[root].append((each.array, at))
            masks[at] = [
                c for c in (condition.substitute(point) for condition in conditions) if not c.is_nonnegative
            ]

        def store(*done: Expr) -> None:
            for array in (each.array for each in self.definitions):
                values = {
                    at: self.code.known[root] for root in done for to, at in places[root] if to is array
                }
                self.memory.store_where(array, values, self.lane, masks)

        is_scattered = self.lane and self.along and self.definitions[0].address.stride(self.along) != 1
        if is_scattered or self.computation.accumulates:
            # Scattered lanes are stored together, so that they can be transposed.
            self.evaluator.evaluate(roots)
            store(*places)
        else:
            self.evaluator.evaluate(roots, then=store)

    def _aligned(self, row: Range, var: Var) -> Range:
        """The border takes whole vectors anyway, so the interior of a long row may start and end on one."""
        unit = math.lcm(self.computation.lanes, period(self.definitions[0].value, var))
        if not row.length.is_constant or row.length.const < 8 * max(unit, self.computation.size(var)):
            return row
        is_even = row.end != var.extent and var.extent % unit == 0
        return Range(-(-row.start // unit) * unit, row.end // unit * unit if is_even else row.end)


def vectors_of(block: Mapping[Var, tuple[Affine, int]], along: Var | None, lane: Lane | None) -> list[Values]:
    """A block is a start and a size for each axis. If vectors do not fit evenly, the last two overlap."""
    offsets = {var: [start + n for n in range(size)] for var, (start, size) in block.items()}
    if lane and along:
        start, size = block[along]
        del offsets[along]
        offsets[along] = [start + lane.index + min(n, size - lane.size) for n in range(0, size, lane.size)]
    return [dict(zip(offsets, point)) for point in itertools.product(*offsets.values())]


def _continued(
    definition: Definition, parts: Mapping[Var, Var], owned: Box, whole: Box, is_first: Expr
) -> Expr:
    """The formula for one block of its reduction's terms, which builds on what the array holds."""
    total, value = definition.reductions[0], definition.value
    term = substitute(total.args[0], {var: owned[var].start + part.index for var, part in parts.items()})
    block = reduce(total.combiner, [*parts.values()], term)
    if definition.is_running:
        value = swap(value, total, block)
    else:
        others = [arg for arg in value.args if arg is not total] if value is not total else []
        start = others[0] if others else identity(total.combiner, total.element)
        value = apply(total.combiner, apply("previous", start), block)
    first_slot = dict.fromkeys(definition.picked, affine(0))
    so_far = load(definition.array, [index.substitute(first_slot) for index in definition.at])

    is_last = _are_zero(whole[var].end - owned[var].end for var in parts)

    def resolve(node: Expr) -> Expr:
        if is_apply(node, "previous"):
            return apply("arith.select", is_first, node.args[0], so_far, element=node.element)
        if is_apply(node, "last"):
            return apply("arith.select", is_last, *node.args, element=node.element)
        return node

    return rewrite(value, resolve)


def _are_zero(distances: Iterable[Affine]) -> Expr:
    sides = index_value(sum(distances, affine(0))), const(0, "index")
    return apply("arith.cmpi", *sides, element="i1", detail=_EQUAL)


def _is_inside(var: Var, part: Range, block: int) -> bool:
    """Whether blocks over this part are sure to stay in the range of their axis."""
    is_long = var.extent.is_constant or block == 1 or (part.length - block).is_nonnegative
    return is_long and part.start.is_nonnegative and (var.extent - part.end).is_nonnegative
