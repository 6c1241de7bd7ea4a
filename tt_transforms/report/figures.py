"""Where things go in the page's pictures. The templates draw them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from .facts import Group, Roof, Stage

TILE_BOX = 120
"""The room for one stage's tile, in pixels."""

PLOT_WIDTH, PLOT_HEIGHT = 600, 260


@dataclass(frozen=True)
class Box:
    """A stage's tile in two of its dimensions: all of it, and what is left without the halo."""

    stage: Stage
    size: tuple[float, float]
    core: tuple[float, float]


def tile_boxes(stages: Sequence[Stage]) -> list[Box]:
    """To scale, except that a halo is never thinner than the eye can see."""
    known = [(stage, _plane(stage, stages)) for stage in stages if None not in stage.tile]
    longest = max((size for _, plane in known for size, _ in plane), default=1) or 1
    boxes = []
    for stage, plane in known:
        cores = [max((size - halo) * TILE_BOX / longest, 6) * 0.8 for size, halo in plane]
        rims = [
            min(max(halo * TILE_BOX / longest * 0.8, 3 * halo), TILE_BOX - c)
            for (_, halo), c in zip(plane, cores)
        ]
        boxes.append(Box(stage, (cores[1] + rims[1], cores[0] + rims[0]), (cores[1], cores[0])))
    return boxes


def _plane(stage: Stage, stages: Sequence[Stage]) -> list[tuple[int, int]]:
    """The size and halo of rows, then of columns: the dimensions with a halo, or else the longest."""
    alike = [each for each in stages if len(each.tile) == len(stage.tile)]
    ranked = sorted(
        range(len(stage.tile)), key=lambda d: (any(each.halo[d] for each in alike), alike[-1].tile[d] or 0)
    )
    plane = [(stage.tile[d] or 0, stage.halo[d]) for d in sorted(ranked[-2:])]
    return [(1, 0)] * (2 - len(plane)) + plane


@dataclass(frozen=True)
class Mark:
    """A group on the roofline: where it stands, and where its ops would stand unfused."""

    number: int
    group: Group
    x: float
    y: float
    unfused_x: float
    unfused_y: float


@dataclass(frozen=True)
class Roofline:
    roof: list[tuple[float, float]]
    marks: list[Mark]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def roofline(roof: Roof, groups: Sequence[Group]) -> Roofline | None:
    """Log-log. A Tensix kernel stands at its estimate; any other group at the most that the roof allows."""

    def limit(intensity: float) -> float:
        return min(roof.flops, intensity * roof.bandwidth)

    points = {}
    for number, group in enumerate(groups, 1):
        if group.flops and group.bytes and group.unfused_bytes:
            fused, alone = group.flops / group.bytes, group.flops / group.unfused_bytes
            rate = group.flops / group.kernel.estimated_us / 1e3 if group.kernel else limit(fused)
            points[number] = fused, rate, alone, limit(alone)
    if not points:
        return None
    ridge = roof.flops / roof.bandwidth
    across = _Axis([ridge, *(x for point in points.values() for x in point[::2])], 0, PLOT_WIDTH)
    up = _Axis(
        [roof.flops, limit(across.low), *(y for p in points.values() for y in p[1::2])], PLOT_HEIGHT, 0
    )
    return Roofline(
        [(across(x), up(limit(x))) for x in (across.low, ridge, across.high)],
        [Mark(n, groups[n - 1], across(a), up(b), across(c), up(d)) for n, (a, b, c, d) in points.items()],
        across.ticks(),
        up.ticks(),
    )


class _Axis:
    """A logarithmic scale over whole decades."""

    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        self._decades = range(math.floor(math.log10(min(values))), math.floor(math.log10(max(values))) + 2)
        self.low, self.high = 10.0 ** self._decades[0], 10.0 ** self._decades[-1]
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self._start + share * (self._end - self._start), 1)

    def ticks(self) -> list[tuple[float, str]]:
        return [(self(10.0**decade), f"{10.0**decade:,g}") for decade in self._decades]
