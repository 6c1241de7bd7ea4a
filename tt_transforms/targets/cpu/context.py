"""A module, loaded into IREE's runtime."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence
from contextlib import nullcontext

import iree.runtime as rt

from ...errors import ToolError, UsageError
from ..archive import Archive
from ..signature import Signature
from . import devices
from .threads import IS_SUPPORTED, MOST_THREADS, Libraries, usable_cores
from .waiting import without_preempting

Modules = Callable[[rt.VmInstance, rt.HalDevice], Sequence[rt.VmModule]]

_loading = threading.Lock()
_contexts: weakref.WeakSet["Context"] = weakref.WeakSet()


class Context:
    """One function of a module, with the module's state. It serves one call at a time: hold `lock`."""

    def __init__(
        self,
        archive: Archive,
        signature: Signature,
        driver: str,
        threads: int | None,
        modules: Modules | None,
    ) -> None:
        self.device = devices.open_device(driver, threads)
        self.lock = threading.Lock()
        self.has_lost_workers = False
        self._has_workers = driver == "local-task"
        self.libraries = None
        if IS_SUPPORTED and not self._has_workers:
            cores = usable_cores() if driver == "team" else 1
            self.libraries = Libraries(
                archive, min(cores, threads or MOST_THREADS), flushes=signature.flushes
            )
        instance = devices.instance()
        try:
            module = rt.VmModule.wrap_buffer(instance, archive.memory)
            imported = modules(instance, self.device) if modules else ()
            hal = rt.create_hal_module(instance, self.device)
            with _loading, self.libraries.in_place() if self.libraries else nullcontext():
                self._context = rt.VmContext(instance, [hal, *imported, module])
        except (RuntimeError, ValueError) as problem:
            raise ToolError(f"IREE's runtime cannot load the module: {self.why(problem)}") from None
        self.invoke = without_preempting(self._context.invoke) if self._has_workers else self._context.invoke
        self.function = module.lookup_function(name := signature.name)
        if self.function is None:
            raise UsageError(f"the module has no function @{name}", choices=module.function_names)
        _contexts.add(self)

    def why(self, problem: Exception) -> str:
        """The cause of a failure: a crash, or else IREE's message without its stack of VM frames."""
        return (self.libraries and self.libraries.crash()) or str(problem).partition("\n")[0]

    def __del__(self) -> None:
        # The module's own buffers go first, so that they are among those released.
        self.__dict__.clear()
        devices.release_spare_memory()

    def _after_fork(self) -> None:
        self.lock = threading.Lock()
        if self._has_workers:
            self.has_lost_workers = True
            devices.immortal(self)


def _after_fork() -> None:
    _loading.release()
    for context in _contexts:
        context._after_fork()


os.register_at_fork(before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_after_fork)
