"""Progress and warnings, on standard error so that standard output stays clean in a pipe."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def showing_progress() -> Iterator[None]:
    """Print warnings as plain lines and, on a terminal only, the stages under way."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = _show_warning
        if sys.stderr.isatty():
            from ..toolchain import Ticker, reporting_to

            stack.enter_context(reporting_to(Ticker()))
        yield


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)
