"""Products of unsigned integers and booleans, which IREE widens as if they were signed, and of masks."""

from collections.abc import Iterator

from iree.compiler import ir

from ...program.types import DTYPES
from ..building import loops, scalars, tensors
from ..building.sizes import shape_of
from ..building.tensors import Tensor
from .building import convert, hlo, producer

# IREE moves a conversion past these, and then folds it into the product.
_SHAPE_OPS = ("stablehlo.reshape", "stablehlo.transpose", "stablehlo.broadcast", "stablehlo.broadcast_in_dim")
_MASK_OPS = tuple(
    f"stablehlo.{name}" for name in ("convert", "broadcast", "broadcast_in_dim", "dynamic_broadcast_in_dim")
)


def _is_widened_by_zeros(element: ir.Type, wider: ir.Type) -> bool:
    if str(element) not in DTYPES or str(wider) not in DTYPES:
        return False
    is_same = element == wider or (isinstance(wider, ir.IntegerType) and wider.width <= element.width)
    return scalars.kind(DTYPES[str(element)]) in "ub" and not is_same


def conversions(x: ir.Value) -> Iterator[ir.Operation]:
    """Those among the ops that made `x` of another array."""
    while (op := producer(x)) and op.name in (*_SHAPE_OPS, "stablehlo.convert"):
        x = op.operands[0]
        if x.type.element_type != op.result.type.element_type:
            yield op


def _from_unsigned(x: ir.Value) -> list[ir.Operation]:
    return [
        op
        for op in conversions(x)
        if _is_widened_by_zeros(op.operands[0].type.element_type, op.result.type.element_type)
    ]


def widens_unsigned(op: ir.Operation) -> bool:
    wide = op.result.type.element_type
    return any(_is_widened_by_zeros(x.type.element_type, wide) or _from_unsigned(x) for x in op.operands[:2])


def widen_first(op: ir.Operation) -> None:
    factors, wide = list(op.operands)[:2], op.result.type.element_type
    for conversion in dict.fromkeys(each for x in factors for each in _from_unsigned(x)):
        with ir.InsertionPoint(conversion), conversion.location:
            conversion.result.replace_all_uses_with(
                _apart(conversion.operands[0], conversion.result.type.element_type)
            )
    if any(_is_widened_by_zeros(x.type.element_type, wide) for x in factors):
        for number in range(2):
            op.operands[number] = _apart(op.operands[number], wide)


def _apart(x: ir.Value, element: ir.Type) -> ir.Value:
    """A conversion as a linalg op, which no rewrite of StableHLO sees."""
    old, new, axes = DTYPES[str(x.type.element_type)], DTYPES[str(element)], range(x.type.rank)
    source = Tensor(convert(x, scalars.element_type(old)), old)
    result = tensors.empty(shape_of(source.value), new)
    wide = loops.generic([(source, axes)], result, axes, lambda value, _: scalars.cast(value, old, new))
    return convert(wide.value, element)


def _is_mask(x: ir.Value) -> bool:
    while (op := producer(x)) and op.name in _MASK_OPS:
        x = op.operands[0]
    return str(x.type.element_type) == "i1"


def masks_bf16(op: ir.Operation) -> bool:
    """IREE makes a product with a mask a choice, which loses a NaN. XLA does too, but not in bf16."""
    return str(op.result.type.element_type) == "bf16" and any(map(_is_mask, op.operands))


def hide_masks(op: ir.Operation) -> None:
    for number, x in enumerate(op.operands):
        if _is_mask(x):
            op.operands[number] = hlo("abs", x.type, x)
