"""The order in which each result lies in memory. Images go channels last from their first convolution on."""

from collections.abc import Sequence

from ...formula.definition import Definition
from ...formula.expr import Gather, Load, factors
from ...formula.indices import Var
from ...formula.taps import FEW_CHANNELS, channel_of
from ...formula.traversal import find
from ...scheduling import OpHandle
from ...targets.cpu.defaults.axes import in_memory_order
from ...targets.cpu.machine import Machine


def choose_layout(handle: OpHandle, group: Sequence[OpHandle], machine: Machine, *, is_private: bool) -> None:
    """`is_private` says that only its own group reads the op."""
    formula = handle.formula
    axes = (
        _weights_last(formula, machine)
        or _gathered_rows_last(formula, machine)
        or _channels_last(formula, [each.formula for each in group], machine)
        or _in_reading_order(formula, is_private)
    )
    if axes and axes != list(formula.axes):
        names = " ".join(var.name for var in axes)
        if not handle.has_fixed_order:
            handle.store_as(names)
        elif axes[-1].size >= machine.lanes() and _turns_its_result(formula, machine):
            moved = [var.name for var, old in zip(axes, formula.axes) if var is not old]
            handle.reorder(" ".join(moved))


def _turns_its_result(formula: Definition, machine: Machine) -> bool:
    """Short rows fill vectors badly, and a window over channels that lie last would turn each of its taps."""
    if not formula.reductions:
        return len(formula.loads) > len(formula.sources) + 2
    is_window = channel_of(formula.reductions[0]) and _jumps_along_rows(formula)
    return bool(is_window) or machine.lanes() > formula.axes[-1].size / 4


def _jumps_along_rows(formula: Definition) -> bool:
    return any(abs(each.address.stride(formula.axes[-1]) or 0) > FEW_CHANNELS for each in formula.loads)


def _weights_last(formula: Definition, machine: Machine) -> list[Var] | None:
    """For a product with constant weights, their filters last: vectors then lie along what is packed once."""
    pair = factors(formula.reductions[0]) if formula.reductions else None
    for weights, data in (pair, pair[::-1]) if pair else ():
        sources = find(Load, weights)
        own = [var for var in formula.axes if var in weights.vars - data.vars]
        is_constant = bool(sources) and all(each.array.is_constant for each in sources)
        if is_constant and len(own) == 1 and own[0].size >= machine.lanes() and len(formula.axes) > 2:
            return sorted(formula.axes, key=lambda var: var is own[0])
    return None


def _gathered_rows_last(formula: Definition, machine: Machine) -> list[Var] | None:
    """Where whole rows are read at indices that are data, vectors lie along those rows."""
    for each in () if formula.reductions else find(Gather, formula.value):
        for row in (var for var in formula.axes if var in each.at[-1].vars - each.args[0].vars):
            if each.array.is_reordered and row.size >= machine.lanes():
                return sorted(formula.axes, key=lambda var: var is row)
    return None


def _channels_last(formula: Definition, group: Sequence[Definition], machine: Machine) -> list[Var] | None:
    """For a depthwise or grouped window that stays a loop, and for the image that it reads."""
    for window in group:
        channel = channel_of(window.reductions[0]) if window.reductions else None
        if channel is None or len(window.reduced) < 2:
            continue
        is_short = machine.lanes() >= window.axes[-1].size / 4
        if channel.size < machine.lanes() or not (
            is_short or (window is formula and _jumps_along_rows(formula))
        ):
            continue
        reads = [
            each.at for each in window.loads if each.array is formula.array and each.vars >= set(window.axes)
        ]
        for at in [window.at] if window is formula else reads:
            own = [index for index, read in zip(formula.at, at) if channel in read.vars]
            return sorted(formula.axes, key=lambda var: var.index in own)
    return None


def _in_reading_order(formula: Definition, is_private: bool) -> list[Var] | None:
    """Like the largest array that it is made from, which undoes transposes."""
    sources = [each for each in formula.loads if each.vars.issuperset(formula.axes)]
    source = max(sources, key=lambda each: each.array.size, default=None)
    if source is None or not (source.array.is_reordered or (is_private and not formula.reductions)):
        return None
    is_plain = all(source.address.stride(var) or not var.extent.is_constant for var in formula.axes)
    return in_memory_order(formula.axes, source) if is_plain else None
