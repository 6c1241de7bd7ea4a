"""Ops in terms of simpler ones."""

from typing import Any

from torch._decomp import decomposition_table

from . import arithmetic, layers, movement, selection
from .table import OURS
from .writes import out_of_place, undo_view

__all__ = ["OURS", "arithmetic", "decompose", "layers", "movement", "out_of_place", "selection", "undo_view"]


def decompose(op: Any, args: Any, kwargs: Any) -> Any:
    """PyTorch's own decomposition, or NotImplemented."""
    if op._can_decompose():
        return op.decompose(*args, **kwargs)
    if op in decomposition_table:
        return decomposition_table[op](*args, **kwargs)
    return movement.copy_of_view(op, args, kwargs)
