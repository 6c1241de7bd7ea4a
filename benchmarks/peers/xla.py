"""XLA, through a JAX function that is compiled ahead of time."""

from collections.abc import Sequence

import jax
import numpy as np

from benchmarks.peers.peer import Runner
from benchmarks.suite import Case


def settings(case: Case, quick: bool = False) -> list[str]:
    return ["jit"]


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    # XLA sizes its pool by the cores that the process may use. A pool of one only adds a hand-over.
    options = {"xla_cpu_multi_thread_eigen": threads > 1}
    arguments = jax.device_put(inputs)
    compiled = jax.jit(case.program.fn).lower(*arguments).compile(options)
    return Runner(
        call=lambda: jax.block_until_ready(compiled(*arguments)),
        results=lambda: [np.asarray(result) for result in jax.tree.leaves(compiled(*arguments))],
    )
