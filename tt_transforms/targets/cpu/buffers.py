"""NumPy's arrays as IREE's buffers, and back."""

import ctypes
from collections.abc import Sequence
from typing import Any

import iree.runtime as rt
import numpy as np
from iree.runtime.dtypes import map_dtype_to_hal_element_type

from ...program.types import DTYPES

MEMORY = int(rt.MemoryType.DEVICE_LOCAL | rt.MemoryType.HOST_VISIBLE)
USAGE = int(rt.BufferUsage.DEFAULT | rt.BufferUsage.MAPPING)
BORROWED = int(rt.BufferUsage.SHARING_CONCURRENT)
"""A usage that means nothing on a CPU, and marks the caller's memory if it comes back as a result."""
ELEMENT_TYPES = {dtype: int(map_dtype_to_hal_element_type(dtype)) for dtype in DTYPES.values()}

_DTYPES = {element_type: dtype for dtype, element_type in ELEMENT_TYPES.items()} | {
    int(getattr(rt.HalElementType, f"INT_{bits}")): np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)
}


class DeviceArray:
    """An array that stays in the runtime's memory between calls."""

    __slots__ = ("_view", "dtype", "shape")

    def __init__(self, view: rt.HalBufferView, dtype: np.dtype[Any]) -> None:
        self._view = view
        self.dtype = dtype
        self.shape = tuple(view.shape)

    def to_host(self) -> np.ndarray:
        """A copy in NumPy's memory."""
        return to_host(self._view, self.dtype).copy()

    def take(self, other: "DeviceArray") -> None:
        """Hold the other's contents from now on."""
        self._view = other._view

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.to_host(), dtype)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} {self.dtype}>"


def to_device(device: rt.HalDevice, array: np.ndarray) -> rt.HalBufferView:
    """A copy of `array` in the device's memory."""
    buffer = device.allocator.allocate_buffer(MEMORY, USAGE, array.nbytes)
    view = rt.HalBufferView(buffer, array.shape, ELEMENT_TYPES[array.dtype])
    to_host(view, array.dtype)[...] = array
    return view


def to_host(view: rt.HalBufferView, dtype: np.dtype[Any] | None = None) -> np.ndarray:
    """The device's own memory as an array, which keeps that memory alive."""
    dtype = _DTYPES[int(view.element_type)] if dtype is None else dtype
    return np.ndarray(view.shape, dtype, view.map()) if view.byte_length else np.empty(view.shape, dtype)


def as_if_writable(array: np.ndarray) -> Any:
    """IREE takes only memory that it may write, even if it only reads. This does not keep `array` alive."""
    return (ctypes.c_char * array.nbytes).from_address(array.ctypes.data)


def address(array: np.ndarray) -> int:
    try:
        # Four times as quick as the line below.
        return ctypes.addressof(ctypes.c_char.from_buffer(array))  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return array.ctypes.data


def overlapping(arrays: Sequence[np.ndarray]) -> set[int]:
    """The numbers of the contiguous arrays that share memory with another."""
    found: set[int] = set()
    reach = furthest = 0
    for start, number in sorted([(address(each), n) for n, each in enumerate(arrays) if each.size]):
        if start < reach:
            found.update((number, furthest))
        if (end := start + arrays[number].nbytes) > reach:
            reach, furthest = end, number
    return found
