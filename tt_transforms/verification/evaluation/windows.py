"""An operand as a linalg op's loops see it, one box of the iteration space at a time."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from ...program import Index

Box = Sequence[range]
"""The values that each loop takes."""


def view(array: Any, parts: Sequence[slice]) -> Any:
    """Part of an array. Unlike plain indexing, this gives an array even if there are no axes."""
    index: Any = (*parts, ...)
    return np.asarray(array)[index]


def counter(box: Box, loop: int) -> np.ndarray:
    """A loop's values, along an axis of its own."""
    values = np.arange(box[loop].start, box[loop].stop, dtype=np.int64)
    return values.reshape([-1 if axis == loop else 1 for axis in range(len(box))])


def _positions(indices: Sequence[Index], box: Box) -> tuple[Any, ...]:
    counters = [counter(box, loop) for loop in range(len(box))]
    return tuple(np.array(index(counters), ndmin=len(box)) for index in indices)


def in_bounds(array: Any, indices: Sequence[Index], extents: Sequence[int]) -> bool:
    for index, size in zip(indices, array.shape):
        if index.linear is None:
            (reached,) = _positions([index], [range(extent) for extent in extents])
            low, high = reached.min(), reached.max()
        else:
            steps = [factor * (extents[loop] - 1) for loop, factor in index.linear[0].items()]
            low, high = (index.linear[1] + sum(pick(step, 0) for step in steps) for pick in (min, max))
        if low < 0 or high >= size:
            return False
    return True


def read(array: Any, indices: Sequence[Index], box: Box) -> Any:
    """The elements at each point of the box, with size 1 along the loops that the indices omit.

    Linear indices give a view and not a copy, however much its windows overlap. Check `in_bounds` first.
    """
    forms = [index.linear for index in indices if index.linear is not None]
    if len(forms) < len(indices):
        return array[_positions(indices, box)]
    strides = [0] * len(box)
    for (factors, _), stride in zip(forms, array.strides):
        for loop, factor in factors.items():
            strides[loop] += factor * stride
    corner = [values.start for values in box]
    start = view(array, [slice(index(corner), None) for index in indices])
    used = {loop for index in indices for loop in index.dims}
    shape = [len(values) if loop in used else 1 for loop, values in enumerate(box)]
    # NumPy's strided views lose dtypes that are not its own, such as bf16.
    plain = start.view(f"V{start.dtype.itemsize}")
    return np.lib.stride_tricks.as_strided(plain, shape, strides).view(start.dtype)


def write(array: np.ndarray, indices: Sequence[Index], box: Box, values: Any) -> None:
    if all(index.linear is not None for index in indices):
        read(array, indices, box)[...] = values
    else:
        array[_positions(indices, box)] = values


def boxes(
    extents: Sequence[int], order: Iterable[int], groups: Sequence[Iterable[int]], most: int
) -> Iterator[Box]:
    """Cover the iteration space with boxes in which no group of loops spans over `most` points.

    Loops are cut in the `order` given, each only as far as is needed.
    """
    sizes, sets = list(extents), [set(group) for group in groups]
    for loop in order:
        for group in (group for group in sets if loop in group):
            others = math.prod(sizes[other] for other in group - {loop})
            sizes[loop] = min(sizes[loop], max(1, most // others))
    cuts = (
        [range(start, min(start + size, extent)) for start in range(0, extent, size)]
        for extent, size in zip(extents, sizes)
    )
    return itertools.product(*cuts)
