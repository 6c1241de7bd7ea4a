"""`run` compares with what the user wrote."""

import jax
import numpy as np
import onnx.parser
import pytest
import torch

import tt_transforms as tt

X = np.linspace(-1, 1, 12, dtype=np.float32).reshape(3, 4)
ONNX = """<ir_version: 9, opset_import: ["" : 19]>
g (float[n, 4] x) => (float[n, 4] y) { y = Softmax(x) }"""


class Layer(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(4, 4)

    def forward(self, x, *, total):
        total.add_(x)
        return {"y": self.linear(x), "nothing": None}


def sum_of_parts(parts):
    return {"sum": parts["b"] - parts["a"][0]}


SOURCES = {
    "the NumPy function": lambda: tt.trace(sum_of_parts, {"b": X, "a": [X]}),
    "JAX": lambda: tt.load(jax.jit(sum_of_parts), {"b": X, "a": [X]}),
    "PyTorch": lambda: tt.load(Layer().eval(), X, total=X),
    "ONNX Runtime": lambda: tt.load(onnx.parser.parse_model(ONNX)),
}


@pytest.mark.parametrize(
    "runner", [pytest.param(each, marks=[pytest.mark.slow] * (each == "PyTorch")) for each in SOURCES]
)
def test_the_source_is_the_reference(runner):
    report = tt.run(SOURCES[runner]())
    assert report.fields()["reference"] == runner
    assert f"match those of {runner}" in str(report)


def test_an_import_that_differs_from_its_source_is_caught():
    def two_faced(x):
        return x + isinstance(x, np.ndarray)

    for check in (tt.run, lambda program: tt.compile(program, verify=True)):
        with pytest.raises(tt.MismatchError, match="the import gives wrong values"):
            check(tt.trace(two_faced, X))


@pytest.mark.slow
def test_a_source_that_cannot_serve_gives_way():
    def only_traced(x):
        assert not isinstance(x, np.ndarray), "not for real arrays"
        return x + 1

    report = tt.run(only_traced, inputs=[X])
    assert report.reference == "NumPy"
    assert "gave no reference: not for real arrays" in str(report)
    random = np.random.default_rng(0)
    assert tt.run(lambda x: x + random.random(4, np.float32), inputs=[X]).reference == "NumPy"
