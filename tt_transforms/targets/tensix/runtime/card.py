"""Running kernels on a card, and checking that they compile, in a Python that has the real TT-Lang.

The real compiler and the functional simulator both install as `ttl`, so the compiler lives in another
environment. Opening a card takes seconds; one child process therefore serves every kernel.
"""

import contextlib
import hashlib
import math
import multiprocessing
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Sequence
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, Self

import numpy as np
import psutil

from ....errors import ToolError, UsageError
from ....toolchain import Limits, stage
from ..devices import DEVICES, Device
from ..placement.commands import Launch, Tensor
from ..placement.views import View

_SECONDS_TO_CLOSE = 20
_LINES_SHOWN = 20


class Card:
    """ttnn's device number `device`, reached through the interpreter `python`.

    With `device=None` no card is opened, and only `check` works.
    """

    def __init__(
        self, python: str | os.PathLike[str] | None, device: int | None = 0, limits: Limits | None = None
    ) -> None:
        if device is not None and device < 0:
            raise UsageError(f"a device number is 0 or more, not {device}")
        interpreter = shutil.which(os.fspath(python or sys.executable))
        if interpreter is None:
            raise UsageError(f"--tt-python {python} is not a program that can be run")
        self.device = device
        self.limits = limits or Limits()
        self._lock = threading.Lock()
        self._start(os.path.abspath(interpreter))
        task = "load the TT-Lang compiler" if device is None else f"open device {device}"
        try:
            facts = self._request(f"{task} with {interpreter}", "open", device)
        except ToolError as problem:
            self.close()
            hint = "--tt-python must name a Python with tt-lang and ttnn; tools/tensix-env builds one"
            raise ToolError(f"{problem.reason}\n  {hint}") from None
        # Noted now, since a crash of the worker would orphan them.
        self._processes += _descendants(self._processes)
        self.architecture: str | None = facts.get("architecture")
        self.grid: tuple[int, int] = facts.get("grid", (0, 0))
        self.simulated: bool = facts.get("simulated", False)

    @property
    def description(self) -> str:
        """What runs the kernels, in words for the user."""
        if self.architecture is None:
            return "the TT-Lang compiler, with no card"
        chip = self.architecture.capitalize()
        return f"ttnn device {self.device}, a {f'simulated {chip}' if self.simulated else f'{chip} card'}"

    def require(self, device: Device) -> None:
        """Refuse a card on which kernels made for `device` may not fit."""
        fitting = [
            name
            for name, each in DEVICES.items()
            if each.architecture.name == self.architecture and all(np.less_equal(each.grid, self.grid))
        ]
        if device.name not in fitting:
            columns, rows = self.grid
            raise UsageError(
                f"kernels for {device.name} do not fit {self.description} with {columns}x{rows} cores",
                choices=[f"--target {name}" for name in fitting],
            )

    def allocate(self, tensor: Tensor) -> None:
        """Full of zeros."""
        arguments = tensor.name, tensor.shape, tensor.data_format, tensor.memory, tensor.is_tiled
        self._request(f"allocate {tensor.name}", "allocate", *arguments)

    def write(self, tensor: Tensor, array: np.ndarray) -> None:
        data = bytearray(np.ascontiguousarray(array, np.float32).data)
        self._request(f"upload {tensor.name}", "write", tensor.name, data)

    def read(self, tensor: Tensor) -> np.ndarray:
        """As f32, whatever the data format."""
        data = self._request(f"download {tensor.name}", "read", tensor.name)
        return np.frombuffer(data, np.float32).reshape(tensor.shape)

    def rearrange(self, tensor: Tensor, view: View) -> None:
        self._request(f"lay out {tensor.name}", "rearrange", tensor.name, _plain(view))

    def clone(self, tensor: Tensor, original: Tensor) -> None:
        self._request(f"copy {original.name}", "clone", tensor.name, original.name)

    def free(self, tensor: Tensor) -> None:
        self._request(f"free {tensor.name}", "free", tensor.name)

    def is_finite(self, tensor: Tensor) -> bool:
        return math.isfinite(self._request(f"check {tensor.name}", "total", tensor.name))

    def launch(self, launch: Launch, source: str) -> None:
        names = [tensor.name for tensor in (*launch.inputs, *launch.outputs)]
        self._call("run", launch, source, names)

    def check(self, launch: Launch, source: str) -> None:
        """Compile a kernel, or raise a `ToolError` with the compiler's words."""
        types = [(tensor.shape, tensor.data_format) for tensor in (*launch.inputs, *launch.outputs)]
        self._call("compile", launch, source, types)

    def close(self) -> None:
        self._finalizer()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _start(self, interpreter: str) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="tt-card-"))
        self._log = self._folder / "log"
        # A copy, since a script's folder leads the import path and our modules must not shadow theirs.
        worker = shutil.copy(Path(__file__).with_name("card_worker.py"), self._folder)
        # Importing the functional simulator sets TTLANG_SIM_ONLY, which hides the compiler.
        environment = {name: value for name, value in os.environ.items() if name != "TTLANG_SIM_ONLY"}
        environment["TTLANG_COMPILE_ONLY"] = "1" if self.device is None else "0"
        self._connection, theirs = multiprocessing.Pipe()
        with theirs, self._log.open("wb") as log:
            try:
                child = psutil.Popen(
                    [interpreter, worker, str(theirs.fileno())],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,  # the compiler prints all the C++ that it makes
                    stderr=log,
                    pass_fds=[theirs.fileno()],
                    cwd=self._folder,  # ttnn leaves files in the working directory
                    env=environment,
                    start_new_session=True,  # Ctrl-C is ours to handle; if we die, it sees its socket close
                )
            except OSError as problem:
                shutil.rmtree(self._folder)
                raise ToolError(f"cannot run {interpreter}: {problem.strerror}") from None
        self._processes = [child]
        self._finalizer = weakref.finalize(self, _shut_down, self._processes, self._connection, self._folder)

    def _call(self, verb: str, launch: Launch, source: str, tensors: list[Any]) -> None:
        # The compiler reads a kernel's source from its file. The digest tells kernels of one name apart.
        file = self._folder / f"{hashlib.sha256(source.encode()).hexdigest()[:16]}.py"
        if self._finalizer.alive and not file.exists():
            file.write_text(source, encoding="utf-8")
        try:
            self._request(f"{verb} {launch.kernel}", verb, str(file), launch.kernel, tensors)
        except ToolError as problem:
            raise ToolError(problem.reason.replace(str(file), f"{launch.kernel}.py")) from None

    def _request(self, task: str, method: str, *arguments: object) -> Any:
        with self._lock, stage(f"TT-Lang: {task}"):
            if not self._finalizer.alive:
                raise ToolError(f"cannot {task}: the card is closed")
            try:
                self._connection.send((method, arguments))
                if not self._connection.poll(self.limits.seconds):
                    raise ToolError(
                        f"cannot {task}: no answer in {self.limits.seconds:.3g} s; it may be deadlocked"
                    )
                problem, answer = self._connection.recv()
            except BaseException as failure:
                # Even after Ctrl-C: a late answer would be taken for the next request's.
                last_words = self._log.read_text(errors="replace").splitlines()[-_LINES_SHOWN:]
                _kill(self._processes)
                self.close()
                if isinstance(failure, EOFError | OSError):
                    raise ToolError("\n  ".join([f"cannot {task}: the process ended", *last_words])) from None
                raise
        if problem:
            words = problem.partition("\nbacktrace:")[0].strip().splitlines()[:_LINES_SHOWN]
            raise ToolError(f"cannot {task}: " + "\n  ".join(words))
        return answer


def _plain(view: View) -> Any:
    """A tensor's name, or an op with its inputs and arguments, in built-in types."""
    if view.op == "leaf":
        return view.arguments[0].name
    return view.op, tuple(map(_plain, view.inputs)), view.arguments


def _shut_down(processes: Sequence[psutil.Process], connection: Connection, folder: Path) -> None:
    connection.close()  # the worker then closes its device and exits
    psutil.wait_procs(processes[:1], _SECONDS_TO_CLOSE)
    _kill(processes)
    shutil.rmtree(folder, ignore_errors=True)


def _kill(processes: Sequence[psutil.Process]) -> None:
    """End the worker and what it started. A simulated chip has a session of its own, and would spin on."""
    for process in [*processes, *_descendants(processes)]:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()


def _descendants(processes: Sequence[psutil.Process]) -> list[psutil.Process]:
    try:
        return processes[0].children(recursive=True)
    except psutil.NoSuchProcess:
        return []
