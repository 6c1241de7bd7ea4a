"""tpu-mlir's top dialect in floating point: the ops of convolutional networks, with channels first."""

import math
import zipfile
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
from iree.compiler import ir
from numpy.lib.npyio import NpzFile

from ...errors import PayloadError
from ...program import Type
from ...program.tags import plain
from .activations import erf, sigmoid
from .importer import Dialect, Handler, translate
from .windows import Window

PREFIX = "top."
_WEIGHT_FILE = "module.weight_file"
# Rounding modes and `pad_value` apply to integers, and `auto_pad` is already worked into `pads`.
_INERT = ("round_mode", "first_round_mode", "pad_value", "auto_pad", "weight_is_coeff", "is_scalar")
_FUSED_RELU = ("do_relu", "relu_limit")


def import_top(payload: ir.Operation, folder: Path) -> ir.Module:
    """Weights come from the module's .npz file in `folder`. Without that file, they become arguments."""
    attributes = {name: plain(payload.attributes[name]) for name in payload.attributes}
    file = folder / str(attributes.get(_WEIGHT_FILE, ""))
    try:
        with ExitStack() as files:
            weights = NpzFile(files.enter_context(file.open("rb"))) if file.is_file() else None
            weight = partial(_weight, weights, file)
            dialect = Dialect(PREFIX, _HANDLERS, (*_INERT, *_FUSED_RELU), "Weight", weight, _fused_relu)
            return translate(payload, dialect)
    except (OSError, zipfile.BadZipFile) as problem:
        raise PayloadError(f"cannot read the weights in {file}: {problem}") from None


def _weight(weights: Mapping[str, np.ndarray] | None, file: Path, op: ir.Operation, type_: Type) -> Any:
    if "inline_bytes" in op.attributes and (data := op.attributes["inline_bytes"].value_bytes):
        return np.frombuffer(data, type_.dtype).reshape(type_.shape)
    if weights is None or not isinstance(op.location, ir.NameLoc):
        return None
    if (key := op.location.name_str) not in weights:
        raise PayloadError(f"{file} has no array named {key!r}")
    array = weights[key]
    if array.size != type_.size or array.dtype.kind != type_.dtype.kind:
        raise PayloadError(f"{key!r} in {file} is {array.dtype} of shape {array.shape}, and not {type_}")
    return array.astype(type_.dtype, copy=False).reshape(type_.shape)


def _relu(x: Any, limit: float) -> Any:
    return np.clip(x, 0, limit if limit > 0 else None)


def _fused_relu(result: Any, attributes: Mapping[str, Any]) -> Any:
    return _relu(result, attributes.get("relu_limit", -1)) if attributes.get("do_relu") else result


def _per_channel(values: Any, x: Any) -> Any:
    return values.reshape((-1,) + (1,) * (x.ndim - 2))


def _window(size: list[int], strides: list[int], pads: list[int], dilations: Any = None) -> Window:
    """The pads are top, left, bottom, right."""
    return Window("nchw", size, strides, [pads[0::2], pads[1::2]], dilations or (1, 1))


