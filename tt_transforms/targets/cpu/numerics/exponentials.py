"""exp and what follows from it. Each writes its argument as n ln 2 + r, with a whole n and a small r."""

import math
from collections.abc import Callable

from .numbers import Number, exact_sum
from .tables import ERF_END, ERFC_CENTRE, coefficients, parts

LN2 = math.log(2)
# A minimax fit to exp on [-ln 2 / 2, ln 2 / 2], with a relative error of 1e-7.
_QUICK_EXP = (1.0, 0.999999705, 0.499991461, 0.166676401, 0.0418983908, 0.0082902295)
_BEYOND_F32 = 200


def _clamped(x: Number, log2_of_base: float) -> Number:
    """Within the range whose ends give 0 and infinity. The 0 is exact, since underflowing is slow."""
    limits = x.format
    return x.at_least(2 * (limits.minexp - 1) / log2_of_base).at_most((limits.maxexp + 0.25) / log2_of_base)


def _whole_part(power_of_two: Number, offset: int = 0) -> tuple[Number, Number]:
    """n, and in the lowest bits of an integer, the exponent of 2^(n + offset)."""
    limits = power_of_two.format
    rounder = 1.5 * 2**limits.nmant + limits.maxexp - 1 + offset  # adding a large number rounds
    shifted = power_of_two + rounder
    return shifted - rounder, shifted.bits()


def _power_of_two(exponent: Number) -> Number:
    return (exponent << exponent.from_bits().format.nmant).from_bits()


def _split(power_of_two: Number) -> tuple[Number, Callable[[Number], Number]]:
    """n, and what multiplies by 2^n: in two halves, as 2^n may be out of range while the result is not."""
    limits = power_of_two.format
    n, exponent = _whole_part(power_of_two, limits.maxexp - 1)
    half = exponent >> 1 & 2 * limits.maxexp - 1
    return n, lambda value: value * _power_of_two(half) * _power_of_two(exponent - half)


def _reduced(x: Number, n: Number) -> tuple[Number, Number]:
    """r as an exact part and a small correction."""
    head, tail = parts(f"ln2_{x.width}")
    return n * -head + x, n * -tail


def _beyond_linear(r: Number, digits: int) -> Number:
    """exp(r) - 1 - r."""
    return r * r * r.polynomial(coefficients("exp", digits))


def _quick_powers(log2_of_base: float, factor: float = 1) -> list[float]:
    """The coefficients of factor * base^r in f32. They give up two bits to save five instructions."""
    return [factor * c * (log2_of_base * LN2) ** power for power, c in enumerate(_QUICK_EXP)]


def _quick(x: Number, log2_of_base: float) -> Number:
    x = _clamped(x, log2_of_base)
    n, scaled = _split(x * log2_of_base)
    return scaled((n * (-1 / log2_of_base) + x).polynomial(_quick_powers(log2_of_base)))


def power_from(x: Number, log2_of_base: float, lowest: int) -> Number:
    """A cheaper base^x in f32, with one scale. It is 0 below 2^lowest.

    If that scale cannot reach infinity, x must be at most 0.
    """
    x, offset = x.at_least(lowest / log2_of_base), -127 - lowest
    if lowest + 255 >= x.format.maxexp:
        x = x.at_most((lowest + 255) / log2_of_base)
    n, exponent = _whole_part(x * log2_of_base, offset)
    fraction = (n * (-1 / log2_of_base) + x).polynomial(_quick_powers(log2_of_base, 2.0**-offset))
    return fraction * _power_of_two(exponent)


def exp_of_sum(x: Number, small: Number | None = None) -> Number:
    """exp(x + small). All but the last rounding are made up for, so a result that fits the type is exact."""
    bounded = _clamped(x, 1 / LN2)
    n, scaled = _split(bounded * (1 / LN2))
    r, correction = _reduced(bounded, n)
    if small is not None:
        correction += small.where(bounded.differs_from(x), 0)
    total, lost = exact_sum(1, r)
    return scaled(total + (lost + (correction + _beyond_linear(r + correction, x.digits))))


