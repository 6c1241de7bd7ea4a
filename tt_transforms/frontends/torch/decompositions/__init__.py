"""Ops in terms of simpler ones."""

from typing import Any

from torch._C import DispatchKey
from torch._decomp import decomposition_table

from . import arithmetic, layers, movement, rare, resizing, selection
from .complexes import COMPLEX, Pairs
from .table import OURS
from .writes import out_of_place, undo_view

__all__ = [
    "COMPLEX",
    "OURS",
    "Pairs",
    "arithmetic",
    "decompose",
    "layers",
    "movement",
    "out_of_place",
    "rare",
    "resizing",
    "selection",
    "undo_view",
]

_FOR_ANY_DEVICE = DispatchKey.CompositeExplicitAutograd


def decompose(op: Any, args: Any, kwargs: Any) -> Any:
    """PyTorch's own decomposition, or NotImplemented."""
    if op._can_decompose():
        return op.decompose(*args, **kwargs)
    if op in decomposition_table:
        return decomposition_table[op](*args, **kwargs)
    if op.name() == "transformers::grouped_mm_fallback":  # its stand-in for aten._grouped_mm on a CPU
        return rare.grouped_product(*args, **kwargs)
    if op.namespace not in ("aten", "prims") and op.has_kernel_for_dispatch_key(_FOR_ANY_DEVICE):
        return op._op_dk(_FOR_ANY_DEVICE, *args, **kwargs)  # a library's op that is written in PyTorch's own
    return movement.copy_of_view(op, args, kwargs)
