"""The blocks into which a kernel cuts its results: read from scheduled loops, or proposed by a recipe."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ....formula.indices import affine, minimum
from ....program import Op, Value
from ..devices import TILE, tiles
from .blocks import Node, Unsupported
from .coordinates import COLUMNS, ROWS, ZERO, Frame, Guard, Loop, evaluate
from .layout import Layout
from .reductions import window_loops
from .tensors import Lowering, Place

Split = tuple[Sequence[int], Sequence[int]]
"""The dimensions of a result that run along a block's rows, and those along its columns."""

_LOOP_NAMES = "ijlmnpqr"


@dataclass(frozen=True)
class Part:
    """On each trip, `tile` goes into `tensor` at `offsets`; `kept` are the dimensions that the tile has."""

    tensor: Value
    tile: Value
    origin: Place
    """Where in `tile` the block starts."""
    offsets: Place
    sizes: Place
    kept: Sequence[int]

    @property
    def shape(self) -> tuple[int, ...]:
        """Of the largest block."""
        return tuple(size.high for size in self.sizes)


@dataclass(frozen=True)
class Tiling:
    lowering: Lowering
    parallel: tuple[Loop, ...]
    """The loops whose trips are spread over the cores."""
    serial: tuple[Loop, ...]
    """The loops over blocks within such a trip, outermost first."""
    parts: tuple[Part, ...]
    ops: tuple[Op, ...]

    def lower(self, split: Split) -> tuple[tuple[Loop, ...], dict[Layout, Node]]:
        """The serial loops over blocks, and for each result its elements and its block."""
        loops, blocks = list(self.serial), {}
        outer = {d: Loop(f"b{d}", size) for d, size in enumerate(self.parts[0].shape)}
        for part in self.parts:
            alike = part.shape == self.parts[0].shape
            frame, local = Frame(), {d: loop.index for d, loop in outer.items() if alike}
            last = len(part.shape) - 1
            for side, dimensions in zip((ROWS, COLUMNS), split if alike else (range(last), [last])):
                frame, lanes = frame.lay(side, [part.shape[d] for d in dimensions])
                local |= dict(zip(dimensions, lanes))
            local_place = [local[d] for d in range(len(part.shape))]
            indices = tuple(offset + at for offset, at in zip(part.offsets, local_place))
            limits = zip((*local_place, *indices), (*part.sizes, *self.lowering.sizes(part.tensor)))
            guards = [Guard(*pair) for pair in limits]
            layout = Layout(part.tensor, indices, frame, tuple(g for g in guards if not g.always), role="out")
            place = tuple(start + local[d] for start, d in zip(part.origin, part.kept))
            blocks[layout] = self.lowering.graph.spread(
                self.lowering.block(part.tile, place, frame), frame.extent
            )
        loops += [loop for d, loop in outer.items() if d not in (*split[0], *split[1])]
        return tuple(loop for loop in loops if loop.size > 1), blocks

    def shrunk(self, shape: Sequence[int], depth: int) -> "Tiling":
        """One block of a smaller shape, with shorter steps in its reductions, to see what it would need."""
        parts = tuple(
            replace(part, sizes=tuple(affine(min(pair)) for pair in zip(part.shape, shape)))
            for part in self.parts
            if len(part.shape) == len(shape)
        )
        lowering = Lowering(
            self.lowering.inside, {op: steps(op, depth) for op in self.ops}, self.lowering.formats
        )
        lowering.counters, lowering.block_loops = self.lowering.counters, self.lowering.block_loops
        lowering.carried = self.lowering.carried
        return Tiling(lowering, self.parallel, self.serial, parts, self.ops)


def splits(shape: Sequence[int]) -> Iterator[Split]:
    """The ways to see a block of this shape as a matrix. Dimensions that are left out become loops."""
    wide = [d for d, size in enumerate(shape) if size > 1]
    if len(wide) < 2:
        yield from ((wide, ()), ((), wide))
    for start, middle, end in combinations(range(len(wide) + 1), 3):
        yield wide[start:middle], wide[middle:end]
    if len(wide) > 2:  # a convolution's groups, and the dimensions that `pack` makes
        yield from ((wide[start:-2], wide[-1:]) for start in range(len(wide) - 2))
        yield from ((wide[0::2], wide[1::2]), (wide[1::2], wide[0::2]))


