"""Inlining an elementwise op into the bodies of its consumers."""

from collections.abc import Mapping, Sequence
from functools import partial

from iree.compiler import ir

from ...errors import ScheduleError
from ...frontends.building.sizes import as_index
from ...program import Index, Kind
from ..model import Draft, Node, OpRef
from ..model.inits import is_input_of
from . import building
from .checks import kernels_only, rewritable, space_of
from .replacement import replacement
from .unseen import inline_unseen

LARGEST_BODY = 1024
"""The most scalar ops that inlining may put in one body."""


def inline(draft: Draft, ref: OpRef) -> None:
    node = rewritable(draft, ref)
    space = space_of(node)
    if node.case:
        return inline_unseen(draft, node)
    written = [index.dim for index in space.maps[-1]]
    if (
        node.kind not in (Kind.ELEMENTWISE, Kind.FILL)
        or len(node.results) > 1
        or sorted(written, key=str) != sorted(space.dims, key=str)
    ):
        raise ScheduleError(
            "only an elementwise op with one result can be inlined", op=node, choices=["compute_at"]
        )
    users = [
        user for user in node.users if user.space and not user.consumed and is_input_of(user, node.results[0])
    ]
    if not users and any(user.is_view for user in node.users):
        raise kernels_only(draft, node, "`inline` through a slice, a pad or a reshape")
    if not users:
        raise ScheduleError(
            "`inline` would do nothing: no linalg op has this one as an input",
            op=node,
            choices=["compute_at"],
        )
    for user in users:
        rewritable(draft, OpRef(user.id))
        _inline_into(draft, node, user)
    if not node.consumed:  # other users keep the original
        draft.drop_unused(node)


def _inline_into(draft: Draft, node: Node, user: Node) -> None:
    inner, outer = space_of(node), space_of(user)
    uses = [n for n in range(outer.inputs) if user.operands[n] is node.results[0]]
    size = len({s for v in outer.body for s in v.walk()}) + len(uses) * len(list(inner.body[0].walk()))
    if size > LARGEST_BODY:
        raise ScheduleError(
            f"inlining would make a body of {size} ops, and the limit is {LARGEST_BODY}",
            op=user,
            choices=["compute_at"],
        )
    read = [n for n in range(len(inner.maps)) if inner.reads(n)]
    # For each use, where the inlined op's loops stand in terms of its user's.
    places = {n: {index.value: outer.maps[n][d] for d, index in enumerate(inner.maps[-1])} for n in uses}
    with replacement(draft, node, user) as function:
        theirs, mine = function.operands(user), {n: function.operand(node, n) for n in read}
        kept = [n for n in range(outer.inputs) if n not in uses]
        inputs, maps = [theirs[n] for n in kept], [list(outer.maps[n]) for n in kept]
        for n in uses:
            inputs += mine.values()
            maps += [[building.substituted(index, places[n]) for index in inner.maps[m]] for m in read]
        # Every loop needs an operand that shows its size.
        shown = {index.dim for each in (*maps, *outer.maps[outer.inputs :]) for index in each}
        if hidden := [d for d in outer.dims if d not in shown]:
            extents = building.extents(outer, theirs)
            inputs.append(building.empty([extents[d] for d in hidden], theirs[uses[0]].type.element_type))
            maps.append(list(map(building.dim, hidden)))

        def body(values: Sequence[ir.Value]) -> list[ir.Value]:
            arguments = dict(zip(kept, values)) | dict(zip(outer.inits, values[len(inputs) :]))
            for i, n in enumerate(uses):
                own = dict(zip(read, values[len(kept) + i * len(read) :]))
                operands = [own.get(m) for m in range(len(inner.maps))]
                (arguments[n],) = building.scalars(
                    inner.body, operands, partial(_counter, places[n], len(outer.axes))
                )
            return building.scalars(outer.body, [arguments[n] for n in range(len(outer.maps))])

        results = building.generic(
            inputs, theirs[outer.inputs :], [*maps, *outer.maps[outer.inputs :]], outer.reductions, body
        )
        function.replace(user, results, results[0])


def _counter(place: Mapping[int, Index], dims: int, loop: int) -> ir.Value:
    """The counter of one of the inlined op's loops, from those of its user."""
    return as_index(building.evaluated(place[loop], [building.counter(d) for d in range(dims)]))
