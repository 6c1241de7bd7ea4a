"""NumPy's basic indexing: numbers, slices, `...` and `None`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ...errors import PayloadError
from ..building import loops, tensors
from ..building.tensors import Shape, Tensor


@dataclass(frozen=True)
class Selection:
    ranges: tuple[range, ...]
    """The positions taken on each axis of the whole array."""
    shape: Shape
    is_view: bool
    """False for a single element, which NumPy copies."""

    @classmethod
    def of(cls, index: Any, shape: Shape) -> "Selection":
        items = list(index) if isinstance(index, tuple) else [index]
        for item in items:
            if isinstance(item, bool) or not (
                item is ... or isinstance(item, int | np.integer | slice | None)
            ):
                raise PayloadError(
                    "this index cannot be traced: read by numbers, slices or arrays of integers, and write "
                    "by numbers, slices or np.where"
                )
        chosen = np.broadcast_to(np.False_, shape)[index]
        items = [item for item in items if item is not None]
        gap = items.index(...) if ... in items else len(items)
        items[gap : gap + 1] = [slice(None)] * (len(shape) - len(items) + (... in items))
        taken = (range(size)[item] for size, item in zip(shape, items))
        ranges = tuple(each if isinstance(each, range) else range(each, each + 1) for each in taken)
        return cls(ranges, chosen.shape, isinstance(chosen, np.ndarray))

    def read(self, whole: Tensor) -> Tensor:
        # Steps come after the flip, since IREE cannot compile a flip of a strided slice.
        if not (falling := self._falling_axes):
            return reshaped(tensors.extract(whole, self._rising), self.shape)
        spans = [range(each.start, each[-1] + 1) if each else each for each in self._rising]
        flipped = loops.flip(tensors.extract(whole, spans), falling)
        steps = [range(0, len(span), abs(each.step)) for span, each in zip(spans, self.ranges)]
        return reshaped(tensors.extract(flipped, steps), self.shape)

    def write(self, part: Tensor, whole: Tensor) -> Tensor:
        part = loops.flip(tensors.reshape(part, list(map(len, self.ranges))), self._falling_axes)
        return tensors.insert(part, whole, self._rising)

    @property
    def _rising(self) -> list[range]:
        return [each[::-1] if each.step < 0 else each for each in self.ranges]

    @property
    def _falling_axes(self) -> list[int]:
        return [axis for axis, each in enumerate(self.ranges) if each.step < 0 and len(each) > 1]


def is_advanced(index: Any) -> bool:
    """Whether any part is an array or a list."""
    items = index if isinstance(index, tuple) else [index]
    return any(isinstance(item, list | tuple) or hasattr(item, "__array_ufunc__") for item in items)


def reshaped(x: Tensor, shape: Shape) -> Tensor:
    """`x` in a new shape. If that only adds axes of size 1, elementwise ops read past the reshape."""
    remaining = iter(enumerate(shape))
    axes = [axis for size in x.shape for axis in _next_of_size(remaining, size)]
    if len(axes) == x.rank and np.prod(shape) == np.prod(x.shape) != 0:
        return tensors.with_unit_axes(x, axes, len(shape))
    return tensors.reshape(x, shape)


def _next_of_size(axes: Any, size: int) -> list[int]:
    return next(([axis] for axis, each in axes if each == size), [])
