"""The formula for a whole array, and other ways of walking through the same points."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from .expr import (
    WIDENINGS,
    Array,
    Expr,
    Gather,
    Load,
    Pick,
    Reduce,
    Repair,
    factors,
    gather,
    guard,
    identity,
    is_apply,
    is_stored_bf16,
    load,
    reduce,
)
from .indices import Affine, Values, Var, ceil_div, flatten, minimum, product, unflatten
from .traversal import cost, find, masked_by, rewrite, substitute, swap, walk


@dataclass(frozen=True, eq=False)
class Definition:
    """`array[at] = value`, for all values of `axes`. A point may be computed twice without harm."""

    array: Array
    axes: tuple[Var, ...]
    """Outermost first, and none of size 1."""
    at: tuple[Affine, ...]
    value: Expr
    valid: tuple[Affine, ...] = ()
    """A point is stored only where each of these is at least 0."""
    terms_end: Affine | None = None
    """Where it is known that a point's reduction has only zeros from some term on, that term."""

    @classmethod
    def over(cls, name: str, axes: Sequence[Var], value: Expr) -> Self:
        """The definition of a new array, with one dimension for each axis."""
        array = Array(name, tuple(var.extent for var in axes), value.element)
        made = cls(array, _moving(axes), tuple(var.index for var in axes), value)
        array.is_constant = made.is_constant
        return made

    @property
    def is_constant(self) -> bool:
        """Whether it can be computed once, when the module is loaded."""
        is_static = all(size.is_constant for size in self.array.shape) and self.value.vars <= set(self.axes)
        return is_static and all(each.is_constant for each in self.sources)

    @property
    def size(self) -> int:
        return math.prod(var.size for var in self.axes)

    @cached_property
    def work(self) -> float:
        return self.size * (cost(self.value) + 1)

    @cached_property
    def loads(self) -> list[Load]:
        return find(Load, self.value)

    @cached_property
    def sources(self) -> list[Array]:
        """The arrays that it reads."""
        return list(dict.fromkeys(e.array for e in walk([self.value]) if isinstance(e, Load | Gather)))

    @cached_property
    def gathered(self) -> set[Array]:
        """The arrays that it reads at indices that are data."""
        return {each.array for each in find(Gather, self.value)}

    @cached_property
    def reductions(self) -> list[Reduce]:
        """Apart from those that only repair a value."""
        nodes = walk([self.value], lambda node: node.args[:1] if isinstance(node, Repair) else node.args)
        return [node for node in nodes if isinstance(node, Reduce)]

    @property
    def reduced(self) -> tuple[Var, ...]:
        """The axes of its reduction."""
        return self.reductions[0].over if self.reductions else ()

    @cached_property
    def is_running(self) -> bool:
        """Whether it builds on what it computed for the block before of its reduction. See `online`."""
        return any(is_apply(node, "previous") for node in walk([self.value]))

    @cached_property
    def picked(self) -> list[Var]:
        """The axes that number the outputs of a transform.

        These are different formulas, so a block has all.
        """
        chosen = {var for each in find(Pick, self.value) for var in each.at[0].vars}
        return [var for var in self.axes if var in chosen]

    @property
    def address(self) -> Affine:
        return flatten(self.at, self.array.shape)

    @property
    def is_direct(self) -> bool:
        """Whether each axis is the index of one dimension, so that `element` can find any element."""
        return not (self.valid or self.is_running) and [i for i in self.at if i.terms] == [
            var.index for var in sorted(self.axes, key=lambda var: self.dimension(var) or 0)
        ]

    def dimension(self, var: Var) -> int | None:
        """The dimension of the array whose index is just this axis."""
        return self.at.index(var.index) if var.index in self.at else None

    def reads(self, array: Array) -> bool:
        return array in self.sources

    def element(self, site: Load) -> Expr:
        """The formula for what `site` loads from this array."""
        pairs = zip(self.at, site.at)
        return substitute(self.value, {var: i for own, i in pairs for var in own.vars & set(self.axes)})

    def recounted(self, old: Sequence[Var], new: Sequence[Var], values: Values) -> Self:
        """The same points, with new axes in the place of the last of the old ones."""

        def changed(axes: Sequence[Var]) -> tuple[Var, ...]:
            return _moving([n for v in axes for n in (new if v is old[-1] else () if v in old else [v])])

        if old[0] in self.reduced:
            node = self.reductions[0]
            return self.with_reduction(changed(node.over), substitute(node.args[0], values))
        at, valid = (tuple(index.substitute(values) for index in each) for each in (self.at, self.valid))
        return replace(
            self, axes=changed(self.axes), at=at, valid=valid, value=substitute(self.value, values)
        )

    def with_reduction(self, over: Sequence[Var], term: Expr) -> Self:
        node = self.reductions[0]
        return replace(self, value=swap(self.value, node, reduce(node.combiner, over, term)))

    def reordered(self, order: Sequence[Var]) -> Self:
        """With its axes, and those of its reduction, in that order."""
        new = replace(self, axes=tuple(sorted(self.axes, key=order.index)))
        over = tuple(sorted(self.reduced, key=order.index))
        return new if over == self.reduced else new.with_reduction(over, self.reductions[0].args[0])

    def merged(self, group: Sequence[Var]) -> tuple[Self, Var]:
        """With one axis for several, the first of which changes slowest."""
        if len(group) == 1:
            return self, group[0]
        var, values = merge(group, self.names)
        return self.recounted(group, [var], values), var

    def subdivided(self, var: Var, size: int, tail: str = "shift") -> tuple[Self, Var, Var]:
        """With an axis that counts blocks, and one that counts within a block.

        A last block that is not full moves back over its neighbour, or with `tail="mask"` has points that
        are left out. Where it has no room to move, it repeats the last point.
        """
        outer, inner = Var(var.name, ceil_div(var.extent, size)), Var(fresh(f"{var.name}i", self.names), size)
        index, new = outer.index * size + inner.index, self
        if var.extent % size != 0 and (tail == "mask" or var in self.reduced):
            wide = Var(var.name, outer.extent * size)
            new, var = self._masked(var, wide), wide
        elif var.extent % size != 0 and var.extent.low >= size:
            index = minimum(outer.index * size, var.extent - size) + inner.index
        elif var.extent % size != 0:
            index = minimum(index, var.extent - 1)
        return new.recounted([var], [outer, inner], {var: index}), outer, inner

    def _masked(self, var: Var, wide: Var) -> Self:
        """With a longer axis, whose added points read nothing and count for nothing."""
        new, inside = self.recounted([var], [wide], {var: wide.index}), var.extent - 1 - wide.index

        if wide in new.axes:
            return replace(new, value=masked_by(new.value, inside, wide), valid=(*new.valid, inside))
        node = new.reductions[0]
        term = masked_by(node.args[0], inside, wide)
        is_product = term.args and all(wide in side.vars for side in term.args)
        if not (is_product and _vanishes(node)):
            term = guard([inside], term, identity(node.combiner, node.element))
        return new.with_reduction(node.over, term)

    def copied(self, part: Expr, layout: Sequence[Var], name: str) -> tuple[Self, Self]:
        """Reading a part of its formula from a new array with those axes, and that array's definition.

        Constants, bytes and pairs of bf16 stay as narrow as they are stored. They are widened in use.
        """
        narrow = part.args[0] if is_apply(part, *WIDENINGS) else part
        is_weight = isinstance(narrow, Load) and narrow.array.is_constant
        part = narrow if is_weight or (narrow.element, part.element) == ("i8", "i32") else part
        copy = type(self).over(f"{self.array.name} {name}", layout, part)
        if is_weight and isinstance(part, Load):
            copy.array.element = part.array.element
        elif is_stored_bf16(part) and any(var.extent == 2 for var in self.reduced):
            copy.array.element = "bf16"
        return replace(self, value=swap(self.value, part, load(copy.array, copy.at))), copy

    def following(self, moved: Mapping[Array, "Layout"]) -> Self:
        """With its loads and its stores following some arrays to their new layouts."""
        if own := moved.get(self.array):
            return replace(self, array=own.array, at=tuple(own.index(self.at))).following(moved)
        if not moved.keys() & set(self.sources):
            return self

        def follow(node: Expr) -> Expr:
            if isinstance(node, Load) and node.array in moved:
                return load(moved[node.array].array, moved[node.array].index(node.at))
            if isinstance(node, Gather) and node.array in moved:
                return moved[node.array].gathered(node)
            return node

        return replace(self, value=rewrite(self.value, follow))

    @property
    def names(self) -> list[str]:
        return [var.name for var in (*self.axes, *self.reduced)]


