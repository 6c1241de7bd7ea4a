"""Checking a compiled module's values against the unscheduled program's."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np

from ..errors import MismatchError, ToolError
from ..program import Op
from ..targets.cpu import runtime
from ..targets.cpu.build import compile_module
from ..targets.cpu.flags import for_this_machine
from ..targets.job import Build
from ..targets.signature import Signature
from ..toolchain import ChildError, call_in_child, stage
from ..verification import Case, Difference, Reference
from .applying import explaining, hurried
from .preparing import Prepared
from .reproducers import with_reproducer

RUN_SECONDS = 15
_SLOWDOWN = 500
"""How many times slower than NumPy a module may be. Scalar loops are about 100 times slower than BLAS."""

Results = list[np.ndarray]
Runner = Callable[[Sequence[Case]], Sequence[Results]]


class WrongValuesError(MismatchError):
    """A mismatch, with the worst element."""

    difference: Difference
    reference: str

    def fields(self) -> dict[str, Any]:
        return {**verdict_fields(self.difference, self.reference), "error": str(self)}


def verdict_fields(difference: Difference | None, reference: str | None) -> dict[str, Any]:
    """JSON has no infinity, so an error that is not finite is null. With no reference, all of it is."""
    if difference is None:
        names = ("matches", "reference", "max_abs_error", "max_relative_error", "allowed_abs_error")
        return {"format_version": 1, **dict.fromkeys(names)}
    errors = {"max_abs_error": difference.error, "max_relative_error": difference.relative}
    return {
        "format_version": 1,
        "matches": difference.matches,
        "reference": reference,
        **{name: error if np.isfinite(error) else None for name, error in errors.items()},
        "allowed_abs_error": difference.allowed,
    }


def reference_for(prepared: Prepared, function: Op) -> Reference:
    """The original's results, or NumPy's evaluation; or stock IREE's, for an op that that does not know."""

    @cache
    def unscheduled() -> Build:
        job = replace(prepared.job, flags=for_this_machine(prepared.job.flags), iree_compile=None)
        return compile_module(job.program.source, job)

    return Reference(
        function, lambda inputs: runtime.load(unscheduled(), Signature.of(function)).results(*inputs)
    )


def verify(prepared: Prepared, build: Build, inputs: Sequence[Any] | None = None) -> None:
    """Check the entry on `inputs`, or else every public function on mixed, positive and negative values."""
    program = prepared.job.program
    for function in program.public_functions if inputs is None else [program.entry]:
        with stage("verifying"):
            reference, start = reference_for(prepared, function), time.perf_counter()
            cases = list(reference.thorough()) if inputs is None else [reference.given(inputs)]
            seconds = RUN_SECONDS + _SLOWDOWN * (time.perf_counter() - start)
            check(prepared, build, reference, cases, partial(_run_apart, prepared, build, seconds))


def check(
    prepared: Prepared, build: Build, reference: Reference, cases: Sequence[Case], runner: Runner
) -> tuple[Results, Difference, Case]:
    """Raise unless every case matches. Gives the last one's results, their worst element, and itself."""
    for case, observed in zip(cases, runner(cases), strict=True):
        difference, imported = case.judge(observed, build.tolerance), None
        if not difference.matches and (other := reference.second_opinion(case)):
            (again,) = runner([other])
            if (second := other.judge(again, build.tolerance)).matches:
                observed, difference = again, second
        if not difference.matches and case.is_original:
            imported = reference.as_imported(case)
            if not (exact := imported.judge(observed, build.tolerance)).matches:
                imported = None
            # The original rounds too, and may do so the other way.
            elif imported.judge(case.expected).matches or not reference.is_repeatable(case):
                case, difference = imported, exact
        if not difference.matches:
            raise _mismatch(prepared, build, case, observed, difference, is_imports=imported is not None)
    return observed, difference, case


def _mismatch(
    prepared: Prepared,
    build: Build,
    case: Case,
    observed: Results,
    difference: Difference,
    *,
    is_imports: bool,
) -> WrongValuesError:
    culprit = "the import" if is_imports else prepared.job.script_name
    source = case.reference if case.is_original else f"the unscheduled program, evaluated by {case.reference}"
    reason = (
        f"{culprit} gives wrong values for @{case.function.symbol} of {prepared.job.program.name}"
        f"\n  on {case.label}, {difference}"
        f"\n  reference: {source}"
    )
    if is_imports:
        reason += "\n  the module matches the import, which is wrong unless its source has changed"
    error = WrongValuesError(
        with_reproducer(reason, prepared, case=case, observed=observed, tolerance=build.tolerance)
    )
    error.difference, error.reference = difference, case.reference
    return error


def _run_apart(prepared: Prepared, build: Build, seconds: float, cases: Sequence[Case]) -> list[Results]:
    """Unchecked code may write out of bounds, so it runs in a child unless it calls back into Python."""
    signature, calls = Signature.of(cases[0].function), [case.inputs for case in cases]
    if build.load:
        return [runtime.load(build, signature, threads=1).results(*arguments) for arguments in calls]
    with explaining(prepared, "gives code that does not run", cases[0]):
        work = (runtime.run_on_used_memory, build.archive, signature, calls)
        try:
            return call_in_child(*work, what="the module", limits=hurried(prepared, seconds).job.limits)
        except ChildError:
            raise
        except ToolError as failure:  # a crash that the child survived
            reason = f"{prepared.job.script_name} gives code that does not run: {failure.reason}"
            raise ToolError(with_reproducer(reason, prepared, case=cases[0])) from None
