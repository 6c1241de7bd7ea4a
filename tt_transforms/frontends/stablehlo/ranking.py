"""The largest few of each row. IREE's own comparison mislays NaNs, ties and unsigned numbers."""

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith

from ...program.types import DTYPES
from ..building import scalars, tensors
from ..building.scalars import DType
from ..building.sizes import shape_of
from ..dynamic.attributes import enum_case
from ..screening import unsupported
from ..walking import children
from .building import convert, direction, hlo, integer, producer, tensor_of

_MIRRORED = {"GT": "LT", "GE": "LE"}
_APPROXIMATE = "ApproxTopK"


def is_top_k(op: ir.Operation) -> bool:
    """In any of the ways that JAX has written it."""
    if op.name == "stablehlo.composite":
        return op.attributes["name"].value == "chlo.top_k"
    if op.name == "stablehlo.custom_call":
        return op.attributes["call_target_name"].value in ("mhlo.topk", _APPROXIMATE)
    return True


def top_k(op: ir.Operation) -> list[ir.Value]:
    x, axis, largest = op.operands[0], op.operands[0].type.rank - 1, True
    if "called_computations" in op.attributes and len(op.attributes["called_computations"]):
        axis, largest = _approximate_options(op)
    if str(x.type.element_type) not in DTYPES or op.results[0].type.is_dynamic_dim(axis):
        raise unsupported(op, "can only rank real numbers, and take a static count of them")
    order = [*(each for each in range(x.type.rank) if each != axis), axis]
    results = _best(_transposed(x, order), op.results[0].type.shape[axis], largest)
    back = np.argsort(order).tolist()
    return [convert(_transposed(new, back), old.type.element_type) for new, old in zip(results, op.results)]


def _transposed(x: ir.Value, order: list[int]) -> ir.Value:
    result = tensor_of([x.type.shape[axis] for axis in order], x.type.element_type)
    return x if order == sorted(order) else hlo("transpose", result, x, permutation=order)


def _approximate_options(op: ir.Operation) -> tuple[int, bool]:
    """The axis, and whether the largest are wanted. The exact answer is one of those allowed."""
    module, positions = op, producer(op.operands[1])
    while module.name != "builtin.module":
        module = module.parent
    comparator = ir.SymbolTable(module)[op.attributes["called_computations"][0].value].operation
    comparison = children(comparator)[0]
    if comparison.name != "stablehlo.compare" or not (positions and positions.name.endswith("iota")):
        raise unsupported(
            op, f"to {_APPROXIMATE} can only find the largest or the smallest, and their positions"
        )
    comparator.attributes["sym_visibility"] = ir.StringAttr.get("private")
    largest = enum_case(comparison.attributes["comparison_direction"]) in _MIRRORED
    return op.attributes["mhlo.backend_config"]["reduction_dim"].value, largest


def _best(x: ir.Value, count: int, largest: bool) -> list[ir.Value]:
    """Along the last axis. With a strict comparison, IREE gives a tie to the earlier element."""
    dtype = scalars.widened(DTYPES[str(x.type.element_type)])  # IREE changes the sign of a bf16 NaN
    x = convert(x, scalars.element_type(dtype))
    shape = [*shape_of(x)[:-1], count]
    values = tensors.filled(shape, _last_in_order(dtype, largest), dtype).value
    positions = tensors.full(shape, np.iinfo(np.int32).max, np.dtype(np.int32)).value
    attributes = {
        "dimension": ir.IntegerAttr.get(integer(64), x.type.rank - 1),
        "operandSegmentSizes": ir.DenseI32ArrayAttr.get([1, 0, 1, 1]),
    }
    op = ir.Operation.create(
        "iree_linalg_ext.topk", [values.type, positions.type], [x, values, positions], attributes, regions=1
    )
    body = op.regions[0].blocks.append(*[x.type.element_type] * 2)
    with ir.InsertionPoint(body):
        a, b = (_key(each, dtype) for each in body.arguments)
        predicate = ("u" if scalars.kind(dtype) in "ub" else "s") + ("gt" if largest else "lt")
        ir.Operation.create("iree_linalg_ext.yield", [], [arith.cmpi(arith.CmpIPredicate[predicate], a, b)])
    return list(op.results)


def _last_in_order(dtype: DType, largest: bool) -> ir.Value:
    if scalars.kind(dtype) != "f":
        return scalars.number(scalars.extreme(dtype, not largest), dtype)
    bits = np.dtype(f"i{dtype.itemsize}")
    return arith.bitcast(
        scalars.element_type(dtype), scalars.number(-1 if largest else np.iinfo(bits).max, bits)
    )


def _key(x: ir.Value, dtype: DType) -> ir.Value:
    """A float as an integer in IEEE's total order, which has NaNs beyond the infinity of their sign."""
    if scalars.kind(dtype) != "f":
        return x
    bits = arith.bitcast(integer(x.type.width), x)
    signs = arith.shrsi(bits, arith.constant(bits.type, x.type.width - 1))
    return arith.xori(bits, arith.shrui(signs, arith.constant(bits.type, 1)))


def looks_like_top_k(op: ir.Operation) -> bool:
    """IREE takes any such sort for a top-k, whatever is sliced from it."""
    first = children(op)[0]
    if len(op.results) != 2 or first.name != "stablehlo.compare":
        return False
    is_sliced = all(any(use.owner.name == "stablehlo.slice" for use in result.uses) for result in op.results)
    return is_sliced and enum_case(first.attributes["comparison_direction"]) in _MIRRORED


def mirror_comparison(op: ir.Operation) -> None:
    first = children(op)[0]
    first.operands[0], first.operands[1] = first.operands[1], first.operands[0]
    first.attributes["comparison_direction"] = direction(
        _MIRRORED[enum_case(first.attributes["comparison_direction"])]
    )
