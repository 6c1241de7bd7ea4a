"""Knob values as a command line spells them."""

import ast
from collections.abc import Sequence
from typing import Any

from ..errors import UsageError

_WORDS = {"true": True, "false": False, "none": None}


def parse_knobs(settings: Sequence[str]) -> dict[str, Any]:
    """The values of `--set`: Python literals, where a bare word is a string."""
    values = {}
    for setting in settings:
        name, equals, text = (part.strip() for part in setting.partition("="))
        if not (name and equals and text):
            raise UsageError(f"--set takes KNOB=VALUE, as in tile=64,32, not {setting!r}")
        values[name] = _literal(text)
    return values


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        if "," in text:
            return tuple(_literal(part.strip()) for part in text.split(","))
        return _WORDS.get(text.lower(), text)
