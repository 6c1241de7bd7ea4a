"""Unsigned integers, which StableHLO's ops take and linalg's do not."""

from iree.compiler import ir

# For each op: the operands that hold its data, as against sizes and indices.
_DATA_OPERANDS = {
    f"stablehlo.{name}": operands
    for names, operands in [
        ("dynamic_iota", slice(0)),
        ("dynamic_broadcast_in_dim dynamic_reshape reverse", slice(1)),
        ("dynamic_slice real_dynamic_slice gather dynamic_gather", slice(1)),
        ("pad dynamic_pad dynamic_update_slice", slice(2)),
        # Sums of products wrap alike with either sign.
        ("dot_general convolution dynamic_conv", slice(2)),
        ("scatter", slice(0, 3, 2)),
        ("concatenate reduce_window", slice(None)),
    ]
    for name in names.split()
}


def is_unsigned(x: ir.Value) -> bool:
    return isinstance(x.type.element_type, ir.IntegerType) and x.type.element_type.is_unsigned


def _signless(x: ir.Value, width: int | None = None) -> ir.Type:
    return ir.RankedTensorType.get(
        x.type.shape, ir.IntegerType.get_signless(width or x.type.element_type.width)
    )


def _convert(x: ir.Value, type_: ir.Type) -> ir.Value:
    return ir.Operation.create("stablehlo.convert", [type_], [x]).result


def signed(indices: ir.Value) -> ir.Value:
    """In a type whose sign IREE reads rightly, which on the host i8 and i16 are not."""
    is_misread = is_unsigned(indices) or str(indices.type.element_type) in ("i8", "i16")
    return _convert(indices, _signless(indices, 64)) if is_misread else indices


def drop_sign(op: ir.Operation) -> None:
    """Have an op move the same bits, as signless integers. Its body goes on taking them for unsigned."""
    if op.name not in _DATA_OPERANDS or len(op.results) > 1 or not is_unsigned(op.result):
        return
    _pass_signless(op, _DATA_OPERANDS[op.name])
    with ir.InsertionPoint.after(op):
        _make_signless(op.result)
    for region in op.regions:
        body = region.blocks[0]
        with ir.InsertionPoint.at_block_begin(body):
            for argument in body.arguments:
                _make_signless(argument)
        with ir.InsertionPoint(end := body.operations[len(body.operations) - 1]):
            _pass_signless(end.operation, slice(None))


def measure_signless(op: ir.Operation) -> None:
    """IREE cannot take the size of an unsigned tensor either."""
    if op.name in ("tensor.dim", "stablehlo.get_dimension_size"):
        _pass_signless(op, slice(1))


def seen_through(x: ir.Value) -> ir.Value:
    """What `x` was before its sign was dropped or restored."""
    if not (isinstance(x, ir.OpResult) and x.owner.name == "stablehlo.convert"):
        return x
    source = x.owner.operands[0]
    pairs = (x, source), (source, x)
    return source if any(is_unsigned(a) and _signless(a) == b.type for a, b in pairs) else x


def _pass_signless(op: ir.Operation, operands: slice) -> None:
    for number in range(len(op.operands))[operands]:
        if is_unsigned(x := op.operands[number]):
            op.operands[number] = (
                _signless_at_source(x) if op.name == "stablehlo.scatter" else _convert(x, _signless(x))
            )


def _signless_at_source(x: ir.Value) -> ir.Value:
    """Converted before it is reshaped. IREE would swap the two too late, if the reshape has other users."""
    source = x.owner.operation if isinstance(x, ir.OpResult) else None
    if not (source and source.name in ("stablehlo.reshape", "stablehlo.broadcast_in_dim")):
        return _convert(x, _signless(x))
    operand, clone = _signless_at_source(source.operands[0]), source.clone().operation
    clone.operands[0] = operand
    clone.result.set_type(_signless(x))
    return clone.result


def _make_signless(x: ir.Value) -> None:
    """Its users get it back in its old type."""
    type_ = x.type
    x.set_type(_signless(x))
    restored = _convert(x, type_)
    x.replace_all_uses_except(restored, restored.owner.operation)
