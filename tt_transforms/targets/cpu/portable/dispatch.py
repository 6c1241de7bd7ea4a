"""Making each fused group exactly one IREE dispatch, which runs its parallel loop on threads.

No stock op wraps a loop in a dispatch. So IREE is led to form one around a copy of the loop's results; the
loop is then fused into that dispatch, and the copy folds away. The loop's `compilation_info` replaces IREE's
own strategy with: vectorize what is small, bufferize, lower.
"""

from collections.abc import Sequence

from iree.compiler import ir
from iree.compiler.dialects import transform, util
from iree.compiler.dialects.transform import loop as loop_ops
from iree.compiler.dialects.transform import structured

from ....errors import ScheduleError
from ....program import Type
from ....scheduling.emission import Script, dialect
from ....scheduling.emission.nests import RESOLVE_SIZES, SMALL
from ....scheduling.model import Group
from ....scheduling.primitives.replacement import mlir_type
from ....scheduling.primitives.vectors import LARGEST_VECTOR
from . import lowering

# Passes end the life of every handle, so ops are found again by these marks.
_SEED, _SHELTER, _EARLY, _NAMED, _INWARD = (
    f"tt.{mark}" for mark in ("seed", "shelter", "vectors", "named", "inward")
)
_APART = "tt.apart"
_GROUP, _DISTINCT = "tt.group", "tt.distinct"
_LOWER = "lower_dispatch"
_TO_WORKGROUPS = (
    # A loop's step that stayed outside would count as a dynamic size, and confuse the count of workgroups.
    "iree-dispatch-creation-clone-producers-into-dispatch-regions",
    "iree-dispatch-creation-convert-dispatch-regions-to-workgroups",
    "canonicalize",
    "iree-dispatch-creation-materialize-default-workgroup-count-region",
    "iree-flow-capture-dynamic-dims",
)
_HOIST_SUMS = "iree-codegen-optimize-tensor-insert-extract-slices"
_VECTORIZE = (
    "iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false "
    f"max-vector-size={LARGEST_VECTOR + 1}}}",
    "canonicalize",
    "cse",
    _HOIST_SUMS,
)
# With no payload to say so, only range analysis on plain arithmetic can bound the tiles behind a pad.
_BOUND_BUFFERS = ("lower-affine", "iree-codegen-pad-dynamic-alloc")


def workgroup_mapping(dimension: int) -> ir.Attribute:
    """The only mapping that IREE accepts on a loop that is in a dispatch from the start."""
    return ir.Attribute.parse(f"#iree_linalg_ext.split_reduction_mapping<{dimension}>")


def require_one_dispatch(group: Group) -> None:
    root = group.root.node
    if len(root.results) > 1 and not all(result.type.is_static for result in root.results):
        raise ScheduleError(
            "IREE cannot make one dispatch of a loop that has several results of dynamic size",
            at=group.at,
            op=root,
            choices=["static sizes", "leave the op unscheduled", "compute_at a loop of its consumer"],
        )


def drop_unit_loops(loop: ir.Value) -> None:
    """An index such as `x + kx` vectorizes only once the window's loop, of one trip by now, is gone."""
    linalg = structured.MatchInterfaceEnum.LinalgOp
    with dialect.each(dialect.match(loop, interface=linalg)) as op, dialect.attempt(op):
        # As generic ops, a copy would fold away, and a fill too large for a vector would get its own buffer.
        movers = dialect.merge([dialect.select(op, name) for name in ("linalg.copy", "linalg.fill")])
        transform.MatchOperationEmptyOp(movers)
        dialect.annotate(op, _NAMED)
    # A small fill must lose its unit dimensions too, or its zeros are stored and loaded again.
    with dialect.each(dialect.match(loop, "linalg.fill", attributes={SMALL: None})) as fill:
        dialect.annotate(
            dialect.merge([fill, dialect.select(dialect.consumers(fill), "linalg.copy")]), _NAMED
        )
    dialect.generalize(dialect.match(loop, attributes={_NAMED: None}))
    dialect.apply_patterns(
        loop,
        "linalg.fold_unit_extent_dims_via_slices",
        "linalg.erase_unnecessary_inputs",
        "tensor.merge_consecutive_insert_extract_slice",
    )


