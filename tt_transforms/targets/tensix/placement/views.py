"""Tensors rearranged by ttnn's layout ops, as trees that simplify as they are built.

The same tree runs on the host through NumPy, and on the device through the ttnn functions of the same names.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ..devices import TILE, TILE_BYTES, tiles

Shape = tuple[int, ...]

MOVING = ("window", "insert", "take", "put", "lookup")


@dataclass(frozen=True)
class View:
    """`op(*inputs, *arguments)`.

    A "leaf" stands for its one argument, and a "fill" for a tensor full of it. "extend" is a pad whose value
    does not matter: the host repeats the edge, which makes no NaN of its own. The ops in MOVING have offsets
    or indices that are only known at run time; `resolve` turns them into ops of ttnn.
    """

    op: str
    inputs: tuple["View", ...]
    arguments: tuple[Any, ...]
    shape: Shape

    def reshape(self, shape: Sequence[int]) -> "View":
        source, shape = self.inputs[0] if self.op == "reshape" else self, tuple(shape)
        if source.op == "fill":
            return fill(source.arguments[0], shape)
        return source if shape == source.shape else View("reshape", (source,), (shape,), shape)

    def permute(self, order: Sequence[int]) -> "View":
        if self.op == "permute":
            return self.inputs[0].permute([self.arguments[0][d] for d in order])
        shape, wide = tuple(self.shape[d] for d in order), [d for d in order if self.shape[d] > 1]
        if wide == sorted(wide):
            return self.reshape(shape)
        if len(wide) < len(order):  # ttnn pads each of the last two sizes to 32, even a 1
            kept = sorted(wide)
            squeezed = self.reshape([self.shape[d] for d in kept])
            return squeezed.permute([kept.index(d) for d in wide]).reshape(shape)
        return View("permute", (self,), (tuple(order),), shape)

    def slice(self, starts: Sequence[int], sizes: Sequence[int]) -> "View":
        starts, sizes = tuple(starts), tuple(sizes)
        if sizes == self.shape:
            return self
        if self.op == "fill":
            return fill(self.arguments[0], sizes)
        if self.op == "slice":
            return self.inputs[0].slice([a + b for a, b in zip(starts, self.arguments[0])], sizes)
        if self.op == "concat":
            (axis,), pieces, first = self.arguments, [], starts[self.arguments[0]]
            for piece in self.inputs:
                low, high = max(first, 0), min(first + sizes[axis], piece.shape[axis])
                if low < high:
                    pieces.append(piece.slice(_put(starts, axis, low), _put(sizes, axis, high - low)))
                first -= piece.shape[axis]
            return concat(pieces, axis)
        return View("slice", (self,), (starts, tuple(a + b for a, b in zip(starts, sizes))), sizes)

    def crop(self, shape: Sequence[int]) -> "View":
        return self.slice([0] * len(shape), shape)

    def pad(self, shape: Sequence[int], *, zeros: bool = True) -> "View":
        """Grow to `shape`, at the high end of each dimension."""
        op, shape = "pad" if zeros else "extend", tuple(shape)
        if shape == self.shape:
            return self
        if (
            not zeros
            and self.op == "slice"
            and (self.inputs[0].op, self.inputs[0].shape) == ("lookup", shape)
        ):
            return self.inputs[0]  # whose spare lanes repeat the edge already
        source = self.inputs[0] if self.op == op else self
        return View(op, (source,), (tuple((0, new - old) for new, old in zip(shape, source.shape)),), shape)

    def typecast(self, data_format: str) -> "View":
        return View("typecast", (self,), (data_format,), self.shape)

    def window(self, starts: Sequence[Any], sizes: Sequence[int]) -> "View":
        if all(isinstance(start, int) for start in starts):
            return self.slice(starts, sizes)
        return View("window", (self,), tuple(starts), tuple(sizes))

    def insert(self, part: "View", starts: Sequence[Any]) -> "View":
        """This tensor with `part` written over it."""
        if not all(isinstance(start, int) for start in starts):
            return View("insert", (self, part), tuple(starts), self.shape)
        axis = next((d for d, size in enumerate(part.shape) if size != self.shape[d]), None)
        if axis is None:
            return part
        cuts = 0, starts[axis], starts[axis] + part.shape[axis], self.shape[axis]
        origin = (0,) * len(self.shape)
        pieces = {
            n: self.slice(_put(origin, axis, low), _put(self.shape, axis, high - low))
            for n, (low, high) in enumerate(zip(cuts, cuts[1:]))  # noqa: RUF007
            if low < high
        }
        pieces[1] = pieces[1].insert(part, _put(starts, axis, 0))
        return concat(list(pieces.values()), axis)

    def take(self, ids: Any, count: int) -> "View":
        """So many rows, along the first axis."""
        return View("take", (self,), (ids,), (count, *self.shape[1:]))

    def put(self, rows: "View", places: Any, is_written: Any) -> "View":
        """This tensor with `rows[n]` at the leading indices `places[n]`, for each n that `is_written`."""
        return View("put", (self, rows), (places, is_written), self.shape)

    def lookup(self, ids: Any, count: int, parts: int, pitch: int) -> "View":
        """From an untiled table, so many rows of each of its parts, which start `pitch` rows apart."""
        return View("lookup", (self,), (ids, pitch), (parts, tiles(count) * TILE, self.shape[1]))

    def rebuilt(self, change: Callable[["View"], "View | None"]) -> "View":
        """The tree with each node, from the leaves up, replaced by what `change` gives, if anything."""
        view = View(self.op, tuple(each.rebuilt(change) for each in self.inputs), self.arguments, self.shape)
        return change(view) or view

    def resolve(self, given: Mapping[Any, Any] | None) -> "View":
        """The tree for these values of the offsets, or likely ones. Each part is clamped to lie inside."""
        return self.rebuilt(lambda view: _resolved(view, given) if view.op in MOVING else None)

    def undo(self, result: "View") -> "View":
        """Given a value of this chain of reshapes, permutes and pads, the value of its leaf."""
        if self.op == "leaf":
            return result
        (source,) = self.inputs
        if self.op == "permute":
            return source.undo(result.permute(np.argsort(self.arguments[0]).tolist()))
        return source.undo((result.reshape if self.op == "reshape" else result.crop)(source.shape))

    def walk(self) -> Iterator["View"]:
        for each in self.inputs:
            yield from each.walk()
        yield self

    @property
    def leaves(self) -> list[Any]:
        return list(dict.fromkeys(each.arguments[0] for each in self.walk() if each.op == "leaf"))

    @property
    def offsets(self) -> list[Any]:
        """Those that are only known at run time."""
        moving = (each.arguments for each in self.walk() if each.op in MOVING)
        return [start for starts in moving for start in starts if not isinstance(start, int | None)]

    def evaluate(self, array_of: Callable[[Any], np.ndarray]) -> np.ndarray:
        """With NumPy. Formats are the caller's to round to."""
        if self.op == "leaf":
            return array_of(self.arguments[0])
        arrays = [each.evaluate(array_of) for each in self.inputs]
        match self.op:
            case "reshape":
                return arrays[0].reshape(self.shape)
            case "permute":
                return arrays[0].transpose(*self.arguments)
            case "slice":
                return arrays[0][tuple(map(slice, *self.arguments))]
            case "pad" | "extend":
                return np.pad(arrays[0], self.arguments[0], "constant" if self.op == "pad" else "edge")
            case "concat":
                return np.concatenate(arrays, *self.arguments)
            case "embedding":
                return arrays[0][np.array(self.arguments[0])]
            case "fill":
                return np.full(self.shape, self.arguments[0], np.float32)
        return arrays[0]

    def passes(self, data_format: str) -> list[int]:
        """For each ttnn op that moves data, the bytes that it reads and writes, in whole tiles."""
        return [
            sum(map(_tile_count, ((each,) if each.op in ("slice", "embedding") else each.inputs) + (each,)))
            * TILE_BYTES[data_format]
            for each in dict.fromkeys(self.walk())
            if each.inputs and not (each.op == "reshape" and _shares_tiles(each.inputs[0].shape, each.shape))
        ]


