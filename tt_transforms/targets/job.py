"""What a target is asked to compile, and what it hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from iree.compiler import ir

from .. import toolchain
from ..errors import ScheduleError
from ..program import Program
from ..program.contexts import new_context
from .archive import Archive

# IREE would otherwise narrow f64, and with it the function's signature.
KEEP_SIGNATURES = ("--iree-input-demote-f64-to-f32=false",)


@dataclass(frozen=True)
class Job:
    """A program, the script that schedules it, and the user's options."""

    program: Program
    script: str | None
    target: Any = None
    flags: tuple[str, ...] = ()
    """The user's own flags for iree-compile."""
    device: int | None = None
    tt_python: Path | None = None
    iree_compile: Path | None = None
    limits: toolchain.Limits = field(default_factory=toolchain.Limits)
    script_name: str = "<script>"
    to_run: bool = False
    """True if the caller wants values now. A target with no runtime here may then build a stand-in."""
    cache: bool = True
    """Whether the compile cache may be used."""
    out: bool = False
    """Whether the entry should write its results straight into arrays that the caller gives."""
    notes: Mapping[str, Any] = field(default_factory=dict)
    """What else the module's manifest should hold."""
    verifies_passes: bool = True
    """Whether IREE verifies the IR after every pass, or only as it goes in and comes out."""

    def scheduled(self) -> Program:
        """The program as iree-compile has it right after the script, with its locations."""
        bytecode = toolchain.iree_compile(
            self.program.source,
            [*KEEP_SIGNATURES, *self._input_flags(), "--compile-to=preprocessing", "--emit-mlir-bytecode"],
            script=self.script,
            name=self.program.name,
            script_name=self.script_name,
            limits=self.limits,
        )
        try:
            return Program(ir.Module.parse(bytecode, new_context()), bytecode, self.program.name)
        except ir.MLIRError as invalid:
            reason = invalid.error_diagnostics[0].message
            raise ScheduleError(f"{self.script_name} leaves IR that is not valid: {reason}") from None

    def _input_flags(self) -> list[str]:
        return [flag for flag in self.flags if flag.startswith("--iree-input-")]


@dataclass(frozen=True)
class Build:
    """A compiled module, and what it takes to run it."""

    archive: Archive = field(repr=False)
    dispatches: int
    """How many dispatches IREE made."""
    load: Callable[[Any, int | None, str | None], Any] | None = None
    """Loads a function, given its signature, threads and driver, if the binary alone is not the program."""
    runs_on: str = "this CPU"
    timed: bool = True
    """False on a simulator, where the time of a call means nothing."""
    tolerance: float | None = None
    """The error allowed, over the largest value, if the target is less exact than the element type."""
    report: Callable[[], Mapping[str, Any]] = dict
    """More fields for the report of `run`, about the latest call."""
    summary: Callable[[], Sequence[str]] = tuple
    """The same, as lines to print."""
    unrunnable: str | None = None
    """Why the binary cannot run on this machine, if so."""
    cache_key: str | None = None
    """Where the compile cache has the archive."""
    was_cached: bool = False

    @property
    def binary(self) -> bytes:
        return bytes(self.archive)
