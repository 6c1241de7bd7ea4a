"""A softmax that only weights a product can divide the product's few results, and not its own many."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from .definition import Definition
from .expr import Array, Expr, Load, Reduce, apply, factors, is_apply, swap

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
        power = computed(self.dividend, lookup)
        exponent = computed(power.args[0], lookup) if is_apply(power, "math.exp", "math.exp2") else power
        return (
            exponent is not power
            and is_apply(exponent, "arith.subf")
            and _is_maximum(exponent.args[1], lookup)
        )

    def divided_late(self, definition: Definition) -> Definition:
        late = apply("arith.divf", swap(self.node, self.side, self.dividend), self.divisor)
        return replace(definition, value=swap(definition.value, self.node, late))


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


def _is_maximum(value: Expr, lookup: Lookup) -> bool:
    value = computed(value, lookup)
    if is_apply(value, "arith.maximumf", "arith.maxnumf", "arith.select"):
        return any(_is_maximum(arg, lookup) for arg in value.args)
    return isinstance(value, Reduce) and "max" in value.combiner
