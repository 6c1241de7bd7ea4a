"""Keeping the host module's calls in order.

IREE sorts a block by its data flow alone, and so may move a call past one that waits for a dispatch. Each
call therefore takes a token as its last operand and gives one as its last result, and these make one chain.
"""

from collections.abc import Collection

from iree.compiler import ir

_LOOPS = ("scf.for", "scf.while")
_BRANCHES = ("scf.if", "scf.index_switch")


def chain(block: ir.Block, calls: Collection[ir.Operation], token: ir.Value | None = None) -> ir.Value | None:
    """Give each call the token of the one before it, and return the last. The first keeps its own."""
    for op in [each.operation for each in block.operations]:
        if op in calls:
            if token is not None:
                op.operands[len(op.operands) - 1] = token
            token = op.results[len(op.results) - 1]
        elif op.name in (*_LOOPS, *_BRANCHES) and _holds(op, calls):
            token = _through(op, calls, token)
        elif _holds(op, calls):
            for inner in (each for region in op.regions for each in region):
                chain(inner, calls)
    return token


def _holds(op: ir.Operation, calls: Collection[ir.Operation]) -> bool:
    inner = (each.operation for region in op.regions for block in region for each in block.operations)
    return any(each in calls or _holds(each, calls) for each in inner)


def _through(op: ir.Operation, calls: Collection[ir.Operation], token: ir.Value | None) -> ir.Value:
    """Replace a loop or a branch by one that passes the token on."""
    is_loop = op.name in _LOOPS
    with op.location, ir.InsertionPoint(op):
        token = new_token() if token is None else token
        types, operands = [*op.results.types, token.type], [*op.operands, *[token] * is_loop]
        attributes = {name: op.attributes[name] for name in op.attributes}
        new = ir.Operation.create(op.name, types, operands, attributes, regions=len(op.regions))
    with op.location:
        for old, region in zip(op.regions, new.regions):
            if len(old.blocks):
                old.blocks[0].append_to(region)
            else:  # an `if` with no `else`
                ir.Operation.create("scf.yield", ip=ir.InsertionPoint(region.blocks.append()))
            block = region.blocks[0]
            last = chain(block, calls, block.add_argument(token.type, op.location) if is_loop else token)
            end = block.operations[len(block.operations) - 1].operation
            ir.Operation.create(end.name, [], [*end.operands, last], ip=ir.InsertionPoint(end))
            end.erase()
    for result, replacement in zip(op.results, new.results):
        result.replace_all_uses_with(replacement)
    op.erase()
    return new.results[len(new.results) - 1]


def new_token() -> ir.Value:
    integer = ir.IntegerType.get_signless(32)
    return ir.Operation.create(
        "arith.constant", [integer], [], {"value": ir.IntegerAttr.get(integer, 0)}
    ).result
