"""Cutting a program into groups of ops, each of which computes one value that is kept in memory."""

import math
from collections.abc import Collection
from dataclasses import dataclass, field

from ...formula.support import is_cheap, why_unsupported
from ...program import Kind, Op, Program
from ...program.names import RESHAPES

MOST_OPS = 64
_LONGEST_VIEW = 8
_FEW = 4


@dataclass
class Partition:
    groups: list[list[Op]] = field(default_factory=list)
    """In program order, and so are the ops of each. Cheap ops may be in several."""
    left: dict[Op, str] = field(default_factory=dict)


def partition(program: Program, taken: Collection[int] = ()) -> Partition:
    result = Partition()
    free = [op for op in program.ops if op.position not in taken]
    result.left = {op: reason for op in free if (reason := why_unsupported(op))}
    able = set(free) - set(result.left)
    ends = _ends_of_products(free, able)
    owners: dict[Op, list[list[Op]]] = {}
    view_depth: dict[Op, int] = {}
    for op in reversed(free):
        if op not in able:
            continue
        users = _users(op)
        groups = list({id(group): group for user in users for group in owners.get(user, ())}.values())
        is_exposed = not users or any(user not in owners or user.parent is not op.parent for user in users)
        view_depth[op] = (
            1 + max((view_depth.get(user, 0) for user in users), default=0) if is_cheap(op) else 0
        )
        if is_exposed and (op.name in RESHAPES or op.kind == Kind.FILL):
            result.left[op] = "it moves no data" if op.name in RESHAPES else "a fill needs no kernel"
            if op.name in RESHAPES:
                continue
        elif is_exposed or op in ends or not _can_join(op, groups, view_depth[op]):
            groups = [[]]
            view_depth[op] = 0
            result.groups.append(groups[0])
        for group in groups:
            group.append(op)
        if op not in result.left:
            owners[op] = groups
    result.groups = [group[::-1] for group in reversed(result.groups)]
    return result


def _can_join(op: Op, groups: list[list[Op]], view_depth: int) -> bool:
    if is_cheap(op):
        return view_depth <= _LONGEST_VIEW
    return len(groups) == 1 and len(groups[0]) < MOST_OPS


def is_product(op: Op) -> bool:
    """A matmul, or a convolution with enough filters to be run as one; not a sum over a pixel's channels."""
    if op.kind not in (Kind.CONTRACTION, Kind.CONVOLUTION) or op.structured is None:
        return False
    sizes = list(zip(op.axes, op.structured.extents))
    rows, columns, depth, filters = (
        math.prod(size or _FEW + 1 for axis, size in sizes if axis[0] == role) for role in "mnkf"
    )
    return filters >= _FEW if op.kind == Kind.CONVOLUTION else depth > _FEW or min(rows, columns) >= _FEW


def _ends_of_products(ops: list[Op], able: set[Op]) -> set[Op]:
    """For each product, the last op of its epilogue. The scores of attention go on into the next product."""
    ends: set[Op] = set()
    claimed: set[Op] = set()
    for op in reversed(ops):
        if op in able and is_product(op) and not _feeds_softmax(op, able):
            epilogue = _followers(op, able, claimed, with_rows=False)
            claimed.update(epilogue)
            ends.add(epilogue[-1])
    return ends


def _feeds_softmax(op: Op, able: set[Op]) -> bool:
    region = _followers(op, able, set(), with_rows=True)
    bodies = (node for each in region if each.structured for node in each.structured.body[0].walk())
    users = region[-1].consumers
    has_softmax = any(each.kind == Kind.REDUCTION for each in region) and any(
        n.op in ("math.exp", "math.exp2") for n in bodies
    )
    return (
        op.kind == Kind.CONTRACTION and has_softmax and len(users) == 1 and users[0].kind == Kind.CONTRACTION
    )


def _followers(product: Op, able: set[Op], claimed: set[Op], with_rows: bool) -> list[Op]:
    """The product and the most ops after it that work element by element, and leave one value."""
    size, region, best = product.results[0].type.size, [product], 1
    waiting = set(_users(product))
    while waiting and len(region) < MOST_OPS // 2:
        op = min(waiting, key=_order)
        if op not in able or op in claimed or op.parent is not product.parent:
            break
        if not (_is_pointwise(op, region, size) or (with_rows and _is_rowwise(op, size))):
            break
        waiting.remove(op)
        region.append(op)
        if not waiting and op.results[0].type.size == size:
            best = len(region)
        waiting.update(_users(op))
    return region[:best]


def _users(op: Op) -> list[Op]:
    """The ops that need its values, and not just its size."""
    return [user for user in op.consumers if user.name != "tensor.dim"]


def _order(op: Op) -> float:
    return math.inf if op.position is None else op.position


def _is_pointwise(op: Op, region: list[Op], size: int) -> bool:
    if op.structured is None or op.results[0].type.size != size:
        return op.name in RESHAPES
    read = [each for value, each in zip(op.operands, op.structured.maps) if value.producer in region]
    is_plain = all(index.dim is not None or not index.dims for each in read for index in each)
    return op.kind == Kind.ELEMENTWISE and is_plain and len(set(read)) == 1


def _is_rowwise(op: Op, size: int) -> bool:
    return op.kind in (Kind.ELEMENTWISE, Kind.REDUCTION) and op.results[0].type.size <= size
