"""The arith, math and affine ops, each on whole arrays at once."""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from ...program import Index
from ...program.types import constant_value
from .machine import Frame, Node, Rule


def widened(array: Any) -> Any:
    """16-bit floats as f32, which NumPy computes far faster; anything else as it is."""
    return array.astype(np.float32) if array.dtype.itemsize == 2 and array.dtype.kind not in "iu" else array


def undefined(shape: Any, dtype: np.dtype[Any]) -> np.ndarray:
    """NaN shows up in any result that depends on it."""
    return np.broadcast_to(np.array(0 if dtype.kind in "biu" else np.nan, dtype), shape)


def unsigned(array: Any) -> Any:
    return array.view(f"uint{8 * array.dtype.itemsize}")


def signed(array: Any) -> Any:
    """As a signed number, an i1 that is set is -1."""
    return -array.astype(np.int8) if array.dtype == np.bool_ else array.view(f"int{8 * array.dtype.itemsize}")


def _pointwise(function: Callable[..., Any], prepare: Callable[[Any], Any] = widened) -> Rule:
    def rule(frame: Frame, node: Node, *operands: Any) -> Any:
        result = np.asarray(function(*map(prepare, operands)))
        if node.dtype == np.bool_ and result.dtype.kind in "iu":
            result = result & 1
        return result.astype(node.dtype, copy=False)

    return rule


def _to_integer(kind: str) -> Rule:
    """MLIR leaves a number out of range undefined. Our targets give the nearest end, and 0 for NaN."""

    def rule(frame: Frame, node: Node, x: Any) -> Any:
        limits, x = np.iinfo(f"{kind}{node.dtype.itemsize}"), x.astype(np.float64)
        is_large = x >= float(limits.max + 1)
        inside = np.where(is_large | np.isnan(x), 0, np.maximum(x, limits.min)).astype(limits.dtype)
        return np.where(is_large, limits.dtype.type(limits.max), inside).astype(node.dtype)

    return rule


def _by_element(function: Callable[[Any], float]) -> Callable[[Any], Any]:
    return np.vectorize(function, otypes=[np.float64])


def _truncating_division(a: Any, b: Any) -> Any:
    return (a - np.fmod(a, b)) // b


def _same(array: Any) -> Any:
    return array