def exp2_of_sum(x: Number, small: Number) -> Number:
    """2^(x + small) in f32, for an `x` whose digits would not all fit in that sum."""
    total = x + small
    bounded = _clamped(total, 1)
    n, scaled = _split(bounded)
    r = ((x - n) + small).where(bounded.differs_from(total), 0.25)
    return scaled(r.polynomial(_quick_powers(1)))


def rough_exp(x: Number, digits: int) -> Number:
    """In f64, for a result that is rounded to f32."""
    x = x.at_least(-_BEYOND_F32).at_most(_BEYOND_F32)
    n, exponent = _whole_part(x * (1 / LN2))
    r, correction = _reduced(x, n)
    return (r + correction).polynomial([1, 1, *coefficients("exp", digits)]) * _power_of_two(exponent)


def exp(x: Number) -> Number:
    return _quick(x, 1 / LN2) if x.width == 32 else exp_of_sum(x)


def exp2(x: Number) -> Number:
    if x.width == 32:
        return _quick(x, 1)
    x = _clamped(x, 1)
    n, scaled = _split(x)
    r = (x - n) * LN2
    return scaled(1 + (r + _beyond_linear(r, x.digits)))


def expm1(x: Number) -> Number:
    bounded = x.at_least(-x.digits).at_most((x.format.maxexp + 0.25) * LN2)
    n, exponent = _whole_part(bounded * (1 / LN2), -1)
    (r, correction), half_scale = _reduced(bounded, n), _power_of_two(exponent)
    fraction = r + (correction + _beyond_linear(r + correction, x.digits))
    return ((half_scale * fraction + (half_scale - 0.5)) * 2).where(abs(x) < x.format.eps / 4, x)


def tanh(x: Number) -> Number:
    grown = expm1(abs(x).at_most(x.digits / 2) * 2)
    return (grown / (grown + 2)).with_sign_of(x)


def _halved_if_large(x: Number) -> tuple[Number, Number]:
    """exp(|x|) overflows before sinh and cosh do, so for a large x they square exp(|x| / 2)."""
    is_large = abs(x) > x.format.maxexp / 2
    return abs(x).where(is_large, abs(x) * 0.5), is_large


def sinh(x: Number) -> Number:
    size, is_large = _halved_if_large(x)
    grown = expm1(size)
    return ((grown + grown / (grown + 1)) * 0.5).where(is_large, grown * 0.5 * grown).with_sign_of(x)


def cosh(x: Number) -> Number:
    size, is_large = _halved_if_large(x)
    power = exp_of_sum(size)
    return (power * 0.5 + 0.5 / power).where(is_large, power * 0.5 * power)


def _erfc_of_positive(x: Number) -> Number:
    x = x.at_most(math.sqrt((x.digits - x.format.minexp) * LN2))
    head, rest = x.halves()
    square, lost = exact_sum(head * head, rest * (x + head))
    scaled = ((x - ERFC_CENTRE) / (x + ERFC_CENTRE)).polynomial(coefficients("erfc", x.digits))
    return exp_of_sum(-square, -lost) * (scaled / (x * 2 + 1))


def erfc(x: Number) -> Number:
    tail = _erfc_of_positive(abs(x))
    return tail.where(x < 0, 2 - tail).where(x.equals(0), 1)


def _quick_erf(x: Number) -> Number:
    """1 - 2^t, taken apart as in expm1, so that one formula holds near 0 and far from it."""
    size = abs(x).at_most(ERF_END)
    exponent = size * size.polynomial(coefficients("erfc_exponent", x.digits))
    n, bits = _whole_part(exponent)
    r, scale = exponent - n, _power_of_two(bits)
    powers = [c * LN2**power for power, c in enumerate([1, *coefficients("exp", x.digits)], 1)]
    return ((1 - scale) - r * r.polynomial(powers) * scale).with_sign_of(x)


def erf(x: Number) -> Number:
    if x.width == 32:
        return _quick_erf(x)
    near_zero = x * ((x * x).polynomial(coefficients("erf", x.digits)) + 1)
    return (1 - _erfc_of_positive(abs(x))).where(abs(x) < 1, near_zero).with_sign_of(x)
