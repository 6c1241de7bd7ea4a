"""Keeping IREE from looking through a tensor."""

from iree.compiler import ir
from iree.compiler.dialects import arith, linalg, tensor, util

from .sizes import dynamic, shape_of


def stored(x: ir.Value) -> ir.Value:
    """The same tensor, whole in memory before anything reads it."""
    hidden = ir.Operation.create("util.optimization_barrier", [x.type], [x]).result
    if x.type.has_static_shape:
        return hidden
    return ir.Operation.create("flow.tensor.tie_shape", [x.type], [hidden, *dynamic(shape_of(x))]).result


def copied(x: ir.Value) -> ir.Value:
    """In memory of its own. IREE drops every copy that it sees, so this one depends on a hidden condition."""
    i1, rank, element = ir.IntegerType.get_signless(1), x.type.rank, x.type.element_type
    always = util.OptimizationBarrierOp([i1], [arith.constant(i1, 1)]).results[0]
    maps, loops = [ir.AffineMap.get_identity(rank)] * 2, [linalg.IteratorType.parallel] * rank
    op = linalg.GenericOp_([x], [tensor.empty(shape_of(x), element)], maps, loops)
    with ir.InsertionPoint(body := op.regions[0].blocks[0]):
        zero = arith.constant(element, 0.0 if isinstance(element, ir.FloatType) else 0)
        linalg.yield_([arith.select(always, body.arguments[0], zero)])
    return stored(op.results[0])
