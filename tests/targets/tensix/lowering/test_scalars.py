import jax
import jax.numpy as jnp
import numpy as np
import pytest

from tests.targets.tensix.support import normal, run, run_in_kernels

BODIES = {
    "arithmetic": lambda x, y: (x + 1) * (y - 2) / (3 + x * x) - jnp.maximum(x, y) * 0.3 + jnp.minimum(x, 0),
    "functions": lambda x, y: jnp.tanh(x) + jnp.sin(y) * jnp.exp(x) + jnp.sqrt(jnp.abs(y)) + jnp.floor(x),
    "exact gelu": lambda x, y: jax.nn.gelu(x * y, approximate=False),
    "softplus and elu": lambda x, y: jax.nn.softplus(x) + jax.nn.elu(y),
    "small log1p": lambda x, y: jnp.log1p(1e-6 * x),
    "powers": lambda x, y: x**3 + (y * y + 1) ** -2 + 2.0**x,
    "gamma": lambda x, y: jnp.sign(x) * jnp.abs(x) ** 2.2,
    "comparisons": lambda x, y: jnp.where((x >= y) & ~(x < 0) | (jnp.floor(x) == jnp.floor(y)), x, 2 * y),
    "truth values": lambda x, y: x <= y,
    "infinite arm": lambda x, y: jnp.where(x > 0, y, jnp.exp(200 * x + 1000.0 * (x > 0))),
}


@pytest.mark.parametrize("name", BODIES)
def test_bodies(name):
    run_in_kernels(BODIES[name], normal((40, 50), (40, 50)))


def test_comparisons_treat_nan_as_ieee_does():
    x, y = normal((8, 8), (8, 8))
    x[0], y[:, 0] = np.nan, np.nan
    run_in_kernels(lambda x, y: 1.0 * (x >= y) + 2.0 * ~(x < y) + 4.0 * (x != y) + 8.0 * jnp.isnan(x), [x, y])


@pytest.mark.parametrize("shape", [(50,), (40, 1), (1, 1), (3, 1, 50), (3, 1, 1)])
def test_broadcasts(shape):
    run_in_kernels(lambda x, y: x * y - y, normal((3, 40, 50), shape))


def test_a_nan_in_the_arm_not_chosen_does_not_leak():
    assert run(lambda x: jnp.where(x > 0, jnp.log(x), 0), normal((8, 8)))["redone_on_cpu"]


def test_nor_does_a_comparison_hide_that_nan():
    fields = run(lambda x: 1.0 * (jnp.where(x > 0, jnp.log(x), 1) > 0), normal((8, 8)))
    assert fields["redone_on_cpu"]


def test_what_tensix_cannot_do_stays_on_the_host():
    fields = run(lambda x, w: jnp.arctan2(x @ w, 2.0), normal((40, 50), (50, 30)))
    assert len(fields["kernels"]) == len(fields["host_ops"]) == 1
    assert fields["host_flop_share"] == pytest.approx(1 / 101)
