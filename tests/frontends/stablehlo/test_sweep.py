"""JAX's ops over every dtype, against JAX."""

import re
from pathlib import Path

import jax
import numpy as np
import pytest

import tt_transforms as tt
from tests.frontends.stablehlo.jax_ops import OPS
from tests.frontends.stablehlo.sweeping import DTYPES, names_for, wrong_ops

OPS_A_MODULE = 24


@tt.schedule
def left_to_iree(s):
    pass


@pytest.mark.parametrize("dtype", ["bfloat16", "int32", "bool"])
def test_a_sample(dtype):
    names = np.random.default_rng(DTYPES.index(dtype)).choice(names_for(dtype), 6, replace=False)
    assert not wrong_ops(names.tolist(), dtype)


@pytest.mark.parametrize(
    ("dtype", "names"),
    [
        ("float32", "index index_by_constants scatter_add scatter_set scatter_window update_slice"),
        ("float32", "top_k approx_max_k argmax clamp max_pool_gradient to_unsigned"),
        ("int8", "as_start"),
        ("uint8", "converted_matmul converted_conv widening_dot cummax flip top_k segment_max"),
    ],
)
def test_what_stock_iree_gets_wrong(dtype, names):
    assert not wrong_ops(names.split(), dtype)


@pytest.mark.parametrize(
    ("dtype", "names"),
    [("uint8", "argmax cummax converted_conv top_k"), ("float32", "scan cond associative_scan")],
)
def test_a_symbolic_size(dtype, names):
    assert not wrong_ops(names.split(), dtype, open_rows=True)


def test_scatters_into_one_constant_do_not_see_each_other():
    assert not wrong_ops(["scatter_set", "scatter_clipped", "set_slice"], "uint8", as_constants=True)


@pytest.mark.slow
@pytest.mark.parametrize("schedule", ["auto", left_to_iree], ids=["auto", "left_to_iree"])
@pytest.mark.parametrize(
    ("dtype", "start"),
    [(dtype, start) for dtype in DTYPES for start in range(0, len(names_for(dtype)), OPS_A_MODULE)],
)
def test_every_op(dtype, start, schedule):
    names = names_for(dtype)[start : start + OPS_A_MODULE]
    assert not wrong_ops(names, dtype, schedule)


def test_the_manual_has_the_count():
    manual = (Path(__file__).parents[3] / "docs" / "frontends.md").read_text(encoding="utf-8")
    assert re.findall(r"(\d+) of JAX's ops", manual) == [str(len(OPS))]


def test_complex_numbers_far_from_one():
    def measured(x, y):
        z = jax.lax.complex(x, y)
        quotient = (1 + 2j) / z[:4]
        return abs(z), quotient.real, quotient.imag

    x, y = np.float32([[1e25, -1e-25, 3, 0, 0, np.inf], [2e25, 1e-26, -4, 2, 0, 1]])
    for got, expected in zip(tt.compile(tt.load(jax.jit(measured), x, y))(x, y), measured(x, y), strict=True):
        np.testing.assert_allclose(got, expected, rtol=1e-6)
