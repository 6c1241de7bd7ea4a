"""Keeping a tile in place when a loop over it is unrolled or peeled away.

The loop's first trip is then a slice of a slice. IREE merges the two, but not their insertions, and so would
copy the whole tile to the stack. A spacer is a copy that keeps them apart until then, and then folds away.
"""

import math
from collections.abc import Iterator

from iree.compiler import ir

from ....scheduling.emission import Script, dialect
from ....scheduling.emission.nests import GLUE
from ....scheduling.model import Group, Loop, bounds
from ....scheduling.model.footprint import result_shape
from ....scheduling.primitives.loops import trips
from ....scheduling.primitives.vectors import LARGEST_VECTOR

_SPACER = "tt.spacer"
_FIRST_INIT = 3
"""A loop's operands begin with its bounds and its step."""


def add(script: Script, group: Group) -> None:
    for loops in _risky_runs(group):
        for loop in loops:
            _add_spacer(script, loop)


def do_without(group: Group) -> None:
    """Keep the loops, in a group that runs no script to remove spacers. Their trips are long anyway."""
    for *_, loop in _risky_runs(group):
        loop.peeled, loop.unroll = False, 1


def find(scope: ir.Value) -> ir.Value:
    return dialect.match(scope, attributes={_SPACER: None})


def _risky_runs(group: Group) -> Iterator[list[Loop]]:
    """Each loop that may leave a large tile in pieces, after the loops around it that may vanish too."""
    for stage in group.stages.values():
        run: list[Loop] = []
        for loop in (each for each in stage.loops if not (each.parallel or each.consumed)):
            run = [*run, loop] if _may_vanish(loop) else []
            if run and trips(loop) != 1 and not loop.reduces and _has_large_tile(loop):
                yield run
                run = []


def _may_vanish(loop: Loop) -> bool:
    """Whether a loop, or the first part of a peeled one, may be left with a single trip."""
    size = bounds(loop.owner, loop)[loop.dim].size
    if size is None or loop.unroll is None:
        return loop.unroll is None
    whole = size // loop.sizes[loop.dim] if loop.peeled else trips(loop) or 0
    return whole < 2 * loop.unroll


def _has_large_tile(loop: Loop) -> bool:
    """A small tile may as well be copied, and a small spacer would be vectorized."""
    shape = result_shape(loop.owner.node, 0, bounds(loop.owner, loop))
    return math.prod(size or math.inf for size in shape) > LARGEST_VECTOR


def _add_spacer(script: Script, loop: Loop) -> None:
    results = len(loop.owner.node.results)

    def write(loops: ir.Value) -> None:
        for number in range(_FIRST_INIT, _FIRST_INIT + results):
            with dialect.each(dialect.merge([loops])) as one, dialect.attempt(one):
                init = dialect.producer(one, number)
                slices = [dialect.select(init, name) for name in ("tensor.extract_slice", "tensor.cast")]
                glue = dialect.match(init, attributes={GLUE: None})
                dialect.require(dialect.count(dialect.merge([*slices, glue])), 1)
                dialect.annotate(dialect.copy_operand(one, number), _SPACER)

    purpose = "Keeps a loop's tile in place, should the loop be unrolled or peeled away."
    script.aside("add_spacer", purpose, write, script.nested[loop], variant=results)
