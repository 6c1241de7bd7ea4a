"""The parts of a report, as plain data. Ops are named by their position in the program."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Line:
    """A line of the schedule, and the steps that it took."""

    at: str | None
    code: str
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Match:
    """What one `s.match` found."""

    query: str
    at: str | None
    ops: tuple[int, ...]


@dataclass(frozen=True)
class Stage:
    """What one tile of a group needs of one of its ops, or of an input that it reads with a halo."""

    label: str
    op: int | None
    """None for an input."""
    axes: tuple[str, ...]
    tile: tuple[int | None, ...]
    halo: tuple[int, ...]
    """How far neighbouring tiles overlap along each axis."""
    recomputation: float | None
    """Its work over the work of the unscheduled op; None where that cannot be counted."""


@dataclass(frozen=True)
class Kernel:
    """A group's place on a Tensix chip."""

    name: str
    grid: tuple[int, int]
    blocks: tuple[tuple[int, ...], ...]
    """By row and column of the grid, the distinct blocks that each core makes."""
    buffers: dict[str, int]
    l1_bytes: int
    l1_capacity: int
    estimated_us: float
    bound: str
    data_format: str


@dataclass(frozen=True)
class Group:
    """Ops that run fused."""

    ops: tuple[int, ...]
    summary: str
    loops: tuple[str, ...]
    stages: tuple[Stage, ...]
    flops: int
    unfused_bytes: int
    """If each op read its operands and wrote its result once."""
    bytes: int
    kernel: Kernel | None = None


@dataclass(frozen=True)
class Unfused:
    """Why an op is in no group or, with a `consumer`, why it is not in that op's group."""

    op: int
    consumer: int | None
    reason: str


@dataclass(frozen=True)
class Change:
    """A count for stock IREE with no schedule, and for the scheduled program. None where IREE fails."""

    before: int | None
    after: int | None


@dataclass(frozen=True)
class Roof:
    """A machine's limits, in operations and in bytes for each `unit` of time."""

    flops: float
    bandwidth: float
    unit: str
    basis: str


@dataclass(frozen=True)
class Snapshot:
    """Some lines of the schedule, and what they did to the IR."""

    lines: tuple[Line, ...]
    diff: tuple[str, ...]
    """Each line starts with "+", "-", " " or, where lines are left out, "@"."""
