"""Exported networks with open sizes, in floats and in each of ONNX Runtime's three int8 forms."""

import functools
import io
import warnings
from collections import Counter

import numpy as np
import onnx
import pytest
import torch
import transformers as hf
from huggingface_hub import hf_hub_download
from onnxruntime import quantization

import tt_transforms as tt
from tests.frontends.onnx.cases import Case, imported, parsed, runtime_results
from tt_transforms.frontends.walking import every_op
from tt_transforms.program import Kind

SMALL = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 4, "intermediate_size": 48}
TEXT = {0: "batch", 1: "length"}
SIZES_AS_TENSORS = {"tensor.from_elements", "tensor.reshape", "tensor.extract"}


class Call(torch.nn.Module):
    def __init__(self, model, call):
        super().__init__()
        self.model, self.call = model, call

    def forward(self, *inputs):
        return self.call(self.model, *inputs)


def exported(model, call, inputs, open_axes):
    file, names = io.BytesIO(), [f"input{number}" for number in range(len(inputs))]
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Call(model, call).eval(),
            tuple(map(torch.from_numpy, inputs)),
            file,
            dynamo=False,
            input_names=names,
            dynamic_axes=dict(zip(names, open_axes)),
        )
    return onnx.load_model_from_string(file.getvalue())


def tokens(batch, length, past=0, vocabulary=50):
    mask = np.ones((batch, past + length), np.int64)
    mask[0, -1] = past + length < 3
    return [np.random.default_rng(length).integers(0, vocabulary, (batch, length)), mask]


def bert():
    model = hf.BertModel(hf.BertConfig(**SMALL, vocab_size=50))
    calls = [tokens(2, 6), tokens(3, 17), tokens(1, 1)]
    return exported(model, lambda m, ids, mask: m(ids, mask)[0], calls[0], [TEXT, TEXT]), calls


def llama():
    def step(model, ids, mask, keys, values):
        cache = hf.DynamicCache()
        cache.update(keys, values, 0)
        return model(ids, mask, past_key_values=cache).logits, cache.layers[0].keys

    def call(batch, length, past):
        return [
            *tokens(batch, length, past),
            *np.random.default_rng(0).standard_normal((2, batch, 2, past, 8), "f"),
        ]

    model = hf.LlamaForCausalLM(hf.LlamaConfig(**SMALL, vocab_size=50, num_key_value_heads=2))
    calls, cache = [call(2, 6, 4), call(1, 5, 0), call(3, 1, 9)], {0: "batch", 2: "past"}
    return exported(model, step, calls[0], [TEXT, {0: "batch", 1: "past + length"}, cache, cache]), calls


def convnet():
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(3, 8, 3, 2, 1), nn.ReLU(), nn.Conv2d(8, 8, 3, 1, 1, groups=8), nn.MaxPool2d(2)),
        *(nn.Conv2d(8, 16, 1), nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10)),
    )
    calls = [
        [np.random.default_rng(0).standard_normal(shape, "f")] for shape in [(2, 3, 12, 12), (3, 3, 9, 20)]
    ]
    return exported(model, lambda m, x: m(x), calls[0], [{0: "batch", 2: "height", 3: "width"}]), calls


def decoder():
    nn = torch.nn
    model = nn.Sequential(
        *(nn.Conv2d(3, 24, 3, 1, 1), nn.GroupNorm(4, 24), nn.SiLU()),
        *(nn.Upsample(scale_factor=2, mode="bilinear"), nn.Conv2d(24, 6, 1), nn.GroupNorm(1, 6)),
    )
    for parameter in model[1].parameters():
        nn.init.normal_(parameter)
    calls = convnet()[1]
    return exported(model, lambda m, x: m(x), calls[0], [{0: "batch", 2: "height", 3: "width"}]), calls


def outermost_ops(program):
    return Counter(
        op.name for op in every_op(program.module.operation) if op.parent and op.parent.name.endswith("func")
    )


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def evaluated(model):
    return functools.partial(tt.evaluate, imported(model))


RUNNERS = [evaluated, pytest.param(tt.compile, marks=pytest.mark.slow)]


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("make", [bert, llama, convnet, decoder])
def test_one_module_serves_every_size(make, runner):
    model, calls = make()
    assert not SIZES_AS_TENSORS & outermost_ops(imported(model)).keys()
    kernel = runner(model)
    for inputs in calls:
        results = kernel(*inputs)
        case = Case("", "", model, inputs, runtime_results(model, inputs))
        assert case.fault_in(results if isinstance(results, tuple | list) else [results]) is None


def test_a_group_norm_reshapes_only_its_statistics():
    loops = [op.results[0].type for op in tt.load(decoder()[0]).ops if op.name == "linalg.generic"]
    assert not [each for each in loops if each.shape == (None, 4, None)]


def quantized(form, model, inputs, file):
    if form == "dynamic":
        quantization.quantize_dynamic(model, file, weight_type=quantization.QuantType.QUInt8)
        return onnx.load(file)

    class Examples(quantization.CalibrationDataReader):
        feeds = iter([{"input0": inputs[0]}])

        def get_next(self):
            return next(self.feeds, None)

    settings = {
        "quant_format": quantization.QuantFormat[form],
        "activation_type": quantization.QuantType.QUInt8,
    }
    quantization.quantize_static(model, file, Examples(), per_channel=True, **settings)
    return onnx.load(file)


