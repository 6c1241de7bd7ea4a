"""The dynamic sizes of a program's tensors, as expressions in as few unknowns as possible."""

from collections.abc import Iterable, Iterator

from ..program import Index, Op, Program, Value
from ..program.names import FUNCTIONS
from .indices import Affine, Size, Var, affine, maximum, minimum, product

_SAME_NUMBER = ("arith.index_cast", "arith.index_castui", "arith.extsi", "arith.trunci", "util.assume.int")
_DIVISIONS = ("arith.divui", "arith.divsi", "arith.floordivsi")


class Sizes:
    def __init__(self, program: Program) -> None:
        self.origins: dict[Var, tuple[Value, int | None]] = {}
        """For each unknown, the tensor and dimension, or else the index, that has it at run time."""
        self._shapes: dict[Value, tuple[Affine, ...]] = {}
        self._numbers: dict[Value, Affine] = {}
        self._equal: dict[Var, Affine] = {}
        for op in program.root.walk():
            self._read(op)

    def shape(self, value: Value) -> tuple[Affine, ...]:
        if value not in self._shapes:
            self._shapes[value] = tuple(
                self._unknown(value, d) if size is None else affine(size)
                for d, size in enumerate(value.type.shape)
            )
        return tuple(map(self._resolved, self._shapes[value]))

    def number(self, value: Value) -> Affine | None:
        """An integer that follows from sizes alone."""
        return self._resolved(self._numbers[value]) if value in self._numbers else None

    def listed(self, op: Op, name: str) -> list[Affine]:
        """A list such as a slice's offsets, whose dynamic entries are the op's last operands."""
        dynamic = {key: sum(n < 0 for n in op.attributes[key]) for key in _lists(op)}
        later = sum(list(dynamic.values())[list(dynamic).index(name) :])
        operands = iter(op.operands[len(op.operands) - later :])
        return [self._size(next(operands)) if n < 0 else affine(n) for n in op.attributes[name]]

    def _size(self, value: Value) -> Affine:
        if value not in self._numbers:
            self._numbers[value] = self._unknown(value, None)
        return self._resolved(self._numbers[value])

    def _unknown(self, value: Value, dimension: int | None) -> Affine:
        size = Size()
        self.origins[size] = value, dimension
        return size.index

    def _resolved(self, size: Affine) -> Affine:
        while not size.vars.isdisjoint(self._equal):
            size = size.substitute(self._equal)
        return size

    def _read(self, op: Op) -> None:
        for value in op.arguments:
            self.shape(value)
        if any(not result.type.is_tensor for result in op.results):
            if len(op.results) == 1 and (number := self._computed(op)) is not None:
                self._numbers[op.results[0]] = number
            return
        if all(value.type.is_static for value in (*op.operands, *op.results)) and not _lists(op):
            return
        for result, shape in zip(op.results, self._inferred(op)):
            sizes = zip(result.type.shape, shape)
            self._shapes[result] = tuple(found if own is None else affine(own) for own, found in sizes)
        for result in op.results:
            self.shape(result)

    def _computed(self, op: Op) -> Affine | None:
        if op.results[0].type.element not in ("index", "i64", "i32"):
            return None
        if op.name == "arith.constant":
            return affine(op.attributes["value"].value)
        numbers = [self.number(each) for each in op.operands[op.name == "tensor.dim" :]]
        known = [number for number in numbers if number is not None]
        if not known or len(known) < len(numbers):
            return None
        if op.name == "tensor.dim":
            return self._dimension(op, known[0].const) if known[0].is_constant else None
        if op.name == "affine.apply":
            return affine(Index.results(op.attributes["map"].value)[0](known))
        return known[0] if op.name in _SAME_NUMBER else arithmetic(op.name, known)

    def _dimension(self, op: Op, axis: int) -> Affine:
        source = op.operands[0]
        size = self.shape(source)[axis]
        # A script finds an argument through an op that computes on it. With none, it finds only the index.
        if source.producer is None and all(user.position is None for user in source.users):
            for var in size.vars:
                if self.origins.get(var) == (source, axis):
                    self.origins[var] = op.results[0], None
        return size

    def _inferred(self, op: Op) -> Iterator[Iterable[Affine]]:
        """The shape of each result, if the op is of a kind that says."""
        if op.name == "tensor.empty":
            operands = iter(op.operands)
            yield [self._size(next(operands)) if n is None else affine(n) for n in op.results[0].type.shape]
        elif op.structured:
            extents: dict[int, Affine] = {}
            for value, indices in zip(op.operands, op.structured.maps):
                for index, size in zip(indices, self.shape(value)):
                    if index.dim is not None:
                        self._unify(op, extents.setdefault(index.dim, size), size)
            yield from map(self.shape, op.structured.inits)
        elif op.name == "tensor.expand_shape":
            yield self.listed(op, "static_output_shape")
        elif op.name == "tensor.collapse_shape":
            shape = self.shape(op.operands[0])
            yield [product(shape[d] for d in group) for group in reassociation(op)]
        elif op.name == "tensor.pad":
            margins = (self.listed(op, name) for name in _lists(op))
            yield [size + low + high for size, low, high in zip(self.shape(op.operands[0]), *margins)]
        elif op.name == "tensor.concat":
            axis, parts = op.attributes["dim"].value, list(zip(*map(self.shape, op.operands)))
            for first, *others in parts[:axis] + parts[axis + 1 :]:
                for other in others:
                    self._unify(op, first, other)
            yield [sum(each, affine(0)) if d == axis else each[0] for d, each in enumerate(parts)]
        elif op.name == "tensor.extract_slice":
            _, sizes, _ = (self.listed(op, name) for name in _lists(op))
            dynamic = iter(size for size, n in zip(sizes, op.attributes["static_sizes"]) if n < 0)
            yield [next(dynamic) if n is None else affine(n) for n in op.results[0].type.shape]
        elif op.name in ("tensor.insert_slice", "tensor.cast"):
            source = op.operands[op.name == "tensor.insert_slice"]
            if source.type.is_tensor:
                yield self.shape(source)

    def _unify(self, op: Op, first: Affine, second: Affine) -> None:
        """The later unknown takes the earlier one's value. What holds in one branch need not hold outside."""
        first, second = self._resolved(first), self._resolved(second)
        if first != second and op.parent and op.parent.name in FUNCTIONS and first.vars | second.vars:
            latest = max(first.vars | second.vars, key=lambda var: var.serial)
            for bare, other in ((first, second), (second, first)):
                if bare == latest.index and latest not in other.vars:
                    self._equal[latest] = other


def arithmetic(name: str, args: list[Affine]) -> Affine | None:
    """What an op of the arith dialect makes of two indices, if that is an index too."""
    if len(args) != 2:
        return None
    left, right = args
    if name in (*_DIVISIONS, "arith.remui", "arith.remsi"):
        is_plain = left.low >= 0 and right.low >= (1 if right.is_constant else 0)
        return None if not is_plain else left // right if name in _DIVISIONS else left % right
    combine = {
        "arith.addi": Affine.__add__,
        "arith.subi": Affine.__sub__,
        "arith.muli": Affine.__mul__,
        "arith.minsi": minimum,
        "arith.maxsi": maximum,
    }.get(name)
    return combine(left, right) if combine else None


def reassociation(op: Op) -> list[list[int]]:
    return [[each.value for each in group] for group in op.attributes["reassociation"]]


def _lists(op: Op) -> tuple[str, ...]:
    """The op's lists of numbers, in the order of their dynamic operands."""
    if op.name in ("tensor.extract_slice", "tensor.insert_slice"):
        return "static_offsets", "static_sizes", "static_strides"
    return {"tensor.pad": ("static_low", "static_high"), "tensor.expand_shape": ("static_output_shape",)}.get(
        op.name, ()
    )
