"""Bounds inference: which part of each producer a box of its consumer needs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..program.types import DTYPES
from .definition import Definition
from .expr import widened
from .indices import Affine, Atom, Minimum, Quotient, Var, affine, ceil_div

D = TypeVar("D", bound=Definition)
_UNBOUNDED = 1 << 32


@dataclass(frozen=True)
class Span:
    """A range whose place may vary, but not its size. A dynamic axis in full has its greatest size."""

    start: Affine
    size: int

    @classmethod
    def whole(cls, extent: Affine) -> "Span":
        return cls(affine(0), extent.high)

    @property
    def end(self) -> Affine:
        return self.start + self.size

    def overlaps(self, size: int, grain: int = 0) -> bool:
        """Whether parts of that size may have to overlap to stay inside it.

        A whole dynamic axis has no end.
        """
        return self.size < _UNBOUNDED and bool(self.size % size or grain % size)

    def part(self, var: Var, size: int, grain: int = 0, *, shifts: bool = True) -> tuple["Span", Var]:
        """A smaller span anywhere in this one, and the variable that says where.

        If it `shifts`, the last part moves back to end with this span, where that has an end. Otherwise it
        sticks out. `grain` divides any other distance by which the parts may be moved.
        """
        if shifts and (var.extent.is_constant or self.overlaps(size, grain)):
            unit = math.gcd(size, self.size, grain)
            position = Var(var.name, (self.size - size) // unit + 1)
            return Span(self.start + position.index * unit, size), position
        if self.start % size == 0 and self.start.low >= 0:
            position = Var(var.name, ceil_div(var.extent, size))
            return Span(position.index * size, size), position
        position = Var(var.name, ceil_div(self.size, size))
        return Span(self.start + position.index * size, size), position


Box = Mapping[Var, Span]


def footprints(root: Definition, box: Box, inner: Sequence[D]) -> dict[D, list[Span]]:
    """For each producer, the span of each dimension of its array. They come in the order that they run."""
    spans: dict[D, list[Span]] = {}
    readers = [(each, box) for each in root.loads]
    for producer in reversed(inner):
        sites = [(site, where) for site, where in readers if site.array is producer.array]
        spans[producer] = [
            _cover([reach(site.at[d], where) for site, where in sites], extent)
            if any(index == var.index for var in producer.axes)
            else Span.whole(extent)
            for d, (index, extent) in enumerate(zip(producer.at, producer.array.shape))
        ]
        own = {**box_of(producer, spans[producer]), **shared_terms(root, box, producer)}
        readers += [(each, own) for each in producer.loads]
    return spans


def shared_terms(root: Definition, box: Box, producer: Definition) -> Box:
    """A running reduction takes the same block of terms as the running reduction that it feeds."""
    is_shared = producer.is_running and root.is_running
    return {var: box[var] for var in producer.reduced if is_shared and var in root.reduced}


def box_of(definition: Definition, spans: Sequence[Span]) -> Box:
    """The ranges of the axes that fill these spans of the array."""
    dimensions = {var: definition.dimension(var) for var in definition.axes}
    return {var: Span.whole(var.extent) if d is None else spans[d] for var, d in dimensions.items()}


def probe(root: Definition, sizes: Mapping[Var, int]) -> tuple[Box, dict[Var, Var]]:
    """A box of these sizes anywhere in the root, and the variable that moves it along each cut axis."""
    box, positions = {var: Span.whole(var.extent) for var in root.axes}, {}
    for var in root.axes:
        if var in sizes and sizes[var] < var.extent.high:
            box[var], positions[var] = box[var].part(var, sizes[var])
    return box, positions


def nbytes(spans: Mapping[D, Sequence[Span]]) -> dict[D, int]:
    """What local buffers of these spans take. They hold half-width floats as f32."""
    return {
        each: math.prod(span.size for span in own) * DTYPES[widened(each.array.element)].itemsize
        for each, own in spans.items()
    }


def sliding(spans: Sequence[Span], moved: Span, position: Var) -> tuple[int, int] | None:
    """The one dimension whose span slides forward with a loop and overlaps the last, and by how much a trip.

    `moved` is the loop's own span.
    """
    moving = [d for d, span in enumerate(spans) if position in span.start.vars]
    if len(moving) != 1:
        return None
    span = spans[moving[0]]
    advance = (span.start.stride(position) or 0) * (moved.size // (moved.start.stride(position) or 1))
    return (moving[0], advance) if 0 < advance < span.size else None


def reach(index: Affine, box: Box) -> Span | None:
    """The values that an index takes over a box, if they lie in a span."""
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
    if all(var in box and box[var].size == 1 for var in atom.vars) and isinstance(atom, Minimum):
        return Span(atom.substitute({var: box[var].start for var in atom.vars}), 1)
    if isinstance(atom, Quotient) and (span := reach(atom.dividend, box)):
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
    if high - low >= min(extent.high, _UNBOUNDED):
        return Span.whole(extent)
    return Span(Affine(spans[0].start.terms, low), high - low)
