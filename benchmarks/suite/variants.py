"""Other sizes, layouts and kinds in each family, so that the recipes are not fitted to workloads/."""

from functools import partial

import jax
import numpy as np
from jax import Array

from benchmarks.suite import blas, graphs, layers
from benchmarks.suite.case import Case, Family
from workloads.programs import Program, W, basic_block, blur


def _sharpened(x: Array) -> Array:
    smooth = layers.planar_blur(x, 3)
    return x - 0.5 * layers.planar_stencil(smooth, np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]]))


def _rmsnorm(x: Array, scale: Array) -> Array:
    return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + 1e-6) * scale


def _block_weights() -> list[np.ndarray]:
    return Program("", basic_block, [W(3, 3, 128, 128), W(128)] * 2).inputs(seed=1)


CASES = [
    Case(
        "blur_tiny", Family.STENCILS, Program("3-tap blur, 1x64x64x1", partial(blur, n=3), [(1, 64, 64, 1)])
    ),
    Case(
        "blur_full_hd",
        Family.STENCILS,
        Program("9-tap blur, 1x1080x1920x1", partial(blur, n=9), [(1, 1080, 1920, 1)]),
    ),
    Case(
        "blur_planar",
        Family.STENCILS,
        Program("5-tap blur, NCHW 1x3x480x640", partial(layers.planar_blur, size=5), [(1, 3, 480, 640)]),
    ),
    Case(
        "sharpen_planar",
        Family.STENCILS,
        Program("blur, Laplacian and blend, NCHW 1x3x427x641", _sharpened, [(1, 3, 427, 641)]),
    ),
    Case(
        "matmul_skinny",
        Family.MATMULS,
        Program("8x1024 @ 1024x1024", jax.numpy.matmul, [(8, 1024), (1024, 1024)]),
        blas=np.matmul,
    ),
    Case(
        "matmul_narrow",
        Family.MATMULS,
        Program("4096x96 @ 96x20", jax.numpy.matmul, [(4096, 96), (96, 20)]),
        blas=np.matmul,
    ),
    Case(
        "matvec",
        Family.MATMULS,
        Program("2048x768 @ 768", jax.numpy.matmul, [(2048, 768), (768,)]),
        blas=np.matmul,
    ),
    Case(
        "matmul_ta",
        Family.MATMULS,
        Program("(1500x200).T @ 1500x312", lambda x, y: x.T @ y, [(1500, 200), (1500, 312)]),
        blas=blas.matmul_ta,
    ),
    Case(
        "softmax_columns",
        Family.ROWS,
        Program("softmax over the first axis, 512x1000", partial(jax.nn.softmax, axis=0), [(512, 1000)]),
        onnx=partial(graphs.softmax, axis=0),
    ),
    Case(
        "rmsnorm_short",
        Family.ROWS,
        Program("RMS norm over short rows, 8x512x64", _rmsnorm, [(8, 512, 64), W(64)]),
        onnx=graphs.rmsnorm,
    ),
    Case(
        "attention_causal",
        Family.ROWS,
        Program("causal attention, 4 heads x 512 tokens x 64", layers.causal_attention, [(4, 512, 64)] * 3),
        onnx=partial(graphs.attention, causal=True),
    ),
    Case(
        "log_softmax_wide",
        Family.ROWS,
        Program("log-softmax, 16x32003", jax.nn.log_softmax, [(16, 32003)]),
        onnx=lambda g, x: g("LogSoftmax", x),
    ),
    Case(
        "mobilenet_block",
        Family.NETWORKS,
        Program(
            "MobileNetV2 inverted residual, 1x28x28x32 through 192 channels",
            layers.inverted_residual,
            [(1, 28, 28, 32), W(1, 1, 32, 192), W(192), W(3, 3, 1, 192), W(192), W(1, 1, 192, 32), W(32)],
        ),
        onnx=graphs.inverted_residual,
    ),
    Case(
        "transformer_block",
        Family.NETWORKS,
        Program(
            "pre-norm encoder layer, 128 tokens x 256, 4 heads",
            partial(layers.transformer_block, heads=4),
            layers.transformer_shapes(128, 256),
        ),
        onnx=partial(graphs.transformer_block, heads=4),
    ),
    Case(
        "resnet_block_frozen",
        Family.NETWORKS,
        Program(
            "ResNet basic block with constant weights, 1x28x28x128",
            lambda x: basic_block(x, *_block_weights()),
            [(1, 28, 28, 128)],
        ),
        onnx=lambda g, x: graphs.resnet_block(g, x, *_block_weights()),
        constants=_block_weights,
    ),
]
