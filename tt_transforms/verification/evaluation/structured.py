"""Linalg's loop nests, named or generic: from the indexing maps and the body alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...program import Index
from ...program.structured import read_structured
from . import windows
from .machine import Block, Frame, Node, Rule
from .scalars import widened
from .windows import Box

# Points in one box: few enough for a body's temporaries to stay in the cache, or for a matmul's operands
# to take tens of megabytes.
_POINTS = 2**17
_MATRIX_POINTS = 2**22
_SMALL_WINDOW = 16

_COMBINERS: dict[str, np.ufunc] = {
    "arith.addf": np.add,
    "arith.mulf": np.multiply,
    "arith.maximumf": np.maximum,
    "arith.minimumf": np.minimum,
    "arith.maxnumf": np.fmax,
    "arith.minnumf": np.fmin,
    "arith.addi": np.add,
    "arith.muli": np.multiply,
    "arith.maxsi": np.maximum,
    "arith.minsi": np.minimum,
    "arith.andi": np.bitwise_and,
    "arith.ori": np.bitwise_or,
    "arith.xori": np.bitwise_xor,
}


@dataclass(frozen=True)
class _Accumulation:
    """A result of the form `combine(init, term)`, which may be folded in any order."""

    node: Node
    term: int


@dataclass(frozen=True)
class _Form:
    """What holds for every run of an op."""

    maps: tuple[tuple[Index, ...], ...]
    loops: int
    inputs: int
    serial: tuple[int, ...]
    """The loops along which one element of a result may be written more than once."""
    accumulations: tuple[_Accumulation, ...]
    """One for each result, or none at all."""


def _form(frame: Frame, node: Node) -> _Form:
    facts = read_structured(node.ir, frame.machine.program.value)
    if facts is None:
        raise node.unknown(node.name)
    inputs, loops = len(facts.inputs), len(facts.iterators)
    written = facts.maps[inputs:]
    serial = tuple(
        loop
        for loop in range(loops)
        if not all(any(index.linear and index.dims == {loop} for index in each) for each in written)
    )
    overlapping = any(index.dims & set(serial) or not index.linear for each in written for index in each)
    accumulations = () if overlapping or not serial else _accumulations(node.body, inputs)
    return _Form(facts.maps, loops, inputs, serial, accumulations)


def _accumulations(body: Block, inputs: int) -> tuple[_Accumulation, ...]:
    uses = [value for node in (*body.nodes, body.terminator) for value in node.uses()]
    maker = {node.results[0]: node for node in body.nodes if node.name in _COMBINERS}
    found = []
    for init, result in zip(body.arguments[inputs:], body.terminator.operands):
        node = maker.get(result)
        if node is None or init not in node.operands or uses.count(init) != 1 or uses.count(result) != 1:
            return ()
        if node.dtype == np.bool_ and node.name not in ("arith.andi", "arith.ori", "arith.xori"):
            return ()
        found.append(_Accumulation(node, next(value for value in node.operands if value != init)))
    return tuple(found) if len(found) == len(body.terminator.operands) else ()


class _Nest:
    """One run of an op."""

    def __init__(self, frame: Frame, node: Node, operands: Sequence[Any]) -> None:
        node.memo = node.memo or _form(frame, node)
        self.frame, self.node, self.form, self.operands = frame, node, node.memo, operands
        self.inits = operands[self.form.inputs :]
        self.written = self.form.maps[self.form.inputs :]
        self.extents = self._extents()
        self.loops = range(self.form.loops)
        self.free = [loop for loop in self.loops if loop not in self.form.serial]

    def results(self) -> Sequence[Any]:
        if 0 in self.extents:
            return self.inits
        for number, (operand, indices) in enumerate(zip(self.operands, self.form.maps)):
            if not windows.in_bounds(operand, indices, self.extents):
                raise self.node.fault(f"reaches outside its operand {number}, of shape {operand.shape}")
        if self.node.name == "linalg.fill" and self.operands[0].dtype == self.inits[0].dtype:
            return [np.broadcast_to(self.operands[0], self.inits[0].shape)]
        if not self.form.accumulations:
            return self._in_order()
        if self.frame.machine.literal:
            return self._accumulate_in_order()
        totals = [np.array(init, _wide(init.dtype), order="C") for init in self.inits]
        if not self._contract(totals):
            self._accumulate(totals)
        return [total.astype(init.dtype) for total, init in zip(totals, self.inits)]

    def _extents(self) -> list[int]:
        extents: dict[int, int] = {}
        for operand, indices in zip(self.operands, self.form.maps):
            for index, size in zip(indices, operand.shape):
                if index.dim is not None and extents.setdefault(index.dim, size) != size:
                    raise self.node.fault(
                        f"has operands of sizes {extents[index.dim]} and {size} along one loop"
                    )
        return [extents[loop] for loop in range(self.form.loops)]

    def _body(self, box: Box, operands: Sequence[Any], **part: Any) -> list[Any]:
        self.frame.loop_indices = partial(windows.counter, box)
        arguments = [
            windows.read(operand, indices, box) for operand, indices in zip(operands, self.form.maps)
        ]
        return self.frame.run(self.node.body, arguments, **part)

    def _terms(self, box: Box, without: Sequence[Node], wanted: Sequence[int]) -> list[Any]:
        nodes = [node for node in self.node.body.nodes if node not in without]
        terms = self._body(box, self.operands[: self.form.inputs], nodes=nodes, wanted=wanted)
        return [np.array(term, ndmin=len(box), copy=None) for term in terms]

    def _in_order(self) -> list[np.ndarray]:
        """Take the serial loops one point at a time, in their order, and the other loops as arrays."""
        self.node.afford(math.prod(self.extents[loop] for loop in self.form.serial))
        results = [np.array(init, order="C") for init in self.inits]
        operands = [*self.operands[: self.form.inputs], *results]
        for whole in windows.boxes(self.extents, self.free, [self.free], _POINTS):
            box = list(whole)
            for point in np.ndindex(*(self.extents[loop] for loop in self.form.serial)):
                for loop, value in zip(self.form.serial, point):
                    box[loop] = range(value, value + 1)
                values = self._body(box, operands)
                if len(values) > 1:  # a value may be a view of a result that is written first
                    values = [np.array(value) for value in values]
                for result, indices, value in zip(results, self.written, values):
                    windows.write(result, indices, box, value)
        return results

    def _folds(self, totals: Sequence[np.ndarray], order: Iterable[int]) -> Iterator[tuple[Any, ...]]:
        """For each box and result: the ufunc that combines, a view of the totals so far, and the terms."""
        accumulations = self.form.accumulations
        nodes, wanted = [each.node for each in accumulations], [each.term for each in accumulations]
        for box in windows.boxes(self.extents, order, [self.loops], _POINTS):
            for node, term, total, indices in zip(
                nodes, self._terms(box, nodes, wanted), totals, self.written
            ):
                terms = np.broadcast_to(term, [len(values) for values in box])
                yield _COMBINERS[node.name], windows.read(total, indices, box), terms

    def _accumulate(self, totals: Sequence[np.ndarray]) -> None:
        serial = self.form.serial
        # NumPy is slow along short axes, so a small window is cut to single points.
        short = [loop for loop in serial if self.extents[loop] <= _SMALL_WINDOW]
        for combine, total, terms in self._folds(totals, dict.fromkeys([*short, *self.loops])):
            folded = widened(terms)
            if terms.shape != total.shape:
                folded = combine.reduce(folded, serial, total.dtype, keepdims=True)
            combine(total, folded, out=total)

    def _accumulate_in_order(self) -> list[np.ndarray]:
        """Round after every step, as a plain loop in the result's own type does."""
        totals, serial = [np.array(init, order="C") for init in self.inits], self.form.serial
        for combine, total, terms in self._folds(totals, self.loops):
            steps = [
                np.moveaxis(part, serial, range(len(serial))).reshape(-1, total.size)
                for part in (total, terms)
            ]
            total[...] = combine.accumulate(np.concatenate(steps), dtype=total.dtype)[-1].reshape(total.shape)
        return totals

    def _contract(self, totals: Sequence[np.ndarray]) -> bool:
        """A sum of products whose factors each have loops of their own is a matmul. Say if it was one."""
        (accumulation, *others), nodes = self.form.accumulations, self.node.body.nodes
        product = next((node for node in nodes if accumulation.term in node.results), None)
        names = (accumulation.node.name, product and product.name)
        if others or not product or names not in [("arith.addf", "arith.mulf"), ("arith.addi", "arith.muli")]:
            return False
        if sum(accumulation.term in node.uses() for node in nodes) > 1:
            return False
        factors = partial(self._terms, without=[accumulation.node, product], wanted=product.operands)
        sample = factors([range(min(extent, 2)) for extent in self.extents])
        left, right = ({loop for loop in self.loops if factor.shape[loop] > 1} for factor in sample)
        summed = [loop for loop in self.form.serial if self.extents[loop] > 1]
        rows, columns = sorted(left - right), sorted(right - left)
        if not rows or not columns or not set(summed) <= left & right:
            return False
        batch = [loop for loop in self.loops if loop not in (*rows, *columns, *summed)]
        order = [*batch, *rows, *columns, *summed]
        for box in windows.boxes(self.extents, order, [left, right, self.free], _MATRIX_POINTS):
            a, b = factors(box)
            result = _matmul(_matrices(a, batch, rows, summed), _matrices(b, batch, summed, columns))
            shape = [1 if loop in summed else max(a.shape[loop], b.shape[loop]) for loop in order]
            result = result.reshape(shape).transpose(np.argsort(order))
            total = windows.read(totals[0], self.written[0], box)
            total += result.astype(total.dtype, copy=False)
        return True


