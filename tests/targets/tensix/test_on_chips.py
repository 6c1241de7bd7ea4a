"""Generated kernels before Tenstorrent's real compiler, and as RISC-V binaries on simulated chips."""

import json
import subprocess
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import first, matmul
from tt_transforms.recipes.tensix import tensix
from tt_transforms.targets.tensix import build
from tt_transforms.targets.tensix.runtime.card import Card
from tt_transforms.toolchain import Limits
from workloads.programs import attention, basic_block, blur, layernorm, mlp_step, softmax

pytestmark = pytest.mark.chip

STATIC = [path for path in sorted(Path("workloads").glob("*.mlir")) if not path.stem.startswith("dyn")]
PATIENT = Limits(seconds=600)


def uniform(*shapes):
    """Every matrix after the first is a weight, and smaller."""
    rng = np.random.default_rng(0)
    return [
        (rng.uniform(-1, 1, each) / (3 if n and each[1:] else 1)).astype(np.float32)
        for n, each in enumerate(shapes)
    ]


def causal_block(x, g, b, wq, wk, wv, wo, up, down):
    h = layernorm(x, g, b)
    scores = jnp.where(jnp.tri(len(x), dtype=bool), (h @ wq) @ (h @ wk).T / 8, -jnp.inf)
    x = x + softmax(scores) @ (h @ wv) @ wo
    return x + jax.nn.relu(x @ up) @ down


def assert_close(results, expected):
    for got, wanted in zip(results, expected if isinstance(expected, tuple) else [expected], strict=True):
        np.testing.assert_allclose(got, wanted, rtol=0, atol=5e-3 * np.abs(wanted).max())


@pytest.fixture(scope="module")
def compiler(tt_python):
    with Card(tt_python, device=None) as card:
        yield card


@pytest.mark.parametrize("target", ["n150", "p150"])
@pytest.mark.parametrize("payload", STATIC, ids=lambda path: path.stem)
def test_the_real_compiler_takes_every_kernel(compiler, payload, target):
    generated = tt.kernels(payload, target=target).kernels
    for kernel in {each.source.replace(each.name, ""): each for each in generated}.values():
        compiler.check(kernel.launch, kernel.source)


@pytest.mark.parametrize(
    ("function", "shapes", "knobs"),
    [
        (attention, [(1, 2048, 64)] * 3, {}),
        (layernorm, [(4096, 1536), (1536,), (1536,)], {}),
        (matmul, [(128, 256), (256, 128)], {"weights": "bf16"}),
        (causal_block, [(64, 96), (96,), (96,), *[(96, 96)] * 6], {"data_format": "bf16"}),
        (basic_block, [(1, 14, 14, 40), *[(3, 3, 40, 40), (40,)] * 2], {"data_format": "bf16"}),
    ],
)
def test_the_real_compiler_takes_full_l1_and_mixed_formats(compiler, function, shapes, knobs):
    for kernel in tt.kernels(function, tensix(**knobs), examples=uniform(*shapes)).kernels:
        compiler.check(kernel.launch, kernel.source)


@pytest.mark.parametrize(("target", "python"), [("p150", "python-chip"), ("n150", "python-wormhole")])
def test_the_longest_kernels_load_and_one_with_bfp8_weights(tt_python, monkeypatch, target, python):
    monkeypatch.setenv("TT_SIM_MOCK_TENSIX", "1")  # cores that take their binaries and run nothing
    names = "torch_attention", "mlp_train"
    with Card(tt_python.with_name(python), 0, PATIENT) as card:
        for name in names:
            generated = tt.kernels(f"workloads/{name}.mlir", target=target).kernels
            longest = max(generated, key=lambda each: each.kernel.code_bytes)
            card.check(longest.launch, longest.source)
        (narrow,) = tt.kernels("workloads/bf16_dense.mlir", tensix(weights="bfp8_b"), target=target).kernels
        card.check(narrow.launch, narrow.source)


@pytest.fixture(scope="module")
def counters(tmp_path_factory):
    return tmp_path_factory.mktemp("chip") / "counters"


@pytest.fixture(scope="module")
def blackhole(tt_python_chip, counters):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TT_CHIP_COUNTERS", str(counters))
        card = Card(tt_python_chip, 0, PATIENT)
    with card:
        yield card


@pytest.fixture
def chip(blackhole, tt_python_chip, monkeypatch):
    """The options of `--device 0`. Opening the chip takes seconds, so every run gets the same one."""
    monkeypatch.setattr(build, "Card", lambda *_: blackhole)
    return {"target": "p150", "device": 0, "tt_python": tt_python_chip}


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        pytest.param(lambda x: blur(x, 3), [(1, 40, 50, 1)], id="blur"),
        pytest.param(basic_block, [(1, 2, 10, 8), *[(3, 3, 8, 8), (8,)] * 2], id="residual block"),
        pytest.param(causal_block, [(32, 32), (32,), (32,), *[(32, 32)] * 6], id="transformer block"),
        pytest.param(mlp_step, [(32, 20), (32,), (10, 32), (10,), (16, 20), (16, 10)], id="training step"),
        # Two constants in one expression, which the compiler would put into one register.
        pytest.param(lambda x, y: jnp.where(x > y, jax.nn.gelu(x), 1 - y), [(32, 32)] * 2, id="constants"),
        pytest.param(lambda x: jax.nn.gelu(4 * x, approximate=False), [(32, 32)], id="long function"),
    ],
)
def test_on_a_simulated_blackhole(chip, function, shapes):
    inputs = uniform(*shapes)
    report = tt.run(function, inputs=inputs, **chip)
    assert_close(report.outputs, function(*inputs))
    assert (report.fields()["host_flop_share"], report.fields()["dram_bytes"]) == (0, None)


