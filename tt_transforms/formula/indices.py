"""Integer expressions over loop variables, kept in a canonical form and with known bounds.

A remainder is written `a - n * (a // n)`, so that a reshape followed by a flat address cancels by itself.
"""

import functools
import itertools
import math
import operator
import weakref
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

_serials = itertools.count()
_compound_atoms: "weakref.WeakValueDictionary[Any, Atom]" = weakref.WeakValueDictionary()
_NO_VARS: frozenset["Var"] = frozenset()
LARGEST_SIZE = 1 << 40
TYPICAL_SIZE = 128


class Atom:
    """A term that is not itself a sum. Atoms are compared by identity, and ordered by age."""

    def __init__(self, low: int, high: int, variables: Iterable["Var"]) -> None:
        self.serial = next(_serials)
        self.low, self.high = low, high
        self.vars = frozenset(variables)

    @property
    def index(self) -> "Affine":
        return Affine((), self.low) if self.low == self.high else Affine(((self, 1),), 0)

    def substitute(self, values: "Values") -> "Affine":
        raise NotImplementedError


class Var(Atom):
    """A loop variable, from 0 up to `extent`, which is an expression where it is only known at run time."""

    def __init__(self, name: str, extent: "int | Affine") -> None:
        self.name, self.extent = name, affine(extent)
        super().__init__(0, max(self.extent.high - 1, 0), [self])

    @property
    def size(self) -> int:
        """The extent, or for planning's sake a typical one."""
        return typical(self.extent)

    def substitute(self, values: "Values") -> "Affine":
        return values.get(self, self.index)

    def __repr__(self) -> str:
        return self.name


class Lane(Var):
    """The position within a vector."""


class Size(Var):
    """A size or an offset that is only known at run time."""

    def __init__(self) -> None:
        super().__init__("size", LARGEST_SIZE)


class Computed(Var):
    """An index that a kernel computes, of which only the bounds are known."""

    def __init__(self, low: int, high: int) -> None:
        super().__init__("value", high - low + 1)
        self.low, self.high = low, high


class Product(Atom):
    """Atoms multiplied together, as where a row's number meets a dynamic row length."""

    def __init__(self, *factors: Atom) -> None:
        self.factors = factors
        corners = [math.prod(each) for each in itertools.product(*((f.low, f.high) for f in factors))]
        super().__init__(min(corners), max(corners), (var for factor in factors for var in factor.vars))

    def substitute(self, values: "Values") -> "Affine":
        return product(factor.substitute(values) for factor in self.factors)

    def __repr__(self) -> str:
        return "*".join(map(repr, self.factors))


class Ratio(Atom):
    """A quotient whose divisor is dynamic."""

    def __init__(self, dividend: "Affine", divisor: "Affine") -> None:
        self.dividend, self.divisor = dividend, divisor
        super().__init__(min(dividend.low, 0), max(dividend.high, 0), dividend.vars | divisor.vars)

    def substitute(self, values: "Values") -> "Affine":
        return self.dividend.substitute(values) // self.divisor.substitute(values)

    def __repr__(self) -> str:
        return f"({self.dividend})//({self.divisor})"


