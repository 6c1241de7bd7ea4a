"""A softmax that only weights a product divides the product's few results, and not its own many."""

from collections.abc import Sequence
from dataclasses import replace

from ....formula.expr import Apply, Expr, Load, Reduce, apply, find, substitute, swap
from .fusion import factors, needed
from .stage import Stage


def with_late_division(stages: Sequence[Stage]) -> list[Stage]:
    by_tensor = {stage.tensor: stage for stage in stages}

    def formula(value: Expr) -> Expr:
        stage = by_tensor.get(value.tensor) if isinstance(value, Load) else None
        return substitute(stage.value, stage.bindings(value)) if stage and isinstance(value, Load) else value

    def is_at_most_one(value: Expr) -> bool:
        """Whether it is exp(x - max x), so that summing before dividing cannot overflow any sooner."""
        power = formula(value)
        if not (_is(power, "math.exp", "math.exp2") and _is(power.args[0], "arith.subf")):
            return False
        return any("max" in node.combiner for node in find(Reduce, formula(power.args[0].args[1])))

    def changed(stage: Stage) -> Stage:
        for node in find(Reduce, stage.value):
            for side in factors(node) or ():
                quotient = formula(side)
                is_by_row = _is(quotient, "arith.divf") and quotient.args[1].vars.isdisjoint(node.over)
                if is_by_row and is_at_most_one(quotient.args[0]):
                    late = apply("arith.divf", swap(node, side, quotient.args[0]), quotient.args[1])
                    return replace(stage, value=swap(stage.value, node, late))
        return stage

    return needed([changed(stage) for stage in stages])


def _is(value: Expr, *names: str) -> bool:
    return isinstance(value, Apply) and value.name in names
