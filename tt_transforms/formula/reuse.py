"""What a block of rows leaves for the block below it, so that a stencil computes nothing twice."""

from collections.abc import Sequence

from .expr import Expr, Reduce
from .indices import Var
from .traversal import find, substitutions, walk


def carried(roots: Sequence[Expr], row: Var, rows: int) -> dict[Expr, Expr]:
    """For each value that the block above has computed, the value here that the block below will need.

    The block starts at `row` and has that many `rows`.
    """
    if find(Reduce, *roots):
        return {}
    above = {old: new for new, old in substitutions(roots, {row: row.index - rows}).items()}
    frontier = walk(roots, lambda node: () if node in above else node.args)
    return {node: above[node] for node in frontier if node in above and node.args}
