"""A softmax that only weights a product can divide the product's few results, and not its own many."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .definition import Definition
from .expr import Array, Expr, Load, Reduce, apply, const, factors, is_apply
from .indices import Var
from .traversal import rewrite, substitute, swap

Lookup = Callable[[Array], Definition | None]
"""The definition of an array, if its elements can be found from it."""


@dataclass(frozen=True)
class Weighting:
    """A sum of products, one side of which is a quotient whose divisor is the same for every term."""

    node: Reduce
    side: Expr
    dividend: Expr
    divisor: Expr

    @classmethod
    def of(cls, definition: Definition, lookup: Lookup) -> "Weighting | None":
        for node in definition.reductions:
            for side in factors(node) or ():
                quotient = computed(side, lookup)
                if is_apply(quotient, "arith.divf"):
                    dividend, divisor = (through_views(each, lookup) for each in quotient.args)
                    if divisor.vars.isdisjoint(node.over):
                        return cls(node, side, dividend, divisor)
        return None

    def is_softmax(self, lookup: Lookup) -> bool:
        """Whether the dividend is exp(x - max x), so that summing before dividing cannot overflow sooner."""
        return _subtracted_maximum(self.dividend, lookup) is not None

    def divided_late(self, definition: Definition) -> Definition:
        late = apply("arith.divf", swap(self.node, self.side, self.dividend), self.divisor)
        return replace(definition, value=swap(definition.value, self.node, late))


def with_reciprocals(definition: Definition, along: Var | None, lookup: Lookup) -> Definition:
    """With a softmax's weights multiplied by the reciprocal of their sum, where a vector shares that sum.

    No other division may be: but a weight is a rounded exponential already, unless it is 0 or 1, and those
    two give the same either way.
    """

    def multiplied(node: Expr) -> Expr:
        if not is_apply(node, "arith.divf") or along in node.args[1].vars or node.element != "f32":
            return node
        weight, total = node.args
        if not (_subtracted_maximum(weight, lookup) and _is_total(computed(total, lookup), lookup)):
            return node
        return apply("arith.mulf", weight, apply("arith.divf", const(1), total))

    value = rewrite(definition.value, multiplied)
    return definition if value is definition.value else replace(definition, value=value)


def through_views(value: Expr, lookup: Lookup) -> Expr:
    """A load as a load of the array that really holds the element."""
    while isinstance(value, Load) and (source := lookup(value.array)) and isinstance(source.value, Load):
        value = source.element(value)
    return value


def computed(value: Expr, lookup: Lookup) -> Expr:
    """The formula that a load's element was computed by."""
    value = through_views(value, lookup)
    source = lookup(value.array) if isinstance(value, Load) else None
    return source.element(value) if source and isinstance(value, Load) else value


def _is_total(value: Expr, lookup: Lookup) -> bool:
    """Whether it sums exp(x - max x) over just the points of that maximum, so that it cannot be huge."""
    if not (isinstance(value, Reduce) and value.combiner == "arith.addf"):
        return False
    if not (found := _subtracted_maximum(value.args[0], lookup)):
        return False
    score, maximum = found
    if [var.extent for var in maximum.over] != [var.extent for var in value.over]:
        return False
    compared = substitute(maximum.args[0], {own: var.index for own, var in zip(maximum.over, value.over)})
    return through_views(compared, lookup) is through_views(score, lookup)


def _subtracted_maximum(value: Expr, lookup: Lookup) -> tuple[Expr, Reduce] | None:
    """The x and the maximum in exp(x - max)."""
    power = computed(value, lookup)
    exponent = computed(power.args[0], lookup) if is_apply(power, "math.exp", "math.exp2") else power
    is_shifted = exponent is not power and is_apply(exponent, "arith.subf")
    maximum = _maximum_in(exponent.args[1], lookup) if is_shifted else None
    return (exponent.args[0], maximum) if maximum else None


def _maximum_in(value: Expr, lookup: Lookup) -> Reduce | None:
    value = computed(value, lookup)
    if is_apply(value, "arith.maximumf", "arith.maxnumf", "arith.select"):
        return next(filter(None, (_maximum_in(arg, lookup) for arg in value.args)), None)
    return value if isinstance(value, Reduce) and "max" in value.combiner else None
