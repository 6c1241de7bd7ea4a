"""Which way a block's vectors lie, and how many lanes they have."""

from ....formula.definition import Definition
from ....formula.expr import Gather
from ....formula.indices import Var
from ....formula.traversal import walk
from ....program.types import DTYPES
from ....scheduling.model import Block
from ..machine import Machine

_FEWEST_LANES = 4


def lanes_of(definition: Definition, machine: Machine) -> int:
    """As many as fit of the widest type that varies, not counting indices and what is compared with them."""
    value = definition.value
    varying = [node for node in walk([value], lambda e: () if _is_about_indices(e) else e.args) if node.vars]
    widths = [DTYPES[node.element].itemsize for node in (*varying, value) if node.element != "index"]
    return machine.vector_bytes // max(*widths, 2)


def lane_axis(definition: Definition, block: Block) -> Var | None:
    """The axis that was asked for; or the one that runs through the result's memory, or else a reduction."""
    wide = [var for var in (*definition.axes, *definition.reduced) if block.sizes.get(var, 1) > 1]
    wide = [var for var in wide if var not in definition.picked]  # each of those points has its own formula
    if block.along in wide:
        return block.along

    def distance(var: Var) -> tuple[int, int]:
        if var in definition.reduced:
            return 1, -block.sizes[var]
        step = definition.address.stride(var)
        is_good = step == 1 and (block.sizes[var] >= _FEWEST_LANES or not set(wide) & set(definition.reduced))
        return (
            (0, 0)
            if is_good
            else (2 if block.sizes[var] < _FEWEST_LANES or step != 1 else 0, -block.sizes[var])
        )

    found = min(reversed(wide), key=distance, default=None)
    is_short = found in definition.reduced and found and block.sizes[found] < 2 * _FEWEST_LANES
    longer = [var for var in wide if var in definition.axes and block.sizes[var] >= 2 * _FEWEST_LANES]
    return longer[-1] if is_short and longer else found


def _is_about_indices(node: object) -> bool:
    return getattr(node, "element", None) == "i1" or isinstance(node, Gather)
