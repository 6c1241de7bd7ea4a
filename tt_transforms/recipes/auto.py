"""The default schedule: it finds the groups of any program, and schedules each for the target."""

import importlib
from collections.abc import Collection

from ..errors import ScheduleError
from ..program import Program
from ..scheduling import Builder, Target, schedule
from .plan import Plan


@schedule
def auto(s: Builder) -> None:
    """Schedule every op that no earlier step has taken. Ops that it does not know stay with IREE."""
    if s.program is None:
        raise ScheduleError("auto chooses from a program's shapes, so it needs a payload")
    plan(s.program, s.target, s.taken).apply(s)


def plan(program: Program, target: Target, taken: Collection[int] = ()) -> Plan:
    """The choices that `auto` would make, leaving alone the ops at the positions in `taken`."""
    recipes = importlib.import_module(f".{target.kind.replace('-', '_')}", __package__)
    return recipes.plan(program, target, taken)
