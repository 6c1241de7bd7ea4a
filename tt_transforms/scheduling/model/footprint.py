"""Bounds inference: which part of each op one trip of a loop needs."""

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
    least: int
    """A length that no trip falls below."""
    origin: frozenset[tuple[Hashable, int]] = frozenset()
    """Where it starts, as a sum of symbols with coefficients. It tells tiles apart."""

    @classmethod
    def whole(cls, size: int | None) -> "Extent":
        return cls(size, size or 1)

    @property
    def exact(self) -> bool:
        return self.size == self.least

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
    if stage.node.definition:  # a generated kernel's boxes come from its formulas, once it is whole
        stage.entry = dict.fromkeys(stage.enclosing, frozenset([_whole(stage.node)]))
    else:
        stage.entry = {loop: frozenset(_needed(stage, loop)) for loop in stage.enclosing}


def refresh(group: Group) -> None:
    for stage in group.consumers_first():
        infer(stage)


def result_shape(node: Node, result: int, tile: Tile) -> tuple[int | None, ...]:
    """The greatest shape of a tile of one result."""
    region = _read(node, node.space.inputs + result, tile) if node.space else tile
    return tuple(extent.size for extent in region)


def is_behind_pad(tile: Tile) -> bool:
    """Whether a tile's size depends on how much of a later pad's tile is padding."""
    return any(
        isinstance(symbol, tuple) and symbol[1] == "pad" for extent in tile for symbol, _ in extent.origin
    )


def falls_short(pad: Node, tile: Tile) -> bool:
    """Whether the first such tile of a pad ends before the padding in front does."""
    first = (extent.least if is_behind_pad((extent,)) else extent.size for extent in tile)
    return any(
        amounts and size is not None and size < amounts[0] for size, amounts in zip(first, _padding(pad))
    )


def _whole(node: Node) -> Tile:
    return tuple(map(Extent.whole, node.space.extents if node.space else node.results[0].type.shape))


def _one_trip(tile: Tile, loop: Loop) -> Tile:
    def cut(dim: int, whole: Extent, step: int) -> Extent:
        size = step if whole.size is None else min(step, whole.size)
        least = (whole.least % size or size) if whole.exact else 1 if size == 1 else min(whole.least, 1)
        return Extent(size, least, whole.origin | {((loop.id, dim), 1)})

    return tuple(
        cut(d, extent, loop.sizes[d]) if d in loop.sizes else extent for d, extent in enumerate(tile)
    )


def _widest(extents: Iterable[Extent]) -> Extent:
    sizes, leasts, _ = zip(*extents)
    return Extent(None if None in sizes else max(sizes), min(leasts))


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
    return tuple(
        extent if amounts == (0, 0) else _unpadded(extent, size, amounts, user)
        for extent, size, amounts in zip(tile, user.operands[0].type.shape, _padding(user))
    )


def _unpadded(extent: Extent, source: int | None, amounts: tuple[int, int] | None, pad: Node) -> Extent:
    size = _least(extent.size, source)
    least = max(extent.least - sum(amounts), int(extent.least > max(amounts))) if amounts else 0
    # It never counts as exact: the script computes this length at run time, even where it cannot vary.
    return Extent(
        size, least if size is None else min(least, size - 1), extent.origin | {((pad.id, "pad"), 1)}
    )


def _padding(pad: Node) -> list[tuple[int, int] | None]:
    """What a pad adds before and after each dimension; None where that is not known."""
    if pad.fact is None:
        return [None] * len(pad.operands[0].type.shape)
    low, high = (pad.fact.attributes[f"static_{side}"] for side in ("low", "high"))
    return [amounts if min(amounts) >= 0 else None for amounts in zip(low, high)]


def _span(index: Index, tile: Tile) -> Extent:
    """A slice starts at the index's value less its constant, which the op goes on adding."""
    assert index.linear is not None
    origin: Counter[Hashable] = Counter()
    for dim, coefficient in index.linear[0].items():
        origin.update({symbol: coefficient * factor for symbol, factor in tile[dim].origin})
    is_known = all(tile[dim].size is not None for dim in index.dims)
    size = index([(extent.size or 0) - 1 for extent in tile]) + 1 if is_known else None
    return Extent(size, index([extent.least - 1 for extent in tile]) + 1, frozenset(origin.items()))


def _producing(node: Node, result: int, region: Tile) -> Tile:
    if node.space is None:
        return region
    written = {
        index.dim: extent for index, extent in zip(node.space.maps[node.space.inputs + result], region)
    }
    return tuple(written.get(d, extent) for d, extent in enumerate(_whole(node)))


def _least(a: int | None, b: int | None) -> int | None:
    return min((size for size in (a, b) if size is not None), default=None)
