"""Where a definition's guards all hold, and how it reads safely where they do not."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from .....formula.expr import Array, Expr, Guard, Load, const, guard
from .....formula.indices import Affine, Var, affine, maximum, minimum, within
from .....formula.traversal import find, rewrite


class Range(NamedTuple):
    start: Affine
    end: Affine

    def within(self, start: Affine | int, end: Affine | int) -> "Range":
        return Range(maximum(self.start, start), minimum(self.end, end))

    @property
    def length(self) -> Affine:
        return self.end - self.start


def interior(
    axes: Sequence[Var], reduced: Sequence[Var], conditions: Iterable[Affine]
) -> dict[Var, Range] | None:
    """The box in which every condition holds for every term of the reduction; None if there is none."""
    box = {var: Range(affine(0), var.extent) for var in axes}
    for condition in dict.fromkeys(conditions):
        own = [var for var in axes if var in condition.vars]
        stride = condition.stride(own[0]) if len(own) == 1 else None
        if not stride:
            return None
        rest = condition - own[0].index * stride
        for var in (var for var in reduced if var in rest.vars):
            step = rest.stride(var)
            rest = affine(rest.low) if step is None else rest.substitute({var: (var.extent - 1) * (step < 0)})
        bounds = (-(rest // stride), own[0].extent) if stride > 0 else (0, rest // -stride + 1)
        box[own[0]] = box[own[0]].within(*bounds)
    return box


def risky(values: Sequence[Expr], straying: Collection[Var]) -> set[Array]:
    """The arrays that a border may read outside of: under a guard, or along an axis that leaves its range."""
    guarded = find(Load, *(arg for node in find(Guard, *values) for arg in node.args))
    return {site.array for site in guarded} | {
        e.array for e in find(Load, *values) if not e.vars.isdisjoint(straying)
    }


def masked(value: Expr, arrays: Collection[Array]) -> Expr:
    """With a guard right around each load that could leave one of these arrays, which makes it a masked load.

    What such a load gives outside is never used.
    """

    def protect(node: Expr) -> Expr:
        if isinstance(node, Load) and node.array in arrays:
            return guard(within(node.at, node.array.shape), node, const(0, node.element))
        if (
            isinstance(node, Guard)
            and isinstance(inner := node.args[0], Guard)
            and set(inner.at) <= set(node.at)
        ):
            return guard(node.at, inner.args[0], node.args[1])
        return node

    return rewrite(value, protect)
