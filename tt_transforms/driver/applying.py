"""Applying a job's script, and what becomes of the compiler's failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from iree.compiler import ir

from ..errors import Error, Location, ScheduleError, UsageError
from ..frontends.walking import every_op
from ..program import Program
from ..program.contexts import new_context
from ..program.tags import read_line
from ..toolchain import ChildError, Outcome, stage
from ..verification import Case
from .preparing import Prepared
from .reproducers import with_reproducer

# A script that the builder did not check may run away, so it gets little more time than sound ones need.
APPLY_SECONDS = 10
_APPLY_SECONDS_AN_OP = 0.03
_BYTES_A_SECOND = 10 * 2**20
_GUARD_REASON = "tt.error"


def scheduled_program(prepared: Prepared) -> Program:
    """The program right after its script."""
    seconds = APPLY_SECONDS + _APPLY_SECONDS_AN_OP * len(prepared.job.program.ops)
    with stage("applying the schedule"), explaining(prepared, "cannot be applied"):
        return hurried(prepared, seconds).job.scheduled()


def hurried(prepared: Prepared, seconds: float) -> Prepared:
    """The job with a short time limit, plus time to read its weights, if its script is unchecked."""
    if prepared.is_checked or prepared.has_time_limit:
        return prepared
    job, source = prepared.job, prepared.job.program.source
    size = len(job.script or "") + (source.stat().st_size if isinstance(source, Path) else len(source))
    return prepared.with_job(limits=replace(job.limits, seconds=seconds + size // _BYTES_A_SECOND))


@contextmanager
def explaining(prepared: Prepared, verdict: str, case: Case | None = None) -> Iterator[None]:
    """Say whose fault a child's failure is, and leave a reproducer if the child gave no reason."""
    try:
        yield
    except ChildError as failure:
        raise _explained(failure, prepared, verdict, case) from None


def _explained(failure: ChildError, prepared: Prepared, verdict: str, case: Case | None) -> Error:
    if failure.outcome is Outcome.REFUSED and not any(each.at for each in failure.diagnostics):
        complaints = [line for line in failure.stderr.splitlines() if line.startswith(f"{_tool(failure)}: ")]
        if complaints and prepared.job.flags:
            # The rest, after an unknown flag, is advice on how to call the tool directly.
            return UsageError(" ".join(complaints).partition("  Try: ")[0])
    reason = f"{prepared.job.script_name} {verdict}: {failure.reason}"
    if failure.outcome is Outcome.REFUSED:
        guard = _failed_guard(prepared, failure.at)
        return ScheduleError(
            f"{prepared.job.script_name} does not fit: {guard}" if guard else reason, at=failure.at
        )
    if failure.outcome is Outcome.OUT_OF_TIME:
        reason += (
            "\n  If the work is really that long, raise the limit with --time-limit (time_limit= in Python)."
        )
    failure.reason = with_reproducer(reason, prepared, failure=failure, case=case)
    return failure


def _failed_guard(prepared: Prepared, at: Location | None) -> str | None:
    """The reason that the builder wrote on the script's op at that line, if it is one of its guards."""
    if at is None or prepared.job.script is None:
        return None
    script = ir.Module.parse(prepared.job.script, new_context())
    for op in every_op(script.operation):
        place = read_line(op.location) if _GUARD_REASON in op.attributes else None
        if place and place.line == at.line and at.file in (place.file, prepared.job.script_name):
            return op.attributes[_GUARD_REASON].value
    return None


def _tool(failure: ChildError) -> str:
    return Path(failure.command[0]).name
