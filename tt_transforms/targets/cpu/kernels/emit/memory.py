"""Loads and stores of vectors, whatever way their lanes lie in memory."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import memref

from .....formula.expr import Load, Tensor, widened
from .....formula.indices import Affine, Lane, affine, dot, maximum, minimum, strides, within
from .arithmetic import lane as lane_of
from .arithmetic import tree
from .code import Code, describe
from .scratch import LINE, Scratch

K = TypeVar("K")

_SIDE = 4
"""Vectors are transposed four by four, which every ISA does well."""


def stored_as(element: str) -> str:
    return "i8" if element == "i1" else element


@dataclass(frozen=True)
class Buffer:
    """Where the elements of a tensor, or of the part in hand, lie in a flat memref."""

    memref: ir.Value
    size: Affine
    strides: Sequence[int]
    offset: Affine
    ring: tuple[int, int, Affine] | None = None
    """A dimension that wraps around: its number, its length and its first index."""

    def address(self, at: Sequence[Affine]) -> Affine:
        if self.ring:
            d, length, first = self.ring
            at = [*at[:d], (at[d] - first) % length, *at[d + 1 :]]
        return dot([*at, self.offset], [*self.strides, 1])


class Memory:
    def __init__(self, code: Code, buffers: Mapping[Tensor, Buffer]) -> None:
        self.code, self.buffers = code, dict(buffers)
        self.scratch = Scratch(code)

    def allocate(
        self,
        tensor: Tensor,
        shape: Sequence[int],
        corner: Sequence[Affine] = (),
        ring: tuple[int, int] | None = None,
    ) -> None:
        """Keep a part of the tensor in local memory: that shape, from that corner on.

        `ring` gives a dimension that wraps around, and after how many rows.
        """
        array, offset = self.scratch.reserve(math.prod(shape), stored_as(tensor.element), tensor.itemsize)
        steps = strides(shape)
        offset -= sum(
            start * step for d, (start, step) in enumerate(zip(corner, steps)) if not ring or d != ring[0]
        )
        wrap = (*ring, affine(corner[ring[0]].low)) if ring else None
        self.buffers[tensor] = Buffer(array, affine(array.type.shape[0]), steps, offset, wrap)

    def load_masked(self, site: Load, mask: ir.Value, otherwise: ir.Value) -> ir.Value:
        """Read only the lanes that the mask has; the others may lie outside the buffer."""
        code, buffer, lane = self.code, self.buffers[site.tensor], site.lane
        address = buffer.address(site.at)
        if lane and address.stride(lane) == 1 and site.tensor.element == site.element != "i1":
            start = code.index(address.substitute({lane: affine(0)}))
            mask, otherwise = code.splat(mask, lane.size), code.splat(otherwise, lane.size)
            return code.op("vector.maskedload", otherwise.type, buffer.memref, start, mask, otherwise)
        return code.select(mask, self.load(site, may_stray=True), otherwise)

    def load(self, site: Load, may_stray: bool = False) -> ir.Value:
        """A vector, or a scalar if all lanes read one place. With `may_stray`, only the buffer is read."""
        read = functools.partial(self._read, site.tensor, may_stray=may_stray)
        buffer, code = self.buffers[site.tensor], self.code
        address = buffer.address(site.at)
        if site.lane is None or site.lane not in address.vars:
            return self._widened(read(address, None), site.tensor)
        places = _places(address, site.lane)
        offsets = [place - places[0] for place in places]
        if all(o.is_constant for o in offsets) and np.ptp([o.const for o in offsets]) < 4 * len(places):
            low = min(offset.const for offset in offsets)
            value = self._shuffled(read, places[0] + low, [offset.const - low for offset in offsets])
        else:
            scalars = [read(place, None) for place in places]
            value = code.op("vector.from_elements", code.type(describe(scalars[0])[0], len(places)), *scalars)
        return self._widened(value, site.tensor)

    def load_transposed(self, sites: Iterable[Load]) -> dict[Load, list[Load]]:
        """For each load whose lanes lie far apart but next to another's lanes, the four read together."""
        keyed = {site: (site.tensor, self.buffers[site.tensor].address(site.at), site.lane) for site in sites}
        return {site: square for square in _squares(keyed) for site in square}

    def load_square(self, square: Sequence[Load]) -> list[ir.Value]:
        first = square[0]
        assert first.lane is not None
        places = _places(self.buffers[first.tensor].address(first.at), first.lane)
        pieces = [self._read(first.tensor, place, _SIDE) for place in places]
        rows = [tree(self._joined, pieces[start::_SIDE]) for start in range(_SIDE)]
        return [self._widened(each, first.tensor) for each in self._transposed(rows)]

    def store(self, tensor: Tensor, values: Mapping[tuple[Affine, ...], ir.Value], lane: Lane | None) -> None:
        buffer, code = self.buffers[tensor], self.code
        width = lane.size if lane else None
        pending = {
            buffer.address(at): code.splat(self._narrowed(v, tensor), width) for at, v in values.items()
        }
        squares = _squares({address: (tensor, address, lane) for address in pending})
        for square in squares:
            assert lane is not None
            rows = self._transposed([pending[address] for address in square])
            for number, place in enumerate(_places(square[0], lane)):
                start, row = number // _SIDE * _SIDE, rows[number % _SIDE]
                self._write(buffer, place, code.shuffle(row, row, range(start, start + _SIDE)))
        for address, value in pending.items():
            if any(address in square for square in squares):
                continue
            if lane is None or address.stride(lane) == 1:
                self._write(buffer, address.substitute({lane: affine(0)}) if lane else address, value)
            else:
                for number, place in enumerate(_places(address, lane)):
                    self._write(buffer, place, lane_of(code, value, number))

    def prefetch(self, tensor: Tensor, address: Affine) -> None:
        """A hint, which may point anywhere. Hints for one cache line are given once."""
        line = address - address.const % (LINE // tensor.itemsize)
        if ("prefetched", tensor, line) not in self.code.known:
            index = self.code.known["prefetched", tensor, line] = self.code.index(address)
            memref.prefetch(self.buffers[tensor].memref, [index], False, 3, True)

    def _read(self, tensor: Tensor, address: Affine, width: int | None, may_stray: bool = False) -> ir.Value:
        return self.code.once(
            (tensor, address, width), lambda: self._fetch(tensor, address, width, may_stray)
        )

    def _fetch(self, tensor: Tensor, address: Affine, width: int | None, may_stray: bool) -> ir.Value:
        buffer, code = self.buffers[tensor], self.code
        result = code.type(stored_as(tensor.element), width)
        may_stray = may_stray and (address.low < 0 or (buffer.size - address - (width or 1)).low < 0)
        if width is None:
            address = maximum(minimum(address, buffer.size - 1), 0) if may_stray else address
            return code.op("memref.load", result, buffer.memref, code.index(address))
        if not may_stray:
            return code.op("vector.load", result, buffer.memref, code.index(address))
        lane = Lane("lane", width)
        mask = code.splat(code.mask(within([address + lane.index], [buffer.size]), lane), width)
        blank = code.constant(0, stored_as(tensor.element), width)
        return code.op("vector.maskedload", result, buffer.memref, code.index(address), mask, blank)

    def _write(self, buffer: Buffer, address: Affine, value: ir.Value) -> None:
        name = "memref.store" if describe(value)[1] is None else "vector.store"
        ir.Operation.create(name, [], [value, buffer.memref, self.code.index(address)])

    def _shuffled(
        self, read: Callable[[Affine, int | None], ir.Value], start: Affine, offsets: Sequence[int]
    ) -> ir.Value:
        """Lanes that lie close together: whole vectors are loaded, and the lanes picked from them."""
        span, count = max(offsets) + 1, len(offsets)
        if span == 1:
            return read(start, None)
        width = min(span, count)
        result = read(start, width)
        if list(offsets) != list(range(count)):
            result = self.code.shuffle(result, result, [min(offset, width - 1) for offset in offsets])
        for first in range(width, span, width):
            shifted = min(first, span - width)
            picks = [count + o - shifted if first <= o < first + width else n for n, o in enumerate(offsets)]
            result = self.code.shuffle(result, read(start + shifted, width), picks)
        return result

    def _joined(self, first: ir.Value, second: ir.Value) -> ir.Value:
        return self.code.shuffle(first, second, range(2 * (describe(first)[1] or 0)))

    def _transposed(self, rows: Sequence[ir.Value]) -> list[ir.Value]:
        """Transpose each 4x4 square of four vectors."""
        width = describe(rows[0])[1] or 0

        def mixed(first: ir.Value, second: ir.Value, *picks: int) -> ir.Value:
            mask = [start + pick % 4 + width * (pick // 4) for start in range(0, width, 4) for pick in picks]
            return self.code.shuffle(first, second, mask)

        pairs = [[mixed(*rows[n : n + 2], h, h + 4, h + 1, h + 5) for n in (0, 2)] for h in (0, 2)]
        return [mixed(low, high, h, h + 1, h + 4, h + 5) for low, high in pairs for h in (0, 2)]

    def _widened(self, value: ir.Value, tensor: Tensor) -> ir.Value:
        return self._converted(value, widened(tensor.element), "arith.extf", "arith.trunci")

    def _narrowed(self, value: ir.Value, tensor: Tensor) -> ir.Value:
        return self._converted(value, stored_as(tensor.element), "arith.truncf", "arith.extui")

    def _converted(self, value: ir.Value, element: str, of_floats: str, of_integers: str) -> ir.Value:
        own, width = describe(value)
        name = of_floats if "f" in own else of_integers
        return value if own == element else self.code.op(name, self.code.type(element, width), value)


def _places(address: Affine, lane: Lane) -> list[Affine]:
    return [address.substitute({lane: affine(number)}) for number in range(lane.size)]


def _squares(accesses: Mapping[K, tuple[Tensor, Affine, Lane | None]]) -> list[list[K]]:
    """Fours of accesses at consecutive addresses, among those whose lanes lie far apart."""
    runs: dict[object, dict[int, K]] = defaultdict(dict)
    for key, (tensor, address, lane) in accesses.items():
        if lane and lane.size in (4, 8, 16, 32) and abs(address.stride(lane) or 0) >= _SIDE:
            runs[tensor, address.terms][address.const] = key
    squares = []
    for run in runs.values():
        done: set[int] = set()
        for offset in sorted(run):
            starts = (s for s in range(offset, offset - _SIDE, -1) if all(s + n in run for n in range(_SIDE)))
            if offset not in done and (start := next(starts, None)) is not None:
                done.update(range(start, start + _SIDE))
                squares.append([run[start + n] for n in range(_SIDE)])
    return squares