def _wide(dtype: np.dtype[Any]) -> np.dtype[Any]:
    return dtype if dtype.kind in "biu" else np.dtype(np.float64)


def _matrices(factor: np.ndarray, *groups: Sequence[int]) -> np.ndarray:
    """The factor with each group of loops as one axis."""
    order = [loop for group in groups for loop in group]
    order += [loop for loop in range(factor.ndim) if loop not in order]
    shape = [math.prod(factor.shape[loop] for loop in group) for group in groups]
    return np.ascontiguousarray(widened(factor.transpose(order))).reshape(shape)


def _matmul(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    if a.dtype.kind in "iu":
        # BLAS has no integers, but doubles hold them exactly below 2**53.
        x, y = a.astype(np.float64), b.astype(np.float64)
        if np.abs(x).max() * np.abs(y).max() * a.shape[-1] < 2**53:
            return (x @ y).astype(np.int64)
    return a @ b


def softmax(scores: np.ndarray, axes: int | tuple[int, ...]) -> np.ndarray:
    powers = np.exp(scores - scores.max(axes, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axes, np.float64, keepdims=True).astype(scores.dtype)


def _loop_nest(frame: Frame, node: Node, *operands: np.ndarray) -> Any:
    return _Nest(frame, node, operands).results()


def _softmax(frame: Frame, node: Node, source: Any, destination: Any) -> Any:
    return softmax(widened(source), node.settings["dimension"]).astype(node.dtype)


def _index(frame: Frame, node: Node) -> Any:
    assert frame.loop_indices is not None
    return frame.loop_indices(node.settings["dim"])


RULES: dict[str, Rule] = {
    "linalg.*": _loop_nest,
    "linalg.softmax": _softmax,
    "linalg.index": _index,
}
