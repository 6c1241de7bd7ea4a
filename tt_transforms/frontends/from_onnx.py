"""Reading ONNX files, and MLIR in the ONNX dialect."""

from collections.abc import Sequence
from pathlib import Path

from iree.compiler import ir

from ..errors import PayloadError, require_extra
from ..program.contexts import new_context
from ..program.tags import read_line
from .blame import blaming
from .files import File
from .lowering import Staged, set_aside
from .torch_dialect import aten_name, tensor_type
from .walking import children

# IREE's importer gets these right on float32 of static shapes, without the attributes after them.
_SAFE_OPS = """Add BatchNormalization Concat Constant Conv Div Flatten Gemm GlobalAveragePool Identity
MatMul MaxPool Mul Relu Reshape Sigmoid Softmax Sub Tanh Transpose"""
_PLAIN_VALUES = {"auto_pad": "NOTSET", "ceil_mode": 0, "training_mode": 0, "allowzero": 0}
_OLDEST_SAFE_OPSET = 13
_PLUMBING = (
    "func.return",
    "arith.constant",
    "torch_c.from_builtin_tensor",
    "torch.constant.none",
    "torch.vtensor.literal",
)


def is_onnx(file: File) -> bool:
    """A model starts with its IR version, which is protobuf's field 1 and is never 0."""
    return file.name.lower().endswith(".onnx") or (file.head[:1] == b"\x08" and file.head[1:2] != b"\0")


def stage_model(file: File, shapes: Sequence[tuple[int, ...]], scratch: Path) -> Staged:
    """Write the model as linalg, for inputs of `shapes` if there are any.

    Meant for a child process: ONNX's native code can crash on a bad model, and gives no memory back.
    """
    onnx, name = require_extra("onnx", "onnx"), file.name
    from .onnx.models import to_linalg

    with blaming(f"cannot read {name} as an ONNX model"), new_context(), ir.Location.unknown():
        model = onnx.load_model_from_string(file.read())
        if not model.graph.output:
            raise PayloadError(f"{name} is not an ONNX model with outputs")
        return set_aside(to_linalg(model, shapes, str(file.folder)).operation, scratch, name)


def from_dialect(payload: ir.Operation) -> ir.Module | None:
    """A graph in the ONNX dialect as linalg, unless IREE imports it rightly: a script then fits the file."""
    functions = [op for op in children(payload) if "torch.onnx_meta.opset_version" in op.attributes]
    if not functions:
        return None
    ops = [op for function in functions for op in children(function) if op.name not in _PLUMBING]
    is_recent = all(
        f.attributes["torch.onnx_meta.opset_version"].value >= _OLDEST_SAFE_OPSET for f in functions
    )
    if not (unsafe := [op for op in ops if not (is_recent and _is_safe(op))]):
        return None
    if len(functions) > 1 or not all(aten_name(op).startswith("onnx.") for op in ops):
        culprit = next((op for op in unsafe if aten_name(op).startswith("onnx.")), None)
        if culprit is None:
            return None
        raise PayloadError(
            f"{aten_name(culprit)} can be imported only from a module of one function of ONNX ops, with "
            "its weights inline: give the .onnx file instead",
            at=read_line(culprit.location),
        )
    require_extra("onnx", "onnx")
    from .onnx.dialect import function_to_linalg

    return function_to_linalg(functions[0])


def _is_safe(op: ir.Operation) -> bool:
    kind = aten_name(op).removeprefix("onnx.")
    if kind not in _SAFE_OPS.split() or len(op.results) != 1:
        return False
    for name, plain in _PLAIN_VALUES.items():
        if f"torch.onnx.{name}" in op.attributes and op.attributes[f"torch.onnx.{name}"].value != plain:
            return False
    data = [] if kind == "Constant" else [*op.operands[: 1 if kind == "Reshape" else None], op.result]
    types = [
        tensor_type(x) if str(x.type).startswith("!torch.vtensor<[") else None
        for x in data
        if str(x.type) != "!torch.none"
    ]
    return all(type_ and type_.is_static and type_.element == "f32" for type_ in types)
