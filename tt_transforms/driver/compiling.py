"""`compile`: from a payload and a schedule to a callable."""

import os
import time
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any, Unpack

from .. import targets
from ..errors import UsageError
from ..program import Op, Program
from ..targets.cpu import runtime
from ..targets.cpu.flags import for_this_machine
from ..targets.job import Build
from ..targets.signature import Signature
from ..toolchain import stage, write_atomically
from . import checking
from .applying import explaining
from .preparing import Options, Prepared, check_list, prepare
from .profiling import Profile, profile_kernel
from .unchecked import build_unchecked
from .workloads import workloads


class Compiled:
    """A compiled program. Call it on NumPy arrays, or on `to_device` arrays to keep data on the device."""

    def __init__(
        self, prepared: Prepared, build: Build, seconds: float, threads: int | None, driver: str | None
    ) -> None:
        self.build = build
        self.script = prepared.job.script
        self.compile_seconds = seconds
        """The time to import, schedule and compile, without that of any check."""
        self._signatures = {each.symbol: Signature.of(each) for each in prepared.job.program.public_functions}
        self._entry = prepared.job.program.entry.symbol
        self._threads, self._driver = threads, driver

    @property
    def binary(self) -> bytes:
        """The contents of the .vmfb."""
        return self.build.binary

    @property
    def dispatches(self) -> int:
        return self.build.dispatches

    @cached_property
    def kernel(self) -> runtime.Kernel:
        """The function `main`, or else the first public one."""
        return self.function(self._entry)

    def function(self, name: str) -> runtime.Kernel:
        """Load any of the program's public functions."""
        if name not in self._signatures:
            raise UsageError(f"the program has no public function @{name}", choices=self._signatures)
        return runtime.load(self.build, self._signatures[name], threads=self._threads, driver=self._driver)

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        """One result, or a tuple of several: device arrays if any argument is one, else NumPy arrays.

        `out` is an array, or one for each result, to put them in.
        """
        return self.kernel.call(arguments, out)

    def to_device(self, array: Any) -> runtime.DeviceArray:
        """Copy an array to the device once, for any number of calls."""
        return self.kernel.to_device(array)

    def profile(self, *arguments: Any) -> Profile:
        """Time each group in repeated calls on these arguments."""
        return profile_kernel(self.kernel, arguments, 1 if self._driver == "local-sync" else self._threads)

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(path, self.binary)

    def __repr__(self) -> str:
        count = f"{self.dispatches} dispatch{'es' * (self.dispatches != 1)}"
        return f"<Compiled {self._signatures[self._entry]}: {count}, for {self.build.runs_on}>"


def compile(
    payload: Any,
    schedule: Any = None,
    *,
    threads: int | None = None,
    driver: str | None = None,
    verify: bool | None = None,
    out: bool = False,
    **options: Unpack[Options],
) -> Compiled:
    """Compile a payload under a schedule: by default the attached one, or else `auto`.

    `threads=1` runs on the calling thread, and the default is a worker for each core; `driver` may name
    IREE's "local-sync" or "local-task". A script that the builder did not check is verified against NumPy,
    and `verify` turns that on or off for any schedule. See `Options` for the other keywords.
    """
    runtime.choose_driver(threads, driver)
    start = time.perf_counter()
    prepared = prepare(payload, schedule, **options).with_job(out=out)
    build = build_job(prepared)
    seconds = time.perf_counter() - start
    if verify or (verify is None and not prepared.is_checked):
        verify_job(prepared, build)
    return Compiled(prepared, build, seconds, threads, driver)


def verify(
    payload: Any, schedule: Any = None, *, inputs: Sequence[Any] | None = None, **options: Unpack[Options]
) -> None:
    """Raise `MismatchError` unless the schedule preserves values: on `inputs`, or else on random ones."""
    check_list("inputs", () if inputs is None else inputs)
    if callable(payload) and inputs is not None:
        options.setdefault("examples", inputs)
    prepared = prepare(payload, schedule, **options).with_job(to_run=True)
    verify_job(prepared, build_job(prepared), inputs)


def build_job(prepared: Prepared) -> Build:
    if not prepared.is_checked:
        return build_unchecked(prepared)
    with stage("compiling"), explaining(prepared, "cannot be compiled"):
        notes = {"workloads": list(map(asdict, workloads(prepared.trace)))}
        return targets.build(prepared.target_name, prepared.with_job(notes=notes).job)


def verify_job(prepared: Prepared, build: Build, inputs: Sequence[Any] | None = None) -> None:
    """Check the module itself or, if it is for another machine, the same script compiled for this one."""
    flags = for_this_machine(prepared.job.flags)
    if build.unrunnable or flags != prepared.job.flags:
        prepared = prepared.with_job(flags=flags, iree_compile=None, to_run=True)
        build = build_job(prepared)
    checking.verify(prepared, build, inputs)


def public_function(program: Program, name: str | None) -> Op:
    functions = {function.symbol: function for function in program.public_functions}
    if name is not None and name.removeprefix("@") not in functions:
        raise UsageError(f"{program.name} has no public function @{name}", choices=functions)
    return program.entry if name is None else functions[name.removeprefix("@")]
