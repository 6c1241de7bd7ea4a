"""The layers of networks, in the form that is plainest to schedule."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch.nn import functional
from torch.utils._python_dispatch import _disable_current_modes, _get_current_dispatch_mode

from ....errors import PayloadError
from ... import phases
from ..lowerings.products import per_axis
from ..scope import plain
from .arithmetic import widened
from .table import decomposes

aten = torch.ops.aten


@decomposes("aten.scaled_dot_product_attention")
def _attention(
    query: Any,
    key: Any,
    value: Any,
    mask: Any,
    dropout: float,
    is_causal: bool,
    scale: Any,
    shares_heads: bool,
) -> Any:
    """A row that is masked whole gives zeros."""
    if dropout:
        raise PayloadError("attention with dropout draws random numbers: call .eval() first")
    scale = 1 / torch.sym_sqrt(query.shape[-1]) if scale is None else scale

    if mask is not None and _is_causal(mask, query.shape[-2], key.shape[-2]):
        mask, is_causal = None, True
    if query.ndim == key.ndim == value.ndim > 2:
        if (
            not shares_heads
            and query.shape[-3] == key.shape[-3]
            and (repeats := _repeats(key)) == _repeats(value) > 1
        ):
            key, value, shares_heads = (
                *(x.unflatten(-3, (-1, repeats)).select(-3, 0) for x in (key, value)),
                True,
            )
        if shares_heads and key.shape[-3] != value.shape[-3]:
            key, value = (x.repeat_interleave(query.shape[-3] // x.shape[-3], -3) for x in (key, value))
        if shares_heads and key.shape[-3] != query.shape[-3]:
            query, key, value = (x.unflatten(-3, (key.shape[-3], -1)) for x in (query, key, value))
            if mask is not None and mask.ndim > 2:
                mask = mask.unflatten(-3, (1, 1) if mask.shape[-3] == 1 else query.shape[-4:-2])
            return _attention(query, key, value, mask, 0, is_causal, scale, False).flatten(-4, -3)
    scores = widened(query) @ widened(key).mT * scale
    if is_causal:
        # Unlike arange, these are not folded to constants, so a kernel can see which half it may skip.
        rows, columns = (
            torch.ops.prims.iota(
                x.shape[-2], start=0, step=1, dtype=torch.int64, device=x.device, requires_grad=False
            )
            for x in (query, key)
        )
        scores = scores.where(rows[:, None] >= columns, -math.inf)
    if mask is not None:
        scores = scores + mask if mask.is_floating_point() else scores.where(mask, -math.inf)
    powers = (scores - scores.amax(-1, keepdim=True).clamp_min(torch.finfo(scores.dtype).min)).exp()
    # The largest power is 1, unless the whole row is masked.
    return (powers / powers.sum(-1, keepdim=True).clamp_min(1) @ widened(value)).to(query.dtype)


def _is_causal(mask: Any, rows: Any, columns: Any) -> bool:
    known = _get_current_dispatch_mode().content(mask)
    if (
        not isinstance(known, torch.Tensor)
        or mask.dtype != torch.bool
        or tuple(known.shape[-2:]) != (plain(rows), plain(columns))
    ):
        return False
    with _disable_current_modes():
        return bool((known == torch.ones_like(known).tril()).all())


def _repeats(heads: Any) -> int:
    """How often each head is repeated, if `heads` was made by a broadcast and a reshape."""
    tracer = _get_current_dispatch_mode()
    source = getattr(tracer.content(heads), "unmerged", None)
    if source is None or source.rank != heads.ndim + 1 or source.rank - 3 in source.axes:
        return 1
    if source.shape[:-4] + source.shape[-2:] != tuple(map(plain, heads.shape[:-3] + heads.shape[-2:])):
        return 1
    return source.shape[-3] if isinstance(source.shape[-3], int) else 1


@decomposes("aten._scaled_dot_product_flash_attention_for_cpu")
def _flash_attention(
    query: Any, key: Any, value: Any, dropout: float, is_causal: bool, mask: Any, scale: Any
) -> Any:
    """The second result serves only the backward pass."""
    return _attention(query, key, value, mask, dropout, is_causal, scale, True), None


@decomposes("aten.batch_norm")
def _batch_norm(
    x: Any,
    weight: Any,
    bias: Any,
    mean: Any,
    variance: Any,
    training: bool,
    momentum: float,
    eps: float,
    _: bool,
) -> Any:
    """One multiplication and one addition, as PyTorch's kernel has it."""
    if training:
        return NotImplemented
    scale = (widened(variance) + eps).rsqrt() * (1 if weight is None else weight)
    shift = (0 if bias is None else bias) - mean * scale
    by_channel = [-1, *[1] * (x.ndim - 2)]
    return (widened(x) * scale.view(by_channel) + shift.view(by_channel)).to(x.dtype)


