"""Our own decompositions: for ops that PyTorch has none of, or whose own would hide what they do."""

from collections.abc import Callable
from typing import Any

from ..lowerings.table import Rule, registers

OURS: dict[Any, Callable[..., Any]] = {}
"""Each takes all the op's arguments in order. It gives NotImplemented to leave the op to the next rule."""


def decomposes(names: str) -> Callable[[Rule], Rule]:
    return registers(OURS, names)
