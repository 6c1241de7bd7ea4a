"""NumPy's element types and ufuncs, as MLIR's types and scalar ops."""

from collections.abc import Callable
from typing import Any

import ml_dtypes
import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, math

from ...errors import PayloadError
from ...program.types import DTYPES

DType = np.dtype[Any]
ScalarOp = Callable[..., ir.Value]

_FLOATS = {DTYPES[name]: name for name in ("f16", "bf16", "f32", "f64")}


def kind(dtype: DType) -> str:
    """ "f", "i", "u" or "b", as in NumPy, but with bfloat16 among the floats."""
    if dtype not in DTYPES.values():
        raise PayloadError(
            f"arrays of {dtype} are not supported", choices=map(str, dict.fromkeys(DTYPES.values()))
        )
    return "f" if dtype in _FLOATS else dtype.kind


def element_type(dtype: DType) -> ir.Type:
    if kind(dtype) == "f":
        return ir.Type.parse(_FLOATS[dtype])
    return ir.IntegerType.get_signless(1 if kind(dtype) == "b" else 8 * dtype.itemsize)


def number(value: Any, dtype: DType) -> ir.Value:
    held, type_ = np.asarray(value).astype(dtype), element_type(dtype)
    if kind(dtype) == "f":
        return arith.constant(type_, float(held))
    return arith.constant(type_, int(held.view(f"i{dtype.itemsize}")))


def extreme(dtype: DType, largest: bool) -> Any:
    if kind(dtype) == "f":
        return np.inf if largest else -np.inf
    if kind(dtype) == "b":
        return largest
    return np.iinfo(dtype).max if largest else np.iinfo(dtype).min


def cast(value: ir.Value, old: DType, new: DType) -> ir.Value:
    type_ = element_type(new)
    if value.type == type_:
        return value
    if kind(new) == "b":
        return scalar_op("not_equal", old)(value, number(0, old))
    if kind(old) == kind(new) == "f":
        if old.itemsize == new.itemsize:  # no one op converts between float16 and bfloat16
            return arith.truncf(type_, arith.extf(ir.F32Type.get(), value))
        return (arith.extf if new.itemsize > old.itemsize else arith.truncf)(type_, value)
    if kind(old) == "f":
        return _truncate(cast(value, old, widened(old)), new)
    if kind(new) == "f":
        return (arith.sitofp if kind(old) == "i" else arith.uitofp)(type_, value)
    if new.itemsize < old.itemsize:
        return arith.trunci(type_, value)
    return (arith.extsi if kind(old) == "i" else arith.extui)(type_, value)


def _truncate(x: ir.Value, dtype: DType) -> ir.Value:
    """As NumPy and PyTorch do on x86: through int32 or int64, whose least number stands for any misfit."""
    through = np.dtype(np.int32 if np.can_cast(dtype, np.int32) else np.int64)
    least = _like(x, extreme(through, largest=False))
    fits = arith.cmpf(arith.CmpFPredicate.OLT, x, arith.negf(least))
    whole = cast(arith.fptosi(element_type(through), arith.select(fits, x, least)), through, dtype)
    if dtype != np.uint64:
        return whole
    is_large = arith.cmpf(arith.CmpFPredicate.OGE, x, arith.negf(least))
    return arith.select(is_large, arith.fptoui(whole.type, x), whole)


def widened(dtype: DType) -> DType:
    """The type in which to sum or to approximate, so that rounding happens once."""
    return np.dtype(np.float32) if dtype in (np.float16, ml_dtypes.bfloat16) else dtype


def scalar_op(ufunc: str, dtype: DType) -> ScalarOp:
    """The op that computes the ufunc of this name on operands of `dtype`."""
    table = _BY_KIND[kind(dtype)]
    if ufunc not in table:
        raise PayloadError(f"np.{ufunc} is not supported on {dtype}", choices=sorted(table))
    return table[ufunc]


def _like(value: ir.Value, constant: float) -> ir.Value:
    return arith.constant(value.type, float(constant) if isinstance(value.type, ir.FloatType) else constant)


def _comparisons(build: Callable[..., ir.Value], predicates: Any, names: str) -> dict[str, ScalarOp]:
    ufuncs = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")

    def compare(name: str) -> ScalarOp:
        return lambda a, b: build(predicates[name], a, b)

    return {ufunc: compare(name) for ufunc, name in zip(ufuncs, names.split())}


