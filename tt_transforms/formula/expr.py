"""What a kernel computes at one point. Equal expressions are one object, so shared work is done once."""

import math
import weakref
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..program import combiners
from ..program.types import DTYPES
from .indices import Affine, Lane, Quotient, Var, affine, flatten, strides, typical

WIDENINGS = ("arith.extf", "arith.extsi", "arith.extui", "arith.sitofp", "arith.uitofp")
AS_WRITTEN = "as written"
"""The detail of an addition in the program's own arithmetic, which must turn -0.0 + 0.0 into 0.0."""


def widened(element: str) -> str:
    """The type that an element is computed in."""
    return "f32" if element in ("f16", "bf16") else element


@dataclass(eq=False)
class Array:
    """A dense row-major array: an input of the program, or what one of its ops computes."""

    name: str = field(repr=False)
    shape: tuple[Affine, ...]
    element: str
    table: np.ndarray | None = field(default=None, repr=False)
    """The contents of a small constant."""
    is_constant: bool = field(default=False, repr=False)
    is_reordered: bool = field(default=False, repr=False)
    """Whether its dimensions lie in another order than the program's own, which only kernels can read."""

    @property
    def size(self) -> int:
        return math.prod(map(typical, self.shape))

    @property
    def itemsize(self) -> int:
        return DTYPES[self.element].itemsize


@dataclass(frozen=True, eq=False)
class Expr:
    element: str
    args: tuple["Expr", ...]

    def __post_init__(self) -> None:
        _ = self.vars  # filled from the leaves up, so that deep expressions need no recursion

    @cached_property
    def vars(self) -> frozenset[Var]:
        return frozenset().union(*[arg.vars for arg in self.args], *[i.vars for i in self.indices])

    @cached_property
    def lane(self) -> Lane | None:
        """The lane variable of a vector; None for a scalar."""
        return next((var for var in self.vars if isinstance(var, Lane)), None)

    @property
    def indices(self) -> tuple[Affine, ...]:
        return ()

    def rebuild(self, args: Sequence["Expr"], indices: Sequence[Affine]) -> "Expr":
        return self


@dataclass(frozen=True, eq=False)
class Const(Expr):
    text: str
    """The number's repr, which unlike the number tells 0.0 from -0.0 and equals itself for NaN."""

    @property
    def value(self) -> float:
        return float(self.text) if self.element.startswith("f") else int(self.text)


@dataclass(frozen=True, eq=False)
class Indexed(Expr):
    at: tuple[Affine, ...]

    @property
    def indices(self) -> tuple[Affine, ...]:
        return self.at


@dataclass(frozen=True, eq=False)
class IndexValue(Indexed):
    """An index used as a number."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return index_value(indices[0])


@dataclass(frozen=True, eq=False)
class Load(Indexed):
    array: Array

    @cached_property
    def address(self) -> Affine:
        return flatten(self.at, self.array.shape)

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return load(self.array, indices)


@dataclass(frozen=True, eq=False)
class Gather(Indexed):
    """A load from further along than its indices say, by as many elements as its first argument."""

    array: Array
    dimensions: tuple[int, ...]
    """Those whose indices are data. The other arguments are these indices."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return _make(Gather, self.element, tuple(args), tuple(indices), self.array, self.dimensions)

    @property
    def place(self) -> list[Affine | Expr]:
        data = dict(zip(self.dimensions, self.args[1:]))
        return [data.get(dimension, index) for dimension, index in enumerate(self.at)]


@dataclass(frozen=True, eq=False)
class Guard(Indexed):
    """The first argument where every index is at least 0, and otherwise the second."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return guard(indices, *args)


@dataclass(frozen=True, eq=False)
class Pick(Indexed):
    """The argument that the index numbers. Unrolling must make that index a constant."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return pick(indices[0], args)


@dataclass(frozen=True, eq=False)
class Apply(Expr):
    """An op of the arith or math dialect.

    `detail` is a predicate, a rounding's type, `AS_WRITTEN`, or the least power of two that matters in the
    result of an exponential.
    """

    name: str
    detail: int | str | None

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return apply(self.name, *args, element=self.element, detail=self.detail)


@dataclass(frozen=True, eq=False)
class Reduce(Expr):
    """The argument, combined over all values of some variables."""

    combiner: str
    over: tuple[Var, ...]

    @cached_property
    def vars(self) -> frozenset[Var]:
        return self.args[0].vars.difference(self.over).union(*(var.extent.vars for var in self.over))

    @property
    def count(self) -> int:
        return math.prod(var.size for var in self.over)

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return reduce(self.combiner, self.over, args[0])


