"""Turning a crash in a dispatch function into a failed call. The handler is in team.mlir."""

import ctypes
import signal
from ctypes import byref, c_int, c_uint, c_ulong, c_void_p

from .elf import from_libc

_OUTSIDE = (
    "crashed: it reached outside its arrays, perhaps by an index out of range. "
    "If it wrote there, other memory of this process may be damaged"
)
MEANINGS = {
    signal.SIGSEGV: _OUTSIDE,
    signal.SIGBUS: _OUTSIDE,
    signal.SIGFPE: "crashed: it divided an integer by zero, or the most negative one by -1",
    signal.SIGILL: "crashed: it met an undefined operation, or an instruction that this CPU lacks",
}

_FROM_LIBC = ("_setjmp", "_longjmp", "pthread_getspecific", "pthread_setspecific", "sigaction", "raise")
_SA_SIGINFO, _SA_ONSTACK = 0x4, 0x8000000


class _Action(ctypes.Structure):
    """struct sigaction."""

    _fields_ = (("handler", c_void_p), ("mask", c_ulong * 16), ("flags", c_int), ("restorer", c_void_p))


class Faults(ctypes.Structure):
    _fields_ = (*((name, c_void_p) for name in _FROM_LIBC), ("key", c_uint), ("before", c_void_p * 32))

    def __init__(self) -> None:
        ctypes.CDLL(None).pthread_key_create(byref(key := c_uint()), None)
        super().__init__(*from_libc(_FROM_LIBC), key)
        self._actions = {number: _Action() for number in MEANINGS}

    def catch_with(self, handler: c_void_p) -> None:
        ours = _Action(handler, flags=_SA_SIGINFO | _SA_ONSTACK)
        for number, before in self._actions.items():
            self.before[number] = ctypes.addressof(before)
            ctypes.CDLL(None).sigaction(number, byref(ours), byref(before))
