"""Checking a compiled module's values against the unscheduled program's."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import MismatchError
from ..program import Op
from ..targets.cpu import runtime
from ..targets.cpu.build import compile_module
from ..targets.cpu.flags import for_this_machine
from ..targets.cpu.isolated import call_isolated
from ..targets.job import Build
from ..targets.signature import Signature
from ..toolchain import ChildError, stage
from ..verification import Case, Difference, Reference
from .preparing import Prepared
from .reproducers import with_reproducer

Results = list[np.ndarray]
Runner = Callable[[Case], Results]


class WrongValuesError(MismatchError):
    """A mismatch, with the worst element."""

    difference: Difference
    reference: str

    def fields(self) -> dict[str, Any]:
        return {**verdict_fields(self.difference, self.reference), "error": str(self)}


def verdict_fields(difference: Difference, reference: str) -> dict[str, Any]:
    """JSON has no infinity, so an error that is not finite is null."""
    errors = {"max_abs_error": difference.error, "max_relative_error": difference.relative}
    return {
        "format_version": 1,
        "matches": difference.matches,
        "reference": reference,
        **{name: error if np.isfinite(error) else None for name, error in errors.items()},
        "allowed_abs_error": difference.allowed,
    }


def reference_for(prepared: Prepared, function: Op) -> Reference:
    """NumPy's evaluation; or stock IREE's, for an op that NumPy's does not know."""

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
        reference = reference_for(prepared, function)
        with stage("verifying"), _runner(prepared, build, Signature.of(function)) as runner:
            for case in reference.thorough() if inputs is None else [reference.given(inputs)]:
                check(prepared, build, reference, case, runner)


def check(
    prepared: Prepared, build: Build, reference: Reference, case: Case, runner: Runner
) -> tuple[Results, Difference]:
    """The module's results and their worst element, which is within tolerance or else raises."""
    observed = runner(case)
    difference = case.judge(observed, build.tolerance)
    if difference.matches:
        return observed, difference
    if other := reference.second_opinion(case):
        again = runner(other)
        if (second := other.judge(again, build.tolerance)).matches:
            return again, second
    reason = (
        f"{prepared.job.script_name} gives wrong values "
        f"for @{case.function.symbol} of {prepared.job.program.name}"
        f"\n  on {case.label}, {difference}"
        f"\n  reference: the unscheduled program, evaluated by {case.reference}"
    )
    error = WrongValuesError(
        with_reproducer(reason, prepared, case=case, observed=observed, tolerance=build.tolerance)
    )
    error.difference, error.reference = difference, case.reference
    raise error


@contextmanager
def _runner(prepared: Prepared, build: Build, signature: Signature) -> Iterator[Runner]:
    """Each case starts from the module's first state, and in a child unless the module calls into Python."""
    if build.modules:
        yield lambda case: runtime.load(build, signature, threads=1).results(*case.inputs)
        return

    def in_a_child(case: Case) -> Results:
        shapes = [each.shape for each in case.expected]
        try:
            return call_isolated(Path(module.name), signature, case.inputs, shapes, prepared.job.limits)
        except ChildError as failure:
            reason = f"{prepared.job.script_name} gives code that fails on {case.label}: {failure.reason}"
            failure.reason = with_reproducer(reason, prepared, failure=failure, case=case)
            raise

    with tempfile.NamedTemporaryFile(suffix=".vmfb") as module:
        module.write(build.binary)
        module.flush()
        yield in_a_child
