"""Ops on complex tensors, each of which is held as a real one with a last axis of size 2."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from ....errors import PayloadError
from ..lowerings.shapes import RESHAPES
from ..lowerings.table import registers

aten = torch.ops.aten

# A transform is a product with a table of n by n numbers.
_MOST_POINTS = 4096

COMPLEX: dict[Any, Callable[..., Any]] = {}
"""Each takes a fake of the result, and then the op's arguments in order, with a `Pairs` for a complex one."""

rule = partial(registers, COMPLEX)


@dataclass(frozen=True)
class Pairs:
    tensor: Any


def _parts(x: Any) -> tuple[Any, Any]:
    if isinstance(x, Pairs):
        return x.tensor[..., 0], x.tensor[..., 1]
    return (x, 0) if isinstance(x, torch.Tensor) else (x.real, x.imag)


def _joined(out: Any, *parts: Any) -> Any:
    tensors = (x if isinstance(x, torch.Tensor) else torch.full((), x, dtype=torch.float64) for x in parts)
    return torch.stack([x.to(out.dtype.to_real()).expand(out.shape) for x in tensors], -1)


def _along(op: Any, out: Any, x: Pairs, axis: int, *rest: Any) -> Any:
    return op(x.tensor, axis % (x.tensor.ndim - 1), *rest)


for _name in ("slice.Tensor", "select.int", "index_select"):
    rule(f"aten.{_name}")(partial(_along, getattr(aten, _name.partition(".")[0])))
rule(f"{RESHAPES} aten._unsafe_view")(lambda out, x, *_: x.tensor.reshape(*out.shape, 2))
rule("aten.permute")(lambda out, x, order: x.tensor.permute(*(axis % out.ndim for axis in order), -1))
rule("aten.expand")(lambda out, x, *_: x.tensor.expand(*out.shape, 2))
rule("aten.index.Tensor")(lambda out, x, indices: aten.index(x.tensor, indices))
rule("aten.cat")(lambda out, xs, axis: torch.cat([_pairs(out, x) for x in xs], axis % out.ndim))
rule("aten.sum.dim_IntList")(lambda out, x, *rest: _joined(out, *(aten.sum(p, *rest[:2]) for p in _parts(x))))
rule("aten.view_as_real")(lambda out, x: x.tensor)
rule("aten.view_as_complex")(lambda out, x: x)
rule("aten.complex")(_joined)
rule("aten.polar")(lambda out, size, angle: _joined(out, size * angle.cos(), size * angle.sin()))
rule("aten._conj aten._conj_physical")(lambda out, x: _joined(out, _parts(x)[0], -_parts(x)[1]))
rule("aten.neg")(lambda out, x: -x.tensor)
rule("aten.abs")(lambda out, x: torch.hypot(*_parts(x)))
rule("aten.angle")(lambda out, x: torch.atan2(*_parts(x)[::-1]))
rule("aten.exp")(lambda out, x: COMPLEX[aten.polar.default](out, _parts(x)[0].exp(), _parts(x)[1]))


def _pairs(out: Any, x: Any) -> Any:
    pairs = x.tensor if isinstance(x, Pairs) else torch.stack([x, torch.zeros_like(x)], -1)
    return pairs.to(out.dtype.to_real())


@rule("aten.clone aten._to_copy prims.convert_element_type")
def _convert(out: Any, x: Any, *_: Any) -> Any:
    if out.dtype == torch.bool:
        return (x.tensor != 0).any(-1)
    return _pairs(out, x).clone() if out.is_complex() else _parts(x)[0].to(out.dtype, copy=True)


def _sum(sign: int, out: Any, a: Any, b: Any, alpha: Any) -> Any:
    scaled = _parts(b) if alpha == 1 else _product(_parts(b), _parts(alpha))
    return _joined(out, *(x + y if sign > 0 else x - y for x, y in zip(_parts(a), scaled)))


def _product(a: Sequence[Any], b: Sequence[Any], times: Any = lambda x, y: x * y) -> tuple[Any, Any]:
    return times(a[0], b[0]) - times(a[1], b[1]), times(a[0], b[1]) + times(a[1], b[0])


rule("aten.add.Tensor aten.add.Scalar")(partial(_sum, 1))
rule("aten.sub.Tensor aten.sub.Scalar")(partial(_sum, -1))
rule("aten.mul.Tensor aten.mul.Scalar")(lambda out, a, b: _joined(out, *_product(_parts(a), _parts(b))))
rule("aten.mm aten.bmm")(lambda out, a, b: _joined(out, *_product(_parts(a), _parts(b), torch.matmul)))


@rule("aten.div.Tensor aten.div.Scalar")
def _divide(out: Any, a: Any, b: Any) -> Any:
    real, imaginary = _parts(b)
    size = torch.hypot(real, imaginary) if isinstance(b, Pairs) else abs(b)
    return _joined(out, *(x / size for x in _product(_parts(a), (real / size, -imaginary / size))))


def _transform(parts: Sequence[Any], axis: int, points: int, count: int, is_forward: bool, norm: int) -> Any:
    """The first `count` of the transform's `points` values. They are divided by sqrt(points) ** norm."""
    if not isinstance(points, int) or points > _MOST_POINTS:
        raise PayloadError(f"a Fourier transform must have a fixed number of points, up to {_MOST_POINTS}")
    steps = torch.arange(parts[0].shape[axis])[:, None] * torch.arange(count) % points
    angles, scale = steps.double() * (2 * math.pi / points * (-1 if is_forward else 1)), points ** (-norm / 2)
    table = [(each * scale).to(parts[0].dtype) for each in (angles.cos(), angles.sin())]

    def times(x: Any, factors: Any) -> Any:
        return (x.movedim(axis, -1) @ factors).movedim(-1, axis) if isinstance(x, torch.Tensor) else 0

    return _product(parts, table, times)


@rule("aten._fft_r2c aten._fft_c2c")
def _fourier(out: Any, x: Any, axes: Sequence[int], norm: int, is_forward: bool) -> Any:
    parts = _parts(x)
    for axis in reversed(axes):
        parts = _transform(
            parts, axis, parts[0].shape[axis], out.shape[axis], is_forward or not isinstance(x, Pairs), norm
        )
    return _joined(out, *parts)


@rule("aten._fft_c2r")
def _fourier_to_real(out: Any, x: Pairs, axes: Sequence[int], norm: int, points: int) -> Any:
    parts, (*others, last) = _parts(x), axes
    for axis in others:
        parts = _transform(parts, axis, out.shape[axis], out.shape[axis], False, norm)
    # Each value stands for its mirror image too, but for those that are their own.
    steps = torch.arange(points // 2 + 1).view(-1, *[1] * (out.ndim - 1 - last % out.ndim))
    counts = 2 - (2 * steps % points == 0).long()
    return _transform(
        [each.narrow(last, 0, len(steps)) * counts for each in parts], last, points, points, False, norm
    )[0]
