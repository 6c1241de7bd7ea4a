"""Reading and writing the user's files, with errors in words and no half-written output."""

import os
import secrets
import shutil
from pathlib import Path

from ..errors import Error


def read_file(path: str | os.PathLike[str]) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as problem:
        raise Error(f"cannot read {path}: {problem.strerror}") from None


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file with `content` in one step: readers see the old file or the whole new one."""
    data = content.encode() if isinstance(content, str) else content
    try:
        if Path(path).exists() and not Path(path).is_file():
            # A rename would replace a device or a pipe, such as /dev/stdout, with a plain file.
            Path(path).write_bytes(data)
        else:
            _replace(Path(path).resolve(), data)
    except OSError as problem:
        raise Error(f"cannot write {path}: {problem.strerror}") from None


def _replace(file: Path, data: bytes) -> None:
    draft = file.with_name(f".tt-{secrets.token_hex(8)}.partial")
    try:
        draft.write_bytes(data)
        if file.exists():
            shutil.copymode(file, draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
