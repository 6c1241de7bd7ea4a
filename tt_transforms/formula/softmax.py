"""Cheaper forms of a softmax: of its division, and of its exponentials."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeGuard

from .definition import Definition
from .expr import Apply, Array, Expr, Load, Reduce, apply, const, factors, is_apply
from .indices import Var
from .traversal import rewrite, substitute, swap

Lookup = Callable[[Array], Definition | None]
"""The definition of an array, if its elements can be found from it."""

POWERS = ("math.exp", "math.exp2")
_BELOW_SUBNORMAL, _LEAST_NORMAL = -152, -126
_AROUND_MAXIMUM = ("arith.maximumf", "arith.maxnumf", "arith.select")


@dataclass(frozen=True)
class Weighting:
    """A sum of products, one side of which is a quotient whose divisor is the same for every term.

    It can divide its few results, and not the many weights.
    """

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


def with_reciprocals(definition: Definition, lookup: Lookup) -> Definition:
    """With a softmax's weights multiplied by the reciprocal of their sum.

    No other division may be: but a weight is a rounded exponential already, unless it is 0 or 1, and those
    two give the same either way.
    """

    def multiplied(node: Expr) -> Expr:
        if not is_apply(node, "arith.divf") or node.element != "f32":
            return node
        power, total = node.args
        if not (_subtracted_maximum(power, lookup) and _is_total(computed(total, lookup), lookup)):
            return node
        return apply("arith.mulf", power, apply("arith.divf", const(1), total))

    value = rewrite(definition.value, multiplied)
    return definition if value is definition.value else replace(definition, value=value)


def weight(power: str, exponent: Expr) -> Expr:
    """The exponential of a number that is at most 0."""
    return apply(power, exponent, detail=_BELOW_SUBNORMAL if exponent.element == "f32" else None)


def with_cheap_powers(definition: Definition, lookup: Lookup) -> Definition:
    """With a note on each exponential that needs only part of its range: a weight, or a sigmoid's."""

    def noted(node: Expr) -> Expr:
        if _is_power(node) and _is_below_maximum(node, (*definition.axes, *definition.reduced), lookup):
            return weight(node.name, node.args[0])
        for one, power in (node.args, node.args[::-1]) if is_apply(node, "arith.addf") else ():
            if one is const(1) and _is_power(power):
                return apply("arith.addf", one, apply(power.name, *power.args, detail=_LEAST_NORMAL))
        return node

    value = rewrite(definition.value, noted)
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
    found = _subtracted_maximum(value.args[0], lookup)
    return found is not None and _is_term(*found, value.over, lookup)


def _is_power(value: Expr) -> TypeGuard[Apply]:
    return isinstance(value, Apply) and value.name in POWERS and value.element == "f32"


def _is_below_maximum(power: Expr, axes: Sequence[Var], lookup: Lookup) -> bool:
    if not (found := _subtracted_maximum(power, lookup, ("arith.maximumf", "arith.maxnumf"))):
        return False
    score, maximum = found
    return _is_term(score, maximum, [var for var in axes if var in score.vars - maximum.vars], lookup)


def _is_term(score: Expr, maximum: Reduce, over: Sequence[Var], lookup: Lookup) -> bool:
    """Whether the maximum is that of the score, over those axes."""
    if [var.extent for var in maximum.over] != [var.extent for var in over]:
        return False
    compared = substitute(maximum.args[0], {own: var.index for own, var in zip(maximum.over, over)})
    return through_views(compared, lookup) is through_views(score, lookup)


def _subtracted_maximum(
    value: Expr, lookup: Lookup, through: Sequence[str] = _AROUND_MAXIMUM
) -> tuple[Expr, Reduce] | None:
    """The x and the maximum in exp(x - max), where the maximum may have gone `through` some ops."""
    power = computed(value, lookup)
    exponent = computed(power.args[0], lookup) if is_apply(power, *POWERS) else power
    is_shifted = exponent is not power and is_apply(exponent, "arith.subf")
    maximum = _maximum_in(exponent.args[1], lookup, through) if is_shifted else None
    return (exponent.args[0], maximum) if maximum else None


def _maximum_in(value: Expr, lookup: Lookup, through: Sequence[str]) -> Reduce | None:
    value = computed(value, lookup)
    if is_apply(value, *through):
        return next(filter(None, (_maximum_in(arg, lookup, through) for arg in value.args)), None)
    return value if isinstance(value, Reduce) and "max" in value.combiner else None
