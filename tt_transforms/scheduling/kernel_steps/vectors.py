"""Giving a formula its loops: tiles, and the block that stays in registers."""

import math

from ...errors import ScheduleError
from ..model import Block, Draft, Loop, OpRef, Stage, bounds
from ..primitives import loops
from ..primitives.checks import Axis, Sizes, sizes_of
from .checks import adopted, formula_of, variables_of

MOST_VECTORS = 512
"""The most vectors that one register block may have."""


def tile(draft: Draft, ref: OpRef, sizes: Sizes, parallel: bool, tail: str) -> tuple[int, ...]:
    adopted(draft, ref)
    return loops.tile(draft, ref, sizes, parallel, tail)


def vectorize(
    draft: Draft, ref: OpRef, sizes: Sizes | str | None, along: Axis | None, carry: Axis | None
) -> tuple[int, ...]:
    node, definition = adopted(draft, ref)
    stage, lanes = loops.open_stage(draft, ref), draft.target.lanes(node.results[0].type.element)
    if sizes is None:
        if (along, carry) != (None, None):
            raise ScheduleError("`along` and `carry` need the sizes of the block", op=node)
        return tuple(loop.id for loop in set_block(draft, stage, draft.target.default_block(draft, stage)))
    if isinstance(sizes, str):
        shape = dict.fromkeys(variables_of(node, sizes), lanes)
    else:
        shape = {
            node.variables[d]: size
            for d, size in (sizes_of(node, sizes, "vectorize") if sizes else {}).items()
        }
    for var in (var for var in definition.picked if shape.get(var, var.size) < var.size):
        reason = f"the axis {var.name} numbers the outputs of a transform, so a block has all {var.size}"
        raise ScheduleError(reason, op=node)
    left = bounds(stage)
    points = math.prod(min(size, left[node.variables.index(var)].size or size) for var, size in shape.items())
    if points > MOST_VECTORS * lanes:
        reason = (
            f"the op cannot be vectorized so: that is a block of {points} elements, and the limit is "
            f"{MOST_VECTORS * lanes}"
        )
        raise ScheduleError(reason, op=node, choices=["vectorize()"])
    lane_axis, carried = (None if axis is None else variables_of(node, [axis])[0] for axis in (along, carry))
    if lane_axis and lane_axis not in shape:
        raise ScheduleError(f"vectors along {lane_axis.name} need a size for it", op=node)
    if lane_axis and lane_axis in definition.picked:
        reason = f"vectors cannot lie along {lane_axis.name}, which numbers the outputs of a transform"
        raise ScheduleError(reason, op=node)
    if carried and (carried not in definition.axes or carried is lane_axis or definition.picked):
        raise ScheduleError("`carry` needs an axis of the result that vectors do not lie along", op=node)
    return tuple(loop.id for loop in set_block(draft, stage, Block(shape, lane_axis, carried)))


def set_block(draft: Draft, stage: Stage, block: Block) -> list[Loop]:
    """Loop over whatever exceeds the block, with the reductions innermost unless `reorder` said otherwise."""
    node, left = stage.node, bounds(stage)
    sizes = {**block.sizes, **{var: var.size for var in formula_of(draft, node).picked}}
    order = node.order or loops.default_order(node)
    dims = [d for d in order if (left[d].size or math.inf) > sizes.get(node.variables[d], 1)]
    made = [loops.add_loop(draft, stage, {d: sizes.get(node.variables[d], 1)}) for d in dims]
    for loop in made:
        loop.is_vector = True
    stage.block, stage.vectorized = Block(sizes, block.along, block.carries, block.is_default), True
    return made
