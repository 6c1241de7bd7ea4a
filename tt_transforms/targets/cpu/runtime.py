"""Calling a compiled module on NumPy arrays, through IREE's runtime."""

import threading
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import iree.runtime as rt
import numpy as np
from iree.runtime import _binding
from iree.runtime.dtypes import map_dtype_to_hal_element_type

from ...errors import ToolError, UsageError
from ...program import Type
from ...program.types import DTYPES
from ..job import Build
from ..signature import Signature, as_array
from .waiting import without_preempting

# Devices are kept until exit, which the bindings would report as leaks.
_binding.disable_leak_checker()

DRIVERS = ("local-sync", "local-task")
MOST_THREADS = 64

_MEMORY = int(rt.MemoryType.DEVICE_LOCAL | rt.MemoryType.HOST_VISIBLE)
_USAGE = int(rt.BufferUsage.DEFAULT | rt.BufferUsage.MAPPING)
_ELEMENT_TYPES = {dtype: map_dtype_to_hal_element_type(dtype) for dtype in DTYPES.values()}
_DTYPES = {int(element_type): dtype for dtype, element_type in _ELEMENT_TYPES.items()} | {
    int(getattr(rt.HalElementType, f"INT_{bits}")): np.dtype(f"int{bits}") for bits in (8, 16, 32, 64)
}


def to_device(device: rt.HalDevice, array: np.ndarray) -> rt.HalBufferView:
    """A copy of `array` in the device's memory."""
    # As bytes, because the buffer protocol has no code for bf16.
    data = np.ascontiguousarray(array).reshape(-1).view(np.uint8)
    buffer = device.allocator.allocate_buffer_copy(_MEMORY, _USAGE, device, data)
    return rt.HalBufferView(buffer, array.shape, _ELEMENT_TYPES[array.dtype])


def to_host(view: rt.HalBufferView) -> np.ndarray:
    """The device's own memory as an array, which keeps that memory alive."""
    dtype = _DTYPES[int(view.element_type)]
    if not view.byte_length:
        return np.empty(view.shape, dtype)
    return view.map().asarray([view.byte_length], np.dtype(np.uint8)).view(dtype).reshape(view.shape)


class DeviceArray:
    """An array that stays in the runtime's memory between calls."""

    __slots__ = ("_view", "dtype", "shape")

    def __init__(self, view: rt.HalBufferView, dtype: np.dtype[Any]) -> None:
        self._view = view
        self.dtype = dtype
        self.shape = tuple(view.shape)

    def to_host(self) -> np.ndarray:
        """A copy in NumPy's memory."""
        return to_host(self._view).view(self.dtype).copy()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> np.ndarray:
        return np.asarray(self.to_host(), dtype)

    def __repr__(self) -> str:
        return f"<DeviceArray {self.shape} {self.dtype}>"


