"""Making each fused group exactly one IREE dispatch, which runs its parallel loop on threads.

No stock op wraps a loop in a dispatch. So IREE is led to form one around a copy of the loop's results; the
loop is then fused into that dispatch, and the copy folds away. The loop's `compilation_info` replaces IREE's
own strategy with: vectorize what is small, bufferize, lower.
"""

from iree.compiler import ir
from iree.compiler.dialects.transform import loop as loop_ops
from iree.compiler.dialects.transform import structured

from ...scheduling.emission import Script, dialect
from ...scheduling.emission.main import CLEAN_UP
from ...scheduling.primitives.vectors import LARGEST_VECTOR

_SEED = "tt.seed"
_PIPELINE = (
    "iree-codegen-generic-vectorization{enable-vector-masking=true use-configured-vector-sizes=false "
    f"max-vector-size={LARGEST_VECTOR + 1}}}",
    "canonicalize",
    "cse",
    "iree-codegen-optimize-tensor-insert-extract-slices",
    "canonicalize",
    "cse",
    "iree-codegen-llvmcpu-bufferization-pipeline",
    "iree-codegen-remove-single-iteration-loop",
    "iree-codegen-llvmcpu-vector-lowering-pipeline",
)


def workgroup_mapping(dimension: int) -> ir.Attribute:
    """The only mapping that IREE accepts on a loop that is in a dispatch from the start."""
    return ir.Attribute.parse(f"#iree_linalg_ext.split_reduction_mapping<{dimension}>")


def prepare(script: Script, loop: ir.Value, results: int) -> None:
    """Ready a group's ops for the vectorizer, and form a dispatch that copies its results."""
    _drop_unit_loops(loop)
    function = _outline(script, loop)
    end = dialect.match(function, "func.return")
    copies = [dialect.copy_operand(end, number) for number in range(results)]
    dialect.annotate(copies[0], _SEED)
    if results > 1:
        dialect.run_pass(function, "iree-preprocessing-make-single-dispatch-for-function")
    else:
        # Unlike the other pass, this one takes dynamic shapes. It must not see the ops in the loop.
        dialect.run_pass(_outline(script, copies[0]), "iree-dispatch-creation-form-dispatch-regions")


def enclose(module: ir.Value) -> None:
    """Move each group into its dispatch."""
    module = dialect.run_pass(module, "inline")
    with dialect.each(dialect.match(module, attributes={_SEED: None})) as seed:
        region = dialect.parent(seed, "flow.dispatch.region")
        loop = dialect.producer(seed, 0)
        # Outside the dispatch, the empty tensors that it writes into would become buffers to copy from.
        operands = dialect.create("get_operand", [loop], [dialect.value_type()], **dialect.every_position())
        empties = dialect.select(
            dialect.create("get_defining_op", operands.results, [dialect.op_type()]).result, "tensor.empty"
        )
        dialect.annotate(loop, "compilation_info", _compilation_info())
        copies = dialect.match(region, "linalg.copy")
        dialect.fuse(loop, region)
        dialect.generalize(copies)
        dialect.create("apply_cse", [region])
        dialect.fuse(dialect.merge([empties]), region)
    dialect.apply_patterns(module, "canonicalization", CLEAN_UP[-1])
    dialect.run_pass(module, "symbol-dce")


def _drop_unit_loops(loop: ir.Value) -> None:
    """An index such as `x + kx` vectorizes only once the window's loop, of one trip by now, is gone."""
    named = dialect.match(loop, interface=structured.MatchInterfaceEnum.LinalgOp)
    with (
        dialect.each(named) as op,
        dialect.sequence(op, dialect.SUPPRESS),
        dialect.sequence(op, dialect.PROPAGATE) as each,
    ):
        dialect.create("match.operation_empty", [dialect.select(each, "linalg.copy")])
        dialect.create("match.operation_empty", [dialect.select(each, "linalg.fill")])
        dialect.annotate(each, "tt.named")
    dialect.generalize(dialect.match(loop, attributes={"tt.named": None}))
    patterns = (
        "linalg.fold_unit_extent_dims_via_slices",
        "linalg.erase_unnecessary_inputs",
        "linalg.decompose_pad",
    )
    dialect.apply_patterns(
        loop, *patterns, "tensor.merge_consecutive_insert_extract_slice", *CLEAN_UP, cse=True
    )


def _outline(script: Script, op: ir.Value) -> ir.Value:
    function = loop_ops.LoopOutlineOp(
        dialect.op_type(), dialect.op_type(), op, func_name=script.symbol_name("tt.group")
    ).results[0]
    dialect.annotate(function, "sym_visibility", "private")
    return function


def _compilation_info() -> ir.Attribute:
    pipeline = f"#iree_codegen.pass_pipeline<{ir.StringAttr.get(','.join(_PIPELINE))}>"
    return ir.Attribute.parse(
        "#iree_codegen.compilation_info<lowering_config = #iree_codegen.lowering_config<tile_sizes = []>, "
        f"translation_info = #iree_codegen.translation_info<pipeline = {pipeline}>>"
    )
