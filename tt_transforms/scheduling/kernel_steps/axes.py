"""Steps that change an op's axes, their names, or the order of its result in memory."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

from ...errors import ScheduleError
from ...formula.definition import Layout
from ...formula.indices import Var
from ...formula.taps import written_out
from ...formula.traversal import cost, swap
from ..model import Draft, Node, OpRef
from ..primitives.checks import Axis, Sizes, sizes_of
from ..primitives.loops import reorder_op
from .checks import adopted, require_no_loops, require_not_vectorized, require_plain_reduction, variables_of

MOST_WRITTEN_OUT = 4096
"""How many scalar ops `unroll` may make of a reduction."""


def reorder(draft: Draft, ref: OpRef, axes: str | Iterable[Axis]) -> None:
    adopted(draft, ref)
    reorder_op(draft, ref, axes)


def merge(draft: Draft, ref: OpRef, axes: str | Iterable[Axis]) -> str:
    node, definition = adopted(draft, ref)
    require_not_vectorized(draft, node)
    require_plain_reduction(draft, node)
    group = [var for var in variables_of(node, axes) if var.extent != 1]
    if len(group) < 2:
        raise ScheduleError("`merge` would do nothing: it needs two axes that are longer than 1", op=node)
    if len({var in definition.reduced for var in group}) > 1:
        raise ScheduleError("`merge` takes axes that are all reductions, or none", op=node)
    first, *others = group
    require_no_loops(draft, node, others)
    definition, merged = definition.merged(group)
    dim = node.variables.index(first)
    loops = [loop for stage in node.stages.values() for loop in stage.loops if dim in loop.sizes]
    if loops and not all(var.extent.is_constant for var in others):
        require_no_loops(draft, node, [first])
    for loop in loops:
        loop.sizes[dim] *= math.prod(var.size for var in others)
    node.variables = tuple(merged if var is first else var for var in node.variables)
    draft.formulas.define(node, definition)
    return merged.name


def subdivide(draft: Draft, ref: OpRef, sizes: Sizes, tail: str) -> None:
    node, definition = adopted(draft, ref)
    if tail not in ("shift", "mask"):
        raise ScheduleError(f"there is no tail named {tail!r}", choices=["shift", "mask"])
    require_not_vectorized(draft, node)
    require_plain_reduction(draft, node)
    blocks = {node.variables[d]: size for d, size in sizes_of(node, sizes, draft.step[1]).items()}
    require_no_loops(draft, node, blocks)
    parts: dict[Var, list[Var]] = {}
    for var, size in blocks.items():
        if var.extent == 1:
            raise ScheduleError(f"{var.name} has one point, so it cannot be subdivided", op=node)
        definition, *parts[var] = definition.subdivided(var, min(size, var.extent.high), tail)
    draft.formulas.define(node, definition, in_place_of=parts)


def unroll(draft: Draft, ref: OpRef) -> None:
    node, definition = adopted(draft, ref)
    require_plain_reduction(draft, node)
    if not definition.reductions:
        raise ScheduleError("`unroll` would do nothing: the op has no reduction", op=node)
    window = definition.reductions[0]
    if not all(var.extent.is_constant for var in window.over) or cost(window) > MOST_WRITTEN_OUT:
        reason = f"a reduction is written out only if it is static, and makes at most {MOST_WRITTEN_OUT} ops"
        raise ScheduleError(reason, op=node, choices=["unroll a loop by a factor"])
    require_no_loops(draft, node, window.over)
    draft.formulas.define(
        node, replace(definition, value=swap(definition.value, window, written_out(window)))
    )


def store_as(draft: Draft, ref: OpRef, axes: str | Iterable[Axis]) -> None:
    node, definition = adopted(draft, ref)
    given = [var for var in variables_of(node, axes) if var.extent != 1]
    if not definition.is_direct or set(given) != set(definition.axes):
        reason = "`store_as` names each axis of the result once, and comes before `merge` and `subdivide`"
        raise ScheduleError(reason, op=node, choices=[var.name for var in definition.axes])
    moving = [definition.dimension(var) or 0 for var in given]
    if moving == sorted(moving):
        raise ScheduleError("`store_as` would do nothing: the result lies in that order", op=node)
    if obstacle := why_fixed_order(draft, ref):
        raise ScheduleError(f"this result must keep its order: {obstacle}", op=node)
    order = [d for d in range(len(definition.at)) if d not in moving] + moving
    layout, (result,) = Layout(definition.array, [[d] for d in order]), node.results
    readers = {user: draft.formulas.adopt(user) for user in [*node.users, *_indexers(draft, node)]}
    draft.formulas.bind(result, layout.array)
    layout.array.is_reordered, node.order = True, ()
    for each, formula in {node: definition.reordered([*given, *definition.reduced]), **readers}.items():
        draft.formulas.define(each, formula.following({definition.array: layout}))


def why_fixed_order(draft: Draft, ref: OpRef) -> str | None:
    """Why not every reader of the op's result can follow it to another layout."""
    node, formulas = draft.node(ref), draft.formulas
    if len(indexers := _indexers(draft, node)) < len(node.escapes):
        return "the program returns it, or hands it to an op that no step can schedule"
    for user in (*node.users, *indexers):
        if reason := formulas.why_stock(user):
            return f"{user} reads it, and {reason}"
    return None


