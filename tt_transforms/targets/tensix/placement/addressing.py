"""From loads of elements to reads of whole tiles.

A core reads rectangles of tiles. Where a block is not one (a halo, a stride, a tap of a window, a slice), the
kernel reads the tiles around it and picks its rows and columns by products with 0/1 matrices:
`rows @ (tiles @ columns)`. These also make the zeros of a pad.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import NamedTuple

import numpy as np

from ....formula.indices import Affine, Var, affine, flatten, maximum, minimum
from ....program import Value
from ..devices import TILE, TILE_BYTES
from ..lowering.blocks import Extent, Graph, Node, Unsupported
from ..lowering.coordinates import (
    COLUMNS,
    ROWS,
    SIDES,
    ZERO,
    Frame,
    Guard,
    Lane,
    Loop,
    evaluate,
    sides_of,
    variables_of,
)
from ..lowering.layout import Layout, Table
from ..lowering.lookups import Lookup
from .movement import moved_by
from .storage import Storage, is_aligned, run_of, suited_to, written_by

_ONE = affine(1)
_INSIDE = Loop("inside", 2)


@dataclass(frozen=True)
class Stored:
    """A tensor of the program, as it lies on the device."""

    source: Value
    storage: Storage
    data_format: str | None = None
    """By default the kernel's."""
    role: str = "in"

    @property
    def shape(self) -> tuple[int, int]:
        return self.storage.matrix


Operand = Stored | Layout
"""A `Layout` is made by the host: once for a constant, and on each call for what no storage can serve."""


@dataclass(frozen=True)
class Access:
    """A rectangle of tiles, which moves with the loops."""

    tensor: Operand
    origin: tuple[Affine, Affine]
    block: Extent
    kept: frozenset[Loop] | None = None
    """As in `Layout`."""

    @property
    def repeats(self) -> bool:
        return isinstance(self.tensor, Layout)

    @property
    def loops(self) -> list[Loop]:
        return [each for each in variables_of(self.origin) if isinstance(each, Loop)]

    @property
    def reach(self) -> tuple[int, int]:
        """The shape that the tensor must have, so that the spare lanes of a last block lie inside it."""
        rows, columns = (
            max(size, (start.high + length) * TILE)
            for size, start, length in zip(self.tensor.shape, self.origin, self.block)
        )
        return rows, columns


@dataclass
class Residents:
    """What the kernels so far have left on the device."""

    storages: dict[Value, list[Storage]] = field(default_factory=dict)
    leaky: set[Value] = field(default_factory=set)
    """The tensors that may hold a NaN which the program does not."""

    def leak(self, values: Iterable[Value]) -> None:
        """Also through the concatenations and other rearrangements of these tensors."""
        for value in set(values) - self.leaky:
            self.leaky.add(value)
            self.leak(user.results[0] for user in value.users if moved_by(user))


class _Span(NamedTuple):
    """The tiles that one side of a block comes from, and where among them each lane lies, unless in order."""

    origin: Affine
    tiles: int
    lanes: Affine | None


class _Shift(NamedTuple):
    """A 0/1 matrix that picks one side of a block: lane `n` of `frame` comes from lane `lanes(n)`."""

    side: int
    frame: Frame
    span: _Span
    guards: tuple[Guard, ...]
    closed: frozenset[int]


