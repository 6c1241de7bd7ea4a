"""Turning a convolution into a matmul, by copying each window into a row."""

import itertools
import math
from collections.abc import Sequence

from iree.compiler import ir

from ...errors import ScheduleError
from ...frontends.building.sizes import Size
from ...program import Kind
from ..model import Draft, OpRef, Space
from ..model.legality import why_not_tileable
from . import building
from .checks import rewritable, space_of
from .replacement import identity_map, replacement


def im2col(draft: Draft, ref: OpRef, flatten: bool) -> OpRef:
    node = rewritable(draft, ref)
    space = space_of(node)
    with replacement(draft, node) as function:
        sliding = [n for n in range(space.inputs) if any(index.dim is None for index in space.maps[n])]
        is_plain = (
            node.kind == Kind.CONVOLUTION and len(sliding) == 1 and len(space.maps) == 3 and space.combiner
        )
        if (
            reason := why_not_tileable(node)
            if is_plain
            else "it is not a convolution of one image with one filter"
        ):
            raise ScheduleError(f"this op cannot become a matmul: {reason}", op=node)
        if any(each.op == "index" for each in space.body[0].walk()) or any(
            index.dim is None for index in space.maps[2]
        ):
            raise ScheduleError(
                "this op cannot become a matmul: it reads a loop's counter, or keeps a reduced dimension",
                op=node,
            )
        image, operands = sliding[0], function.operands(node)
        extents = building.extents(space, operands)
        loops = [[index.value for index in each] for each in space.maps]
        # The rows follow the result's order and the columns the filter's, so that both can be flattened.
        read = {d for index in space.maps[image] for d in index.dims}
        loops[image] = [d for d in dict.fromkeys([*loops[2], *loops[1 - image], *space.dims]) if d in read]
        gather = [
            building.substituted(index, {d: building.dim(i) for i, d in enumerate(loops[image])})
            for index in space.maps[image]
        ]
        table = building.empty([extents[d] for d in loops[image]], operands[image].type.element_type)
        (operands[image],) = building.generic(
            [operands[image]], [table], [gather, identity_map(len(read))], (), lambda values: values[:1]
        )
        runs = _runs(space, loops) if flatten else [[d] for d in space.dims]
        start = building.fill_value(node, 2)
        flat = [
            _flattened(value, each, runs, extents, start if n == 2 else None)
            for n, (value, each) in enumerate(zip(operands, loops))
        ]
        maps = [[building.dim(i) for i in _runs_in(each, runs)] for each in loops]
        reductions = [i for i, run in enumerate(runs) if run[0] in space.reductions]
        (product,) = building.generic(
            flat[:2], flat[2:], maps, reductions, lambda values: building.scalars(space.body, values)
        )
        is_flat = len(maps[2]) < len(loops[2])
        result = (
            building.expanded(product, _groups(loops[2], runs), [extents[d] for d in loops[2]])
            if is_flat
            else product
        )
        columns, *_ = function.replace(node, [result], product, axes=None)
    return OpRef(columns.id)


def _runs(space: Space, loops: Sequence[Sequence[int]]) -> list[list[int]]:
    """The loops, with those merged that follow one another in every operand that has either."""

    def follows(first: int, second: int) -> bool:
        is_static = None not in (space.extents[first], space.extents[second])
        is_alike = (first in space.reductions) == (second in space.reductions)
        having = [each for each in loops if first in each or second in each]
        return is_static and is_alike and all((first, second) in itertools.pairwise(each) for each in having)

    successor = {a: b for a in space.dims for b in space.dims if follows(a, b)}
    runs = [[d] for d in space.dims if d not in successor.values()]
    for run in runs:
        while run[-1] in successor:
            run.append(successor[run[-1]])
    return runs


def _runs_in(loops: Sequence[int], runs: Sequence[Sequence[int]]) -> list[int]:
    return [i for d in loops for i, run in enumerate(runs) if run[0] == d]


def _groups(loops: Sequence[int], runs: Sequence[Sequence[int]]) -> list[list[int]]:
    return [[loops.index(d) for d in runs[i]] for i in _runs_in(loops, runs)]


def _flattened(
    value: ir.Value,
    loops: Sequence[int],
    runs: Sequence[Sequence[int]],
    extents: Sequence[Size],
    start: object,
) -> ir.Value:
    groups = _groups(loops, runs)
    if len(groups) == len(loops):
        return value
    shape = [
        math.prod(extents[loops[d]] for d in group) if group[1:] else extents[loops[group[0]]]
        for group in groups
    ]
    if start is None:
        return building.collapsed(value, groups, shape)
    return building.filled(shape, building.constant(value.type.element_type, start))
