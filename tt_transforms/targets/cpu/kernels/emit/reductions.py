"""The loop that the reductions of one block share."""

import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from iree.compiler import ir
from iree.compiler.dialects import vector

from .....formula.expr import Array, Expr, Load, Reduce, factors, guard, identity
from .....formula.indices import Affine, Lane, Var, affine, ceil_div, flatten, minimum
from .....formula.traversal import find, masked_by, substitute
from . import arithmetic
from .code import describe
from .dots import dot
from .memory import Memory
from .scratch import LINE

_EXTREMES = {"arith.maximumf": "ogt", "arith.minimumf": "olt"}
_BUSY_ACCUMULATORS = 8
"""So many independent sums keep two units with a latency of four cycles busy."""
# Rounding errors grow with the terms that one accumulator takes, so longer sums start afresh this often.
_LONGEST_SUM, _LONGEST_PRODUCT = 256, 4096
_OPEN_CUTS = 2
"""The levels of stretches in a sum of unknown length: enough for 16 million terms to each accumulator."""
_MOST_PREFETCHES = 4
_AHEAD_BYTES, _AHEAD_STEPS = 4096, 8


class Steps(NamedTuple):
    """How a reduction's loops advance."""

    lanes: int
    """The width of vectors along its last axis."""
    unroll: int
    """How many steps one trip of that axis's loop takes."""
    unrolled: Mapping[Var, int]
    """The same for its other axes."""
    features: Sequence[str] = ()
    streams: Sequence[tuple[Array, Affine, int]] = ()
    """Runs of elements to prefetch, by start and length."""
    blocks: Sequence[Var] = ()
    """The loops that run the block over its box, among whose trips the prefetching is shared."""
    scanned: Sequence[Array] = ()
    """The arrays to fetch ahead of each load."""


class _Level(NamedTuple):
    counter: Var
    whole: tuple[Var, Affine] | None = None
    """For a stretch of a long loop, that loop's variable and its value. Each stretch has sums of its own."""


