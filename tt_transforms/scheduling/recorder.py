"""Taking steps: each is applied to the draft at once, and remembered with the line that took it."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import CodeType
from typing import Any, TypeVar, cast

from ..errors import Error, Location, ScheduleError
from ..program import Program
from .model import Draft, Lowering
from .target import Target
from .trace import Step, replay

Result = TypeVar("Result")
Method = TypeVar("Method", bound=Callable[..., Any])

_LANGUAGE = os.path.dirname(__file__) + os.sep
_LIBRARY = os.path.dirname(os.path.dirname(__file__)) + os.sep


@dataclass(frozen=True)
class Call:
    """A step as it was written: a method of the builder or of a handle."""

    subject: object
    name: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any]
    result: object


def step(method: Method) -> Method:
    """Mark a method as a step, so that its calls can be printed as a schedule."""

    @functools.wraps(method)
    def recorded(self: Any, *arguments: Any, **keywords: Any) -> Any:
        recorder: Recorder = self._recorder
        recorder.depth += 1
        try:
            result = method(self, *arguments, **keywords)
        finally:
            recorder.depth -= 1
        if not recorder.depth:
            recorder.calls.append(Call(self, method.__name__, arguments, keywords, result))
        return result

    return cast(Method, recorded)


class Recorder:
    def __init__(self, program: Program | None, target: Target, lowering: Lowering, entry: CodeType) -> None:
        self.draft = Draft(program, target, lowering)
        self.calls: list[Call] = []
        self.depth = 0
        """How many calls of public steps are under way."""
        self.steps: list[Step] = []
        self._entry = entry
        """The code that calls the schedule. Frames outside it did not take the step."""

    def take(self, name: str, summary: str, primitive: Callable[..., Result], *arguments: Any) -> Result:
        """A step that is refused leaves no trace, so a schedule may catch the error and try another."""
        taken = Step(name, summary, self.line(), primitive, arguments)
        try:
            result = taken.apply(self.draft, len(self.steps))
        except Error:
            self.draft = replay(self.steps, self.draft.program, self.draft.target, self.draft.lowering)
            raise
        self.steps.append(taken)
        return result

    def skip(self, name: str, reason: str) -> None:
        """Remember a step that is for another target, and changes nothing."""
        self.steps.append(
            Step(name, f"is skipped: {reason}", self.line(), lambda draft: None, (), is_skipped=True)
        )

    def ask(self, question: Callable[..., Result], *arguments: Any) -> Result:
        """Read from the draft, blaming the caller's line for an error."""
        try:
            return question(self.draft, *arguments)
        except Error as error:
            error.at = error.at or self.line()
            raise

    def error(self, reason: str, **details: Any) -> ScheduleError:
        return ScheduleError(reason, at=self.line(), **details)

    def line(self) -> Location | None:
        """The innermost line of the user's own, or else of a built-in recipe."""
        in_recipe, frame = None, inspect.currentframe()
        while frame and frame.f_code is not self._entry:
            file = frame.f_code.co_filename
            if not file.startswith(_LIBRARY):
                return Location(file, frame.f_lineno)
            if in_recipe is None and not file.startswith(_LANGUAGE):
                in_recipe = Location(file, frame.f_lineno)
            frame = frame.f_back
        return in_recipe