def prepare(
    script: Script, loop: ir.Value, results: Sequence[Type], *, vectorize_early: bool, small_constants: bool
) -> None:
    """Form a dispatch that copies a group's results."""
    dialect.annotate(loop, "compilation_info", compilation_info())
    if vectorize_early:
        dialect.annotate(loop, _EARLY)
    _reserve_name(script, dialect.parent(loop, "builtin.module"))
    function, call = _outline(loop)
    end = dialect.match(function, "func.return")
    copies = [dialect.copy_operand(end, number) for number in range(len(results))]
    dialect.annotate(dialect.merge(copies), _SEED)
    if len(results) > 1:
        function = dialect.run_pass(function, "iree-preprocessing-make-single-dispatch-for-function")
        _share_one_loop(script, function, results)
    else:
        # Unlike the other pass, this one takes dynamic shapes. It must not see the ops in the loop.
        dialect.run_pass(_outline(copies[0])[0], "iree-dispatch-creation-form-dispatch-regions")
    # An executable is named after its function, so made in the payload's own it would clash with IREE's.
    wrapper = dialect.parent(call)
    for name in ("tensor.extract_slice", "tensor.empty", "arith.constant"):
        dialect.fuse(dialect.select(dialect.producers(call), name), wrapper)
    # Inside the dispatch, a slice needs no copy, and a filter's taps are known to LLVM.
    inward = ("tensor.extract_slice", *["arith.constant"] * small_constants)
    dialect.annotate(dialect.match(wrapper, *inward), _INWARD)
    shelter, _ = _outline(wrapper)
    dialect.annotate(shelter, "no_inline")
    dialect.annotate(shelter, _SHELTER)


def _share_one_loop(script: Script, function: ir.Value, results: Sequence[Type]) -> None:
    """Fusion clones the loop once for each result. The first clone is made to serve for them all."""
    region = dialect.match(function, "flow.dispatch.region")
    copies = dialect.match(region, attributes={_SEED: None})
    dialect.fuse(dialect.match(function, "scf.forall"), region)
    name, types = script.symbol_name("same"), list(map(mlir_type, results))
    with script.function(name, types, types) as arguments:
        util.ReturnOp(arguments)
    first = dialect.nth(dialect.match(region, "scf.forall"), 0)
    script.call(name, [dialect.results(first)], [dialect.operand(copies, 0)], after=first)
    dialect.create("apply_dce", [region])


def enclose(script: Script, *, seal: bool) -> ir.Value:
    """Move each group into its dispatch.

    IREE goes on to rewrite what is in a dispatch region, and not always rightly. Sealing makes each region an
    executable, which it leaves alone.
    """
    module = dialect.run_pass(script.module, "inline")
    seeds = dialect.match(module, attributes={_SEED: None})
    with dialect.each(dialect.merge([dialect.parent(seeds, "flow.dispatch.region")])) as region:
        _move_into_dispatch(region)
    shelters = dialect.match(module, attributes={_SHELTER: None})
    dialect.apply_patterns(shelters, "canonicalization", RESOLVE_SIZES)
    with dialect.each(dialect.match(module, attributes={_INWARD: None})) as op:
        region = dialect.match(dialect.parent(op, "func.func"), "flow.dispatch.region")
        with dialect.sequence(op, dialect.SUPPRESS) as each:
            dialect.fuse(each, region)
    dialect.annotate(shelters, "no_inline", False)
    if seal:
        for name in _TO_WORKGROUPS:
            shelters = dialect.run_pass(shelters, name)
        module = script.module = dialect.run_pass(module, "iree-flow-outline-dispatch-regions")
        _keep_sizes_distinct(script)
        loops = dialect.match(module, attributes={_EARLY: None})
        _carry_lowering(script, loops)
        _vectorize(dialect.parent(loops, "func.func"))
    # Only the payload's own functions are left to tidy.
    dialect.apply_patterns(
        dialect.function_of(dialect.match(module, "func.call")), "canonicalization", RESOLVE_SIZES
    )
    return dialect.run_pass(dialect.run_pass(module, "inline", {"default-pipeline": ""}), "symbol-dce")


def _keep_sizes_distinct(script: Script) -> None:
    """IREE miscounts the workgroups of a dispatch whose dynamic sizes it finds, too late, to be equal."""
    index = ir.IndexType.get()
    with script.function(_DISTINCT, [index], [index]) as (size,):
        util.ReturnOp([util.optimization_barrier([index], [size])])
    with dialect.each(dialect.match(script.module, attributes={_SHELTER: None})) as shelter:
        values = dialect.merge([dialect.operands(dialect.match(shelter, "flow.dispatch"))])
        with dialect.each(values) as value, dialect.attempt(shelter):
            dialect.create("iree.match.cast_compatible_type", [value], target_type=ir.TypeAttr.get(index))
            maker = dialect.defining_op_if_any(shelter, value)
            with dialect.each(maker) as op:
                script.call(_DISTINCT, [value], [value], after=op, inline=False)
            transform.MatchOperationEmptyOp(maker)
            first = dialect.nth(dialect.match(shelter), 0)
            script.call(_DISTINCT, [value], [value], before=first, inline=False)


