"""How fast this machine can multiply and add, read and copy, as measured by the kernels in limits.mlir."""

import math
import time
from functools import cache
from pathlib import Path

import numpy as np
from iree.compiler import ir

from ...program import Program
from ...program.contexts import new_context
from ..job import Build, Job
from ..signature import Signature
from .build import compile_module
from .runtime import load

_SOURCE = Path(__file__).with_suffix(".mlir")
_ROWS = 64
_CHAINS = {"narrow": 96, "wide": 192}
_STEPS = 8192
_LEAST_BYTES, _MOST_BYTES = 2**16, 2**28
_SECONDS, _FEWEST_RUNS = 0.03, 4


@cache
def peak_flops(threads: int | None) -> float:
    """In f32, a second. A multiply-add is two."""
    return max(
        2 * width * _ROWS * _STEPS / _least_seconds(name, _STEPS, threads) for name, width in _CHAINS.items()
    )


def read_bandwidth(working_set: int, threads: int | None) -> float:
    """Bytes a second, from whichever cache holds that many."""
    return _bandwidth("read", _rounded(working_set), threads)


def copy_bandwidth(working_set: int, threads: int | None) -> float:
    """Bytes read and written a second."""
    return 2 * _bandwidth("copy", _rounded(working_set) // 2, threads)


def _rounded(size: int) -> int:
    """Down, since a smaller set is no slower."""
    return 2 ** int(math.log2(min(max(size, _LEAST_BYTES), _MOST_BYTES)))


@cache
def _bandwidth(name: str, size: int, threads: int | None) -> float:
    return size / _least_seconds(name, size // (4 * _ROWS), threads)


def _least_seconds(name: str, columns: int, threads: int | None) -> float:
    build, signatures = _kernels()
    kernel = load(build, signatures[name], threads=threads)
    rows = kernel.to_device(np.broadcast_to(np.float32(1), (_ROWS, columns)))
    times: list[float] = []
    enough = time.perf_counter() + _SECONDS
    while len(times) < _FEWEST_RUNS or time.perf_counter() < enough:
        seconds, dispatches = kernel.timed([rows])
        times.append(dispatches[name].seconds if dispatches else seconds)
    return min(times)


@cache
def _kernels() -> tuple[Build, dict[str, Signature]]:
    source = _SOURCE.read_bytes()
    program = Program(ir.Module.parse(source, new_context()), source, _SOURCE.name)
    signatures = {each.symbol: Signature.of(each) for each in program.public_functions}
    return compile_module(source, Job(program, None)), signatures
