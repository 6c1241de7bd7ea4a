"""Whether a scheduled program still computes the same values."""

from .comparison import TOLERANCES, Difference, compare, worst
from .evaluation import NotEvaluableError, evaluate
from .inputs import Sign, seeded_inputs
from .reference import Case, Reference

__all__ = [
    "TOLERANCES",
    "Case",
    "Difference",
    "NotEvaluableError",
    "Reference",
    "Sign",
    "compare",
    "evaluate",
    "seeded_inputs",
    "worst",
]
