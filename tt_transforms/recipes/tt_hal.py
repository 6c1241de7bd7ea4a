"""`auto` for the tt-iree plugin, which tiles whole ops itself. So it takes no step."""

from collections.abc import Collection

from ..program import Program
from ..scheduling import Target
from ..targets.tt_hal import why_not_taken
from .plan import Plan


def plan(program: Program, target: Target, taken: Collection[int] = ()) -> Plan:
    reasons = {number: why_not_taken(op) for number, op in enumerate(program.ops) if number not in taken}
    left = {
        n: f"the plugin refuses it: {why}" if why else "it goes to the plugin as it is"
        for n, why in reasons.items()
    }
    return Plan((), left)
