"""The loops that compute a box of a stage: full blocks in the interior, and a careful pass at the borders."""

import itertools
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from ..affine import Affine, Lane, Var, affine, maximum, minimum
from ..expr import Expr, Guard, Reduce, find, rewrite, substitute
from ..stage import Stage
from .code import Code
from .memory import Memory
from .values import Evaluator


@dataclass(frozen=True)
class Range:
    start: Affine
    end: Affine

    def within(self, start: Affine | int, end: Affine | int) -> "Range":
        return Range(maximum(self.start, start), minimum(self.end, end))

    @property
    def length(self) -> Affine:
        return self.end - self.start


class Nest:
    """Computes stages that have the same counters and blocks, together."""

    def __init__(self, code: Code, memory: Memory, stages: Sequence[Stage]) -> None:
        self.code, self.memory, self.stages, self.stage = code, memory, stages, stages[0]

    def compute(self, box: Mapping[Var, Range], is_inside: bool) -> None:
        """`is_inside` says that the box never leaves the stage's own range."""
        stage = self.stage
        values = [each.value for each in self.stages]
        interior = _interior(stage, values)
        blocks = {var: stage.block(var) for var in stage.vars}
        if is_inside and (interior is None or not find(Guard, *values)):
            self._blocks(box, blocks, values, is_careful=interior is None)
            return
        needed = box if is_inside else {var: box[var].within(0, var.extent) for var in stage.vars}
        if interior is None or any((interior[var].length - blocks[var]).high < 0 for var in stage.vars):
            self._border(box, needed, None)
            return
        fast = {
            var: box[var]
            if is_inside and interior[var] == Range(affine(0), var.extent)
            else box[var].within(interior[var].start, interior[var].end)
            for var in stage.vars
        }
        room = [fast[var].length - blocks[var] for var in stage.vars if fast[var] != box[var]]
        with self.code.when(room):
            self._blocks(fast, blocks, [rewrite(value, _unguarded) for value in values], is_careful=False)
        self._border(box, needed, (fast, room))

    def _blocks(
        self, box: Mapping[Var, Range], blocks: Mapping[Var, int], values: Sequence[Expr], is_careful: bool
    ) -> None:
        """Each range is at least a block long. The last block overlaps the one before it."""
        counters, starts = [], {}
        for var, size in blocks.items():
            length = box[var].length
            counters.append(Var(var.name, (length + size - 1) // size))
            forward = counters[-1].index * size
            starts[var] = box[var].start + (
                forward if length % size == 0 else minimum(forward, length - size)
            )
        self._run(counters, starts, blocks, values, is_careful)

    def _border(
        self,
        box: Mapping[Var, Range],
        needed: Mapping[Var, Range],
        done: tuple[Mapping[Var, Range], list[Affine]] | None,
    ) -> None:
        """One vector at a time, through all that is needed and not done."""
        code, (*outer, last) = self.code, self.stage.vars
        width = self.stage.lanes
        counters = [Var(var.name, needed[var].length) for var in outer]
        starts = {var: needed[var].start + counter.index for var, counter in zip(outer, counters)}
        row = needed[last]
        with ExitStack() as loops:
            for counter in counters:
                loops.enter_context(code.loop(counter))
            start, end = row.start, row.end
            if done:
                fast, room = done
                tests = [
                    t
                    for var in outer
                    for t in (starts[var] - fast[var].start, fast[var].end - 1 - starts[var])
                ]
                is_done = code.holds([test for test in (*room, *tests) if test.low < 0])
                side = Var("side", 2)
                loops.enter_context(code.loop(side))
                gap = [code.either(is_done, edge, row.end) for edge in (fast[last].start, fast[last].end)]
                is_left = code.holds([-side.index])
                start, end = code.either(is_left, row.start, gap[1]), code.either(is_left, gap[0], row.end)
            counter = Var(last.name, (end - start + width - 1) // width)
            inward = minimum(start + counter.index * width, row.end - width)
            starts[last] = maximum(inward, box[last].start)
            self._run([counter], starts, {last: width}, [each.value for each in self.stages], is_careful=True)

    def _run(
        self,
        counters: Sequence[Var],
        starts: Mapping[Var, Affine],
        blocks: Mapping[Var, int],
        values: Sequence[Expr],
        is_careful: bool,
    ) -> None:
        stage, code = self.stage, self.code
        lane = Lane("lane", stage.lanes) if stage.lanes > 1 else None
        offsets = [[affine(n) for n in range(blocks.get(var, 1))] for var in stage.vars]
        if lane:
            width = blocks[stage.vars[-1]]
            offsets[-1] = [lane.index + min(n, width - lane.size) for n in range(0, width, lane.size)]
        points = [
            {var: starts[var] + offset for var, offset in zip(stage.vars, point)}
            for point in itertools.product(*offsets)
        ]
        roots = [substitute(value, point) for point in points for value in values]
        evaluator = Evaluator(code, self.memory, stage)
        loops = [counter for counter in counters if counter.extent != 1]
        self.memory.is_careful = is_careful
        with ExitStack() as stack:
            stack.enter_context(code.scope())
            for counter in loops:
                if counter is loops[-1] and not is_careful:
                    evaluator.hoist(roots, counter)
                stack.enter_context(code.loop(counter))
            results = evaluator.evaluate(roots)
            for number, each in enumerate(self.stages):
                places = [tuple(index.substitute(point) for index in each.at) for point in points]
                self.memory.store(each.tensor, dict(zip(places, results[number :: len(values)])), lane)


def _unguarded(node: Expr) -> Expr:
    return node.args[0] if isinstance(node, Guard) else node


def _interior(stage: Stage, values: Sequence[Expr]) -> dict[Var, Range] | None:
    """The box in which every guard holds; None if there is no such box."""
    box = {var: Range(affine(0), var.extent) for var in stage.vars}
    summed = {var for node in find(Reduce, *values) for var in node.over}
    for condition in {condition: None for node in find(Guard, *values) for condition in node.at}:
        own = [var for var in stage.vars if var in condition.vars]
        stride = condition.stride(own[0]) if len(own) == 1 else None
        if not stride:
            return None
        rest = condition - own[0].index * stride
        rest = affine(rest.low) if rest.vars & summed else rest
        bounds = (-(rest // stride), own[0].extent) if stride > 0 else (0, rest // -stride + 1)
        box[own[0]] = box[own[0]].within(*bounds)
    return box
