"""Expressions as instructions."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Sequence

from iree.compiler import ir
from iree.compiler.dialects import scf

from .....formula.expr import Apply, Const, Expr, Gather, Guard, IndexValue, Load, Reduce, Repair
from .....formula.indices import Var
from .....formula.traversal import walk
from . import arithmetic
from .code import Code, describe, widest
from .memory import Memory
from .reductions import Reductions, Steps

_WIDEST_RANGE = 2.0**13
"""How far the sum of a transformed tile may exceed its least value.

Beyond, that has under three digits left.
"""


class Evaluator:
    """Computes the expressions of one definition. A value is a scalar unless its lanes differ."""

    def __init__(self, code: Code, memory: Memory, steps: Steps) -> None:
        self.code, self.memory, self.steps = code, memory, steps

    def evaluate(self, roots: Sequence[Expr], then: Callable[[Expr], None] | None = None) -> list[ir.Value]:
        """`then` is called on each root as soon as it is known, so that it can free its register."""
        known, waiting = self.code.known, set(roots)
        nodes = self._pending(roots)
        sums: dict[tuple[Var, ...], list[Reduce]] = defaultdict(list)
        for node in nodes:
            if isinstance(node, Reduce):
                sums[node.over].append(node)
        for group in sums.values():
            known.update(zip(group, Reductions(self.memory, self.value, self.steps, group).compute()))
        if repairs := [node for node in nodes if isinstance(node, Repair)]:
            known.update(zip(repairs, self._repair(repairs)))
        vectors = [node for node in nodes if isinstance(node, Load) and node.lane]
        squares, between = self.memory.load_transposed(vectors), self.memory.covered(vectors)
        for node in _as_soon_as_loaded(nodes):
            if node not in known:
                if isinstance(node, Load) and node in between:
                    known[node] = self.memory.load_between(node, *between[node])
                elif isinstance(node, Load) and node in squares:
                    for site, value in zip(squares[node], self.memory.load_square(squares[node])):
                        known.setdefault(site, value)
                else:
                    known[node] = self._node(node)
            if then and node in waiting:
                waiting.remove(node)
                then(node)
        for root in dict.fromkeys(roots):
            if then and root in waiting:
                then(root)
        return [known[root] for root in roots]

    def hoist(self, roots: Sequence[Expr], var: Var) -> None:
        """Compute, ahead of the loop over `var`, what does not change in it."""
        moving = [node for node in self._pending(roots) if var in node.vars]
        steady = [a for node in moving for a in self._operands(node) if var not in a.vars]
        self.evaluate(steady)

    def value(self, node: Expr) -> ir.Value:
        return self.evaluate([node])[0]

    def _operands(self, node: Expr) -> Sequence[Expr]:
        if node in self.code.known or isinstance(node, Reduce | Repair):
            return ()
        return node.args[1:] if _is_masked_load(node) else node.args

    def _pending(self, roots: Sequence[Expr]) -> list[Expr]:
        return [node for node in walk(roots, self._operands) if node not in self.code.known]

    def _node(self, node: Expr) -> ir.Value:
        code = self.code
        if isinstance(node, Const):
            return code.constant(node.value, node.element)
        if isinstance(node, Load):
            return self.memory.load(node)
        if isinstance(node, Gather):
            return self.memory.gather(node, code.known[node.args[0]])
        if isinstance(node, IndexValue):
            return code.lanewise(node.at[0], node.lane, "index")
        if isinstance(node, Guard):
            inside, outside = node.args
            if isinstance(inside, Load):
                return self.memory.load_masked(inside, code.mask(node.at, node.lane), code.known[outside])
            return code.select(code.mask(node.at, node.lane), code.known[inside], code.known[outside])
        args = [code.known[arg] for arg in node.args]
        width = widest(*args)
        assert isinstance(node, Apply)
        return self._apply(node, [code.splat(arg, width) for arg in args], width)

    def _apply(self, node: Apply, args: list[ir.Value], width: int | None) -> ir.Value:
        code = self.code
        if node.name in ("arith.maximumf", "arith.minimumf"):
            for bound, order in zip(node.args, (-1, 1)):
                if isinstance(bound, Const) and not math.isnan(bound.value):
                    predicate = ("og" if "max" in node.name else "ol") + ("t" if bound.value else "e")
                    return code.bounded(predicate, *args[::order])
        return arithmetic.compute(code, node.name, code.type(node.element, width), args, node.detail)

    def _repair(self, group: Sequence[Repair]) -> list[ir.Value]:
        """A block is redone if it is not finite, or some of it is lost in the rounding of the rest."""
        code = self.code
        fast = self.evaluate([node.args[0] for node in group])
        sizes = [code.same("math.absf", value) for value in fast]
        total = arithmetic.tree(functools.partial(code.same, "arith.addf"), sizes)
        least = arithmetic.tree(functools.partial(code.bounded, "olt"), sizes)
        margin = code.same(
            "arith.subf", code.same("arith.mulf", least, code.like(_WIDEST_RANGE, least)), total
        )
        margin = code.same("arith.addf", margin, code.same("arith.subf", total, total))
        if describe(margin)[1]:
            margin = arithmetic.fold(code, functools.partial(code.same, "arith.addf"), margin)
        is_lost = code.compare("ult", margin, code.like(0, margin))
        branch = scf.IfOp(is_lost, [value.type for value in fast], has_else=True)
        with code.inside(branch.then_block):
            exact = self.evaluate([node.args[1] for node in group])
            scf.YieldOp([code.splat(value, describe(like)[1]) for value, like in zip(exact, fast)])
        with code.inside(branch.else_block):
            scf.YieldOp(fast)
        return list(branch.results)


def _is_masked_load(node: Expr) -> bool:
    return isinstance(node, Guard) and isinstance(node.args[0], Load)


def _as_soon_as_loaded(nodes: Sequence[Expr]) -> list[Expr]:
    """Each value right after the last load that it needs, so that few are waiting in registers."""
    ready: dict[Expr, int] = {}
    for number, node in enumerate(nodes):
        ready[node] = (
            number
            if isinstance(node, Load) or _is_masked_load(node)
            else max((ready.get(a, -1) for a in node.args), default=-1)
        )
    return sorted(nodes, key=ready.__getitem__)
