"""The body of a linalg op, scalar by scalar, as operations on blocks."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from typing import TYPE_CHECKING, Any

from iree.compiler.dialects.arith import CmpFPredicate, CmpIPredicate

from ....formula.indices import Affine, affine, maximum, minimum
from ....program import Index, Scalar, Structured, Value
from .blocks import FUNCTIONS, Graph, Node, Unsupported, looks_positive
from .coordinates import SIDES, Frame, Guard, sides_of

if TYPE_CHECKING:
    from .tensors import Lowering

ELEMENTS = ("f32", "bf16", "f16", "i1")
"""Truth values are held as 0 and 1."""

COMBINERS = {
    **{"arith.addf": "add", "arith.mulf": "mul", "arith.maximumf": "max", "arith.minimumf": "min"},
    **{"arith.ori": "max", "arith.andi": "min"},
}
_DIRECT = {
    **COMBINERS,
    **{"arith.subf": "sub", "arith.divf": "div", "arith.negf": "neg", "math.absf": "abs"},
    **{f"math.{name}": name for name in FUNCTIONS},
}
_SINGULAR = {
    "arith.divf": 1,
    **{f"math.{name}": 0 for name in ("log", "log2", "log10", "log1p", "sqrt", "rsqrt", "powf", "fpowi")},
}
"""The number of the argument that can make each an infinity or a NaN."""
CASTS = ("arith.extf", "arith.truncf", "arith.uitofp")


def times(left: Affine, right: Affine) -> Affine:
    if left.terms and right.terms:
        raise Unsupported("a product of two positions is not affine")
    return left * right.const if left.terms else right * left.const


_INTEGER: dict[str, Callable[..., Affine]] = {
    **{"arith.addi": operator.add, "arith.subi": operator.sub, "arith.muli": times},
    **dict.fromkeys(("arith.index_cast", "arith.extsi"), lambda x: x),
    **dict.fromkeys(("arith.minsi", "affine.min"), lambda *choices: reduce(minimum, choices)),
    **dict.fromkeys(("arith.maxsi", "affine.max"), lambda *choices: reduce(maximum, choices)),
    "affine.apply": lambda x: x,
}
_MOST_POWER = 8
# Abramowitz and Stegun, formula 7.1.26: within 1.5e-7.
_ERF_SCALE = 0.3275911
_ERF_TERMS = (1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592)


def integer(name: str, attributes: Mapping[str, Any], operands: Sequence[Affine]) -> Affine:
    """The result of one op of index arithmetic."""
    if name not in _INTEGER:
        raise Unsupported(f"Tensix kernels have no integer arithmetic ({name})")
    if name.startswith("affine."):
        point = [operand if operand.terms else operand.const for operand in operands]
        operands = [affine(each(point)) for each in Index.results(attributes["map"].value)]
    return _INTEGER[name](*operands)


class Body:
    """One op's body at a `point` of its loops."""

    def __init__(self, lowering: "Lowering", op: Structured, point: Sequence[Affine], frame: Frame) -> None:
        self.lowering, self.op, self.point, self.frame = lowering, op, point, frame
        self.graph = lowering.graph
        self._blocks: dict[Scalar, Node] = {}

    def block(self, scalar: Scalar) -> Node:
        if scalar not in self._blocks:
            if scalar.element not in ELEMENTS:
                raise Unsupported(f"Tensix kernels do not compute in {scalar.element}")
            self._blocks[scalar] = self._translate(scalar)
        return self._blocks[scalar]

    def _translate(self, scalar: Scalar) -> Node:
        graph, args = self.graph, scalar.args
        match scalar.op:
            case "operand":
                return self.lowering.operand(self.op, scalar.value, self.point, self.frame)
            case "constant":
                return graph.constant(bool(scalar.value) if scalar.element == "i1" else scalar.value)
            case "outer":
                return self.lowering.scalar(scalar.value)
            case "tensor.extract":
                return self._extract(args[0].value, args[1:])
            case "arith.cmpi":
                return self._compare_indices(scalar)
            case "arith.cmpf":
                predicate = CmpFPredicate(scalar.attributes["predicate"].value).name
                return _compare(graph, predicate, *map(self.block, args))
            case "arith.select" if extreme := self._extreme(scalar):
                return extreme
            case name if name in (*CASTS, "arith.sitofp") and args[0].op == "constant":
                return graph.constant(args[0].value)
            case name if name in CASTS:
                return self.block(args[0])
            case name if name in _DIRECT:
                return graph.apply(_DIRECT[name], *self._arguments(scalar))
            case "math.fpowi" if args[1].op == "constant":
                return _power(graph, *self._arguments(scalar))
            case name if name in _COMPOSED:
                return _COMPOSED[name](graph, *self._arguments(scalar))
        raise Unsupported(f"TT-Lang has no {scalar.op}")

    def _arguments(self, scalar: Scalar) -> list[Node]:
        """A function that is not finite everywhere gets harmless numbers in the lanes that are not real."""
        blocks = [
            self.graph.constant(arg.value) if scalar.op == "math.fpowi" and n else self.block(arg)
            for n, arg in enumerate(scalar.args)
        ]
        domain = partial(self.lowering.domain, self.op, self.point, range(len(self.point)))
        if scalar.op == "math.exp" and scalar.args[0].op == "arith.subf":  # less the largest real lane
            whole = [side for side in SIDES if not self.block(scalar.args[0].args[1]).extent[side]]
            guards = [guard for guard in domain() if sides_of(guard) and sides_of(guard) <= {*whole}]
            return [self.graph.tamed(blocks[0], self.frame.only(whole), guards, "min")]
        is_product = scalar.op in ("math.powf", "math.fpowi") and blocks[1].number in range(_MOST_POWER + 1)
        number = _SINGULAR.get(scalar.op)
        if (
            number is not None
            and not is_product
            and not looks_positive(blocks[number], scalar.op == "math.sqrt")
        ):
            blocks[number] = self.graph.tamed(blocks[number], self.frame, domain())
        return blocks

    def _extract(self, table: Value, indices: Sequence[Scalar]) -> Node:
        """One index may be an element of a tensor."""
        for axis, index in enumerate(indices):
            if (read := _unclamped(index, table.type.shape[axis] or 0)).op == "operand":
                ids = self.op.operands[read.value]
                at = tuple(affine(each(self.point)) for each in self.op.maps[read.value])
            elif read.op == "tensor.extract":
                ids, at = read.args[0].value, tuple(map(self._index, read.args[1:]))
            else:
                continue
            if ids.type.is_tensor:
                rest = tuple(self._index(each) for d, each in enumerate(indices) if d != axis)
                return self.lowering.looked_up(table, axis, ids, at, rest, self.frame)
        return self.lowering.block(table, tuple(map(self._index, indices)), self.frame)

    def _index(self, scalar: Scalar) -> Affine:
        match scalar.op:
            case "index":
                return self.point[scalar.value]
            case "constant":
                return affine(int(scalar.value))
            case "outer":
                return self.lowering.index(scalar.value)
            case "operand":
                raise Unsupported(f"Tensix kernels do not compute in {scalar.element}")
        return integer(scalar.op, scalar.attributes, [self._index(arg) for arg in scalar.args])

    def _compare_indices(self, scalar: Scalar) -> Node:
        """A comparison of positions, such as a causal mask, is a constant that the host makes."""
        left, right = map(self._index, scalar.args)
        predicate = CmpIPredicate(scalar.attributes["predicate"].value).name
        if predicate.startswith("u") and min(left.bounds + right.bounds) < 0:
            raise Unsupported("an unsigned comparison of positions that may be negative")
        gaps = {"gt": left - right - 1, "ge": left - right, "lt": right - left - 1, "le": right - left}
        gap = gaps.get(predicate[1:], left - right)
        limit = 1 if predicate in ("eq", "ne") else gap.high + 1
        holds = self.graph.constant(predicate != "ne")
        return self.graph.mask(holds, self.frame, [Guard(gap, affine(limit))], predicate == "ne")

    def _extreme(self, select: Scalar) -> Node | None:
        """`a > b ? a : b` and its like, which is how PyTorch and ONNX spell relu and clip."""
        test, *arms = select.args
        if test.op != "arith.cmpf":
            return None
        order = CmpFPredicate(test.attributes["predicate"].value).name[1:]
        compared, chosen = [self.block(arg) for arg in test.args], [self.block(arm) for arm in arms]
        if order not in ("GT", "GE", "LT", "LE") or set(compared) != set(chosen):
            return None
        larger = order.startswith("G") == (compared == chosen)
        return self.graph.apply("max" if larger else "min", *chosen, leaks_nan=True)


