"""Small windows written out tap by tap, in a form that lets neighbouring rows share work."""

import functools
import itertools
import math
from collections.abc import Iterable, Sequence

import numpy as np

from ..program.types import DTYPES
from .expr import Apply, Const, Expr, Load, Reduce, apply, const, factors
from .indices import Var, affine
from .traversal import find, substitute

Tap = tuple[float, Expr]
FEW_CHANNELS = 4


def written_out(window: Reduce) -> Expr:
    """The reduction with no loops left in it."""
    places = itertools.product(*(map(affine, range(var.size)) for var in window.over))
    terms = [substitute(window.args[0], dict(zip(window.over, place))) for place in places]
    if _has_variable_weights(window):
        return _combined(window.combiner, terms)
    width = len(terms) // window.over[0].size
    rows = [terms[start : start + width] for start in range(0, len(terms), width)]
    taps = [[_as_tap(term) for term in row] for row in rows]
    if window.combiner != "arith.addf" or not all(math.isfinite(w) for row in taps for w, _ in row):
        return _combined(window.combiner, [_combined(window.combiner, row) for row in rows])
    patterns = [
        np.array([w for w, _ in row]) / max((w for w, _ in row), key=abs)
        for row in taps
        if any(w for w, _ in row)
    ]
    return weighted_sum([_as_multiple(row, patterns or [np.ones(width)]) for row in taps])


def _weights(window: Reduce) -> list[Load]:
    counters = [var.index for var in window.over]
    return [each for each in find(Load, window) if any(index in counters for index in each.at)]


def _has_variable_weights(window: Reduce) -> bool:
    return any(each.array.table is None or not each.vars.issubset(window.over) for each in _weights(window))


def distinct_weights(window: Reduce) -> int:
    """About how many multiplications are left once it is written out."""
    if _has_variable_weights(window):
        return window.count
    tables = [each.array.table for each in _weights(window) if each.array.table is not None]
    return min(sum(len(np.unique(np.abs(table))) for table in tables), window.count)


def _combined(combiner: str, terms: Iterable[Expr]) -> Expr:
    return functools.reduce(lambda total, term: apply(combiner, total, term), terms)


def _as_tap(term: Expr) -> Tap:
    if isinstance(term, Apply) and term.name == "arith.mulf":
        for weight, value in (term.args, term.args[::-1]):
            if isinstance(weight, Const):
                return weight.value, value
    return 1.0, term


def _as_multiple(row: Sequence[Tap], patterns: list[np.ndarray]) -> Tap:
    """A row's sum as a multiple of a pattern of weights. Rows that are proportional share one pattern."""
    weights, values = np.array([weight for weight, _ in row]), [value for _, value in row]
    if len(row) == 1:
        return row[0]
    scale, rounding = max(weights, key=abs), 2 * np.finfo(DTYPES[values[0].element]).eps
    pattern = next(each for each in patterns if np.allclose(each * scale, weights, rtol=rounding, atol=0))
    return float(scale), weighted_sum(list(zip(pattern.tolist(), values)))


def weighted_sum(taps: Sequence[Tap]) -> Expr:
    """Taps of equal size are added before they are multiplied.

    Taps of zero stay, one by one: they turn an infinity into NaN, and must not make one by overflow.
    """
    groups: dict[object, list[Tap]] = {}
    for number, (weight, value) in enumerate(taps):
        groups.setdefault(abs(weight) or (number,), []).append((weight, value))
    terms = []
    for group in sorted(groups.values(), key=lambda group: abs(group[0][0]) != 1):
        (weight, paired), *others = sorted(group, key=lambda tap: tap[0] < 0)
        for other, value in others:
            paired = apply("arith.addf" if other == weight else "arith.subf", paired, value)
        terms.append(apply("arith.mulf", paired, const(weight, paired.element)))
    return _combined("arith.addf", terms)


def slides_along(node: Reduce, var: Var) -> bool:
    """Whether the reduction is over a window that moves with this axis."""
    indices = (index for each in find(Load, node) for index in each.at)
    return any(var in index.vars and not index.vars.isdisjoint(node.over) for index in indices)


def is_stencil(node: Reduce) -> bool:
    """Whether it is over a window that moves along several axes, and over few channels if any."""
    indices = [index for each in find(Load, node) for index in each.at if index.vars - set(node.over)]
    taps = {var for index in indices for var in index.vars if var in node.over}
    return len(taps) > 1 and math.prod(var.size for var in node.over if var not in taps) <= FEW_CHANNELS


def channel_of(node: Reduce) -> Var | None:
    """For a depthwise convolution, the axis along which each point has a window of weights of its own."""
    pair = factors(node)
    for weights, image in (pair, pair[::-1]) if pair else ():
        own = weights.vars - set(node.over)
        if len(own) == 1 and weights.vars < image.vars and set(node.over) < weights.vars:
            return next(iter(own))
    return None
