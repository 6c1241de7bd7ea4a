"""Elementwise ops and casts, with PyTorch's values at their edges."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, math

from ....errors import PayloadError
from ...building.scalars import DType, ScalarOp, cast, element_type, kind, number, scalar_op, widened
from ..arrays import BOOL, INT64, Array, Spec, elementwise, empty, full, generic
from ..scope import current, is_open
from .table import lowers

_FLOAT64 = np.dtype(np.float64)


def scalar(value: Any, dtype: DType) -> ir.Value:
    """A Python number, or a formula of sizes."""
    if not is_open(value):
        with np.errstate(over="ignore"):
            return number(value, dtype)
    computed = current().number(value)
    return cast(computed, {"i1": BOOL, "i64": INT64, "f64": _FLOAT64}[str(computed.type)], dtype)


def apply(
    body: ScalarOp, operands: Sequence[Any], dtype: DType, out: Spec, gives: DType | None = None
) -> Array:
    """Compute in `dtype` on arrays and numbers. The body's result has the type `gives`, or else `dtype`."""

    def converted(*elements: ir.Value) -> ir.Value:
        given = iter(elements)
        values = [
            cast(next(given), x.dtype, dtype) if isinstance(x, Array) else scalar(x, dtype) for x in operands
        ]
        return cast(body(*values), dtype if gives is None else gives, out.dtype)

    return elementwise(converted, [x for x in operands if isinstance(x, Array)], out)


def astype(x: Array, dtype: DType) -> Array:
    return x if x.dtype == dtype else apply(lambda value: value, [x], dtype, Spec(x.shape, dtype))


@lowers(
    "aten._to_copy aten.clone aten.lift_fresh_copy prims.convert_element_type prims.clone prims.copy_strided"
)
def _convert(out: Spec, x: Array, *_: Any) -> Array:
    return astype(x, out.dtype)


@lowers("aten.copy")
def _copy(out: Spec, _: Array, source: Any, non_blocking: bool) -> Array:
    return (
        astype(source, out.dtype).broadcast(out.shape) if isinstance(source, Array) else filled(out, source)
    )


def filled(out: Spec, value: Any) -> Array:
    if is_open(value):
        return apply(lambda each: each, [value], out.dtype, out)
    with np.errstate(over="ignore"):
        return full((), value, out.dtype).broadcast(out.shape)


lowers("aten.full aten.full_like aten.fill.Scalar prims.fill")(
    lambda out, _, value, *rest: filled(out, value)
)
lowers("aten.scalar_tensor prims.scalar_tensor")(lambda out, value, *_: filled(out, value))
lowers("aten.empty.memory_format aten.empty_strided aten.empty_permuted aten.empty_like prims.empty_strided")(
    lambda out, *_: filled(out, 0)
)


def position(axis: int) -> ir.Value:
    """Inside a body, the counter of a loop as an i64."""
    return arith.index_cast(element_type(INT64), linalg.IndexOp(axis).result)


@lowers("prims.iota")
def iota(out: Spec, length: Any, start: Any = 0, step: Any = 1, *_: Any) -> Array:
    def body(_: ir.Value) -> ir.Value:
        value = arith.addi(arith.muli(position(0), scalar(step, INT64)), scalar(start, INT64))
        return cast(value, INT64, out.dtype)

    return generic([], empty(out.shape, out.dtype), [0], body)


def _arithmetic(name: str, out: Spec, *operands: Any) -> Array:
    dtype = widened(out.dtype)
    return apply(scalar_op(name, dtype), operands, dtype, out)


def _comparison(name: str, out: Spec, *operands: Any) -> Array:
    """The tensors have one type already. A number is rounded to it."""
    dtype = next(x.dtype for x in operands if isinstance(x, Array))
    compare = scalar_op(name, widened(dtype))
    return apply(
        lambda *xs: compare(*(cast(x, dtype, widened(dtype)) for x in xs)), operands, dtype, out, BOOL
    )


