"""A payload, a schedule and the user's options, as a job for a target."""

import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any, TypedDict, Unpack

from .. import targets
from ..errors import ScheduleError, UsageError
from ..frontends.specialisation import specialise
from ..program import Program
from ..scheduling import Lowering, Schedule, Target, Trace
from ..targets.cpu.flags import flag_value
from ..targets.job import Job
from ..toolchain import SCRIPT_FLAG, Limits, stage
from .mistakes import tracing
from .schedules import RawScript, resolve_schedule
from .shapes import load_payload

_LONGEST_TIME_LIMIT = 10**6


class Options(TypedDict, total=False):
    """The keywords that `apply`, `attach`, `compile` and `run` share."""

    target: str
    """"cpu" (the default), "n150", "n300", "p100", "p150" or "tt-hal"."""
    knobs: Mapping[str, Any] | None
    """Values for the schedule's keyword arguments."""
    examples: Sequence[Any]
    """Example arguments, if the payload is a JAX function or a torch module."""
    shapes: Sequence[Sequence[int]] | None
    """The shape of each argument, to fix the sizes that the payload leaves open."""
    flags: Sequence[str]
    """More flags for iree-compile."""
    iree_compile: str | os.PathLike[str] | None
    """Another build of iree-compile."""
    device: int | None
    """The Tenstorrent card to run on, in place of the simulator."""
    tt_python: str | os.PathLike[str] | None
    """A Python that has the real TT-Lang."""
    time_limit: float | None
    """The seconds that each child process may take."""
    cache: bool
    """False to neither read nor write the compile cache."""
    portable: bool | None
    """True for stock transform ops only, and False for generated CPU kernels wherever they can be made.

    The default is False, but `apply`, `attach` and lit tests keep stock ops wherever those will do.
    """


@dataclass(frozen=True)
class Prepared:
    job: Job
    target_name: str
    schedule: Schedule | RawScript
    trace: Trace | None
    """None for a raw script."""
    has_time_limit: bool = False
    """Whether the job's time limit is the user's own."""

    @property
    def is_checked(self) -> bool:
        """Whether the builder checked every step of the script."""
        return self.trace is not None and self.trace.checked

    def readable(self, *, plain: bool = False) -> "Prepared":
        """With dispatches left in their functions; if `plain`, with no step that the target adds."""
        if self.trace is None:
            return self
        return self.with_job(script=self.trace.script(finish=not plain, seal=False))

    def with_job(self, **changes: Any) -> "Prepared":
        return replace(self, job=replace(self.job, **changes))


def prepare(
    payload: Any, schedule: Any = None, *, to_read: bool = False, **options: Unpack[Options]
) -> Prepared:
    """Import the payload and trace the schedule. Nothing is applied or compiled yet.

    `to_read` says that the scheduled IR is for people to read, which makes stock ops the default.
    """
    _check(options)
    name, flags = options.get("target", "cpu"), tuple(options.get("flags", ()))
    target = targets.resolve(name, flags)
    # A mistake in a named schedule should not wait for a large model to load.
    found = None if schedule is None else resolve_schedule(schedule, options.get("knobs"))
    program = load_payload(payload, options.get("examples", ()), options.get("shapes"))
    if target.kind == "tensix":
        program = specialise(program, options.get("examples", ()))
    found = found or resolve_schedule(None, options.get("knobs"), program)
    trace, script = trace_script(found, schedule, program, target, options.get("portable"), to_read)
    seconds, tt_python, compiler = (options.get(key) for key in ("time_limit", "tt_python", "iree_compile"))
    job = Job(
        program,
        script,
        target,
        flags,
        device=options.get("device"),
        tt_python=Path(tt_python) if isinstance(tt_python, str | os.PathLike) else None,
        iree_compile=Path(compiler) if isinstance(compiler, str | os.PathLike) else None,
        limits=Limits(seconds) if isinstance(seconds, int | float) else Limits(),
        cache=options.get("cache", True),
        script_name=found.name if isinstance(found, RawScript) else f"the script of {found.name}",
    )
    return Prepared(job, name, found, trace, has_time_limit=seconds is not None)


def trace_script(
    schedule: Schedule | RawScript,
    spec: Any,
    program: Program | None,
    target: Target,
    portable: bool | None = None,
    to_read: bool = False,
) -> tuple[Trace | None, str]:
    """The script of a schedule, which the user named as `spec`, and its trace if it has one."""
    if isinstance(schedule, RawScript):
        return None, schedule.text
    # What a schedule's file prints must not end up in a script on standard output.
    is_named = isinstance(spec, str | os.PathLike)
    with stage("scheduling"), redirect_stdout(sys.stderr if is_named else sys.stdout), tracing():
        trace = None
        if to_read and portable is None and target.generates_kernels:
            with suppress(ScheduleError):
                trace = schedule.trace(program, target, Lowering())
        trace = trace or schedule.trace(
            program, target, Lowering(kernels=not portable, portable=bool(portable))
        )
        return trace, trace.script()


def check_list(name: str, value: object) -> None:
    """One string or array would be taken apart, into its letters or its rows."""
    if isinstance(value, str | bytes) or not isinstance(value, Sequence):
        raise UsageError(f"{name} must be a list, not of type {type(value).__name__}")


def check_count(name: str, value: object) -> None:
    if not isinstance(value, Integral) or int(value) < 0:
        raise UsageError(f"{name} must be a whole number from 0 up, not {value!r}")


def _check(options: Options) -> None:
    if unknown := options.keys() - Options.__optional_keys__:
        raise UsageError(f"there is no option {min(unknown)!r}", choices=sorted(Options.__optional_keys__))
    for name in ("flags", "examples"):
        check_list(name, options.get(name, ()))
    flags, device = options.get("flags", ()), options.get("device")
    if device is not None:
        check_count("device", device)
    if not all(isinstance(flag, str) for flag in flags):
        raise UsageError(f"flags must be a list of strings, not {flags!r}")
    if flag_value(flags, SCRIPT_FLAG) is not None:
        raise UsageError(f"give the script as the schedule, and not with {SCRIPT_FLAG}")
    if flag_value(flags, "-o") is not None:
        raise UsageError("-o is not a flag to pass on: save the compiled module instead")
    if options.get("portable") not in (None, True, False):
        raise UsageError(f"portable is True, False or None, not {options.get('portable')!r}")
    seconds = options.get("time_limit")
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds <= _LONGEST_TIME_LIMIT):
        raise UsageError(f"the time limit must be from 0 to {_LONGEST_TIME_LIMIT} seconds, not {seconds!r}")
    is_tensix = options.get("target", "cpu") not in ("cpu", "tt-hal")
    if not is_tensix and (options.get("device") is not None or options.get("tt_python") is not None):
        raise UsageError(
            "a device and its Python belong to a Tensix target, such as n150, "
            f"but the target is {options.get('target', 'cpu')}"
        )
