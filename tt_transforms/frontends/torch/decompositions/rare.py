"""Ops that few models use, and that PyTorch has only kernels for."""

import math
from collections.abc import Sequence
from typing import Any

import torch

from .arithmetic import widened
from .table import decomposes

aten = torch.ops.aten

# Stirling's series is used from here up, where these terms reach the precision of f64.
_STIRLING_FROM = 10
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)


def _series(x: Any, coefficients: Sequence[float]) -> Any:
    total = coefficients[-1]
    for coefficient in reversed(coefficients[:-1]):
        total = total * x + coefficient
    return total


@decomposes("prims.lgamma")
def _log_gamma(x: Any) -> Any:
    wide = x.double()
    positive = wide.where(wide > 0, 1 - wide)
    z = positive + _STIRLING_FROM * (positive < _STIRLING_FROM)
    terms = [each / ((2 * n + 2) * (2 * n + 1)) for n, each in enumerate(_BERNOULLI)]
    large = (z - 0.5) * z.log() - z + math.log(2 * math.pi) / 2 + _series(z**-2, terms) / z
    rising: Any = math.prod(positive + n for n in range(_STIRLING_FROM))
    value = (large - rising.log().where(positive < _STIRLING_FROM, 0)).where((wide != 1) & (wide != 2), 0)
    reflected = math.log(math.pi) - (math.pi * (wide - wide.round())).sin().abs().log() - value
    return value.where(wide > 0, reflected).where(~wide.isinf(), math.inf).to(x.dtype)


@decomposes("prims.digamma")
def _digamma(x: Any) -> Any:
    wide = x.double()
    positive = wide.where(wide > 0, 1 - wide)
    z, terms = positive + _STIRLING_FROM, [0, *(each / (2 * n + 2) for n, each in enumerate(_BERNOULLI))]
    value = z.log() - 0.5 / z - _series(z**-2, terms) - sum(1 / (positive + n) for n in range(_STIRLING_FROM))
    reflected = (value - math.pi / (math.pi * (wide - wide.round())).tan()).where(
        wide != wide.round(), math.nan
    )
    return value.where(wide > 0, reflected).where(wide != 0, -1 / wide).to(x.dtype)


@decomposes("prims.erf_inv")
def _inverse_erf(x: Any) -> Any:
    """Newton's method, from Winitzki's approximation."""
    size = x.double().abs()
    log, a = (-size).log1p() + size.log1p(), 0.147
    middle = 2 / (math.pi * a) + log / 2
    y = ((middle.square() - log / a).sqrt() - middle).clamp(min=0).sqrt()
    for _ in range(4):
        excess = (y.erf() - size).where(size < 0.5, (1 - size) - y.erfc())
        y = y - excess * y.square().exp() * (math.sqrt(math.pi) / 2)
    return y.where(size != 1, math.inf).copysign(x).to(x.dtype)


@decomposes("aten.bilinear")
def _bilinear(a: Any, b: Any, weight: Any, bias: Any) -> Any:
    total = torch.einsum("...i,oij,...j->...o", widened(a), widened(weight), widened(b))
    return (total if bias is None else total + bias).to(a.dtype)


@decomposes("aten._grouped_mm")
def grouped_product(rows: Any, weights: Any, ends: Any, bias: Any = None, dtype: Any = None) -> Any:
    """Runs of rows, each by its own matrix, as in a mixture of experts. Any other row gives zeros."""
    if (rows.ndim, weights.ndim) != (2, 3) or bias is not None:
        return NotImplemented
    places = torch.arange(rows.shape[0])
    group = torch.searchsorted(ends.long(), places, right=True)
    chosen = group.clamp(max=len(ends) - 1)
    if isinstance(rows.shape[0], int) and len(rows) <= len(ends):
        products = (rows[:, None] @ aten._unsafe_index(weights, [chosen]))[:, 0]
    else:  # every row by every matrix, rather than a copy of a matrix for each row
        products = aten._unsafe_index(rows @ weights, [chosen, places])
    return products.where((group == chosen)[:, None], 0).to(dtype or rows.dtype)


def _histogram(x: Any, bins: int, low: Any, high: Any) -> Any:
    """PyTorch finds the bin in the type of `x`, however narrow."""
    x = x.flatten() if x.is_floating_point() else x.flatten().double()
    if low == high:
        is_flat = x.amin() == x.amax()
        low, high = x.amin() - is_flat.to(x.dtype), x.amax() + is_flat.to(x.dtype)
    else:
        low, high = x.new_full((), low), x.new_full((), high)
    places = (
        ((x - low) * bins / (high - low)).long().clamp(max=bins - 1).where((x >= low) & (x <= high), bins)
    )
    return places.new_zeros(bins + 1).index_add(0, places, torch.ones_like(places))[:bins]


decomposes("aten.histc")(lambda x, *rest: _histogram(x, *rest).to(x.dtype))


@decomposes("aten.bincount")
def _count(x: Any, weights: Any, least: Any) -> Any:
    size = (x.amax().long() + 1).clamp(min=least).item()
    torch._check(size >= 1)
    amounts = torch.ones_like(x, dtype=torch.int64) if weights is None else weights
    amounts = amounts if weights is None or weights.dtype == torch.float32 else amounts.double()
    return amounts.new_zeros(size).index_add(0, x.long(), amounts)


@decomposes("aten.put")
def _put(x: Any, index: Any, values: Any, accumulate: bool) -> Any:
    return x.flatten().index_put([index.flatten()], values.flatten(), accumulate).view(x.shape)


@decomposes("aten.take")
def _take(x: Any, index: Any) -> Any:
    return aten.index(x.flatten(), [index])


def _fake_quantized(x: Any, scale: Any, zero: Any, low: int, high: int) -> Any:
    return ((((widened(x) * (1 / scale)).round() + zero).clamp(low, high) - zero).float() * scale).to(x.dtype)


decomposes("aten.fake_quantize_per_tensor_affine.tensor_qparams")(_fake_quantized)
decomposes("aten.fake_quantize_per_tensor_affine")(
    lambda x, scale, *rest: _fake_quantized(x, torch.full((), scale), *rest)
)


@decomposes("aten.fake_quantize_per_channel_affine")
def _fake_quantized_by_channel(x: Any, scales: Any, zeros: Any, axis: int, low: int, high: int) -> Any:
    return _fake_quantized(x.movedim(axis, -1), scales, zeros, low, high).movedim(-1, axis)
