"""Stages, which each fill one array, and kernels, which each run some stages as one dispatch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from ....formula.expr import Expr, Load, Tensor, cost, find, substitute
from ....formula.indices import Affine, Values, Var, flatten, unflatten


@dataclass(frozen=True, eq=False)
class Stage:
    """`tensor[at] = value`, for all values of `vars`. A point may be computed twice without harm."""

    tensor: Tensor
    vars: tuple[Var, ...]
    at: tuple[Affine, ...]
    value: Expr
    is_shared: bool = False
    """Whether it needs a dispatch of its own, as opposed to a buffer inside its consumer's."""
    blocks: Mapping[Var, int] = field(default_factory=dict)
    """How many points along each counter are computed together, in registers."""
    lanes: int = 1
    """The width of vectors along the last counter."""
    carries: Var | None = None
    """The counter along which each block hands values on to the next."""
    prefetches: tuple[tuple[Tensor, Affine], ...] = ()
    """Addresses to fetch at each point, for later stages and steps."""
    across: int = 1
    """The width of vectors along the last counter of a reduction."""
    unroll: int = 1
    """How many steps of a reduction one trip of its loop takes."""

    @classmethod
    def over(cls, name: str, variables: Sequence[Var], value: Expr) -> "Stage":
        """A stage that fills a new array, with one dimension for each counter."""
        tensor = Tensor(name, tuple(var.extent for var in variables), value.element)
        is_static = all(size.is_constant for size in tensor.shape)
        tensor.is_constant = is_static and all(each.tensor.is_constant for each in find(Load, value))
        return cls(tensor, tuple(variables), tuple(var.index for var in variables), value)

    @property
    def size(self) -> int:
        return math.prod(var.size for var in self.vars)

    @cached_property
    def work(self) -> float:
        return self.size * (cost(self.value) + 1)

    @cached_property
    def loads(self) -> list[Load]:
        return find(Load, self.value)

    def reads(self, tensor: Tensor) -> bool:
        return any(each.tensor is tensor for each in self.loads)

    def bindings(self, site: Load) -> Values:
        """Its counters at the element that `site` loads. Each must be the index of one dimension."""
        return {var: index for own, index in zip(self.at, site.at) for var in own.vars & set(self.vars)}

    def block(self, var: Var) -> int:
        return self.blocks.get(var, 1)

    def recounted(self, variables: Sequence[Var], values: Values) -> "Stage":
        """The same points, visited by other counters."""
        at = tuple(index.substitute(values) for index in self.at)
        kept = tuple(var for var in variables if var.extent != 1)
        return replace(self, vars=kept, at=at, value=substitute(self.value, values))

    def merged(self, group: Sequence[Var]) -> tuple["Stage", Var]:
        """With one counter, in the place of the group's last, for the whole group."""
        if len(group) == 1:
            return self, group[0]
        var, values = merge(group)
        kept = [var if each is group[-1] else each for each in self.vars if each not in group[:-1]]
        return self.recounted(kept, values), var

    @property
    def address(self) -> Affine:
        return flatten(self.at, self.tensor.shape)


def merge(group: Sequence[Var]) -> tuple[Var, Values]:
    """One counter for several, and each of theirs in terms of it. Only the first may be dynamic."""
    extents = [var.extent for var in group]
    var = Var("".join(each.name for each in group), extents[0] * math.prod(e.const for e in extents[1:]))
    return var, dict(zip(group, unflatten(var.index, extents)))


@dataclass(frozen=True, eq=False)
class Kernel:
    """One dispatch. Threads share out the root's tiles, and walk through each in steps.

    Each step first computes the parts of the `locals` that it needs and that the last step did not leave.
    """

    root: Stage
    locals: tuple[Stage, ...]
    tile: Mapping[Var, int]
    step: Mapping[Var, int]

    @property
    def stages(self) -> tuple[Stage, ...]:
        return (*self.locals, self.root)

    @property
    def inputs(self) -> list[Tensor]:
        own = {stage.tensor for stage in self.locals}
        return list(dict.fromkeys(e.tensor for s in self.stages for e in s.loads if e.tensor not in own))
