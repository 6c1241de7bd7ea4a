"""`auto` for Tensix targets."""

from collections.abc import Collection, Sequence
from typing import Any

from ...errors import ScheduleError
from ...program import Kind, Program
from ...program.work import flops
from ...scheduling import Builder, Target, schedule
from ...targets.tensix.devices import TILE
from ..plan import Choice, Plan
from .grouping import Grouping
from .kernels import fused_kernel, options_for
from .sizing import DEPTHS, Sizing


@schedule
def tensix(
    s: Builder,
    data_format: str | None = None,
    fuse: bool = True,
    multicast: bool = True,
    buffers: int = 2,
    grid: Sequence[int] | None = None,
    weights: str | None = None,
    fidelity: str = "HiFi4",
) -> None:
    """`auto` for a Tensix target, with knobs. With `fuse` off, each op is a kernel of its own.

    `weights` is the format in memory of the second input of each contraction and convolution, such as bfp8_b.
    """
    options: dict[str, Any] = {
        "data_format": data_format,
        "multicast": multicast,
        "buffers": buffers,
        "grid": grid,
    }
    options |= {"formats": weights and {1: weights}, "fidelity": fidelity}
    plan(s.program, s.target, s.taken, fuse=fuse, **options).apply(s)


def plan(
    program: Program | None, target: Target, taken: Collection[int] = (), *, fuse: bool = True, **given: Any
) -> Plan:
    """The kernels for the ops whose positions are not `taken`. The other keywords are those of `place`."""
    options = options_for(target, **given)
    if program is None:
        raise ScheduleError("choosing Tensix kernels needs the payload")
    grouping = Grouping(program, target, options, taken)
    kernels = grouping.kernels(fuse=fuse)
    placed = {op for kernel in kernels for op in kernel.ops}
    left = {
        number: grouping.left.get(op, "it is a constant" if flops(op) else "it only moves data")
        for number, op in enumerate(program.ops)
        if op not in placed and number not in taken and op.kind != Kind.FILL
    }
    return Plan(tuple(choice(kernel, kernel.knobs(options)) for kernel in kernels), left)


def choice(sizing: Sizing, options: dict[str, Any]) -> Choice:
    block, shape = sizing.block, sizing.ops[-1].results[0].type.shape
    blocks = [
        (*block[:d], other, *block[d + 1 :])
        for d, size in enumerate(block)
        for other in (size // 2, size * 2)
        if min(size, TILE) <= other <= (shape[d] or 0)
    ]
    reduces = any(op.structured and op.structured.reductions for op in sizing.ops)
    kinds = dict.fromkeys(op.kind.value for op in sizing.ops if flops(op))
    x, y = sizing.kernel.distribution.grid
    return Choice(
        tuple(op.position or 0 for op in sizing.ops),
        fused_kernel,
        {"block": block, "depth": sizing.depth, **options},
        {"block": [block, *blocks], "depth": DEPTHS if reduces else [0]},
        f"{' + '.join(kinds)} on {x}x{y} cores",
    )
