"""Arrays that stay on a Tensix device between calls."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...cpu.runtime import DeviceArray
from ..placement.commands import Tensor, Upload
from ..placement.views import View


@dataclass(eq=False)
class Contents:
    """Either a `host` array, with the copy that each upload has made; or a `view` of a device's tensor."""

    host: np.ndarray | None = None
    copies: dict[Upload, Tensor] = field(default_factory=dict)
    view: View | None = None
    owner: object = None
    read: Callable[[View], np.ndarray] | None = None

    def hold(self, tensor: Tensor, release: Callable[[Tensor], None]) -> Tensor:
        weakref.finalize(self, release, tensor)
        return tensor


class TensixArray(DeviceArray):
    """How it lies on the device depends on the kernel that reads it, so it goes there at its first call."""

    __slots__ = ("contents",)

    def __init__(self, contents: Contents, shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
        self.contents, self.shape, self.dtype = contents, shape, dtype

    @classmethod
    def of(cls, array: np.ndarray) -> "TensixArray":
        return cls(Contents(np.array(array)), array.shape, array.dtype)

    def to_host(self) -> np.ndarray:
        if self.contents.host is not None:
            return self.contents.host.copy()
        assert self.contents.read and self.contents.view
        return converted(self.contents.read(self.contents.view), self.dtype)

    def take(self, other: DeviceArray) -> None:
        self.contents = other.contents if isinstance(other, TensixArray) else Contents(other.to_host())


def converted(array: np.ndarray, dtype: np.dtype[Any]) -> np.ndarray:
    with np.errstate(all="ignore"):
        return array.astype(dtype, order="C")
