"""What the peers compiled, and which of their settings were best, kept between runs."""

import hashlib
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path

import cpuinfo
from platformdirs import user_cache_path

from benchmarks.suite import Case
from tt_transforms.toolchain import write_atomically

ROOT = user_cache_path("tt-transforms") / "benchmarks-v1"
VERSIONS = {
    name: version(name)
    for name in ("iree-base-compiler", "halide", "jaxlib", "numpy", "onnxruntime", "torch")
}


@cache
def processor() -> str:
    facts = cpuinfo.get_cpu_info()
    return f"{facts['brand_raw']} (family {facts.get('family')}, model {facts.get('model')})"


def folder(case: Case) -> Path:
    """Cases with the same payload share a folder; another processor or version of a peer gets a new one."""
    return ROOT / hashlib.sha256(f"{processor()} {VERSIONS} {case.payload}".encode()).hexdigest()[:16]


def cached(case: Case, name: str, make: Callable[[], bytes]) -> Path:
    path = folder(case) / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, make())
    return path


def payload_file(case: Case) -> Path:
    return cached(case, "payload.mlir", case.payload.encode)
