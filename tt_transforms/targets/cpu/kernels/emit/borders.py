"""Where a stage's guards all hold, and how it reads safely where they do not."""

from collections.abc import Sequence
from typing import NamedTuple

from .....formula.expr import Expr, Guard, Load, Reduce, const, find, guard, rewrite
from .....formula.indices import Affine, Var, affine, maximum, minimum, within


class Range(NamedTuple):
    start: Affine
    end: Affine

    def within(self, start: Affine | int, end: Affine | int) -> "Range":
        return Range(maximum(self.start, start), minimum(self.end, end))

    @property
    def length(self) -> Affine:
        return self.end - self.start


def interior(counters: Sequence[Var], values: Sequence[Expr]) -> dict[Var, Range] | None:
    """The box in which every guard holds; None if there is no such box."""
    box = {var: Range(affine(0), var.extent) for var in counters}
    summed = {var for node in find(Reduce, *values) for var in node.over}
    for condition in dict.fromkeys(condition for node in find(Guard, *values) for condition in node.at):
        own = [var for var in counters if var in condition.vars]
        stride = condition.stride(own[0]) if len(own) == 1 else None
        if not stride:
            return None
        rest = condition - own[0].index * stride
        rest = affine(rest.low) if rest.vars & summed else rest
        bounds = (-(rest // stride), own[0].extent) if stride > 0 else (0, rest // -stride + 1)
        box[own[0]] = box[own[0]].within(*bounds)
    return box


def masked(value: Expr) -> Expr:
    """With a guard right around each load that could leave its array, which makes it a masked load.

    Such a load is under some guard of the program's, so what it gives outside is never used.
    """

    def protect(node: Expr) -> Expr:
        if isinstance(node, Load):
            return guard(within(node.at, node.tensor.shape), node, const(0, node.element))
        if (
            isinstance(node, Guard)
            and isinstance(inner := node.args[0], Guard)
            and set(inner.at) <= set(node.at)
        ):
            return guard(node.at, inner.args[0], node.args[1])
        return node

    return rewrite(value, protect)
