"""Reductions and scans."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, math

from ...building.scalars import DType, ScalarOp, cast, element_type, extreme, kind, scalar_op, widened
from ..arrays import Array, Spec, empty, full, generic
from .pointwise import astype
from .table import lowers


def identity(ufunc: str, dtype: DType) -> Any:
    """What a reduction starts from."""
    return {"add": 0, "multiply": 1}.get(ufunc, extreme(dtype, largest=ufunc == "minimum"))


def reduce(ufunc: str, out: Spec, x: Array, axes: Sequence[int] | None = None, *_: Any) -> Array:
    """Over all the axes, if none is named."""
    gone = {axis % max(x.rank, 1) for axis in axes or range(x.rank)}
    kept = [axis for axis in range(x.rank) if axis not in gone]
    wide = widened(out.dtype)
    if 0 in x.shape:
        return full(out.shape, identity(ufunc, wide), out.dtype)
    init = full([x.shape[axis] for axis in kept], identity(ufunc, wide), wide)
    x, combine = astype(x.written_out() if x.is_broadcast else x, out.dtype), scalar_op(ufunc, wide)
    total = generic(
        [(x, range(x.rank))], init, kept, lambda value, so_far: combine(cast(value, x.dtype, wide), so_far)
    )
    return astype(total, out.dtype).reshaped(out.shape)


lowers("aten.sum.dim_IntList prims.sum")(partial(reduce, "add"))
lowers("prims.prod")(partial(reduce, "multiply"))
lowers("aten.amax prims.amax")(partial(reduce, "maximum"))
lowers("aten.amin prims.amin")(partial(reduce, "minimum"))


def linalg_ext(
    name: str,
    operands: Sequence[ir.Value],
    results: Sequence[ir.Value],
    body: ScalarOp,
    **attributes: ir.Attribute,
) -> ir.Value:
    """An op of IREE's whose body combines two elements. `results` are the tensors that it writes into."""
    op = ir.Operation.create(
        f"iree_linalg_ext.{name}",
        [each.type for each in results],
        [*operands, *results],
        attributes,
        regions=1,
    )
    block = op.regions[0].blocks.append(*[results[0].type.element_type] * 2)
    with ir.InsertionPoint(block):
        ir.Operation.create("iree_linalg_ext.yield", operands=[body(*block.arguments)])
    return op.results[0]


def scan(combiner: Callable[[DType], ScalarOp], x: Array, axis: int, dtype: DType) -> Array:
    """PyTorch keeps the running total of f32 in f64, and that of narrower floats in f32."""
    if not x.rank or x.shape[axis] == 1:
        return astype(x, dtype)
    axis %= x.rank
    wide = (
        np.dtype(np.float64)
        if dtype == np.float32
        else np.dtype(np.int8)
        if kind(dtype) == "b"
        else widened(dtype)
    )
    totals, last = empty(x.shape, wide), empty([*x.shape[:axis], *x.shape[axis + 1 :]], wide)
    value = linalg_ext(
        "scan",
        [astype(astype(x, dtype), wide).value],
        [totals.value, last.value],
        combiner(wide),
        dimension=ir.IntegerAttr.get(element_type(np.dtype(np.int64)), axis),
        inclusive=ir.BoolAttr.get(True),
        operandSegmentSizes=ir.DenseI32ArrayAttr.get([1, 2]),
    )
    return astype(Array.dense(value, x.shape, wide), dtype)


def _log_add_exp(dtype: DType) -> ScalarOp:
    def combine(a: ir.Value, b: ir.Value) -> ir.Value:
        high, low = arith.maximumf(a, b), arith.minimumf(a, b)
        total = arith.addf(high, math.log1p(math.exp(arith.subf(low, high))))
        return arith.select(scalar_op("isinf", dtype)(high), high, total)

    return combine


lowers("aten.cumsum")(lambda out, x, axis, _: scan(partial(scalar_op, "add"), x, axis, out.dtype))
lowers("aten.cumprod")(lambda out, x, axis, _: scan(partial(scalar_op, "multiply"), x, axis, out.dtype))
lowers("aten.logcumsumexp")(lambda out, x, axis: scan(_log_add_exp, x, axis, out.dtype))
