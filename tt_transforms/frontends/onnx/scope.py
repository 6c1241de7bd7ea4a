"""The state of one import: where its ops go, and what is known about its sizes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from iree.compiler import ir


@dataclass
class Scope:
    entry: ir.Block
    """The function's block. Constants go first in it, where every region sees them."""
    node: str = "the model"
    """What errors blame."""
    symbols: dict[Any, ir.Value] = field(default_factory=dict)
    """The index value of each open size."""
    equal: dict[Any, Any] = field(default_factory=dict)
    """Parts of sizes that have been checked to equal something simpler."""
    not_negative: set[Any] = field(default_factory=set)
    checks: list[tuple[Any, str]] = field(default_factory=list)
    """Boolean arrays in which any true element fails the call, each with its message."""
    depth: int = 0
    """How many loops and branches are around the insertion point."""


_CURRENT: ContextVar[Scope] = ContextVar("scope")


def current() -> Scope:
    return _CURRENT.get()


@contextmanager
def importing(entry: ir.Block) -> Iterator[Scope]:
    token = _CURRENT.set(Scope(entry))
    try:
        yield current()
    finally:
        _CURRENT.reset(token)


@contextmanager
def inside(block: ir.Block) -> Iterator[None]:
    """Write a block that may never run, so what it checks is forgotten after it."""
    scope = current()
    facts = dict(scope.equal), set(scope.not_negative)
    scope.depth += 1
    with ir.InsertionPoint(block):
        yield
    scope.depth -= 1
    scope.equal, scope.not_negative = facts
