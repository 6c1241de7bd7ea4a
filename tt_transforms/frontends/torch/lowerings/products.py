"""Matrix products, convolutions and pooling. Narrow floats are summed in f32, and rounded once."""

from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy
from iree.compiler import ir

from ...building.loops import Strided
from ...building.scalars import cast, kind, scalar_op, widened
from ..arrays import Array, Spec, empty, full, generic, named, padded
from ..scope import Size, current, is_open, plain
from .pointwise import apply, astype
from .reductions import identity
from .table import lowers

Operand = tuple[Array, Sequence[Hashable]]


def _sum_products(a: Operand, b: Operand, init: Array, loops: Sequence[Hashable]) -> Array:
    multiply, add = (scalar_op(name, init.dtype) for name in ("multiply", "add"))

    def body(x: ir.Value, y: ir.Value, total: ir.Value) -> ir.Value:
        return add(total, multiply(cast(x, a[0].dtype, init.dtype), cast(y, b[0].dtype, init.dtype)))

    return generic([a, b], init, loops, body)


def _finished(out: Spec, total: Array, bias: Array | None) -> Array:
    if bias is None:
        return astype(total, out.dtype)
    return apply(scalar_op("add", total.dtype), [total, bias], total.dtype, out)


def _product(a: Array, b: Array, shape: Sequence[Size], wide: Any) -> Array:
    """Of two stacks of matrices, which broadcast."""
    *batch, m, n = shape
    k = a.shape[-1]
    if k == 0:
        return full(shape, 0, wide)
    if b.rank == 2 and batch:
        rows = plain(sympy.prod([*batch, m]))
        return _product(a.reshaped([rows, k]), b, [rows, n], wide).reshaped(shape)
    a, b = a.broadcast([*batch, m, k]), b.broadcast([*batch, k, n])
    if len(batch) > 1 or kind(wide) in "ub" or a.is_broadcast or b.is_broadcast:
        a = a if a.rank - 1 in a.axes else a.written_out()
        outer = list(range(len(batch)))
        return _sum_products(
            (a, [*outer, "m", "k"]), (b, [*outer, "k", "n"]), full(shape, 0, wide), [*outer, "m", "n"]
        )
    # The named ops can read an operand transposed, which is how a linear layer keeps its weights.
    *outer, i, j, summed = range(len(shape) + 1)
    operands, subscripts = [a, b], [[*outer, i, summed], [*outer, summed, j], [*outer, i, j]]
    swapped = (*outer, j, i)
    if b.axes == swapped:
        operands[1], subscripts[1] = b.permuted(swapped), [*outer, j, summed]
    maps = (ir.AffineMap.get(summed + 1, 0, list(map(ir.AffineDimExpr.get, each))) for each in subscripts)
    indexing = ir.ArrayAttr.get([ir.AffineMapAttr.get(each) for each in maps])
    return named(
        "batch_matmul" if batch else "matmul", operands, full(shape, 0, wide), indexing_maps=indexing
    )


@lowers("aten.matmul aten.mm aten.bmm aten.mv aten.dot aten._int_mm")
def _matmul(out: Spec, a: Array, b: Array, bias: Array | None = None) -> Array:
    shape = list(out.shape)
    if b.rank == 1:
        b, shape = b.reshaped([*b.shape, 1]), [*shape, 1]
    if a.rank == 1:
        a, shape = a.reshaped([1, *a.shape]), [*shape[:-1], 1, shape[-1]]
    return _finished(out, _product(a, b, shape, widened(out.dtype)).reshaped(out.shape), bias)


@lowers("aten.linear")
def _linear(out: Spec, x: Array, weight: Array, bias: Array | None) -> Array:
    return _matmul(out, x, weight.permuted(range(weight.rank)[::-1]), bias)


def _steps(strides: Sequence[int], dilations: Sequence[int]) -> dict[str, ir.Attribute]:
    steps = {"strides": strides, "dilations": dilations}
    return {name: ir.DenseElementsAttr.get(np.array(each, np.int64)) for name, each in steps.items()}


def _slides(
    x: Array, window: Sequence[Size], strides: Sequence[int], dilations: Sequence[int]
) -> list[Hashable]:
    """The subscripts of the last axes of `x`, under a window with the loops "o0" and "k0", and so on."""
    for size, taps, dilation in zip(x.shape[-len(window) :], window, dilations):
        current().require(sympy.Gt(size, (taps - 1) * dilation))
    return [
        (Strided(f"o{n}", stride), Strided(f"k{n}", dilation))
        for n, (stride, dilation) in enumerate(zip(strides, dilations))
    ]


