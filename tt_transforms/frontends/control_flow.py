"""Tensors of dynamic size that a loop carries or a branch yields, which IREE reads at the wrong offsets.

IREE packs such tensors at aligned offsets, and its range analysis takes one of those offsets to equal any
constant one that it meets where two paths join. A stored tensor has no offset.
"""

from collections.abc import Iterable
from pathlib import Path

from iree.compiler import ir

from .building.barriers import stored
from .sources import read_module, write_module
from .walking import every_op

JOINS = ("scf.for", "scf.while", "scf.condition", "scf.yield", "cf.br", "cf.cond_br", "cf.switch")
_SELECT = "arith.select"


def handovers(ops: Iterable[ir.Operation]) -> list[tuple[ir.Operation, int]]:
    """Each op that hands such a tensor over, with the number of that operand."""
    return [
        (op, number)
        for op in ops
        if op.name in JOINS or (op.name == _SELECT and not isinstance(op.operands[0].type, ir.ShapedType))
        for number, x in enumerate(op.operands)
        if isinstance(x.type, ir.RankedTensorType) and not x.type.has_static_shape and _is_on_host(op)
    ]


def _is_on_host(op: ir.Operation) -> bool:
    while op and op.name != "scf.forall" and not op.name.startswith(("flow.", "stream.", "hal.", "linalg.")):
        op = op.parent
    return not op


def store_handovers(linalg: Path) -> Path:
    module = read_module(linalg)
    for op, number in handovers(every_op(module.operation)):
        with module.context, op.location, ir.InsertionPoint(op):
            op.operands[number] = stored(op.operands[number])
    return write_module(module, linalg.with_name("stored.mlirbc"))