def propose(
    ops: Collection[Op], block: Sequence[int], depth: int, formats: Mapping[int, str] | None = None
) -> Tiling:
    """What `read` would find with the last op's result tiled by `block`, and the others computed there."""
    ordered = tuple(sorted(ops, key=lambda op: op.position or 0))
    results = ordered[-1].results
    lowering = Lowering(set(ops).__contains__, {op: steps(op, depth) for op in ops}, formats)
    shape = [size.const for size in lowering.sizes(results[0])]
    loops = [Loop(f"i{d}", -(-whole // size)) for d, (whole, size) in enumerate(zip(shape, block))]
    offsets = tuple(loop.index * size for loop, size in zip(loops, block))
    sizes = tuple(minimum(n, whole - offset) for n, offset, whole in zip(block, offsets, shape))
    parts = tuple(Part(each, each, offsets, offsets, sizes, range(len(shape))) for each in results)
    return Tiling(lowering, tuple(loops), (), parts, ordered)


def steps(op: Op, depth: int) -> list[int]:
    """Tile sizes, 0 for whole, at which one step of the op's reductions has at most about `depth` terms."""
    if op.structured is None:
        return []
    sizes, room = [0] * len(op.structured.extents), depth
    taps = window_loops(op.structured)  # these are taken one at a time anyway
    for d in reversed([d for d in op.structured.reductions if depth and d not in taps]):
        extent = op.structured.extents[d] or 1
        if extent > max(room, 1):
            size = math.ceil(extent / math.ceil(extent / max(room, 1)))
            sizes[d] = tiles(size) * TILE if room >= TILE and room == depth else size
        room //= extent
    return sizes


def read(forall: Op, formats: Mapping[int, str] | None = None) -> Tiling:
    """The tiling of a kernel's outermost loop."""
    ops = tuple(op for op in forall.walk() if op.position is not None)
    lowering = Lowering(set(forall.walk()).__contains__, formats=formats)
    bounds = zip(
        *(lowering.mixed(forall, f"static{n}", s) for s, n in enumerate(("LowerBound", "UpperBound", "Step")))
    )
    loops: list[Loop] = []
    for counter, (low, high, step) in zip(forall.arguments, bounds):
        if low.terms or high.terms or step.terms:
            raise Unsupported("Tensix kernels need static shapes")
        loops.append(Loop(_name(loops), -((low.const - high.const) // step.const)))
        lowering.counters[counter] = low + loops[-1].index * step.const
    shared = forall.arguments[len(loops) :]
    lowering.carried |= dict(zip(shared, forall.operands[-len(shared) :]))
    inserts = forall.children[-1].children
    if sorted(insert.operands[1].number for insert in inserts) != [each.number for each in shared]:
        raise Unsupported("each trip of a kernel's loop must write one block of each result")
    parts, parallel = [], len(loops)
    for insert in inserts:
        part = _part(lowering, forall.results[shared.index(insert.operands[1])], insert, loops)
        _check_cover(part)
        parts.append(part)
    return Tiling(lowering, tuple(loops[:parallel]), tuple(loops[parallel:]), tuple(parts), ops)


def _name(loops: Sequence[Loop]) -> str:
    return _LOOP_NAMES[len(loops) % len(_LOOP_NAMES)]


def _part(lowering: Lowering, tensor: Value, insert: Op, loops: list[Loop]) -> Part:
    """Follow inner loops over the result down to the smallest tile; those loops make blocks too."""
    offsets, sizes, kept = lowering.window(insert)
    tile = value = insert.operands[0]
    origin, nest = (ZERO,) * len(kept), []
    while (op := value.producer) and op.name in ("scf.for", "tensor.insert_slice", "tensor.cast"):
        if op.name == "scf.for":
            nest.append(op)
            value = op.children[-1].operands[value.number]
            continue
        if op.name == "tensor.insert_slice":
            moving = _counters_of(op)
            for loop in nest:
                if loop.arguments[0] in moving:
                    if not lowering.block_loops.issuperset(nest[: nest.index(loop)]):
                        raise Unsupported("a reduction's loop must lie inside the loops over its result")
                    if loop not in lowering.block_loops:
                        loops.append(lowering.enter(loop, _name(loops)))
                        lowering.block_loops.add(loop)
            inner, smaller, inner_kept = lowering.window(op)
            if len(inner_kept) != len(kept):
                raise Unsupported("the loops over a result may not drop its dimensions")
            lowering.block_loops.add(op)
            origin = tuple(a + b for a, b in zip(origin, inner))
            sizes = tuple(smaller[kept.index(d)] if d in kept else size for d, size in enumerate(sizes))
        value = op.operands[0]
    moved = dict(zip(kept, origin))
    return Part(
        tensor, tile, origin, tuple(at + moved.get(d, ZERO) for d, at in enumerate(offsets)), sizes, kept
    )


def _counters_of(insert: Op) -> set[Value]:
    """The values on which an insertion's offsets and sizes depend."""
    found, pending = set(), list(insert.operands[2:])
    while pending:
        if (value := pending.pop()) not in found:
            found.add(value)
            pending += value.producer.operands if value.producer else ()
    return found


def _check_cover(part: Part) -> None:
    for offset, size, whole in zip(part.offsets, part.sizes, part.tensor.type.shape):
        loops = list(offset.vars | size.vars)
        point = dict(zip(loops, np.indices([loop.size for loop in loops])))
        starts, lengths = np.broadcast_arrays(evaluate(offset, point), evaluate(size, point))
        covered = np.zeros(whole or 0, bool)
        for start, length in zip(starts.flat, lengths.flat):
            covered[start : start + max(length, 0)] = True
        if whole is None or not covered.all():
            raise Unsupported(
                "a kernel's blocks must come from one loop nest, and cover a result of static shape",
                choices=["leave the loops over the result unpeeled, unsplit and rolled"],
            )
