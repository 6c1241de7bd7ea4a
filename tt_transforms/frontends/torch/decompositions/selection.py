"""Ops that pick elements: by rank, or by a mask."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import torch

from .table import decomposes

aten = torch.ops.aten

# Up to here, taking the extreme again and again is less work than sorting.
_MOST_PICKED = 8


def _positions(x: Any, axis: int) -> Any:
    return torch.arange(x.shape[axis]).view([-1 if each == axis % x.ndim else 1 for each in range(x.ndim)])


def _first(x: Any, best: Any, axis: int, among: Any = True) -> Any:
    """Where `best` is first found. A NaN is found in any NaN."""
    is_best = (x == best) | (x.isnan() & best.isnan()) if x.is_floating_point() else x == best
    return _positions(x, axis).where(is_best & among, x.shape[axis] - 1).amin(axis, keepdim=True)


def _extreme(reduce: Any, x: Any, axis: int, keepdim: bool) -> Any:
    if not x.ndim:
        return x.clone(), torch.zeros((), dtype=torch.int64)
    best = reduce(x, axis, keepdim=True)
    return tuple(each if keepdim else each.squeeze(axis) for each in (best, _first(x, best, axis)))


def _place_of_extreme(reduce: Any, x: Any, axis: int | None, keepdim: bool) -> Any:
    if axis is None:
        return _extreme(reduce, x.flatten(), 0, False)[1].view([1] * x.ndim * keepdim)
    return _extreme(reduce, x, axis, keepdim)[1]


for _name, _reduce in (("max", torch.amax), ("min", torch.amin)):
    decomposes(f"aten.{_name}")(_reduce)
    decomposes(f"aten.{_name}.dim")(partial(_extreme, _reduce))
    decomposes(f"aten.arg{_name}")(partial(_place_of_extreme, _reduce))

decomposes("aten.sort")(lambda x, axis, descending: x.sort(stable=True, dim=axis, descending=descending))


@decomposes("aten.topk")
def _top(x: Any, k: Any, axis: int, largest: bool, is_sorted: bool) -> Any:
    if not x.ndim or not (isinstance(k, int) and 0 < k <= _MOST_PICKED):
        ordered = x.sort(stable=True, dim=axis, descending=largest)
        return tuple(each.narrow(axis, 0, k) if x.ndim else each for each in ordered)
    torch._check(k <= x.shape[axis])
    limits = torch.iinfo(x.dtype) if not x.is_floating_point() else None
    lowest, highest = (limits.min, limits.max) if limits else (-torch.inf, torch.inf)
    is_left, values, places = torch.ones((), dtype=torch.bool), [], []
    for _ in range(k):
        if largest:
            best = x.where(is_left, lowest).amax(axis, keepdim=True)
        else:  # NaN comes last
            counts = is_left & (x == x)
            best = x.where(counts, highest).amin(axis, keepdim=True)
            best = best if limits else best.where(counts.any(axis, keepdim=True), torch.nan)
        values.append(best)
        places.append(_first(x, best, axis, is_left))
        is_left = is_left & (_positions(x, axis) != places[-1])
    return torch.cat(values, axis), torch.cat(places, axis)


@decomposes("aten.kthvalue")
def _kth(x: Any, k: Any, axis: int, keepdim: bool) -> Any:
    picked = (each.narrow(axis, k - 1, 1) for each in torch.atleast_1d(x).sort(stable=True, dim=axis))
    return tuple(each if keepdim and x.ndim else each.squeeze(axis) for each in picked)


@decomposes("aten.median.dim")
def _median(x: Any, axis: int, keepdim: bool) -> Any:
    middle = x.kthvalue((torch.atleast_1d(x).shape[axis] + 1) // 2, axis, keepdim)
    largest = x.max(axis, keepdim)
    return tuple(of_nan.where(largest[0].isnan(), usual) for of_nan, usual in zip(largest, middle))


decomposes("aten.median")(lambda x: x.flatten().median(0)[0])


@decomposes("aten.searchsorted.Tensor aten.searchsorted.Scalar")
def _search(table: Any, x: Any, out_int32: bool, right: bool, side: str | None, sorter: Any) -> Any:
    """By bisection, in as many steps as the table's size has bits."""
    x = x if isinstance(x, torch.Tensor) else torch.full((), x, dtype=torch.result_type(table, x))
    table, size = table if sorter is None else table.gather(-1, sorter), table.shape[-1]
    count = torch.zeros_like(x, dtype=torch.int64)
    for bit in reversed(range(size.bit_length() if isinstance(size, int) else 32)):
        more = count + 2**bit
        last = more.clamp(max=size) - 1
        entry = aten._unsafe_index(table, [last]) if table.ndim == 1 else table.gather(-1, last)
        is_past = entry > x if right or side == "right" else entry >= x
        count = count.where(is_past | (more > size), more)
    return count.int() if out_int32 else count


