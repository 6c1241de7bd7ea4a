"""Which element of a tensor each lane of a block holds, and how the host stacks such blocks for a constant.

One description serves plain matrices, transposes, windows, banded matrices and masks.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ....formula.indices import Affine, Var, flatten
from ....program import Value
from ..devices import TILE
from .coordinates import COLUMNS, ROWS, SIDES, Frame, Guard, Loop, evaluate, sides_of, variables_of


@dataclass(frozen=True)
class Table:
    """A small constant tensor, which a kernel brings along. A single number stands for all its elements."""

    shape: tuple[int, ...]
    numbers: tuple[float, ...]

    @classmethod
    def of(cls, array: Any) -> "Table":
        return cls(np.shape(array), tuple(np.asarray(array, np.float64).flat))

    @property
    def array(self) -> np.ndarray:
        return np.resize(np.array(self.numbers, np.float32), self.shape)


@dataclass(frozen=True)
class Layout:
    """Each lane of each block holds `source[indices]`, or `fill` where a guard fails.

    Lanes past the edge of the source, and the spare lanes that pad a block to whole tiles, repeat the nearest
    element, so that they make no NaN of their own. Along a `closed` side, spare lanes hold `fill`.
    """

    source: Value | Table
    indices: tuple[Affine, ...]
    frame: Frame
    guards: tuple[Guard, ...] = ()
    fill: float = 0.0
    closed: frozenset[int] = frozenset()
    role: str = "in"
    """Names the tensor in the kernel's source."""
    data_format: str | None = None
    """By default the kernel's."""
    kept: frozenset[Loop] | None = None
    """After `copy_to_local`, the loops around the copy: within them, each block is read only once."""

    repeats = True
    """Along a side with no lanes, every lane of a tile has the value."""

    @property
    def is_constant(self) -> bool:
        producer = None if isinstance(self.source, Table) else self.source.producer
        return isinstance(self.source, Table) or (producer is not None and producer.name == "arith.constant")

    @cached_property
    def _coordinates(self) -> list[Affine]:
        return [*self.indices, *(end for guard in self.guards for end in guard)]

    @cached_property
    def used(self) -> Frame:
        """The frame without the sides along which nothing changes."""
        return self.frame.only(sides_of(self._coordinates) | self.closed)

    @property
    def block(self) -> tuple[int, int]:
        """The shape of one block, in tiles."""
        rows, columns = self.used.extent
        return rows or 1, columns or 1

    @cached_property
    def loops(self) -> tuple[tuple[Loop, ...], tuple[Loop, ...]]:
        """The loops that pick a block's row in the matrix and those that pick its column, outermost first."""
        sides: dict[Loop, int] = {}
        for each in self._coordinates:
            loops = [variable for variable in each.vars if isinstance(variable, Loop)]
            for loop in sorted(loops, key=lambda loop: (-abs(each.stride(loop) or 0), loop.name)):
                sides.setdefault(loop, COLUMNS if sides_of([each]) == {COLUMNS} else ROWS)
        rows, columns = (tuple(loop for loop in sides if sides[loop] == side) for side in SIDES)
        return rows, columns

    @property
    def shape(self) -> tuple[int, int]:
        """The shape of the matrix, in elements."""
        rows, columns = (
            TILE * size * math.prod(loop.size for loop in loops)
            for size, loops in zip(self.block, self.loops)
        )
        return rows, columns

    @cached_property
    def source_shape(self) -> tuple[int, ...]:
        shape = self.source.shape if isinstance(self.source, Table) else self.source.type.shape
        return tuple(size or 0 for size in shape)

    @cached_property
    def is_plain(self) -> bool:
        """Whether the matrix is the source as it lies in memory, so that nothing needs rearranging."""
        digits: list[Var] = [
            *self.loops[ROWS],
            *self.used.rows,
            *self.loops[COLUMNS],
            *self.used.columns,
        ]
        sizes = [variable.size for variable in digits]
        return (
            math.prod(sizes) == math.prod(self.shape) == math.prod(self.source_shape)
            and all(guard.always for guard in self.guards)
            and flatten(self.indices, self.source_shape) == flatten([each.index for each in digits], sizes)
        )

    def gather(self, array: np.ndarray) -> np.ndarray:
        """The matrix for a value of the source, in f32."""
        array = np.asarray(array, np.float32)
        if self.is_plain:
            return array.reshape(self.shape)
        indices, valid = self._places()
        return np.broadcast_to(np.where(valid, array[indices], np.float32(self.fill)), self.shape)

    def _places(self) -> tuple[tuple[np.ndarray, ...], np.ndarray]:
        """For each element of the matrix, its index in the source and whether it is valid."""
        point: dict[Var, np.ndarray] = {}
        valid = np.ones((1, 1), bool)
        for side in SIDES:
            positions = np.expand_dims(np.arange(self.shape[side]), 1 - side)
            block, lane = np.divmod(positions, self.block[side] * TILE)
            length = self.used.length(side)
            if side in self.closed:
                valid = valid & (lane < length)
            point |= _digits(block, self.loops[side]) | _digits(np.minimum(lane, length - 1), self.used[side])
        for position, limit in self.guards:
            at = evaluate(position, point)
            valid = valid & (at >= 0) & (at < evaluate(limit, point))
        clipped = (
            np.clip(evaluate(index, point), 0, n - 1) for index, n in zip(self.indices, self.source_shape)
        )
        return tuple(clipped), valid

    @property
    def variables(self) -> frozenset[Var]:
        return variables_of(self._coordinates)


def _digits(number: np.ndarray, variables: Sequence[Var]) -> dict[Var, np.ndarray]:
    """The inverse of `flatten`. NumPy's `unravel_index` gives wrong digits for long column vectors."""
    digits = {}
    for variable in reversed(variables):
        number, digits[variable] = np.divmod(number, variable.size)
    return digits
