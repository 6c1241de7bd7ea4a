"""Ops that move data, as slices and joins. PyTorch's own decompositions of these gather."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate
from typing import Any

import torch

from .table import decomposes

aten = torch.ops.aten


def copy_of_view(op: Any, args: Any, kwargs: Any) -> Any:
    """`select_copy` and its kin, or NotImplemented."""
    if torch.Tag.view_copy not in op.tags:
        return NotImplemented
    views = getattr(aten, op.overloadpacket.__name__.removesuffix("_copy"))(*args, **kwargs)
    return torch.utils._pytree.tree_map(torch.clone, views)


@decomposes("aten.split_with_sizes")
def _split(x: Any, sizes: Sequence[Any], axis: int) -> Any:
    return [x.narrow(axis, start, size) for start, size in zip(accumulate(sizes, initial=0), sizes)]


@decomposes("aten.unbind.int")
def _unbind(x: Any, axis: int) -> Any:
    return [x.select(axis, index) for index in range(x.shape[axis])]


@decomposes("aten.select_scatter")
def _select_scatter(x: Any, part: Any, axis: int, index: Any) -> Any:
    return aten.slice_scatter(
        x, part.unsqueeze(axis % x.ndim), axis, index, None if index == -1 else index + 1
    )


@decomposes("aten.repeat")
def _repeat(x: Any, counts: Sequence[Any]) -> Any:
    pairs = list(zip(counts, [1] * (len(counts) - x.ndim) + list(x.shape)))
    spread = x.reshape([n for _, size in pairs for n in (1, size)]).expand(
        [n for pair in pairs for n in pair]
    )
    return spread.clone(memory_format=torch.contiguous_format).view([count * size for count, size in pairs])


@decomposes("aten.roll")
def _roll(x: Any, shifts: Sequence[Any], axes: Sequence[int]) -> Any:
    if not axes:
        return x.flatten().roll(shifts, [0]).view(x.shape)
    for shift, axis in zip(shifts, axes) if x.numel() else ():
        cut = -shift % x.shape[axis]
        x = torch.cat([aten.slice(x, axis, cut), aten.slice(x, axis, 0, cut)], axis)
    return x.clone()


def _pad_with_edges(reflects: bool, x: Any, widths: Sequence[Any]) -> Any:
    if any(width < 0 for width in widths):
        return NotImplemented

    def margin(axis: int, width: Any, is_last: bool) -> Any:
        if reflects:
            return x.narrow(axis, x.shape[axis] - 1 - width if is_last else 1, width).flip(axis)
        sizes = [width if each == axis else -1 for each in range(x.ndim)]
        return x.narrow(axis, -is_last, 1).expand(sizes)

    for axis, before, after in zip(reversed(range(x.ndim)), widths[::2], widths[1::2]):
        x = torch.cat([margin(axis, before, False), x, margin(axis, after, True)], axis)
    return x


for _rank in (1, 2, 3):
    decomposes(f"aten.reflection_pad{_rank}d")(partial(_pad_with_edges, True))
    decomposes(f"aten.replication_pad{_rank}d")(partial(_pad_with_edges, False))


@decomposes("aten.repeat_interleave.Tensor")
def _repeat_interleave(counts: Any, total: Any) -> Any:
    aten._assert_async((counts >= 0).all(), "repeat_interleave is given a negative count")
    if total is None:
        total = counts.sum().item()
        torch._check(total >= 0)
    else:
        aten._assert_async(
            counts.sum() == total, "the counts of repeat_interleave do not add up to output_size"
        )
    return torch.searchsorted(counts.cumsum(0), torch.arange(total), right=True).to(counts.dtype)
