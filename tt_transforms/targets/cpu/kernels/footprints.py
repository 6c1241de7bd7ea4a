"""Which part of each local stage a part of the root needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ....formula.indices import Affine, Atom, Quotient, Var, affine
from .stage import Stage


@dataclass(frozen=True)
class Span:
    """A range whose place may vary, but not its size."""

    start: Affine
    size: int

    @classmethod
    def whole(cls, extent: Affine) -> "Span":
        return cls(affine(0), extent.high)


Box = Mapping[Var, Span]


def footprints(root: Stage, box: Box, inner: Sequence[Stage]) -> dict[Stage, list[Span]]:
    """For each inner stage, the span of each dimension of its array."""
    spans: dict[Stage, list[Span]] = {}
    readers = [(each, box) for each in root.loads]
    for stage in reversed(inner):
        sites = [(site, where) for site, where in readers if site.tensor is stage.tensor]
        spans[stage] = [
            _cover([_reach(site.at[d], where) for site, where in sites], extent)
            if _counter_of(stage, d)
            else Span.whole(extent)
            for d, extent in enumerate(stage.tensor.shape)
        ]
        own = box_of(stage, spans[stage])
        readers += [(each, own) for each in stage.loads]
    return spans


def box_of(stage: Stage, spans: Sequence[Span]) -> Box:
    """The counters' ranges that fill these spans of the stage's array."""
    sliced = {var: span for d, span in enumerate(spans) if (var := _counter_of(stage, d))}
    return {var: sliced.get(var) or Span.whole(var.extent) for var in stage.vars}


def probe(root: Stage, sizes: Mapping[Var, int]) -> tuple[Box, dict[Var, Var]]:
    """A box of these sizes anywhere in the root, and for each sliced counter the one that moves it."""
    box, movers = {}, {}
    for var in root.vars:
        size = sizes.get(var)
        if size is None or var.extent == size:
            box[var] = Span.whole(var.extent)
        else:
            unit = math.gcd(size, var.extent.const) if var.extent.is_constant else size
            movers[var] = Var(var.name, (var.extent - size) // unit + 1)
            box[var] = Span(movers[var].index * unit, size)
    return box, movers


def nbytes(spans: Mapping[Stage, Sequence[Span]]) -> dict[Stage, int]:
    return {s: math.prod(span.size for span in each) * s.tensor.itemsize for s, each in spans.items()}


def _counter_of(stage: Stage, dimension: int) -> Var | None:
    return next((var for var in stage.vars if stage.at[dimension] == var.index), None)


def _reach(index: Affine, box: Box) -> Span | None:
    start, size = affine(index.const), 1
    for atom, factor in index.terms:
        span = _reach_of_atom(atom, box)
        if span is None:
            return None
        start += span.start * factor + min(factor, 0) * (span.size - 1)
        size += abs(factor) * (span.size - 1)
    return Span(start, size)


def _reach_of_atom(atom: Atom, box: Box) -> Span | None:
    if isinstance(atom, Var) and atom in box:
        return box[atom]
    if all(var not in box or box[var].start.is_constant for var in atom.vars):
        return Span(affine(atom.low), atom.high - atom.low + 1)
    if isinstance(atom, Quotient) and (span := _reach(atom.dividend, box)):
        slack = (span.start % atom.divisor).high
        return Span(span.start // atom.divisor, (slack + span.size - 1) // atom.divisor + 1)
    return None


def _cover(reaches: Sequence[Span | None], extent: Affine) -> Span:
    spans = [span for span in reaches if span]
    if not spans or len(spans) < len(reaches) or any(s.start.terms != spans[0].start.terms for s in spans):
        return Span.whole(extent)
    low = min(span.start.const for span in spans)
    high = max(span.start.const + span.size for span in spans)
    if spans[0].start.is_constant:
        low = min(max(low, 0), extent.high - 1)
        high = max(min(high, extent.high), low + 1)
    return (
        Span(Affine(spans[0].start.terms, low), high - low)
        if high - low < extent.high
        else Span.whole(extent)
    )
