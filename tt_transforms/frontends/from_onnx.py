"""ONNX models to the ONNX ops of the Torch dialect, through IREE's importer."""

import ast
import contextlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from iree.compiler import ir

from ..errors import PayloadError, UsageError, require_extra
from .blame import blaming
from .building.tensors import LARGEST_INLINE_BYTES, elements
from .files import File
from .locations import named, paths_to
from .lowering import Staged, set_aside
from .screening import MOST_OPS
from .walking import children, every_op

# IREE's lowerings know many ops only as they have been since this version.
_OLDEST_OPSET = 17
_VALUE = "torch.onnx.value"
_MODULE_PATHS = "pkg.torch.onnx.name_scopes"


def is_onnx(file: File) -> bool:
    """A model starts with its IR version, which is protobuf's field 1 and is never 0."""
    return file.name.lower().endswith(".onnx") or (file.head[:1] == b"\x08" and file.head[1:2] != b"\0")


def stage_model(file: File, shapes: Sequence[tuple[int, ...]], scratch: Path) -> Staged:
    """Write the model as bytecode, for inputs of `shapes` if there are any.

    Meant for a child process: ONNX's native code can crash on a bad model, and gives no memory back.
    """
    onnx, name = require_extra("onnx", "onnx"), file.name
    with blaming(f"cannot read {name} as an ONNX model"), ir.Context(), ir.Location.unknown():
        model = onnx.load_model_from_string(file.read())
        if not model.graph.output:
            raise PayloadError(f"{name} is not an ONNX model with outputs")
        if len(model.graph.node) > MOST_OPS:
            raise PayloadError(f"{name} has more than {MOST_OPS:,} nodes")
        weights = _take_weights(model, str(file.folder), onnx)
        _fix_shapes(model.graph, shapes)
        model = _prepared(model, onnx)
        return set_aside(_imported(model, weights).operation, scratch, name)


def _take_weights(model: Any, folder: str, onnx: Any) -> dict[str, np.ndarray]:
    """Move the large tensors out of the model, which ONNX copies several times over as it works."""
    weights = {}
    for tensor in model.graph.initializer:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type)
        # Shape inference may need integers.
        if (
            np.prod(tensor.dims) * dtype.itemsize > LARGEST_INLINE_BYTES
            and "float" in dtype.name
            and dtype.itemsize > 1
        ):
            weights[tensor.name] = _values(tensor, folder, onnx)
            tensor.CopyFrom(onnx.TensorProto(name=tensor.name, dims=tensor.dims, data_type=tensor.data_type))
    onnx.load_external_data_for_model(model, folder)
    return weights


def _values(tensor: Any, folder: str, onnx: Any) -> np.ndarray:
    if onnx.external_data_helper.uses_external_data(tensor):
        # ONNX reads the data into the message. A message of its own frees it again.
        tensor = onnx.TensorProto.FromString(tensor.SerializeToString())
    return onnx.numpy_helper.to_array(tensor, folder)


def _fix_shapes(graph: Any, shapes: Sequence[tuple[int, ...]]) -> None:
    constants = {tensor.name for tensor in graph.initializer}
    inputs = [value for value in graph.input if value.name not in constants]
    if shapes and len(shapes) != len(inputs):
        raise UsageError(f"the model has {len(inputs)} inputs, but got {len(shapes)} examples")
    for value, shape in zip(inputs, shapes):
        dims = value.type.tensor_type.shape.dim
        if len(dims) != len(shape) or any(dim.dim_value not in (0, size) for dim, size in zip(dims, shape)):
            wanted = tuple(dim.dim_value or dim.dim_param or "?" for dim in dims)
            raise UsageError(
                f"the model's input {value.name!r} has shape {wanted}, but its example has {shape}"
            )
        for dim, size in zip(dims, shape):
            dim.dim_value = size
    if shapes:
        del graph.value_info[:]


