"""What is used more than once: values that a stencil's rows share, and elements that a reduction reads."""

import math
from collections.abc import Sequence

from .definition import Definition
from .expr import Array, Expr, Load, Reduce
from .indices import Var
from .traversal import find, substitutions, walk

_FEW_RESULTS = 48


def scanned(definition: Definition) -> list[Array]:
    """The arrays that its reduction goes through just once, using each part for only a few results."""

    def is_scanned(site: Load) -> bool:
        reuses = math.prod(var.size for var in definition.axes if var not in site.vars)
        return {*definition.axes[:1], *definition.reduced} <= site.vars and reuses <= _FEW_RESULTS

    return list(dict.fromkeys(site.array for site in find(Load, *definition.reductions) if is_scanned(site)))


def carried(roots: Sequence[Expr], row: Var, rows: int) -> dict[Expr, Expr]:
    """For each value that the block above has computed, the value here that the block below will need.

    The block starts at `row` and has that many `rows`.
    """
    if find(Reduce, *roots):
        return {}
    above = {old: new for new, old in substitutions(roots, {row: row.index - rows}).items()}
    frontier = walk(roots, lambda node: () if node in above else node.args)
    return {node: above[node] for node in frontier if node in above and node.args}
