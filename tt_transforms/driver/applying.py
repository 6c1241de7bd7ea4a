"""Applying a job's script, and what becomes of the compiler's failures."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from ..errors import Error, ScheduleError, UsageError
from ..program import Program
from ..toolchain import ChildError, Outcome, stage
from ..verification import Case
from .preparing import Prepared
from .reproducers import with_reproducer

# A script that the builder did not check may run away, so it gets little more time than sound ones need.
APPLY_SECONDS = 10
_APPLY_SECONDS_AN_OP = 0.03
_BYTES_A_SECOND = 10 * 2**20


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
            return UsageError(" ".join(complaints))
    reason = f"{prepared.job.script_name} {verdict}: {failure.reason}"
    if failure.outcome is Outcome.REFUSED:
        # A guard in one of the builder's scripts sits at the Python line that needed it.
        python = (each.at for each in failure.diagnostics if each.at and each.at.file.endswith(".py"))
        return ScheduleError(reason, at=next(python, failure.at))
    if failure.outcome is Outcome.OUT_OF_TIME:
        reason += (
            "\n  If the work is really that long, raise the limit with --time-limit (time_limit= in Python)."
        )
    failure.reason = with_reproducer(reason, prepared, failure=failure, case=case)
    return failure


def _tool(failure: ChildError) -> str:
    return Path(failure.command[0]).name
