"""Views, and the ops that only move data."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor
from torch.utils._sympy.functions import CeilDiv

from ....errors import PayloadError
from ...building.loops import Strided
from ...building.scalars import element_type, kind
from ...building.sizes import as_index
from ..arrays import BOOL, Array, Spec, elementwise, empty, generic, indices, inserted, padded, sliced
from ..scope import Size, current, is_open, plain
from .pointwise import astype
from .table import lowers

RESHAPES = """aten.view aten.alias aten.detach aten.lift_fresh aten.squeeze aten.squeeze.dim aten.squeeze.dims
aten.unsqueeze aten._reshape_alias prims.view_of prims.squeeze prims.split_dim prims.collapse_view"""
PERMUTES = "aten.permute prims.transpose"

lowers(f"{RESHAPES} aten._unsafe_view prims.reshape prims.collapse")(lambda out, x, *_: x.reshaped(out.shape))
lowers(PERMUTES)(lambda out, x, order: x.permuted([axis % x.rank for axis in order]))
lowers("aten.expand")(lambda out, x, *_: x.broadcast(out.shape))
lowers("prims.broadcast_in_dim")(lambda out, x, shape, places: x.placed(places, out.shape))


def _start(start: Size, size: Size) -> Size:
    """Where a slice begins, from Python's way of giving it."""
    start = sympy.sympify(start or 0)
    if start.is_negative or ((-start).is_nonnegative and start != 0):
        return plain(sympy.Max(start + size, 0))
    if not start.is_nonnegative:  # one that comes from the data may have either sign
        start += size * sympy.Min(sympy.Max(-start, 0), 1)
    return plain(sympy.Max(start, 0))


@lowers("aten.slice.Tensor")
def _slice(out: Spec, x: Array, axis: int, start: Size, end: Size, step: Size) -> Array:
    axis %= x.rank
    if (is_open(size := x.shape[axis]) and isinstance(end, int)) and end < 0:
        current().require(size >= -end)
    first, count = _start(start, size), out.shape[axis]
    if is_open(count) and not current().knows(count):  # PyTorch has only a name for what the data decides
        first, last = sympy.Min(first, size), size if end is None else sympy.Min(_start(end, size), size)
        current().bind(count, as_index(current().index(CeilDiv(sympy.Max(last - first, 0), step))))
    return sliced(x, axis, first, count, step if count != 1 else 1)


@lowers("aten.select.int")
def _select(out: Spec, x: Array, axis: int, index: Size) -> Array:
    size = x.shape[axis]
    current().require(sympy.And(sympy.Ge(index, -size), sympy.Lt(index, size)))
    return sliced(x, axis % x.rank, _start(index, size), 1).reshaped(out.shape)


@lowers("aten.slice_scatter")
def _slice_scatter(out: Spec, x: Array, part: Array, axis: int, start: Size, end: Size, step: Size) -> Array:
    starts, steps = [0] * x.rank, [1] * x.rank
    starts[axis], steps[axis] = _start(start, x.shape[axis]), step
    return inserted(astype(part, x.dtype), x, starts, steps)


@lowers("aten.constant_pad_nd")
def _pad(out: Spec, x: Array, widths: Sequence[Size], value: Any) -> Array:
    pairs = list(zip(widths[::2], widths[1::2]))[::-1]
    with np.errstate(over="ignore"):
        return padded(x, [(0, 0)] * (x.rank - len(pairs)) + pairs, value)


@lowers("aten.cat prims.cat")
def _concatenate(out: Spec, parts: Sequence[Array], axis: int) -> Array:
    parts = [astype(part, out.dtype) for part in parts if 0 not in part.shape]
    if len(parts) == 1:
        return parts[0]
    value = tensor.concat(out.type, axis % out.rank, [part.value for part in parts])
    return Array.dense(value, out.shape, out.dtype)


def element(x: Array, point: Sequence[ir.Value]) -> ir.Value:
    """Inside a body, read `x` at any indices."""
    return tensor.extract(x.stored, [as_index(0) if axis is None else point[axis] for axis in x.axes])


def counters(rank: int) -> list[ir.Value]:
    return [linalg.IndexOp(axis).result for axis in range(rank)]


@lowers("aten.flip prims.rev")
def _flip(out: Spec, x: Array, axes: Sequence[int]) -> Array:
    lasts = indices([size - 1 for size in x.shape])

    def mirrored(_: ir.Value) -> ir.Value:
        point = counters(x.rank)
        for axis in axes:
            point[axis] = arith.subi(as_index(lasts[axis]), point[axis])
        return element(x, point)

    return generic([], empty(x.shape, x.dtype), range(x.rank), mirrored) if x.rank else x


@lowers("aten.unfold")
def _unfold(out: Spec, x: Array, axis: int, size: Size, step: int) -> Array:
    if not x.rank:
        return x.reshaped(out.shape)
    current().require(sympy.Ge(x.shape[axis], size))
    subscripts: list[Any] = list(range(x.rank))
    subscripts[axis] = (Strided(axis % x.rank, step), x.rank)
    return generic([(x, subscripts)], empty(out.shape, x.dtype), range(out.rank), lambda value, _: value)


@lowers("aten.diagonal")
def _diagonal(out: Spec, x: Array, offset: int, first: int, second: int) -> Array:
    first, second = first % x.rank, second % x.rank
    x = sliced(sliced(x, first, max(-offset, 0), out.shape[-1]), second, max(offset, 0), out.shape[-1])
    others = iter(range(out.rank))
    subscripts = [out.rank - 1 if axis in (first, second) else next(others) for axis in range(x.rank)]
    return generic([(x, subscripts)], empty(out.shape, x.dtype), range(out.rank), lambda value, _: value)


@lowers("aten.view.dtype prims.view_of_dtype")
def _bits_as(out: Spec, x: Array, dtype: Any) -> Array:
    if x.dtype.itemsize != out.dtype.itemsize:
        raise PayloadError(f"a view of {x.dtype} as {out.dtype} is not supported: they differ in width")
    if BOOL in (x.dtype, out.dtype) or "f" not in (kind(x.dtype), kind(out.dtype)):
        return astype(x, out.dtype)
    return elementwise(lambda value: arith.bitcast(element_type(out.dtype), value), [x], out)


@lowers("aten.as_strided prims.as_strided")
def _as_strided(
    out: Spec, memory: Array, shape: Sequence[Size], strides: Sequence[Size], offset: Size
) -> Array:
    """`memory` is flat: see `as_strided` among the decompositions."""
    last = offset + sum((size - 1) * stride for size, stride in zip(shape, strides))
    current().require(sympy.Lt(last, math.prod(memory.shape)))
    first, *steps = indices([offset, *strides])

    def read(_: ir.Value) -> ir.Value:
        place = as_index(first)
        for counter, step in zip(counters(out.rank), steps):
            place = arith.addi(place, arith.muli(counter, as_index(step)))
        return element(memory, [place])

    return generic([], empty(out.shape, out.dtype), range(out.rank), read)
