import tracemalloc

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from tt_transforms import driver
from tt_transforms.verification import NotEvaluableError

RANDOM = np.random.default_rng(0)
X, Y = RANDOM.standard_normal((2, 5, 7), np.float32)
ODD = np.float32([0, -0.0, 0.5, -2.5, 1.5, np.inf, -np.inf, np.nan])
N, M = RANDOM.integers(-50, 50, (5, 7), np.int32), RANDOM.choice(np.int32([-7, -2, 3, 5]), (5, 7))
IMAGE, FILTERS = (RANDOM.standard_normal(shape, np.float32) for shape in [(2, 4, 11, 9), (6, 2, 3, 2)])
COMPARISONS = (jnp.less, jnp.less_equal, jnp.greater, jnp.greater_equal, jnp.equal, jnp.not_equal)
ROUNDINGS = (jnp.floor, jnp.ceil, jnp.rint, lax.round, jnp.abs, jnp.sign, jnp.isfinite)

PROGRAMS = {
    "functions": (
        lambda x: [f(x) for f in (jnp.tanh, jnp.exp, jnp.cos, jnp.log1p, jnp.sqrt, jax.nn.gelu)],
        X,
    ),
    "specials": (lambda x: [f(x[:, None], x) for f in (*COMPARISONS, jnp.maximum, jnp.divide)], ODD),
    "roundings": (lambda x: [f(x) for f in ROUNDINGS], ODD),
    "integers": (lambda a, b: [lax.div(a, b), lax.rem(a, b), a // b, a >> 2, a << 28, a ^ b, a < b], N, M),
    "unsigned": (lambda a: (a.astype("uint8") // 3).astype("float32") + (a.astype("uint32") > 9), N),
    "reductions": (lambda x: [x.sum(), x.max(0), x.prod(1), (x > 0).any(0), x.argmax(1), x.var(0)], X),
    "contractions": (
        lambda x, y: [x @ y.T, jnp.einsum("ij,ij->j", x, y), x @ y[0], jnp.outer(x[0], y[1])],
        X,
        Y,
    ),
    "integer matmul": (lambda a, b: [a @ b.T, (a * 2**25) @ (b.T * 2**27 + 1)], N, M),
    "convolution": (
        lambda x, w: lax.conv_general_dilated(
            x, w, (2, 1), [(1, 2), (0, 1)], None, (1, 2), feature_group_count=2
        ),
        IMAGE,
        FILTERS,
    ),
    "pooling": (lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (1, 1, 3, 2), (1, 1, 2, 2), "SAME"), IMAGE),
    "moves": (
        lambda x, y: [x[::-1, 1::2], jnp.concatenate([x, y], 1), jnp.pad(x, 2), x.T.reshape(5, 7)],
        X,
        Y,
    ),
    "lookups": (
        lambda x, n: [x[n[:, 0] % 5], x.at[n[:, 1] % 5].add(x), jnp.sort(x, 0), jnp.cumsum(x, 1)],
        X,
        N,
    ),
    "control": (
        lambda x: lax.cond(x[0, 0] > 0, jnp.sin, lambda v: lax.fori_loop(0, 3, lambda i, a: a * v + i, v), x),
        -abs(X),
    ),
}


def generic(maps, iterators, shapes, body):
    source, target = (f"tensor<{shape}xf32>" for shape in shapes)
    return f"""func.func @main(%x: {source}, %start: {target}) -> {target} {{
      %half = arith.constant 0.5 : f32
      %r = linalg.generic {{indexing_maps = [affine_map<{maps[0]}>, affine_map<{maps[1]}>],
                            iterator_types = {str(iterators).replace("'", '"')}}}
          ins(%x : {source}) outs(%start : {target}) {{
      ^bb0(%a: f32, %acc: f32):
        {body}
        linalg.yield %v : f32
      }} -> {target}
      return %r : {target}
    }}"""


@pytest.mark.parametrize("name", PROGRAMS)
def test_agrees_with_jax(name):
    function, *arrays = PROGRAMS[name]
    text = jax.jit(function).lower(*arrays).as_text()
    for result, expected in zip(
        tt.evaluate(text, *arrays), jax.tree.leaves(jax.jit(function)(*arrays)), strict=True
    ):
        assert (result.shape, result.dtype) == (expected.shape, expected.dtype)
        np.testing.assert_allclose(result, expected, rtol=1e-5 * (result.dtype.kind == "f"), atol=1e-5)


def test_an_order_dependent_reduction_runs_in_order():
    body = "%h = arith.mulf %acc, %half : f32\n%v = arith.addf %h, %a : f32"
    maps = ["(j, i, k) -> (i, k, j)", "(j, i, k) -> (i)"]
    x = RANDOM.standard_normal((3, 4, 5), np.float32)
    expected = start = np.float32([1, 2, 3])
    for j, k in np.ndindex(5, 4):
        expected = expected * np.float32(0.5) + x[:, k, j]
    program = generic(maps, ["reduction", "parallel", "reduction"], ["3x4x5", "3"], body)
    np.testing.assert_array_equal(tt.evaluate(program, x, start)[0], expected)


@pytest.mark.parametrize(
    ("index", "rows"),
    [("4 - i", [4, 3, 2, 1, 0]), ("(i + 2) mod 5", [2, 3, 4, 0, 1]), ("i floordiv 2", [0, 0, 1, 1, 2])],
)
def test_any_affine_map_reads_the_right_elements(index, rows):
    maps = [f"(i, j) -> ({index}, j)", "(i, j) -> (i, j)"]
    program = generic(maps, ["parallel"] * 2, ["5x7", "5x7"], "%v = arith.addf %a, %acc : f32")
    np.testing.assert_array_equal(tt.evaluate(program, X, Y)[0], X[rows] + Y)


def test_a_window_may_be_on_the_side_of_the_result():
    maps = ["(i, j) -> (i, j)", "(i, j) -> (i + j)"]
    program = generic(maps, ["reduction"] * 2, ["5x7", "11"], "%v = arith.addf %a, %acc : f32")
    expected = np.bincount(np.add.outer(range(5), range(7)).ravel(), X.ravel())
    np.testing.assert_allclose(tt.evaluate(program, X, np.zeros(11, np.float32))[0], expected, atol=1e-6)


def test_a_read_out_of_bounds_is_an_error():
    program = generic(["(i) -> (i + 3)", "(i) -> (i)"], ["parallel"], ["?", "?"], "%v = arith.negf %a : f32")
    with pytest.raises(tt.PayloadError, match="reaches outside its operand 0"):
        tt.evaluate(program, X[0], X[0])


def test_pack_and_unpack():
    layout = "outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2]"
    program = f"""func.func @main(%x: tensor<5x7xf32>, %pad: f32) -> (tensor<2x3x4x2xf32>, tensor<5x7xf32>) {{
      %e = tensor.empty() : tensor<2x3x4x2xf32>
      %p = linalg.pack %x padding_value(%pad : f32) {layout} into %e : tensor<5x7xf32> -> tensor<2x3x4x2xf32>
      %n = arith.negf %p : tensor<2x3x4x2xf32>
      %u = linalg.unpack %n {layout} into %x : tensor<2x3x4x2xf32> -> tensor<5x7xf32>
      return %p, %u : tensor<2x3x4x2xf32>, tensor<5x7xf32>
    }}"""
    packed, negated = tt.evaluate(program, X, 9.0)
    np.testing.assert_array_equal(
        packed, np.pad(X, (0, 1), constant_values=9).reshape(3, 2, 2, 4).transpose(2, 0, 3, 1)
    )
    np.testing.assert_array_equal(negated, -X)


def test_scheduled_loops_evaluate_like_the_program(small_blur):
    image = RANDOM.random((1, 22, 26, 1), np.float32)
    scheduled = driver.scheduled_program(
        driver.prepare(small_blur, "separable_blur", to_read=True, knobs={"tile": (7, 9)}).readable()
    )
    np.testing.assert_allclose(tt.evaluate(scheduled, image), tt.evaluate(small_blur, image), rtol=1e-5)


def test_memory_follows_the_operands_and_not_the_loops():
    x = RANDOM.random((400, 400), np.float32)
    program = tt.load(jax.jit(lambda a: abs(a[:, None] - a).max(2)).lower(x).as_text())
    tracemalloc.start()
    (distances,) = tt.evaluate(program, x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(distances[17], abs(x[17] - x).max(1))
    assert peak < 400**3 * 4 / 20


def test_a_long_run_of_dependent_steps_is_refused_at_once():
    program = generic(
        ["(i) -> (i)", "(i) -> (0)"], ["reduction"], ["?", "1"], "%v = arith.subf %a, %acc : f32"
    )
    with pytest.raises(NotEvaluableError, match="10,000,000 steps in order"):
        tt.evaluate(program, np.zeros(10**7, np.float32), [0])


def test_an_unknown_op_is_named_with_its_line():
    program = "func.func @main(%x: i32) -> i32 {\n  %y = math.ctlz %x : i32\n  return %y : i32\n}"
    with pytest.raises(NotEvaluableError, match=r":2: the NumPy reference cannot evaluate math.ctlz"):
        tt.evaluate(program, 1)
