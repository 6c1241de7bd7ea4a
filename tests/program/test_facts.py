import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from tt_transforms.program import Index, Kind

IMAGE = np.zeros((2, 9, 9, 4), np.float32)
NHWC = "NHWC", "HWIO", "NHWC"


@pytest.mark.parametrize(
    ("function", "kind", "axes"),
    [
        (lambda x: x[0, 0] @ x[1, 0].T, Kind.CONTRACTION, {"m": 9, "n": 9, "k": 4}),
        (
            lambda x: lax.conv_general_dilated(
                x, jnp.ones((3, 2, 4, 5)) * x.mean(), (1, 1), "VALID", None, None, NHWC
            ),
            Kind.CONVOLUTION,
            {"n": 2, "y": 7, "x": 8, "f": 5, "ky": 3, "kx": 2, "k": 4},
        ),
        (
            lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 3, 2, 1), (1, 2, 2, 1), "VALID"),
            Kind.POOLING,
            {"n": 2, "y": 4, "x": 4, "c": 4, "ky": 3, "kx": 2},
        ),
        (lambda x: x.sum(1), Kind.REDUCTION, {"b": 2, "y": 9, "x": 4, "k": 9}),
        (jnp.exp, Kind.ELEMENTWISE, {"b1": 2, "b": 9, "y": 9, "x": 4}),
    ],
)
def test_kinds_and_named_axes(function, kind, axes):
    op = tt.load(jax.jit(function).lower(IMAGE).as_text()).ops[-1]
    assert (op.kind, dict(zip(op.axes, op.structured.extents))) == (kind, axes)


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16, np.int32])
def test_constants_read_back(dtype):
    weights = np.arange(6).reshape(2, 3).astype(dtype)
    (op,) = tt.load(jax.jit(lambda x: x * weights).lower(weights).as_text()).ops
    (constant,) = (value.constant for value in op.operands if value.constant is not None)
    np.testing.assert_array_equal(constant, weights, strict=True)


def test_only_sums_of_multiples_are_linear():
    d0, d2, two = Index("dim", 0), Index("dim", 2), Index("const", 2)
    strided = Index("+", 0, (Index("*", 0, (d0, two)), Index("+", 0, (d2, two))))
    assert strided.linear == ({0: 2, 2: 1}, 2)
    assert Index("mod", 0, (strided, two)).linear is None
