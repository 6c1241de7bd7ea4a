"""The process's one team of threads, whose code is in team.mlir."""

import ctypes
import mmap
import os
import platform
import sys
from ctypes import c_int32, c_int64, c_void_p
from functools import cache
from pathlib import Path

import numpy as np
from iree.compiler import ir

from .... import toolchain
from ....program.contexts import new_context
from .elf import SharedObject, address_of, from_libc
from .faults import Faults

IS_SUPPORTED = sys.platform == "linux" and platform.machine() == "x86_64"
MOST_THREADS = 64

_SOURCE = Path(__file__).with_suffix(".mlir")
_LOWERING = "convert-scf-to-cf,iree-convert-to-llvm,reconcile-unrealized-casts"
_PIPELINE = (
    f"builtin.module(hal.executable(hal.executable.variant(builtin.module({_LOWERING})),"
    "iree-hal-serialize-all-executables))"
)
_FROM_LIBC = (
    *("clock_gettime", "syscall", "pthread_create", "sched_getcpu"),
    *("sched_getaffinity", "pthread_setaffinity_np", "sched_yield"),
)
_SEAT_BYTES = 128


class _State(ctypes.Structure):
    _fields_ = (
        *((name, c_void_p) for name in _FROM_LIBC),
        ("seats", c_void_p),
        ("taken", c_int32),
        ("ended", c_int64),
        ("streak", c_int64),
    )


class Team:
    """Its helpers start when a dispatch first needs them, and never end."""

    def __init__(self) -> None:
        self._code = SharedObject(_compiled())
        self._faults, dispatch, on_fault = Faults(), c_void_p(), c_void_p()
        introduce = ctypes.CFUNCTYPE(None, *[c_void_p] * 3)(self._code.library.functions[0])
        introduce(*map(ctypes.addressof, (self._faults, dispatch, on_fault)))
        self._faults.catch_with(on_fault)
        self.dispatch = dispatch.value
        self._seats = mmap.mmap(-1, MOST_THREADS * _SEAT_BYTES, mmap.MAP_PRIVATE)
        self._state = _State(*from_libc(_FROM_LIBC), address_of(self._seats))
        self.address = ctypes.addressof(self._state)
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self))  # helpers outlive the interpreter
        os.register_at_fork(after_in_child=self._forget_helpers)

    def _forget_helpers(self) -> None:
        self._seats[:] = bytes(len(self._seats))
        self._state.taken = 0


@cache
def team() -> Team:
    return Team()


def _compiled() -> bytes:
    key = toolchain.cache.key_of([_SOURCE, _PIPELINE])
    if stored := toolchain.cache.fetch(key):
        return stored[:]
    flags = [f"--pass-pipeline={_PIPELINE}", toolchain.linker_flag()]
    module = ir.Module.parse(toolchain.iree_opt(_SOURCE, flags), new_context())
    binary = module.body.operations[0].regions[0].blocks[0].operations[0]
    code = np.asarray(binary.attributes["data"]).tobytes()
    toolchain.cache.store(key, code)
    return code
