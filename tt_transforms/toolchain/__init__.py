"""Running IREE's tools in child processes with limits, and turning their failures into errors."""

from .diagnostics import ChildError, Diagnostic, Outcome
from .files import read_file, write_atomically
from .iree import SCRIPT_FLAG, interpret, iree_compile, iree_opt, tool_path, versions
from .process import Limits, call_in_child, run_child
from .progress import reporting_to, stage

__all__ = [
    "SCRIPT_FLAG",
    "ChildError",
    "Diagnostic",
    "Limits",
    "Outcome",
    "call_in_child",
    "interpret",
    "iree_compile",
    "iree_opt",
    "read_file",
    "reporting_to",
    "run_child",
    "stage",
    "tool_path",
    "versions",
    "write_atomically",
]
