"""The row and network programs as an ONNX Runtime user would write them, with its fused operators.

Weights arrive as NumPy arrays and become constants, which ONNX Runtime packs before it is timed.
"""

from typing import Any

import numpy as np

from benchmarks.suite.onnx_builder import Graph, Tensor
from workloads.programs import STAGES


def _channels_first(g: Graph, x: str) -> str:
    # ONNX Runtime folds this transpose, and the one back, into its own change of layout.
    return g("Transpose", x, perm=[0, 3, 1, 2])


def _channels_last(g: Graph, x: str) -> str:
    return g("Transpose", x, perm=[0, 2, 3, 1])


def planar_conv(g: Graph, x: str, weight: np.ndarray, bias: np.ndarray, **attributes: Any) -> str:
    if "auto_pad" not in attributes:
        attributes["pads"] = [weight.shape[-1] // 2] * 4
    return g("Conv", x, weight, bias, **attributes)


def _conv(g: Graph, x: str, hwio: np.ndarray, bias: np.ndarray, stride: int = 1, **attributes: Any) -> str:
    return planar_conv(g, x, hwio.transpose(3, 2, 0, 1), bias, strides=[stride] * 2, **attributes)


def _relu6(g: Graph, x: str) -> str:
    return g("Clip", x, np.float32(0), np.float32(6))


def _dense(g: Graph, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
    return g("Add", g("MatMul", x, weight), bias)


def _basic_block(g: Graph, x: str, *weights: np.ndarray) -> str:
    w1, b1, w2, b2, *shortcut = weights
    y = _conv(g, g("Relu", _conv(g, x, w1, b1, stride=2 if shortcut else 1)), w2, b2)
    return g("Relu", g("Add", y, _conv(g, x, shortcut[0], shortcut[1], stride=2) if shortcut else x))


def softmax(g: Graph, x: str, axis: int = -1) -> str:
    return g("Softmax", x, axis=axis)


def layernorm(g: Graph, x: str, scale: Tensor, shift: Tensor) -> str:
    return g("LayerNormalization", x, scale, shift, epsilon=1e-5)


def rmsnorm(g: Graph, x: str, scale: Tensor) -> str:
    return g("RMSNormalization", x, scale, epsilon=1e-6)


def attention(g: Graph, q: str, k: str, v: str, causal: bool = False) -> str:
    heads, tokens, width = g.input_shapes[q]
    return g.attention(q, k, v, (heads, tokens, 1, width), causal=causal)


def projected_attention(g: Graph, x: str, weight: np.ndarray, bias: np.ndarray) -> str:
    _, tokens, width = g.input_shapes[x]
    normal = layernorm(g, x, np.ones(width, np.float32), np.zeros(width, np.float32))
    q, k, v = (_dense(g, normal, w.T, b) for w, b in zip(np.split(weight, 3), np.split(bias, 3)))
    shape = (1, tokens, 4, width // 4)
    return g("Transpose", g("Reshape", g.attention(q, k, v, shape), np.array(shape)), perm=[0, 2, 1, 3])


def transformer_block(g: Graph, x: str, *weights: np.ndarray, heads: int) -> str:
    g1, b1, qkv, qkv_bias, out, out_bias, g2, b2, up, up_bias, down, down_bias = weights
    tokens, width = g.input_shapes[x]
    x = g("Unsqueeze", x, np.array([0]))
    normal = layernorm(g, x, g1, b1)
    q, k, v = (_dense(g, normal, w, b) for w, b in zip(np.split(qkv, 3, axis=1), np.split(qkv_bias, 3)))
    x = g("Add", x, _dense(g, g.attention(q, k, v, (1, tokens, heads, width // heads)), out, out_bias))
    hidden = g("Gelu", _dense(g, layernorm(g, x, g2, b2), up, up_bias), approximate="tanh")
    return g("Squeeze", g("Add", x, _dense(g, hidden, down, down_bias)), np.array([0]))


def dw_pw(g: Graph, x: str, *weights: np.ndarray, stride: int = 1) -> str:
    depthwise, b1, pointwise, b2 = weights
    y = _conv(g, _channels_first(g, x), depthwise, b1, stride, group=len(b1), auto_pad="SAME_UPPER")
    return _channels_last(g, _relu6(g, _conv(g, _relu6(g, y), pointwise, b2)))


def inverted_residual(g: Graph, x: str, *weights: np.ndarray) -> str:
    expand, b1, depthwise, b2, project, b3 = weights
    x = _channels_first(g, x)
    wide = _relu6(g, _conv(g, _relu6(g, _conv(g, x, expand, b1)), depthwise, b2, group=len(b2)))
    return _channels_last(g, g("Add", _conv(g, wide, project, b3), x))


def resnet_block(g: Graph, x: str, *weights: np.ndarray) -> str:
    return _channels_last(g, _basic_block(g, _channels_first(g, x), *weights))


def planar_block(g: Graph, x: str, *weights: np.ndarray) -> str:
    w1, b1, w2, b2 = weights
    return g("Relu", g("Add", x, planar_conv(g, g("Relu", planar_conv(g, x, w1, b1)), w2, b2)))


def resnet18(g: Graph, x: str, *weights: np.ndarray) -> str:
    stem, stem_bias, *blocks, classes, class_bias = weights
    x = g("Relu", _conv(g, _channels_first(g, x), stem, stem_bias, stride=2))
    x = g("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for inputs, outputs in STAGES:
        count = 4 if inputs == outputs else 6
        x, blocks = _basic_block(g, x, *blocks[:count]), blocks[count:]
    return g("Gemm", g("Flatten", g("GlobalAveragePool", x)), classes, class_bias)
