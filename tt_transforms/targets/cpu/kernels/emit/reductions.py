"""The loop that the reductions of one block share."""

import functools
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from iree.compiler import ir

from .....formula.expr import Reduce, identity, substitute
from .....formula.indices import Affine, Lane, Var, affine
from . import arithmetic
from .code import describe

if TYPE_CHECKING:
    from .values import Evaluator

_EXTREMES = {"arith.maximumf": "ogt", "arith.minimumf": "olt"}


class Reductions:
    """Reductions over the same counters. Their lanes are results of their own, or else steps of the loop."""

    def __init__(self, evaluator: "Evaluator", group: Sequence[Reduce]) -> None:
        self.evaluator, self.code, self.group = evaluator, evaluator.code, group
        self.inner = group[0].over[-1]
        self.across = 1 if any(node.lane for node in group) else min(evaluator.stage.across, self.inner.size)
        self.totals: list[ir.Value] = []
        self._places: dict[object, int] = {}

    def compute(self) -> list[ir.Value]:
        code, across = self.code, self.across
        vectors, left = divmod(self.inner.size, across)
        unroll = min(self.evaluator.stage.unroll, vectors)
        # Reductions along the lanes are few, so each gets several accumulators to hide the latency.
        ways = unroll if across > 1 else 1
        lane, last_lanes = (Lane("lane", width) for width in (across, left))
        for node in self.group:
            for way in range(ways):
                self._start(node, way, across if across > 1 else node.lane.size if node.lane else None)
            if left:
                self._start(node, ways, left)
        trip = Var(self.inner.name, vectors // unroll)
        with ExitStack() as loops:
            for var in self.group[0].over[:-1]:
                loops.enter_context(code.loop(var, self.totals))
            with code.loop(trip, self.totals):
                for n in range(unroll):
                    self._step((trip.index * unroll + n) * across + lane.index, n % ways)
            for n in range(trip.size * unroll, vectors):
                self._step(affine(n * across) + lane.index, n % ways)
            if left:
                self._step(last_lanes.index + vectors * across, ways)
        return [self._result(node, range(ways), ways if left else None) for node in self.group]

    def _start(self, node: Reduce, way: int, width: int | None) -> None:
        self._places[node, way] = len(self.totals)
        self.totals.append(
            self.code.constant(identity(node.combiner, node.element).value, node.element, width)
        )
        if node.combiner in _EXTREMES and node.element == "f32" and (node, width, "nan") not in self._places:
            # One instruction finds the extreme but drops NaNs, so those are noted on the side.
            self._places[node, width, "nan"] = len(self.totals)
            self.totals.append(self.code.constant(0, "i32", width))

    def _step(self, index: Affine, way: int) -> None:
        code, totals = self.code, self.totals
        terms = [substitute(node.args[0], {self.inner: index}) for node in self.group]
        for node, term in zip(self.group, terms):
            place = self._places[node, way]
            width = describe(totals[place])[1]
            value = code.splat(self.evaluator.evaluate([term])[0], width)
            flags = self._places.get((node, width, "nan"))
            if flags is None:
                totals[place] = arithmetic.combine(code, node.combiner, totals[place], value)
            else:
                totals[place] = code.bounded(_EXTREMES[node.combiner], totals[place], value)
                is_nan = code.op("arith.extsi", totals[flags].type, code.compare("uno", value, value))
                totals[flags] = code.same("arith.ori", totals[flags], is_nan)

    def _result(self, node: Reduce, ways: Sequence[int], leftover: int | None) -> ir.Value:
        combine = functools.partial(arithmetic.combine, self.code, node.combiner)
        parts = [
            self._gathered(node, each) for each in (ways, [] if leftover is None else [leftover]) if each
        ]
        if self.across == 1:
            return parts[0]
        return functools.reduce(combine, (arithmetic.fold(self.code, node.combiner, part) for part in parts))

    def _gathered(self, node: Reduce, ways: Sequence[int]) -> ir.Value:
        code, values = self.code, [self.totals[self._places[node, way]] for way in ways]
        flags = self._places.get((node, describe(values[0])[1], "nan"))
        if flags is None:
            return arithmetic.tree(functools.partial(arithmetic.combine, code, node.combiner), values)
        extreme = arithmetic.tree(functools.partial(code.bounded, _EXTREMES[node.combiner]), values)
        bits = code.same(
            "arith.ori", code.op("arith.bitcast", self.totals[flags].type, extreme), self.totals[flags]
        )
        return code.op("arith.bitcast", extreme.type, bits)
