"""Copying an operand, as it lies or in the order that an op's loops read it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...errors import ScheduleError
from ...formula.definition import Definition
from ...formula.expr import Expr, Load, factors, load
from ...formula.indices import Var
from ...formula.traversal import rewrite
from ...program import Kind
from ..model import Draft, Node, OpRef
from ..primitives.checks import Axis, Sizes, count, sizes_of
from ..primitives.placement import host_of
from .axes import subdivide
from .checks import adopted, formula_of, variables_of
from .placement import place


def copy_to_local(
    draft: Draft, ref: OpRef, operand: int, ids: Sequence[int], layout: str | Iterable[Axis] | None
) -> OpRef:
    node, definition = adopted(draft, ref)
    host = host_of(draft, ids) if ids else None
    if host and host.owner.group not in node.stages:
        raise ScheduleError(f"the op is not inside {host}", op=node)
    sites = _sites(draft, node, definition, count(operand, "the operand's number", least=0))
    side = _side(definition, operand) or (sites[0] if len(sites) == 1 else None)
    if layout is None and sites:
        new, copy = _as_it_lies(definition, sites[0])
    elif side is None:
        reason = (
            f"operand {operand} is read in several places, so its copy can have no layout of the op's axes"
        )
        raise ScheduleError(reason, op=node)
    else:
        used = [var for var in (*definition.axes, *definition.reduced) if var in side.vars]
        given = used if layout is None else [var for var in variables_of(node, layout) if var.extent != 1]
        if set(given) != set(used):
            reason = f"the layout must name just the axes that operand {operand} moves with"
            raise ScheduleError(reason, op=node, choices=[" ".join(var.name for var in used)])
        new, copy = definition.copied(side, given, f"operand {operand}")
    made = draft.formulas.add(copy, "copy", Kind.ELEMENTWISE, before=node)
    draft.formulas.define(node, new)
    if host:
        place(draft, made, host).is_copy = True
    return OpRef(made.id, host.owner.group.id if host else None)


def pack(draft: Draft, ref: OpRef, sizes: Sizes) -> None:
    """Subdivide the axes, and copy each input whole with the axes within a tile last."""
    node, _ = adopted(draft, ref)
    if node.stages:
        at = next(iter(node.stages.values())).at
        raise ScheduleError(
            f"`pack` must come before the op is tiled or fused, which it was at {at}", op=node
        )
    tiles = {node.variables[d].name: size for d, size in sizes_of(node, sizes, "pack").items()}
    tiles = {name: size for name, size in tiles.items() if variables_of(node, [name])[0].extent != 1}
    if not tiles:
        raise ScheduleError("`pack` would do nothing: those axes have one point", op=node)
    outer = {var.name for var in node.variables}
    subdivide(draft, ref, tiles, "shift")
    definition = formula_of(draft, node)
    within = [var for var in (*definition.reduced, *definition.axes) if var.name not in outer]
    order = [*(var for var in (*definition.axes, *definition.reduced) if var not in within), *within]
    node.order = ()
    draft.formulas.define(node, definition.reordered(order))
    for number in range(len(node.inputs)):
        side = _side(formula_of(draft, node), number)
        if side and not side.vars.isdisjoint(within):
            copy_to_local(draft, ref, number, (), [var.name for var in order if var in side.vars])


def _side(definition: Definition, operand: int) -> Expr | None:
    """One side of a product, with whatever has been inlined into it."""
    pair = factors(definition.reductions[0]) if definition.reductions else None
    return pair[operand] if pair and operand < 2 and pair[operand].vars else None


def _sites(draft: Draft, node: Node, definition: Definition, operand: int) -> list[Load]:
    """The loads from an input that the op still has as it was."""
    arrays = [draft.formulas.array(tensor) for tensor in node.inputs]
    sites = [[site for site in definition.loads if site.array is array and array.shape] for array in arrays]
    if operand < len(sites) and sites[operand]:
        return sites[operand]
    if _side(definition, operand) is None:
        legal = [n for n in range(max(len(sites), 2)) if _side(definition, n) or any(sites[n : n + 1])]
        raise ScheduleError(f"the op has no tensor input {operand}", op=node, choices=map(str, legal))
    return []


def _as_it_lies(definition: Definition, site: Load) -> tuple[Definition, Definition]:
    axes = [Var(f"d{d}", size) for d, size in enumerate(site.array.shape)]
    copy = Definition.over(
        f"{definition.array.name} copy", axes, load(site.array, [var.index for var in axes])
    )

    def follow(part: Expr) -> Expr:
        return load(copy.array, part.at) if isinstance(part, Load) and part.array is site.array else part

    return replace(definition, value=rewrite(definition.value, follow)), copy
