"""PyTorch's ops against PyTorch itself, in every type that it takes them in, with values at the edges."""

import math
import random
import warnings
from types import SimpleNamespace

import pytest
import torch
from torch.nn import functional as F
from torch.utils._pytree import tree_leaves

import tt_transforms as tt
from tt_transforms.frontends.torch.constants import to_numpy, to_tensor

FLOATS = [torch.float32, torch.float64, torch.float16, torch.bfloat16]
DTYPES = [*FLOATS, torch.bool, torch.uint8, torch.int8, torch.int16, torch.int32, torch.int64]
OPS_A_MODULE = 25


def arguments(dtype):
    """`a` and `b` have the edge values, and `d` is `b` without zeros. The others are ordinary."""
    generator = torch.Generator().manual_seed(0)

    def ordinary(*shape):
        if dtype.is_floating_point:
            return torch.randn(shape, generator=generator).to(dtype)
        return torch.randint(-3, 6, shape, generator=generator).to(dtype)

    if dtype.is_floating_point:
        edges = [0, 1, 0.5, 2.5, 1e-3, 0.1, 3, 20, 41, 100, 200.7, 6e4, torch.finfo(dtype).max / 4, math.inf]
        edges = torch.tensor([*edges, *(-float(each) for each in edges), math.nan, 7], dtype=torch.float64)
    else:
        limits = torch.iinfo(torch.int8 if dtype == torch.bool else dtype)
        edges = [0, 1, 2, 3, 7, 41, 100, 127, 128, 200, 255, 2**24 + 1, 2**53 + 1, limits.max]
        edges = torch.tensor([*edges, *(-each for each in edges), limits.min, 8])
    a, b = (each.contiguous().to(dtype) for each in torch.meshgrid(edges, edges, indexing="ij"))
    return {
        "a": a,
        "b": b,
        # PyTorch itself traps on the lowest integer over -1.
        "d": b.masked_fill((b == 0) | ((b == -1) & (a == a.min())), 1),
        "e": edges.to(dtype)[torch.randint(30, (9, 7), generator=generator)],
        "x": ordinary(6, 8),
        "y": ordinary(6, 8),
        "image": ordinary(2, 4, 7, 9),
        "filters": ordinary(4, 4, 3, 4),
        "mask": torch.rand(6, 8, generator=generator) > 0.5,
        "ids": torch.tensor([5, 0, 3, 3, 1, 2]),
        "order": torch.rand(6, 8, generator=generator).argsort(1),
    }


def by_name(namespace, names, call):
    return {name: lambda t, name=name: call(getattr(namespace, name), t) for name in names.split()}


def written(x, write):
    x = x.clone()
    write(x)
    return x


def recurrent(kind, t):
    gates = {"lstm": 4, "gru": 3, "rnn_tanh": 1}[kind]
    weights = [t.x.flatten()[: gates * 2 * n].view(gates * 2, n) for n in (4, 2)]
    state = t.y[None, :3, :2].contiguous()
    state = (state, state * 2) if kind == "lstm" else state
    return getattr(torch, kind)(t.image[0, :3, :3, :4], state, weights, False, 1, 0.0, False, False, True)


