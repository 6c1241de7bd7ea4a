"""Scripts that schedule nothing and only keep values right, for what another target leaves to the CPU."""

from iree.compiler import ir

from ...frontends.lowering import normalised
from ...frontends.sources import scratch_folder, write_module
from ...program import Program
from ...scheduling import Trace
from .numerics.accumulators import width_needed
from .numerics.corrections import correcting_script
from .numerics.detours import needs_detours
from .target import CpuTarget


def script_for_program(program: Program) -> str:
    return Trace((), program, CpuTarget()).script()


def script_for_module(module: ir.Module, name: str) -> str | None:
    """Only sums and detours are found by position, so only they are worth normalising the module for."""
    program = Program(module)
    if not any(map(width_needed, program.ops)) and not needs_detours(program.ops):
        return correcting_script(program)
    with scratch_folder() as folder:
        return script_for_program(Program(normalised(write_module(module, folder / "host.mlirbc"), name)))