class Addressing:
    """Rewrites a kernel's graph so that each load is an `Access`.

    With `exact`, a resident's storage serves only blocks that it holds as whole tiles. Any other load
    then gets a storage of its own, into which the tensor must be rearranged.
    """

    def __init__(self, residents: Residents, data_format: str, *, exact: bool) -> None:
        self.graph, self.residents, self.data_format, self.exact = Graph(), residents, data_format, exact
        self.adapts = False
        """Whether some known storage needed a shift."""
        self._chosen: dict[Value, list[Storage]] = {}
        self._nodes: dict[Node, Node] = {}
        self._layouts: dict[Access, Layout] = {}
        self._shifts: dict[Node, _Shift] = {}

    def results(self, blocks: Mapping[Layout, Node]) -> dict[Access, Node]:
        return {_store(layout): self._rewrite(node) for layout, node in blocks.items()}

    def _format(self, layout: Layout) -> str | None:
        """Where it is not the kernel's. A tensor of bf16 that no kernel has made stays bf16 in memory.

        A kernel only widens blocks: TT-Lang's narrowing typecast gives wrong values on the simulated chip.
        """
        data_format, source = layout.data_format, layout.source
        if data_format is None and isinstance(source, Value) and source.type.element == "bf16":
            maker = source.producer
            data_format = None if maker and (maker.structured or maker.children) else "bf16"
        return (
            data_format
            if TILE_BYTES[data_format or self.data_format] < TILE_BYTES[self.data_format]
            else None
        )

    def _rewrite(self, node: Node) -> Node:
        if node not in self._nodes:
            self._nodes[node] = self._rewritten(node, [self._rewrite(arg) for arg in node.args])
        return self._nodes[node]

    def _rewritten(self, node: Node, args: list[Node]) -> Node:
        if node.kind == "load":
            new = self.graph.spread(self._load(node.detail), node.extent)
        elif node.kind == "broadcast":
            new = self.graph.spread(args[0], node.extent)
        elif node.kind == "matmul":
            new = self._product(*args)
        elif node.kind in ("gt", "lt", "eq", "ne"):
            new = self.graph.compare(node.kind, *args)
        else:
            new = (node.kind == "mul" and self._masked_shift(*args)) or self.graph.copy(node, args)
        return self.graph.mark_leaky(new) if node.leaks_nan and new.kind != "load" else new

    def _load(self, layout: Layout) -> Node:
        source, layout = layout.source, replace(layout, data_format=self._format(layout))
        if isinstance(source, Table) or layout.is_constant:
            return self._laid_out(layout)
        known, chosen = self.residents.storages.get(source, ()), self._chosen.setdefault(source, [])
        for storage, must_align in (
            *((each, True) for each in (*chosen, *known)),
            *((each, False) for each in (*chosen, *(() if self.exact else known))),
            *((each, False) for each in suited_to(layout)),
        ):
            if node := self._read(layout, storage, must_align):
                self.adapts |= storage in known and not must_align
                chosen += [] if storage in chosen else [storage]
                return node
        return self._laid_out(layout)

    def _laid_out(self, layout: Layout) -> Node:
        """The host stacks the blocks. A condition on the loops alone adds one blank block, and no more."""
        if isinstance(layout.source, Lookup):
            raise Unsupported("no storage holds the rows that it looks up as its blocks need them")
        whole, values = layout, {}
        if isinstance(layout.source, Table) and (plain := [g for g in layout.guards if not sides_of(g)]):
            margins = (margin for at, limit in plain for margin in (at + 1, limit - at))
            values[_INSIDE] = maximum(reduce(minimum, margins, _ONE), 0)
            others = (guard for guard in layout.guards if guard not in plain)
            layout = replace(layout, guards=(*others, Guard(_INSIDE.index - 1, _ONE)))
        rows, columns = (
            flatten([values.get(loop, loop.index) for loop in loops], [loop.size for loop in loops]) * size
            for loops, size in zip(layout.loops, layout.block)
        )
        access = Access(layout, (rows, columns), layout.block, layout.kept)
        self._layouts[access] = whole
        return self._fetch(access, layout.used.extent, layout.source in self.residents.leaky)

    def _fetch(self, access: Access, extent: Extent, leaks_nan: bool = False) -> Node:
        node = self.graph.read(access, extent, access.loops, leaks_nan)
        return (
            node
            if access.tensor.data_format in (None, self.data_format)
            else self.graph.unary("typecast", node)
        )

    def _read(self, layout: Layout, storage: Storage, must_align: bool) -> Node | None:
        """The block from a storage, if its rows and columns come from there independently."""
        assert isinstance(layout.source, Value)
        plane, *positions = storage.locate(layout.indices, layout.source_shape)
        starts, pitches = (
            [maximum(plane, 0) * storage.pitch(ROWS), ZERO],
            [storage.pitch(side) for side in SIDES],
        )
        if sides_of([plane]):
            positions[ROWS] += plane * (pitches[ROWS] * TILE)
            starts[ROWS], pitches[ROWS] = ZERO, storage.matrix[ROWS] // TILE
        moved = [sides_of([position]) for position in positions]
        order = next((o for o in (SIDES, SIDES[::-1]) if all(moved[o[s]] <= {s} for s in SIDES)), None)
        if order is None:
            return None
        aligned = [is_aligned(layout, side, positions[order[side]]) for side in SIDES]
        if must_align and not all(aligned):
            return None
        spans = [
            _Span((positions[own] - run_of(layout, side)) // TILE, layout.block[side], None)
            if aligned[side]
            else _span(positions[own], pitches[own])
            for side, own in enumerate(order)
        ]
        extent = [
            span.tiles if span.lanes is not None else layout.used.extent[s] for s, span in enumerate(spans)
        ]
        rows, columns = (spans[side] for side in order)
        origin = starts[ROWS] + rows.origin, columns.origin
        access = Access(
            Stored(layout.source, storage, layout.data_format),
            origin,
            (rows.tiles, columns.tiles),
            layout.kept,
        )
        node = self._fetch(
            access, (extent[order[ROWS]], extent[order[COLUMNS]]), layout.source in self.residents.leaky
        )
        node = node if order == SIDES else self.graph.unary("transpose", node)

        guards, closed = list(layout.guards), layout.closed
        for side in COLUMNS, ROWS:
            own = tuple(guard for guard in guards if sides_of(guard) <= {side}) if layout.fill == 0 else ()
            shut = closed & {side} if layout.fill == 0 else frozenset()
            if not aligned[side]:
                shift = self._shift(_Shift(side, layout.used, spans[side], own, shut))
                node = self.graph.matmul(*((node, shift) if side else (shift, node)), leaks_nan=True)
            else:
                own = tuple(guard for guard in own if sides_of(guard))
                length = storage.length(order[side]) if order[side] in storage.zeros else None
                if length is None or not _is_past(
                    layout, side, own, positions[order[side]], length, pitches[order[side]]
                ):
                    continue
            guards, closed = [guard for guard in guards if guard not in own], closed - shut
        return self._masked(node, layout, guards, closed)

    def _masked(self, node: Node, layout: Layout, guards: Sequence[Guard], closed: frozenset[int]) -> Node:
        self._nodes[node] = node
        return self._rewrite(
            self.graph.mask(node, layout.frame, guards, layout.fill, close=closed, on_host=False)
        )

    def _shift(self, shift: _Shift) -> Node:
        assert shift.span.lanes is not None
        frame, (read,) = shift.frame.lay(1 - shift.side, [shift.span.tiles * TILE])
        guards = (*shift.guards, Guard(shift.span.lanes - read, _ONE))
        node = self._laid_out(Layout(Table.of(1), (), frame, guards, closed=shift.closed, role="shift"))
        self._shifts[node] = shift
        return node

    def _product(self, left: Node, right: Node) -> Node:
        """A stencil's band can do the shift before it as well."""
        bands = [
            (layout := self._layouts.get(each.detail)) and layout.role == "band" for each in (left, right)
        ]
        if bands[1] and left.kind == "matmul":
            if left.args[0] in self._shifts:
                return self.graph.matmul(left.args[0], self._product(left.args[1], right), leaks_nan=True)
            if band := self._shifted_band(right, left.args[1]):
                return self.graph.matmul(left.args[0], band, leaks_nan=True)
        if bands[0] and right.kind == "matmul" and (band := self._shifted_band(left, right.args[0])):
            return self.graph.matmul(band, right.args[1], leaks_nan=True)
        return self.graph.matmul(left, right)

    def _shifted_band(self, band: Node, picker: Node) -> Node | None:
        layout, shift = self._layouts[band.detail], self._shifts.get(picker)
        if shift is None or shift.span.lanes is None or shift.closed:
            return None
        mine, theirs = shift.frame[shift.side], layout.frame[1 - shift.side]
        if len(mine) != 1 or len(theirs) != 1 or sides_of([offset := shift.span.lanes - mine[0].index]):
            return None
        frame, (read,) = layout.frame.lay(1 - shift.side, [shift.span.tiles * TILE])
        guards = (
            *_moved(layout.guards, theirs[0], read - offset),
            *_moved(shift.guards, mine[0], read - offset),
        )
        indices = tuple(index.substitute({theirs[0]: read - offset}) for index in layout.indices)
        return self._laid_out(replace(layout, indices=indices, frame=frame, guards=guards))

    def _masked_shift(self, block: Node, factor: Node) -> Node | None:
        """A mask on the rows that a shift picks, such as a pad between stencils, becomes part of it."""
        mask = self._layouts.get((factor.args[0] if factor.kind == "broadcast" else factor).detail)
        shift = self._shifts.get(block.args[0]) if block.kind == "matmul" else None
        if not (mask and shift and mask.source == Table.of(1) and mask.fill == 0) or mask.used.columns:
            return None
        both = shift._replace(guards=shift.guards + mask.guards, closed=shift.closed | mask.closed)
        return (
            self.graph.matmul(self._shift(both), block.args[1], True)
            if mask.used.rows == shift.frame.rows
            else None
        )


def _store(result: Layout) -> Access:
    assert isinstance(result.source, Value)
    storage = written_by(result)
    plane, *positions = storage.locate(result.indices, result.source_shape)
    row, column = ((position - run_of(result, side)) // TILE for side, position in enumerate(positions))
    return Access(
        Stored(result.source, storage, role="out"),
        (plane * storage.pitch(ROWS) + row, column),
        result.block,
    )


def _moved(guards: Iterable[Guard], lane: Lane, to: Affine) -> list[Guard]:
    return [Guard(*(end.substitute({lane: to}) for end in guard)) for guard in guards]


def _grid(variables: Iterable[Var]) -> dict[Var, np.ndarray]:
    ordered = list(variables)
    return dict(zip(ordered, np.indices([each.size for each in ordered], sparse=True)))


def _span(position: Affine, pitch: int) -> _Span:
    """The fewest tiles, out of `pitch`, that hold a side's lanes on every trip."""
    first = position.substitute({each: ZERO for each in position.vars if isinstance(each, Lane)})
    point = _grid(position.vars)
    at, start = evaluate(position, point), evaluate(first, point)
    lowest = int(np.min(at - start))
    spread = np.clip(at // TILE, 0, pitch - 1) - np.clip((start + lowest) // TILE, 0, pitch - 1)
    count = int(np.max(spread)) + 1
    origin = minimum(maximum((first + lowest) // TILE, 0), pitch - count) if count < pitch else ZERO
    return _Span(origin, count, position - origin * TILE)


def _is_past(
    layout: Layout, side: int, guards: Sequence[Guard], position: Affine, length: int, pitch: int
) -> bool:
    """Whether every lane that a load would mask along a side lies in the padding after `length` lanes."""
    start = position - run_of(layout, side)
    if start.high + layout.block[side] * TILE > pitch * TILE:
        return False
    if side in layout.closed and start.low + layout.used.length(side) < length:
        return False
    point = _grid(variables_of([position, *(end for guard in guards for end in guard)]))
    past = evaluate(position, point) >= length
    ends = ((evaluate(at, point), evaluate(limit, point)) for at, limit in guards)
    return all(np.all(past | ((at >= 0) & (at < limit))) for at, limit in ends)
