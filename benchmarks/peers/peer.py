"""What every peer provides."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import jax
import numpy as np

from benchmarks.suite import Case


@dataclass(frozen=True)
class Runner:
    """A compiled program with its inputs already in place."""

    call: Callable[[], object]
    """Run once, and return when the results are complete."""
    results: Callable[[], Sequence[np.ndarray]]
    """Run once, and fetch the results."""

    @staticmethod
    def filling(call: Callable[[], object], output: np.ndarray) -> "Runner":
        """For a call that writes into an array which it was given."""

        def results() -> list[np.ndarray]:
            output.fill(np.nan)
            call()
            return [output]

        return Runner(call, results)


class Peer(Protocol):
    def settings(self, case: Case, quick: bool = False) -> Sequence[str]:
        """The ways in which this peer can run the case, if any. `quick` leaves out the less likely."""

    def load(self, case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner: ...


def aligned(array: np.ndarray, offset: int = 0) -> np.ndarray:
    """A copy that starts on a cache line, as IREE's and XLA's own buffers do, or `offset` past one."""
    memory = np.empty(array.nbytes + 64, np.uint8)
    start = (offset - memory.ctypes.data) % 64
    copy = memory[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def output_for(case: Case, inputs: Sequence[np.ndarray]) -> np.ndarray:
    """Room for the result of a case that has one."""
    result = jax.eval_shape(case.program.fn, *inputs)
    return aligned(np.empty(result.shape, result.dtype))
