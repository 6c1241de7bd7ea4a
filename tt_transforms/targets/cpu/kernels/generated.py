"""A group of ops as generated kernels, in the form that `s.substitute` takes."""

import functools
from collections.abc import Callable, Sequence

from iree.compiler import ir

from ....errors import ScheduleError
from ....program import Op, Value
from ..machine import Machine
from .emit.module import sizes_in, write_dispatches, write_executable
from .fingerprint import kernel_name
from .footprints import footprints, nbytes, probe
from .fusion import fuse
from .knobs import Knobs
from .outline import outline, task_extents
from .planning import kernels_for
from .reading import Reader
from .support import why_unsupported


class Generated:
    """Computes the result of the last op. The others are computed on the way, as far as it needs them."""

    def __init__(self, ops: Sequence[Op], machine: Machine, knobs: Knobs) -> None:
        for op in ops:
            if reason := why_unsupported(op):
                raise ScheduleError(f"no kernel can be generated for this op: {reason}", op=op)
        self._reader = Reader()
        stages = [self._reader.read(op) for op in ops]
        self.output: Value = ops[-1].results[0]
        stages[-1].tensor.element = self.output.type.element
        # A window's rows, its weights and a few temporaries must fit in the registers.
        stages = fuse(stages, knobs.inline_rows or machine.registers // 2 - 1)
        for array in self._reader.inputs.values():
            array.table = None  # from here on, code depends on no constant's contents
        self.kernels = kernels_for(stages, machine, knobs)
        read = {array for kernel in self.kernels for array in kernel.inputs}
        arrays = [value for value, array in self._reader.inputs.items() if array in read]
        self.inputs: tuple[Value, ...] = tuple(dict.fromkeys([*arrays, *self._reader.sizes.values()]))
        self._names = {k: kernel_name(k, sizes_in(k, self._reader.sizes)) for k in self.kernels}

    @property
    def dispatches(self) -> int:
        return len(self.kernels)

    @property
    def outline(self) -> tuple[str, ...]:
        """The loops of each kernel, a line for each."""
        return tuple(line for kernel in self.kernels for line in outline(kernel))

    @property
    def tile(self) -> dict[str, int]:
        """What one task of the last kernel covers along each of its counters."""
        return task_extents(self.kernels[-1])

    @property
    def scratch_bytes(self) -> int:
        """The most local memory that a task of any kernel holds."""
        return max(
            sum(nbytes(footprints(k.root, probe(k.root, k.step)[0], k.locals)).values()) for k in self.kernels
        )

    @property
    def has_constant_work(self) -> bool:
        return any(kernel.root.tensor.is_constant for kernel in self.kernels)

    def symbols(self) -> dict[str, Callable[[], None]]:
        return {
            name: functools.partial(write_executable, name, kernel, sizes_in(kernel, self._reader.sizes))
            for kernel, name in self._names.items()
        }

    def write_body(self, arguments: Sequence[ir.Value]) -> ir.Value:
        return write_dispatches(
            self._names, dict(zip(self.inputs, arguments)), self._reader.inputs, self._reader.sizes
        )