# PyTorch's ops by NumPy's names, which `scalar_op` knows them by.
_SAME = "sqrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh erf erfc floor ceil trunc"
_UNARY = {name: name for name in (*_SAME.split(), "reciprocal")}
_UNARY |= {"abs": "absolute", "neg": "negative", "bitwise_not": "invert"}
_UNARY |= {f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")}
_BINARY = {name: name for name in ("maximum", "minimum")} | {"atan2": "arctan2"}
_UFUNCS = {f"aten.{name} prims.{name}": ufunc for name, ufunc in (_UNARY | _BINARY).items()}
_UFUNCS |= {f"prims.{name}": name for name in ("bitwise_and", "bitwise_or", "bitwise_xor", "cbrt")}
_UFUNCS |= {
    "aten.mul.Tensor aten.mul.Scalar prims.mul": "multiply",
    "aten.div.Tensor aten.div.Scalar": "divide",
}
_UFUNCS |= {"aten.copysign.Tensor aten.copysign.Scalar": "copysign"}
for _names, _ufunc in _UFUNCS.items():
    lowers(_names)(partial(_arithmetic, _ufunc))
lowers("aten.rsqrt prims.rsqrt")(lambda out, x: apply(math.rsqrt, [x], widened(out.dtype), out))
_ORDERS = {"lt": "less", "le": "less_equal", "gt": "greater", "ge": "greater_equal"}
for _name, _ufunc in {**_ORDERS, "eq": "equal", "ne": "not_equal"}.items():
    lowers(f"aten.{_name}.Tensor aten.{_name}.Scalar prims.{_name}")(partial(_comparison, _ufunc))
lowers("prims.isfinite")(partial(_comparison, "isfinite"))


def _sum_of(name: str, out: Spec, a: Any, b: Any, alpha: Any = 1) -> Array:
    dtype = widened(out.dtype)
    combine, multiply = scalar_op(name, dtype), scalar_op("multiply", dtype)
    if alpha == 1:
        return apply(combine, [a, b], dtype, out)
    return apply(lambda x, y, factor: combine(x, multiply(y, factor)), [a, b, alpha], dtype, out)


lowers("aten.add.Tensor aten.add.Scalar prims.add")(partial(_sum_of, "add"))
lowers("aten.sub.Tensor aten.sub.Scalar prims.sub")(partial(_sum_of, "subtract"))
lowers("aten.relu")(lambda out, x: _arithmetic("maximum", out, x, 0))
lowers("prims.fmax")(lambda out, *xs: _arithmetic("fmax" if kind(out.dtype) == "f" else "maximum", out, *xs))
lowers("prims.fmin")(lambda out, *xs: _arithmetic("fmin" if kind(out.dtype) == "f" else "minimum", out, *xs))
lowers("aten.round prims.round")(lambda out, x: _arithmetic("rint", out, x) if kind(x.dtype) == "f" else x)


@lowers("aten.clamp aten.clamp.Tensor")
def _clamp(out: Spec, x: Array, low: Any, high: Any) -> Array:
    dtype = widened(out.dtype)
    bounds = {name: bound for name, bound in [("maximum", low), ("minimum", high)] if bound is not None}

    def body(value: ir.Value, *limits: ir.Value) -> ir.Value:
        for name, limit in zip(bounds, limits):
            value = scalar_op(name, dtype)(value, limit)
        return value

    return apply(body, [x, *bounds.values()], dtype, out)


@lowers("aten.where.self prims.where")
def where(out: Spec, condition: Array, *choices: Any) -> Array:
    a, b = (astype(x, out.dtype) if isinstance(x, Array) else filled(out, x) for x in choices)
    return elementwise(arith.select, [astype(condition, BOOL), a, b], out)


@lowers("aten.sign prims.sign")
def _sign(out: Spec, x: Array) -> Array:
    """The sign of NaN is 0."""
    dtype = widened(x.dtype)

    def body(value: ir.Value, zero: ir.Value, one: ir.Value, minus_one: ir.Value) -> ir.Value:
        less = scalar_op("less", dtype)
        return arith.select(less(zero, value), one, arith.select(less(value, zero), minus_one, zero))

    return apply(body, [x, 0, 1, -1], dtype, out)


@lowers("aten.signbit prims.signbit")
def _signbit(out: Spec, x: Array) -> Array:
    dtype = widened(x.dtype)
    signed: ScalarOp = (
        (lambda value: math.copysign(number(1, dtype), value)) if kind(dtype) == "f" else lambda v: v
    )
    return apply(lambda value, zero: scalar_op("less", dtype)(signed(value), zero), [x, 0], dtype, out, BOOL)


def _dividing(out: Spec, a: Any, b: Any, body: Callable[[ir.Value, ir.Value, ir.Value], ir.Value]) -> Array:
    """`body` gets the dividend, the divisor and their quotient towards zero. Nothing in it can trap."""
    dtype = out.dtype
    divide = arith.divsi if kind(dtype) == "i" else arith.divui
    if not isinstance(b, Array) and not is_open(b) and 0 < b <= np.iinfo(dtype).max:
        return apply(lambda x, y: body(x, y, divide(x, y)), [a, b], dtype, out)
    equal = scalar_op("equal", dtype)
    divisor = b.core() if isinstance(b, Array) else filled(Spec((), dtype), b)
    zeros = apply(equal, [divisor, 0], dtype, Spec(divisor.shape, BOOL), BOOL)
    current().check(zeros, f"{current().op} divides an integer by zero")

    def guarded(x: ir.Value, y: ir.Value, zero: ir.Value, one: ir.Value) -> ir.Value:
        if kind(dtype) != "i":
            return body(x, y, divide(x, arith.select(equal(y, zero), one, y)))
        negates = equal(y, number(-1, dtype))  # the lowest integer has no opposite
        quotient = divide(x, arith.select(arith.ori(equal(y, zero), negates), one, y))
        return body(x, y, arith.select(negates, arith.subi(zero, x), quotient))

    return apply(guarded, [a, b, 0, 1], dtype, out)


def _rounds_up(rest: ir.Value, divisor: ir.Value, dtype: DType) -> ir.Value:
    """Whether a quotient taken towards zero is above the true one."""
    less, zero = scalar_op("less", dtype), number(0, dtype)
    return arith.andi(
        scalar_op("not_equal", dtype)(rest, zero), arith.xori(less(rest, zero), less(divisor, zero))
    )


def _remainder(floors: bool, out: Spec, a: Any, b: Any) -> Array:
    dtype = widened(out.dtype)

    def signed(rest: ir.Value, y: ir.Value) -> ir.Value:
        return (
            arith.select(_rounds_up(rest, y, dtype), scalar_op("add", dtype)(rest, y), rest)
            if floors
            else rest
        )

    if kind(dtype) == "f":
        return apply(lambda x, y: signed(arith.remf(x, y), y), [a, b], dtype, out)
    return _dividing(out, a, b, lambda x, y, quotient: signed(arith.subi(x, arith.muli(quotient, y)), y))


lowers("aten.fmod.Tensor aten.fmod.Scalar prims.fmod")(partial(_remainder, False))
lowers("aten.remainder.Tensor aten.remainder.Scalar aten.remainder.Scalar_Tensor prims.remainder")(
    partial(_remainder, True)
)


@lowers("prims.div")
def _divide(out: Spec, a: Any, b: Any) -> Array:
    if kind(out.dtype) == "f":
        return _arithmetic("divide", out, a, b)
    return _dividing(out, a, b, lambda x, y, quotient: quotient)


def _shift(left: bool, out: Spec, a: Any, b: Any) -> Array:
    """A shift by the whole width or more, or by a negative count, pushes every bit out."""
    width, is_signed = 8 * out.dtype.itemsize, kind(out.dtype) == "i"

    def body(x: ir.Value, count: ir.Value, most: ir.Value, zero: ir.Value) -> ir.Value:
        shifted = (arith.shli if left else arith.shrsi if is_signed else arith.shrui)(
            x, arith.minui(count, most)
        )
        if is_signed and not left:
            return shifted
        return arith.select(arith.cmpi(arith.CmpIPredicate.ule, count, most), shifted, zero)

    return apply(body, [a, b, width - 1, 0], out.dtype, out)


lowers("prims.shift_left")(partial(_shift, True))
lowers("prims.shift_right_arithmetic")(partial(_shift, False))


@lowers("aten.pow.Tensor_Scalar aten.pow.Tensor_Tensor aten.pow.Scalar prims.pow")
def _power(out: Spec, base: Any, exponent: Any) -> Array:
    dtype = widened(out.dtype)
    is_known, multiply = isinstance(exponent, int | float), scalar_op("multiply", dtype)
    if kind(dtype) == "f":
        # PyTorch has these special cases too, and their values at -0 and -inf differ from pow's.
        inverse = scalar_op("reciprocal", dtype)
        special: dict[float, ScalarOp] = {1: lambda x: x, 2: lambda x: multiply(x, x), -1: inverse}
        special |= {3: lambda x: multiply(multiply(x, x), x), -2: lambda x: inverse(multiply(x, x))}
        special |= {0.5: math.sqrt, -0.5: math.rsqrt}
        if is_known and exponent in special:
            return apply(special[exponent], [base], dtype, out)
        return _arithmetic("power", out, base, exponent)
    if is_known and exponent < 0:
        raise PayloadError("integers cannot be raised to a negative power")
    bits = int(exponent).bit_length() if is_known else 8 * dtype.itemsize

    def by_squaring(x: ir.Value, n: ir.Value, zero: ir.Value, one: ir.Value) -> ir.Value:
        differs, power, square = scalar_op("not_equal", dtype), one, x
        for bit in range(1 if kind(dtype) == "b" else bits):
            is_set = differs(arith.andi(n, number(1 << bit, dtype)), zero)
            power, square = arith.select(is_set, multiply(power, square), power), multiply(square, square)
        is_fraction = arith.andi(
            scalar_op("less", dtype)(n, zero), differs(scalar_op("absolute", dtype)(x), one)
        )
        return arith.select(is_fraction, zero, power)

    return apply(by_squaring, [base, exponent, 0, 1], dtype, out)
