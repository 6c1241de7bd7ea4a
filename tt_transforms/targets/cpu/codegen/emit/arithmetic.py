"""Scalar ops on vectors. A few get cheaper forms than LLVM's, with the same NaNs and infinities."""

import math
from collections.abc import Callable, Sequence

from iree.compiler import ir

from .code import Code, describe

# A minimax fit to exp on [-ln 2 / 2, ln 2 / 2], with a relative error of 1e-7.
_EXP_POLYNOMIAL = (1.0, 0.999999705, 0.499991461, 0.166676401, 0.0418983908, 0.0082902295)
_LOG2_OF_BASE = {"math.exp": math.log2(math.e), "math.exp2": 1.0}
_ROUNDER = 1.5 * 2**23


def compute(
    code: Code, name: str, result: ir.Type, args: Sequence[ir.Value], detail: int | str | None
) -> ir.Value:
    element, width = describe(args[0])
    if name == "round":
        return code.op("arith.extf", result, code.op("arith.truncf", code.type(str(detail), width), *args))
    if name in _LOG2_OF_BASE and element == "f32":
        return _exponential(code, args[0], _LOG2_OF_BASE[name])
    if name in ("arith.maximumf", "arith.minimumf"):
        return _extreme(code, "ogt" if "max" in name else "olt", *args)
    attributes = {} if detail is None else {"predicate": ir.IntegerAttr.get(code.type("i64"), detail)}
    return code.op(name, result, *args, **attributes)


def combine(code: Code, name: str, total: ir.Value, term: ir.Value) -> ir.Value:
    return compute(code, name, total.type, (term, total), None)


def fold(code: Code, name: str, vector: ir.Value) -> ir.Value:
    """Combine a vector's lanes, by halves."""
    element, width = describe(vector)
    assert width is not None
    if width == 1:
        return lane(code, vector, 0)
    half = width // 2
    low, high = (code.shuffle(vector, vector, range(start, start + half)) for start in (0, half))
    total = fold(code, name, combine(code, name, low, high))
    return combine(code, name, total, lane(code, vector, width - 1)) if width % 2 else total


def tree(join: Callable[[ir.Value, ir.Value], ir.Value], values: Sequence[ir.Value]) -> ir.Value:
    """Join values in pairs, for the shortest chain of dependencies."""
    half = len(values) // 2
    return join(tree(join, values[:half]), tree(join, values[half:])) if half else values[0]


def lane(code: Code, vector: ir.Value, position: int) -> ir.Value:
    where = ir.DenseI64ArrayAttr.get([position])
    return code.op("vector.extract", code.type(describe(vector)[0]), vector, static_position=where)


def bounded(code: Code, predicate: str, value: ir.Value, bound: ir.Value) -> ir.Value:
    """`bound` where it compares so to `value`, which is one instruction and lets a NaN in `value` through."""
    return code.same("arith.select", code.compare(predicate, bound, value), bound, value)


def _extreme(code: Code, predicate: str, first: ir.Value, second: ir.Value) -> ir.Value:
    either = bounded(code, predicate, second, first)
    return code.same("arith.select", code.compare("uno", first, first), first, either)


def _exponential(code: Code, x: ir.Value, log2_of_base: float) -> ir.Value:
    """2^n * exp(r), with a whole n and a small r. Results too small for a normal number are 0."""

    def multiply_add(a: ir.Value, b: ir.Value, c: ir.Value) -> ir.Value:
        return code.same("arith.addf", code.same("arith.mulf", a, b), c)

    def number(value: float) -> ir.Value:
        return code.like(value, x)

    x = bounded(code, "ogt", x, number(-126 / log2_of_base))
    x = bounded(code, "olt", x, number(128.25 / log2_of_base))
    # Adding a large number rounds, and leaves the exponent of 2^(n - 1) in the lowest bits.
    # n - 1, because n itself reaches 128 while the result is still finite.
    shifted = multiply_add(x, number(log2_of_base), number(_ROUNDER + 126))
    n = code.same("arith.subf", shifted, number(_ROUNDER + 126))
    r = multiply_add(n, number(-1 / log2_of_base), x)
    unit = log2_of_base * math.log(2)
    *lower, total = (number(2 * c * unit**power) for power, c in enumerate(_EXP_POLYNOMIAL))
    for coefficient in reversed(lower):
        total = multiply_add(total, r, coefficient)
    bits = code.op("arith.bitcast", code.type("i32", describe(x)[1]), shifted)
    scale = code.op("arith.bitcast", x.type, code.same("arith.shli", bits, code.like(23, bits)))
    return code.same("arith.mulf", total, scale)
