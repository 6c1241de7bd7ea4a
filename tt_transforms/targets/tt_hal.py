"""The tt-iree plugin as a target. It takes whole, untiled ops and tiles them itself."""

from collections.abc import Sequence
from dataclasses import replace

from .. import toolchain
from ..errors import ScheduleError, ToolError
from ..scheduling import Target
from ..scheduling.model import Group
from .archive import Archive
from .cpu import build as cpu
from .cpu.flags import flag_value, for_this_machine
from .job import KEEP_SIGNATURES, Build, Job
from .tensix.devices import DEVICES

PLUGIN_FLAGS = {"--iree-hal-target-backends": "tenstorrent", "--iree-tenstorrent-device-id": "p100a"}

_OTHER_TARGETS = f"--target {'|'.join(DEVICES)}, which generate Tensix kernels with no plugin"
_NO_PLUGIN = ("Unknown command line argument '--iree-tenstorrent-", "'tenstorrent' not registered")


class TtHalTarget(Target):
    name = kind = "tt-hal"

    def check_group(self, group: Group) -> None:
        raise ScheduleError(
            "the tt-iree plugin tiles whole ops itself, and cannot lower a schedule's loops",
            at=group.at,
            op=group.root.node,
            choices=["pad the op and leave it untiled, as auto does", _OTHER_TARGETS],
        )


def target(name: str, flags: Sequence[str] = ()) -> TtHalTarget:
    return TtHalTarget()


def build(job: Job) -> Build:
    if job.to_run:
        flags = for_this_machine(job.flags)
        stand_in = cpu.build(replace(job, flags=flags, iree_compile=None))
        return replace(stand_in, runs_on="this CPU, standing in for the tt-iree plugin, which did not run")
    if job.iree_compile is None:
        raise _no_plugin("stock iree-compile")
    defaults = [f"{flag}={value}" for flag, value in PLUGIN_FLAGS.items() if not flag_value(job.flags, flag)]
    # The plugin is built on an older IREE, which may read neither our scripts nor our bytecode.
    scheduled = job.scheduled().module.operation.get_asm(enable_debug_info=True).encode()
    try:
        binary = toolchain.iree_compile(
            scheduled,
            [*KEEP_SIGNATURES, *defaults, *job.flags],
            name=job.program.name,
            limits=job.limits,
            executable=job.iree_compile,
        )
    except toolchain.ChildError as failure:
        if any(sign in failure.stderr for sign in _NO_PLUGIN):
            raise _no_plugin(str(job.iree_compile)) from None
        raise
    return Build(
        Archive(binary), 0, unrunnable="it needs the plugin's runtime: iree-run-module --device=tenstorrent"
    )


def _no_plugin(compiler: str) -> ToolError:
    return ToolError(
        f"--target tt-hal needs the tt-iree plugin (github.com/swote-git/tt-iree), and {compiler} lacks it",
        choices=["--iree-compile PATH, naming a build with the plugin", _OTHER_TARGETS, "--target cpu"],
    )
