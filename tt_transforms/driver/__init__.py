"""The road from a payload and a schedule to a script, to scheduled IR, to a module, to checked results."""

from .applying import scheduled_program
from .checking import WrongValuesError
from .compiling import Compiled, compile, verify
from .knobs import parse_knobs
from .preparing import Options, Prepared, prepare
from .running import RunReport, run
from .schedules import RawScript, resolve_schedule
from .scripts import apply, attach, emit

__all__ = [
    "Compiled",
    "Options",
    "Prepared",
    "RawScript",
    "RunReport",
    "WrongValuesError",
    "apply",
    "attach",
    "compile",
    "emit",
    "parse_knobs",
    "prepare",
    "resolve_schedule",
    "run",
    "scheduled_program",
    "verify",
]
