"""The programs of workloads/, given to IREE as their frameworks exported them."""

from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.suite import blas, graphs, layers
from benchmarks.suite.case import Case, Family
from workloads import programs
from workloads.programs import Program, W

_PROGRAMS = programs.PROGRAMS | {
    "torch_attention": Program(
        "layer norm, QKV projection and attention from PyTorch, 128 tokens x 256",
        layers.projected_attention,
        [(1, 128, 256), W(768, 256, fan_in=256), W(768)],
    ),
    "onnx_resnet_block": Program(
        "ResNet basic block from ONNX, NCHW 1x64x56x56",
        layers.planar_block,
        [(1, 64, 56, 56), *[layers.planar_weight(64, 64, 3), W(64)] * 2],
    ),
}


def _sample(name: str, family: Family, **forms: Any) -> Case:
    exported = Path(programs.__file__).with_name(f"{name}.mlir")
    return Case(name, family, _PROGRAMS[name], source=exported.read_text, **forms)


CASES = [
    _sample("blur_valid", Family.STENCILS),
    _sample("blur_same_rgb", Family.STENCILS),
    _sample("sobel", Family.STENCILS),
    _sample("unsharp", Family.STENCILS),
    _sample("harris", Family.STENCILS),
    _sample("matmul_128", Family.MATMULS, blas=np.matmul),
    _sample("matmul_aligned", Family.MATMULS, blas=np.matmul),
    _sample("matmul_odd", Family.MATMULS, blas=np.matmul),
    _sample("matmul_tb", Family.MATMULS, blas=blas.matmul_tb),
    _sample("matmul_batched", Family.MATMULS, blas=np.matmul),
    _sample("dense_gelu", Family.MATMULS, blas=blas.dense_gelu),
    _sample("dyn_dense_relu", Family.MATMULS, blas=blas.dense_relu),
    _sample("bf16_dense", Family.MATMULS),
    _sample("softmax", Family.ROWS, onnx=graphs.softmax),
    _sample("layernorm", Family.ROWS, onnx=graphs.layernorm),
    _sample("attention", Family.ROWS, onnx=graphs.attention),
    _sample("torch_attention", Family.ROWS, onnx=graphs.projected_attention),
    _sample("dw_pw", Family.NETWORKS, onnx=graphs.dw_pw),
    _sample("resnet_block", Family.NETWORKS, onnx=graphs.resnet_block),
    _sample("onnx_resnet_block", Family.NETWORKS, onnx=graphs.planar_block),
    _sample("mlp_train", Family.NETWORKS),
    _sample("resnet18", Family.NETWORKS, onnx=graphs.resnet18),
]
