"""A function of a program that was compiled for Tensix."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ....errors import ToolError
from ....program import Type
from ...archive import Archive
from ...cpu.runtime import DeviceArray, Kernel
from ...signature import Signature, as_array
from .arrays import TensixArray
from .executor import IDLE, Executor, Frame, LeakedNaN

_STAND_IN = Type((1,), "f32")


def _on_host(argument: Any) -> np.ndarray:
    """With no copy, since a table of which the host reads a few rows may be large."""
    held = argument.contents.host if isinstance(argument, TensixArray) else None
    return np.asarray(argument if held is None else held)


class Function(Kernel):
    """The host module gets stand-ins for the arguments that only the device reads, and for such results."""

    def __init__(
        self,
        host: Archive,
        executor: Executor,
        for_cpu: Callable[[], Archive],
        signature: Signature,
        **options: Any,
    ) -> None:
        partition = executor.generation.partition
        function = next(
            each for each in executor.generation.scheduled.public_functions if each.symbol == signature.name
        )
        on_device = partition.returns.get(function.children[-1], {})
        outputs = tuple(_STAND_IN if n in on_device else each for n, each in enumerate(signature.outputs))
        super().__init__(
            host,
            replace(signature, outputs=outputs),
            modules=lambda _, device: [executor.module(device)],
            **options,
        )
        self.signature = signature
        self._executor, self._for_cpu, self._options = executor, for_cpu, options
        self._state = {
            slot: TensixArray.of(slot.initial)
            for slots in partition.writes.values()
            for slot in slots.values()
            if slot.initial is not None
        }
        self._host_reads = [
            not type_.is_tensor
            or any(
                user in partition.host_ops or (user.parent is function and not user.results)
                for user in argument.users
            )
            for argument, type_ in zip(function.arguments, signature.inputs)
        ]

    def to_device(self, array: Any) -> DeviceArray:
        if isinstance(array, TensixArray):
            return array
        return TensixArray.of(array.to_host() if isinstance(array, DeviceArray) else as_array(array))

    def execute(self, arguments: Sequence[Any]) -> list[Any]:
        is_resident, executor = any(isinstance(each, DeviceArray) for each in arguments), self._executor
        frame = Frame(arguments, len(self.signature.outputs) if is_resident else 0, dict(self._state))
        with executor.lock:
            executor.begin(frame)
            try:
                results = self._on_device(frame)
                self._state = {slot: frame.slots[slot] for slot in self._state}
            except LeakedNaN:
                executor.tally.was_redone = True
                results = self._on_cpu(arguments)
            finally:
                executor.frame = IDLE
        for number, type_ in enumerate(self.signature.outputs):
            if isinstance(result := results[number], TensixArray):
                result.dtype = type_.dtype
            elif type_.is_tensor:
                result = result.view(type_.dtype)
                results[number] = TensixArray.of(result) if is_resident else result
        return results

    def _on_device(self, frame: Frame) -> list[Any]:
        given = [
            _on_host(argument) if is_read else np.zeros(1, argument.dtype)
            for argument, is_read in zip(frame.arguments, self._host_reads)
        ]
        try:
            results = super().execute(given)
        except ToolError:
            if frame.failure:
                raise frame.failure from None
            raise
        return [frame.results.get(number, result) for number, result in enumerate(results)]

    def _on_cpu(self, arguments: Sequence[Any]) -> list[Any]:
        if self.signature.has_state:
            raise ToolError(
                f"@{self.signature.name} met a NaN that its kernels may have spread, and it keeps state, "
                "so the CPU cannot repeat the call"
            )
        return Kernel(self._for_cpu(), self.signature, **self._options).execute(
            list(map(np.array, arguments))
        )