def _unclamped(index: Scalar, size: int) -> Scalar:
    """Without what a lookup does anyway: widening, and clamping into an axis of that size."""
    if index.op in ("arith.index_cast", "arith.extsi") and index.element in ("index", "i64"):
        return _unclamped(index.args[0], size)
    bound = {"arith.maxsi": 0, "arith.minsi": size - 1}.get(index.op)
    if bound is not None and (index.args[1].op, index.args[1].value) == ("constant", bound):
        return _unclamped(index.args[0], size)
    return index


def _compare(graph: Graph, predicate: str, left: Node, right: Node) -> Node:
    """Each predicate is a union of "below", "equal" and "above", or else the complement of one."""
    ordered = {
        **{"OEQ": ["eq"], "OGT": ["gt"], "OLT": ["lt"], "ONE": ["gt", "lt"], "AlwaysFalse": []},
        **{"OGE": ["gt", "eq"], "OLE": ["lt", "eq"], "ORD": ["gt", "lt", "eq"]},
    }
    complements = {
        **{"UNE": "OEQ", "ULE": "OGT", "UGE": "OLT", "UEQ": "ONE"},
        **{"ULT": "OGE", "UGT": "OLE", "UNO": "ORD", "AlwaysTrue": "AlwaysFalse"},
    }
    if predicate in complements:
        return graph.apply("sub", 1, _compare(graph, complements[predicate], left, right))
    parts = [graph.apply(function, left, right) for function in ordered[predicate]]
    return reduce(lambda a, b: graph.apply("add", a, b), parts, graph.constant(0))


