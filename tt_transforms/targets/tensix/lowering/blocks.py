"""A kernel's arithmetic, as a graph of operations on whole blocks of tiles.

TT-Lang has no select, so choices and masks are arithmetic, through which a NaN leaks; so are a band's zeros.
A node that may be NaN where the program is not `leaks_nan`. Such a NaN always reaches the kernel's result,
where the runtime sees it: no other value is ever wrong.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ....errors import ScheduleError
from ..devices import TILE
from .coordinates import SIDES, Frame, Guard, Loop, sides_of
from .layout import Layout, Table

MOST_DEPTH = 200
"""The longest chain of operations in one kernel."""

FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: getattr(np, name) for name in ("abs", "ceil", "floor", "trunc", "sign", "square", "sqrt")},
    **{name: getattr(np, name) for name in ("exp", "exp2", "expm1", "log", "sin", "cos", "tan", "tanh")},
    **{f"a{name}": getattr(np, f"arc{name}") for name in ("sin", "cos", "tan")},
    **{"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide, "neg": np.negative},
    **{"max": np.maximum, "min": np.minimum, "gt": np.greater, "lt": np.less, "eq": np.equal},
    **{"ne": np.not_equal, "recip": np.reciprocal},
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "relu": lambda x: np.maximum(x, 0),
}
"""The elementwise functions that both the compiler and the simulator have, with their meaning."""

NEUTRAL = {"add": 0.0, "mul": 1.0, "max": -math.inf, "min": math.inf}

Extent = tuple[int, int]


class Unsupported(ScheduleError):
    """Something that no Tensix kernel can do."""


@dataclass(frozen=True, eq=False)
class Node:
    """A block of values.

    `kind` is one of FUNCTIONS, or "constant" (`detail` is the number), "load" (a Layout, then an
    Access), "ones", "broadcast", "transpose", "typecast", "matmul", "reduce_sum" or "reduce_max" (the side),
    "fold" (its loops; the arguments are the first value, the carry and the next value) and "carry" (a fold's
    value so far).
    """

    kind: str
    args: tuple["Node", ...]
    detail: Any
    extent: Extent
    """Tiles along each side. 0 means one value for the whole side, held in the first lane of one tile."""
    loops: frozenset[Loop]
    """The loops that it changes with."""
    leaks_nan: bool
    depth: int

    @property
    def shape(self) -> Extent:
        return self.extent[0] or 1, self.extent[1] or 1

    @property
    def number(self) -> float | None:
        return self.detail if self.kind == "constant" else None


class Graph:
    """Makes nodes: equal ones only once, with constants folded."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[Any, ...], Node] = {}

    def constant(self, number: float, extent: Extent = (0, 0)) -> Node:
        return self._node("constant", (), float(number), extent)

    def load(self, layout: Layout) -> Node:
        if (
            isinstance(layout.source, Table)
            and not layout.indices
            and not layout.guards
            and not layout.closed
        ):
            return self.constant(layout.source.numbers[0])
        loops = [variable for variable in layout.variables if isinstance(variable, Loop)]
        return self._node("load", (), replace(layout, frame=layout.used), layout.used.extent, loops=loops)

    def read(self, access: Any, extent: Extent, loops: Iterable[Loop], leaks_nan: bool) -> Node:
        return self._node("load", (), access, extent, leaks_nan, loops)

    def scaled_ones(self, number: float, extent: Extent) -> Node:
        """A constant as a multiple of one block of ones, which a kernel fills once and keeps."""
        ones = self._node("ones", (), None, extent)
        return ones if number == 1 else self._node("mul", (ones, self.constant(number, extent)), None, extent)

    def unary(self, kind: str, node: Node) -> Node:
        rows, columns = node.extent
        return self._node(kind, [node], None, (columns, rows) if kind == "transpose" else node.extent)

    def copy(self, node: Node, args: Sequence[Node]) -> Node:
        """A node of another graph, with new arguments."""
        return self._node(node.kind, args, node.detail, node.extent, loops=() if args else node.loops)

    def apply(self, function: str, *operands: Node | float, leaks_nan: bool = False) -> Node:
        args = [each if isinstance(each, Node) else self.constant(each) for each in operands]
        if all(arg.number is not None for arg in args):
            with np.errstate(all="ignore"):
                return self.constant(FUNCTIONS[function](*(np.float32(arg.detail) for arg in args)))
        if function in NEUTRAL:
            for one, other in (args, args[::-1]):
                if one.number == NEUTRAL[function]:
                    return other
                if function == "max" and one.number == 0:
                    function, args = "relu", [other]
            if function == "mul" and args[0] is args[1]:
                function, args = "square", args[:1]
            elif args[0].number is not None:
                args.reverse()
        elif function == "div" and args[0].number == 1:
            function, args = "recip", args[1:]
        elif function == "div" and _is_worth_inverting(*args):
            return self.apply("mul", args[0], self.apply("recip", args[1]), leaks_nan=leaks_nan)
        rows, columns = (max(arg.extent[side] for arg in args) for side in SIDES)
        spread = [self.spread(arg, (rows, columns)) for arg in args]
        return self._node(function, spread, None, (rows, columns), leaks_nan)

    def mark_leaky(self, node: Node) -> Node:
        return self._node(node.kind, node.args, node.detail, node.extent, True, node.loops)

    def spread(self, node: Node, extent: Extent) -> Node:
        """`node`, broadcast along each side that `extent` has and it lacks."""
        extent = node.extent[0] or extent[0], node.extent[1] or extent[1]
        if extent == node.extent:
            return node
        if node.number is not None:
            return self.constant(node.number, extent)
        if node.kind == "load" and node.detail.repeats and node.shape == (extent[0] or 1, extent[1] or 1):
            return self._node("load", (), node.detail, extent, node.leaks_nan, node.loops)
        return self._node("broadcast", node.args if node.kind == "broadcast" else [node], None, extent)

    def matmul(self, left: Node, right: Node, leaks_nan: bool = False) -> Node:
        return self._node("matmul", (left, right), None, (left.extent[0], right.extent[1]), leaks_nan)

    def reduce(self, combine: str, node: Node, side: int) -> Node:
        if combine == "min":
            return self.apply("neg", self.reduce("max", self.apply("neg", node), side))
        extent = (node.extent[0], 0) if side else (0, node.extent[1])
        return self._node("reduce_sum" if combine == "add" else "reduce_max", [node], side, extent)

    def fold(self, loops: Sequence[Loop], first: Node, extent: Extent, step: Callable[[Node], Node]) -> Node:
        """`value = first`, then `value = step(value)` on each trip of the loops."""
        loops = tuple(loop for loop in loops if loop.size > 1)
        if not loops:
            return step(first)
        carry = self._node("carry", (), loops, extent, loops=loops)
        following = self.spread(step(carry), extent)
        if following.kind == "fold" and following.args[0] is carry:  # a nest of loops is one fold
            loops += following.detail
            _, carry, following = following.args
        return self._node("fold", (self.spread(first, extent), carry, following), loops, extent)

    def compare(self, function: str, left: Node, right: Node) -> Node:
        """1 or 0; or NaN for a leaked NaN, which a plain comparison would hide. It needs the final graph."""
        result = self.apply(function, left, right)
        for arg in dict.fromkeys((left, right)):
            if arg.leaks_nan:
                result = self.apply("add", result, self.apply("min", self.apply("relu", arg), 0))
        return result

    def select(self, condition: Node, chosen: Node, otherwise: Node) -> Node:
        """Exact unless the value not chosen is NaN: `min` with minus infinity drops even an infinity."""
        if condition.number is not None:
            return chosen if condition.number else otherwise
        for kept, other, sign in (chosen, otherwise, 1), (otherwise, chosen, -1):
            if other.number is not None and math.isnan(other.number):  # as the root of -1, where it is chosen
                flag = self.apply("sub", condition, 1) if sign > 0 else self.apply("neg", condition)
                return self.apply("sub", kept, self.apply("sqrt", flag))
        if all(arm.number is not None and math.isfinite(arm.number) for arm in (chosen, otherwise)):
            opposite = (
                self.apply("mul", self.apply("sub", 1, condition), otherwise) if otherwise.number else 0
            )
            return self.apply("add", self.apply("mul", condition, chosen), opposite)
        gate = self.apply("mul", self.apply("sub", condition, 0.5), math.inf)
        arms = [(chosen, gate), (otherwise, self.apply("neg", gate))]
        for (kept, open_), (other, closed) in (arms, arms[::-1]):
            if other.number == -math.inf:
                return self.apply("min", kept, open_, leaks_nan=True)
            if other.number == math.inf:
                return self.apply("max", kept, closed, leaks_nan=True)
        return self.apply("max", *(self.apply("min", *arm) for arm in arms), leaks_nan=True)

    def mask(
        self,
        node: Node,
        frame: Frame,
        guards: Iterable[Guard],
        fill: float,
        *,
        close: Iterable[int] = (),
        on_host: bool = True,
    ) -> Node:
        """`node` with `fill` where a guard fails, and in the spare lanes of the sides in `close`.

        With `on_host`, the mask becomes part of a load, for which the tensor may be padded beforehand.
        """
        guards = tuple(guard for guard in guards if not guard.always)
        closed = frozenset(side for side in close if frame.length(side) % TILE)
        if not guards and not closed:
            return node
        layout = node.detail if node.kind == "load" and on_host else None
        if node.number is not None:
            layout = Layout(Table.of(node.number), (), frame, role="mask")
        if layout and (layout.fill == fill or not (layout.guards or layout.closed)):
            guards, closed = layout.guards + guards, layout.closed | closed
            return self.load(replace(layout, frame=frame, guards=guards, fill=fill, closed=closed))
        for mask in _masks(1, 0.0, frame, guards, closed):
            if fill == 0:  # the lanes masked are finite, unless real ones are not
                node = self.apply("mul", node, self.load(mask), leaks_nan=True)
            else:
                node = self.select(self.load(mask), node, self.constant(fill))
        return node

    def tamed(self, node: Node, frame: Frame, domain: Iterable[Guard], bound: str = "max") -> Node:
        """`node` with at least 1, or by "min" at most 1, in its spare lanes and those outside `domain`.

        Such lanes may hold any number. An infinity or a NaN made of it would get through a mask or a shift.
        """
        if node.number is not None or (node.kind == "load" and node.detail.is_constant):
            return node
        sides = frozenset(side for side in SIDES if node.extent[side] and frame[side])
        guards = tuple(guard for guard in domain if not guard.always and sides_of(guard) <= sides)
        closed = frozenset(side for side in sides if frame.length(side) % TILE)
        for mask in _masks(NEUTRAL[bound], 1.0, frame, guards, closed):
            node = self.apply(bound, node, self.load(mask))
        return node

    def _node(
        self,
        kind: str,
        args: Sequence[Node],
        detail: Any,
        extent: Extent,
        leaks_nan: bool = False,
        loops: Iterable[Loop] = (),
    ) -> Node:
        key = kind, tuple(args), detail, extent, leaks_nan
        if key not in self._nodes:
            depth = 1 + max((arg.depth for arg in args), default=0)
            if depth > MOST_DEPTH:
                raise Unsupported(f"a kernel takes a chain of at most {MOST_DEPTH} operations")
            changes = frozenset(loops).union(*(arg.loops for arg in args))
            changes -= set(detail) if kind == "fold" else set()
            leaks_nan = leaks_nan or any(arg.leaks_nan for arg in args)
            self._nodes[key] = Node(kind, tuple(args), detail, extent, changes, leaks_nan, depth)
        return self._nodes[key]