def _float_sign(x: ir.Value) -> ir.Value:
    is_nonzero = arith.cmpf(arith.CmpFPredicate.ONE, x, _like(x, 0))
    return arith.select(is_nonzero, math.copysign(_like(x, 1), x), x)


def _or_zero(divide: ScalarOp) -> ScalarOp:
    """Integer division by zero gives 0 in NumPy, and would stop the process here."""

    def guarded(a: ir.Value, b: ir.Value) -> ir.Value:
        is_zero = arith.cmpi(arith.CmpIPredicate.eq, b, _like(b, 0))
        return arith.select(is_zero, b, divide(a, arith.select(is_zero, _like(b, 1), b)))

    return guarded


def _invert(x: ir.Value) -> ir.Value:
    return arith.xori(x, _like(x, -1))


def _same(x: ir.Value) -> ir.Value:
    return x


_SAME_NAME = (
    "sqrt cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan sinh cosh tanh floor ceil trunc erf erfc"
)
_FLOAT: dict[str, ScalarOp] = {
    **{name: getattr(math, name) for name in _SAME_NAME.split()},
    **_comparisons(arith.cmpf, arith.CmpFPredicate, "OEQ UNE OLT OLE OGT OGE"),
    "add": arith.addf,
    "subtract": arith.subf,
    "multiply": arith.mulf,
    "divide": arith.divf,
    "power": math.powf,
    "negative": arith.negf,
    "positive": _same,
    "absolute": math.absf,
    "fabs": math.absf,
    "sign": _float_sign,
    "copysign": math.copysign,
    "square": lambda x: arith.mulf(x, x),
    "reciprocal": lambda x: arith.divf(_like(x, 1), x),
    "arcsin": math.asin,
    "arccos": math.acos,
    "arctan": math.atan,
    "arcsinh": math.asinh,
    "arccosh": math.acosh,
    "arctanh": math.atanh,
    "arctan2": math.atan2,
    "rint": math.roundeven,
    "maximum": arith.maximumf,
    "minimum": arith.minimumf,
    "fmax": arith.maxnumf,
    "fmin": arith.minnumf,
    "isnan": lambda x: arith.cmpf(arith.CmpFPredicate.UNO, x, x),
    "isinf": lambda x: arith.cmpf(arith.CmpFPredicate.OEQ, math.absf(x), _like(x, np.inf)),
    "isfinite": lambda x: arith.cmpf(arith.CmpFPredicate.OLT, math.absf(x), _like(x, np.inf)),
}
_BITS: dict[str, ScalarOp] = {
    "bitwise_and": arith.andi,
    "bitwise_or": arith.ori,
    "bitwise_xor": arith.xori,
    "invert": _invert,
}
_INTEGER: dict[str, ScalarOp] = {
    **_BITS,
    **dict.fromkeys(["positive", "floor", "ceil", "trunc"], _same),
    "add": arith.addi,
    "subtract": arith.subi,
    "multiply": arith.muli,
    "negative": lambda x: arith.subi(_like(x, 0), x),
    "square": lambda x: arith.muli(x, x),
}
_UNSIGNED_ORDER = _comparisons(arith.cmpi, arith.CmpIPredicate, "eq ne ult ule ugt uge")
_BY_KIND: dict[str, dict[str, ScalarOp]] = {
    "f": _FLOAT,
    "i": {
        **_INTEGER,
        **_comparisons(arith.cmpi, arith.CmpIPredicate, "eq ne slt sle sgt sge"),
        "maximum": arith.maxsi,
        "minimum": arith.minsi,
        "absolute": math.absi,
        "sign": lambda x: arith.maxsi(arith.minsi(x, _like(x, 1)), _like(x, -1)),
        "floor_divide": _or_zero(arith.floordivsi),
        "remainder": _or_zero(lambda a, b: arith.subi(a, arith.muli(arith.floordivsi(a, b), b))),
    },
    "u": {
        **_INTEGER,
        **_UNSIGNED_ORDER,
        "maximum": arith.maxui,
        "minimum": arith.minui,
        "absolute": _same,
        "floor_divide": _or_zero(arith.divui),
        "remainder": _or_zero(arith.remui),
    },
    "b": {
        **_BITS,
        **_UNSIGNED_ORDER,
        **dict.fromkeys(["add", "maximum", "logical_or"], arith.ori),
        **dict.fromkeys(["multiply", "minimum", "logical_and"], arith.andi),
        "logical_xor": arith.xori,
        "logical_not": _invert,
        "absolute": _same,
    },
}
