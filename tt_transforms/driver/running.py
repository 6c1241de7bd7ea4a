"""`run`: compile, check the values, and time the result beside the unscheduled program."""

import os
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Unpack

import numpy as np

from ..errors import ToolError, UsageError
from ..targets.cpu import runtime
from ..targets.cpu.build import compile_module
from ..targets.cpu.flags import MULTI_USE_FUSION
from ..targets.signature import Signature
from ..targets.tensix.devices import DEVICES
from ..toolchain import stage
from ..verification import Case, Difference
from . import checking
from .arrays import examples_of, load_array, save_array
from .compiling import build_job, public_function, verify_job
from .preparing import Options, Prepared, check_count, check_list, prepare
from .profiling import Profile, profile_kernel

FEWEST_RUNS = 20
_MOST_RUNS = 1000
_ENOUGH_SECONDS = 0.2


@dataclass(frozen=True)
class Measurement:
    """One module's figures. A simulator has no time."""

    compile_seconds: float
    dispatches: int
    median_ms: float | None = None
    runs: int = 0

    def __str__(self) -> str:
        timing = "" if self.median_ms is None else f"{self.median_ms:.4g} ms (median of {self.runs}), "
        count = f"{self.dispatches} dispatch{'es' * (self.dispatches != 1)}"
        return f"{timing}{count}, compile time {self.compile_seconds:.2f} s"


