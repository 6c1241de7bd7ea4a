"""Generated kernels on special values, other element types and dynamic sizes."""

import re

import jax
import jax.numpy as jnp
import ml_dtypes
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from benchmarks.suite.layers import NCHW
from workloads.programs import Program, attention, blur, conv, layernorm, sobel, softmax

RNG = np.random.default_rng(0)


def normal(*shape, dtype=np.float32):
    return RNG.standard_normal(shape).astype(dtype)


def assert_like_jax(function, *arguments, kernel=None, rtol=0.0, tolerance=1e-5):
    kernel = kernel or tt.compile(jax.jit(function, keep_unused=True).lower(*arguments).as_text())
    expected = jax.tree.leaves(jax.jit(function)(*arguments))
    for got, want in zip(jax.tree.leaves(kernel(*arguments)), expected, strict=True):
        assert got.dtype == want.dtype
        got, want = np.float64(got), np.float64(want)
        scale = 1 if rtol else np.abs(want[np.isfinite(want)]).max(initial=0)
        np.testing.assert_allclose(got, want, rtol=rtol, atol=tolerance * scale)


def spoiled(array):
    """With a NaN and both infinities, far enough apart that most results stay finite."""
    array.reshape(-1)[RNG.choice(array.size, 3, replace=False)] = np.nan, np.inf, -np.inf
    return array


def test_nans_and_infinities_spread_exactly_as_far_as_in_the_program():
    def function(image, features, weights, rows):
        pooled = lax.reduce_window(image, -jnp.inf, lax.max, (1, 3, 3, 1), (1, 2, 2, 1), "SAME")
        stencils = blur(image, 5), sobel(image), pooled
        return *stencils, conv(features, weights), softmax(rows), rows.max(0), rows.min(1), jax.nn.relu(rows)

    image, features, rows = (
        spoiled(normal(*shape)) for shape in [(1, 40, 50, 1), (1, 26, 30, 32), (20, 100)]
    )
    arguments = image, features, normal(3, 3, 32, 32), rows
    assert "6x6x" in tt.emit(tt.recipes.auto, jax.jit(function).lower(*arguments).as_text())  # Winograd
    assert_like_jax(function, *arguments, tolerance=3e-5)


def test_masked_attention_with_large_scores():
    def function(q, k, v):
        return attention(30 * q, k, v), softmax(jnp.where(jnp.tri(40, dtype=bool), 1e30 * q[0], -jnp.inf))

    assert_like_jax(function, normal(2, 40, 40), normal(2, 70, 40), normal(2, 70, 24), tolerance=1e-4)


def test_functions_at_special_arguments():
    sizes = [0, 1e-30, 1e-5, 0.5, 0.999, 1, 2, 2.5, 3, 20, 86.5, 88.5, 89, 104, 1000, 1e5, np.inf]
    values = np.float32([*sizes, *np.negative(sizes), np.nan])
    unary = jnp.exp, jnp.exp2, jnp.expm1, jnp.log, jnp.log1p, jnp.tanh, jnp.sin, jnp.cos, jnp.cbrt, lax.erf
    binary = jnp.power, jnp.arctan2, jnp.maximum, jnp.minimum, jnp.divide

    def function(x):
        return [each(x) for each in unary], [each(x[:, None], x) for each in binary]

    assert_like_jax(function, values, rtol=1e-4, tolerance=1e-6)


def test_exp_is_within_a_few_roundings():
    x = np.linspace(-86, 88.7, 100_001, dtype=np.float32)
    got = tt.compile(tt.trace(np.exp, x))(x)
    np.testing.assert_allclose(got, np.exp(np.float64(x)), rtol=6e-7)


def test_a_row_is_divided_by_the_largest_float():
    rows, divisors = np.full((9, 40), 3e38, np.float32), np.float32([3e38, 1e-30, 0, np.inf, 2] * 2)[:9, None]
    with np.errstate(all="ignore"):
        np.testing.assert_allclose(
            tt.compile(tt.trace(np.divide, rows, divisors))(rows, divisors), rows / divisors, 1e-6
        )


@pytest.mark.parametrize(
    ("dtype", "tolerance"), [(ml_dtypes.bfloat16, 2e-2), (np.float16, 2e-3), (np.float64, 1e-12)]
)
def test_other_floats(dtype, tolerance):
    def function(a, b, image, taps):
        return jax.nn.relu(a @ b) + 1, a[:2] @ b, a.sum(1), conv(conv(image, taps), taps[..., :1])

    shapes = (37, 50), (50, 130), (1, 20, 33, 1), (3, 3, 1, 1)
    with jax.enable_x64(dtype == np.float64):
        assert_like_jax(function, *(normal(*shape, dtype=dtype) for shape in shapes), tolerance=tolerance)


