"""What a kernel computes at one point. Equal expressions are one object, so shared work is done once."""

import math
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ..program import combiners
from ..program.types import DTYPES
from .indices import Affine, Lane, Quotient, Values, Var, affine, flatten, typical


def widened(element: str) -> str:
    """The type that an element is computed in."""
    return "f32" if element in ("f16", "bf16") else element


@dataclass(eq=False)
class Tensor:
    """A dense row-major array: an input of the group, or what one of its stages computes."""

    name: str = field(repr=False)
    shape: tuple[Affine, ...]
    element: str
    table: np.ndarray | None = field(default=None, repr=False)
    """The contents of a small constant."""
    is_constant: bool = field(default=False, repr=False)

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
        """The lane counter of a vector; None for a scalar."""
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
class Counter(Indexed):
    """An index used as a number."""

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return counter(indices[0])


@dataclass(frozen=True, eq=False)
class Load(Indexed):
    tensor: Tensor

    @cached_property
    def address(self) -> Affine:
        return flatten(self.at, self.tensor.shape)

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return load(self.tensor, indices)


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
    """An op of the arith or math dialect. `detail` is a comparison's predicate or a rounding's type."""

    name: str
    detail: int | str | None

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return apply(self.name, *args, element=self.element, detail=self.detail)


@dataclass(frozen=True, eq=False)
class Reduce(Expr):
    """The argument, combined over all values of some counters."""

    combiner: str
    over: tuple[Var, ...]

    @cached_property
    def vars(self) -> frozenset[Var]:
        return self.args[0].vars.difference(self.over)

    @property
    def count(self) -> int:
        return math.prod(var.size for var in self.over)

    def rebuild(self, args: Sequence[Expr], indices: Sequence[Affine]) -> Expr:
        return reduce(self.combiner, self.over, args[0])


@dataclass(frozen=True, eq=False)
class Repair(Expr):
    """The first argument if it is finite, and otherwise the second: a slower way to the same value."""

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


def counter(index: Affine) -> Expr:
    return const(index.const, "index") if index.is_constant else _make(Counter, "index", (), (index,))


def load(tensor: Tensor, index: Sequence[Affine]) -> Expr:
    at = tuple(affine(0) if size == 1 else i for i, size in zip(index, tensor.shape))
    if tensor.table is not None:
        # An index that does not change the value is dropped, which frees the loops around it.
        at = tuple(affine(0) if size == 1 else i for i, size in zip(at, tensor.table.shape))
        if all(i.is_constant and 0 <= i.const < size for i, size in zip(at, tensor.table.shape)):
            return const(tensor.table[tuple(i.const for i in at)], tensor.element)
    return _make(Load, widened(tensor.element), (), at, tensor)


def guard(conditions: Iterable[Affine], inside: Expr, outside: Expr) -> Expr:
    open_conditions = tuple(dict.fromkeys(_without_division(c) for c in conditions if c.low < 0))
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
            if isinstance(neutral, Const) and neutral.value == (1 if "mul" in name else 0):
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


def walk(
    roots: Iterable[Expr], inside: Callable[[Expr], Iterable[Expr]] = lambda e: e.args
) -> Iterator[Expr]:
    """Each expression once, after those that `inside` gives for it."""
    seen: set[Expr] = set()
    path: list[Expr] = []
    stack = [iter(roots)]
    while stack:
        for node in stack[-1]:
            if node not in seen:
                seen.add(node)
                path.append(node)
                stack.append(iter(inside(node)))
                break
        else:
            stack.pop()
            if path:
                yield path.pop()


def find(kind: type[E], *roots: Expr) -> list[E]:
    return [node for node in walk(roots) if isinstance(node, kind)]


def rewrite(root: Expr, change: Callable[[Expr], Expr]) -> Expr:
    """Apply `change` to each expression, after its arguments."""
    new: dict[Expr, Expr] = {}
    for node in walk([root]):
        args = tuple(new[arg] for arg in node.args)
        new[node] = change(node if args == node.args else node.rebuild(args, node.indices))
    return new[root]


def replaced(roots: Sequence[Expr], parts: Mapping[Expr, Expr]) -> list[Expr]:
    """The expressions with others in place of some of their parts."""
    new = dict(parts)
    for node in walk(roots, lambda each: () if each in parts else each.args):
        if node not in parts:
            args = tuple(new[arg] for arg in node.args)
            new[node] = node if args == node.args else node.rebuild(args, node.indices)
    return [new[root] for root in roots]


def unguarded(value: Expr) -> Expr:
    """The expression where all its guards hold."""
    return rewrite(value, lambda node: node.args[0] if isinstance(node, Guard) else node)


def swap(root: Expr, old: Expr, new: Expr) -> Expr:
    return replaced([root], {old: new})[0]


def substitute(root: Expr, values: Values) -> Expr:
    """The expression with other indices in place of some counters."""
    return substitutions([root], values).get(root, root)


def at_points(roots: Sequence[Expr], points: Sequence[Values]) -> list[Expr]:
    """Each expression at the first point, then each at the second, and so on."""
    common = {var: index for var, index in points[0].items() if all(each[var] == index for each in points)}
    roots = [substitute(root, common) for root in roots]
    rest = [{var: index for var, index in each.items() if var not in common} for each in points]
    return [substitute(root, each) for each in rest for root in roots]


def substitutions(roots: Iterable[Expr], values: Values) -> dict[Expr, Expr]:
    """What each expression that uses these counters becomes."""

    def changing(node: Expr) -> list[Expr]:
        if isinstance(node, Pick) and (index := node.at[0].substitute(values)).is_constant:
            return [node.args[index.const]]
        return [] if node.vars.isdisjoint(values) else list(node.args)

    new: dict[Expr, Expr] = {}
    for node in walk(roots, changing):
        if not node.vars.isdisjoint(values):
            indices = [index.substitute(values) for index in node.indices]
            new[node] = node.rebuild([new.get(arg, arg) for arg in node.args], indices)
    return new


def cost(*roots: Expr, given: Collection[Expr] = ()) -> float:
    """Roughly how many instructions the expressions take at one point, apart from the `given` parts."""

    def computed(node: Expr) -> Sequence[Expr]:
        if isinstance(node, Reduce) or node in given:
            return ()
        return node.args[:1] if isinstance(node, Repair) else node.args

    return sum(_own_cost(node) for node in walk(roots, computed) if node not in given)


def _own_cost(node: Expr) -> float:
    if isinstance(node, Reduce):
        return node.count * (cost(node.args[0]) + 1)
    if isinstance(node, Apply):
        return 12 if node.name.startswith("math.") and node.name != "math.absf" else 1
    return isinstance(node, Load)
