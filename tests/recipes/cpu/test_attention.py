"""Flash attention against JAX: long rows, causal masks, shared keys and open sizes."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import tt_transforms as tt
from tests.recipes.cpu.test_values import assert_like_jax, normal
from tt_transforms.scheduling import Lowering
from tt_transforms.targets.cpu.machine import Machine
from tt_transforms.targets.cpu.target import CpuTarget


def attend(q, k, v, mask=None):
    scores = jnp.einsum("hqd,hkd->hqk", q, k) * 0.25
    return jax.nn.softmax(scores if mask is None else mask(scores)) @ v


def causal(offset):
    def mask(scores):
        rows, keys = (jax.lax.broadcasted_iota(np.int32, scores.shape, axis) for axis in (1, 2))
        return jnp.where(keys <= rows + offset, scores, -jnp.inf)

    return lambda q, k, v: attend(q, k, v, mask)


def compiled(function, *arguments):
    exported = jax.export.export(jax.jit(function))(*arguments).mlir_module()
    # Unlike JAX, other frameworks let an open size be zero.
    exported = "\n".join(line for line in exported.splitlines() if "shape_assertion(" not in line)
    assert "online_softmax" in tt.explain(exported).starter
    return tt.compile(exported)


@pytest.mark.parametrize(("rows", "keys", "offset"), [(300, 300, 0), (70, 333, 263), (290, 270, -20)])
def test_a_causal_mask_even_one_that_hides_whole_rows(rows, keys, offset):
    arrays = normal(2, rows, 16), normal(2, keys, 16), normal(2, keys, 24)
    assert_like_jax(causal(offset), *arrays, kernel=compiled(causal(offset), *arrays))


def test_long_rows_with_scores_that_grow_or_are_not_finite():
    q, k, v = 4 * normal(1, 20, 128), normal(1, 9001, 128), normal(1, 9001, 17)
    k *= np.linspace(0.01, 3, 9001, dtype=np.float32)[:, None]
    q[0, 3, 0], q[0, 5, 1] = np.nan, np.inf
    assert_like_jax(attend, q, k, v, kernel=compiled(attend, q, k, v), tolerance=1e-4)


def test_open_numbers_of_rows_and_keys_with_padding():
    def padded(q, k, v, bias):
        return attend(q, k, v, lambda scores: scores + bias)

    def shapes(rows, keys):
        return [(3, rows, 16), (3, keys, 16), (3, keys, 32), (keys,)]

    open_shapes = shapes(*jax.export.symbolic_shape("rows, keys"))
    kernel = compiled(padded, *(jax.ShapeDtypeStruct(shape, np.float32) for shape in open_shapes))
    for rows, keys, hidden in [(1, 1, 0), (5, 31, 31), (130, 257, 256), (9, 700, 300)]:
        *arrays, bias = (normal(*shape) for shape in shapes(rows, keys))
        bias[:hidden] = np.finfo(np.float32).min
        assert_like_jax(padded, *arrays, bias, kernel=kernel)
    assert not kernel(*(normal(*shape) for shape in shapes(20, 0))).any()


@pytest.mark.parametrize("l2", [256 << 10, 512 << 10])
@pytest.mark.parametrize(("keys", "depth"), [(2048, 64), (4096, 128), (512, 512)])
def test_its_buffers_fit_a_small_cache(l2, keys, depth):
    target = CpuTarget()
    target.machine = Machine(32, 16, l1=32 << 10, l2=l2, cores=1, features=("avx2", "fma"))
    program = tt.load(
        jax.jit(causal(0)).lower(*[jax.ShapeDtypeStruct((2, keys, depth), "float32")] * 3).as_text()
    )
    trace = tt.recipes.auto.trace(program, target, Lowering(kernels=True))
    assert any("maximum" in line for group in trace.generated for line in group.outline)
