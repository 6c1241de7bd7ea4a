import numpy as np
import pytest
import torch
from torch.nn import functional

from tt_transforms.errors import PayloadError
from tt_transforms.frontends import load
from tt_transforms.program import Kind

WEIGHTS = {"stem": (6, 3, 3, 2), "bias": (6,), "each": (6, 1, 3, 3), "halves": (4, 3, 1, 1), "fc": (5, 40)}
NETWORK = """\
!image = tensor<1x6x5x4xf32>
module @net attributes {module.state = "TOP_F32", module.weight_file = "net.npz"} {
  func.func @main(%arg0: tensor<1x3x9x8xf32>) -> tensor<1x5xf32> {
    %none = "top.None"() : () -> none
    %x = "top.Input"(%arg0) {mean = [1.0, 2.0, 3.0]} : (tensor<1x3x9x8xf32>) -> tensor<1x3x9x8xf32>
    %stem = "top.Weight"() : () -> tensor<6x3x3x2xf32> loc("stem")
    %bias = "top.Weight"() : () -> tensor<6xf32> loc("bias")
    %a = "top.Conv"(%x, %stem, %bias) {kernel_shape = [3, 2], strides = [2, 2], pads = [2, 1, 0, 0], do_relu = true, relu_limit = 1.5 : f64} : (tensor<1x3x9x8xf32>, tensor<6x3x3x2xf32>, tensor<6xf32>) -> !image loc("first")
    %each = "top.Weight"() : () -> tensor<6x1x3x3xf32> loc("each")
    %b = "top.Conv"(%a, %each, %none) {kernel_shape = [3, 3], strides = [1, 1], pads = [2, 1, 2, 1], dilations = [2, 1], group = 6} : (!image, tensor<6x1x3x3xf32>, none) -> !image
    %c = "top.MaxPool"(%b) {kernel_shape = [3, 3], strides = [1, 1], pads = [1, 1, 1, 1], pad_value = 0} : (!image) -> !image
    %d = "top.AvgPool"(%b) {kernel_shape = [3, 3], strides = [1, 1], pads = [1, 1, 1, 1], count_include_pad = false} : (!image) -> !image
    %e = "top.AvgPool"(%b) {kernel_shape = [3, 3], strides = [1, 1], pads = [1, 1, 1, 1], count_include_pad = true} : (!image) -> !image
    %f = "top.Add"(%c, %d, %e) {coeff = [1.0, -2.0, 1.0], do_relu = false} : (!image, !image, !image) -> !image
    %halves = "top.Weight"() : () -> tensor<4x3x1x1xf32> loc("halves")
    %g = "top.Conv"(%f, %halves, %none) {kernel_shape = [1, 1], strides = [1, 2], pads = [0, 0, 0, 0], group = 2} : (!image, tensor<4x3x1x1xf32>, none) -> tensor<1x4x5x2xf32>
    %fc = "top.Weight"() : () -> tensor<5x40xf32> loc("fc")
    %y = "top.MatMul"(%g, %fc, %none) {right_transpose = true, left_transpose = false} : (tensor<1x4x5x2xf32>, tensor<5x40xf32>, none) -> tensor<1x5xf32>
    return %y : tensor<1x5xf32>
  }
}
"""  # noqa: E501


def reference(*arrays):
    x, stem, bias, each, halves, fc = map(torch.from_numpy, arrays)
    a = functional.conv2d(functional.pad(x, (1, 0, 2, 0)), stem, bias, stride=2).clamp(0, 1.5)
    b = functional.conv2d(a, each, padding=(2, 1), dilation=(2, 1), groups=6)
    d, e = (functional.avg_pool2d(b, 3, 1, 1, count_include_pad=counts) for counts in (False, True))
    f = functional.max_pool2d(b, 3, 1, 1) - 2 * d + e
    return functional.conv2d(f, halves, stride=(1, 2), groups=2).flatten(1) @ fc.T


def test_without_their_file_weights_are_arguments(check, normal):
    arrays = normal((1, 3, 9, 8), *WEIGHTS.values())
    check(load(NETWORK), arrays, reference(*arrays), compiled=True)


def test_weights_come_from_the_file_beside_the_module(tmp_path, check, normal):
    x, *weights = normal((1, 3, 9, 8), *WEIGHTS.values())
    (file := tmp_path / "net.mlir").write_text(NETWORK)
    np.savez(tmp_path / "net.npz", **dict(zip(WEIGHTS, weights)))
    program = load(file)
    check(program, [x], reference(x, *weights))
    assert next(op.tags for op in program.ops if op.kind == Kind.CONVOLUTION) == {"first": True}

    np.savez(tmp_path / "net.npz", stem=weights[0])
    with pytest.raises(PayloadError, match="has no array named 'bias'"):
        load(file)
    (tmp_path / "net.npz").write_bytes(b"not a zip file")
    with pytest.raises(PayloadError, match="cannot read the weights"):
        load(file)


