"""Bounds inference: which part of each op one trip of a loop needs."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import NamedTuple

from ...program import Index
from .graph import Node
from .nest import Group, Loop, Stage


class Extent(NamedTuple):
    """A range along one axis."""

    size: int | None
    """Its greatest length; None if only known at run time."""
    exact: bool
    """Whether every trip has that length."""
    origin: frozenset[tuple[Hashable, int]] = frozenset()
    """Where it starts, as a sum of symbols with coefficients. It tells tiles apart."""

    @classmethod
    def whole(cls, size: int | None) -> "Extent":
        return cls(size, size is not None)

    def divides_by(self, step: int) -> bool:
        return step == 1 or (self.exact and self.size is not None and self.size % step == 0)


Tile = tuple[Extent, ...]
"""A range for each loop of a linalg op, or for each dimension of a pad."""


def tiles_at(stage: Stage, loop: Loop | None) -> frozenset[Tile]:
    """The tiles of a stage in one trip of a loop that is around it or its own. None means before any loop."""
    if loop is None:
        return frozenset([_whole(stage.node)])
    if loop.owner is not stage:
        return stage.entry[loop]
    tiles = tiles_at(stage, stage.host)
    for own in stage.loops[: stage.loops.index(loop) + 1]:
        tiles = frozenset(_one_trip(tile, own) for tile in tiles)
    return tiles


def bounds(stage: Stage, before: Loop | None = None) -> Tile:
    """What is left of each axis inside all of the stage's loops, or inside those before a given one."""
    loops = stage.loops[: stage.loops.index(before)] if before else stage.loops
    return tuple(map(_widest, zip(*tiles_at(stage, loops[-1] if loops else stage.host))))


def infer(stage: Stage) -> None:
    """Work out a fused stage's tiles from those of its users."""
    stage.entry = {loop: frozenset(_needed(stage, loop)) for loop in stage.enclosing}


def refresh(group: Group) -> None:
    for stage in group.consumers_first():
        infer(stage)


def result_elements(node: Node, tile: Tile) -> int | None:
    """How many elements of one result a tile holds."""
    sizes = [tile[d].size for d in (node.space.parallel if node.space else range(len(tile)))]
    return None if None in sizes else math.prod(size for size in sizes if size is not None)


def _whole(node: Node) -> Tile:
    return tuple(map(Extent.whole, node.space.extents if node.space else node.results[0].type.shape))


def _one_trip(tile: Tile, loop: Loop) -> Tile:
    def cut(dim: int, whole: Extent, step: int) -> Extent:
        size = step if whole.size is None else min(step, whole.size)
        return Extent(size, whole.divides_by(size), whole.origin | {((loop.id, dim), 1)})

    return tuple(
        cut(d, extent, loop.sizes[d]) if d in loop.sizes else extent for d, extent in enumerate(tile)
    )


def _widest(extents: Iterable[Extent]) -> Extent:
    sizes = {(extent.size, extent.exact) for extent in extents}
    if len(sizes) == 1:
        return Extent(*sizes.pop())
    return Extent.whole(None) if any(size is None for size, _ in sizes) else Extent(max(sizes)[0], False)


def _needed(stage: Stage, loop: Loop) -> Iterator[Tile]:
    node = stage.node
    for user in stage.users:
        for number, operand in enumerate(user.node.operands):
            if operand.source is node:
                for tile in tiles_at(user, loop):
                    yield _producing(node, node.results.index(operand), _read(user.node, number, tile))


def _read(user: Node, number: int, tile: Tile) -> Tile:
    """The region of an operand that a tile of its user reads."""
    if user.space:
        return tuple(_span(index, tile) for index in user.space.maps[number])
    padded = user.results[0].type.shape
    return tuple(
        extent
        if size is not None and size == padded[d]
        else Extent(_least(extent.size, size), False, extent.origin | {((user.id, "pad"), 1)})
        for d, (extent, size) in enumerate(zip(tile, user.operands[0].type.shape))
    )


def _span(index: Index, tile: Tile) -> Extent:
    assert index.linear is not None
    coefficients, _ = index.linear
    origin: Counter[Hashable] = Counter()
    # A slice starts at the index's value less its constant, which the op goes on adding.
    size: int | None = index([0] * len(tile)) + 1
    for dim, coefficient in coefficients.items():
        part = tile[dim]
        size = None if size is None or part.size is None else size + coefficient * (part.size - 1)
        origin.update({symbol: coefficient * factor for symbol, factor in part.origin})
    return Extent(size, all(tile[dim].exact for dim in coefficients), frozenset(origin.items()))


def _producing(node: Node, result: int, region: Tile) -> Tile:
    if node.space is None:
        return region
    written = {
        index.dim: extent for index, extent in zip(node.space.maps[node.space.inputs + result], region)
    }
    return tuple(written.get(d, extent) for d, extent in enumerate(_whole(node)))


def _least(a: int | None, b: int | None) -> int | None:
    return min((size for size in (a, b) if size is not None), default=None)
