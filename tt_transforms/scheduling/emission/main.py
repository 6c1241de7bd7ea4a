"""The whole script: the prologue, the rewrites, each group's nest, and the target's finish."""

from functools import partial

from iree.compiler import ir
from iree.compiler.dialects import transform

from ... import frontends
from ...frontends.building import dialect
from ...program import Type
from ...program.contexts import new_context
from ..model import Draft, Group
from ..model.draft import Emit
from ..model.layouts import Case
from .listing import Listing, name_of
from .loops import measure_loops, reshape_loops
from .nests import GLUE, RESOLVE_SIZES, Nest
from .queries import find_cases
from .script import Script
from .upstream import refusing_iree

FORMAT = 1
"""The version of the script's conventions, which stands on its module as `tt.format`."""
STEPS = "tt.steps"
"""A generated kernel shows no loops. So plain IR that has one lists the schedule's steps on its module."""
_CLEAN_UP = ("canonicalization", "scf.for_loop_canonicalization", "tensor.fold_tensor_empty", RESOLVE_SIZES)

Scoped = tuple[Case | None, Emit]


def write_script(draft: Draft, *, finish: bool, seal: bool = False, upstream: bool = False) -> str:
    """With `upstream`, the script has none of IREE's ops, and so only tidies the payload a little."""
    program, listing = draft.program, Listing(draft.history)
    with program.module.context if program else new_context(), ir.Location.unknown():
        module = dialect.script_module()
        module.operation.attributes["tt.format"] = dialect.attribute(FORMAT)
        with (
            ir.InsertionPoint(module.body),
            dialect.definition(dialect.ENTRY, "consumed", results=0) as payload,
        ):
            main = ir.InsertionPoint.current.block.owner
            if program and not upstream:
                listing.name(payload, "payload")
                payload = frontends.normalise(payload, frontends.attribute_tags(program))
                listing.purposes["normalise"] = "Tidies what frontends produce, as was done before tracing."
                main.move_before(module.body.operations[0])
            elif program:
                dialect.apply_patterns(payload, "canonicalization")
                dialect.create("apply_cse", [payload])
            symbols = ir.InsertionPoint(module.body)
            script = Script(program, listing.name(payload, "module"), symbols, listing, upstream=upstream)
            script.is_sealed = seal
            if seal:
                draft.target.admit(script, program)
            _emit(script, draft, finish)
            if not finish and any(node.definition for node in draft.nodes) and (steps := listing.own_steps()):
                dialect.annotate(script.module, STEPS, steps)
            if seal and draft.checked:
                untouched = (
                    n for n in draft.order if not (n.consumed or n.stages or n.annotations or n.packing)
                )
                draft.target.take_over(script, [node.original for node in untouched if node.original])
            if script.passes or (draft.groups and finish) or seal:
                listing.comment(f"What follows the steps on the target {draft.target.name}.")
                purpose = "Readies the scheduled program for the rest of the compiler."
                script.aside("finish", purpose, lambda m: _finish(script, m, draft, finish, seal), payload)
            for op, handle in script.write_guards().items():
                listing.name(handle, name_of(draft.nodes[op.position or 0]))
            transform.YieldOp()
        if payload == main.body.arguments[0] and payload not in script.ended:
            main.arg_attrs = dialect.attribute([{"transform.readonly": None}])
        return listing.text(module, main.operation, upstream=upstream)


def _finish(script: Script, module: ir.Value, draft: Draft, finish: bool, seal: bool) -> None:
    script.module = module
    for run in script.passes:
        script.module = run(script)
    if seal:
        draft.target.correct(script, draft.program)
    if draft.groups and finish:
        draft.target.finish(script, seal=seal)
    if seal:
        draft.target.protect(script, draft.program)


def _emit(script: Script, draft: Draft, finish: bool) -> None:
    # Every match is made before anything is rewritten: rewrites copy and drop tags.
    cases: dict[Case, ir.Value] = {}
    for query in draft.queries:
        script.listing.comment(*script.listing.makers(query))
        cases |= find_cases(script, query)
    for case, ops in cases.items():
        if len(cases) > 1:
            script.listing.comment(f"For {case}:")
        with dialect.each(ops) as op:
            script.bind(case.node, op)
            _emit_case(script, draft, case, finish)
    if draft.program:
        _emit_case(script, draft, None, finish)
    if draft.groups or draft.rewrites:
        dialect.create("apply_dce", [script.module])


