"""Each math function's error in ULPs, against a wider type, on every route that compiles it."""

import re
from pathlib import Path

import ml_dtypes
import mpmath
import numpy as np
import pytest
import scipy.special

import tt_transforms as tt

ELEMENTS = {"f32": np.float32, "f64": np.float64, "f16": np.float16, "bf16": ml_dtypes.bfloat16}
BOUNDS = {
    "exp": 6, "exp2": 3, "expm1": 2, "sinh": 4, "cosh": 3, "tanh": 6, "erf": 5, "erfc": 7,
    "log": 2, "log2": 2, "log10": 1, "log1p": 3, "asinh": 4, "acosh": 4, "atanh": 4,
    "powf": 1, "sqrt": 0.5, "rsqrt": 2, "cbrt": 1,
    "sin": 3, "cos": 3, "tan": 5, "asin": 3, "acos": 3, "atan": 2, "atan2": 2,
    "remf": 0, "floor": 0, "ceil": 0, "trunc": 0, "round": 0, "roundeven": 0,
}  # fmt: skip
CONSTANT_EXPONENT_BOUND = 6
ROW = 64
BINARY = ("powf", "atan2", "remf")
SPECIAL = [0, np.inf, np.nan, 1, 0.5, 2, 3, 1.5, 2.5, 10, 1000, 27, 1e-30, 1e30, 2**24 - 1, np.pi, np.pi / 2]


def by_mpmath(name):
    def reference(x):
        rough = getattr(scipy.special, name)(x.astype(np.float64)).astype(x.dtype)
        if x.dtype == np.longdouble:
            with mpmath.workdps(25):
                for i in np.flatnonzero((abs(x) < 28) & (x != 0)):
                    rough[i] = np.longdouble(str(getattr(mpmath, name)(float(x[i]))))
        return rough

    return reference


REFERENCES = {
    **{name: getattr(np, name, None) for name in BOUNDS},
    "erf": by_mpmath("erf"),
    "erfc": by_mpmath("erfc"),
    "powf": np.power,
    "remf": np.fmod,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "roundeven": np.rint,
    "round": lambda x: np.trunc(x) + np.copysign(abs(x - np.trunc(x)) >= 0.5, x),
}


