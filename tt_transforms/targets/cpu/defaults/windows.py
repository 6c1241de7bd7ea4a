"""Windows that stay loops: which axes they slide with, and the order of those loops."""

from collections.abc import Mapping

from ....formula.expr import Load
from ....formula.indices import Var
from ....formula.taps import FEW_CHANNELS, channel_of, slides_along
from ....formula.traversal import find, period
from .sketch import Sketch


def sliding_with(tap: Var, stage: Sketch) -> Var | None:
    """The axis that a window's axis is added to."""
    indices = [index for each in find(Load, stage.reductions[0]) for index in each.at if tap in index.vars]
    return next((var for var in stage.axes[:-1] if any(var in index.vars for index in indices)), None)


def going_down(stage: Sketch, sizes: Mapping[Var, int], lanes: int) -> tuple[Var, Var] | None:
    """For a window that slides along the rows, the axis of those rows and the window's axis down them."""
    last = stage.axes[-1] if stage.axes else None
    if last is None or sizes[last] < lanes or not slides_along(stage.reductions[0], last):
        return None
    pairs = [(row, tap) for tap in stage.reduced if (row := sliding_with(tap, stage)) and sizes[row] > 1]
    return pairs[-1] if pairs else None


def spans_groups(stage: Sketch, lanes: int) -> bool:
    """Whether a vector along the last axis covers several groups of a convolution."""
    channel = channel_of(stage.reductions[0])
    return bool(channel and channel is stage.axes[-1] and 1 < period(stage.reductions[0], channel) < lanes)


def ordered(stage: Sketch, sizes: Mapping[Var, int], lanes: int) -> Sketch:
    """Innermost go a group's channels, or else the window's columns. A pixel's few go outside its row."""
    if spans_groups(stage, lanes):
        return stage.reordered(sorted(stage.reduced, key=lambda var: not sliding_with(var, stage)))
    orders = [stage]
    if len(stage.axes) > 2 and sizes[stage.axes[-1]] <= FEW_CHANNELS:
        *_, column, channel = stage.axes
        orders.append(stage.reordered([channel, column]))
    for order in orders:
        if down := going_down(order, sizes, lanes):
            return order.reordered(sorted(order.reduced, key=lambda var: var is down[1]))
    return stage
