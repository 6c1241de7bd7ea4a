"""Variants that run only with --kept-aside. They test the recipes, so do not profile or tune on them."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from benchmarks.suite import blas, graphs, layers
from benchmarks.suite.case import Case, Family
from benchmarks.suite.onnx_builder import Graph
from workloads.programs import Program, W, blur, dw_pw, mlp_shapes, mlp_step

_aside = partial(Case, kept_aside=True)


def _instance_norm(x: Array, scale: Array, shift: Array) -> Array:
    normal = (x - x.mean((2, 3), keepdims=True)) * jax.lax.rsqrt(x.var((2, 3), keepdims=True) + 1e-5)
    return normal * scale[:, None, None] + shift[:, None, None]


def _bottleneck(x: Array, *weights: Array) -> Array:
    w1, b1, w2, b2, w3, b3 = weights
    y = jax.nn.relu(layers.planar_conv(jax.nn.relu(layers.planar_conv(x, w1, b1)), w2, b2))
    return jax.nn.relu(x + layers.planar_conv(y, w3, b3))


def _bottleneck_graph(g: Graph, x: str, *weights: np.ndarray) -> str:
    w1, b1, w2, b2, w3, b3 = weights
    y = g("Relu", graphs.planar_conv(g, g("Relu", graphs.planar_conv(g, x, w1, b1)), w2, b2))
    return g("Relu", g("Add", x, graphs.planar_conv(g, y, w3, b3)))


CASES = [
    _aside(
        "blur_rgba",
        Family.STENCILS,
        Program("11-tap blur, 1x375x501x4", partial(blur, n=11), [(1, 375, 501, 4)]),
    ),
    _aside(
        "gaussian_difference",
        Family.STENCILS,
        Program(
            "difference of two blurs, 2x600x800x1", lambda x: blur(x, 3) - blur(x, 7), [(2, 600, 800, 1)]
        ),
    ),
    _aside(
        "matmul_shallow",
        Family.MATMULS,
        Program("900x72 @ 72x650", jnp.matmul, [(900, 72), (72, 650)]),
        blas=np.matmul,
    ),
    _aside(
        "dense_tokens",
        Family.MATMULS,
        Program(
            "dense + bias + relu, 4x77x768 -> 640",
            lambda x, w, b: jax.nn.relu(x @ w + b),
            [(4, 77, 768), W(768, 640), W(640)],
        ),
        blas=blas.dense_relu,
    ),
    _aside(
        "instance_norm",
        Family.ROWS,
        Program("instance norm, NCHW 2x48x60x60", _instance_norm, [(2, 48, 60, 60), W(48), W(48)]),
        onnx=lambda g, *operands: g("InstanceNormalization", *operands, epsilon=1e-5),
    ),
    _aside(
        "dw_pw_strided",
        Family.NETWORKS,
        Program(
            "depthwise 3x3 with stride 2 + pointwise, 1x56x56x128 -> 256",
            partial(dw_pw, stride=2),
            [(1, 56, 56, 128), W(3, 3, 1, 128), W(128), W(1, 1, 128, 256), W(256)],
        ),
        onnx=partial(graphs.dw_pw, stride=2),
    ),
    _aside(
        "bottleneck_planar",
        Family.NETWORKS,
        Program(
            "ResNet bottleneck, NCHW 1x512x14x14 through 128 channels",
            _bottleneck,
            [
                (1, 512, 14, 14),
                *(layers.planar_weight(128, 512, 1), W(128)),
                *(layers.planar_weight(128, 128, 3), W(128)),
                *(layers.planar_weight(512, 128, 1), W(512)),
            ],
        ),
        onnx=_bottleneck_graph,
    ),
    _aside(
        "mlp_train_tanh",
        Family.NETWORKS,
        Program(
            "SGD step, tanh MLP 300-400-200-20, batch 96",
            partial(mlp_step, act=jnp.tanh),
            mlp_shapes([300, 400, 200, 20], 96),
        ),
    ),
]
