"""The f32 functions whose expansions in IREE are slow, or wrong for some arguments."""

import functools
import math
from collections.abc import Callable

from iree.compiler import ir

from .code import Code, describe

# A minimax fit to exp on [-ln 2 / 2, ln 2 / 2], with a relative error of 1e-7.
_EXP_POLYNOMIAL = (1.0, 0.999999705, 0.499991461, 0.166676401, 0.0418983908, 0.0082902295)
_ROUNDER = 1.5 * 2**23


def _power(code: Code, base: ir.Value, exponent: ir.Value) -> ir.Value:
    """IREE computes exp(exponent * log(base)), which is only right for a positive, finite base."""

    def equals(value: ir.Value, number: float) -> ir.Value:
        return code.compare("oeq", value, code.like(number, value))

    def is_whole(value: ir.Value) -> ir.Value:
        return code.compare("oeq", code.same("math.floor", value), value)

    size = code.same("math.absf", base)
    logarithm = code.same("arith.mulf", exponent, code.same("math.log", size))
    power = FUNCTIONS["math.exp"](code, logarithm)
    power = code.select(
        code.same("arith.ori", equals(size, 1), equals(exponent, 0)), code.like(1, base), power
    )
    is_even = is_whole(code.same("arith.mulf", exponent, code.like(0.5, base)))
    signed = code.select(is_even, power, code.same("math.copysign", power, base))
    is_negative = code.same(
        "arith.andi",
        *(code.compare(p, base, code.like(n, base)) for p, n in (("olt", 0), ("ogt", -math.inf))),
    )
    return code.select(is_whole(exponent), signed, code.select(is_negative, code.like(math.nan, base), power))


def _exponential(code: Code, x: ir.Value, log2_of_base: float) -> ir.Value:
    """2^n * exp(r), with a whole n and a small r. Results too small for a normal number are 0."""

    def multiply_add(a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        return code.same("arith.addf", code.same("arith.mulf", a, b), c)

    def number(value: float) -> ir.Value:
        return code.like(value, x)

    x = code.bounded("ogt", x, number(-126 / log2_of_base))
    x = code.bounded("olt", x, number(128.25 / log2_of_base))
    # Adding a large number rounds, and leaves the exponent of 2^(n - 1) in the lowest bits.
    # n - 1, because n itself reaches 128 while the result is still finite.
    shifted = multiply_add(x, number(log2_of_base), number(_ROUNDER + 126))
    n = code.same("arith.subf", shifted, number(_ROUNDER + 126))
    r = multiply_add(n, number(-1 / log2_of_base), x)
    unit = log2_of_base * math.log(2)
    *lower, total = (number(2 * c * unit**power) for power, c in enumerate(_EXP_POLYNOMIAL))
    for coefficient in reversed(lower):
        total = multiply_add(total, r, coefficient)
    bits = code.op("arith.bitcast", code.type("i32", describe(x)[1]), shifted)
    scale = code.op("arith.bitcast", x.type, code.same("arith.shli", bits, code.like(23, bits)))
    return code.same("arith.mulf", total, scale)


def _periodic(code: Code, x: ir.Value, name: str) -> ir.Value:
    """IREE takes whole turns off in f32, which is off by 1e-4 from a few thousand on. In f64, from 1e12."""
    wide = code.op("arith.extf", code.type("f64", describe(x)[1]), x)
    turns = code.same("arith.mulf", wide, code.like(1 / math.tau, wide))
    part = code.same("arith.subf", turns, code.same("math.roundeven", turns))
    return code.same(
        name, code.op("arith.truncf", x.type, code.same("arith.mulf", part, code.like(math.tau, wide)))
    )


def _angle(code: Code, y: ir.Value, x: ir.Value) -> ir.Value:
    """IREE's atan2 divides y by x, which is NaN at the origin and for two infinities."""
    tall, wide = code.same("math.absf", y), code.same("math.absf", x)
    slope = code.select(code.compare("oeq", tall, wide), code.like(1, x), code.same("arith.divf", tall, wide))
    is_origin = code.compare("oeq", code.same("arith.addf", tall, wide), code.like(0, x))
    angle = code.same("math.atan", code.select(is_origin, code.like(0, x), slope))
    is_left = code.compare("olt", code.same("math.copysign", code.like(1, x), x), code.like(0, x))
    return code.same(
        "math.copysign", code.select(is_left, code.same("arith.subf", code.like(math.pi, x), angle), angle), y
    )


def _cube_root(code: Code, x: ir.Value) -> ir.Value:
    is_infinite = code.compare("oeq", code.same("math.absf", x), code.like(math.inf, x))
    return code.select(is_infinite, x, code.same("math.cbrt", x))


FUNCTIONS: dict[str, Callable[..., ir.Value]] = {
    "math.exp": functools.partial(_exponential, log2_of_base=math.log2(math.e)),
    "math.exp2": functools.partial(_exponential, log2_of_base=1.0),
    "math.powf": _power,
    "math.atan2": _angle,
    "math.cbrt": _cube_root,
    **{name: functools.partial(_periodic, name=name) for name in ("math.sin", "math.cos", "math.tan")},
}
