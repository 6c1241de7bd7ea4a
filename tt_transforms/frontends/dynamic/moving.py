"""The ops that only move data, on tensors of any element type and with any sizes."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import linalg, tensor

from ..building import loops
from ..building.sizes import Size, dynamic, shape_of, static, type_like
from ..building.tensors import Tensor
from . import sizes

_ANY = np.dtype(object)


def cast(x: ir.Value, type_: ir.Type) -> ir.Value:
    return x if x.type == type_ else tensor.cast(type_, x)


def tabulate(shape: Sequence[Size], element: ir.Type, at: Callable[[list[Size]], ir.Value]) -> ir.Value:
    """The tensor with the element `at(point)` at each point."""
    init, axes = Tensor(tensor.empty(list(shape), element), _ANY), range(len(shape))
    return loops.generic([], init, axes, lambda _: at([linalg.IndexOp(axis).result for axis in axes])).value


def broadcast(x: ir.Value, axes: Sequence[int], shape: Sequence[Size]) -> ir.Value:
    """`x` with its axes at the places `axes`. Only a static size of 1 is stretched."""
    core, subscripts = x, [None if size == 1 else axis for axis, size in zip(axes, x.type.shape)]
    # As IREE does for static sizes. With several dynamic ones, a reshape would merge them.
    if len(dynamic(shape_of(x))) <= 1:
        subscripts = [axis for axis in subscripts if axis is not None]
        if subscripts == [axis for axis, size in enumerate(shape) if size != 1]:
            return reshape(x, shape)
        core = reshape(x, [size for size in shape_of(x) if size != 1])
    init = Tensor(tensor.empty(list(shape), x.type.element_type), _ANY)
    return loops.generic([(Tensor(core, _ANY), subscripts)], init, range(len(shape)), lambda v, _: v).value


def reshape(x: ir.Value, shape: Sequence[Size]) -> ir.Value:
    """Collapse and then expand, in groups of axes as small as the static sizes show to be possible."""
    old, new = list(x.type.shape), static(shape)
    if old == new and len(dynamic(shape)) <= 1:
        return x
    if 0 in new:
        return tensor.empty(list(shape), x.type.element_type)
    cuts = list(pairwise(_cuts(old, new)))
    sources = [list(range(start, end)) for (start, _), (end, _) in cuts]
    results = [list(range(start, end)) for (_, start), (_, end) in cuts]
    if len(sources) < len(old):
        x = tensor.collapse_shape(type_like(x, _merged(old, sources)), x, sources)
    x = cast(x, type_like(x, _merged(new, results)))
    if len(results) < len(new):
        x = tensor.expand_shape(type_like(x, shape), x, results, dynamic(shape), new)
    return x


def _cuts(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """Places at which both shapes can be cut, so that the parts between have as many elements."""
    cuts = [(0, 0)]
    if not (old and new):
        return cuts
    for i in range(1, len(old)):
        for j in range(cuts[-1][1] + 1, len(new)):
            if _are_as_large(old[:i], new[:j]) or _are_as_large(old[i:], new[j:]):
                cuts.append((i, j))
                break
    return [*cuts, (len(old), len(new))]


def _are_as_large(a: list[int], b: list[int]) -> bool:
    return min(*a, *b) > 0 and math.prod(a) == math.prod(b)


def _merged(shape: list[int], groups: list[list[int]]) -> list[int]:
    parts = ([shape[axis] for axis in group] for group in groups)
    return [math.prod(part) if min(part) >= 0 else ir.ShapedType.get_dynamic_size() for part in parts]


def extract(x: ir.Value, starts: Sequence[Size], shape: Sequence[Size], steps: Sequence[Size]) -> ir.Value:
    if 0 in static(shape):  # it may start past the end
        return tensor.empty(list(shape), x.type.element_type)
    parts = starts, shape, steps
    return tensor.extract_slice(type_like(x, shape), x, *map(dynamic, parts), *map(static, parts))


def insert(part: ir.Value, x: ir.Value, starts: Sequence[Size], steps: Sequence[Size]) -> ir.Value:
    parts = starts, shape_of(part), steps
    return tensor.insert_slice(part, x, *map(dynamic, parts), *map(static, parts))


def pad(
    x: ir.Value, fill: ir.Value, low: Sequence[Size], high: Sequence[Size], steps: Sequence[Size]
) -> ir.Value:
    """Set the elements `steps` apart, and add borders. A negative border crops."""
    rank, value = x.type.rank, tensor.extract(fill, [])
    if any(step != 1 for step in steps):
        ends = (sizes.multiply(sizes.subtract(size, 1), step) for size, step in zip(shape_of(x), steps))
        spread = [sizes.maximum(sizes.add(end, 1), 0) for end in ends]
        x = insert(x, broadcast(fill, [], spread), [0] * rank, steps)
    before, after = ([sizes.maximum(width, 0) for width in side] for side in (low, high))
    wanted = [sizes.add(size, sizes.add(a, b)) for a, size, b in zip(low, shape_of(x), high)]
    if any(width != 0 for width in (*before, *after)):
        shape = [sizes.add(size, sizes.add(a, b)) for a, size, b in zip(before, shape_of(x), after)]
        op = tensor.PadOp(
            type_like(x, shape), x, dynamic(before), dynamic(after), static(before), static(after)
        )
        with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * rank)):
            tensor.yield_(value)
        x = op.result
    if min(static([*low, *high]), default=0) >= 0:
        return x
    return extract(x, [sizes.subtract(a, b) for a, b in zip(before, low)], wanted, [1] * rank)