UNARY = """abs neg sign sgn signbit ceil floor trunc round frac sqrt rsqrt reciprocal square exp exp2 expm1
log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh erf erfc sigmoid logit relu
isnan isinf isfinite isposinf isneginf nan_to_num logical_not bitwise_not deg2rad rad2deg zeros_like
ones_like"""
ACTIVATIONS = """gelu silu mish elu selu celu leaky_relu relu6 hardtanh hardsigmoid hardswish softplus
softsign logsigmoid hardshrink softshrink"""
BINARY = """add sub rsub mul true_divide maximum minimum fmax fmin eq ne lt le gt ge logical_and logical_or
logical_xor bitwise_and bitwise_or bitwise_xor bitwise_left_shift bitwise_right_shift atan2 copysign hypot
logaddexp xlogy heaviside isclose pow"""
# These round once or hardly more, so each element must be right on its own scale.
ELEMENTWISE = {
    **by_name(torch, UNARY, lambda op, t: op(t.b[0])),
    **by_name(F, ACTIVATIONS, lambda op, t: op(t.b[0].clamp(-1e4, 1e4))),
    **by_name(torch, BINARY, lambda op, t: op(t.a, t.b)),
    **by_name(torch, "floor_divide fmod remainder", lambda op, t: op(*moderate(t.a, t.d))),
    **by_name(
        torch, "amax amin argmax argmin max min any all count_nonzero", lambda op, t: (op(t.e), op(t.e, 1))
    ),
    **by_name(torch, "cummax cummin", lambda op, t: op(t.e, 0)),
    "div": lambda t: [
        t.a / 255,
        *(torch.div(*moderate(t.a, t.d), rounding_mode=m) for m in ("trunc", "floor")),
    ],
    "floor_divide by numbers": lambda t: (t.e // 41, t.e // 1, t.x // -3, t.x % 3, t.x % -3),
    "pow by numbers": lambda t: (t.e**2, t.e**3, t.x**5, t.e**0, t.x.abs() ** 1.5, 2**t.x, t.x**-1.0),
    "gt numbers": lambda t: (t.e > 100, t.e == 0.1, t.e <= 2.5, t.e != t.e.float(), t.e < t.ids[0]),
    "add numbers": lambda t: (t.e + 1, t.e * 0.5, 3 - t.e, t.e * True, t.x.add(t.y, alpha=2), t.x + t.order),
    "to": lambda t: [moderate(t.e)[0].to(each) for each in DTYPES],
    "to at the edges": lambda t: [
        t.b[0].to(each) for each in (*FLOATS, torch.bool, torch.int32, torch.int64)
    ],
    "clamp": lambda t: (t.a.clamp(1, 3), t.a.clamp(min=2), t.a.clamp(max=2.5), t.a.clamp(t.b, t.b.flip(1))),
    "where": lambda t: (torch.where(t.a > t.b, t.a, t.b), torch.where(t.mask, t.x, 2)),
    "masked_fill": lambda t: t.x.masked_fill(t.mask, 1),
    "threshold": lambda t: F.threshold(t.e, 1, 5),
    "aminmax": lambda t: t.e.aminmax(dim=0),
    "sort": lambda t: (t.e.sort(stable=True), t.a.sort(dim=0, descending=True, stable=True)),
    "argsort": lambda t: t.e.argsort(dim=0, stable=True),
    "topk": lambda t: (t.e.topk(3)[0], t.e.topk(6, largest=False)[0], t.a.topk(12, 0)[0], t.order.topk(2)),
    "kthvalue": lambda t: t.e.kthvalue(3)[0],
    "median": lambda t: (t.e.median(1)[0], t.x.median()),
    "searchsorted": lambda t: torch.searchsorted(t.x.sort()[0], t.y),
    "bucketize": lambda t: torch.bucketize(t.y, t.x[0].sort()[0], right=True),
    "isin": lambda t: torch.isin(t.x, t.y[0]),
    "reshape": lambda t: (t.image.reshape(8, -1), t.image.mT.reshape(4, 2, 63), t.x[:1, :1].reshape(())),
    "view": lambda t: (
        t.image.view(2, 2, 2, 21, 3),
        t.x.view(t.x.dtype if t.x.itemsize != 4 else torch.int32),
    ),
    "flatten": lambda t: t.image.flatten(1, 2),
    "unflatten": lambda t: t.x.unflatten(1, (2, 4)),
    "squeeze": lambda t: t.x[None, :, None].squeeze(),
    "permute": lambda t: t.image.permute(0, 2, 3, 1),
    "transpose": lambda t: (t.image.transpose(0, 2), t.x.t()),
    "movedim": lambda t: t.image.movedim(1, -1),
    "expand": lambda t: t.x[:, None].expand(2, 6, 3, 8),
    "repeat": lambda t: t.x.repeat(2, 1, 3),
    "tile": lambda t: t.x.tile(2),
    "repeat_interleave": lambda t: (t.x.repeat_interleave(2, 0), t.x.repeat_interleave(t.ids, 0)),
    "slice": lambda t: (t.x[1:-1, ::3], t.x[-100:100, 7:], t.x[3:1], t.x.mT[2:5]),
    "select": lambda t: (t.x[-1], t.x[:, 2], t.x[1, 1]),
    "narrow": lambda t: t.x.narrow(1, -3, 2),
    "split": lambda t: (t.x.split(3, 1), t.x.split([1, 5])),
    "chunk": lambda t: t.x.chunk(3, -1),
    "unbind": lambda t: t.image.unbind(),
    "cat": lambda t: (torch.cat([t.x, t.y[:0], t.y]), torch.cat([t.x, t.mask], -1)),
    "stack": lambda t: torch.stack([t.x, t.y], 1),
    "flip": lambda t: t.image.flip(1, -1),
    "rot90": lambda t: t.x.rot90(),
    "roll": lambda t: (t.x.roll(-20, 1), t.x.roll(5), t.x.roll((1, 8), (0, 1))),
    "tril": lambda t: t.e.tril(1),
    "triu": lambda t: t.e.triu(-2),
    "diagonal": lambda t: (t.x.diagonal(1), t.image.diagonal(-1, 3, 1)),
    "diag_embed": lambda t: t.x.diag_embed(),
    "unfold": lambda t: (t.x.unfold(1, 3, 2), F.unfold(t.image, 3, padding=1, stride=2)),
    "as_strided": lambda t: t.x[1:].as_strided((3, 4), (2, 5)),
    "pad": lambda t: [F.pad(t.image, (2, 1, 0, 3), mode) for mode in ("reflect", "replicate", "circular")],
    "pad with a number": lambda t: F.pad(t.x, (2, -1, -2, 3), value=1),
    "pixel_shuffle": lambda t: F.pixel_shuffle(t.image, 2),
    "pixel_unshuffle": lambda t: F.pixel_unshuffle(t.x[None], 2),
    "channel_shuffle": lambda t: F.channel_shuffle(t.image, 2),
    "meshgrid": lambda t: torch.meshgrid(t.x[0], t.y[:, 0], indexing="ij"),
    "arange": lambda t: t.x + torch.arange(2, 18, 2, dtype=t.x.dtype),
    "eye": lambda t: t.x * torch.eye(6, 8, dtype=t.x.dtype),
    "one_hot": lambda t: F.one_hot(t.ids, 7).to(t.x.dtype),
    "embedding": lambda t: F.embedding(t.ids.view(2, 3), t.x),
    "index": lambda t: (
        t.x[t.ids - 6],
        t.x[t.ids, t.ids],
        t.image[:, t.ids % 4, :, t.ids],
        t.image[:, :, t.ids],
    ),
    "index beside the whole": lambda t: (t.x + t.x[t.ids], t.order.gather(1, t.order)),
    "index by a mask": lambda t: (t.x[t.mask], t.x[:, t.mask[0]]),
    "index_select": lambda t: t.x.index_select(1, t.ids.int()),
    "gather": lambda t: (t.x.gather(1, t.order[:4, :3]), t.x.gather(0, t.ids[None])),
    "take": lambda t: t.x.take(t.order - 4),
    "take_along_dim": lambda t: t.x.take_along_dim(t.order, 1),
    "nonzero": lambda t: t.x.nonzero(),
    "masked_select": lambda t: t.x.masked_select(t.mask),
    "masked_scatter": lambda t: t.x.masked_scatter(t.mask, t.y),
    "index_put": lambda t: (t.x.index_put([t.ids[:3] - 6], t.y[0]), t.x.index_put([t.mask], t.y[0, 0])),
    "index_copy": lambda t: t.x.index_copy(1, t.ids[:3], t.y[:, :3]),
    "index_fill": lambda t: (t.x.index_fill(1, t.ids, 1), t.x.index_fill(-2, t.ids[:2] - 6, t.y[0, 0])),
    "scatter": lambda t: (t.x.scatter(1, t.order[:, :3], t.y), t.x.scatter(0, t.ids[None], 1)),
    "slice_scatter": lambda t: t.x.slice_scatter(t.y[:, :3], 1, 1, 7, 2),
    "select_scatter": lambda t: t.x.select_scatter(t.y[0], 0, -1),
    "diagonal_scatter": lambda t: t.x.diagonal_scatter(t.y[:, 0], 1),
    "copy_": lambda t: written(t.x, lambda x: x.t()[1:3, ::2].copy_(t.y[0, :3])),
    "mul_": lambda t: written(t.x, lambda x: (x.view(-1)[3:].mul_(x[0, 0].clone()), x.unsqueeze_(0))),
    "fill_": lambda t: written(t.x, lambda x: (x[1].fill_(1), x[:, 2].zero_(), x.fill_diagonal_(1))),
    "max_pool1d": lambda t: F.max_pool1d(t.e, 3, 2, 1),
    "max_pool2d": lambda t: (
        F.max_pool2d(t.image, 3, 2, 1),
        F.max_pool2d(t.e[None], 2, dilation=2, ceil_mode=True),
    ),
    "max_pool2d with indices": lambda t: F.max_pool2d(
        t.e[None], 3, 2, 1, ceil_mode=True, return_indices=True
    ),
    "max_pool3d": lambda t: F.max_pool3d(t.image, 2, ceil_mode=True),
    "adaptive_max_pool2d": lambda t: F.adaptive_max_pool2d(t.e[None], (4, 3), return_indices=True),
    "interpolate nearest": lambda t: [F.interpolate(t.image, size) for size in ((14, 27), (5, 11))],
}
# These sum or cancel, so each element must be right on the scale of the largest.
SUMS = {
    **by_name(torch, "sum mean prod var std", lambda op, t: (op(t.x[:2]), op(t.x, 1, keepdim=True))),
    **by_name(torch, "cumsum cumprod logcumsumexp var_mean std_mean diff", lambda op, t: op(t.x, dim=1)),
    **by_name(
        torch, "softmax log_softmax logsumexp", lambda op, t: (op(t.x * 100, 1), op(t.e.clamp(-99, 99), 0))
    ),
    **by_name(F, "mse_loss l1_loss smooth_l1_loss huber_loss soft_margin_loss", lambda op, t: op(t.x, t.y)),
    **by_name(F, "cosine_similarity pairwise_distance linear", lambda op, t: op(t.x, t.y)),
    **by_name(torch, "cdist inner kron dist", lambda op, t: op(t.x, t.y)),
    **by_name(torch, "dot outer", lambda op, t: op(t.x[0], t.y[1])),
    **by_name(torch, "addcmul lerp", lambda op, t: op(t.x, t.y, t.x.flip(0))),
    **by_name(F, "normalize glu softmin tanhshrink pdist", lambda op, t: op(t.x)),
    **{kind: lambda t, kind=kind: recurrent(kind, t) for kind in ("lstm", "gru", "rnn_tanh")},
    "sum of integers": lambda t: (
        None if t.e.is_floating_point() else (t.e.sum(0), t.e.cumsum(1), t.e @ t.e.mT)
    ),
    "nansum": lambda t: t.e.clamp(-9, 9).nansum(1),
    "trace": lambda t: t.x.trace(),
    "vector_norm": lambda t: [torch.linalg.vector_norm(t.x, order, 1) for order in (1, 2, 3, math.inf)],
    "gelu tanh": lambda t: F.gelu(t.x, approximate="tanh"),
    "prelu": lambda t: F.prelu(t.image, t.x[0, :4]),
    "cross": lambda t: torch.linalg.cross(t.x[:, :3], t.y[:, :3]),
    "mm": lambda t: t.x @ t.y.t(),
    "mv": lambda t: (t.x @ t.y[0], t.y[:, 0] @ t.x),
    "bmm": lambda t: t.image[0].bmm(t.image[1].mT),
    "matmul": lambda t: (t.image.mT @ t.image[:, :1], t.image[..., :6] @ t.x, t.x[:, :7] @ t.image),
    "addmm": lambda t: (t.x[0, :6].addmm(t.x, t.y.t()), t.x[0, :6].addmm(t.x, t.y.t(), beta=2, alpha=3)),
    "baddbmm": lambda t: t.x[0, :7].baddbmm(t.image[0], t.image[1].mT, alpha=2),
    "einsum": lambda t: torch.einsum("nchw,fcij->nfh", t.image, t.filters),
    "tensordot": lambda t: torch.tensordot(t.image, t.filters, ([1], [0])),
    "index_add": lambda t: t.x.index_add(0, t.ids, t.y),
    "index_put adding": lambda t: t.x.index_put([t.ids, t.ids], t.y[:, 0], accumulate=True),
    "scatter_add": lambda t: t.x.scatter_add(1, t.order // 2, t.y),
    "scatter_reduce": lambda t: [
        t.x.scatter_reduce(1, t.order // 2, t.y, reduce, include_self=reduce == "prod")
        for reduce in ("prod", "amax", "amin", "sum")
    ],
    "embedding_bag": lambda t: [
        F.embedding_bag(t.ids, t.x, torch.tensor([0, 2, 2]), mode=mode) for mode in ("sum", "mean", "max")
    ],
    "conv1d": lambda t: F.conv1d(t.image[:, :, 0], t.filters[:, :, 0], t.x[0, :4], 2, 1),
    "conv2d": lambda t: F.conv2d(t.image, t.filters, t.x[0, :4], (2, 1), (1, 2), (1, 2)),
    "conv2d in groups": lambda t: [
        F.conv2d(t.image, t.filters[:, :n], padding="same", groups=4 // n) for n in (1, 2)
    ],
    "conv3d": lambda t: F.conv3d(t.image[None], t.filters.view(2, 2, 4, 3, 4), stride=2, padding=1),
    "conv_transpose1d": lambda t: F.conv_transpose1d(
        t.image[:, :, 0], t.filters[:, :, 0], t.x[0, :4], 2, 1, 1
    ),
    "conv_transpose2d": lambda t: (
        F.conv_transpose2d(t.image, t.filters, None, 2, 1, 1, dilation=(1, 2)),
        F.conv_transpose2d(t.image, t.filters[:, :2], None, (3, 2), 1, groups=2),
    ),
    "fold": lambda t: F.fold(t.x[None, :4], (3, 5), 2),
    "avg_pool1d": lambda t: F.avg_pool1d(t.x, 3, 2, 1),
    "avg_pool2d": lambda t: [
        *(F.avg_pool2d(t.image, 4, 3, 1, True, counts) for counts in (False, True)),
        F.avg_pool2d(t.image, 100, ceil_mode=True),
        F.avg_pool2d(t.image, 2, divisor_override=3),
    ],
    "avg_pool3d": lambda t: F.avg_pool3d(t.image, 3, 2, 1, ceil_mode=True),
    "adaptive_avg_pool2d": lambda t: [F.adaptive_avg_pool2d(t.image, size) for size in (1, (7, 3), (3, 4))],
    "adaptive_avg_pool3d": lambda t: F.adaptive_avg_pool3d(t.image, (3, 2, 4)),
    "lp_pool2d": lambda t: F.lp_pool2d(t.image, 2, 2),
    "interpolate": lambda t: [
        F.interpolate(t.image, (5, 12), mode=mode, align_corners=aligns)
        for mode, aligns in (("bilinear", False), ("bilinear", True), ("bicubic", False), ("area", None))
    ],
    "grid_sample": lambda t: [
        F.grid_sample(t.image.float(), t.x.view(2, 3, 4, 2).float(), mode, border, align_corners=False)
        for mode, border in (("bilinear", "zeros"), ("nearest", "border"), ("bicubic", "reflection"))
    ],
    "affine_grid": lambda t: F.affine_grid(t.x[:4, :3].reshape(2, 2, 3), (2, 1, 3, 5), align_corners=True),
    "batch_norm": lambda t: F.batch_norm(t.image, t.x[0, :4], t.x[1, :4].abs(), t.y[0, :4], t.y[1, :4]),
    "layer_norm": lambda t: F.layer_norm(t.x, (8,), t.y[0], t.y[1]),
    "group_norm": lambda t: F.group_norm(t.image, 2, t.y[0, :4], t.y[1, :4]),
    "instance_norm": lambda t: F.instance_norm(t.image),
    "rms_norm": lambda t: F.rms_norm(t.x, (8,), t.y[0]),
    "local_response_norm": lambda t: F.local_response_norm(t.image, 3),
    "scaled_dot_product_attention": lambda t: (
        F.scaled_dot_product_attention(
            t.image, t.image[:, :2], t.image[:, 2:], is_causal=True, enable_gqa=True
        ),
        F.scaled_dot_product_attention(t.x[:4], t.y, t.y, torch.ones(4, 6, dtype=torch.bool).tril()),
        F.scaled_dot_product_attention(t.x, t.y, t.y, t.mask[:, :6].tril(-1), scale=0.3),
    ),
    "scaled_dot_product_attention with repeated heads": lambda t: [
        F.scaled_dot_product_attention(t.image, *[repeated] * 2, mask)
        for repeated in (t.image[:, :2].repeat_interleave(2, 1), t.image[:, :2].repeat(1, 2, 1, 1))
        for mask in (t.image[..., :7], t.image[:, :1, :1, :7] > 0)
    ],
    "cross_entropy": lambda t: F.cross_entropy(t.x, t.ids, t.y[0].abs(), ignore_index=3, label_smoothing=0.1),
    "nll_loss": lambda t: F.nll_loss(t.x, t.ids, reduction="none"),
    "binary_cross_entropy": lambda t: F.binary_cross_entropy(t.x.sigmoid(), t.y.sigmoid()),
    "binary_cross_entropy_with_logits": lambda t: F.binary_cross_entropy_with_logits(
        t.x * 100, t.y.sigmoid()
    ),
    "lgamma": lambda t: (t.e.clamp(-99, 99).lgamma(), (t.x * 3).lgamma()),
    "digamma": lambda t: (t.e.abs().clamp(max=99).digamma(), (t.x - 0.25).digamma().clamp(-9, 9)),
    "erfinv": lambda t: (t.e.erfinv(), (t.x / 4).erfinv()),
    "bilinear": lambda t: F.bilinear(t.x[:, :3], t.y[:, :4], t.filters[0], t.x[0, :4]),
    "histc": lambda t: (t.x.histc(5, -1, 2), t.x.histc(4)),
    "bincount": lambda t: t.ids.bincount(t.x[:, 0], 7),
    "put": lambda t: t.x.put(t.ids - 2, t.y[:, 0], accumulate=True),
    "fake_quantize_per_tensor_affine": lambda t: torch.fake_quantize_per_tensor_affine(t.x, 0.3, 2, 0, 7),
    "interpolate with antialias": lambda t: [
        F.interpolate(t.image.float(), size, mode=mode, antialias=True, align_corners=aligns)
        for mode, size, aligns in [
            ("bilinear", (3, 12), False),
            ("bicubic", (10, 4), False),
            ("bicubic", (4, 9), True),
        ]
    ],
    "view_as_complex": lambda t: torch.view_as_real(
        torch.view_as_complex(t.x.float().view(6, 4, 2))[1:] * torch.polar(torch.ones(4), torch.arange(4.0))
    ),
    "complex": lambda t: torch.view_as_real(
        ((z := torch.complex(t.x, t.y)).conj().t() + 1j) / z.exp().t() * z.angle().t()
    ),
    "fft": lambda t: torch.view_as_real(torch.fft.ifft(torch.fft.fft(t.x) * 2, dim=0, norm="ortho")),
    "rfft2": lambda t: (z := torch.fft.rfft2(t.image)).real + z.imag,
    "irfft2": lambda t: [torch.fft.irfft2(torch.complex(t.x, t.y), size) for size in (None, (5, 9))],
    "stft": lambda t: t.x.flatten().stft(16, 4, window=torch.hann_window(16), return_complex=True).abs(),
    "kl_div": lambda t: F.kl_div(t.x, t.y.softmax(1), reduction="batchmean"),
    "triplet_margin_loss": lambda t: F.triplet_margin_loss(t.x, t.y, t.x.flip(0)),
}
OPS = ELEMENTWISE | SUMS


def moderate(*tensors):
    """Without the floats whose quotients or conversions C leaves open."""
    return [x.nan_to_num(1).clamp(-1e3, 1e3) if x.is_floating_point() else x for x in tensors]


def taken_by_pytorch(names, given):
    results = {}
    for name in names:
        try:
            with warnings.catch_warnings(action="ignore"):
                results[name] = [x for x in tree_leaves(OPS[name](SimpleNamespace(**given))) if x is not None]
        except (RuntimeError, ValueError):
            continue
    return {name: each for name, each in results.items() if each}


def difference(name, result, expected):
    if (result.dtype, result.shape) != (expected.dtype, expected.shape):
        return f"{result.dtype} {tuple(result.shape)} for {expected.dtype} {tuple(expected.shape)}"
    is_right = result == expected
    if expected.is_floating_point():
        limits, result, expected = torch.finfo(expected.dtype), result.double(), expected.double()
        ulps = 2 if limits.bits == 16 else 8
        scale = expected.abs()
        if name in SUMS:
            ulps, scale = 4 * ulps, expected.nan_to_num(0, 0, 0).abs().max()
        elif name in (
            *ACTIVATIONS.split(),
            "logaddexp",
        ):  # their formulas take numbers near 1 from each other
            scale = scale.clamp(min=1)
        is_right |= (result - expected).abs() <= ulps * limits.eps * scale.nan_to_num(0, 0, 0) + limits.tiny
        is_right |= result.isnan() & expected.isnan()
    wrong = (~is_right).nonzero()[:4].tolist()
    return "; ".join(f"{result[*at].item()} for {expected[*at].item()} at {at}" for at in wrong)


def faults(names, dtype):
    """Compile the ops as one module."""
    given = arguments(dtype)
    expected = taken_by_pytorch(names, given)

    class Ops(torch.nn.Module):
        def forward(self, *tensors):
            return [OPS[name](SimpleNamespace(**dict(zip(given, tensors)))) for name in expected]

    if not expected:
        return []
    kernel = tt.compile(Ops(), examples=list(given.values()), threads=1).kernel
    results = kernel.results(*map(to_numpy, given.values()))
    wanted = [(name, number, x) for name, each in expected.items() for number, x in enumerate(each)]
    return [
        f"{name}, result {number}: {fault}"
        for result, (name, number, x) in zip(results, wanted, strict=True)
        if (fault := difference(name, to_tensor(result), x))
    ]


def test_pytorch_takes_every_op_in_some_type():
    taken = {
        name for dtype in (torch.float32, torch.int64) for name in taken_by_pytorch(OPS, arguments(dtype))
    }
    assert taken == set(OPS)


@pytest.mark.parametrize("dtype", [torch.float32, torch.uint8], ids=str)
def test_a_sample_of_the_ops(dtype):
    assert not faults(random.Random(str(dtype)).sample(list(OPS), OPS_A_MODULE), dtype)


@pytest.mark.slow
@pytest.mark.parametrize("first", range(0, len(OPS), OPS_A_MODULE))
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_op(dtype, first):
    assert not faults(list(OPS)[first : first + OPS_A_MODULE], dtype)
