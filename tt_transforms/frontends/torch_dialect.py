"""Files in the Torch dialect, as iree-turbine and torch-mlir write them.

A script must fit the user's own file, so IREE imports those that it gets right. The rest go through PyTorch.
"""

from iree.compiler import ir
from iree.compiler.dialects import arith

from ..errors import require_extra
from ..program.types import Type
from .walking import children, dialect, every_op

_TENSOR = "!torch.vtensor<["
# IREE reads or writes past the array if an index is out of range, or loses a NaN, or overflows.
_UNSAFE = """embedding embedding_bag _embedding_bag index index_select index_put index_copy index_add gather
scatter scatter_add scatter_reduce one_hot nll_loss_forward cross_entropy_loss grid_sampler grid_sampler_2d
clamp clamp_min clamp_max hardtanh relu6 argmax argmin max min maximum minimum topk sort roll log_sigmoid
log_sigmoid_forward logsumexp logaddexp logcumsumexp softplus binary_cross_entropy_with_logits floor_divide
remainder fmod"""
_CASTS = ("to", "_to_copy", "type_as", "convert_element_type")


def aten_name(op: ir.Operation) -> str:
    """Such as "aten.add.Tensor"."""
    return (op.attributes["name"].value if op.name == "torch.operator" else op.name).removeprefix("torch.")


def tensor_type(value: ir.Value) -> Type:
    """The bindings cannot take a Torch type apart, so this reads it as the builtin tensor that it spells."""
    sizes, _, element = str(value.type).removeprefix(_TENSOR).removesuffix(">").partition("],")
    return Type(tuple(None if size == "?" else int(size) for size in sizes.split(",") if size), element)


def through_pytorch(payload: ir.Operation) -> ir.Module | None:
    """The payload as linalg, if it is a plain graph with an op that IREE's importer can get wrong."""
    functions = [op for op in every_op(payload) if op.name.endswith(".func")]
    if len(functions) != 1 or not _is_plain(functions[0]) or not any(map(_is_unsafe, children(functions[0]))):
        return None
    require_extra("torch", "torch")
    from .torch import from_dialect

    return from_dialect.to_linalg(functions[0])


def _is_plain(function: ir.Operation) -> bool:
    """Tensors in, and then ATen's ops one after another."""
    ops = children(function)
    if not ops or any(op.regions or aten_name(op).startswith(("onnx.", "overwrite.")) for op in ops):
        return False
    others = {op.name for op in ops if dialect(op) != "torch"}
    arguments = function.regions[0].blocks[0].arguments
    return others <= {"func.return", "arith.constant", "torch_c.from_builtin_tensor"} and all(
        str(each.type).startswith(_TENSOR) for each in arguments
    )


def _is_unsafe(op: ir.Operation) -> bool:
    _, stem, *overload = [*aten_name(op).split("."), ""]
    elements = [
        tensor_type(x).element for x in (*op.operands, *op.results) if str(x.type).startswith(_TENSOR)
    ]
    if stem == "scaled_dot_product_attention":  # a row that is masked whole would be NaN
        return str(op.operands[3].type).startswith(_TENSOR)
    if stem in _CASTS and elements and "f" in elements[0] and "f" not in elements[-1]:
        return True
    divides = stem == "div" and overload[0].endswith("_mode")
    return stem in _UNSAFE.split() or divides or any(element.startswith("u") for element in elements)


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
