"""The schedules in schedules/ are right, and the scripts beside those that need no payload are current."""

from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import assert_close
from workloads.programs import attention, conv, layernorm, softmax

ROOT = Path(__file__).parents[2]
# The scripts are for one fixed CPU, so that they do not depend on where they were made.
FLAGS = ["--iree-llvmcpu-target-triple=x86_64-unknown-linux-gnu", "--iree-llvmcpu-target-cpu=x86-64-v3"]
SOURCES = sorted((ROOT / "schedules").glob("*.py"))
PAYLOAD_FREE = [path for path in SOURCES if "needs no payload" in path.read_text()]


@pytest.mark.parametrize("source", PAYLOAD_FREE, ids=lambda path: path.stem)
def test_the_script_beside_a_schedule_has_not_drifted(source, golden):
    golden(source.with_suffix(".mlir"), tt.emit(str(source), flags=FLAGS))


def odd_matmul():
    p = Payload()
    return p.text(p.matmul("any", p.argument(70, 300), p.argument(300, 90)))


@pytest.mark.parametrize("source", PAYLOAD_FREE, ids=lambda path: path.stem)
def test_the_script_gives_the_right_values(source):
    program = tt.load(ROOT / "examples/separable_blur.mlir" if source.stem == "blur" else odd_matmul())
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal(each.type.shape, np.float32) for each in program.inputs]
    kernel = tt.compile(program, str(source.with_suffix(".mlir")), verify=False)
    assert_close(kernel(*inputs), tt.evaluate(program, *inputs))


def rgb_blur(image):
    padded, (height, width, _) = jnp.pad(image, ((1, 1), (1, 1), (0, 0)), "edge"), image.shape
    across = sum(tap * padded[:, x : x + width] for x, tap in enumerate([0.25, 0.5, 0.25]))
    return sum(tap * across[y : y + height] for y, tap in enumerate([0.25, 0.5, 0.25]))


def harris(image):
    def shifted(a):
        return [[a[y : a.shape[0] - 2 + y, x : a.shape[1] - 2 + x] for x in range(3)] for y in range(3)]

    g = shifted(0.3 * image[0] + 0.6 * image[1] + 0.1 * image[2])
    dx = (g[0][2] - g[0][0] + 2 * (g[1][2] - g[1][0]) + g[2][2] - g[2][0]) / 12
    dy = (g[2][0] - g[0][0] + 2 * (g[2][1] - g[0][1]) + g[2][2] - g[0][2]) / 12
    xx, yy, xy = (sum(each for row in shifted(a) for each in row) for a in (dx * dx, dy * dy, dx * dy))
    return xx * yy - xy * xy - 0.04 * (xx + yy) * (xx + yy)


FUNCTIONS = {
    "conv_layer": (
        lambda x, w, b: jnp.maximum(conv(x, w, pad="VALID") + b, 0),
        [(2, 13, 15, 16), (3, 3, 16, 80), (80,)],
    ),
    "flash_attention": (attention, [(2, 50, 24), (2, 600, 24), (2, 600, 24)]),
    "harris": (harris, [(3, 150, 75)]),
    "layer_norm": (layernorm, [(267, 70), (70,), (70,)]),
    "matmul": (jnp.matmul, [(70, 300), (300, 190)]),
    "rgb_blur": (rgb_blur, [(150, 41, 3)]),
    "softmax": (softmax, [(130, 70)]),
}


@pytest.mark.parametrize("name", sorted({path.stem for path in {*SOURCES} - {*PAYLOAD_FREE}} | {"matmul"}))
def test_a_schedule_matches_jax_at_sizes_that_it_was_not_written_for(name):
    function, shapes = FUNCTIONS[name]
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal(shape, np.float32) for shape in shapes]
    kernel = tt.compile(tt.load(jax.jit(function), *inputs), str(ROOT / f"schedules/{name}.py"), verify=False)
    assert_close(kernel(*inputs), np.asarray(function(*inputs)))


def test_rows_of_many_whole_tiles_are_packed():
    a, b = np.random.default_rng(0).standard_normal((2, 512, 512), np.float32)
    kernel = tt.compile(tt.trace(np.matmul, a, b), str(ROOT / "schedules/packed_matmul.mlir"))
    np.testing.assert_allclose(kernel(a, b), a @ b, atol=1e-3)
