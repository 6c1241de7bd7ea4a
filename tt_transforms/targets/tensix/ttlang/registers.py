"""Which elementwise operations share one expression, and so stay in DST without a trip through L1."""

from collections import Counter
from collections.abc import Callable, Collection

from ..lowering.blocks import Node


def scales(node: Node) -> bool:
    """A product with a number, which needs no block of that number."""
    return node.kind == "mul" and node.args[1].kind == "constant"


def blocks_of(node: Node) -> tuple[Node, ...]:
    """The arguments that take a register."""
    return node.args[:1] if scales(node) else node.args


def expression(root: Node, can_join: Callable[[Node], bool], registers: int) -> set[Node]:
    """`root`, and as many of the operations below it as fit in so many tiles of DST."""
    members, pending = {root}, list(root.args)
    while pending:
        if can_join(node := pending.pop()):
            trial = members | {node}
            if _fills_come_first(trial) and _registers(root, trial) <= registers:
                members = trial
                pending += node.args
    return members


def _registers(root: Node, members: Collection[Node]) -> int:
    """Enough in any order of evaluation. A block that is read twice keeps its register in between."""

    def needed(node: Node) -> int:
        branches = [needed(arg) for arg in node.args if arg in members]
        return max(len(blocks_of(node)), max(branches, default=0) + (len(branches) > 1))

    reads = Counter(arg for node in members for arg in blocks_of(node) if arg not in members)
    return needed(root) + sum(count > 1 for count in reads.values())


def _fills_come_first(members: Collection[Node]) -> bool:
    """The compiler moves each fill to the start of its expression, over any value that had its register.

    So an operation on a fill must be the first to run: the bottom of a chain with no branches.
    """
    branches = {node: sum(arg in members for arg in node.args) for node in members}
    fills = [node for node in members if any(arg.kind == "constant" for arg in blocks_of(node))]
    return not fills or (max(branches.values()) <= 1 and not any(branches[node] for node in fills))
