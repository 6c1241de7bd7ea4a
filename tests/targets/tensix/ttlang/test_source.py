"""Generated kernels as text; those marked `chip` meet the real compiler and a simulated Blackhole."""

import json
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import dense, matmul, only_kernel, softmax
from tt_transforms.driver.kernels import kernels
from tt_transforms.recipes.tensix import tensix
from tt_transforms.targets.tensix import build
from tt_transforms.targets.tensix.runtime.card import Card
from workloads.programs import attention, blur, layernorm

STATIC = [path for path in sorted(Path("workloads").glob("*.mlir")) if not path.stem.startswith("dyn")]


def uniform(*shapes):
    rng = np.random.default_rng(0)
    return [rng.uniform(-1, 1, shape).astype(np.float32) for shape in shapes]


def test_a_large_matmul_is_a_short_blocked_kernel_on_every_core():
    kernel = only_kernel(matmul, [np.empty((4096, 2048), np.float32), np.empty((2048, 4096), np.float32)])
    assert kernel.describe()["grid"] == [8, 8]
    assert len(kernel.source.splitlines()) < 100
    for words in ("for k in range(", "in0_block @ in1_block", "ttl.PipeNet", "block_count=2"):
        assert words in kernel.source


def test_the_source_is_the_same_every_time():
    assert len({kernels("workloads/sobel.mlir").kernels[0].source for _ in range(3)}) == 1


@pytest.fixture(scope="module")
def compiler(tt_python):
    with Card(tt_python, device=None) as card:
        yield card


@pytest.mark.chip
@pytest.mark.parametrize("data_format", ["f32", "bf16"])
@pytest.mark.parametrize(
    "payload", [Path("examples/separable_blur.mlir"), *STATIC], ids=lambda path: path.stem
)
def test_the_real_compiler_takes_every_kernel(compiler, payload, data_format):
    generated = kernels(payload, tensix(data_format=data_format)).kernels
    assert generated
    for kernel in {each.source.replace(each.name, ""): each for each in generated}.values():
        compiler.check(kernel.launch, kernel.source)


@pytest.mark.chip
@pytest.mark.parametrize(
    ("function", "shapes"), [(attention, [(1, 2048, 64)] * 3), (layernorm, [(512, 2048), (2048,), (2048,)])]
)
def test_the_real_compiler_takes_kernels_that_fill_l1(compiler, function, shapes):
    for kernel in kernels(function, examples=uniform(*shapes)).kernels:
        compiler.check(kernel.launch, kernel.source)


@pytest.fixture(scope="module")
def chip(tt_python_chip):
    """The options of `--device 0`. Opening the chip takes seconds, so every run gets the same one."""
    with Card(tt_python_chip, 0) as card, pytest.MonkeyPatch.context() as patch:
        patch.setattr(build, "Card", lambda *_: card)
        yield {"target": "p150", "device": 0, "tt_python": tt_python_chip}


@pytest.mark.chip
@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        pytest.param(lambda x: blur(x, 3), [(1, 40, 50, 1)], id="blur"),
        pytest.param(softmax, [(20, 50)], id="softmax"),
        pytest.param(dense, [(32, 64), (64, 32), (32,)], id="dense"),
        # Two constants in one expression, which the compiler would put into one register.
        pytest.param(lambda x, y: jnp.where(x > y, jax.nn.gelu(x), 1 - y), [(32, 32)] * 2, id="constants"),
    ],
)
def test_on_a_simulated_blackhole(chip, function, shapes):
    inputs = uniform(*shapes)
    report = tt.run(function, inputs=inputs, **chip)
    expected = np.asarray(function(*inputs))
    np.testing.assert_allclose(report.outputs[0], expected, rtol=0, atol=5e-3 * np.abs(expected).max())
    assert (report.fields()["host_flop_share"], report.fields()["dram_bytes"]) == (0, None)


@pytest.mark.chip
def test_a_matmul_through_the_command(chip, tt_schedule, tmp_path):
    a, b = uniform((128, 128), (128, 128))
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    done = tt_schedule(
        *(
            "run",
            "workloads/matmul_128.mlir",
            "--target",
            "p150",
            "--device",
            0,
            "--tt-python",
            chip["tt_python"],
        ),
        *(
            "--input",
            tmp_path / "a.npy",
            "--input",
            tmp_path / "b.npy",
            "--output",
            tmp_path / "c.npy",
            "--json",
        ),
    )
    assert done.status == 0, done.err
    assert "simulated Blackhole" in json.loads(done.out)["ran_on"]
    np.testing.assert_allclose(np.load(tmp_path / "c.npy"), a @ b, rtol=1e-2, atol=1e-2)
