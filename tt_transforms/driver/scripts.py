"""A schedule as text: its script, the IR that it gives, and a file that holds both script and payload."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from iree.compiler import ir
from iree.compiler.dialects.transform import structured

from .. import frontends, targets
from ..errors import UsageError
from ..frontends.locations import has_tags
from ..frontends.walking import every_op
from ..program import Program
from .applying import scheduled_program
from .preparing import Options, Prepared, check_list, prepare, trace_script
from .schedules import ENTRY, resolve_schedule

_PAYLOAD_MARK = "tt.payload"
_FORMAT_VERSION = 1


def emit(
    schedule: Any,
    payload: Any = None,
    target: str = "cpu",
    *,
    knobs: Mapping[str, Any] | None = None,
    examples: Sequence[Any] = (),
    flags: Sequence[str] = (),
    time_limit: float | None = None,
) -> str:
    """The transform script, for iree-compile's `--iree-preprocessing-transform-spec-filename`.

    Without a payload, the script serves any program with the tags that the schedule matches.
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
        )
        return _vetted(prepared)
    check_list("flags", flags)
    if schedule is None:
        raise UsageError("name a schedule to emit, or a payload for the default schedule")
    return trace_script(resolve_schedule(schedule, knobs), schedule, None, targets.resolve(target, flags))[1]


def apply(payload: Any, schedule: Any = None, *, plain: bool = False, **options: Unpack[Options]) -> str:
    """The linalg IR as iree-compile has it right after the schedule.

    `plain` leaves out what the target adds to the schedule's own steps: dispatches and default vectors. It
    also prints each map where it is used, and no weights.
    """
    prepared = prepare(payload, schedule, **options).readable(plain=plain)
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
    """One module that holds the payload, as linalg, and its script."""
    prepared = prepare(payload, schedule, **options)
    with ir.Context(), ir.Location.unknown():
        program = ir.Module.parse(frontends.linalg_text(prepared.job.program))
        script = ir.Module.parse(_vetted(prepared))
        version = {_PAYLOAD_MARK: ir.IntegerAttr.get(ir.IntegerType.get_signless(64), _FORMAT_VERSION)}
        program.operation.attributes[_PAYLOAD_MARK] = version[_PAYLOAD_MARK]
        _start_from_payload(script, version)
        both = ir.Module.create()
        for part in (program, script):
            part.operation.clone(ir.InsertionPoint(both.body))
        return both.operation.get_asm(enable_debug_info=has_tags(program))


def _start_from_payload(script: ir.Module, mark: Mapping[str, ir.Attribute]) -> None:
    """In one file, the interpreter's root holds the script too, which must not rewrite itself."""
    entry = next(
        op
        for op in every_op(script.operation)
        if op.name == "transform.named_sequence" and op.attributes["sym_name"].value == ENTRY
    )
    body = entry.regions[0].blocks[0]
    root = body.arguments[0]
    with ir.InsertionPoint.at_block_begin(body):
        match = structured.MatchOp(root.type, root, op_attrs=ir.DictAttr.get(dict(mark)))
    root.replace_all_uses_except(match.result, match.operation)
    entry.attributes["arg_attrs"] = ir.ArrayAttr.get(
        [ir.DictAttr.get({"transform.readonly": ir.UnitAttr.get()})] * len(body.arguments)
    )
