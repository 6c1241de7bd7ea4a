"""Loops and branches over tensors of dynamic size, which IREE reads at the wrong offsets."""

from iree.compiler import ir

from ..building.barriers import handed_over
from ..dynamic.unsigned import is_unsigned
from .building import convert, integer


def _is_dynamic(x: ir.Value) -> bool:
    return isinstance(x.type, ir.RankedTensorType) and not x.type.has_static_shape


def carries_dynamic_sizes(op: ir.Operation) -> bool:
    return any(map(_is_dynamic, op.results))


def hand_over(op: ir.Operation) -> None:
    ends = [list(region.blocks[0].operations)[-1].operation for region in op.regions]
    for user in (op, *ends):
        with ir.InsertionPoint(user):
            for number, x in enumerate(user.operands):
                if _is_dynamic(x):
                    element = x.type.element_type
                    signless = convert(x, integer(element.width)) if is_unsigned(x) else x
                    user.operands[number] = convert(handed_over(signless), element)
