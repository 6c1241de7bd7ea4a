"""The whole script: the prologue, the rewrites, each group's nest, and the target's finish."""

from iree.compiler import ir
from iree.compiler.dialects import transform

from ... import frontends
from ...frontends.building import dialect
from ...program.contexts import new_context
from ..model import Draft, Group
from ..model.draft import Emit
from ..model.layouts import Case
from .loops import measure_loops, reshape_loops
from .nests import GLUE, RESOLVE_SIZES, Nest
from .queries import find_cases
from .script import Script

FORMAT = 1
"""The version of the script's conventions, which stands on its module as `tt.format`."""
_CLEAN_UP = ("canonicalization", "scf.for_loop_canonicalization", "tensor.fold_tensor_empty", RESOLVE_SIZES)


def write_script(draft: Draft, *, finish: bool, seal: bool = False) -> str:
    program = draft.program
    with program.module.context if program else new_context(), ir.Location.unknown():
        module = dialect.script_module()
        module.operation.attributes["tt.format"] = dialect.attribute(FORMAT)
        with (
            ir.InsertionPoint(module.body),
            dialect.definition(dialect.ENTRY, "consumed", results=0) as payload,
        ):
            symbols = ir.InsertionPoint(ir.InsertionPoint.current.block.owner)
            if program:
                payload = frontends.normalise(payload, frontends.attribute_tags(program))
            script = Script(program, payload, symbols)
            _emit(script, draft, finish)
            for run in script.passes:
                script.module = run(script)
            if program and seal:
                draft.target.correct(script, program)
            if draft.groups and finish:
                draft.target.finish(script, seal=seal)
            transform.YieldOp()
        return str(module)


def _emit(script: Script, draft: Draft, finish: bool) -> None:
    # Every match is made before anything is rewritten: rewrites copy and drop tags.
    cases = {case: ops for query in draft.queries for case, ops in find_cases(script, query).items()}
    for case, ops in cases.items():
        with dialect.each(ops) as op:
            script.bind(case.node, op)
            _emit_case(script, draft, case, finish)
    if draft.program:
        _emit_case(script, draft, None, finish)
    if draft.groups or draft.rewrites:
        dialect.create("apply_dce", [script.module])


def _emit_case(script: Script, draft: Draft, case: Case | None, finish: bool) -> None:
    for emit in (emit for scope, emit in draft.rewrites if scope is case):
        emit(script)
    nodes = [node for node in draft.order if node.case is case and not node.consumed]
    for node in nodes:
        for name, value in node.annotations.items():
            dialect.annotate(script.handle(node), name, value)
    groups = [stage.group for node in draft.order if node.case is case and (stage := node.root_stage)]
    if groups and draft.rewrites and not case:
        dialect.create("apply_dce", [script.module])
    # Later groups go first, while the ops that they fuse still stand outside every loop.
    groups.reverse()
    late = [emit for scope, emit in draft.late_steps if scope is case]
    # Stock fusion takes time in proportion to the whole function, so groups leave it as early as they can.
    is_apart = (
        finish and draft.target.outlines_groups and draft.checked and not any(g.siblings for g in groups)
    )
    for batch in ([group] for group in groups) if is_apart else [groups]:
        _emit_groups(script, draft, batch, [] if is_apart else late, finish)
    for emit in late if is_apart else ():
        emit(script)
    if groups:
        _fold_glue(script.module)


def _emit_groups(script: Script, draft: Draft, groups: list[Group], late: list[Emit], finish: bool) -> None:
    nests = {group: Nest(script, draft, group, finish) for group in groups}
    for group, nest in nests.items():
        measure_loops(script, group)
        nest.build()
    for emit in late:
        emit(script)
    whole = [group for group in groups if not (group.root.loops[0].consumed and group.root.loops[0].parallel)]
    for group in whole:
        if finish:
            draft.target.simplify_group(script, group, nests[group].top)
        reshape_loops(script, group)
    for group in (group for group in whole if not group.merged_into):
        loop, results = _merge_siblings(nests, group)
        _fold_glue(loop)
        # Patterns apply inside the loop only, so that its handle and attributes last.
        dialect.apply_patterns(loop, *_CLEAN_UP, *(draft.target.patterns if finish else ()), cse=True)
        _annotate(loop, group)
        if finish:
            draft.target.finish_group(script, group, loop, results)


def _fold_glue(scope: ir.Value) -> None:
    """As a generic op that does nothing, glue folds away."""
    dialect.generalize(dialect.match(scope, attributes={GLUE: None}))


def _merge_siblings(nests: dict[Group, Nest], group: Group) -> tuple[ir.Value, int]:
    loop = nests[group].top
    for sibling in group.siblings:
        loop = dialect.create("loop.fuse_sibling", [nests[sibling].top, loop], [dialect.op_type()]).result
    return loop, sum(nests[each].results for each in (group, *group.siblings))


def _annotate(loop: ir.Value, group: Group) -> None:
    annotations = {
        "tt.step": group.step,
        **({"tt.line": group.at.line} if group.at and not group.root.node.case else {}),
    }
    outermost = group.root.loops[0]
    for name, value in (annotations | (outermost.annotations if outermost.parallel else {})).items():
        dialect.annotate(loop, name, value)
