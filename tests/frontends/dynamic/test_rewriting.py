import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import tt_transforms as tt
from tt_transforms import targets
from tt_transforms.errors import PayloadError
from tt_transforms.frontends import load
from tt_transforms.program import Kind
from tt_transforms.recipes.auto import plan

BATCHES = (1, 2, 37)


def layer_norm(x):
    return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)


def dense(x, w):
    rows = jax.nn.gelu(layer_norm(x).reshape(-1, 8) @ w)
    return jax.nn.softmax(rows.reshape(-1, 5, 6) + x @ w)


def transformer(x, w):
    batch, length, _ = x.shape
    q, k, v = (each.reshape(batch, length, 2, 4).swapaxes(1, 2) for each in jnp.split(x @ w / 4, 3, -1))
    scores = jnp.where(jnp.tri(length, dtype=bool), q @ k.mT, -1e9)
    return layer_norm(x + (jax.nn.softmax(scores) @ v).swapaxes(1, 2).reshape(x.shape))


def cnn(x, filters, depthwise, w):
    y = jax.nn.relu(lax.conv(x, filters, (1, 1), "SAME"))
    y = lax.conv_general_dilated(y, depthwise, (1, 1), "SAME", feature_group_count=4)
    y = lax.reduce_window(y, -jnp.inf, lax.max, (1, 1, 3, 3), (1, 1, 2, 2), "SAME")
    y = lax.reduce_window(y, 0.0, lax.add, (1, 1, 2, 2), (1, 1, 1, 1), "VALID") / 4
    return y.reshape(y.shape[0], -1) @ w


def gradients(x, labels, table, w):
    def loss(table, w):
        # Some indices are out of range: a gather clamps them, and its gradient drops them.
        hidden = jnp.tanh(table[(x * 4).astype(int)])[:, 1:].mean(1)
        chosen = (abs(labels) * 9).astype(int)[:, None] % 3
        return -jnp.take_along_axis(jax.nn.log_softmax(hidden @ w), chosen, 1).mean()

    return jax.grad(loss, (0, 1))(table, w)


def grouped_gradients(x, filters):
    def loss(x, filters):
        y = lax.conv_general_dilated(x, filters, (2, 1), "SAME", rhs_dilation=(1, 2), feature_group_count=2)
        return (y**2).sum()

    return jax.grad(loss, (0, 1))(x, filters)


def statistics(x):
    return (x - x.mean(0)) / jnp.sqrt(x.var(0) + 1)


def slices(x):
    parts = x[:, 1:4], x[:, -1], x[:, ::-2], x[-1], x[1:] - x[:-1], x[::2], x[:, None]
    return *parts, lax.dynamic_slice_in_dim(x, x.argmax(), 2, 1), x.at[:, 1].set(0), x.at[:, 1:3].add(1)


def borders(x):
    joined = jnp.concatenate([x, -x], 1), jnp.concatenate([x, -x]), jnp.stack([x, -x], 1)
    padded = jnp.pad(x, ((1, x.shape[0]), (0, 2))), jnp.pad(x, 1, "edge")
    return *joined, *padded, lax.pad(x, 1.0, ((0, 1, 1), (-1, 2, 2))), jnp.roll(x, 1, 0)


def masks(x):
    return jnp.tril(x @ x.T), x + jnp.arange(x.shape[0], dtype=float)[:, None], jnp.cumsum(x, 1)


def reshapes(x):
    shapes = (-1, 4), (-1,), (3, -1), (1, -1, 12, 1), (-1, 2, 3), (2, -1, 2), (x.shape[0], 4, 3)
    return [x.reshape(shape) * 2 for shape in shapes]


def other_types(x, w):
    bytes_ = (abs(x) * 2).astype(np.uint8)
    unsigned = w[bytes_], jnp.pad(bytes_[:, 1:], 1) + jnp.arange(7, dtype=np.uint8)
    products = ((x.round().astype(t) @ w.round().astype(t)).astype(float) for t in (jnp.bfloat16, np.int8))
    return *unsigned, *products, (x > 0).reshape(-1, 3)[:, 1:]


def recurrence(x, w):
    return lax.scan(lambda state, row: (jnp.tanh(state @ w / 4 + row),) * 2, x[:, 0], x.swapaxes(0, 1))


def two_sizes(x, w):
    pooled = lax.reduce_window(x, 0.0, lax.add, (1, 3, 1), (1, 2, 1), ((0, 0), (1, 1), (0, 0)))
    return jax.nn.softmax(layer_norm(x) @ w), x.swapaxes(0, 1).reshape(*x.shape[:2], 2, 3), pooled


def open_height(x, filters):
    return [lax.conv(x, filters, (stride, stride), "SAME") for stride in (1, 2)]


