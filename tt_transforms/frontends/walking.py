"""Visiting the ops of a module, without recursion in Python."""

from iree.compiler import ir


def every_op(root: ir.Operation) -> list[ir.Operation]:
    """`root` and all that it holds, each op before those in its regions."""
    found: list[ir.Operation] = []

    def note(op: ir.Operation) -> ir.WalkResult:
        found.append(op)
        return ir.WalkResult.ADVANCE

    root.walk(note, ir.WalkOrder.PRE_ORDER)
    return found


def children(op: ir.Operation) -> list[ir.Operation]:
    return [view.operation for region in op.regions for block in region for view in block.operations]


def dialect(op: ir.Operation) -> str:
    return op.name.partition(".")[0]