@decomposes("aten.convolution")
def _transposed_convolution(
    x: Any,
    weight: Any,
    bias: Any,
    strides: Any,
    padding: Any,
    dilations: Any,
    transposed: bool,
    extra: Any,
    groups: int,
) -> Any:
    if not transposed:
        return NotImplemented
    rank = x.ndim - 2
    strides, padding, dilations, extra = (
        per_axis(each, rank) for each in (strides, padding, dilations, extra)
    )

    def correlate(image: Any, weights: Any, steps: Sequence[int]) -> Any:
        return aten.convolution(
            image, weights, None, [1] * rank, [0] * rank, steps, False, [0] * rank, groups
        )

    ops = phases.ArrayOps(_pad, torch.reshape, torch.permute, torch.flip, torch.cat, correlate)
    whole = phases.transposed_convolution(ops, x, weight, strides, dilations, groups)
    # What the last stride has beyond the last tap.
    spare = [step - 1 - (n - 1) * d % step for n, d, step in zip(weight.shape[2:], dilations, strides)]
    ends = [more - cut - unused for more, cut, unused in zip(extra, padding, spare)]
    result = _pad(whole, [-cut for cut in padding], ends)
    return result if bias is None else result + bias.view(-1, *[1] * rank)


def _pad(x: Any, before: Sequence[int], after: Sequence[int]) -> Any:
    widths = [width for pair in zip(before[::-1], after[::-1]) for width in pair]
    return functional.pad(x, widths) if any(widths) else x


def _average_pool(
    rank: int,
    x: Any,
    window: Any,
    strides: Any,
    padding: Any,
    ceils: bool,
    counts_padding: bool,
    divisor: Any,
) -> Any:
    if divisor == 1:
        return NotImplemented
    totals = getattr(aten, f"avg_pool{rank}d")(widened(x), window, strides, padding, ceils, counts_padding, 1)
    if divisor is None:
        divisor = torch.ones((), dtype=torch.int64)
        axes = zip(
            x.shape[-rank:],
            totals.shape[-rank:],
            *(per_axis(n, rank) for n in (window, strides or window, padding)),
        )
        for size, places, taps, step, margin in axes:
            starts, room = torch.arange(places) * step - margin, margin * counts_padding
            divisor = divisor[..., None] * ((starts + taps).clamp(max=size + room) - starts.clamp(min=-room))
    return (
        (totals / divisor).to(x.dtype)
        if x.is_floating_point()
        else totals.div(divisor, rounding_mode="trunc")
    )


def _max_pool_with_indices(
    rank: int, x: Any, window: Any, strides: Any, padding: Any, dilations: Any, ceils: bool
) -> Any:
    """The place is the first that has the maximum, or the last that has a NaN."""
    best = getattr(aten, f"max_pool{rank}d")(x, window, strides, padding, dilations, ceils)
    count = math.prod(x.shape[-rank:])
    values, places = x, torch.arange(count).view(x.shape[-rank:])
    settings = (per_axis(each, rank) for each in (window, strides or window, padding, dilations))
    for done, (outs, taps, step, margin, dilation) in enumerate(zip(best.shape[-rank:], *settings)):
        span = (taps - 1) * dilation + 1
        widths = [0, 0] * (rank - 1) + [margin, (outs - 1) * step + span - margin - x.shape[done - rank]]
        values, places = (
            functional.pad(each, widths, value=border).unfold(-rank, span, step)[..., ::dilation]
            for each, border in ((values, 0), (places, -1))
        )
    taps, is_inside = list(range(-rank, 0)), places >= 0
    first = places.where(is_inside & (values == best.view(*best.shape, *[1] * rank)), count).amin(taps)
    return best, first.where(best == best, places.where(values != values, -1).amax(taps))


