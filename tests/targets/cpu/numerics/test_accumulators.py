"""Long sums and scans that IREE compiles are as exact as JAX's."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt


@tt.schedule
def left_to_iree(s):
    pass


def assert_as_exact_as_jax(function, arrays, schedule, shapes=None):
    """Within JAX's own error, or else within one rounding of the result."""
    with jax.enable_x64():
        exact = function(*(np.float64(x) for x in arrays))
    got = tt.compile(tt.load(jax.jit(function), *(shapes or arrays)), schedule)(*arrays)
    for number, (ours, theirs, truth) in enumerate(zip(got, jax.jit(function)(*arrays), exact, strict=True)):
        error, jax_error = (np.abs(np.float64(x) / np.asarray(truth) - 1).max() for x in (ours, theirs))
        assert error <= max(jax_error, 2 * float(ml_dtypes.finfo(ours.dtype).eps)), f"result {number}"


def test_long_f32_sums():
    def sums(x, w):
        return x.sum(), x.sum(0), x.var(0), jnp.cumsum(x, 0), lax.cumsum(x, 0, reverse=True), w @ x, w @ w

    rng = np.random.default_rng(0)
    assert_as_exact_as_jax(
        sums, [rng.random((1 << 19, 3), "f4") + 10, np.full(1 << 19, 0.1, "f4")], left_to_iree
    )


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, pytest.param(np.float16, marks=pytest.mark.slow)])
def test_half_width_sums_and_products(dtype):
    def sums(x, w):
        image, filters, zero = x.reshape(1, 8, 8, 64), w.reshape(8, 8, 64, 1), np.zeros((), x.dtype)
        return (
            *(x @ w, x[0] @ w[:, 0], jnp.einsum("ik,kj,ik->ij", x, w, x), jnp.cumsum(x, 1)),
            lax.reduce(x, zero, lax.add, (0, 1)),
            lax.reduce_window(x, zero, lax.add, (1, 600), (1, 100), "VALID"),
            lax.conv_general_dilated(image, filters, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC")),
        )

    rng = np.random.default_rng(0)
    assert_as_exact_as_jax(
        sums, [(rng.random(s) + 0.5).astype(dtype) for s in [(4, 1024), (1024, 4)]], left_to_iree
    )


@pytest.mark.parametrize("dtype", [np.float32, pytest.param(ml_dtypes.bfloat16, marks=pytest.mark.slow)])
def test_sums_over_a_dynamic_size(dtype):
    def sums(x):
        return x.sum(0), jnp.exp(x).mean(), jnp.sum(x * x, 0)

    x = np.full((1 << 19, 4), 0.1, dtype)
    assert_as_exact_as_jax(
        sums, [x], left_to_iree, [jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, 4"), dtype)]
    )


def test_a_traced_running_sum_passes_its_own_check():
    x = np.full(1 << 20, 0.1, np.float32)
    program = tt.trace(np.cumsum, x)
    np.testing.assert_allclose(tt.compile(program)(x), np.cumsum(np.float64(x)), rtol=2e-7)
    np.testing.assert_allclose(tt.evaluate(program, x)[0], np.cumsum(np.float64(x)), rtol=2e-7)


@pytest.mark.slow
def test_what_a_tensix_target_leaves_on_the_host():
    def running_total(x):
        return np.cumsum(x * x, 1)

    x = np.ones((32, 1024), ml_dtypes.bfloat16)
    got = tt.compile(tt.trace(running_total, x), target="n150")(x)
    np.testing.assert_array_equal(got[:, -1], 1024)


def test_a_hand_schedule_is_exact_or_refused():
    @tt.schedule
    def tiled(s):
        s.match(tt.contraction).one().tile({"m": 8, "n": 16}, parallel=True)

    x = np.ones((32, 1024), ml_dtypes.bfloat16)
    program = tt.load(jax.jit(lambda x: x @ x.T), x)
    np.testing.assert_array_equal(tt.compile(program, tiled)(x), 1024)
    np.testing.assert_array_equal(tt.compile(tt.attach(program, tiled))(x), 1024)
    with pytest.raises(tt.ScheduleError, match="keep this sum in bf16"):
        tt.compile(program, tiled, portable=True)


@pytest.mark.parametrize("step", ["pad", "pack"])
def test_a_long_narrow_sum_that_is_only_rewritten_is_refused(step):
    @tt.schedule
    def rewritten(s):
        getattr(s.match(tt.reduction).one(), step)({"k": 64})

    text = """func.func @main(%x: tensor<4x1000xbf16>, %start: tensor<4xbf16>) -> tensor<4xbf16> {
      %y = linalg.reduce {arith.addf} ins(%x : tensor<4x1000xbf16>)
          outs(%start : tensor<4xbf16>) dimensions = [1]
      return %y : tensor<4xbf16>
    }"""
    with pytest.raises(tt.ScheduleError, match="drifts beyond 128"):
        tt.emit(rewritten, text, portable=True)
