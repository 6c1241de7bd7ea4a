"""Arithmetic on sizes. StableHLO holds them in small tensors, and computes them there."""

import math
import operator
from collections.abc import Callable, Sequence

from iree.compiler import ir
from iree.compiler.dialects import arith, tensor

from ...program.types import Type, constant_value
from ..building.sizes import Size, as_index, dynamic, shape_of, size_of
from .attributes import enum_case
from .unsigned import signed

_DEEPEST_FORMULA = 32
_COPIES = ("reshape", "convert", "broadcast_in_dim")


def fitted(sizes: Sequence[Size], type_: ir.Type) -> list[Size]:
    """The sizes of a tensor, as numbers exactly where its type has numbers."""
    return [as_index(size) if type_.is_dynamic_dim(d) else type_.shape[d] for d, size in enumerate(sizes)]


def _folding(fold: Callable[[int, int], int], build: Callable[..., ir.Value]) -> Callable[[Size, Size], Size]:
    def apply(a: Size, b: Size) -> Size:
        return int(fold(a, b)) if not dynamic([a, b]) else build(as_index(a), as_index(b))

    return apply


add = _folding(operator.add, arith.addi)
subtract = _folding(operator.sub, arith.subi)
multiply = _folding(operator.mul, arith.muli)
maximum = _folding(max, arith.maxsi)
minimum = _folding(min, arith.minsi)
divide = _folding(lambda a, b: math.trunc(a / b), arith.divsi)


def clamp(low: Size, size: Size, high: Size) -> Size:
    return maximum(low, minimum(size, high))


def fitting_starts(starts: Sequence[Size], window: Sequence[Size], x: ir.Value) -> list[Size]:
    """The nearest corner at which the window lies within `x`."""
    rooms = map(subtract, shape_of(x), window)
    return [0 if start == 0 else clamp(0, start, room) for start, room in zip(starts, rooms)]


def steps_within(length: Size, stride: Size) -> Size:
    """How many multiples of `stride` are below `length`."""
    return length if stride == 1 else divide(add(length, subtract(stride, 1)), stride)


def _comparison(direction: str) -> Callable[[Size, Size], Size]:
    predicate = arith.CmpIPredicate[direction if direction in ("eq", "ne") else f"s{direction}"]
    return _folding(
        getattr(operator, direction),
        lambda a, b: arith.index_castui(ir.IndexType.get(), arith.cmpi(predicate, a, b)),
    )


def is_true(condition: Size) -> ir.Value:
    if isinstance(condition, ir.OpResult) and condition.owner.operation.name == "arith.index_castui":
        return condition.owner.operands[0]
    return arith.cmpi(arith.CmpIPredicate.ne, as_index(condition), as_index(0))


def _select(condition: Size, a: Size, b: Size) -> Size:
    if isinstance(condition, int):
        return a if condition else b
    return arith.select(is_true(condition), as_index(a), as_index(b))


_FORMULAS: dict[str, Callable[..., Size]] = {
    "add": add,
    "subtract": subtract,
    "multiply": multiply,
    "maximum": maximum,
    "minimum": minimum,
    "and": _folding(operator.and_, arith.andi),
    "divide": divide,
    "remainder": lambda a, b: subtract(a, multiply(divide(a, b), b)),
    "sign": lambda a: clamp(-1, a, 1),
    "clamp": lambda low, a, high: minimum(maximum(a, low), high),
    "select": _select,
}


def read_sizes(vector: ir.Value) -> list[Size]:
    """The elements of a small tensor of integers, computed as scalars at the insertion point."""
    reader = _Reader()
    return [reader.element(vector, number, 0) for number in range(math.prod(vector.type.shape))]


def formula_of_sizes(scalar: ir.Value) -> ir.Value | None:
    """A tensor of one integer as an index, if it comes from dynamic sizes and constants alone."""
    reader = _Reader()
    size = reader.element(scalar, 0, 0) if scalar.type.rank == 0 and _holds(scalar, "i32", "i64") else 0
    return None if reader.reads_data or isinstance(size, int) else size


def read_element(x: ir.Value, point: Sequence[Size]) -> ir.Value:
    """One element of a tensor of signed integers or truth values, as an index."""
    value = tensor.extract(x, [as_index(each) for each in point])
    if isinstance(value.type, ir.IndexType):
        return value
    return (arith.index_cast if value.type.width > 1 else arith.index_castui)(ir.IndexType.get(), value)


class _Reader:
    def __init__(self) -> None:
        self._known: dict[tuple[ir.Value, int], Size] = {}
        self.reads_data = False

    def element(self, x: ir.Value, number: int, depth: int) -> Size:
        if (x, number) not in self._known:
            size = None
            if isinstance(x, ir.OpResult) and depth < _DEEPEST_FORMULA:
                size = self._computed(x.owner.operation, number, depth + 1)
            if size is None:
                shape = x.type.shape
                point = [number // math.prod(shape[d + 1 :]) % shape[d] for d in range(len(shape))]
                size = read_element(signed(x), point)
                self.reads_data = True
            self._known[x, number] = size
        return self._known[x, number]

    def _computed(self, op: ir.Operation, number: int, depth: int) -> Size | None:
        name, operands = op.name.removeprefix("stablehlo."), list(op.operands)
        if name == "constant":
            values = constant_value(op.attributes["value"], Type.of(op.result.type))
            return None if values is None else int(values.flat[number])
        if name == "get_dimension_size":
            return size_of(operands[0], op.attributes["dimension"].value)
        # Narrower integers wrap round, and so do the truth values of most ops.
        types = ("i32", "i64", "i1") if name in ("and", "select", "compare") else ("i32", "i64")
        if not all(_holds(each, *types) for each in (*operands, *op.results)):
            return None
        if name == "concatenate" and op.attributes["dimension"].value == 0:
            for part in operands:
                if number < math.prod(part.type.shape):
                    return self.element(part, number, depth)
                number -= math.prod(part.type.shape)
        if name in _COPIES and (name != "broadcast_in_dim" or set(operands[0].type.shape) <= {1}):
            return self.element(operands[0], number % math.prod(operands[0].type.shape), depth)
        if name not in (*_FORMULAS, "compare"):
            return None
        given = [self.element(each, number if each.type.rank else 0, depth) for each in operands]
        if name == "compare":
            return _comparison(enum_case(op.attributes["comparison_direction"]).lower())(*given)
        if name in ("divide", "remainder") and not (isinstance(given[1], int) and given[1] > 0):
            return None
        return _FORMULAS[name](*given)


def _holds(x: ir.Value, *elements: str) -> bool:
    is_static = isinstance(x.type, ir.RankedTensorType) and x.type.has_static_shape
    return is_static and str(x.type.element_type) in elements
