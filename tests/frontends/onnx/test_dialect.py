"""MLIR in the ONNX dialect gives the model's own values."""

import onnx
import pytest
from iree.compiler.extras import onnx_importer

import tt_transforms as tt
from tests.frontends.onnx.cases import parsed
from tests.frontends.onnx.test_ops import SIZES, case
from tt_transforms.frontends.from_onnx import from_dialect
from tt_transforms.program.contexts import new_context


def in_dialect(model):
    info = onnx_importer.ModelInfo(onnx.shape_inference.infer_shapes(model))
    module = info.create_module(new_context())
    onnx_importer.NodeImporter.define_function(info.main_graph, module.operation).import_all()
    return module


@pytest.mark.parametrize("name", ["pixel shuffle", "pad, wrap", "order of uint8", "lstm", "branch"])
def test_ops_that_iree_gets_wrong(name):
    each = case(name, SIZES[0], is_open=False)
    for value, x in zip(each.model.graph.output, each.expected):
        value.CopyFrom(
            onnx.helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, x.shape)
        )
    if name == "branch":
        for arm, rows in zip(each.model.graph.node[0].attribute, (6, 3)):
            arm.g.output[0].CopyFrom(
                onnx.helper.make_tensor_value_info(arm.g.output[0].name, 1, [rows, 4, 7, 10])
            )
    assert each.fault_in(tt.evaluate(tt.load(str(in_dialect(each.model))), *each.inputs)) is None


def test_a_plain_network_is_left_to_iree_so_that_scripts_fit_its_file():
    module = in_dialect(parsed("(float[2,2] x) => (float[2,2] y) { m = MatMul(x, x) y = Relu(m) }"))
    assert from_dialect(module.operation) is None


def test_a_refusal_has_its_line():
    text = str(in_dialect(parsed("(float[2] x) => (float[2] y) { y = Elu<alpha=1.0>(x) }")))
    with pytest.raises(tt.PayloadError, match=r"<text>:4: onnx\.Elu .*unsupported attribute 'tilt'"):
        tt.load(text.replace("onnx.alpha", "onnx.tilt"))
