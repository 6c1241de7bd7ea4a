"""The trigonometric functions and their inverses."""

import math
from itertools import pairwise

from iree.compiler.dialects import arith

from .numbers import Number, rarely
from .tables import coefficients, parts, words_of_two_over_pi

_MOST_QUARTERS = 2**20
"""The leading parts of π/2 have 33 digits, so their multiples are exact up to here."""


def _reduced(size: Number) -> list[Number]:
    """A positive angle as a rest within π/4, and a count of quarter turns whose two lowest bits are right."""
    wide, rounder = size.to_float(64), 1.5 * 2**52
    shifted = wide * (2 / math.pi) + rounder
    quarters, half_pi = shifted - rounder, parts("half_pi")
    for part in half_pi if size.width == 64 else (half_pi[0], sum(half_pi[1:])):
        wide = quarters * -part + wide
    usual = [wide.to_float(size.width), shifted.bits().to_integer(size.width)]
    return rarely((size > _MOST_QUARTERS) & (size < math.inf), usual, lambda: _reduced_from_afar(size))


def _reduced_from_afar(size: Number) -> list[Number]:
    """Payne and Hanek's method: multiply, as integers, by just the digits of 2/π that reach the result."""
    bits, width, limits = size.bits(), size.width, size.format
    significand = bits & ((1 << limits.nmant) - 1) | (1 << limits.nmant)
    # Earlier digits only add whole turns. They are counted from one word before the point.
    bias = limits.maxexp - 1 + limits.nmant + 2 - width
    first, second, third = _digits_from(
        (bits >> limits.nmant).at_least(bias) - bias, 2 * limits.maxexp - bias
    )
    carry = _high_word(significand, third)
    low = significand * second + carry
    overflows = Number(arith.cmpi(arith.CmpIPredicate.ult, low.value, carry.value))
    high = significand * first + _high_word(significand, second) + overflows.to_integer(width)
    # The top two bits count quarters. From half a quarter on, the rest is taken back from the next.
    quarters = (high + (1 << (width - 3))) >> (width - 2)
    is_negative = (high << 2) < 0
    high, low = (word.where(is_negative, ~word) for word in (high, low))
    fraction = (high & ((1 << (width - 2)) - 1)).to_float(64) + (low >> 1).to_float(64) * 2.0 ** (1 - width)
    rest = (fraction * (math.pi / 2 * 2.0 ** (2 - width))).to_float(width)
    return [rest.where(is_negative, -rest), quarters]


def _digits_from(start: Number, limit: int) -> list[Number]:
    """Three words of 2/π from a bit below `limit`, by halving the candidates: a table would need a gather."""
    width, steps = start.width, ((limit - 1) // start.width).bit_length()
    words = [start.like(word) for word in [0, *words_of_two_over_pi(width)][: limit // width + 4]]
    for step in (1 << power for power in reversed(range(steps))):
        is_further = (start & (step * width)).differs_from(0)
        further = [word.where(is_further, later) for word, later in zip(words[: step + 3], words[step:])]
        words = further + words[len(further) : step + 3]
    shift = start & (width - 1)
    return [word << shift | later >> 1 >> (width - 1 - shift) for word, later in pairwise(words[:4])]


def _high_word(a: Number, b: Number) -> Number:
    """Of the product. IREE cannot lower `arith.mului_extended` on every vector."""
    half = a.width // 2
    mask = (1 << half) - 1
    first = (a >> half) * (b & mask) + ((a & mask) * (b & mask) >> half)
    second = (a & mask) * (b >> half) + (first & mask)
    return (a >> half) * (b >> half) + (first >> half) + (second >> half)


def _sine_and_cosine(x: Number) -> tuple[Number, Number, Number]:
    """Of the rest of |x|, and its count of quarters."""
    r, quarters = _reduced(abs(x))
    square = r * r
    sine = r + r * square * square.polynomial(coefficients("sin", x.digits))
    return sine, square.polynomial([1, -0.5, *coefficients("cos", x.digits)]), quarters


def _negated_by(x: Number, top_bit: Number) -> Number:
    return (x.bits() ^ (top_bit & (1 << (x.width - 1)))).from_bits()


def _turned(sine: Number, cosine: Number, quarters: Number) -> Number:
    return _negated_by(sine.where(quarters.to_integer(1), cosine), quarters << (sine.width - 2))


def sin(x: Number) -> Number:
    return _negated_by(_turned(*_sine_and_cosine(x)), x.bits())


def cos(x: Number) -> Number:
    sine, cosine, quarters = _sine_and_cosine(x)
    return _turned(sine, cosine, quarters + 1)


def tan(x: Number) -> Number:
    sine, cosine, quarters = _sine_and_cosine(x)
    is_odd = quarters.to_integer(1)
    return _negated_by(sine.where(is_odd, -cosine) / cosine.where(is_odd, sine), x.bits())


def atan2(y: Number, x: Number) -> Number:
    tall, wide = abs(y), abs(x)
    is_steep = tall > wide
    slope = tall.where(is_steep, wide) / wide.where(is_steep, tall)
    slope = slope.where(tall.equals(wide), 1).where((tall + wide).equals(0), 0)
    square = slope * slope
    angle = slope + slope * square * square.polynomial(coefficients("atan", x.digits))
    angle = angle.where(is_steep, math.pi / 2 - angle)
    return angle.where(x.bits() < 0, math.pi - angle).with_sign_of(y)


def atan(x: Number) -> Number:
    return atan2(x, x.like(1))


def asin(x: Number) -> Number:
    return atan2(x, ((1 - x) * (1 + x)).sqrt())


def acos(x: Number) -> Number:
    return atan2(((1 - x) * (1 + x)).sqrt(), x)
