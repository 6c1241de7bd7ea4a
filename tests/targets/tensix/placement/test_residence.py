"""What crosses between host and device, and what stays."""

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from tests.targets.tensix.support import normal, run, run_in_kernels
from tt_transforms.recipes.tensix import fused_kernel, tensix
from workloads.programs import conv, softmax

TILE = 4096
APART = lambda s: tensix(s, fuse=False)  # noqa: E731


def test_weights_go_up_once_and_intermediates_share_memory_in_l1():
    x, *weights = normal((64, 64), *[(64, 64)] * 5)

    def layers(x):
        for w in weights:
            x = np.tanh(x @ w / 8)
        return x

    compiled = tt.compile(layers, tt.schedule(APART), examples=[x], target="n150")
    for given in x, -x:
        np.testing.assert_allclose(compiled(given), layers(given), atol=1e-5)
        fields = compiled.build.report()
        assert (fields["host_device_bytes"], fields["constant_bytes"]) == (8 * TILE, 20 * TILE)
        assert (fields["dram_bytes"], fields["l1_tensor_bytes"]) == (28 * TILE, 8 * TILE)


BETWEEN = {
    "transpose": lambda y: y.T,
    "reshape": lambda y: y.reshape(28, 60),
    "heads": lambda y: y.reshape(40, 3, 14).transpose(1, 0, 2),
    "slice": lambda y: y[3:38, 5:40],
    "strides": lambda y: y[::-1, 1::3],
    "pad": lambda y: jnp.pad(y, ((2, 30), (33, 1)), constant_values=-1.5),
    "concatenation": lambda y: jnp.concatenate([y[:, 20:], jnp.ones((40, 3)), y], 1),
    "update": lambda y: lax.dynamic_update_slice(y, y[:5, :7], (30, 33)),
}


@pytest.mark.parametrize("name", BETWEEN)
def test_rearranging_between_kernels_stays_on_the_device(name):
    def function(x, w):
        moved = BETWEEN[name](jnp.matmul(x, w))
        return softmax(moved), moved.sum(0)

    assert not run_in_kernels(function, normal((40, 20), (20, 42)), APART)["redone_on_cpu"]


@pytest.mark.parametrize(
    "layout", [("NHWC", "HWIO", "NHWC"), ("NCHW", "OIHW", "NCHW")], ids=lambda each: each[0]
)
def test_a_convolutional_network_needs_no_windows_from_the_host(layout):
    def shape(order, **sizes):
        return [sizes[axis] for axis in order]

    def network(x, a, b, c):
        x = jax.nn.relu(conv(x, a, stride=2, layout=layout))
        window = shape(layout[0], N=1, H=2, W=2, C=1)
        x = lax.reduce_window(x, -jnp.inf, lax.max, window, window, "VALID")
        return conv(conv(x, b, groups=40, layout=layout), c, dilation=2, layout=layout)

    filters = (shape(layout[1], H=3, W=3, I=i, O=o) for i, o in [(3, 40), (1, 40), (40, 8)])
    run_in_kernels(network, normal(shape(layout[0], N=2, H=18, W=21, C=3), *filters))


