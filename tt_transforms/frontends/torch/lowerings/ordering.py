"""Sorting, searching and running extremes. NaN counts as the largest value."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import sympy
from iree.compiler import ir
from iree.compiler.dialects import arith, scf, tensor

from ...building import tensors
from ...building.scalars import DType, element_type, kind, scalar_op, widened
from ...building.sizes import as_index
from ..arrays import BOOL, INT64, Array, Spec, elementwise, empty, generic
from ..scope import current, is_open
from .indexing import take_along
from .pointwise import astype, iota
from .reductions import scan
from .shapes import counters, element
from .table import lowers

_MOST_LEVELS = 32


def _is_less(a: ir.Value, b: ir.Value, dtype: DType) -> ir.Value:
    if kind(dtype) != "f":
        return scalar_op("less", dtype)(a, b)
    return arith.andi(arith.cmpf(arith.CmpFPredicate.ULT, a, b), arith.cmpf(arith.CmpFPredicate.ORD, a, a))


def _positions(x: Array, axis: int) -> Array:
    return iota(Spec((x.shape[axis],), INT64), x.shape[axis]).placed([axis], x.shape)


@lowers("aten.sort.stable")
def _sort(out: Sequence[Spec], x: Array, stable: bool, axis: int, descending: bool) -> list[Array]:
    """A bitonic network, in about log2(n)^2 / 2 passes. IREE's own sort takes n^2 steps."""
    if not x.rank:
        return [x, iota(Spec((1,), INT64), 1).reshaped(())]
    axis %= x.rank
    size, keys = x.shape[axis], astype(x, widened(x.dtype))
    levels = _MOST_LEVELS if is_open(size) else max(size - 1, 1).bit_length()
    # A pass pairs place i with i ^ mask. Each level first mirrors its blocks, so that every pair ascends.
    masks = [mask for n in range(levels) for mask in (2 ** (n + 1) - 1, *(2**k for k in reversed(range(n))))]
    passes = sum((n + 1) * sympy.Min(1, sympy.Max(0, size - 2**n)) for n in range(levels))
    table, length = tensors.constant(np.array(masks)).value, as_index(current().index(size))
    start = _positions(x, axis).value
    loop = scf.ForOp(as_index(0), as_index(current().index(passes)), as_index(1), [start])
    fresh = empty(x.shape, INT64)
    loop.operation.move_after(fresh.value.owner)
    with ir.InsertionPoint(loop.body):
        index = ir.IndexType.get()
        mask = arith.index_cast(index, tensor.extract(table, [loop.induction_variable]))
        order = Array.dense(loop.inner_iter_args[0], x.shape, INT64)

        def exchange(mine: ir.Value, _: ir.Value) -> ir.Value:
            point = counters(x.rank)

            def read(array: Array, place: ir.Value) -> ir.Value:
                return element(array, [*point[:axis], place, *point[axis + 1 :]])

            partner = arith.xori(point[axis], mask)
            partner = arith.select(arith.cmpi(arith.CmpIPredicate.ult, partner, length), partner, point[axis])
            theirs = read(order, partner)
            a, b = (read(keys, arith.index_cast(index, each)) for each in (mine, theirs))
            a, b = (b, a) if descending else (a, b)
            came_first = arith.cmpi(arith.CmpIPredicate.slt, mine, theirs)
            is_tie_won = arith.select(
                _is_less(b, a, keys.dtype), arith.constant(element_type(BOOL), 0), came_first
            )
            goes_first = arith.ori(_is_less(a, b, keys.dtype), is_tie_won)
            is_first = arith.cmpi(arith.CmpIPredicate.ult, point[axis], partner)
            return arith.select(arith.xori(goes_first, is_first), theirs, mine)

        scf.YieldOp([generic([(order, range(x.rank))], fresh, range(x.rank), exchange).value])
    order = Array.dense(loop.results[0], x.shape, INT64)
    return [take_along(x, axis, order), order]


def _running(ufunc: str, out: Sequence[Spec], x: Array, axis: int) -> list[Array]:
    """Each extreme so far, and the last place that has it."""
    if not x.rank:
        return [x, iota(Spec((1,), INT64), 1).reshaped(())]
    best = scan(partial(scalar_op, ufunc), x, axis, x.dtype)

    def place_if_best(value: ir.Value, extreme: ir.Value, place: ir.Value) -> ir.Value:
        is_best = arith.ori(
            scalar_op("equal", x.dtype)(value, extreme), scalar_op("not_equal", x.dtype)(value, value)
        )
        return arith.select(is_best, place, arith.constant(place.type, 0))

    places = elementwise(place_if_best, [x, best, _positions(x, axis % x.rank)], out[1])
    return [best, scan(partial(scalar_op, "maximum"), places, axis, INT64)]


lowers("aten.cummax")(partial(_running, "maximum"))
lowers("aten.cummin")(partial(_running, "minimum"))


@lowers("aten._local_scalar_dense prims.item")
def _item(symbol: Any, x: Array) -> Any:
    """A number from the data, which sizes may depend on."""
    is_float = kind(x.dtype) == "f"
    value = element(astype(x, np.dtype(np.float64) if is_float else INT64), [as_index(0)] * x.rank)
    for each in symbol.free_symbols:
        current().bind(each, value if is_float else arith.index_cast(ir.IndexType.get(), value))
    return symbol