def _masks(
    inside: float, outside: float, frame: Frame, guards: Sequence[Guard], closed: frozenset[int]
) -> Iterator[Layout]:
    """A mask for each side is one tile thick, where a mask for both would be as large as the data."""
    for sides in sorted({*map(sides_of, guards), *(frozenset([side]) for side in closed)}, key=sorted):
        own = tuple(guard for guard in guards if sides_of(guard) == sides)
        yield Layout(Table.of(inside), (), frame, own, outside, closed & sides, "mask")


def looks_positive(node: Node, or_zero: bool) -> bool:
    """Whether a block is so whatever it is made from, such as a sum of exponentials or one with an epsilon.

    It is only a guess, to save taming: a wrong one at worst leaks a NaN.
    """
    if node.kind in ("add", "max", "fold"):
        return any(looks_positive(arg, or_zero and arg.number is None) for arg in node.args)
    if node.kind in ("mul", "div", "recip", "sqrt", "rsqrt", "broadcast", "reduce_sum"):
        return all(looks_positive(arg, or_zero) for arg in node.args)
    if node.kind in ("square", "abs", "relu"):
        return or_zero
    return (
        node.kind == "exp" or (node.number or 0) > 0 or (node.kind == "load" and node.detail.role == "mask")
    )


def _is_worth_inverting(dividend: Node, divisor: Node) -> bool:
    """A core divides by multiplying with a reciprocal, which is best taken before a broadcast."""
    if divisor.number is not None:
        return abs(math.frexp(divisor.number)[0]) == 0.5  # exact
    return math.prod(divisor.shape) < math.prod(dividend.shape)