def test_bf16_products_of_any_layout_and_depth_are_exact():
    """Small whole numbers make every sum exact, so one misplaced term of a dot product shows."""

    def function(a, b, even, image, filters):
        products = a @ b, b.T @ a.T, even.T @ even, even @ even.T, a @ jnp.ones_like(b).at[::3].set(2)
        return *products, conv(image, filters, stride=2)

    shapes = (37, 51), (51, 70), (48, 64), (1, 9, 9, 6), (3, 3, 6, 32)
    arguments = [RNG.integers(-2, 3, shape).astype(ml_dtypes.bfloat16) for shape in shapes]
    arguments[1][-1, 3] = arguments[0][5, 0] = np.inf  # beside the end of an odd depth
    assert_like_jax(function, *arguments, tolerance=0)


def test_wide_depthwise_windows_and_interleaved_results():
    def function(image, seven, five, plane):
        windows = conv(image, seven, groups=40), conv(image, five, pad="VALID", groups=40, dilation=2)
        planar = conv(image.transpose(0, 3, 1, 2), five.transpose(3, 2, 0, 1), groups=40, layout=NCHW)
        pixels = [jnp.moveaxis(plane[:count] * 2, 0, -1) for count in (2, 3, 4)]
        return *windows, jax.nn.relu(planar), conv(image, seven, stride=2, groups=40), *pixels

    image = spoiled(normal(2, 13, 17, 40))
    assert_like_jax(function, image, normal(7, 7, 1, 40), normal(5, 5, 1, 40), normal(4, 9, 50))


def test_only_a_softmax_is_divided_by_a_reciprocal():
    def function(rows):
        powers = jnp.exp(rows - rows[:, :32].max(1, keepdims=True))
        return powers / powers.sum(1, keepdims=True), softmax(rows)

    rows = np.zeros((3, 41), np.float32)
    rows[0, -1] = 88  # the reciprocal of this sum would be flushed to 0
    partial, whole = tt.compile(jax.jit(function).lower(rows).as_text())(rows)
    assert partial[0, -1] == whole[0, -1] == 1
    assert (whole[1] == np.float32(1) / np.float32(41)).all()


def test_integers_and_booleans_are_exact():
    def function(a, b, pixels, mask):
        wide = pixels.astype(jnp.int32)
        edges = jnp.pad(wide[2:] + 2 * wide[1:-1] + wide[:-2], 1) // 4
        masks = mask.any(0), mask.all(1), jnp.pad(mask ^ (a > 0), 2), jnp.where(mask, a, -a).min(1)
        return a @ b, a.max(0), edges.astype(jnp.uint8), pixels.max(), a.argmax(1), a // (b[:, 0] | 1), *masks

    a, b = (RNG.integers(-99, 99, shape, np.int32) for shape in [(21, 35), (35, 19)])
    pixels, mask = RNG.integers(0, 256, (30, 70), np.uint8), RNG.random((21, 35)) < 0.9
    assert_like_jax(function, a, b, pixels, mask, tolerance=0)


def test_a_dynamic_batch_of_any_size():
    def function(tokens, weights, image, filters):
        dense = jax.nn.gelu(layernorm(tokens, 2.0, 1.0) @ weights)
        parts = jnp.concatenate([tokens[:, 0], tokens[:, 2, 3:9] * 2], 1)
        features = jax.nn.relu(conv(blur(image, 3), filters))
        return softmax(dense), attention(tokens, tokens, tokens), features, tokens.sum((1, 2)) * 2, parts

    (batch,) = jax.export.symbolic_shape("batch")
    shapes = (batch, 5, 24), (24, 40), (batch, 9, 12, 3), (3, 3, 3, 16)
    kernel = tt.compile(
        jax.export.export(jax.jit(function))(*(jax.ShapeDtypeStruct(s, "float32") for s in shapes))
    )
    assert "vector<" in kernel.script
    for size in (1, 2, 7, 300):
        arguments = [normal(*(size if n is batch else n for n in shape)) for shape in shapes]
        assert_like_jax(function, *arguments, kernel=kernel)