def test_bf16_tensors_in_a_kernel_of_f32(chip):
    def function(x, w):
        return jnp.tanh(jnp.matmul(x, w, preferred_element_type=np.float32)).astype(x.dtype)

    inputs = [jnp.asarray(each, jnp.bfloat16) for each in uniform((32, 32), (32, 32))]
    report = tt.run(function, inputs=inputs, **chip)
    np.testing.assert_allclose(np.float32(report.outputs[0]), np.float32(function(*inputs)), atol=1e-2)
    assert report.fields()["host_device_bytes"] == 3 * 2048


def test_a_warm_call_moves_what_the_chip_counts(chip, counters):
    x, w = uniform((96, 32), (32, 96))
    compiled = tt.compile(lambda x: x @ w, examples=[x], **chip)
    assert "ttl.PipeNet" in tt.kernels(lambda x: x @ w, examples=[x], target="p150").kernels[0].source
    compiled(x)
    before = np.fromfile(counters, np.int64)
    assert_close([compiled(x)], x @ w)
    uploaded, downloaded, read, written = np.fromfile(counters, np.int64) - before
    assert compiled.build.report()["host_device_bytes"] == uploaded + downloaded == (3 + 9) * 4096
    assert tt.run(lambda x: x @ w, inputs=[x], target="p150").fields()["dram_bytes"] == read + written


def test_an_embedding_at_a_lower_fidelity_moves_what_the_chip_counts(chip, counters):
    (table, w), ids = uniform((50, 32), (32, 32)), np.arange(49, 17, -1, dtype=np.int32)
    compiled = tt.compile(
        lambda ids: jnp.asarray(table)[ids] @ w, tensix(fidelity="HiFi2"), examples=[ids], **chip
    )
    compiled(ids[::-1])
    before = np.fromfile(counters, np.int64)
    np.testing.assert_allclose(compiled(ids), table[ids] @ w, atol=5e-2)
    moved = (np.fromfile(counters, np.int64) - before)[:2].sum()
    assert compiled.build.report()["host_device_bytes"] == moved == 3 * 32 * 4 + 4096


def test_a_local_copy_and_a_resident_result(chip):
    def schedule(s):
        whole = first(s).tile({"m": 32}, parallel=True)
        first(s).tile({"n": 32, "k": 32})
        first(s).copy_to_local(0, at=whole)

    a, b = uniform((32, 64), (64, 64))
    compiled = tt.compile(matmul, tt.schedule(schedule), examples=[a, b], **chip)
    assert_close([compiled(compiled(compiled.to_device(a), b), b).to_host()], a @ b @ b)


def test_a_blur_on_a_simulated_wormhole_through_the_command(tt_python, tt_schedule, tmp_path):
    (image,) = uniform((1, 40, 50, 1))
    (tmp_path / "blur.mlir").write_text(str(tt.load(lambda x: blur(x, 3), image)))
    np.save(tmp_path / "in.npy", image)
    done = tt_schedule(
        *("run", tmp_path / "blur.mlir", "--target", "n150", "--json", "--device", 0),
        *("--tt-python", tt_python.with_name("python-wormhole")),
        *("--input", tmp_path / "in.npy", "--output", tmp_path / "out.npy"),
    )
    assert done.status == 0, done.err
    assert "simulated Wormhole" in json.loads(done.out)["ran_on"]
    assert_close([np.load(tmp_path / "out.npy")], blur(image, 3))


def test_a_wormhole_multicasts_from_its_second_processor(tt_python, monkeypatch):
    monkeypatch.setattr("tt_transforms.targets.tensix.ttlang.kernel.Kernel.has_long_reader", True)
    inputs = uniform((96, 32), (32, 96))
    report = tt.run(
        matmul, inputs=inputs, target="n150", device=0, tt_python=tt_python.with_name("python-wormhole")
    )
    assert_close(report.outputs, matmul(*inputs))


def test_model_py_runs_with_only_ttnn_and_tt_lang(tt_python_chip, tt_schedule, tmp_path):
    cache, table, w = uniform((8, 32), (50, 32), (32, 32))

    def step(cache, ids, position):
        cache = jax.lax.dynamic_update_slice(cache, jnp.asarray(table)[ids] @ w, (position, 0))
        return cache, jnp.tanh(cache) @ w

    inputs = [cache, np.int32([3, 49]), np.int32(5)]
    (tmp_path / "step.mlir").write_text(str(tt.load(step, *inputs)))
    done = tt_schedule("kernels", tmp_path / "step.mlir", "--target", "p150", "-o", tmp_path / "out")
    assert done.status == 0, done.err
    for number, array in enumerate(inputs):
        np.save(tmp_path / f"{number}.npy", array)
    command = [tt_python_chip, tmp_path / "out" / "model.py", "0.npy", "1.npy", "2.npy"]
    finished = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
    assert finished.returncode == 0, finished.stderr[-2000:]
    assert_close([np.load(tmp_path / f"output{n}.npy") for n in range(2)], step(*inputs))
