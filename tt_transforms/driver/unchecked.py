"""Compiling a script that the builder did not check: budgets first, then whichever route IREE survives."""

import math
import warnings
from collections.abc import Iterator
from contextlib import suppress

from iree.compiler import ir

from .. import targets
from ..errors import ScheduleError
from ..program import Op, Program, Value
from ..targets.cpu.build import compile_module
from ..targets.cpu.numerics.corrections import correcting_script
from ..targets.job import Build
from ..toolchain import ChildError, Outcome, stage
from .applying import explaining, hurried, scheduled_program
from .preparing import Prepared
from .stray_loops import RESUME, rehoused, strays

COMPILE_SECONDS = 15
MOST_VECTOR_ELEMENTS = 2**14
MOST_GROWTH = 100
"""How many times more loop nests a script may leave than it found."""

_SECONDS_A_DISPATCH = 0.5
_SECOND_TRY_SECONDS = 8
_FEW_DISPATCHES = 8
_FEW_NESTS = 4000


def build_unchecked(prepared: Prepared) -> Build:
    """Compile as far as IREE can. The values are still to be verified."""
    scheduled = scheduled_program(prepared)
    _check_budgets(prepared, scheduled)
    if scheduled.source == prepared.with_job(script=None).job.scheduled().source:
        warnings.warn(f"{prepared.job.script_name} changes nothing in {scheduled.name}", stacklevel=2)
    units = sum(
        op.name.startswith(("linalg.", "scf.", "flow.")) for f in scheduled.functions for op in f.children
    )
    prepared = hurried(prepared, COMPILE_SECONDS + _SECONDS_A_DISPATCH * max(0, units - _FEW_DISPATCHES))
    with stage("compiling"), explaining(prepared, "cannot be compiled"):
        if prepared.target_name != "cpu" or not (
            strays(scheduled, prepared.job.program) or correcting_script(scheduled)
        ):
            return targets.build(prepared.target_name, prepared.job)
        return _build_with_strays(prepared, scheduled)


def _build_with_strays(prepared: Prepared, scheduled: Program) -> Build:
    try:
        return _build_rehoused(prepared, scheduled, as_dispatches=True)
    except ChildError as failure:
        # Tiles too large for a dispatch's stack may still run as IREE's own dispatches, in a host loop.
        if failure.outcome is Outcome.REFUSED:
            with suppress(ChildError):
                return _build_rehoused(hurried(prepared, _SECOND_TRY_SECONDS), scheduled, as_dispatches=False)
        raise


def _build_rehoused(prepared: Prepared, scheduled: Program, *, as_dispatches: bool) -> Build:
    job = prepared.with_job(flags=(*prepared.job.flags, *RESUME)).job
    source = rehoused(scheduled, job.program, as_dispatches=as_dispatches)
    return compile_module(source, job, correcting_script(scheduled))


def _check_budgets(prepared: Prepared, scheduled: Program) -> None:
    name = prepared.job.script_name
    before, after = (
        sum(op.name.startswith("linalg.") for op in program.ops)
        for program in (prepared.job.program, scheduled)
    )
    if after > max(_FEW_NESTS, MOST_GROWTH * before):
        raise ScheduleError(
            f"{name} turns {before} linalg ops into {after}, over the limit of {MOST_GROWTH} times as many: "
            "fusing a producer into each of its users copies it again and again"
        )
    for op in scheduled.root.walk():
        for result in op.results:
            if (
                isinstance(type_ := result.ir.type, ir.VectorType)
                and math.prod(type_.shape) > MOST_VECTOR_ELEMENTS
            ):
                raise ScheduleError(
                    f"{name} makes a {type_}, over the limit of {MOST_VECTOR_ELEMENTS} elements a vector: "
                    "tile the op before vectorizing it",
                    at=op.location,
                )
        if op.name == "scf.forall" and _races(op):
            raise ScheduleError(
                f"{name} makes a parallel loop whose trips all write the same elements: "
                "a reduction dimension can be tiled only with a serial loop",
                at=op.location,
            )


def _races(forall: Op) -> bool:
    """Whether a counter with several trips has no say in where some result is written."""
    lows, highs, steps = (forall.attributes[f"static{name}"] for name in ("LowerBound", "UpperBound", "Step"))
    inserts = forall.children[-1].children
    for counter, low, high, step in zip(forall.arguments, lows, highs, steps):
        if min(low, high, step) >= 0 and high - low <= step:
            continue
        moved = set(_dependents(counter))
        if any(moved.isdisjoint(insert.operands[2:]) for insert in inserts):
            return True
    return False


def _dependents(counter: Value) -> Iterator[Value]:
    """The counter, and the scalars that are computed from it."""
    seen, pending = {counter}, [counter]
    while pending:
        yield (value := pending.pop())
        fresh = {r for user in value.users for r in user.results if not r.type.is_tensor} - seen
        seen |= fresh
        pending += fresh
