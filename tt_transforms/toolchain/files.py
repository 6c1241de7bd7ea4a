"""Reading and writing the user's files, with errors in words and no half-written output."""

import errno
import mmap
import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import Error, ToolError

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)

_HUGE_PAGE = 2 * 2**20


class _Memory(mmap.mmap):
    def seekable(self) -> bool:  # which zipfile asks of a file
        return True


def new_memory(size: int) -> mmap.mmap:
    """Zeroed memory that starts on a page, in huge pages where the system has them."""
    memory = _Memory(-1, max(size, 1), mmap.MAP_PRIVATE)
    if size >= _HUGE_PAGE:
        with suppress(OSError, AttributeError):
            memory.madvise(mmap.MADV_HUGEPAGE)
    return memory


def read_to_memory(file: Any) -> mmap.mmap:
    """The rest of an open file, with no second copy on the way."""
    memory = new_memory(os.fstat(file.fileno()).st_size - file.tell())
    file.readinto(memory)
    return memory


@contextmanager
def naming_full_disk() -> Iterator[None]:
    """For work that writes temporary files."""
    try:
        yield
    except OSError as problem:
        if problem.errno in NO_ROOM or "No usable temporary directory" in str(problem):
            raise full_disk(str(problem.strerror)) from None
        raise


def full_disk(cause: str) -> ToolError:
    return ToolError(
        f"there is no room for temporary files in {tempfile.tempdir or 'any usual folder'} ({cause}): "
        "free some disk space, or set TMPDIR to another folder"
    )


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror}") from None


def write_atomically(path: str | os.PathLike[str], *content: str | bytes | mmap.mmap) -> None:
    """Replace the file with `content` in one step: readers see the old file or the whole new one."""
    parts = [part.encode() if isinstance(part, str) else part for part in content]
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A rename would replace a device or a pipe, such as /dev/stdout, with a plain file.
            _write(Path(path), parts)
        else:
            _replace(Path(path).resolve(), parts)
    except OSError as problem:
        raise Error(f"cannot write {path}: {problem.strerror}") from None


def _write(file: Path, parts: Sequence[bytes | mmap.mmap]) -> None:
    with file.open("wb") as stream:
        stream.writelines(parts)


def _replace(file: Path, parts: Sequence[bytes | mmap.mmap]) -> None:
    draft = file.with_name(f".tt-{secrets.token_hex(8)}.partial")
    try:
        _write(draft, parts)
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
