"""`interpolate`, as PyTorch's CPU kernels compute it. Its own decompositions differ from those."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import torch
from torch._prims_common import suggest_memory_format
from torch.fx.experimental.symbolic_shapes import statically_known_true

from .arithmetic import widened
from .table import decomposes

aten = torch.ops.aten

# Up to this height plus width of the result, a 2D `nearest` has the kernel for channels that come last.
_SMALL_RESULT = 128
_MOST_BITS = 22


def _sizes(x: Any, sizes: Any, factors: Any) -> list[Any]:
    return sizes or [
        old * int(factor) if factor % 1 == 0 else torch.sym_int(old * factor)
        for old, factor in zip(x.shape[2:], factors)
    ]


def _holds(condition: Any) -> Any:
    """A condition on sizes as a tensor, since they may be open."""
    return torch.full((), condition, dtype=torch.bool)


@decomposes(" ".join(f"aten.upsample_nearest{rank}d.vec" for rank in (1, 2, 3)))
def _nearest(x: Any, sizes: Any, factors: Any) -> Any:
    if factors and any(factor % 1 for factor in factors):
        return _nearest_by_fractions(x, _sizes(x, sizes, factors), factors)
    if factors is None and all(isinstance(size, int) for size in (*sizes, *x.shape[2:])):
        factors = [new / old for new, old in zip(sizes, x.shape[2:])]
    if factors is None or any(factor % 1 for factor in factors):
        return NotImplemented
    for axis, factor in enumerate(factors, 2):
        x = x.repeat_interleave(int(factor), axis)
    return x


def _nearest_by_fractions(x: Any, sizes: Sequence[Any], factors: Sequence[float]) -> Any:
    """The kernel for channels that come last forgets the factor of an axis that keeps or doubles its size."""
    layout, places = suggest_memory_format(x), []
    forgets = _holds(x.shape[1] > 3) & (layout != torch.contiguous_format)
    forgets = forgets | (_holds(sum(sizes) <= _SMALL_RESULT) & (x.ndim == 4))
    for axis, (old, new, factor) in enumerate(zip(x.shape[2:], sizes, factors)):
        points = torch.arange(new).view(new, *[1] * (len(sizes) - 1 - axis))
        place = (points.float() * (1 / factor)).long().clamp(max=old - 1)
        for ratio in (1, 2):
            place = (points // ratio).where(forgets & _holds(new == ratio * old), place)
        places.append(place)
    return aten._unsafe_index(x, [None, None, *places]).contiguous(memory_format=layout)


@decomposes("aten.upsample_linear1d.vec aten.upsample_bilinear2d.vec aten.upsample_trilinear3d.vec")
def _linear(x: Any, sizes: Any, aligns: bool, factors: Any) -> Any:
    sizes, wide = _sizes(x, sizes, factors), widened(x)
    dtype = wide.dtype if x.is_floating_point() else torch.float64
    taps = [
        _taps(old, new, aligns, factor, dtype, len(sizes) - 1 - axis)
        for axis, (old, new, factor) in enumerate(zip(x.shape[2:], sizes, factors or [None] * len(sizes)))
    ]

    # Rows that serve several new ones are blended once. Whole rows are then gathered, which is quick.
    if len(taps) > 1 and statically_known_true(2 * math.prod(sizes[:-1]) > math.prod(x.shape[2:-1])):
        *neighbours, weight = taps.pop()
        left, right = (aten._unsafe_index(wide, [*[None] * (x.ndim - 1), at]) for at in neighbours)
        wide = _blend(left, right, weight)
        taps = [(before[..., 0], after[..., 0], weight) for before, after, weight in taps]

    def blended(places: list[Any]) -> Any:
        if len(places) == len(taps):
            return aten._unsafe_index(wide, [None, None, *places])
        before, after, weight = taps[len(places)]
        return _blend(blended([*places, before]), blended([*places, after]), weight)

    return blended([]).to(x.dtype).contiguous(memory_format=suggest_memory_format(x))


def _taps(old: Any, new: Any, aligns: bool, factor: float | None, dtype: Any, later_axes: int) -> Any:
    """Each new point's two neighbours, and the second's weight. An axis that keeps its size is copied."""
    points = torch.arange(new).view(new, *[1] * later_axes)
    if statically_known_true(new == old):
        return points, points, torch.zeros((), dtype=dtype)
    source = _source(points.to(dtype), old, new, aligns, factor).clamp(min=0)
    source = points.to(dtype).where(_holds(new == old), source)
    before = source.long().clamp(max=old - 1)
    return before, (before + 1).clamp(max=old - 1), (source - before).clamp(0, 1)


def _source(points: Any, old: Any, new: Any, aligns: bool, factor: float | None) -> Any:
    """Where the new points lie among the old."""
    if aligns:
        return points * ((old - 1) / torch.sym_max(new - 1, 1))
    return (points + 0.5) * (1 / factor if factor else old / new) - 0.5


def _fixed_point(weights: Any) -> tuple[Any, Any]:
    """Weights for bytes, as fine as int16 allows, and their number of fractional bits."""
    largest, choices = weights.amax(), torch.arange(1, _MOST_BITS + 1)
    bits = (largest * (1 << choices) + 0.5 < 2**15).sum().int()
    return (weights * (torch.ones_like(bits) << bits) + 0.5 * weights.sign()).int(), bits


def _to_bytes(total: Any, bits: Any) -> Any:
    return ((total + (torch.ones_like(bits) << (bits - 1))) >> bits).clamp(0, 255)


def _blend(a: Any, b: Any, weight: Any) -> Any:
    """Not as a + (b - a) * weight, which makes NaN of an infinity."""
    if a.is_floating_point():
        return a * (1 - weight) + b * weight
    (first, second), bits = _fixed_point(torch.stack([1 - weight, weight]))
    return _to_bytes(a.int() * first + b.int() * second, bits)


def _cubic(d: Any, a: float) -> Any:
    """Keys's filter, at distances below 2."""
    return (((a + 2) * d - (a + 3)) * d * d + 1).where(d < 1, ((a * d - 5 * a) * d + 8 * a) * d - 4 * a)


