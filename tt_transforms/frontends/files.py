"""What the user hands over as a file: a path, standard input, text or bytes."""

import codecs
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import PayloadError
from .sources import MOST_BYTES_IN_MEMORY

MODULE_MARK = b"module.fb"
"""Among the first bytes of a .vmfb."""

_HEAD_BYTES = 64
_WIDE_ENCODINGS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


@dataclass(frozen=True)
class File:
    name: str
    head: bytes
    """The first few bytes, which tell the format."""
    content: bytes | Path
    """A large file stays where it is, for the tools to map."""
    folder: Path = Path()
    """Where to look for the weights that it names."""

    def read(self) -> bytes:
        return self.content.read_bytes() if isinstance(self.content, Path) else self.content


def as_file(source: Any) -> File | None:
    if isinstance(source, bytes | bytearray | memoryview):
        return from_bytes(bytes(source), "<bytes>")
    if isinstance(source, str) and source == "-":
        return from_bytes(sys.stdin.buffer.read(), "<stdin>")
    if isinstance(source, str) and _is_text(source):
        return from_bytes(source.encode(errors="surrogateescape"), "<text>")
    return _from_path(Path(source)) if isinstance(source, str | os.PathLike) else None


def from_bytes(content: bytes, name: str, folder: Path = Path()) -> File:
    if content.startswith(_WIDE_ENCODINGS):
        raise PayloadError(f"{name} is saved as UTF-16 or UTF-32, but MLIR text is UTF-8: save it as that")
    content = content.removeprefix(codecs.BOM_UTF8)
    if not content or content.isspace():
        raise PayloadError(f"{name} is empty")
    return File(name, content[:_HEAD_BYTES], content, folder)


def _is_text(source: str) -> bool:
    looks_like_text = "\n" in source or ("{" in source and not source.endswith((".mlir", ".mlirbc", ".onnx")))
    return looks_like_text and not os.path.exists(source)


def _from_path(path: Path) -> File:
    name = os.fsencode(path).decode(errors="replace")
    if path.suffix == ".py":
        raise PayloadError(
            f"{name} is Python, and a payload is an MLIR or model file",
            choices=["for a schedule, --schedule", "for a function, save str(tt.load(function, *examples))"],
        )
    try:
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES)
            is_large = os.fstat(file.fileno()).st_size > MOST_BYTES_IN_MEMORY
            if is_large and not head.startswith((codecs.BOM_UTF8, *_WIDE_ENCODINGS)):
                return File(name, head, path, path.parent)
            return from_bytes(head + file.read(), name, path.parent)
    except (OSError, ValueError) as problem:
        raise PayloadError(f"cannot read {name}: {getattr(problem, 'strerror', problem)}") from None
