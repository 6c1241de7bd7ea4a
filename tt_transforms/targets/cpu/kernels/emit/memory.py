"""Loads and stores of vectors, whatever way their lanes lie in memory."""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import memref

from .....formula.definition import Layout
from .....formula.expr import Array, Gather, Load, widened
from .....formula.footprints import Span
from .....formula.indices import Affine, Lane, Values, affine, dot, maximum, minimum, strides, within
from .....program.types import DTYPES
from ..checking import padded
from .arithmetic import lane as lane_of
from .arithmetic import tree
from .code import Code, describe
from .scratch import LINE, Scratch

K = TypeVar("K")

_ONLY = affine(0)
_SIDE = 4
"""Vectors are transposed four by four, which every ISA does well."""


def stored_as(element: str) -> str:
    return "i8" if element == "i1" else element


@dataclass(frozen=True)
class Buffer:
    """Where the elements of an array, or of the part in hand, lie in a flat memref."""

    memref: ir.Value
    element: str
    size: Affine
    strides: Sequence[Affine]
    offset: Affine
    ring: tuple[int, int, Affine] | None = None
    """A dimension that wraps around: its number, its length and its first index."""

    def address(self, at: Sequence[Affine]) -> Affine:
        if self.ring:
            d, length, first = self.ring
            at = [*at[:d], (at[d] - first) % length, *at[d + 1 :]]
        return dot([*at, self.offset], [*self.strides, 1])


