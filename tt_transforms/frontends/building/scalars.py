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


def _guarded(divide: ScalarOp, *, is_signed: bool, is_quotient: bool) -> ScalarOp:
    """The processor traps on a divisor of 0, which gives 0 in NumPy, and on -1 under the least integer."""

    def guarded(a: ir.Value, b: ir.Value) -> ir.Value:
        one = _like(b, 1)
        may_trap = arith.cmpi(arith.CmpIPredicate.ule, arith.addi(b, one) if is_signed else b, one)
        result = divide(a, arith.select(may_trap, one, b))
        return arith.select(may_trap, arith.muli(a, b), result) if is_quotient else result

    return guarded


def _floored_rest(a: ir.Value, b: ir.Value) -> ir.Value:
    return arith.subi(a, arith.muli(arith.floordivsi(a, b), b))


def _wraps(rest: ir.Value, divisor: ir.Value) -> ir.Value:
    """Whether a float's quotient towards zero, which leaves that rest, is above the true one."""
    less, zero = _FLOAT["less"], _like(rest, 0)
    return arith.andi(_FLOAT["not_equal"](rest, zero), arith.xori(less(rest, zero), less(divisor, zero)))


def _float_remainder(a: ir.Value, b: ir.Value) -> ir.Value:
    rest = arith.remf(a, b)
    return math.copysign(arith.select(_wraps(rest, b), arith.addf(rest, b), rest), b)


def _float_floor_divide(a: ir.Value, b: ir.Value) -> ir.Value:
    """From the exact remainder, as a rounded quotient may reach a whole number that the true one misses."""
    rest = arith.remf(a, b)
    whole = math.roundeven(arith.divf(arith.subf(a, rest), b))
    floored = arith.select(_wraps(rest, b), arith.subf(whole, _like(a, 1)), whole)
    return arith.select(_FLOAT["equal"](b, _like(b, 0)), arith.divf(a, b), floored)


def _shift(shift: ScalarOp) -> ScalarOp:
    """NumPy shifts every bit out for a count beyond the width, which MLIR leaves undefined."""

    def shifted(a: ir.Value, b: ir.Value) -> ir.Value:
        last = _like(b, b.type.width - 1)
        most = shift(a, arith.minui(b, last))
        return arith.select(arith.cmpi(arith.CmpIPredicate.ugt, b, last), shift(most, _like(b, 1)), most)

    return shifted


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
    "floor_divide": _float_floor_divide,
    "remainder": _float_remainder,
    "fmod": arith.remf,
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
    "left_shift": _shift(arith.shli),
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
        "floor_divide": _guarded(arith.floordivsi, is_signed=True, is_quotient=True),
        "remainder": _guarded(_floored_rest, is_signed=True, is_quotient=False),
        "fmod": _guarded(arith.remsi, is_signed=True, is_quotient=False),
        "right_shift": _shift(arith.shrsi),
    },
    "u": {
        **_INTEGER,
        **_UNSIGNED_ORDER,
        "maximum": arith.maxui,
        "minimum": arith.minui,
        "absolute": _same,
        "floor_divide": _guarded(arith.divui, is_signed=False, is_quotient=True),
        **dict.fromkeys(["remainder", "fmod"], _guarded(arith.remui, is_signed=False, is_quotient=False)),
        "sign": lambda x: arith.minui(x, _like(x, 1)),
        "right_shift": _shift(arith.shrui),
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
