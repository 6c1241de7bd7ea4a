"""A kernel: one dispatch, as a tree of loops in which every box and every buffer has a known size."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ....formula.definition import Definition
from ....formula.expr import Array
from ....formula.footprints import Box, Span
from ....formula.indices import Affine, Var, ceil_div


@dataclass(frozen=True)
class Pass:
    """A stage's part in a pipeline."""

    axis: Var | None
    """The axis that it goes along; None if it only finishes what the passes give, as a mean does a sum."""
    lag: int
    """How many trips it runs behind the first."""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """How a loop's stages work on different trips at once."""

    passes: tuple[Pass, ...]
    """For each hosted computation, and then for the loop's owner."""
    trip: Var
    """Numbers the trips, and so chooses among the copies of a buffer."""
    lanes: int
    """The width of vectors along the passes."""
    unroll: int

    @property
    def depth(self) -> int:
        return max(each.lag for each in self.passes)


@dataclass(frozen=True, eq=False)
class Loop:
    """A loop over parts of one axis. With no `axis`, it makes one trip, and is only a place to compute at."""

    axis: Var | None
    position: Var | None
    """Where the trip's part lies."""
    box: Box
    """What one trip computes of its owner, along every axis."""
    hosted: tuple["Computation", ...] = ()
    """What each trip computes first."""
    unroll: int = 1
    is_parallel: bool = False
    overlaps: bool = False
    """Whether a trip's part may have been moved back over its neighbour's."""
    pipeline: Pipeline | None = None


@dataclass(frozen=True, eq=False)
class Computation:
    """A box of one definition: its loops, and then blocks in registers over what is left."""

    definition: Definition
    box: Box
    loops: tuple[Loop, ...]
    block: Mapping[Var, int]
    """Along a reduction, how many terms one trip of its loop takes."""
    along: Var | None
    lanes: int
    carries: Var | None = None
    """The axis along which each block hands values on to the next."""
    unrolled: tuple[tuple[Var, int], ...] = ()
    """The outer axes of its reduction whose loops are unrolled, and by how much."""
    buffer: tuple[Span, ...] | None = None
    """The part of its array that local memory holds; None if the array is a result of the kernel."""
    copies: int = 1
    """How many such buffers the trips of a pipelined host take in turn."""
    stays_narrow: bool = False
    """Whether that buffer holds half-width floats as they are, for dot products, and not as f32."""
    slides: tuple[int, int] | None = None
    """The dimension of the buffer that wraps around, and how far it advances on each trip of the host."""
    prefetches: tuple[tuple[Array, Affine], ...] = ()
    """Addresses to fetch at each point."""
    streams: tuple[tuple[Array, Affine, int], ...] = ()
    """Runs of elements, by start and length, to fetch bit by bit while its reduction runs over its box."""
    scanned: tuple[Array, ...] = ()
    """The arrays that its reduction fetches some way ahead of each load."""
    features: tuple[str, ...] = ()
    """The instruction sets that it may use, where it matters."""

    @property
    def array(self) -> Array:
        return self.definition.array

    @property
    def inner_box(self) -> Box:
        return self.loops[-1].box if self.loops else self.box

    @property
    def accumulates(self) -> bool:
        """Whether it goes over its box several times, adding some terms of its reduction each time."""
        return self.definition.is_running or any(loop.axis in self.definition.reduced for loop in self.loops)

    def size(self, var: Var) -> int:
        return self.block.get(var, 1)

    def walk(self) -> Iterator["Computation"]:
        """Everything that it hosts, and then itself."""
        for loop in self.loops:
            for hosted in loop.hosted:
                yield from hosted.walk()
        yield self


@dataclass(frozen=True, eq=False)
class Kernel:
    """Threads share out the trips of the root's parallel loops."""

    root: Computation

    @property
    def computations(self) -> list[Computation]:
        return list(self.root.walk())

    @property
    def results(self) -> list[Array]:
        return [each.array for each in self.root.walk() if each.buffer is None]

    @property
    def inputs(self) -> list[Array]:
        own = {each.array for each in self.root.walk()}
        read = (array for each in self.root.walk() for array in each.definition.sources)
        fetched = (array for each in self.root.walk() for array, _ in each.prefetches)
        return [array for array in dict.fromkeys([*read, *fetched]) if array not in own]

    @property
    def grid(self) -> dict[Loop, Affine]:
        """How many trips each parallel loop makes."""
        return {
            loop: ceil_div(loop.axis.extent, loop.box[loop.axis].size)
            for loop in self.root.loops
            if loop.is_parallel and loop.axis
        }