decomposes("aten.bucketize.Tensor")(
    lambda x, table, out_int32, right: _search(table, x, out_int32, right, None, None)
)


@decomposes("aten.nonzero")
def _nonzero(x: Any) -> Any:
    is_set = (x != 0).flatten()
    count = is_set.sum().item()
    torch._check(count >= 0)
    torch._check(count <= x.numel())
    # The others all go to one place past the end.
    ranks = (is_set.cumsum(0) - 1).where(is_set, x.numel())
    flat = ranks.new_zeros(x.numel() + 1).index_put([ranks], torch.arange(x.numel())).narrow(0, 0, count)
    columns: list[Any] = []
    for size in reversed(x.shape):
        columns.insert(0, flat % size)
        flat = flat // size
    return torch.stack(columns, 1) if columns else flat.new_empty(count, 0)


def _is_mask(index: Any) -> bool:
    return index is not None and index.dtype in (torch.bool, torch.uint8)


def _without_masks(indices: Sequence[Any]) -> list[Any]:
    return [each for index in indices for each in (index.nonzero().unbind(1) if _is_mask(index) else [index])]


@decomposes("aten.index.Tensor")
def _index_by_mask(x: Any, indices: Sequence[Any]) -> Any:
    return aten.index(x, _without_masks(indices)) if any(map(_is_mask, indices)) else NotImplemented


@decomposes("aten.index_put")
def _put_by_mask(x: Any, indices: Sequence[Any], values: Any, accumulate: bool) -> Any:
    if not any(map(_is_mask, indices)):
        return NotImplemented
    *whole, mask = indices
    if all(each is None for each in whole) and all(size == 1 for size in values.shape):
        mask = mask.bool().view(*mask.shape, *[1] * (x.ndim - len(whole) - mask.ndim))
        return (x + values.view(()) if accumulate else values.view(())).to(x.dtype).where(mask, x)
    return aten.index_put(x, _without_masks(indices), values, accumulate)


decomposes("aten._unsafe_index_put")(aten.index_put)
decomposes("aten._index_put_impl")(lambda *arguments: aten.index_put(*arguments[:4]))


@decomposes("aten.index_fill.int_Scalar aten.index_fill.int_Tensor")
def _index_fill(x: Any, axis: int, index: Any, value: Any) -> Any:
    """Unlike `index_copy`, it counts a negative index from the end."""
    whole = torch.atleast_1d(x)
    value = value.to(x.dtype) if isinstance(value, torch.Tensor) else x.new_full((), value)
    return aten.index_put(whole, [*[None] * (axis % whole.ndim), index.flatten()], value).view(x.shape)


@decomposes("aten.masked_select")
def _masked_select(x: Any, mask: Any) -> Any:
    x, mask = torch.broadcast_tensors(x, mask)
    return x.flatten()[mask.flatten()]


@decomposes("aten.masked_scatter")
def _masked_scatter(x: Any, mask: Any, source: Any) -> Any:
    x, mask = torch.broadcast_tensors(x, mask)
    ranks = (mask.flatten().cumsum(0) - 1).view(x.shape).where(mask, 0)
    return source.flatten()[ranks].where(mask, x) if source.numel() else x.clone()


@decomposes("aten.scatter_reduce.two")
def _scatter_reduce(x: Any, axis: int, index: Any, values: Any, reduce: str, include_self: bool) -> Any:
    if not include_self:
        limits = torch.iinfo(x.dtype) if not x.is_floating_point() and x.dtype != torch.bool else None
        lowest, highest = (limits.min, limits.max) if limits else (-torch.inf, torch.inf)
        lowest = False if x.dtype == torch.bool else lowest
        x = x.scatter(axis, index, {"prod": 1, "amax": lowest, "amin": highest}.get(reduce, 0))
    if reduce != "mean":
        return NotImplemented if include_self else x.scatter_reduce(axis, index, values, reduce)
    counts = torch.full_like(x, include_self).scatter_add(axis, index, torch.ones_like(values)).clamp(min=1)
    return x.scatter_add(axis, index, values).div(
        counts, rounding_mode=None if x.is_floating_point() else "floor"
    )


@decomposes("aten.index_reduce")
def _index_reduce(x: Any, axis: int, index: Any, values: Any, reduce: str, include_self: bool) -> Any:
    if not x.ndim:
        return x.scatter_reduce(0, index.long().view(()), values, reduce, include_self=include_self)
    spread = index.long()[_positions(values, axis)].expand(values.shape)
    return x.scatter_reduce(axis, spread, values, reduce, include_self=include_self)
