"""Tensors whose transposes, broadcasts and unit axes cost nothing until an op needs them written out."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import ml_dtypes
import numpy as np
import sympy
import torch
from iree.compiler import ir
from iree.compiler.dialects import tensor

from ...errors import PayloadError
from ..building import loops, tensors
from ..building.scalars import DType, ScalarOp, element_type, kind, number
from ..building.sizes import dynamic, static
from ..building.tensors import Tensor
from .scope import Size, current, is_open, plain

BOOL, INT64 = np.dtype(np.bool_), np.dtype(np.int64)
_NAMES = "bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64"
_DTYPES = {getattr(torch, name): np.dtype(name) for name in _NAMES.split()}
_DTYPES[torch.bfloat16] = np.dtype(ml_dtypes.bfloat16)


def numpy_type(dtype: Any) -> DType:
    if dtype not in _DTYPES:
        raise PayloadError(f"tensors of {dtype} are not supported", choices=map(str, _DTYPES))
    return _DTYPES[dtype]


def torch_type(dtype: DType) -> Any:
    kind(dtype)  # which refuses what has no counterpart
    return next(theirs for theirs, ours in _DTYPES.items() if ours == dtype)


@dataclass(frozen=True)
class Spec:
    shape: tuple[Size, ...]
    dtype: DType

    @classmethod
    def of(cls, tensor: Any) -> "Spec":
        return cls(tuple(map(plain, tensor.shape)), numpy_type(tensor.dtype))

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def type(self) -> ir.Type:
        sizes = [ir.ShapedType.get_dynamic_size() if is_open(size) else size for size in self.shape]
        return ir.RankedTensorType.get(sizes, element_type(self.dtype))


@dataclass(frozen=True)
class Array(Spec):
    stored: ir.Value
    axes: tuple[int | None, ...]
    """For each axis of `stored`, which of ours it is; None if it is read at 0. The rest are broadcast."""
    unmerged: "Array | None" = None
    """If this is a reshape of a broadcast, that broadcast."""

    @classmethod
    def dense(cls, value: ir.Value, shape: Sequence[Size], dtype: DType) -> "Array":
        return cls(tuple(shape), dtype, value, tuple(range(len(shape))))

    @property
    def value(self) -> ir.Value:
        """A tensor of just this shape."""
        if self.axes == tuple(range(self.rank)):
            return self.stored
        if self not in (memo := current().memo):
            memo[self] = self._write_out()
        return memo[self]

    @property
    def tensor(self) -> Tensor:
        return Tensor(self.value, self.dtype)

    def _write_out(self) -> ir.Value:
        if self._is_in_order:
            return _reshaped(self.stored, self._stored_shape, self.shape, self.dtype)
        axes = range(self.rank)
        return generic([(self, axes)], empty(self.shape, self.dtype), axes, lambda x, _: x).stored

    @property
    def is_broadcast(self) -> bool:
        return any(size != 1 and axis not in self.axes for axis, size in enumerate(self.shape))

    @property
    def _is_in_order(self) -> bool:
        long = [axis for axis in self.axes if axis is not None and self.shape[axis] != 1]
        return long == sorted(long) and not self.is_broadcast

    @property
    def _stored_shape(self) -> list[Size]:
        return [1 if axis is None else self.shape[axis] for axis in self.axes]

    def written_out(self) -> "Array":
        return Array.dense(self.value, self.shape, self.dtype)

    def core(self) -> "Array":
        """What is stored, with no view of it."""
        return Array.dense(self.stored, self._stored_shape, self.dtype)

    def placed(self, places: Sequence[int | None], shape: Sequence[Size]) -> "Array":
        """With axis i at `places[i]` of `shape`, or dropped if None. Axes of size 1 are broadcast."""
        moved = (None if axis is None else places[axis] for axis in self.axes)
        axes = (
            None if place is None or (size == 1 and shape[place] != 1) else place
            for place, size in zip(moved, self._stored_shape)
        )
        return Array(tuple(shape), self.dtype, self.stored, tuple(axes))

    def broadcast(self, shape: Sequence[Size]) -> "Array":
        return self.placed(range(len(shape) - self.rank, len(shape)), shape)

    def permuted(self, order: Sequence[int]) -> "Array":
        return self.placed([order.index(axis) for axis in range(self.rank)], [self.shape[i] for i in order])

    def reshaped(self, shape: Sequence[Size]) -> "Array":
        if tuple(shape) == self.shape:
            return self
        if [size for size in shape if size != 1] == [size for size in self.shape if size != 1]:
            long = (axis for axis, size in enumerate(shape) if size != 1)
            return self.placed([None if size == 1 else next(long) for size in self.shape], shape)
        if set(self._stored_shape) <= {1}:
            return self.placed([None] * self.rank, shape)
        if self.unmerged and self.unmerged.shape == tuple(shape):
            return self.unmerged
        source = self.core() if self._is_in_order else self
        result = Array.dense(_reshaped(source.value, source.shape, shape, self.dtype), shape, self.dtype)
        return replace(result, unmerged=self if self.is_broadcast else None)


def _reshaped(value: ir.Value, old: Sequence[Size], new: Sequence[Size], dtype: DType) -> ir.Value:
    """Axes are merged only as far as they must be, to be split again."""
    if list(old) == list(new):
        return value
    merged, split = _groups(old, new)
    between = [plain(math.prod(old[axis] for axis in group)) for group in merged]
    if len(between) != len(old):
        value = tensor.collapse_shape(Spec(tuple(between), dtype).type, value, merged)
    between = [plain(math.prod(new[axis] for axis in group)) for group in split]
    value = _cast(value, Spec(tuple(between), dtype).type)
    if len(between) == len(new):
        return value
    sizes = indices(new)
    return tensor.expand_shape(Spec(tuple(new), dtype).type, value, split, dynamic(sizes), static(sizes))


def _groups(old: Sequence[Size], new: Sequence[Size]) -> tuple[list[list[int]], list[list[int]]]:
    """The shortest runs of axes that hold the same elements in both shapes."""
    if not old or not new:
        return [], []
    cuts = [(0, 0)]
    for i in range(1, len(old)):
        for j in range(cuts[-1][1] + 1, len(new)):
            if sympy.expand(math.prod(old[:i]) - math.prod(new[:j])) == 0:
                cuts.append((i, j))
                break
    cuts.append((len(old), len(new)))
    merged, split = ([list(range(a[side], b[side])) for a, b in pairwise(cuts)] for side in (0, 1))
    return merged, split


def _cast(value: ir.Value, type_: ir.Type) -> ir.Value:
    return value if value.type == type_ else tensor.cast(type_, value)


def indices(sizes: Sequence[Size]) -> list[int | ir.Value]:
    return [current().index(size) for size in sizes]


def empty(shape: Sequence[Size], dtype: DType) -> Array:
    return Array.dense(tensors.empty(indices(shape), dtype).value, shape, dtype)


def full(shape: Sequence[Size], value: Any, dtype: DType) -> Array:
    return Array.dense(tensors.full(indices(shape), value, dtype).value, shape, dtype)


def generic(
    inputs: Sequence[tuple[Array, Sequence[Hashable]]], init: Array, names: Sequence[Hashable], body: ScalarOp
) -> Array:
    """As `loops.generic`, reading each input through its view."""
    operands = [
        (Tensor(x.stored, x.dtype), [None if axis is None else subscripts[axis] for axis in x.axes])
        for x, subscripts in inputs
    ]
    result = loops.generic(operands, init.tensor, list(names), body)
    return Array.dense(result.value, init.shape, init.dtype)


def named(name: str, inputs: Sequence[Array], init: Array, **attributes: ir.Attribute) -> Array:
    result = loops.named(name, [x.tensor for x in inputs], init.tensor, **attributes)
    return Array.dense(result.value, init.shape, init.dtype)


def elementwise(body: ScalarOp, operands: Sequence[Array], out: Spec) -> Array:
    """Apply `body` with broadcasting. Along an axis on which no operand varies, it is computed once."""
    operands = [x.broadcast(out.shape) for x in operands]
    held = sorted({axis for x in operands for axis in x.axes if axis is not None})
    init = empty([out.shape[axis] for axis in held], out.dtype)
    result = generic([(x, range(out.rank)) for x in operands], init, held, lambda *args: body(*args[:-1]))
    return result.placed(held, out.shape)


def _window(starts: Sequence[Size], shape: Sequence[Size], steps: Sequence[Size], x: Array) -> list[Any]:
    """The operands and attributes of a slice of `x`."""
    for start, size, step, room in zip(starts, shape, steps, x.shape):
        # PyTorch takes an open size for at least 2, and a caller may give 1.
        current().require(start + (size - 1) * step < room)
    parts = [indices(each) for each in (starts, shape, steps)]
    return [*map(dynamic, parts), *map(static, parts)]


def sliced(x: Array, axis: int, start: Size, size: Size, step: Size = 1) -> Array:
    shape = [*x.shape[:axis], size, *x.shape[axis + 1 :]]
    if axis not in x.axes or (start == 0 and size == x.shape[axis]):
        return x if size == x.shape[axis] else Array(tuple(shape), x.dtype, x.stored, x.axes)
    core, along = x.core(), x.axes.index(axis)
    starts, sizes, steps = [0] * core.rank, list(core.shape), [1] * core.rank
    starts[along], sizes[along], steps[along] = start, size, step
    type_ = Spec(tuple(sizes), x.dtype).type
    part = tensor.extract_slice(type_, x.stored, *_window(starts, sizes, steps, core))
    return Array(tuple(shape), x.dtype, part, x.axes)


def inserted(part: Array, x: Array, starts: Sequence[Size], steps: Sequence[Size]) -> Array:
    if 0 in part.shape:
        return x
    if part.shape == x.shape:
        return part
    value = tensor.insert_slice(part.value, x.value, *_window(starts, part.shape, steps, x))
    return Array.dense(value, x.shape, x.dtype)


def padded(x: Array, widths: Sequence[tuple[Size, Size]], value: Any) -> Array:
    """With `widths[axis]` = (before, after) more elements on each axis. A negative width crops."""
    for axis, (low, high) in enumerate(widths):
        front, back = (plain(sympy.Max(0, -width)) for width in (low, high))
        if front != 0 or back != 0:
            x = sliced(x, axis, front, plain(x.shape[axis] - front - back))
    lows, highs = ([plain(sympy.Max(0, pair[side])) for pair in widths] for side in (0, 1))
    shape = tuple(plain(sum(sizes)) for sizes in zip(lows, x.shape, highs))
    if shape == x.shape:
        return x
    if 0 in x.shape:
        return full(shape, value, x.dtype)
    border, sides = number(value, x.dtype), [indices(lows), indices(highs)]
    op = tensor.PadOp(Spec(shape, x.dtype).type, x.value, *map(dynamic, sides), *map(static, sides))
    with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * x.rank)):
        tensor.yield_(border)
    return Array.dense(op.result, shape, x.dtype)
