"""Unsigned integers, which StableHLO's ops take and linalg's do not."""

from iree.compiler import ir

# For each op that does not look at its data: how many operands hold data, before those with sizes or indices.
_DATA_OPERANDS = {
    "stablehlo.dynamic_broadcast_in_dim": 1,
    "stablehlo.dynamic_gather": 1,
    "stablehlo.dynamic_iota": 0,
    "stablehlo.dynamic_pad": 2,
    "stablehlo.gather": 1,
    "stablehlo.pad": 2,
}


def _is_unsigned(x: ir.Value) -> bool:
    return isinstance(x.type.element_type, ir.IntegerType) and x.type.element_type.is_unsigned


def _signless(x: ir.Value, width: int) -> ir.Type:
    return ir.RankedTensorType.get(x.type.shape, ir.IntegerType.get_signless(width))


def _convert(x: ir.Value, type_: ir.Type) -> ir.Value:
    return ir.Operation.create("stablehlo.convert", [type_], [x]).result


def signed(indices: ir.Value) -> ir.Value:
    return _convert(indices, _signless(indices, 64)) if _is_unsigned(indices) else indices


def drop_sign(op: ir.Operation) -> None:
    """Have an op that will become a linalg op move the same bits, as signless integers."""
    if op.name not in _DATA_OPERANDS or not _is_unsigned(op.result):
        return
    type_, width = op.result.type, op.result.type.element_type.width
    for number in range(_DATA_OPERANDS[op.name]):
        op.operands[number] = _convert(op.operands[number], _signless(op.operands[number], width))
    op.result.set_type(_signless(op.result, width))
    with ir.InsertionPoint.after(op):
        restored = _convert(op.result, type_)
    op.result.replace_all_uses_except(restored, restored.owner.operation)
