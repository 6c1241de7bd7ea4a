"""Lanes that hold no element must make no NaN: it would send a call with finite values to the CPU."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from tests.targets.tensix.support import normal, only_kernel, run_in_kernels
from workloads.programs import conv


def pooled(x):
    x = lax.reduce_window(
        x[None, None], -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), [(0, 0)] * 2 + [(1, 1)] * 2
    )
    return conv(x, np.ones((1, 1, 5, 5), np.float32), stride=2, layout=("NCHW", "OIHW", "NCHW"))


def cosines(x):
    unit = x / jnp.linalg.norm(x, axis=1, keepdims=True)
    return unit.T @ unit


FUNCTIONS = {
    "entropy": lambda x: (x * jnp.log(x)).sum(1),
    "cosines": cosines,
    "padded reciprocal": lambda x: jnp.pad(x[1:, 1:] ** -1.5, 2) + 1,
    "very negative logits": lambda x: jax.nn.logsumexp(x, 1),
    "pooling": pooled,
    "NaN that is not chosen": lambda x: jnp.where(x > 0, x, jnp.nan),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_spare_lanes_that_hold_zeros(name):
    def function(x):
        return FUNCTIONS[name](jnp.concatenate([x * 2, x], 1))  # which the device pads with zeros

    x = np.abs(*normal((23, 13))) + np.float32(0.1)
    assert not run_in_kernels(function, [-100 - x if "negative" in name else x])["redone_on_cpu"]


def test_whole_tiles_need_no_mask():
    assert "mask" not in only_kernel(lambda x: jnp.log(jax.nn.softmax(x)), normal((64, 64))).source


def test_a_nan_that_is_chosen():
    run_in_kernels(lambda x: jnp.where(x > 0, jnp.nan, x) + jnp.where(x < 1, x, jnp.nan), normal((8, 8)))
