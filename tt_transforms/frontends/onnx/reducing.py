"""Reductions, contractions and scans of arrays."""

import functools
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import numpy as np
from iree.compiler import ir

from ...errors import PayloadError
from ..building import loops, scalars
from ..building.scalars import DType, kind
from . import layout, sizes
from .arrays import Array, computed, constant, elementwise, empty, filled, full, iota, without_unit_axes
from .elements import INT64, Element, apply, ufuncs, where
from .sizes import Size

Operand = tuple[Array, loops.Subscripts]


def identity(ufunc: str, dtype: DType) -> Any:
    return {"add": 0, "multiply": 1}.get(ufunc, scalars.extreme(dtype, largest=ufunc == "minimum"))


def reduce(ufunc: str, x: Array, axes: Sequence[int], keepdims: bool = False) -> Array:
    """Combine along `axes`, in the type of `x`."""
    kept = [axis for axis in range(x.rank) if axis not in axes]
    shape, start = [x.shape[axis] for axis in kept], identity(ufunc, x.dtype)
    if 0 in x.shape:
        result = full(shape, start, x.dtype)
    elif x.numbers is not None and x.is_held:
        result = constant(getattr(np, ufunc).reduce(x.numbers, tuple(axes)), x.dtype)
    elif all(x.shape[axis] == 1 for axis in axes):
        result = layout.reshape(x, shape)
    elif x.known is not None and x.numbers is None and not kept:
        result = functools.reduce(getattr(np, ufunc), (constant(size, x.dtype) for size in x.known.flat))
    else:
        init, combine = filled(shape, start, x.dtype), scalars.scalar_op(ufunc, x.dtype)
        total = loops.generic([(x.tensor, range(x.rank))], init.tensor, kept, combine)
        result = computed(total.value, shape, x.dtype)
    return layout.unsqueeze(result, *axes) if keepdims else result


def mean(x: Array, axes: Sequence[int], keepdims: bool = False) -> Array:
    """Of floats, in at least float32."""
    result = reduce("add", x.widened(), axes) / sizes.product(x.shape[axis] for axis in axes)
    return layout.unsqueeze(result, *axes) if keepdims else result


def position_of(ufunc: str, x: Array, axis: int, last: bool = False) -> Array:
    """Where the maximum or the minimum along an axis is. A NaN beats every number."""
    sizes.require_at_most(1, x.shape[axis], "its axis is empty")

    def position(value: Element, best: Element, i: Element) -> Element:
        is_best = ufuncs.logical_or(value == best, value != value) if kind(x.dtype) == "f" else value == best
        return where(is_best, i, 0 if last else np.iinfo(INT64).max)

    best, positions = reduce(ufunc, x, [axis], keepdims=True), iota(x.shape[axis], axis, x.rank)
    return reduce(
        "maximum" if last else "minimum", elementwise(position, x, best, positions, dtype=INT64), [axis]
    )


def contract(operands: Sequence[Operand], result: loops.Subscripts, dtype: DType | None = None) -> Array:
    """The sum of products, with einsum's broadcasting. It is in `dtype`, by default at least float32."""
    if dtype is None and len({x.dtype for x, _ in operands}) > 1:
        found = " and ".join(str(x.dtype) for x, _ in operands)
        raise PayloadError(f"its operands must have one type, but have {found}")
    extents: dict[Hashable, Size] = {}
    for x, names in operands:
        for name, size in zip(names, x.shape, strict=True):
            (extents[name],) = sizes.broadcast([extents.get(name, 1)], [size])
    stretched = [
        (x, [None if size == 1 and extents[name] != 1 else name for name, size in zip(names, x.shape)])
        for x, names in operands
    ]
    shape = [extents[name] for name in result]
    return sum_of_products(stretched, result, shape, dtype or scalars.widened(operands[0][0].dtype))


def sum_of_products(
    operands: Sequence[Operand], result: loops.Subscripts, shape: Sequence[Size], dtype: DType
) -> Array:
    if 0 in shape or any(0 in x.shape for x, _ in operands):
        return full(shape, 0, dtype)
    inputs, init = [without_unit_axes(*each) for each in operands], filled(shape, 0, dtype).tensor
    if kind(dtype) == "f":
        return computed(loops.add_products(inputs, init, result).value, shape, dtype)

    def accumulate(*values: ir.Value) -> ir.Value:  # a named matmul would give unsigned factors a sign
        factors = (Element(value, x.dtype).astype(dtype) for value, (x, _) in zip(values, operands))
        return (Element(values[-1], dtype) + functools.reduce(ufuncs.multiply, factors)).value

    return computed(loops.generic(inputs, init, result, accumulate).value, shape, dtype)


def scan(combine: Callable[[Element, Element], Element], x: Array, axis: int) -> Array:
    """The running total along an axis, which includes each element."""
    if 0 in x.shape or x.shape[axis] == 1:
        return x
    outputs = [empty(x.shape, x.dtype).value, filled(layout.replaced(x.shape, axis), 0, x.dtype).value]
    settings = {
        "dimension": ir.IntegerAttr.get(scalars.element_type(INT64), axis),
        "inclusive": ir.BoolAttr.get(True),
    }
    op = ir.Operation.create(
        "iree_linalg_ext.scan", [each.type for each in outputs], [x.value, *outputs], settings, regions=1
    )
    write_combiner(op, combine, x.dtype)
    return computed(op.results[0], x.shape, x.dtype)


def running_sum(x: Array, axis: int) -> Array:
    return scan(functools.partial(apply, "add"), x, axis)


def write_combiner(op: ir.Operation, combine: Callable[[Element, Element], Element], dtype: DType) -> None:
    block = op.regions[0].blocks.append(*[scalars.element_type(dtype)] * 2)
    with ir.InsertionPoint(block):
        combined = combine(*(Element(value, dtype) for value in block.arguments))
        ir.Operation.create("iree_linalg_ext.yield", [], [combined.scalar()])