def assert_products_are_of_bytes(program, count):
    products = [op for op in program.ops if op.kind in (Kind.CONTRACTION, Kind.CONVOLUTION)]
    of_bytes = [op for op in products if [x.type.element for x in op.operands] == ["i8", "i8", "i32"]]
    assert len(of_bytes) >= count
    for op in of_bytes:
        body = {each.name for each in every_op(op.ir)} - {"linalg.generic", "linalg.yield"}
        assert body <= {"arith.extsi", "arith.extui", "arith.muli", "arith.addi"}


@pytest.mark.parametrize("runner", RUNNERS)
@pytest.mark.parametrize("form", ["dynamic", "QDQ", "QOperator"])
def test_int8_reaches_linalg_as_integer_products(form, runner, tmp_path):
    model, (inputs, _) = convnet()
    model = quantized(form, model, inputs, tmp_path / "int8.onnx")
    (expected,) = runtime_results(model, inputs)
    assert_products_are_of_bytes(imported(model), 4)
    # A tie may round the other way, by one of the result's 255 steps.
    np.testing.assert_allclose(np.squeeze(runner(model)(*inputs)), expected, 0, 1.1 * np.ptp(expected) / 255)


def test_a_long_integer_sum_is_exact():
    model = parsed(
        "(uint8[2,20001] a, int8[20001,3] b, uint8 z) => (int32[] y) { y = MatMulInteger(a, b, z) }"
    )
    a, b = np.full((2, 20001), 255, np.uint8), np.full((20001, 3), -127, np.int8)
    np.testing.assert_array_equal(tt.compile(model)(a, b, np.array(2, np.uint8)), 20001 * 253 * -127)


def test_an_oversize_window_is_cut_to_the_image():
    pool = "AveragePool<ceil_mode=1, kernel_shape=[1280,1280], strides=[1280,1280]>"
    program = imported(parsed(f"(float[1,4,7,7] x) => (float[] y) {{ y = {pool}(x) }}"))
    assert max(value.type.size for op in program.ops for value in op.operands) == 4 * 7 * 7


def test_random_numbers_have_their_distributions_and_change_from_call_to_call():
    text = """(float[n] x) => (float[] y, float[] z) {
        y = RandomNormalLike<mean=3.0, scale=2.0>(x)
        z = RandomUniform<shape=[40000], low=1.0, high=2.0>() }"""
    kernel, x = tt.compile(parsed(text)), np.zeros(40000, np.float32)
    (normal, uniform), (later, _) = kernel(x), kernel(x)
    np.testing.assert_allclose([normal.mean(), normal.std(), uniform.mean()], [3, 2, 1.5], atol=0.04)
    assert 1 <= uniform.min() < 1.001 and 1.999 < uniform.max() <= 2
    assert np.abs(np.corrcoef([normal, later, uniform]) - np.eye(3)).max() < 0.03


@pytest.mark.slow
@pytest.mark.parametrize("name", ["model", "model_quantized"])
def test_minilm_as_shipped(name):
    file = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx")
    program, model = tt.load(file), onnx.load(file)
    assert not SIZES_AS_TENSORS & outermost_ops(program).keys()
    assert_products_are_of_bytes(program, 36 * (name != "model"))
    kernel = tt.compile(program)
    for shape in [(1, 128), (8, 32)]:
        inputs = [*tokens(*shape, vocabulary=30000), np.zeros(shape, np.int64)]
        result, (expected,) = kernel(*inputs), runtime_results(model, inputs)
        if name == "model":
            np.testing.assert_allclose(result, expected, atol=2e-5)
        else:  # one rounding moves all that follow, so compare with what quantizing costs
            (exact,) = runtime_results(
                onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")), inputs
            )
            assert np.abs(result - expected).mean() < np.abs(exact - expected).mean()


@pytest.mark.parametrize("dtype", [np.int8, np.uint8])
def test_bytes_of_one_sign_are_multiplied_as_unsigned_by_signed(dtype):
    name, limits, random = np.dtype(dtype).name, np.iinfo(dtype), np.random.default_rng(0)
    model = parsed(f"""({name}[1,8,5,8] x, {name}[4,8,3,3] w, {name}[8,6] m, {name} a, {name} b)
        => (int32[] y, int32[] z) {{
        y = ConvInteger<pads=[1,1,1,1]>(x, w, a, b)
        z = MatMulInteger(x, m, a, b) }}""")
    shapes = [(1, 8, 5, 8), (4, 8, 3, 3), (8, 6), (), ()]
    x, w, m, a, b = inputs = [random.integers(limits.min, limits.max + 1, each, dtype) for each in shapes]
    x, w, m = (torch.from_numpy(each.astype(np.int64) - zero) for each, zero in ((x, a), (w, b), (m, b)))
    program = imported(model)
    products = [op for op in program.ops if [v.type.element for v in op.operands] == ["i8", "i8", "i32"]]
    assert len(products) >= 2
    for op in products:
        assert {"arith.extsi", "arith.extui"} <= {each.name for each in every_op(op.ir)}
    for result, expected in zip(tt.compile(model)(*inputs), (torch.conv2d(x, w, padding=1), x @ m)):
        np.testing.assert_array_equal(result, expected)
