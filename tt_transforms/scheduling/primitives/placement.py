"""Putting a stage at a loop, and checking that all its users can reach it there."""

from collections.abc import Sequence

from ...errors import ScheduleError
from ..model import Draft, Loop, NeedsStockOps, Node, Stage, refresh, tiles_at
from ..model.footprint import infer
from ..model.legality import why_not_fusable, why_not_here
from .loops import innermost, require_few_copies
from .views import index_every_dimension

MOST_TILES = 32
"""How many different tiles of one op a trip may compute."""


def host_of(draft: Draft, ids: Sequence[int]) -> Loop:
    """The innermost of a handle's loops."""
    return innermost(max(map(draft.loop, ids), key=lambda loop: len(loop.path)))


def place(draft: Draft, node: Node, host: Loop) -> Stage:
    if node.root_stage:
        raise ScheduleError(
            f"`compute_at` comes first, and `tile` after it: the op got loops at {node.root_stage.at}",
            op=node,
        )
    if node.definition:
        raise NeedsStockOps([node], "it is also computed in a group of stock ops")
    index_every_dimension(draft, node)
    if reason := why_not_fusable(node) or (node.consumed and f"`{node.consumed[0]}` consumed it"):
        raise ScheduleError(f"this op cannot be computed a tile at a time: {reason}", op=node)
    stage = host.owner.group.add(node, host, draft.at)
    settle(stage)
    return stage


def move(stage: Stage, host: Loop) -> None:
    set_host(stage, host)
    settle(stage)


def set_host(stage: Stage, host: Loop, *, is_new: bool = False) -> None:
    """With `is_new`, the same step has just placed the stage, so it may be at that loop already."""
    if stage.host is host and not is_new:
        raise ScheduleError(f"the op is computed at that loop already, from {stage.at}", op=stage.node)
    if stage.host is None or any(loop.owner is stage for loop in host.path):
        raise ScheduleError("an op cannot be computed at one of its own loops, or inside them", op=stage.node)
    if stage.loops:
        raise ScheduleError("an op is moved before it gets loops of its own", op=stage.node)
    stage.host = host


def settle(stage: Stage) -> None:
    """Check a stage in its new place, and work out the tiles that this changes."""
    group = stage.group
    producers = [group.stages[source] for source in stage.node.sources if source in group.stages]
    for each in (stage, *producers):
        require_around_users(each)
    if producers:
        refresh(group)
    else:
        infer(stage)
    for each in group.stages.values() if producers else [stage]:
        if each.host and (tiles := len(tiles_at(each, each.host))) > MOST_TILES:
            raise ScheduleError(
                f"its users need {tiles} different tiles of this op on every trip; the limit is {MOST_TILES}",
                op=each.node,
                choices=["leave this step out, and `tile` the op in a group of its own"],
            )
    if stage.host and stage.host.owner.host and not has_one_copy(stage.host.owner):
        raise ScheduleError(
            f"{stage.host} may exist several times, once for each user of its op",
            op=stage.node,
            choices=[str(stage.host.owner.host)],
        )
    require_few_copies(stage)
    require_fit(stage)


def require_fit(stage: Stage) -> None:
    if reason := why_not_here(stage):
        raise ScheduleError(
            f"this pad cannot be computed at that loop: {reason}",
            at=stage.at,
            op=stage.node,
            choices=["larger tiles", "an outer loop"],
        )


def has_one_copy(stage: Stage) -> bool:
    while stage.host:
        uses = [
            user for user in stage.users for operand in user.node.operands if operand.source is stage.node
        ]
        if len(uses) > 1:
            return False
        stage = uses[0]
    return True


def require_around_users(stage: Stage) -> None:
    if stage.host is None:
        return
    around = [_loops_around_use(user, stage.node) for user in stage.users]
    if not all(stage.host in loops for loops in around):
        shared = [loop for loop in around[0] if all(loop in loops for loops in around)]
        raise ScheduleError(
            f"an op in the group uses this one outside {stage.host}", op=stage.node, choices=map(str, shared)
        )


def _loops_around_use(user: Stage, producer: Node) -> list[Loop]:
    """An init is needed before the user's own serial loops begin."""
    inits = user.node.operands[user.space.inputs :] if user.node.space else []
    is_init = any(tensor.source is producer for tensor in inits)
    return [*user.enclosing, *(loop for loop in user.loops if loop.parallel or not is_init)]
