"""Logarithms, powers and roots. Each writes its argument as 2^e (1 + f), with 1 + f within √2 of 1."""

import math

import numpy as np

from .exponentials import LN2, exp2_of_sum, exp_of_sum, rough_exp
from .numbers import Number, exact_sum
from .tables import WIDE_DIGITS, coefficients, parts

_LARGEST_SMALL_POWER = 4
_SHIFT = 54


def _made_normal(x: Number) -> tuple[Number, Number]:
    """x with a subnormal one scaled by 2^_SHIFT, and whether it was."""
    is_subnormal = x < float(x.format.tiny)
    return x.where(is_subnormal, x * 2.0**_SHIFT), is_subnormal


def _decomposed(x: Number) -> tuple[Number, Number]:
    """e and f."""
    normal, was_scaled = _made_normal(x)
    e, f = _decomposed_normal(normal)
    return e.where(was_scaled, e - _SHIFT), f


def _decomposed_normal(x: Number) -> tuple[Number, Number]:
    limits = x.format
    least, one = (int(np.array(each, limits.dtype).view(f"i{x.width // 8}")) for each in (0.5**0.5, 1))
    moved = x.bits() + (one - least)
    exponent = ((moved >> limits.nmant).to_integer(32) - (limits.maxexp - 1)).to_float(x.width)
    return exponent, ((moved & ((1 << limits.nmant) - 1)) + least).from_bits() - 1


def _log_near_one(f: Number, digits: int) -> Number:
    """log(1 + f) = 2 atanh(s), arranged so that the error of s hardly counts."""
    s = f / (f + 2)
    return f - s * (f - s * s * (s * s).polynomial(coefficients("log", digits)))


def _with_special_values(logarithm: Number, x: Number) -> Number:
    finite = logarithm.where(x <= 0, -math.inf).where(x < 0, math.nan)
    return x.where(x < math.inf, finite)


def _exact_product(a: Number, b: Number) -> tuple[Number, Number]:
    (a_head, a_rest), (b_head, b_rest) = a.halves(), b.halves()
    return exact_sum(a_head * b_head, a_head * b_rest + a_rest * b)


def _long_log(x: Number) -> tuple[Number, Number]:
    """The logarithm of an f64 as a sum, with a dozen more digits: 2s + 2s^3/3 + a small rest."""
    e, f = _decomposed(x)
    divisor, divisor_low = exact_sum(2, f)
    s = f / divisor
    product, product_low = _exact_product(s, divisor)
    s_low = (f - product - product_low - s * divisor_low) / divisor
    square, square_low = _exact_product(s, s)
    cube, cube_low = _exact_product(square, s)
    third = (cube * (2 / 3)).halves()[0]
    third_low = ((cube * 2 - third * 3) + (cube_low + square_low * s) * 2) * (1 / 3)
    rest = cube * square * square.polynomial(coefficients("log_tail", x.digits))
    ln2, ln2_low = parts("ln2_64")
    first, first_low = exact_sum(e * ln2, s * 2)
    second, second_low = exact_sum(first, third)
    from_s_low = s_low * (square * (square + 1) + 1) * 2
    return exact_sum(second, rest + (first_low + second_low + third_low + from_s_low + e * ln2_low))


def _wide_log(x: Number) -> Number:
    """The logarithm of an f32, in f64."""
    e, f = (each.to_float(64) for each in _decomposed(x))
    return e * LN2 + _log_near_one(f, WIDE_DIGITS)


def _by_iree(name: str, x: Number, of_two: float) -> Number:
    """IREE's logarithms of an f32 are quick, and right but for subnormal numbers."""
    normal, was_scaled = _made_normal(x)
    logarithm = normal.op(name)
    return logarithm.where(was_scaled, logarithm - _SHIFT * of_two)


def log(x: Number) -> Number:
    if x.width == 32:
        return _by_iree("math.log", x, LN2)
    e, f = _decomposed(x)
    head, tail = parts("ln2_64")
    return _with_special_values(e * head + (e * tail + _log_near_one(f, x.digits)), x)


def log2(x: Number) -> Number:
    if x.width == 32:
        return _by_iree("math.log2", x, 1)
    e, f = _decomposed(x)
    return _with_special_values(_log_near_one(f, x.digits) * (1 / LN2) + e, x)


def log10(x: Number) -> Number:
    """With spare digits, so that a power of ten gives a whole number."""
    if x.width == 32:
        return _with_special_values((_wide_log(x) * math.log10(math.e)).to_float(32), x)
    (high, low), (factor, factor_low) = _long_log(x), parts("log10_e")
    head, rest = high.halves()
    return _with_special_values(head * factor + ((rest + low) * factor + high * factor_low), x)


