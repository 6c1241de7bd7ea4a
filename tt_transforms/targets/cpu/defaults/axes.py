"""Choosing an op's axes, so that its addresses are linear and its rows are long."""

import math
from collections.abc import Sequence

from ....formula.definition import with_merged_storage
from ....formula.expr import Expr, Load
from ....formula.indices import Var
from ....formula.traversal import find, indices_in
from .sketch import Sketch

_LONGEST_PATTERN = 7
"""The most vectors after which the channels of a merged row may come round again."""
_FEW_FILTERS = 4


def is_linear(value: Expr, var: Var) -> bool:
    return all(index.stride(var) is not None for index in indices_in(value))


def without_divisions(stage: Sketch, lanes: int) -> Sketch:
    """Subdivide each axis that a reshape divides, into its quotient and its remainder."""
    for quotient in (q for index in indices_in(stage.value) for q in index.quotients()):
        for var in stage.axes:
            stride, divisor = quotient.dividend.stride(var), quotient.divisor
            size = divisor // math.gcd(stride or divisor, divisor)
            is_too_short = var is stage.axes[-1] and size < lanes
            if stage.reductions and size > _FEW_FILTERS and lanes % size:
                is_too_short = False  # a vector across such groups of a convolution would be gathered
            if size > 1 and var.extent != size and var.extent % size == 0 and not is_too_short:
                return without_divisions(stage.subdivided(var, size)[0], lanes)
    return stage


def with_long_rows(stage: Sketch) -> Sketch:
    """Merge neighbouring axes wherever every address stays linear."""
    for outer, inner in zip(stage.axes, stage.axes[1:]):
        keeps_static_row = inner is stage.axes[-1] and inner.extent.is_constant and inner.size >= 16
        if outer.extent.is_constant or not keeps_static_row:
            merged, var = stage.merged([outer, inner])
            if is_linear(merged.value, var) and merged.address.stride(var) is not None:
                return with_long_rows(merged)
    return stage


def in_memory_order(axes: Sequence[Var], value: Expr) -> list[Var]:
    """The axes, with the one that takes the shortest steps through memory last."""
    addresses = [each.address for each in find(Load, value)]

    def distance(var: Var) -> float:
        steps = (address.stride(var) for address in addresses)
        return min((math.inf if step is None else abs(step) for step in steps if step != 0), default=math.inf)

    return sorted(axes, key=distance, reverse=True)


def with_long_sum(stage: Sketch) -> Sketch:
    """With neighbouring axes of its reduction merged wherever every address stays linear."""
    for position in reversed(range(len(stage.reduced) - 1)):
        merged, var = stage.merged(stage.reduced[position : position + 2])
        if is_linear(merged.reductions[0].args[0], var):
            stage = merged
    return stage


def interleaved(root: Sketch, inner: Sequence[Sketch], lanes: int) -> tuple[Sketch, list[Sketch]]:
    """Count the few channels of each pixel as part of its row, in a root and the stages kept inside it."""
    stages = [*inner, root]
    if inner and any(stage.reductions for stage in stages):
        return root, list(inner)
    stages = [
        stage.merged(stage.axes[-2:])[0] if has_few_channels(stage, lanes) else stage for stage in stages
    ]
    layouts = {stage.array: layout for stage in stages[:-1] if (layout := with_merged_storage(stage))}
    *inner, root = (stage.following(layouts) for stage in stages)
    return root, inner


def has_few_channels(stage: Sketch, lanes: int) -> bool:
    if len(stage.axes) < 2 or not stage.axes[-1].extent.is_constant:
        return False
    channels = stage.axes[-1].size
    repeats = math.lcm(channels, lanes) // lanes
    return channels < lanes and repeats <= _LONGEST_PATTERN and stage.axes[-2].size >= lanes