def test_loops_scalars_and_empty_arrays():
    def function(x, weights, scale, empty):
        last, each = lax.scan(lambda state, row: (jnp.tanh(state @ weights + row),) * 2, x[0], x)
        return (
            last * scale,
            lax.select(scale > 0, x, -x),
            (-x).sum(0),
            each,
            empty @ weights[:0],
            jnp.concatenate([x, empty.T[:, :20], x[::-1]]),
            scale + 1,
        )

    assert_like_jax(function, normal(6, 20), normal(20, 20), np.float32(3), normal(20, 0))


@pytest.mark.parametrize(
    ("rows", "depth", "columns"), [(1, 4100, 128), (3, 203, 1100), (9, 203, 1100), (31, 203, 1100)]
)
def test_a_few_rows_times_a_wide_matrix(rows, depth, columns):
    def function(a, b, c, turned):
        return jax.nn.relu(a @ b + c), a @ jnp.pad(b[:, 3:], ((0, 0), (2, 0))), a @ turned.T + c

    shapes = (rows, depth), (depth, columns), (columns,), (columns, depth)
    assert_like_jax(function, *(normal(*shape) for shape in shapes))


def test_products_with_few_columns_or_one_short_side():
    def function(tall, narrow, short, wide, image, filters):
        dots = tall @ narrow, jax.nn.relu(tall[:, :100] @ narrow[:100, :3] + 1), tall @ short[:5, :130].T
        in_place = jnp.tanh(short @ wide) + wide[:31], short[:, :777] @ wide[:, :777].T
        return (
            *dots,
            *in_place,
            conv(image, filters),
            conv(image.T.T, filters.T, layout=("NHWC", "OIHW", "NCHW")),
        )

    arguments = normal(2111, 130), normal(130, 10), normal(31, 1001) / 32, normal(1001, 777)
    assert_like_jax(function, *arguments, normal(1, 7, 7, 480), normal(3, 3, 480, 150))


@pytest.mark.parametrize(("batch", "layout"), [(2, None), ("b", None), (2, NCHW)])
def test_winograd_on_an_image_larger_than_the_cache(batch, layout):
    image, filters = (
        ((batch, 24, 61, 70), (32, 24, 3, 3)) if layout else ((batch, 61, 70, 24), (3, 3, 24, 32))
    )
    options = {"layout": layout} if layout else {}
    program = Program("", lambda x, w: jnp.tanh(conv(x, w, **options) / 15) + 1, [image, filters])
    assert "sums (reduce k=24" in (report := str(tt.explain(program.stablehlo())))
    assert re.search(r"inputs \(.*into a local", report)
    x, w = program.inputs(batch=3)
    assert_like_jax(program.fn, spoiled(x), w, kernel=tt.compile(program.stablehlo()), tolerance=1e-4)


def test_winograd_writes_each_result_once():
    """Were a last tile to store over its neighbour, the order of the tasks would decide the last bits."""
    x, w = normal(1, 14, 15, 64), normal(3, 3, 64, 64)
    whole, cut = (
        tt.compile(jax.jit(conv).lower(each, w).as_text())(each, w)
        for each in (np.pad(x, [(0, 0), (0, 2), (0, 1), (0, 0)]), x)
    )
    np.testing.assert_array_equal(cut[:, :12, :12], whole[:, :12, :12])


def test_large_windows_with_few_filters():
    def function(gray, rgb, planar, wide, colours, two):
        pooled = lax.reduce_window(gray, -jnp.inf, lax.max, (1, 15, 13, 1), (1, 1, 1, 1), "SAME")
        filtered = conv(conv(gray, wide), wide, 2), conv(gray, two), conv(rgb, colours, groups=3)
        planes = conv(planar, colours.transpose(3, 2, 0, 1), groups=3, layout=NCHW)
        return pooled, *filtered, planes, conv(rgb, colours.transpose(0, 1, 3, 2))

    images = (spoiled(normal(*shape)) for shape in [(2, 61, 90, 1), (1, 45, 70, 3), (1, 3, 33, 83)])
    assert_like_jax(function, *images, normal(17, 9, 1, 1), normal(7, 9, 1, 3), normal(13, 13, 1, 2))


