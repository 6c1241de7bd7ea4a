"""Keeping IREE's faulty fusions away from the ops that a script leaves to it.

Its multi-use fusion computes a producer only at the points that one consumer reads, through an index such as
`i + 1`, and hands the same result to the producer's other users. It passes by a consumer in a dispatch.

IREE also fuses two pads in a row with their producer, and a reduction with the slice that it starts from,
into dispatches that it cannot compile.
"""

from collections.abc import Callable

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import loop as loop_ops

from ....scheduling.emission import Script, dialect
from ....scheduling.emission.queries import ask, ask_all, match_structured
from ....scheduling.model import Node
from ....scheduling.model.graph import PAD

_FORM_DISPATCHES = "iree-dispatch-creation-form-dispatch-regions"
_NOT_COMPUTED = ("hal.tensor.import", "util.global.load", "arith.constant", "tensor.empty", "linalg.fill")
_START = "tt.start"


def copy_cropped_inits(script: Script, node: Node) -> None:
    """`pad` and `pack` end in a crop. A reduction that starts from one gets a copy, for `isolate` to find."""
    for number in node.space.inits if node.space and node.space.reductions else ():
        source = node.operands[number].source
        if source and not source.original and source.name in ("tensor.extract_slice", "linalg.unpack"):
            dialect.annotate(dialect.copy_operand(script.handle(node), number), _START)


def isolate(module: ir.Value) -> None:
    """Give a dispatch of its own to each elementwise op that may read only a part of a computed tensor,
    to each op whose result is padded twice, and to each copy of a cropped init.
    """
    functions = dialect.match(module, "util.func")
    ops = dialect.gather(functions, lambda function: _passing(function, _reads_a_part, _reads_a_result))
    shelters = _outlined(ops, "tt.part")
    copies = dialect.gather(functions, lambda function: dialect.match(function, attributes={_START: None}))
    padded = _outlined(dialect.merge([_padded_twice(functions), copies]), "tt.padded")
    both = dialect.merge([shelters, padded])
    unless_none = transform.GetParentOp(dialect.op_type(), both, deduplicate=True).result
    dialect.run_pass(padded, _FORM_DISPATCHES)
    with dialect.each(shelters) as shelter:
        # A broadcast along a dimension of size 1 has such an index too, but only until this folds it away.
        dialect.apply_patterns(shelter, "linalg.fold_unit_extent_dims_via_reshapes")
        still_partial = dialect.function_of(_passing(shelter, _reads_a_part))
        dialect.run_pass(still_partial, _FORM_DISPATCHES)
    dialect.run_pass(unless_none, "inline", {"default-pipeline": ""})


def _outlined(ops: ir.Value, name: str) -> ir.Value:
    """Only within one outlining are the new functions sure to get names of their own."""
    functions, _ = loop_ops.LoopOutlineOp(dialect.op_type(), dialect.op_type(), ops, func_name=name).results
    dialect.annotate(functions, "sym_visibility", "private")
    return functions


def _padded_twice(functions: ir.Value) -> ir.Value:
    def source(pad: ir.Value) -> ir.Value:
        op = dialect.producer(dialect.select(dialect.producer(pad, 0), PAD), 0)
        dialect.require(dialect.count(op), 1)
        with ir.InsertionPoint(match_structured(op)):
            dialect.create("match.structured.yield")
        return op

    pads = dialect.gather(functions, lambda function: dialect.match(function, PAD))
    return dialect.merge([dialect.gather(pads, lambda pad: dialect.if_possible(pad, source))])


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
