"""Programs on which IREE alone misreads memory or stops, against JAX."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import torch
from jax import lax

import tt_transforms as tt

X = np.random.default_rng(0).standard_normal((70, 40), np.float32)
routes = pytest.mark.parametrize(
    "schedule", ["auto", tt.schedule(lambda s: None)], ids=["auto", "left_to_iree"]
)


def check(function, arguments, schedule="auto", examples=None):
    results = tt.compile(tt.load(jax.jit(function), *(examples or arguments)), schedule)(*arguments)
    for got, expected in zip(results, jax.jit(function)(*arguments), strict=True):
        np.testing.assert_allclose(np.float32(got), np.float32(expected), rtol=1e-5, atol=1e-6)


@routes
def test_a_part_is_written_over_its_own_array(schedule):
    def shifted(x, n):
        a, b, c, d = (x * factor for factor in (2, 3, 4, 5))
        return (
            lax.dynamic_update_slice(a, a[:30], (n, 0)),
            lax.dynamic_update_slice(b, b[:30, :30], (n, n)),
            lax.dynamic_update_slice(c, lax.dynamic_slice(c, (n, 0), (30, 40)), (n + 1, 0)),
            lax.dynamic_update_slice(lax.dynamic_update_slice(d, x[:2], (n, 0)), d[:30], (n, 0)),
            lax.fori_loop(0, n, lambda _, y: y.at[1:].set(y[:-1]), x),
        )

    check(shifted, (X, np.int32(3)), schedule)


@routes
def test_empty_products_and_flipped_slices(schedule):
    check(lambda x: (x[:, :0] @ x[:0], x[::-1, ::-3]), (X,), schedule)


def test_random_numbers_from_a_constant_key():
    def noisy(x):
        return [x + jax.random.uniform(key, x.shape) for key in jax.random.split(jax.random.PRNGKey(1))]

    check(noisy, (X[:3, :4],))


def test_a_mask_keeps_a_nan_in_bf16():
    check(
        lambda x, y: (x * (y > 0), (y < 0) * x),
        [np.array(each, jnp.bfloat16) for each in ([np.nan, np.inf, 2], [-1, -1, 1])],
    )


def test_an_integer_meets_itself_at_a_symbolic_size():
    example = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n"), np.uint8)
    check(lambda i: (i - i, i == i, i * 2 < i * 2), (np.uint8([1, 200]),), examples=(example,))


@routes
def test_an_array_is_scattered_into_itself(schedule):
    def scattered(x, places):
        return (
            x.scatter_add(0, places, x),
            x.index_copy(0, places[:, 0].argsort(stable=True), x),
            x.addmm(x[:, :40], x[:40]),
        )

    arguments = torch.from_numpy(X), torch.randint(70, X.shape, generator=torch.Generator().manual_seed(0))
    module = type("Scattered", (torch.nn.Module,), {"forward": staticmethod(scattered)})()
    for got, expected in zip(
        tt.compile(tt.load(module, *arguments), schedule)(*arguments), scattered(*arguments)
    ):
        np.testing.assert_allclose(got, expected, atol=1e-4)


@routes
def test_a_loop_of_no_trips_gives_back_what_is_still_needed(schedule):
    def updated(x, trips):
        def doubled(y):
            return lax.fori_loop(0, trips, lambda _, z: z * 2, y)

        a, b, c, d = (x @ x.T * factor for factor in (1, 2, 3, 4))
        return (
            doubled(a).at[0].set(1.0) + a,
            lax.fori_loop(0, trips + 2, lambda i, z: z.at[i].set(0.0), doubled(b)) + b,
            jnp.sort(doubled(c)) + c,
            lax.cond(trips > 0, lambda: d * 2, lambda: d).at[trips].set(1.0) + d,
        )

    check(updated, (np.round(X[:20]), np.int32(0)), schedule)
