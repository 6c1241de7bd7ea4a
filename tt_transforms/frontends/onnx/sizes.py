"""Sizes as numbers or SymPy formulas. What cannot be proved about them is checked at each call."""

import functools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import lazy_loader
from iree.compiler import ir
from iree.compiler.dialects import arith, cf

from ...errors import PayloadError
from ..building.sizes import as_index
from .scope import current

sympy = lazy_loader.load("sympy")  # a model of static sizes never waits for it

Size: TypeAlias = Any
"""An int, or an integer formula over the symbols of the scope."""
Shape: TypeAlias = tuple[Size, ...]

LARGEST = 2**31 - 1
"""Models write this, or more, for "to the end"."""
_MOST_OPERATIONS, _MOST_CANCELLED = 12, 60


def symbol(value: ir.Value, name: str = "size", *, may_be_negative: bool = False) -> Size:
    """A name for an index value."""
    symbols = current().symbols
    if any(each.name == name for each in symbols):
        name = f"{name}#{len(symbols)}"
    made = sympy.Symbol(name, integer=True, nonnegative=None if may_be_negative else True)
    symbols[made] = value
    return made


def plain(size: Size) -> Size:
    """The one spelling of a size."""
    if hasattr(size, "free_symbols") and (size := sympy.expand(size)).free_symbols:
        return size
    return int(size)


def is_static(shape: Iterable[Size]) -> bool:
    return all(isinstance(size, int) for size in shape)


def _substituted(size: Size) -> Size:
    while not isinstance(size := plain(size), int) and (simpler := size.xreplace(current().equal)) != size:
        size = simpler
    return size


def same(a: Size, b: Size) -> bool:
    """Whether they are equal at every call."""
    return bool(a == b) or _substituted(a - b) == 0


def at_most(a: Size, b: Size) -> bool:
    """Whether `a <= b` at every call."""
    if isinstance(room := _substituted(b - a), int):
        return room >= 0
    facts = (known for known in current().not_negative if known.free_symbols <= room.free_symbols)
    return any((room - known).is_nonnegative for known in (0, *facts))


def minimum(a: Size, b: Size) -> Size:
    return a if at_most(a, b) else b if at_most(b, a) else _short(sympy.Min(a, b))


def maximum(a: Size, b: Size) -> Size:
    return b if at_most(a, b) else a if at_most(b, a) else _short(sympy.Max(a, b))


def less(a: Size, b: Size) -> Size:
    """1 if `a < b`, and otherwise 0."""
    return 1 if at_most(a + 1, b) else 0 if at_most(b, a) else maximum(0, minimum(1, b - a))


def equal(a: Size, b: Size) -> Size:
    return plain(1 - less(a, b) - less(b, a))


def choose(condition: Size, a: Size, b: Size) -> Size:
    return plain(condition * a + (1 - condition) * b)


def floor_divide(a: Size, b: Size) -> Size:
    """For a `b` that is positive."""
    if isinstance(a := plain(a), int) and isinstance(b, int):
        return a // b
    for top, bottom in ((a, b), (_substituted(a), _substituted(b))):
        if (fraction := _in_lowest_terms(top, bottom))[1] == 1:
            return fraction[0]
    return _short(sympy.floor(sympy.S(a) / b))


def _in_lowest_terms(a: Size, b: Size) -> tuple[Size, Size]:
    """Sums have common factors that only a search finds, which is quick only for short ones."""
    a, b = sympy.S(a), sympy.S(b)
    if b.is_Add and a.count_ops() + b.count_ops() <= _MOST_CANCELLED:
        top, bottom = sympy.cancel(a / b).as_numer_denom()
    else:
        top, bottom = (sympy.factor_terms(a) / sympy.factor_terms(b)).as_numer_denom()
    return plain(top), plain(bottom)


def _short(size: Size) -> Size:
    """A long formula becomes a symbol, or those built on it would grow without bound."""
    if isinstance(size := plain(size), int) or size.count_ops() <= _MOST_OPERATIONS:
        return size
    if size in current().equal:
        return current().equal[size]
    if ir.InsertionPoint.current.block.owner.name == "linalg.generic":  # nothing outside could see its value
        return size
    current().equal[size] = name = symbol(index(size), may_be_negative=not at_most(0, size))
    return name


