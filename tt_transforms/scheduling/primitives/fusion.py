"""Computing one op inside the loops of another."""

from collections.abc import Sequence

from ...errors import ScheduleError
from ...program import Kind
from ..emission import Script, dialect
from ..model import Draft, Group, Loop, Node, OpRef, Space, Stage, Tensor, refresh, tiles_at
from ..model.footprint import infer
from ..model.graph import PAD
from ..model.inits import is_input_of
from ..model.legality import why_not_fusable, why_not_result, why_not_tileable
from .checks import count, needs_payload, space_of
from .loops import innermost, require_few_copies
from .matching import assume_input_pad
from .replacement import identity_map
from .views import copy_instead_of_view, index_every_dimension

MOST_TILES = 32
"""How many different tiles of one op a trip may compute."""


def compute_at(draft: Draft, ref: OpRef, ids: Sequence[int], as_result: bool) -> OpRef:
    node, host = draft.node(ref), _host(draft, ids)
    group = host.owner.group
    if node.case is not host.owner.node.case:
        raise ScheduleError(
            "with no payload, an op can only be fused with its own producer or consumer", op=node
        )
    if stage := group.stages.get(node):
        _move(stage, host)
    elif _comes_along(node, group):
        return ref
    else:
        for each in _chain(draft, node, group):
            placed = [place(draft, copy, host) for copy in copy_instead_of_view(draft, each, group)]
        stage = placed[0]
    stage.is_result = stage.must_be_result = as_result
    return OpRef(stage.node.id, group.id)


def place(draft: Draft, node: Node, host: Loop) -> Stage:
    if node.root_stage:
        raise ScheduleError(
            f"the op has loops of its own from {node.root_stage.at}: `compute_at` comes first, and `tile` after it",
            op=node,
        )
    index_every_dimension(draft, node)
    if reason := why_not_fusable(node) or (node.consumed and f"`{node.consumed[0]}` consumed it"):
        raise ScheduleError(f"this op cannot be computed a tile at a time: {reason}", op=node)
    stage = host.owner.group.add(node, host, draft.at)
    _settle(stage)
    return stage


def bring_padding(draft: Draft, stage: Stage) -> None:
    """Fuse the payload's own pads of a stage's inputs, where the stage is their only user."""
    host = stage.host or innermost(stage.loops[0])
    if stage.node.case and stage.space.reductions and stage.node.kind != Kind.CONTRACTION:
        assume_input_pad(draft, stage.node)
    for pad in stage.node.sources:
        is_own = (
            pad.name == PAD and (pad.original or pad.case) and pad.users == [stage.node] and not pad.escapes
        )
        if (
            is_own
            and not (pad.stages or pad.consumed or why_not_fusable(pad))
            and is_input_of(stage.node, pad.results[0])
        ):
            added = stage.group.add(pad, host, stage.at)
            infer(added)
            is_fed = any(source in stage.group.stages for source in pad.sources)
            if is_fed or not (pad.case or draft.target.can_hold(added)):
                del stage.group.stages[pad], pad.stages[stage.group]


def fuse_into(draft: Draft, ref: OpRef, ids: Sequence[int]) -> OpRef:
    """The consumer takes over the loops, and their old owner is computed at the innermost of them."""
    node, host = draft.node(ref), _host(draft, ids)
    producer, group = host.owner, host.owner.group
    if producer is not group.root or (
        producer.node not in node.sources and not _reads_through_pad(node, producer.node)
    ):
        raise ScheduleError(
            "`fuse_into` needs a loop of an op that this one reads, and that is the last of its group",
            op=node,
            choices=map(str, node.sources),
        )
    if node.stages or group.siblings or group.merged_into:
        raise ScheduleError(
            "`fuse_into` must come before the op is tiled or fused, and before loops are merged", op=node
        )
    index_every_dimension(draft, producer.node)
    if reason := why_not_tileable(node) or why_not_fusable(producer.node):
        raise ScheduleError(f"the two ops cannot share a loop: {reason}", op=node)
    moved = host.path
    dims = {d: _consumers_dim(producer, node, d) for loop in moved for d in loop.sizes}
    stage = group.add(node, None, draft.at)
    stage.loops, producer.loops, producer.host = moved, producer.loops[len(moved) :], host
    for loop in moved:
        loop.owner, loop.sizes = stage, {dims[d]: size for d, size in loop.sizes.items()}
    if moved[0].parallel:
        moved[0].sizes = dict(sorted(moved[0].sizes.items()))
    producer.is_result = True
    for source in node.sources:
        if source not in group.stages and source.case:
            group.add(source, host, draft.at)
    _settle(stage)
    return OpRef(node.id, group.id)


