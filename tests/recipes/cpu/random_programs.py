"""Seeded random JAX programs: a few layers over images or matrices, with odd sizes and reused values."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax


class Drawing:
    """Draws the same program each time it is run, and notes the arguments that it asks for."""

    def __init__(self, seed, arguments=None):
        self.rng = np.random.default_rng(seed)
        self.given = None if arguments is None else iter(arguments)
        self.arguments = []

    def pick(self, *options):
        return options[self.rng.integers(len(options))]

    def array(self, *shape, scale=1.0, may_be_constant=True):
        values = (scale * self.rng.standard_normal(shape)).astype(np.float32)
        if may_be_constant and self.rng.random() < 0.4:
            return jnp.asarray(values)
        self.arguments.append(values)
        return jnp.asarray(values) if self.given is None else next(self.given)

    def program(self):
        if self.rng.random() < 0.55:
            sizes = (3, 5, 8, 13, 16, 30, 37, 64, 101, 300)
            channels = self.pick(1, 1, 1, 2, 3, 3, 4, 7, 8, 12, 16, 33)
            shape = (
                self.pick(1, 1, 2),
                *(self.pick(*sizes[: 10 if channels < 5 else 7]) for _ in "yx"),
                channels,
            )
            layers = IMAGE_LAYERS
        else:
            sizes = (1, 2, 5, 8, 17, 24, 50, 64, 130, 300, 1030)
            shape = *self.pick((), (), (3,), (2, 3)), self.pick(*sizes[:-1]), self.pick(*sizes[1:])
            layers = MATRIX_LAYERS
        values = [self.array(*shape, may_be_constant=False)]
        for _ in range(self.pick(1, 2, 3, 4, 6)):
            new = self.pick(*layers)(self, values[-1])
            alike = [value for value in values if value.shape == new.shape]
            if alike and self.rng.random() < 0.4:
                new = self.pick(jnp.add, jnp.subtract, jnp.maximum)(new, self.pick(*alike))
            if 0 < new.size < 1 << 20:
                values.append(new)
        return (values[-1], self.pick(*values)) if self.rng.random() < 0.25 else (values[-1],)


def pointwise(d, x):
    return d.pick(
        jnp.tanh,
        jax.nn.relu,
        jax.nn.gelu,
        jax.nn.sigmoid,
        lambda x: x * x,
        lambda x: jnp.clip(x, -0.5, 1.0),
        lambda x: x * d.array(x.shape[-1]) + d.array(x.shape[-1]),
        lambda x: x / (2 + jnp.abs(d.array(*x.shape[:-1], 1))),
        lambda x: x + lax.broadcasted_iota(jnp.int32, x.shape, d.pick(*range(x.ndim))) % 3,
        lambda x: jnp.where(d.array(*x.shape) > 0, x, 0.25),
    )(x)


def rearranged(d, x):
    axis = d.pick(*range(x.ndim))
    widths = [(d.pick(0, 1, 3), d.pick(0, 2, 9)) if n == axis else (0, 0) for n in range(x.ndim)]
    return d.pick(
        lambda: jnp.swapaxes(x, axis, d.pick(*range(x.ndim))),
        lambda: jnp.flip(x, axis),
        lambda: jnp.pad(x, widths, constant_values=d.pick(0.0, 1.5)),
        lambda: lax.slice_in_dim(x, d.pick(0, 1), None, d.pick(1, 2, 3), axis),
        lambda: jnp.concatenate([x, jnp.sin(x)], axis),
        lambda: jnp.repeat(x, 2, axis),
        lambda: x.reshape(*x.shape[:-2], x.shape[-1], x.shape[-2]),
    )()


def normalised(d, x):
    """No result sums to 0 along the axis, or a later sum would leave only rounding errors to compare."""
    axis = d.pick(-1, -1, *range(x.ndim))
    return d.pick(
        lambda: jax.nn.softmax(x, axis),
        lambda: (x - x.mean(axis, keepdims=True)) * lax.rsqrt(x.var(axis, keepdims=True) + 0.1) + 0.25,
        lambda: x - x.max(axis, keepdims=True) / 2,
        lambda: x.sum(axis, keepdims=True),
        lambda: x - x.mean(tuple({axis % x.ndim, 0}), keepdims=True) / 2,
    )()


def convolve(d, x, weights, groups=1):
    if d.rng.random() < 0.2:
        planar = lax.conv_general_dilated(
            x.transpose(0, 3, 1, 2), weights.transpose(3, 2, 0, 1), (1, 1), "SAME", feature_group_count=groups
        )
        return planar.transpose(0, 2, 3, 1)
    stride, dilation = d.pick((1, 1), (1, 1), (1, 1), (2, 1), (1, 2))
    return lax.conv_general_dilated(
        x,
        weights,
        (stride, stride),
        d.pick("SAME", "VALID"),
        rhs_dilation=(dilation, dilation),
        dimension_numbers=("NHWC", "HWIO", "NHWC"),
        feature_group_count=groups,
    )


def stencil(d, x):
    window, channels = d.pick((1, 3), (3, 1), (3, 3), (1, 5), (5, 1), (2, 4), (9, 1), (5, 5)), x.shape[-1]
    whole_numbers = jnp.tile(d.rng.integers(-2, 3, (*window, 1, 1)) / 4, (1, 1, 1, channels))
    return convolve(
        d, x, d.pick(lambda: whole_numbers, lambda: d.array(*window, 1, channels, scale=0.4))(), channels
    )


def blur(d, x):
    taps = jnp.asarray(np.hanning(d.pick(5, 7, 9, 13))[1:-1] / 3, jnp.float32)
    for shape in ((1, -1, 1, 1), (-1, 1, 1, 1)):
        x = (
            convolve(d, x, jnp.tile(taps.reshape(shape), (1, 1, 1, x.shape[-1])), x.shape[-1])
            if x.size
            else x
        )
    return x


def convolution(d, x):
    side, channels = d.pick(1, 3, 3, 3, 5), x.shape[-1]
    return convolve(
        d, x, d.array(side, side, channels, d.pick(2, 8, 16, 20, 48), scale=1 / side / channels**0.5)
    )


def pooling(d, x):
    side, stride = d.pick(2, 3), d.pick(1, 2)
    start, combine = d.pick((-jnp.inf, lax.max), (0.0, lax.add))
    return lax.reduce_window(
        x, start, combine, (1, side, side, 1), (1, stride, stride, 1), d.pick("SAME", "VALID")
    )


def dense(d, x):
    depth, width = x.shape[-1], d.pick(1, 3, 10, 16, 47, 128, 200)
    return d.pick(
        lambda: x @ d.array(depth, width, scale=depth**-0.5),
        lambda: x @ d.array(width, depth, scale=depth**-0.5).T,
        lambda: x @ d.array(*x.shape[:-2], depth, width, scale=depth**-0.5),
        lambda: jnp.swapaxes(x, -1, -2) @ d.array(x.shape[-2], width, scale=x.shape[-2] ** -0.5),
    )()


def attention(d, x):
    keys, values = (
        d.array(*x.shape[:-2], 40, width, scale=0.3) for width in (x.shape[-1], d.pick(8, 20, 64))
    )
    scores = x @ jnp.swapaxes(keys, -1, -2) / x.shape[-1] ** 0.5
    if d.rng.random() < 0.5:
        scores = jnp.where(jnp.tri(*scores.shape[-2:], dtype=bool), scores, -jnp.inf)
    return jax.nn.softmax(scores) @ values


IMAGE_LAYERS = (pointwise, rearranged, normalised, stencil, stencil, blur, convolution, convolution, pooling)
MATRIX_LAYERS = (pointwise, rearranged, normalised, dense, dense, attention)


def draw(seed):
    """A function, and arguments for it."""
    first = Drawing(seed)
    jax.eval_shape(first.program)
    return (lambda *arguments: Drawing(seed, arguments).program()), first.arguments
