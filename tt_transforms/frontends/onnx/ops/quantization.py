"""Quantizing, dequantizing, and the ops on quantized tensors."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building.scalars import DType, kind
from .. import layout, quantized, sizes
from ..arrays import Array, constant, elementwise, full
from ..elements import FLOAT32, INT8, INT32, UINT8, Element, ufuncs, where
from ..nodes import LOWERINGS, MICROSOFT, Node, dtype_of, lowers
from ..quantized import Quantized
from ..reducing import reduce
from . import convolution, pooling, products


def _spread(parameter: Array, x: Array, axis: int, block_size: int = 0) -> Array:
    """A scale or a zero point with the rank of `x`: for all of it, along an axis, or for blocks."""
    if all(size == 1 for size in parameter.shape):
        return layout.reshape(parameter, [1] * x.rank)
    axis = layout.axis_of(axis, x.rank)
    if not block_size:
        return layout.reshape(
            parameter,
            layout.replaced([1] * x.rank, axis, *sizes.unify_shapes(parameter.shape, [x.shape[axis]])),
        )
    blocks = sizes.unify(
        parameter.shape[axis], sizes.ceil_divide(x.shape[axis], block_size), "numbers of blocks"
    )
    copies = layout.broadcast_to(
        layout.unsqueeze(parameter, axis + 1), layout.replaced(parameter.shape, axis, blocks, block_size)
    )
    whole = layout.reshape(copies, layout.replaced(parameter.shape, axis, blocks * block_size))
    return layout.part(whole, axis, 0, x.shape[axis])


def _rounded(x: Element, zero: Element) -> Element:
    """Round, move by the zero point and saturate. A NaN becomes the lowest value."""
    limits = np.iinfo(zero.dtype)
    return ufuncs.fmin(ufuncs.fmax(ufuncs.rint(x) + zero.astype(x.dtype), limits.min), limits.max)


@lowers("QuantizeLinear", MICROSOFT + "QuantizeLinear")
def quantize(
    x: Array,
    scale: Array,
    zero: Array | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
    precision: int = 0,
    saturate: int = 1,
) -> Array:
    """`saturate` only bears on 8-bit floats, which are refused."""
    if zero is None:
        zero = constant(0, dtype_of(output_dtype) if output_dtype else UINT8)
    if kind(zero.dtype) == "f" or zero.dtype.itemsize > 2:
        raise PayloadError(f"quantizing to {zero.dtype} is not supported")
    quotient = dtype_of(precision) if precision else None

    def one(value: Element, by: Element, shift: Element) -> Element:
        if quotient:
            return _rounded(
                (value.astype(quotient).astype(FLOAT32) / by.astype(quotient).astype(FLOAT32))
                .astype(quotient)
                .astype(FLOAT32),
                shift,
            )
        return _rounded(value.astype(by.dtype) / by, shift)

    return elementwise(
        one, x, *(_spread(each, x, axis, block_size) for each in (scale, zero)), dtype=zero.dtype
    )


def _supported(x: Array) -> Array:
    """Weights of 2 or 4 bits as int8, and 8-bit floats as float32."""
    if x.numbers is None or x.dtype.itemsize > 1 or x.dtype.kind in "iu":
        return x
    return constant(x.numbers.astype(FLOAT32 if "float" in x.dtype.name else INT8))


@lowers("DequantizeLinear", MICROSOFT + "DequantizeLinear")
def dequantize(
    x: Array,
    scale: Array,
    zero: Array | None = None,
    *,
    axis: int = 1,
    block_size: int = 0,
    output_dtype: int = 0,
) -> Array:
    x, scale = _supported(x), _supported(scale)
    zero = constant(0, x.dtype) if zero is None else _supported(zero)
    scale, zero = (_spread(each, x, axis, block_size) for each in (scale, zero))

    def one(value: Element, by: Element, shift: Element) -> Element:
        exact = INT32 if kind(x.dtype) != "f" else FLOAT32
        return (value.astype(exact) - shift.astype(exact)).astype(by.dtype) * by

    result = elementwise(one, x, scale, zero, dtype=dtype_of(output_dtype) if output_dtype else scale.dtype)
    return replace(result, quantized=Quantized(x, zero, scale)) if x.dtype.itemsize == 1 else result


@lowers("DynamicQuantizeLinear")
def dynamic_quantize(x: Array) -> list[Array]:
    low, high = (
        ufuncs.minimum(reduce("minimum", x, range(x.rank)), 0),
        ufuncs.maximum(reduce("maximum", x, range(x.rank)), 0),
    )
    scale = elementwise(lambda a, b: where(a == b, 1, (b - a) / 255), low, high)
    zero = elementwise(
        lambda a, by, shift: _rounded(-a / by, shift), low, scale, constant(0, UINT8), dtype=UINT8
    )
    return [quantize(x, scale, zero), scale, zero]


def _of_matrix(parameter: Array | None, x: Array, axis: int) -> Array:
    """A scale or a zero point for all of a matrix, or for each of its rows or columns."""
    if parameter is None:
        return full([1] * x.rank, 0, x.dtype)
    if parameter.rank > 1:
        return layout.reshape(parameter, (1,) * (x.rank - parameter.rank) + parameter.shape)
    return _spread(parameter, x, axis)


@lowers("MatMulInteger")
def integer_matmul(a: Array, b: Array, a_zero: Array | None = None, b_zero: Array | None = None) -> Array:
    left, right, result = products.matmul_subscripts(a, b)
    return quantized.integer_product(
        (a, left), _of_matrix(a_zero, a, -2), (b, right), _of_matrix(b_zero, b, -1), result
    )


@lowers(MICROSOFT + "MatMulIntegerToFloat")
def scaled_matmul(
    a: Array,
    b: Array,
    a_scale: Array,
    b_scale: Array,
    a_zero: Array | None = None,
    b_zero: Array | None = None,
    bias: Array | None = None,
) -> Array:
    result = (
        integer_matmul(a, b, a_zero, b_zero).astype(FLOAT32) * _matmul_scale(a, a_scale, b_scale)
    ).astype(a_scale.dtype)
    return result if bias is None else result + bias


def _matmul_scale(a: Array, a_scale: Array, b_scale: Array) -> Array:
    a_scale, b_scale = (layout.reshape(x, ()) if x.shape == (1,) else x for x in (a_scale, b_scale))
    return (_of_matrix(a_scale, a, -2) if a_scale.rank else a_scale).widened() * b_scale.widened()


@lowers(MICROSOFT + "DynamicQuantizeMatMul")
def dynamic_matmul(
    a: Array, b: Array, b_scale: Array, b_zero: Array | None = None, bias: Array | None = None
) -> Array:
    values, scale, zero = dynamic_quantize(a)
    return scaled_matmul(values, b, scale, b_scale, zero, b_zero, bias)


def _requantized(sums: Array, factor: Array, scale: Array, zero: Array) -> Array:
    factor, zero = factor / layout.reshape(scale.widened(), ()), layout.reshape(zero, ())
    return elementwise(
        lambda x, by, shift: _rounded(x.astype(FLOAT32) * by, shift), sums, factor, zero, dtype=zero.dtype
    )


@lowers("QLinearMatMul")
def quantized_matmul(
    a: Array,
    a_scale: Array,
    a_zero: Array,
    b: Array,
    b_scale: Array,
    b_zero: Array,
    scale: Array,
    zero: Array,
) -> Array:
    return _requantized(integer_matmul(a, b, a_zero, b_zero), _matmul_scale(a, a_scale, b_scale), scale, zero)


@lowers(MICROSOFT + "QGemm")
def quantized_gemm(
    a: Array,
    a_scale: Array,
    a_zero: Array,
    b: Array,
    b_scale: Array,
    b_zero: Array,
    c: Array | None = None,
    scale: Array | None = None,
    zero: Array | None = None,
    *,
    alpha: float = 1.0,
    transA: int = 0,
    transB: int = 0,
) -> Array:
    a, b = (layout.transpose(x, [1, 0]) if flag else x for x, flag in ((a, transA), (b, transB)))
    sums, factor = integer_matmul(a, b, a_zero, b_zero), _matmul_scale(a, a_scale, b_scale) * alpha
    sums = sums if c is None else sums + c
    return (
        sums.astype(FLOAT32) * factor
        if scale is None or zero is None
        else _requantized(sums, factor, scale, zero)
    )


@lowers("ConvInteger")
def integer_convolution(
    x: Array,
    weights: Array,
    x_zero: Array | None = None,
    weights_zero: Array | None = None,
    **attributes: Any,
) -> Array:
    x_zero = constant(0, x.dtype) if x_zero is None else x_zero
    weights_zero = constant(0, weights.dtype) if weights_zero is None else weights_zero
    return convolution.integer_convolution(
        x, x_zero, weights, weights_zero, *convolution.window_of(x, weights, **attributes)
    )


@lowers("QLinearConv")
def quantized_convolution(
    x: Array,
    x_scale: Array,
    x_zero: Array,
    weights: Array,
    weights_scale: Array,
    weights_zero: Array,
    scale: Array,
    zero: Array,
    bias: Array | None = None,
    **attributes: Any,
) -> Array:
    sums = integer_convolution(x, weights, x_zero, weights_zero, **attributes)
    sums = sums if bias is None else sums + layout.along(bias, 1, x.rank)
    return _requantized(sums, layout.along(x_scale * weights_scale, 1, x.rank), scale, zero)


def _like(x: Array, scale: Array, zero: Array | None, dtype: DType) -> Array:
    return quantize(x, scale, constant(0, dtype) if zero is None else zero)


def _in_floats(compute: Callable[..., Array], operands: int) -> Callable[..., Array]:
    """ONNX Runtime's op that takes a scale and a zero point after each operand, and then the result's."""

    def lowering(*inputs: Any, channels_last: int = 0, **attributes: Any) -> Array:
        floats = [dequantize(*inputs[3 * number : 3 * number + 3]) for number in range(operands)]
        scale, zero = inputs[3 * operands], next(iter(inputs[3 * operands + 1 :]), None)
        if channels_last:
            return _like(
                layout.move_axis(compute(layout.move_axis(floats[0], -1, 1), **attributes), 1, -1),
                scale,
                zero,
                inputs[0].dtype,
            )
        return _like(compute(*floats, **attributes), scale, zero, inputs[0].dtype)

    return lowering


def _softmax(x: Array, *, opset: int, axis: int = -1) -> Array:
    return LOWERINGS["Softmax"](x, axis=axis, node=Node(opset, 1))


@lowers(MICROSOFT + "QLinearConcat")
def quantized_concatenate(scale: Array, zero: Array, *inputs: Array, axis: int) -> Array:
    parts = [
        quantize(dequantize(*inputs[start : start + 3]), scale, zero) for start in range(0, len(inputs), 3)
    ]
    return layout.concatenate(parts, axis)


@lowers(MICROSOFT + "QLinearWhere")
def quantized_select(condition: Array, *inputs: Array) -> Array:
    return _in_floats(lambda a, b: elementwise(where, condition, a, b, dtype=a.dtype), 2)(*inputs)


LOWERINGS.update(
    {
        f"{MICROSOFT}QLinear{op}": _in_floats(compute, operands)
        for op, compute, operands in [
            ("Add", ufuncs.add, 2),
            ("Mul", ufuncs.multiply, 2),
            ("Sigmoid", lambda x: LOWERINGS["Sigmoid"](x), 1),
            ("LeakyRelu", lambda x, alpha=0.01: LOWERINGS["LeakyRelu"](x, alpha=alpha), 1),
            ("Softmax", _softmax, 1),
            ("AveragePool", pooling.average_pool, 1),
            ("GlobalAveragePool", pooling.global_average_pool, 1),
        ]
    }
)
