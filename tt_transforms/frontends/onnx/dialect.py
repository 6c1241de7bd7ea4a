"""A function in the ONNX dialect, as `iree-import-onnx` writes it, back to a model."""

from collections.abc import Sequence
from typing import Any

import onnx
from iree.compiler import ir
from onnx import helper, numpy_helper

from ...errors import PayloadError
from ...program.types import Type, constant_value
from ..screening import unsupported
from ..torch_dialect import aten_name, tensor_type
from .models import to_linalg

_ATTRIBUTE, _META = "torch.onnx.", "torch.onnx_meta."
_CONSTANTS = ("torch.vtensor.literal", "arith.constant")
_GRAPHS = {"If": ("else_branch", "then_branch")}
"""The attribute that each region stands for, where that is not `body`."""


def function_to_linalg(function: ir.Operation) -> ir.Module:
    reader, attributes = _Reader(), function.attributes
    graph = reader.graph(function.regions[0].blocks[0], attributes["sym_name"].value)
    versions = {"": attributes[f"{_META}opset_version"].value, "com.microsoft": 1}
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid(*each) for each in versions.items()])
    with function.context, ir.Location.unknown():
        return to_linalg(model, places=reader.places)


class _Reader:
    def __init__(self) -> None:
        self._names: dict[ir.Value, str] = {}
        self.places: dict[str, ir.Location] = {}

    def graph(self, block: ir.Block, name: str) -> Any:
        inputs = [self._declared(value, f"%arg{number}") for number, value in enumerate(block.arguments)]
        *ops, last = (view.operation for view in block.operations)
        nodes = [node for op in ops for node in self._nodes(op)]
        outputs = [onnx.ValueInfoProto(name=self._names[value]) for value in last.operands]
        return helper.make_graph(nodes, name, inputs, outputs)

    def _name(self, value: ir.Value, wanted: str) -> str:
        self._names[value] = f"{wanted}.{len(self._names)}" if wanted in self.places else wanted
        self.places[self._names[value]] = value.location
        return self._names[value]

    def _declared(self, value: ir.Value, name: str) -> Any:
        if not str(value.type).startswith("!torch.vtensor<["):
            raise PayloadError(f"an argument must be a tensor of known rank, but {name} is {value.type}")
        type_ = tensor_type(value)
        code = helper.np_dtype_to_tensor_dtype(type_.dtype)
        return helper.make_tensor_value_info(self._name(value, name), code, type_.shape)

    def _nodes(self, op: ir.Operation) -> Sequence[Any]:
        if op.name == "torch.constant.none":
            self._names[op.result] = ""
            return []
        kind = aten_name(op).removeprefix("onnx.")
        settings = {
            name.removeprefix(_ATTRIBUTE): _setting(op.attributes[name], op)
            for name in op.attributes
            if name.startswith(_ATTRIBUTE)
        }
        if op.name in _CONSTANTS:
            kind, settings = "Constant", {"value": _setting(op.attributes["value"], op)}
        elif op.name == "torch_c.from_builtin_tensor":
            kind, settings = "BitCast", {"to": helper.np_dtype_to_tensor_dtype(tensor_type(op.result).dtype)}
        for name, region in zip(_GRAPHS.get(kind, ["body"]), op.regions):
            settings[name] = self.graph(region.blocks[0], name)
        inputs, outputs = [self._names[x] for x in op.operands], [self._name(x, "%") for x in op.results]
        domain = "" if onnx.defs.has(kind) else "com.microsoft"  # the dialect drops it
        return [helper.make_node(kind, inputs, outputs, domain=domain, **settings)]


def _setting(attribute: ir.Attribute, op: ir.Operation) -> Any:
    if isinstance(attribute, ir.ArrayAttr):
        return [_setting(each, op) for each in attribute] or None
    if isinstance(attribute, ir.IntegerAttr | ir.FloatAttr | ir.StringAttr):
        return attribute.value
    if (values := constant_value(attribute, Type.of(attribute.type))) is None:
        raise unsupported(op, "has a constant that cannot be read")
    return numpy_helper.from_array(values)
