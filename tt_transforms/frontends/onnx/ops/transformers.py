"""The ops that ONNX Runtime's optimizer and model builder write into transformers.

ONNX's own Attention and RotaryEmbedding come from their function bodies.
"""

import math
from collections.abc import Sequence
from typing import Any

from ....errors import PayloadError
from .. import layout, sizes
from ..arrays import Array, constant, elementwise, full, iota, tabulate
from ..elements import INT32, INT64, Element, clip, ufuncs, where
from ..indexing import fail_where
from ..nodes import MICROSOFT, lowers, option, shape_from
from ..reducing import contract, reduce
from .gathering import gather
from .normalization import layer_norm, softmax
from .products import matmul


def _heads(x: Array, count: int) -> Array:
    """From (batch, length, hidden) to (batch, head, length, depth)."""
    batch, length, hidden = x.shape
    return layout.transpose(
        layout.reshape(x, [batch, length, count, sizes.floor_divide(hidden, count)]), [0, 2, 1, 3]
    )


def _merged(x: Array) -> Array:
    batch, count, length, depth = x.shape
    return layout.reshape(layout.transpose(x, [0, 2, 1, 3]), [batch, length, count * depth])


def _attend(
    q: Array,
    k: Array,
    v: Array,
    scale: float,
    biases: Sequence[Array | None],
    is_seen: Array | None = None,
    softcap: float = 0,
) -> Array:
    """Of heads, where several of the queries' may share one of the keys'. A scale of 0 is the usual one."""
    (batch, count, length, depth), (_, shared, keys, _) = q.shape, k.shape
    grouped = [batch, shared, sizes.floor_divide(count, shared), length]
    scores = contract([(layout.reshape(q, [*grouped, depth]), "bhgqd"), (k, "bhkd")], "bhgqk")
    scores = layout.reshape(scores, [batch, count, length, keys]) * (scale or 1 / math.sqrt(depth))
    if softcap:
        scores = ufuncs.tanh(scores / softcap) * softcap
    scores = sum((each.astype(scores.dtype) for each in biases if each is not None), scores)
    if is_seen is not None:
        scores = elementwise(lambda score, seen: where(seen, score, -math.inf), scores, is_seen)
    weights = layout.reshape(softmax(scores, 3), [*grouped, keys])
    mixed = contract([(weights, "bhgqk"), (v.widened(), "bhkd")], "bhgqd").astype(q.dtype)
    return _merged(layout.reshape(mixed, [batch, count, length, v.shape[3]]))


def _masked_attention(
    heads: Sequence[Array], mask: Array | None, bias: Array | None, scale: float, fill: float, is_causal: int
) -> Array:
    q, k, v = heads
    (batch, _, length, _), keys = q.shape, k.shape[2]
    if mask is not None:
        if option("the mask's rank", mask.rank, [1, 2, 3]) == 1:
            sizes.unify(mask.shape[0], batch)
            mask = iota(keys) < layout.along(mask.astype(INT64), 0, 2)
        mask = layout.unsqueeze(mask, *range(1, 5 - mask.rank))
        mask = (mask.astype(INT32) <= 0).astype(q.widened().dtype) * fill
    is_seen = iota(keys) <= iota(length, 0, 2) + sizes.plain(keys - length) if is_causal else None
    return _attend(q, k, v, scale, [mask, bias], is_seen)


@lowers(MICROSOFT + "MultiHeadAttention")
def multi_head_attention(
    q: Array,
    k: Array,
    v: Array,
    bias: Array | None = None,
    mask: Array | None = None,
    score_bias: Array | None = None,
    past_keys: Array | None = None,
    past_values: Array | None = None,
    *,
    num_heads: int,
    mask_filter_value: float = -10000.0,
    scale: float = 0.0,
    unidirectional: int = 0,
) -> list[Array]:
    if k is None or v is None or q.rank != 3:
        raise PayloadError("packed queries, keys and values are not supported")
    biases = (
        [None] * 3
        if bias is None
        else [*layout.split(bias, 0, [q.shape[2]] * 2 + [bias.shape[0] - 2 * q.shape[2]])]
    )
    # Keys and values that are already in heads have had their bias.
    q, k, v = (
        x if x.rank == 4 else _heads(x if b is None else x + b, num_heads) for x, b in zip((q, k, v), biases)
    )
    if past_keys is not None and past_values is not None:
        k, v = layout.concatenate([past_keys, k], 2), layout.concatenate([past_values, v], 2)
    return [_masked_attention([q, k, v], mask, score_bias, scale, mask_filter_value, unidirectional), k, v]


