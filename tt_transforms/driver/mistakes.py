"""What went wrong in a user's Python schedule, in words and at their own line."""

import difflib
import inspect
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import scheduling
from ..errors import Error, Location, ScheduleError
from ..frontends.blame import line_of

_LIBRARY = Path(__file__).parents[1]


def in_words(problem: BaseException, at: Location | None) -> ScheduleError:
    """A Python exception as a refusal. A slip in using the builder also gets the right spellings."""
    if isinstance(problem, AttributeError) and problem.name and _is_ours(problem.obj):
        reason, choices = _no_such_name(problem.obj, problem.name)
        return ScheduleError(reason, at=at, choices=choices)
    if isinstance(problem, TypeError) and (usage := _usage(str(problem).partition("() ")[0])):
        return ScheduleError(str(problem), at=at, choices=[usage])
    return ScheduleError(f"the schedule raised {type(problem).__name__}: {problem}".removesuffix(": "), at=at)


@contextmanager
def tracing() -> Iterator[None]:
    """Put the failures of a running schedule in its user's terms."""
    try:
        yield
    except SystemExit as stop:
        if _in_library(traceback.extract_tb(stop.__traceback__)[-1].filename):  # our own handler of SIGTERM
            raise
        raise in_words(stop, line_of(stop)) from stop
    except Error as error:
        if (cause := error.__cause__) and error.reason == f"{type(cause).__name__}: {cause}":
            raise in_words(cause, error.at) from cause
        if error.at and _in_library(error.at.file):  # a step of a built-in recipe, which they may have called
            error.at = line_of(error)
        raise


def _no_such_name(owner: object, name: str) -> tuple[str, list[str]]:
    if isinstance(owner, scheduling.Selection) and hasattr(scheduling.OpHandle, name):
        return f"`{name}` is a step on one op: loop over the matches, or take `.one()`", []
    names = [each for each in dir(owner) if not each.startswith("_")]
    what = owner.__name__ if inspect.ismodule(owner) else type(owner).__name__
    return f"{what} has no {name!r}", difflib.get_close_matches(name, names) or names


def _usage(qualified_name: str) -> str | None:
    """How to call the builder's method of that name, as in `OpHandle.tile`."""
    owner, _, name = qualified_name.partition(".")
    method = getattr(getattr(scheduling, owner, None), name, None)
    if not inspect.isfunction(method):
        return None
    _, *parameters = inspect.signature(method).parameters.values()
    return f"{name}{inspect.Signature([each.replace(annotation=each.empty) for each in parameters])}"


def _is_ours(value: object) -> bool:
    module = value.__name__ if inspect.ismodule(value) else type(value).__module__
    return module.partition(".")[0] == _LIBRARY.name


def _in_library(file: str) -> bool:
    return Path(file).is_relative_to(_LIBRARY)
