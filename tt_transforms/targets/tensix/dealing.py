"""Dealing a kernel's blocks over the grid of cores."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from .coordinates import Loop


@dataclass(frozen=True)
class Deal:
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
class Dealing:
    grid: tuple[int, int]
    deals: tuple[Deal, ...]

    @property
    def cores(self) -> int:
        return math.prod(self.grid)

    @property
    def rounds(self) -> int:
        """How many blocks each core makes."""
        return math.prod(deal.rounds for deal in self.deals)

    def shared_along(self, loops: Collection[Loop]) -> str:
        """The axes of the grid along which cores need the same block, if it changes only with `loops`."""
        differs = "".join(deal.axes for deal in self.deals if any(loop in loops for loop in deal.loops))
        return "".join(axis for axis, size in zip("xy", self.grid) if size > 1 and axis not in differs)


def dealings(loops: Sequence[Loop], most: Sequence[int]) -> list[Dealing]:
    """Outer loops down the grid and inner ones across; also all as one list, if that saves rounds."""
    crossed = min(
        (_crossed(loops[:cut], loops[cut:], most) for cut in reversed(range(max(len(loops), 1)))),
        key=lambda dealing: dealing.rounds,
    )
    needed = _fewest_cores(loops, math.prod(most))
    grids = ((x, -(-needed // x)) for x in range(most[0], 0, -1))
    grid = min((grid for grid in grids if grid[1] <= most[1]), key=math.prod)
    flat = Dealing(grid, (Deal("xy", tuple(loops), math.prod(grid)),))
    if flat.rounds >= crossed.rounds:
        return [crossed]
    return [crossed, flat] if len(loops) > 1 else [flat]


def _crossed(down: Sequence[Loop], across: Sequence[Loop], most: Sequence[int]) -> Dealing:
    x, y = _fewest_cores(across, most[0]), _fewest_cores(down, most[1])
    deals = Deal("y", tuple(down), y), Deal("x", tuple(across), x)
    return Dealing((x, y), tuple(deal for deal in deals if deal.loops))


def _fewest_cores(loops: Sequence[Loop], most: int) -> int:
    """The fewest cores that take no more rounds than `most` cores do."""
    blocks = math.prod(loop.size for loop in loops)
    return -(-blocks // -(-blocks // most))