def _conv(
    x: Any,
    weights: Any,
    bias: Any,
    *,
    kernel_shape: Any,
    strides: Any,
    pads: Any,
    dilations: Any = None,
    group: int = 1,
) -> Any:
    window = _window(kernel_shape, strides, pads, dilations)
    batch, channels, *image = x.shape
    filters = weights.shape[0]
    if (channels % group, filters % group) != (0, 0) or weights.shape[1:] != (
        channels // group,
        *kernel_shape,
    ):
        raise PayloadError(
            f"weights of shape {weights.shape} do not fit {channels} channels in {group} groups"
        )
    if group == 1:
        y = window.convolve("conv_2d_nchw_fchw", x, weights, [filters])
    elif group == channels == filters:
        y = window.convolve(
            "depthwise_conv_2d_nchw_chw", x, weights.reshape(filters, *kernel_shape), [filters]
        )
    else:
        x, weights = x.reshape(batch, group, -1, *image), weights.reshape(group, -1, *weights.shape[1:])
        y = window.convolve("conv_2d_ngchw_gfchw", x, weights, [group, filters // group])
        y = y.reshape(batch, filters, *y.shape[-2:])
    return y if bias is None else y + _per_channel(bias, y)


def _pool(
    is_mean: bool,
    x: Any,
    *,
    kernel_shape: Any,
    strides: Any,
    pads: Any,
    count_include_pad: bool = False,
    keepdims: bool = True,
    ceil_mode: bool = False,  # like auto_pad, already worked into `pads`
) -> Any:
    window = _window(kernel_shape, strides, pads)
    y = window.mean(x, count_include_pad) if is_mean else window.maximum(x)
    while not keepdims and y.ndim > 2 and y.shape[-1] == 1:
        y = y[..., 0]
    return y


def _matmul(
    a: Any, b: Any, bias: Any, *, result_type: Any, right_transpose: bool = False, keep_dims: bool = True
) -> Any:
    b = np.swapaxes(b, -1, -2) if right_transpose else b
    if b.ndim == 2:  # a fully connected layer flattens what it is given
        a = a.reshape(-1, b.shape[0])
    y = a @ b
    return (y if bias is None else y + bias.reshape(-1)).reshape(result_type.shape)


def _add(*inputs: Any, coeff: Any = ()) -> Any:
    return reduce(np.add, _weighted(inputs, coeff))


def _sub(a: Any, b: Any, *, is_reverse: bool = False, coeff: Any = ()) -> Any:
    return _ordered(np.subtract, *_weighted((a, b), coeff), is_reverse=is_reverse)


def _weighted(inputs: Any, coeff: Any) -> list[Any]:
    return [x if c == 1 else x * c for x, c in zip(inputs, coeff or [1] * len(inputs), strict=True)]


def _ordered(ufunc: np.ufunc, a: Any, b: Any, *, is_reverse: bool = False) -> Any:
    return ufunc(b, a) if is_reverse else ufunc(a, b)


def _with_constant(ufunc: np.ufunc, x: Any, *, const_val: float, is_reverse: bool = False) -> Any:
    return _ordered(ufunc, x, const_val, is_reverse=is_reverse)


def _batch_norm(x: Any, mean: Any, variance: Any, gamma: Any, beta: Any, *, epsilon: float = 1e-5) -> Any:
    scale = (1 if gamma is None else gamma) / np.sqrt(variance + epsilon)
    return _scale(x, scale, (0 if beta is None else beta) - mean * scale)


def _scale(x: Any, scale: Any, bias: Any) -> Any:
    return x * _per_channel(scale, x) + _per_channel(bias, x)


def _softmax(x: Any, *, axis: int, log: bool = False, beta: float = 1) -> Any:
    x = x if beta == 1 else x * beta
    shifted = x - x.max(axis, keepdims=True)
    powers = np.exp(shifted)
    total = powers.sum(axis, keepdims=True)
    return shifted - np.log(total) if log else powers / total


def _gelu(x: Any, *, approx_mode: str = "normal") -> Any:
    if approx_mode != "normal":
        raise PayloadError(f"its attribute approx_mode = {approx_mode} is not supported")
    return 0.5 * x * (1 + erf(x / math.sqrt(2)))


def _pad(x: Any, _given: None = None, *, paddings: Any, mode: str = "constant", val: float = 0) -> Any:
    if _given is not None:
        raise PayloadError("paddings that are computed at run time are not supported")
    widths = np.reshape(paddings, (2, x.ndim)).T
    return np.pad(x, widths, constant_values=val) if mode == "constant" else np.pad(x, widths, mode)  # type: ignore[call-overload]


def _reshape(x: Any, *_shape: Any, result_type: Any, **ignored: Any) -> Any:
    return x.reshape(result_type.shape)


_HANDLERS: dict[str, Handler] = {
    "None": lambda: None,
    # The attributes of an input describe preprocessing that is the caller's to do.
    "Input": lambda x, **ignored: x,
    "Conv": _conv,
    "MaxPool": partial(_pool, False),
    "AvgPool": partial(_pool, True),
    "MatMul": _matmul,
    "BatchNorm": _batch_norm,
    "Scale": _scale,
    "Add": _add,
    "Sub": _sub,
    "Mul": lambda *inputs: reduce(np.multiply, inputs),
    "Div": partial(_ordered, np.divide),
    "Max": lambda *inputs: reduce(np.maximum, inputs),
    "Min": lambda *inputs: reduce(np.minimum, inputs),
    "AddConst": partial(_with_constant, np.add),
    "SubConst": partial(_with_constant, np.subtract),
    "MulConst": partial(_with_constant, np.multiply),
    "DivConst": partial(_with_constant, np.divide),
    "Relu": lambda x, *, relu_limit=-1: _relu(x, relu_limit),
    "LeakyRelu": lambda x, *, alpha: np.where(x < 0, alpha * x, x),
    "PRelu": lambda x, slope: np.where(x < 0, _per_channel(slope, x) * x, x),
    "Clip": lambda x, *, min, max: np.clip(x, min, max),
    "Sigmoid": lambda x, *, scale=1, bias=0: sigmoid(x) * scale + bias,
    "SiLU": lambda x: x * sigmoid(x),
    "HardSigmoid": lambda x, *, alpha, beta: np.clip(alpha * x + beta, 0, 1),
    "HardSwish": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "GELU": _gelu,
    "Tanh": lambda x: np.tanh(x),
    "Exp": lambda x: np.exp(x),
    "Softmax": _softmax,
    "Concat": lambda *inputs, axis=1: np.concatenate(inputs, axis),
    "Permute": lambda x, *, order: np.transpose(x, order),
    "Pad": _pad,
    "Upsample": lambda x, *, scale_h, scale_w: x.repeat(scale_h, -2).repeat(scale_w, -1),
    **dict.fromkeys(["Reshape", "Flatten", "Squeeze", "Unsqueeze"], _reshape),
}
