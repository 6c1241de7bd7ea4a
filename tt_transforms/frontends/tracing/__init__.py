"""Plain NumPy code to linalg, through NumPy's own dispatch protocols."""

from . import functions, gathering, rearranging, ufuncs  # noqa: F401 (each registers what it implements)
from .array import Traced
from .tracer import tag, trace

__all__ = ["Traced", "tag", "trace"]
