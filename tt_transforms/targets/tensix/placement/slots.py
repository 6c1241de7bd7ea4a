"""Tensors that reach their readers through control flow or a module's state, and not straight from an op."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ....program import Op, Value
from ....program.types import constant_value
from .movement import is_storable

Use = tuple[Op, int]
"""An op, and the number of one of its operands."""


@dataclass(frozen=True, eq=False)
class Slot:
    """A loop's carried tensor, a branch's result or a global. Each reader has what was last written."""

    writers: Sequence[Use]
    readers: Sequence[Value]
    initial: np.ndarray | None = None
    """Only a global has one."""

    @property
    def written(self) -> list[Value]:
        return [op.operands[number] for op, number in self.writers]


def slots_of(ops: Sequence[Op]) -> list[Slot]:
    every = [*(slot for op in ops for slot in _carried_by(op)), *_globals(ops)]
    return [slot for slot in every if all(map(is_storable, slot.written))]


def arguments_of(op: Op) -> list[Value]:
    """Of all its blocks."""
    blocks = dict.fromkeys(child.ir.block for child in op.children)
    return [op.program.value(each) for block in blocks for each in block.arguments]


def _carried_by(op: Op) -> Iterator[Slot]:
    ends = [child for child in op.children if child.name in ("scf.yield", "scf.condition")]
    if op.name == "scf.for":
        for n, result in enumerate(op.results):
            yield Slot([(op, 3 + n), (ends[0], n)], [op.arguments[1 + n], result])
    elif op.name == "scf.while":
        for n, argument in enumerate(op.arguments):
            yield Slot([(op, n), (ends[1], n)], [argument])
        for n, readers in enumerate(zip(arguments_of(op)[len(op.arguments) :], op.results)):
            yield Slot([(ends[0], 1 + n)], readers)
    elif op.name in ("scf.if", "scf.index_switch"):
        for n, result in enumerate(op.results):
            yield Slot([(end, n) for end in ends], [result])


def _globals(ops: Sequence[Op]) -> Iterator[Slot]:
    """Those that one public function reads and then writes once, outside any loop or branch."""
    accesses: dict[str, list[Op]] = defaultdict(list)
    for op in ops:
        if op.name.startswith("util.global.") and "global" in op.attributes:
            accesses[op.attributes["global"].value].append(op)
    for op in ops:
        if op.name != "util.global" or "initial_value" not in op.attributes or not accesses[op.symbol]:
            continue
        *loads, store = accesses[op.symbol]
        is_plain = all(each.name == "util.global.load" and each.parent is store.parent for each in loads)
        if is_plain and store.name == "util.global.store" and store.parent in op.program.public_functions:
            initial = constant_value(op.attributes["initial_value"], store.operands[0].type)
            if initial is not None:
                yield Slot([(store, 0)], [each.results[0] for each in loads], initial)
