"""The block-cyclic distribution of a kernel's blocks over the grid of cores."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..lowering.coordinates import Loop


@dataclass(frozen=True)
class Cyclic:
    """The trips of some loops, dealt in turn to the `cores` along `axes`: "x", "y" or "xy".

    Cores that the last round leaves over repeat earlier blocks, since a multicast waits for every core.
    """

    axes: str
    loops: tuple[Loop, ...]
    cores: int

    @property
    def blocks(self) -> int:
        return math.prod(loop.size for loop in self.loops)

    @property
    def rounds(self) -> int:
        return -(-self.blocks // self.cores)


@dataclass(frozen=True)
class Distribution:
    grid: tuple[int, int]
    cycles: tuple[Cyclic, ...]

    @property
    def cores(self) -> int:
        return math.prod(self.grid)

    @property
    def rounds(self) -> int:
        """How many blocks each core makes."""
        return math.prod(cycle.rounds for cycle in self.cycles)

    def shared_along(self, loops: Collection[Loop]) -> str:
        """The axes of the grid along which cores need the same block, if it changes only with `loops`."""
        differs = "".join(cycle.axes for cycle in self.cycles if any(loop in loops for loop in cycle.loops))
        return "".join(axis for axis, size in zip("xy", self.grid) if size > 1 and axis not in differs)


def distributions(loops: Sequence[Loop], most: Sequence[int]) -> list[Distribution]:
    """Outer loops down the grid and inner ones across; also all as one list, if that saves rounds."""
    crossed = min(
        (_crossed(loops[:cut], loops[cut:], most) for cut in reversed(range(max(len(loops), 1)))),
        key=lambda distribution: distribution.rounds,
    )
    needed = _fewest_cores(loops, math.prod(most))
    grids = ((x, -(-needed // x)) for x in range(most[0], 0, -1))
    grid = min((grid for grid in grids if grid[1] <= most[1]), key=math.prod)
    flat = Distribution(grid, (Cyclic("xy", tuple(loops), math.prod(grid)),))
    if flat.rounds >= crossed.rounds:
        return [crossed]
    return [crossed, flat] if len(loops) > 1 else [flat]


def _crossed(down: Sequence[Loop], across: Sequence[Loop], most: Sequence[int]) -> Distribution:
    x, y = _fewest_cores(across, most[0]), _fewest_cores(down, most[1])
    cycles = Cyclic("y", tuple(down), y), Cyclic("x", tuple(across), x)
    return Distribution((x, y), tuple(cycle for cycle in cycles if cycle.loops))


def _fewest_cores(loops: Sequence[Loop], most: int) -> int:
    """The fewest cores that take no more rounds than `most` cores do."""
    blocks = math.prod(loop.size for loop in loops)
    return -(-blocks // -(-blocks // most))
