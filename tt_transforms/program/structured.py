"""A linalg op as a loop nest, the same for named and generic ops."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from iree.compiler import ir
from iree.compiler.dialects import linalg

from .combiners import COMBINERS
from .indexing import Index

if TYPE_CHECKING:
    from .graph import Value


@dataclass(frozen=True, eq=False)
class Scalar:
    """One value in an op's body.

    `op` is an MLIR op name, or one of: "operand" (`value` is the operand's number: inputs, then inits),
    "index" (the loop's number), "constant" (a number), "outer" (a `Value` from outside the body), and
    "opaque" (a value that an op with regions or several results made).
    """

    op: str
    element: str
    args: tuple["Scalar", ...] = ()
    value: Any = None
    attributes: Mapping[str, ir.Attribute] = field(default_factory=dict)

    def walk(self) -> Iterator["Scalar"]:
        """This value and all that it depends on, each once, arguments first."""
        seen: set[Scalar] = set()
        stack = [(self, False)]
        while stack:
            node, finished = stack.pop()
            if finished:
                yield node
            elif node not in seen:
                seen.add(node)
                stack += [(node, True), *((arg, False) for arg in reversed(node.args))]

    def reads(self, operand: int) -> bool:
        return any(
            node.op == "opaque" or (node.op == "operand" and node.value == operand) for node in self.walk()
        )


@dataclass(frozen=True, eq=False)
class Structured:
    inputs: tuple["Value", ...]
    inits: tuple["Value", ...]
    maps: tuple[tuple[Index, ...], ...]
    """For each operand (inputs, then inits), the index of each of its dimensions."""
    iterators: tuple[str, ...]
    """For each loop, "parallel" or "reduction"."""
    extents: tuple[int | None, ...]
    body: tuple[Scalar, ...]
    """What the body yields for each init."""

    @property
    def operands(self) -> tuple["Value", ...]:
        return self.inputs + self.inits

    @property
    def parallel(self) -> tuple[int, ...]:
        return tuple(d for d, kind in enumerate(self.iterators) if kind == "parallel")

    @property
    def reductions(self) -> tuple[int, ...]:
        return tuple(d for d, kind in enumerate(self.iterators) if kind != "parallel")

    def loops_of(self, operand: int) -> frozenset[int]:
        return frozenset(d for index in self.maps[operand] for d in index.dims)

    @cached_property
    def accumulation(self) -> tuple[str, Scalar] | None:
        """For a body `init = combine(init, term)`, with no `init` in the term: the op's name and the term."""
        if len(self.body) != 1 or len(self.body[0].args) != 2:
            return None
        top, init = self.body[0], len(self.inputs)
        for accumulator, term in (top.args, top.args[::-1]):
            is_init = accumulator.op == "operand" and accumulator.value == init
            if is_init and not term.reads(init) and top.op in COMBINERS:
                return top.op, term
        return None


def read_structured(op: ir.Operation, value_of: Callable[[ir.Value], "Value"]) -> Structured | None:
    attribute = linalg.get_indexing_maps(op) if op.name.startswith("linalg.") and op.regions else None
    if attribute is None or not op.results:
        return None
    operands = tuple(value_of(operand) for operand in op.operands)
    maps = tuple(Index.results(each.value) for each in attribute)
    split, loops = len(operands) - len(op.results), range(attribute[0].value.n_dims)
    if "iterator_types" in op.attributes:
        reduces = ["reduction" in str(kind) for kind in op.attributes["iterator_types"]]
    else:
        reduces = [not any(d in index.dims for each in maps[split:] for index in each) for d in loops]
    sizes = {
        index.dim: size
        for operand, each in zip(operands, maps)
        for index, size in zip(each, operand.type.shape)
        if size is not None
    }
    return Structured(
        operands[:split],
        operands[split:],
        maps,
        tuple("reduction" if reduced else "parallel" for reduced in reduces),
        tuple(sizes.get(d) for d in loops),
        read_body(op.regions[0].blocks[0], value_of),
    )


def read_body(block: ir.Block, value_of: Callable[[ir.Value], "Value"]) -> tuple[Scalar, ...]:
    """What a block of scalar ops yields, in terms of its arguments."""
    known = {
        argument: Scalar("operand", str(argument.type), value=n) for n, argument in enumerate(block.arguments)
    }

    def scalar(value: ir.Value) -> Scalar:
        if value not in known:
            outer = value_of(value)
            if not outer.type.is_tensor and outer.constant is not None:
                known[value] = Scalar("constant", outer.type.element, value=outer.constant.item())
            else:
                known[value] = Scalar("outer", outer.type.element, value=outer)
        return known[value]

    *ops, terminator = (view.operation for view in block.operations)
    for op in ops:
        attributes = {name: op.attributes[name] for name in op.attributes}
        for result in op.results:
            element = str(result.type)
            if op.name == "linalg.index":
                known[result] = Scalar("index", element, value=attributes["dim"].value)
            elif op.name == "arith.constant" and hasattr(attributes["value"], "value"):
                known[result] = Scalar("constant", element, value=attributes["value"].value)
            elif op.regions or len(op.results) > 1:
                known[result] = Scalar("opaque", element, value=result)
            else:
                known[result] = Scalar(op.name, element, tuple(map(scalar, op.operands)), None, attributes)
    return tuple(map(scalar, terminator.operands))