class Layout:
    """An array with the elements of another. Each of its dimensions runs over some of the other's."""

    def __init__(self, source: Array, dimensions: Sequence[Sequence[int]]) -> None:
        self._shape, self._dimensions = source.shape, dimensions
        shape = tuple(product(source.shape[d] for d in each) for each in dimensions)
        self.array = replace(source, shape=shape, table=None)

    def index(self, at: Sequence[Affine]) -> list[Affine]:
        return [flatten([at[d] for d in each], [self._shape[d] for d in each]) for each in self._dimensions]

    def gathered(self, site: Gather) -> Expr:
        """Merging dimensions leaves every element at its address, so only a new order is followed."""
        if any(len(each) > 1 for each in self._dimensions):
            return site
        return gather(self.array, [site.place[dimension] for (dimension,) in self._dimensions])


def with_merged_storage(definition: Definition) -> Layout | None:
    """The layout that has one dimension for each merged axis, so that a part of that axis can be stored."""
    shape, groups, start = definition.array.shape, [], 0
    axes = [var.index for var in definition.axes]
    while start < len(shape):
        ends = range(start + 1, len(shape) + 1)
        end = next((e for e in ends if flatten(definition.at[start:e], shape[start:e]) in axes), start + 1)
        groups.append(range(start, end))
        start = end
    return Layout(definition.array, groups) if len(groups) < len(shape) else None


def merge(group: Sequence[Var], taken: Collection[str] = ()) -> tuple[Var, Values]:
    """One axis for several, and each of theirs in terms of it."""
    extents = [var.extent for var in group]
    var = Var(fresh("".join(each.name for each in group), taken), product(extents))
    return var, dict(zip(group, unflatten(var.index, extents)))


def fresh(name: str, taken: Collection[str]) -> str:
    return fresh(f"{name}_", taken) if name in taken else name


def _moving(axes: Sequence[Var]) -> tuple[Var, ...]:
    return tuple(var for var in axes if var.extent != 1)


def _vanishes(node: Reduce) -> bool:
    """Whether it sums the product of two loads, so that a term is 0 where they are."""
    sides = [side.args[0] if is_apply(side, *WIDENINGS) else side for side in factors(node) or ()]
    return bool(sides) and all(isinstance(side, Load) for side in sides)