class Kernel:
    """A compiled function. It returns device arrays if given any, and otherwise NumPy arrays.

    `threads=1` runs on the calling thread (`local-sync`). Otherwise IREE's workers run it (`local-task`):
    one for each core, and at most that many. `driver` overrides the choice.
    """

    def __init__(
        self,
        binary: bytes,
        signature: Signature,
        *,
        threads: int | None = None,
        driver: str | None = None,
        modules: Callable[[rt.VmInstance, rt.HalDevice], Sequence[rt.VmModule]] | None = None,
        redo: Callable[[], bytes | None] | None = None,
    ) -> None:
        self.binary = binary
        self.signature = signature
        self.driver = choose_driver(threads, driver)
        self._threads, self._redo = threads, redo
        self._device = _open_device(self.driver, threads)
        instance = _instance()
        try:
            module = rt.VmModule.copy_buffer(instance, binary)
            imported = modules(instance, self._device) if modules else ()
            hal = rt.create_hal_module(instance, self._device)
            self._context = rt.VmContext(instance, [hal, *imported, module])
        except (RuntimeError, ValueError) as problem:
            raise ToolError(f"IREE's runtime cannot load the module: {_status(problem)}") from None
        invoke = self._context.invoke
        self._invoke = without_preempting(invoke) if self.driver == "local-task" else invoke
        self._function = module.lookup_function(signature.name)
        if self._function is None:
            raise UsageError(f"the module has no function @{signature.name}", choices=module.function_names)
        self._inputs = [type_.is_tensor for type_ in signature.inputs]
        self._outputs = [(type_.is_tensor, type_.dtype) for type_ in signature.outputs]
        self._exact = [(type_.shape, type_.dtype) for type_ in signature.inputs]
        self._lock = threading.Lock()  # a VM context serves one call at a time

    def to_device(self, array: Any) -> DeviceArray:
        """Copy an array to the device once, for any number of calls."""
        if isinstance(array, DeviceArray):
            return array
        host = np.asarray(array)
        if host.dtype not in _ELEMENT_TYPES:
            raise UsageError(f"IREE has no type for an array of {host.dtype}")
        return DeviceArray(to_device(self._device, host), host.dtype)

    def __call__(self, *arguments: Any) -> Any:
        """One result, or a tuple of several."""
        results = self.results(*arguments)
        return results[0] if len(results) == 1 else tuple(results)

    def results(self, *arguments: Any) -> list[Any]:
        """The results as a list, however many there are."""
        given = rt.VmVariantList(len(arguments))
        resident = False
        for argument, is_tensor in zip(self._checked(arguments), self._inputs):
            if not is_tensor:
                number = np.asarray(argument).item()
                (given.push_float if isinstance(number, float) else given.push_int)(number)
            elif type(argument) is DeviceArray:
                resident = True
                given.push_ref(argument._view)
            else:
                given.push_ref(to_device(self._device, argument))
        returned = rt.VmVariantList(len(self._outputs) + len(self.signature.checks))
        with self._lock:
            try:
                self._invoke(self._function, given, returned)
            except (RuntimeError, ValueError, IndexError) as problem:
                raise ToolError(f"@{self.signature.name} failed: {_status(problem)}") from None
            finally:
                other = self._redo() if self._redo else None
        if other:
            return Kernel(other, self.signature, threads=self._threads, driver=self.driver).results(
                *arguments
            )
        results: list[Any] = []
        for number, (is_tensor, dtype) in enumerate(self._outputs):
            if is_tensor:
                view = returned.get_as_object(number, rt.HalBufferView)
                results.append(DeviceArray(view, dtype) if resident else to_host(view).view(dtype))
            else:
                results.append(np.array(returned.get_variant(number)).astype(dtype))
        for number in range(len(results), len(returned)):
            results.append(to_host(returned.get_as_object(number, rt.HalBufferView)))
        return self.signature.passed(results)

    def _checked(self, arguments: Sequence[Any]) -> Sequence[Any]:
        if [(each.shape, each.dtype) if type(each) in _ARRAYS else None for each in arguments] == self._exact:
            return arguments
        types = [*self.signature.inputs, *[Type((), "f32")] * len(arguments)]
        arrays = [
            each if type(each) is DeviceArray else as_array(each, types[number], number)
            for number, each in enumerate(arguments)
        ]
        self.signature.check(arrays)
        return arrays

    def __repr__(self) -> str:
        return f"<Kernel {self.signature} on {self.driver}>"


_ARRAYS = (DeviceArray, np.ndarray)


def load(
    build: Build, signature: Signature, *, threads: int | None = None, driver: str | None = None
) -> Kernel:
    """One function of a build."""
    if build.unrunnable:
        raise UsageError(f"the module cannot run here: {build.unrunnable}")
    return Kernel(
        build.binary, signature, threads=threads, driver=driver, modules=build.modules, redo=build.redo
    )


def run_on_used_memory(
    binary: bytes, signature: Signature, calls: Sequence[Sequence[Any]]
) -> list[list[np.ndarray]]:
    """The results for each list of arguments, each from the module's first state.

    New memory is zeroed, which hides code that forgets to clear a sum or to write an element. So each call is
    made twice, and the second is given the buffers of the first, spoiled.
    """

    def spoil(results: Sequence[np.ndarray]) -> None:
        for result in results:
            result.reshape(-1).view(np.uint8)[:] = 0xFF

    every = []
    for arguments in calls:
        spoil(Kernel(binary, signature).results(*arguments))
        every.append(Kernel(binary, signature).results(*arguments))
    return every


def choose_driver(threads: int | None, driver: str | None = None) -> str:
    """The HAL driver for a thread count, unless one is named."""
    if threads is not None and (not isinstance(threads, int) or not 1 <= threads <= MOST_THREADS):
        raise UsageError(f"threads must be a whole number from 1 to {MOST_THREADS}, not {threads!r}")
    if driver is None:
        return "local-sync" if threads == 1 else "local-task"
    if driver not in DRIVERS:
        raise UsageError(f"there is no driver named {driver!r}", choices=DRIVERS)
    if driver == "local-sync" and threads not in (None, 1):
        raise UsageError(f"local-sync runs on one thread, not {threads}")
    return driver


@cache
def _instance() -> rt.VmInstance:
    return rt.VmInstance()


@cache
def _open_device(driver: str, threads: int | None) -> rt.HalDevice:
    # The runtime's flags are global, and are read when a driver is made.
    # A limit keeps each worker on a core of its own. With an exact count they roam, and at times share one.
    rt.flags.parse_flags(f"--task_topology_max_group_count={threads or MOST_THREADS}")
    try:
        return _binding.create_hal_driver(driver).create_default_device(allocators=["caching"])
    finally:
        rt.flags.parse_flags(f"--task_topology_max_group_count={MOST_THREADS}")


def _status(problem: Exception) -> str:
    """IREE's message without its stack of VM frames."""
    return str(problem).partition("\n")[0]
