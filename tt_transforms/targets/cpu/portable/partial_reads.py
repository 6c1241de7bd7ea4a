"""Keeping IREE's multi-use fusion away from the ops that a script leaves to it.

That pass computes a producer only at the points that one consumer reads, through an index such as `i + 1`,
and hands the same result to the producer's other users. It passes by a consumer in a dispatch.
"""

from collections.abc import Callable

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop as loop_ops

from ....scheduling.emission import dialect
from ....scheduling.emission.queries import ask, ask_all, match_structured

_NOT_COMPUTED = ("hal.tensor.import", "util.global.load", "arith.constant", "tensor.empty", "linalg.fill")


def isolate(module: ir.Value) -> None:
    """Give a dispatch of its own to each elementwise op that may read only a part of a computed tensor."""
    functions = dialect.match(module, "util.func")
    ops = dialect.gather(functions, lambda function: _passing(function, _reads_a_part, _reads_a_result))
    # Only within one outlining are the new functions sure to get names of their own.
    shelters = loop_ops.LoopOutlineOp(dialect.op_type(), dialect.op_type(), ops, func_name="tt.part").results[
        0
    ]
    dialect.annotate(shelters, "sym_visibility", "private")
    unless_none = transform.GetParentOp(dialect.op_type(), shelters, deduplicate=True).result
    with dialect.each(shelters) as shelter:
        # A broadcast along a dimension of size 1 has such an index too, but only until this folds it away.
        dialect.apply_patterns(shelter, "linalg.fold_unit_extent_dims_via_reshapes")
        still_partial = dialect.function_of(_passing(shelter, _reads_a_part))
        dialect.run_pass(still_partial, "iree-dispatch-creation-form-dispatch-regions")
    dialect.run_pass(unless_none, "inline", {"default-pipeline": ""})


def _passing(function: ir.Value, *tests: Callable[[ir.Value], None]) -> ir.Value:
    def every(op: ir.Value) -> ir.Value:
        for test in tests:
            test(op)
        return op

    return dialect.gather(
        dialect.match(function, "linalg.generic"), lambda op: dialect.if_possible(op, every)
    )


def _reads_a_part(op: ir.Value) -> None:
    with ir.InsertionPoint(body := match_structured(op)):
        ask(
            body.arguments[0], "dim", 0, raw_dim_list=ir.DenseI64ArrayAttr.get([]), is_all=None, parallel=None
        )
        dialect.create("match.structured.yield")
    with ir.InsertionPoint(body := match_structured(op, dialect.count_type(), failures=dialect.SUPPRESS)):
        ask_all(body.arguments[0], "input", "projected_permutation")
        dialect.create("match.structured.yield", ask(body.arguments[0], "rank"))
    dialect.require(dialect.count(body.owner.results[0]), 0)


def _reads_a_result(op: ir.Value) -> None:
    producers = dialect.producers(op)
    others = dialect.merge([dialect.select(producers, name) for name in _NOT_COMPUTED])
    dialect.require(dialect.count(producers), dialect.count(others), predicate="gt")
