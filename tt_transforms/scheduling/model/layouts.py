"""What a schedule assumes about ops when it has no payload. The script checks each assumption."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ...errors import ScheduleError
from ...program import Index, Kind
from .graph import Space

if TYPE_CHECKING:
    from .graph import Node

# As a depthwise convolution, a full one, and two ways of writing one over a plain image.
IMAGE_LAYOUTS = ("n y x c ky kx", "n y x f ky kx k", "y x ky kx", "y x k")
MATRIX_LAYOUTS = ("m n k", "b m n k")


@dataclass(frozen=True)
class Layout:
    """The names of an op's loops, in order. Those that start with `k` reduce, and come last."""

    axes: tuple[str, ...]
    sizes: tuple[tuple[int, int], ...] = ()
    """Each loop that must have a certain size, written as `c=3`, with that size."""

    @classmethod
    def parse(cls, text: str) -> "Layout":
        words = [word.partition("=") for word in text.split()]
        axes = tuple(name for name, _, _ in words)
        sizes = tuple((d, size) for d, (_, equals, size) in enumerate(words) if equals)
        if not all(size.isascii() and size.isdigit() and 0 < int(size) < 2**31 for _, size in sizes):
            raise ScheduleError(f"axes={text!r} may give a loop a size only as a whole number, such as c=3")
        reduces = [axis.startswith("k") for axis in axes]
        if not axes or len(set(axes)) < len(axes) or reduces != sorted(reduces):
            raise ScheduleError(
                f"axes={text!r} must name each loop once, with the reductions (k, ky, ...) last",
                choices=(*IMAGE_LAYOUTS, *MATRIX_LAYOUTS),
            )
        return cls(axes, tuple((d, int(size)) for d, size in sizes))

    @property
    def parallel(self) -> int:
        """How many loops are parallel."""
        return sum(not axis.startswith("k") for axis in self.axes)

    @property
    def epilogue(self) -> "Layout":
        return Layout(
            self.axes[: self.parallel], tuple(each for each in self.sizes if each[0] < self.parallel)
        )

    def space(self, kind: Kind) -> Space:
        """Indexing is unknown, so inputs stand in as those of a matmul, or else as read like the result."""
        result = tuple(Index("dim", d) for d in range(self.parallel))
        reductions = tuple(range(self.parallel, len(self.axes)))
        extents = tuple(map(dict(self.sizes).get, range(len(self.axes))))
        inputs = [result] * (2 if reductions else 1)
        if kind == Kind.CONTRACTION and len(result) > 1:
            *batch, m, n = result
            depth = [Index("dim", d) for d in reductions]
            inputs = [(*batch, m, *depth), (*batch, *depth, n)]
        combiner = "arith.addf" if kind == Kind.CONTRACTION else None
        return Space(self.axes, extents, (*inputs, result), len(inputs), reductions, combiner=combiner)

    def overlaps(self, other: "Layout") -> bool:
        """Whether an op could have both."""
        mine, theirs = dict(self.sizes), dict(other.sizes)
        is_alike = (self.parallel, len(self.axes)) == (other.parallel, len(other.axes))
        return is_alike and all(mine[d] == theirs[d] for d in mine.keys() & theirs.keys())

    def __str__(self) -> str:
        sizes = dict(self.sizes)
        return " ".join(f"{axis}={sizes[d]}" if d in sizes else axis for d, axis in enumerate(self.axes))


@dataclass(frozen=True)
class Pattern:
    """As much of a matcher as a script can test."""

    tags: tuple[tuple[str, Any], ...] = ()
    """Each attribute's name and value; a value of None asks only that it be set."""
    names: tuple[str, ...] = ()
    kind: Kind | None = None

    def __str__(self) -> str:
        tags = (name if value is None else f"{name} = {value}" for name, value in self.tags)
        return " ".join([" or ".join(self.names) or self.kind or "op", *(f"tagged {tag}" for tag in tags)])


@dataclass(eq=False)
class Query:
    """One call of `match`."""

    pattern: Pattern
    optional: bool
    cases: list["Case"] = field(default_factory=list)
    paired: bool = False
    """Whether a match that is the consumer of an earlier match is dropped."""


@dataclass(eq=False)
class Case:
    """The ops of one layout that a query finds. Its steps are traced once, and run on each."""

    query: Query
    layout: Layout
    node: "Node" = field(init=False)

    def __str__(self) -> str:
        return f"each {self.query.pattern} with the loops {self.layout}"
