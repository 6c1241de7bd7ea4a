"""A schedule: a Python function whose keyword arguments are its knobs."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, overload

import tt_transforms

from ..drawing import render
from ..errors import Error, ScheduleError, UsageError
from ..frontends.blame import line_of
from ..program import Program
from .builder import Builder
from .model import Lowering, NeedsStockOps
from .target import Target
from .trace import Trace

_REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Schedule:
    function: Callable[..., object]
    name: str
    knobs: Mapping[str, Any]
    """The value of each knob: its default, unless it has been set."""

    @overload
    def __call__(self, /, **knobs: Any) -> "Schedule": ...

    @overload
    def __call__(self, builder: Builder, /, **knobs: Any) -> None: ...

    def __call__(self, builder: Builder | None = None, /, **knobs: Any) -> "Schedule | None":
        """Set knobs. Given the builder of another schedule, run as a part of that one."""
        if unknown := sorted(knobs.keys() - self.knobs.keys()):
            raise UsageError(f"{self.name} has no knob named {unknown[0]!r}", choices=self.knobs)
        bound = replace(self, knobs={**self.knobs, **knobs})
        if builder is None:
            return bound
        if not isinstance(builder, Builder):
            raise UsageError(f"the knobs of {self.name} are set by name", choices=self.knobs)
        if unset := [knob for knob, value in bound.knobs.items() if value is _REQUIRED]:
            raise UsageError(f"the knob {unset[0]!r} of {self.name} has no default, and is not set")
        self.function(builder, **bound.knobs)
        return None

    def then(self, other: "Schedule | Callable[..., object]") -> "Schedule":
        """This schedule and then another. A knob that both have is set for both at once."""
        other = other if isinstance(other, Schedule) else schedule(other)
        parts, defaults = (self, other), {**other.knobs, **self.knobs}

        def both(s: Builder, **knobs: Any) -> None:
            changed = {knob: value for knob, value in knobs.items() if value is not defaults[knob]}
            for part in parts:
                part(s, **{knob: value for knob, value in changed.items() if knob in part.knobs})

        return Schedule(both, f"{self.name} then {other.name}", defaults)

    def trace(self, program: Program | None, target: Target, lowering: Lowering | None = None) -> Trace:
        """Run the function, checking each step against the program if there is one.

        It runs again each time that a group turns out to need stock ops.
        """
        lowering, first_error = lowering or Lowering(), None
        while True:
            try:
                return self._trace(program, target, lowering)
            except NeedsStockOps as needed:
                first_error = first_error or needed.error
                if needed.reasons.keys() <= lowering.fallbacks.keys():
                    raise first_error or ScheduleError(next(iter(needed.reasons.values()))) from None
                lowering = replace(lowering, fallbacks={**needed.reasons, **lowering.fallbacks})
            except ScheduleError as error:
                raise first_error or error from error.__cause__

    def _trace(self, program: Program | None, target: Target, lowering: Lowering) -> Trace:
        builder = Builder(program, target, lowering)
        try:
            builder.run(self)
        except Error as error:
            error.at = error.at or line_of(error)
            raise
        except Exception as error:
            raise ScheduleError(f"{type(error).__name__}: {error}", at=line_of(error)) from error
        trace = builder.trace()
        trace.check()
        return trace

    def __str__(self) -> str:
        """The script for a CPU, made with no payload."""
        return tt_transforms.emit(self)

    def _repr_html_(self) -> str:
        try:
            source = textwrap.dedent(inspect.getsource(self.function))
        except (OSError, TypeError):  # typed at a prompt, or not a plain function
            source = None
        return render("schedule.html", heading=repr(self)[1:-1], source=source)

    def __repr__(self) -> str:
        knobs = ", ".join(
            knob if value is _REQUIRED else f"{knob}={value!r}" for knob, value in self.knobs.items()
        )
        return f"<schedule {self.name}({knobs})>"


def schedule(function: Callable[..., object]) -> Schedule:
    """Make a schedule of a function that takes the builder, and then its knobs."""
    if not callable(function):
        raise UsageError(f"a schedule is a function that takes the builder, not {function!r}")
    name = getattr(function, "__name__", "schedule")
    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise UsageError(f"a schedule takes the builder as its first argument: def {name}(s)")
    named = (each for each in parameters[1:] if each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY))
    return Schedule(function, name, {knob.name: knob.default for knob in named})
