"""Steps that compute the same result by another algorithm."""

from collections.abc import Sequence
from dataclasses import replace

from ...errors import ScheduleError
from ...formula.definition import Definition
from ...formula.expr import Array, load, reduce
from ...formula.indices import ceil_div
from ...formula.online import Attention
from ...formula.softmax import Weighting
from ...formula.traversal import swap
from ...formula.winograd import Convolution
from ...formula.winograd import winograd as transformed
from ...program import Kind
from ..model import Draft, Node, OpRef
from ..primitives.checks import Axis, count
from ..primitives.fusion import reachable
from .checks import adopted, require_plain_reduction, variables_of


def split_reduction(draft: Draft, ref: OpRef, axis: Axis, parts: int, interleaved: bool) -> OpRef:
    node, definition = _unplaced(draft, ref)
    (var,), parts = variables_of(node, [axis]), count(parts, "the number of parts", least=2)
    if var not in definition.reduced or not var.extent.is_constant or var.size < parts:
        is_reduced = node.space and node.variables.index(var) in node.space.reductions
        reason = f"needs a static size of at least {parts}" if is_reduced else "is not a reduction"
        others = [each.name for each in definition.reduced if each is not var]
        raise ScheduleError(f"this reduction cannot be split: {var.name} {reason}", op=node, choices=others)
    name = var.name
    definition, outer, inner = definition.subdivided(var, parts if interleaved else ceil_div(var.size, parts))
    part, rest = (inner, outer) if interleaved else (outer, inner)
    part.name, rest.name = "part", name
    total = definition.reductions[0]
    sums = reduce(total.combiner, [each for each in total.over if each is not part], total.args[0])
    partial = Definition.over(f"{definition.array.name} parts", [*definition.axes, part], sums)
    made = draft.formulas.add(
        partial, "linalg.generic", node.kind, before=node, axes=[*node.variables, rest, part]
    )
    combined = reduce(total.combiner, [part], load(partial.array, partial.at))
    draft.formulas.define(node, replace(definition, value=swap(definition.value, total, combined)))
    node.kind = Kind.REDUCTION
    return OpRef(made.id)


def winograd(draft: Draft, ref: OpRef, side: int, panel: int | None) -> tuple[OpRef, ...]:
    node, definition = _unplaced(draft, ref)
    found = Convolution.of(definition)
    if found is None:
        reason = (
            "`winograd` needs a 3x3 convolution of f32 with a stride of 1, over several channels, with no"
            " pad inlined"
        )
        raise ScheduleError(reason, op=node)
    if side not in found.sides:
        raise ScheduleError(
            f"this convolution has no tiles of side {side!r}", op=node, choices=map(str, found.sides)
        )
    width = found.filter.size if panel is None else count(panel, "the panel's width")
    if found.filter.size % width:
        raise ScheduleError(f"panels of {width} do not divide the {found.filter.size} filters", op=node)
    *parts, result = transformed(definition, found, side, width)
    kinds = (Kind.ELEMENTWISE, Kind.ELEMENTWISE, Kind.CONTRACTION)
    made = [draft.formulas.add(part, "winograd", kind, before=node) for part, kind in zip(parts, kinds)]
    node.order = ()
    draft.formulas.define(node, result)
    return tuple(OpRef(each.id) for each in made)


def divide_late(draft: Draft, ref: OpRef) -> None:
    node, definition = _unplaced(draft, ref)
    found = Weighting.of(definition, draft.formulas.lookup)
    if found is None:
        reason = (
            "`divide_late` needs a product, one side of which is divided by a value that all its terms share"
        )
        raise ScheduleError(reason, op=node)
    late = found.divided_late(definition)
    _cover(draft, node, late.sources)
    draft.formulas.define(node, late)


def online_softmax(draft: Draft, ref: OpRef) -> OpRef:
    node, definition = _unplaced(draft, ref)
    found = Attention.of(definition, draft.formulas.lookup)
    if found is None:
        reason = (
            "`online_softmax` needs a product, one side of which is a softmax along the axis that it sums"
        )
        raise ScheduleError(reason, op=node)
    *parts, result = found.online(definition, draft.formulas.lookup)
    # The mask that ends the sum early may be read from further up, so those ops are vouched for too.
    upstream = reachable(
        [node], lambda each: [] if each.root_stage or each.consumed else draft.formulas.sources(each)
    )
    _cover(draft, node, [array for part in (*parts, result) for array in part.sources])
    kinds = (Kind.REDUCTION, Kind.ELEMENTWISE, Kind.REDUCTION, Kind.CONTRACTION)
    made = [draft.formulas.add(part, "online softmax", kind, before=node) for part, kind in zip(parts, kinds)]
    if parts[-1].terms_end is not None:
        made[-1].relies_on = {op for each in upstream for op in each.covers}
    node.order, node.kind = (), Kind.ELEMENTWISE
    draft.formulas.define(node, result)
    return OpRef(made[-1].id)


def _cover(draft: Draft, node: Node, read: Sequence[Array]) -> None:
    """The op takes over the work of the ops between it and the arrays that it is about to read."""
    formulas = draft.formulas
    ends = {formulas.tensors[array].source for array in read if array in formulas.tensors}
    passed = reachable([node], lambda each: [] if each in ends else formulas.sources(each))
    node.covers.update(op for each in passed - ends for op in each.covers)


def _unplaced(draft: Draft, ref: OpRef) -> tuple[Node, Definition]:
    node, definition = adopted(draft, ref)
    require_plain_reduction(draft, node)
    if node.stages:
        at = next(iter(node.stages.values())).at
        reason = f"`{draft.step[1]}` must come before the op is tiled or fused, which it was at {at}"
        raise ScheduleError(reason, op=node)
    return node, definition
