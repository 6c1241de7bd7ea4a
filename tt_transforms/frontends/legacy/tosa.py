"""TOSA as written before version 1.0, which today's MLIR no longer parses. Images have channels last."""

from functools import partial
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith

from ...errors import PayloadError
from ...program import Type
from ...program.types import constant_value
from ..building.scalars import kind
from ..building.tensors import Tensor
from ..screening import RESPELLED
from ..tracing.array import Traced
from .activations import erf, sigmoid
from .importer import Dialect, Handler, translate
from .windows import Window

PREFIX = f"{RESPELLED}tosa."
_SINCE_1_0 = (b"tosa.const_shape", b"!tosa.shape", b"{values = ", b"min_val = ", b"perms = ", b"nan_mode")


def may_be_old_tosa(text: bytes) -> bool:
    return b"tosa." in text and not any(sign in text for sign in _SINCE_1_0)


def respell(text: bytes) -> bytes:
    """The same lines, with each TOSA op as a generic op of a dialect that no parser has an opinion on."""
    return b"\n".join(map(_respell_line, text.splitlines()))


def _respell_line(line: bytes) -> bytes:
    results, is_custom, rest = line.partition(b"= tosa.")
    if is_custom:
        name, _, rest = rest.partition(b" ")
        end = min(index for index in (rest.find(b"{"), rest.find(b":"), len(rest)) if index >= 0)
        line = b'%s= "tosa.%s"(%s) %s' % (results, name, rest[:end], rest[end:])
    if b'"tosa.' not in line:
        return line
    # The bindings do not show an unknown op's properties, so these become attributes.
    line = line.replace(b"}> {", b", ", 1).replace(b") <{", b") {", 1).replace(b"}> :", b"} :", 1)
    return line.replace(b'"tosa.', b'"' + PREFIX.encode(), 1)


def import_old_tosa(payload: ir.Operation) -> ir.Module:
    return translate(payload, Dialect(PREFIX, _HANDLERS, ["acc_type"], "const", _constant))


def _constant(op: ir.Operation, type_: Type) -> Any:
    value = op.attributes["value"]
    if isinstance(value, ir.DenseElementsAttr):
        return constant_value(value, type_)
    # Files are often shared with their weights left out.
    return (
        None if "__elided__" in str(value) else Traced(Tensor(arith.constant(value.type, value), type_.dtype))
    )


def _window(size: Any, stride: Any, pad: Any, dilation: Any = (1, 1)) -> Window:
    """The pads are top, bottom, left, right."""
    return Window("nhwc", size, stride, [pad[:2], pad[2:]], dilation)


def _in_floats(x: Any) -> Any:
    if kind(x.dtype) != "f":
        raise PayloadError(f"it is supported in floating point only, and not on {x.dtype}")
    return x


def _conv2d(x: Any, weights: Any, bias: Any, *, stride: Any, pad: Any, dilation: Any) -> Any:
    _check_channels(x, weights, weights.shape[3])
    window = _window(weights.shape[1:3], stride, pad, dilation)
    return (
        window.convolve("conv_2d_nhwc_hwcf", _in_floats(x), weights.transpose(1, 2, 3, 0), weights.shape[:1])
        + bias
    )


def _depthwise_conv2d(x: Any, weights: Any, bias: Any, *, stride: Any, pad: Any, dilation: Any) -> Any:
    _check_channels(x, weights, weights.shape[2])
    window, channels = _window(weights.shape[:2], stride, pad, dilation), weights.shape[2:]
    if channels[1] == 1:
        return (
            window.convolve("depthwise_conv_2d_nhwc_hwc", _in_floats(x), weights[..., 0], channels[:1]) + bias
        )
    y = window.convolve("depthwise_conv_2d_nhwc_hwcm", _in_floats(x), weights, channels)
    return y.reshape(*y.shape[:3], -1) + bias


def _check_channels(x: Any, weights: Any, channels: int) -> None:
    if (x.ndim, weights.ndim, x.shape[-1]) != (4, 4, channels):
        raise PayloadError(f"weights of shape {weights.shape} do not fit an image of shape {x.shape}")


def _clamp(x: Any, *, min_fp: float, max_fp: float, min_int: int = 0, max_int: int = 0) -> Any:
    low, high = (min_fp, max_fp) if kind(x.dtype) == "f" else (min_int, max_int)
    return np.clip(x, None if low == -np.inf else low, None if high == np.inf else high)


def _known(operand: Any) -> Any:
    if isinstance(operand, Traced):
        raise PayloadError("its permutation or padding must be a constant")
    return operand.tolist()


def _slice(x: Any, *, start: Any, size: Any) -> Any:
    return x[tuple(slice(first, None if count == -1 else first + count) for first, count in zip(start, size))]


def _cast(x: Any, *, result_type: Type) -> Any:
    if kind(x.dtype) == "f" and kind(result_type.dtype) == "i":
        raise PayloadError("casts from floating point to integers are not supported")
    return x.astype(result_type.dtype)


def _reduce(ufunc: np.ufunc, x: Any, *, axis: int) -> Any:
    return ufunc.reduce(x, axis, x.dtype, keepdims=True)


def _ufunc(function: Any, *operands: Any) -> Any:
    return function(*operands)


_SAME_NAME = "abs add ceil equal exp floor greater greater_equal log maximum minimum reciprocal tanh"
_UFUNCS = {
    **{name: name for name in _SAME_NAME.split()},
    **{"sub": "subtract", "mul": "multiply", "pow": "power", "negate": "negative", "select": "where"},
}
_HANDLERS: dict[str, Handler] = {
    **{name: partial(_ufunc, getattr(np, function)) for name, function in _UFUNCS.items()},
    "conv2d": _conv2d,
    "depthwise_conv2d": _depthwise_conv2d,
    "max_pool2d": lambda x, *, kernel, stride, pad: _window(kernel, stride, pad).maximum(x),
    "avg_pool2d": lambda x, *, kernel, stride, pad: _window(kernel, stride, pad).mean(_in_floats(x), False),
    "matmul": lambda a, b: _in_floats(a) @ b,
    "fully_connected": lambda x, weights, bias: _in_floats(x) @ weights.T + bias,
    "clamp": _clamp,
    "sigmoid": sigmoid,
    "erf": erf,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "identity": lambda x: x,
    "cast": _cast,
    "reduce_sum": partial(_reduce, np.add),
    "reduce_prod": partial(_reduce, np.multiply),
    "reduce_max": partial(_reduce, np.maximum),
    "reduce_min": partial(_reduce, np.minimum),
    "reshape": lambda x, *, new_shape: x.reshape(new_shape),
    "transpose": lambda x, order: x.transpose(_known(order)),
    "concat": lambda *inputs, axis: np.concatenate(inputs, axis),
    "pad": lambda x, widths, value=np.float32(0): np.pad(x, _known(widths), constant_values=_known(value)),  # noqa: B008
    "slice": _slice,
    "tile": lambda x, *, multiples: np.tile(x, multiples),
    "reverse": lambda x, *, axis: np.flip(x, axis),
}