for _rank in (2, 3):
    decomposes(f"aten.avg_pool{_rank}d")(partial(_average_pool, _rank))
    decomposes(f"aten.max_pool{_rank}d_with_indices")(partial(_max_pool_with_indices, _rank))


@decomposes("aten.max_pool1d")
def _max_pool_1d(x: Any, window: Any, strides: Any, padding: Any, dilations: Any, ceils: bool) -> Any:
    rows = [1, *window], [1, *(strides or window)], [0, *padding], [1, *dilations]
    return aten.max_pool2d(x.unsqueeze(-2), *rows, ceils).squeeze(-2)


@decomposes("aten._adaptive_avg_pool2d aten._adaptive_avg_pool3d")
def _adaptive_average(x: Any, sizes: Sequence[Any]) -> Any:
    if all(isinstance(size, int) for size in x.shape[-len(sizes) :]) and len(sizes) == 2:
        return NotImplemented
    wide = widened(x)
    for axis, count in enumerate(sizes, x.ndim - len(sizes)):
        size, steps = x.shape[axis], torch.arange(count)[:, None]
        starts, ends, places = (
            steps * size // count,
            ((steps + 1) * size + count - 1) // count,
            torch.arange(size),
        )
        inside = wide.movedim(axis, -1).unsqueeze(-2).where((places >= starts) & (places < ends), 0)
        wide = (inside.sum(-1) / (ends - starts)[:, 0]).movedim(-1, axis)
    return wide.to(x.dtype)


@decomposes("aten.adaptive_max_pool2d aten.adaptive_max_pool3d")
def _adaptive_maximum(x: Any, sizes: Sequence[Any]) -> Any:
    """The place is the first that has the maximum, or the last that has a NaN."""
    rank = len(sizes)
    values, places = x, torch.arange(math.prod(x.shape[-rank:])).view(x.shape[-rank:]).expand(x.shape)
    for axis in reversed(range(x.ndim - rank, x.ndim)):
        size, count = x.shape[axis], sizes[axis - x.ndim]
        steps = torch.arange(count)[:, None]
        starts, ends = steps * size // count, ((steps + 1) * size + count - 1) // count
        # A short window reads its last element again.
        taps = (starts + torch.arange((size + count - 1) // count + 1)).minimum(ends - 1)
        values, places = (aten._unsafe_index(each, [*[None] * axis, taps]) for each in (values, places))
        best = values.amax(axis + 1)
        first = places.where(values == best.unsqueeze(axis + 1), torch.iinfo(torch.int64).max).amin(axis + 1)
        values, places = best, first.where(best == best, places.where(values != values, -1).amax(axis + 1))
    return values, places


@decomposes("aten._embedding_bag aten._embedding_bag_forward_only")
def _embedding_bag(
    table: Any,
    ids: Any,
    offsets: Any,
    _: bool,
    mode: int,
    sparse: bool,
    weights: Any,
    has_end: bool,
    padding: int,
) -> Any:
    """The other results serve only the backward pass."""
    bags, rows = len(offsets) - has_end, widened(functional.embedding(ids, table))
    # Padding goes to one more bag, which is dropped.
    bag = (torch.searchsorted(offsets.long(), torch.arange(ids.shape[0]), right=True) - 1).where(
        ids != padding, bags
    )
    rows = rows if weights is None else rows * weights[:, None]
    start, reduce = rows.new_zeros(bags + 1, table.shape[1]), ("sum", "mean", "amax")[mode]
    filled = start.scatter_reduce(0, bag[:, None].expand(rows.shape), rows, reduce, include_self=False)
    return filled[:bags].to(table.dtype), None, None, None
