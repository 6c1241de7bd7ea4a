"""A kernel as a short loop nest, for people to read."""

import math
from collections.abc import Iterator

from ....formula.indices import ceil_div
from .kernel import Computation, Kernel


def outline(kernel: Kernel) -> Iterator[str]:
    return _lines(kernel.root, 0)


def work(kernel: Kernel) -> dict[Computation, float]:
    """How many times over each computation covers its array; where sizes are dynamic, about."""
    found: dict[Computation, float] = {}

    def visit(computation: Computation, times: float, fresh: float) -> None:
        definition, box = computation.definition, computation.box
        points = math.prod(min(box[var].size, var.size) for var in definition.axes)
        found[computation] = times * fresh * points / max(definition.size, 1)
        for loop in computation.loops:
            trips = (
                ceil_div(min(box[loop.axis].size, loop.axis.size), loop.box[loop.axis].size)
                if loop.axis
                else 1
            )
            times, box = times * trips, loop.box
            for each in loop.hosted:
                share = (
                    each.slides[1] / each.buffer[each.slides[0]].size if each.slides and each.buffer else 1
                )
                visit(each, times, (1 + (trips - 1) * share) / trips)

    visit(kernel.root, 1, 1)
    return found


def _lines(computation: Computation, depth: int) -> Iterator[str]:
    box = computation.box
    for loop in computation.loops:
        if axis := loop.axis:
            size = box[axis].size
            is_whole = size == axis.extent.high
            extent = f"0..{size if axis.extent.is_constant else '?'}" if is_whole else f"a tile of {size}"
            remark = " parallel" * loop.is_parallel + f" unrolled by {loop.unroll}" * (loop.unroll > 1)
            remark += " pipelined" * bool(loop.pipeline)
            yield f"{'  ' * depth}for {axis.name} in {extent} step {loop.box[axis].size}{remark}"
            depth += 1
        box = loop.box
        for hosted in loop.hosted:
            yield from _lines(hosted, depth)
    yield f"{'  ' * depth}{computation.array.name} ({', '.join(_remarks(computation))}){_buffer(computation)}"


def _remarks(computation: Computation) -> Iterator[str]:
    definition, box = computation.definition, computation.inner_box
    if definition.reduced:
        sizes = (f"{v.name}={box[v].size if box[v].size < 1 << 32 else '?'}" for v in definition.reduced)
        yield f"reduce {', '.join(sizes)}"
    if block := [f"{var.name}={size}" for var, size in computation.block.items() if size > 1]:
        yield f"{' '.join(block)} in registers"
    yield f"{computation.lanes} lanes along {computation.along.name}" if computation.along else "scalar"
    if computation.carries:
        yield f"carried along {computation.carries.name}"
    if computation.prefetches or computation.streams or computation.scanned:
        yield "prefetching"


def _buffer(computation: Computation) -> str:
    if computation.buffer is None:
        return ""
    shape = "x".join(str(span.size) for span in computation.buffer if span.size > 1) or "1"
    return f" into a {'rolling' if computation.slides else 'local'} {shape} buffer"
