"""A group in the steps that stock transform ops can take. What does not fit its tiles is left to IREE."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress

from ...errors import ScheduleError
from ...program import Kind, Op
from ...scheduling import Builder, OpHandle
from ...targets.cpu.machine import Machine
from ...targets.cpu.numerics.accumulators import width_needed
from ...targets.cpu.portable.lowering import MOST_CHANNELS

_BLOCK, _ROWS, _DEPTH, _REGISTER_ROWS = (48, 64), 4, 256, 6
_MOST_RECOMPUTED = 2
"""How many times over the tiles of a fused op may cover it."""
_ROOM = 32
"""The elements of a group's tiles may be this many times fewer than a cache's bytes: peeling copies them."""

Tile = list[int]


def take_stock_steps(s: Builder, ops: Sequence[Op], machine: Machine) -> None:
    """Tile the last op that computes, and fuse its producers into it. Those that stay begin another nest."""
    able = [op for op in ops if _can_tile(op) and s.op(op).is_free]
    while able:
        root = able.pop()
        is_rows = any(op.kind == Kind.REDUCTION for op in (root, *able))
        tiles = {root: _root_tile(root, is_rows)}
        sizes = {d: size for d, size in enumerate(tiles[root]) if size < _extents(root)[d]}
        if not sizes:
            continue
        with suppress(ScheduleError):  # a step that is refused leaves the op as it was
            loop = s.op(root).tile(sizes, parallel=True)
            for op in _fusable(tiles, able, machine):
                s.op(op).compute_at(loop)
                able.remove(op)
            for op in tiles:
                _block(s.op(op), op, machine)


def _can_tile(op: Op) -> bool:
    """A sum that needs a wider total than its result gets one only if no step takes it."""
    facts = op.structured
    return bool(facts and op.kind != Kind.FILL and None not in facts.extents and width_needed(op) is None)


def _extents(op: Op) -> Tile:
    assert op.structured is not None
    return [size or 1 for size in op.structured.extents]


def _root_tile(op: Op, is_rows: bool) -> Tile:
    """A few whole rows, or else a block of its last two dimensions, with all of a few channels."""
    assert op.structured is not None
    tile = _extents(op)
    written = [index.dim for index in op.structured.maps[-1] if index.dim is not None and tile[index.dim] > 1]
    is_whole = written and (tile[written[-1]] <= MOST_CHANNELS or (is_rows and not op.structured.reductions))
    sizes = iter([_ROWS] if is_rows else reversed(_BLOCK))
    for dim in reversed(written[:-1] if is_whole else written):
        tile[dim] = min(tile[dim], next(sizes, 1))
    return tile


def _fusable(tiles: dict[Op, Tile], able: Sequence[Op], machine: Machine) -> Iterator[Op]:
    """The ops that only fused ones read, in one tile each that is small and hardly overlaps the next."""
    (root,) = tiles
    trips = math.prod(math.ceil(whole / size) for whole, size in zip(_extents(root), tiles[root]))
    room = machine.l2 // _ROOM
    for op in reversed(list(able)):
        assert op.structured is not None
        shapes = set(_shapes_read(op, tiles))
        written = [index.dim for index in op.structured.maps[-1]]
        if len(shapes) != 1 or None in shapes or len(op.results) > 1:
            continue
        sizes = dict(zip(written, shapes.pop() or ()))
        tile = [min(size, sizes.get(d, size)) for d, size in enumerate(_extents(op))]
        elements = math.prod(sizes.values())
        if elements <= room and trips * math.prod(tile) <= _MOST_RECOMPUTED * math.prod(_extents(op)):
            tiles[op], room = tile, room - elements
            yield op


def _shapes_read(op: Op, tiles: dict[Op, Tile]) -> Iterator[tuple[int, ...] | None]:
    """What one tile of each user reads of an op, also through a pad. None for a user that is not fused."""
    for user in op.consumers:
        if user.name == "tensor.pad":
            yield from _shapes_read(user, tiles)
        elif user not in tiles or not user.structured or op.results[0] not in user.structured.inputs:
            yield None
        else:
            last = [size - 1 for size in tiles[user]]
            read = (
                each for value, each in zip(user.operands, user.structured.maps) if value is op.results[0]
            )
            yield from (tuple(index(last) + 1 for index in each) for each in read)


def _block(handle: OpHandle, op: Op, machine: Machine) -> None:
    """Sum a matmul in registers over slabs of k. Any other op gets the target's own vectors."""
    if op.kind == Kind.CONTRACTION and op.axes[-3:] == ("m", "n", "k"):
        if _extents(op)[-1] > _DEPTH:
            handle.split("k", _DEPTH)
        handle.vectorize({"m": _REGISTER_ROWS, "n": 2 * machine.lanes("f32")})
