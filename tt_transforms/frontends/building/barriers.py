"""Keeping IREE from looking through a tensor."""

from iree.compiler import ir

from .sizes import dynamic, shape_of


def stored(x: ir.Value) -> ir.Value:
    """The same tensor, whole in memory before anything reads it."""
    hidden = ir.Operation.create("util.optimization_barrier", [x.type], [x]).result
    if x.type.has_static_shape:
        return hidden
    return ir.Operation.create("flow.tensor.tie_shape", [x.type], [hidden, *dynamic(shape_of(x))]).result
