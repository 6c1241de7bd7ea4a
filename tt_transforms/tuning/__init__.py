"""Searching a schedule's knobs, or `auto`'s choices, for the fastest that keeps the values."""

from .result import Tuned
from .tuner import tune

__all__ = ["Tuned", "tune"]