def ceil_divide(a: Size, b: Size) -> Size:
    return floor_divide(a + b - 1, b)


def product(sizes: Iterable[Size]) -> Size:
    return plain(functools.reduce(lambda a, b: a * b, sizes, 1))


def index(size: Size) -> ir.Value:
    """Compute a size at the insertion point."""
    if isinstance(size, int) or size.is_Integer:
        return as_index(int(size))
    if size.is_Symbol:
        return current().symbols[size]
    if size.is_Pow:
        return functools.reduce(arith.muli, [index(size.base)] * int(size.exp))
    if size.func is sympy.floor:
        top, bottom = sympy.together(size.args[0]).as_numer_denom()
        divide = arith.divui if at_most(0, top) else arith.floordivsi
        return divide(
            index(top), index(bottom) if bottom.is_Integer else arith.maxsi(index(bottom), index(1))
        )
    combine = {sympy.Add: arith.addi, sympy.Mul: arith.muli, sympy.Min: arith.minsi, sympy.Max: arith.maxsi}
    return functools.reduce(combine[size.func], map(index, size.args))


def mixed(sizes: Iterable[Size]) -> list[int | ir.Value]:
    return [size if isinstance(size, int) else index(size) for size in map(plain, sizes)]


def require_at_most(a: Size, b: Size, message: str) -> None:
    if not at_most(a, b):
        _require("sle", a, b, message)
        current().not_negative.add(sympy.S(_substituted(b - a)))


def unify(a: Size, b: Size, what: str = "sizes") -> Size:
    """The simpler of two sizes that must be equal."""
    a, b = plain(a), plain(b)
    if a == b:
        return a
    simple, other = sorted([a, b], key=lambda size: -1 if isinstance(size, int) else size.count_ops())
    if same(a, b):
        return simple
    is_cut = not isinstance(other, int) and other.func is sympy.Min and simple in other.args
    if is_cut:
        message = f"{simple} must be at most {sympy.Min(*set(other.args) - {simple})}"
    else:
        message = f"the {what} {a} and {b} must be equal"
    _require("eq", a, b, message)
    _note_equal(_substituted(other), _substituted(simple))
    return simple


def _note_equal(a: Size, b: Size) -> None:
    for old, new in ((a, b), (b, a)):
        is_atom = not (isinstance(old, int) or old.is_Add or old.is_Mul or old.is_Pow)
        if is_atom and not sympy.S(new).has(old):
            current().equal[old] = sympy.S(new)
            return


def uncommon(a: Sequence[Size], b: Sequence[Size]) -> tuple[Size, Size]:
    """The products of two shapes, without the open sizes that both have."""
    shared = Counter(size for size in a if not isinstance(size, int)) & Counter(b)
    return product((Counter(a) - shared).elements()), product((Counter(b) - shared).elements())


def unify_counts(old: Sequence[Size], new: Sequence[Size]) -> None:
    """The numbers of elements of two shapes, whose common factors say nothing."""
    a, b = uncommon(old, new)
    if not same(a, b):
        if not is_static([a, b]) and 0 not in (a, b):
            a, b = _in_lowest_terms(_substituted(a), _substituted(b))
        unify(a, b, "numbers of elements")


def unify_shapes(a: Sequence[Size], b: Sequence[Size]) -> Shape:
    if len(a) != len(b):
        raise PayloadError(f"the shapes {tuple(a)} and {tuple(b)} must be equal")
    return tuple(map(unify, a, b))


def broadcast(*shapes: Sequence[Size]) -> Shape:
    """NumPy's rule, except that an open size is never taken to be 1."""
    rank = max(map(len, shapes))
    columns = zip(*([1] * (rank - len(shape)) + list(shape) for shape in shapes))
    return tuple(functools.reduce(unify, [size for size in each if size != 1] or [1]) for each in columns)


def _require(predicate: str, a: Size, b: Size, message: str) -> None:
    if is_static([plain(a), plain(b)]):
        raise PayloadError(message)
    holds = arith.cmpi(arith.CmpIPredicate[predicate], index(plain(a)), index(plain(b)))
    cf.assert_(holds, f"{current().node}: {message}")
