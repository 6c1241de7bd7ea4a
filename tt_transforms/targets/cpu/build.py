"""Compiling for a CPU, with stock iree-compile."""

import json
import platform
import shutil
import tempfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ... import toolchain
from ...toolchain import cache
from ..archive import FORMAT_VERSION, Archive, add_manifest
from ..job import Build, Job
from ..signature import Signature
from .flags import flag_value, only_shape_code, stops_early, why_unrunnable, with_defaults
from .in_place import storable_results, write_in_place
from .machine import Machine

_MANY_WEIGHTS = 200 * 2**20
_STATISTICS = "--iree-scheduling-dump-statistics"
_DEBUG_SYMBOLS = "--iree-llvmcpu-debug-symbols"
_ANY_ALIGNMENT = Path(__file__).with_name("any_alignment.mlir")
_READ_ONLY = Path(__file__).with_name("read_only_arguments.mlir")
_PATTERNS = "--iree-preprocessing-pdl-spec-filename"
_ON_EXECUTABLES = (
    "--iree-hal-preprocess-executables-with=builtin.module(hal.executable.variant(builtin.module("
    "iree-preprocessing-transform-interpreter{transform-spec-path=%s})))"
)


def build(job: Job) -> Build:
    program = job.program
    stored = storable_results(program) if job.out else []
    if not stored and not Signature.of(program).updates:
        return compile_module(program.source, job, job.script)
    with tempfile.TemporaryDirectory() as folder:
        source = write_in_place(program, stored, Path(folder, "payload.mlirbc"))
        return compile_module(source, job, job.script, stored_results={program.entry.symbol: stored})


def compile_module(source: bytes | Path, job: Job, script: str | None = None, **notes: Any) -> Build:
    """Compile `source` with the job's flags, or take it from the cache. `notes` go into its manifest."""
    flags = with_defaults(job.flags)
    if isinstance(source, Path) and source.stat().st_size > _MANY_WEIGHTS:
        # The compiler would hold a packed copy of them. This way the module packs them as it loads.
        flags.insert(0, "--iree-opt-const-eval=false")
    if not job.iree_compile and flag_value(flags, _DEBUG_SYMBOLS) is None:
        flags.insert(0, f"{_DEBUG_SYMBOLS}=false")
    manifest = {**_manifest(job), **job.notes, **notes}
    key = None
    if job.cache and not job.iree_compile and only_shape_code(job.flags) and cache.size_limit():
        key = cache.key_of([source, script or "", json.dumps([flags, manifest]), _ANY_ALIGNMENT, _READ_ONLY])
        if stored := cache.fetch(key):
            return restore(Archive(stored), cache_key=key, was_cached=True)
    archive, dispatches = _compile(source, job, script, flags, manifest)
    if key and archive.manifest:
        cache.store(key, archive.memory)
    return Build(archive, dispatches, unrunnable=_why_not_here(manifest), cache_key=key)


def restore(archive: Archive, **facts: Any) -> Build:
    """A module that we compiled earlier, here or on another machine."""
    return Build(archive, archive.manifest["dispatches"], unrunnable=_why_not_here(archive.manifest), **facts)


def _compile(
    source: bytes | Path, job: Job, script: str | None, flags: list[str], manifest: dict[str, Any]
) -> tuple[Archive, int]:
    """The same run of the compiler counts the dispatches."""
    with tempfile.TemporaryDirectory(dir=toolchain.plain_temporary_folder()) as folder:
        statistics, output = Path(folder, "statistics.json"), Path(folder, "module.vmfb")
        more = ["-o", str(output)]
        if flag_value(flags, f"{_STATISTICS}-format", f"{_STATISTICS}-file") is None:
            more += [f"{_STATISTICS}-format=json", f"{_STATISTICS}-file={statistics}"]
        if not job.verifies_passes and flag_value(flags, "--verify") is None:
            more.append("--verify=false")
        if manifest["borrows"]:
            more.append(_ON_EXECUTABLES % shutil.copy(_ANY_ALIGNMENT, folder))
            more.append(f"{_PATTERNS}={_READ_ONLY}")
        toolchain.iree_compile(
            source,
            [*flags, *more],
            script=script,
            name=job.program.name,
            script_name=job.script_name,
            limits=job.limits,
            executable=job.iree_compile,
        )
        dispatches = _dispatches(statistics)
        output.touch()
        add_manifest(output, manifest | {"dispatches": dispatches})
        with output.open("rb") as file:
            return Archive(toolchain.read_to_memory(file)), dispatches


def _manifest(job: Job) -> dict[str, Any]:
    """What it takes to call the module without its program."""
    is_stock = job.iree_compile is None and not stops_early(job.flags)
    return {
        "format_version": FORMAT_VERSION,
        "entry": job.program.entry.symbol,
        "functions": [asdict(Signature.of(each)) for each in job.program.public_functions],
        "flags": job.flags,
        "compiled_on": platform.machine(),
        "features": sorted(Machine.from_flags(job.flags).features) if is_stock else [],
        "borrows": is_stock and not why_unrunnable(job.flags) and not flag_value(job.flags, _PATTERNS),
    }


def _why_not_here(manifest: Mapping[str, Any]) -> str | None:
    """IREE's loader does not look, so an instruction that this CPU lacks would end the process."""
    if reason := why_unrunnable(manifest["flags"], manifest["compiled_on"]):
        return reason
    missing = set(manifest["features"]) - set(Machine.from_flags().features)
    return f"it needs {', '.join(sorted(missing))}, which this CPU lacks" if missing else None


def _dispatches(statistics: Path) -> int:
    """IREE writes no statistics for a module with nothing to execute."""
    if not statistics.exists() or not statistics.stat().st_size:
        return 0
    return json.loads(statistics.read_bytes())["stream-aggregate"]["execution"]["dispatch-count"]
