"""The decisions of `auto` as plain data: to apply, to print as a schedule, or to tune."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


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

    def apply(self, s: Any) -> None:
        for choice in self.choices:
            choice.recipe(s, list(choice.ops), **choice.knobs)

    def python(self, name: str = "schedule") -> str:
        """The source of a schedule that makes the same choices."""
        imports = sorted({f"from {c.recipe.__module__} import {c.recipe.__name__}" for c in self.choices})
        body = []
        for choice in self.choices:
            knobs = "".join(f", {knob}={value!r}" for knob, value in choice.knobs.items())
            if choice.summary:
                body.append(f"# {' '.join(choice.summary.split())}")
            body.append(f"{choice.recipe.__name__}(s, {list(choice.ops)}{knobs})")
        header = ["import tt_transforms as tt", *imports, "", "", "@tt.schedule", f"def {name}(s):"]
        return "\n".join([*header, *(f"    {line}" for line in body or ["pass"]), ""])
