"""What a matmul in register blocks gets on a CPU, unless its schedule has seen to it."""

import math

from ....program import Kind
from ....scheduling.model import Draft, OpRef, Stage, bounds, tiles_at
from ....scheduling.primitives.copies import copy_to_local
from ....scheduling.primitives.loops import body_copies, innermost
from ....scheduling.primitives.placement import has_one_copy
from ..machine import Machine

_FEWEST_REREADS = 6
"""A copy costs about as much as reading the panel for this many register blocks saves."""
_FEWEST_ROWS = 64
"""A panel of fewer rows stays in the first cache and in the TLB, however far apart they are."""
_SUMS_IN_FLIGHT = 8
"""Two multiply-add units, of four cycles each."""
_LARGEST_ELEMENT = 8


def fill_pipelines(stage: Stage, lanes: int) -> None:
    """Compute two neighbouring blocks at once if one has too few sums, each waiting for its last step."""
    if not _is_matmul(stage):
        return
    m, n, k = stage.space.dims[-3:]
    rows, columns, depth = (bounds(stage)[d].size or 1 for d in (m, n, k))
    loops = [loop for loop in stage.loops if loop.sizes == {n: columns}]
    hosts = {loop for each in stage.group.stages.values() for loop in each.enclosing}
    if not loops or any(loop in hosts or loop.unroll != 1 or loop.parallel for loop in loops):
        return
    is_short = rows > 1 and depth == 1 and columns == lanes and rows < _SUMS_IN_FLIGHT
    if is_short and (bounds(stage, loops[0])[n].size or 1) % (2 * columns) == 0:
        for loop in loops:
            loop.sizes[n] *= 2


def _is_matmul(stage: Stage) -> bool:
    node = stage.node
    return node.kind == Kind.CONTRACTION and not node.consumed and stage.space.axes[-3:] == ("m", "n", "k")


def copy_reread_panel(draft: Draft, stage: Stage, machine: Machine) -> None:
    """In the operand itself, each step along k is a whole row further on, in another page."""
    node, space = stage.node, stage.space
    if not _is_matmul(stage):
        return
    m, n, k = space.dims[-3:]
    numbers = [i for i in range(space.inputs) if [index.dim for index in space.maps[i][-2:]] == [k, n]]
    if len(numbers) != 1 or len(node.stages) > 1 or not (draft.checked and has_one_copy(stage)):
        return
    if node.operands[numbers[0]].type.element == "i1":  # IREE cannot compile a copy of these
        return
    source = node.operands[numbers[0]].source
    if source and stage.group in source.stages:  # it is in a small buffer already
        return
    block = bounds(stage)[m].size or 1
    for loop in (each for each in stage.loops if innermost(each) is each and not each.consumed):
        tile, *others = tiles_at(stage, loop)
        if others:
            return
        sizes = [
            tile[index.dim].size or math.inf for index in space.maps[numbers[0]] if index.dim is not None
        ]
        if math.prod(sizes) * body_copies(loop.path) * _LARGEST_ELEMENT <= machine.l2 // 2:
            is_strided = tile[n].size != space.extents[n]
            rereads = (tile[m].size or math.inf) / block
            if is_strided and sizes[-2] >= _FEWEST_ROWS and rereads >= _FEWEST_REREADS:
                copy = copy_to_local(draft, OpRef(node.id, stage.group.id), numbers[0], [loop.id])
                stage.group.stages[draft.node(copy)].vectorized = True  # as it is bufferized
            return