def _indexers(draft: Draft, node: Node) -> list[Node]:
    """The ops, still as they were written, that read its result from inside their bodies."""
    found = (draft.nodes[op.position] for op in node.escapes if op.position is not None)
    return [each for each in found if each.fact is each.original and not each.consumed]


def name_axes(draft: Draft, ref: OpRef, names: str) -> None:
    """Producers follow: a dimension that one named axis moves along takes that axis's name."""
    node, listed = draft.node(ref), names.replace(",", " ").split() if isinstance(names, str) else []
    formulas = draft.formulas
    if reason := formulas.why_unreadable(node):
        raise ScheduleError(f"this op's axes cannot be named: {reason}", op=node)
    rank = len(node.results[0].type.shape)
    if len(listed) != rank or len(set(listed)) < rank or not all(name.isidentifier() for name in listed):
        raise ScheduleError(f"give {rank} different names, one for each dimension of the result", op=node)
    waiting: dict[Node, dict[int, str]] = {node: dict(enumerate(listed))}
    for each in reversed(draft.order):
        if each in waiting and not (each.consumed or formulas.why_unreadable(each)):
            named = _rename(draft, each, waiting[each])
            for site in formulas.definition(each).loads:
                if source := formulas.tensors[site.array].source:
                    for d, index in enumerate(site.at):
                        found = [var.name for var in index.vars & named]
                        if len(found) == 1 and found[0] not in waiting.setdefault(source, {}).values():
                            waiting[source].setdefault(d, found[0])


def _rename(draft: Draft, node: Node, by_dimension: Mapping[int, str]) -> set[Var]:
    """Give the op's axes these names, and return those axes. Any other that had one of them gets a `_`."""
    definition, variables = draft.formulas.definition(node), draft.formulas.variables(node)
    if node.space and node.space.maps:
        dims = {index.dim: d for d, index in enumerate(node.space.maps[-1])}
    elif node.definition:
        dims = {n: d for n, var in enumerate(variables) if (d := definition.dimension(var)) is not None}
    else:
        dims = {d: d for d in range(len(variables))}
    new = {n: by_dimension[d] for n, d in dims.items() if n is not None and d in by_dimension}
    names = tuple(
        new.get(n) or var.name + "_" * (var.name in new.values()) for n, var in enumerate(variables)
    )
    if node.space:
        node.space = replace(node.space, axes=names)
    node.names = names
    variables = draft.formulas.variables(node)
    for var, name in zip(variables, names):
        var.name = name
    return {variables[n] for n in new}