def test_the_small_ops(check, normal):
    x, p = normal((2, 3, 4, 5), (3,))
    t, column = torch.from_numpy(x), p[:, None, None]
    cases = {
        '"top.Relu"(%x) {relu_limit = 0.5}': x.clip(0, 0.5),
        '"top.LeakyRelu"(%x) {alpha = 0.1}': functional.leaky_relu(t, 0.1),
        '"top.PRelu"(%x, %p)': functional.prelu(t, torch.from_numpy(p)),
        '"top.Sigmoid"(%x) {scale = 2.0, bias = 1.0, log = false}': 2 * t.sigmoid() + 1,
        '"top.SiLU"(%x)': functional.silu(t),
        '"top.GELU"(%x)': functional.gelu(t),
        '"top.HardSwish"(%x)': functional.hardswish(t),
        '"top.HardSigmoid"(%x) {alpha = 0.5, beta = 0.25}': (x / 2 + 0.25).clip(0, 1),
        '"top.Clip"(%x) {min = -1.0, max = 0.5}': x.clip(-1, 0.5),
        '"top.Softmax"(%x) {axis = 1 : si32, log = true}': t.log_softmax(1),
        '"top.SubConst"(%x) {const_val = 3.0, is_reverse = true}': 3 - x,
        '"top.Mul"(%x, %x) {do_relu = true, relu_limit = 2.0}': (x * x).clip(0, 2),
        '"top.Scale"(%x, %p, %p)': x * column + column,
        '"top.BatchNorm"(%x, %p, %p, %p, %p) {epsilon = 9.0}': (x - column) / np.sqrt(column + 9) * column
        + column,
        '"top.Concat"(%x, %x) {axis = 2 : si32}': np.concatenate([x, x], 2),
        '"top.Permute"(%x) {order = [0, 2, 3, 1]}': x.transpose(0, 2, 3, 1),
        '"top.Reshape"(%x) {shape = [0, -1]}': x.reshape(2, -1),
        '"top.Upsample"(%x) {scale_h = 2, scale_w = 3}': functional.interpolate(t, scale_factor=(2, 3)),
        '"top.Pad"(%x) {paddings = [0, 0, 1, 2, 0, 0, 3, 0], val = 7.0}': functional.pad(
            t, (2, 0, 1, 3), value=7
        ),
        '"top.AvgPool"(%x) {kernel_shape = [4, 5], strides = [1, 1], '
        "pads = [0, 0, 0, 0], keepdims = false}": x.mean((2, 3)),
    }

    def spelled(array):
        return f"tensor<{'x'.join(map(str, array.shape))}xf32>"

    results = ", ".join(map(spelled, cases.values()))
    lines = [f"func.func @main(%x: {spelled(x)}, %p: {spelled(p)}) -> ({results}) {{"]
    for number, (op, value) in enumerate(cases.items()):
        operands = ", ".join([spelled(x)] * op.count("%x") + [spelled(p)] * op.count("%p"))
        lines.append(f"%{number} = {op} : ({operands}) -> {spelled(value)}")
    lines.append(f"return {', '.join(f'%{n}' for n in range(len(cases)))} : {results}}}")
    check(load("\n".join(lines)), [x, p], list(cases.values()))


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("top.MaxPool", "top.LRN", r"top\.LRN cannot be imported", 11),
        ("left_transpose = false", "left_transpose = true", "left_transpose = True is not supported", 18),
        ("strides = [1, 2]", "strides = [1, 1]", "is declared to give 1x4x5x2xf32", 16),
        ("strides = [1, 2]", "strides = [1, 0]", "must be positive", 16),
        ("strides = [1, 2], ", "", "is malformed.*strides", 16),
        ("group = 2", "group = 3", "do not fit 6 channels in 3 groups", 16),
        ("tensor<1x4x5x2xf32>", "tensor<*xf32>", "only static shapes", 16),
        ("pads = [2, 1, 0, 0]", "pads = [2, 1]", "two dimensions", 8),
    ],
)
def test_refusals_name_the_op_and_its_line(old, new, message, line):
    with pytest.raises(PayloadError, match=message) as refusal:
        load(NETWORK.replace(old, new))
    assert refusal.value.at.line == line
