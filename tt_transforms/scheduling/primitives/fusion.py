"""Computing one op inside the loops of another."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from ...errors import ScheduleError
from ...program import Kind
from ..model import Draft, Group, Loop, NeedsStockOps, Node, OpRef, Stage
from ..model.footprint import infer
from ..model.graph import PAD
from ..model.inits import is_input_of
from ..model.legality import is_needed_before, why_not_fusable, why_not_here, why_not_result, why_not_tileable
from .checks import needs_payload, space_of
from .loops import innermost
from .matching import assume_input_pad
from .placement import host_of, move, place, settle
from .views import copy_instead_of_view, index_every_dimension


def compute_at(draft: Draft, ref: OpRef, ids: Sequence[int], as_result: bool) -> OpRef:
    node, host = draft.node(ref), host_of(draft, ids)
    group = host.owner.group
    if node.case is not host.owner.node.case:
        raise ScheduleError(
            "with no payload, an op can only be fused with its own producer or consumer", op=node
        )
    if stage := group.stages.get(node):
        move(stage, host)
    elif _comes_along(node, group):
        return ref
    else:
        for each in _chain(draft, node, group):
            placed = [place(draft, copy, host) for copy in copy_instead_of_view(draft, each, group)]
        stage = placed[0]
    stage.is_result = stage.must_be_result = as_result
    return OpRef(stage.node.id, group.id)


def bring_padding(draft: Draft, stage: Stage) -> None:
    """Fuse the payload's own pads of a stage's inputs, where the stage is their only user."""
    node, group = stage.node, stage.group
    if node.case and node.kind == Kind.CONVOLUTION:
        assume_input_pad(draft, node)
    for pad in (source for source in node.sources if source.name == PAD and (source.original or source.case)):
        is_own = pad.users == [node] and not pad.escapes and is_input_of(node, pad.results[0])
        is_free = not (pad.stages or pad.consumed or any(group in source.stages for source in pad.sources))
        if is_own and is_free and not why_not_fusable(pad):
            added = group.add(pad, stage.host or innermost(stage.loops[0]), stage.at)
            infer(added)
            if why_not_here(added) or not (pad.case or draft.target.can_hold(added)):
                del group.stages[pad], pad.stages[group]


def fuse_into(draft: Draft, ref: OpRef, ids: Sequence[int]) -> OpRef:
    """The consumer takes over the loops, and their old owner is computed at the innermost of them."""
    node, host = draft.node(ref), host_of(draft, ids)
    producer, group = host.owner, host.owner.group
    if producer is not group.root or (
        producer.node not in node.sources and not _reads_through_pad(node, producer.node)
    ):
        raise not_a_consumer(node, group)
    if node.definition:
        raise NeedsStockOps([node], "it is fused into a group of stock ops")
    if node.stages or group.siblings or group.merged_into:
        raise ScheduleError(
            "`fuse_into` must come before the op is tiled or fused, and before loops are merged", op=node
        )
    index_every_dimension(draft, producer.node)
    if reason := why_not_tileable(node) or why_not_fusable(producer.node):
        raise ScheduleError(f"the two ops cannot share a loop: {reason}", op=node)
    stage = take_over_loops(draft, node, host, _walkers)
    for source in node.sources:
        if source not in group.stages and source.case:
            group.add(source, host, draft.at)
    settle(stage)
    return OpRef(node.id, group.id)


def take_over_loops(
    draft: Draft, node: Node, host: Loop, walkers: Callable[[Stage, Node, int], Iterable[list[int]]]
) -> Stage:
    """`walkers` gives, for each read of the producer, the consumer's parallel axes that move along one of
    its.
    """
    producer, moved = host.owner, host.path

    def consumers_dim(dim: int) -> int:
        axis = producer.space.axes[dim]
        if dim in producer.space.reductions:
            reason = f"inside a loop over the reduction {axis}, the result is not finished"
            raise ScheduleError(reason, op=producer.node)
        for found in walkers(producer, node, dim):
            if len(found) == 1:
                return found[0]
        reason = f"this op reduces along {axis}, so it needs more than one trip's tile"
        raise ScheduleError(reason, op=node, choices=[f"leave {axis} untiled"])

    dims = {d: consumers_dim(d) for loop in moved for d in loop.sizes}
    stage = producer.group.add(node, None, draft.at)
    stage.loops, producer.loops, producer.host = moved, producer.loops[len(moved) :], host
    for loop in moved:
        loop.owner, loop.sizes, loop.is_vector = (
            stage,
            {dims[d]: size for d, size in loop.sizes.items()},
            False,
        )
    if moved[0].parallel:
        moved[0].sizes = dict(sorted(moved[0].sizes.items()))
    producer.is_result = True
    return stage


def fuse_siblings(draft: Draft, ids: Sequence[int], other_ids: Sequence[int]) -> tuple[int, ...]:
    if draft.program is None:
        raise needs_payload("fusing sibling loops")
    loops = [host_of(draft, ids), host_of(draft, other_ids)]
    loops.sort(key=lambda loop: draft.order.index(loop.owner.node))
    if generated := [node for loop in loops for node in loop.owner.group.stages if node.definition]:
        raise NeedsStockOps(generated, "`fuse_with` merges only the loops of stock ops")
    early, late = (loop.owner.group for loop in loops)
    if early is late or not all(loop.parallel for loop in loops):
        raise ScheduleError("`fuse_with` needs the parallel loops of two different groups")
    if early.siblings or early.merged_into or late.merged_into:
        raise ScheduleError("merge loops one at a time, each into the last of them in the program")
    grids = [[_grid_size(loop, d) for d in loop.sizes] for loop in loops]
    is_static = all(result.type.is_static for group in (early, late) for result in group.root.node.results)
    if grids[0] != grids[1] or not is_static:
        raise ScheduleError(
            f"sibling loops need static shapes and equal trips, not {grids[0]} and {grids[1]}"
        )
    if is_needed_before(early.root.node, early.root.node.users, late.root.node, draft.order):
        raise ScheduleError(
            "the result of the earlier loop is needed before the later one ends",
            op=early.root.node,
            choices=["compute_at", "fuse_into"],
        )
    late.siblings.append(early)
    early.merged_into = late
    return (loops[1].id,)


def settle_results(draft: Draft, group: Group) -> None:
    """Decide which stages the group returns. The others stay where they were, for their other users."""
    for stage in (stage for stage in group.stages.values() if stage.is_result):
        if not draft.target.several_results:
            reason: str | None = f"on {draft.target.name} a group has only its root's results"
        else:
            reason = needs_payload("that").reason if stage.node.case else why_not_result(stage, draft.order)
        stage.check_result(reason)
        stage.is_result = not reason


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
    upstream = reachable(list(group.stages), lambda each: each.sources)
    if node not in upstream:
        raise not_a_producer(node, group)
    between = (reachable([node], lambda each: each.users) & upstream) - group.stages.keys()
    return [each for each in reversed(draft.order) if each in between]


def not_a_consumer(node: Node, group: Group) -> ScheduleError:
    if node in reachable([group.root.node], lambda each: each.sources):
        reason = "`fuse_into` moves a consumer into its producer's loop, but the loop's op reads this one"
        return ScheduleError(
            reason, op=node, choices=["compute_at, which moves a producer into its consumer's loop"]
        )
    after = reachable([group.root.node], lambda each: each.users) - group.stages.keys()
    if between := [each for each in node.sources if each in after]:
        return ScheduleError(
            f"`fuse_into` moves one op, and {between[0]} is between this one and the loop",
            op=node,
            choices=["fuse the ops between first", "tile this op, and `compute_at` its producers there"],
        )
    reason = "`fuse_into` needs a loop of an op that this one reads, and that is the last of its group"
    return ScheduleError(
        reason, op=node, choices=(str(each) for each in node.sources if each.kind != Kind.FILL)
    )


def not_a_producer(node: Node, group: Group) -> ScheduleError:
    if group.root.node in reachable([node], lambda each: each.sources):
        reason = "`compute_at` moves a producer into its consumer's loop, but this op reads the loop's op"
        return ScheduleError(
            reason, op=node, choices=["fuse_into, which moves a consumer into its producer's loop"]
        )
    if any(op.structured for each in reachable([node], lambda each: each.users) for op in each.escapes):
        return ScheduleError(
            "an op reads this one at indices that its body computes, as a flip does", op=node
        )
    others = {str(s) for n in group.stages for s in n.sources if s.computes and s not in group.stages}
    return ScheduleError("nothing inside that loop depends on this op", op=node, choices=sorted(others))


def reachable(start: list[Node], neighbours: Callable[[Node], list[Node]]) -> set[Node]:
    seen = set(start)
    while start:
        fresh = [each for each in neighbours(start.pop()) if each not in seen]
        seen.update(fresh)
        start += fresh
    return seen


def _reads_through_pad(node: Node, producer: Node) -> bool:
    """With no payload, a pad that may be absent stands between any two ops."""
    return node.case is not None and any(producer in source.sources for source in node.sources)


def _walkers(producer: Stage, consumer: Node, dim: int) -> Iterator[list[int]]:
    space = space_of(consumer)
    for number, operand in enumerate(consumer.operands):
        if operand.source is producer.node or consumer.case:
            result = producer.node.results.index(operand) if operand.source is producer.node else 0
            written = [index.dim for index in producer.space.maps[producer.space.inputs + result]]
            yield [d for d in space.maps[number][written.index(dim)].dims if d in space.parallel]


def _grid_size(loop: Loop, dim: int) -> int | None:
    extent = loop.owner.space.extents[dim]
    return None if extent is None else -(-extent // loop.sizes[dim])
