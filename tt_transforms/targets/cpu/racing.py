"""Racing modules in a child process. It imports little, since a tuner starts one for each candidate."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ...toolchain import Limits, call_in_child
from ..signature import Signature
from .runtime import Kernel
from .timing import Timing, race


@dataclass(frozen=True)
class Track:
    """What modules race on."""

    signature: Signature
    inputs: Sequence[np.ndarray]
    threads: int
    limits: Limits


@dataclass(frozen=True)
class Lap:
    binary: bytes
    results: list[np.ndarray]
    timing: Timing


def race_in_child(track: Track, binaries: Sequence[bytes], rounds: int) -> list[Lap]:
    """A module that crashes or hangs takes only the child with it."""
    laps = call_in_child(_race, track, binaries, rounds, what="the module", limits=track.limits)
    return [replace(lap, binary=binary) for lap, binary in zip(laps, binaries)]


def _race(track: Track, binaries: Sequence[bytes], rounds: int) -> list[Lap]:
    kernels = [Kernel(binary, track.signature, threads=track.threads) for binary in binaries]
    results = [[array.copy() for array in kernel.results(*track.inputs)] for kernel in kernels]
    # Every kernel reads the same memory, so that its alignment favours none.
    arguments = [kernels[0].to_device(array) for array in track.inputs]
    timings = race(
        {n: partial(kernel, *arguments) for n, kernel in enumerate(kernels)}, track.threads, rounds
    )
    return [Lap(b"", arrays, timings[n]) for n, arrays in enumerate(results)]