def log1p(x: Number) -> Number:
    if x.width == 32:
        return x.op("math.log1p")
    total = x + 1
    lost = ((x - (total - 1)) / total).where((total <= 0) | total.equals(math.inf), 0)
    return (log(total) + lost).where(total.equals(1), x)


def _arc(x: Number, less_one: Number) -> Number:
    """log(1 + less_one), which is log(2x) wherever a square of x might overflow."""
    is_large = x > 1 / x.format.eps
    logarithm = log1p(less_one.where(is_large, x))
    return logarithm.where(is_large, logarithm + LN2)


def asinh(x: Number) -> Number:
    return _arc(abs(x), abs(x) + x * x / ((x * x + 1).sqrt() + 1)).with_sign_of(x)


def acosh(x: Number) -> Number:
    return _arc(x, (x - 1) + ((x - 1) * (x + 1)).sqrt()).where(x < 1, math.nan)


def atanh(x: Number) -> Number:
    return (log1p(abs(x) * 2 / (1 - abs(x))) * 0.5).with_sign_of(x)


def rsqrt(x: Number) -> Number:
    return 1 / x.sqrt()


def _power_of_size(size: Number, exponent: Number) -> Number:
    known = exponent.known
    if size.width == 32 and known is not None and abs(known) <= _LARGEST_SMALL_POWER and known % 1:
        # As in gamma correction. So small an exponent magnifies the logarithm's error too little to need f64.
        e, f = _decomposed_normal(size) if known > 1 else _decomposed(size)
        head = round(known * 2**12) / 2**12
        power = exp2_of_sum(e * head, e * (known - head) + _log_near_one(f, size.digits) * (known / LN2))
        at_zero, at_infinity = (0, math.inf) if known > 0 else (math.inf, 0)
        ends = size.where(size.equals(math.inf), at_infinity)
        return ends.where(size < math.inf, power.where(size <= 0, at_zero))
    if size.width == 32:
        logarithm = _with_special_values(_wide_log(size), size.to_float(64))
        return rough_exp(exponent.to_float(64) * logarithm, WIDE_DIGITS).to_float(32)
    high, low = _long_log(size)
    product, product_low = _exact_product(exponent, high)
    plain = exponent * _with_special_values(high, size)
    is_out_of_range = ~(abs(plain) < size.format.maxexp)
    small = (product_low + exponent * low).where(is_out_of_range, 0)
    return exp_of_sum(product.where(is_out_of_range, plain), small)


def _power_by_constant(x: Number, exponent: float | None) -> Number | None:
    """The squares, cubes and roots that models write as powers."""
    if exponent == 0.5:
        return abs(x.sqrt()).where(x.equals(-math.inf), math.inf)
    if exponent == -1:
        return 1 / x
    if exponent is None or exponent not in range(1, _LARGEST_SMALL_POWER + 1):
        return None
    power = x
    for _ in range(int(exponent) - 1):
        power *= x
    return power


def _is_whole(x: Number) -> Number:
    # Adding this rounds away the fraction. Nothing as large has one.
    size, rounder = abs(x), 2.0**x.format.nmant
    return (size >= rounder) | ((size + rounder) - rounder).equals(size)


def _signed_power(x: Number, exponent: Number, is_odd: Number) -> Number:
    power = _power_of_size(abs(x), exponent).where(abs(x).equals(1) & ~exponent.is_nan(), 1)
    return power.where(is_odd, power.with_sign_of(x)).where(exponent.equals(0) | x.equals(1), 1)


def power(x: Number, exponent: Number) -> Number:
    if (multiplied := _power_by_constant(x, exponent.known)) is not None:
        return multiplied
    is_whole = _is_whole(exponent)
    signed = _signed_power(x, exponent, is_whole & ~_is_whole(exponent * 0.5))
    return signed.where(~is_whole & (x < 0) & (x > -math.inf), math.nan)


def whole_power(x: Number, exponent: Number) -> Number:
    """The exponent is an integer, which f64 holds with all the digits that matter."""
    if (multiplied := _power_by_constant(x, exponent.known)) is not None:
        return multiplied
    return _signed_power(x, exponent.to_float(x.width), exponent.to_integer(1))


def cbrt(x: Number) -> Number:
    """Newton's method, from a third of the bits. They are nearly the logarithm, so that is within 6%."""
    (size, was_scaled), one = _made_normal(abs(x)), (x.format.maxexp - 1) << x.format.nmant
    third = size.bits().to_float(x.width) * (1 / 3) + one * (2 / 3)
    root = third.op("arith.fptosi", to=size.bits().element).from_bits()
    for _ in range(3 if x.width == 32 else 4):
        root -= (root - size / (root * root)) * (1 / 3)
    root = root.where(was_scaled, root * 2.0 ** (-_SHIFT // 3))
    return x.where((size > 0) & (size < math.inf), root.with_sign_of(x))
