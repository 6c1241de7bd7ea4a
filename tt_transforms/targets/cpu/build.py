"""Compiling for a CPU, with stock iree-compile."""

import json
import tempfile
from pathlib import Path

from ... import toolchain
from ..job import Build, Job
from .flags import flag_value, for_this_machine, why_unrunnable, with_defaults
from .machine import Machine

_MANY_WEIGHTS = 200 * 2**20
_STATISTICS = "--iree-scheduling-dump-statistics"


def build(job: Job) -> Build:
    return compile_module(job.program.source, job, job.script)


def compile_module(source: bytes | Path, job: Job, script: str | None = None) -> Build:
    """Compile `source` with the job's flags. The same run of the compiler counts the dispatches."""
    with tempfile.TemporaryDirectory() as folder:
        statistics = Path(folder, "statistics.json")
        flags = with_defaults(job.flags)
        if isinstance(source, Path) and source.stat().st_size > _MANY_WEIGHTS:
            # The compiler would hold a packed copy of them. This way the module packs them as it loads.
            flags.insert(0, "--iree-opt-const-eval=false")
        if flag_value(flags, f"{_STATISTICS}-format", f"{_STATISTICS}-file") is None:
            flags += [f"{_STATISTICS}-format=json", f"{_STATISTICS}-file={statistics}"]
        binary = toolchain.iree_compile(
            source,
            flags,
            script=script,
            name=job.program.name,
            script_name=job.script_name,
            limits=job.limits,
            executable=job.iree_compile,
        )
        return Build(binary, _dispatches(statistics), unrunnable=why_unrunnable(job.flags) or _lacking(job))


def _lacking(job: Job) -> str | None:
    """IREE's loader does not look, so an instruction that this CPU lacks would end the process."""
    if job.iree_compile or for_this_machine(job.flags) == job.flags:
        return None
    missing = set(Machine.from_flags(job.flags).features) - set(Machine.from_flags().features)
    return f"it needs {', '.join(sorted(missing))}, which this CPU lacks" if missing else None


def _dispatches(statistics: Path) -> int:
    """IREE writes no statistics for a module with nothing to execute."""
    if not statistics.exists() or not statistics.stat().st_size:
        return 0
    return json.loads(statistics.read_bytes())["stream-aggregate"]["execution"]["dispatch-count"]