def _resampled(x: Any, axis: int, table: Any) -> Any:
    """With the weight of each old point in each new one. Bytes are rounded after each axis."""
    if x.is_floating_point():
        return (x.movedim(axis, -1) @ table.to(x.dtype)).movedim(-1, axis)
    weights, bits = _fixed_point(table)
    return _to_bytes(x.movedim(axis, -1).int() @ weights, bits).movedim(-1, axis)


@decomposes("aten.upsample_bicubic2d.vec")
def _cubic_of_bytes(x: Any, sizes: Any, aligns: bool, factors: Any) -> Any:
    if x.is_floating_point():
        return NotImplemented
    result = x
    for axis, new, factor in reversed(list(zip((2, 3), _sizes(x, sizes, factors), factors or [None] * 2))):
        old, taps = x.shape[axis], torch.arange(-1, 3)[:, None, None]
        source = _source(torch.arange(new, dtype=torch.float64), old, new, aligns, factor)
        before = source.float().floor().long().clamp(max=old - 1)
        weights = _cubic((taps - (source - before).clamp(0, 1)).abs(), -0.75)
        is_tap = (before + taps).clamp(0, old - 1) == torch.arange(old)[:, None]
        if new != old:
            result = _resampled(result, axis, (weights * is_tap).sum(0))
    return result.to(x.dtype, copy=True)


def _smooth_resize(support: int, x: Any, sizes: Sequence[Any], aligns: bool, *scales: Any) -> Any:
    """Interpolation with `antialias`: a product with a table for each axis, of a filter that widens."""
    wide = widened(x)
    for axis, count, factor in reversed(list(zip((2, 3), sizes, scales))):
        size = x.shape[axis]
        step = (
            (size - 1) / max(count - 1, 1) * (count > 1) if aligns else 1 / factor if factor else size / count
        )
        centres = (torch.arange(count, dtype=torch.float64) + 0.5) * step
        d = ((torch.arange(size)[:, None] + 0.5 - centres) / torch.sym_max(step, 1.0)).abs()
        table = (1 - d if support == 1 else _cubic(d, -0.5)).where(d < support, 0)
        if count != size:
            wide = _resampled(wide, axis, table / table.sum(0))
    return wide.to(x.dtype, copy=True)


decomposes("aten._upsample_bilinear2d_aa")(partial(_smooth_resize, 1))
decomposes("aten._upsample_bicubic2d_aa")(partial(_smooth_resize, 2))
