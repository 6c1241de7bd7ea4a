"""Keeping IREE from looking through a tensor."""

from iree.compiler import ir

from .sizes import dynamic, shape_of


def stored(x: ir.Value) -> ir.Value:
    """The same tensor, whole in memory before anything reads it."""
    hidden = ir.Operation.create("util.optimization_barrier", [x.type], [x]).result
    if x.type.has_static_shape:
        return hidden
    return ir.Operation.create("flow.tensor.tie_shape", [x.type], [hidden, *dynamic(shape_of(x))]).result


def handed_over(x: ir.Value) -> ir.Value:
    """A tensor for a loop to carry, or for a branch to yield.

    IREE packs tensors of dynamic size at aligned offsets, and its range analysis takes such an offset to
    equal any constant one that meets it across the edge of a region. A stored tensor has no offset.
    """
    return x if x.type.has_static_shape else stored(x)
