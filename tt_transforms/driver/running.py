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
from ..targets.job import Build
from ..targets.signature import Signature
from ..targets.tensix.devices import DEVICES
from ..toolchain import stage
from ..verification import Case, Difference, seeded_inputs
from . import checking, saved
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
    cached: bool = False

    def __str__(self) -> str:
        timing = "" if self.median_ms is None else f"{self.median_ms:.4g} ms (median of {self.runs}), "
        count = f"{self.dispatches} dispatch{'es' * (self.dispatches != 1)}, " * bool(
            self.dispatches or timing
        )
        return f"{timing}{count}compile time {self.compile_seconds:.2f} s{' (cached)' * self.cached}"


@dataclass(frozen=True)
class RunReport:
    """What `run` found. It exists only if the values matched."""

    payload: str
    schedule: str
    target: str
    ran_on: str
    driver: str
    inputs: str
    reference: str | None
    difference: Difference | None
    """None for a saved module, which has no program to be checked against."""
    scheduled: Measurement
    stock: Measurement | None
    """The unscheduled program under stock IREE, where times can be compared."""
    outputs: list[np.ndarray] = field(repr=False)
    details: Mapping[str, Any] = field(default_factory=dict)
    """What the target adds."""
    notes: tuple[str, ...] = ()
    profile: Profile | None = None
    is_original: bool = False
    """Whether the reference is what the user wrote, run by its own framework."""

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
        off, source = self.difference, f"the unscheduled program as {self.reference} evaluates it"
        verdict = f"match {f'those of {self.reference}' if self.is_original else source}"
        rows = {
            "program": f"{self.payload}, scheduled by {self.schedule}" if off else self.payload,
            "ran on": self.ran_on + (f", with the driver {self.driver}" if self.scheduled.runs else ""),
            "values": f"{verdict if off else 'not checked, as it is compiled already'}, on {self.inputs}",
            "largest error": off and f"{off.error:.2g} ({off.relative:.2g} of the largest value)",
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
    results. Times are medians of warm, synchronized calls. A saved module is run and timed, but not checked.
    """
    driver = runtime.choose_driver(threads, driver)
    check_list("inputs", () if inputs is None else inputs)
    check_list("outputs", outputs)
    check_count("seed", seed)
    call = _Call(inputs, outputs, function, seed, threads, driver, profile)
    if callable(payload) and inputs is not None:
        options.setdefault("examples", inputs)
    elif inputs is not None and options.get("target") in DEVICES:  # kernels need static shapes
        options.setdefault("examples", examples_of(inputs))
    report = (_run_saved if saved.is_saved(payload) else _run_program)(payload, schedule, call, options)
    for path, result in zip(outputs, report.outputs):
        save_array(path, result)
    return report


@dataclass(frozen=True)
class _Call:
    inputs: Sequence[Any] | None
    outputs: Sequence[Any]
    function: str | None
    seed: int
    threads: int | None
    driver: str
    profile: bool

    def load(self, build: Build, signature: Signature) -> runtime.Kernel:
        return runtime.load(build, signature, threads=self.threads, driver=self.driver)

    def given(self, signature: Signature) -> list[np.ndarray] | None:
        """The user's arguments, checked before the long work starts."""
        if len(self.outputs) > len(signature.outputs):
            raise UsageError(
                f"{len(self.outputs)} outputs were named, but {signature} has {len(signature.outputs)}"
            )
        if self.inputs is None:
            return None
        types = dict(enumerate(signature.inputs))
        return signature.accept(
            [
                load_array(each, types.get(number)) if isinstance(each, str | os.PathLike) else each
                for number, each in enumerate(self.inputs)
            ]
        )


def _run_program(payload: Any, schedule: Any, call: _Call, options: Options) -> RunReport:
    start = time.perf_counter()
    prepared = prepare(payload, schedule, **options).with_job(to_run=True)
    entry = public_function(prepared.job.program, call.function)
    signature = Signature.of(entry)
    given = call.given(signature)
    build = build_job(prepared)
    scheduled = Measurement(time.perf_counter() - start, build.dispatches, cached=build.was_cached)
    kernel = call.load(build, signature)
    if not prepared.is_checked:
        verify_job(prepared, build)

    def runner(cases: Sequence[Case]) -> list[list[np.ndarray]]:
        """Each case meets the module's first state."""
        return [
            (call.load(build, signature) if signature.has_state else kernel).results(*each.inputs)
            for each in cases
        ]

    reference = checking.reference_for(prepared, entry)
    case = reference.typical(call.seed) if given is None else reference.given(given)
    with stage("running"):
        results, difference, judged = checking.check(prepared, build, reference, [case], runner)
    details, notes, stock = build.report(), list(build.summary()), None
    for note in (build.archive.manifest.get("left_to_iree"), reference.why_not_original):
        notes += [f"note: {note}"] if note else []
    if case.finite_share < 1:
        notes.append(
            f"note: only {case.finite_share:.0%} of a result is finite on these inputs, so less was checked"
        )
    if build.timed:
        scheduled = _timed(scheduled, kernel, case.inputs)
        try:
            stock = _stock(prepared, signature, case.inputs, call)
        except ToolError as failure:
            notes.append(
                f"note: stock IREE fails on the unscheduled program: {failure.reason.splitlines()[0]}"
            )
    return RunReport(
        payload=prepared.job.program.name,
        schedule=prepared.schedule.name,
        target=prepared.target_name,
        ran_on=build.runs_on,
        driver=call.driver,
        inputs=case.label if given is not None else f"seeded {case.label}",
        reference=judged.reference,
        difference=difference,
        scheduled=scheduled,
        stock=stock,
        outputs=results,
        details=details,
        notes=tuple(notes),
        profile=profile_kernel(build, kernel, case.inputs) if call.profile else None,
        is_original=judged.is_original,
    )


def _run_saved(path: Any, schedule: Any, call: _Call, options: Options) -> RunReport:
    if schedule is not None or options.get("knobs") or options.get("shapes") or options.get("flags"):
        raise UsageError(f"{path} is compiled already, so it takes no schedule, knobs, shapes or flags")
    archive = saved.read_archive(path)
    if options.get("target", "cpu") not in ("cpu", target := saved.target_of(archive)):
        raise UsageError(f"{path} was compiled for {target}, and not for {options['target']}")
    signatures = {each.name: each for each in saved.signatures_in(archive)}
    name = next(iter(signatures)) if call.function is None else call.function.removeprefix("@")
    if name not in signatures:
        raise UsageError(f"{path} has no public function @{name}", choices=signatures)
    given = call.given(signatures[name])
    inputs = seeded_inputs(signatures[name], call.seed) if given is None else given
    build = saved.restore(archive, {"device": options.get("device"), "tt_python": options.get("tt_python")})
    kernel, measurement = call.load(build, signatures[name]), Measurement(0, build.dispatches)
    with stage("running"):
        results = kernel.results(*inputs)
    return RunReport(
        payload=os.fsdecode(path),
        schedule="the one that it was compiled with",
        target=target,
        ran_on=build.runs_on,
        driver=call.driver,
        inputs="seeded mixed inputs" if given is None else "the given inputs",
        reference=None,
        difference=None,
        details=build.report(),
        notes=tuple(build.summary()),
        scheduled=_timed(measurement, kernel, inputs) if build.timed else measurement,
        stock=None,
        outputs=results,
        profile=profile_kernel(build, kernel, inputs) if call.profile else None,
    )


def seeded_profile(prepared: Prepared) -> Profile:
    """On random inputs and default threads, with no check of the values."""
    build, entry = build_job(prepared), prepared.job.program.entry
    return profile_kernel(build, runtime.load(build, Signature.of(entry)), seeded_inputs(entry))


def _stock(
    prepared: Prepared, signature: Signature, inputs: Sequence[np.ndarray], call: _Call
) -> Measurement:
    job = replace(prepared.job, flags=(f"{MULTI_USE_FUSION}=true", *prepared.job.flags))
    with stage("compiling the unscheduled program"):
        start = time.perf_counter()
        build = compile_module(job.program.source, job)
        measurement = Measurement(time.perf_counter() - start, build.dispatches, cached=build.was_cached)
    return _timed(measurement, call.load(build, signature), inputs)


def _timed(measurement: Measurement, kernel: runtime.Kernel, inputs: Sequence[np.ndarray]) -> Measurement:
    arguments = [kernel.to_device(each) for each in inputs]
    seconds: list[float] = []
    with stage("timing"):
        kernel(*arguments)
        enough = time.perf_counter() + _ENOUGH_SECONDS
        while len(seconds) < FEWEST_RUNS or (len(seconds) < _MOST_RUNS and time.perf_counter() < enough):
            start = time.perf_counter()
            kernel(*arguments)
            seconds.append(time.perf_counter() - start)
    return replace(measurement, median_ms=statistics.median(seconds) * 1e3, runs=len(seconds))
