"""IREE's devices, which all kernels share, and the memory that they keep for reuse."""

import ctypes
import gc
import os
from collections.abc import Hashable
from functools import cache
from typing import Any

import iree.runtime as rt
from iree.runtime import _binding

from ...errors import UsageError
from .threads import IS_SUPPORTED, MOST_THREADS

# Devices are kept until exit, which the bindings would report as leaks.
_binding.disable_leak_checker()

DRIVERS = ("team", "local-sync", "local-task")

_MOST_SPARE_BYTES = 64 * 2**20
_FEW_SIZES, _MOST_SIZES = 2, 24

_devices: dict[int, rt.HalDevice] = {}
"""By their number of IREE's own workers."""


def choose_driver(threads: int | None, driver: str | None = None) -> str:
    """The driver for a thread count, unless one is named."""
    if threads is not None and (not isinstance(threads, int) or not 1 <= threads <= MOST_THREADS):
        raise UsageError(f"threads must be a whole number from 1 to {MOST_THREADS}, not {threads!r}")
    if driver is None:
        return "local-sync" if threads == 1 else "team" if IS_SUPPORTED else "local-task"
    if driver not in DRIVERS:
        raise UsageError(f"there is no driver named {driver!r}", choices=DRIVERS)
    if driver == "local-sync" and threads not in (None, 1):
        raise UsageError(f"local-sync runs on one thread, not {threads}")
    if driver == "team" and not IS_SUPPORTED:
        raise UsageError("the team driver needs Linux on x86-64", choices=DRIVERS[1:])
    return driver


@cache
def instance() -> rt.VmInstance:
    return rt.VmInstance()


def open_device(driver: str, threads: int | None) -> rt.HalDevice:
    workers = (threads or MOST_THREADS) if driver == "local-task" else 0
    if workers not in _devices:
        # The runtime's flags are global, and are read when a driver is made.
        # A limit keeps each worker on a core of its own. With an exact count they roam, and may share one.
        rt.flags.parse_flags(f"--task_topology_max_group_count={workers or MOST_THREADS}")
        try:
            hal_driver = _binding.create_hal_driver("local-task" if workers else "local-sync")
            _devices[workers] = immortal(hal_driver.create_default_device(allocators=["caching"]))
        finally:
            rt.flags.parse_flags(f"--task_topology_max_group_count={MOST_THREADS}")
    return _devices[workers]


def immortal(thing: Any) -> Any:
    """Never destroyed, not even at exit: results may outlive a device, and a fork has lost its threads."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(thing))
    return thing


def release_spare_memory() -> None:
    for device in list(_devices.values()):
        device.allocator.trim()


class SpareMemory:
    """An allocator keeps freed buffers for calls of the same sizes. This lets go of them as sizes move on."""

    def __init__(self, device: rt.HalDevice) -> None:
        self._allocator = device.allocator
        self._sizes: set[Hashable] = set()
        self._allocated = self._ever_allocated()

    def expect(self, sizes: Hashable) -> None:
        if sizes in self._sizes:
            return
        is_much = self._ever_allocated() - self._allocated > _MOST_SPARE_BYTES
        if len(self._sizes) >= (_FEW_SIZES if is_much else _MOST_SIZES):
            self._allocator.trim()
            self._sizes.clear()
            self._allocated = self._ever_allocated()
        self._sizes.add(sizes)

    def _ever_allocated(self) -> int:
        return self._allocator.statistics["device_bytes_allocated"]


def _after_collection(phase: str, info: dict[str, int]) -> None:
    """As with Python's own free lists. It covers results that are dropped after their kernel."""
    if phase == "stop" and info["generation"] == 2:
        release_spare_memory()


def _forget_workers() -> None:
    for workers in _devices.keys() - {0}:
        del _devices[workers]


gc.callbacks.append(_after_collection)
os.register_at_fork(after_in_child=_forget_workers)
