"""The programs that schedules are written for by hand, and a race of schedules on one of them."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tt_transforms as tt
from tt_transforms.targets.cpu.timing import race
from tt_transforms.verification import TOLERANCES, compare, worst

PROGRAMS = sorted((Path(__file__).parent / "programs").glob("*.mlir"))
_ROUNDS = 12


def least_seconds(
    program: tt.Program, schedules: Mapping[str, Any], flags: Sequence[str] = ()
) -> dict[str, float]:
    """On one thread, once each has given the values of the one named "auto"."""
    kernels = {name: tt.compile(program, each, threads=1, flags=flags) for name, each in schedules.items()}
    rng = np.random.default_rng(0)
    inputs = [rng.uniform(-1, 1, each.ir.type.shape).astype(np.float32) for each in program.inputs]
    wanted = [kernels["auto"](*inputs)]
    for name, kernel in kernels.items():
        difference = worst(compare([kernel(*inputs)], wanted, TOLERANCES["f32"], inputs=inputs))
        if not difference.matches:
            raise tt.MismatchError(f"{program.name}, {name}: {difference}")
    calls = {name: partial(kernel, *map(kernel.to_device, inputs)) for name, kernel in kernels.items()}
    return {name: timing.least for name, timing in race(calls, 1, _ROUNDS).items()}