def fuse_siblings(draft: Draft, ids: Sequence[int], other_ids: Sequence[int]) -> tuple[int, ...]:
    if draft.program is None:
        raise needs_payload("fusing sibling loops")
    loops = sorted(
        (_host(draft, ids), _host(draft, other_ids)), key=lambda loop: draft.order.index(loop.owner.node)
    )
    early, late = (loop.owner.group for loop in loops)
    if (
        early is late
        or not all(loop.parallel for loop in loops)
        or early.siblings
        or early.merged_into
        or late.merged_into
    ):
        raise ScheduleError(
            "`fuse_with` needs the parallel loops of two different groups, the earlier one not merged yet"
        )
    grids = [[_grid_size(loop, d) for d in loop.sizes] for loop in loops]
    if (
        grids[0] != grids[1]
        or None in grids[0]
        or not all(r.type.is_static for g in (early, late) for r in g.root.node.results)
    ):
        raise ScheduleError(
            f"sibling loops need static shapes and the same numbers of trips, and these make {grids[0]} and {grids[1]}"
        )
    first, end = early.root.node, draft.order.index(late.root.node)
    if any(draft.order.index(user) <= end for user in first.users) or any(
        not op.name.endswith(".return") for op in first.escapes
    ):
        raise ScheduleError(
            "the result of the earlier loop is needed before the later one ends",
            op=first,
            choices=["compute_at", "fuse_into"],
        )
    late.siblings.append(early)
    early.merged_into = late
    return (loops[1].id,)


def copy_to_local(draft: Draft, ref: OpRef, operand: int, ids: Sequence[int]) -> OpRef:
    node, host = draft.node(ref), _host(draft, ids)
    space, group = space_of(node), host.owner.group
    tensors = [n for n in range(space.inputs) if node.operands[n].type.shape]
    if count(operand, "the operand's number", least=0) not in tensors:
        raise ScheduleError(f"the op has no tensor input {operand}", op=node, choices=map(str, tensors))
    if node not in group.stages or node.case:
        raise (
            needs_payload("`copy_to_local`")
            if node.case
            else ScheduleError(f"the op is not inside {host}", op=node)
        )
    source = node.operands[operand]
    rank = len(source.type.shape)
    axes = tuple(f"d{d}" for d in range(rank))
    copy = draft.new_node(
        "linalg.copy", Kind.ELEMENTWISE, Space(axes, source.type.shape, (identity_map(rank),) * 2, 1, ())
    )
    copy.set_operands([source, Tensor(source.type, is_empty=True)])
    copy.set_results([Tensor(source.type)])
    node.set_operand(operand, copy.results[0])
    draft.insert([copy], before=node)

    def emit(script: Script) -> None:
        script.bind(copy, dialect.copy_operand(script.handle(node), operand))

    draft.rewrites.append((None, emit))
    place(draft, copy, host).is_copy = True
    return OpRef(copy.id, group.id)


def hoist(draft: Draft, ref: OpRef) -> None:
    """Move a stage out of the loops that do not change which tile of it is needed."""
    stage = draft.stage(ref)
    if stage is None or stage.host is None:
        raise ScheduleError("only an op that is computed at a loop can be hoisted", op=draft.node(ref))
    needed = stage.entry[stage.host]
    host = next(loop for loop in stage.enclosing if innermost(loop) is loop and stage.entry[loop] == needed)
    if host is stage.host:
        raise ScheduleError(
            f"`hoist` would do nothing: no loop around {host} needs the same tile on every trip",
            op=stage.node,
        )
    _move(stage, host)


def settle_results(draft: Draft, group: Group) -> None:
    """Decide which stages the group returns. The others stay where they were, for their other users."""
    for stage in group.stages.values():
        if stage.is_result:
            no_support = (
                None
                if draft.target.several_results
                else f"on {draft.target.name} a group has only its root's results"
            )
            reason = no_support or (
                needs_payload("it").reason if stage.node.case else why_not_result(stage, draft.order)
            )
            if reason and stage.must_be_result:
                raise ScheduleError(
                    f"this op cannot be a result of its group: {reason}",
                    at=stage.at,
                    op=stage.node,
                    choices=["result=False, which keeps the original for its other users"],
                )
            stage.is_result = not reason


