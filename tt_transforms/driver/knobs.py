"""Knob values as a command line spells them, and the kinds that a schedule takes."""

import ast
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import UsageError
from ..scheduling import Schedule

_WORDS = {"true": True, "false": False, "none": None}
_FLAGS = (bool, bool | None)
_SIZES = (int, int | None, Sequence[int], Sequence[int] | None)


def parse_knobs(settings: Sequence[str]) -> dict[str, Any]:
    """The values of `--set`: Python literals, where a bare word is a string."""
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not (name and equals and text):
            raise UsageError(f"a knob is given as KNOB=VALUE, as in tile=64,32, not {setting!r}")
        values[name] = _literal(text)
    return values


def check_knobs(schedule: Schedule, knobs: Mapping[str, Any]) -> None:
    """Refuse a value that is plainly of the wrong kind. Any word, even "no", would turn a flag on."""
    annotations = inspect.get_annotations(schedule.function) if inspect.isfunction(schedule.function) else {}
    for name, value in knobs.items():
        kind, parts = annotations.get(name), value if isinstance(value, tuple | list) else [value]
        is_flag = kind in _FLAGS or (kind is None and isinstance(schedule.knobs.get(name), bool))
        if is_flag and value not in (True, False, None):
            raise UsageError(f"the knob {name} of {schedule.name} is true or false, not {value!r}")
        if kind in _SIZES and any(isinstance(part, str | float) for part in parts):
            raise UsageError(f"the knob {name} of {schedule.name} takes whole numbers, not {value!r}")


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if "," in text:
            return tuple(_literal(part.strip()) for part in text.split(","))
        return _WORDS.get(text.lower(), text)
