"""Making loops, and changing those that a schedule has made."""

import math
from collections.abc import Iterable, Sequence

from ...errors import ScheduleError
from ..model import Draft, Group, Loop, Node, OpRef, Stage, bounds, refresh
from ..model.legality import why_not_tileable, why_out_of_order
from .checks import Axis, Sizes, count, dims_of, kernels_only, sizes_of, space_of
from .padding import pad_to

TAILS = ("mask", "peel", "pad", "shift")
MOST_COPIES = 1024
"""How many copies of an op's body unrolling and peeling may make."""
DEEPEST_NEST = 64


def tile(draft: Draft, ref: OpRef, sizes: Sizes, parallel: bool, tail: str) -> tuple[int, ...]:
    node = draft.node(ref)
    if tail not in TAILS:
        raise ScheduleError(f"there is no tail named {tail!r}", choices=TAILS)
    steps = sizes_of(node, sizes, draft.step[1], batch=int(parallel))
    if tail == "shift" and not node.definition:
        raise kernels_only(draft, node, 'tail="shift"')
    if tail == "pad" and not node.definition:
        pad_to(draft, ref, steps)
    stage = open_stage(draft, ref)
    _require_progress(stage, steps)
    made = [add_loop(draft, stage, {dim: size}) for dim, size in steps.items()]
    for loop in made:
        loop.peeled = tail == "peel" and not node.definition
    require_order(stage)
    require_few_copies(stage)
    ids = tuple(loop.id for loop in made)
    return parallelize(draft, ids) if parallel else ids


def open_stage(draft: Draft, ref: OpRef) -> Stage:
    """The stage that new loops go to. An op that is in no group yet becomes the root of a new one."""
    node, stage = draft.node(ref), draft.stage(ref)
    if reason := why_not_tileable(node):
        raise ScheduleError(f"this op cannot be tiled: {reason}", op=node)
    if stage is None:
        draft.groups.append(Group(len(draft.groups), draft.step[0], draft.at))
        return draft.groups[-1].add(node, None, draft.at)
    if stage.vectorized:
        raise ScheduleError(f"the op is vectorized, so it has no loops left for `{draft.step[1]}`", op=node)
    return stage


def add_loop(draft: Draft, stage: Stage, sizes: dict[int, int]) -> Loop:
    loop = Loop(len(draft.loops), stage, sizes)
    draft.loops.append(loop)
    stage.loops.append(loop)
    if len(loop.path) > DEEPEST_NEST:
        raise ScheduleError(f"loops may nest {DEEPEST_NEST} deep, and no deeper", op=stage.node)
    return loop


def parallelize(draft: Draft, ids: Sequence[int]) -> tuple[int, ...]:
    loops = [draft.loop(number) for number in ids]
    first, stage = loops[0], loops[0].owner
    space = stage.space
    if first.parallel:
        raise ScheduleError("the loop is parallel already", op=stage.node)
    if reducing := [axis for loop in loops if loop.reduces for axis in loop.axes]:
        raise ScheduleError(
            f"{reducing[0]} is a reduction, so its trips cannot run in parallel; see `split_reduction`",
            op=stage.node,
            choices=[space.axes[d] for d in space.parallel],
        )
    if loops[-1].path != loops:
        outermost = loops[-1].path[0]
        raise ScheduleError(
            f"only a group's outermost loops can be parallel, and these are inside {outermost}", op=stage.node
        )
    if any(loop.peeled or loop.unroll != 1 or loop.coalesced for loop in loops):
        raise ScheduleError(
            "a parallel loop cannot be peeled, unrolled or coalesced",
            op=stage.node,
            choices=["tail='mask'", "tail='pad'"],
        )
    _require_no_guests(loops[:-1], "merged into one parallel loop")
    merged = loops[-1]
    merged.sizes, merged.parallel = dict(sorted(size for loop in loops for size in loop.sizes.items())), True
    for loop in loops[:-1]:
        stage.loops.remove(loop)
        draft.consume(loop)
    refresh(stage.group)
    return (merged.id,)


