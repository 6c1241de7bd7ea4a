"""Putting a producer's formula in the place of each load from it."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...errors import ScheduleError
from ...formula.definition import Definition
from ...formula.expr import Array, Expr, Load
from ...formula.support import only_moves_data
from ...formula.traversal import rewrite, walk
from ..model import Draft, Node, OpRef
from ..primitives.checks import kernels_only
from .checks import adopted, require_not_vectorized

LARGEST_FORMULA = 16384
"""The most scalar ops that inlining may put in one formula."""


def inline(draft: Draft, ref: OpRef) -> None:
    """Into every op that reads it, and on through the views that it is read by."""
    node = draft.node(ref)
    between, ends = readers(draft, node)
    if not ends:
        raise ScheduleError(
            "`inline` would do nothing: no op reads this one", op=node, choices=["compute_at"]
        )
    for end in ends:
        inline_into(draft, OpRef(end.id), [OpRef(each.id) for each in (node, *between)], is_strict=False)


def has_generated_readers(draft: Draft, ref: OpRef) -> bool:
    return all(map(draft.generates, readers(draft, draft.node(ref))[1]))


def readers(draft: Draft, node: Node) -> tuple[list[Node], list[Node]]:
    """The views of an op, and the other ops that read it or them."""
    views, ends, waiting = list[Node](), list[Node](), [node]
    while waiting:
        each = waiting.pop()
        indexing = [draft.nodes[op.position] for op in each.escapes if op.position is not None]
        for user in dict.fromkeys(each.users + indexing):
            if not (user.consumed or user in views or user in ends):
                is_passed = is_helper(draft, user) and bool(user.users) and not user.escapes
                (views if is_passed else ends).append(user)
                waiting += [user] * is_passed
    return views, ends


def is_helper(draft: Draft, node: Node) -> bool:
    """Whether it only moves data, and no step has given it a place or another formula."""
    is_untouched = not (node.consumed or node.definition or node.stages)
    return (
        is_untouched
        and bool(node.fact and only_moves_data(node.fact))
        and not draft.formulas.why_unreadable(node)
    )


def inline_into(draft: Draft, ref: OpRef, refs: Sequence[OpRef], is_strict: bool = True) -> None:
    """With `is_strict`, the op must read each of the producers, directly or through the others."""
    node, definition = adopted(draft, ref)
    producers = {_definition(draft, each).array: each for each in map(draft.node, refs)}
    named = set(producers)
    if is_strict and named - set(_needed(draft, definition, producers)):
        # The slices and reshapes between the named ops need no naming.
        views = [view for each in producers.values() for view in readers(draft, each)[0]]
        producers |= {_definition(draft, view).array: view for view in views}
    resolved: dict[Array, Definition] = {}

    def element(part: Expr) -> Expr:
        return (
            resolved[part.array].element(part) if isinstance(part, Load) and part.array in resolved else part
        )

    for array in _needed(draft, definition, producers):
        own = draft.formulas.definition(producers[array])
        resolved[array] = replace(own, value=_checked(rewrite(own.value, element), node))
    if is_strict and (unread := named - resolved.keys()):
        reason = f"`inline` would do nothing: {node} does not load from this op"
        raise ScheduleError(reason, op=producers[min(unread, key=lambda each: producers[each].id)])
    new = replace(definition, value=_checked(rewrite(definition.value, element), node))
    if len(new.reductions) > 1:
        reason = "that would put several reductions in one op"
        raise ScheduleError(reason, op=node, choices=["compute_at", "unroll a short reduction first"])
    if new.reductions and not definition.reductions:
        require_not_vectorized(draft, node)
    node.covers.update(op for array in resolved for op in producers[array].covers)
    draft.formulas.define(node, new)


def _definition(draft: Draft, node: Node) -> Definition:
    if draft.formulas.why_unreadable(node):
        raise kernels_only(draft, node, "inlining this op")
    placed = [
        stage for stage in node.stages.values() if node.definition and (stage.loops or not stage.came_along)
    ]
    if placed:
        raise ScheduleError(
            f"`inline` must come before the op is tiled or fused, which it was at {placed[0].at}", op=node
        )
    definition = draft.formulas.definition(node)
    if not definition.is_direct:
        raise ScheduleError("`inline` must come before the op's axes are merged or subdivided", op=node)
    return definition


def _needed(draft: Draft, consumer: Definition, producers: dict[Array, Node]) -> list[Array]:
    """The arrays that the consumer loads from, directly or through each other, producers first."""
    found: dict[Array, None] = {}

    def visit(arrays: Collection[Array]) -> None:
        for array in arrays:
            if array in producers and array not in found:
                visit({site.array: None for site in draft.formulas.definition(producers[array]).loads})
                found[array] = None

    visit({site.array: None for site in consumer.loads})
    return list(found)


def _checked(value: Expr, node: Node) -> Expr:
    if (size := sum(1 for _ in walk([value]))) > LARGEST_FORMULA:
        reason = f"inlining would make a body of {size} ops, and the limit is {LARGEST_FORMULA}"
        raise ScheduleError(reason, op=node, choices=["compute_at"])
    return value
