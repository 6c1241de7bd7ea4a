"""OpenBLAS, through NumPy."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.peers.peer import Runner, output_for
from benchmarks.suite import Case


def settings(case: Case, quick: bool = False) -> list[str]:
    return ["numpy"] if case.blas else []


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    assert case.blas
    threadpool_limits(threads, "blas")
    output = output_for(case, inputs)
    return Runner.filling(partial(case.blas, *inputs, out=output), output)
