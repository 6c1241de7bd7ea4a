"""The matmul, row and network programs as a PyTorch user would write them, with its fused operators.

Each takes the JAX function's arguments. A permuted NHWC tensor is PyTorch's channels-last, at no cost.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
import torch.nn.functional as F

from workloads.programs import STAGES

Tensor = Any


def _dense(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.linear(x, weight.T, bias)


def _conv(x: Tensor, hwio: Tensor, bias: Tensor, stride: int = 1, groups: int = 1) -> Tensor:
    return F.conv2d(x, hwio.permute(3, 2, 0, 1), bias, stride, len(hwio) // 2, groups=groups)


def _planar_conv(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return F.conv2d(x, weight, bias, padding=weight.shape[-1] // 2)


def _on_nhwc(layers: Callable[..., Tensor]) -> Callable[..., Tensor]:
    return lambda x, *weights: layers(x.permute(0, 3, 1, 2), *weights).permute(0, 2, 3, 1)


def _attention(q: Tensor, k: Tensor, v: Tensor, causal: bool = False) -> Tensor:
    return F.scaled_dot_product_attention(q[None], k[None], v[None], is_causal=causal)[0]


def _self_attention(qkv: Tensor, heads: int) -> Tensor:
    return _attention(*qkv.reshape(len(qkv), 3, heads, -1).permute(1, 2, 0, 3))


def _projected_attention(x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return _self_attention(F.linear(F.layer_norm(x[0], x.shape[-1:]), weight, bias), heads=4)[None]


def _transformer_block(x: Tensor, *weights: Tensor) -> Tensor:
    g1, b1, qkv, qkv_bias, out, out_bias, g2, b2, up, up_bias, down, down_bias = weights
    mixed = _self_attention(_dense(F.layer_norm(x, g1.shape, g1, b1), qkv, qkv_bias), heads=4)
    x = _dense(mixed.transpose(0, 1).reshape(x.shape), out, out_bias).add_(x)
    hidden = F.gelu(_dense(F.layer_norm(x, g2.shape, g2, b2), up, up_bias), approximate="tanh")
    return _dense(hidden, down, down_bias).add_(x)


def _dw_pw(x: Tensor, *weights: Tensor, stride: int = 1) -> Tensor:
    depthwise, b1, pointwise, b2 = weights
    if stride == 1:
        y = _conv(x, depthwise, b1, groups=len(b1))
    else:  # SAME padding is then all on one side
        y = F.conv2d(F.pad(x, (0, 1, 0, 1)), depthwise.permute(3, 2, 0, 1), b1, stride, groups=len(b1))
    return F.relu6(_conv(F.relu6(y, True), pointwise, b2), True)


def _inverted_residual(x: Tensor, *weights: Tensor) -> Tensor:
    expand, b1, depthwise, b2, project, b3 = weights
    wide = F.relu6(_conv(F.relu6(_conv(x, expand, b1), True), depthwise, b2, groups=len(b2)), True)
    return _conv(wide, project, b3).add_(x)


def _basic_block(x: Tensor, *weights: Tensor) -> Tensor:
    w1, b1, w2, b2, *shortcut = weights
    y = _conv(_conv(x, w1, b1, stride=2 if shortcut else 1).relu_(), w2, b2)
    return y.add_(_conv(x, shortcut[0], shortcut[1], stride=2) if shortcut else x).relu_()


def _planar_block(x: Tensor, *weights: Tensor) -> Tensor:
    """Any number of convolutions, with a skip around them all."""
    y = _planar_conv(x, *weights[:2])
    for weight, bias in zip(weights[2::2], weights[3::2]):
        y = _planar_conv(y.relu_(), weight, bias)
    return y.add_(x).relu_()


def _resnet18(x: Tensor, *weights: Tensor) -> Tensor:
    stem, stem_bias, *blocks, classes, class_bias = weights
    x = F.max_pool2d(_conv(x.permute(0, 3, 1, 2), stem, stem_bias, stride=2).relu_(), 3, 2, 1)
    for inputs, outputs in STAGES:
        count = 4 if inputs == outputs else 6
        x, blocks = _basic_block(x, *blocks[:count]), blocks[count:]
    return _dense(x.mean((2, 3)), classes, class_bias)


def _sgd_step(*arguments: Tensor, act: Callable[[Tensor], Tensor]) -> list[Tensor]:
    *weights, x, y = arguments
    with torch.enable_grad():
        learnt = [each.detach().requires_grad_() for each in weights]
        for weight, bias in zip(learnt[:-2:2], learnt[1:-2:2]):
            x = act(F.linear(x, weight, bias))
        loss = -(F.linear(x, *learnt[-2:]).log_softmax(-1) * y).mean()
        gradients = torch.autograd.grad(loss, learnt)
    return [weight.add(gradient, alpha=-0.01) for weight, gradient in zip(weights, gradients)]


_PRODUCTS = ("128", "aligned", "odd", "batched", "skinny", "narrow", "shallow")
INFERENCE: dict[str, Callable[..., Tensor]] = {
    **{f"matmul_{name}": torch.matmul for name in _PRODUCTS},
    "matvec": torch.mv,
    "matmul_ta": lambda x, y: x.T @ y,
    "matmul_tb": F.linear,
    "dense_gelu": lambda *operands: F.gelu(_dense(*operands), approximate="tanh"),
    **dict.fromkeys(("dyn_dense_relu", "bf16_dense", "dense_tokens"), lambda *each: _dense(*each).relu_()),
    "softmax": partial(torch.softmax, dim=-1),
    "softmax_columns": partial(torch.softmax, dim=0),
    "log_softmax_wide": partial(torch.log_softmax, dim=-1),
    "layernorm": lambda x, scale, shift: F.layer_norm(x, x.shape[-1:], scale, shift),
    "rmsnorm_short": lambda x, scale: F.rms_norm(x, x.shape[-1:], scale, 1e-6),
    "instance_norm": lambda x, scale, shift: F.group_norm(x, len(scale), scale, shift),
    "attention": _attention,
    "attention_causal": partial(_attention, causal=True),
    "torch_attention": _projected_attention,
    "transformer_block": _transformer_block,
    "dw_pw": _on_nhwc(_dw_pw),
    "dw_pw_strided": _on_nhwc(partial(_dw_pw, stride=2)),
    "mobilenet_block": _on_nhwc(_inverted_residual),
    **dict.fromkeys(("resnet_block", "resnet_block_frozen"), _on_nhwc(_basic_block)),
    **dict.fromkeys(("onnx_resnet_block", "bottleneck_planar"), _planar_block),
    "resnet18": _resnet18,
}
TRAINING = {
    "mlp_train": partial(_sgd_step, act=torch.relu),
    "mlp_train_tanh": partial(_sgd_step, act=torch.tanh),
}
