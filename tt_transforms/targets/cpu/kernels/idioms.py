"""Roundabout ways in which IREE's importers write simple things."""

from dataclasses import replace

from ....program import Scalar, Structured, Value

_EQUAL = 0


def size_origin(value: Value) -> Value:
    """The earliest value known to have the same dynamic size as this tensor or index."""
    while op := value.producer:
        dynamic = [each for each in op.operands if each.type.shape.count(None) == 1]
        if op.name in ("tensor.empty", "arith.index_cast") and len(op.operands) == 1:
            value = op.operands[0]
        elif dynamic and (
            op.name == "tensor.dim" or (op.structured and _has_one_dynamic_loop(op.structured))
        ):
            value = dynamic[0]
        else:
            break
    return value


def _has_one_dynamic_loop(op: Structured) -> bool:
    sizes = (
        (index, n) for value, each in zip(op.operands, op.maps) for index, n in zip(each, value.type.shape)
    )
    loops = {index.dim for index, size in sizes if size is None}
    return len(loops) == 1 and None not in loops


def plainly(op: Structured) -> Structured:
    """The op with `total - x` as a sum, and with no test for broadcasting a size to itself."""
    new: dict[Scalar, Scalar] = {}
    for node in op.body[0].walk():
        args = tuple(new[arg] for arg in node.args)
        new[node] = args[2] if _is_self_broadcast(node, op) else replace(node, args=args)
    top = new[op.body[0]]
    if (
        op.reductions
        and top.op == "arith.subf"
        and (top.args[0].op, top.args[0].value) == ("operand", len(op.inputs))
    ):
        top = Scalar(
            "arith.addf", top.element, (top.args[0], Scalar("arith.negf", top.element, top.args[1:]))
        )
    return replace(op, body=(top,))


def _is_self_broadcast(node: Scalar, op: Structured) -> bool:
    """`0 if size == 1 else i`, where the loop `i` has that very size."""
    if node.op != "arith.select" or [arg.op for arg in node.args] != ["outer", "constant", "index"]:
        return False
    test, first, loop = node.args[0].value.producer, node.args[1].value, node.args[2].value
    if test is None or test.name != "arith.cmpi" or test.attributes["predicate"].value != _EQUAL:
        return False
    if (
        first != 0
        or test.operands[1].constant != 1
        or op.extents[loop] is not None
        or not _has_one_dynamic_loop(op)
    ):
        return False
    return size_origin(test.operands[0]) in [
        size_origin(each) for each in op.operands if not each.type.is_static
    ]
