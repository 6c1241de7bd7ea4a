"""JAX's ops as models call them. Each takes the arrays of `sweeping.arrays` that its parameters name.

x, y: every pair of edge values. a, b: ordinary values. i, j, k, u: indices, many of them out of range.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax, nn
from jax.scipy import special

ANY, NUMBERS, INTEGERS, BITS, FLOATS = "fiub", "fiu", "iu", "iub", "f"
OPS = {}
"""By name: the kinds of dtype that the op takes, and the op."""


def define(kinds, **ops):
    assert not ops.keys() & OPS.keys()
    OPS.update({name: (kinds, op) for name, op in ops.items()})


def unary(module, names):
    return {name: (lambda f: lambda x: f(x))(getattr(module, name)) for name in names.split()}


def binary(module, names):
    return {name: (lambda f: lambda x, y: f(x, y))(getattr(module, name)) for name in names.split()}


def along(axis, module, names, *, edges):
    def op(f):
        return (lambda x, y: (f(x, axis), f(y, axis))) if edges else lambda a: f(a, axis)

    return {name: op(getattr(module, name)) for name in names.split()}


def image(a):
    return a.reshape(1, 8, 8, 4)


def conv(a, b, groups=1, **options):
    filters = b.ravel()[: 9 * 16 // groups].reshape(3, 3, 4 // groups, 4)
    options = {"window_strides": (1, 1), "padding": "SAME", **options}
    layout = ("NHWC", "HWIO", "NHWC")
    return lax.conv_general_dilated(
        image(a), filters, dimension_numbers=layout, feature_group_count=groups, **options
    )


def end(a, largest):
    if a.dtype == bool:
        return largest
    if jnp.issubdtype(a.dtype, jnp.floating):
        return np.array(np.inf if largest else -np.inf, a.dtype)
    return np.array(jnp.iinfo(a.dtype).max if largest else jnp.iinfo(a.dtype).min, a.dtype)


def pool(a, start, combine, **options):
    return lax.reduce_window(image(a), start, combine, (1, 3, 3, 1), (1, 2, 2, 1), "SAME", **options)


def f32(x):
    return x.astype(jnp.float32)


define(ANY, **unary(jnp, "abs square isnan isinf isfinite logical_not floor ceil trunc rint nan_to_num"))
define(NUMBERS, **unary(jnp, "negative sign signbit reciprocal round sqrt exp log tanh"))
define(FLOATS, **unary(jnp, "exp2 expm1 log2 log10 log1p cbrt sin cos tan sinh cosh frexp modf"))
define(FLOATS, **unary(jnp, "arcsin arccos arctan arcsinh arccosh arctanh"), **unary(lax, "rsqrt"))
define(FLOATS, **unary(special, "erf erfc erfinv expit logit"))
define(FLOATS, **unary(nn, "relu relu6 softplus soft_sign silu log_sigmoid leaky_relu hard_sigmoid"))
define(FLOATS, **unary(nn, "hard_silu hard_tanh elu celu selu gelu glu mish softmax log_softmax"))
define(BITS, **unary(jnp, "invert bitwise_count"))
define(INTEGERS, **unary(lax, "clz"))
define(ANY, **binary(jnp, "add multiply maximum minimum fmax fmin true_divide isclose"))
define(ANY, **binary(jnp, "equal not_equal less less_equal greater greater_equal"))
define(ANY, **binary(jnp, "logical_and logical_or logical_xor"))
define(NUMBERS, **binary(jnp, "subtract floor_divide remainder fmod power"), **binary(lax, "div rem"))
define(FLOATS, **binary(jnp, "arctan2 hypot copysign logaddexp heaviside"))
define(BITS, **binary(jnp, "bitwise_and bitwise_or bitwise_xor"))
define(INTEGERS, **binary(lax, "shift_left shift_right_logical shift_right_arithmetic"))
define(INTEGERS, **binary(jnp, "right_shift"))
define(ANY, **along(1, jnp, "max min argmax argmin any all count_nonzero sort argsort", edges=True))
define(ANY, **along(0, jnp, "sum prod mean var std cumsum cumprod median", edges=False))
define(NUMBERS, **along(1, lax, "cummax cummin", edges=True))
define(FLOATS, **along(1, jnp, "nanmax nanmin nanargmax", edges=True))
define(FLOATS, **along(1, special, "logsumexp", edges=True), **along(1, lax, "cumlogsumexp", edges=False))
define(
    FLOATS,
    logaddexp2=lambda a, b: jnp.logaddexp2(a, b),
    ndtr=lambda a: special.ndtr(f32(a)),
    rfft=lambda a: abs(jnp.fft.rfft(f32(a))),
    random_normal=lambda a: jax.random.normal(jax.random.key(3), a.shape, "f4") + f32(a),
    categorical=lambda a: jax.random.categorical(jax.random.key(3), f32(a)),
    exact_gelu=lambda a: nn.gelu(a, approximate=False),
    gammaln=lambda a: special.gammaln(abs(a) + 3),
    digamma=lambda a: special.digamma(abs(a) + 3),
    round_away=lambda x: lax.round(x),
    nextafter=lambda a, b: jnp.nextafter(a, b),
    reduce_precision=lambda x: lax.reduce_precision(x, 5, 3),
    standardize=lambda a: nn.standardize(a),
    norm=lambda a: jnp.linalg.norm(a, axis=1),
    interp=lambda a, b: jnp.interp(f32(a[0]), jnp.arange(-8, 8, dtype="f4"), f32(b[0])),
    resize=lambda a: [jax.image.resize(a, (24, 8), how) for how in ("nearest", "linear")],
    attention=lambda a, b: nn.dot_product_attention(*(image(f32(v)) for v in (a, b, a)), is_causal=True),
    masked_product=lambda x, y: f32(x) * (y > 0),
    max_pool_gradient=lambda a: jax.grad(lambda a: pool(a, -np.inf, lax.max).sum())(a),
    conv_gradient=lambda a, b: jax.grad(lambda a, b: (conv(a, b, window_strides=(2, 2)) ** 2).sum(), (0, 1))(
        f32(a), f32(b)
    ),
    take_gradient=lambda a, i: jax.grad(lambda a: a[i].sum())(a),
    sliced_sort=lambda x: [v[:, 1:4] for v in lax.sort_key_val(x, lax.broadcasted_iota("i4", x.shape, 1))],
)
define(
    NUMBERS,
    clip=lambda x, y: (jnp.clip(x, 2, 100), jnp.clip(x, y, 100)),
    clamp=lambda x, y: (lax.clamp(y, x, jnp.full_like(x, 100)), lax.clamp(x[4, 0], x, x[8, 0])),
    integer_pow=lambda x: (x**2, x**3),
    by_constant=lambda x: (x // 7, x % 7, x / 41),
    with_zero=lambda x: (x * 0, x + 0, x - x, x * 1),
    top_k=lambda x, y: (lax.top_k(x, 3), lax.top_k(y, 5), lax.top_k(y, 16)),
    approx_max_k=lambda a: (lax.approx_max_k(f32(a), 3)[0], lax.approx_min_k(f32(a), 3)[0]),
    cumsum_reversed=lambda a: lax.cumsum(a, 1, reverse=True),
    associative_scan=lambda a: lax.associative_scan(lax.max, a, axis=1),
    diff=lambda a: jnp.diff(a),
    searchsorted=lambda x, y: jnp.searchsorted(jnp.sort(y[0]), x[:, 0]),
    sum_pool=lambda a: pool(a, np.zeros((), a.dtype), lax.add),
    conv=lambda a, b: conv(a, b),
    strided_conv=lambda a, b: conv(a, b, window_strides=(2, 2), rhs_dilation=(2, 1)),
    grouped_conv=lambda a, b: (conv(a, b, 2), conv(a, b, 4)),
    conv_transpose=lambda a, b: conv(a, b, lhs_dilation=(2, 2), padding=((2, 1), (2, 1))),
    bitcast=lambda x: [lax.bitcast_convert_type(x, f"{kind}{x.itemsize}") for kind in "iu"],
    bitcast_to_bytes=lambda x: lax.bitcast_convert_type(x, jnp.uint8),
    iota=lambda x: (lax.iota(x.dtype, 250), lax.broadcasted_iota(x.dtype, (3, 200), 1)),
    scatter_add=lambda a, b, i: (a.at[i].add(b), a.at[0, i].add(b[0]), a.at[i, i[::-1]].add(b[1])),
    scatter_multiply=lambda a, b, j: a.at[:, j].multiply(b[:, : len(j)]),
    scatter_max=lambda x, y, i: (x.at[i].max(y), y.at[:, i].min(x)),
    segment_sum=lambda a, i: jax.ops.segment_sum(a, i, 5),
    segment_max=lambda a, i: jax.ops.segment_max(a, i, 5),
    scan=lambda a: lax.scan(lambda carry, row: (jnp.maximum(carry, row), carry), a[0], a),
    fori_loop=lambda a: lax.fori_loop(0, 20, lambda n, v: v.at[n].set(v[n - 1] + 1), a),
)
define(
    INTEGERS,
    as_index=lambda x, a: (f32(a)[x[:, 0]], jnp.take(f32(a), x[:, 0], 0), f32(a).at[x[:, 0]].add(1)),
    as_start=lambda x, a: [lax.dynamic_slice_in_dim(a, x[n, 0], 3) for n in (2, 9, 12, 15)],
    one_hot=lambda x: nn.one_hot(x[:, 0], 5),
    bincount=lambda x: jnp.bincount(x[:, 0], length=5),
    widening_dot=lambda a, b: jnp.matmul(a, b, preferred_element_type=jnp.int64),
    widening_conv=lambda a, b: conv(a, b, preferred_element_type=jnp.int64),
    mixed_dot=lambda a, b: a.astype(jnp.int64) @ b.astype(jnp.int8).astype(jnp.int64),
)
define(
    ANY,
    to_float=lambda x: [x.astype(name) for name in ("float16", "bfloat16", "float32", "float64")],
    to_signed=lambda x: [x.astype(f"i{size}") for size in (1, 2, 4, 8)],
    to_unsigned=lambda x: [x.astype(f"u{size}") for size in (1, 2, 4, 8)],
    to_bool=lambda x: x.astype(bool),
    where=lambda x, y: jnp.where(x > y, x, y),
    self_comparison=lambda x: (x == x, x != x, x <= x, x < x),
    constants=lambda x: [f(np.asarray(end(x, True)), x[:1] * 0) for f in (jnp.greater, jnp.maximum)],
    select_n=lambda x, y, i: lax.select_n(jnp.broadcast_to(i % 3, x.shape), x, y, x.T),
    matmul=lambda a, b: a @ b,
    matvec=lambda a, b: (a @ b[0], a[0] @ b, a[0] @ b[0]),
    outer=lambda a, b: (jnp.outer(a[0], b[0]), a[:, :1] @ b[:1]),
    einsum=lambda a, b: jnp.einsum("bij,bkj->bik", a.reshape(4, 8, 8), b.reshape(4, 8, 8)),
    tensordot=lambda a, b: jnp.tensordot(a.reshape(4, 8, 8), b.reshape(8, 4, 8), ((0, 2), (1, 0))),
    converted_matmul=lambda a, b: (f32(a) @ f32(b), f32(a).T @ jnp.ones((16, 2), "f4"), f32(a[0]) @ f32(b)),
    converted_einsum=lambda a, b: jnp.einsum(
        "ibj,bkj->bik", f32(a).reshape(8, 4, 8), f32(b).reshape(4, 8, 8)
    ),
    converted_conv=lambda a, b: (conv(f32(a), f32(b)), conv(f32(a), f32(b), 4)),
    dot_to_float=lambda a, b: jnp.matmul(a, b, preferred_element_type=f"f{max(a.itemsize, 4)}"),
    max_pool=lambda y: pool(y, end(y, False), lax.max),
    min_pool=lambda y: pool(y, end(y, True), lax.min, window_dilation=(1, 2, 1, 1)),
    whole_reductions=lambda a: (a.sum(), a.max(), a.argmax()),
    lexsort=lambda x, y: jnp.lexsort((x.ravel()[::7], y.ravel()[::7])),
    empty=lambda a, i: (a[:0].sum(0), a[:, :0] @ a[:0], a[i[:0]], a.at[i[:0]].set(a[:0])),
    trace=lambda a: jnp.trace(a),
    sort_descending=lambda y: (jnp.sort(y, descending=True), jnp.argsort(y.T, 0, descending=True)),
    transpose=lambda x: x.reshape(4, 8, 8).transpose(2, 0, 1),
    broadcast_to=lambda y: jnp.broadcast_to(y[0], (3, 2, 16)),
    concatenate=lambda x, y: (jnp.concatenate([x, y], 1), jnp.stack([x, y])),
    slice=lambda x, y: (x[3:11:2, 1:], y[::-1, ::-3]),
    flip=lambda y: jnp.flip(y),
    roll=lambda y: jnp.roll(y, 3, 1),
    tile=lambda y: jnp.tile(y[:2], (2, 2)),
    repeat=lambda y: jnp.repeat(y[:2], 3, 1),
    tril=lambda y: jnp.tril(y),
    diagonal=lambda y: jnp.diagonal(y, 1),
    pad=lambda y: [jnp.pad(y, (1, 2), mode) for mode in ("constant", "edge", "reflect", "wrap")],
    interior_pad=lambda y: lax.pad(y, y[0, 9], ((1, -2, 1), (-1, 2, 2))),
    index=lambda x, y, i: (x[i], y[:, i], (x * y)[i, i[::-1]]),
    index_by_scalar=lambda x, k: [x[k[n]] for n in range(4)],
    index_by_constants=lambda x: (x[np.array([1, 99, -99])], x.at[np.array([1, 99])].set(x[9])),
    index_by_unsigned=lambda x, y, u: (x[u], y[:, u], x.at[u].set(x[9])),
    take=lambda x, i: [jnp.take(x, i, 0, mode=mode) for mode in ("fill", "clip", "wrap")],
    take_along_axis=lambda y, i: jnp.take_along_axis(y, i[:, None], 1),
    batched_index=lambda y, i: jax.vmap(lambda row, n: (row[n], row.at[n].set(row[9])))(y, i),
    dynamic_slice=lambda x, y, k: [lax.dynamic_slice(x + y, (k[n], k[3 - n]), (3, 5)) for n in range(4)],
    batched_dynamic_slice=lambda y, i: jax.vmap(lambda n: lax.dynamic_slice(y[0], (n,), (3,)))(i),
    dynamic_update_slice=lambda x, y, k: [
        lax.dynamic_update_slice(x, y[:3, 5:], (k[n], k[3 - n])) for n in range(4)
    ],
    scatter_set=lambda x, y, j: (x.at[j].set(y[: len(j)]), x.at[2:5, j].set(y[:3, : len(j)])),
    scatter_by_scalar=lambda x, y, k: [x.at[k[n]].set(y[0]) for n in range(4)],
    scatter_clipped=lambda x, y, i: x.at[i].set(y[0], mode="clip"),
    scatter_window=lambda x, y, k: [
        lax.scatter(x, k[n : n + 2], y[:3, :4], lax.ScatterDimensionNumbers((0, 1), (), (0, 1)))
        for n in range(3)
    ],
    set_slice=lambda x, y: (x.at[2:5].set(y[:3]), x.at[:, 3].set(y[0]), x.at[::2, 1].set(y[0, :8])),
    update_slice=lambda x, y, k: (
        x.at[2:5].max(y[:3]),
        x.at[1, 3:6].set(y[0, :3]),
        x.at[1:3, 4:9].min(y[:2, :5]),
        x.at[k[0], 3:6].max(y[0, :3]),
    ),
    nonzero=lambda y: jnp.nonzero(y[0], size=20),
    cond=lambda x, y: lax.cond(x[15, 0] > x[1, 0], lambda: x, lambda: y),
    switch=lambda x, y, k: [lax.switch(k[n], [lambda: x, lambda: y, lambda: x * y]) for n in range(4)],
    random_bits=lambda x: jax.random.bits(jax.random.key(f32(x[1, 0]).astype("i4")), (5,), "u4"),
)
