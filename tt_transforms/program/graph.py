"""A module as a graph of ops and values."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from iree.compiler import ir

from ..drawing import Node, render
from ..errors import Location, PayloadError
from .axes import Kind, axis_names, kind_of
from .names import FUNCTIONS
from .original import Original
from .structured import Scalar, Structured, read_body, read_structured
from .tags import read_line, read_tags
from .types import Type, constant_value

_LARGEST_SMALL_CONSTANT = 4096
_COUNTED_DIALECTS = ("linalg.", "tensor.", "iree_linalg_ext.")
# These come and go with canonicalization, or only occur inside bodies.
_UNCOUNTED = ("tensor.empty", "tensor.dim", "tensor.cast", "tensor.extract", "tensor.parallel_insert_slice")


@dataclass(eq=False, repr=False)
class Value:
    ir: ir.Value
    producer: "Op | None"
    """None for the argument of a function or a loop."""
    number: int
    """Which result of its producer, or which argument of its block."""
    users: list["Op"] = field(default_factory=list)
    """Each op that takes it as an operand or captures it in a body, once, in program order."""

    @cached_property
    def type(self) -> Type:
        return Type.of(self.ir.type)

    @cached_property
    def constant(self) -> np.ndarray | None:
        if self.producer is None or self.producer.name != "arith.constant":
            return None
        return constant_value(self.producer.attributes["value"], self.type)

    @property
    def small_constant(self) -> np.ndarray | None:
        """A constant that code may be built around, such as a filter's taps: a script can check its value."""
        if self.type.size > _LARGEST_SMALL_CONSTANT or self.constant is None or self.producer is None:
            return None
        is_blob = self.type.is_tensor and not isinstance(
            self.producer.attributes["value"], ir.DenseElementsAttr
        )
        return None if is_blob else self.constant

    def __repr__(self) -> str:
        return f"<{self.type} from {self.producer.name if self.producer else f'argument {self.number}'}>"


