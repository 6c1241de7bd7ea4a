"""The machines that a schedule can be for, and how a scheduled program gets to run on each."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING

from ..errors import UsageError

if TYPE_CHECKING:
    from ..scheduling import Target
    from .job import Build, Job

# For each name, the modules that define `target(name, flags)` and `build(job)`. They load on first use.
_MODULES = {
    "cpu": (".cpu.target", ".cpu.build"),
    **dict.fromkeys(("n150", "n300", "p100", "p150"), (".tensix.target", ".tensix.build")),
    "tt-hal": (".tt_hal", ".tt_hal"),
}
NAMES = tuple(_MODULES)


def resolve(name: str, flags: Sequence[str] = ()) -> "Target":
    """The target of that name, with the machine facts that the user's iree-compile flags imply."""
    return import_module(_modules(name)[0], __name__).target(name, tuple(flags))


def build(name: str, job: "Job") -> "Build":
    """Compile a job for the target of that name."""
    return import_module(_modules(name)[1], __name__).build(job)


def _modules(name: str) -> tuple[str, str]:
    if name not in _MODULES:
        raise UsageError(f"there is no target named {name!r}", choices=NAMES)
    return _MODULES[name]