def leaf(what: Any, shape: Sequence[int]) -> View:
    return View("leaf", (), (what,), tuple(shape))


def fill(number: float, shape: Sequence[int]) -> View:
    return View("fill", (), (number,), tuple(shape))


def concat(pieces: Sequence[View], axis: int) -> View:
    flat = [
        part
        for piece in pieces
        for part in (piece.inputs if (piece.op, piece.arguments) == ("concat", (axis,)) else [piece])
    ]
    shape = _put(flat[0].shape, axis, sum(piece.shape[axis] for piece in flat))
    return flat[0] if len(flat) == 1 else View("concat", tuple(flat), (axis,), shape)


def _resolved(view: View, given: Mapping[Any, Any] | None) -> View:
    whole, first = view.inputs[0], view.arguments[0]
    if view.op == "take":
        ids = np.arange(view.shape[0])[::-1] if given is None else given[first].ravel()
        return _runs([(whole, row) for row in np.clip(ids, 0, whole.shape[0] - 1).tolist()])
    if view.op == "lookup":
        (parts, count, _), pitch = view.shape, view.arguments[1]
        ids = np.zeros(1) if given is None else given[first].ravel()
        ids = np.pad(np.clip(ids.astype(np.int64), 0, pitch - 1), (0, count - len(ids)), "edge")
        each = tuple(tuple((ids + part * pitch).tolist()) for part in range(parts))
        return View("embedding", (whole,), (each,), view.shape)
    if view.op == "put":
        rows, leading = view.inputs[1], whole.shape[: len(whole.shape) + 1 - len(view.inputs[1].shape)]
        if given is None:
            places = np.transpose(np.unravel_index(np.arange(rows.shape[0]) % math.prod(leading), leading))
            return _written(whole, rows, places, np.ones(len(places), bool))
        places = given[first].reshape(rows.shape[0], -1).astype(np.int64)
        is_inside = ((places >= 0) & (places < leading)).all(1)
        return _written(whole, rows, places, is_inside & np.ravel(given.get(view.arguments[1], True)))
    sizes = (view if view.op == "window" else view.inputs[1]).shape
    starts = [
        min(max(start if isinstance(start, int) else 1 if given is None else given[start], 0), most - size)
        for start, most, size in zip(view.arguments, whole.shape, sizes)
    ]
    return whole.slice(starts, sizes) if view.op == "window" else whole.insert(view.inputs[1], starts)


