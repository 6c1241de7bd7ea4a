"""Tensors that loops, branches and a module's state carry stay on the device."""

import jax.numpy as jnp
import numpy as np
import pytest
import torch
from jax import lax

import tt_transforms as tt
from tests.targets.tensix.support import normal, run

TILE = 4096


def layer(y, w):
    return jnp.tanh(jnp.matmul(y, w) / 4)


def halving(x, w, trips):
    return lax.while_loop(lambda c: c[1] > 0, lambda c: (layer(c[0], w), c[1] // 2), (x, trips))[0]


def swapping(x, w, trips):
    a, b = lax.fori_loop(0, trips, lambda _, c: (c[1], layer(c[0], w) + c[1]), (x, layer(x, w)))
    return a - 2 * b


def branching(x, w, trips):
    y = layer(x, w)
    return lax.cond(trips > 2, lambda: layer(y.T, w), lambda: y) * layer(y.T, w)


def nested(x, w, trips):
    outside = layer(x, w)

    def outer(n, y):
        y = lax.fori_loop(0, n, lambda _, z: layer(layer(z, w) + outside, w), y)
        return lax.cond(n % 2 == 0, lambda: y.T, lambda: layer(y, w))

    return lax.fori_loop(0, trips, outer, x)


@pytest.mark.parametrize("function", [halving, swapping, branching, nested])
def test_only_arguments_and_results_cross(function):
    x, w = normal((32, 32), (32, 32))
    compiled = tt.compile(function, examples=[x, w, np.int32(0)], target="n150")
    for trips in np.int32([4, 0, 1]):
        np.testing.assert_allclose(compiled(x, w, trips), function(x, w, trips), atol=1e-4)
        assert compiled.build.report()["host_device_bytes"] == 3 * TILE


def test_a_scan_reads_and_writes_its_sequences_on_the_device():
    def function(h, xs, w):
        return lax.scan(lambda h, x: (layer(h, w) + x,) * 2, h, xs)

    fields = run(function, normal((32, 32), (5, 32, 32), (32, 32)))
    assert (fields["host_device_bytes"], fields["host_ops"]) == (fields["compulsory_dram_bytes"], [])


def test_the_host_may_read_and_write_what_a_loop_carries():
    def function(x, w):
        def step(y):
            return jnp.sort(layer(y, w)), layer(jnp.sort(y), w) / 2

        a, b = lax.while_loop(lambda c: jnp.abs(c[1]).max() > 0.2, lambda c: step(c[1]), (x, x))
        return jnp.sort(b) + a, b

    run(function, normal((9, 40), (40, 40)), tolerance=1e-4)


def test_a_nan_that_a_loop_would_hide_is_redone():
    def function(x):
        return lax.fori_loop(0, 2, lambda _, y: jnp.pad(y[:, 1:], ((0, 0), (0, 1))) * 2, x) > 0

    (x,) = normal((40, 40))
    x[3, 0] = np.inf
    assert run(function, [x])["redone_on_cpu"]


class Recurrent(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.linear = torch.nn.Linear(32, 32)
        self.register_buffer("latest", torch.ones(32, 32))
        self.register_buffer("earlier", torch.zeros(32, 32))

    def forward(self, x):
        old = self.earlier.clone()
        self.earlier.copy_(self.latest)
        self.latest.copy_(torch.tanh(self.linear(self.latest) + x))
        return self.latest * 2 + old


@torch.no_grad()
def test_state_stays_and_each_loaded_function_has_its_own():
    module, (x,) = Recurrent(), normal((32, 32))
    tt.run(module, inputs=[torch.tensor(x)], target="n150")  # which loads it more than once
    compiled = tt.compile(module, examples=[torch.tensor(x)], target="n150")
    for _ in range(3):
        np.testing.assert_allclose(compiled(x), module(torch.tensor(x)), atol=1e-5)
    assert compiled.build.report()["host_device_bytes"] == 2 * TILE
