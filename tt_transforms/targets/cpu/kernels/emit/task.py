"""What one task of a kernel does: its loops, and the local buffers that they fill."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from iree.compiler import ir

from .....formula.definition import Definition
from .....formula.expr import Array
from .....formula.indices import Affine, Var, affine, ceil_div, maximum, minimum, product, unflatten
from .....formula.traversal import substitute
from ..kernel import Computation, Kernel, Loop, Pipeline
from .borders import Range
from .code import Code
from .memory import Buffer, Memory
from .nest import Nest
from .passes import run_passes

Owned = Mapping[Var, Range]
"""The points that a trip answers for: its box, less what it shares with the trip before or lies outside."""


def task_total(kernel: Kernel) -> Affine:
    return product(kernel.grid.values())


class Task:
    def __init__(self, code: Code, kernel: Kernel, arrays: Mapping[Array, Buffer]) -> None:
        self.code, self.kernel = code, kernel
        self.memory = Memory(code, arrays)
        self._place: dict[Loop, Affine] = {}

    def write(self, task: ir.Value) -> None:
        grid = self.kernel.grid
        number = self.code.named(task, 0, max(task_total(self.kernel).high - 1, 0))
        self._place = dict(zip(grid, unflatten(number, list(grid.values()))))
        pipeline = next((loop.pipeline for loop in self.kernel.root.loops if loop.pipeline), None)
        for each in self.kernel.computations:
            if each.buffer is not None:
                ring = each.slides[0] if each.slides else None
                copy = pipeline.trip.index % each.copies if pipeline else affine(0)
                self.memory.allocate(each.array, each.buffer, ring, stays_narrow=each.stays_narrow, copy=copy)
        self._run(self.kernel.root, 0, _owned(self.kernel.root))

    def _run(
        self, computation: Computation, depth: int, owned: Owned, siblings: Sequence[Definition] = ()
    ) -> None:
        if depth == len(computation.loops):
            Nest(self.code, self.memory, computation, siblings).compute(owned, _owned(computation))
            return
        loop = computation.loops[depth]
        if loop.pipeline:
            self._run_pipeline(computation, loop, loop.pipeline, owned)
            return
        is_reduction = loop.axis in computation.definition.reduced

        def trip(number: Affine) -> None:
            inner = (
                {**owned, loop.axis: self._move(loop, owned[loop.axis], number, is_reduction)}
                if loop.axis
                else owned
            )
            self._run_hosted(loop, number, inner if computation.definition.is_running else {})
            self._run(computation, depth + 1, inner)

        if loop.axis is None or loop.is_parallel:
            trip(self._place.get(loop, affine(0)))
        else:
            self._repeat(
                Var(loop.axis.name, ceil_div(owned[loop.axis].length, loop.box[loop.axis].size)), loop, trip
            )

    def _run_pipeline(self, owner: Computation, loop: Loop, pipeline: Pipeline, owned: Owned) -> None:
        """While the pipeline fills and drains, the passes that have a row run one after another."""
        assert loop.axis is not None and loop.position is not None
        code, axis, stages = self.code, loop.axis, [*loop.hosted, owner]
        trips = ceil_div(owned[axis].length, loop.box[axis].size)
        counter = Var(axis.name, trips + pipeline.depth)

        @contextmanager
        def behind(lag: int) -> Iterator[Owned]:
            with code.scope():
                code.known[pipeline.trip] = code.index(counter.index - lag)
                yield {**owned, axis: self._move(loop, owned[axis], counter.index - lag, False)}

        with code.scope(), code.loop(counter):
            is_full = code.holds([counter.index - pipeline.depth, trips - 1 - counter.index])
            with code.branch(is_full):
                values = {}
                for lag in dict.fromkeys(each.lag for each in pipeline.passes):
                    with behind(lag):
                        known = {var: code.known[var] for var in (pipeline.trip, loop.position)}
                    values[lag] = {
                        var: code.named(each, 0, var.extent.high - 1) for var, each in known.items()
                    }
                run_passes(code, self.memory, pipeline, stages, values)
            for stage, each in zip(stages, pipeline.passes):
                is_due = code.holds([counter.index - each.lag, trips - 1 + each.lag - counter.index])
                is_due = code.same("arith.xori", is_due, is_full) if each.axis else is_due
                with code.branch(is_due), behind(each.lag) as inner:
                    if stage is owner:
                        self._run(owner, len(owner.loops), inner)
                    else:
                        self._run(stage, 0, _owned(stage))

    def _repeat(self, counter: Var, loop: Loop, trip: Callable[[Affine], None]) -> None:
        self.code.repeat(counter, loop.unroll, lambda: trip(counter.index))

    def _move(self, loop: Loop, whole: Range, trip: Affine, is_reduction: bool) -> Range:
        """Say where the trip's box lies, and return the part of it that is the trip's own."""
        assert loop.axis is not None and loop.position is not None
        code, span = self.code, loop.box[loop.axis]
        start = whole.start + trip * span.size
        base, unit = span.start.substitute({loop.position: affine(0)}), span.start.stride(loop.position) or 1
        place = minimum(start, base + (loop.position.extent - 1) * unit) if loop.overlaps else start
        code.known[loop.position] = code.index((place - base) // unit)
        first, end = span.start, span.end
        if loop.overlaps:
            first += code.between(start - place, 0, span.size - 1)
        is_full = span.size == 1 or (whole.length % span.size == 0 and not loop.overlaps)
        if not (is_full or (loop.axis.extent.is_constant and not is_reduction)):
            end = span.start + code.between(minimum(whole.end - place, span.size), 1, span.size)
        return Range(first, end)

    def _run_hosted(self, loop: Loop, trip: Affine, running: Owned) -> None:
        waiting = list(loop.hosted)
        while waiting:
            first, siblings = waiting.pop(0), list[Definition]()
            while waiting and (sibling := _as_sibling(waiting[0], first, siblings)):
                siblings.append(sibling)
                waiting.pop(0)
            owned = _owned(first)
            owned |= {
                var: running[var]
                for var in first.definition.reduced
                if var in running and first.definition.is_running
            }
            if first.slides and first.buffer:
                (var,) = first.definition.at[first.slides[0]].vars
                kept = first.buffer[first.slides[0]].size - first.slides[1]
                owned[var] = Range(owned[var].start + minimum(trip, 1) * kept, owned[var].end)
            self._run(first, 0, owned, siblings)


def _owned(computation: Computation) -> dict[Var, Range]:
    """A dynamic axis ends where the array does."""
    ranges = {}
    for var, span in computation.box.items():
        is_whole = span.size == var.extent.high and span.start == 0
        is_inside = var.extent.is_constant or (var.extent - span.end).is_nonnegative
        end = (
            var.extent
            if is_whole
            else span.end
            if is_inside
            else maximum(minimum(span.end, var.extent), span.start)
        )
        ranges[var] = Range(span.start, end)
    definition = computation.definition
    last = definition.terms_end
    if last is not None and all(last.stride(var) is not None for var in definition.axes):
        furthest = {
            var: ranges[var].end - 1 if (last.stride(var) or 0) > 0 else ranges[var].start
            for var in definition.axes
        }
        (var,) = definition.reduced
        ranges[var] = ranges[var].within(0, maximum(last.substitute(furthest), 1))
    return ranges


def _as_sibling(other: Computation, first: Computation, together: Sequence[Definition]) -> Definition | None:
    """The definition in the axes of `first`, if the two have one box and one block, and can share loads."""
    own, model = other.definition, first.definition
    if other.loops or first.loops or own.reductions or model.reductions or own.valid or model.valid:
        return None
    if first.buffer is None or (other.buffer, other.slides, own.array.shape) != (
        first.buffer,
        first.slides,
        model.array.shape,
    ):
        return None
    same = dict(zip(own.axes, model.axes))
    values = {var: each.index for var, each in same.items()}
    is_alike = len(own.axes) == len(model.axes) and tuple(i.substitute(values) for i in own.at) == model.at
    is_alike = is_alike and all(other.size(var) == first.size(each) for var, each in same.items())
    is_alike = is_alike and all(other.box[var] == first.box[each] for var, each in same.items())
    is_alike = is_alike and [same.get(v) for v in (other.along, other.carries) if v] == [
        v for v in (first.along, first.carries) if v
    ]
    is_free = not any(own.reads(each.array) for each in (model, *together))
    if not (is_alike and is_free and other.lanes == first.lanes and any(map(model.reads, own.sources))):
        return None
    return replace(model, array=own.array, value=substitute(own.value, values))
