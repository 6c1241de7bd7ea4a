"""Finding the user's line among the frames of NumPy, JAX, PyTorch and this package."""

import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import FrameType

from ..errors import Error, Location, PayloadError

_LIBRARIES = {"tt_transforms", "numpy", "jax", "jaxlib", "torch", "iree", "onnx", "lazy_loader"}
_LIBRARIES |= sys.stdlib_module_names
_LONGEST_REASON = 600


def package_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]


def users_line() -> Location | None:
    """Where the user's code is now."""
    return _first_of_the_users(traceback.walk_stack(sys._getframe()))


def line_of(problem: BaseException) -> Location | None:
    """The user's innermost line on the way to an exception."""
    return _first_of_the_users(reversed(list(traceback.walk_tb(problem.__traceback__))))


@contextmanager
def blaming(headline: str) -> Iterator[None]:
    """Turn whatever goes wrong as a framework runs the user's code into a refusal at their line."""
    try:
        yield
    except Exception as problem:
        at = line_of(problem)
        if isinstance(problem, Error):
            problem.at = problem.at or at
            raise
        reason = first_paragraph(problem)
        if at is None and isinstance(problem, TypeError) and "positional argument" in reason:
            raise PayloadError(f"{headline}: {reason}; give one example for each argument") from problem
        raise PayloadError(f"{headline}: {type(problem).__name__}: {reason}", at=at) from problem


def first_paragraph(problem: Exception) -> str:
    return str(problem).strip().partition("\n\n")[0][:_LONGEST_REASON]


def _first_of_the_users(frames: Iterable[tuple[FrameType, int]]) -> Location | None:
    ours = (Location(f.f_code.co_filename, line) for f, line in frames if package_of(f) not in _LIBRARIES)
    return next(ours, None)
