"""Compile time and peak memory. Each compile gets a process of its own, with the imports already done."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tt_transforms as tt
from benchmarks.results import Cost
from tt_transforms.targets.cpu.flags import with_defaults
from tt_transforms.targets.signature import Signature
from tt_transforms.toolchain import iree_compile


@dataclass(frozen=True)
class Module:
    binary: bytes
    signature: Signature | None = None
    """For ours: what it takes to rebuild the kernel in another process."""


def scheduled(payload: Path, schedule: str, knobs: Mapping[str, Any]) -> Module:
    kernel = tt.compile(payload, schedule, knobs=knobs, threads=1, cache=False).kernel
    return Module(kernel.binary, kernel.signature)


def stock(payload: Path, flags: Sequence[str] = ()) -> Module:
    return Module(iree_compile(payload.read_bytes(), with_defaults(flags), name=payload.name))


def with_cost(build: Callable[..., Module], *arguments: Any) -> tuple[Module, Cost]:
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__, "tt_transforms.driver", "tt_transforms.recipes"])
    with ProcessPoolExecutor(1, context) as child:
        return child.submit(_watched, build, *arguments).result()


def _watched(build: Callable[..., Module], *arguments: Any) -> tuple[Module, Cost]:
    start = time.perf_counter()
    module = build(*arguments)
    seconds = time.perf_counter() - start
    kib = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return module, Cost(compile_seconds=seconds, compile_peak_bytes=1024 * kib)
