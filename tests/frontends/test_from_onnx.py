import runpy
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

import tt_transforms as tt
from tt_transforms.errors import PayloadError, UsageError
from tt_transforms.frontends import load
from tt_transforms.program import Kind

W, B = (np.random.default_rng(0).standard_normal(shape, np.float32) for shape in [(40, 50), (50,)])


def dense(opset=17, activation="Relu", domain=""):
    nodes = [
        helper.make_node("Gemm", ["x", "w", "b"], ["sums"], name="/encoder/dense"),
        helper.make_node(activation, ["sums"], ["y"], name="last step", domain=domain),
    ]
    nodes[0].metadata_props.add(key="pkg.torch.onnx.name_scopes", value="['', 'body', 'body.0', 'linear']")
    x, y = (helper.make_tensor_value_info(name, 1, ["batch", size]) for name, size in [("x", 40), ("y", 50)])
    graph = helper.make_graph(
        nodes, "net", [x], [y], [numpy_helper.from_array(W, "w"), numpy_helper.from_array(B, "b")]
    )
    versions = [helper.make_opsetid("", opset), helper.make_opsetid("acme", 1)]
    return helper.make_model(graph, opset_imports=versions)


def test_external_weights_an_open_batch_and_tags(tmp_path, check, normal):
    file = tmp_path / "my model é.onnx"
    onnx.save(dense(), file, save_as_external_data=True, location="weights.bin", size_threshold=0)
    program, (x,) = load(file), normal((3, 40))
    assert (program.entry.symbol, program.inputs[0].type.shape) == ("net", (None, 40))
    check(program, [x], np.maximum(x @ W + B, 0), compiled=True)
    (product,) = [op for op in program.ops if op.kind == Kind.CONTRACTION]
    assert set(product.tags) == {"/encoder/dense", "encoder", "dense", "body", "body.0"}
    assert "last step" in program.ops[-1].tags

    (tmp_path / "weights.bin").unlink()
    with pytest.raises(PayloadError, match=r"weights\.bin"):
        load(file)


def test_an_old_model_with_an_example_that_fixes_its_batch(check, normal):
    (x,) = normal((3, 40))
    program = load(dense(opset=9), x)
    assert program.outputs[0].type.shape == (3, 50)
    check(program, [x], np.maximum(x @ W + B, 0))


def test_an_example_of_the_wrong_shape():
    with pytest.raises(UsageError, match=r"'x' has shape \('batch', 40\)"):
        load(dense(), np.zeros((3, 41)))


def test_an_unknown_op_is_named_with_its_node():
    with pytest.raises(PayloadError, match=r"onnx\.Wiggle") as refusal:
        load(dense(activation="Wiggle", domain="acme").SerializeToString())
    assert "last step" in str(refusal.value)


def test_a_damaged_file(tmp_path):
    (file := tmp_path / "model.onnx").write_bytes(dense().SerializeToString()[:500])
    with pytest.raises(PayloadError, match="as an ONNX model"):
        load(file)


@pytest.mark.slow
def test_pretrained_resnet18_gives_pytorchs_logits(tmp_path):
    example = runpy.run_path(str(Path(__file__).parents[2] / "examples" / "resnet18_to_onnx.py"))
    result = tt.compile(example["export"](tmp_path))(np.load(tmp_path / "image.npy"))
    logits = np.load(tmp_path / "logits.npy")
    np.testing.assert_allclose(result, logits, atol=1e-4 * np.abs(logits).max())


def test_a_static_size_sliced_from_an_open_shape_is_a_constant(check, normal):
    model = onnx.parser.parse_model("""
        <ir_version: 9, opset_import: ["": 17]>
        scaled (float[batch, 4] x) => (float[batch, 4] y) <int64[1] last = {-1}, int64[1] end = {9}> {
            shape = Shape(x)
            width = Slice(shape, last, end)
            scale = Cast<to = 1>(width)
            y = Div(x, scale)
        }""")
    program, (x,) = load(model), normal((3, 4))
    assert [op.kind for op in program.ops] == [Kind.ELEMENTWISE]
    check(program, [x], x / 4)
