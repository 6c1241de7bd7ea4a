"""Long work names its stages here; a terminal or a notebook shows them."""

import gc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar

from .files import naming_full_disk
from .ticker import Ticker, is_watched

_QUIET_SECONDS = 2
_OBJECTS_A_COLLECTION = 200_000

Listener = Callable[[tuple[str, ...]], None]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
_stages: ContextVar[tuple[str, ...]] = ContextVar("stages", default=())


@contextmanager
def reporting_to(listener: Listener) -> Iterator[None]:
    """Call `listener` with the stages under way, outermost first, whenever they change."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


@contextmanager
def stage(activity: str) -> Iterator[None]:
    """Name the work done inside the block, such as "compiling"."""
    with ExitStack() as stack:
        if _listener.get() is None and is_watched():
            stack.enter_context(reporting_to(Ticker(_QUIET_SECONDS)))
        token = _stages.set((*_stages.get(), activity))
        stack.callback(_announce)
        stack.callback(_stages.reset, token)
        _announce()
        with naming_full_disk(), _collecting_rarely():
            yield


@contextmanager
def _collecting_rarely() -> Iterator[None]:
    """A compile makes millions of objects, and each full collection would walk all of PyTorch's too."""
    usual = gc.get_threshold()
    if not 0 < usual[0] < _OBJECTS_A_COLLECTION:
        yield
        return
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def _announce() -> None:
    if listener := _listener.get():
        listener(_stages.get())
