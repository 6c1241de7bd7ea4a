"""Tensors that a loop carries or a branch yields, where IREE loses track of their memory."""

from collections.abc import Iterable
from pathlib import Path

from iree.compiler import ir

from ..program.names import RESHAPES
from .building.barriers import copied, stored
from .sources import read_module, write_module
from .walking import every_op

JOINS = ("scf.for", "scf.while", "scf.condition", "scf.yield", "cf.br", "cf.cond_br", "cf.switch")
VIEWS = ("tensor.extract_slice", *RESHAPES, "tensor.cast")
_SELECT, _LOOPS = "arith.select", ("scf.for", "scf.while")
_Use = tuple[ir.Operation, int]
"""An op, and the number of one of its operands."""


def needs_barriers(ops: Iterable[ir.Operation]) -> bool:
    every = list(ops)
    return bool(handovers(every) or _updates_after_joins(every))


def add_barriers(linalg: Path) -> Path:
    module = read_module(linalg)
    for find, replace in ((_updates_after_joins, copied), (handovers, stored)):
        for op, number in find(every_op(module.operation)):
            with module.context, op.location, ir.InsertionPoint(op):
                op.operands[number] = replace(op.operands[number])
    return write_module(module, linalg.with_name("stored.mlirbc"))


def handovers(ops: Iterable[ir.Operation]) -> list[_Use]:
    """Where a tensor of dynamic size is handed over.

    IREE packs such tensors at aligned offsets, and its range analysis takes one of those offsets to equal any
    constant one that it meets where two paths join. A stored tensor has no offset.
    """
    return [
        (op, number)
        for op in ops
        if op.name in JOINS or _is_choice(op)
        for number, x in enumerate(op.operands)
        if isinstance(x.type, ir.RankedTensorType) and not x.type.has_static_shape and _is_on_host(op)
    ]


def _updates_after_joins(ops: Iterable[ir.Operation]) -> list[_Use]:
    """Where a result of a loop or a branch is written over.

    It may be a tensor that went in, as after no trips. IREE overwrites it though that one is still needed.
    """
    joins = (op for op in ops if op.name in (*_LOOPS, "scf.if", "scf.index_switch") or _is_choice(op))
    pending = [x for op in joins if _is_on_host(op) for x in op.results if _has_numbers(x)]
    found = []
    while pending:
        for use in pending.pop().uses:
            user, number = use.owner.operation, use.operand_number
            if user.name in VIEWS:
                pending.append(user.result)
            elif _writes(user, number):
                found.append((user, number))
    return found


def _has_numbers(x: ir.Value) -> bool:
    return isinstance(x.type, ir.RankedTensorType) and not isinstance(x.type.element_type, ir.ComplexType)


def _writes(op: ir.Operation, number: int) -> bool:
    if op.name in ("tensor.insert", "tensor.insert_slice"):
        return number == 1
    is_destination = number >= len(op.operands) - len(op.results)
    if op.name.startswith("linalg.") and op.regions and is_destination:
        arguments = list(op.regions[0].blocks[0].arguments)
        return number < len(arguments) and bool(list(arguments[number].uses))
    return op.name in _LOOPS or (op.name.startswith("iree_linalg_ext.") and is_destination)


def _is_choice(op: ir.Operation) -> bool:
    return op.name == _SELECT and not isinstance(op.operands[0].type, ir.ShapedType)


def _is_on_host(op: ir.Operation) -> bool:
    while op and op.name != "scf.forall" and not op.name.startswith(("flow.", "stream.", "hal.", "linalg.")):
        op = op.parent
    return not op
