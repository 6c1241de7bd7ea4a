"""The sizes and offsets in a loop nest, at given values of its counters."""

import functools
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from iree.compiler import ir

from ..program import Index, Op, Value
from ..program.names import LOOPS

_MOST_POINTS = 2**24
_ARITHMETIC: dict[str, Any] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "ceildivsi": lambda a, b: -(-a // b),
    **dict.fromkeys(("divsi", "divui", "floordivsi"), operator.floordiv),
    **dict.fromkeys(("remsi", "remui"), operator.mod),
    **dict.fromkeys(("minsi", "minui"), np.minimum),
    **dict.fromkeys(("maxsi", "maxui"), np.maximum),
}
_AFFINE = {"affine.apply": np.minimum, "affine.min": np.minimum, "affine.max": np.maximum}

Size = int | Value


class Unknown(Exception):
    """A size that is only known at run time."""


@dataclass(frozen=True)
class Counter:
    value: Value
    low: Size
    high: Size
    step: Size


def counters(loop: Op) -> list[Counter]:
    if loop.name == "scf.for":
        return [Counter(loop.arguments[0], *loop.operands[:3])]
    bounds = _mixed(loop, ("staticLowerBound", "staticUpperBound", "staticStep"), loop.operands)
    return [Counter(value, *each) for value, each in zip(loop.arguments, zip(*bounds))]


def loops_around(op: Op) -> list[Op]:
    """Outermost first."""
    if op.parent is None:
        return []
    return [*loops_around(op.parent), *([op.parent] if op.parent.name in LOOPS else [])]


def slice_of(op: Op) -> list[tuple[Size, Size, Size, int | None]]:
    """For each dimension of a slice's source: offset, size, stride, and its place in the result if any."""
    offsets, sizes, strides = _mixed(
        op, ("static_offsets", "static_sizes", "static_strides"), op.operands[1:]
    )
    shape, places = op.results[0].type.shape, []
    kept = 0
    for size in sizes:
        is_kept = kept < len(shape) and (size != 1 or shape[kept] == 1)
        places.append(kept if is_kept else None)
        kept += is_kept
    return list(zip(offsets, sizes, strides, places))


def offsets_of(insertion: Op) -> list[Size]:
    """Where a slice is inserted."""
    return _mixed(insertion, ["static_offsets"], insertion.operands[2:])[0]


def padding_of(op: Op) -> list[tuple[Size, Size]]:
    """What a `tensor.pad` adds before and after each dimension."""
    return list(zip(*_mixed(op, ("static_low", "static_high"), op.operands[1:])))


def storage(value: Value) -> Value | None:
    """The tensor that a value takes its shape and its place from: an init, or what a loop carries in."""
    op = value.producer
    if op is None:
        loop = next(
            (each for user in value.users for each in loops_around(user) if value in each.arguments), None
        )
        return loop.operands[value.number - len(loop.arguments)] if loop else None
    if op.structured or op.name in LOOPS:
        return op.operands[value.number - len(op.results)]
    if op.name in ("tensor.insert_slice", "linalg.pack", "linalg.unpack"):
        return op.operands[1]
    return op.operands[0] if op.name == "tensor.cast" else None


class Point:
    """One trip of each loop or, where counters are arrays, many. Counters not given are on their first."""

    def __init__(self, nest: Op, given: Mapping[Value, Any] | None = None) -> None:
        self._known = dict(given or {})
        loops = [*loops_around(nest), *(op for op in nest.walk() if op.name in LOOPS)]
        self._lows = {each.value: each.low for loop in loops for each in counters(loop)}

    def __call__(self, size: Size) -> Any:
        if isinstance(size, int):
            return size
        if size not in self._known:
            self._known[size] = self(self._lows[size]) if size in self._lows else self._compute(size)
        return self._known[size]

    def size(self, tensor: Value, dim: int) -> Any:
        while tensor.type.shape[dim] is None and (source := storage(tensor)):
            tensor = source
        op, static = tensor.producer, tensor.type.shape[dim]
        if static is not None:
            return static
        if op and op.name == "tensor.empty":
            return self(op.operands[tensor.type.shape[:dim].count(None)])
        if op and op.name == "tensor.extract_slice":
            return next(self(size) for _, size, _, place in slice_of(op) if place == dim)
        if op and op.name == "tensor.pad":
            return self.size(op.operands[0], dim) + sum(map(self, padding_of(op)[dim]))
        raise Unknown

    def extent(self, op: Op, loop: int) -> Any:
        """How far one of a linalg op's own loops runs."""
        assert op.structured is not None
        if (static := op.structured.extents[loop]) is not None:
            return static
        for operand, indices in reversed(list(zip(op.operands, op.structured.maps))):
            for dim, index in enumerate(indices):
                if index.dim == loop:
                    return self.size(operand, dim)
        raise Unknown

    def _compute(self, value: Value) -> Any:
        op = value.producer
        if value.constant is not None:
            return int(value.constant)
        if op and op.name == "tensor.dim":
            return self.size(op.operands[0], self(op.operands[1]))
        if op and op.name in _AFFINE:
            at = list(map(self, op.operands))
            results = (index(at) for index in Index.results(op.attributes["map"].value))
            return functools.reduce(_AFFINE[op.name], results)
        if op and (function := _ARITHMETIC.get(op.name.removeprefix("arith."))):
            return function(*map(self, op.operands))
        raise Unknown


def points_computed(op: Op, loops: Sequence[Op]) -> int:
    """The points of a linalg op's iteration space, summed over all trips of `loops`.

    Each counter is an array along an axis of its own. A size depends on few of them, so the sum over a nest
    of any depth is a cheap contraction.
    """
    assert op.structured is not None
    nest = [each for loop in loops for each in counters(loop)]
    given: dict[Value, Any] = {}
    factors = []
    for axis, counter in enumerate(nest):
        point = Point(op, given)
        low, high, step = map(point, (counter.low, counter.high, counter.step))
        trips = int(np.max(-((low - high) // step)))
        if trips * np.size(high - low) > _MOST_POINTS:
            raise Unknown
        shape = [-1 if each == axis else 1 for each in range(len(nest))]
        given[counter.value] = low + step * np.arange(trips).reshape(shape)
        factors.append(given[counter.value] < high)
    point = Point(op, given)
    factors += [np.maximum(point.extent(op, loop), 0) for loop in range(len(op.structured.extents))]
    terms: list[Any] = []
    for factor in map(np.asarray, factors):
        terms += [factor.squeeze().astype(float), [axis for axis, n in enumerate(factor.shape) if n != 1]]
    return round(float(np.einsum(*terms, [], optimize="greedy"))) if terms else 1


def _mixed(op: Op, names: Sequence[str], operands: Sequence[Value]) -> list[list[Size]]:
    """Lists of sizes, which MLIR splits into static attributes and dynamic operands."""
    dynamic = iter(operands)
    return [
        [next(dynamic) if ir.ShapedType.is_dynamic_size(size) else size for size in op.attributes[name]]
        for name in names
    ]
