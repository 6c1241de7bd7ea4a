"""Where in a kernel's loops each local stage is computed, and which buffers roll."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ....formula.indices import Var
from .footprints import Box, Span, footprints, probe
from .stage import Kernel, Stage


class Local(NamedTuple):
    stage: Stage
    spans: Sequence[Span]
    depth: int
    """How many of the step loops lie around it."""
    ring: tuple[int, int] | None
    """The dimension that rolls with the innermost of those loops, and how far it advances in a step."""


class Placement(NamedTuple):
    box: Box
    """The part of the root that one step computes."""
    movers: Mapping[Var, Var]
    stepped: Sequence[Var]
    """The counters along which a tile has several steps."""
    locals: Sequence[Local]


def placement(kernel: Kernel) -> Placement:
    """Each stage goes just inside the last loop that moves what it computes."""
    box, movers = probe(kernel.root, kernel.step)
    stepped = [var for var in movers if kernel.step[var] < kernel.tile[var]]
    spans = footprints(kernel.root, box, kernel.locals)
    placed: list[Local] = []
    for stage in kernel.locals:
        moved_by = {var for span in spans[stage] for var in span.start.vars}
        depths = [depth for depth, var in enumerate(stepped, 1) if movers[var] in moved_by]
        depth = max([0, *depths, *(each.depth for each in placed if stage.reads(each.stage.tensor))])
        ring = None
        if depth:
            var = stepped[depth - 1]
            ring = _ring(
                stage,
                spans[stage],
                movers[var],
                kernel.step[var] // (box[var].start.stride(movers[var]) or 1),
            )
        placed.append(Local(stage, spans[stage], depth, ring))
    return Placement(box, movers, stepped, placed)


def _ring(stage: Stage, spans: Sequence[Span], mover: Var, moves: int) -> tuple[int, int] | None:
    moving = [d for d, span in enumerate(spans) if mover in span.start.vars]
    if len(moving) != 1 or stage.at[moving[0]] == stage.vars[-1].index:
        return None
    span = spans[moving[0]]
    advance = (span.start.stride(mover) or 0) * moves
    return (moving[0], advance) if 0 < advance < span.size else None
