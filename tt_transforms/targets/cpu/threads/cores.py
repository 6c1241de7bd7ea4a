"""How many threads are worth running."""

import math
import os
from contextlib import suppress
from pathlib import Path

_CPUS = Path("/sys/devices/system/cpu")
_QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """The physical cores that this thread may run on, or fewer under a container's quota."""
    cores = {_siblings(cpu) for cpu in os.sched_getaffinity(0)}
    with suppress(OSError, ValueError):  # "max" is no quota
        quota, period = map(int, _QUOTA.read_text().split())
        return min(len(cores), math.ceil(quota / period))
    return len(cores)


def _siblings(cpu: int) -> str:
    try:
        return (_CPUS / f"cpu{cpu}/topology/thread_siblings_list").read_text()
    except OSError:
        return str(cpu)
