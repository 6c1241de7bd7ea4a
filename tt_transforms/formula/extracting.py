"""Loads at indices that an op's body computes: flips, clamps and mirrors, and gathers at data."""

import itertools
import math
from collections.abc import Sequence

from .expr import Apply, Array, Const, Expr, IndexValue, gather, guard, load
from .indices import Affine, affine
from .sizes import arithmetic
from .traversal import walk

Piece = tuple[tuple[Affine, ...], Affine]
"""An index, after the conditions under which it holds. The pieces of one index cover every point."""

_MOST_PIECES, _MOST_BRANCHES = 4, 16
_CASTS = ("arith.index_cast", "arith.extsi", "arith.trunci")
_BITS = {"i32": 32, "i64": 64, "index": 64}
_EQUAL = 0
# For slt, sle, sgt and sge: the sign and the offset that make `left - right` at least 0 where they hold.
_ORDERS = {2: (-1, -1), 3: (-1, 0), 4: (1, -1), 5: (1, 0)}


def extract(array: Array, indices: Sequence[Expr]) -> Expr:
    found = [_pieces(index) for index in indices]
    known = [each for each in found if each]
    if len(known) == len(found) and math.prod(map(len, known)) <= _MOST_BRANCHES:
        *branches, (_, value) = (
            ([c for conditions, _ in each for c in conditions], load(array, [index for _, index in each]))
            for each in itertools.product(*known)
        )
        for conditions, loaded in branches:
            value = guard(conditions, loaded, value)
        return value
    return gather(array, [each[0][1] if each and len(each) == 1 else i for each, i in zip(found, indices)])


def condition_of(test: Expr) -> Affine | None:
    """For a comparison of two indices, an expression that is at least 0 just where it holds."""
    if not (isinstance(test, Apply) and test.name == "arith.cmpi" and test.detail in _ORDERS):
        return None
    sides = [found[0][1] for arg in test.args if (found := _pieces(arg)) and len(found) == 1]
    sign, offset = _ORDERS[int(test.detail or 0)]
    return (sides[0] - sides[1]) * sign + offset if len(sides) == 2 else None


def _pieces(index: Expr) -> list[Piece] | None:
    """None for an index that depends on data."""
    done: dict[Expr, list[Piece] | None] = {}
    for node in walk([index]):
        found = _pieces_of(node, done) if node.element in _BITS else None
        # Narrower arithmetic would wrap around.
        fits = node.element != "i32" or all(max(map(abs, i.bounds)) < 1 << 31 for _, i in found or ())
        possible = [each for each in found or () if all(c.high >= 0 for c in each[0])]
        done[node] = possible if fits and 0 < len(possible) <= _MOST_PIECES else None
    return done[index]


def _pieces_of(node: Expr, done: dict[Expr, list[Piece] | None]) -> list[Piece] | None:
    if isinstance(node, Const | IndexValue):
        return [((), affine(int(node.value)) if isinstance(node, Const) else node.at[0])]
    if not isinstance(node, Apply):
        return None
    if node.name in _CASTS:
        return done[node.args[0]]
    test = node.args[0]
    is_choice = node.name == "arith.select" and isinstance(test, Apply) and test.name == "arith.cmpi"
    args = [done[arg] for arg in ((*test.args, *node.args[1:]) if is_choice else node.args)]
    pieces: list[Piece] = []
    for each in itertools.product(*(arg or () for arg in args)):
        given, values = tuple(c for conditions, _ in each for c in conditions), [index for _, index in each]
        if isinstance(test, Apply) and is_choice:
            choice = _choice(test.detail, *values)
        elif node.name in ("arith.minsi", "arith.maxsi"):
            choice = _choice(3 if "min" in node.name else 5, *values, *values)
        else:
            result = arithmetic(node.name, values)
            choice = None if result is None else [((), result)]
        if choice is None:
            return None
        pieces += [(tuple(dict.fromkeys((*given, *own))), index) for own, index in choice]
    return [piece for piece in pieces if not any(-1 - c in piece[0] for c in piece[0])]


def _choice(predicate: object, *values: Affine) -> list[Piece] | None:
    left, right, first, second = values
    if predicate == _EQUAL and right == 1 and first == 0 and (left - 1 - second).is_nonnegative:
        return [((), second)]  # a size that may broadcast, against itself
    if not isinstance(predicate, int) or predicate not in _ORDERS:
        return None
    sign, offset = _ORDERS[predicate]
    holds = (left - right) * sign + offset
    return [((), first)] if holds.is_nonnegative else [((holds,), first), ((-1 - holds,), second)]
