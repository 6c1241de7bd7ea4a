"""The machine's limits of arithmetic and bandwidth, measured with two small Halide kernels."""

from collections.abc import Callable
from functools import cache, partial

import halide as hl
import numpy as np

from benchmarks.peers.halide_library import TARGET
from benchmarks.peers.peer import aligned
from tt_transforms.tuning.timing import race

_LANES = TARGET.natural_vector_size(hl.Float(32))
_CHAINS = 12
"""Independent multiply-adds in flight: more than any core's latency times its number of FMA units."""
_STEPS = 100_000


@cache
def peak_flops(threads: int) -> float:
    x, core = hl.Var("x"), hl.Var("core")
    factor, steps = hl.Param(hl.Float(32), "factor"), hl.RDom([(0, _STEPS)])
    chain, result = hl.Func("chain"), hl.Func("result")
    chain[x, core] = hl.f32(x + core)
    chain[x, core] = hl.select(steps.x >= 0, chain[x, core] * factor + factor, 0.0)
    result[x, core] = chain[x, core]
    result.bound(x, 0, _CHAINS * _LANES).parallel(core)
    chain.compute_at(result, core).store_in(hl.MemoryType.Register).vectorize(x, _LANES).unroll(x)
    chain.update().reorder(x, steps.x).vectorize(x, _LANES).unroll(x)
    output = np.empty((threads, _CHAINS * _LANES), np.float32)
    call = partial(result.compile_to_callable([factor], TARGET), 0.5, output)
    return 2 * _STEPS * output.size / race({"fma": call}, threads, rounds=10)["fma"].least


@cache
def _copy_kernel() -> hl.Callable:
    x, core = hl.Var("x"), hl.Var("core")
    source, result = hl.ImageParam(hl.Float(32), 2, "source"), hl.Func("result")
    # Without the addition Halide calls memcpy, whose stores bypass the cache on large blocks.
    result[x, core] = source[x, core] + 1.0
    result.vectorize(x, 4 * _LANES).parallel(core)
    return result.compile_to_callable([source], TARGET)


def copy(byte_count: int, threads: int) -> Callable[[], object]:
    """A call that touches this many bytes, so that it meets the same caches as a program of that size."""
    shape = threads, max(byte_count // (8 * threads * _LANES), 4) * _LANES
    return partial(_copy_kernel(), aligned(np.ones(shape, np.float32)), aligned(np.ones(shape, np.float32)))
