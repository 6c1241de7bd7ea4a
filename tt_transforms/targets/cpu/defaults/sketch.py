"""A formula on which steps are tried out. It remembers them, so that they can be taken for real."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, NamedTuple, Self

from ....formula.definition import Definition
from ....formula.expr import factors
from ....formula.indices import Var
from ....scheduling.model import Block


class Tried(NamedTuple):
    step: str
    """The name of the handle's method."""
    argument: Any
    keywords: Mapping[str, Any] = {}
    makes: str | None = None
    """The name of the array of the op that the step makes."""


@dataclass(frozen=True, eq=False)
class Sketch(Definition):
    steps: tuple[Tried, ...] = ()
    blocks: Mapping[Var, int] = field(default_factory=dict)
    """How many points along each axis are computed together, in registers."""
    along: Var | None = None
    carries: Var | None = None
    prefetches: bool = False
    prefetches_ahead: bool = False
    is_shared: bool = False
    """Whether it needs a dispatch of its own, as opposed to a buffer inside its consumer's."""

    @classmethod
    def of(cls, definition: Definition, **choices: Any) -> Self:
        return cls(*(getattr(definition, each.name) for each in fields(Definition)), **choices)

    @property
    def name(self) -> str:
        return self.array.name

    @property
    def register_block(self) -> Block:
        sizes = {var: self.blocks[var] for var in (*self.axes, *self.reduced) if self.block(var) > 1}
        return Block(sizes, self.along, self.carries, is_default=True)

    def block(self, var: Var) -> int:
        return self.blocks.get(var, 1)

    def reordered(self, order: Sequence[Var]) -> Self:
        """`order` need only have the axes of the result, or only those of the reduction."""
        own = (*self.axes, *self.reduced)
        given = iter([var for var in order if var in own])
        new = super().reordered([next(given) if var in order else var for var in own])
        moved = [var.name for var, old in zip((*new.axes, *new.reduced), own) if var is not old]
        return new._after(Tried("reorder", " ".join(moved))) if moved else self

    def merged(self, group: Sequence[Var]) -> tuple[Self, Var]:
        new, var = super().merged(group)
        return new._after(Tried("merge", " ".join(each.name for each in group))) if len(
            group
        ) > 1 else self, var

    def subdivided(self, var: Var, size: int, tail: str = "shift") -> tuple[Self, Var, Var]:
        new, outer, inner = super().subdivided(var, size, tail)
        return (
            new._after(Tried("subdivide", {var.name: size}, {} if tail == "shift" else {"tail": tail})),
            outer,
            inner,
        )

    def with_copy(self, operand: int, layout: Sequence[Var]) -> tuple[Self, Self]:
        """Reading one side of its product from a copy, and that copy."""
        pair = factors(self.reductions[0])
        assert pair is not None
        new, copy = self.copied(pair[operand], layout, f"operand {operand}")
        names = " ".join(var.name for var in layout)
        return new._after(Tried("copy_to_local", operand, {"layout": names}, copy.name)), copy

    def _after(self, step: Tried) -> Self:
        return replace(self, steps=(*self.steps, step))
