"""Products of 8-bit integers, summed exactly in int32, with their zero points applied outside the sum.

sum (a - za)(b - zb) = sum ab - zb sum a - za (sum b - count zb)
"""

from collections.abc import Hashable
from dataclasses import dataclass, replace

from ..building import loops
from ..building.scalars import DType
from . import layout, sizes
from .arrays import Array, constant, elementwise, lift
from .elements import INT8, INT32, UINT8, ufuncs
from .reducing import Operand, contract

MOST_TERMS = 2**31 // 255**2
"""A longer sum could overflow, which a model that multiplies floats does not expect."""


@dataclass(frozen=True)
class Quantized:
    """`(values - zero) * scale`. The last two broadcast against the first, and have its rank."""

    values: Array
    zero: Array
    scale: Array

    def is_uniform_along(self, *axes: int) -> bool:
        return all(x.shape[axis] == 1 for x in (self.zero, self.scale) for axis in axes)


def is_zero(x: Array) -> bool:
    return x.numbers is not None and not x.numbers.any()


def transposed(matrix: Array) -> Array:
    result = layout.move_axis(matrix, -1, -2)
    if matrix.quantized is None:
        return result
    parts = (layout.move_axis(x, -1, -2) for x in vars(matrix.quantized).values())
    return replace(result, quantized=Quantized(*parts))


def _spread(x: Array, names: loops.Subscripts, result: loops.Subscripts) -> Array:
    """`x` with its axes where the result has them. Those that the result lacks have size 1."""
    extents: dict[Hashable, sizes.Size] = dict(zip(names, x.shape))
    return layout.reshape(x, [extents.get(name, 1) for name in result])


def with_opposite_signs(
    a: Array, a_zero: Array, b: Array, b_zero: Array
) -> tuple[Array, Array, Array, Array]:
    """The same numbers as unsigned bytes and signed ones, which CPUs multiply fastest."""
    if a.dtype == b.dtype == INT8:
        return _moved(a, UINT8), _moved(a_zero, UINT8), b, b_zero
    if a.dtype == b.dtype == UINT8:
        return a, a_zero, _moved(b, INT8), _moved(b_zero, INT8)
    return a, a_zero, b, b_zero


def _moved(x: Array, dtype: DType) -> Array:
    """By 128, into the range of the other type of byte."""
    return elementwise(lambda value: ufuncs.bitwise_xor(value.astype(UINT8), 128), x, dtype=dtype)


def integer_product(a: Operand, a_zero: Array, b: Operand, b_zero: Array, result: loops.Subscripts) -> Array:
    """A matmul along the axis "k". Each zero point has its operand's rank, and size 1 along that axis."""

    def sums(operand: Operand) -> Array:
        x, names = operand
        return _spread(total(x, [list(names).index("k")]), [name for name in names if name != "k"], result)

    x, a_zero, y, b_zero = with_opposite_signs(a[0], a_zero, b[0], b_zero)
    a, b = (x, a[1]), (y, b[1])
    count = a[0].shape[list(a[1]).index("k")]
    zeros = _spread(a_zero, a[1], result), _spread(b_zero, b[1], result)
    return corrected(contract([a, b], result, INT32), sums(a), sums(b), *zeros, count)


def total(x: Array, axes: list[int]) -> Array:
    """A sum in int32, which makes no wide copy of constant weights."""
    if x.numbers is not None:
        return constant(x.numbers.sum(tuple(axes), INT32))
    return contract([(x, range(x.rank))], [axis for axis in range(x.rank) if axis not in axes], INT32)


def corrected(
    products: Array, a_sums: Array, b_sums: Array, a_zero: Array, b_zero: Array, count: sizes.Size
) -> Array:
    if not is_zero(b_zero):
        products, b_sums = _less(products, b_zero, a_sums), _less(b_sums, b_zero, lift(count, INT32))
    return products if is_zero(a_zero) else _less(products, a_zero, b_sums)


def _less(x: Array, zero: Array, factor: Array) -> Array:
    if zero.numbers is not None and factor.numbers is not None:
        return x - zero.astype(INT32) * factor
    only = layout.reshape(zero, ()) if all(size == 1 for size in zero.shape) else zero
    return elementwise(lambda value, z, by: value - z.astype(INT32) * by, x, only, factor, shape=zero.shape)


def dequantized_product(a: Operand, b: Operand, result: loops.Subscripts) -> Array | None:
    """A matmul of two dequantized arrays, if their scales can be taken out of the sum."""
    (x, left), (y, right) = a, b
    p, q, count = x.quantized, y.quantized, x.shape[-1]
    if p is None or q is None or not sizes.at_most(count, MOST_TERMS):
        return None
    if not (p.is_uniform_along(list(left).index("k")) and q.is_uniform_along(list(right).index("k"))):
        return None
    sums = integer_product((p.values, left), p.zero, (q.values, right), q.zero, result)
    scale = _spread(p.scale, left, result).widened() * _spread(q.scale, right, result).widened()
    return sums.astype(scale.dtype) * scale
