"""Comparisons, statistics and distances."""

from functools import partial
from typing import Any

import torch

from .table import decomposes

aten = torch.ops.aten


def widened(x: Any) -> Any:
    """Narrow floats as f32, so that a chain of ops rounds once."""
    return x.float() if x is not None and x.dtype in (torch.float16, torch.bfloat16) else x


def _promoted(op: Any, a: Any, b: Any) -> Any:
    dtype = torch.result_type(a, b)
    if all(x.dtype == dtype for x in (a, b) if isinstance(x, torch.Tensor)):
        return NotImplemented
    return op(*(x.to(dtype) if isinstance(x, torch.Tensor) else x for x in (a, b)))


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    decomposes(f"aten.{_name}.Tensor aten.{_name}.Scalar")(partial(_promoted, getattr(torch, _name)))

decomposes("aten.__lshift__.Tensor aten.__lshift__.Scalar")(torch.bitwise_left_shift)
decomposes("aten.__rshift__.Tensor aten.__rshift__.Scalar")(torch.bitwise_right_shift)


@decomposes("aten.div.Tensor_mode aten.div.Scalar_mode")
def _truncated_quotient(a: Any, b: Any, rounding: str | None) -> Any:
    """PyTorch's kernel rounds a quotient of narrow floats first, and its decomposition does not."""
    return (
        (a / b).trunc()
        if rounding == "trunc" and torch.result_type(a, b).is_floating_point
        else NotImplemented
    )


def _logical(reduce: Any, x: Any, axes: Any = None, keepdim: bool = False) -> Any:
    is_set = x != 0
    if not x.numel():
        return NotImplemented
    found = is_set if axes == [] else reduce(is_set, [] if axes is None else axes, keepdim)
    return found.to(torch.uint8) if x.dtype == torch.uint8 else found


decomposes("aten.any aten.any.dim aten.any.dims")(partial(_logical, torch.amax))
decomposes("aten.all aten.all.dim aten.all.dims")(partial(_logical, torch.amin))


@decomposes("aten.var_mean.correction")
def _variance_and_mean(x: Any, axes: Any, correction: Any, keepdim: bool) -> Any:
    wide, axes = widened(x), axes or list(range(x.ndim))
    mean = wide.mean(axes, keepdim=True)
    count = 1
    for axis in axes if x.ndim else ():
        count *= x.shape[axis]
    freedom = torch.sym_max(count - (1 if correction is None else correction), 0)
    variance = (wide - mean).square().sum(axes, keepdim) / freedom
    return variance.to(x.dtype), mean.reshape(variance.shape).to(x.dtype)


decomposes("aten.var.correction")(lambda *arguments: _variance_and_mean(*arguments)[0])
decomposes("prims.var")(lambda x, axes, correction, _: _variance_and_mean(x, axes, correction, False)[0])


@decomposes("aten._cdist_forward")
def _distances(a: Any, b: Any, p: float, _: Any) -> Any:
    return torch.linalg.vector_norm(a.unsqueeze(-2) - b.unsqueeze(-3), p, -1)


@decomposes("aten._pdist_forward")
def _distances_within(x: Any, p: float) -> Any:
    first, second = torch.triu_indices(len(x), len(x), 1)
    return torch.linalg.vector_norm(x[first] - x[second], p, -1)


@decomposes("aten.hypot prims.hypot")
def _hypot(a: Any, b: Any) -> Any:
    x, y = widened(a).abs(), widened(b).abs()
    large, small = x.maximum(y), x.minimum(y)
    length = large * (1 + (small / large).square()).sqrt()
    return length.where(large != 0, 0).where(~(x.isinf() | y.isinf()), torch.inf).to(torch.result_type(a, b))


@decomposes("aten.addbmm")
def _addbmm(x: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Any:
    return torch.addmm(x, a.transpose(0, 1).flatten(1), b.flatten(0, 1), beta=beta, alpha=alpha)


@decomposes("aten.addmm")
def _addmm(bias: Any, a: Any, b: Any, beta: Any, alpha: Any) -> Any:
    """PyTorch's own would widen a narrow weight first."""
    return aten.linear(a, b.t(), bias) if (beta, alpha) == (1, 1) else NotImplemented


@decomposes("aten.equal")
def _equal(a: Any, b: Any) -> Any:
    return a.shape == b.shape and (a == b).all().item()