def _power(graph: Graph, base: Node, exponent: Node) -> Node:
    power = exponent.number
    if power in (0.5, -0.5):
        return graph.apply("sqrt" if power > 0 else "rsqrt", base, leaks_nan=True)
    if power is None or not power.is_integer() or abs(power) > _MOST_POWER:
        return graph.apply("exp", graph.apply("mul", exponent, graph.apply("log", base)), leaks_nan=True)
    product = reduce(lambda a, b: graph.apply("mul", a, b), [base] * int(abs(power)), graph.constant(1))
    return graph.apply("recip", product) if power < 0 else product


def _copysign(graph: Graph, size: Node, sign: Node) -> Node:
    """Adding the reciprocal tells the two zeros apart."""
    negative = graph.apply("lt", graph.apply("add", sign, graph.apply("recip", sign)), graph.constant(0))
    return graph.apply(
        "mul", graph.apply("abs", size), graph.apply("add", graph.apply("mul", negative, -2), 1)
    )


def _complementary_erf(graph: Graph, x: Node) -> Node:
    """erfc(|x|)."""
    t = graph.apply("recip", graph.apply("add", graph.apply("mul", graph.apply("abs", x), _ERF_SCALE), 1))
    series = graph.constant(0)
    for term in _ERF_TERMS:
        series = graph.apply("mul", graph.apply("add", series, term), t)
    return graph.apply("mul", series, graph.apply("exp", graph.apply("neg", graph.apply("square", x))))


def _erf(graph: Graph, x: Node) -> Node:
    return graph.apply("mul", graph.apply("sign", x), graph.apply("sub", 1, _complementary_erf(graph, x)))


def _log1p(graph: Graph, x: Node) -> Node:
    """The second term puts back what rounding 1 + x lost."""
    rounded = graph.apply("add", x, 1)
    lost = graph.apply("div", graph.apply("sub", x, graph.apply("sub", rounded, 1)), rounded)
    return graph.apply("add", graph.apply("log", rounded), lost, leaks_nan=True)


_COMPOSED: dict[str, Callable[..., Node]] = {
    "arith.select": Graph.select,
    "arith.maxnumf": lambda graph, a, b: graph.apply("max", a, b, leaks_nan=True),
    "arith.minnumf": lambda graph, a, b: graph.apply("min", a, b, leaks_nan=True),
    "arith.xori": lambda graph, a, b: graph.apply("abs", graph.apply("sub", a, b)),
    "math.fma": lambda graph, a, b, c: graph.apply("add", graph.apply("mul", a, b), c),
    "math.log2": lambda graph, x: graph.apply("mul", graph.apply("log", x), 1 / math.log(2)),
    "math.log10": lambda graph, x: graph.apply("mul", graph.apply("log", x), 1 / math.log(10)),
    "math.erfc": lambda graph, x: graph.apply("sub", 1, _erf(graph, x)),
    "math.log1p": _log1p,
    "math.copysign": _copysign,
    "math.powf": _power,
    "math.erf": _erf,
}