def test_passes_over_rows_that_run_as_a_pipeline():
    def function(x, short, totalled, normed, columns, half, logits, labels):
        rows = (
            softmax(x),
            softmax(short * 3),
            jax.nn.logsumexp(totalled, -1),
            jax.nn.gelu(layernorm(normed, 2, 1)),
        )
        return (
            *rows,
            jax.nn.softmax(columns, 0),
            softmax(half.astype(np.float32)),
            (jax.nn.log_softmax(logits) * labels).sum(-1),
        )

    arguments = [
        spoiled(normal(*shape)) for shape in [(403, 1001), (5, 99, 131), (500, 300), (300, 260), (37, 2101)]
    ]
    arguments += [normal(3, 70, 256, dtype=ml_dtypes.bfloat16), normal(203, 200), normal(203, 200)]
    assert_like_jax(function, *arguments)
    text = jax.jit(function).lower(*arguments).as_text()
    assert str(tt.explain(text, flags=["--iree-llvmcpu-target-cpu=znver4"])).count(" pipelined") == 7


def test_a_pipeline_takes_any_number_of_rows():
    program = Program("", softmax, [("b", 200)])
    kernel = tt.compile(program.stablehlo())
    for rows in (1, 2, 3, 4, 5, 6, 77, 1000):
        assert_like_jax(softmax, normal(rows, 200), kernel=kernel)


def test_a_product_deeper_than_the_cache_and_rows_longer_than_it():
    def function(a, b, rows, wide):
        return a @ b, softmax(rows), blur(blur(wide, 5), 9)

    assert_like_jax(
        function, normal(30, 9000), normal(9000, 40), normal(2, 200_000), normal(1, 24, 20_000, 1)
    )


def test_an_exported_file_with_a_dynamic_batch_is_one_dispatch():
    program = Program("", softmax, [("b", 40)])
    kernel = tt.compile(program.stablehlo())
    assert kernel.dispatches == 1
    for batch in (0, 1, 9):
        assert_like_jax(softmax, *program.inputs(batch=batch), kernel=kernel)


def test_grouped_heads_that_are_merged_afterwards():
    def function(q, k, v):
        k, v = (np.broadcast_to(each[:, None], (3, 3, 128, 64)).reshape(9, 128, 64) for each in (k, v))
        scores = q @ k.swapaxes(-1, -2) / 8
        powers = np.exp(scores - scores.max(-1, keepdims=True))
        return (powers / powers.sum(-1, keepdims=True) @ v).transpose(1, 0, 2)

    arguments = [normal(heads, 128, 64) for heads in (9, 3, 3)]
    kernel = tt.compile(tt.trace(function, *arguments), threads=1)
    np.testing.assert_allclose(kernel(*arguments), function(*arguments), rtol=0, atol=1e-5)


def test_a_division_is_correctly_rounded():
    def function(multiples, rows):
        return np.floor(multiples / 41), (rows / rows.max(1, keepdims=True) * 255).astype(np.uint8)

    counts = np.arange(1, 1000, dtype=np.float32)
    arguments = counts * 41, counts[:, None] * np.linspace(0, 1, 64, dtype=np.float32)
    bins, image = tt.compile(tt.trace(function, *arguments))(*arguments)
    assert (bins == counts).all() and (image.max(1) == 255).all()


def test_long_sums_keep_their_digits():
    def function(images, flat):
        return images.var((0, 1, 2)), flat.sum()

    arguments = RNG.random((16, 224, 224, 3), np.float32) + 10, np.full(1 << 23, 0.1, np.float32)
    results = tt.compile(tt.trace(function, *arguments))(*arguments)
    for got, want in zip(results, function(*map(np.float64, arguments)), strict=True):
        np.testing.assert_allclose(got, want, rtol=2e-5)


def test_a_huge_pixel_moves_only_the_outputs_whose_window_holds_it():
    image, weights = RNG.random((1, 32, 32, 32), np.float32), normal(3, 3, 32, 32) / 17
    kernel = tt.compile(jax.jit(conv).lower(image, weights).as_text())
    before = kernel(image, weights)
    image[0, 13, 13, 0] = 1e9
    change = np.abs(kernel(image, weights) - before)
    assert change[0, 12:15, 12:15].min() > 1
    change[0, 12:15, 12:15] = 0
    assert change.max() < 1e-4


def test_a_sum_of_unknown_length_stays_accurate():
    rows = jax.ShapeDtypeStruct((*jax.export.symbolic_shape("rows"), 2), "float32")
    kernel = tt.compile(jax.export.export(jax.jit(lambda x: x.sum(0)))(rows))
    for count in (3, 65_537, 1 << 22):
        np.testing.assert_allclose(kernel(np.full((count, 2), 0.1, np.float32)), 0.1 * count, rtol=1e-5)
