"""`auto` for the tt-iree plugin: contractions are padded to whole tiles, and nothing is tiled."""

from collections.abc import Collection, Iterable

from ..program import Kind, Op, Program
from ..scheduling import Builder, OpHandle, Target
from ..targets.tensix.devices import TILE
from .plan import Choice, Plan


def pad_to_tiles(s: Builder, ops: Iterable[int | OpHandle]) -> None:
    """Pad the rows, columns and depth of each contraction to multiples of 32. Named ops stay named."""
    for op in map(s.op, ops):
        if op.fact and (ragged := _ragged_axes(op.fact)):
            op.pad(dict.fromkeys(ragged, TILE))


def plan(program: Program, target: Target, taken: Collection[int] = ()) -> Plan:
    choices, left = [], {}
    for position, op in enumerate(program.ops):
        if position in taken:
            continue
        if op.kind != Kind.CONTRACTION:
            left[position] = "it goes to the plugin as it is"
        elif ragged := _ragged_axes(op):
            choices.append(Choice((position,), pad_to_tiles, summary=f"pad {', '.join(ragged)} to {TILE}"))
        else:
            left[position] = f"its sizes are multiples of {TILE} already"
    return Plan(tuple(choices), left)


def _ragged_axes(op: Op) -> list[str]:
    extents = zip(op.axes, op.structured.extents if op.structured else ())
    return [axis for axis, size in extents if axis in ("m", "n", "k") and (size is None or size % TILE)]
