"""A line on standard error that says what is under way, and for how long."""

import shutil
import sys
import threading
import time


def is_watched() -> bool:
    """Whether standard error is a terminal or a notebook, where a line can be written over."""
    stream = sys.stderr
    return stream is not None and (type(stream).__module__.startswith("ipykernel") or stream.isatty())


class Ticker:
    """A listener for `reporting_to`, which stays silent until one piece of work has taken `delay` seconds."""

    def __init__(self, delay: float = 0) -> None:
        self._delay, self._width = delay, 0
        self._stages: tuple[str, ...] = ()
        self._done = threading.Event()
        self._thread: threading.Thread | None = None

    def __call__(self, stages: tuple[str, ...]) -> None:
        self._stages = stages
        if stages and not self._thread:
            self._done.clear()
            self._thread = threading.Thread(target=self._tick, daemon=True)
            self._thread.start()
        elif not stages and self._thread:
            self._done.set()
            self._thread.join()
            self._thread = None

    def _tick(self) -> None:
        start, pause = time.monotonic(), self._delay
        while not self._done.wait(pause):
            self._write(f"{': '.join(self._stages)} ({time.monotonic() - start:.0f} s)")
            pause = 0.1
        if self._width:
            self._write("")

    def _write(self, line: str) -> None:
        line = line[: shutil.get_terminal_size().columns - 1]
        print(f"\r{line:<{self._width}}\r", end="", file=sys.stderr, flush=True)
        self._width = len(line)