class Reductions:
    """Reductions over the same axes. Their lanes are results of their own, or else steps of the loop."""

    def __init__(
        self,
        memory: Memory,
        evaluate: Callable[[Expr], ir.Value],
        steps: Steps,
        group: Sequence[Reduce],
        beside: Callable[[Affine], None] | None = None,
    ) -> None:
        """`beside` writes other work into each step, given the step's index."""
        self.beside = beside
        self.code, self.memory = memory.code, memory
        self.evaluate, self.steps, self.group = evaluate, steps, group
        self.inner = group[0].over[-1]
        self.across = 1 if any(node.lane for node in group) else min(steps.lanes, self.inner.extent.high)
        self.totals: list[ir.Value] = []
        self._places: dict[tuple[Reduce, *tuple[object, ...]], int] = {}

    def compute(self) -> list[ir.Value]:
        across, extent = self.across, self.inner.extent
        vectors = extent // across
        unroll = max(min(self.steps.unroll, vectors.high), 1)
        # Few reductions get several accumulators each, to hide the latency.
        ways = unroll if across > 1 else min(unroll, ceil_div(_BUSY_ACCUMULATORS, len(self.group)))
        left = extent.const % across if extent.is_constant else 0
        lane, last_lanes = Lane("lane", across), Lane("lane", left)
        for node in self.group:
            for way in range(ways):
                self._start(node, way, across if across > 1 else node.lane.size if node.lane else None)
            if left:
                self._start(node, ways, left)
        trip = Var(self.inner.name, vectors // unroll)
        done = trip.extent * unroll

        def trip_steps() -> None:
            self._prefetch([*self.group[0].over[:-1], trip])
            for n in range(0 if unroll == extent and self._dots() else unroll):
                self._step((trip.index * unroll + n) * across + lane.index, n % ways)

        def last_steps() -> None:
            if extent.is_constant:
                for n in range(done.const, vectors.const):
                    self._step(affine(n * across) + lane.index, n % ways)
                if left:
                    self._step(last_lanes.index + vectors * across, ways)
            elif unroll * across > 1:
                rest = Var(self.inner.name, ceil_div(extent, across) - done)
                with self.code.loop(rest, self.totals):
                    self._step((done + rest.index) * across + lane.index, 0, is_masked=across > 1)

        inner, adds = self._levels([trip], ceil_div(unroll, ways))

        def last_axis() -> None:
            self._run(inner, trip_steps)
            last_steps()

        self._run(self._levels(self.group[0].over[:-1], adds)[0], last_axis)
        results: dict[Reduce, ir.Value] = {}
        for kind in dict.fromkeys((node.combiner, node.element) for node in self.group):
            alike = [node for node in self.group if (node.combiner, node.element) == kind]
            results |= zip(alike, self._results(alike, ways, bool(left)))
        return [results[node] for node in self.group]

    def _dots(self) -> bool:
        """Take all the steps along the last axis at once, if the machine has an instruction for that."""
        places = [self._places[node, 0] for node in self.group]
        features = self.steps.features
        sums = [
            dot(self.code, self.memory, node, self.totals[n], features) for node, n in zip(self.group, places)
        ]
        if any(each is None for each in sums):
            return False
        for place, total in zip(places, sums):
            self.totals[place] = total
        return True

    def _prefetch(self, loops: Sequence[Var]) -> None:
        """This trip's share of each run."""
        every = [var for var in (*self.steps.blocks, *loops) if var.extent != 1]
        if not self.steps.streams or any(var.extent.high > 1 << 24 for var in every):
            return
        counts = [var.extent.high for var in every]
        number = flatten([var.index for var in every], counts)
        for array, start, length in self.steps.streams:
            line = LINE // array.itemsize
            share = ceil_div(length, math.prod(counts))
            for offset in range(0, min(share, _MOST_PREFETCHES * line), line):
                self.memory.prefetch(array, start + number * share + offset)

    def _levels(self, counters: Sequence[Var], adds: int) -> tuple[list[_Level], int]:
        """The loops, with long sums cut into stretches, and how many terms the outermost sums then take."""
        levels, is_inexact = list[_Level](), bool(self._float_sums())
        longest = _LONGEST_PRODUCT if all(map(factors, self.group)) and self.across == 1 else _LONGEST_SUM
        for var in reversed(counters):
            cuts = math.inf if var.extent.is_constant else _OPEN_CUTS * (longest == _LONGEST_SUM)
            while is_inexact and cuts and adds * var.extent.high > 2 * longest:
                length = max(longest // max(adds, 1), 1)
                stretch = Var(var.name, ceil_div(var.extent, length))
                first = stretch.index * length
                part = Var(
                    var.name, length if var.extent % length == 0 else minimum(var.extent - first, length)
                )
                levels.insert(0, _Level(part, (var, first + part.index)))
                var, adds, cuts = stretch, 1, cuts - 1
            levels.insert(0, _Level(var))
            adds *= var.size
        return levels, adds

    def _run(self, levels: Sequence[_Level], body: Callable[[], None]) -> None:
        if not levels:
            body()
            return
        code, totals, (counter, whole) = self.code, self.totals, levels[0]
        before = {place: totals[place] for place in self._float_sums()} if whole else {}
        for place, total in before.items():
            totals[place] = code.like(0, total)

        def trip() -> None:
            if whole:
                code.known[whole[0]] = code.index(whole[1])
            self._run(levels[1:], body)

        if counter.extent != 0:
            code.repeat(counter, self.steps.unrolled.get(counter, 1), trip, totals)
        for place, total in before.items():
            totals[place] = code.same("arith.addf", total, totals[place])

    def _float_sums(self) -> list[int]:
        """Their places among the totals."""
        return [place for (node, *_), place in self._places.items() if node.combiner == "arith.addf"]

    def _start(self, node: Reduce, way: int, width: int | None) -> None:
        self._places[node, way] = len(self.totals)
        self.totals.append(
            self.code.constant(identity(node.combiner, node.element).value, node.element, width)
        )
        if _notes_nans(node) and (node, width, "nan") not in self._places:
            # One instruction finds the extreme but drops NaNs, so those are noted on the side.
            self._places[node, width, "nan"] = len(self.totals)
            self.totals.append(self.code.constant(0, "i32", width))

    def _step(self, index: Affine, way: int, *, is_masked: bool = False) -> None:
        code, totals = self.code, self.totals
        if self.beside:
            self.beside(index)
        for node in self.group:
            term = (
                self._masked_term(node, index) if is_masked else substitute(node.args[0], {self.inner: index})
            )
            self._look_ahead(node, term)
            place = self._places[node, way]
            width = describe(totals[place])[1]
            value = code.splat(self.evaluate(term), width)
            flags = self._places.get((node, width, "nan"))
            if flags is None:
                totals[place] = arithmetic.combine(code, node.combiner, totals[place], value)
            else:
                totals[place] = code.bounded(_EXTREMES[node.combiner], totals[place], value)
                is_nan = code.op("arith.extsi", totals[flags].type, code.compare("uno", value, value))
                totals[flags] = code.same("arith.ori", totals[flags], is_nan)

    def _look_ahead(self, node: Reduce, term: Expr) -> None:
        """By a page, or by some steps of the reduction if those go further."""
        for array in self.steps.scanned:
            steps = [site.address.stride(self.inner) or 0 for site in find(Load, node) if site.array is array]
            distance = max([_AHEAD_BYTES // array.itemsize, *(step * _AHEAD_STEPS for step in steps)])
            for site in find(Load, term):
                if site.array is array and (lane := site.lane):
                    self.memory.prefetch(array, site.address.substitute({lane: affine(0)}) + distance)

    def _masked_term(self, node: Reduce, index: Affine) -> Expr:
        """A vector of terms, of which those past the end read nothing and count for nothing."""
        wide = Var(self.inner.name, self.inner.extent + self.across)
        inside = self.inner.extent - 1 - wide.index
        term = masked_by(substitute(node.args[0], {self.inner: wide.index}), inside, wide)
        return substitute(guard([inside], term, identity(node.combiner, node.element)), {wide: index})

    def _results(self, nodes: Sequence[Reduce], ways: int, has_leftover: bool) -> list[ir.Value]:
        """For reductions of one kind, from their accumulators."""
        code, combiner = self.code, nodes[0].combiner
        is_flagged = _notes_nans(nodes[0])
        join = (
            functools.partial(code.bounded, _EXTREMES[combiner])
            if is_flagged
            else functools.partial(arithmetic.combine, code, combiner)
        )
        totals = []
        for node in nodes:
            parts = [self.totals[self._places[node, way]] for way in range(ways + has_leftover)]
            parts[ways:] = [self._filled(node, each) for each in parts[ways:]]
            totals.append(arithmetic.tree(join, parts))
        totals = arithmetic.fold_each(code, join, totals) if self.across > 1 else totals
        return list(map(self._with_nans, nodes, totals)) if is_flagged else totals

    def _filled(self, node: Reduce, short: ir.Value) -> ir.Value:
        """A whole vector, whose added lanes count for nothing."""
        width = describe(short)[1] or 1
        blank = self.code.like(identity(node.combiner, node.element).value, short)
        return self.code.shuffle(short, blank, [min(n, width) for n in range(self.across)])

    def _with_nans(self, node: Reduce, extreme: ir.Value) -> ir.Value:
        code = self.code
        for flags in (
            self.totals[place] for key, place in self._places.items() if key[0] is node and key[-1] == "nan"
        ):
            is_nan = code.compare("slt", flags, code.like(0, flags))
            if self.across > 1:
                is_nan = vector.reduction(code.type("i1"), vector.CombiningKind.OR, is_nan)
            extreme = code.select(is_nan, code.like(math.nan, extreme), extreme)
        return extreme


def _notes_nans(node: Reduce) -> bool:
    return node.combiner in _EXTREMES and node.element == "f32"