def reorder_op(draft: Draft, ref: OpRef, axes: str | Iterable[Axis]) -> None:
    node = draft.node(ref)
    space, stage = space_of(node), draft.stage(ref)
    if stage and stage.vectorized:
        raise ScheduleError("the op is vectorized, so it has no loops left for `reorder`", op=node)
    before = list(node.order or default_order(node))
    after = _permuted(before, dims_of(node, axes), node)
    if not space.combiner and [d for d in after if d in space.reductions] != list(space.reductions):
        raise ScheduleError(
            "the order of this reduction's steps matters, so its axes must keep theirs", op=node
        )
    node.order, node.reordered_at = tuple(after), draft.at


def default_order(node: Node) -> Sequence[int]:
    """A formula's loops follow its result through memory."""
    if not node.definition:
        return space_of(node).dims
    own = (*node.definition.axes, *node.definition.reduced)
    return sorted(space_of(node).dims, key=lambda d: own.index(v) if (v := node.variables[d]) in own else -1)


def require_orders_used(draft: Draft) -> None:
    for node in draft.order:
        if node.order and not (node.stages or node.definition):
            reason = "`reorder` would do nothing: no later step gives this op loops"
            raise ScheduleError(reason, at=node.reordered_at, op=node, choices=["tile", "vectorize"])


def reorder_loops(draft: Draft, ids: Sequence[int], axes: str | Iterable[Axis]) -> None:
    loops = _serial(draft, ids)
    stage, by_dim = loops[0].owner, {loop.dim: loop for loop in loops}
    dims = dims_of(stage.node, axes)
    if missing := [stage.space.axes[d] for d in dims if d not in by_dim]:
        raise ScheduleError(
            f"none of these loops is over {missing[0]}", choices=[loop.axes[0] for loop in loops]
        )
    _require_no_guests(loops, "reordered")
    _require_not_coalesced(loops)
    old = [loop for loop in stage.loops if loop in loops]
    new = iter(by_dim[d] for d in _permuted([loop.dim for loop in old], dims, stage.node))
    stage.loops = [next(new) if loop in loops else loop for loop in stage.loops]
    require_order(stage)
    refresh(stage.group)


def peel(draft: Draft, ids: Sequence[int]) -> None:
    loops = _serial(draft, ids)
    _require_not_coalesced(loops)
    ragged = [
        each for each in loops if not bounds(each.owner, each)[each.dim].divides_by(each.sizes[each.dim])
    ]
    if all(loop.peeled for loop in ragged):
        raise ScheduleError(
            "`peel` would do nothing: every trip is a whole one already", op=loops[0].owner.node
        )
    for loop in ragged:
        loop.peeled = True
    require_few_copies(loops[0].owner)


def unroll(draft: Draft, ids: Sequence[int], factor: int | None) -> None:
    loops = _serial(draft, ids)
    _require_not_coalesced(loops)
    for loop in loops if factor is None else loops[-1:]:
        if loop.unroll != 1:
            raise ScheduleError(f"{loop} is unrolled already")
        if factor is None and trips(loop) is None and draft.program:
            raise ScheduleError(f"{loop} has no fixed number of trips: give `unroll` a factor")
        loop.unroll = None if factor is None else count(factor, "the factor", least=2)
    require_few_copies(loops[0].owner)


def unroll_and_jam(draft: Draft, ids: Sequence[int], factor: int) -> None:
    """Each trip covers `factor` of the old ones, which a new innermost loop steps through, unrolled."""
    loop, *others = _serial(draft, ids)
    stage = loop.owner
    if others:
        raise ScheduleError(
            "`unroll_and_jam` takes one loop",
            choices=[f"loops[{each.axes[0]!r}]" for each in (loop, *others)],
        )
    inner = stage.loops[stage.loops.index(loop) + 1 :]
    if not inner or any(each.dim == loop.dim for each in inner) or stage.vectorized:
        raise ScheduleError(
            f"jamming needs loops inside {loop}, none over the same axis, and must come before `vectorize`",
            choices=["unroll"],
        )
    _require_not_coalesced([loop])
    jammed = add_loop(draft, stage, dict(loop.sizes))
    jammed.unroll = None
    loop.sizes[loop.dim] = count(
        loop.sizes[loop.dim] * count(factor, "the factor", least=2), "the jammed size"
    )
    loop.peeled = True
    require_order(stage)
    refresh(stage.group)
    require_few_copies(stage)


