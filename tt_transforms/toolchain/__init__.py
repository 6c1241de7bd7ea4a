"""Running IREE's tools in child processes with limits, and turning their failures into errors."""

from . import cache
from .diagnostics import ChildError, Diagnostic, Outcome
from .files import naming_full_disk, new_memory, read_file, read_to_memory, write_atomically
from .iree import (
    SCRIPT_FLAG,
    interpret,
    iree_compile,
    iree_opt,
    linker_flag,
    plain_temporary_folder,
    tool_path,
    versions,
)
from .process import Limits, call_in_child, doomed_group, run_child
from .progress import reporting_to, stage
from .ticker import Ticker

__all__ = [
    "SCRIPT_FLAG",
    "ChildError",
    "Diagnostic",
    "Limits",
    "Outcome",
    "Ticker",
    "cache",
    "call_in_child",
    "doomed_group",
    "interpret",
    "iree_compile",
    "iree_opt",
    "linker_flag",
    "naming_full_disk",
    "new_memory",
    "plain_temporary_folder",
    "read_file",
    "read_to_memory",
    "reporting_to",
    "run_child",
    "stage",
    "tool_path",
    "versions",
    "write_atomically",
]
