"""A loop nest that a script produced, read back in terms of the program's own ops and axes."""

import collections
import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any

from ..program import Kind, Op, Program, Value
from ..program.names import INSERTS, LOOPS, RESHAPES
from .marking import origin
from .trips import (
    Counter,
    Point,
    Size,
    Unknown,
    counters,
    loops_around,
    offsets_of,
    points_computed,
    slice_of,
    storage,
)
from .words import dimension_names, has_telling_axes, label, shape

_MOST_LINES = 24
_VECTORS = "on vectors"
_NOT_SHOWN = ("tensor.extract_slice", "tensor.insert_slice", *RESHAPES)


class Nest:
    def __init__(self, top: Op, program: Program) -> None:
        self.top, self._program = top, program
        self._first = Point(top)
        self.copies: dict[Op, list[Op]] = {}
        """For each op of the program, the ops in the nest that were made from it."""
        for op in top.walk():
            if (op.position is not None or op.name.startswith("vector.")) and (source := self._source(op)):
                self.copies.setdefault(source, []).append(op)

    def lines(self) -> list[str]:
        lines = list(self._lines(self.top, 0))
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES} more lines"]
        return lines

    def recomputation(self, source: Op) -> float | None:
        """The points that the nest computes for an op, over those that the op has."""
        copies, outside = self._computing(source), len(loops_around(self.top))
        if not (copies and source.structured and all(source.structured.extents)):
            return None
        try:
            points = sum(points_computed(op, loops_around(op)[outside:]) for op in copies)
        except Unknown:
            return None
        return round(points / math.prod(extent or 1 for extent in source.structured.extents), 3)

    def tile(self, first: Op, last: Op) -> tuple[int | None, ...] | None:
        """How much of `last`'s result one trip makes, of the loops that it shares with `first`."""
        starts, ends = (self._computing(op) or self.copies[op] for op in (first, last))
        whole = last.results[0].type.shape
        loops = [loop for loop in loops_around(ends[0]) if loop in loops_around(starts[0])]
        loops = loops[len(loops_around(self.top)) :]
        if not all(loop.results and len(loop.results[0].type.shape) == len(whole) for loop in loops):
            return None  # packed, for one
        tile = list(whole)
        for loop in loops[:1] if first is last else loops:
            for counter in counters(loop):
                for dim, step in _Motion(loop, counter, self._first).of_result().items():
                    tile[dim] = min(step, whole[dim] or step)
        return tuple(tile)

    def _source(self, op: Op) -> Op | None:
        position = origin(op)
        return None if position is None else self._program.ops[position]

    def _computing(self, source: Op) -> list[Op]:
        """Rewrites give an op's location to the fills and copies that they add, too."""
        return [
            op
            for op in self.copies.get(source, ())
            if op.structured and source.structured and _body(op) == _body(source)
        ]

    def _lines(self, op: Op, depth: int) -> Iterator[str]:
        if op.name in LOOPS:
            for header in self._headers(op):
                yield "  " * depth + header
                depth += 1
        elif line := self._statement(op):
            yield "  " * depth + line
        # Unrolled and vectorized bodies say the same thing many times.
        inside = collections.Counter(tuple(self._lines(each, depth)) for each in op.children)
        for lines, count in inside.items():
            if lines:
                is_counted = count > 1 and not lines[0].endswith(_VECTORS)
                yield from (f"{lines[0]}  ({count} times)" if is_counted else lines[0], *lines[1:])

    def _headers(self, loop: Op) -> list[str]:
        working = [op for op in loop.walk() if op.structured and op.kind != Kind.FILL]
        working.sort(key=lambda op: (has_telling_axes(op), op.position), reverse=True)
        names = self._dimension_names(loop)
        headers, kind = [], " parallel" if loop.name == "scf.forall" else ""
        for counter in counters(loop):
            motion = _Motion(loop, counter, self._first)
            moved = [(self._axes(op)[d], step) for op in working for d, step in motion.of_op(op).items()]
            # Vector code has no axes of its own, but it writes the loop's result.
            moved += [(names[dim], step) for dim, step in motion.of_result().items()]
            (axis, step), trips = moved[0] if moved else ("_", 0), self._trips(counter)
            if trips != "1" or step > 1:
                headers.append(f"for {axis} in {trips}{f' x {step}' if step else ''}{kind}")
        return headers

    def _dimension_names(self, op: Op) -> tuple[str, ...]:
        sources = [each for each in self.copies if each.kind != Kind.FILL]
        return dimension_names(len(op.results[0].type.shape), sources) if op.results else ()

    def _trips(self, counter: Counter) -> str:
        with contextlib.suppress(Unknown):
            low, high, step = map(self._first, (counter.low, counter.high, counter.step))
            return str(max(-((low - high) // step), 0))
        return "?"

    def _axes(self, op: Op) -> tuple[str, ...]:
        """The program's own names, unless a rewrite has changed the op's loops."""
        source = self._source(op)
        if not (
            source and source.structured and op.structured and source.structured.maps == op.structured.maps
        ):
            return op.axes
        is_pointwise = [index.dim for index in op.structured.maps[-1]] == list(range(len(op.axes)))
        # An epilogue reads best in the names of the product that it follows.
        return self._dimension_names(op) if is_pointwise else source.axes

    def _statement(self, op: Op) -> str | None:
        source = self._source(op)
        if source is None or op.name in _NOT_SHOWN or op.kind == Kind.FILL or not op.results:
            return None
        if op.name.startswith("vector."):
            return f"{label(source)} {_VECTORS}" if source.kind != Kind.FILL else None
        if op.position is None:
            return None
        is_copy = op.structured and not _body(op) and op not in self._computing(source)
        if is_copy or op.structured is None:
            helper = f"{'copy' if is_copy else op.name} for #{source.position}"
            name = label(source) if op.name == source.name and not is_copy else helper
            sizes = [
                _known(self._first.size, op.results[0], dim) for dim in range(len(op.results[0].type.shape))
            ]
            return f"{name} {shape(sizes)}"
        extents = {axis: _known(self._first.extent, op, loop) for loop, axis in enumerate(self._axes(op))}
        spans = ", ".join(f"{axis}={shape([size])}" for axis, size in extents.items() if size != 1)
        return f"{label(source)} ({spans})" if spans else label(source)


def _known(measure: Callable[..., Any], *arguments: Any) -> int | None:
    with contextlib.suppress(Unknown):
        return int(measure(*arguments))
    return None


def _body(op: Op) -> frozenset[str]:
    scalars = (scalar for value in (op.structured.body if op.structured else ()) for scalar in value.walk())
    # Tiling adds index arithmetic, and masking adds comparisons and selects.
    names = {each.op for each in scalars if "." in each.op and each.element not in ("index", "i1")}
    return frozenset(names - {"arith.select"})


class _Motion:
    """How far one step of a counter moves the tiles in its loop."""

    def __init__(self, nest: Op, counter: Counter, first: Point) -> None:
        self._loop, self._first, self._second = nest, first, first
        with contextlib.suppress(Unknown):
            self._second = Point(nest, {counter.value: first(counter.low) + first(counter.step)})
        self._ops: dict[Op, dict[int, int]] = {}
        for op in nest.walk():  # in program order, which keeps the recursion shallow
            if op.structured:
                self.of_op(op)

    def of_op(self, op: Op) -> dict[int, int]:
        """By the op's loop. An index that is just one loop is surer than a window's sum of two."""
        if op not in self._ops and op.structured:
            self._ops[op] = {}
            sure, likely = {}, {}
            for operand, indices in zip(op.operands, op.structured.maps):
                for dim, step in self.of_tensor(operand).items():
                    index = indices[dim]
                    parallel = [d for d in index.dims if d in op.structured.parallel]
                    if index.dim is not None:
                        sure[index.dim] = step
                    elif index.linear and len(parallel) == 1:
                        likely[parallel[0]] = max(step // (index.linear[0][parallel[0]] or 1), 1)
            self._ops[op] = sure or likely
        return self._ops.get(op, {})

    def of_tensor(self, tensor: Value) -> dict[int, int]:
        """By the tensor's dimension."""
        op = tensor.producer
        if op and op.structured:
            moved, written = self.of_op(op), op.structured.maps[tensor.number - len(op.results)]
            return {dim: moved[index.dim] for dim, index in enumerate(written) if index.dim in moved}
        if op and op.name == "tensor.extract_slice":
            source = self.of_tensor(op.operands[0])
            steps = {
                place: self._step(offset) or source.get(dim, 0)
                for dim, (offset, _, _, place) in enumerate(slice_of(op))
                if place is not None
            }
            return {place: step for place, step in steps.items() if step}
        return self.of_tensor(inner) if op and op.name not in LOOPS and (inner := storage(tensor)) else {}

    def of_result(self) -> dict[int, int]:
        """By the dimension of the loop's first result."""
        whole = [result.type for result in self._loop.results[:1]]
        inserts = (op for op in self._loop.walk() if op.name in INSERTS and op.operands[1].type in whole)
        steps = enumerate(map(self._step, offsets_of(last[0]))) if (last := list(inserts)[-1:]) else ()
        return {dim: step for dim, step in steps if step}

    def _step(self, offset: Size) -> int:
        with contextlib.suppress(Unknown):
            return abs(int(self._second(offset) - self._first(offset)))
        return 0
