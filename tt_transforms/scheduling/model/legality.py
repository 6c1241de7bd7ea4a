"""What stock tiling gets wrong or cannot do. Each function gives the reason, or None."""

from collections.abc import Sequence

from ...program import Index
from .footprint import Extent, falls_short, tiles_at
from .graph import PAD, Node
from .nest import Loop, Stage


def why_not_tileable(node: Node) -> str | None:
    space = node.space
    if space is None:
        return f"{node.name} is not a linalg loop nest, so it has no loops to schedule"
    if 0 in space.extents:
        return f"the axis {space.axes[space.extents.index(0)]} is empty, so there is nothing to schedule"
    for number, each in enumerate(space.maps):
        for index in each:
            if fault := _fault(index):
                return f"operand {number} is indexed by `{index}`, which {fault}, as no tile can"
    for number in space.inits:
        written = [index.dim for index in space.maps[number] if index.dims]
        shape = node.operands[number].type.shape
        is_partial = any(size != 1 for index, size in zip(space.maps[number], shape) if not index.dims)
        if None in written or len(set(written)) < len(written) or is_partial:
            return "its tiles would not write separate boxes that cover the result"
    return None


def _fault(index: Index) -> str | None:
    if index.linear is None:
        return "wraps or repeats"
    coefficients, offset = index.linear
    return "runs backwards" if offset < 0 or any(factor < 0 for factor in coefficients.values()) else None


def why_not_fusable(node: Node) -> str | None:
    """Why a tile of the op's result cannot be computed on demand."""
    if node.name == PAD:
        varies = node.fact and node.fact.pad_value.op not in ("constant", "outer")
        return "its padding value is not the same everywhere" if varies else None
    if reason := why_not_tileable(node):
        return reason
    assert node.space is not None
    if any(index.dim is None for number in node.space.inits for index in node.space.maps[number]):
        return "its result has a dimension that no loop indexes"
    return None


def why_not_here(stage: Stage) -> str | None:
    """Why a fusable op cannot be computed at the loop where it is."""
    if stage.node.name == PAD and any(falls_short(stage.node, tile) for tile in tiles_at(stage, stage.host)):
        return "a tile would be narrower than the padding in front, which stock tiling gets wrong"
    return None


def why_out_of_order(stage: Stage, loops: Sequence[Loop]) -> str | None:
    """Why these loops would change the value of a reduction whose terms must keep their order."""
    space = stage.space
    if space.combiner or not space.reductions:
        return None
    left = {d: space.extents[d] for d in space.reductions}
    for loop in (loop for loop in loops if loop.reduces):
        earlier = [space.axes[d] for d in left if d < loop.dim and left[d] != 1]
        if earlier and left[loop.dim] != 1:
            return (
                f"the order of this reduction's steps matters, and a loop over {space.axes[loop.dim]} "
                f"would change it unless {' and '.join(earlier)} first advanced one at a time"
            )
        left[loop.dim] = min(loop.sizes[loop.dim], left[loop.dim] or loop.sizes[loop.dim])
    return None


def why_not_result(stage: Stage, order: Sequence[Node]) -> str | None:
    """Why a group cannot return a fused stage's tiles as a whole tensor."""
    node, group = stage.node, stage.group
    outermost = group.root.loops[0]
    if stage.host is not outermost or not outermost.parallel:
        return "it is not computed at the group's parallel loop"
    if (
        node.space is None
        or len(node.results) > 1
        or len(node.stages) > 1
        or group.siblings
        or group.merged_into
    ):
        return "only a linalg op with one result, in one group that is not merged with another, can be"
    if not all(result.type.is_static for result in (*node.results, *group.root.node.results)):
        return "its shape is dynamic"
    if not _tiles_partition(stage, outermost):
        return "its tiles overlap, or leave a part of it out"
    outside = [user for user in node.users if list(user.stages) != [group]]
    if is_needed_before(node, outside, group.root.node, order):
        return "one of its other users may run before the group ends"
    return None if outside or node.escapes else "nothing outside the group uses it"


def is_needed_before(node: Node, users: Sequence[Node], end: Node, order: Sequence[Node]) -> bool:
    """Whether one of these users of an op, or a user that no step can see, may run no later than `end`."""
    last = order.index(end)
    is_seen = all(op.name.endswith(".return") for op in node.escapes)
    return not is_seen or any(order.index(user) <= last for user in users)


def _tiles_partition(stage: Stage, loop: Loop) -> bool:
    """Whether the stage's result is cut exactly as the root's is."""
    tile, *others = tiles_at(stage, loop)
    (cuts,) = tiles_at(loop.owner, loop)
    wanted = {(cuts[d], loop.owner.space.extents[d]) for d in loop.sizes}
    found = [(tile[d], stage.space.extents[d]) for d in stage.space.parallel]
    moving = [(extent, size) for extent, size in found if extent != Extent.whole(size)]
    return not others and len(moving) == len(wanted) and set(moving) == wanted
