"""Fusing through slices and reshapes, by reading each as a linalg op that copies."""

import itertools
import math

from iree.compiler import ir
from iree.compiler.dialects import util

from ...errors import ScheduleError
from ...program import Index
from ...program.tags import plain
from ..emission import Script, dialect
from ..model import Draft, Group, Node
from ..model.legality import why_not_tileable
from . import building
from .replacement import identity_map, replacement

_CROP = "tt.crop"


def copy_instead_of_view(draft: Draft, node: Node, group: Group) -> list[Node]:
    """The ops to fuse for `node`: itself, or for a view, one copy for each use of it in the group."""
    if not node.is_view:
        return [node]
    uses = [
        (user, n)
        for user in node.users
        if group in user.stages
        for n, each in enumerate(user.operands)
        if each.source is node
    ]
    indices = _source_indices(node)
    return [_copy_for(draft, node, indices, user, number) for user, number in uses]


def index_every_dimension(draft: Draft, node: Node) -> None:
    """Stock fusion needs a loop for each dimension of a result. Give one to those that a reduction kept."""
    space = node.space
    if space is None or node.consumed or why_not_tileable(node):
        return
    added = itertools.count(len(space.axes))
    written = [
        [index if index.dims else building.dim(next(added)) for index in space.maps[n]] for n in space.inits
    ]
    units = tuple(f"unit{d}" for d in range(len(space.axes), next(added)))
    if not units:
        return
    with replacement(draft, node) as function:
        operands, maps = function.operands(node), [*space.maps[: space.inputs], *written]
        inputs, inits = operands[: space.inputs], operands[space.inputs :]
        results = building.generic(
            inputs, inits, maps, space.reductions, lambda values: building.scalars(space.body, values)
        )
        function.replace(node, results, results[0], axes=(*space.axes, *units))


def _copy_for(draft: Draft, view: Node, indices: list[Index], user: Node, number: int) -> Node:
    whole, shape = view.operands[0].type.shape, view.results[0].type.shape
    cropped = [d for d, each in enumerate(indices) if each.dim is not None and whole[d] != shape[each.dim]]
    with replacement(draft) as function:
        source, seen = function.operand(view, 0), function.result(view, 0)
        element, unit = source.type.element_type, building.dim(len(shape))
        inputs, maps = [source], [indices]
        if cropped:
            # The verifier takes a bare loop to span its whole dimension. A unit loop added lifts that.
            inputs.append(building.empty([1], element))
            maps = [
                [Index("+", 0, (each, unit)) if d in cropped else each for d, each in enumerate(indices)],
                [unit],
            ]
        init = building.empty(building.sizes(seen), element)
        (result,) = building.generic(
            inputs, [init], [*maps, identity_map(len(shape))], (), lambda values: values[:1]
        )
        if cropped:
            _restore_outside_loops(draft, view, result.owner.operation)
        (copy,) = function.redirect(user, number, result)
    return copy


def _restore_outside_loops(draft: Draft, view: Node, copy: ir.Operation) -> None:
    """A user that is also kept outside the group gets its slice back: IREE would drop the unit loop."""
    assert view.fact is not None
    mark, slice_ = {_CROP: next(draft.serial)}, view.fact
    copy.attributes[_CROP] = dialect.attribute(mark[_CROP])
    types = [each.type for each in copy.operands]

    def emit(script: Script) -> None:
        name = script.symbol_name("slice")
        with script.function(name, types[:1], types[-1:]) as arguments:
            util.ReturnOp(
                ir.Operation.create(slice_.name, types[-1:], arguments, dict(slice_.attributes)).results
            )
        untiled = ir.ArrayAttr.get(list(map(ir.TypeAttr.get, types)))
        with dialect.each(dialect.match(script.module, attributes=mark, filter_operand_types=untiled)) as op:
            script.call(name, [dialect.operand(op, 0)], [dialect.result(op, 0)], before=op)

    draft.late_steps.append((None, emit))


def _source_indices(view: Node) -> list[Index]:
    """For each dimension of the view's source, its index in terms of the view's own."""
    assert view.fact is not None
    source, shape = view.operands[0].type.shape, view.results[0].type.shape
    attributes = {name: plain(value) for name, value in view.fact.attributes.items()}
    if view.name == "tensor.extract_slice":
        return _slice_indices(
            view, attributes["static_offsets"], attributes["static_sizes"], attributes["static_strides"]
        )
    groups = attributes["reassociation"]
    if view.name == "tensor.expand_shape":
        if any(shape[d] is None for group in groups for d in [d for d in group if shape[d] != 1][1:]):
            raise _refusal(view, "it splits a dimension into dynamic ones")
        return [
            building.linear(
                {d: math.prod(shape[e] or 1 for e in group if e > d) for d in group if shape[d] != 1}
            )
            for group in groups
        ]
    if any(sum(source[d] != 1 for d in group) > 1 for group in groups):
        raise _refusal(view, "it merges dimensions, so a tile of it is not a box of its source")
    kept = {d: number for number, group in enumerate(groups) for d in group if source[d] != 1}
    return [building.linear({kept[d]: 1} if d in kept else {}) for d in range(len(source))]


def _slice_indices(view: Node, offsets: list[int], sizes: list[int], strides: list[int]) -> list[Index]:
    if min(offsets) < 0 or min(strides) < 1:
        raise _refusal(view, "its offsets or strides are dynamic or negative")
    shape, indices, kept = view.results[0].type.shape, [], 0
    for offset, size, stride in zip(offsets, sizes, strides):
        is_dropped = size == 1 and (kept == len(shape) or shape[kept] != 1)
        indices.append(building.linear({} if is_dropped else {kept: stride}, offset))
        kept += not is_dropped
    is_partial = any(index.dim is not None and shape[index.dim] is None for index in indices)
    if is_partial:
        raise _refusal(view, "its size is dynamic")
    return indices


def _refusal(view: Node, reason: str) -> ScheduleError:
    return ScheduleError(
        f"nothing can be fused through this op: {reason}", op=view, choices=["start another group before it"]
    )
