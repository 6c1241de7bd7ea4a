"""Convolution and pooling over images, with channels first or last."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from iree.compiler import ir

from ...errors import PayloadError
from ..building import loops, scalars, tensors
from ..building.tensors import Tensor
from ..tracing.array import Traced, lift


@dataclass(frozen=True)
class Window:
    """How a window slides over an image's rows and columns."""

    layout: str
    """ "nchw" or "nhwc"."""
    size: Sequence[int]
    strides: Sequence[int]
    padding: Sequence[Sequence[int]]
    """(top, bottom) and (left, right)."""
    dilations: Sequence[int] = (1, 1)

    def __post_init__(self) -> None:
        steps = (self.size, self.strides, self.dilations)
        if {*map(len, steps), len(self.padding), *map(len, self.padding)} != {2}:
            raise PayloadError("only windows of two dimensions are supported")
        if np.min(steps) < 1 or np.min(self.padding) < 0:
            raise PayloadError("sizes, strides and dilations must be positive, and padding not negative")

    def convolve(self, name: str, x: Any, weights: Any, channels: Sequence[int]) -> Traced:
        """Apply the named linalg op. `channels` is the shape of the result's channel axes."""
        image = lift(x)
        return self._slide(name, image, lift(weights, image.dtype), channels, 0)

    def maximum(self, x: Any) -> Traced:
        return self._pool("max", lift(x), scalars.extreme(x.dtype, largest=False))

    def mean(self, x: Any, counts_padding: bool) -> Traced:
        totals = self._pool("sum", lift(x), 0)
        if counts_padding or not np.any(self.padding):
            return totals / int(np.prod(self.size))
        rows, columns = (
            np.convolve(np.pad(np.ones(x.shape[self.layout.index(axis)]), padding), np.ones(size), "valid")[
                ::stride
            ]
            for axis, size, stride, padding in zip("hw", self.size, self.strides, self.padding)
        )
        counts = np.outer(rows, columns).astype(x.dtype)
        return totals / (counts if self.layout == "nchw" else counts[..., None])

    def _pool(self, combine: str, image: Tensor, neutral: float) -> Traced:
        extent = tensors.empty(self.size, image.dtype)
        channels = [image.shape[self.layout.index("c")]]
        return self._slide(f"pooling_{self.layout}_{combine}", image, extent, channels, neutral)

    def _slide(
        self, name: str, image: Tensor, taps: Tensor, channels: Sequence[int], neutral: float
    ) -> Traced:
        rows = image.rank - 2 if self.layout == "nchw" else 1
        widths = [(0, 0)] * rows + [*self.padding] + [(0, 0)] * (image.rank - rows - 2)
        padded = tensors.pad(image, widths, neutral)
        places = [
            (extent - (size - 1) * dilation - 1) // stride + 1
            for extent, size, dilation, stride in zip(
                padded.shape[rows:], self.size, self.dilations, self.strides
            )
        ]
        if min(places) < 1:
            raise PayloadError(
                f"the window {tuple(self.size)} does not fit in an image of shape {padded.shape}"
            )
        shape = [image.shape[0], *([*channels, *places] if self.layout == "nchw" else [*places, *channels])]
        steps = {"strides": self.strides, "dilations": self.dilations}
        attributes = {
            key: ir.DenseElementsAttr.get(np.array(value, np.int64)) for key, value in steps.items()
        }
        return Traced(
            loops.named(name, [padded, taps], tensors.full(shape, neutral, image.dtype), **attributes)
        )
