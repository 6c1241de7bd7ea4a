"""A Tenstorrent card as a target of the builder: each group stays a loop nest, which becomes a kernel."""

from collections.abc import Sequence
from typing import ClassVar

from ...errors import Location
from ...program import Program
from ...scheduling import Target
from ...scheduling.model import Group
from .devices import DEVICES, look_up
from .generation import Generation, generate


class TensixTarget(Target):
    kind = "tensix"
    several_results = True
    skipped: ClassVar = {"vectorize": "a Tensix core computes on whole tiles, and has no vectors to choose"}

    def __init__(self, name: str) -> None:
        self.name = name
        self.device = look_up(DEVICES, name, "device")
        self._lines: dict[int, Location | None] = {}

    def check_group(self, group: Group) -> None:
        """Budgets need the scheduled IR, so only note the line that a refusal would name."""
        self._lines[group.step] = group.at

    def generate(self, scheduled: Program) -> Generation:
        """The kernels of a scheduled program. Nothing runs."""
        return generate(scheduled, self.device, self._lines)

    def check(self, scheduled: Program) -> None:
        self.generate(scheduled)


def target(name: str, flags: Sequence[str] = ()) -> TensixTarget:
    return TensixTarget(name)
