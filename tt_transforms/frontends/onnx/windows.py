"""How a window slides along each axis of an image, whose axes are batch, channels and then space."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from iree.compiler import ir

from ...errors import PayloadError
from ..building.loops import Strided
from . import layout, sizes
from .arrays import Array
from .nodes import option
from .sizes import Size

AUTO_PADS = ("NOTSET", "", "VALID", "SAME_UPPER", "SAME_LOWER")


@dataclass(frozen=True)
class Slide:
    """Tap `t` of the window at place `p` reads position `p * stride + t * dilation - before`."""

    size: Size
    taps: Size
    stride: int
    dilation: int
    before: Size
    after: Size
    places: Size
    rounds_up: bool

    @property
    def overhang(self) -> Size:
        """How far the last window reaches past the image."""
        last = (self.places - 1) * self.stride + (self.taps - 1) * self.dilation - self.before
        return sizes.plain(last + 1 - self.size)

    @property
    def is_static(self) -> bool:
        return sizes.is_static([self.size, self.taps, self.before, self.places])

    @property
    def widest_border(self) -> Size:
        """Enough padding at the end for every size of image, so that its width is static."""
        return self.after + (self.stride - 1 if self.rounds_up else 0)

    def cut(self) -> "Slide":
        """Without the taps that read padding wherever the window is."""
        if not self.is_static:
            return self
        first = max(0, sizes.ceil_divide(self.before - (self.places - 1) * self.stride, self.dilation))
        last = min(self.taps - 1, (self.size - 1 + self.before) // self.dilation)
        return (
            replace(self, taps=last - first + 1, before=self.before - first * self.dilation)
            if first <= last
            else self
        )


def per_axis(given: Sequence[int] | None, count: int, default: int, name: str) -> list[int]:
    values = list(given or [default] * count)
    if len(values) != count or min(values, default=default) < default:
        raise PayloadError(f"{name} must be {count} numbers of at least {default}, but is {values}")
    return values


def slides(
    x: Array,
    taps: Sequence[Size],
    auto_pad: str,
    pads: Sequence[int] | None,
    strides: Sequence[int] | None,
    dilations: Sequence[int] | None,
    ceil_mode: int = 0,
) -> list[Slide]:
    rank = len(taps)
    if x.rank != rank + 2 or not rank or any(sizes.at_most(n, 0) for n in taps):
        raise PayloadError(f"a window of shape {tuple(taps)} does not fit an image of shape {x.shape}")
    pads = per_axis(None if option("auto_pad", auto_pad, AUTO_PADS) == "VALID" else pads, 2 * rank, 0, "pads")
    steps = zip(per_axis(strides, rank, 1, "strides"), per_axis(dilations, rank, 1, "dilations"))
    found = []
    for size, count, (stride, dilation), before, after in zip(x.shape[2:], taps, steps, pads, pads[rank:]):
        reach = (count - 1) * dilation + 1
        if auto_pad.startswith("SAME"):
            places = sizes.ceil_divide(size, stride)
            border = sizes.maximum((places - 1) * stride + reach - size, 0)
            before = sizes.floor_divide(border + int(auto_pad == "SAME_LOWER"), 2)
            after = sizes.plain(border - before)
        elif ceil_mode:  # but no window starts in the padding at the end
            places = sizes.ceil_divide(size + before + after - reach, stride) + 1
            places = sizes.minimum(places, sizes.ceil_divide(size + before, stride))
        else:
            places = sizes.floor_divide(size + before + after - reach, stride) + 1
        sizes.require_at_most(1, places, f"a window of {reach} does not fit an axis of size {size}")
        found.append(
            Slide(size, count, stride, dilation, before, after, sizes.plain(places), bool(ceil_mode))
        )
    return found


def padded(x: Array, window: Sequence[Slide], value: Any) -> Array:
    """With all the border that the windows read."""
    after = [sizes.maximum(each.overhang, 0) if each.is_static else each.widest_border for each in window]
    return layout.pad(x, [0, 0, *(each.before for each in window)], [0, 0, *after], value)


def subscripts(window: Sequence[Slide]) -> tuple[list[Hashable], list[Hashable], list[Hashable]]:
    """Those of the image, of the taps and of the places."""
    taps, places = ([f"{name}{axis}" for axis in range(len(window))] for name in ("tap", "place"))
    read = [(Strided(p, each.stride), Strided(t, each.dilation)) for each, p, t in zip(window, places, taps)]
    return [*read], [*taps], [*places]


def attributes(window: Sequence[Slide]) -> dict[str, ir.Attribute]:
    """Those of linalg's named ops."""
    steps = {"strides": [each.stride for each in window], "dilations": [each.dilation for each in window]}
    return {name: ir.DenseElementsAttr.get(np.array(values, np.int64)) for name, values in steps.items()}
