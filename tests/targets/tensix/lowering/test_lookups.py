"""Rows that are picked, or replaced, by indices that are only known at run time."""

import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
import torch

import tt_transforms as tt
from tests.targets.tensix.support import normal, run

TILE = 4096
IDS = np.int32([[1, 69, -3], [7, 7, 0]])


def reads_no_floats(fields):
    return not any("f32" in op or "bf16" in op for op in fields["host_ops"])


@pytest.mark.parametrize(("dtype", "axis"), [(np.float32, 0), (np.float32, 1), (ml_dtypes.bfloat16, 0)])
def test_a_constant_table_is_looked_up_exactly(dtype, axis):
    table = normal((70, 90))[0].astype(dtype)
    table[1, 1] = -np.inf
    report = tt.run(lambda ids: jnp.take(table, ids, axis, mode="wrap"), inputs=[IDS], target="n150")
    np.testing.assert_array_equal(report.outputs[0], np.take(table, IDS, axis))
    assert reads_no_floats(report.fields())
    assert report.fields()["kernels"][0]["data_format"] == ("f32" if dtype == np.float32 else "bf16")


def test_only_the_ids_of_an_embedding_go_up():
    model = torch.nn.Sequential(torch.nn.Embedding(100, 64), torch.nn.LayerNorm(64))
    compiled = tt.compile(model, examples=[ids := torch.arange(32)[None] * 3], target="n150")
    for given in ids, 99 - ids:
        np.testing.assert_allclose(compiled(given), model(given).detach(), atol=1e-5)
    assert compiled.build.report()["host_device_bytes"] == 3 * 32 * 4 + 2 * TILE
    with pytest.raises(tt.Error, match="out of range"):
        compiled(ids + 7)


def test_rows_of_a_kernels_result():
    fields = run(lambda x, w, ids: jnp.matmul(x, w)[:, ids] @ w.T, [*normal((2, 70, 20), (20, 40)), IDS])
    assert reads_no_floats(fields)


def test_a_table_that_is_an_argument_sends_only_its_rows():
    fields = run(
        lambda table, ids, w: jnp.matmul(table[ids], w), [*normal((999, 32)), IDS[0], *normal((32, 32))]
    )
    assert fields["host_device_bytes"] == 3 * TILE


class Caching(torch.nn.Module):
    def forward(self, x, positions, cache):
        return (x @ cache.index_copy_(1, positions, x.tanh()).mT).softmax(-1)


def test_a_cache_that_pytorch_updates_never_leaves():
    x, cache = map(torch.tensor, normal((2, 3, 32), (2, 64, 32)))
    compiled = tt.compile(Caching(), examples=[x, torch.arange(3), cache], target="n150")
    resident = compiled.to_device(cache)
    for positions in torch.tensor([[0, 1, 2], [61, 62, 63], [40, 7, 8]]):
        got = compiled(x := -x, positions, resident)
        np.testing.assert_allclose(got.to_host(), Caching()(x, positions, cache), atol=1e-5)
        np.testing.assert_allclose(resident.to_host(), cache, atol=1e-6)
    fields = compiled.build.report()
    assert fields["host_device_bytes"] < cache.nbytes and not fields["host_ops_between_kernels"]
