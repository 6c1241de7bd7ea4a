"""The values of a graph: tensors with symbolic shapes, whose contents may be known during the import."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor
from numpy.lib.mixins import NDArrayOperatorsMixin

from ..building import loops, scalars, tensors
from ..building.scalars import DType
from ..building.tensors import LARGEST_INLINE_BYTES, Tensor
from . import sizes
from .elements import BOOL, INT8, INT64, PREDICATES, CannotFold, Element, element, settled
from .scope import current
from .sizes import Shape, Size

MOST_FOLDED_BYTES = 2**16
"""Folding makes no constant that is larger than this and than its operands, so narrow weights stay narrow."""
_MOST_FOLDED_SIZES = 64


@dataclass(eq=False, repr=False)
class Array(NDArrayOperatorsMixin):
    shape: Shape
    dtype: DType
    known: np.ndarray | None = None
    """The contents: numbers, or sizes in an array of objects."""
    written: ir.Value | None = None
    quantized: Any = None
    """The integers that this was dequantized from, for a product to use in its place."""
    counts_from: Size | None = None
    """The first element, if they count up by one as positions do. Gathering is then slicing."""
    unreshaped: "Array | None" = None
    """If this is a reshape of a computed array, that array."""

    def __array_ufunc__(self, ufunc: np.ufunc, _: str, *operands: Any, **out: Any) -> "Array":
        return elementwise(ufunc, *operands, dtype=BOOL if ufunc.__name__ in PREDICATES else None)

    @property
    def rank(self) -> int:
        return len(self.shape)

    @property
    def numbers(self) -> np.ndarray | None:
        """The contents, if they are the same at every call."""
        return None if self.known is None or self.known.dtype == object else self.known

    @property
    def is_held(self) -> bool:
        """Whether the contents are known, and a copy would take no more memory than they do."""
        return self.known is not None and (self.known.nbytes <= MOST_FOLDED_BYTES or _uniform(self) is None)

    @property
    def value(self) -> ir.Value:
        if self.written is None and self.numbers is not None:
            with ir.InsertionPoint.at_block_begin(current().entry):
                self.written = _constant(self.numbers)
        if self.written is not None:
            return self.written
        assert self.known is not None
        if self.dtype == BOOL:  # IREE cannot widen a list of single bits to bytes
            return loops.astype(constant(self.known).tensor, BOOL).value
        entries = [element(size, self.dtype).scalar() for size in self.known.flat]
        return tensor.from_elements(tensor_type(self.shape, self.dtype), entries)

    @property
    def tensor(self) -> Tensor:
        return Tensor(self.value, self.dtype)

    def astype(self, dtype: DType) -> "Array":
        return self if dtype == self.dtype else elementwise(lambda x: x, self, dtype=dtype, widens=False)

    def widened(self) -> "Array":
        return self.astype(scalars.widened(self.dtype))

    def at(self, *point: Any) -> Element:
        """Read an element, which must be inside the array."""
        here = ir.InsertionPoint.current
        with ir.InsertionPoint(here.block.owner) if here.block.owner.name == "linalg.generic" else here:
            value = self.value
        return Element(tensor.extract(value, [element(i, INT64).index() for i in point]), self.dtype)


def tensor_type(shape: Sequence[Size], dtype: DType) -> ir.Type:
    dynamic = ir.ShapedType.get_dynamic_size()
    return tensors.tensor_type([size if isinstance(size, int) else dynamic for size in shape], dtype)


def computed(value: ir.Value, shape: Sequence[Size], dtype: DType) -> Array:
    shape = tuple(map(sizes.plain, shape))
    current().not_negative.update(n for n in shape if not (isinstance(n, int) or n.is_nonnegative))
    return Array(shape, dtype, written=retyped(value, shape, dtype))


def retyped(value: ir.Value, shape: Sequence[Size], dtype: DType) -> ir.Value:
    """The same tensor, with just the static sizes of `shape` in its type."""
    type_ = tensor_type(shape, dtype)
    return value if value.type == type_ else tensor.cast(type_, value)


def constant(values: Any, dtype: DType | None = None) -> Array:
    held = np.asarray(values)
    dtype = dtype or (INT64 if held.dtype == object else held.dtype)
    return Array(
        held.shape, dtype, settled(held, dtype) if held.dtype == object else held.astype(dtype, copy=False)
    )


def lift(value: Any, dtype: DType) -> Array:
    """An array as it is, and a number or a size as an array of `dtype`."""
    if isinstance(value, Array):
        return value
    return constant(value).astype(dtype) if hasattr(value, "free_symbols") else constant(value, dtype)


def _constant(values: np.ndarray) -> ir.Value:
    if not values.size:
        return tensors.empty(values.shape, values.dtype).value
    if values.size > 1 and not any(step for step, size in zip(values.strides, values.shape) if size > 1):
        return tensors.full(values.shape, values.flat[0], values.dtype).value
    if values.dtype == BOOL and values.size > LARGEST_INLINE_BYTES:  # a blob cannot hold single bits
        return loops.astype(Tensor(_constant(values.view(INT8)), INT8), BOOL).value
    type_ = tensors.tensor_type(values.shape, values.dtype)
    return arith.constant(type_, tensors.elements(values, type_))


def empty(shape: Sequence[Size], dtype: DType) -> Array:
    if 0 in shape and sizes.is_static(shape):
        return constant(np.empty(shape, dtype))
    return computed(tensors.empty(sizes.mixed(shape), dtype).value, shape, dtype)


def full(shape: Sequence[Size], value: Any, dtype: DType) -> Array:
    if sizes.is_static(shape):
        return constant(np.broadcast_to(element(value, dtype).value, shape))
    return filled(shape, value, dtype)


def filled(shape: Sequence[Size], value: Any, dtype: DType) -> Array:
    """A new tensor, for an op to accumulate into."""
    return computed(tensors.full(sizes.mixed(shape), value, dtype).value, shape, dtype)


def iota(count: Size, axis: int = 0, rank: int = 1) -> Array:
    """0, 1, 2, ... along one axis. The other axes have size 1."""
    shape = [count if each == axis else 1 for each in range(rank)]
    if isinstance(count, int) and count * INT64.itemsize <= MOST_FOLDED_BYTES:
        return constant(np.arange(count).reshape(shape))
    return replace(tabulate(shape, INT64, lambda point: point[axis]), counts_from=0)


def tabulate(
    shape: Sequence[Size], dtype: DType, body: Callable[..., Any], *inputs: tuple[Array, loops.Subscripts]
) -> Array:
    """`body(point, *elements)` at each point. The subscripts of the inputs name axes of the result."""
    result = empty(shape, dtype)
    if 0 in shape:
        return result
    uniform = [_uniform(x) for x, _ in inputs]  # these become scalars in the body
    varying = [each for each, only in zip(inputs, uniform) if only is None]

    def compute(*arguments: ir.Value) -> ir.Value:
        point = [Element(linalg.IndexOp(axis).result, INT64) for axis in range(len(shape))]
        read = (Element(value, x.dtype) for value, (x, _) in zip(arguments, varying))
        given = [next(read) if only is None else only for only in uniform]
        value = element(body(point, *given), dtype).astype(dtype).scalar()
        for each in point:
            if not list(each.value.uses):
                each.value.owner.erase()
        return value

    operands = [without_unit_axes(x, subscripts) for x, subscripts in varying]
    return computed(loops.generic(operands, result.tensor, range(len(shape)), compute).value, shape, dtype)


def without_unit_axes(x: Array, subscripts: loops.Subscripts) -> tuple[Tensor, loops.Subscripts]:
    """Drop the axes whose subscript is None. Stock vectorization refuses a map with constants."""
    kept = [axis for axis, name in enumerate(subscripts) if name is not None]
    shape, names = [x.shape[axis] for axis in kept], [subscripts[axis] for axis in kept]
    if len(kept) == x.rank:
        return x.tensor, names
    if x.known is not None:
        return constant(x.known.reshape(shape), x.dtype).tensor, names
    groups = [list(range(start, end)) for start, end in zip([0, *kept[1:]], [*kept[1:], x.rank])][: len(kept)]
    return Tensor(tensor.collapse_shape(tensor_type(shape, x.dtype), x.value, groups), x.dtype), names


def aligned(x: Array, shape: Sequence[Size]) -> tuple[Array, loops.Subscripts]:
    """`x` as an input that is broadcast to `shape`."""
    axes = range(len(shape) - x.rank, len(shape))
    return x, [None if size == 1 and shape[axis] != 1 else axis for axis, size in zip(axes, x.shape)]


def elementwise(
    body: Callable[..., Any],
    *operands: Any,
    dtype: DType | None = None,
    shape: Sequence[Size] = (),
    widens: bool = True,
) -> Array:
    """Apply `body` with broadcasting. Half-width floats reach it as float32, so they are rounded once.

    Numbers, sizes and by default the result have the type of the first array.
    """
    first = next(each.dtype for each in operands if isinstance(each, Array))
    arrays, result = [lift(each, first) for each in operands], dtype or first
    shape = sizes.broadcast(shape, *(x.shape for x in arrays))

    def compute(elements: Sequence[Element]) -> Element:
        wide = [each.astype(scalars.widened(each.dtype)) for each in elements]
        return element(body(*(wide if widens else elements)), result).astype(result)

    if _is_worth_folding(arrays, shape, result):
        try:
            folded = compute([Element(_at_least_1d(x), x.dtype) for x in arrays]).value
            return constant(np.broadcast_to(folded, shape or (1,)).reshape(shape), result)
        except CannotFold:
            pass
    return tabulate(shape, result, lambda _, *given: compute(given), *(aligned(x, shape) for x in arrays))


def _at_least_1d(x: Array) -> np.ndarray:
    """An element that has axes cannot become an IR value, so folding never writes an op."""
    assert x.known is not None
    return np.atleast_1d(x.known)


def _is_worth_folding(arrays: Sequence[Array], shape: Shape, dtype: DType) -> bool:
    if any(x.known is None for x in arrays) or not sizes.is_static(shape):
        return False
    if any(x.numbers is None for x in arrays):
        return math.prod(shape) <= _MOST_FOLDED_SIZES
    held = [x.numbers.nbytes for x in arrays if x.numbers is not None and _uniform(x) is None]
    return math.prod(shape) * dtype.itemsize <= max([MOST_FOLDED_BYTES, *held])


def _uniform(x: Array) -> Element | None:
    """The one value of a known array that has only one."""
    if x.known is None or not x.known.size or any(s and n > 1 for s, n in zip(x.known.strides, x.shape)):
        return None
    return Element(np.asarray(x.known[(0,) * x.rank], x.known.dtype), x.dtype)
