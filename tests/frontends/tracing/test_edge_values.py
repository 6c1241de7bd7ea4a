"""Traced NumPy against NumPy, on every pair of edge values of each dtype."""

import inspect

import numpy as np
import pytest

import tt_transforms as tt
from tests.frontends.stablehlo.sweeping import DTYPES, arrays, difference, kind

ON_ANY = "add multiply maximum minimum equal not_equal less greater_equal logical_and logical_xor"
BINARY = {
    "fiub": ON_ANY,
    "fiu": "subtract floor_divide remainder fmod divide",
    "iu": "left_shift right_shift bitwise_xor",
    "f": "power arctan2 hypot logaddexp fmax copysign",
}
OPS = [
    *(
        (name, kinds, (lambda f: lambda x, y: [f(x, y)])(getattr(np, name)))
        for kinds, names in BINARY.items()
        for name in names.split()
    ),
    ("unary", "fiu", lambda x: [abs(x), -x, np.sign(x), np.square(x), x**3]),
    ("by a constant", "fiu", lambda x: [x // 7, x % 7, np.clip(x, 2, 100)]),
    ("beyond the type", "iu", lambda x: [x > 2**70, x == -(2**70), x < 300, x > -1]),
    ("to float", "fiub", lambda x: [x.astype(name) for name in ("f2", "f4", "f8", "bool")]),
    ("to integer", "iub", lambda x: [x.astype(f"{sign}{size}") for sign in "iu" for size in (1, 2, 4, 8)]),
    ("wrapping", "f", lambda a: [(a * 300).astype(f"{sign}{size}") for sign in "iu" for size in (1, 2, 8)]),
    ("extremes", "fiub", lambda x, y: [f(v, 1) for f in (np.max, np.argmax, np.argmin) for v in (x, y)]),
    ("truths", "fiub", lambda x, y: [x.any(1), x.all(1), np.where(x, x, y)]),
    ("sums", "fiub", lambda a, b: [a.sum(0), a.mean(1), a.var(0), a @ b, np.cumsum(a, 1), a[:3].cumprod(0)]),
    ("products", "iub", lambda a, b: [a.astype("f4") @ b, np.einsum("ij,kj->ik", a, b), a.astype("i8") @ b]),
    ("rounding", "iu", lambda a: [np.round(a // 4, -1), np.round(a // 4, -2)]),
    (
        "through floats",
        "iu",
        lambda a: [(a / 41).astype("i8"), np.floor(a * 0.25).astype("i8"), a / 3 > a // 3],
    ),
    ("extremes of quotients", "iu", lambda a: extremes(a / 7)),
    ("moved quotients", "iu", lambda a: moved(a / 7)),
    ("written quotients", "iu", lambda a: written(a / 7)),
    ("moving", "fiub", lambda y: [y[::-1, ::-3], np.pad(y, 2, "reflect"), np.pad(y, 1), np.roll(y, 3, 1).T]),
]


def extremes(y):
    return [y.argmax(), y.argmin(1), y == y.max(), y - y.min(0) == 0, y >= np.maximum.reduce(y)]


def moved(y):
    forms = (
        y[0],
        y.T.T,
        y.copy(),
        np.where(y > 5, y, 0),
        np.stack([y, y])[1],
        np.split(y, [1])[0],
        y[[1]],
        y**1,
    )
    return [y == each for each in forms]


def written(y):
    before, row = y.copy(), y[2]
    y[0], y[y > 3] = y[1], 0.1
    row *= -1
    return [y == before, y == before[1], y == 0.1, y == -before, y[2] == row]


def check(dtype):
    given = arrays(dtype)
    chosen = [
        (name, op, list(inspect.signature(op).parameters)) for name, kinds, op in OPS if kind(dtype) in kinds
    ]

    def every_op(named):
        return [op(*map(named.get, reads)) for _, op, reads in chosen]

    with np.errstate(all="ignore"):
        expected = every_op(given)
    results, wrong = iter(tt.compile(tt.trace(every_op, given), threads=1)(*given.values())), {}
    for (name, _, reads), wanted in zip(chosen, expected):
        for number, want in enumerate(wanted):
            got = next(results)
            if (
                (got.dtype, want.dtype) == (np.float32, np.float64)
                and dtype != "float64"
                and name != "to float"
            ):
                want = want.astype(np.float32)
            if found := difference(got, want, dtype, "a" not in reads):
                wrong[f"{name}[{number}]"] = found
    assert not wrong, "\n".join(f"{name}: {text}" for name, text in wrong.items())


QUICK = ("int32",)


@pytest.mark.parametrize(
    "dtype",
    [
        pytest.param(name, marks=[] if name in QUICK else pytest.mark.slow)
        for name in DTYPES
        if name != "bfloat16"
    ],
)
def test_matches_numpy(dtype):
    check(dtype)


def test_indexing_by_arrays():
    def gathers(x, i, j):
        return [
            *(x[i], x[:, i], x[..., j], x[i, :, j[:1]], x[:, i, j[0]], x[1, :, j], x[None, 1:, i, None]),
            *(x[[2, 0]], x[i[0, 0]], x[::-1, j][j], np.take(x, i)),
            *(x.take(i * 9, 1, mode=mode) for mode in ("wrap", "clip")),
            np.take_along_axis(x, x.argmax(1, keepdims=True), 1),
        ]

    x, i, j = np.random.default_rng(0).random((3, 4, 5), "f4"), np.int32([[0, -1], [2, -3]]), np.uint8([2, 0])
    for got, want in zip(tt.compile(tt.trace(gathers, x, i, j))(x, i, j), gathers(x, i, j), strict=True):
        np.testing.assert_array_equal(got, want, strict=True)


def test_an_index_out_of_range_fails_the_call_at_its_line():
    def embed(table, ids):
        return table[ids]

    table = np.ones((4, 2), np.float32)
    kernel = tt.compile(tt.trace(embed, table, np.int64([0])))
    for index in (4, -5, 10**12):
        with pytest.raises(
            tt.CheckError, match=f":{embed.__code__.co_firstlineno + 1}: .*axis 0 with size 4"
        ):
            kernel(table, np.int64([index]))
    assert kernel(table, np.int64([-4])).shape == (1, 2)


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: x[[0, 9]], "out of bounds"),
        (lambda x: x[x > 0], "mask"),
        (lambda x: x[x], "must be integers"),
    ],
)
def test_indices_that_are_refused(function, message):
    with pytest.raises(tt.PayloadError, match=message):
        tt.trace(function, np.ones(3, np.float32))
