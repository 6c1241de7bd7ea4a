"""Expressions as instructions."""

import functools
import math
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack

from iree.compiler import ir
from iree.compiler.dialects import scf

from ..affine import Affine, Lane, Values, Var, affine
from ..expr import Apply, Const, Counter, Expr, Guard, Load, Reduce, Repair, identity, substitute, walk
from ..stage import Stage
from . import arithmetic
from .code import Code, describe
from .memory import Memory


class Evaluator:
    """Computes the expressions of one stage. A value is a scalar unless its lanes differ."""

    def __init__(self, code: Code, memory: Memory, stage: Stage) -> None:
        self.code, self.memory, self.stage = code, memory, stage

    def evaluate(self, roots: Sequence[Expr]) -> list[ir.Value]:
        known = self.code.known
        nodes = self._pending(roots)
        sums: dict[tuple[Var, ...], list[Reduce]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, Reduce):
                sums[node.over].append(node)
        for group in sums.values():
            known.update(zip(group, self._reduce(group)))
        if repairs := [node for node in nodes if isinstance(node, Repair)]:
            known.update(zip(repairs, self._repair(repairs)))
        squares = self.memory.load_transposed(node for node in nodes if isinstance(node, Load) and node.lane)
        for node in _as_soon_as_loaded(nodes):
            if node not in known:
                if isinstance(node, Load) and node in squares:
                    for site, value in zip(squares[node], self.memory.load_square(squares[node])):
                        known.setdefault(site, value)
                else:
                    known[node] = self._node(node)
        return [known[root] for root in roots]

    def hoist(self, roots: Sequence[Expr], var: Var) -> None:
        """Compute, ahead of the loop over `var`, what does not change in it."""
        moving = [node for node in self._pending(roots) if var in node.vars]
        steady = [a for node in moving for a in self._operands(node) if var not in a.vars]
        self.evaluate(steady)
        for node in moving:
            if _is_division_by_steady(node, var):
                self._reciprocal(node.args[1], _width(node))

    def _operands(self, node: Expr) -> Sequence[Expr]:
        return () if node in self.code.known or isinstance(node, Reduce | Repair) else node.args

    def _pending(self, roots: Sequence[Expr]) -> list[Expr]:
        return [node for node in walk(roots, self._operands) if node not in self.code.known]

    def _node(self, node: Expr) -> ir.Value:
        code = self.code
        if isinstance(node, Const):
            return code.constant(node.value, node.element)
        if isinstance(node, Load):
            return self.memory.load(node)
        if isinstance(node, Counter):
            return self._counter(node.at[0], node.lane)
        args = [code.known[arg] for arg in node.args]
        if isinstance(node, Guard):
            args.insert(0, self._holds(node.at, node.lane))
        width = max((describe(arg)[1] or 0 for arg in args), default=0) or None
        if isinstance(node, Guard):
            return code.same("arith.select", args[0], *(code.splat(arg, width) for arg in args[1:]))
        assert isinstance(node, Apply)
        return self._apply(node, [code.splat(arg, width) for arg in args], width)

    def _apply(self, node: Apply, args: list[ir.Value], width: int | None) -> ir.Value:
        code = self.code
        if node.name == "arith.divf" and ("reciprocal", node.args[1], width) in code.known:
            return functools.reduce(
                lambda a, b: code.same("arith.mulf", a, b), self._reciprocal(node.args[1], width), args[0]
            )
        if node.name in ("arith.maximumf", "arith.minimumf"):
            for bound, order in zip(node.args, (-1, 1)):
                if isinstance(bound, Const) and not math.isnan(bound.value):
                    predicate = ("og" if "max" in node.name else "ol") + ("t" if bound.value else "e")
                    return arithmetic.bounded(code, predicate, *args[::order])
        return arithmetic.compute(code, node.name, code.type(node.element, width), args, node.detail)

    def _reciprocal(self, divisor: Expr, width: int | None) -> tuple[ir.Value, ir.Value]:
        """Two factors that make 1 / divisor. One alone would underflow for the largest divisors."""
        code, value = self.code, self.code.known[divisor]

        def scale() -> ir.Value:
            is_huge = code.compare("ogt", code.same("math.absf", value), code.like(2.0**100, value))
            return code.same("arith.select", is_huge, code.like(0.25, value), code.like(1.0, value))

        def inverse() -> ir.Value:
            return code.splat(
                code.same("arith.divf", code.like(1.0, value), code.same("arith.mulf", value, small)), width
            )

        small = code.once(("scale", divisor), scale)
        return code.splat(small, width), code.once(("reciprocal", divisor, width), inverse)

    def _counter(self, index: Affine, lane: Lane | None) -> ir.Value:
        if lane is None or lane not in index.vars:
            return self.code.index(index)
        if (stride := index.stride(lane)) is not None:
            first = self.code.splat(self.code.index(index.substitute({lane: affine(0)})), lane.size)
            return self.code.same("arith.addi", first, self.code.steps("index", lane.size, stride))
        each = [self.code.index(index.substitute({lane: affine(n)})) for n in range(lane.size)]
        return self.code.op("vector.from_elements", self.code.type("index", lane.size), *each)

    def _holds(self, conditions: Sequence[Affine], lane: Lane | None) -> ir.Value:
        code = self.code
        uniform = [condition for condition in conditions if lane is None or lane not in condition.vars]
        result = code.once(("holds", *uniform), lambda: code.holds(uniform))
        for condition in conditions:
            if lane and condition not in uniform:
                result = code.same("arith.andi", code.splat(result, lane.size), self._mask(condition, lane))
        return result

    def _mask(self, condition: Affine, lane: Lane) -> ir.Value:
        stride, first = condition.stride(lane), condition.substitute({lane: affine(0)})
        if stride is None:
            return self.code.compare(
                "sge", self._counter(condition, lane), self.code.constant(0, "index", lane.size)
            )
        if stride > 0:
            return self.memory.lanes_from(-(first // stride), lane.size)
        return self.memory.lanes_below(first // -stride + 1, lane.size)

    def _reduce(self, group: Sequence[Reduce]) -> list[ir.Value]:
        """Reductions over the same counters share one loop."""
        code, (*outer, inner) = self.code, group[0].over
        across = 1 if any(node.lane for node in group) else min(self.stage.across, inner.size)
        lane = Lane("lane", across) if across > 1 else None
        vectors, left = divmod(inner.size, across)
        unroll = min(self.stage.unroll, vectors)
        # Sums along the lanes are few, so each gets several accumulators to hide the latency.
        ways = unroll if lane else 1
        widths = [across if lane else _width(node) for node in group]
        blank = [
            code.constant(identity(n.combiner, n.element).value, n.element, w) for n, w in zip(group, widths)
        ]
        rest = [code.constant(identity(n.combiner, n.element).value, n.element, left) for n in group if left]
        totals = blank * ways + rest

        def accumulate(values: Values, first: int) -> None:
            terms = [substitute(node.args[0], values) for node in group]
            for number, (node, term) in enumerate(zip(group, terms), first):
                total = totals[number]
                (value,) = self.evaluate([term])
                totals[number] = arithmetic.combine(
                    code, node.combiner, total, code.splat(value, describe(total)[1])
                )

        def run(start: Affine, count: int) -> None:
            for n in range(count):
                accumulate({inner: start + n * across + (lane.index if lane else 0)}, n % ways * len(group))

        with ExitStack() as loops:
            for var in outer:
                loops.enter_context(code.loop(var, totals))
            trip = Var(inner.name, vectors // unroll)
            with code.loop(trip, totals):
                run(trip.index * (unroll * across), unroll)
            run(affine(trip.size * unroll * across), vectors % unroll)
            if left:
                accumulate({inner: Lane("lane", left).index + vectors * across}, ways * len(group))
        if not lane:
            return totals
        results = []
        for number, node in enumerate(group):
            combine = functools.partial(arithmetic.combine, code, node.combiner)
            partial = [functools.reduce(combine, totals[number : ways * len(group) : len(group)])]
            partial += totals[ways * len(group) + number :][:1]
            results.append(
                functools.reduce(combine, (arithmetic.fold(code, node.combiner, p) for p in partial))
            )
        return results

    def _repair(self, group: Sequence[Repair]) -> list[ir.Value]:
        code = self.code
        fast = self.evaluate([node.args[0] for node in group])
        total = _tree_sum(code, fast)
        zero = code.same("arith.subf", total, total)
        if describe(zero)[1]:
            zero = arithmetic.fold(code, "arith.addf", zero)
        branch = scf.IfOp(code.compare("uno", zero, zero), [value.type for value in fast], has_else=True)
        with code.inside(branch.then_block):
            exact = self.evaluate([node.args[1] for node in group])
            scf.YieldOp([code.splat(value, describe(like)[1]) for value, like in zip(exact, fast)])
        with code.inside(branch.else_block):
            scf.YieldOp(fast)
        return list(branch.results)


def _tree_sum(code: Code, values: Sequence[ir.Value]) -> ir.Value:
    half = len(values) // 2
    return (
        code.same("arith.addf", _tree_sum(code, values[:half]), _tree_sum(code, values[half:]))
        if half
        else values[0]
    )


def _width(node: Expr) -> int | None:
    return node.lane.size if node.lane else None


def _is_division_by_steady(node: Expr, var: Var) -> bool:
    return (
        isinstance(node, Apply)
        and node.name == "arith.divf"
        and var not in node.args[1].vars
        and node.element == "f32"
    )


def _as_soon_as_loaded(nodes: Sequence[Expr]) -> list[Expr]:
    """Each value right after the last load that it needs, so that few are waiting in registers."""
    ready: dict[Expr, int] = {}
    for number, node in enumerate(nodes):
        ready[node] = (
            number if isinstance(node, Load) else max((ready.get(a, -1) for a in node.args), default=-1)
        )
    return sorted(nodes, key=ready.__getitem__)