def _written(whole: View, rows: View, places: np.ndarray, is_written: np.ndarray) -> View:
    """Of two rows for one place, the later counts. The places of a cache's new tokens make one box."""
    rest, corner, box = rows.shape[1:], places.min(0), (np.ptp(places, axis=0) + 1).tolist()
    is_box = is_written.all() and math.prod(box) == len(places)
    if is_box and np.array_equal(places - corner, np.argwhere(np.ones(box))):
        return whole.insert(rows.reshape([*box, *rest]), [*corner.tolist(), *[0] * len(rest)])
    flat = whole.reshape([math.prod(whole.shape[: len(box)]), *rest])
    sources = [(flat, row) for row in range(flat.shape[0])]
    for n in np.flatnonzero(is_written).tolist():
        sources[np.ravel_multi_index(places[n], whole.shape[: len(box)])] = rows, n
    return _runs(sources).reshape(whole.shape)


def _runs(rows: Sequence[tuple[View, int]]) -> View:
    """Rows of some tensors, one below another. Neighbours are cut out together."""
    pieces = []
    for _, run in groupby(enumerate(rows), lambda each: (id(each[1][0]), each[1][1] - each[0])):
        (_, (source, start)), *others = run
        origin = (0,) * len(source.shape)
        pieces.append(source.slice(_put(origin, 0, start), _put(source.shape, 0, 1 + len(others))))
    return concat(pieces, 0)


def _put(numbers: Sequence[int], axis: int, number: int) -> Shape:
    return (*numbers[:axis], number, *numbers[axis + 1 :])


def _tile_count(view: View) -> int:
    *planes, rows, columns = 1, 1, *view.shape
    return math.prod(planes) * tiles(rows) * tiles(columns)


def _shares_tiles(before: Shape, after: Shape) -> bool:
    """Whether a reshape leaves each element in its tile, so that ttnn only relabels the tensor."""
    (rows, columns), (new_rows, new_columns) = ((1, 1, *shape)[-2:] for shape in (before, after))
    return columns == new_columns and (rows == new_rows or not (rows % 32 or new_rows % 32))
