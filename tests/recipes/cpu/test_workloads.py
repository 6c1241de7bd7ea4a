"""`auto` on the sample workloads, against the JAX functions that they were exported from."""

from pathlib import Path

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.verification import Reference
from workloads.programs import PROGRAMS

WORKLOADS = Path(__file__).parents[3] / "workloads"
FUSED = {"blur_valid", "blur_same_rgb", "sobel", "unsharp", "harris", "dense_gelu", "softmax", "layernorm"}
FUSED |= {"attention", "dw_pw"}


@pytest.mark.parametrize("name", PROGRAMS)
def test_matches_jax(name):
    program = PROGRAMS[name]
    inputs = program.inputs()
    kernel = tt.compile(WORKLOADS / f"{name}.mlir")
    expected = jax.tree.leaves(jax.jit(program.fn)(*inputs))
    for number, (got, want) in enumerate(zip(jax.tree.leaves(kernel(*inputs)), expected, strict=True)):
        got, want = np.float32(got), np.float32(want)
        tolerance = (2e-2 if name.startswith("bf16") else 1e-4) * np.abs(want).max()
        if name == "mlp_train":
            # Held to the update, plus the rounding of the weights that it is added to.
            tolerance = 1e-4 * np.abs(want - inputs[number]).max() + np.spacing(np.abs(want).max())
        np.testing.assert_allclose(got, want, rtol=0, atol=tolerance)
    assert name not in FUSED or kernel.dispatches == 1


@pytest.mark.parametrize("name", ["onnx_resnet_block", "torch_attention"])
def test_matches_numpy(name):
    program = tt.load(WORKLOADS / f"{name}.mlir")
    case = Reference(program.entry).typical(seed=0)
    difference = case.judge([tt.compile(program)(*case.inputs)])
    assert difference.matches, difference


@pytest.mark.parametrize(
    ("flags", "lanes"),
    [
        (["--iree-llvmcpu-target-triple=aarch64-linux-gnu"], 4),
        (["--iree-llvmcpu-target-triple=x86_64-linux-gnu", "--iree-llvmcpu-target-cpu=cascadelake"], 16),
        (["--iree-llvmcpu-target-triple=x86_64-linux-gnu", "--iree-llvmcpu-target-cpu=haswell"], 8),
    ],
)
@pytest.mark.parametrize("name", ["unsharp", "attention"])
def test_cross_compiles_with_the_targets_own_vectors(name, flags, lanes):
    kernel = tt.compile(WORKLOADS / f"{name}.mlir", flags=flags)
    assert kernel.dispatches >= 1
    assert f"vector<{lanes}xf32>" in kernel.script
    assert f"vector<{2 * lanes}xf32>" not in kernel.script
