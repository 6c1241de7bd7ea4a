"""An op as a formula for one element of its result."""

from collections.abc import Callable, Sequence

import numpy as np

from ..program import Op, Scalar, Structured, Value
from ..program.names import RESHAPES
from .definition import Definition
from .expr import AS_WRITTEN, Array, Expr, apply, const, guard, index_value, load, reduce, widened
from .extracting import extract
from .indices import Affine, Var, affine, flatten, unflatten, within
from .sizes import Sizes, reassociation
from .support import as_sum

_CONSTANTS = ("arith.constant", "util.global.load", "flow.tensor.constant")


def array_for(value: Value, sizes: Sizes) -> Array:
    """The array that stands for a tensor, or for a scalar as one with no dimensions."""
    producer = value.producer
    name = "input" if producer is None or producer.position is None else f"#{producer.position}"
    is_constant = producer is not None and producer.name in _CONSTANTS
    if producer and producer.name == "util.global.load":
        is_constant = "is_immutable" in producer.attributes or _is_immutable(producer)
    element = "i64" if value.type.element == "index" else value.type.element
    return Array(name, sizes.shape(value), element, _table(value), is_constant)


class Reader:
    """Reads one op. `array_of` gives the array for each value that the op reads or makes."""

    def __init__(self, op: Op, sizes: Sizes, array_of: Callable[[Value], Array]) -> None:
        self._op, self._sizes, self._array = op, sizes, array_of

    def read(self, names: Sequence[str]) -> tuple[list[Var], Definition]:
        """A variable for each of the op's loops, or each dimension of a view, and its definition in those."""
        array = self._array(self._op.results[0])
        if self._op.structured:
            loops = as_sum(self._op.structured)
            variables = [Var(name, extent) for name, extent in zip(names, self._extents(loops))]
            written = [variables[index.dim] for index in loops.maps[-1] if index.dim is not None]
            at = [affine(index([var.index for var in variables])) for index in loops.maps[-1]]
            value = self._loops(loops, variables)
        else:
            variables = written = [Var(name, size) for name, size in zip(names, array.shape)]
            at = [var.index for var in variables]
            value = self._view(at, array.shape)
        return variables, Definition(array, tuple(v for v in written if v.extent != 1), tuple(at), value)

    def _extents(self, loops: Structured) -> list[Affine]:
        """The result's own sizes come last, and so win."""
        found = {
            index.dim: size
            for value, indices in zip((*loops.inputs, self._op.results[0]), loops.maps)
            for index, size in zip(indices, self._sizes.shape(value))
        }
        return [found[d] for d in range(len(loops.iterators))]

    def _element(self, value: Value, index: Sequence[Affine] = ()) -> Expr:
        if value.type.size == 0 or (value.producer and value.producer.name == "tensor.empty"):
            return const(0, value.type.element)
        if not value.type.is_tensor and value.constant is not None:
            return const(value.constant.item(), value.type.element)
        if (number := self._sizes.number(value)) is not None:
            whole = index_value(number)
            return (
                whole
                if value.type.element == "index"
                else apply("arith.index_cast", whole, element=value.type.element)
            )
        if (test := value.producer) and test.name == "arith.cmpi" and not value.type.is_tensor:
            sides = [index_value(n) for each in test.operands if (n := self._sizes.number(each)) is not None]
            if len(sides) == 2:
                return apply(test.name, *sides, element="i1", detail=test.attributes["predicate"].value)
        loaded = load(self._array(value), index)
        return apply("arith.index_cast", loaded, element="index") if value.type.element == "index" else loaded

    def _loops(self, loops: Structured, variables: Sequence[Var]) -> Expr:
        point = [var.index for var in variables]

        def operand(number: int) -> Expr:
            return self._element(loops.operands[number], [affine(i(point)) for i in loops.maps[number]])

        def formula(body: Scalar) -> Expr:
            done: dict[Scalar, Expr] = {}
            for node in body.walk():
                if node.op == "operand":
                    done[node] = operand(node.value)
                elif node.op == "tensor.extract":
                    done[node] = self._extract(node.args[0].value, [done[arg] for arg in node.args[1:]])
                elif node.op == "index":
                    done[node] = index_value(point[node.value])
                elif not (node.op == "outer" and node.value.type.is_tensor):
                    done[node] = self._scalar(node, [done[arg] for arg in _in_operand_order(node, body)])
            return done[body]

        if not (loops.reductions and loops.accumulation):
            return formula(loops.body[0])
        combiner, term = loops.accumulation
        total = reduce(combiner, [variables[d] for d in loops.reductions], formula(term))
        return apply(combiner, operand(len(loops.inputs)), total)

    def _extract(self, source: Value, indices: Sequence[Expr]) -> Expr:
        return self._element(source) if source.type.size == 0 else extract(self._array(source), indices)

    def _scalar(self, node: Scalar, args: Sequence[Expr]) -> Expr:
        if node.op == "constant":
            return const(node.value, node.element)
        if node.op == "outer":
            return self._element(node.value)
        element = widened(node.element)
        if node.op == "arith.truncf" and element != node.element:
            return apply("round", *args, element=element, detail=node.element)
        if node.op.endswith("itofp") and element != node.element and args[0].element not in ("i1", "i8"):
            return apply("round", apply(node.op, *args, element=element), detail=node.element)
        if node.op == "arith.extf" and args[0].element == element:
            return args[0]
        if node.op == "arith.addf":
            return apply(node.op, *args, element=element, detail=AS_WRITTEN)
        predicate = node.attributes.get("predicate")
        return apply(node.op, *args, element=element, detail=None if predicate is None else predicate.value)

    def _view(self, at: Sequence[Affine], shape: Sequence[Affine]) -> Expr:
        op, sizes = self._op, self._sizes
        source = op.operands[0]
        if op.name in RESHAPES:
            return self._element(source, self._reshaped(at, shape))
        if op.name == "tensor.pad":
            moved = [i - low for i, low in zip(at, sizes.listed(op, "static_low"))]
            inside = within(moved, sizes.shape(source))
            return guard(inside, self._element(source, moved), self._scalar(op.pad_value, ()))
        if op.name == "tensor.concat":
            value, end, axis = self._element(source, at), affine(0), op.attributes["dim"].value
            for before, part in zip(op.operands, op.operands[1:]):
                end += sizes.shape(before)[axis]
                shifted = [i - end if d == axis else i for d, i in enumerate(at)]
                value = guard([shifted[axis]], self._element(part, shifted), value)
            return value
        offsets, extents = sizes.listed(op, "static_offsets"), list(op.attributes["static_sizes"])
        if op.name == "tensor.insert_slice":
            moved = [i - offset for i, offset in zip(at, offsets)]
            inserted = self._element(source, _spread(moved, extents, source.type.shape))
            return guard(within(moved, extents), inserted, self._element(op.operands[1], at))
        steps = zip(_spread(at, op.results[0].type.shape, extents), op.attributes["static_strides"], offsets)
        return self._element(source, [i * stride + offset for i, stride, offset in steps])

    def _reshaped(self, at: Sequence[Affine], shape: Sequence[Affine]) -> list[Affine]:
        groups, sizes = reassociation(self._op), self._sizes.shape(self._op.operands[0])
        if self._op.name == "tensor.expand_shape":
            return [flatten([at[d] for d in group], [shape[d] for d in group]) for group in groups]
        index = [part for i, group in zip(at, groups) for part in unflatten(i, [sizes[d] for d in group])]
        return index or [affine(0)] * len(sizes)


def _in_operand_order(node: Scalar, term: Scalar) -> Sequence[Scalar]:
    """Steps name the two sides of a product as operands 0 and 1, whichever way its body multiplies them."""
    is_product = node is term and node.op in ("arith.mulf", "arith.muli")
    return node.args[::-1] if is_product and node.args[1].reads(0) and node.args[0].reads(1) else node.args


def _spread(index: Sequence[Affine], shape: Sequence[object], onto: Sequence[object]) -> list[Affine]:
    """An index into `shape`, for a shape that differs from it only by dimensions of size 1."""
    moving = iter([i for i, size in zip(index, shape) if size != 1])
    return [affine(0) if size == 1 else next(moving) for size in onto]


def _is_immutable(read: Op) -> bool:
    name = read.attributes["global"].value
    found = (op for op in read.program.root.children if op.name == "util.global" and op.symbol == name)
    return any("is_mutable" not in op.attributes for op in found)


def _table(value: Value) -> np.ndarray | None:
    """A small constant, shrunk to size 1 along each axis that it does not vary on."""
    if (table := value.small_constant) is None:
        return None
    for axis in range(table.ndim):
        first = table.take([0], axis)
        if np.broadcast_to(first, table.shape).tobytes() == table.tobytes():
            table = first
    return table
