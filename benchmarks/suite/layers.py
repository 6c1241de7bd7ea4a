"""JAX layers that the variants share, beyond those in workloads/programs.py."""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from workloads.programs import W, attention, conv, layernorm, taps

NCHW = ("NCHW", "OIHW", "NCHW")


def planar_stencil(x: Array, kernel: np.ndarray) -> Array:
    """The same small 2-D kernel on each channel of an NCHW image, with SAME padding."""
    channels = x.shape[1]
    return conv(x, np.tile(kernel.astype(np.float32), (channels, 1, 1, 1)), groups=channels, layout=NCHW)


def planar_blur(x: Array, size: int) -> Array:
    return planar_stencil(planar_stencil(x, taps(size)[None, :]), taps(size)[:, None])


def planar_conv(x: Array, weight: Array, bias: Array) -> Array:
    return conv(x, weight, layout=NCHW) + bias[:, None, None]


def planar_weight(outputs: int, inputs: int, size: int) -> W:
    return W(outputs, inputs, size, size, fan_in=inputs * size * size)


def planar_block(x: Array, w1: Array, b1: Array, w2: Array, b2: Array) -> Array:
    """A ResNet basic block in PyTorch's layout."""
    return jax.nn.relu(x + planar_conv(jax.nn.relu(planar_conv(x, w1, b1)), w2, b2))


def plain_layernorm(x: Array) -> Array:
    return layernorm(x, 1.0, 0.0)


def split_heads(qkv: Array, heads: int) -> Array:
    """Tokens x (3 * width) as query, key and value, each heads x tokens x (width / heads)."""
    return qkv.reshape(len(qkv), 3, heads, -1).transpose(1, 2, 0, 3)


def projected_attention(x: Array, weight: Array, bias: Array) -> Array:
    """What workloads/torch_attention.mlir computes."""
    return attention(*split_heads(plain_layernorm(x[0]) @ weight.T + bias, heads=4))[None]


def causal_attention(q: Array, k: Array, v: Array) -> Array:
    scores = jnp.einsum("hqd,hkd->hqk", q, k) / np.sqrt(q.shape[-1])
    masked = jnp.where(jnp.tri(q.shape[1], dtype=bool), scores, -jnp.inf)
    return jnp.einsum("hqk,hkd->hqd", jax.nn.softmax(masked), v)


def transformer_block(x: Array, *weights: Array, heads: int) -> Array:
    """A pre-norm encoder layer."""
    g1, b1, qkv, qkv_bias, out, out_bias, g2, b2, up, up_bias, down, down_bias = weights
    mixed = attention(*split_heads(layernorm(x, g1, b1) @ qkv + qkv_bias, heads))
    x = x + mixed.transpose(1, 0, 2).reshape(x.shape) @ out + out_bias
    return x + jax.nn.gelu(layernorm(x, g2, b2) @ up + up_bias) @ down + down_bias


def transformer_shapes(tokens: int, width: int) -> list[tuple[int, ...]]:
    norm = [W(width), W(width)]
    mixing = [W(width, 3 * width), W(3 * width), W(width, width), W(width)]
    feed_forward = [W(width, 4 * width), W(4 * width), W(4 * width, width), W(width)]
    return [(tokens, width), *norm, *mixing, *norm, *feed_forward]


def inverted_residual(x: Array, *weights: Array) -> Array:
    """MobileNetV2's block: expand, depthwise, project, add."""
    expand, expand_bias, depthwise, depthwise_bias, project, project_bias = weights
    wide = jnp.clip(conv(x, expand) + expand_bias, 0, 6)
    wide = jnp.clip(conv(wide, depthwise, groups=wide.shape[-1]) + depthwise_bias, 0, 6)
    return x + (conv(wide, project) + project_bias)