def _host(draft: Draft, ids: Sequence[int]) -> Loop:
    """The innermost of a handle's loops."""
    return innermost(max(map(draft.loop, ids), key=lambda loop: len(loop.path)))


def _comes_along(node: Node, group: Group) -> bool:
    users = [user for user in node.users if group in user.stages]
    return (
        node.kind == Kind.FILL
        and bool(users)
        and not any(is_input_of(user, node.results[0]) for user in users)
    )


def _chain(draft: Draft, node: Node, group: Group) -> list[Node]:
    """The op, and unless the group reads it directly, every op between the two. Consumers come first."""
    if any(group in user.stages for user in node.users):
        return [node]
    upstream = _reachable(list(group.stages), "sources")
    if node not in upstream:
        raise ScheduleError(
            "nothing inside that loop depends on this op",
            op=node,
            choices=sorted(
                {str(s) for n in group.stages for s in n.sources if s.computes and s not in group.stages}
            ),
        )
    between = (_reachable([node], "users") & upstream) - group.stages.keys()
    return [each for each in reversed(draft.order) if each in between]


def _reachable(start: list[Node], direction: str) -> set[Node]:
    seen = set(start)
    while start:
        fresh = [each for each in getattr(start.pop(), direction) if each not in seen]
        seen.update(fresh)
        start += fresh
    return seen


def _move(stage: Stage, host: Loop) -> None:
    if stage.host is host:
        raise ScheduleError(f"the op is computed at that loop already, from {stage.at}", op=stage.node)
    if stage.host is None or any(loop.owner is stage for loop in host.path):
        raise ScheduleError("an op cannot be computed at one of its own loops, or inside them", op=stage.node)
    if stage.loops:
        raise ScheduleError("an op is moved before it gets loops of its own", op=stage.node)
    stage.host = host
    _settle(stage)


def _settle(stage: Stage) -> None:
    """Check a stage in its new place, and work out the tiles that this changes."""
    group = stage.group
    producers = [group.stages[source] for source in stage.node.sources if source in group.stages]
    for each in (stage, *producers):
        _require_around_users(each)
    if producers:
        refresh(group)
    else:
        infer(stage)
    for each in group.stages.values() if producers else [stage]:
        if each.host and (tiles := len(tiles_at(each, each.host))) > MOST_TILES:
            raise ScheduleError(
                f"its users need {tiles} different tiles of this op on every trip, each computed separately; the limit is {MOST_TILES}",
                op=each.node,
                choices=["end the group here, and start another"],
            )
    if stage.host and stage.host.owner.host and not _has_one_copy(stage.host.owner):
        raise ScheduleError(
            f"{stage.host} may exist several times, once for each user of its op",
            op=stage.node,
            choices=[str(stage.host.owner.host)],
        )
    require_few_copies(stage)


def _has_one_copy(stage: Stage) -> bool:
    while stage.host:
        uses = [
            user for user in stage.users for operand in user.node.operands if operand.source is stage.node
        ]
        if len(uses) > 1:
            return False
        stage = uses[0]
    return True


def _require_around_users(stage: Stage) -> None:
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


def _reads_through_pad(node: Node, producer: Node) -> bool:
    """With no payload, a pad that may be absent stands between any two ops."""
    return node.case is not None and any(producer in source.sources for source in node.sources)


def _consumers_dim(producer: Stage, consumer: Node, dim: int) -> int:
    """The consumer's loop that walks the same dimension of the tensor between them."""
    space, axis = space_of(consumer), producer.space.axes[dim]
    if dim in producer.space.reductions:
        raise ScheduleError(
            f"inside a loop over the reduction {axis}, the result is not finished", op=producer.node
        )
    for number, operand in enumerate(consumer.operands):
        if operand.source is producer.node or consumer.case:
            result = producer.node.results.index(operand) if operand.source is producer.node else 0
            written = [index.dim for index in producer.space.maps[producer.space.inputs + result]]
            walkers = [d for d in space.maps[number][written.index(dim)].dims if d in space.parallel]
            if len(walkers) == 1:
                return walkers[0]
    raise ScheduleError(
        f"this op reduces along {axis}, so it needs more than one trip's tile",
        op=consumer,
        choices=[f"leave {axis} untiled"],
    )


def _grid_size(loop: Loop, dim: int) -> int | None:
    extent = loop.owner.space.extents[dim]
    return None if extent is None else -(-extent // loop.sizes[dim])
