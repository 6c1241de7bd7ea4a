"""The linalg ops that compute: elementwise ops, reductions and contractions."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor

from ...program.tags import attribute
from . import scalars
from .scalars import DType, ScalarOp, cast, scalar_op
from .sizes import shape_of
from .tensors import Shape, Tensor, empty, full, with_unit_axes

Subscripts = Sequence[Hashable]
"""For each axis of an operand: the name of a loop, a tuple of loops to add up, or None for index 0."""


@dataclass(frozen=True)
class Strided:
    """In an input's subscripts, `step` times the loop named `loop`."""

    loop: Hashable
    step: int


def generic(
    inputs: Sequence[tuple[Tensor, Subscripts]], init: Tensor, loops: Subscripts, body: ScalarOp
) -> Tensor:
    """`init[loops] = body(*inputs, init)`. Loops that only the inputs name are reductions."""
    names, maps = _loop_nest(inputs, loops)
    values = [operand.value for operand, _ in inputs]
    iterators = [linalg.IteratorType["parallel" if name in loops else "reduction"] for name in names]
    op = linalg.GenericOp_(values, [init.value], maps, iterators)
    block = op.regions[0].blocks[0]
    with ir.InsertionPoint(block):
        linalg.yield_([body(*block.arguments)])
    return Tensor(op.results[0], init.dtype)


def _loop_nest(
    inputs: Sequence[tuple[Tensor, Subscripts]], result: Subscripts
) -> tuple[list[Hashable], list[ir.AffineMap]]:
    """The loops in order, and each operand's indexing map."""
    read = (term.loop for _, subscripts in inputs for index in subscripts for term in _terms(index))
    names = list(dict.fromkeys([*result, *read]))

    def affine_map(subscripts: Subscripts) -> ir.AffineMap:
        terms = (
            [ir.AffineDimExpr.get(names.index(term.loop)) * term.step for term in _terms(index)]
            for index in subscripts
        )
        return ir.AffineMap.get(len(names), 0, [sum(each, ir.AffineConstantExpr.get(0)) for each in terms])

    return names, [*(affine_map(subscripts) for _, subscripts in inputs), affine_map(result)]


def _terms(index: Hashable) -> list[Strided]:
    terms = () if index is None else index if isinstance(index, tuple) else (index,)
    return [term if isinstance(term, Strided) else Strided(term, 1) for term in terms]


def named(name: str, inputs: Sequence[Tensor], init: Tensor, **attributes: ir.Attribute) -> Tensor:
    values = [operand.value for operand in (*inputs, init)]
    segments = {"operandSegmentSizes": ir.DenseI32ArrayAttr.get([len(inputs), 1])}
    op = ir.Operation.create(
        f"linalg.{name}", [init.value.type], values, {**segments, **attributes}, regions=1
    )
    linalg.fill_builtin_region(op)
    return Tensor(op.result, init.dtype)


def elementwise(body: ScalarOp, operands: Sequence[Tensor | np.generic], dtype: DType) -> Tensor:
    """Apply `body` with NumPy's broadcasting. Scalars become constants in the op's body."""
    shape = np.broadcast_shapes(*(operand.shape for operand in operands))
    inputs = [_broadcast(operand, shape) for operand in operands if isinstance(operand, Tensor)]
    axes = sorted({axis for _, subscripts in inputs for axis in subscripts if axis is not None})

    def with_scalars(*arguments: ir.Value) -> ir.Value:
        given = iter(arguments)
        return body(*(next(given) if isinstance(x, Tensor) else scalars.number(x, x.dtype) for x in operands))

    result = generic(inputs, empty([shape[axis] for axis in axes], dtype), axes, with_scalars)
    return with_unit_axes(result, axes, len(shape))


def _broadcast(x: Tensor, shape: Shape) -> tuple[Tensor, list[int | None]]:
    core, held = x.core or (x, range(x.rank))
    axes = [axis + len(shape) - x.rank for axis in held]
    return core, [axis if size == shape[axis] else None for axis, size in zip(axes, core.shape)]


def astype(x: Tensor, dtype: DType) -> Tensor:
    return x if x.dtype == dtype else elementwise(lambda value: cast(value, x.dtype, dtype), [x], dtype)


