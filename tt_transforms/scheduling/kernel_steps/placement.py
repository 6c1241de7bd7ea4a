"""Computing one formula inside the loops of another."""

from collections.abc import Iterator, Sequence

from ...errors import ScheduleError
from ...formula.definition import Definition, with_merged_storage
from ...formula.footprints import Box, Span, box_of, footprints
from ...formula.indices import Var
from ...formula.reuse import scanned
from ...program import Kind
from ..model import Draft, Group, Loop, NeedsStockOps, Node, OpRef, Stage, refresh
from ..primitives.fusion import not_a_consumer, not_a_producer, reachable, take_over_loops
from ..primitives.loops import innermost
from ..primitives.placement import host_of, require_around_users, set_host
from .checks import adopted, formula_of


def compute_at(
    draft: Draft, ref: OpRef, ids: Sequence[int], as_result: bool, store_ids: Sequence[int]
) -> OpRef:
    node, host = draft.node(ref), host_of(draft, ids)
    group = host.owner.group
    if store_ids and (host.parallel or host_of(draft, store_ids) not in host.path[:-1]):
        raise ScheduleError(
            f"`store_at` needs a loop around {host}, which must be serial",
            op=node,
            choices=map(str, host.path[:-1]),
        )
    if stage := group.stages.get(node):
        _move(stage, host, is_new=stage.came_along or stage.slides != bool(store_ids))
    elif node.kind == Kind.FILL and any(group in user.stages for user in node.users):
        return ref
    else:
        for each in _chain(draft, node, group):
            stage = place(draft, each, host)
            stage.came_along, stage.slides = True, bool(store_ids)
    stage = group.stages[node]
    stage.came_along, stage.slides = False, bool(store_ids)
    stage.is_result = stage.must_be_result = as_result
    return OpRef(node.id, group.id)


def place(draft: Draft, node: Node, host: Loop) -> Stage:
    group = host.owner.group
    if node.root_stage:
        reason = f"`compute_at` comes first, and `tile` after it: the op got loops at {node.root_stage.at}"
        raise ScheduleError(reason, op=node)
    _require_generated(draft, node, group)
    array = draft.formulas.adopt(node).array
    if any(
        user.definition and array in user.definition.gathered for user in node.users if group in user.stages
    ):
        raise ScheduleError("an op in the group reads this one at indices that are data", op=node)
    stage = group.add(node, host, draft.at)
    _settle(stage)
    return stage


def fuse_into(draft: Draft, ref: OpRef, ids: Sequence[int]) -> OpRef:
    node, host = draft.node(ref), host_of(draft, ids)
    group = host.owner.group
    if host.owner is not group.root or host.owner.node not in draft.formulas.sources(node):
        raise not_a_consumer(node, group)
    if node.stages:
        raise ScheduleError("`fuse_into` must come before the op is tiled or fused", op=node)
    _require_generated(draft, node, group)
    adopted(draft, ref)
    _settle(take_over_loops(draft, node, host, _walkers))
    return OpRef(node.id, group.id)


def hoist(draft: Draft, ref: OpRef) -> OpRef:
    """Out of the loops that need the same tile on every trip, or for constants, out of the kernel."""
    stage = draft.stage(ref)
    if stage is None or stage.host is None:
        raise ScheduleError("only an op that is computed at a loop can be hoisted", op=draft.node(ref))
    node, group = stage.node, stage.group
    if (
        formula_of(draft, node).is_constant
        and not stage.loops
        and not group.stages.keys() & set(node.sources)
    ):
        del group.stages[node], node.stages[group]
        return OpRef(node.id)
    boxes = Boxes(draft)
    needed = boxes.at(stage, stage.host)
    host = next(loop for loop in map(innermost, stage.enclosing) if boxes.at(stage, loop) == needed)
    if host is stage.host:
        reason = f"`hoist` would do nothing: no loop around {host} needs the same tile on every trip"
        raise ScheduleError(reason, op=node)
    stage.host, stage.slides = host, False
    _settle(stage)
    return ref


