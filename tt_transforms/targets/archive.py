"""A .vmfb in memory. IREE writes one as a ZIP archive too, which can take members of our own."""

import io
import json
import mmap
import struct
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from ..toolchain import new_memory

FORMAT_VERSION = 1

_MANIFEST = "tt-transforms.json"
_LOCAL_HEADER = struct.Struct("<26xHH")


class Archive:
    """The one copy of a module and its weights, from which every kernel of that module runs."""

    def __init__(self, content: bytes | mmap.mmap) -> None:
        if isinstance(content, bytes):
            self.memory = new_memory(len(content))
            self.memory[:] = content
        else:
            self.memory = content

    @cached_property
    def members(self) -> dict[str, slice]:
        """Where each member lies. Flags can make IREE write something that is no archive, and has none."""
        try:
            with self._open() as archive:
                return {each.filename: self._place(each) for each in archive.infolist()}
        except (zipfile.BadZipFile, struct.error, ValueError, NotImplementedError):
            return {}

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """What we noted about the module when we compiled it. It is empty for anyone else's."""
        return json.loads(self.read(_MANIFEST)) if _MANIFEST in self.members else {}

    def read(self, name: str) -> bytes:
        return self.memory[self.members[name]]

    def is_intact(self) -> bool:
        try:
            with self._open() as archive:
                return archive.testzip() is None
        except (zipfile.BadZipFile, EOFError, ValueError, RuntimeError):
            return False

    def with_members(self, members: Mapping[str, bytes]) -> "Archive":
        content = io.BytesIO(self.memory)
        _append(content, members)
        return Archive(content.getvalue())

    def __bytes__(self) -> bytes:
        return self.memory[:]

    def __reduce__(self) -> tuple[Any, ...]:
        return Archive, (bytes(self),)

    def _open(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.memory)  # type: ignore[call-overload]

    def _place(self, member: zipfile.ZipInfo) -> slice:
        name_and_extra = _LOCAL_HEADER.unpack_from(self.memory, member.header_offset)
        start = member.header_offset + _LOCAL_HEADER.size + sum(name_and_extra)
        return slice(start, start + member.file_size)


def add_manifest(file: Path, manifest: Mapping[str, Any]) -> None:
    if zipfile.is_zipfile(file):
        _append(file, {_MANIFEST: json.dumps(manifest).encode()})


def _append(file: Path | IO[bytes], members: Mapping[str, bytes]) -> None:
    with zipfile.ZipFile(file, "a") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)  # with no date, so that equal modules are equal
