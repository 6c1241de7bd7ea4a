import jax.numpy as jnp
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from jax import lax

from tests.targets.tensix.support import matmul, normal, only_kernel, run, run_in_kernels, softmax
from tt_transforms.recipes.tensix import fused_kernel
from workloads.programs import attention, blur, conv, layernorm, sobel


def pool(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")


def causal(q, k):
    scores = q @ k.T
    below = lax.broadcasted_iota(int, scores.shape, 0) >= lax.broadcasted_iota(int, scores.shape, 1)
    return jnp.exp(jnp.where(below, scores / 8, -jnp.inf)).sum(1)


IMAGE = (1, 45, 70, 1)
PROGRAMS = {
    "transposed": (lambda a, b: a.T @ b.T, [(45, 70), (33, 45)]),
    "batched": (matmul, [(3, 40, 33), (3, 33, 50)]),
    "matrix times vector": (matmul, [(70, 45), (45,)]),
    "two products": (lambda x, a, b: np.tanh(x @ a) * (x @ b), [(40, 50), (50, 60), (50, 60)]),
    "softmax of columns": (lambda x: softmax(x, 0), [(45, 70)]),
    "softmax of a middle axis": (lambda x: softmax(x, 1), [(3, 45, 20)]),
    "layer norm": (layernorm, [(2, 20, 45), (45,), (45,)]),
    "attention": (attention, [(2, 45, 20)] * 3),
    "causal mask": (causal, [(45, 20)] * 2),
    "one number": (lambda x: (x * x).sum(), [(45, 70)]),
    "product": (lambda x: (1 + x / 9).prod(1), [(45, 7)]),
    "run-time taps": (lambda x, a, b: conv(conv(x, a), b), [IMAGE, (1, 5, 1, 1), (3, 1, 1, 1)]),
    "2-D taps": (conv, [IMAGE, (3, 4, 1, 1)]),
    "strided stencil": (lambda x, w: conv(x, w, stride=2), [IMAGE, (3, 3, 1, 1)]),
    "dilated stencil": (lambda x, w: conv(x, w, dilation=3), [IMAGE, (3, 3, 1, 1)]),
    "sobel": (sobel, [IMAGE]),
    "depthwise": (lambda x, w: conv(x, w, groups=5), [(2, 20, 20, 5), (3, 3, 1, 5)]),
    "convolution": (lambda x, w: conv(x, w, stride=2), [(2, 9, 11, 20), (3, 3, 20, 24)]),
    "max pooling": (pool, [(1, 9, 11, 40)]),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_odd_sizes(name):
    function, shapes = PROGRAMS[name]
    run_in_kernels(function, normal(*shapes))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x.max(1),
        lambda x: (-x).min(0),
        lambda x: (1 / x).sum(1),
        lambda x: (x * np.log(-x)).sum(0),
        lambda x: softmax(x * 300),
        lambda x: np.exp(x) @ (1 / x).T,
    ],
)
def test_padding_lanes_never_count(function):
    """Zeros would change each of these, or make a NaN."""
    run_in_kernels(function, [-1 - np.abs(normal((45, 70))[0])], tolerance=1e-4)


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_band_spreads_a_bad_pixel_no_further_than_the_stencil(bad):
    (image,) = normal(IMAGE)
    image[0, 20, 30] = bad
    assert "band0" in only_kernel(lambda x: blur(x, 3), [image]).source
    assert run(lambda x: blur(x, 3), [image])["redone_on_cpu"]


def test_nor_one_that_the_kernel_itself_makes():
    image = np.abs(normal(IMAGE)[0])
    image[0, 20, 30] = 0
    run(lambda x: 1.0 * (blur(jnp.log(x), 3) > -0.5), [image])


def test_a_matmul_keeps_its_own_nans_on_the_chip():
    a, b = normal((45, 70), (70, 33))
    a[3, 69], b[69, 32] = np.nan, np.inf
    run_in_kernels(matmul, [a, b])


@settings(max_examples=15, derandomize=True, deadline=None, database=None, phases=[Phase.generate])
@given(
    st.sampled_from(["two products", "softmax of columns", "attention", "run-time taps", "convolution"]),
    st.lists(st.sampled_from([1, 5, 32, 33, 64]), min_size=4, max_size=4),
    st.sampled_from([0, 2, 32, 40]),
    st.sampled_from([(8, 8), (3, 2)]),
)
def test_any_blocking_gives_the_same_values(name, sizes, depth, grid):
    function, shapes = PROGRAMS[name]

    def everything(s):
        shape = s.program.ops[-1].results[0].type.shape
        # At most six blocks a dimension, to keep the simulator quick.
        block = [min(max(size, extent // 6), extent) for size, extent in zip(sizes, shape)]
        fused_kernel(s, s.program.ops, block, depth if depth != 2 or "taps" in name else 0, grid=grid)

    assert len(run_in_kernels(function, normal(*shapes), everything)["kernels"]) == 1