@dataclass(frozen=True)
class RunReport:
    """What `run` found. It exists only if the values matched."""

    payload: str
    schedule: str
    target: str
    ran_on: str
    driver: str
    inputs: str
    reference: str
    difference: Difference
    scheduled: Measurement
    stock: Measurement | None
    """The unscheduled program under stock IREE, where times can be compared."""
    outputs: list[np.ndarray] = field(repr=False)
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the target adds."""
    notes: tuple[str, ...] = ()
    profile: Profile | None = None

    @property
    def speedup(self) -> float | None:
        if self.stock and self.stock.median_ms and self.scheduled.median_ms:
            return self.stock.median_ms / self.scheduled.median_ms
        return None

    def fields(self) -> dict[str, Any]:
        """The report as `tt-schedule run --json` prints it."""
        names = ("payload", "schedule", "target", "ran_on", "driver", "inputs", "speedup", "notes")
        return {
            **checking.verdict_fields(self.difference, self.reference),
            **{name: getattr(self, name) for name in names},
            **vars(self.scheduled),
            **{f"stock_{name}": getattr(self.stock, name, None) for name in vars(self.scheduled)},
            **self.details,
            **({"profile": self.profile.fields()} if self.profile else {}),
        }

    def __str__(self) -> str:
        error = f"{self.difference.error:.2g} ({self.difference.relative:.2g} of the largest value)"
        rows = {
            "program": f"{self.payload}, scheduled by {self.schedule}",
            "ran on": self.ran_on + (f", with {self.driver}" if self.scheduled.runs else ""),
            "values": f"match the unscheduled program as {self.reference} evaluates it, on {self.inputs}",
            "largest error": error,
            "scheduled": self.scheduled,
            "stock IREE": self.stock,
            "speed-up": self.speedup and f"{self.speedup:.2f}x",
        }
        lines = [*(f"{label:<15}{text}" for label, text in rows.items() if text), *self.notes]
        return "\n".join([*lines, "", str(self.profile)] if self.profile else lines)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))


def run(
    payload: Any,
    schedule: Any = None,
    *,
    inputs: Sequence[Any] | None = None,
    outputs: Sequence[str | os.PathLike[str]] = (),
    function: str | None = None,
    seed: int = 0,
    threads: int | None = None,
    driver: str | None = None,
    profile: bool = False,
    **options: Unpack[Options],
) -> RunReport:
    """Compile, check and time a program. A mismatch raises `MismatchError`.

    `inputs` are arrays or .npy files, by default seeded random values. `outputs` are .npy files for the
    results. Times are medians of warm, synchronized calls on data that is already on the device.
    """
    driver = runtime.choose_driver(threads, driver)
    check_list("inputs", () if inputs is None else inputs)
    check_list("outputs", outputs)
    check_count("seed", seed)
    if callable(payload) and inputs is not None:
        options.setdefault("examples", inputs)
    elif inputs is not None and options.get("target") in DEVICES:  # kernels need static shapes
        options.setdefault("examples", examples_of(inputs))
    start = time.perf_counter()
    prepared = prepare(payload, schedule, **options).with_job(to_run=True)
    entry = public_function(prepared.job.program, function)
    signature = Signature.of(entry)
    given = _given(signature, inputs, outputs)
    build = build_job(prepared)
    scheduled = Measurement(time.perf_counter() - start, build.dispatches)
    kernel = runtime.load(build, signature, threads=threads, driver=driver)
    if not prepared.is_checked:
        verify_job(prepared, build)

    reference = checking.reference_for(prepared, entry)
    case = reference.typical(seed) if given is None else reference.given(given)
    with stage("running"):
        results, difference = checking.check(
            prepared, build, reference, [case], lambda cases: [kernel.results(*each.inputs) for each in cases]
        )
    details, notes, stock = build.report(), list(build.summary()), None
    if case.finite_share < 1:
        notes.append(
            f"note: only {case.finite_share:.0%} of a result is finite on these inputs, so less was checked"
        )
    if build.timed:
        scheduled = _timed(scheduled, kernel, case)
        try:
            stock = _stock(prepared, signature, case, threads, driver)
        except ToolError as failure:
            notes.append(
                f"note: stock IREE fails on the unscheduled program: {failure.reason.splitlines()[0]}"
            )
    for path, result in zip(outputs, results):
        save_array(path, result)
    return RunReport(
        payload=prepared.job.program.name,
        schedule=prepared.schedule.name,
        target=prepared.target_name,
        ran_on=build.runs_on,
        driver=driver,
        inputs=case.label if given is not None else f"seeded {case.label}",
        reference=case.reference,
        difference=difference,
        scheduled=scheduled,
        stock=stock,
        outputs=results,
        details=details,
        notes=tuple(notes),
        profile=profile_kernel(kernel, case.inputs, 1 if driver == "local-sync" else threads)
        if profile
        else None,
    )


def _given(
    signature: Signature, inputs: Sequence[Any] | None, outputs: Sequence[Any]
) -> list[np.ndarray] | None:
    """The user's arguments, checked before the long work starts."""
    if len(outputs) > len(signature.outputs):
        raise UsageError(f"{len(outputs)} outputs were named, but {signature} has {len(signature.outputs)}")
    if inputs is None:
        return None
    types = dict(enumerate(signature.inputs))
    return signature.accept(
        [
            load_array(each, types.get(number)) if isinstance(each, str | os.PathLike) else each
            for number, each in enumerate(inputs)
        ]
    )


def _stock(
    prepared: Prepared, signature: Signature, case: Case, threads: int | None, driver: str
) -> Measurement:
    job = replace(prepared.job, flags=(f"{MULTI_USE_FUSION}=true", *prepared.job.flags))
    with stage("compiling the unscheduled program"):
        start = time.perf_counter()
        build = compile_module(job.program.source, job)
        measurement = Measurement(time.perf_counter() - start, build.dispatches)
    return _timed(measurement, runtime.load(build, signature, threads=threads, driver=driver), case)


def _timed(measurement: Measurement, kernel: runtime.Kernel, case: Case) -> Measurement:
    arguments = [kernel.to_device(each) for each in case.inputs]
    seconds: list[float] = []
    with stage("timing"):
        kernel(*arguments)
        enough = time.perf_counter() + _ENOUGH_SECONDS
        while len(seconds) < FEWEST_RUNS or (len(seconds) < _MOST_RUNS and time.perf_counter() < enough):
            start = time.perf_counter()
            kernel(*arguments)
            seconds.append(time.perf_counter() - start)
    return replace(measurement, median_ms=statistics.median(seconds) * 1e3, runs=len(seconds))
