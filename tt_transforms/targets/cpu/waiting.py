"""How the calling thread waits for IREE's workers."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any


def without_preempting(call: Callable[..., Any]) -> Callable[..., Any]:
    """`call`, made so that its thread does not take the core of the worker that wakes it.

    Woken there, it spins until that worker has finished, which Linux may put off for a tick of several
    milliseconds. A batch thread waits its turn instead.
    """
    if sys.platform != "linux":
        return call
    priority = os.sched_param(0)

    def wait_in_turn(*arguments: Any) -> Any:
        if os.sched_getscheduler(0) != os.SCHED_OTHER:
            return call(*arguments)
        try:
            with suppress(OSError):  # some sandboxes allow no other policy
                os.sched_setscheduler(0, os.SCHED_BATCH, priority)
            return call(*arguments)
        finally:
            with suppress(OSError):
                os.sched_setscheduler(0, os.SCHED_OTHER, priority)

    return wait_in_turn