def _prepared(model: Any, onnx: Any) -> Any:
    if model.functions:
        model = require_extra("onnx.inliner", "onnx").inline_local_functions(model)
    if any(each.domain in ("", "ai.onnx") and each.version < _OLDEST_OPSET for each in model.opset_import):
        # Where ONNX has no adapter, IREE may still know the op as it was.
        with contextlib.suppress(RuntimeError, onnx.version_converter.ConvertError):
            model = onnx.version_converter.convert_version(model, _OLDEST_OPSET)
    model.graph.name = model.graph.name or "main"
    for number, node in enumerate(model.graph.node):
        node.name = node.name or f"{node.op_type}_{number}"
    model = onnx.shape_inference.infer_shapes(model, data_prop=True)
    _fold_static_sizes(model.graph, onnx)
    return model


def _fold_static_sizes(graph: Any, onnx: Any) -> None:
    """A static size that is sliced out of a dynamic shape would be computed at each call, on tensors."""
    types = {value.name: value.type.tensor_type for value in (*graph.input, *graph.value_info)}
    constants = {tensor.name: tensor for tensor in graph.initializer}
    shapes = {}
    for node in graph.node:
        names = [attribute.name for attribute in node.attribute]
        if node.domain or not node.output:
            continue
        if node.op_type == "Constant" and names == ["value"]:
            constants[node.output[0]] = node.attribute[0].t
        elif node.op_type == "Shape" and not names and node.input[0] in types:
            shapes[node.output[0]] = np.array([d.dim_value for d in types[node.input[0]].shape.dim], np.int64)
        elif node.op_type == "Slice" and node.input[0] in shapes and len(node.input) in (3, 4):
            if not all(name in constants for name in node.input[1:3]):
                continue
            start, end = (onnx.numpy_helper.to_array(constants[name]).item() for name in node.input[1:3])
            sizes = shapes[node.input[0]][start:end]
            if sizes.size and sizes.min() > 0:
                value = onnx.numpy_helper.from_array(sizes)
                node.CopyFrom(onnx.helper.make_node("Constant", [], node.output, node.name, value=value))


def _imported(model: Any, weights: dict[str, np.ndarray]) -> ir.Module:
    from iree.compiler.extras import onnx_importer

    class Constants(onnx_importer.ContextCache):  # type: ignore[misc]
        def tensor_proto_to_attr(self, tensor: Any) -> ir.Attribute:
            if tensor.name in weights and not tensor.HasField("raw_data"):
                return elements(weights[tensor.name], self.tensor_proto_to_builtin_type(tensor))
            return super().tensor_proto_to_attr(tensor)

    info, module = onnx_importer.ModelInfo(model), ir.Module.create()
    constants = Constants(module.context)
    onnx_importer.NodeImporter.define_function(info.main_graph, module.operation, constants).import_all()
    for op in children(children(module.operation)[0]):
        if _VALUE in op.attributes and op.location.name_str in weights:
            _make_literal(op)
    scopes = {node.name: _module_path(node) for node in model.graph.node}
    for op in every_op(module.operation):
        name = op.location.name_str if isinstance(op.location, ir.NameLoc) else None
        op.location = named(paths_to(scopes[name]), op.location) if name in scopes else ir.Location.unknown()
    return module


def _make_literal(constant: ir.Operation) -> None:
    """Unlike an onnx.Constant, a literal keeps its blob, which the tools then map and do not copy."""
    with ir.InsertionPoint(constant):
        value = {"value": constant.attributes[_VALUE]}
        literal = ir.Operation.create("torch.vtensor.literal", [constant.result.type], attributes=value)
    constant.result.replace_all_uses_with(literal.result)
    constant.erase()


def _module_path(node: Any) -> str:
    """PyTorch's exporter notes the modules around a node, outermost first, and then the node itself."""
    paths: list[str] = next(
        (ast.literal_eval(each.value) for each in node.metadata_props if each.key == _MODULE_PATHS), []
    )
    return paths[-2] if len(paths) > 1 else ""
