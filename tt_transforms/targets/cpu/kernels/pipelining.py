"""Which loops run the passes over neighbouring rows together.

A softmax goes over each row three times. One at a time, the passes that move data leave the arithmetic
units idle, and the others leave memory idle. So one loop finds the maximum of a row, takes the exponentials
of the row before, and scales the row before that.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ....formula.definition import Definition
from ....formula.expr import Array, Guard
from ....formula.indices import Var
from ....formula.traversal import cost, find, period
from ..machine import Machine
from .checking import scratch_bytes
from .kernel import Computation, Pass, Pipeline

FEWEST_TRIPS = 8
_FEWEST_STEPS = 8
"""Shorter passes already overlap inside the CPU."""
_SHORT_PASS = 32
"""In so few steps, the wait for a sum of lanes would show, so it gets a trip to itself."""
_ROWS_IN_FLIGHT = 5
_COSTLY = 12


def point_cost(stage: Definition) -> float:
    return cost(stage.reductions[0].args[0] if stage.reductions else stage.value)


def is_costly(stage: Definition) -> bool:
    """Whether a pass takes long enough for memory to work beside it."""
    return point_cost(stage) >= _COSTLY


def suits_pipeline(passes: Sequence[Definition], lanes: int, machine: Machine) -> bool:
    """With narrower vectors, arithmetic alone bounds the passes, and together they run out of registers."""
    lengths = {var.extent for each in passes for var in each.reduced}
    longest = machine.l1 // (_ROWS_IN_FLIGHT * max(each.array.itemsize for each in passes))
    fits = all(each.is_constant and _FEWEST_STEPS * lanes <= each.const <= longest for each in lengths)
    return machine.vector_bytes >= 64 and len(lengths) == 1 and fits and any(map(is_costly, passes))


def pipelined(root: Computation, machine: Machine) -> Computation:
    """The root with its last loop pipelined, if each trip has only passes over one block of rows."""
    if not root.loops or not _has_rows(root):
        return root
    loop = root.loops[-1]
    stages = [*loop.hosted, root]
    if any(each.loops for each in loop.hosted) or not all(map(_is_plain, stages)):
        return root
    axes = {each: _long_axes(each) for each in stages}
    passes = {each: own[0] for each, own in axes.items() if own}
    kinds = {(var.extent, each.lanes if each.along is var else 1) for each, var in passes.items()}
    if len(kinds) != 1 or any(len(own) > 1 for own in axes.values()):
        return root
    ((length, lanes),) = kinds
    fit = all(_fits_one_loop(each, var) for each, var in passes.items())
    if not (fit and suits_pipeline([each.definition for each in passes], lanes, machine)):
        return root
    lags = _lags(stages, passes, wait=2 if length.const <= _SHORT_PASS * lanes else 1)
    hosted = tuple(replace(each, copies=_copies(each, stages, lags)) for each in loop.hosted)
    if not any(lags.values()) or sum(map(scratch_bytes, hosted)) > machine.l2 // 4:
        return root
    unroll = min(max(each.size(var) // lanes, 1) for each, var in passes.items())
    order = tuple(Pass(passes.get(each), lags[each.array]) for each in stages)
    pipeline = Pipeline(order, Var("trip", 1 << 40), lanes, unroll)
    return replace(root, loops=(*root.loops[:-1], replace(loop, hosted=hosted, pipeline=pipeline)))


def _has_rows(root: Computation) -> bool:
    *outer, loop = root.loops
    if loop.axis not in root.definition.axes or loop.is_parallel or loop.unroll > 1 or not loop.hosted:
        return False
    assert loop.axis is not None
    around = outer[-1].box if outer else root.box
    return around[loop.axis].size >= FEWEST_TRIPS * loop.box[loop.axis].size


def _is_plain(stage: Computation) -> bool:
    """Whether its box is sure to be inside its array, and each point is computed alike and alone."""
    definition = stage.definition
    is_inside = all(var.extent.is_constant or stage.inner_box[var].size == 1 for var in definition.axes)
    is_special = stage.accumulates or stage.slides or stage.carries or stage.features or definition.picked
    return is_inside and not (is_special or definition.valid or find(Guard, definition.value))


def _long_axes(stage: Computation) -> list[Var]:
    """Those that its blocks take a loop for."""
    definition = stage.definition
    return [*definition.reduced, *(v for v in definition.axes if stage.inner_box[v].size > stage.size(v))]


def _fits_one_loop(stage: Computation, var: Var) -> bool:
    definition = stage.definition
    is_whole = stage.inner_box[var].size == var.size and period(definition.value, var) == 1
    is_stored_plainly = stage.along in definition.reduced or (
        stage.along is not None and definition.address.stride(stage.along) == 1
    )
    return is_whole and is_stored_plainly and len(definition.reductions) <= 1


def _lags(stages: list[Computation], passes: Mapping[Computation, Var], wait: int) -> dict[Array, int]:
    """How many trips each stage runs behind: `wait` more than a stage whose whole pass it needs."""
    lags: dict[Array, int] = {}
    made = {each.array: each for each in stages}
    for stage in stages:
        waits = [
            lags[array] + wait * (stage in passes and not _keeps_step(made[array], stage, passes))
            for array in stage.definition.sources
            if array in made
        ]
        lags[stage.array] = max(waits, default=0)
    return lags


def _keeps_step(source: Computation, reader: Computation, passes: Mapping[Computation, Var]) -> bool:
    """Whether the reader needs, at each step of its pass, only what the source stores in that step."""
    dimension = source.definition.dimension(passes[source]) if source in passes else None
    if dimension is None or source.array in reader.definition.gathered:
        return False
    sites = (site for site in reader.definition.loads if site.array is source.array)
    return all(site.at[dimension] == passes[reader].index for site in sites)


def _copies(stage: Computation, stages: list[Computation], lags: Mapping[Array, int]) -> int:
    """A buffer for each trip until its last reader has run, up to a power of two."""
    last = max((lags[each.array] for each in stages if each.definition.reads(stage.array)), default=0)
    return 1 << max(last - lags[stage.array], 0).bit_length()
