"""Long work names its stages here; whoever has a terminal chooses to show them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from .files import naming_full_disk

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
    token = _stages.set((*_stages.get(), activity))
    _announce()
    try:
        with naming_full_disk():
            yield
    finally:
        _stages.reset(token)
        _announce()


def _announce() -> None:
    if listener := _listener.get():
        listener(_stages.get())
