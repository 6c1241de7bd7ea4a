"""The shared objects in which IREE puts a module's dispatch functions, and the table that lists them."""

import _ctypes
import ctypes
import itertools
import mmap
import os
import weakref
from collections.abc import Sequence
from ctypes import POINTER, c_char_p, c_uint8, c_uint16, c_uint32, c_uint64, c_void_p

from ....errors import ToolError

_QUERY = "iree_hal_executable_library_query"
_LIBRARY_VERSION = 6
_CLOSE_ON_EXEC = 1

_loads = itertools.count()


class Attributes(ctypes.Structure):
    """IREE's iree_hal_executable_dispatch_attrs_v0_t."""

    _fields_ = (("flags", c_uint64), ("local_memory_pages", c_uint16), ("others", c_uint8 * 54))


class Library(ctypes.Structure):
    """IREE's iree_hal_executable_library_v0_t."""

    _fields_ = (
        ("header_and_imports", c_void_p * 3),
        ("count", c_uint32),
        ("functions", POINTER(c_void_p)),
        ("attributes", POINTER(Attributes)),
        ("parameters_and_occupancy", c_void_p * 2),
        ("names", POINTER(c_char_p)),
        ("others", c_void_p * 7),
    )


class SharedObject:
    """One that is loaded for as long as this object lives."""

    def __init__(self, content: bytes) -> None:
        # The loader takes a path that it has seen before for the same file, so each load spells its own.
        spelling = "".join("./" if bit == "1" else "/" for bit in f"{next(_loads):b}")
        try:
            with open(_file_in_memory(), "wb") as file:
                file.write(content)
                file.flush()
                loaded = ctypes.CDLL(f"/proc/self/fd/{spelling}{file.fileno()}")
        except OSError as problem:
            raise ToolError(f'cannot load the module\'s code ({problem}): try driver="local-task"') from None
        weakref.finalize(self, _ctypes.dlclose, loaded._handle).atexit = False
        query = loaded[_QUERY]
        query.restype = POINTER(Library)
        if not (library := query(_LIBRARY_VERSION, None)):
            raise ToolError("the module's code was compiled by another version of IREE")
        self.library: Library = library.contents
        self.query: int = ctypes.cast(query, c_void_p).value or 0
        """The address of the function that gives `library`."""


def _file_in_memory() -> int:
    """Pythons that were built against an old C library, as conda's are, have no `os.memfd_create`."""
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"tt-dispatches", _CLOSE_ON_EXEC)
    if descriptor < 0:
        raise OSError(os.strerror(ctypes.get_errno()))
    return descriptor


def address_of(memory: mmap.mmap) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(memory))


def from_libc(names: Sequence[str]) -> list[c_void_p]:
    """IREE's shared objects can import nothing, so ours are handed the addresses of what they call."""
    libc = ctypes.CDLL(None)
    return [ctypes.cast(libc[name], c_void_p) for name in names]
