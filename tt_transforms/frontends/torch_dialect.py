"""Files in the Torch dialect, as iree-turbine and torch-mlir write them.

A script must fit the user's own file, so IREE imports those that it gets right. The rest go through PyTorch.
"""

from iree.compiler import ir
from iree.compiler.dialects import arith

from ..errors import MissingExtraError, PayloadError, require_extra
from ..program.types import Type
from .screening import unsupported
from .walking import children, dialect, every_op

_TENSORS = ("!torch.vtensor<[", "!torch.tensor<[")
_RIGHT_ON_F32 = """add sub mul div neg exp sqrt rsqrt tanh sigmoid relu gelu silu softmax _softmax layer_norm
native_layer_norm batch_norm _native_batch_norm_legit_no_training mean sum mm bmm matmul addmm linear conv2d
scaled_dot_product_attention view reshape _unsafe_view permute transpose t squeeze unsqueeze flatten expand
select cat contiguous clone detach size"""
# IREE reads or writes past the array if an index is out of range, or loses a NaN, or overflows.
_WRONG = """embedding embedding_bag _embedding_bag index index_select index_put index_copy index_add gather
scatter scatter_add scatter_reduce one_hot nll_loss_forward cross_entropy_loss grid_sampler grid_sampler_2d
clamp clamp_min clamp_max hardtanh relu6 argmax argmin max min maximum minimum topk sort roll log_sigmoid
log_sigmoid_forward logsumexp logaddexp logcumsumexp softplus binary_cross_entropy_with_logits floor_divide
remainder fmod"""
_CASTS = ("to", "_to_copy", "type_as", "convert_element_type")
_PLUMBING = ("torch.vtensor.literal", "torch.bind_symbolic_shape")


def aten_name(op: ir.Operation) -> str:
    """Such as "aten.add.Tensor"."""
    return (op.attributes["name"].value if op.name == "torch.operator" else op.name).removeprefix("torch.")


def is_tensor(value: ir.Value) -> bool:
    """Of known rank."""
    return isinstance(value.type, ir.RankedTensorType) or str(value.type).startswith(_TENSORS)


def tensor_type(value: ir.Value) -> Type:
    """The bindings cannot take a Torch type apart, so this reads it as the builtin tensor that it spells."""
    if isinstance(value.type, ir.RankedTensorType):
        return Type.of(value.type)
    sizes, _, element = str(value.type).partition("<[")[2].removesuffix(">").partition("],")
    return Type(tuple(None if size == "?" else int(size) for size in sizes.split(",") if size), element)


def through_pytorch(payload: ir.Operation) -> ir.Module | None:
    """The payload as linalg, unless IREE is to import it.

    IREE takes what it is known to get right. It also takes what cannot go through PyTorch, unless that has
    an op which it is known to get wrong.
    """
    ops = [op for op in every_op(payload) if dialect(op) == "torch"]
    if all(map(_is_right, ops)) or any(aten_name(op).startswith("onnx.") for op in ops):
        return None
    culprit = next(filter(_is_wrong, ops), None)
    try:
        require_extra("torch", "torch")
        from .torch import from_dialect

        return from_dialect.to_linalg(payload)
    except MissingExtraError:
        if culprit:
            raise
    except PayloadError as obstacle:
        if culprit:
            reason = f"can give wrong values in IREE's importer, and ours cannot take the file: {obstacle}"
            raise unsupported(culprit, reason) from obstacle
    return None


def _elements(op: ir.Operation) -> list[str]:
    return [tensor_type(x).element for x in (*op.operands, *op.results) if is_tensor(x)]


def _is_right(op: ir.Operation) -> bool:
    elements = _elements(op)
    if not elements or op.name in _PLUMBING or op.name == "torch.prim.ListConstruct":
        return not _is_wrong(op)
    stem = [*aten_name(op).split("."), ""][1]
    if stem == "matmul" and any(is_tensor(x) and len(tensor_type(x).shape) < 2 for x in op.operands):
        return False
    return stem in _RIGHT_ON_F32.split() and set(elements) == {"f32"} and not _is_wrong(op)


def _is_wrong(op: ir.Operation) -> bool:
    _, stem, *overload = [*aten_name(op).split("."), "", ""]
    stem, elements = stem.removesuffix("_"), _elements(op)
    if stem == "scaled_dot_product_attention":  # a row that is masked whole would be NaN
        return is_tensor(op.operands[3])
    if stem in _CASTS and elements and "f" in elements[0] and "f" not in elements[-1]:
        return True
    divides = stem == "div" and overload[0].endswith("_mode")
    is_listed = stem in _WRONG.split() and bool(elements)
    return is_listed or divides or any(element.startswith("ui") for element in elements)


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
