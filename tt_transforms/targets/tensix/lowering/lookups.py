"""Rows that an op picks from a table by indices that are only known at run time, such as an embedding's.

TT-Lang cannot address by data. So ttnn picks the rows first, and the kernel reads them like any tensor.
"""

from dataclasses import dataclass

import numpy as np

from ....program import Type, Value
from ..devices import TILE, tiles
from .blocks import Unsupported

MOST_SLICES = 32
"""Rows that are worth cutting one by one from a tensor on the device."""

_SHORTEST_ROW = TILE // 2
_BF16_BITS = np.uint32(0xFFFF0000)


@dataclass(frozen=True)
class Rows:
    """A constant table as `ttnn.embedding` takes it: untiled, and in bf16.

    So an f32 table is three of bf16, one below another, which add up to it exactly.
    """

    table: Value
    axis: int

    @property
    def parts(self) -> int:
        return 1 if self.table.type.element in ("bf16", "i1") else 3

    @property
    def count(self) -> int:
        return self.table.type.shape[self.axis] or 0

    @property
    def length(self) -> int:
        return self.table.type.size // self.count

    @property
    def shape(self) -> tuple[int, int]:
        return tiles(self.parts * self.count) * TILE, tiles(self.length) * TILE

    def gather(self, array: np.ndarray) -> np.ndarray:
        rest, parts = np.moveaxis(array, self.axis, 0).reshape(self.count, -1), []
        for _ in range(self.parts):
            parts.append((np.ascontiguousarray(rest).view(np.uint32) & _BF16_BITS).view(np.float32))
            rest = np.subtract(rest, parts[-1], out=np.zeros_like(rest), where=np.isfinite(rest))
        stacked = np.concatenate(parts)
        return np.pad(stacked, [(0, new - old) for new, old in zip(self.shape, stacked.shape)], "edge")


class Lookup(Value):
    """`numpy.take(table, ids, axis)`, with the axes of `ids` first. Before them come any parts of `rows`."""

    def __init__(self, table: Value, ids: Value, axis: int) -> None:
        super().__init__(table.ir, None, 0)
        self.table, self.ids, self.axis = table, ids, axis
        maker, others = table.producer, [n for d, n in enumerate(table.type.shape) if d != axis]
        if not all(each.type.is_static and each.type.size for each in (table, ids)):
            raise Unsupported("Tensix kernels need static shapes with at least one element")
        self.rows = Rows(table, axis) if maker and maker.name == "arith.constant" else None
        if self.rows and self.rows.length < _SHORTEST_ROW:
            raise Unsupported(f"it looks up rows of fewer than {_SHORTEST_ROW} elements")
        if maker.name == "hal.tensor.import" if maker else table in table.users[0].function.arguments:
            raise Unsupported("its table is an argument, so the host sends only the rows that it looks up")
        if not self.rows and ids.type.size > MOST_SLICES:
            raise Unsupported(f"it looks up more than {MOST_SLICES} rows of a table that is no constant")
        self.parts = self.rows.parts if self.rows else 1
        element = "bf16" if self.rows else table.type.element
        self.type = Type((self.parts, *ids.type.shape, *others), element)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Lookup) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    @property
    def _key(self) -> tuple[Value, Value, int]:
        return self.table, self.ids, self.axis
