"""The ops that ttnn's layout ops can carry out, so that their tensors need not leave the device."""

import math
from collections.abc import Callable, Sequence
from typing import Any

from iree.compiler import ir

from ....program import Op, Value
from ....program.names import RESHAPES
from ..lowering.lookups import MOST_SLICES
from ..lowering.scalars import ELEMENTS
from ..lowering.tensors import packing
from .views import Shape, View, concat, fill

_DYNAMIC = ir.ShapedType.get_dynamic_size()
_SCATTER = "iree_linalg_ext.scatter"
_SLICES = ("tensor.extract_slice", "tensor.insert_slice")


def shape_of(value: Value) -> Shape:
    return tuple(size or 0 for size in value.type.shape)


def is_storable(value: Value) -> bool:
    type_ = value.type
    return type_.is_tensor and type_.is_static and type_.size > 0 and type_.element in ELEMENTS


def moved_by(op: Op) -> Sequence[Value] | None:
    """The tensors whose elements an op's result consists of, or None if it is not such an op."""
    if op.name == _SCATTER:
        return [op.operands[-1], op.operands[0]] if _replaces_rows(op) else None
    tensors = [each for each in (*op.operands, *op.results) if each.type.is_tensor]
    if len(op.results) != 1 or not op.results[0].type.is_tensor:
        return None
    if not all(map(is_storable, tensors)):
        return None
    if op.name in (*RESHAPES, "tensor.cast", "tensor.concat", "tensor.empty"):
        return tensors[:-1]
    if op.name in _SLICES:
        is_plain = (
            set(op.attributes["static_strides"]) <= {1} and _DYNAMIC not in op.attributes["static_sizes"]
        )
        return tensors[:-1] if is_plain else None
    if op.name == "linalg.unpack":
        return op.operands[:1]
    if op.name == "linalg.fill" and op.operands[0].constant is not None:
        return ()
    return op.operands[:1] if _permutation(op) is not None else None


def offsets_of(op: Op) -> list[Value]:
    """Those that are only known at run time."""
    if op.name == _SCATTER:
        return list(op.operands[1:-1])
    return [each for each in op.operands if not each.type.is_tensor] if op.name in _SLICES else []


def view_of(op: Op, view: Callable[[Value], View]) -> View:
    """The result of an op that `moved_by` takes, given the view of each tensor."""
    inputs, shape = [view(each) for each in moved_by(op) or ()], shape_of(op.results[0])
    if not inputs:
        number = op.operands[0].constant if op.operands else None
        return fill(0.0 if number is None else float(number), shape)
    if op.name == _SCATTER:
        (places, *mask), rest = offsets_of(op), shape[len(op.attributes["dimension_map"]) :]
        rows = inputs[1].reshape([math.prod(inputs[1].shape) // math.prod(rest), *rest])
        return inputs[0].put(rows, places, mask[0] if mask else None)
    if op.name == "tensor.concat":
        return concat(inputs, op.attributes["dim"].value)
    if op.name == "linalg.unpack":
        outer, inner = packing(op)
        lanes = {d: [len(outer) + n] for n, d in enumerate(inner)}
        merged = inputs[0].permute(
            [axis for d in range(len(outer)) for axis in (outer.index(d), *lanes.get(d, ()))]
        )
        return merged.reshape(
            [inputs[0].shape[outer.index(d)] * inner.get(d, 1) for d in range(len(outer))]
        ).crop(shape)
    if op.name in _SLICES:
        moving = iter(offsets_of(op))
        starts: list[Any] = [next(moving) if n == _DYNAMIC else n for n in op.attributes["static_offsets"]]
        sizes = list(op.attributes["static_sizes"])
        if op.name == "tensor.insert_slice":
            return inputs[1].insert(inputs[0].reshape(sizes), starts)
        return inputs[0].window(starts, sizes).reshape(shape)
    order = _permutation(op)
    return (inputs[0] if order is None else inputs[0].permute(order)).reshape(shape)


def _replaces_rows(op: Op) -> bool:
    """Whether a scatter overwrites whole rows: a few, or those of a tensor that is kept, such as a cache."""
    updates, places, *_, whole = op.operands
    indexed, body = list(op.attributes["dimension_map"]), op.ir.regions[0].blocks[0]
    if not (is_storable(updates) and is_storable(whole) and places.type.is_static):
        return False
    count, rest = places.type.size // len(indexed), shape_of(whole)[len(indexed) :]
    is_kept = any(not user.results or user.name == "hal.tensor.export" for user in op.consumers)
    return (
        indexed == list(range(len(indexed)))
        and bool(rest)
        and updates.type.size == count * math.prod(rest)
        and body.operations[0].name.endswith(".yield")
        and body.operations[0].operands[0] == body.arguments[0]
        and (count <= MOST_SLICES or is_kept)
    )


def _permutation(op: Op) -> list[int] | None:
    """For a linalg op that copies each element of its input once, the order of the input's dimensions."""
    facts = op.structured
    if facts is None or len(facts.inputs) != 1 or facts.reductions:
        return None
    (body,), (read, written) = facts.body, facts.maps
    if (body.op, body.value) != ("operand", 0) or facts.inputs[0].type.size != op.results[0].type.size:
        return None
    shape, loops = shape_of(facts.inputs[0]), [index.dim for index in written]
    wide = [d for d, size in enumerate(shape) if size > 1]
    reads = [read[d].dim for d in wide]
    if None in reads or len(set(reads)) < len(reads) or not set(reads) <= set(loops):
        return None
    return [d for d in range(len(shape)) if d not in wide] + sorted(
        wide, key=lambda d: loops.index(read[d].dim)
    )
