"""Elementwise ops: arithmetic, comparisons, activations and casts."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building.scalars import kind
from .. import elements, layout
from ..arrays import Array, elementwise, full
from ..elements import BOOL, FLOAT64, INT64, PREDICATES, Element, apply, clip, ufuncs, where
from ..indexing import fail_where
from ..nodes import LOWERINGS, MICROSOFT, dtype_of, fixed, lowers, option

_UNARY = {
    **{op: op.lower() for op in ("Cos", "Cosh", "Sin", "Sinh", "Tan", "Tanh", "Erf", "IsNaN")},
    **{op: op.lower() for op in ("Ceil", "Floor", "Exp", "Expm1", "Log", "Log1p", "Sqrt")},
    **{op: "arc" + op[1:] for op in ("Acos", "Acosh", "Asin", "Asinh", "Atan", "Atanh")},
    "Abs": "absolute",
    "BitwiseNot": "invert",
    "Neg": "negative",
    "Not": "logical_not",
    "Reciprocal": "reciprocal",
    "Round": "rint",
}
_BINARY = {
    **{op: f"logical_{op.lower()}" for op in ("And", "Or", "Xor")},
    **{f"Bitwise{op}": f"bitwise_{op.lower()}" for op in ("And", "Or", "Xor")},
    "Add": "add",
    "Sub": "subtract",
    "Mul": "multiply",
    "Equal": "equal",
    "Less": "less",
    "LessOrEqual": "less_equal",
    "Greater": "greater",
    "GreaterOrEqual": "greater_equal",
}
_MOST_MULTIPLIED = 4
"""Larger constant powers of floats would gather too much rounding as products."""


def _ufunc(name: str, *operands: Array) -> Array:
    return elementwise(functools.partial(apply, name), *operands, dtype=BOOL if name in PREDICATES else None)


def _unary(name: str) -> Callable[..., Array]:
    return lambda x: _ufunc(name, x)


def _binary(compute: Callable[[Array, Array], Array]) -> Callable[..., Array]:
    def lowering(a: Array, b: Array, *, broadcast: int = 0, axis: int | None = None) -> Array:
        if broadcast and axis is not None:  # before opset 7
            b = layout.reshape(b, [*b.shape, *[1] * (a.rank - b.rank - layout.axis_of(axis, a.rank))])
        return compute(a, b)

    return lowering


def _variadic(name: str) -> Callable[..., Array]:
    combine = functools.partial(apply, name)
    return lambda *xs: elementwise(lambda *each: functools.reduce(combine, each), *xs)


def divide(a: Array, b: Array) -> Array:
    if kind(a.dtype) == "f":
        return a / b
    fail_where(b == 0, "an integer is divided by zero")
    return _ufunc("quotient", a, b)


@lowers("Mod")
def modulo(a: Array, b: Array, *, fmod: int = 0) -> Array:
    is_float = kind(a.dtype) == "f"
    if not is_float:
        fail_where(b == 0, "an integer is divided by zero")

    def remainder(x: Element, y: Element) -> Element:
        if not (is_float or fmod) and y.is_known and np.all(y.value.dtype != object and y.value > 0):
            return x % y
        rest = ufuncs.fmod(x, y) if is_float else x - y * apply("quotient", x, y)
        if fmod:
            return rest
        moved = where(ufuncs.logical_and(rest != 0, (rest < 0) != (y < 0)), rest + y, rest)
        return ufuncs.copysign(moved, y) if is_float else moved

    return elementwise(remainder, a, b)


def power(x: Array, y: Array) -> Array:
    exponent = y.numbers.item() if y.numbers is not None and y.numbers.size == 1 else 0
    if exponent in range(1, _MOST_MULTIPLIED + 1):
        return elementwise(lambda base, _: functools.reduce(ufuncs.multiply, [base] * int(exponent)), x, y)
    if kind(x.dtype) == "f":
        return elementwise(_whole_power if kind(y.dtype) != "f" and y.numbers is None else _real_power, x, y)
    if kind(y.dtype) != "f":
        return elementwise(lambda a, b: _integer_power(a, b.astype(INT64)), x, y)

    def of_integers(a: Element, b: Element) -> Element:
        real = ufuncs.power(a.astype(FLOAT64), b.astype(FLOAT64)).astype(a.dtype)
        return where(b == ufuncs.floor(b), _integer_power(a, b.astype(INT64)), real)

    return elementwise(of_integers, x, y)


def _real_power(base: Element, exponent: Element) -> Element:
    return ufuncs.power(base, exponent.astype(base.dtype))


def _whole_power(base: Element, exponent: Element) -> Element:
    """As a float, a large odd exponent is even."""
    real = _real_power(base, exponent)
    return where(ufuncs.logical_and((exponent & 1) != 0, base < 0), -abs(real), real)


def _integer_power(base: Element, exponent: Element) -> Element:
    """Past an exponent of 63, only the powers of 0, 1 and -1 do not overflow."""
    bits = where(ufuncs.logical_or(exponent > 63, exponent < 0), 62 + (exponent & 1), exponent)
    result, square = base * 0 + 1, base
    for bit in range(6):
        result, square = where((bits & (1 << bit)) != 0, result * square, result), square * square
    return where(ufuncs.logical_and(exponent < 0, abs(base) != 1), 0, result)


@lowers("BitShift")
def shift(x: Array, y: Array, *, direction: str) -> Array:
    move = option("direction", direction, {"LEFT": ufuncs.left_shift, "RIGHT": ufuncs.right_shift})
    last = 8 * x.dtype.itemsize - 1

    def shifted(value: Element, amount: Element) -> Element:
        fits = ufuncs.logical_and(amount >= 0, amount <= last)
        moved = move(value, where(fits, amount, last))
        return moved if direction == "RIGHT" and kind(x.dtype) == "i" else where(fits, moved, 0)

    return elementwise(shifted, x, y)


@lowers("Sign")
def sign(x: Array) -> Array:
    return ufuncs.minimum(x, 1) if kind(x.dtype) == "u" else ufuncs.sign(x)


@lowers("IsInf")
def is_infinite(x: Array, *, detect_negative: int = 1, detect_positive: int = 1) -> Array:
    if detect_negative and detect_positive:
        return ufuncs.isinf(x)
    if detect_negative or detect_positive:
        return x == (math.inf if detect_positive else -math.inf)
    return full(x.shape, False, BOOL)


@lowers("Mean")
def mean(*xs: Array) -> Array:
    return elementwise(lambda *each: functools.reduce(ufuncs.add, each) / len(each), *xs)


@lowers("Where")
def select(condition: Array, a: Array, b: Array) -> Array:
    return elementwise(where, condition, a, b, dtype=a.dtype, widens=False)


@lowers("Clip")
def clamp(x: Array, min: Array | float | None = None, max: Array | float | None = None) -> Array:
    above = x if min is None else ufuncs.maximum(x, min)
    return above if max is None else ufuncs.minimum(above, max)


@lowers("Cast")
def cast(x: Array, *, to: int, saturate: int = 1, round_mode: str = "up") -> Array:
    """The other attributes only bear on 8-bit floats, which are refused."""
    return x.astype(dtype_of(to))


@lowers("CastLike")
def cast_like(x: Array, like: Array, *, saturate: int = 1, round_mode: str = "up") -> Array:
    return x.astype(like.dtype)


@lowers("BitCast")
def bit_cast(x: Array, *, to: int) -> Array:
    dtype = dtype_of(to)
    if dtype.itemsize != x.dtype.itemsize:
        raise PayloadError(f"{x.dtype} and {dtype} differ in width")
    if BOOL in (dtype, x.dtype):
        return x.astype(dtype)
    return elementwise(lambda value: elements.reinterpret(value, dtype), x, dtype=dtype, widens=False)


@lowers("Dropout")
def dropout(
    x: Array, ratio: Any = None, training: Array | None = None, *, seed: int = 0, is_test: int = 1
) -> list[Array]:
    is_training = not is_test or (training is not None and fixed(training, "training_mode").any())
    if is_training and (ratio is None or fixed(ratio, "ratio").any()):
        raise PayloadError("training mode is random, and is not supported: export the model for inference")
    return [x, full(x.shape, True, BOOL)]


@lowers("PRelu")
def parametric_relu(x: Array, slope: Array) -> Array:
    return elementwise(lambda value, factor: where(value < 0, value * factor, value), x, slope)


def sigmoid(x: Element) -> Element:
    return 1 / (1 + ufuncs.exp(-x))


def softplus(x: Element) -> Element:
    return ufuncs.maximum(x, 0) + ufuncs.log1p(ufuncs.exp(-abs(x)))


def hard_sigmoid(x: Element, alpha: float = 0.2, beta: float = 0.5) -> Element:
    return clip(x * alpha + beta, 0, 1)


def gelu(x: Element, approximate: str = "none") -> Element:
    if option("approximate", approximate, ["none", "tanh"]) == "tanh":
        return x * 0.5 * (1 + ufuncs.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * (x * x * x))))
    return x * 0.5 * (1 + apply("erf", x * math.sqrt(0.5)))


def selu(x: Element, alpha: float = 1.6732631921768188, gamma: float = 1.0507010221481323) -> Element:
    return gamma * where(x > 0, x, alpha * ufuncs.expm1(x))


ACTIVATIONS: dict[str, Any] = {
    "Celu": lambda x, alpha=1.0: where(x > 0, x, alpha * ufuncs.expm1(x / alpha)),
    "Elu": lambda x, alpha=1.0: where(x < 0, alpha * ufuncs.expm1(x), x),
    "Gelu": gelu,
    "HardSigmoid": hard_sigmoid,
    "HardSwish": lambda x: x * hard_sigmoid(x, 1 / 6),
    "LeakyRelu": lambda x, alpha=0.01: where(x < 0, x * alpha, x),
    "Mish": lambda x: x * ufuncs.tanh(softplus(x)),
    "Relu": lambda x: ufuncs.maximum(x, 0),
    "Selu": selu,
    "Sigmoid": sigmoid,
    "Softplus": softplus,
    "Softsign": lambda x: x / (1 + abs(x)),
    "Swish": lambda x, alpha=1.0: x * sigmoid(x * alpha),
    "ThresholdedRelu": lambda x, alpha=1.0: where(x > alpha, x, 0),
    MICROSOFT + "Gelu": lambda x: gelu(x),
    MICROSOFT + "QuickGelu": lambda x, alpha=1.702: x * sigmoid(x * alpha),
}


def _activation(body: Callable[..., Element]) -> Callable[..., Array]:
    @functools.wraps(body)  # so the body's signature says which attributes there are
    def lowering(x: Array, **attributes: Any) -> Array:
        return elementwise(functools.partial(body, **attributes), x)

    return lowering


@lowers(MICROSOFT + "BiasGelu")
def bias_gelu(x: Array, bias: Array) -> Array:
    return elementwise(lambda a, b: gelu(a + b), x, bias)


@lowers(MICROSOFT + "FastGelu")
def fast_gelu(x: Array, bias: Array | None = None) -> Array:
    return elementwise(lambda a: gelu(a, "tanh"), x if bias is None else x + bias)


LOWERINGS.update(
    {
        **{op: _unary(name) for op, name in _UNARY.items()},
        **{op: _binary(functools.partial(_ufunc, name)) for op, name in _BINARY.items()},
        **{op: _variadic(name) for op, name in [("Max", "maximum"), ("Min", "minimum"), ("Sum", "add")]},
        **{op: _activation(body) for op, body in ACTIVATIONS.items()},
        "Div": _binary(divide),
        "Pow": _binary(power),
    }
)
