"""Calling a compiled module on NumPy arrays, through IREE's runtime."""

import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from iree.runtime import HalBufferView, VmVariantList

from ...errors import ToolError, UsageError
from ...program import Type
from ..archive import Archive
from ..job import Build
from ..signature import Signature, as_array, as_destination
from .buffers import BORROWED, ELEMENT_TYPES, MEMORY, USAGE, DeviceArray, address, as_if_writable, overlapping
from .buffers import to_device as to_device
from .buffers import to_host as to_host
from .context import Context, Modules
from .devices import SpareMemory, choose_driver
from .threads import MOST_THREADS, Usage
from .weights import with_weights

__all__ = ["MOST_THREADS", "DeviceArray", "Kernel", "choose_driver", "load", "run_on_used_memory"]

_ARRAYS = (DeviceArray, np.ndarray)
_SCALAR = object()
_EMPTY = np.empty(0)
_LENT = USAGE | BORROWED


class Kernel:
    """A compiled function. It returns device arrays if given any, and otherwise NumPy arrays.

    The calling thread does the work, with as many helpers as pay: at most one thread a core, and `threads` in
    all. `driver` may name one of IREE's own instead.
    """

    def __init__(
        self,
        binary: Archive | bytes,
        signature: Signature,
        *,
        threads: int | None = None,
        driver: str | None = None,
        modules: Modules | None = None,
    ) -> None:
        self.archive = binary if isinstance(binary, Archive) else Archive(binary)
        self.signature = signature
        self.driver = choose_driver(threads, driver)
        self.threads = 1 if self.driver == "local-sync" else threads
        self._threads, self._modules = threads, modules
        self._load()
        facts = self.archive.manifest
        # Stock IREE's code assumes aligned arguments and may write them. A module with state may keep one.
        self._borrows = facts.get("borrows", False) and not signature.has_state
        self._stored: list[int] = facts.get("stored_results", {}).get(signature.name, [])
        """The results that the module writes into further arguments."""
        self._homes = dict(signature.updates) | {
            n: i for i, n in enumerate(self._stored, len(signature.inputs))
        }
        """For each result that may be written in place, the number of its argument."""
        taken = [*signature.inputs, *(signature.outputs[number] for number in self._stored)]
        self._elements = [ELEMENT_TYPES[type_.dtype] if type_.is_tensor else None for type_ in taken]
        self._returned: list[tuple[int, Any, Any]] = [
            *((number, _known_shape(type_), type_.dtype) for number, type_ in enumerate(signature.outputs)),
            *((number, None, None) for number, _ in enumerate(signature.checks, len(signature.outputs))),
        ]
        self._is_plain = not (signature.checks or self._homes)
        self._accepted: list[Any] | None = None

    def _load(self) -> None:
        modules = with_weights(self.signature, self._modules)
        self.context = Context(self.archive, self.signature, self.driver, self._threads, modules)
        self._device = self.context.device
        self._import = self._device.allocator.import_host_allocation
        self._spare = SpareMemory(self._device)

    @property
    def binary(self) -> bytes:
        return bytes(self.archive)

    def to_device(self, array: Any) -> DeviceArray:
        """Copy an array to the device once, for any number of calls."""
        if isinstance(array, DeviceArray):
            return array
        host = as_array(array)
        if host.dtype not in ELEMENT_TYPES:
            raise UsageError(f"IREE has no type for an array of {host.dtype}")
        return DeviceArray(to_device(self._device, host), host.dtype)

    def __call__(self, *arguments: Any, out: Any = None) -> Any:
        """One result, or a tuple of several. `out` is an array, or one for each result, to put them in."""
        return self.call(arguments, out)

    def call(self, arguments: Sequence[Any], out: Any = None) -> Any:
        if self._is_plain and out is None:
            results = self.execute(self._checked(arguments))
        else:
            results = self._call_in_place(arguments, out)
        return results[0] if len(results) == 1 else tuple(results)

    def results(self, *arguments: Any) -> list[Any]:
        """The results as a list, the new values of updated arguments among them. No argument is changed."""
        arrays = self.with_own_updates(arguments)
        homes = [self._new_home(number, arrays) for number in self._stored]
        return self.signature.passed(self.execute([*arrays, *homes]))

    def with_own_updates(self, arguments: Sequence[Any]) -> list[Any]:
        """The arguments, with a copy of each that a call would change."""
        arrays = list(self._checked(arguments))
        for _, number in self.signature.updates:
            arrays[number] = self._copy(arrays[number])
        return arrays

    @property
    def times_dispatches(self) -> bool:
        return self.context.libraries is not None

    def timed(self, arguments: Sequence[Any]) -> tuple[float, dict[str, Usage]]:
        """The seconds of one call and, where it `times_dispatches`, what each function did in it."""
        if self.context.libraries:
            return self.context.libraries.timed(partial(self.call, arguments))
        start = time.perf_counter()
        self.call(arguments)
        return time.perf_counter() - start, {}

    def execute(self, arguments: Sequence[Any]) -> list[Any]:
        """All that the module returns for checked arguments, the verdicts of its own checks included."""
        if self.context.has_lost_workers:
            self._reload()
        context, given, resident = self.context, VmVariantList(len(arguments)), False
        for argument, element in zip(arguments, self._elements):
            if element is None:
                number = np.asarray(argument).item()
                (given.push_float if isinstance(number, float) else given.push_int)(number)
            elif type(argument) is DeviceArray:
                resident = True
                given.push_ref(argument._view)
            elif self._borrows and type(argument) is np.ndarray and argument.flags.carray:
                given.push_ref(HalBufferView(self._import(argument, MEMORY, _LENT), argument.shape, element))
            else:
                given.push_ref(self._unusual(argument, element))
        returned = VmVariantList(len(self._returned))
        with context.lock:
            try:
                context.invoke(context.function, given, returned)
            except (RuntimeError, ValueError, IndexError) as problem:
                raise ToolError(f"@{self.signature.name} failed: {context.why(problem)}") from None
        results: list[Any] = []
        for number, shape, dtype in self._returned:
            if shape is _SCALAR:
                results.append(np.array(returned.get_variant(number)).astype(dtype))
                continue
            view = returned.get_as_object(number, HalBufferView)
            buffer = view.get_buffer()
            if buffer.allowed_usage() & BORROWED or number in self.signature.from_state:
                results.append(self._not_new(number, to_host(view, dtype), arguments, resident))
            elif resident and dtype is not None:
                results.append(DeviceArray(view, dtype))
            else:
                results.append(np.ndarray(shape, dtype, buffer.map()) if shape else to_host(view, dtype))
        return results if resident or len(results) < 2 else self._apart(results)

    def _unusual(self, array: np.ndarray | DeviceArray, element: int) -> HalBufferView:
        if isinstance(array, DeviceArray):  # of another target
            return to_device(self._device, array.to_host())
        if self._borrows and array.flags.c_contiguous and array.flags.aligned:
            return HalBufferView(self._import(as_if_writable(array), MEMORY, _LENT), array.shape, element)
        return to_device(self._device, array)

    def _not_new(self, number: int, array: np.ndarray, arguments: Sequence[Any], resident: bool) -> Any:
        """A result that may be an argument's memory, or the module's state: its own home, or else a copy."""
        home = arguments[self._homes[number]] if number in self._homes else None
        if isinstance(home, np.ndarray) and home.shape == array.shape and address(home) == address(array):
            return home
        return self.to_device(array) if resident else array.copy()

    def _apart(self, results: list[np.ndarray]) -> list[np.ndarray]:
        """IREE gives equal results one buffer."""
        for number in overlapping(results):
            results[number] = results[number].copy()
        return results

    def _call_in_place(self, arguments: Sequence[Any], out: Any) -> list[Any]:
        """A call that puts some results into the caller's arrays: updated arguments, and `out`."""
        signature, arrays = self.signature, list(self._checked(arguments))
        given = signature.destinations(arguments, out)
        targets = {
            number: each if isinstance(each, DeviceArray) else as_destination(each, signature, number)
            for number, each in given.items()
        }
        for number in self._stored:
            target = targets.get(number)
            arrays.append(target if isinstance(target, np.ndarray) else self._new_home(number, arrays))
        if self._homes:
            # The module takes it for granted that it does not read what it writes.
            hosted = [
                each if isinstance(each, np.ndarray) and each.flags.c_contiguous else _EMPTY
                for each in arrays
            ]
            uses = Counter(map(id, arrays))
            shared = overlapping(hosted)
            for index in self._homes.values():
                if index in shared or uses[id(arrays[index])] > 1:
                    arrays[index] = self._copy(arrays[index])
        results = signature.passed(self.execute(arrays))
        for number, target in targets.items():
            if target.shape != results[number].shape:
                raise UsageError(
                    f"result {number} of @{signature.name} has shape {results[number].shape}, "
                    f"but the array for it has {target.shape}"
                )
        for number, target in targets.items():
            if isinstance(target, DeviceArray):
                target.take(self.to_device(results[number]))
            elif results[number] is not target:
                target[...] = results[number]
        return [given.get(number, results[number]) for number in signature.visible]

    def _copy(self, array: Any) -> Any:
        return (
            self.to_device(array.to_host()) if isinstance(array, DeviceArray) else np.array(array, order="C")
        )

    def _new_home(self, number: int, arguments: Sequence[Any]) -> Any:
        type_ = self.signature.outputs[number]
        buffer = self._device.allocator.allocate_buffer(MEMORY, USAGE, type_.nbytes)
        view = HalBufferView(buffer, type_.shape, ELEMENT_TYPES[type_.dtype])
        resident = DeviceArray in map(type, arguments)
        return DeviceArray(view, type_.dtype) if resident else to_host(view, type_.dtype)

    def _checked(self, arguments: Sequence[Any]) -> Sequence[Any]:
        kinds = [(each.shape, each.dtype) if type(each) in _ARRAYS else None for each in arguments]
        if kinds == self._accepted:
            return arguments
        types = [*self.signature.inputs, *[None] * len(arguments)]
        arrays = [
            each if isinstance(each, DeviceArray) else as_array(each, types[number], number)
            for number, each in enumerate(arguments)
        ]
        if (kinds := [(each.shape, each.dtype) for each in arrays]) != self._accepted:
            self.signature.check(arrays)
            self._spare.expect(tuple(kinds))
            self._accepted = kinds
        return arrays

    def _reload(self) -> None:
        if self.signature.has_state:
            raise UsageError(
                f"@{self.signature.name} keeps its state with IREE's workers, which a fork does not copy: "
                "load it again in this process"
            )
        self._load()

    def __repr__(self) -> str:
        return f"<Kernel {self.signature} on {self.driver}>"


def _known_shape(type_: Type) -> Any:
    """A shape that saves asking IREE for it at each call, if there is one."""
    return _SCALAR if not type_.is_tensor else type_.shape if type_.is_static and type_.size else None


def load(
    build: Build, signature: Signature, *, threads: int | None = None, driver: str | None = None
) -> Kernel:
    """One function of a build."""
    if build.unrunnable:
        raise UsageError(f"the module cannot run here: {build.unrunnable}")
    if build.load:
        return build.load(signature, threads, driver)
    return Kernel(build.archive, signature, threads=threads, driver=driver)


def run_on_used_memory(
    binary: Archive | bytes, signature: Signature, calls: Sequence[Sequence[Any]]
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
        first, second = Kernel(binary, signature), Kernel(binary, signature)
        spoil(first.results(*arguments))
        every.append(second.results(*arguments))
    return every
