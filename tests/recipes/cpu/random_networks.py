"""Random networks of the kinds that people export. Each gives a JAX function and its arguments' shapes.

A size that is a letter is dynamic. A shape may end with an element type.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


def pick(rng, *options):
    return options[rng.integers(len(options))]


def weights(rng, *shape, fan_in):
    return (rng.standard_normal(shape) / np.sqrt(fan_in)).astype(np.float32)


def attention(rng):
    """Heads in groups, split from and merged into the features."""
    batch, groups, repeats = pick(rng, 1, 2, "a"), pick(rng, 1, 2, 3), pick(rng, 1, 2, 3, 4)
    queries, width = pick(rng, 1, 7, 33, 270, "b"), pick(rng, 8, 20, 32, 64)
    keys = pick(rng, queries, queries, 19, 300, "c")
    repeat, mask, merge = rng.integers(3), rng.integers(3), rng.integers(3)
    output = weights(rng, groups * repeats * width, 24, fan_in=width)

    def function(q, k, v):
        n, rows, columns = q.shape[0], q.shape[1], k.shape[1]
        q = q.reshape(n, rows, groups * repeats, width).transpose(0, 2, 1, 3)
        k, v = (each.reshape(n, columns, groups, width).transpose(0, 2, 1, 3) for each in (k, v))
        if repeat == 0:
            q, k, v = q.reshape(n, groups, repeats, rows, width), k[:, :, None], v[:, :, None]
        else:
            k, v = (
                jnp.repeat(e, repeats, 1) if repeat == 1 else jnp.tile(e, (1, repeats, 1, 1)) for e in (k, v)
            )
        scores = q @ k.swapaxes(-1, -2) / np.float32(np.sqrt(width))
        if mask:
            scores = jnp.where(jnp.tri(rows, columns, dtype=bool), scores, -jnp.inf if mask == 1 else -1e9)
        heads = jnp.exp(scores - scores.max(-1, keepdims=True, initial=-1e30))
        heads = (heads / heads.sum(-1, keepdims=True) @ v).reshape(n, groups * repeats, rows, width)
        merged = heads.transpose(0, 2, 1, 3).reshape(n, rows, groups * repeats * width)
        return [heads, merged, merged @ output][merge]

    return function, [(batch, queries, groups * repeats * width), *[(batch, keys, groups * width)] * 2]


def channels_first(rng):
    """Convolutions with constant weights on NCHW images, and what networks put between them."""
    shape = pick(rng, 1, 1, 2, "a"), pick(rng, 3, 16, 24), pick(rng, 7, 12, 17), pick(rng, 7, 14, 20)
    seed = rng.integers(1 << 30)

    def function(x):
        own, results = np.random.default_rng(seed), []
        x = _convolved(own, x)
        for _ in range(own.integers(2, 5)):
            x = pick(own, *_IMAGE_LAYERS)(own, x)
            results += [x] * (own.random() < 0.15)
        ending, size = own.integers(4), np.prod(x.shape[1:])
        if ending < 2:
            x = x.reshape(x.shape[0], size) if ending else x.mean((2, 3))
            x = x @ weights(own, x.shape[1], 10, fan_in=x.shape[1])
        return [*results, x.transpose(0, 2, 3, 1) if ending == 2 else x]

    return function, [shape]


def _convolved(rng, x, filters=None, stride=None, groups=1):
    side, channels = pick(rng, 1, 3, 3, 5), x.shape[1] // groups
    filters, stride = filters or pick(rng, 8, 16, 20, 32, 48), stride or pick(rng, 1, 1, 2)
    w = weights(rng, filters, channels, side, side, fan_in=channels * side**2)
    dilation = (pick(rng, 1, 1, 1, 2),) * 2
    y = lax.conv_general_dilated(x, w, (stride, stride), "SAME", None, dilation, None, groups)
    return pick(rng, jax.nn.relu, jax.nn.silu, lambda e: e)(y + weights(rng, filters, 1, 1, fan_in=4))


def _pooled(rng, x):
    start, combine = pick(rng, (-jnp.inf, lax.max), (0.0, lax.add))
    side, stride = pick(rng, 2, 3), pick(rng, 1, 2)
    return lax.reduce_window(x, start, combine, (1, 1, side, side), (1, 1, stride, stride), "SAME")


def _normalised(rng, x):
    axes = pick(rng, (1,), (2, 3), (1, 2, 3))
    return (x - x.mean(axes, keepdims=True)) * lax.rsqrt(x.var(axes, keepdims=True) + 0.1)


def _shuffled(_, x):
    n, c, *image = x.shape
    return x.reshape(n, 2, c // 2, *image).swapaxes(1, 2).reshape(x.shape) if c % 2 == 0 else x[:, ::-1]


_IMAGE_LAYERS = (
    _convolved,
    _convolved,
    _pooled,
    _normalised,
    _shuffled,
    lambda rng, x: _convolved(rng, x, x.shape[1], groups=x.shape[1]),
    lambda rng, x: _convolved(rng, x, 32, groups=2 - x.shape[1] % 2),
    lambda rng, x: x + _convolved(rng, _convolved(rng, x, stride=1), x.shape[1], 1),
    lambda rng, x: jnp.concatenate([x, _convolved(rng, x, stride=1)], 1),
    lambda rng, x: x * jax.nn.sigmoid(_convolved(rng, x.mean((2, 3), keepdims=True), x.shape[1])),
    lambda rng, x: _convolved(rng, jnp.repeat(jnp.repeat(x, 2, 2), 2, 3)),
    lambda rng, x: _convolved(rng, jnp.pad(x[:, 1:], ((0, 0), (0, 0), (1, 1), (1, 1)), "edge")),
    lambda rng, x: _convolved(rng, jnp.sort(x, 3)),  # a sort is left to IREE
)


def open_sizes(rng):
    """A chain of ops on a tensor with dynamic sizes anywhere."""
    shape = [pick(rng, letter, letter, 3, 16, 21) for letter in "abc"]
    shape[rng.integers(3)] = pick(rng, "a", "b")
    seed = rng.integers(1 << 30)

    def function(x):
        own, results = np.random.default_rng(seed), []
        x = x if isinstance(shape[2], str) else _dense(own, x)
        for _ in range(own.integers(2, 4)):
            x = pick(own, *_OPEN_LAYERS)(own, x, int(own.integers(3)))
            results += [x] * (own.random() < 0.15)
        return [*results, pick(own, x, x, x.sum(int(own.integers(3))), x.reshape(np.prod(x.shape)) + 1)]

    return function, [tuple(shape)]


def _dense(rng, x):
    return jnp.tanh(x @ weights(rng, x.shape[2], pick(rng, 5, 32, 50), fan_in=x.shape[2]))


def _neighbours(_, x, axis):
    padded, size = jnp.pad(x, [(int(d == axis),) * 2 for d in range(3)]), x.shape[axis]
    return sum(lax.slice_in_dim(padded, n, n + size, axis=axis) * (n + 1) for n in range(3)) / 4


def _powers(_, x, axis):
    powers = jnp.exp(x - x.max(axis, keepdims=True, initial=-9))
    return powers / powers.sum(axis, keepdims=True)


def _merged(_, x, axis):
    a, b, c = x.shape
    return jnp.abs(x).reshape([(a * b, 1, c), (a, 1, b * c), (b, a, c)][axis]) - 0.5


_OPEN_LAYERS = (
    lambda rng, x, axis: _dense(rng, jnp.sin(x.sum(axis)[..., None] / 8 + weights(rng, 24, fan_in=1))),
    lambda _, x, axis: jnp.tanh((x.swapaxes(1, 2) @ x if axis else x @ x.swapaxes(1, 2)) / 16),
    _neighbours,
    _powers,
    _merged,
    lambda rng, x, _: x.transpose(tuple(rng.permutation(3))) * 2,
    # No layer may cancel exactly, or a later sum would be nothing but rounding errors.
    lambda _, x, axis: x - x.sum(axis, keepdims=True) / 12.5,
    lambda _, x, axis: jnp.flip(x, axis) + x,
    lambda _, x, axis: jnp.concatenate([x, -x / 2], axis),
    lambda _, x, axis: x + lax.broadcasted_iota(np.float32, x.shape, axis) / 64,
)


def gathers(rng):
    """Reads at indices that are data, some out of range, and at clamped ones."""
    rows, width, axis = pick(rng, 5, 40), pick(rng, 3, 16, 37), int(rng.integers(2))
    mode, form, shift = pick(rng, "clip", "wrap"), rng.integers(4), int(rng.integers(-3, 4))
    dense = weights(rng, width, 20, fan_in=width)

    def function(table, indices):
        table = jnp.tanh(table) if shift % 2 else table
        if form == 0:
            return jnp.take(table, indices, 0, mode=mode) @ dense
        if form == 1:
            return jnp.take(table, indices, axis, mode=mode).sum(-1)
        if form == 2:
            return jnp.take_along_axis(table, indices[:1].T if axis == 0 else indices[:1], axis, mode="clip")
        near = jnp.clip(jnp.arange(table.shape[axis] + 2) + shift, 0, table.shape[axis] - 1)
        return jnp.take(table, near, axis) * 2, lax.dynamic_slice(table, indices[0, :2], (3, 2)) + 1

    return function, [
        (rows, width),
        (pick(rng, 1, 6), pick(rng, 2, 19) if form > 1 else pick(rng, 19, "a"), np.int32),
    ]


def narrow_products(rng):
    """Bytes of either sign, summed in i32; or bf16, summed in f32."""
    types = pick(rng, *[[pick(rng, np.int8, np.uint8) for _ in range(2)]] * 3, [jnp.bfloat16] * 2)
    wide = np.float32 if types[0] == jnp.bfloat16 else np.int32
    rows, depth, columns = pick(rng, 1, 5, 37, "a"), pick(rng, 3, 9, 31, 64, 131), pick(rng, 3, 8, 21, 70)
    form, is_constant, offset = rng.integers(4), rng.integers(2), pick(rng, 0, 0, 3)
    shapes = [
        [(rows, depth), (depth, columns)],
        [(rows, depth), (columns, depth)],
        [(2, depth, rows), (2, depth, columns)],
        [(1, 6, 7, depth), (3, 3, depth, columns)],
    ][form]
    fixed = sample(rng, (*shapes[1], types[1]), {})

    def function(a, b):
        a, b = a.astype(wide), jnp.asarray(fixed if is_constant else b).astype(wide)
        a = a - offset if offset else a
        if form == 3:
            return lax.conv_general_dilated(a, b, (1, 1), "SAME", None, None, ("NHWC", "HWIO", "NHWC"))
        return jnp.einsum(["mk,kn->mn", "mk,nk->mn", "bkm,bkn->bmn"][form], a, b) + 1

    return function, [(*shape, type_) for shape, type_ in zip(shapes, types)]


def split(shape):
    """Its sizes, and its element type."""
    return (shape, np.float32) if isinstance(shape[-1], int | str) else (shape[:-1], shape[-1])


def sample(rng, shape, sizes):
    shape, type_ = split(shape)
    shape = [sizes.get(size, size) for size in shape]
    if type_ in (np.int8, np.uint8):
        return rng.integers(0, 256, shape, np.uint8).view(type_)
    return (
        rng.integers(-9, 50, shape, type_) if type_ == np.int32 else rng.standard_normal(shape).astype(type_)
    )


FAMILIES = {each.__name__: each for each in (attention, channels_first, open_sizes, gathers, narrow_products)}