class Memory:
    def __init__(self, code: Code, buffers: Mapping[Array, Buffer]) -> None:
        self.code, self.buffers = code, dict(buffers)
        self.scratch = Scratch(code)

    def allocate(
        self,
        array: Array,
        spans: Sequence[Span],
        ring: int | None,
        *,
        stays_narrow: bool = False,
        copy: Affine = _ONLY,
    ) -> None:
        """Keep a part of the array in local memory, half-width floats as f32 unless it `stays_narrow`.

        `ring` is a dimension that wraps. If there are several copies of the buffer, `copy` numbers them.
        """
        element = stored_as(array.element if stays_narrow else widened(array.element))
        itemsize = DTYPES[element].itemsize
        shape = padded([span.size for span in spans], itemsize)
        flat, offset = self.scratch.reserve(math.prod(shape) * (copy.high + 1), element, itemsize)
        offset += copy * math.prod(shape)
        steps = strides(shape)
        offset -= sum(
            (span.start * step for d, (span, step) in enumerate(zip(spans, steps)) if d != ring), affine(0)
        )
        wrap = None if ring is None else (ring, spans[ring].size, affine(spans[ring].start.low))
        self.buffers[array] = Buffer(flat, element, affine(flat.type.shape[0]), steps, offset, wrap)

    def views(self, trip: Values) -> dict[Array, Layout]:
        """For each buffer that moves from trip to trip, an array that is that buffer on one trip."""
        views = {}
        for array, buffer in list(self.buffers.items()):
            if not buffer.offset.vars.isdisjoint(trip):
                views[array] = Layout(array, [[d] for d in range(len(array.shape))])
                self.buffers[views[array].array] = replace(buffer, offset=buffer.offset.substitute(trip))
        return views

    def gather(self, site: Gather, offset: ir.Value) -> ir.Value:
        """Whatever the offset is, only the buffer is read."""
        code, buffer, lane, width = self.code, self.buffers[site.array], site.lane, describe(offset)[1]
        address = buffer.address(site.at)

        def moved(place: Affine, by: ir.Value) -> Affine:
            near = code.same("arith.minui", by, code.index(buffer.size))
            return place + code.named(near, 0, buffer.size.high)

        if lane is None or (width is None and address.stride(lane) in (0, 1)):
            start = moved(address.substitute({lane: affine(0)}) if lane else address, offset)
            count = lane.size if lane and lane in address.vars else None
            return self._widened(self._fetch(site.array, start, count, True), site.array)
        offsets = [lane_of(code, offset, n) if width else offset for n in range(lane.size)]
        scalars = [
            self._fetch(site.array, moved(*each), None, True) for each in zip(_places(address, lane), offsets)
        ]
        whole = code.op("vector.from_elements", code.type(buffer.element, lane.size), *scalars)
        return self._widened(whole, site.array)

    def load_masked(self, site: Load, mask: ir.Value, otherwise: ir.Value) -> ir.Value:
        """Read only the lanes that the mask has; the others may lie outside the buffer."""
        code, buffer, lane = self.code, self.buffers[site.array], site.lane
        address = buffer.address(site.at)
        if lane and address.stride(lane) == 1 and buffer.element == site.element:
            start = self._near(buffer, address.substitute({lane: affine(0)}), lane.size)
            mask, otherwise = code.splat(mask, lane.size), code.splat(otherwise, lane.size)
            return code.op("vector.maskedload", otherwise.type, buffer.memref, start, mask, otherwise)
        return code.select(mask, self.load(site, may_stray=True), otherwise)

    def load(self, site: Load, may_stray: bool = False) -> ir.Value:
        """A vector, or a scalar if all lanes read one place. With `may_stray`, only the buffer is read."""
        read = functools.partial(self.read, site.array, may_stray=may_stray)
        buffer, code = self.buffers[site.array], self.code
        address = buffer.address(site.at)
        if site.lane is None or site.lane not in address.vars:
            return self._widened(read(address, None), site.array)
        places = _places(address, site.lane)
        offsets = [place - places[0] for place in places]
        if all(o.is_constant for o in offsets) and np.ptp([o.const for o in offsets]) < 4 * len(places):
            low = min(offset.const for offset in offsets)
            picks = [offset.const - low for offset in offsets]
            start = _of_whole_vector(buffer, places[0] + low, max(picks) + 1, len(picks))
            if start is None:
                value = self._shuffled(read, places[0] + low, picks)
            else:
                whole, skipped = read(start, len(picks)), (places[0] + low - start).const
                value = code.shuffle(whole, whole, [skipped + pick for pick in picks])
        else:
            scalars = [read(place, None) for place in places]
            value = code.op("vector.from_elements", code.type(describe(scalars[0])[0], len(places)), *scalars)
        return self._widened(value, site.array)

    def load_between(self, site: Load, before: int, after: int) -> ir.Value:
        """A vector from the lanes of two others, which start so many elements before and after it."""
        assert site.lane is not None
        code, width = self.code, site.lane.size
        start = self.buffers[site.array].address(site.at).substitute({site.lane: affine(0)})
        first, last = (self.read(site.array, each, width) for each in (start - before, start + after))
        # Turned so that it goes on where the first ends, each tap is one shift by a constant.
        picks = [(lane - before - after) % width for lane in range(width)]
        rest = code.once(("turned", last, before + after), lambda: code.shuffle(last, last, picks))
        return self._widened(code.shuffle(first, rest, range(before, before + width)), site.array)

    def covered(self, sites: Iterable[Load]) -> dict[Load, tuple[int, int]]:
        """The loads that are better made by `load_between`.

        A vector as wide as a cache line nearly always straddles two, and then costs more than a shuffle.
        """
        runs: dict[tuple[Array, object, int], dict[int, Load]] = defaultdict(dict)
        for site in sites:
            buffer, lane = self.buffers[site.array], site.lane
            address, itemsize = buffer.address(site.at), DTYPES[buffer.element].itemsize
            if lane and address.stride(lane) == 1 and lane.size * itemsize == LINE and itemsize >= 4:
                runs[site.array, address.terms, lane.size][address.const] = site
        found: dict[Load, tuple[int, int]] = {}
        for (_, _, width), run in runs.items():
            left = sorted(run)
            while left:
                near = [each for each in left if each - left[0] <= width]
                found |= {run[each]: (each - near[0], near[-1] - each) for each in near[1:-1]}
                left = left[max(len(near) - 1, 1) :]
        return found

    def load_transposed(self, sites: Iterable[Load]) -> dict[Load, list[Load]]:
        """For each load whose lanes lie far apart but next to another's lanes, the four read together."""
        keyed = {site: (site.array, self.buffers[site.array].address(site.at), site.lane) for site in sites}
        return {site: square for square in _squares(keyed) for site in square}

    def load_square(self, square: Sequence[Load]) -> list[ir.Value]:
        first = square[0]
        assert first.lane is not None
        places = _places(self.buffers[first.array].address(first.at), first.lane)
        pieces = [self.read(first.array, place, _SIDE) for place in places]
        rows = [tree(self._joined, pieces[start::_SIDE]) for start in range(_SIDE)]
        return [self._widened(each, first.array) for each in self._transposed(rows)]

    def store(self, array: Array, values: Mapping[tuple[Affine, ...], ir.Value], lane: Lane | None) -> None:
        buffer, code = self.buffers[array], self.code
        width = lane.size if lane else None
        pending = {
            buffer.address(at): code.splat(self._narrowed(v, array), width) for at, v in values.items()
        }
        for run in _interleaved(pending, lane) if lane else ():
            assert lane is not None
            self._write_interleaved(buffer, run[0], [pending.pop(address) for address in run], lane)
        squares = _squares({address: (array, address, lane) for address in pending})
        turned = [
            (square[0], self._transposed([pending[address] for address in square])) for square in squares
        ]
        # A lane's pieces go out together, or lanes a page apart would evict each other's cache lines.
        for number, (first, rows) in itertools.product(range(width or 0), turned):
            assert lane is not None
            start, row = number // _SIDE * _SIDE, rows[number % _SIDE]
            piece = code.shuffle(row, row, range(start, start + _SIDE))
            self._write(buffer, first.substitute({lane: affine(number)}), piece)
        for address, value in pending.items():
            if any(address in square for square in squares):
                continue
            if lane is None or address.stride(lane) == 1:
                self._write(buffer, address.substitute({lane: affine(0)}) if lane else address, value)
            else:
                for number, place in enumerate(_places(address, lane)):
                    self._write(buffer, place, lane_of(code, value, number))

    def store_where(
        self,
        array: Array,
        values: Mapping[tuple[Affine, ...], ir.Value],
        lane: Lane | None,
        conditions: Mapping[tuple[Affine, ...], Sequence[Affine]],
    ) -> None:
        """Vectors whose lanes all have the same conditions are stored together, so they can be transposed."""
        groups: dict[tuple[Affine, ...], dict[tuple[Affine, ...], ir.Value]] = defaultdict(dict)
        for at, value in values.items():
            groups[tuple(conditions[at])][at] = value
        for needed, group in groups.items():
            with self.code.when([each for each in needed if lane not in each.vars]):
                if lane and (varying := [each for each in needed if lane in each.vars]):
                    for at, value in group.items():
                        self._store_masked(array, at, value, lane, varying)
                else:
                    self.store(array, group, lane)

    def _store_masked(
        self, array: Array, at: Sequence[Affine], value: ir.Value, lane: Lane, conditions: Sequence[Affine]
    ) -> None:
        """Store only the lanes where each condition is at least 0."""
        buffer, code = self.buffers[array], self.code
        address, value = buffer.address(at), code.splat(self._narrowed(value, array), lane.size)
        if address.stride(lane) == 1:
            start, mask = code.index(address.substitute({lane: affine(0)})), code.mask(conditions, lane)
            ir.Operation.create("vector.maskedstore", [], [buffer.memref, start, mask, value])
            return
        for number, place in enumerate(_places(address, lane)):
            with code.when([condition.substitute({lane: affine(number)}) for condition in conditions]):
                self._write(buffer, place, lane_of(code, value, number))

    def prefetch(self, array: Array, address: Affine) -> None:
        """A hint, which may point anywhere. Hints for one cache line are given once."""
        line = address - address.const % (LINE // array.itemsize)
        if ("prefetched", array, line) not in self.code.known:
            index = self.code.known["prefetched", array, line] = self.code.index(address)
            memref.prefetch(self.buffers[array].memref, [index], False, 3, True)

    def read(self, array: Array, address: Affine, width: int | None, may_stray: bool = False) -> ir.Value:
        return self.code.once((array, address, width), lambda: self._fetch(array, address, width, may_stray))

    def _fetch(self, array: Array, address: Affine, width: int | None, may_stray: bool) -> ir.Value:
        buffer, code = self.buffers[array], self.code
        result = code.type(buffer.element, width)
        may_stray = may_stray and (
            address.low < 0 or not (buffer.size - address - (width or 1)).is_nonnegative
        )
        if width is None:
            address = maximum(minimum(address, buffer.size - 1), 0) if may_stray else address
            return code.op("memref.load", result, buffer.memref, code.index(address))
        if not may_stray:
            return code.op("vector.load", result, buffer.memref, code.index(address))
        lane = Lane("lane", width)
        mask = code.splat(code.mask(within([address + lane.index], [buffer.size]), lane), width)
        blank = code.constant(0, buffer.element, width)
        return code.op(
            "vector.maskedload", result, buffer.memref, self._near(buffer, address, width), mask, blank
        )

    def _near(self, buffer: Buffer, address: Affine, width: int) -> ir.Value:
        """The address of a masked load, or 0 if all of it is outside the buffer.

        A load from a page that is not mapped takes hundreds of cycles, even if its mask is empty.
        """
        code = self.code
        if address.low > -width and (buffer.size - 1 - address).is_nonnegative:
            return code.index(address)
        is_near = code.compare("ult", code.index(address + width - 1), code.index(buffer.size + width - 1))
        return code.same("arith.select", is_near, code.index(address), code.index(0))

    def _write(self, buffer: Buffer, address: Affine, value: ir.Value) -> None:
        name = "memref.store" if describe(value)[1] is None else "vector.store"
        ir.Operation.create(name, [], [value, buffer.memref, self.code.index(address)])

    def _write_interleaved(self, buffer: Buffer, start: Affine, rows: Sequence[ir.Value], lane: Lane) -> None:
        """The first lane of each vector, then the second of each, and so on."""
        count, code = len(rows), self.code
        whole = tree(self._joined, [*rows, rows[-1]] if count == 3 else rows)
        picks = [row * lane.size + number for number in range(lane.size) for row in range(count)]
        self._write(buffer, start.substitute({lane: affine(0)}), code.shuffle(whole, whole, picks))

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

    def _widened(self, value: ir.Value, array: Array) -> ir.Value:
        return self._converted(value, widened(array.element), "arith.extf", "arith.trunci")

    def _narrowed(self, value: ir.Value, array: Array) -> ir.Value:
        return self._converted(value, self.buffers[array].element, "arith.truncf", "arith.extui")

    def _converted(self, value: ir.Value, element: str, of_floats: str, of_integers: str) -> ir.Value:
        own, width = describe(value)
        name = of_floats if "f" in own else of_integers
        return value if own == element else self.code.op(name, self.code.type(element, width), value)


def _places(address: Affine, lane: Lane) -> list[Affine]:
    return [address.substitute({lane: affine(number)}) for number in range(lane.size)]


def _of_whole_vector(buffer: Buffer, start: Affine, span: int, lanes: int) -> Affine | None:
    """Where a whole vector starts that holds a span of an odd length, which would be loaded in pieces."""
    if span >= lanes or span.bit_count() == 1:
        return None
    start -= start.const % (lanes - span + 1)
    return start if start.is_nonnegative and (buffer.size - start - lanes).is_nonnegative else None


def _interleaved(addresses: Collection[Affine], lane: Lane) -> list[list[Affine]]:
    """Twos, threes and fours of vectors whose lanes, taken in turn, fill a run of memory."""
    runs, left = [], set(addresses)
    for start in sorted(addresses, key=lambda each: each.const):
        run = [start + n for n in range(min(start.stride(lane) or 0, _SIDE + 1))]
        if 1 < len(run) <= _SIDE and left.issuperset(run):
            left.difference_update(run)
            runs.append(run)
    return runs


def _squares(accesses: Mapping[K, tuple[Array, Affine, Lane | None]]) -> list[list[K]]:
    """Fours of accesses at consecutive addresses, among those whose lanes lie far apart."""
    runs: dict[object, dict[int, K]] = defaultdict(dict)
    for key, (array, address, lane) in accesses.items():
        if lane and lane.size in (4, 8, 16, 32) and abs(address.stride(lane) or 0) >= _SIDE:
            runs[array, address.terms][address.const] = key
    squares = []
    for run in runs.values():
        done: set[int] = set()
        for offset in sorted(run):
            starts = (s for s in range(offset, offset - _SIDE, -1) if all(s + n in run for n in range(_SIDE)))
            if offset not in done and (start := next(starts, None)) is not None:
                done.update(range(start, start + _SIDE))
                squares.append([run[start + n] for n in range(_SIDE)])
    return squares
