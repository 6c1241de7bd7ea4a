"""The function being written: its ops, constants, index arithmetic and control flow."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import arith, scf

from .....formula.indices import (
    Affine,
    Atom,
    Computed,
    Lane,
    Minimum,
    Product,
    Quotient,
    Ratio,
    Var,
    affine,
    ceil_div,
    common_factor,
    maximum,
    minimum,
)

_FAR = 1 << 30


class Code:
    """Remembers each value for as long as it is in scope, so that nothing is computed twice."""

    def __init__(self) -> None:
        self.known: dict[Any, ir.Value] = {}
        self.pinned: dict[Atom, ir.Value] = {}
        """Values from the top of the function, which are in every scope."""
        self._types: dict[tuple[str, int | None], ir.Type] = {}

    def type(self, element: str, width: int | None = None) -> ir.Type:
        """A vector type, or with no width a scalar one."""
        if (element, width) not in self._types:
            scalar = ir.Type.parse(element)
            self._types[element, width] = scalar if width is None else ir.VectorType.get([width], scalar)
        return self._types[element, width]

    def op(self, name: str, result: ir.Type, *operands: ir.Value, **attributes: ir.Attribute) -> ir.Value:
        return ir.Operation.create(name, [result], operands, attributes).result

    def same(self, name: str, *operands: ir.Value) -> ir.Value:
        """An op whose result has its last operand's type."""
        return self.op(name, operands[-1].type, *operands)

    def once(self, key: Any, make: Callable[[], ir.Value]) -> ir.Value:
        if key not in self.known:
            self.known[key] = make()
        return self.known[key]

    def constant(self, value: float, element: str, width: int | None = None) -> ir.Value:
        def make() -> ir.Value:
            if "f" in element:
                attribute = ir.FloatAttr.get(self.type(element), value)
            else:
                attribute = ir.IntegerAttr.get(
                    self.type(element), -(int(value) & 1) if element == "i1" else value
                )
            if width is not None:
                attribute = ir.DenseElementsAttr.get_splat(self.type(element, width), attribute)
            return self.op("arith.constant", self.type(element, width), value=attribute)

        return self.once((repr(value), element, width), make)

    def numbers(self, values: Sequence[int], element: str) -> ir.Value:
        """A constant vector of integers."""
        attributes = [ir.IntegerAttr.get(self.type(element), value) for value in values]
        value = ir.DenseElementsAttr.get(attributes, self.type(element, len(values)))
        return self.once(value, lambda: self.op("arith.constant", value.type, value=value))

    def like(self, value: float, other: ir.Value) -> ir.Value:
        """A constant of another value's type."""
        return self.constant(value, *describe(other))

    def splat(self, value: ir.Value, width: int | None) -> ir.Value:
        element, own = describe(value)
        if own == width:
            return value
        return self.once(
            (value, width), lambda: self.op("vector.broadcast", self.type(element, width), value)
        )

    def shuffle(self, first: ir.Value, second: ir.Value, picks: Sequence[int]) -> ir.Value:
        result = self.type(describe(first)[0], len(picks))
        return self.op("vector.shuffle", result, first, second, mask=ir.DenseI64ArrayAttr.get(picks))

    def select(self, condition: ir.Value, first: ir.Value, second: ir.Value) -> ir.Value:
        width = widest(condition, first, second)
        return self.same("arith.select", *(self.splat(value, width) for value in (condition, first, second)))

    def bounded(self, predicate: str, value: ir.Value, bound: ir.Value) -> ir.Value:
        """`bound` where it compares so to `value`: one instruction, which lets a NaN in `value` through."""
        return self.same("arith.select", self.compare(predicate, bound, value), bound, value)

    def compare(self, predicate: str, left: ir.Value, right: ir.Value) -> ir.Value:
        if describe(left)[0].startswith("f"):
            return arith.cmpf(arith.CmpFPredicate[predicate.upper()], left, right)
        return arith.cmpi(arith.CmpIPredicate[predicate], left, right)

    def index(self, value: Affine | int) -> ir.Value:
        """Outer variables are added first and the constant last, so that addresses share their bases."""
        if isinstance(value, int) or value.is_constant:
            return self.constant(value if isinstance(value, int) else value.const, "index")
        return self.once(value, lambda: self._sum(value))

    def _sum(self, value: Affine) -> ir.Value:
        if value.const:
            return self.same("arith.addi", self.index(value - value.const), self.index(value.const))
        if len(value.terms) > 1:
            outer, last = Affine(value.terms[:-1], 0), Affine(value.terms[-1:], 0)
            return self.same("arith.addi", self.index(outer), self.index(last))
        atom, factor = value.terms[0]
        own = self.once(atom, lambda: self._atom(atom))
        return own if factor == 1 else self.same("arith.muli", own, self.index(factor))

    def _atom(self, atom: Atom) -> ir.Value:
        if atom in self.pinned:
            return self.pinned[atom]
        if isinstance(atom, Minimum):
            return self.same("arith.minsi", self.index(atom.left), self.index(atom.right))
        if isinstance(atom, Product):
            return functools.reduce(
                functools.partial(self.same, "arith.muli"), (self.index(each.index) for each in atom.factors)
            )
        assert isinstance(atom, Quotient | Ratio), f"{atom} is not in scope"
        name = "arith.divui" if atom.dividend.low >= 0 else "arith.floordivsi"
        return self.same(name, self.index(atom.dividend), self.index(maximum(atom.divisor, 1)))

    def holds(self, conditions: Sequence[Affine]) -> ir.Value:
        """Whether each is at least zero."""
        result = self.constant(1, "i1")
        for condition in conditions:
            result = self.same(
                "arith.andi", result, self.compare("sge", self.index(condition), self.index(0))
            )
        return result

    def lanewise(self, index: Affine, lane: Lane | None, element: str) -> ir.Value:
        """An index as numbers of an integer type: a scalar, or one for each lane. i32 saturates."""

        def scalar(value: Affine) -> ir.Value:
            if element == "index":
                return self.index(value)
            near = self.index(maximum(minimum(value, _FAR), -_FAR))
            return self.once((value, element), lambda: self.op("arith.index_cast", self.type(element), near))

        if lane is None or lane not in index.vars:
            return scalar(index)
        if (stride := index.stride(lane)) is None:
            each = [scalar(index.substitute({lane: affine(n)})) for n in range(lane.size)]
            return self.op("vector.from_elements", self.type(element, lane.size), *each)
        first = index.substitute({lane: affine(0)})
        # Small offsets join the constant, so that the taps of a window share one broadcast.
        offset = first.const if abs(first.const) < _FAR // 4 else 0
        start = self.splat(scalar(first - offset), lane.size)
        return self.same(
            "arith.addi", start, self.numbers([offset + n * stride for n in range(lane.size)], element)
        )

    def mask(self, conditions: Sequence[Affine], lane: Lane | None) -> ir.Value:
        """Where each is at least zero. Sign bits are combined, which is far cheaper than combining masks."""
        varying = tuple(condition for condition in conditions if lane in condition.vars)
        uniform = tuple(condition for condition in conditions if lane not in condition.vars)

        def both(first: ir.Value, second: ir.Value) -> ir.Value:
            width = widest(first, second)
            return self.same("arith.andi", self.splat(first, width), self.splat(second, width))

        def signs(group: tuple[Affine, ...]) -> ir.Value:
            return self.once(
                group, lambda: functools.reduce(both, (self.lanewise(-1 - c, lane, "i32") for c in group))
            )

        combined = functools.reduce(both, map(signs, filter(None, (uniform, varying))))
        return self.compare("slt", combined, self.like(0, combined))

    def named(self, value: ir.Value, low: int, high: int) -> Affine:
        """An index that is computed here, and known to lie between two bounds."""
        var = Computed(low, high)
        self.known[var] = value
        return var.index

    def between(self, index: Affine, low: int, high: int) -> Affine:
        """The index as one variable between two bounds, times the factor that all its terms have."""
        common = max(common_factor(index), 1)
        return self.named(self.index(index // common), ceil_div(low, common), high // common) * common

    def chosen(self, number: Var, options: Sequence[Affine]) -> Affine:
        """The option that a variable numbers."""
        if len(set(options)) == 1:
            return options[0]
        first = self.holds([len(options) - 2 - number.index])
        return self.either(first, self.chosen(number, options[:-1]), options[-1])

    def either(self, condition: ir.Value, first: Affine, second: Affine) -> Affine:
        if first == second:
            return first
        chosen = self.same("arith.select", condition, self.index(first), self.index(second))
        return self.named(chosen, min(first.low, second.low), max(first.high, second.high))

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forget the values made inside, once it ends."""
        count = len(self.known)
        yield
        while len(self.known) > count:
            self.known.popitem()

    @contextmanager
    def inside(self, block: ir.Block) -> Iterator[None]:
        with self.scope(), ir.InsertionPoint(block):
            yield

    @contextmanager
    def loop(self, var: Var, carried: list[ir.Value] | None = None) -> Iterator[None]:
        """Run `var` through its range. The body reads and updates `carried`, which ends as the results."""
        if var.extent == 1:
            yield
            return
        carried = [] if carried is None else carried
        op = scf.ForOp(self.index(0), self.index(var.extent), self.index(1), carried)
        with self.inside(op.body):
            self.known[var] = op.induction_variable
            carried[:] = op.inner_iter_args
            yield
            scf.YieldOp(carried)
        carried[:] = op.results

    def repeat(
        self, var: Var, unroll: int, body: Callable[[], None], carried: list[ir.Value] | None = None
    ) -> None:
        """A loop, each trip of which writes the body that many times."""
        unroll = max(min(unroll, var.extent.high), 1)
        if unroll == 1:
            with self.scope(), self.loop(var, carried):
                body()
            return
        trip = Var(var.name, var.extent // unroll)
        rest = Var(var.name, var.extent - trip.extent * unroll)
        parts = [(trip, trip.index * unroll, unroll), (rest, trip.extent * unroll + rest.index, 1)]
        for counter, first, copies in (part for part in parts if part[0].extent != 0):
            with self.loop(counter, carried):
                for n in range(copies):
                    with self.scope():
                        self.known[var] = self.index(first + n)
                        body()

    @contextmanager
    def when(self, conditions: Sequence[Affine]) -> Iterator[None]:
        """Run the body only where each condition is at least zero."""
        open_conditions = [condition for condition in conditions if condition.low < 0]
        if not open_conditions:
            yield
            return
        with self.branch(self.holds(open_conditions)):
            yield

    @contextmanager
    def branch(self, condition: ir.Value) -> Iterator[None]:
        with self.inside(scf.IfOp(condition).then_block):
            yield
            scf.YieldOp([])


def describe(value: ir.Value) -> tuple[str, int | None]:
    """The element type, and the width if it is a vector."""
    type_ = value.type
    if isinstance(type_, ir.VectorType):
        return _name_of(type_.element_type), type_.get_dim_size(0)
    return _name_of(type_), None


def _name_of(type_: ir.Type) -> str:
    # Printing a type is slow, and nearly every type is this one.
    return "f32" if isinstance(type_, ir.F32Type) else str(type_)


def widest(*values: ir.Value) -> int | None:
    return max((describe(value)[1] or 0 for value in values), default=0) or None
