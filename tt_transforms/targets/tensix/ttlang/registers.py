"""Which elementwise operations share one expression, and so stay in DST without a trip through L1."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache
from typing import TypeVar

from ..lowering.blocks import FUNCTIONS, Graph, Node

Key = TypeVar("Key")

_MANY_FILLS = 3


def scales(node: Node) -> bool:
    """A product with a number, which needs no block of that number."""
    return node.kind == "mul" and node.args[1].kind == "constant"


def blocks_of(node: Node) -> tuple[Node, ...]:
    """The arguments that take a register."""
    return node.args[:1] if scales(node) else node.args


def without_fills(results: Mapping[Key, Node]) -> dict[Key, Node]:
    """The graph with multiples of a block of ones for its constants, where many have one shape.

    A fill must start its expression, so a polynomial would otherwise go through L1 once for each coefficient.
    """
    nodes, pending = set(results.values()), list(results.values())
    while pending:
        pending += (new := set(pending.pop().args) - nodes)
        nodes |= new

    def is_fill(node: Node, arg: Node) -> bool:
        return node.kind in FUNCTIONS and arg.kind == "constant" and arg in blocks_of(node)

    fills, graph = Counter(arg.extent for node in nodes for arg in node.args if is_fill(node, arg)), Graph()
    if max(fills.values(), default=0) < _MANY_FILLS:
        return dict(results)

    @cache
    def rewrite(node: Node) -> Node:
        args = [
            graph.scaled_ones(arg.detail, arg.extent)
            if is_fill(node, arg) and fills[arg.extent] >= _MANY_FILLS
            else rewrite(arg)
            for arg in node.args
        ]
        copy = graph.copy(node, args)
        return graph.mark_leaky(copy) if node.leaks_nan else copy

    return {key: rewrite(node) for key, node in results.items()}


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
