"""What a block of rows leaves for the block below it, so that a stencil computes nothing twice."""

from collections.abc import Sequence

from ....formula.expr import Expr, Reduce, cost, find, substitutions, walk
from ....formula.indices import Var

# A carried value is stored and loaded, through the L2 cache.
_COST_OF_CARRYING = 4


def carried(roots: Sequence[Expr], row: Var, rows: int) -> dict[Expr, Expr]:
    """For each value that the block above has computed, the value here that the block below will need.

    The block starts at `row` and has that many `rows`. The result is empty where carrying would not pay.
    """
    if find(Reduce, *roots):
        return {}
    above = {old: new for new, old in substitutions(roots, {row: row.index - rows}).items()}
    frontier = walk(roots, lambda node: () if node in above else node.args)
    found = {node: above[node] for node in frontier if node in above and node.args}
    saved = cost(*roots) - cost(*roots, *found.values(), given=found)
    return found if saved > _COST_OF_CARRYING * len(found) else {}
