"""Stock IREE, by default and with its best flags, called as directly as its bindings allow."""

from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import iree.runtime as rt
import numpy as np

from benchmarks import compilation
from benchmarks.cache import cached, payload_file
from benchmarks.peers.peer import Runner
from benchmarks.suite import Case, Family
from tt_transforms.targets.cpu.buffers import to_device, to_host
from tt_transforms.targets.cpu.waiting import without_preempting

DEFAULT = "default"
_O3 = "--iree-opt-level=O3"
_DATA_TILING = "--iree-opt-data-tiling"
_FLAGS = {
    DEFAULT: [],
    "O3": [_O3],
    "data-tiling": [_DATA_TILING],
    "O3+data-tiling": [_O3, _DATA_TILING],
    "O3+data-tiling+im2col": [_O3, _DATA_TILING, "--iree-global-opt-use-im2col-for-convs"],
}
# Data tiling changes only contractions, and im2col only convolutions across channels.
_USEFUL = {Family.TAGGED_BLUR: 2, Family.STENCILS: 2, Family.MATMULS: 4, Family.ROWS: 4, Family.NETWORKS: 5}


def settings(case: Case, quick: bool = False) -> list[str]:
    useful = list(_FLAGS)[: _USEFUL[case.family]]
    return [DEFAULT, useful[-1]] if quick else useful


def keep(case: Case, setting: str, make: Callable[[], bytes]) -> Path:
    return cached(case, f"iree-{setting}.vmfb", make)


def load(case: Case, setting: str, inputs: Sequence[np.ndarray], threads: int) -> Runner:
    binary = keep(case, setting, lambda: compilation.stock(payload_file(case), _FLAGS[setting]).binary)
    runner = bare_runner(binary.read_bytes(), inputs, device(threads))
    # Or else the caller may spin for milliseconds on a worker's core.
    return Runner(without_preempting(runner.call), runner.results) if threads > 1 else runner


@cache
def device(threads: int) -> rt.HalDevice:
    return rt.get_driver("local-sync" if threads == 1 else "local-task").create_default_device(
        allocators=["caching"]
    )


def bare_runner(binary: bytes, inputs: Sequence[np.ndarray], on: rt.HalDevice) -> Runner:
    """Invoke the module's @main on the VM, with no checks and a list of arguments that is built once."""
    instance = rt.VmInstance()
    module = rt.VmModule.copy_buffer(instance, binary)
    context = rt.VmContext(instance, [rt.create_hal_module(instance, on), module])
    main, arguments = module.lookup_function("main"), rt.VmVariantList(len(inputs))
    for array in inputs:
        arguments.push_ref(to_device(on, array))

    def call() -> rt.VmVariantList:
        returned = rt.VmVariantList(1)
        context.invoke(main, arguments, returned)
        return returned

    def results() -> list[np.ndarray]:
        returned = call()
        return [to_host(returned.get_as_object(n, rt.HalBufferView)).copy() for n in range(len(returned))]

    return Runner(call, results)


def peak_bytes(binary: bytes, inputs: Sequence[np.ndarray]) -> int:
    """The most that IREE's allocator holds in one call: inputs, constants, intermediates and results."""
    # A driver hands out one allocator, whose peak is never reset.
    fresh = rt._binding.create_hal_driver("local-sync").create_default_device()
    bare_runner(binary, inputs, fresh).call()
    return sum(fresh.allocator.statistics[f"{memory}_bytes_peak"] for memory in ("host", "device"))
