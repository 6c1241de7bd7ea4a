"""Files in the Torch dialect, as iree-turbine and torch-mlir write them."""

from iree.compiler import ir
from iree.compiler.dialects import arith

from .walking import children, every_op


def inline_weights(payload: ir.Operation) -> None:
    """Turbine keeps parameters in globals. As constants, a schedule sees that they never change."""
    weights = {
        op.attributes["sym_name"].value: op.attributes["initial_value"]
        for op in children(payload)
        if op.name == "util.global" and "initial_value" in op.attributes and "is_mutable" not in op.attributes
    }
    for load in [op for op in every_op(payload) if op.name == "util.global.load"]:
        value = weights.get(load.attributes["global"].value)
        if value is not None and _holds_data(value) and value.type == load.result.type:
            with ir.InsertionPoint(load), load.location:
                load.result.replace_all_uses_with(arith.constant(value.type, value))
            load.erase()


def _holds_data(value: ir.Attribute) -> bool:
    """As opposed to naming a parameter in another file. The bindings give resource blobs no class."""
    return isinstance(value, ir.DenseElementsAttr) or str(value).startswith("dense_resource")