class Quotient(Atom):
    def __init__(self, dividend: "Affine", divisor: int) -> None:
        self.dividend, self.divisor = dividend, divisor
        super().__init__(dividend.low // divisor, dividend.high // divisor, dividend.vars)

    def substitute(self, values: "Values") -> "Affine":
        return self.dividend.substitute(values) // self.divisor

    def __repr__(self) -> str:
        return f"({self.dividend})//{self.divisor}"


class Minimum(Atom):
    def __init__(self, left: "Affine", right: "Affine") -> None:
        self.left, self.right = left, right
        super().__init__(min(left.low, right.low), min(left.high, right.high), left.vars | right.vars)

    def substitute(self, values: "Values") -> "Affine":
        return minimum(self.left.substitute(values), self.right.substitute(values))

    def __repr__(self) -> str:
        return f"min({self.left}, {self.right})"


Values = Mapping[Var, "Affine"]
Number = TypeVar("Number", int, "Affine")


class Affine:
    """A sum of multiples of atoms, and a constant."""

    __slots__ = ("_bounds", "_hash", "const", "terms", "vars")

    def __init__(self, terms: tuple[tuple[Atom, int], ...], const: int) -> None:
        self.terms, self.const = terms, const
        self.vars: frozenset[Var] = _NO_VARS
        for atom, _ in terms:
            self.vars = self.vars | atom.vars if self.vars else atom.vars
        self._hash = hash((terms, const))
        self._bounds: tuple[int, int] | None = None

    @classmethod
    def sum(cls, terms: Iterable[tuple[Atom, int]], const: int = 0) -> "Affine":
        factors: dict[Atom, int] = {}
        for atom, factor in terms:
            factors[atom] = factors.get(atom, 0) + factor
        return cls(tuple(sorted([t for t in factors.items() if t[1]], key=lambda t: t[0].serial)), const)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Affine):
            return self.const == other.const and self.terms == other.terms
        return not self.terms and self.const == other

    def __add__(self, other: "Affine | int") -> "Affine":
        if isinstance(other, int):
            return Affine(self.terms, self.const + other)
        return Affine.sum(self.terms + other.terms, self.const + other.const)

    __radd__ = __add__

    def __mul__(self, factor: "Affine | int") -> "Affine":
        if isinstance(factor, Affine):
            if not (factor.terms and self.terms):
                return factor * self.const if factor.terms else self * factor.const
            pairs = itertools.product(self.terms, factor.terms)
            crossed = Affine.sum((_monomial([*_factors(a), *_factors(b)]), f * g) for (a, f), (b, g) in pairs)
            return crossed + self * factor.const + (factor - factor.const) * self.const
        return Affine(tuple((atom, f * factor) for atom, f in self.terms if factor), self.const * factor)

    __rmul__ = __mul__

    def __neg__(self) -> "Affine":
        return self * -1

    def __sub__(self, other: "Affine | int") -> "Affine":
        return self + -other

    def __rsub__(self, other: int) -> "Affine":
        return -self + other

    def __floordiv__(self, divisor: "Affine | int") -> "Affine":
        if isinstance(divisor, Affine):
            return self._over_size(divisor) if divisor.terms else self // max(divisor.const, 1)
        whole, rest = self._split(divisor)
        if rest.low // divisor == rest.high // divisor:
            return whole + rest.low // divisor
        for common in sorted({math.gcd(factor, divisor) for _, factor in rest.terms} - {1}, reverse=True):
            coarse, fine = rest._split(common)
            if fine.low >= 0 and fine.high < common:
                return whole + coarse // (divisor // common)
        (atom, factor), *others = rest.terms
        if isinstance(atom, Quotient) and factor == 1 and not others:
            return whole + (atom.dividend + rest.const * atom.divisor) // (atom.divisor * divisor)
        return whole + _shared(Quotient, rest, divisor).index

    def __mod__(self, divisor: "Affine | int") -> "Affine":
        return self - self // divisor * divisor

    def _over_size(self, divisor: "Affine") -> "Affine":
        (atom, scale), *others = divisor.terms
        if others or divisor.const or scale < 1:
            return affine(1) if self == divisor else _shared(Ratio, self, divisor).index
        whole, rest = affine(0), self // scale
        for term, factor in rest.terms:
            if not Counter(_factors(atom)) - Counter(_factors(term)):
                left = (Counter(_factors(term)) - Counter(_factors(atom))).elements()
                whole += product(each.index for each in left) * factor
        rest -= whole * atom.index
        if rest == 0 or (rest.low >= 0 and (atom.index - 1 - rest).is_nonnegative):
            return whole
        return whole + _shared(Ratio, rest, atom.index).index

    def _split(self, divisor: int) -> tuple["Affine", "Affine"]:
        """`whole` and `rest`, such that this is `whole * divisor + rest`."""
        whole = tuple((atom, f // divisor) for atom, f in self.terms if f % divisor == 0)
        rest = tuple((atom, f) for atom, f in self.terms if f % divisor)
        return Affine(whole, self.const // divisor), Affine(rest, self.const % divisor)

    @property
    def is_constant(self) -> bool:
        return not self.terms

    @property
    def is_nonnegative(self) -> bool:
        """Whether that is sure. Unlike `low`, it knows that a variable stays below a dynamic extent."""
        if self.low >= 0:
            return True
        for atom, factor in reversed(self.terms):
            rest = self - Affine(((atom, factor),), 0) if factor < 0 else self
            if factor < 0 and isinstance(atom, Var) and atom.extent.terms:
                return (rest + (atom.extent - 1) * factor).is_nonnegative
            if factor < 0 and isinstance(atom, Minimum):
                return any((rest + side * factor).is_nonnegative for side in (atom.left, atom.right))
        return False

    @property
    def low(self) -> int:
        return self.bounds[0]

    @property
    def high(self) -> int:
        return self.bounds[1]

    @property
    def bounds(self) -> tuple[int, int]:
        if self._bounds is None:
            self._bounds = self._find_bounds()
        return self._bounds

    def _find_bounds(self) -> tuple[int, int]:
        low = self.const + sum(f * (atom.low if f > 0 else atom.high) for atom, f in self.terms)
        high = self.const + sum(f * (atom.high if f > 0 else atom.low) for atom, f in self.terms)
        for atom, factor in self.terms:
            if isinstance(atom, Quotient) and factor % atom.divisor == 0:
                # This may be a multiple of a remainder, whose range is much smaller than its parts'.
                times = -factor // atom.divisor
                rest = self - (atom.dividend - atom.index * atom.divisor) * times
                if len(rest.terms) < len(self.terms) - 1:
                    reach = times * (atom.divisor - 1)
                    return max(low, rest.low + min(reach, 0)), min(high, rest.high + max(reach, 0))
        return low, high

    def stride(self, var: Var) -> int | None:
        """How much this grows when `var` does by one; None where that varies."""
        terms = [(atom, factor) for atom, factor in self.terms if var in atom.vars]
        if not terms:
            return 0
        return terms[0][1] if len(terms) == 1 and terms[0][0] is var else None

    def substitute(self, values: Values) -> "Affine":
        if self.vars.isdisjoint(values):
            return self
        terms: list[tuple[Atom, int]] = []
        const = self.const
        for atom, factor in self.terms:
            if atom.vars.isdisjoint(values):
                terms.append((atom, factor))
            else:
                value = atom.substitute(values)
                terms += [(inner, f * factor) for inner, f in value.terms]
                const += value.const * factor
        return Affine.sum(terms, const)

    def quotients(self) -> list[Quotient]:
        return [each for atom, _ in self.terms for each in _factors(atom) if isinstance(each, Quotient)]

    def __repr__(self) -> str:
        parts = [repr(atom) if factor == 1 else f"{factor}*{atom!r}" for atom, factor in self.terms]
        return " + ".join(parts + [str(self.const)] * (bool(self.const) or not parts))


def affine(value: Affine | int) -> Affine:
    return Affine((), value) if isinstance(value, int) else value


def common_factor(*indices: Affine) -> int:
    return math.gcd(*(n for index in indices for n in (index.const, *(factor for _, factor in index.terms))))


def minimum(left: Affine | int, right: Affine | int) -> Affine:
    left, right = affine(left), affine(right)
    difference = left - right
    if difference.high <= 0 or difference.low >= 0:
        return left if difference.high <= 0 else right
    # Common factors stay outside, where divisions can see them.
    common = common_factor(left, right)
    return _shared(Minimum, left // common, right // common).index * common


def maximum(left: Affine | int, right: Affine | int) -> Affine:
    return -minimum(-left, -right)


def typical(extent: Affine) -> int:
    """An extent, with a middling value standing in for each size that is only known at run time."""
    if not extent.terms:
        return extent.const
    return max(extent.substitute(dict.fromkeys(extent.vars, affine(TYPICAL_SIZE))).const, 2)


def ceil_div(dividend: Number, divisor: int) -> Number:
    return (dividend + divisor - 1) // divisor


def product(factors: Iterable[Affine | int]) -> Affine:
    return functools.reduce(operator.mul, factors, affine(1))


def strides(shape: Sequence[Affine | int]) -> list[Affine]:
    """Row-major strides."""
    steps = [affine(1)]
    for size in reversed(shape[1:]):
        steps.append(steps[-1] * size)
    return steps[::-1][: len(shape)]


def flatten(index: Sequence[Affine], shape: Sequence[Affine | int]) -> Affine:
    return dot(index, strides(shape))


def dot(index: Sequence[Affine], factors: Sequence[Affine | int]) -> Affine:
    parts = [i * factor for i, factor in zip(index, factors)]
    return Affine.sum([term for part in parts for term in part.terms], sum(part.const for part in parts))


def unflatten(flat: Affine, shape: Sequence[Affine | int]) -> list[Affine]:
    index, outer = [], affine(0)
    for size, stride in zip(shape, strides(shape)):
        position = outer if size == 1 else flat // stride
        index.append(position - outer * size)
        outer = position
    return index


def within(index: Sequence[Affine], shape: Sequence[Affine | int]) -> list[Affine]:
    """Expressions that are all at least 0 just where the index lies in the shape."""
    return [condition for i, size in zip(index, shape) for condition in (i, size - i - 1)]


def _factors(atom: Atom) -> tuple[Atom, ...]:
    return atom.factors if isinstance(atom, Product) else (atom,)


def _monomial(factors: list[Atom]) -> Atom:
    return _shared(Product, *sorted(factors, key=lambda atom: atom.serial))


def _shared(kind: Callable[..., Atom], *operands: Any) -> Atom:
    atom = _compound_atoms.get((kind, *operands))
    if atom is None:
        atom = _compound_atoms[kind, *operands] = kind(*operands)
    return atom
