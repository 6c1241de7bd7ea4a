"""The gradient of a max pooling, for which IREE has no lowering."""

import math

from iree.compiler import ir

from ..dynamic.indexing import OF_ELEMENTS
from ..screening import unsupported
from .building import (
    both,
    broadcast,
    compare,
    filled_like,
    finish_body,
    hlo,
    integer,
    integers,
    part,
    reshape,
    select,
    tensor_of,
)

_WINDOW = ("window_dimensions", "window_strides", "padding")


def select_and_scatter(op: ir.Operation) -> list[ir.Value]:
    """Find the position of each window's choice, and scatter to those."""
    x, source, start = op.operands
    if not x.type.has_static_shape:
        raise unsupported(op, "cannot be imported with a dynamic size: export once for each size")
    size, count = math.prod(x.type.shape), math.prod(source.type.shape)
    # The padding has the position after the last, so a window of nothing else lands on a spare element.
    chosen = reshape(_chosen_positions(op, size), [count, 1])
    operands = [broadcast(start, [size + 1]), chosen, reshape(source, [count])]
    layout = {"scatter_dimension_numbers": ir.Attribute.parse(OF_ELEMENTS)}
    scatter = ir.Operation.create("stablehlo.scatter", [operands[0].type], operands, layout, regions=1)
    op.regions[1].blocks[0].append_to(scatter.regions[0])
    return [reshape(part(scatter.result, [0], [size]), x.type.shape)]


def _chosen_positions(op: ir.Operation, size: int) -> ir.Value:
    x, source, start = op.operands
    positions = reshape(hlo("iota", tensor_of([size], integer(32)), iota_dimension=0), x.type.shape)
    nowhere = integers(size, integer(32))
    pooling = ir.Operation.create(
        "stablehlo.reduce_window",
        [tensor_of(source.type.shape, each.type.element_type) for each in (x, positions)],
        [x, positions, start, nowhere],
        {name: op.attributes[name] for name in _WINDOW if name in op.attributes},
        regions=1,
    )
    body = pooling.regions[0].blocks.append(*[start.type, nowhere.type] * 2)
    with ir.InsertionPoint(body):
        a, a_at, b, b_at = body.arguments
        in_order = compare("LT", a_at, b_at)
        earlier, later, earlier_at, later_at = (
            select(in_order, *pair) for pair in ((a, b), (b, a), (a_at, b_at), (b_at, a_at))
        )
        keeps = _inline(op.regions[0].blocks[0], earlier, later)
        moves = both(hlo("not", keeps.type, keeps), compare("NE", later_at, filled_like(later_at, size)))
        finish_body(select(moves, later, earlier), select(moves, later_at, earlier_at))
    return pooling.results[1]


def _inline(body: ir.Block, *arguments: ir.Value) -> ir.Value:
    for parameter, argument in zip(body.arguments, arguments):
        parameter.replace_all_uses_with(argument)
    *ops, end = (view.operation for view in body.operations)
    for op in ops:
        ir.InsertionPoint.current.block.append(op)
    return end.operands[0]