@dataclass(eq=False, repr=False)
class Op:
    program: "Program"
    ir: ir.Operation
    name: str
    parent: "Op | None"
    operands: tuple[Value, ...] = ()
    results: tuple[Value, ...] = ()
    arguments: tuple[Value, ...] = ()
    """The arguments of its first block: a function's parameters, a loop's counters and carried values."""
    children: list["Op"] = field(default_factory=list)
    """The ops in the regions of a function, a loop or the like. A linalg op's body is in `structured`."""
    position: int | None = None
    """Its place in `Program.ops`."""

    @cached_property
    def attributes(self) -> dict[str, ir.Attribute]:
        return {name: self.ir.attributes[name] for name in self.ir.attributes}

    @cached_property
    def tags(self) -> dict[str, Any]:
        # Where generics were merged, only their scalar ops keep their own locations.
        body = list(self.ir.regions[0].blocks[0].operations)[:-1] if self.name == "linalg.generic" else []
        return read_tags(self.attributes, [self.ir.location, *(op.location for op in body)])

    @cached_property
    def location(self) -> Location | None:
        return read_line(self.ir.location)

    @cached_property
    def structured(self) -> Structured | None:
        return read_structured(self.ir, self.program.value)

    @cached_property
    def kind(self) -> Kind:
        return kind_of(self.name, self.structured)

    @cached_property
    def axes(self) -> tuple[str, ...]:
        """The name of each loop; see `axis_names`."""
        return axis_names(self.kind, self.structured) if self.structured else ()

    @cached_property
    def pad_value(self) -> Scalar:
        """What a `tensor.pad` fills its border with."""
        return read_body(self.ir.regions[0].blocks[0], self.program.value)[0]

    @property
    def symbol(self) -> str:
        """A function's name."""
        return self.attributes["sym_name"].value

    @property
    def function(self) -> "Op":
        return self if self.parent is None or self.name.endswith(".func") else self.parent.function

    @property
    def consumers(self) -> list["Op"]:
        return list(dict.fromkeys(user for result in self.results for user in result.users))

    @property
    def producers(self) -> list["Op"]:
        return list(dict.fromkeys(operand.producer for operand in self.operands if operand.producer))

    def walk(self) -> Iterator["Op"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def __str__(self) -> str:
        number = "" if self.position is None else f"#{self.position} "
        types = f" -> {', '.join(str(result.type) for result in self.results)}" if self.results else ""
        return f"{number}{self.name}{types}{f' at {self.location}' if self.location else ''}"

    def __repr__(self) -> str:
        return f"<{self}>"


class Program:
    """A module, and the file or bytes that `iree-compile` takes for it."""

    def __init__(
        self,
        module: ir.Module,
        source: bytes | Path = b"",
        name: str = "program",
        attached: str | None = None,
    ) -> None:
        self.module = module
        self.source = source
        self.name = name
        self.attached = attached
        """The transform script that came with the payload, if any."""
        self.original: Original | None = None
        self.ops: list[Op] = []
        """The linalg, tensor and iree_linalg_ext ops that compute or move data, in program order."""
        self._values: dict[ir.Value, Value] = {}
        self.root = self._read(module.operation, None)

    def value(self, value: ir.Value) -> Value:
        if value not in self._values:  # used before its definition, as blocks allow
            self._values[value] = Value(value, None, 0)
        return self._values[value]

    @cached_property
    def functions(self) -> list[Op]:
        return [op for op in self.root.walk() if op.name in FUNCTIONS and op.children]

    @cached_property
    def public_functions(self) -> list[Op]:
        return [
            f for f in self.functions if getattr(f.attributes.get("sym_visibility"), "value", "") != "private"
        ]

    @cached_property
    def entry(self) -> Op:
        """The function `main`, or else the first public one."""
        if not self.public_functions:
            raise PayloadError(f"{self.name} has no public function")
        return next((f for f in self.public_functions if f.symbol == "main"), self.public_functions[0])

    @property
    def inputs(self) -> tuple[Value, ...]:
        return self.entry.arguments

    @property
    def outputs(self) -> tuple[Value, ...]:
        return self.entry.children[-1].operands

    def _read(self, operation: ir.Operation, parent: Op | None) -> Op:
        op = Op(self, operation, operation.name, parent, tuple(map(self.value, operation.operands)))
        op.results = tuple(self._define(result, op, n) for n, result in enumerate(operation.results))
        used = list(op.operands)
        if op.name.startswith(_COUNTED_DIALECTS):
            used += [self._values[value] for value in _used_inside(operation) if value in self._values]
            if op.name not in _UNCOUNTED:
                op.position = len(self.ops)
                self.ops.append(op)
        for value in dict.fromkeys(used):
            value.users.append(op)
        if not op.name.startswith(_COUNTED_DIALECTS):
            for block in (block for region in operation.regions for block in region):
                arguments = tuple(self._define(each, None, n) for n, each in enumerate(block.arguments))
                op.arguments = op.arguments if op.children else arguments
                op.children += [self._read(view.operation, op) for view in block.operations]
        return op

    def _define(self, value: ir.Value, producer: Op | None, number: int) -> Value:
        fact = self.value(value)
        fact.producer, fact.number = producer, number
        return fact

    @property
    def nodes(self) -> tuple[Node, ...]:
        """The ops as plain data, to draw and to report."""
        return tuple(_node(position, op) for position, op in enumerate(self.ops))

    def __str__(self) -> str:
        return str(self.module)

    def _repr_html_(self) -> str:
        return render("program.html", program=self)

    def __repr__(self) -> str:
        return f"<Program {self.name}: {len(self.ops)} ops>"


def _node(position: int, op: Op) -> Node:
    # A match by tag passes over the fills, pads and reshapes that were lowered along with a tagged op.
    tags = {} if op.kind in (Kind.FILL, Kind.OTHER) else op.tags
    shown = [(name, value) for name, value in tags.items() if not isinstance(value, dict)]
    return Node(
        position,
        op.name,
        op.kind.value,
        ", ".join(str(result.type) for result in op.results),
        op.axes,
        tuple(name if value is True else f"{name}={value!r}" for name, value in shown),
        str(op.location) if op.location else None,
        tuple(each.position for each in op.producers if each.position is not None),
    )


def _used_inside(operation: ir.Operation) -> Iterator[ir.Value]:
    for view in (view for region in operation.regions for block in region for view in block.operations):
        yield from view.operands
        yield from _used_inside(view.operation)
