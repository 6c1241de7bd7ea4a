"""The program as the steps so far have left it: a graph of ops, and the loop nests that group them."""

from .draft import Draft, OpRef
from .footprint import Extent, Tile, bounds, refresh, tiles_at
from .formulas import Formulas, Lowering, NeedsStockOps
from .graph import Node, Space, Tensor
from .nest import Block, Group, Loop, Stage

__all__ = [
    "Block",
    "Draft",
    "Extent",
    "Formulas",
    "Group",
    "Loop",
    "Lowering",
    "NeedsStockOps",
    "Node",
    "OpRef",
    "Space",
    "Stage",
    "Tensor",
    "Tile",
    "bounds",
    "refresh",
    "tiles_at",
]
