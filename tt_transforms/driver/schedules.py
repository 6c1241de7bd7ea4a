"""From however the user names a schedule to the schedule itself."""

import os
import sys
import traceback
from collections.abc import Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from .. import recipes, scheduling
from ..errors import Error, Location, PayloadError, ScheduleError, UsageError
from ..frontends.files import from_bytes
from ..frontends.parsing import parse
from ..frontends.walking import every_op
from ..program import Program
from ..scheduling import Schedule
from ..toolchain import read_file
from .knobs import check_knobs
from .mistakes import in_words

ENTRY = "__transform_main"

_MODULE_NAME = "tt_user_schedule"


@dataclass(frozen=True)
class RawScript:
    """A transform script as text. Nothing is known about its safety, whoever wrote it."""

    text: str
    name: str


def resolve_schedule(
    spec: Any, knobs: Mapping[str, Any] | None = None, program: Program | None = None
) -> Schedule | RawScript:
    """The schedule that `spec` stands for, with its knobs set.

    `spec` is a schedule or a plain function, a built-in name, `file.py[:function]`, a transform script's
    file or text, or None for the one attached to the program, and failing that `auto`.
    """
    found = _find(spec, program)
    if not knobs:
        return found
    if not isinstance(knobs, Mapping):
        raise UsageError(f"knobs must be a dictionary of values by name, not {knobs!r}")
    if isinstance(found, RawScript):
        raise UsageError(f"{found.name} is a transform script, so it has no knob {next(iter(knobs))!r}")
    check_knobs(found, knobs)
    return found(**knobs)


def _find(spec: Any, program: Program | None) -> Schedule | RawScript:
    if spec is None and program is not None and program.attached is not None:
        return _script(program.attached.encode(), f"the schedule attached to {program.name}")
    if spec is None:
        return recipes.BUILT_IN["auto"]
    if isinstance(spec, Schedule | RawScript):
        return spec
    if callable(spec):
        return scheduling.schedule(spec)
    if not isinstance(spec, str | os.PathLike):
        raise UsageError(f"a schedule is a function, a built-in name or a file, not a {type(spec).__name__}")
    if isinstance(spec, str) and spec in recipes.BUILT_IN:
        return recipes.BUILT_IN[spec]
    name = os.fspath(spec)
    file, _, function = name.rpartition(":")
    if name.lower().endswith(".py"):
        return _from_python(name, None)
    if file.lower().endswith(".py") and not os.path.exists(name):
        return _from_python(file, function)
    if "transform." in name and "{" in name and not os.path.exists(name):
        return _script(name.encode(), "<script>")
    if os.path.exists(name) or name.endswith((".mlir", ".mlirbc")):
        return _script(read_file(name), _printable(name))
    raise UsageError(
        f"there is no schedule or file named {name!r}",
        choices=[*recipes.BUILT_IN, "file.py[:function]", "file.mlir"],
    )


def _printable(file: str) -> str:
    """A file's name as MLIR takes it, which is as UTF-8."""
    return os.fsencode(file).decode(errors="replace")


def _script(content: bytes, name: str) -> RawScript:
    try:
        module = parse(from_bytes(content, name).content, name)
    except PayloadError as problem:
        raise ScheduleError(problem.reason, at=problem.at) from None
    sequences = [
        op.attributes["sym_name"].value
        for op in every_op(module.operation)
        if op.name == "transform.named_sequence"
    ]
    if not sequences and any(op.name.endswith(".func") for op in every_op(module.operation)):
        raise ScheduleError(
            f"{name} has no transform.named_sequence @{ENTRY}: it is a payload, given as the schedule"
        )
    if ENTRY not in sequences:
        others = f", only @{', @'.join(sequences)}" if sequences else ""
        raise ScheduleError(f"{name} has no transform.named_sequence @{ENTRY} to start from{others}")
    return RawScript(module.operation.get_asm(enable_debug_info=True), name)


def _from_python(file: str, function: str | None) -> Schedule:
    namespace = _run_file(file)
    schedules = {name: value for name, value in namespace.items() if isinstance(value, Schedule)}
    if function is not None:
        if not callable(namespace.get(function)):
            raise UsageError(f"{file} has no schedule named {function!r}", choices=schedules)
        return schedules.get(function) or scheduling.schedule(namespace[function])
    # Schedules that the file merely imports are its building blocks.
    imported = {id(value) for module in list(sys.modules.values()) for value in _values(module)}
    own = {name: value for name, value in schedules.items() if id(value) not in imported} or schedules
    if len({id(value) for value in own.values()}) == 1:
        return next(iter(own.values()))
    if not own:
        raise ScheduleError(f"{file} has no schedule: put @tt.schedule above a function")
    raise UsageError(f"{file} has several schedules: name one", choices=[f"{file}:{name}" for name in own])


def _values(module: Any) -> list[Any]:
    is_other = type(module) is ModuleType and module.__name__ != _MODULE_NAME
    return list(vars(module).values()) if is_other else []


def _run_file(file: str) -> dict[str, Any]:
    """Run the file as Python would a script, so that it can import the modules beside it."""
    source, folder = read_file(file), str(Path(file).resolve().parent)
    module = sys.modules[_MODULE_NAME] = ModuleType(_MODULE_NAME)
    module.__file__ = file
    sys.path.insert(0, folder)
    file = _printable(file)
    try:
        with redirect_stdout(sys.stderr):
            exec(compile(source, file, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as problem:
        raise _located(problem, file) from problem
    finally:
        sys.path.remove(folder)
    return vars(module)


def _located(problem: BaseException, file: str) -> Error:
    lines = [frame.lineno for frame in traceback.extract_tb(problem.__traceback__) if frame.filename == file]
    error = problem if isinstance(problem, Error) else in_words(problem, None)
    if not lines:
        lines = [getattr(problem, "lineno", None)]
        error = ScheduleError(f"{file} is not valid Python: {getattr(problem, 'msg', problem)}")
    error.at = error.at or (Location(file, lines[-1]) if lines[-1] else None)
    return error
