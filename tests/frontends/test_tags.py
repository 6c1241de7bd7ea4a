"""Tags written in each framework reach a schedule's matcher."""

import jax
import numpy as np
import pytest
from jax.experimental.xla_metadata import set_xla_metadata

import tt_transforms as tt

TAPS = np.float32([1, 4, 6, 4, 1]) / 16


def stencil(x, taps):
    weights = np.tile(taps[:, :, None, None], (1, 1, 1, x.shape[-1]))
    layout = ("NHWC", "HWIO", "NHWC")
    return jax.lax.conv_general_dilated(x, weights, (1, 1), "SAME", None, None, layout, x.shape[-1])


@pytest.mark.parametrize(
    "tagged",
    [lambda: jax.named_scope("separable_blur"), lambda: set_xla_metadata(separable_blur=True)],
    ids=["named_scope", "set_xla_metadata"],
)
def test_separable_blur_fuses_a_jax_blur_of_three_channels(tagged, normal):
    def blur(x):
        with tagged():
            across = stencil(x, TAPS[None, :])
        return stencil(across, TAPS[:, None])

    (x,) = normal((1, 37, 45, 3))
    kernel = tt.compile(tt.load(jax.jit(blur), x), "separable_blur")
    assert kernel.dispatches == 1
    np.testing.assert_allclose(kernel(x), blur(x), atol=1e-5)


def test_a_schedule_fuses_the_stages_of_a_traced_function(normal):
    def dense(x, w):
        return tt.tag(np.tanh(tt.tag(x @ w, "product") + 1), stage="last")

    @tt.schedule
    def fused(s):
        for last in s.match(attr={"stage": "last"}):
            last.producer().compute_at(last.tile((8, 8), parallel=True))

    arrays = normal((20, 6), (6, 24))
    kernel = tt.compile(tt.trace(dense, *arrays), fused)
    assert kernel.dispatches == 1
    np.testing.assert_allclose(kernel(*arrays), dense(*arrays), atol=1e-5)


@pytest.mark.parametrize("axis", [0, -1, None])
def test_a_tag_reaches_a_reduction_that_keeps_its_axes(axis):
    def share(x):
        return x / tt.tag((x * x).sum(axis, keepdims=True), "total")

    program = tt.trace(share, np.ones((4, 6), np.float32))
    assert [op.kind for op in program.ops if "total" in op.tags] == ["reduction"]
    assert "linalg.copy" not in str(program)
