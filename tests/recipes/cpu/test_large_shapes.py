"""`auto` finds kernels that fit small caches for shapes too large to run in a test."""

import jax
import jax.numpy as jnp
import pytest

import tt_transforms as tt
from tests.recipes.cpu.test_random_networks import exported
from tt_transforms.scheduling import Lowering
from tt_transforms.targets.cpu.machine import Machine
from tt_transforms.targets.cpu.target import CpuTarget
from workloads.programs import blur, conv, dw_pw, harris_conv, layernorm, softmax

pytestmark = pytest.mark.filterwarnings("error:.*is left to IREE")

NCHW = ("NCHW", "OIHW", "NCHW")
PARTS = [
    (jnp.matmul, (4096, 65536), (65536, 4096)),
    (jnp.matmul, ("a", "b"), ("b", "c")),
    (jnp.matmul, (3, 16384), (16384, 50257)),
    (lambda a, b: a.T @ b, (200_000, 64), (200_000, 64)),
    (lambda a, b: jnp.tanh(a).T @ b.T, ("a", 300), (500, "a")),
    (lambda x, w: softmax(layernorm(x, 2.0, 1.0) @ w), ("a", "b", 16384), (16384, 128_000)),
    (lambda x: softmax(x.T).T, (100_000, 4000)),
    (lambda x: layernorm(x, 2.0, 1.0), ("a", "b")),
    (lambda x: x - x.mean((0, 2, 3), keepdims=True), (64, 256, 112, 112)),
    (lambda x: blur(blur(x, 31), 63), (1, 8000, 30_000, 3)),
    (lambda x: harris_conv(jnp.pad(x, ((0, 0), (2, 2), (2, 2), (0, 0)))), (1, "a", "b", 1)),
    (conv, (1, 512, 512, 2048), (3, 3, 2048, 2048)),
    (lambda x, w: conv(x, w, 16, "VALID", layout=NCHW), ("a", 3, 1024, 1024), (1280, 3, 16, 16)),
    (lambda x, w: jax.nn.relu(conv(x, w, layout=NCHW)), ("a", 64, "b", "c"), (64, 64, 3, 3)),
    (dw_pw, (1, 64, 2000, 1024), (7, 7, 1, 1024), (1024,), (1, 1, 1024, 4096), (4096,)),
    (
        lambda a, b: a.astype(jnp.int32) @ b.astype(jnp.int32),
        (512, 50_001, jnp.int8),
        (50_001, 512, jnp.int8),
    ),
]


@pytest.fixture(scope="module")
def program():
    def every_part(*arguments):
        given = iter(arguments)
        return [function(*(next(given) for _ in shapes)) for function, *shapes in PARTS]

    return tt.load(exported(every_part, [shape for _, *shapes in PARTS for shape in shapes]))


@pytest.mark.parametrize("machine", [Machine(16, 32), Machine(64, 32, l2=1 << 20, cores=64)])
def test_every_group_gets_a_kernel(program, machine):
    target = CpuTarget()
    target.machine = machine
    assert len(tt.recipes.auto.trace(program, target, Lowering(kernels=True)).generated) >= len(PARTS)
