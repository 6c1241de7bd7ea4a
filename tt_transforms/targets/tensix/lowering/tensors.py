"""From tensors to blocks: asked for a value at some coordinates, follow its producers back to DRAM."""

import contextlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
from iree.compiler import ir

from ....formula.indices import Affine, Var, affine, flatten
from ....program import Kind, Op, Structured, Value
from ....program.names import INSERTS, RESHAPES
from ....program.work import flops
from ..accounting import describe_op
from .blocks import Graph, Node, Unsupported
from .coordinates import ZERO, Frame, Guard, Loop, sides_of, variables_of
from .layout import Layout, Table
from .lookups import Lookup
from .reductions import Range, reduction, window_loops
from .scalars import COMBINERS, ELEMENTS, Body, integer, times

Place = tuple[Affine, ...]

MOST_TABLE = 1024
"""Constants of up to this many elements are looked into; larger ones are operands like any other."""

_VIEWS = (*RESHAPES, "tensor.cast", "tensor.extract_slice", "tensor.pad", "linalg.pack", "linalg.unpack")
_DYNAMIC = ir.ShapedType.get_dynamic_size()


class Lowering:
    """The blocks of one kernel, which consists of the ops for which `inside` holds.

    It reads scheduled IR, and also ops that are not tiled yet, so that a recipe can weigh sizes before it
    schedules; `steps` then stands for the tiling of reductions: for an op, one size a loop, 0 for whole.
    """

    def __init__(
        self,
        inside: Callable[[Op], bool],
        steps: Mapping[Op, Sequence[int]] | None = None,
        formats: Mapping[int, str] | None = None,
    ) -> None:
        self.graph = Graph()
        self.inside = inside
        self.steps = steps or {}
        self.formats = formats or {}
        """For an input's number, the format in which ops with a reduction read it."""
        self.counters: dict[Value, Affine] = {}
        """The induction variables of the loops entered so far."""
        self.carried: dict[Value, Value | Node] = {}
        """For the tensor that a loop carries, what it stands for."""
        self.block_loops: set[Op] = set()
        """The loops and insertions through which the kernel's blocks reach its results."""
        self._blocks: dict[tuple[Value, Place, Frame], Node] = {}

    def block(self, value: Value, place: Place, frame: Frame) -> Node:
        """The block whose lanes hold `value[place]`."""
        key = value, place, frame.only(sides_of(place))
        if key not in self._blocks:
            try:
                self._blocks[key] = self._lower(*key)
            except Unsupported as refusal:
                refusal.op = refusal.op or (describe_op(value.producer) if value.producer else None)
                raise
        return self._blocks[key]

    def scalar(self, value: Value) -> Node:
        """A number from outside an op's body."""
        if value.constant is not None:
            return self.graph.constant(value.constant.item())
        if value.producer is None or value.producer.name != "tensor.extract":
            raise Unsupported("a kernel takes tensors, and no scalars that are only known at run time")
        tensor, *place = value.producer.operands
        return self.block(tensor, tuple(map(self.index, place)), Frame())

    def index(self, value: Value) -> Affine:
        """The value of an integer, in terms of the loops."""
        if value in self.counters:
            return self.counters[value]
        if value.constant is not None:
            return affine(int(value.constant))
        op = value.producer
        if op is None:
            raise Unsupported("a size or an offset is only known at run time")
        if op.name == "tensor.dim":
            return self.sizes(op.operands[0])[self.index(op.operands[1]).const]
        if op.name == "affine.delinearize_index" and len(op.operands) == 1:  # coalesced loops
            basis = list(op.attributes["static_basis"])
            inner = math.prod(basis[len(basis) - len(op.results) + value.number + 1 :])
            outer = self.index(op.operands[0]) // inner
            return outer % basis[value.number - len(op.results)] if value.number else outer
        return integer(op.name, op.attributes, [self.index(operand) for operand in op.operands])

    def mixed(self, op: Op, attribute: str, segment: int) -> Place:
        """A list of offsets or sizes, of which some are in an attribute and the others are operands."""
        dynamic = iter(op.operands[sum(list(op.attributes["operandSegmentSizes"])[:segment]) :])
        numbers = op.attributes[attribute]
        return tuple(self.index(next(dynamic)) if n == _DYNAMIC else affine(n) for n in numbers)

    def window(self, op: Op) -> tuple[Place, Place, list[int]]:
        """A slice's offsets and sizes, and which of these dimensions the smaller tensor keeps."""
        first = 2 if op.name in INSERTS else 1
        offsets, sizes = self.mixed(op, "static_offsets", first), self.mixed(op, "static_sizes", first + 1)
        small = (op.operands[0] if op.name in INSERTS else op.results[0]).type.shape
        kept: list[int] = []
        for dimension, size in enumerate(op.attributes["static_sizes"]):
            if len(kept) < len(small) and small[len(kept)] == (None if size == _DYNAMIC else size):
                kept.append(dimension)
        return offsets, sizes, kept

    def sizes(self, value: Value) -> Place:
        """A tensor's shape, which in the last tile of a loop may be smaller than in the others."""
        op, shape = value.producer, value.type.shape
        if value.type.is_static:
            return tuple(affine(size or 0) for size in shape)
        if op is None:
            loop = _owner(value)
            if loop is not None:
                return self.sizes(loop.operands[value.number - len(loop.arguments)])
        elif op.structured:
            return self.sizes(op.structured.inits[value.number])
        elif op.name == "scf.for":
            return self.sizes(op.operands[3 + value.number])
        elif op.name in ("tensor.cast", "tensor.insert_slice"):
            return self.sizes(op.operands[op.name != "tensor.cast"])
        elif op.name == "tensor.extract_slice":
            _, sizes, kept = self.window(op)
            return tuple(sizes[dimension] for dimension in kept)
        elif op.name == "tensor.empty":
            dynamic = iter(op.operands)
            return tuple(self.index(next(dynamic)) if n is None else affine(n) for n in shape)
        elif op.name == "tensor.pad":
            parts = (
                self.sizes(op.operands[0]),
                self.mixed(op, "static_low", 1),
                self.mixed(op, "static_high", 2),
            )
            return tuple(size + low + high for size, low, high in zip(*parts))
        raise Unsupported("Tensix kernels need static shapes")

    def enter(self, loop: Op, name: str) -> Loop:
        """Make a counter for an `scf.for`."""
        low, high, step = map(self.index, loop.operands[:3])
        if step.terms:
            raise Unsupported("a loop's step is only known at run time")
        counter = Loop(name, -(-(high - low).high // step.const))
        self.counters[loop.arguments[0]] = low + counter.index * step.const
        return counter

    def operand(self, op: Structured, number: int, point: Sequence[Affine], frame: Frame) -> Node:
        """The block of a linalg op's operand, at a point of the op's loops."""
        value = op.operands[number]
        if not value.type.is_tensor:
            return self.scalar(value)
        block = self.block(value, tuple(affine(index(point)) for index in op.maps[number]), frame)
        if number in self.formats and op.reductions and len(op.inputs) > max(number, 1):
            return self._retagged(block, data_format=self.formats[number])
        return block

    def _retagged(self, block: Node, **changes: Any) -> Node:
        return self.graph.load(replace(block.detail, **changes)) if block.kind == "load" else block

    def body(self, op: Structured, point: Sequence[Affine], frame: Frame) -> Body:
        return Body(self, op, point, frame)

    def looked_up(self, table: Value, axis: int, ids: Value, at: Place, rest: Place, frame: Frame) -> Node:
        """The block of `table` that has `ids[at]` along one axis, and `rest` along the others."""
        while (op := ids.producer) and self.inside(op):
            if op.name not in (*RESHAPES, "tensor.extract_slice"):
                raise Unsupported("Tensix kernels have no integer arithmetic")
            ids, at = op.operands[0], (self._reshaped if op.name in RESHAPES else self._sliced)(op, at)
        if table.producer and self.inside(table.producer):
            raise Unsupported("a table must be whole before a kernel looks up its rows")
        lookup = Lookup(table, ids, axis)
        parts = [self.block(lookup, (affine(n), *at, *rest), frame) for n in range(lookup.parts)]
        return reduce(lambda a, b: self.graph.apply("add", a, b), parts)

    def _lower(self, value: Value, place: Place, frame: Frame) -> Node:
        op = value.producer
        if value.type.element not in ELEMENTS:
            raise Unsupported(f"Tensix kernels do not compute in {value.type.element}")
        if value in self.carried:
            known = self.carried[value]
            return known if isinstance(known, Node) else self.block(known, place, frame)
        if op is None or op.name == "arith.constant":
            return self._load(value, place, frame)
        if self.inside(op) or is_uniform(op):
            return self._made_by(op, value, place, frame)
        if is_view(op):  # between kernels, it only changes which tiles the next one reads
            with contextlib.suppress(Unsupported):
                return self._made_by(op, value, place, frame)
        return self._load(value, place, frame)

    def _made_by(self, op: Op, value: Value, place: Place, frame: Frame) -> Node:
        if op.structured:
            block = self._structured(op, op.structured, value.number, place, frame)
            is_local = op.name == "linalg.copy" and op.parent is not None and self.inside(op.parent)
            return self._retagged(block, kept=self._loops_around(op)) if is_local else block
        if op.name == "tensor.empty":
            return self.graph.constant(0)
        if op.name == "tensor.cast":
            return self.block(op.operands[0], place, frame)
        if op.name in RESHAPES:
            inner = self._reshaped(op, place)
            if not self.inside(op) and any(len(sides_of([index])) > 1 for index in inner):
                raise Unsupported("its rows would run on into its columns, which ttnn's reshape does better")
            return self.block(op.operands[0], inner, frame)
        readers: dict[str, Callable[[Op, Place, Frame], Node]] = {
            "tensor.extract_slice": self._extract,
            "tensor.insert_slice": self._insert,
            "tensor.pad": self._pad,
            "linalg.pack": self._pack,
            "linalg.unpack": self._unpack,
            "scf.for": self._loop,
        }
        if op.name not in readers or len(op.results) > 1:
            raise Unsupported(f"a Tensix kernel cannot hold this {op.name}")
        return readers[op.name](op, place, frame)

    def _loops_around(self, op: Op) -> frozenset[Loop]:
        loops: set[Var] = set()
        while op.parent is not None and self.inside(op := op.parent):
            loops |= variables_of(self.counters[each] for each in op.arguments if each in self.counters)
        return frozenset(each for each in loops if isinstance(each, Loop))

    def _load(self, value: Value, place: Place, frame: Frame) -> Node:
        if not value.type.is_static or not value.type.size:
            raise Unsupported("Tensix kernels need static shapes with at least one element")
        array = value.constant if value.producer and _is_small_or_splat(value) else None
        if array is None:
            return self.graph.load(Layout(value, place, frame))
        # Taps that are the same for every channel need not change with the block.
        varying = [d for d in range(array.ndim) if array.strides[d] and np.any(array != array.take([0], d))]
        table = Table.of(array[tuple(slice(None) if d in varying else 0 for d in range(array.ndim))])
        return self.graph.load(Layout(table, tuple(place[d] for d in varying), frame, role="table"))

    def _structured(self, op: Op, facts: Structured, result: int, place: Place, frame: Frame) -> Node:
        written = facts.maps[len(facts.inputs) + result]
        point = [ZERO] * len(facts.iterators)
        for index, coordinate, size in zip(written, place, facts.inits[result].type.shape):
            if index.dim is not None:
                point[index.dim] = coordinate if size != 1 else ZERO
            elif index.dims or size != 1:
                raise Unsupported("the op does not write each element of its result in turn")
        loops = [index.dim for index in written if index.dim is not None]
        unwritten = [d for d in facts.parallel if d not in loops and facts.extents[d] != 1]
        if unwritten or len(set(loops)) < len(loops) or set(loops) & set(facts.reductions):
            raise Unsupported("the op does not write each element of its result in turn")
        if not facts.reductions:
            return self.body(facts, point, frame).block(facts.body[result])

        counters, ranges = [], {}
        for d in facts.reductions:
            limit, step = self._extent(facts, d), self.steps[op][d] if op in self.steps else 0
            most = limit.high
            if most < 1:
                raise Unsupported("Tensix kernels need static shapes with at least one element")
            size = min(step or most, most)
            counters.append(Loop(op.axes[d], -(-most // size)))
            ranges[d] = Range(op.axes[d], counters[-1].index * size, size, limit)
        first = self.block(facts.inits[0], place, frame)
        total = self.graph.fold(
            counters, first, frame.extent, lambda so_far: reduction(self, facts, point, ranges, frame, so_far)
        )
        bound = COMBINERS.get(facts.accumulation[0]) if facts.accumulation else None
        if bound in ("max", "min") and window_loops(facts):  # a window outside holds only infinite padding
            return self.graph.tamed(total, frame, self.domain(facts, point, facts.parallel), bound)
        return total

    def domain(self, op: Structured, point: Sequence[Affine], loops: Iterable[int]) -> list[Guard]:
        """Whether a point lies inside these loops of an op."""
        return [Guard(point[d], self._extent(op, d)) for d in loops]

    def _extent(self, op: Structured, loop: int) -> Affine:
        if (static := op.extents[loop]) is not None:
            return affine(static)
        for value, indices in zip(op.operands, op.maps):
            for dimension, index in enumerate(indices):
                if index.dim == loop:
                    return self.sizes(value)[dimension]
        raise Unsupported("Tensix kernels need static shapes")

    def _reshaped(self, op: Op, place: Place) -> Place:
        groups = [[index.value for index in group] for group in op.attributes["reassociation"]]
        expands = op.name == "tensor.expand_shape"
        shape = (op.results[0] if expands else op.operands[0]).type.shape
        source: list[Affine] = [] if expands else [ZERO] * len(shape)
        for number, group in enumerate(groups):
            group = [d for d in group if shape[d] != 1]
            sizes: list[Any] = [shape[d] for d in group]
            if None in sizes[1:]:
                raise Unsupported("Tensix kernels need static shapes")
            if expands:
                source.append(flatten([place[d] for d in group], [1, *sizes[1:]]))
            for n, d in enumerate(() if expands else group):
                inner = place[number] // math.prod(sizes[n + 1 :])
                source[d] = inner % sizes[n] if n else inner
        return tuple(source)

    def _sliced(self, op: Op, place: Place) -> Place:
        offsets, _, kept = self.window(op)
        local, strides = dict(zip(kept, place)), self.mixed(op, "static_strides", 3)
        return tuple(offset + times(local.get(d, ZERO), strides[d]) for d, offset in enumerate(offsets))

    def _extract(self, op: Op, place: Place, frame: Frame) -> Node:
        return self.block(op.operands[0], self._sliced(op, place), frame)

    def _insert(self, op: Op, place: Place, frame: Frame) -> Node:
        offsets, sizes, kept = self.window(op)
        if op not in self.block_loops and (set(offsets) - {ZERO} or sizes != self.sizes(op.operands[1])):
            raise _no_inner_blocks()
        return self.block(op.operands[0], tuple(place[d] - offsets[d] for d in kept), frame)

    def _pad(self, op: Op, place: Place, frame: Frame) -> Node:
        if op.pad_value.op != "constant":
            raise Unsupported("the padding is not one constant")
        source, lows, highs = (
            op.operands[0],
            self.mixed(op, "static_low", 1),
            self.mixed(op, "static_high", 2),
        )
        inner = tuple(coordinate - low for coordinate, low in zip(place, lows))
        padded = [d for d, pair in enumerate(zip(lows, highs)) if pair != (ZERO, ZERO)]
        guards = [Guard(inner[d], self.sizes(source)[d]) for d in padded]
        return self.graph.mask(self.block(source, inner, frame), frame, guards, float(op.pad_value.value))

    def _pack(self, op: Op, place: Place, frame: Frame) -> Node:
        source, (order, inner) = op.operands[0], packing(op)
        whole = [place[order.index(d)] for d in range(len(order))]
        for (d, size), lane in zip(inner.items(), place[len(order) :]):
            whole[d] = whole[d] * size + lane
        block = self.block(source, tuple(whole), frame)
        if len(op.operands) < 3:
            return block
        if (fill := op.operands[2].constant) is None:
            raise Unsupported("the padding is not one constant")
        return self.graph.mask(
            block, frame, [Guard(whole[d], self.sizes(source)[d]) for d in inner], float(fill)
        )

    def _unpack(self, op: Op, place: Place, frame: Frame) -> Node:
        order, inner = packing(op)
        packed = (
            *(place[d] // inner.get(d, 1) for d in order),
            *(place[d] % size for d, size in inner.items()),
        )
        return self.block(op.operands[0], packed, frame)

    def _loop(self, op: Op, place: Place, frame: Frame) -> Node:
        first, carried, following = op.operands[3], op.arguments[1], op.children[-1].operands[0]
        if op in self.block_loops:
            self.carried[carried] = first
            return self.block(following, place, frame)

        def step(so_far: Node) -> Node:
            self.carried[carried] = so_far
            outer = self._blocks
            # The body may be entered again for another place, with another counter.
            self._blocks = {key: node for key, node in outer.items() if not _within(key[0], op)}
            node = self.block(following, place, frame)
            self._blocks = outer | {
                key: each for key, each in self._blocks.items() if not _within(key[0], op)
            }
            return node

        if variables_of(map(self.index, op.operands[:2])):
            raise _no_inner_blocks()
        return self.graph.fold([self.enter(op, "k")], self.block(first, place, frame), frame.extent, step)


def packing(op: Op) -> tuple[list[int], dict[int, int]]:
    """The order of a pack's outer dimensions, and the size of a tile along each dimension that it cuts."""
    inner = dict(zip(op.attributes["inner_dims_pos"], op.attributes["static_inner_tiles"]))
    if _DYNAMIC in inner.values():
        raise Unsupported("Tensix kernels need static shapes")
    rank = min(len(op.operands[0].type.shape), len(op.results[0].type.shape))
    return list(op.attributes.get("outer_dims_perm", ())) or list(range(rank)), inner


def is_view(op: Op) -> bool:
    """Whether each element of an op's result is an element of its operand, or a constant."""
    if op.structured:
        return not op.structured.reductions and len(op.results) == 1 and not flops(op)
    return op.name in _VIEWS


def _no_inner_blocks() -> Unsupported:
    return Unsupported(
        "TT-Lang computes a block whole, so only a kernel's last op may have loops over its result",
        choices=[
            "in the ops that are computed at this line's loops, tile only reductions such as `k`",
            "give a reduction one size, or sizes that divide each other",
        ],
    )


def _owner(argument: Value) -> Op | None:
    """The loop whose body takes this argument."""
    op: Op | None = argument.users[0] if argument.users else None
    while op is not None and argument not in op.arguments:
        op = op.parent
    return op if op is not None and op.name.startswith("scf.") else None


def _within(value: Value, loop: Op) -> bool:
    op = value.producer.parent if value.producer else _owner(value)
    while op is not None and op is not loop:
        op = op.parent
    return op is loop


def _is_small_or_splat(value: Value) -> bool:
    attribute = value.producer.attributes.get("value") if value.producer else None
    return value.type.size <= MOST_TABLE or getattr(attribute, "is_splat", False)


def is_uniform(op: Op) -> bool:
    """Whether an op only spreads or combines constant scalars, so that a kernel need not read its result."""
    if op.kind not in (Kind.FILL, Kind.ELEMENTWISE) or op.structured is None:
        return False
    scalars = [each for value in op.structured.body for each in value.walk()]
    read = [op.structured.operands[each.value] for each in scalars if each.op == "operand"]
    return all(each.element in ELEMENTS and each.op not in ("outer", "opaque") for each in scalars) and all(
        value.type.size == 1
        and (value.constant is not None or (value.producer is not None and is_uniform(value.producer)))
        for value in read
    )
