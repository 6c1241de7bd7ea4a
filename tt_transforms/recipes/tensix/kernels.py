"""Scheduling one Tensix kernel."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any

from ...errors import Location, ScheduleError
from ...program import Op
from ...scheduling import Builder, LoopHandle, Target
from ...targets.tensix.devices import Device
from ...targets.tensix.lowering.tiling import steps
from ...targets.tensix.options import Options
from ...targets.tensix.target import TensixTarget


def device_of(target: Target) -> Device:
    if not isinstance(target, TensixTarget):
        raise ScheduleError(f"this schedule is for a Tensix target, such as n150, not for {target.name}")
    return target.device


def options_for(target: Target, **given: Any) -> Options:
    options = _named(given)
    options.check(device_of(target))
    return options


def _named(given: Mapping[str, Any]) -> Options:
    known = [field.name for field in fields(Options)]
    if unknown := given.keys() - known:
        raise ScheduleError(f"there is no Tensix option {min(unknown)!r}", choices=known)
    return Options(**given)


def place(s: Builder, blocks: LoopHandle, **options: Any) -> LoopHandle:
    """Say how a kernel's blocks use the chip: `grid`, `buffers`, `multicast`, `stage`, `data_format`,
    `formats`, `fidelity` and `dst`.

    Other targets skip it.

    Example:
        place(s, mm.tile({"m": 128, "n": 128}, parallel=True), grid=(4, 4), data_format="bf16")
    """
    try:
        if not isinstance(s.target, TensixTarget):
            _named(options)
            s.skip("place", f"it is about a Tensix chip, and the target is {s.target.name}")
            return blocks
        attributes = options_for(s.target, **options).attributes()
    except ScheduleError as refusal:
        caller = inspect.stack(context=0)[1]
        refusal.at = Location(caller.filename, caller.lineno)
        raise
    for name, value in attributes.items():
        blocks.annotate(name, value)
    return blocks


def fused_kernel(
    s: Builder, ops: Iterable[int | Op], block: Sequence[int], depth: int = 0, **options: Any
) -> None:
    """Make one kernel of some ops. The last one's result is cut into blocks, and the others stay in L1.

    `block` has a size for each dimension of that result. With a `depth`, reductions take that many terms
    a step. The options are those of `place`.
    """
    root, *others = sorted(map(s.op, ops), key=lambda handle: -(handle.position or 0))
    fact = root.fact
    facts = fact.structured if fact else None
    written = facts.maps[len(facts.inputs)] if facts else ()
    if fact is None or facts is None or len(block) != len(written):
        raise ScheduleError(f"block needs a size for each of the result's {len(written)} dimensions", op=root)
    sizes = {fact.axes[index.dim]: size for index, size in zip(written, block) if index.dim is not None}
    # Under a loop of one trip, a producer would be computed twice: for that tile, and whole.
    cut = {axis: size for axis, size in sizes.items() if size != root.extents[axis]}
    if sizes:
        blocks, fused = root.tile(cut or sizes, parallel=True), {fact: root}
    else:  # a single number, so that the only loops are those of its reduction
        blocks, fused = (
            root.tile([size or extent or 0 for size, extent in zip(steps(fact, depth), facts.extents)]),
            {},
        )
    fused |= {each.fact: each.compute_at(blocks) for each in others if each.fact}
    for op, handle in fused.items():
        if stepped := {axis: size for axis, size in zip(op.axes, steps(op, depth)) if size}:
            handle.tile(stepped)
    place(s, blocks, **options)
