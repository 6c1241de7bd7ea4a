"""Scalar ops on vectors, and ways of combining many values."""

from collections.abc import Callable, Sequence

from iree.compiler import ir

from .....formula.softmax import POWERS
from ... import numerics
from .code import Code, describe

Join = Callable[[ir.Value, ir.Value], ir.Value]


def compute(
    code: Code, name: str, result: ir.Type, args: Sequence[ir.Value], detail: int | str | None
) -> ir.Value:
    if name == "round":
        return numerics.round_to(args[0], code.type(str(detail)))
    if name in ("arith.maximumf", "arith.minimumf"):
        return _extreme(code, "ogt" if "max" in name else "olt", *args)
    if not isinstance(detail, int):
        return numerics.expand(name, args, result)
    if name in POWERS:
        return numerics.power_from(name, args[0], detail)
    return code.op(name, result, *args, predicate=ir.IntegerAttr.get(code.type("i64"), detail))


def combine(code: Code, name: str, total: ir.Value, term: ir.Value) -> ir.Value:
    return compute(code, name, total.type, (term, total), None)


def fold(code: Code, join: Join, vector: ir.Value) -> ir.Value:
    """Combine a vector's lanes, by halves."""
    width = describe(vector)[1]
    assert width is not None
    if width == 1:
        return lane(code, vector, 0)
    half = width // 2
    low, high = (code.shuffle(vector, vector, range(start, start + half)) for start in (0, half))
    total = fold(code, join, join(low, high))
    return join(total, lane(code, vector, width - 1)) if width % 2 else total


def tree(join: Join, values: Sequence[ir.Value]) -> ir.Value:
    """Join values in pairs, for the shortest chain of dependencies."""
    half = len(values) // 2
    return join(tree(join, values[:half]), tree(join, values[half:])) if half else values[0]


def lane(code: Code, vector: ir.Value, position: int) -> ir.Value:
    where = ir.DenseI64ArrayAttr.get([position])
    return code.op("vector.extract", code.type(describe(vector)[0]), vector, static_position=where)


def _extreme(code: Code, predicate: str, first: ir.Value, second: ir.Value) -> ir.Value:
    either = code.bounded(predicate, second, first)
    return code.same("arith.select", code.compare("uno", first, first), first, either)