_FLOAT: dict[str, Callable[..., Any]] = {
    "arith.addf": np.add,
    "arith.subf": np.subtract,
    "arith.mulf": np.multiply,
    "arith.divf": np.divide,
    "arith.remf": np.fmod,
    "arith.negf": np.negative,
    "arith.maximumf": np.maximum,
    "arith.minimumf": np.minimum,
    "arith.maxnumf": np.fmax,
    "arith.minnumf": np.fmin,
    **dict.fromkeys(["arith.extf", "arith.truncf", "arith.convertf"], _same),
    **{
        f"math.{name}": getattr(np, name)
        for name in [
            *("exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "sqrt", "cbrt", "copysign"),
            *("sin", "cos", "tan", "sinh", "cosh", "tanh", "floor", "ceil", "trunc"),
            *("isnan", "isinf", "isfinite"),
        ]
    },
    **{
        f"math.a{name}": getattr(np, f"arc{name}")
        for name in ["sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh"]
    },
    "math.absf": np.abs,
    "math.rsqrt": lambda x: 1 / np.sqrt(x),
    "math.powf": np.power,
    "math.fpowi": lambda x, n: np.power(x, n.astype(np.float64)),
    "math.erf": _by_element(math.erf),
    "math.erfc": _by_element(math.erfc),
    "math.fma": lambda a, b, c: a.astype(np.float64) * b + c,
    "math.roundeven": np.rint,
    "math.round": lambda x: np.trunc(x) + np.copysign(np.abs(x - np.trunc(x)) >= 0.5, x),
    "math.clampf": np.clip,
}
_SIGNED: dict[str, Callable[..., Any]] = {
    "arith.addi": np.add,
    "arith.subi": np.subtract,
    "arith.muli": np.multiply,
    "arith.divsi": _truncating_division,
    "arith.remsi": np.fmod,
    "arith.floordivsi": np.floor_divide,
    "arith.ceildivsi": lambda a, b: a // b + (a % b != 0),
    "arith.maxsi": np.maximum,
    "arith.minsi": np.minimum,
    "arith.andi": np.bitwise_and,
    "arith.ori": np.bitwise_or,
    "arith.xori": np.bitwise_xor,
    "arith.shli": np.left_shift,
    "arith.shrsi": np.right_shift,
    **dict.fromkeys(["arith.extsi", "arith.trunci", "arith.sitofp", "arith.index_cast"], _same),
    "math.absi": np.abs,
    "math.ipowi": lambda a, n: np.where((n < 0) & (np.abs(a) != 1), 0, np.power(a, np.abs(n))),
}
_UNSIGNED: dict[str, Callable[..., Any]] = {
    "arith.divui": np.floor_divide,
    "arith.remui": np.remainder,
    "arith.ceildivui": _SIGNED["arith.ceildivsi"],
    "arith.maxui": np.maximum,
    "arith.minui": np.minimum,
    "arith.shrui": np.right_shift,
    **dict.fromkeys(["arith.extui", "arith.uitofp", "arith.index_castui"], _same),
    "math.ctpop": lambda x: _by_element(int.bit_count)(x.astype(object)),
}

_ORDER = [operator.eq, operator.gt, operator.ge, operator.lt, operator.le, operator.ne]
_INTEGER_ORDER = [operator.eq, operator.ne, *[operator.lt, operator.le, operator.gt, operator.ge] * 2]


def _compare_floats(frame: Frame, node: Node, a: Any, b: Any) -> Any:
    """Predicates count false, six ordered ones, ord, six unordered ones, uno, true."""
    a, b, predicate = widened(a), widened(b), node.settings["predicate"]
    unordered = np.isnan(a) | np.isnan(b)
    if predicate in (0, 15):
        return np.full_like(unordered, predicate == 15)
    if predicate in (7, 14):
        return unordered == (predicate == 14)
    return np.where(unordered, predicate > 7, _ORDER[(predicate - 1) % 7](a, b))


def _compare_integers(frame: Frame, node: Node, a: Any, b: Any) -> Any:
    predicate = node.settings["predicate"]
    prepare = unsigned if predicate >= 6 else signed
    return _INTEGER_ORDER[predicate](prepare(a), prepare(b))


def _constant(frame: Frame, node: Node) -> Any:
    if node.memo is None:
        node.memo = constant_value(node.ir.attributes["value"], node.type)
    if node.memo is None:
        raise node.unknown(f"this constant of type {node.type}")
    return node.memo


def _affine(combine: Callable[[Any, Any], Any]) -> Rule:
    def rule(frame: Frame, node: Node, *operands: Any) -> Any:
        if node.memo is None:
            node.memo = Index.results(node.ir.attributes["map"].value)
        return np.asarray(reduce(combine, (index(operands) for index in node.memo)), np.int64)

    return rule


def _delinearize(frame: Frame, node: Node, linear: Any, *dynamic: Any) -> list[Any]:
    basis, digits = node.sizes("static_basis", iter(dynamic)), []
    for size in reversed(basis[len(basis) + 1 - len(node.results) :]):
        linear, digit = np.divmod(linear, size)
        digits.append(digit)
    return [linear, *reversed(digits)]


def _linearize(frame: Frame, node: Node, *operands: Any) -> Any:
    (linear, *digits), dynamic = node.segments(operands)
    basis = node.sizes("static_basis", iter(dynamic))
    for digit, size in zip(digits, basis[len(basis) - len(digits) :]):
        linear = linear * size + digit
    return linear


RULES: dict[str, Rule] = {
    **{name: _pointwise(function) for name, function in _FLOAT.items()},
    **{name: _pointwise(function, signed) for name, function in _SIGNED.items()},
    **{name: _pointwise(function, unsigned) for name, function in _UNSIGNED.items()},
    "arith.fptosi": _to_integer("i"),
    "arith.fptoui": _to_integer("u"),
    "arith.select": _pointwise(np.where, _same),
    "arith.cmpf": _compare_floats,
    "arith.cmpi": _compare_integers,
    "arith.constant": _constant,
    "ub.poison": lambda frame, node: undefined(node.type.shape, node.dtype),
    "affine.apply": _affine(np.minimum),
    "affine.min": _affine(np.minimum),
    "affine.max": _affine(np.maximum),
    "affine.delinearize_index": _delinearize,
    "affine.linearize_index": _linearize,
}