def coalesce(draft: Draft, ids: Sequence[int]) -> tuple[int, ...]:
    loops = _serial(draft, ids)
    stage = loops[0].owner
    places = sorted(stage.loops.index(loop) for loop in loops)
    loops = stage.loops[places[0] : places[-1] + 1]
    if len(places) < 2 or len(loops) > len(places) or len({loop.reduces for loop in loops}) > 1:
        raise ScheduleError(
            "`coalesce` needs two or more adjacent loops, all reductions or none", op=stage.node
        )
    if any(loop.peeled or loop.unroll != 1 for loop in loops):
        raise ScheduleError("loops that are peeled or unrolled cannot be coalesced", op=stage.node)
    _require_no_guests(loops, "coalesced")
    for loop in loops[1:]:
        loop.coalesced = True
        draft.consume(loop)
    return (loops[0].id,)


def trips(loop: Loop) -> int | None:
    """The most trips that a serial loop makes."""
    size = bounds(loop.owner, loop)[loop.dim].size
    return None if size is None else -(-size // loop.sizes[loop.dim])


def innermost(loop: Loop) -> Loop:
    """The last of the loops that are coalesced into this one."""
    loops = loop.owner.loops
    following = loops[loops.index(loop) + 1 :]
    return innermost(following[0]) if following and following[0].coalesced else loop


def body_copies(loops: Iterable[Loop]) -> int:
    """How many times unrolling and peeling repeat what is inside these loops."""

    def copies(loop: Loop) -> int:
        if loop.parallel or (loop.unroll == 1 and not loop.peeled):
            return 1
        extent, step = bounds(loop.owner, loop)[loop.dim], loop.sizes[loop.dim]
        unrolled = loop.unroll or trips(loop) or 1
        has_rest = loop.unroll != 1 and not (extent.exact and (trips(loop) or 1) % unrolled == 0)
        return unrolled + has_rest + (loop.peeled and not extent.divides_by(step))

    return math.prod(map(copies, loops))


def require_few_copies(stage: Stage) -> None:
    if (copies := body_copies([*stage.enclosing, *stage.loops])) > MOST_COPIES:
        raise ScheduleError(
            f"unrolling and peeling would make {copies} copies of the op, and the limit is {MOST_COPIES}",
            at=stage.at if stage.vectorized else None,
            op=stage.node,
            choices=["unroll by a factor", "tile first, and unroll the inner loop"],
        )


def require_order(stage: Stage) -> None:
    if reason := why_out_of_order(stage, stage.loops):
        raise ScheduleError(reason, op=stage.node)


def _require_progress(stage: Stage, steps: dict[int, int]) -> None:
    """A tile may be larger than the payload, but not than the tile that it is cut from."""
    outer = {dim: size for loop in stage.loops for dim, size in loop.sizes.items()}
    if all(dim in outer and size >= outer[dim] for dim, size in steps.items()):
        now = ", ".join(f"{stage.space.axes[dim]} is {outer[dim]}" for dim in steps)
        raise ScheduleError(f"these sizes would do nothing: {now} already", op=stage.node)


def _serial(draft: Draft, ids: Sequence[int]) -> list[Loop]:
    loops = [draft.loop(number) for number in ids]
    if loops[0].parallel:
        raise ScheduleError(f"`{draft.step[1]}` needs a serial loop, and {loops[0]} is parallel")
    if len({loop.owner for loop in loops}) > 1:
        raise ScheduleError("these loops now belong to different ops: take them one at a time")
    return loops


def _require_not_coalesced(loops: Sequence[Loop]) -> None:
    if merged := [loop for loop in loops if innermost(loop) is not loop]:
        raise ScheduleError(
            f"{merged[0]} is coalesced with others, so it can only be computed at or annotated"
        )


def _require_no_guests(loops: Sequence[Loop], verb: str) -> None:
    for stage in loops[0].owner.group.stages.values() if loops else ():
        if stage.host in loops:
            raise ScheduleError(
                f"loops are {verb} before anything is computed at them, as this op was at {stage.at}",
                op=stage.node,
            )


def _permuted(order: list[int], chosen: list[int], op: object) -> list[int]:
    """The chosen items in their new order, in the places that they held."""
    moved = iter(chosen)
    after = [next(moved) if item in chosen else item for item in order]
    if after == order:
        raise ScheduleError("`reorder` would do nothing: the loops are in that order", op=op)
    return after
