"""Reads and writes at indices that are data. One out of range fails the call, and touches no other memory."""

from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
import sympy
from iree.compiler import ir
from iree.compiler.dialects import arith, tensor

from ...building.scalars import ScalarOp, scalar_op
from ..arrays import BOOL, INT64, Array, Spec, elementwise, empty, generic, sliced
from ..scope import Size, current, is_open
from .pointwise import apply, astype, filled, iota
from .reductions import linalg_ext
from .shapes import counters, element
from .table import lowers


def within(index: Array, size: Size, *, wraps: bool, checked: bool = True) -> Array:
    """The index clamped to an axis of that size. If it `wraps`, a negative one counts from the end."""
    scope, core = current(), index.core()
    key = index.stored, size, wraps, checked
    if 0 in index.shape:
        return astype(index, INT64)
    scope.require(sympy.Gt(size, 0), f"{scope.op} indexes an axis of size 0")

    def wrapped(value: ir.Value, length: ir.Value, zero: ir.Value) -> ir.Value:
        is_negative = arith.cmpi(arith.CmpIPredicate.slt, value, zero)
        return arith.select(is_negative, arith.addi(value, length), value) if wraps else value

    def clamped(value: ir.Value, length: ir.Value, zero: ir.Value, last: ir.Value) -> ir.Value:
        return arith.minsi(arith.maxsi(wrapped(value, length, zero), zero), last)

    def is_outside(value: ir.Value, length: ir.Value, zero: ir.Value) -> ir.Value:
        return arith.cmpi(arith.CmpIPredicate.uge, wrapped(value, length, zero), length)

    if key not in scope.memo:
        scope.memo[key] = apply(clamped, [core, size, 0, size - 1], INT64, Spec(core.shape, INT64))
        if checked:
            legal = "" if is_open(size) else f": it must be from {-size if wraps else 0} to {size - 1}"
            failures = apply(is_outside, [core, size, 0], INT64, Spec(core.shape, BOOL), BOOL)
            scope.memo["outside", scope.memo[key].value] = failures
            scope.check(failures, f"an index of {scope.op} is out of range{legal}")
    return Array(index.shape, INT64, scope.memo[key].value, index.axes)


def _gather(x: Array, shape: Sequence[Size], places: Sequence[Array | int]) -> Array:
    """For each axis of `x`, `places` has safe indices in the result's shape, or an axis of the result."""
    axes = range(len(shape))

    def read(*values: ir.Value) -> ir.Value:
        point, given = counters(len(shape)), (arith.index_cast(ir.IndexType.get(), value) for value in values)
        return element(x, [point[each] if isinstance(each, int) else next(given) for each in places])

    return generic(
        [(each, axes) for each in places if isinstance(each, Array)], empty(shape, x.dtype), axes, read
    )


def take_along(x: Array, axis: int, index: Array) -> Array:
    return _gather(x, index.shape, [index if each == axis else each for each in range(x.rank)])


def _addresses(
    x: Spec, given: Sequence[Array | None], **rules: bool
) -> tuple[tuple[Size, ...], list[Array | int]]:
    """The shape of `x[given]`, and where each of its elements is in `x`."""
    given = [*given, *[None] * (x.rank - len(given))]
    arrays = {axis: each for axis, each in enumerate(given) if each is not None}
    rank = max(each.rank for each in arrays.values())
    columns = zip(*((1,) * (rank - each.rank) + each.shape for each in arrays.values()))
    common = [next((size for size in column if size != 1), 1) for column in columns]
    # Indices that stand apart put their axes first.
    first = min(arrays) if max(arrays) - min(arrays) < len(arrays) else 0
    whole = [axis for axis in range(x.rank) if axis not in arrays]
    shape = (*(x.shape[axis] for axis in whole[:first]), *common, *(x.shape[axis] for axis in whole[first:]))
    places: dict[int, Array | int] = {axis: n + rank * (n >= first) for n, axis in enumerate(whole)}
    for axis, index in arrays.items():
        safe = within(index, x.shape[axis], **rules)
        places[axis] = safe.placed(range(first + rank - index.rank, first + rank), shape)
    return shape, [places[axis] for axis in range(x.rank)]


def _index(
    out: Spec, x: Array, given: Sequence[Array | None], *, wraps: bool = True, checked: bool = True
) -> Array:
    return _gather(x, *_addresses(x, given, wraps=wraps, checked=checked))


lowers("aten.index.Tensor")(_index)
lowers("aten._unsafe_index.Tensor")(partial(_index, checked=False))
lowers("aten.embedding")(lambda out, table, ids, *_: _index(out, table, [ids], wraps=False))


def _at_least_1d(x: Array) -> Array:
    return x if x.rank else x.reshaped([1])


@lowers("aten.index_select")
def _index_select(out: Spec, x: Array, axis: int, index: Array) -> Array:
    x = _at_least_1d(x)
    return _index(out, x, [*[None] * (axis % x.rank), index], wraps=False).reshaped(out.shape)


