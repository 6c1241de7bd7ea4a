"""Compiled things, kept in the user's cache folder. A cache that cannot be used is merely slow."""

import hashlib
import mmap
import os
import zlib
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import Error, UsageError
from .files import read_to_memory, write_atomically

FOLDER_VARIABLE = "TT_TRANSFORMS_CACHE_DIR"
SIZE_VARIABLE = "TT_TRANSFORMS_CACHE_GB"

_USUAL_GB = 5
_SUFFIX = ".tt-cache"
_CHECKSUM_BYTES = 4


def folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_cache_path("tt-transforms") / "compiled")


def size_limit() -> int:
    """In bytes. At 0 the cache is neither read nor written."""
    text = os.environ.get(SIZE_VARIABLE) or str(_USUAL_GB)
    with suppress(ValueError, OverflowError):
        if (gigabytes := float(text)) >= 0:
            return int(gigabytes * 1e9)
    raise UsageError(f"{SIZE_VARIABLE} must be a number of gigabytes, or 0 for no cache, not {text!r}")


def key_of(parts: Iterable[str | bytes | Path]) -> str:
    """A name for what is made from these texts and files by the installed compiler."""
    whole = hashlib.sha256(_compiler_version().encode())
    for part in parts:
        if isinstance(part, Path):
            with part.open("rb") as file:
                whole.update(hashlib.file_digest(file, "sha256").digest())
        else:
            content = part.encode(errors="surrogatepass") if isinstance(part, str) else part
            whole.update(hashlib.sha256(content).digest())
    return whole.hexdigest()


def fetch(key: str) -> mmap.mmap | None:
    """What was stored under the key, unless it is gone or damaged."""
    if not size_limit():
        return None
    with suppress(OSError, Error), (path := folder() / f"{key}{_SUFFIX}").open("rb") as file:
        checksum = file.read(_CHECKSUM_BYTES)
        content = read_to_memory(file)
        if _checksum(content) == checksum:
            with suppress(OSError):
                path.touch()
            return content
    return None


def store(key: str, content: bytes | mmap.mmap) -> None:
    """Keep the content, in place of the entries that have gone unused the longest if need be."""
    room = size_limit() - len(content) - _CHECKSUM_BYTES
    if room >= 0:
        with suppress(OSError, Error):
            folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _shrink_to(room)
            write_atomically(folder() / f"{key}{_SUFFIX}", _checksum(content), content)


def _shrink_to(room: int) -> None:
    entries = []
    for entry in os.scandir(folder()):
        with suppress(FileNotFoundError):  # another process may be clearing up too
            if entry.name.endswith(_SUFFIX):
                entries.append((entry.stat().st_mtime_ns, entry.stat().st_size, entry.path))
    for _, size, path in sorted(entries, reverse=True):
        room -= size
        if room < 0:
            Path(path).unlink(missing_ok=True)


def _checksum(content: bytes | mmap.mmap) -> bytes:
    return zlib.crc32(content).to_bytes(_CHECKSUM_BYTES)


@cache
def _compiler_version() -> str:
    from iree.compiler import version

    return f"{version.VERSION} {version.REVISIONS}"