@dataclass(frozen=True, eq=False)
class Repair(Expr):
    """The first argument unless it has lost its digits, and then the second: a slower way to the value."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return repair(*args)


E = TypeVar("E", bound=Expr)
_made: "weakref.WeakValueDictionary[Any, Any]" = weakref.WeakValueDictionary()


def _make(kind: type[E], *fields: Any) -> E:
    made = _made.get((kind, *fields))
    if made is None:
        made = _made[kind, *fields] = kind(*fields)
    return made


def const(value: float, element: str = "f32") -> Const:
    return _make(Const, widened(element), (), repr(float(value) if "f" in element else int(value)))


def index_value(index: Affine) -> Expr:
    return const(index.const, "index") if index.is_constant else _make(IndexValue, "index", (), (index,))


def load(array: Array, index: Sequence[Affine]) -> Expr:
    at = tuple(affine(0) if size == 1 else i for i, size in zip(index, array.shape))
    if array.table is not None:
        # An index that does not change the value is dropped, which frees the loops around it.
        at = tuple(affine(0) if size == 1 else i for i, size in zip(at, array.table.shape))
        if all(i.is_constant and 0 <= i.const < size for i, size in zip(at, array.table.shape)):
            return const(array.table[tuple(i.const for i in at)], array.element)
    return _make(Load, widened(array.element), (), at, array)


def gather(array: Array, place: Sequence[Affine | Expr]) -> Expr:
    data = {dimension: index for dimension, index in enumerate(place) if isinstance(index, Expr)}
    offset: Expr = const(0, "index")
    for dimension, index in data.items():
        step = index_value(strides(array.shape)[dimension])
        offset = apply("arith.addi", offset, apply("arith.muli", index, step))
    at = tuple(affine(0) if isinstance(index, Expr) else index for index in place)
    return _make(Gather, widened(array.element), (offset, *data.values()), at, array, tuple(data))


def guard(conditions: Iterable[Affine], inside: Expr, outside: Expr) -> Expr:
    open_conditions = tuple(dict.fromkeys(_without_division(c) for c in conditions if not c.is_nonnegative))
    if any(condition.high < 0 for condition in open_conditions):
        return outside
    if not open_conditions or inside is outside:
        return inside
    return _make(Guard, inside.element, (inside, outside), open_conditions)


def _without_division(condition: Affine) -> Affine:
    (atom, factor), *others = condition.terms or [(None, 0)]
    if others or not isinstance(atom, Quotient) or abs(factor) != 1:
        return condition
    if factor == 1:
        return atom.dividend + condition.const * atom.divisor
    return (condition.const + 1) * atom.divisor - 1 - atom.dividend


def pick(index: Affine, options: Sequence[Expr]) -> Expr:
    if index.is_constant:
        return options[index.const]
    return _make(Pick, options[0].element, tuple(options), (index,))


def apply(name: str, *args: Expr, element: str | None = None, detail: int | str | None = None) -> Expr:
    if name in ("arith.addf", "arith.addi", "arith.mulf", "arith.muli"):
        for neutral, other in (args, args[::-1]):
            is_neutral = isinstance(neutral, Const) and neutral.value == (1 if "mul" in name else 0)
            if is_neutral and not (detail == AS_WRITTEN and neutral is const(0, neutral.element)):
                return other
    return _make(Apply, element or args[0].element, args, name, detail)


def reduce(combiner: str, over: Sequence[Var], term: Expr) -> Expr:
    if any(var.extent == 0 for var in over):
        return identity(combiner, term.element)
    loops = tuple(var for var in over if var.extent != 1)
    return _make(Reduce, term.element, (term,), combiner, loops) if loops else term


def repair(fast: Expr, exact: Expr) -> Expr:
    return _make(Repair, fast.element, (fast, exact))


def identity(combiner: str, element: str) -> Const:
    return const(combiners.identity(combiner, element), element)


def is_apply(value: Expr, *names: str) -> bool:
    return isinstance(value, Apply) and value.name in names


def factors(node: Reduce) -> tuple[Expr, Expr] | None:
    """The two sides of a sum of products."""
    term = node.args[0]
    if isinstance(term, Apply) and node.combiner.replace("add", "mul") == term.name != node.combiner:
        return term.args[0], term.args[1]
    return None


def byte_factors(node: Reduce) -> tuple[Apply, Apply] | None:
    """The two sides of a sum of products in i32, if each widens a byte."""
    sides = [side for side in factors(node) or () if isinstance(side, Apply) and side.args[0].element == "i8"]
    is_widened = all(side.name in ("arith.extsi", "arith.extui") for side in sides)
    return (sides[0], sides[1]) if len(sides) == 2 and is_widened and node.element == "i32" else None


def bf16_factors(node: Reduce) -> tuple[Expr, Expr] | None:
    """The two sides of a sum of products, if each is read from an array of bf16."""
    pair = factors(node)
    return pair if pair and all(map(is_stored_bf16, pair)) else None


def is_stored_bf16(value: Expr) -> bool:
    if isinstance(value, Guard):
        return is_stored_bf16(value.args[0]) and value.args[1] is const(0)
    return isinstance(value, Load) and value.array.element == "bf16"
