"""Fourier transforms, as products with a table of sines and cosines."""

import numpy as np

from ....errors import PayloadError
from ...building.loops import Strided
from .. import layout, reducing, sizes
from ..arrays import Array, constant
from ..nodes import Node, integers, lowers
from ..sizes import Size

_LONGEST = 4096
"""The table grows with the square of a transform's length."""


def _table(length: Size, bins: Size, parts: Size, sign: int) -> np.ndarray:
    """Indexed by sample, the sample's real or imaginary part, bin, and the bin's part."""
    if not sizes.is_static([length, parts]) or not 0 < length <= _LONGEST:
        raise PayloadError(f"the length of a transform must be static, and from 1 to {_LONGEST}")
    turns = np.exp(sign * 2j * np.pi / length * (np.outer(np.arange(length), np.arange(bins)) % length))
    both = np.stack([turns, turns * 1j], 1)[:, :parts]
    return np.stack([both.real, both.imag], -1)


@lowers("DFT")
def fourier_transform(
    x: Array,
    dft_length: Array | None = None,
    axis: Array | int | None = None,
    *,
    inverse: int = 0,
    onesided: int = 0,
    node: Node,
) -> Array:
    (along,) = layout.axes_of(
        integers((1 if node.opset < 20 else -2) if axis is None else axis, "axis"), x.rank
    )
    given, is_real_inverse = x.shape[along], inverse and onesided
    (length,) = (
        [2 * given - 2 if is_real_inverse else given]
        if dft_length is None
        else integers(dft_length, "length")
    )
    half = length // 2 + 1
    table = _table(length, half if onesided and not inverse else length, x.shape[-1], 1 if inverse else -1)
    if is_real_inverse:  # each bin but the ends stands for its mirror image too
        table = table[:half, :, :, :1] * np.where(2 * np.arange(half) % length, 2, 1).reshape(-1, 1, 1, 1)
    used = sizes.minimum(given, len(table))
    x, weights = (
        layout.part(x, along, 0, used),
        constant(table / length if inverse else table, x.widened().dtype),
    )
    axes = range(x.rank - 1)
    operands = [
        (x.widened(), [*axes, "part"]),
        (layout.part(weights, 0, 0, used), [along, "part", "bin", "out"]),
    ]
    return reducing.contract(operands, [*layout.replaced(axes, along, "bin"), "out"]).astype(x.dtype)


@lowers("STFT")
def short_time_transform(
    x: Array,
    frame_step: Array,
    window: Array | None = None,
    frame_length: Array | None = None,
    *,
    onesided: int = 1,
) -> Array:
    signal = (layout.unsqueeze(x, 2) if x.rank == 2 else x).widened()
    (batch, samples, parts), (step,) = signal.shape, integers(frame_step, "frame_step")
    lengths = [
        *([] if frame_length is None else integers(frame_length, "frame_length")),
        *([] if window is None else window.shape),
    ]
    if len(set(lengths)) != 1 or step < 1:
        raise PayloadError("it needs a positive step, and a window or a frame length that agree")
    length = lengths[0]
    sizes.require_at_most(length, samples, "the signal is shorter than a frame")
    table = constant(_table(length, length // 2 + 1 if onesided else length, parts, -1), signal.dtype)
    if window is not None:
        table = table * layout.along(window.widened(), 0, 4)
    operands: list[reducing.Operand] = [
        (signal, ["n", (Strided("frame", step), "t"), "part"]),
        (table, ["t", "part", "bin", "out"]),
    ]
    shape = [batch, sizes.floor_divide(samples - length, step) + 1, *table.shape[2:]]
    return reducing.sum_of_products(operands, ["n", "frame", "bin", "out"], shape, signal.dtype).astype(
        x.dtype
    )
