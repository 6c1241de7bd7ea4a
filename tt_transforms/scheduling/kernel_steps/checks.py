"""Making an op a formula, and refusing the steps that come too late for one."""

from collections.abc import Iterable, Sequence

from ...errors import ScheduleError
from ...formula.definition import Definition
from ...formula.indices import Var
from ..model import Draft, Node, OpRef
from ..primitives.checks import Axis, dims_of, kernels_only


def ask_for_kernels(draft: Draft, refs: Sequence[OpRef]) -> None:
    for node in map(draft.node, refs):
        if reason := draft.formulas.why_stock(node):
            raise ScheduleError(f"no kernel can be generated for this op: {reason}", op=node)
        draft.formulas.asked.add(node)


def adopted(draft: Draft, ref: OpRef) -> tuple[Node, Definition]:
    """The op, and its formula with the axes in the order of its loops."""
    node = draft.node(ref)
    if draft.program is None or draft.formulas.why_stock(node):
        raise kernels_only(draft, node, f"`{draft.step[1]}`")
    draft.formulas.adopt(node)
    return node, formula_of(draft, node)


def formula_of(draft: Draft, node: Node) -> Definition:
    if reason := draft.formulas.why_unreadable(node):
        raise ScheduleError(f"this op has no formula: {reason}", op=node)
    definition, variables = draft.formulas.definition(node), draft.formulas.variables(node)
    return definition.reordered([variables[d] for d in node.order]) if node.order else definition


def variables_of(node: Node, axes: str | Iterable[Axis]) -> list[Var]:
    return [node.variables[d] for d in dims_of(node, axes)]


def require_no_loops(draft: Draft, node: Node, axes: Iterable[Var]) -> None:
    """The step would take these axes away from the loops that run over them."""
    dims = {node.variables.index(var) for var in axes}
    for stage in node.stages.values():
        hosts = {each.host for each in stage.group.stages.values()}
        for loop in stage.loops:
            if dims & loop.sizes.keys() and (not loop.is_vector or loop in hosts):
                raise ScheduleError(f"`{draft.step[1]}` must come before {loop} is made", op=node)


def require_plain_reduction(draft: Draft, node: Node) -> None:
    if node.definition and node.definition.is_running:
        raise ScheduleError(f"`{draft.step[1]}` cannot change a running op of `online_softmax`", op=node)


def require_not_vectorized(draft: Draft, node: Node) -> None:
    if any(stage.vectorized for stage in node.stages.values()):
        raise ScheduleError(f"`{draft.step[1]}` must come before `vectorize`", op=node)
