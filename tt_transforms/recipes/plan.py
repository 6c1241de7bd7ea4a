"""The decisions of `auto` as plain data: to apply, to print as a schedule, or to tune."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..program import Kind, Program
from ..scheduling import Builder, Lowering, Target
from ..scheduling.printing import Printer, schedule_source
from ..scheduling.recorder import Call


@dataclass(frozen=True)
class Choice:
    """One fused group: `recipe(s, ops, **knobs)` schedules it through the public builder."""

    ops: tuple[int, ...]
    recipe: Callable[..., None]
    knobs: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    """For each knob, the values that a tuner should try."""
    summary: str = ""
    """What the group is, in a few words."""


@dataclass(frozen=True)
class Plan:
    """The groups of a program, and for each op in no group (by position) the reason."""

    choices: tuple[Choice, ...]
    left: Mapping[int, str] = field(default_factory=dict)

    def apply(self, s: Builder) -> None:
        for choice in self.choices:
            choice.recipe(s, list(choice.ops), **choice.knobs)

    def apply_and_print(self, s: Builder, printer: Printer) -> list[list[str]]:
        """Apply it, and return the steps that each choice took, as lines of Python."""
        taken = []
        for choice in self.choices:
            before = len(s.calls)
            choice.recipe(s, list(choice.ops), **choice.knobs)
            taken.append(printer.lines([call for call in s.calls[before:] if not _inlines_fills(s, call)]))
        return taken

    def source(self, name: str, steps: Sequence[Sequence[str]]) -> str:
        """A schedule that takes the steps which `apply_and_print` gave."""
        body = [
            line
            for choice, lines in zip(self.choices, steps)
            for line in ["", f"# {' '.join(choice.summary.split())}", *lines]
            if lines
        ]
        return schedule_source(name, body[1:])

    def python(self, program: Program, target: Target, name: str = "schedule") -> str:
        """The source of a schedule that takes the same steps."""
        return self.source(
            name, self.apply_and_print(Builder(program, target, Lowering(kernels=True)), Printer())
        )


def _inlines_fills(s: Builder, call: Call) -> bool:
    """A recipe takes this step to see the formula whole. A kernel reads through fills without being told."""
    if call.subject is not s or call.name != "inline" or s.program is None:
        return False
    return all(isinstance(op, int) and s.program.ops[op].kind == Kind.FILL for op in call.arguments[0])
