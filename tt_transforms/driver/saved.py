"""Modules in files, which can be called again without their payload."""

import json
import os
from pathlib import Path
from typing import Any

from .. import targets
from ..errors import Error, PayloadError, UsageError
from ..frontends.files import MODULE_MARK
from ..targets.archive import FORMAT_VERSION, Archive
from ..targets.cpu import build as cpu
from ..targets.job import Build
from ..targets.signature import Signature
from ..toolchain import read_file, read_to_memory, stage
from .preparing import Options, Prepared, prepare
from .schedules import RawScript

_JOB, _PAYLOAD = "tt-job.json", "tt-payload.mlirbc"


def to_save(build: Build, prepared: Prepared) -> Archive:
    """A CPU's module is whole. Tensix kernels are Python, written anew from the program at loading."""
    if prepared.target_name == "cpu" or build.unrunnable or not build.archive.manifest:
        return build.archive
    job = prepared.job
    facts = {
        "target": prepared.target_name,
        "name": job.program.name,
        "script": job.script,
        "flags": job.flags,
    }
    source = read_file(job.program.source) if isinstance(job.program.source, Path) else job.program.source
    return build.archive.with_members({_JOB: json.dumps(facts).encode(), _PAYLOAD: source})


def is_saved(payload: Any) -> bool:
    """Whether it names a compiled module, as opposed to a program."""
    if not isinstance(payload, str | os.PathLike) or not os.path.isfile(payload):
        return False
    try:
        with open(payload, "rb") as file:
            return MODULE_MARK in file.read(64)
    except OSError:
        return False


def read_archive(path: str | os.PathLike[str]) -> Archive:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"a saved module is named by its path, and not by a {type(path).__name__}")
    try:
        with open(path, "rb") as file:
            archive = Archive(read_to_memory(file))
    except (OSError, ValueError) as problem:
        raise Error(f"cannot read {path}: {getattr(problem, 'strerror', problem)}") from None
    if MODULE_MARK not in archive.memory[:64]:
        raise PayloadError(f"{path} is no compiled module: tt.compile or tt-schedule compile makes one")
    if not archive.is_intact():
        raise PayloadError(f"{path} is damaged or cut short")
    if not archive.manifest:
        raise PayloadError(
            f"{path} does not say what its functions take, as our modules do: compile it again"
        )
    if (version := archive.manifest.get("format_version")) != FORMAT_VERSION:
        raise PayloadError(
            f"{path} was saved in format {version}, and not {FORMAT_VERSION}: compile it again"
        )
    return archive


def signatures_in(archive: Archive) -> list[Signature]:
    """The entry's first."""
    every = map(Signature.from_fields, archive.manifest["functions"])
    return sorted(every, key=lambda signature: signature.name != archive.manifest["entry"])


def target_of(archive: Archive) -> str:
    return json.loads(archive.read(_JOB))["target"] if _JOB in archive.members else "cpu"


def restore(archive: Archive, options: Options) -> Build:
    """`options` say where a Tensix module is to run."""
    if _JOB not in archive.members:
        if any(value is not None for value in options.values()):
            raise UsageError("a device and its Python belong to a Tensix target, but the module is for a CPU")
        return cpu.restore(archive)
    facts = json.loads(archive.read(_JOB))
    script = RawScript(facts["script"], f"the script of {facts['name']}")
    options = {**options, "target": facts["target"], "flags": facts["flags"]}
    with stage("loading"):
        return targets.build(facts["target"], prepare(archive.read(_PAYLOAD), script, **options).job)
