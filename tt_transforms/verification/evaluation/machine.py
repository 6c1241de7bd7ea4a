"""Stepping through MLIR functions. What each op means is in the rules that the other modules give."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from iree.compiler import ir

from ...errors import Error, PayloadError
from ...program import Program, Type
from ...program.tags import plain, read_line
from ...program.types import DTYPES

Rule = Callable[..., Any]
"""`rule(frame, node, *operands)` gives the op's result, or a tuple or list of its results."""

MOST_STEPS = 500_000

_DYNAMIC = ir.ShapedType.get_dynamic_size()


class NotEvaluableError(PayloadError):
    """A valid program that the NumPy evaluation does not know how to run, or not in reasonable time."""


class Node:
    """An op, read once however often it runs. Values are numbered, which makes them quick to look up."""

    def __init__(self, machine: "Machine", operation: ir.Operation) -> None:
        self.ir = operation
        self.name: str = operation.name
        self.operands = [machine.number(value) for value in operation.operands]
        self.results = [machine.number(value) for value in operation.results]
        self.regions = [[Block(machine, block) for block in region] for region in operation.regions]
        self.last_uses: list[int] = []
        """The values that nothing needs after this op."""
        self.memo: Any = None
        """Whatever the op's rule wants to keep between runs."""

    @property
    def body(self) -> "Block":
        return self.regions[0][0]

    @cached_property
    def type(self) -> Type:
        return Type.of(self.ir.results[0].type)

    @cached_property
    def dtype(self) -> np.dtype[Any]:
        if self.type.element not in DTYPES:
            raise self.unknown(f"values of type {self.type.element}")
        return self.type.dtype

    @cached_property
    def settings(self) -> dict[str, Any]:
        """The attributes as Python values, apart from a constant's data."""
        attributes = self.ir.attributes
        return {name: plain(attributes[name]) for name in attributes if name != "value"}

    def segments(self, operands: Sequence[Any]) -> list[list[Any]]:
        """The operands, in the groups that the op's definition gives them."""
        remaining = iter(operands)
        return [[next(remaining) for _ in range(count)] for count in self.settings["operandSegmentSizes"]]

    def sizes(self, name: str, dynamic: Iterator[Any]) -> list[int]:
        """An attribute that lists sizes, with each dynamic one taken from the operands."""
        return [int(next(dynamic)) if size == _DYNAMIC else size for size in self.settings[name]]

    def uses(self) -> Iterator[int]:
        yield from self.operands
        for block in (block for region in self.regions for block in region):
            for node in (*block.nodes, block.terminator):
                yield from node.uses()

    def afford(self, steps: float) -> None:
        """Refuse at once what would take Python many minutes."""
        if steps > MOST_STEPS:
            raise self.unknown(
                f"a {self.name} of {steps:,.0f} steps in order, over the limit of {MOST_STEPS:,}"
            )

    def unknown(self, what: str) -> NotEvaluableError:
        return NotEvaluableError(
            f"the NumPy reference cannot evaluate {what}", at=read_line(self.ir.location)
        )

    def fault(self, what: str) -> PayloadError:
        return PayloadError(f"{self.name} {what}", at=read_line(self.ir.location))


class Block:
    def __init__(self, machine: "Machine", block: ir.Block) -> None:
        self.ir = block
        self.arguments = [machine.number(value) for value in block.arguments]
        nodes = [Node(machine, view.operation) for view in block.operations]
        self.nodes, self.terminator = nodes[:-1], nodes[-1]
        if not len(self.terminator.ir.successors):
            last_user = {value: node for node in nodes for value in (*node.uses(), *node.results)}
            for value in (value for node in self.nodes for value in node.results):
                last_user[value].last_uses.append(value)


class Frame:
    """The values of one call of a function."""

    def __init__(self, machine: "Machine") -> None:
        self.machine = machine
        self.values: dict[int, Any] = {}
        self.loop_indices: Callable[[int], np.ndarray] | None = None
        """Inside a linalg op's body, the values that a loop's counter takes."""

    def run(
        self,
        block: Block,
        arguments: Sequence[Any] = (),
        *,
        nodes: Sequence[Node] | None = None,
        wanted: Sequence[int] | None = None,
    ) -> list[Any]:
        """Run a block and give what it yields; or run only some `nodes`, and give the values `wanted`."""
        values, rules = self.values, self.machine.rules
        values.update(zip(block.arguments, arguments))
        for node in block.nodes if nodes is None else nodes:
            rule = rules.get(node.name) or rules.get(f"{node.name.partition('.')[0]}.*")
            if rule is None:
                raise node.unknown(node.name)
            results = rule(self, node, *[values[operand] for operand in node.operands])
            if isinstance(results, tuple | list):
                values.update(zip(node.results, results))
            elif node.results:
                values[node.results[0]] = results
            for value in node.last_uses:
                if wanted is None or value not in wanted:
                    del values[value]
        return [values[value] for value in (block.terminator.operands if wanted is None else wanted)]

    def run_region(self, blocks: Sequence[Block], arguments: Sequence[Any] = ()) -> list[Any]:
        """Follow the branches from the first block to a return."""
        block = blocks[0]
        while True:
            arguments, branch = self.run(block, arguments), block.terminator
            if branch.name == "cf.cond_br":
                (condition,), *choices = branch.segments(arguments)
                taken = 0 if condition else 1
                arguments, successor = choices[taken], branch.ir.successors[taken]
            elif branch.name == "cf.br":
                successor = branch.ir.successors[0]
            elif len(branch.ir.successors):
                raise branch.unknown(branch.name)
            else:
                return arguments
            block = next(each for each in blocks if each.ir == successor)


class Machine:
    """A program's functions and globals."""

    def __init__(self, program: Program, rules: Mapping[str, Rule], literal: bool) -> None:
        self.program = program
        self.literal = literal
        self.rules = rules
        self.globals: dict[str, Any] = {}
        self._numbers: dict[ir.Value, int] = {}
        self._functions: dict[str, Node] = {}

    def number(self, value: ir.Value) -> int:
        return self._numbers.setdefault(value, len(self._numbers))

    def call(self, symbol: str, arguments: Sequence[Any]) -> list[Any]:
        if symbol not in self._functions:
            function = next((each for each in self.program.functions if each.symbol == symbol), None)
            if function is None:
                raise NotEvaluableError(f"the NumPy reference cannot evaluate @{symbol}, which has no body")
            self._functions[symbol] = Node(self, function.ir)
        try:
            return Frame(self).run_region(self._functions[symbol].regions[0], arguments)
        except MemoryError as problem:
            raise Error(f"the NumPy reference ran out of memory: {problem}") from None
