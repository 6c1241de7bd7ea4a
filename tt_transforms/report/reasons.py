"""Why ops are in no group, and why neighbouring groups are apart."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence

from ..program import Kind, Op, Program, Value
from .facts import Group, Unfused
from .marking import origin
from .words import numbers

_MANY_READS = 32
"""Above the taps of a 5x5 window, whose tiles overlap by little."""


def rewrites(program: Program, scheduled: Program) -> dict[Op, str]:
    """For each op that the script changed, what it became."""
    made: dict[int | None, list[Op]] = {}
    for op in scheduled.ops:
        made.setdefault(origin(op), []).append(op)
    changed = {}
    for op in program.ops:
        after = [each for each in made.get(op.position, []) if each.kind != Kind.FILL]
        if op.kind != Kind.FILL and list(map(_signature, after)) != [_signature(op)]:
            working = [each for each in after if each.structured] or after
            names = ", ".join(dict.fromkeys(map(_signature, working)))
            changed[op] = f"it was rewritten as {names}" if after else "it was merged into its users"
    return changed


def unfused(
    program: Program,
    groups: Sequence[Group],
    changed: Mapping[Op, str],
    left: Mapping[int, str],
    on_host: Collection[int | None] | None = None,
) -> Iterator[Unfused]:
    """`left` has the reasons that `auto` gave. On Tensix, `on_host` has the ops that the device leaves."""
    homes: dict[int | None, set[int]] = {}
    for number, group in enumerate(groups):
        for position in group.ops:
            homes.setdefault(position, set()).add(number)
    for position, op in enumerate(program.ops):
        if op.kind == Kind.FILL:
            continue
        if position not in homes:
            reason = changed.get(op) or left.get(position) or "no step puts it in a loop"
            is_ours = on_host is not None and position not in on_host
            yield Unfused(
                position, None, f"{reason}; {'it needs no host op' if is_ours else 'IREE schedules it'}"
            )
            continue
        for value in op.results:
            for user in value.users:
                if homes.get(user.position, set()) - homes[position]:
                    yield Unfused(position, user.position, _obstacle(value, user))


def _obstacle(value: Value, user: Op) -> str:
    """What fusing a value's producer into a user's loops would cost."""
    others = [each for each in value.users if each is not user and each.name != "tensor.dim"]
    if any(each.position is None for each in others):
        return "its result leaves the function or the loop, so it is stored anyway"
    if others:
        return (
            f"{numbers(each.position or 0 for each in others)} also reads it, so fusing would repeat its work"
        )
    if user.name == "tensor.pad" and len(user.consumers) == 1 and user.consumers[0].position is not None:
        return _obstacle(user.results[0], user.consumers[0])
    if user.structured and value in user.structured.inputs:
        points = math.prod(extent or 1 for extent in user.structured.extents)
        if (reads := points // max(value.type.size, 1)) > _MANY_READS:
            return f"#{user.position} reads each element about {reads:,} times, so tiles would repeat it"
    return "no step fuses them, though nothing else reads the result"


def _signature(op: Op) -> str:
    return f"{op.name} -> {', '.join(str(result.type) for result in op.results)}"
