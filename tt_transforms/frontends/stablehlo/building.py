"""Builders for StableHLO's ops, which have no classes in IREE's bindings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from iree.compiler import ir

from ...program.types import Type, constant_value
from ..building.tensors import elements

_SAME_ELEMENTS = ("stablehlo.reshape", "stablehlo.broadcast_in_dim")


def hlo(name: str, result: ir.Type, *operands: ir.Value, **attributes: Any) -> ir.Value:
    """A list is an array of i64, and a number is an i64."""
    named = {key: _attribute(value) for key, value in attributes.items()}
    return ir.Operation.create(f"stablehlo.{name}", [result], list(operands), named).result


def _attribute(value: Any) -> ir.Attribute:
    if isinstance(value, list):
        return ir.DenseI64ArrayAttr.get(value)
    return ir.IntegerAttr.get(integer(64), value) if isinstance(value, int) else value


def integer(width: int) -> ir.Type:
    return ir.IntegerType.get_signless(width)


def tensor_of(shape: Sequence[int], element: ir.Type) -> ir.Type:
    return ir.RankedTensorType.get(list(shape), element)


def convert(x: ir.Value, element: ir.Type) -> ir.Value:
    return x if x.type.element_type == element else hlo("convert", tensor_of(x.type.shape, element), x)


def reshape(x: ir.Value, shape: Sequence[int]) -> ir.Value:
    return hlo("reshape", tensor_of(shape, x.type.element_type), x)


def broadcast(x: ir.Value, shape: Sequence[int], axes: Sequence[int] = ()) -> ir.Value:
    return hlo("broadcast_in_dim", tensor_of(shape, x.type.element_type), x, broadcast_dimensions=list(axes))


def integers(values: int | Sequence[int], element: ir.Type) -> ir.Value:
    array = np.array(values, f"i{element.width // 8}")
    type_ = tensor_of(array.shape, element)
    return hlo("constant", type_, value=elements(array, type_))


def filled_like(x: ir.Value, number: int) -> ir.Value:
    return broadcast(integers(number, x.type.element_type), x.type.shape)


def part(x: ir.Value, starts: Sequence[int], shape: Sequence[int]) -> ir.Value:
    limits = [start + size for start, size in zip(starts, shape)]
    bounds = {"start_indices": list(starts), "limit_indices": limits, "strides": [1] * len(shape)}
    return hlo("slice", tensor_of(shape, x.type.element_type), x, **bounds)


def direction(name: str) -> ir.Attribute:
    return ir.Attribute.parse(f"#stablehlo<comparison_direction {name}>")


def compare(name: str, a: ir.Value, b: ir.Value) -> ir.Value:
    return hlo("compare", tensor_of(a.type.shape, integer(1)), a, b, comparison_direction=direction(name))


def select(condition: ir.Value, a: ir.Value, b: ir.Value) -> ir.Value:
    return hlo("select", a.type, condition, a, b)


def both(a: ir.Value, b: ir.Value) -> ir.Value:
    return hlo("and", a.type, a, b)


def finish_body(*values: ir.Value) -> None:
    ir.Operation.create("stablehlo.return", [], list(values))


def producer(x: ir.Value) -> ir.Operation | None:
    return x.owner.operation if isinstance(x, ir.OpResult) else None


def known_integers(x: ir.Value) -> np.ndarray | None:
    """The elements, if they are constants that were only reshaped, broadcast and joined."""
    op = producer(x)
    if op is None:
        return None
    if op.name == "stablehlo.constant":
        return constant_value(op.attributes["value"], Type.of(x.type))
    if op.name not in (*_SAME_ELEMENTS, "stablehlo.concatenate"):
        return None
    given = [array for array in map(known_integers, op.operands) if array is not None]
    if len(given) < len(op.operands):
        return None
    if op.name == "stablehlo.concatenate":
        return np.concatenate(given, op.attributes["dimension"].value)
    if op.name == "stablehlo.reshape":
        return given[0].reshape(x.type.shape)
    axes = list(op.attributes["broadcast_dimensions"])
    spread = np.expand_dims(given[0], tuple(range(len(axes), x.type.rank)))
    return np.broadcast_to(np.moveaxis(spread, range(len(axes)), axes), x.type.shape)