SHAPES = {
    open_height: ["2, 3, b, 6", "4, 3, 3, 3"],
    dense: ["b, 5, 8", "8, 6"],
    transformer: ["b, 5, 8", "8, 24"],
    cnn: ["b, 3, 8, 8", "4, 3, 3, 3", "4, 1, 3, 3", "36, 5"],
    gradients: ["b, 4", "b", "6, 5", "5, 3"],
    grouped_gradients: ["b, 4, 6, 5", "6, 2, 2, 3"],
    statistics: ["b, 6"],
    slices: ["b, 6"],
    borders: ["b, 6"],
    masks: ["b, 6"],
    reshapes: ["b, 3, 4"],
    other_types: ["b, 6", "6, 4"],
    recurrence: ["b, 3, 6", "6, 6"],
    two_sizes: ["b, t, 6", "6, 4"],
}


def imported(function, *shapes):
    scope = jax.export.SymbolicScope()
    shapes = [jax.export.symbolic_shape(shape, scope=scope) for shape in shapes or SHAPES[function]]
    return load(jax.jit(function), *(jax.ShapeDtypeStruct(shape, np.float32) for shape in shapes))


def case(function, batch, normal):
    sizes = {"b": batch, "t": 3}
    arrays = normal(
        *([sizes.get(size) or int(size) for size in shape.split(", ")] for shape in SHAPES[function])
    )
    return arrays, jax.tree.leaves(jax.jit(function)(*arrays))


@pytest.mark.parametrize("function", SHAPES)
def test_values(function, check, normal):
    check(imported(function), *case(function, 4, normal))


@pytest.mark.parametrize(
    "function", [pytest.param(f, marks=() if f in (dense, gradients) else pytest.mark.slow) for f in SHAPES]
)
def test_values_under_auto(function, normal):
    kernel = tt.compile(imported(function)).kernel
    for batch in BATCHES:
        arrays, expected = case(function, batch, normal)
        for result, wanted in zip(kernel.results(*arrays), expected, strict=True):
            wanted = np.asarray(wanted, float)
            tolerance = 1e-4 * np.abs(wanted).max(initial=0)
            np.testing.assert_allclose(np.asarray(result, float), wanted, 0, tolerance, strict=True)


@pytest.mark.parametrize("function", [dense, cnn, transformer])
def test_auto_leaves_nothing_to_iree(function):
    assert not plan(imported(function), targets.resolve("cpu")).left


def test_rewritten_ops_keep_their_kind_tags_and_line():
    def layer(x, w):
        with jax.named_scope("dense"):
            return x @ w

    (product,) = [op for op in imported(layer, "b, 5, 8", "8, 6").ops if op.kind == Kind.CONTRACTION]
    assert (product.tags, product.location.line) == ({"dense": True}, layer.__code__.co_firstlineno + 2)


def test_sizes_that_break_the_specification_are_refused(normal):
    kernel = tt.compile(imported(lambda x: x.reshape(-1, 2).sum(1), "2 * b"))
    with pytest.raises(tt.Error, match="do not match the polymorphic shapes specification"):
        kernel(*normal((5,)))


def test_random_reshapes_and_pads(check, normal):
    def function(x):
        rng, batch, results = np.random.default_rng(0), x.shape[0], []
        for _ in range(12):
            shape = [1] * rng.integers(1, 5)
            for factor in (2, 2, 3, batch):
                shape[rng.integers(len(shape))] *= factor
            x = x.reshape(shape)[..., ::-1] if rng.integers(2) else x.T.reshape(shape)
            results.append(lax.pad(x, 1.0, [(rng.integers(-1, 2), 1, rng.integers(2)) for _ in shape]))
        return results

    (x,) = normal((5, 3, 4))
    check(imported(function, "b, 3, 4"), [x], jax.jit(function)(x))


@pytest.mark.parametrize(("scan", "axis"), [(lax.cumsum, 0), (lax.cumlogsumexp, 1)])
def test_a_window_that_cannot_be_lowered_is_refused_at_its_line(scan, axis):
    def running_total(x):
        return scan(x, axis)

    with pytest.raises(PayloadError, match="reduce_window") as refusal:
        imported(running_total, "b, 6")
    assert refusal.value.at.line == running_total.__code__.co_firstlineno + 1


def test_a_file_that_stock_iree_refuses(check, normal):
    shapes = jax.ShapeDtypeStruct(jax.export.symbolic_shape("b, 5, 8"), np.float32), *normal((8, 6))
    check(load(jax.export.export(jax.jit(dense))(*shapes).mlir_module()), *case(dense, 2, normal))


def test_outside_jax_a_dynamic_size_of_one_is_stretched(check, normal):
    program = load("""
        func.func @main(%x: tensor<?xf32>) -> tensor<?x1xf32> {
          %shape = stablehlo.constant dense<3> : tensor<1xi32>
          %y = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0]
            : (tensor<?xf32>, tensor<1xi32>) -> tensor<?xf32>
          %column = stablehlo.constant dense<[3, 1]> : tensor<2xi32>
          %z = stablehlo.dynamic_reshape %y, %column : (tensor<?xf32>, tensor<2xi32>) -> tensor<?x1xf32>
          return %z : tensor<?x1xf32>
        }""")
    (x,) = normal((1,))
    check(program, [x], x.repeat(3)[:, None])
