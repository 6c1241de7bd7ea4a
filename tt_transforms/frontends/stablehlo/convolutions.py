"""The convolutions that IREE gets wrong or cannot import, which go through our own lowering."""

from iree.compiler import ir

from ..dynamic.attributes import layouts, numbers
from ..dynamic.computing import any_convolution
from ..dynamic.unsigned import drop_sign, is_unsigned
from . import products

_MOST_NAMED_RANK = 3


def is_faulty(op: ir.Operation) -> bool:
    return products.widens_unsigned(op) or _needs_own_lowering(op)


def mend(op: ir.Operation) -> list[ir.Value] | None:
    if products.widens_unsigned(op):
        products.widen_first(op)
    if not _needs_own_lowering(op):
        return None
    drop_sign(op)
    result = any_convolution(op)
    return None if result is None else [result]


def _needs_own_lowering(op: ir.Operation) -> bool:
    groups, batches = (op.attributes[f"{axis}_group_count"].value for axis in ("feature", "batch"))
    filters = dict(zip(layouts(op.attributes["dimension_numbers"])[1], op.operands[1].type.shape))
    rank = len(filters) - 2
    if groups > 1 and filters["i"] == 1 and rank <= _MOST_NAMED_RANK:
        # IREE's depthwise op takes its filters for the type of its result, and crashes on unsigned constants.
        is_mixed = op.operands[1].type.element_type != op.result.type.element_type
        return is_mixed or is_unsigned(op.result) or any(products.conversions(op.operands[1]))
    # Where it has no named op, it dilates the filters with zeros, which spread a NaN beyond its window.
    is_dilated = any(n > 1 for n in numbers(op, "rhs_dilation", rank))
    is_general = groups > 1 or batches > 1 or rank > _MOST_NAMED_RANK
    return is_general and is_dilated and isinstance(op.result.type.element_type, ir.FloatType)