def prefetch(draft: Draft, ref: OpRef, ids: Sequence[int]) -> None:
    node, definition = adopted(draft, ref)
    stage = draft.stage(ref)
    if not ids:
        if stage is None:
            raise ScheduleError("`prefetch` with no loop needs an op that is tiled or fused", op=node)
        if definition.reductions and not scanned(definition):
            reason = "`prefetch` with no loop needs an operand that the reduction reads only once"
            raise ScheduleError(reason, op=node, choices=["prefetch(loop)"])
        stage.prefetches_ahead = True
        return
    loop = host_of(draft, ids)
    around = [*stage.enclosing, *stage.loops] if stage else []
    if stage is None or loop not in around:
        raise ScheduleError("`prefetch` needs a loop around the op", op=node, choices=map(str, around))
    stage.prefetches_at = loop


class Boxes:
    """The box of each stage that one trip of a loop needs, as the steps so far leave it."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._boxes: dict[Loop, dict[Stage, Box]] = {}

    def innermost(self, stage: Stage) -> Box:
        """What the stage computes inside all of its loops, but for those of `vectorize`."""
        loops = [loop for loop in stage.loops if not loop.is_vector]
        return self.at(stage, loops[-1] if loops else stage.host)

    def at(self, stage: Stage, loop: Loop | None) -> Box:
        if loop is None:
            return {var: Span.whole(var.extent) for var in stage.node.variables}
        if loop not in self._boxes:
            owner, place = loop.owner, loop.owner.loops.index(loop)
            box = {**self.at(owner, None), **self.at(owner, owner.loops[place - 1] if place else owner.host)}
            for d, size in loop.sizes.items():
                var = owner.node.variables[d]
                if size < box[var].size:
                    box[var] = box[var].part(var, size, shifts=d not in owner.space.reductions)[0]
            written = {each: self._formula(each) for each in hosted_within(loop)}
            layouts = {each.array: found for each in written.values() if (found := with_merged_storage(each))}
            inside = {each.following(layouts): stage for stage, each in written.items()}
            spans = footprints(self._formula(owner).following(layouts), box, list(inside))
            self._boxes[loop] = {owner: box} | {
                inside[each]: box_of(each, own) for each, own in spans.items()
            }
        return self._boxes[loop][stage]

    def _formula(self, stage: Stage) -> Definition:
        return self._draft.formulas.definition(stage.node)


def hosted_within(loop: Loop) -> list[Stage]:
    """The stages at this loop or further in, producers first."""
    return [stage for stage in reversed(loop.owner.group.consumers_first()) if loop in stage.enclosing]


def _chain(draft: Draft, node: Node, group: Group) -> list[Node]:
    """The op, and every op between it and the group that is in no group yet. Consumers come first."""

    def sources(each: Node) -> list[Node]:
        is_open = each in group.stages or not (each.root_stage or each.consumed or each is node)
        return draft.formulas.sources(each) if is_open else []

    upstream = reachable(list(group.stages), sources)
    if node not in upstream:
        raise not_a_producer(node, group)
    between = {node: None}
    for each in sorted(upstream, key=draft.order.index):
        if between.keys() & set(sources(each)):
            between[each] = None
    return [each for each in reversed(between) if each not in group.stages]


def _move(stage: Stage, host: Loop, *, is_new: bool) -> None:
    set_host(stage, host, is_new=is_new)
    _settle(stage)


def _settle(stage: Stage) -> None:
    group = stage.group
    for each in (stage, *(group.stages[source] for source in stage.node.sources if source in group.stages)):
        require_around_users(each)
    refresh(group)


def _require_generated(draft: Draft, node: Node, group: Group) -> None:
    if node.consumed:
        raise ScheduleError(
            f"this op cannot be computed a tile at a time: `{node.consumed[0]}` consumed it", op=node
        )
    if reason := draft.formulas.why_stock(node):
        raise NeedsStockOps([node, *group.stages], f"{node} is in its group, and {reason}")


def _walkers(producer: Stage, consumer: Node, dim: int) -> Iterator[list[int]]:
    made, read = producer.node.definition, consumer.definition
    assert made is not None and read is not None
    var: Var = producer.node.variables[dim]
    if var.extent == 1:  # any axis of one point will do
        yield [d for d, each in enumerate(consumer.variables) if each.extent == 1][:1]
    elif (dimension := made.dimension(var)) is None:
        raise ScheduleError(f"{var.name} is merged or subdivided, so a consumer cannot take its loop over")
    else:
        for site in (site for site in read.loads if site.array is made.array):
            yield [consumer.variables.index(each) for each in read.axes if each in site.at[dimension].vars]
