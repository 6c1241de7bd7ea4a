"""Having IREE's runtime call the team wherever it would call one of a module's dispatch functions.

IREE finds those functions in a table, which it asks the module's code for as it loads. For that moment the
code is made to answer with a table of ours. The module is otherwise as stock IREE compiled it and runs it.
"""

import ctypes
import mmap
import signal
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import c_int32, c_int64, c_void_p
from typing import NamedTuple

from ....errors import ToolError
from ....toolchain import new_memory
from ...archive import Archive
from .elf import Attributes, Library, SharedObject, address_of
from .faults import MEANINGS
from .team import team

_CODE_SUFFIX = "_x86_64.so"
_PAGE = 4096
_UNKNOWN_PACE = 10**6
_QUERY_BYTES = 16
_FLUSHING = 0x8040
"""The bits of MXCSR with which IREE makes subnormal results and operands zero."""
_THUNK = struct.Struct("<2sQ2sQ2s10x")


class Export(ctypes.Structure):
    """A dispatch function, and the totals of its runs. See team.mlir."""

    _fields_ = (
        *((name, c_void_p) for name in ("function", "team", "local_memory")),
        *((name, c_int64) for name in ("local_bytes", "most_threads", "pace")),
        *((name, c_int64) for name in ("nanoseconds", "dispatches", "threads")),
        ("clock", c_int32),
        ("failure", c_int32),
        ("mode_mask", c_int32),
    )


class Usage(NamedTuple):
    """What a dispatch function has done."""

    seconds: float
    dispatches: int
    threads: int
    """Summed over the dispatches."""


class Libraries:
    """A module's code, set up to run on at most `threads` threads. It must outlive the module's calls."""

    def __init__(self, archive: Archive, threads: int, *, flushes: bool) -> None:
        self._archive = archive
        # One thread's own CPU time is the same as the time on the wall, less the turns of other processes.
        self._clock = time.CLOCK_THREAD_CPUTIME_ID if threads == 1 else time.CLOCK_MONOTONIC
        self._tables = {
            name: _Table(archive.read(name), threads)
            for name in archive.members
            if name.endswith(_CODE_SUFFIX)
        }
        self._exports = {
            name: each for table in self._tables.values() for name, each in zip(table.names, table.exports)
        }
        for export in (each for table in self._tables.values() for each in table.exports):
            export.mode_mask = ~0 if flushes else ~_FLUSHING

    def timed(self, call: Callable[[], object]) -> tuple[float, dict[str, Usage]]:
        """The seconds that the call takes, and what each function that runs in it does."""
        exports = self._exports
        for each in exports.values():
            each.nanoseconds, each.dispatches, each.threads, each.clock = 0, 0, 0, self._clock
        try:
            start = time.clock_gettime(self._clock)
            call()
            seconds = time.clock_gettime(self._clock) - start
        finally:
            for each in exports.values():
                each.clock = 0
        ran = {name: each for name, each in exports.items() if each.dispatches}
        return seconds, {name: Usage(e.nanoseconds / 1e9, e.dispatches, e.threads) for name, e in ran.items()}

    def crash(self) -> str | None:
        """What happened, if a function crashed in the last call. Asking makes it callable again."""
        found = None
        for name, export in self._exports.items():
            if export.failure < 0:
                found = f"{name} {MEANINGS[signal.Signals(-export.failure)]}"
            export.failure = 0
        return found

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """A VM context that is made inside this block calls the team."""
        memory, originals = self._archive.memory, {}
        try:
            for name, table in self._tables.items():
                start = self._archive.members[name].start + table.query_offset
                originals[start] = memory[start : start + len(table.answer)]
                memory[start : start + len(table.answer)] = table.answer
            yield
        finally:
            for start, original in originals.items():
                memory[start : start + len(original)] = original


class _Table:
    def __init__(self, content: bytes, threads: int) -> None:
        self._code = SharedObject(content)
        own, count = self._code.library, self._code.library.count
        self.query_offset = content.index(ctypes.string_at(self._code.query, _QUERY_BYTES))
        self.names = [own.names[number].decode() if own.names else str(number) for number in range(count)]

        # IREE would allocate and clear local memory anew for each dispatch. Our threads keep their own.
        self._attributes = (Attributes * count)(*own.attributes[:count])
        local_bytes = _PAGE * max((each.local_memory_pages for each in self._attributes), default=0)
        for each in self._attributes:
            each.local_memory_pages = 0
        self._local = new_memory(threads * local_bytes + _PAGE)

        # NumPy's large arrays start just after a page does, and loads from them would wait for stores to a
        # buffer at that same place in another page.
        start = address_of(self._local) + _PAGE // 4
        shared = (team().address, start, local_bytes, threads, _UNKNOWN_PACE)
        self.exports = (Export * count)(*(Export(own.functions[number], *shared) for number in range(count)))
        self._thunks = _executable(b"".join(map(_thunk, self.exports)))
        first = address_of(self._thunks)
        self._functions = (c_void_p * count)(*(first + number * _THUNK.size for number in range(count)))

        self._library = Library.from_buffer_copy(own)
        self._library.functions, self._library.attributes = self._functions, self._attributes
        self.answer = _returning(ctypes.addressof(self._library))


def _returning(address: int) -> bytes:
    """mov rax, address; ret"""
    return struct.pack("<2sQ1s", b"\x48\xb8", address, b"\xc3")


def _thunk(export: Export) -> bytes:
    """The team's `dispatch` with a fourth argument: mov rcx, export; mov rax, dispatch; jmp rax"""
    return _THUNK.pack(b"\x48\xb9", ctypes.addressof(export), b"\x48\xb8", team().dispatch, b"\xff\xe0")


def _executable(code: bytes) -> mmap.mmap:
    memory = mmap.mmap(-1, len(code) + 1, mmap.MAP_PRIVATE)
    memory.write(code)
    rights = mmap.PROT_READ | mmap.PROT_EXEC
    if ctypes.CDLL(None).mprotect(c_void_p(address_of(memory)), ctypes.c_size_t(len(memory)), rights):
        raise ToolError('this system lets no process make code of its own: try driver="local-task"')
    return memory
