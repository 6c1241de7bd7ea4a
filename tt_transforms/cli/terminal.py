"""Progress and warnings, on standard error so that standard output stays clean in a pipe."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any


@contextmanager
def showing_progress() -> Iterator[None]:
    """Print warnings as plain lines and, on a terminal only, a spinner beside the stages under way."""
    with ExitStack() as stack:
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = _show_warning
        if sys.stderr.isatty():
            from ..toolchain import reporting_to

            spinner = _Spinner()
            stack.callback(spinner.show, ())
            stack.enter_context(reporting_to(spinner.show))
        yield


def _show_warning(message: Warning | str, *where: Any, **more: Any) -> None:
    print(f"warning: {message}", file=sys.stderr)


class _Spinner:
    def __init__(self) -> None:
        self._live: Any = None

    def show(self, stages: tuple[str, ...]) -> None:
        if not stages:
            if self._live:
                self._live.stop()
            self._live = None
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        if self._live is None:
            self._live = Live(console=Console(stderr=True), transient=True, redirect_stdout=False)
            self._live.start()
        self._live.update(Spinner("dots", Text(": ".join(stages))))
