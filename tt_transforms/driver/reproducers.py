"""A folder with all that it takes to see a crash or a mismatch again."""

import json
import shlex
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from .. import frontends
from ..errors import Error
from ..targets.cpu.flags import with_defaults
from ..toolchain import SCRIPT_FLAG, ChildError, read_file, versions, write_atomically
from ..verification import Case
from .arrays import save_array
from .preparing import Prepared

FORMAT_VERSION = 1


def with_reproducer(
    reason: str,
    prepared: Prepared,
    *,
    failure: ChildError | None = None,
    case: Case | None = None,
    observed: Sequence[np.ndarray] = (),
    tolerance: float | None = None,
) -> str:
    """Write a reproducer, and return `reason` with a line that says where it is."""
    job = prepared.job
    # Weights would take twice the room as text.
    source = job.program.source
    payload = "payload.mlirbc" if isinstance(source, Path) else "payload.mlir"
    files: dict[str, str | bytes] = {
        payload: read_file(source) if isinstance(source, Path) else frontends.linalg_text(job.program),
        "script.mlir": job.script or "",
    }
    groups = {"input": case.inputs, "expected": case.expected, "observed": observed} if case else {}
    arrays = {f"{kind}_{n}.npy": array for kind, group in groups.items() for n, array in enumerate(group)}
    shared = [payload, "--schedule", "script.mlir", "--target", prepared.target_name]
    if case and not job.flags:
        inputs = [f"--input={name}" for name in arrays if name.startswith("input")]
        card = [f"--device={job.device}"] * (job.device is not None)
        card += [f"--tt-python={job.tt_python.absolute()}"] if job.tt_python else []
        command = ["tt-schedule", "run", *shared, f"--function={case.function.symbol}", *inputs, *card]
    else:
        command = ["tt-schedule", "compile", *shared, "-o", "module.vmfb", *job.flags]
    stock = [
        "iree-compile",
        payload,
        *with_defaults(job.flags),
        f"{SCRIPT_FLAG}=script.mlir",
        "-o",
        "module.vmfb",
    ]
    facts: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "error": reason,
        "command": shlex.join(command),
        "stock_command": shlex.join(stock),
        "versions": versions(),
    }
    if case:
        facts |= {"inputs": case.label, "reference": case.reference, "tolerance": tolerance or case.tolerance}
    if failure:
        facts |= {"failed_command": shlex.join(failure.command), "outcome": failure.outcome.value}
        files["stderr.txt"] = failure.stderr
    files["reproducer.json"] = json.dumps(facts, indent=2) + "\n"
    files["reproduce.sh"] = f'#!/bin/sh\ncd "$(dirname "$0")" && exec {facts["command"]}\n'
    try:
        folder = Path(tempfile.mkdtemp(prefix="tt-reproducer-"))
        for name, content in files.items():
            write_atomically(folder / name, content)
        for name, array in arrays.items():
            save_array(folder / name, array)
    except (OSError, Error) as problem:
        return f"{reason}\n  no reproducer could be written: {problem}"
    return f"{reason}\n  reproducer: {folder}"
