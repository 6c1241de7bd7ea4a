"""Symbolic positions: which element of a tensor a lane of a block holds, on each trip of the loops."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from .devices import tiles

ROWS, COLUMNS = SIDES = 0, 1


@dataclass(frozen=True, eq=False)
class Loop:
    """A counter from 0 to `size` - 1: over the blocks of a result, or over the steps of a reduction."""

    name: str
    size: int


class Lane(NamedTuple):
    """One of the dimensions that are flattened into a block's rows, or into its columns."""

    side: int
    position: int
    size: int


Variable = Loop | Lane

_FUNCTIONS: dict[str, Callable[[Any, Any], Any]] = {
    "min": np.minimum,
    "floordiv": np.floor_divide,
    "mod": np.mod,
}


@dataclass(frozen=True)
class _Call:
    function: str
    operands: tuple["Coordinate", ...]
    bounds: tuple[int, int] = field(compare=False)


@dataclass(frozen=True)
class Coordinate:
    """`offset` plus a sum of multiples of variables, and of min, max, floordiv and mod of coordinates."""

    terms: frozenset[tuple[Variable | _Call, int]] = frozenset()
    offset: int = 0

    @classmethod
    def of(cls, value: "Coordinate | Variable | int") -> "Coordinate":
        if isinstance(value, Coordinate):
            return value
        if isinstance(value, int):
            return cls(offset=value)
        return cls(frozenset([(value, 1)])) if value.size > 1 else cls()

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset(
            variable
            for term, _ in self.terms
            for variable in (variables_of(term.operands) if isinstance(term, _Call) else [term])
        )

    @cached_property
    def bounds(self) -> tuple[int, int]:
        """No value lies outside these two, ends included."""
        ends = [
            sorted(factor * end for end in (term.bounds if isinstance(term, _Call) else (0, term.size - 1)))
            for term, factor in self.terms
        ]
        return self.offset + sum(low for low, _ in ends), self.offset + sum(high for _, high in ends)

    def factor(self, variable: Variable) -> int | None:
        """How fast this grows with `variable`; None if not linearly."""
        factor = dict(self.terms).get(variable, 0)
        return None if variable in (self - Coordinate.of(variable) * factor).variables else factor

    def at(self, point: Mapping[Variable, Any]) -> Any:
        """The value, given a number or an array for each variable."""
        total: Any = self.offset
        for term, factor in self.terms:
            if isinstance(term, _Call):
                value = reduce(_FUNCTIONS[term.function], (each.at(point) for each in term.operands))
            else:
                value = point[term]
            total = total + factor * value
        return total

    def __add__(self, other: "Coordinate | int") -> "Coordinate":
        other = Coordinate.of(other)
        if not other.terms:
            return Coordinate(self.terms, self.offset + other.offset) if other.offset else self
        factors = dict(self.terms)
        for term, factor in other.terms:
            factors[term] = factors.get(term, 0) + factor
        return Coordinate(frozenset(item for item in factors.items() if item[1]), self.offset + other.offset)

    def __mul__(self, other: "Coordinate | int") -> "Coordinate":
        if isinstance(other, Coordinate):
            if other.terms and self.terms:
                raise ValueError("a product of two coordinates is not affine")
            return other * self.offset if other.terms else self * other.offset
        if other == 1:
            return self
        return Coordinate(frozenset((t, f * other) for t, f in self.terms if other), self.offset * other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> "Coordinate":
        return self * -1

    def __sub__(self, other: "Coordinate | int") -> "Coordinate":
        return self + -other

    def __floordiv__(self, divisor: int) -> "Coordinate":
        whole, rest = self._split(divisor)
        low, high = (end // divisor for end in rest.bounds)
        return whole + (low if low == high else _call("floordiv", [rest, divisor], low, high))

    def __mod__(self, divisor: int) -> "Coordinate":
        _, rest = self._split(divisor)
        low, high = (end // divisor for end in rest.bounds)
        return rest - low * divisor if low == high else _call("mod", [rest, divisor], 0, divisor - 1)

    def _split(self, divisor: int) -> tuple["Coordinate", "Coordinate"]:
        """`whole` and `rest`, such that this is `whole * divisor + rest`."""
        whole = Coordinate(frozenset((t, f // divisor) for t, f in self.terms if f % divisor == 0))
        return whole, self - whole * divisor


ZERO = Coordinate()


def _call(function: str, operands: Iterable[Coordinate | int], low: int, high: int) -> Coordinate:
    return Coordinate(frozenset([(_Call(function, tuple(map(Coordinate.of, operands)), (low, high)), 1)]))


def least(choices: Sequence[Coordinate]) -> Coordinate:
    """The minimum."""
    for choice in choices:
        if all((other - choice).bounds[0] >= 0 for other in choices):
            return choice
    return _call("min", choices, *map(min, zip(*(choice.bounds for choice in choices))))


def greatest(choices: Sequence[Coordinate]) -> Coordinate:
    """The maximum."""
    return -least([-choice for choice in choices])


def variables_of(coordinates: Iterable[Coordinate]) -> frozenset[Variable]:
    return frozenset().union(*(coordinate.variables for coordinate in coordinates))


def sides_of(coordinates: Iterable[Coordinate]) -> frozenset[int]:
    """The sides of a block along which any of the coordinates changes."""
    return frozenset(each.side for each in variables_of(coordinates) if isinstance(each, Lane))


def flatten(coordinates: Iterable[Coordinate], shape: Iterable[int]) -> Coordinate:
    """The position in row-major order."""
    return reduce(lambda total, pair: total * pair[1] + pair[0], zip(coordinates, shape), ZERO)


class Guard(NamedTuple):
    """The condition `0 <= index < limit`."""

    position: Coordinate
    limit: Coordinate

    @property
    def always(self) -> bool:
        return self.position.bounds[0] >= 0 and (self.limit - self.position).bounds[0] > 0


class Frame(NamedTuple):
    """What the rows and the columns of a block stand for."""

    rows: tuple[Lane, ...] = ()
    columns: tuple[Lane, ...] = ()

    def lay(self, side: int, sizes: Iterable[int]) -> tuple["Frame", list[Coordinate]]:
        """This frame with dimensions of these sizes along one side, and the coordinate of each."""
        lanes: list[Lane] = []
        coordinates = []
        for size in sizes:
            lanes += [Lane(side, len(lanes), size)] if size > 1 else []
            coordinates.append(Coordinate.of(lanes[-1]) if size > 1 else ZERO)
        pair = (tuple(lanes), self.columns) if side == ROWS else (self.rows, tuple(lanes))
        return Frame(*pair), coordinates

    def only(self, sides: Iterable[int]) -> "Frame":
        return Frame(*(lanes if side in sides else () for side, lanes in enumerate(self)))

    def length(self, side: int) -> int:
        """In elements, before padding to whole tiles."""
        return math.prod(lane.size for lane in self[side])

    @property
    def extent(self) -> tuple[int, int]:
        """Tiles along each side; 0 for a side with no lanes."""
        rows, columns = (tiles(self.length(side)) if self[side] else 0 for side in SIDES)
        return rows, columns
