"""`compile`: from a payload and a schedule to a callable."""

import os
import time
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from typing import Any, Unpack

from .. import targets
from ..errors import UsageError
from ..frontends.weights import weights_file
from ..program import Op, Program
from ..targets.archive import Archive
from ..targets.cpu import runtime
from ..targets.cpu.flags import for_this_machine
from ..targets.job import Build
from ..targets.signature import Signature
from ..toolchain import stage, write_atomically
from . import checking, saved
from .applying import explaining
from .preparing import Options, Prepared, check_list, prepare
from .profiling import Profile, profile_kernel
from .recalling import request_for
from .unchecked import build_unchecked
from .workloads import is_only_lowered, left_to_iree, workloads


class Compiled:
    """A compiled program. Call it on NumPy arrays or tensors, which it reads in place."""

    def __init__(
        self,
        build: Build,
        signatures: Sequence[Signature],
        *,
        archive: Archive | None = None,
        script: str | None = None,
        seconds: float = 0,
        threads: int | None = None,
        driver: str | None = None,
    ) -> None:
        self.build = build
        self.script = script
        self.compile_seconds = seconds
        """The time to import, schedule and compile, without that of any check."""
        self._archive = archive or build.archive
        self._signatures = {each.name: each for each in signatures}
        self._entry = signatures[0].name
        self._threads, self._driver = threads, driver

    @property
    def binary(self) -> bytes:
        """The contents of the .vmfb."""
        return bytes(self._archive)

    @property
    def dispatches(self) -> int:
        return self.build.dispatches

    @property
    def was_cached(self) -> bool:
        return self.build.was_cached

    @cached_property
    def kernel(self) -> runtime.Kernel:
        """The function `main`, or else the first public one."""
        return self.function(self._entry)

    def function(self, name: str) -> runtime.Kernel:
        """Load any of the program's public functions."""
        if name not in self._signatures:
            raise UsageError(f"the program has no public function @{name}", choices=self._signatures)
        return runtime.load(self.build, self._signatures[name], threads=self._threads, driver=self._driver)

    def __call__(self, /, *arguments: Any, out: Any = None, **keywords: Any) -> Any:
        """One result, or a tuple of several: device arrays if any argument is one, else NumPy arrays.

        `out` is an array, or one for each result, to put them in. A PyTorch module's arguments have keywords.
        """
        if keywords:
            arguments = tuple(self.kernel.signature.in_order(arguments, keywords))
        return self.kernel.call(arguments, out)

    def to_device(self, array: Any) -> runtime.DeviceArray:
        """Copy an array to the device once, for any number of calls."""
        return self.kernel.to_device(array)

    def profile(self, *arguments: Any) -> Profile:
        """Time each group in repeated calls on these arguments."""
        return profile_kernel(self.build, self.kernel, arguments)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the file that `load_compiled` reads. For a CPU, stock IREE runs it too."""
        write_atomically(path, self._archive.memory)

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

    The calling thread does the work, with helpers up to `threads` in all, by default one thread a core;
    `driver` may name IREE's "local-sync" or "local-task" instead. A script that the builder did not check is
    verified, and `verify` turns that on or off for any schedule. With `out`, the module writes straight into
    the arrays that a call gives as `out`, which otherwise get a copy. `Options` has the other keywords.
    """
    runtime.choose_driver(threads, driver)
    start, archive = time.perf_counter(), None
    with stage(_activity(payload)):
        request = None if verify else request_for(payload, schedule, options, verify=verify, out=out)
        if recalled := request and request.recall():
            build, script = recalled
            signatures, seconds = saved.signatures_in(build.archive), time.perf_counter() - start
        else:
            prepared = prepare(payload, schedule, **options).with_job(out=out)
            build, script = build_job(prepared), prepared.job.script
            signatures, seconds = _signatures_of(prepared.job.program), time.perf_counter() - start
            if verify or (verify is None and not prepared.is_checked):
                verify_job(prepared, build)
            if request:
                request.remember(build, script)
            archive = saved.to_save(build, prepared)
    if note := build.archive.manifest.get("left_to_iree"):
        warnings.warn(note, stacklevel=2)
    return Compiled(
        build, signatures, archive=archive, script=script, seconds=seconds, threads=threads, driver=driver
    )


def load_compiled(
    path: str | os.PathLike[str],
    *,
    threads: int | None = None,
    driver: str | None = None,
    device: int | None = None,
    tt_python: str | os.PathLike[str] | None = None,
    weights: str | os.PathLike[str] | None = None,
) -> Compiled:
    """The callable that `save` or `tt-schedule compile` wrote. The file holds code, so you must trust it.

    `weights` is another place for the .safetensors file that it was compiled with.
    """
    runtime.choose_driver(threads, driver)
    archive = saved.read_archive(path)
    build = saved.restore(archive, {"device": device, "tt_python": tt_python})
    if build.unrunnable:
        raise UsageError(f"{path} cannot run here: {build.unrunnable}")
    signatures = saved.signatures_in(archive)
    if weights is not None:
        if not signatures[0].parameters:
            raise UsageError(f"{path} has all its weights inside it")
        signatures = [replace(each, weights=str(weights_file(weights))) for each in signatures]
    return Compiled(build, signatures, archive=archive, threads=threads, driver=driver)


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
        if prepared.trace and prepared.target_name == "cpu":
            groups = list(map(asdict, workloads(prepared.trace)))
            prepared = prepared.with_job(
                notes={"workloads": groups, "left_to_iree": left_to_iree(prepared.trace)},
                # That takes a quarter of the time, and it is in scheduling ops that IREE's passes go wrong.
                verifies_passes=not is_only_lowered(prepared.trace),
            )
        return targets.build(prepared.target_name, prepared.job)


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


def _signatures_of(program: Program) -> list[Signature]:
    """The entry's first."""
    return [Signature.of(each) for each in dict.fromkeys([program.entry, *program.public_functions])]


def _activity(payload: Any) -> str:
    if isinstance(payload, str | os.PathLike) and os.path.isfile(payload):
        return os.path.basename(payload)
    return getattr(payload, "__name__", "tt.compile")
