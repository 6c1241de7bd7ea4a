"""Tensors of static shape, constants, and the ops that only move data."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor

from ...errors import PayloadError
from .scalars import DType, element_type, kind, number

Shape = tuple[int, ...]

# Larger constants are weights: as resource blobs, they pass from tool to tool without being copied.
LARGEST_INLINE_BYTES = 4096


@dataclass(frozen=True, eq=False)
class Tensor:
    value: ir.Value
    dtype: DType
    """MLIR's integers have no sign, so the type alone does not tell."""
    core: "tuple[Tensor, Shape] | None" = None
    """If this is another tensor with axes of size 1 added: that one, and where its axes are in this one."""

    @property
    def shape(self) -> Shape:
        return tuple(self.value.type.shape)

    @property
    def rank(self) -> int:
        return self.value.type.rank


def tensor_type(shape: Sequence[int], dtype: DType) -> ir.Type:
    return ir.RankedTensorType.get(list(shape), element_type(dtype))


def empty(shape: Sequence[int | ir.Value], dtype: DType) -> Tensor:
    return Tensor(tensor.empty(list(shape), element_type(dtype)), dtype)


def full(shape: Sequence[int | ir.Value], value: Any, dtype: DType) -> Tensor:
    return filled(shape, number(value, dtype), dtype)


def filled(shape: Sequence[int | ir.Value], scalar: ir.Value, dtype: DType) -> Tensor:
    return Tensor(linalg.fill(scalar, outs=[empty(shape, dtype).value]), dtype)


def constant(array: np.ndarray) -> Tensor:
    type_ = tensor_type(array.shape, array.dtype)
    if not array.size:
        return empty(array.shape, array.dtype)
    # A copy, since the user may go on to change the array.
    return Tensor(arith.constant(type_, elements(array.copy(), type_)), array.dtype)


def elements(array: np.ndarray, type_: ir.Type, name: str = "weights") -> ir.Attribute:
    """The attribute that holds an array. It may share the array's memory."""
    if kind(array.dtype) == "b":
        return ir.DenseElementsAttr.get([ir.BoolAttr.get(bit) for bit in array.ravel().tolist()], type_)
    bits = np.ascontiguousarray(array).view(f"u{array.itemsize}")  # the buffer protocol lacks bfloat16
    if array.nbytes > LARGEST_INLINE_BYTES:
        return ir.DenseResourceElementsAttr.get_from_buffer(bits, name, type_, alignment=8)
    return ir.DenseElementsAttr.get(bits, type=type_.element_type, shape=list(array.shape))


def reshape(x: Tensor, shape: Sequence[int]) -> Tensor:
    shape, size = tuple(shape), math.prod(x.shape)
    if math.prod(shape) != size:
        raise PayloadError(f"cannot reshape an array of shape {x.shape} to {shape}")
    if shape == x.shape:
        return x
    if not size:
        return empty(shape, x.dtype)
    # Through one dimension (or none): canonicalization joins the two steps wherever one would do.
    flat, value = [size] if size > 1 else [], x.value
    if list(x.shape) != flat:
        value = tensor.collapse_shape(tensor_type(flat, x.dtype), value, [list(range(x.rank))] * len(flat))
    if list(shape) != flat:
        groups = [list(range(len(shape)))] * len(flat)
        value = tensor.expand_shape(tensor_type(shape, x.dtype), value, groups, [], list(shape))
    return Tensor(value, x.dtype)


def with_unit_axes(x: Tensor, axes: Sequence[int], rank: int) -> Tensor:
    """`x` with its axes at the places `axes`. Elementwise ops read past this reshape."""
    if x.rank == rank:
        return x
    sizes = dict(zip(axes, x.shape))
    core, held = x.core or (x, range(x.rank))
    expanded = reshape(x, [sizes.get(axis, 1) for axis in range(rank)])
    return Tensor(expanded.value, x.dtype, (core, tuple(axes[axis] for axis in held)))


def transpose(x: Tensor, order: Sequence[int]) -> Tensor:
    if list(order) == list(range(x.rank)):
        return x
    result = empty([x.shape[axis] for axis in order], x.dtype)
    return Tensor(linalg.transpose(x.value, outs=[result.value], permutation=list(order)).results[0], x.dtype)


def extract(x: Tensor, ranges: Sequence[range]) -> Tensor:
    """A slice, whose steps are positive."""
    shape = tuple(map(len, ranges))
    if shape == x.shape:
        return x
    if 0 in shape:
        return empty(shape, x.dtype)
    type_ = tensor_type(shape, x.dtype)
    return Tensor(tensor.extract_slice(type_, x.value, [], [], [], *_slice_attributes(ranges)), x.dtype)


def insert(part: Tensor, x: Tensor, ranges: Sequence[range]) -> Tensor:
    if 0 in part.shape:
        return x
    return Tensor(tensor.insert_slice(part.value, x.value, [], [], [], *_slice_attributes(ranges)), x.dtype)


def _slice_attributes(ranges: Sequence[range]) -> tuple[list[int], list[int], list[int]]:
    steps = [each.step if len(each) > 1 else 1 for each in ranges]
    return [each.start for each in ranges], [len(each) for each in ranges], steps


def pad(x: Tensor, widths: Sequence[Sequence[int]], value: Any) -> Tensor:
    """Add `widths[axis]` = (before, after) elements on each axis."""
    if not np.any(widths):
        return x
    low, high = ([int(pair[side]) for pair in widths] for side in (0, 1))
    border = number(value, x.dtype)
    type_ = tensor_type([sum(sizes) for sizes in zip(low, x.shape, high)], x.dtype)
    op = tensor.PadOp(type_, x.value, [], [], low, high)
    with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * x.rank)):
        tensor.yield_(border)
    return Tensor(op.result, x.dtype)


def concatenate(parts: Sequence[Tensor], axis: int) -> Tensor:
    if len({(*part.shape[:axis], *part.shape[axis + 1 :], part.rank) for part in parts}) > 1:
        shapes = ", ".join(str(part.shape) for part in parts)
        raise PayloadError(f"cannot concatenate arrays of shapes {shapes} along axis {axis}")
    first, *others = [part for part in parts if part.shape[axis]] or parts[:1]
    if not others:
        return first
    shape = [*first.shape[:axis], sum(part.shape[axis] for part in parts), *first.shape[axis + 1 :]]
    values = [part.value for part in (first, *others)]
    return Tensor(tensor.concat(tensor_type(shape, first.dtype), axis, values), first.dtype)
