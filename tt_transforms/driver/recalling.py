"""Finding a file's module in the cache without importing or scheduling the file.

Other payloads and schedules are Python, which may depend on anything. For those the cache saves only the
run of iree-compile.
"""

import json
import mmap
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache as once
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from .. import _imported_at, recipes
from ..errors import Error
from ..targets.archive import Archive
from ..targets.cpu import build as cpu
from ..targets.cpu.flags import only_shape_code
from ..targets.cpu.machine import Machine
from ..targets.job import Build
from ..toolchain import cache
from .preparing import Options

_PACKAGE = Path(__file__).parents[1]
_IMPORTERS = ("numpy", "ml-dtypes", "onnx", "torch", "jax")
# An entry of an ONNX tensor's external data, up to the length of the file's name.
_EXTERNAL_DATA = b"\x0a\x08location\x12"
_TOP_WEIGHTS = b"weight_file"
_SHORT_NAME = 127


@dataclass(frozen=True)
class Request:
    """A compile whose inputs are all files and plain values."""

    key: str
    stamps: dict[Path, tuple[int, ...]]

    def recall(self) -> tuple[Build, str | None] | None:
        """The module and its script."""
        entry = json.loads(found[:]) if (found := cache.fetch(self.key)) else None
        if entry and (module := cache.fetch(entry["module"])):
            return cpu.restore(Archive(module), cache_key=entry["module"], was_cached=True), entry["script"]
        return None

    def remember(self, build: Build, script: str | None) -> None:
        with suppress(OSError):
            if build.cache_key and all(_stamp(file) == stamp for file, stamp in self.stamps.items()):
                cache.store(self.key, json.dumps({"module": build.cache_key, "script": script}).encode())


def request_for(payload: Any, schedule: Any, options: Options, **settings: Any) -> Request | None:
    """None if the cache cannot vouch for the result, or if anything is amiss: the compile will say what."""
    if not _is_plain(payload, schedule, options) or not cache.size_limit() or not (code := _own_code()):
        return None
    with suppress(OSError, ValueError, TypeError, Error):
        is_built_in = schedule is None or schedule in recipes.BUILT_IN
        files = [Path(payload), *_files_named_by(Path(payload)), *([] if is_built_in else [Path(schedule)])]
        stamps = {file: _stamp(file) for file in files}
        shapes = [np.shape(each) for each in options.get("examples", ())]
        told = {name: value for name, value in options.items() if name != "time_limit"} | {"examples": shapes}
        facts = [schedule if is_built_in else None, told, settings, Path(payload).suffix, _versions()]
        machine = Machine.from_flags(options.get("flags", ()))
        return Request(cache.key_of([code, json.dumps(facts, sort_keys=True), repr(machine), *files]), stamps)
    return None


def _is_plain(payload: Any, schedule: Any, options: Options) -> bool:
    def is_file(thing: Any) -> bool:
        return isinstance(thing, str | os.PathLike) and thing != "-" and os.path.isfile(thing)

    flags = options.get("flags", ())
    is_script = is_file(schedule) and not os.fspath(schedule).lower().endswith(".py")
    return (
        is_file(payload)
        and (schedule is None or is_script or (isinstance(schedule, str) and schedule in recipes.BUILT_IN))
        and options.get("cache", True)
        and options.get("target", "cpu") == "cpu"
        and options.get("iree_compile") is None
        and isinstance(flags, list | tuple)
        and all(isinstance(flag, str) for flag in flags)
        and only_shape_code(flags)
    )


def _files_named_by(payload: Path) -> Iterator[Path]:
    """The files that hold an ONNX model's weights. It raises if a payload's are not as easily found."""
    names = set()
    with payload.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(_TOP_WEIGHTS) >= 0:
            raise ValueError
        at = 0
        while (at := content.find(_EXTERNAL_DATA, at)) >= 0:
            at += len(_EXTERNAL_DATA) + 1
            if (length := content[at - 1]) > _SHORT_NAME:
                raise ValueError
            names.add(os.fsdecode(content[at : at + length]))
    return (payload.parent / name for name in sorted(names))


def _stamp(file: Path) -> tuple[int, ...]:
    facts = file.stat()
    return facts.st_ino, facts.st_size, facts.st_ctime_ns


@once
def _versions() -> list[str | None]:
    return [next((each.version for each in metadata.distributions(name=name)), None) for name in _IMPORTERS]


def _own_code() -> str | None:
    """A digest of this package, unless it has been edited since this process began to import it."""
    files = sorted(file for file in _PACKAGE.rglob("*") if file.suffix in (".py", ".mlir"))
    return None if any(file.stat().st_mtime > _imported_at for file in files) else cache.key_of(files)
