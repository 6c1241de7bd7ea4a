import subprocess

import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MULTIPLY_ADD, Payload
from tt_transforms.recipes import separable_blur
from tt_transforms.targets.cpu import build, runtime
from tt_transforms.targets.cpu.flags import with_defaults
from tt_transforms.targets.job import Job
from tt_transforms.targets.signature import Signature
from tt_transforms.toolchain import SCRIPT_FLAG, tool_path


def blur(shape, taps, *, same=False, tags=("separable_blur = true", "other"), dynamic=()):
    """A payload with a pair of passes for each number of taps, its inputs, and NumPy's result."""
    p = Payload()
    x = p.argument(*shape, dynamic=dynamic)
    passes = [(count, axis) for count in taps for axis in (2, 1)]
    for count, axis in passes:
        halo = [count // 2 * (d == axis) for d in range(4)]
        x = p.pad(x, halo, halo) if same else x
        sizes = [p.grown(size, 1 - count) if d == axis else size for d, size in enumerate(x.sizes)]
        weights = p.argument(*((1, count) if axis == 2 else (count, 1)), shape[3])
        x = p.generic(
            tags[axis == 1],
            "n, y + k, x + l, c; k, l, c -> n, y, x, c",
            [x, weights],
            p.fill(sizes),
            MULTIPLY_ADD,
        )
    expected, *weights = inputs = p.inputs(0, 1)
    for (count, axis), weight in zip(passes, weights):
        expected = np.pad(expected, [(count // 2 * (same and d == axis),) * 2 for d in range(4)])
        windows = np.lib.stride_tricks.sliding_window_view(expected, count, axis)
        expected = np.einsum("nyxck,kc->nyxc", windows, weight.reshape(count, -1))
    return p.text(x), inputs, expected


@pytest.fixture(scope="module")
def script():
    return str(separable_blur)


CASES = {
    "three pairs": ((1, 701, 1103, 1), (3, 5, 7), {}),
    "smaller than a tile": ((1, 9, 11, 1), (3,), {}),
    "too many taps to unroll": ((1, 120, 130, 1), (101,), {}),
    "every stage tagged": ((1, 40, 50, 1), (3, 2), {"tags": ("separable_blur",) * 2}),
    "padded, batched, with channels": ((2, 40, 50, 8), (5,), {"same": True}),
    "three channels": ((2, 40, 85, 3), (3,), {}),
    "padded, with four channels": ((1, 37, 70, 4), (5,), {"same": True}),
    "dynamic": ((1, 40, 50, 1), (3,), {"dynamic": (1, 2)}),
}


@pytest.mark.parametrize("name", CASES)
def test_one_script_serves_any_image(script, name):
    shape, taps, options = CASES[name]
    text, inputs, expected = blur(shape, taps, **options)
    program = tt.load(text)
    compiled = build.build(Job(program, script))
    assert compiled.dispatches == len(taps)
    for driver in ("local-sync", "local-task"):
        kernel = runtime.Kernel(compiled.binary, Signature.of(program), driver=driver)
        np.testing.assert_allclose(kernel(*inputs), expected, rtol=1e-5)


def stock_compile(payload, script, folder):
    (folder / "script.mlir").write_text(script)
    flags = [flag for flag in with_defaults([]) if "-target-" in flag]
    command = [tool_path("iree-compile"), "-", *flags, f"{SCRIPT_FLAG}={folder / 'script.mlir'}"]
    return subprocess.run(command, input=payload.encode(), capture_output=True)


def test_stock_iree_compile_takes_the_script(script, tmp_path):
    text, inputs, expected = blur((1, 40, 50, 1), (3,))
    kernel = runtime.Kernel(stock_compile(text, script, tmp_path).stdout, Signature.of(tt.load(text)))
    np.testing.assert_allclose(kernel(*inputs), expected, rtol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("separable_blur", "blurr"), "the payload has no op tagged separable_blur"),
        (("x + l", "(x + l) mod 48"), "has loops that this script knows"),
    ],
)
def test_the_script_fails_where_it_does_not_apply(script, tmp_path, change, message):
    text, _, _ = blur((1, 40, 50, 1), (3,))
    finished = stock_compile(text.replace(*change), script, tmp_path)
    assert finished.returncode == 1
    assert message in finished.stderr.decode()


@pytest.mark.parametrize("with_payload", [False, True])
def test_wide_tiles_outgrow_the_stack(with_payload):
    text, inputs, expected = blur((1, 100, 700, 1), (5,))
    wide = separable_blur(tile=(32, 1024), vector=(2, 16))
    kernel = tt.compile(text, wide if with_payload else str(wide), verify=False, driver="local-task")
    np.testing.assert_allclose(kernel(*inputs), expected, rtol=1e-5)


def test_sliding_makes_one_kernel_of_a_chain():
    text, inputs, expected = blur((1, 40, 50, 1), (3, 5))
    kernel = tt.compile(text, separable_blur(sliding=True))
    assert kernel.dispatches == 1
    np.testing.assert_allclose(kernel(*inputs), expected, rtol=1e-5)


@pytest.mark.parametrize("tagging", ["scope", "metadata"])
def test_a_jax_blur_with_same_padding_and_several_channels(tagging):
    jax = pytest.importorskip("jax")
    from jax.experimental.xla_metadata import set_xla_metadata

    def smooth(x, shape):
        taps = np.broadcast_to(np.float32([1, 4, 6, 4, 1]).reshape(*shape, 1, 1) / 16, (*shape, 1, 3))
        layout = ("NHWC", "HWIO", "NHWC")
        return jax.lax.conv_general_dilated(
            x, taps, (1, 1), "SAME", dimension_numbers=layout, feature_group_count=3
        )

    def tagged_blur(x):
        with (
            jax.named_scope("separable_blur") if tagging == "scope" else set_xla_metadata(separable_blur=True)
        ):
            x = smooth(x, (1, 5))
        return smooth(x, (5, 1))

    image = np.random.default_rng(0).random((1, 70, 90, 3), np.float32)
    for sliding in (None, False):
        kernel = tt.compile(tt.load(tagged_blur, image), separable_blur(sliding=sliding))
        assert kernel.dispatches == 1
        assert (
            "step 32 parallel"
            in str(tt.explain(tt.load(tagged_blur, image), separable_blur(sliding=sliding)))
        ) == (sliding is False)
        np.testing.assert_allclose(kernel(image), tagged_blur(image), rtol=1e-5)