def test_the_weights_of_a_stem_are_not_spread_into_bands():
    image, w = normal((1, 3, 224, 224), (64, 3, 7, 7))
    stem = tt.kernels(lambda x: conv(x, w, stride=2, layout=("NCHW", "OIHW", "NCHW")), examples=[image])
    assert sum(each.tensor.bytes for each in stem.constants) < 4 * image.nbytes


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_a_key_value_cache_never_leaves(dtype):
    def step(cache, x, w, position):
        cache = lax.dynamic_update_slice(cache, jnp.matmul(x, w), (position, 0))
        return cache, jnp.matmul(softmax(jnp.matmul(x, cache.T)), cache)

    cache, w, *tokens = ((each / 4).astype(dtype) for each in normal((256, 64), (64, 64), *[(1, 64)] * 3))
    compiled = tt.compile(step, examples=[cache, tokens[0], w, np.int32(0)], target="n150")
    resident, weights = compiled.to_device(cache), compiled.to_device(w)
    tolerance, tile = (1e-5, TILE) if dtype == np.float32 else (2e-2, TILE // 2)
    for number, (x, position) in enumerate(zip(tokens, np.int32([0, 77, 255]))):
        earlier, before = resident, cache
        (resident, got), (cache, wanted) = (
            compiled(resident, x, weights, position),
            step(cache, x, w, position),
        )
        assert compiled.build.report()["host_device_bytes"] == (2 if number else 2 + 16 + 4) * tile
        for array, expected in (got, wanted), (resident, cache), (earlier, before):
            np.testing.assert_allclose(np.float32(array.to_host()), np.float32(expected), atol=tolerance)


def test_a_decoder_step_with_a_position_and_a_mask_has_a_core_for_each_head():
    def step(q, keys, values, position):
        keys, values = (lax.dynamic_update_slice(each, q * 2, (0, position, 0)) for each in (keys, values))
        return softmax(jnp.where(jnp.arange(96) <= position, q @ keys.mT, -1e30)) @ values, keys, values

    fields = run(step, [*normal((4, 1, 32), (4, 96, 32), (4, 96, 32)), np.int32(7)])
    assert np.prod(fields["kernels"][-1]["grid"]) >= 4 and not fields["host_ops_between_kernels"]


def test_a_kernel_that_waits_for_the_host_keeps_its_turn():
    def function(x, ids):
        y = lax.dynamic_slice(x * 2, (ids.sum(), 0), (8, 32)) * (jnp.arange(32) < ids[0])
        return lax.fori_loop(0, ids[1], lambda _, z: jnp.tanh(z), y) + 1

    run(function, [*normal((40, 32)), np.int32([9, 2])])


def test_a_resident_result_with_a_leaked_nan_is_redone():
    (x,) = normal((40, 40))
    x[3, 0] = np.inf
    compiled = tt.compile(lambda x: x[:, 1:] * 2, examples=[x], target="n150")
    np.testing.assert_array_equal(compiled(compiled.to_device(x)).to_host(), x[:, 1:] * 2)


def test_a_nan_that_one_kernel_leaks_is_not_hidden_by_the_next():
    (x,) = normal((40, 40))
    x[3, 0] = np.inf

    def function(x):
        shifted = x[:, 1:] * 2
        return 1.0 * (np.concatenate([shifted, shifted]) > 0)

    assert run(function, [x], APART)["redone_on_cpu"]


def test_an_op_that_needs_the_host_gets_only_its_tensor():
    def function(x, w):
        y = jnp.matmul(x, w)
        return jnp.matmul(jnp.sort(y), w) + y

    fields = run(function, normal((32, 32), (32, 32)))
    assert fields["host_ops_between_kernels"]
    assert fields["host_device_bytes"] == 5 * TILE


def test_kernels_in_a_loop():
    def function(x, w):
        return lax.fori_loop(0, 3, lambda _, y: jnp.tanh(jnp.matmul(y, w)), x * 2) + 1

    fields = run(function, normal((40, 32), (32, 32)), tolerance=1e-4)
    assert max(kernel["launches"] for kernel in fields["kernels"]) == 3


def test_what_no_storage_can_serve_is_gathered_by_the_host_and_counted():
    payload = """
    func.func @main(%x: tensor<79xf32>) -> tensor<40x40xf32> {
      %empty = tensor.empty() : tensor<40x40xf32>
      %hankel = linalg.generic {
          indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i, j)>],
          iterator_types = ["parallel", "parallel"]}
          ins(%x : tensor<79xf32>) outs(%empty : tensor<40x40xf32>) {
      ^bb0(%in: f32, %out: f32):
        %negated = arith.negf %in : f32
        linalg.yield %negated : f32
      } -> tensor<40x40xf32>
      return %hankel : tensor<40x40xf32>
    }"""
    whole, (x,) = tt.schedule(lambda s: fused_kernel(s, s.program.ops, (40, 40))), normal((79,))
    report = tt.run(payload, whole, inputs=[x], target="n150")
    np.testing.assert_array_equal(report.outputs[0], -np.lib.stride_tricks.sliding_window_view(x, 40))
    assert report.fields()["host_rearranged_bytes"] == 4 * TILE
