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

    @classmethod
    def parse(cls, text: str) -> "Layout":
        axes = tuple(text.split())
        reduces = [axis.startswith("k") for axis in axes]
        if not axes or len(set(axes)) < len(axes) or reduces != sorted(reduces):
            raise ScheduleError(
                f"axes={text!r} must name each loop once, with the reductions (k, ky, ...) last",
                choices=(*IMAGE_LAYOUTS, *MATRIX_LAYOUTS),
            )
        return cls(axes)

    @property
    def parallel(self) -> int:
        """How many loops are parallel."""
        return sum(not axis.startswith("k") for axis in self.axes)

    @property
    def epilogue(self) -> "Layout":
        return Layout(self.axes[: self.parallel])

    def space(self, kind: Kind) -> Space:
        """Indexing is unknown, so each input stands in as one that is read like the result."""
        result = tuple(Index("dim", d) for d in range(self.parallel))
        reductions = tuple(range(self.parallel, len(self.axes)))
        inputs, combiner = (2 if reductions else 1), "arith.addf" if kind == Kind.CONTRACTION else None
        extents = (None,) * len(self.axes)
        return Space(self.axes, extents, (result,) * (inputs + 1), inputs, reductions, combiner=combiner)

    def __str__(self) -> str:
        return " ".join(self.axes)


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
