"""The road from a payload and a schedule to a script, to scheduled IR, to a module, to checked results."""

from .applying import scheduled_program
from .checking import WrongValuesError
from .compiling import Compiled, compile, load_compiled, verify
from .knobs import parse_knobs
from .preparing import Options, Prepared, prepare
from .running import RunReport, run
from .schedules import RawScript, resolve_schedule
from .scripts import apply, attach, emit
from .shapes import load_payload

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
    "load_compiled",
    "load_payload",
    "parse_knobs",
    "prepare",
    "resolve_schedule",
    "run",
    "scheduled_program",
    "verify",
]
