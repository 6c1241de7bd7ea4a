import numpy as np
import pytest
import torch
from torch.nn import functional

from tt_transforms.errors import PayloadError
from tt_transforms.frontends import load

# Ops in each of the three spellings of 2023: generic with properties, generic with attributes, and custom.
NETWORK = """\
!image = tensor<1x4x4x6xf32>
func.func @main(%x: tensor<1x3x8x7xf32>, %stem: tensor<6x3x2x3xf32>, %bias: tensor<6xf32>, %each: tensor<3x3x6x1xf32>) -> tensor<1x2xf32> {
  %order = "tosa.const"() <{value = dense<[0, 2, 3, 1]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %a = "tosa.transpose"(%x, %order) : (tensor<1x3x8x7xf32>, tensor<4xi32>) -> tensor<1x8x7x3xf32>
  %b = "tosa.conv2d"(%a, %stem, %bias) <{dilation = array<i64: 1, 1>, pad = array<i64: 2, 0, 0, 1>, stride = array<i64: 2, 2>}> : (tensor<1x8x7x3xf32>, tensor<6x3x2x3xf32>, tensor<6xf32>) -> !image
  %c = "tosa.clamp"(%b) {max_fp = 0x7F800000 : f32, max_int = 0 : i64, min_fp = 0.0 : f32, min_int = 0 : i64} : (!image) -> !image
  %d = tosa.depthwise_conv2d %c, %each, %bias {dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image, tensor<3x3x6x1xf32>, tensor<6xf32>) -> !image
  %e = "tosa.max_pool2d"(%d) {kernel = [3, 3], pad = [1, 1, 1, 1], stride = [1, 1]} : (!image) -> !image
  %f = tosa.avg_pool2d %d {acc_type = f32, kernel = array<i64: 3, 3>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>} : (!image) -> !image
  %g = tosa.sigmoid %f : (!image) -> !image
  %h = "tosa.mul"(%e, %g) <{shift = 0 : i32}> : (!image, !image) -> !image
  %i = "tosa.reduce_max"(%h) <{axis = 1 : i64}> : (!image) -> tensor<1x1x4x6xf32>
  %j = "tosa.reshape"(%i) <{new_shape = array<i64: 1, 24>}> : (tensor<1x1x4x6xf32>) -> tensor<1x24xf32>
  %fc = "tosa.const"() <{value = dense_resource<__elided__> : tensor<2x24xf32>}> : () -> tensor<2x24xf32>
  %offset = "tosa.const"() <{value = dense<[1.0, 2.0]> : tensor<2xf32>}> : () -> tensor<2xf32>
  %y = "tosa.fully_connected"(%j, %fc, %offset) : (tensor<1x24xf32>, tensor<2x24xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %y : tensor<1x2xf32>
}
"""  # noqa: E501


def reference(*arrays):
    x, stem, bias, each, fc = map(torch.from_numpy, arrays)
    c = functional.conv2d(functional.pad(x, (0, 1, 2, 0)), stem.permute(0, 3, 1, 2), bias, stride=2).relu()
    d = functional.conv2d(c, each.permute(2, 3, 0, 1), bias, padding=1, groups=6)
    h = (
        functional.max_pool2d(d, 3, 1, 1)
        * functional.avg_pool2d(d, 3, 1, 1, count_include_pad=False).sigmoid()
    )
    return h.amax(2).mT.reshape(1, 24) @ fc.T + torch.tensor([1, 2])


@pytest.mark.parametrize(("newline", "compiled"), [("\n", True), ("\r\n", False)])
def test_a_network_whose_elided_weights_become_arguments(newline, compiled, check, normal):
    arrays = normal((1, 3, 8, 7), (6, 3, 2, 3), (6,), (3, 3, 6, 1), (2, 24))
    check(load(NETWORK.replace("\n", newline)), arrays, reference(*arrays), compiled)


def test_padding_slicing_and_weights_in_a_blob(check):
    text = """
    func.func @main(%x: tensor<2x2xf32>) -> tensor<2x3xf32> {
      %widths = "tosa.const"() {value = dense<[[1, 0], [0, 2]]> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
      %a = "tosa.pad"(%x, %widths) : (tensor<2x2xf32>, tensor<2x2xi32>) -> tensor<3x4xf32>
      %b = "tosa.slice"(%a) {start = [0, 1], size = [2, -1]} : (tensor<3x4xf32>) -> tensor<2x3xf32>
      %two = "tosa.const"() {value = dense_resource<two> : tensor<1x1xf32>} : () -> tensor<1x1xf32>
      %y = "tosa.sub"(%b, %two) : (tensor<2x3xf32>, tensor<1x1xf32>) -> tensor<2x3xf32>
      return %y : tensor<2x3xf32>
    }
    {-# dialect_resources: {builtin: {two: "0x0400000000000040"}} #-}
    """
    x = np.array([[1, 5], [3, 4]], np.float32)
    check(load(text), [x], np.array([[-2, -2, -2], [3, -2, -2]], np.float32))


@pytest.mark.parametrize(
    ("old", "new", "message", "line"),
    [
        ("tosa.sigmoid", "tosa.resize", r": tosa\.resize cannot be imported", 10),
        ("shift = 0", "shift = 3", "shift = 3 is not supported", 11),
        ("%g = tosa.sigmoid %f", "%g = tosa.sigmoid %z", "undeclared SSA value", 10),
    ],
)
def test_refusals_name_the_op_and_its_line(old, new, message, line):
    with pytest.raises(PayloadError, match=message) as refusal:
        load(NETWORK.replace(old, new))
    assert refusal.value.at.line == line
