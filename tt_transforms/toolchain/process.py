"""Child processes with limits of time and memory, so that a crash or a blow-up becomes an error."""

import contextlib
import os
import pickle
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from ..errors import Error, ToolError
from .diagnostics import Outcome, failure
from .files import NO_ROOM, full_disk, naming_full_disk

Result = TypeVar("Result")

GIB = 2**30
_STDERR_KEPT = 2**20
_LEAST_ROOM = 2**16
_OUT_OF_MEMORY = ("out of memory", "std::bad_alloc", "MemoryError", "Allocation failed")


@dataclass(frozen=True)
class Limits:
    """What one child process may use: seconds on the clock, and bytes of heap."""

    seconds: float = 600
    memory: int = 16 * GIB


@naming_full_disk()
def run_child(
    command: Sequence[str],
    stdin: bytes = b"",
    *,
    what: str,
    limits: Limits | None = None,
    names: Mapping[str, str] | None = None,
    environment: Mapping[str, str] | None = None,
) -> bytes:
    """Run `command` and return its standard output, or raise a `ChildError` that calls it `what`."""
    limits = limits or Limits()
    # Files, not pipes: a tool can map a large input, and a flood of messages costs us no memory.
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        given.write(stdin)
        given.seek(0)
        with doomed_group() as group:
            streams = {"stdin": given, "stdout": out, "stderr": err}
            status, timed_out = _wait(command, limits, **streams, env=environment, process_group=group)
        if status == 0:
            out.seek(0)
            return out.read()
        err.seek(0)
        stderr = err.read(_STDERR_KEPT).decode(errors="replace")
    if cause := _lack_of_room(status, stderr):
        raise full_disk(cause)
    outcome, verdict = _judge(status, timed_out, stderr, limits)
    raise failure(f"{what} {verdict}", outcome, command, stderr, names or {})


def call_in_child(
    function: Callable[..., Result], *arguments: Any, what: str, limits: Limits | None = None
) -> Result:
    """Call an importable function in a new Python process. Arguments, result and our errors are pickled."""
    request = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    serve = (
        "import pickle, sys; sys.path[:] = pickle.load(sys.stdin.buffer); "
        f"from {__name__} import serve; serve()"
    )
    answer = pickle.loads(run_child([sys.executable, "-P", "-c", serve], request, what=what, limits=limits))
    if isinstance(answer, Error):
        raise answer
    return answer


def serve() -> None:
    """The child's half of `call_in_child`."""
    function, arguments = pickle.load(sys.stdin.buffer)
    with contextlib.redirect_stdout(sys.stderr):
        try:
            answer = function(*arguments)
        except Error as error:
            answer = error
    pickle.dump(answer, sys.stdout.buffer)


@contextlib.contextmanager
def doomed_group() -> Iterator[int]:
    """A process group that is killed when the block ends, or when this process does, however that happens."""
    watcher = ["/bin/sh", "-c", "read _; kill -s KILL 0"]
    quiet: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(watcher, stdin=subprocess.PIPE, **quiet, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            os.killpg(leader.pid, signal.SIGKILL)


def _lack_of_room(status: int, stderr: str) -> str | None:
    """On a full disk, a tool cannot even write that it is full."""
    if status == -signal.SIGXFSZ:
        return signal.strsignal(-status)
    if not stderr and shutil.disk_usage(tempfile.gettempdir()).free < _LEAST_ROOM:
        return os.strerror(NO_ROOM[0])
    return next((words for words in map(os.strerror, NO_ROOM) if words in stderr), None)


def _wait(command: Sequence[str], limits: Limits, **options: Any) -> tuple[int, bool]:
    try:
        child = subprocess.Popen(command, **options)
    except OSError as problem:
        raise ToolError(f"cannot run {command[0]}: {problem.strerror}") from None
    timed_out = threading.Event()

    def stop() -> None:
        timed_out.set()
        child.kill()

    # Popen.wait(timeout) polls, which would add up to 50 ms to every call.
    timer = threading.Timer(limits.seconds, stop)
    try:
        _restrict(child.pid, limits)
        timer.start()
        return child.wait(), timed_out.is_set()
    finally:
        timer.cancel()
        child.kill()
        child.wait()


def _restrict(pid: int, limits: Limits) -> None:
    if sys.platform == "linux":
        # The child may have ended already, or have inherited a tighter limit that we may not raise.
        with contextlib.suppress(ProcessLookupError, PermissionError, ValueError):
            resource.prlimit(pid, resource.RLIMIT_CORE, (0, 0))
            resource.prlimit(pid, resource.RLIMIT_DATA, (limits.memory, limits.memory))


def _judge(status: int, timed_out: bool, stderr: str, limits: Limits) -> tuple[Outcome, str]:
    if timed_out:
        return Outcome.OUT_OF_TIME, f"passed its time limit of {limits.seconds:.3g} s"
    if any(sign in stderr for sign in _OUT_OF_MEMORY):
        return Outcome.OUT_OF_MEMORY, f"passed its memory limit of {limits.memory / GIB:.3g} GiB"
    if status < 0:
        return Outcome.CRASHED, f"crashed: {(signal.strsignal(-status) or f'signal {-status}').lower()}"
    return Outcome.REFUSED, "failed"