def per_axis(values: Sequence[Any], rank: int) -> list[Any]:
    """One value stands for every axis."""
    return list(values) * rank if len(values) == 1 else list(values)


@lowers("aten.convolution")
def _convolution(
    out: Spec,
    x: Array,
    weight: Array,
    bias: Array | None,
    strides: Any,
    padding: Any,
    dilations: Any,
    *rest: Any,
) -> Array:
    """Not a transposed one, which is decomposed."""
    groups, rank, wide = rest[-1], x.rank - 2, widened(out.dtype)
    strides, padding, dilations = (per_axis(each, rank) for each in (strides, padding, dilations))
    x = padded(x, [(0, 0), (0, 0), *zip(padding, padding)], 0)
    (batch, filters, *places), (_, depth, *window) = out.shape, weight.shape
    slides = _slides(x, window, strides, dilations)
    is_named = rank <= 2 and kind(wide) != "u"
    if is_named and groups == 1:
        name = ("conv_1d_ncw_fcw", "conv_2d_nchw_fchw")[rank - 1]
        total = named(name, [x, weight], full(out.shape, 0, wide), **_steps(strides, dilations))
    elif is_named and groups == filters and depth == 1:
        name, taps = ("depthwise_conv_1d_ncw_cw", "depthwise_conv_2d_nchw_chw")[rank - 1], [filters, *window]
        total = named(
            name, [x, weight.reshaped(taps)], full(out.shape, 0, wide), **_steps(strides, dilations)
        )
    else:
        image = x.reshaped([batch, groups, depth, *x.shape[2:]]).written_out()
        weight = weight.reshaped([groups, filters // groups, depth, *window]).written_out()
        total = _sum_products(
            (image, ["n", "g", "c", *slides]),
            (weight, ["g", "f", "c", *(f"k{n}" for n in range(rank))]),
            full([batch, groups, filters // groups, *places], 0, wide),
            ["n", "g", "f", *(f"o{n}" for n in range(rank))],
        ).reshaped(out.shape)
    return _finished(out, total, bias and bias.placed([1], out.shape))


def _pool(ufunc: str, out: Spec, x: Array, window: Any, strides: Any, padding: Any, dilations: Any) -> Array:
    """The padding, and what ceil mode adds, take no part. Nor is a lone window any larger than the image."""
    rank, wide = len(window), widened(out.dtype)
    window, widths = list(window), [(0, 0)] * (x.rank - rank)
    for axis, (size, places) in enumerate(zip(x.shape[-rank:], out.shape[-rank:])):
        before = padding[axis]
        if places == 1 and dilations[axis] == 1 and not is_open(size):
            window[axis], before = min(window[axis] - before, size), 0
        reach = (places - 1) * strides[axis] + (window[axis] - 1) * dilations[axis] + 1
        widths.append((before, plain(sympy.Max(reach - before - size, before))))
    strides = [1 if places == 1 else stride for places, stride in zip(out.shape[-rank:], strides)]
    x = padded(astype(x, wide), widths, identity(ufunc, wide)).written_out()
    slides, taps = _slides(x, window, strides, dilations), empty(window, wide)
    init = full(out.shape, identity(ufunc, wide), wide)
    if (x.rank, rank, kind(wide)) == (4, 2, "f"):
        name = f"pooling_nchw_{'sum' if ufunc == 'add' else 'max'}"
        return astype(named(name, [x, taps], init, **_steps(strides, dilations)), out.dtype)
    outer, combine = range(x.rank - rank), scalar_op(ufunc, wide)
    inputs: list[Operand] = [(x, [*outer, *slides]), (taps, [f"k{n}" for n in range(rank)])]
    loops = [*outer, *(f"o{n}" for n in range(rank))]
    return astype(generic(inputs, init, loops, lambda value, _, total: combine(total, value)), out.dtype)


def _max_pool(
    rank: int, out: Spec, x: Array, window: Any, strides: Any, padding: Any, dilations: Any, _: bool
) -> Array:
    return _pool(
        "maximum", out, x, *(per_axis(each, rank) for each in (window, strides or window, padding, dilations))
    )


def _sum_pool(rank: int, out: Spec, x: Array, window: Any, strides: Any, padding: Any, *_: Any) -> Array:
    """With a divisor of 1: the decomposition divides."""
    return _pool("add", out, x, *(per_axis(each, rank) for each in (window, strides or window, padding, [1])))


for _rank in (2, 3):
    lowers(f"aten.max_pool{_rank}d")(partial(_max_pool, _rank))
    lowers(f"aten.avg_pool{_rank}d")(partial(_sum_pool, _rank))
