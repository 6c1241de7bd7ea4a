"""The recipe that every group on a CPU goes through."""

from collections.abc import Iterable

from ...errors import ScheduleError
from ...scheduling import Builder, OpHandle
from ...scheduling.substitution import payload_ops
from ...targets.cpu.kernels import Generated, Knobs
from ...targets.cpu.target import CpuTarget


def generate(s: Builder, ops: Iterable[int | OpHandle], **knobs: int | None) -> None:
    """Compute the last of `ops` (handles or positions) with generated kernels, and the others inside them.

    The knobs are `rows`, `vectors`, `columns`, `unroll`, `inline_rows`, `tasks` and `winograd`.
    """
    if not isinstance(s.target, CpuTarget):
        raise ScheduleError(f"generate writes CPU kernels, but the target is {s.target.name}")
    group = payload_ops(s, ops)
    s.substitute(group, Generated(group, s.target.machine, Knobs.checked(knobs)))
