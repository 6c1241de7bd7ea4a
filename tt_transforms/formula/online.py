"""Attention with a running maximum and a running sum, so that its keys can be taken a block at a time.

The formulas use two pseudo-ops, which mean something in a loop over blocks of their reduction. `previous(x)`
is what the array held after the block before, or `x` in the first block. `last(a, b)` is `a` in the last
block and `b` in the others. With no such loop, the whole reduction is one block.
"""

import math
from dataclasses import dataclass, replace

import numpy as np

from ..program.types import DTYPES
from .definition import Definition
from .expr import Apply, Const, Expr, Load, Reduce, apply, const, factors, guard, is_apply, load, pick, reduce
from .extracting import condition_of
from .indices import Affine, Var
from .softmax import Lookup, Weighting, computed, through_views, weight
from .traversal import rewrite, substitute, swap, walk

_MOST_LOOKUPS = 4


@dataclass(frozen=True)
class Attention:
    """A product of `softmax(scores)` and `values`, over the axis `key`."""

    weighting: Weighting
    key: Var
    scores: Expr
    values: Expr
    power: str
    """The exponential that the softmax uses."""
    divisor: Expr
    total: Reduce
    """The sum of the exponentials, as the divisor has it."""

    @classmethod
    def of(cls, definition: Definition, lookup: Lookup) -> "Attention | None":
        found = Weighting.of(definition, lookup)
        if found is None or len(found.node.over) != 1 or not found.is_softmax(lookup):
            return None
        (key,), power = found.node.over, computed(found.dividend, lookup)
        scores, peak = computed(power.args[0], lookup).args
        peak, divisor = _expanded(peak, lookup), _expanded(found.divisor, lookup)
        while is_apply(peak, "arith.maximumf") and (others := [a for a in peak.args if not _is_lowest(a)]):
            if len(others) > 1:
                break
            peak = others[0]
        sums = [
            node
            for node in walk([divisor], lambda e: () if isinstance(e, Reduce) else e.args)
            if isinstance(node, Reduce)
        ]
        if not (len(sums) == 1 and _reduces(sums[0], "arith.addf", found.dividend, key, lookup)):
            return None
        if not _reduces(peak, "arith.maximumf", scores, key, lookup) or not isinstance(power, Apply):
            return None
        (values,) = (side for side in factors(found.node) or () if side is not found.side)
        return cls(found, key, _plain(scores, lookup), values, power.name, divisor, sums[0])

    def end(self, lookup: Lookup) -> Affine | None:
        """Under a causal mask, the key from which on every score of a row is minus infinity."""
        scores = computed(self.scores, lookup)
        if not is_apply(scores, "arith.select"):
            return None
        test, *sides = scores.args
        hidden = [isinstance(side, Const) and side.value == -math.inf for side in sides]
        tests = [_expanded(test, lookup)]
        for each in tests:
            tests += each.args if is_apply(each, "arith.andi") and hidden[1] else ()
            holds = condition_of(each) if any(hidden) else None
            kept = holds if holds is None or hidden[1] else -1 - holds
            if kept is not None and kept.stride(self.key) == -1:
                return kept + self.key.index + 1
        return None

    def online(self, definition: Definition, lookup: Lookup) -> list[Definition]:
        """The running maximum, the exponentials, their running sum, the running product, and the result."""
        name, key, element = definition.array.name, self.key, self.scores.element
        rows = [var for var in definition.axes if var in self.scores.vars]
        zero, lowest = const(0, element), const(np.finfo(DTYPES[element]).min, element)

        # One array holds the maximum so far, and the factor by which its growth shrinks the earlier terms.
        before, slot = apply("previous", lowest), Var("slot", 2)
        peak = apply("arith.maximumf", before, reduce("arith.maximumf", [key], self.scores))
        decay = weight(self.power, apply("arith.subf", before, peak))
        state = Definition.over(f"{name} maximum", [slot, *rows], pick(slot.index, [peak, decay]))
        peak, decay = (substitute(load(state.array, state.at), {slot: slot.index * 0 + n}) for n in range(2))

        def running(term: Expr) -> Expr:
            kept = apply("arith.mulf", apply("previous", zero), decay)
            return apply("arith.addf", kept, reduce("arith.addf", [key], term))

        power = weight(self.power, apply("arith.subf", self.scores, peak))
        weights = Definition.over(f"{name} weights", [*rows, key], power)
        stored = load(weights.array, weights.at)
        total = Definition.over(f"{name} total", rows, running(stored))
        divisor = swap(self.divisor, self.total, load(total.array, total.at))
        scale = apply("last", apply("arith.divf", const(1, element), divisor), const(1, element))
        product = running(swap(self.weighting.node.args[0], self.weighting.side, stored))
        sums = Definition.over(f"{name} sums", definition.axes, apply("arith.mulf", product, scale))
        # With no keys there is no block, and nothing is ever stored.
        summed = guard([key.extent - 1], load(sums.array, sums.at), zero)
        result = swap(definition.value, self.weighting.node, summed)
        return [
            state,
            weights,
            total,
            replace(sums, terms_end=self.end(lookup)),
            replace(definition, value=result),
        ]


def _plain(value: Expr, lookup: Lookup) -> Expr:
    return rewrite(value, lambda node: through_views(node, lookup))


def _expanded(value: Expr, lookup: Lookup, depth: int = _MOST_LOOKUPS) -> Expr:
    """With the formulas in place of its loads, but for those inside reductions."""
    if isinstance(value, Load) and depth and (found := computed(value, lookup)) is not value:
        return _expanded(found, lookup, depth - 1)
    if isinstance(value, Apply):
        return value.rebuild([_expanded(arg, lookup, depth) for arg in value.args], ())
    return value


def _is_lowest(value: Expr) -> bool:
    return isinstance(value, Const) and value.value <= np.finfo(DTYPES[value.element]).min


def _reduces(node: Expr, combiner: str, term: Expr, key: Var, lookup: Lookup) -> bool:
    """Whether it combines that term over all keys."""
    if not (
        isinstance(node, Reduce)
        and node.combiner == combiner
        and [v.extent for v in node.over] == [key.extent]
    ):
        return False
    return _plain(substitute(node.args[0], {node.over[0]: key.index}), lookup) is _plain(term, lookup)
