"""What a failed child process said, as an error that a user can act on."""

import re
import textwrap
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum

from ..errors import Location, ToolError

_DIAGNOSTIC = re.compile(
    r"^(?:(?P<file>.+?):(?P<line>\d+)(?::(?P<column>\d+))?: )?"
    r"(?P<severity>error|warning|note|remark): (?P<message>.*)$(?=\n(?P<source>.*)|)",
    re.MULTILINE,
)
_NOISE = ("see current op", "called from", "failed to run translation", "in bytecode version")
_MOST_SHOWN = 4
_WIDEST_MESSAGE = 600


class Outcome(Enum):
    """How a child process failed."""

    REFUSED = "refused"
    CRASHED = "crashed"
    OUT_OF_TIME = "out of time"
    OUT_OF_MEMORY = "out of memory"


@dataclass(frozen=True)
class Diagnostic:
    """One error, warning, note or remark of an MLIR tool."""

    severity: str
    message: str
    at: Location | None

    def __str__(self) -> str:
        return f"{self.at}: {self.message}" if self.at else self.message


class ChildError(ToolError):
    """A child process that did not succeed, with all that is known about why."""

    outcome = Outcome.REFUSED
    command: tuple[str, ...] = ()
    stderr = ""
    diagnostics: tuple[Diagnostic, ...] = ()


def parse(stderr: str, names: Mapping[str, str]) -> tuple[Diagnostic, ...]:
    """The distinct diagnostics in `stderr`. `names` gives the user's name for each temporary file."""
    found = (
        Diagnostic(
            match["severity"],
            _shorten(match["message"]) + (_odd_character(match) if match["file"] in names else ""),
            Location(names.get(match["file"], match["file"]), int(match["line"]))
            if match["file"] and int(match["line"])
            else None,
        )
        for match in _DIAGNOSTIC.finditer(stderr)
    )
    return tuple(dict.fromkeys(found))


def failure(
    headline: str, outcome: Outcome, command: Sequence[str], stderr: str, names: Mapping[str, str]
) -> ChildError:
    """The error for a failed command: its first complaint, then a few of the others."""
    diagnostics = parse(stderr, names)
    first = next((entry for entry in diagnostics if entry.severity == "error"), None)
    others = [str(entry) for entry in diagnostics if entry is not first and not _is_noise(entry)]
    if outcome is Outcome.REFUSED and first:
        lines, at = [f"{first.message} ({headline})", *others[:_MOST_SHOWN]], first.at
    elif outcome is Outcome.REFUSED:
        lines, at = [headline, *map(_shorten, stderr.strip().splitlines()[-_MOST_SHOWN:])], None
    else:
        lines, at = [headline, *([str(first)] if first else []), *others[:_MOST_SHOWN]], None
    error = ChildError("\n  ".join(lines), at=at)
    error.outcome, error.command, error.stderr = outcome, tuple(command), stderr
    error.diagnostics = diagnostics
    return error


def _odd_character(match: re.Match[str]) -> str:
    """Name the character that a parser stopped at, if one might not see it: a pasted no-break space, say."""
    if not match["source"] or not match["column"]:
        return ""
    rest = match["source"].encode()[int(match["column"]) - 1 :].decode(errors="ignore").lstrip(" ")
    if not rest or (rest[0].isascii() and rest[0].isprintable()):
        return ""
    return f" at U+{ord(rest[0]):04X} {unicodedata.name(rest[0], '(a control character)')}"


def _is_noise(diagnostic: Diagnostic) -> bool:
    return diagnostic.severity == "remark" or diagnostic.message.startswith(_NOISE)


def _shorten(message: str) -> str:
    return textwrap.shorten(message[: 2 * _WIDEST_MESSAGE], _WIDEST_MESSAGE, placeholder=" ...")
