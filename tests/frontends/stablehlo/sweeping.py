"""Compiles many of JAX's ops as one module, and compares each with JAX's own result."""

import inspect

import jax
import ml_dtypes
import numpy as np

import tt_transforms as tt
from tests.frontends.stablehlo.jax_ops import OPS

TOLERANCES = {"float16": 4e-3, "bfloat16": 3e-2, "float32": 2e-5, "float64": 1e-12}
ROUNDED_STEP_BY_STEP = ("exp2", "gelu")
DTYPES = [*TOLERANCES, "bool", *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64))]


def kind(dtype):
    return "f" if str(dtype) in TOLERANCES else np.dtype(dtype).kind


def arrays(dtype):
    rng = np.random.default_rng(0)
    if kind(dtype) == "f":
        large = min(float(ml_dtypes.finfo(dtype).max) / 2, 1e30)
        edges = [0, 1, -1, -0.0, 0.5, -2.5, 3, np.nan, 200, -np.inf, -1e-3, np.inf, -100, large, 41, -large]
        ordinary = rng.uniform(-2, 2, (2, 16, 16))
    elif kind(dtype) == "b":
        edges, ordinary = [0, 1, 1, 0] * 4, rng.random((2, 16, 16)) < 0.3
    else:
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).bits
        edges = [0, 1, 2, 3, 7, bits - 1, bits, 41, 100, high // 2 + 1, high - 1, high, low + 1, low]
        edges += [-1, -7] if low else [200, high // 2]
        ordinary = rng.integers(low, high, (2, 16, 16), dtype, endpoint=True)
    x, y = np.meshgrid(*[np.array(edges, dtype)] * 2, indexing="ij")
    a, b = ordinary.astype(dtype)
    return {
        **{"x": x, "y": y, "a": a, "b": b},
        "i": np.int32([0, 15, 16, -1, -16, -17, 3, 3, 17, 10**9, -(10**9), 2**31 - 1, -(2**31), 4, 255, 1]),
        "j": np.int32([2, 16, -3, -17, 10**9, 0]),
        "k": np.int32([2, 14, 10**9, -20]),
        "u": np.uint8([1, 200, 15, 16]),
    }


def names_for(dtype):
    return [name for name, (kinds, _) in OPS.items() if kind(dtype) in kinds]


def difference(got, want, dtype, is_elementwise, finer=None):
    """Elementwise results are held to their own size, and sums to that of the largest.

    `finer` is JAX's result in f32 for half-width arguments. JAX rounds each step of those and we do not, so
    a value nearer to it than JAX's own is right too.
    """
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape}, not {want.dtype}{want.shape}"
    if kind(want.dtype) == "f":
        tolerance = max(TOLERANCES[str(want.dtype)], TOLERANCES.get(dtype, TOLERANCES["float32"]))
        tiny = float(ml_dtypes.finfo(want.dtype).tiny)
        got, want = got.astype(np.float64), want.astype(np.float64)
        scale = 0 if is_elementwise else np.abs(want[np.isfinite(want)]).max(initial=0)
        is_wrong = ~np.isclose(got, want, tolerance, tolerance * scale + tiny, equal_nan=True)
        if finer is not None and finer.shape == want.shape:
            is_wrong &= ~(abs(got - finer) <= abs(want - finer))
    else:
        is_wrong = got != want
    places = [tuple(map(int, place)) for place in np.argwhere(is_wrong)]
    return "; ".join(f"{got[place]} at {place}, not {want[place]}" for place in places[:3])


def wrong_ops(names, dtype, schedule="auto", *, open_rows=False, as_constants=False):
    """What is wrong with each op that differs from JAX.

    With `open_rows` the count of rows is symbolic, and with `as_constants` the compiler sees the values.
    """
    given = arrays(dtype)
    rows = jax.export.symbolic_shape("rows", constraints=["rows >= 16"]) if open_rows else (16,)
    shapes = [
        jax.ShapeDtypeStruct((*rows, *x.shape[1:]) if len(x) == 16 else x.shape, x.dtype)
        for x in given.values()
    ]
    reads = {name: list(inspect.signature(OPS[name][1]).parameters) for name in names}

    def every_op(*values):
        named = dict(zip(given, values))
        return [OPS[name][1](*map(named.get, reads[name])) for name in names]

    with jax.enable_x64():
        expected = jax.jit(every_op)(*given.values())
        finer = [None] * len(names)
        for number, name in enumerate(names if dtype.endswith("float16") else ()):
            if name in ROUNDED_STEP_BY_STEP:
                finer[number] = np.asarray(OPS[name][1](*(np.float32(given[each]) for each in reads[name])))
        constants = list(map(jax.numpy.asarray, given.values()))
        function = (lambda *_: every_op(*constants)) if as_constants else every_op
        kernel = tt.compile(tt.load(jax.jit(function), *shapes), schedule, threads=1)
    results, wrong = iter(jax.tree.leaves(kernel(*given.values()))), {}
    for name, wanted, in_f32 in zip(names, expected, finer):
        for number, want in enumerate(jax.tree.leaves(wanted)):
            if found := difference(
                np.asarray(next(results)), np.asarray(want), dtype, "a" not in reads[name], in_f32
            ):
                wrong[f"{name}[{number}]"] = found
    return wrong
