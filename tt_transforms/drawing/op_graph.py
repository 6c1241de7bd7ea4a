"""A program's ops, and where each goes in the picture of them. A template draws it."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

ROW = 24
LANE = 16


def title(name: str, kind: str) -> str:
    """An op's own name, where that says more than its kind."""
    return kind if name == "linalg.generic" else name.partition(".")[2]


@dataclass(frozen=True)
class Node:
    """One op of the program."""

    position: int
    name: str
    kind: str
    type: str
    axes: tuple[str, ...]
    tags: tuple[str, ...]
    at: str | None
    reads: tuple[int, ...]

    @property
    def label(self) -> str:
        return f"#{self.position} {title(self.name, self.kind)}"


@dataclass(frozen=True)
class Dot:
    node: Node
    x: int
    y: int


@dataclass(frozen=True)
class Band:
    """The rows of one group, counted from 1."""

    number: int
    top: int
    height: int


@dataclass(frozen=True)
class Graph:
    dots: list[Dot]
    edges: list[tuple[Dot, Dot]]
    bands: list[Band]
    text_x: int
    height: int


def graph(ops: Sequence[Node], groups: Sequence[Sequence[int]] = ()) -> Graph:
    """A row for each op, with a group's ops together. A value keeps its lane until its last use."""
    homes = {op: number for number, group in enumerate(groups) for op in group}
    # An op that is also fused into later groups is drawn in the one that it ends.
    homes |= {group[-1]: number for number, group in enumerate(groups)}
    rows = sorted(
        (op for op in ops if op.kind != "fill" or op.position in homes),
        key=lambda op: (
            groups[homes[op.position]][-1] if op.position in homes else op.position,
            op.position,
        ),
    )
    last_use = {source: row for row, op in enumerate(rows) for source in op.reads}
    busy_until: list[int] = []
    dots, bands, y = {}, [], 0
    for home, run in itertools.groupby(enumerate(rows), key=lambda pair: homes.get(pair[1].position)):
        top = y
        for row, op in run:
            lane = next((n for n, until in enumerate(busy_until) if until <= row), len(busy_until))
            busy_until[lane : lane + 1] = [last_use.get(op.position, row)]
            dots[op.position] = Dot(op, LANE * (lane + 1), y + ROW // 2)
            y += ROW
        if home is not None:
            bands.append(Band(home + 1, top, y - top))
        y += ROW // 4
    edges = [(dots[source], dots[op.position]) for op in rows for source in op.reads if source in dots]
    return Graph(list(dots.values()), edges, bands, LANE * (len(busy_until) + 1), y)
