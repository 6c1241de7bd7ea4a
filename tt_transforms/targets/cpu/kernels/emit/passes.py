"""One trip of a pipelined loop: the passes over several rows, as a single loop."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .....formula.expr import Array, Expr, Reduce, load, reduce
from .....formula.indices import Affine, Lane, Values, Var
from .....formula.traversal import substitute, swap
from ..kernel import Computation, Pipeline
from .code import Code
from .memory import Memory
from .nest import vectors_of
from .reductions import Reductions, Steps
from .values import Evaluator


class _Store(NamedTuple):
    array: Array
    at: tuple[Affine, ...]
    value: Expr
    lane: Lane | None


def run_passes(
    code: Code, memory: Memory, pipeline: Pipeline, stages: Sequence[Computation], trips: Mapping[int, Values]
) -> None:
    """`trips` has, for each lag, the values of the variables that tell one trip from another."""
    steps = Steps(pipeline.lanes, pipeline.unroll, {})
    evaluator = Evaluator(code, memory, steps)
    passes = [(stage, each.axis, each.lag) for stage, each in zip(stages, pipeline.passes) if each.axis]
    step, lanes = Var("step", passes[0][1].extent), {each.lanes: Lane("lane", each.lanes) for each in stages}
    views = {lag: memory.views(values) for lag, values in trips.items()}
    during, after, sums = list[_Store](), list[_Store](), list[Reduce]()
    for stage, axis, lag in passes:
        definition = stage.definition.following(views[lag])
        lane = lanes[stage.lanes] if stage.along is not axis and stage.lanes > 1 else None
        spans = {var: stage.inner_box[var] for var in definition.axes if var is not axis}
        block = {var: (span.start.substitute(trips[lag]), span.size) for var, span in spans.items()}
        for point in vectors_of(block, stage.along, lane):
            point = {**point, axis: step.index}
            at = tuple(index.substitute(point) for index in definition.at)
            if not definition.reductions:
                during.append(_Store(definition.array, at, substitute(definition.value, point), lane))
                continue
            own, total = definition.reductions[0], _total(definition.reductions[0], step, point)
            sums.append(total)
            after.append(
                _Store(definition.array, at, substitute(swap(definition.value, own, total), point), lane)
            )

    def store(each: _Store) -> None:
        value = evaluator.value(each.value)
        memory.store(each.array, {each.at: value}, each.lane)
        if each.array.element == each.value.element:
            code.known[load(each.array, each.at)] = value

    def store_step(index: Affine) -> None:
        lane = next((var for var in index.vars if isinstance(var, Lane)), None)
        for array, at, value, own in during:
            here = {step: index}
            store(
                _Store(
                    array, tuple(each.substitute(here) for each in at), substitute(value, here), own or lane
                )
            )

    sums = list(dict.fromkeys(sums))
    evaluator.hoist([*(each.value for each in during), *(node.args[0] for node in sums)], step)
    totals = Reductions(memory, evaluator.value, steps, sums, store_step).compute()
    code.known.update(zip(sums, totals))
    for each in after:
        store(each)


def _total(node: Reduce, step: Var, point: Values) -> Reduce:
    total = reduce(node.combiner, [step], substitute(node.args[0], point))
    assert isinstance(total, Reduce)
    return total
