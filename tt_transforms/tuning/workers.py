"""The work that an executor is given. It is plain data in and out, so any process or machine can do it."""

from collections.abc import Sequence
from dataclasses import dataclass

from iree.compiler import ir

from .. import targets
from ..errors import ToolError
from ..program import Program
from ..program.contexts import new_context
from ..program.work import flops
from ..targets.cpu.machine import Machine
from ..targets.cpu.racing import Lap, Track, race_in_child
from ..targets.job import Job
from ..toolchain import Limits, versions


@dataclass(frozen=True)
class Payload:
    """All of a job but its script."""

    source: bytes
    name: str
    target: str
    flags: tuple[str, ...]
    limits: Limits
    machine: str

    def job(self, script: str) -> Job:
        if (here := describe_machine(self.target)) != self.machine:
            raise WrongWorkerError(f"the search is for {self.machine}, but a worker has {here}")
        program = Program(ir.Module.parse(self.source, new_context()), self.source, self.name)
        return Job(program, script, targets.resolve(self.target, self.flags), self.flags, limits=self.limits)


class WrongWorkerError(ToolError):
    """Its times would say nothing about this machine."""


def describe_machine(target: str) -> str:
    """What decides a candidate's time, apart from the program. The cost model depends on no host."""
    tools = ", ".join(f"{name} {versions()[name]}" for name in ("tt-transforms", "iree-base-compiler"))
    if target != "cpu":
        return f"{target}, {tools}"
    machine = Machine.from_flags()
    sizes = f"{machine.cores} cores, L1 {machine.l1} B, L2 {machine.l2} B"
    return f"a CPU with {sizes} and {' '.join(sorted(machine.features))}, {tools}"


def build(payload: Payload, script: str) -> bytes:
    return targets.build(payload.target, payload.job(script)).binary


def build_and_race(
    payload: Payload, script: str, track: Track, rivals: Sequence[bytes], rounds: int
) -> list[Lap]:
    """The script's lap, and then those of its rivals."""
    return race_in_child(track, [build(payload, script), *rivals], rounds)


def estimate(payload: Payload, script: str) -> tuple[float, int]:
    """The cost model's seconds for a call on Tensix, and the arithmetic that is left to the host."""
    job = payload.job(script)
    generation = job.target.generate(job.scheduled())
    seconds = sum(generation.estimate().values()) / 1e6
    return seconds, sum(map(flops, generation.host_ops))
