"""From a dispatch's vectorized tiles to the loops that IREE hands to LLVM.

It is a script that each executable carries, since it has transform ops between its passes. They mend what the
passes would leave slow: IREE has LLVM neither unroll nor vectorize a loop.
"""

from functools import partial

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop as loop_ops
from iree.compiler.dialects.transform import structured

from ....scheduling.emission import dialect
from ....scheduling.emission.queries import ask, ask_all, match_structured
from . import spacers

NARROW = "tt.narrow"
"""Marks a loop whose vectors have rows of a few elements, such as pixels of three channels."""
MOST_CHANNELS = 4
"""The longest such row."""
BUFFERIZE = ("iree-codegen-llvmcpu-bufferization-pipeline", "iree-codegen-remove-single-iteration-loop")
LOWER_VECTORS = "iree-codegen-llvmcpu-vector-lowering-pipeline"

_HIGHEST_RANK = 5
_MULTIPLIED = ("f16", "bf16", "f32", "f64", "i8", "i16", "i32", "i64")
_COPY_WIDTHS = (16, 4)


def lower(loop: ir.Value) -> None:
    """The body of the script. It is given a dispatch's outermost loop."""
    # IREE has wrapped reshapes around each slice with a unit size. They bufferize to copies, or fail.
    dialect.apply_patterns(
        loop, "tensor.reassociative_reshape_folding", "tensor.merge_consecutive_insert_extract_slice"
    )
    dialect.generalize(spacers.find(loop))
    _lower_broadcasts_of_points(loop)
    # As an outer product, a register block broadcasts its column from memory and need not gather it first.
    dialect.apply_patterns(loop, "vector.elementwise_to_vector")
    function = dialect.function_of(loop)
    for name in ("canonicalize", "cse", *BUFFERIZE):
        function = dialect.run_pass(function, name)
    function = _vectorize_fills_and_copies(function)
    narrow = dialect.function_of(dialect.match(function, attributes={NARROW: None}))

    def unless_narrow(function: ir.Value) -> ir.Value:
        transform.MatchOperationEmptyOp(narrow)
        return function

    others = dialect.if_possible(function, unless_narrow)
    _show_bounds(dialect.run_pass(dialect.merge([_flatten_vectors(narrow), others]), LOWER_VECTORS))


def _show_bounds(function: ir.Value) -> None:
    """IREE finds no bound on max(0, rows), the rows of a pad's tile that are not padding, for their buffer.

    A loop over fewer than none makes no trip either, so the maximum can go.
    """
    rows, zero = ir.AffineDimExpr.get(0), ir.AffineConstantExpr.get(0)
    clamped, plain = (ir.AffineMapAttr.get(ir.AffineMap.get(1, 0, each)) for each in ([zero, rows], [rows]))
    dialect.annotate(dialect.match(function, "affine.max", attributes={"map": clamped}), "map", plain)


def _lower_broadcasts_of_points(loop: ir.Value) -> None:
    """MLIR would make an invalid outer product of a vector that has no dimensions."""
    points = (ir.VectorType.get([], ir.Type.parse(element)) for element in _MULTIPLIED)
    found = [dialect.match(loop, "vector.broadcast", filter_operand_types=[each]) for each in points]
    dialect.apply_patterns(dialect.merge([dialect.parent(dialect.merge(found))]), "vector.lower_broadcast")


def _vectorize_fills_and_copies(function: ir.Value) -> ir.Value:
    """Pads and large inits become these, and so does every tensor that cannot be updated in place."""
    dialect.generalize(dialect.match(function, "linalg.fill", "linalg.copy"))
    with dialect.each(dialect.match(function, "linalg.generic")) as op:
        shapes = [(rank, narrow) for rank in range(1, _HIGHEST_RANK + 1) for narrow in (False, True)[:rank]]
        found = {shape: dialect.if_possible(op, partial(_require_mover, *shape)) for shape in shapes}
        for (rank, narrow), movers in found.items():
            with dialect.each(movers) as mover:
                _cut_to_vectors(mover, rank, narrow)
    function = dialect.run_pass(function, "canonicalize")
    options = {"use-configured-vector-sizes": False, "max-vector-size": _COPY_WIDTHS[0] * MOST_CHANNELS + 1}
    return dialect.run_pass(function, "iree-codegen-generic-vectorization", options)


def _require_mover(rank: int, narrow: bool, op: ir.Value) -> ir.Value:
    """Fail unless the op only moves values, and has that many loops, the last of them short or not."""
    itself_and_its_yield = 2
    dialect.require(dialect.count(dialect.match(op)), itself_and_its_yield)
    with ir.InsertionPoint(body := match_structured(op, dialect.count_type())):
        subject = body.arguments[0]
        dialect.require(ask(subject, "rank")[0], rank)
        ask_all(subject, "input", "projected_permutation")
        ask_all(subject, "init", "permutation")
        last = ask(subject, "dim", raw_dim_list=ir.DenseI64ArrayAttr.get([-1]))
        dialect.create("match.structured.yield", last)

    def short(op: ir.Value) -> ir.Value:
        dialect.require(body.owner.results[0], MOST_CHANNELS, predicate="le")
        dialect.require(body.owner.results[0], 0, predicate="gt")  # a dynamic size is negative
        return op

    if rank > 1:
        dialect.require(dialect.count(dialect.if_possible(op, short)), int(narrow))
    return op


def _cut_to_vectors(op: ir.Value, rank: int, narrow: bool) -> None:
    """Wide steps along a row, then narrow ones, and the rest one by one: a masked store costs more."""
    outer = [1] * (rank - 1 - narrow)
    for width in _COPY_WIDTHS:
        op, *loops = structured.TileUsingForOp(op, sizes=[*outer, width]).results
        rest = dialect.if_possible(loops[-1], _peeled)
        op, outer = dialect.gather(rest, lambda each: dialect.match(each, "linalg.generic")), [0] * len(outer)


def _peeled(loop: ir.Value) -> ir.Value:
    typed = transform.cast(transform.OperationType.get("scf.for"), loop)
    return loop_ops.LoopPeelOp(dialect.op_type(), dialect.op_type(), typed).results[1]


def _flatten_vectors(function: ir.Value) -> ir.Value:
    """Each short row would get a register to itself. Rows that are adjacent in memory become one vector."""
    dialect.apply_patterns(function, "vector.cast_away_vector_leading_one_dim")
    dialect.apply_patterns(function, "vector.flatten_vector_transfer_ops")
    return dialect.run_pass(function, "iree-llvmgpu-vector-flattening")
