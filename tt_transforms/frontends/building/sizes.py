"""The sizes of tensors, as numbers or index values."""

from collections.abc import Sequence
from typing import TypeAlias

from iree.compiler import ir
from iree.compiler.dialects import arith, tensor

Size: TypeAlias = int | ir.Value
"""A size that is known, or computed at run time."""


def as_index(size: Size) -> ir.Value:
    return arith.constant(ir.IndexType.get(), size) if isinstance(size, int) else size


def shape_of(x: ir.Value) -> list[Size]:
    return [size_of(x, axis) for axis in range(x.type.rank)]


def size_of(x: ir.Value, axis: int) -> Size:
    return tensor.dim(x, as_index(axis)) if x.type.is_dynamic_dim(axis) else x.type.shape[axis]


def static(sizes: Sequence[Size]) -> list[int]:
    return [size if isinstance(size, int) else ir.ShapedType.get_dynamic_size() for size in sizes]


def dynamic(sizes: Sequence[Size]) -> list[ir.Value]:
    return [size for size in sizes if not isinstance(size, int)]


def type_like(x: ir.Value, shape: Sequence[Size]) -> ir.Type:
    """The type of a tensor with the elements of `x` and another shape."""
    return ir.RankedTensorType.get(static(shape), x.type.element_type)