@lowers(MICROSOFT + "Attention")
def projected_attention(
    x: Array,
    weights: Array,
    bias: Array | None = None,
    mask: Array | None = None,
    past: Array | None = None,
    score_bias: Array | None = None,
    *,
    num_heads: int,
    mask_filter_value: float = -10000.0,
    qkv_hidden_sizes: Sequence[int] = (),
    scale: float = 0.0,
    unidirectional: int = 0,
) -> list[Array]:
    widths = qkv_hidden_sizes or [sizes.floor_divide(weights.shape[1], 3)] * 3
    parts = [matmul(x, each) for each in layout.split(weights, 1, widths)]
    if bias is not None:
        parts = list(map(ufuncs.add, parts, layout.split(bias, 0, widths)))
    q, k, v = (_heads(each, num_heads) for each in parts)
    if past is not None:
        k, v = (layout.concatenate([layout.pick(past, 0, n), new], 2) for n, new in enumerate((k, v)))
    y = _masked_attention([q, k, v], mask, score_bias, scale, mask_filter_value, unidirectional)
    return [y, layout.stack([k, v], 0)] if k.shape == v.shape else [y]


def _rotated(
    x: Array, positions: Array, cosines: Array, sines: Array, interleaved: int, width: int = 0
) -> Array:
    """Of heads, at positions of shape (batch, length). Only the first `width` of the depth turns."""
    fail_where(positions < 0, "a position is negative")
    half = width // 2 or cosines.shape[1]
    cos, sin = (
        layout.unsqueeze(gather(layout.part(each, 1, 0, half), positions), 1) for each in (cosines, sines)
    )
    turning, rest = layout.split(x, 3, [2 * half, x.shape[3] - 2 * half])
    a, b = (
        (layout.part(turning, 3, n, half, 2) for n in (0, 1))
        if interleaved
        else layout.split(turning, 3, [half] * 2)
    )
    pair = [
        elementwise(lambda p, q, c, s: p * c - q * s, a, b, cos, sin),
        elementwise(lambda p, q, c, s: p * s + q * c, a, b, cos, sin),
    ]
    turned = (
        layout.reshape(layout.stack(pair, 4), turning.shape) if interleaved else layout.concatenate(pair, 3)
    )
    return layout.concatenate([turned, rest], 3)


@lowers(MICROSOFT + "RotaryEmbedding")
def rotary_embedding(
    x: Array,
    positions: Array,
    cosines: Array,
    sines: Array,
    *,
    interleaved: int = 0,
    num_heads: int = 0,
    rotary_embedding_dim: int = 0,
    scale: float = 1.0,
) -> Array:
    option("scale", scale, [1.0])
    heads = x if x.rank == 4 else _heads(x, num_heads or sizes.floor_divide(x.shape[2], 2 * cosines.shape[1]))
    if positions.rank < 2:
        positions = layout.reshape(positions, ()) + iota(heads.shape[2], 1, 2)
    y = _rotated(heads, positions, cosines, sines, interleaved, rotary_embedding_dim)
    return y if x.rank == 4 else _merged(y)


@lowers(MICROSOFT + "GroupQueryAttention")
def group_query_attention(
    q: Array,
    k: Array | None,
    v: Array | None,
    past_keys: Array | None,
    past_values: Array | None,
    last_positions: Array,
    total_length: Array,
    cosines: Array | None = None,
    sines: Array | None = None,
    *,
    num_heads: int,
    kv_num_heads: int,
    do_rotary: int = 0,
    local_window_size: int = -1,
    rotary_interleaved: int = 0,
    scale: float = 0.0,
    softcap: float = 0.0,
    smooth_softmax: int = 0,
) -> list[Array]:
    option("smooth_softmax", smooth_softmax, [0, -1])
    if k is None or v is None:
        counts = [num_heads, kv_num_heads, kv_num_heads]
        q, k, v = layout.split(_heads(q, sum(counts)), 1, counts)
    else:
        q, k, v = _heads(q, num_heads), _heads(k, kv_num_heads), _heads(v, kv_num_heads)
    (batch, _, length, _), (total,) = q.shape, shape_from(total_length)
    held = 0 if past_keys is None else past_keys.shape[2]
    room, ends = sizes.maximum(total, held), layout.reshape(last_positions.astype(INT64), [batch, 1]) + 1
    starts = ufuncs.maximum(ends - length, 0)  # a prompt may be padded at its end
    fail_where(
        ufuncs.logical_or(ends < 1, ufuncs.logical_or(ends > room, starts > held)),
        "seqlens_k does not fit the cache",
    )
    positions = starts + iota(length)
    if do_rotary:
        if cosines is None or sines is None:
            raise PayloadError("do_rotary needs tables of cosines and sines")
        q, k = (_rotated(x, positions, cosines, sines, rotary_interleaved) for x in (q, k))
    k, v = _appended(past_keys, k, starts, room), _appended(past_values, v, starts, room)
    behind = layout.reshape(positions, [batch, 1, length, 1]) - iota(room)
    is_seen = (
        behind >= 0 if local_window_size < 0 else ufuncs.logical_and(behind >= 0, behind < local_window_size)
    )
    return [_attend(q, k, v, scale, [], is_seen, softcap), k, v]


