"""Tensors rearranged by ttnn's layout ops, as trees that simplify as they are built.

The same tree runs on the host through NumPy, and on the device through the ttnn functions of the same names.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..devices import TILE_BYTES, tiles

Shape = tuple[int, ...]


@dataclass(frozen=True)
class View:
    """`op(*inputs, *arguments)`.

    A "leaf" stands for its one argument, and a "fill" for a tensor full of it. "extend" is a pad whose value
    does not matter: the host repeats the edge, which makes no NaN of its own. "window" and "insert" have
    offsets that are only known at run time; `resolve` turns them into slices and concatenations.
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

    def rebuilt(self, change: Callable[["View"], "View | None"]) -> "View":
        """The tree with each node, from the leaves up, replaced by what `change` gives, if anything."""
        view = View(self.op, tuple(each.rebuilt(change) for each in self.inputs), self.arguments, self.shape)
        return change(view) or view

    def resolve(self, numbers: Mapping[Any, int]) -> "View":
        """The tree for these values of the offsets, which are clamped so that each part lies inside."""

        def fix(view: View) -> View | None:
            if view.op not in ("window", "insert"):
                return None
            whole, sizes = view.inputs[0], (view if view.op == "window" else view.inputs[1]).shape
            starts = [
                min(max(numbers.get(start, start), 0), most - size)
                for start, most, size in zip(view.arguments, whole.shape, sizes)
            ]
            return whole.slice(starts, sizes) if view.op == "window" else whole.insert(view.inputs[1], starts)

        return self.rebuilt(fix)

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
        moving = (each.arguments for each in self.walk() if each.op in ("window", "insert"))
        return [start for starts in moving for start in starts if not isinstance(start, int)]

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
            case "fill":
                return np.full(self.shape, self.arguments[0], np.float32)
        return arrays[0]

    def passes(self, data_format: str) -> list[int]:
        """For each ttnn op that moves data, the bytes that it reads and writes, in whole tiles."""
        return [
            sum(map(_tile_count, (*(() if each.op == "slice" else each.inputs), each)))
            * TILE_BYTES[data_format]
            * (2 if each.op == "slice" else 1)
            for each in self.walk()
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


def _put(numbers: Sequence[int], axis: int, number: int) -> Shape:
    return (*numbers[:axis], number, *numbers[axis + 1 :])


def _tile_count(view: View) -> int:
    *planes, rows, columns = 1, 1, *view.shape
    return math.prod(planes) * tiles(rows) * tiles(columns)


def _shares_tiles(before: Shape, after: Shape) -> bool:
    """Whether a reshape leaves each element in its tile, so that ttnn only relabels the tensor."""
    (rows, columns), (new_rows, new_columns) = ((1, 1, *shape)[-2:] for shape in (before, after))
    return columns == new_columns and (rows == new_rows or not (rows % 32 or new_rows % 32))