def broadcast_to(x: Tensor, shape: Shape) -> Tensor:
    if np.broadcast_to(np.broadcast_to(0, x.shape), shape).shape == x.shape:
        return x
    return generic([_broadcast(x, shape)], empty(shape, x.dtype), range(len(shape)), lambda value, _: value)


def flip(x: Tensor, axes: Sequence[int]) -> Tensor:
    """Gathers by index, since stock IREE tiles an indexing map that counts down wrongly."""

    def mirrored(_: ir.Value) -> ir.Value:
        point = [linalg.IndexOp(axis).result for axis in range(x.rank)]
        for axis in axes:
            point[axis] = arith.subi(arith.constant(ir.IndexType.get(), x.shape[axis] - 1), point[axis])
        return tensor.extract(x.value, point)

    return generic([], empty(x.shape, x.dtype), range(x.rank), mirrored) if axes else x


def reduce(ufunc: str, x: Tensor, axes: Sequence[int], dtype: DType) -> Tensor:
    """Combine the elements along `axes`, which the result lacks."""
    starts = {
        "add": 0,
        "multiply": 1,
        "maximum": scalars.extreme(dtype, False),
        "minimum": scalars.extreme(dtype, True),
    }
    wide = scalars.widened(dtype) if ufunc in ("add", "multiply") else dtype
    combine = scalar_op(ufunc, wide)
    kept = [axis for axis in range(x.rank) if axis not in axes]
    init = full([x.shape[axis] for axis in kept], starts[ufunc], wide)
    if 0 in x.shape:
        return astype(init, dtype)
    inputs = [(x, range(x.rank))]
    return astype(
        generic(inputs, init, kept, lambda value, total: combine(cast(value, x.dtype, wide), total)), dtype
    )


def scan(combine: ScalarOp, x: Tensor, axis: int) -> Tensor:
    """The running total along an axis, which includes each element."""
    if 0 in x.shape or x.shape[axis] == 1:
        return x
    shape = shape_of(x.value)
    outputs = [empty(shape, x.dtype).value, full([*shape[:axis], *shape[axis + 1 :]], 0, x.dtype).value]
    settings = {"dimension": attribute(axis), "inclusive": ir.BoolAttr.get(True)}
    op = ir.Operation.create(
        "iree_linalg_ext.scan", [each.type for each in outputs], [x.value, *outputs], settings, regions=1
    )
    body = op.regions[0].blocks.append(*[scalars.element_type(x.dtype)] * 2)
    with ir.InsertionPoint(body):
        ir.Operation.create("iree_linalg_ext.yield", [], [combine(*body.arguments)])
    return Tensor(op.results[0], x.dtype)


def contract(inputs: Sequence[tuple[Tensor, Subscripts]], loops: Subscripts) -> Tensor:
    """The sum of the products of one or two operands, which have the same element type."""
    dtype, sizes = inputs[0][0].dtype, {name: n for x, names in inputs for name, n in zip(names, x.shape)}
    init = full([sizes[name] for name in loops], 0, scalars.widened(dtype))
    if 0 in sizes.values():
        return astype(init, dtype)
    return astype(add_products(inputs, init, loops), dtype)


def add_products(inputs: Sequence[tuple[Tensor, Subscripts]], init: Tensor, loops: Subscripts) -> Tensor:
    """`init[loops] += product(*inputs)`, in the element type of `init`."""
    operands, wide = [operand for operand, _ in inputs], init.dtype
    name = _matmul_name([list(subscripts) for _, subscripts in inputs], list(loops))
    if name and scalars.kind(wide) != "b":
        maps = ir.ArrayAttr.get([ir.AffineMapAttr.get(each) for each in _loop_nest(inputs, loops)[1]])
        return named(name, operands, init, indexing_maps=maps)

    def accumulate(*values: ir.Value) -> ir.Value:
        factors = [cast(value, operand.dtype, wide) for value, operand in zip(values, operands)]
        term = scalar_op("multiply", wide)(*factors) if len(factors) > 1 else factors[0]
        return scalar_op("add", wide)(values[-1], term)

    return generic(inputs, init, loops, accumulate)


def _matmul_name(inputs: list[list[Hashable]], result: list[Hashable]) -> str | None:
    if len(result) not in (2, 3) or not inputs[0] or inputs[0][-1] in (*result, None):
        return None
    *batch, m, n = result
    k = inputs[0][-1]
    return ("batch_matmul" if batch else "matmul") if inputs == [[*batch, m, k], [*batch, k, n]] else None
