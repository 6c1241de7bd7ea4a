"""The state of the trace under way."""

import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

import numpy as np
from iree.compiler import ir

from ...errors import Location, PayloadError
from ..blame import users_line
from ..building.tensors import Tensor
from ..locations import named
from ..screening import MOST_OPS

# A NumPy call makes about five ops.
_MOST_CALLS = MOST_OPS // 5


@dataclass
class Recording:
    place: ir.Location | None = None
    """The location of the next ops, if not the user's Python line."""
    scopes: list[str] = field(default_factory=list)
    superseded: dict[object, tuple[weakref.ref[np.ndarray], Location | None]] = field(default_factory=dict)
    """Plain arrays that `+=` or the like could not write to, by the traced array that took their place."""
    checks: list[tuple[Tensor, str]] = field(default_factory=list)
    """Each fails the call with its message, if it is true."""
    calls: int = 0

    @contextmanager
    def located(self) -> Iterator[None]:
        """The ops made in the block come from one NumPy call."""
        self.calls += 1
        if self.calls > _MOST_CALLS:
            raise PayloadError(
                f"the function makes more than {_MOST_CALLS:,} NumPy calls: its loops are unrolled"
            )
        line = None if self.place else users_line()
        place = ir.Location.file(line.file, line.line, 0) if line else self.place or ir.Location.unknown()
        with named(["/".join(self.scopes)], place):
            yield


_current: ContextVar[Recording | None] = ContextVar("recording", default=None)
current = _current.get


@contextmanager
def recording() -> Iterator[Recording]:
    state = Recording()
    token = _current.set(state)
    try:
        yield state
    finally:
        _current.reset(token)


def cannot_write_to_plain_array(at: Location | None = None) -> PayloadError:
    return PayloadError(
        "a plain NumPy array cannot hold traced values: make it with np.zeros_like(x, shape=...) or "
        "np.zeros(..., like=x), where x is an argument",
        at=at,
    )
