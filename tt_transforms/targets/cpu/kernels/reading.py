"""Each op of a group as a formula for one element of its result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ....formula.expr import Expr, Tensor, apply, const, counter, guard, load, reduce, widened
from ....formula.indices import LARGEST_SIZE, Affine, Var, affine, flatten, unflatten, within
from ....program import Op, Scalar, Structured, Value
from ....program.names import RESHAPES
from .idioms import plainly, size_origin
from .stage import Stage
from .support import affine_index


class Reader:
    """Turns ops, given in program order, into stages that load from each other and from the inputs."""

    def __init__(self) -> None:
        self.inputs: dict[Value, Tensor] = {}
        self.sizes: dict[Var, Value] = {}
        """Each dynamic size, and the index or the tensor that has it at run time."""
        self._made: dict[Value, Tensor] = {}
        self._names: dict[Value, list[str]] = {}

    def read(self, op: Op) -> Stage:
        (result,) = op.results
        shape = tuple(self._dynamic_size(op) if size is None else affine(size) for size in result.type.shape)
        variables = [Var(name, size) for name, size in zip(self._dimension_names(op), shape)]
        at = [var.index for var in variables]
        value = self._loops(op, plainly(op.structured), at) if op.structured else self._view(op, at, shape)
        stage = Stage.over(f"op{op.position}", variables, value)
        self._made[result] = stage.tensor
        return replace(stage, vars=tuple(var for var in variables if var.extent != 1))

    def _dimension_names(self, op: Op) -> list[str]:
        """An epilogue keeps the names of what it follows, such as `m` and `n` after a matmul."""
        (result,) = op.results
        names = [f"d{d}" for d in range(len(result.type.shape))]
        if op.structured:
            maps = op.structured.maps
            names = ["_" if index.dim is None else op.axes[index.dim] for index in maps[-1]]
            alike = (value for value, each in zip(op.operands, maps) if each == maps[-1])
            names = next((self._names[value] for value in alike if value in self._names), names)
            if op.structured.reductions or any(value in self._names for value in op.operands):
                self._names[result] = names
        return names

    def _element(self, value: Value, index: Sequence[Affine] = ()) -> Expr:
        if value.type.size == 0 or (value.producer and value.producer.name == "tensor.empty"):
            return const(0, value.type.element)
        if not value.type.is_tensor and value.constant is not None:
            return const(value.constant.item(), value.type.element)
        return load(self._tensor(value), index)

    def _tensor(self, value: Value) -> Tensor:
        if value in self._made:
            return self._made[value]
        if value not in self.inputs:
            shape = tuple(self._size_of(value) if size is None else affine(size) for size in value.type.shape)
            name = f"input{len(self.inputs)}"
            self.inputs[value] = Tensor(name, shape, value.type.element, _table(value), _is_constant(value))
        return self.inputs[value]

    def _size_of(self, value: Value) -> Affine:
        """The one dynamic size of a tensor, or the value of an index."""
        if value in self._made:
            return next(size for size in self._made[value].shape if not size.is_constant)
        if value.producer and value.producer.name == "tensor.empty":
            return self._size_of(value.producer.operands[0])
        origin = size_origin(value)
        var = next((var for var, known in self.sizes.items() if size_origin(known) is origin), None)
        var = var or Var("size", LARGEST_SIZE)
        self.sizes.setdefault(var, value)
        return var.index

    def _dynamic_size(self, op: Op) -> Affine:
        source, result = op.operands[0], op.results[0]
        if op.name == "tensor.extract_slice":
            return self._size_of(op.operands[-1])
        if op.name == "tensor.insert_slice":
            return self._size_of(op.operands[1])
        if op.structured or op.name == "tensor.concat":
            return self._size_of(next(v for v in op.operands if not v.type.is_static))
        size = self._size_of(source) if not source.type.is_static else affine(1)
        if op.name in RESHAPES:
            return size * source.type.size // result.type.size
        d = result.type.shape.index(None)
        margin = op.attributes["static_low"][d] + op.attributes["static_high"][d]
        return (affine(known) if (known := source.type.shape[d]) is not None else size) + margin

    def _loops(self, op: Op, loops: Structured, at: Sequence[Affine]) -> Expr:
        summed = {d: Var(op.axes[d], loops.extents[d] or 0) for d in loops.reductions}
        written = {index.dim: i for index, i in zip(loops.maps[-1], at)}
        point = [summed[d].index if d in summed else written[d] for d in range(len(loops.iterators))]

        def operand(number: int) -> Expr:
            return self._element(loops.operands[number], [affine(i(point)) for i in loops.maps[number]])

        def formula(body: Scalar) -> Expr:
            done: dict[Scalar, Expr] = {}
            for node in body.walk():
                if node.op == "operand":
                    done[node] = operand(node.value)
                elif node.op == "tensor.extract":
                    index = [affine_index(arg, point) or affine(0) for arg in node.args[1:]]
                    done[node] = self._element(node.args[0].value, index)
                elif node.op == "index":
                    done[node] = counter(point[node.value])
                elif not (node.op == "outer" and node.value.type.is_tensor):
                    done[node] = self._scalar(node, [done[arg] for arg in node.args])
            return done[body]

        if not (summed and loops.accumulation):
            return formula(loops.body[0])
        combiner, term = loops.accumulation
        return apply(
            combiner, operand(len(loops.inputs)), reduce(combiner, [*summed.values()], formula(term))
        )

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
        predicate = node.attributes.get("predicate")
        return apply(node.op, *args, element=element, detail=None if predicate is None else predicate.value)

    def _view(self, op: Op, at: Sequence[Affine], shape: Sequence[Affine]) -> Expr:
        source, attributes = op.operands[0], op.attributes
        if op.name in RESHAPES:
            return self._element(source, self._reshaped(op, at, shape))
        if op.name == "tensor.pad":
            return self._inset(source, at, attributes["static_low"], self._scalar(op.pad_value, ()))
        if op.name == "tensor.concat":
            value, end, axis = self._element(op.operands[0], at), 0, attributes["dim"].value
            for before, part in zip(op.operands, op.operands[1:]):
                end += before.type.shape[axis] or 0
                shifted = [i - end * (d == axis) for d, i in enumerate(at)]
                value = guard([shifted[axis]], self._element(part, shifted), value)
            return value
        offsets, sizes = list(attributes["static_offsets"]), list(attributes["static_sizes"])
        sizes = [self._size_of(op.operands[-1]) if size < 0 else size for size in sizes]
        if op.name == "tensor.insert_slice":
            moved = [i - offset for i, offset in zip(at, offsets)]
            inside = self._element(source, _spread(moved, sizes, source.type.shape))
            return guard(within(moved, sizes), inside, self._element(op.operands[1], at))
        steps = zip(_spread(at, shape, sizes), attributes["static_strides"], offsets)
        return self._element(source, [i * stride + offset for i, stride, offset in steps])

    def _reshaped(self, op: Op, at: Sequence[Affine], shape: Sequence[Affine]) -> list[Affine]:
        groups = [[each.value for each in group] for group in op.attributes["reassociation"]]
        if op.name == "tensor.expand_shape":
            return [flatten([at[d] for d in group], [shape[d] for d in group]) for group in groups]
        sizes = self._tensor(op.operands[0]).shape
        index = [part for i, group in zip(at, groups) for part in unflatten(i, [sizes[d] for d in group])]
        return index or [affine(0)] * len(sizes)

    def _inset(self, source: Value, at: Sequence[Affine], offsets: Sequence[int], outside: Expr) -> Expr:
        moved = [i - offset for i, offset in zip(at, offsets)]
        return guard(within(moved, self._tensor(source).shape), self._element(source, moved), outside)


def _spread(index: Sequence[Affine], shape: Sequence[object], onto: Sequence[object]) -> list[Affine]:
    """An index into `shape`, for a shape that differs from it only by dimensions of size 1."""
    moving = iter([i for i, size in zip(index, shape) if size != 1])
    return [affine(0) if size == 1 else next(moving) for size in onto]


def _is_constant(value: Value) -> bool:
    producer = value.producer
    return producer is not None and producer.name in (
        "arith.constant",
        "util.global.load",
        "flow.tensor.constant",
    )


def _table(value: Value) -> np.ndarray | None:
    """A small constant, shrunk to size 1 along each axis that it does not vary on."""
    if (table := value.small_constant) is None:
        return None
    for axis in range(table.ndim):
        first = table.take([0], axis)
        if np.broadcast_to(first, table.shape).tobytes() == table.tobytes():
            table = first
    return table
