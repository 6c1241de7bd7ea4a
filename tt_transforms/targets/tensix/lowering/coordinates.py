"""Symbolic positions: which element of a tensor a lane of a block holds, on each trip of the loops."""

import math
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ....formula.indices import Affine, Atom, Minimum, Quotient, Var, affine
from ..devices import tiles

ROWS, COLUMNS = SIDES = 0, 1
ZERO = affine(0)


class _Static(Var):
    @property
    def size(self) -> int:
        return self.extent.const


class Loop(_Static):
    """A counter over the blocks of a result, or over the steps of a reduction."""


class Lane(_Static):
    """One of the dimensions that are flattened into a block's rows, or into its columns."""

    def __init__(self, side: int, position: int, size: int) -> None:
        super().__init__(f"{('row', 'column')[side]}{position}", size)
        self.side = side


# Equal lanes are one variable, so that two readers of a block ask for it in the same terms.
_lane = cache(Lane)


def evaluate(position: Affine, point: Mapping[Var, Any]) -> Any:
    """The value, given a number or an array for each variable."""

    def of(atom: Atom) -> Any:
        if isinstance(atom, Quotient):
            return evaluate(atom.dividend, point) // atom.divisor
        if isinstance(atom, Minimum):
            return np.minimum(evaluate(atom.left, point), evaluate(atom.right, point))
        assert isinstance(atom, Var)
        return point[atom]

    return sum((factor * of(atom) for atom, factor in position.terms), position.const)


def variables_of(coordinates: Iterable[Affine]) -> frozenset[Var]:
    return frozenset().union(*(coordinate.vars for coordinate in coordinates))


def sides_of(coordinates: Iterable[Affine]) -> frozenset[int]:
    """The sides of a block along which any of the coordinates changes."""
    return frozenset(each.side for each in variables_of(coordinates) if isinstance(each, Lane))


class Guard(NamedTuple):
    """The condition `0 <= index < limit`."""

    position: Affine
    limit: Affine

    @property
    def always(self) -> bool:
        return self.position.low >= 0 and (self.limit - self.position).low > 0


class Frame(NamedTuple):
    """What the rows and the columns of a block stand for."""

    rows: tuple[Lane, ...] = ()
    columns: tuple[Lane, ...] = ()

    def lay(self, side: int, sizes: Iterable[int]) -> tuple["Frame", list[Affine]]:
        """This frame with dimensions of these sizes along one side, and the coordinate of each."""
        lanes: list[Lane] = []
        coordinates = []
        for size in sizes:
            lanes += [_lane(side, len(lanes), size)] if size > 1 else []
            coordinates.append(lanes[-1].index if size > 1 else ZERO)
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