@lowers("aten.gather")
def _gather_along(out: Spec, x: Array, axis: int, index: Array, sparse_grad: bool) -> Array:
    x, index = _at_least_1d(x), _at_least_1d(index)
    return take_along(x, axis % x.rank, within(index, x.shape[axis], wraps=False)).reshaped(out.shape)


def _scatter(x: Array, updates: Array, places: Sequence[Array | int], combine: str | None) -> Array:
    """IREE's op indexes leading axes. Whole axes among them get indices too, so `x` is not transposed."""
    if 0 in updates.shape:
        return x
    if x.dtype == BOOL:  # IREE cannot store single bits
        x, updates = (astype(each, np.dtype(np.int8)) for each in (x, updates))
        return astype(_scatter(x, updates, places, {"add": "maximum"}.get(combine or "", combine)), BOOL)
    depth = max(axis for axis, each in enumerate(places) if isinstance(each, Array)) + 1
    rows = updates.shape[: updates.rank - (x.rank - depth)]
    count = sympy.prod(rows) if any(map(is_open, rows)) else int(np.prod(rows))

    def column(place: Array | int) -> ir.Value:
        if isinstance(place, int):
            place = iota(Spec((rows[place],), INT64), rows[place]).placed([place], rows)
        else:
            place = Array(rows, INT64, place.stored, place.axes)
        return place.reshaped([count, 1]).value

    columns = [column(each) for each in places[:depth]]
    starts = tensor.concat(Spec((count, depth), INT64).type, 1, columns) if depth > 1 else columns[0]
    # A call that fails leaves a cache as it was, and does not overwrite its last row.
    failures = [
        Array(rows, BOOL, current().memo["outside", each.stored].value, each.axes)
        for each in places
        if isinstance(each, Array) and ("outside", each.stored) in current().memo
    ]
    is_inside = elementwise(
        lambda *outside: scalar_op("invert", BOOL)(reduce(arith.ori, outside)), failures, Spec(rows, BOOL)
    )
    body: ScalarOp = scalar_op(combine, x.dtype) if combine else lambda new, old: new
    value = linalg_ext(
        "scatter",
        [updates.reshaped([count, *x.shape[depth:]]).value, starts, is_inside.reshaped([count]).value],
        [x.value],
        body,
        dimension_map=ir.DenseI64ArrayAttr.get(list(range(depth))),
        unique_indices=ir.BoolAttr.get(False),
    )
    return Array.dense(value, x.shape, x.dtype)


@lowers("aten.index_put")
def _index_put(
    out: Spec, x: Array, given: Sequence[Array | None], values: Array, accumulate: bool, wraps: bool = True
) -> Array:
    shape, places = _addresses(x, given, wraps=wraps)
    values = astype(values, x.dtype).reshaped(values.shape[max(values.rank - len(shape), 0) :])
    return _scatter(x, values.broadcast(shape), places, "add" if accumulate else None)


def _along(
    combine: str | None, out: Spec, x: Array, axis: int, index: Array, values: Array, alpha: Any = 1
) -> Array:
    x, index, values = map(_at_least_1d, (x, index, values))
    if alpha != 1:
        values = apply(scalar_op("multiply", x.dtype), [values, alpha], x.dtype, values)
    _, places = _addresses(x, [*[None] * (axis % x.rank), index], wraps=False)
    return _scatter(x, values, places, combine).reshaped(out.shape)


lowers("aten.index_copy")(partial(_along, None))
lowers("aten.index_add")(partial(_along, "add"))

_COMBINERS = {"sum": "add", "prod": "multiply", "amax": "maximum", "amin": "minimum"}


@lowers("aten.scatter.src aten.scatter.value aten.scatter.reduce aten.scatter.value_reduce")
@lowers("aten.scatter_reduce.two")
def _scatter_along(
    out: Spec, x: Array, axis: int, index: Array, values: Any, combine: str | None = None, *_: Any
) -> Array:
    x, index = _at_least_1d(x), _at_least_1d(index)
    if 0 in index.shape:
        return x.reshaped(out.shape)
    values = _at_least_1d(values) if isinstance(values, Array) else filled(Spec(index.shape, x.dtype), values)
    for each, size in enumerate(index.shape):
        values = sliced(values, each, 0, size)
    safe = within(index, x.shape[axis], wraps=False)
    places: list[Array | int] = [safe if each == axis % x.rank else each for each in range(x.rank)]
    if axis % x.rank < x.rank - 1:  # each element goes to a place of its own, and not as part of a row
        places[-1] = iota(Spec(index.shape[-1:], INT64), index.shape[-1]).broadcast(index.shape)
    return _scatter(x, values, places, _COMBINERS.get(combine or "", combine)).reshaped(out.shape)


lowers("aten.scatter_add")(lambda *arguments: _scatter_along(*arguments, "add"))
