"""Conversions that IREE drops, or leaves undefined for some values."""

import numpy as np
from iree.compiler import ir

from .numbers import Number


def widened(x: Number) -> Number:
    """Floats narrower than f32 are computed in f32."""
    return x.to_float(32) if x.is_float and x.width < 32 else x


def to_integer(x: Number, element: ir.Type, *, is_signed: bool) -> Number:
    """Toward zero, as StableHLO does: a number out of range gives the nearest end, and NaN gives 0."""
    x = widened(x)
    least, beyond = (
        (-(2 ** (element.width - 1)), 2 ** (element.width - 1)) if is_signed else (0, 2**element.width)
    )
    last = float(np.nextafter(x.format.dtype.type(beyond), 0))
    bounded = x.like(least).where(x > least, x).at_most(last)
    if is_signed:
        bounded = bounded.where(x.is_nan(), 0)
    whole = bounded.op("arith.fptosi" if is_signed else "arith.fptoui", to=element)
    return whole if int(last) == beyond - 1 else whole.where(x >= beyond, beyond - 1)


def _to_f32_for_rounding(x: Number) -> Number:
    """An inexact result is odd, so that it is never taken for a tie when it is rounded again."""
    if x.width == 32:
        return x
    dropped = (1 << (x.digits - 24)) - 1
    kept = x.bits() & ~dropped
    return kept.where((x.bits() & dropped).differs_from(0), kept | (dropped + 1)).from_bits().to_float(32)


def _bf16_bits(x: Number) -> Number:
    """In the top half of an i32. IREE takes a conversion to bf16 and back for no change."""
    bits = x.bits()
    return (bits + 0x7FFF + (bits >> 16 & 1)).where(x.is_nan(), 0x7FC00000)


def narrowed(x: Number, element: ir.Type) -> Number:
    """The nearest float of a type no wider, with ties to even."""
    if element.width >= 32:
        return x.to_float(element.width)
    x = _to_f32_for_rounding(x)
    if isinstance(element, ir.BF16Type):
        return (_bf16_bits(x) >> 16).to_integer(16).op("arith.bitcast", to=element)
    return x.op("arith.truncf", to=element)


def rounded(x: Number, element: ir.Type) -> Number:
    """The nearest number that f16 or bf16 holds, in f32."""
    if isinstance(element, ir.BF16Type):
        return (_bf16_bits(_to_f32_for_rounding(x)) & 0xFFFF0000).from_bits()
    return narrowed(x, element).to_float(32)