def _appended(past: Array | None, new: Array, starts: Array, room: sizes.Size) -> Array:
    """Each sequence's past up to its start, then what is new, and then zeros."""
    held, length = 0 if past is None else past.shape[2], new.shape[2]
    source = new if past is None else layout.concatenate([past, new], 2)
    sizes.require_at_most(1, length, "it has no tokens")

    def entry(point: list[Element], start: Element) -> Element:
        step = point[2]
        place = clip(where(step < start, step, step - start + held), 0, sizes.plain(held + length - 1))
        return where(step < start + length, source.at(*layout.replaced(point, 2, place)), 0)

    return tabulate(layout.replaced(source.shape, 2, room), new.dtype, entry, (starts, [0, None]))


@lowers(MICROSOFT + "EmbedLayerNormalization")
def embed(
    ids: Array,
    segments: Array | None,
    words: Array,
    position_table: Array,
    segment_table: Array | None,
    scale: Array,
    bias: Array,
    mask: Array | None = None,
    positions: Array | None = None,
    *,
    epsilon: float = 1e-12,
    mask_index_type: int = 1,
) -> list[Array]:
    total = gather(words, ids) + gather(
        position_table, iota(ids.shape[1]) if positions is None else positions
    )
    if segments is not None and segment_table is not None:
        total += gather(segment_table, segments)
    lengths = full(ids.shape[:1], 0, INT32) if mask is None else reduce("add", (mask == 1).astype(INT32), [1])
    return [layer_norm(total, scale, bias, epsilon=epsilon)[0], lengths, total]


@lowers(MICROSOFT + "MatMulNBits")
def block_quantized_matmul(
    a: Array,
    packed: Array,
    scales: Array,
    zeros: Array | None = None,
    groups: Any = None,
    bias: Array | None = None,
    *,
    K: int,
    N: int,
    block_size: int,
    bits: int = 4,
    accuracy_level: int = 0,
) -> Array:
    """`accuracy_level` allows rounding the activations, and does not ask for it."""
    if groups is not None:
        raise PayloadError("g_idx is not supported")
    blocks = sizes.ceil_divide(K, block_size)

    def unpacked(x: Array, count: int) -> Array:
        rows = layout.reshape(x, [N, sizes.floor_divide(sizes.product(x.shape), N), 1])
        shifts = constant(range(0, 8, option("bits", bits, [2, 4, 8])), x.dtype)
        fields = elementwise(lambda byte, by: (byte >> by) & (2**bits - 1), rows, shifts)
        return layout.part(layout.reshape(fields, [N, sizes.product(fields.shape[1:])]), 1, 0, count)

    if zeros is None:
        zeros = full([N, blocks], 2 ** (bits - 1), a.dtype)
    elif zeros.dtype == packed.dtype:
        zeros = unpacked(zeros, blocks)
    weights = elementwise(
        lambda by, value, zero: (value.astype(by.dtype) - zero.astype(by.dtype)) * by,
        layout.reshape(scales, [N, blocks, 1]),
        layout.reshape(unpacked(packed, blocks * block_size), [N, blocks, block_size]),
        layout.reshape(zeros, [N, blocks, 1]),
    )
    y = matmul(
        a, layout.transpose(layout.part(layout.reshape(weights, [N, blocks * block_size]), 1, 0, K), [1, 0])
    )
    return y if bias is None else y + bias