def arguments(dtype, count, seed=0, subnormals=True):
    """Every pair of special values, then any bits, every scale near 1, and the ends of exp's range."""
    rng, limits = np.random.default_rng(seed), ml_dtypes.finfo(dtype)
    special = np.array([*SPECIAL, float(limits.max), 4 * float(limits.tiny)])
    special = np.append(special, [float(limits.smallest_subnormal), float(limits.tiny) / 3] * subnormals)
    pairs = np.stack(np.meshgrid(*[np.concatenate([special, -special])] * 2)).reshape(2, -1)
    shape, largest = (2, count // 6), np.log(float(limits.max))
    base = np.exp(rng.uniform(-1, 1, shape[1]) * 2.0 ** rng.uniform(-8, 3, shape[1]))
    parts = [
        pairs,
        rng.integers(256, size=(2, shape[1] * limits.bits // 8), dtype=np.uint8).view(dtype),
        rng.choice([-1, 1], shape) * 2.0 ** rng.uniform(-12, 24, shape),
        rng.uniform(-1, 1, shape) * rng.choice([1, 4, np.sqrt(largest), largest * 1.2], shape),
        [
            1 + rng.uniform(-1, 1, shape[1]) * 2.0 ** -rng.uniform(0, 20, shape[1]),
            np.pi * np.arange(shape[1]),
        ],
        [np.pi / 2 * rng.integers(2 ** rng.integers(1, 40, shape[1])), rng.integers(-9, 9, shape[1])],
        [base, rng.uniform(-largest, largest, shape[1]) / np.log(base)],
    ]
    both = np.concatenate([np.asarray(part).astype(dtype) for part in parts], axis=1)
    if not subnormals:
        both[abs(both) < ml_dtypes.finfo(dtype).tiny] = 0
    both[:, : pairs.shape[1]] = pairs.astype(dtype)
    return both[:, : both.shape[1] // ROW * ROW]


def errors_in_ulps(got, exact, flushes=False):
    """With `flushes`, a result below twice the least normal number may be 0."""
    limits, nearest = ml_dtypes.finfo(got.dtype), exact.astype(np.float64).astype(got.dtype)
    ulp = np.ldexp(exact.dtype.type(1), np.maximum(np.frexp(exact)[1] - 1, limits.minexp) - limits.nmant)
    wide = got.astype(np.float64)
    errors = np.nan_to_num(abs(wide - exact) / ulp, nan=np.inf).astype(np.float64)
    errors[(np.isinf(wide) & (got == nearest)) | (np.isnan(wide) & np.isnan(exact))] = 0
    if flushes and got.dtype != np.float16:
        errors[(abs(exact) < 2 * limits.tiny) & (abs(wide) <= 2 * abs(exact))] = 0
    errors[(exact == 0) & (np.signbit(wide) != np.signbit(exact))] = np.inf
    return errors


def program(element, names):
    type_ = f"tensor<?x{ROW}x{element}>"
    maps = ", ".join(["affine_map<(i, j) -> (i, j)>"] * 3)
    ops = "\n".join(
        f"""%{name} = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
              ins(%x, %y : {type_}, {type_}) outs(%empty : {type_}) {{
            ^bb0(%a: {element}, %b: {element}, %unused: {element}):
              %c = {"arith" if name == "remf" else "math"}.{name} %a{", %b" * (name in BINARY)} : {element}
              linalg.yield %c : {element}
            }} -> {type_}"""
        for name in names
    )
    types = ", ".join([type_] * len(names))
    return f"""func.func @main(%x: {type_}, %y: {type_}) -> ({types}) {{
      %zero = arith.constant 0 : index
      %size = tensor.dim %x, %zero : {type_}
      %empty = tensor.empty(%size) : {type_}
      {ops}
      return {", ".join(f"%{name}" for name in names)} : {types}
    }}"""


@tt.schedule
def left_to_iree(s):
    pass


@tt.schedule
def tiled(s):
    for op in s.match(tt.elementwise):
        op.tile((2, 32), parallel=True)


ROUTES = {"generated": "auto", "tiled": tiled, "left_to_iree": left_to_iree}


def check(element, route, count, names=tuple(BOUNDS), rounds=1, flags=()):
    options = {"threads": 1, "flags": flags, "portable": route != "generated"}
    kernel, beyond = tt.compile(program(element, names), ROUTES[route], **options), {}
    assert ("stream.executable" in kernel.script) == (route == "generated")
    for seed in range(rounds):
        with np.errstate(all="ignore"):
            x, y = arguments(ELEMENTS[element], count, seed)
            wide = np.stack([x, y]).astype(np.longdouble if element == "f64" else np.float64)
            results = kernel(x.reshape(-1, ROW), y.reshape(-1, ROW))
            for name, got in zip(names, map(np.ravel, results), strict=True):
                errors = errors_in_ulps(got, REFERENCES[name](*wide[: 1 + (name in BINARY)]))
                worst = errors.argmax()
                if errors[worst] > (min(BOUNDS[name], 0.51) if "16" in element else BOUNDS[name]) + 1e-3:
                    beyond[name] = f"{errors[worst]:.2f} ULPs: {got[worst]} at {x[worst]!r}, {y[worst]!r}"
    assert not beyond, "\n".join(f"{name}: {text}" for name, text in beyond.items())


@pytest.mark.parametrize(("element", "count"), [("f32", 200_000), ("f64", 6000)])
def test_generated_kernels(element, count):
    check(element, "generated", count)


@pytest.mark.parametrize(
    ("element", "route"),
    [("f32", "left_to_iree"), ("bf16", "tiled")],
)
def test_stock_ops(element, route):
    check(element, route, 6000, names=("powf", "sin", "atan2", "cbrt", "sinh", "tanh", "log10", "remf"))


def test_constant_exponents():
    exponents = np.float32([2.2, 1 / 2.4, -0.75, 3.9, -3.9, 1e-6, 3, 4, -1, -2, -3, -4, 0.5, 7.5])
    with np.errstate(all="ignore"):
        x = arguments(np.float32, 200_000)[0]
        x = x[x != -np.inf]  # its square root is NaN, and NumPy takes that for a power of 0.5
        x[x == 0] = 0
        powers = tt.compile(tt.trace(lambda x: [x**each for each in exponents], x))(x)
        errors = {
            y: errors_in_ulps(got, np.float64(x) ** float(y)).max() for y, got in zip(exponents, powers)
        }
    assert max(errors.values()) <= CONSTANT_EXPONENT_BOUND, errors


@pytest.mark.parametrize("power", [np.exp, np.exp2])
def test_the_exponentials_of_a_softmax_and_a_sigmoid_keep_their_range(power):
    def powers(x):
        peak = x.max(-1, keepdims=True)
        return power(x - peak), power(x - x[:, :8].max(-1, keepdims=True)), 1 + power(x)

    x = np.float32(np.arange(-1600, 1600).reshape(2, -1) / 8 + [[60], [0]])
    x[:, 9] = -np.inf
    with np.errstate(all="ignore"):
        for number, want in enumerate(powers(np.float64(x))):
            got = tt.compile(tt.trace(lambda x, number=number: powers(x)[number], x))(x)
            assert errors_in_ulps(got, want).max() <= BOUNDS["exp"]


def test_the_manual_has_these_bounds():
    manual = (Path(__file__).parents[4] / "docs" / "numerics.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| ([\d.]+) \| (.*) \|$", manual, re.M)
    stated = {name: float(bound) for bound, names in rows for name in names.replace("`", "").split(", ")}
    assert stated == {**BOUNDS, "powf with a constant exponent from -4 to 4": CONSTANT_EXPONENT_BOUND}


@pytest.mark.slow
@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize("element", ELEMENTS)
def test_at_length(element, route):
    check(element, route, 50_000 if element == "f64" else 1_000_000, rounds=4)
