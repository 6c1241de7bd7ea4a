"""A schedule as text: its script, the IR that it gives, and a file that holds both script and payload."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from iree.compiler import ir

from .. import frontends, targets
from ..errors import UsageError
from ..frontends.attached import attach_to
from ..frontends.locations import has_tags
from ..program import Program
from ..program.contexts import new_context
from ..scheduling import Trace
from .applying import scheduled_program
from .preparing import Options, Prepared, check_list, prepare, trace_script
from .schedules import resolve_schedule


def emit(
    schedule: Any,
    payload: Any = None,
    target: str = "cpu",
    *,
    knobs: Mapping[str, Any] | None = None,
    examples: Sequence[Any] = (),
    flags: Sequence[str] = (),
    time_limit: float | None = None,
    plain: bool = False,
    portable: bool | None = None,
) -> str:
    """The transform script, for iree-compile's `--iree-preprocessing-transform-spec-filename`.

    Without a payload, the script serves any program with the tags that the schedule matches. `plain`
    gives the steps alone, in ops that upstream MLIR has, for `mlir-opt --transform-interpreter`.
    """
    if payload is not None:
        prepared = prepare(
            payload,
            schedule,
            target=target,
            knobs=knobs,
            examples=examples,
            flags=flags,
            time_limit=time_limit,
            portable=True if plain else portable,
        )
        return _plain(prepared.trace) if plain else _vetted(prepared)
    check_list("flags", flags)
    if schedule is None:
        raise UsageError("name a schedule to emit, or a payload for the default schedule")
    found = resolve_schedule(schedule, knobs)
    trace, script = trace_script(found, schedule, None, targets.resolve(target, flags))
    return _plain(trace) if plain else script


def _plain(trace: Trace | None) -> str:
    if trace is None:
        raise UsageError("only a schedule in Python has a plain script, and this one is a script already")
    return trace.upstream_script()


def apply(payload: Any, schedule: Any = None, *, plain: bool = False, **options: Unpack[Options]) -> str:
    """The linalg IR as iree-compile has it right after the schedule.

    `plain` leaves out what the target adds to the schedule's own steps: dispatches and default vectors. It
    also prints each map where it is used, and no weights.
    """
    prepared = prepare(payload, schedule, to_read=True, **options).readable(plain=plain)
    if plain:
        return scheduled_program(prepared).module.operation.get_asm(use_local_scope=True)
    return str(_applied(prepared))


def _applied(prepared: Prepared) -> Program:
    scheduled = scheduled_program(prepared)
    if check := getattr(prepared.job.target, "check", None):
        check(scheduled)
    return scheduled


def _vetted(prepared: Prepared) -> str:
    """The script, applied once if that can show more than tracing it did."""
    if not prepared.is_checked or hasattr(prepared.job.target, "check"):
        _applied(prepared)
    return prepared.job.script or ""


def attach(payload: Any, schedule: Any = None, **options: Unpack[Options]) -> str:
    """One file that holds the payload, as linalg, and its script. Give it to iree-compile as both."""
    prepared = prepare(payload, schedule, to_read=True, **options)
    with new_context(), ir.Location.unknown():
        program = ir.Module.parse(frontends.linalg_text(prepared.job.program))
        keeps_locations = has_tags(program)
        attach_to(program, ir.Module.parse(_vetted(prepared)))
        return program.operation.get_asm(enable_debug_info=keeps_locations)
