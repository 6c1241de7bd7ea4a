"""Each family of NumPy calls gives NumPy's own values, evaluated and compiled."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, basic_indices
from numpy.lib.stride_tricks import sliding_window_view

from tt_transforms.frontends import trace
from tt_transforms.verification import evaluate

TAPS = np.array([0.25, 0.5, 0.25], np.float32)
WEIGHTS = np.random.default_rng(1).standard_normal((5, 300), np.float32)


def arithmetic(x, y):
    row, column = y[0], y[:, :1]
    unary = [np.exp, np.exp2, np.expm1, np.sin, np.cos, np.tanh, np.arctan, np.abs, np.sign, np.square]
    unary += [np.floor, np.ceil, np.rint, np.trunc, np.negative, np.reciprocal, np.sinh, np.cosh, np.cbrt]
    positive = [np.sqrt, np.log, np.log2, np.log10, np.log1p]
    binary = [np.maximum, np.minimum, np.fmax, np.arctan2, np.hypot, np.logaddexp, np.copysign]
    return [
        *(
            x + row,
            column - x,
            2 * x,
            x / 3,
            1 / x,
            x**2,
            x**3,
            x**-2,
            x**0,
            abs(x) ** 0.5,
            abs(x) ** y,
            2.0**x,
        ),
        *(x**9, np.arcsin(np.tanh(x)), np.arccos(np.tanh(x)), np.tan(x / 4)),
        *(f(x) for f in unary),
        *(f(abs(x)) for f in positive),
        *(f(x, y) for f in binary),
        *(x > row, (x <= 0) | ~(y != 1), np.logical_and(x, y > 0), np.where(x > 0, x, 0.1 * row)),
        *(np.where(row > 0, 1, 2.5), np.clip(x, -0.5, y), x.clip(min=0), x.round(1), np.diff(x, 2, axis=1)),
        *((x * 9).astype(np.int32), (x > 0).astype(np.float32), x.astype(bool), x * TAPS[0] + np.arange(5)),
    ]


def reductions(x, y):
    return [
        *(x.sum(), x.sum(1), np.sum(x, (0, -1), keepdims=True), x.max(-1, keepdims=True), np.min(x, 0)),
        *(x.prod(0), x.mean(axis=(1, 2)), x.var(-1), np.std(x, 1, ddof=1, keepdims=True), np.add.reduce(x)),
        *((x > 1).any(0), np.all(y < 2), (x > 0).sum(-1), (x > 0).mean(), np.linalg.norm(x, axis=-1)),
        *(
            x.argmax(-1),
            np.argmin(x),
            x.argmax(1, keepdims=True),
            x[:0].sum(0),
            x - x.mean((0, 2), keepdims=True),
        ),
    ]


def products(x, y):
    return [
        *(x @ y.T, y @ y.T, x @ x.mT, y @ y[0], y[:, 0] @ y, y[0] @ y[1], x[:1] @ x.mT, y @ WEIGHTS),
        *(
            np.dot(x, y.T),
            y.T.dot(x),
            np.tensordot(x, y),
            np.tensordot(x, y, ([2], [1])),
            np.outer(y[0], TAPS),
        ),
        *(np.einsum("bij,kj->bik", x, y), np.einsum("...ij,...kj", x, x), np.einsum("ii", y[:, :4])),
        *(np.einsum("ii->i", y[:, :4]), np.einsum("bij->jb", x), np.einsum("ij,bkl,kj->bil", y, x, y)),
        *(y[:, :0] @ y.T[:0], WEIGHTS.T @ y.T),
    ]


def movements(x, y):
    return [
        *(x.T, x.transpose(1, 0, 2), np.moveaxis(x, 0, -1), x.reshape(-1, 6), x.flatten(), x[None].squeeze()),
        *(
            x[1],
            x[..., 1:4:2],
            x[:, None, -1],
            x[::-1, 3:0:-2],
            x[1, 2, 3],
            np.flip(y, 1),
            np.expand_dims(y, 1),
        ),
        *(np.concatenate([x, y[None]]), np.stack([y, y * 2], -1), np.hstack([y, y]), np.vstack([y, y[0]])),
        *(
            np.pad(y, 1),
            np.pad(y, ((1, 0), (2, 3)), constant_values=-1),
            np.pad(y, 2, constant_values=(1, 2)),
        ),
        *(np.pad(y, ((0, 2), (7, 1)), mode) for mode in ("edge", "reflect", "symmetric", "wrap")),
        *(
            np.roll(y, 2, 1),
            np.roll(y, -3),
            y.repeat(2, 0),
            np.tile(y, (2, 1, 3)),
            np.broadcast_to(y, x.shape),
        ),
        *(*np.split(y, 2), np.zeros_like(y), np.full_like(y, 2), np.ones((2, 2), like=y), y, TAPS),
        (sliding_window_view(y, 3, axis=1) * TAPS).sum(-1),
    ]


def assignments(x, y):
    out = np.zeros_like(y)
    inner = out[1:-1]
    inner += y[2:]
    out[:, ::2] -= 2 * y[:, :3]
    out[::-1] += y
    out[0] = 7
    out[out < 0] = 0
    element, before = out[0, 0], out.copy()
    out *= 2
    total = np.zeros(y.shape, np.float32)
    for plane in x:
        total += plane
    return out, inner, element, before, total, np.add(y, 1, out=np.empty_like(y))


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("family", [arithmetic, reductions, products, movements, assignments])
def test_floats(family, compiled, check, normal):
    arrays = normal((3, 4, 5), (4, 5))
    check(trace(family, *arrays), arrays, family(*arrays), compiled)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("dtype", [np.uint8, np.int32])
def test_integers(dtype, compiled, check):
    def function(a, b):
        return [
            *(
                a + b,
                a - b,
                a * b,
                a // b,
                a % b,
                -a,
                abs(a),
                a & b,
                ~a,
                a**2,
                a > b,
                np.maximum(a, b),
                a / 255,
            ),
            *(
                a.sum(0),
                a.max(),
                a @ b.T,
                a.astype(np.int16),
                np.clip(a, -500, 200),
                np.pad(a, 1, constant_values=200),
            ),
        ]

    rng = np.random.default_rng(0)
    a, b = rng.integers(-250, 250, (2, 6, 7)).astype(dtype)
    b[0, 0] = 0
    with np.errstate(divide="ignore"):
        check(trace(function, a, b), [a, b], function(a, b), compiled)


@pytest.mark.parametrize("compiled", [False, True])
def test_nan_and_infinity_keep_their_meaning(compiled, check):
    def function(x):
        tests = [np.isnan(x), np.isinf(x), np.isfinite(x), x != x]
        return (
            *tests,
            np.maximum(x, 0),
            np.fmin(x, 0),
            np.sign(x),
            x.max(1),
            x.argmax(1),
            np.hypot(x, 1),
            abs(x) ** 2.5,
            x**11,
        )

    x = np.array([[1, np.nan, -2], [-np.inf, 0, np.inf]], np.float32)
    with np.errstate(invalid="ignore"):
        check(trace(function, x), [x], function(x), compiled)


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(np.float64, 1e-12), (np.float16, 4e-3), (ml_dtypes.bfloat16, 2e-2)]
)
def test_other_floats_keep_their_type(dtype, tolerance, check):
    def softmax_of_product(x, w):
        powers = np.exp(x @ w)
        return powers / powers.sum(-1, keepdims=True)

    x, w = (np.random.default_rng(0).random(shape).astype(dtype) / dtype(4) for shape in [(4, 9), (9, 600)])
    program = trace(softmax_of_product, x, w)
    assert program.outputs[0].type.dtype == dtype
    check(program, [x, w], softmax_of_product(x.astype(float), w.astype(float)), True, tolerance)


@settings(max_examples=12, deadline=None, derandomize=True, database=None)
@given(st.data(), array_shapes(min_dims=1, max_dims=4, max_side=5))
def test_any_basic_index_reads_and_writes_as_in_numpy(data, shape):
    indices = data.draw(st.lists(basic_indices(shape, allow_newaxis=True), min_size=4, max_size=4))

    def function(x):
        x = x.copy()
        for index in indices:
            x[index] += 1 + x[index]
        return [x, *(x[index] for index in indices)]

    x = np.arange(np.prod(shape), dtype=np.float32).reshape(shape)
    for result, expected in zip(evaluate(trace(function, x), x), function(x), strict=True):
        np.testing.assert_array_equal(result, expected, strict=True)
