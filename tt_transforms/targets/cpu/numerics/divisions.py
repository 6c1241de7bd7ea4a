"""Divisions that would trap, and the remainder of f64s, for which IREE's runtime has no routine."""

import math

from iree.compiler import ir
from iree.compiler.dialects import scf, vector

from .numbers import Number


def divide_integers(name: str, a: Number, b: Number) -> Number:
    """MLIR leaves a divisor of 0 undefined, and -1 under the least integer. Here they give 0 and wrap.

    Kernels also rely on it: they compute borders from whatever lies in memory, and then drop them.
    """
    if (b.known or 0) > 0:
        return a.op(name, b)
    may_trap = b.equals(0) | b.equals(-1) if name.endswith("si") else b.equals(0)
    result = a.op(name, b.where(may_trap, 1))
    return result if ".rem" in name else result.where(may_trap, a * b)


def _significand_and_exponent(x: Number) -> tuple[Number, Number]:
    """A subnormal number has the least normal exponent, and no leading one."""
    bits, places = abs(x).bits(), x.format.nmant
    exponent = (bits >> places).at_least(1)
    return bits - ((exponent - 1) << places), exponent


def remainder(x: Number, y: Number) -> Number:
    """Long division of the significands, by as many digits a step as a word has to spare. It is exact."""
    places = x.format.nmant
    spare = x.width - x.digits
    (dividend, larger_exponent), (divisor, exponent) = map(_significand_and_exponent, (x, y))
    divisor, gap = divisor.at_least(1), (larger_exponent - exponent).at_least(0)
    widest = gap
    if isinstance(gap.value.type, ir.VectorType):
        widest = Number(vector.reduction(gap.element, vector.CombiningKind.MAXSI, gap.value))
    bounds = (each.value for each in (widest.like(0), widest, widest.like(spare)))
    loop = scf.ForOp(*bounds, [dividend.op("arith.remui", divisor).value, gap.value])
    with ir.InsertionPoint(loop.body):
        rest, left = map(Number, loop.inner_iter_args)
        step = left.at_most(spare)
        scf.YieldOp([(rest << step).op("arith.remui", divisor).value, (left - step).value])
    size = Number(loop.results[0]).to_float(x.width) * 2.0**-places * (exponent << places).from_bits()
    is_defined = (abs(x) < math.inf) & (abs(y) > 0)
    return size.with_sign_of(x).where(abs(x) < abs(y), x).where(~is_defined, math.nan)
