"""The coefficients and long constants that `fitting` works out."""

import json
from functools import cache
from pathlib import Path
from typing import Any

FILE = Path(__file__).with_name("tables.json")
WIDE_DIGITS = 36
"""The precision of an f64 logarithm that leaves every digit of an f32 power right."""
ERF_END = 4.125
"""From here on, erf rounds to 1 in f32."""
ERFC_CENTRE = 3
"""erfc is fitted in (x - centre) / (x + centre), which maps all positive numbers between -1 and 1."""


@cache
def _tables() -> dict[str, Any]:
    return json.loads(FILE.read_bytes())


def coefficients(name: str, digits: int) -> list[float]:
    return _tables()["polynomials"][str(digits)][name]


def parts(name: str) -> list[float]:
    """A constant as a sum. All but the last part end in zeros, so their small multiples are exact."""
    return _tables()["constants"][name]


def words_of_two_over_pi(width: int) -> list[int]:
    """The digits after the point, in groups of that many bits."""
    text, step = _tables()["constants"]["two_over_pi"], width // 4
    return [int(text[start : start + step], 16) for start in range(0, len(text), step)]