def _emit_case(script: Script, draft: Draft, case: Case | None, finish: bool) -> None:
    _emit_steps(script, [each for each in draft.rewrites if each[0] is case])
    nodes = [node for node in draft.order if node.case is case and not node.consumed]
    for node in nodes:
        for name, value in node.annotations.items():
            dialect.annotate(script.handle(node), name, value)
        if script.is_sealed and not (node.stages or node.definition):
            draft.target.leave(script, node)
    groups = [stage.group for node in draft.order if node.case is case and (stage := node.root_stage)]
    if groups and draft.rewrites and not case:
        dialect.create("apply_dce", [script.module])
    # Later groups go first, while the ops that they fuse still stand outside every loop.
    groups.reverse()
    late = [each for each in draft.late_steps if each[0] is case]
    # Stock fusion takes time in proportion to the whole function, so groups leave it as early as they can.
    is_apart = (
        finish and draft.target.outlines_groups and draft.checked and not any(g.siblings for g in groups)
    )
    for batch in ([group] for group in groups) if is_apart else [groups]:
        _emit_groups(script, draft, batch, [] if is_apart else late, finish)
    _emit_steps(script, late if is_apart else [])
    if groups:
        _fold_glue(script, script.module)


def _emit_steps(script: Script, steps: list[Scoped]) -> None:
    for step in steps:
        makers = script.listing.makers(step)
        script.listing.comment(*makers)
        with refusing_iree(script, *makers):
            step[1](script)


def _emit_groups(script: Script, draft: Draft, groups: list[Group], late: list[Scoped], finish: bool) -> None:
    nests = {group: Nest(script, draft, group, finish) for group in groups}
    for group, nest in nests.items():
        measure_loops(script, group)
        nest.build()
    _emit_steps(script, late)
    patterns = (*_CLEAN_UP, *(draft.target.patterns if finish else ()))
    whole = [group for group in groups if not (group.root.loops[0].consumed and group.root.loops[0].parallel)]
    for group in whole:
        if finish:
            draft.target.simplify_group(script, group, nests[group].top)
        reshape_loops(script, group)
    for group in (group for group in whole if not group.merged_into):
        loop, results = _merge_siblings(script, nests, group)
        script.listing.comment("The nest is whole.")
        script.aside("tidy", "Folds what tiling left in a loop.", partial(_tidy, script, patterns), loop)
        _annotate(loop, group)
        if finish:
            draft.target.finish_group(script, group, loop, results)


def _tidy(script: Script, patterns: tuple[str, ...], loop: ir.Value) -> None:
    _fold_glue(script, loop)
    # Patterns apply inside the loop only, so that its handle and attributes last.
    dialect.apply_patterns(loop, *patterns, cse=not script.upstream)


def _fold_glue(script: Script, scope: ir.Value) -> None:
    """As a generic op that does nothing, glue folds away."""

    def fold(scope: ir.Value) -> None:
        dialect.generalize(dialect.match(scope, attributes={GLUE: None}))

    script.aside("fold_glue", "Lets the copies that only steered fusion fold away.", fold, scope)


def _merge_siblings(script: Script, nests: dict[Group, Nest], group: Group) -> tuple[ir.Value, list[Type]]:
    loop, results = nests[group].top, nests[group].results
    for sibling in group.siblings:
        loop = dialect.create("loop.fuse_sibling", [nests[sibling].top, loop], [dialect.op_type()]).result
        script.listing.name(loop, "merged_loop")
        results = nests[sibling].results + results
    return loop, results


def _annotate(loop: ir.Value, group: Group) -> None:
    annotations = {
        "tt.step": group.step,
        **({"tt.line": group.at.line} if group.at and not group.root.node.case else {}),
    }
    outermost = group.root.loops[0]
    for name, value in (annotations | (outermost.annotations if outermost.parallel else {})).items():
        dialect.annotate(loop, name, value)