def _vectorize(functions: ir.Value) -> None:
    """One pass does reach into executables, and gives an accumulating op an output that no loop can carry."""
    for each in _VECTORIZE:
        if each == _HOIST_SUMS:
            _hoist_masks(functions)
        name, _, options = each.removesuffix("}").partition("{")
        functions = dialect.run_pass(functions, name, dict(option.split("=") for option in options.split()))
    _copy_moved_rows(functions)


def _hoist_masks(functions: ir.Value) -> None:
    """IREE leaves masks in a loop that may make no trip, so a ragged block would store on every step."""
    masks = dialect.gather(functions, lambda function: dialect.match(function, "vector.create_mask"))
    dialect.create("apply_licm", [dialect.select(dialect.merge([dialect.parent(masks)]), "scf.for")])


def _copy_moved_rows(functions: ir.Value) -> None:
    """MLIR would fold a row that is written, sliced out and inserted elsewhere into an invalid write."""
    insertions = dialect.gather(functions, lambda function: dialect.match(function, "tensor.insert_slice"))
    with dialect.each(insertions) as insertion, dialect.attempt(insertion):
        row = dialect.select(dialect.producer(insertion, 0), "tensor.extract_slice")
        dialect.require(dialect.count(dialect.select(dialect.producer(row, 0), "vector.transfer_write")), 1)
        dialect.copy_operand(insertion, 0)


def _carry_lowering(script: Script, loops: ir.Value) -> None:
    """Give each executable a script to run once its own pipeline begins."""
    with script.symbols, dialect.named_sequence(_LOWER, results=0) as loop:
        lowering.lower(loop)
    script.listing.purposes[_LOWER] = (
        "Each executable runs this later, to bufferize and to lower its vectors."
    )
    carrier = dialect.create("util.create_serialized_module", [], [transform.AnyParamType.get()], regions=1)
    with ir.InsertionPoint(carrier.regions[0].blocks.append(dialect.op_type())) as point:
        dialect.import_symbol(point.block.arguments[0], _LOWER, if_undefined=False)
        transform.AnnotateOp(point.block.arguments[0], dialect.HOLDS_SCRIPT)
    transform.AnnotateOp(
        dialect.parent(loops, "func.func"), "iree_codegen_external_symbols", param=carrier.result
    )
    dialect.annotate(loops, "compilation_info", compilation_info(vectorized=True))


def _move_into_dispatch(region: ir.Value) -> None:
    copies = dialect.match(region, attributes={_SEED: None})
    # No trip of the loop may reuse a copy's empty tensor.
    dialect.annotate(dialect.producer(copies, 1), _APART)
    with dialect.attempt(region):
        transform.MatchOperationEmptyOp(dialect.match(region, "scf.forall"))
        dialect.fuse(dialect.producer(copies, 0), region)
    dialect.generalize(copies)
    dialect.create("apply_cse", [region])
    # Left outside, the empty tensors that the loop writes into would become buffers to copy from.
    dialect.fuse(
        dialect.select(dialect.producers(dialect.match(region, "scf.forall")), "tensor.empty"), region
    )


def _reserve_name(script: Script, module: ir.Value) -> None:
    """Outlining renames a function only if a namesake comes before it, as an imported one does."""
    if _GROUP not in ir.SymbolTable(script.symbols.block.owner.operation):
        with script.function(_GROUP, [], []):
            util.ReturnOp([])
    dialect.import_symbol(module, _GROUP)


def _outline(op: ir.Value) -> tuple[ir.Value, ir.Value]:
    """The new function, and the call of it."""
    types = [dialect.op_type()] * 2
    function, call = loop_ops.LoopOutlineOp(*types, op, func_name=_GROUP).results
    dialect.annotate(function, "sym_visibility", "private")
    return function, call


def compilation_info(*, vectorized: bool = False) -> ir.Attribute:
    """What replaces IREE's own strategy for a dispatch. Only a GPU's configuration can name a script."""
    own = (*_VECTORIZE, "canonicalize", "cse", *lowering.BUFFERIZE, lowering.LOWER_VECTORS)
    passes = (
        *(["iree-codegen-lowering-config-interpreter", "canonicalize"] if vectorized else own),
        *_BOUND_BUFFERS,
    )
    pipeline = f"#iree_codegen.pass_pipeline<{ir.StringAttr.get(','.join(passes))}>"
    config = (
        f"#iree_gpu.lowering_config<{dialect.attribute({'lowering_strategy': _LOWER} if vectorized else {})}>"
    )
    translation = f"#iree_codegen.translation_info<pipeline = {pipeline}>"
    return ir.Attribute.parse(
        f"#iree_codegen.compilation_info<lowering_config = {config}, translation_info = {translation}>"
    )
