"""The exception types. Each renders as a message that a user can act on without a traceback."""

import importlib
import linecache
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType


@dataclass(frozen=True)
class Location:
    """A line in one of the user's files."""

    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Error(Exception):
    """A refusal: the reason, and where known the user's line, the payload op and the legal choices."""

    def __init__(
        self, reason: str, *, at: Location | None = None, op: object = None, choices: Iterable[str] = ()
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.at = at
        self.op = None if op is None else str(op)
        self.choices = tuple(choices)

    def __str__(self) -> str:
        lines = [f"{self.at}: {self.reason}" if self.at else self.reason]
        if self.at and self.at.file.endswith(".py"):
            lines += [
                f"    {code}" for code in [linecache.getline(self.at.file, self.at.line).strip()] if code
            ]
        if self.op:
            lines.append(f"  op: {self.op}")
        if self.choices:
            lines.append(f"  choices: {'; '.join(self.choices)}")
        return "\n".join(lines)


class UsageError(Error):
    """An argument that makes no sense, such as an unknown knob or target."""


class PayloadError(Error):
    """A program that cannot be read or imported."""


class ScheduleError(Error):
    """A schedule that is malformed, unsafe or does not fit the program."""


class ToolError(Error):
    """A child process that failed, crashed or passed its limits."""


class MismatchError(Error):
    """A scheduled program whose values differ from the reference."""


class CheckError(UsageError):
    """Arguments that fail one of the program's own run-time checks, such as an index out of range."""


class MissingExtraError(Error):
    """A feature whose optional dependencies are not installed."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as missing:
        raise MissingExtraError(
            f'{missing.name} is not installed: in the tt-transforms checkout, run pip install ".[{extra}]"'
        ) from None
