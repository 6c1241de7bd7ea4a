"""One element in the body of an op, with NumPy's operators and ufuncs.

A body runs either on IR values, which writes it, or on whole NumPy arrays, which folds it.
"""

import math as python_math
import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, math
from numpy.lib.mixins import NDArrayOperatorsMixin

from ...errors import PayloadError
from ..building import scalars
from ..building.scalars import DType, ScalarOp, kind
from . import sizes

BOOL, INT8, INT32, INT64, FLOAT32, FLOAT64 = map(np.dtype, ("?", "i1", "i4", "i8", "f4", "f8"))
UINT8 = np.dtype(np.uint8)
ufuncs: Any = np
"""NumPy, for its ufuncs on elements and on arrays. Its type stubs know nothing of `__array_ufunc__`."""
PREDICATES = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "isnan", "isinf")


class CannotFold(Exception):
    """Arithmetic on open sizes whose result is not a formula in them."""


@dataclass(frozen=True, eq=False)
class Element(NDArrayOperatorsMixin):
    value: Any
    """An IR value, or a NumPy array of numbers or of sizes. An int64 value may have the type `index`."""
    dtype: DType

    def __array_ufunc__(self, ufunc: np.ufunc, _: str, *operands: Any, **out: Any) -> "Element":
        return apply(ufunc.__name__, *operands)

    @property
    def is_known(self) -> bool:
        return isinstance(self.value, np.ndarray)

    @property
    def is_index(self) -> bool:
        return self.value.dtype == object if self.is_known else isinstance(self.value.type, ir.IndexType)

    def astype(self, dtype: DType) -> "Element":
        if dtype == self.dtype:
            return self
        if kind(self.dtype) == "f" and kind(dtype) in "iu" and dtype.itemsize < 4:
            return self.astype(INT32).astype(dtype)  # what is out of range wraps, as in C
        if self.is_known and not self.is_index:
            with np.errstate(all="ignore"):
                return Element(self.value.astype(dtype), dtype)
        if self.is_known and dtype == BOOL:
            return apply("not_equal", self, 0)
        if self.is_known and dtype in (INT32, INT64):
            return Element(self.value, dtype)
        return Element(scalars.cast(self.scalar(), self.dtype, dtype), dtype)

    def scalar(self) -> ir.Value:
        """As an IR value of the element type."""
        if self.is_index:
            return arith.index_cast(scalars.element_type(self.dtype), self.index())
        return scalars.number(self._only(), self.dtype) if self.is_known else self.value

    def index(self) -> ir.Value:
        if self.is_known:
            return sizes.index(sizes.plain(self._only()))
        return self.value if self.is_index else arith.index_cast(ir.IndexType.get(), self.astype(INT64).value)

    def _only(self) -> Any:
        if self.value.ndim:
            raise CannotFold
        return self.value[()]


def element(value: Any, dtype: DType) -> Element:
    """Numbers and sizes take the type of what they meet."""
    if isinstance(value, Element):
        return value
    if hasattr(value, "free_symbols"):
        return Element(np.array(value, object), INT64).astype(dtype)
    with np.errstate(over="ignore"):
        return Element(np.asarray(value).astype(dtype), dtype)


def _alike(operands: tuple[Any, ...]) -> list[Element]:
    dtypes = list(dict.fromkeys(each.dtype for each in operands if isinstance(each, Element)))
    if len(dtypes) > 1:
        raise PayloadError(f"its operands must have one type, but have {' and '.join(map(str, dtypes))}")
    return [element(each, dtypes[0]) for each in operands]


def _values(operands: list[Element]) -> list[ir.Value]:
    """Arithmetic on indices stays in their type, where kernels can see that it is affine."""
    is_data = any(not (each.is_known or each.is_index) for each in operands)
    as_indices = operands[0].dtype == INT64 and not is_data and any(each.is_index for each in operands)
    return [each.index() if as_indices else each.scalar() for each in operands]


def apply(name: str, *given: Any) -> Element:
    """The ufunc of this name. `quotient` divides integers towards zero."""
    operands = _alike(given)
    dtype = operands[0].dtype
    result = BOOL if name in PREDICATES else dtype
    if all(each.is_known for each in operands):
        values = [each.value for each in operands]
        if not any(each.is_index for each in operands):
            with np.errstate(all="ignore"):
                folded = (_MORE_UFUNCS.get(name) or getattr(np, name))(*values)
                return Element(np.asarray(folded, result), result)
        if name in _ON_SIZES:
            with suppress(CannotFold):
                return _mapped(_ON_SIZES[name], values, result)
    # Elements that have axes are being folded, and raise CannotFold here.
    build = _MORE_OPS[kind(dtype)].get(name) or scalars.scalar_op(name, dtype)
    return Element(build(*_values(operands)), result)


def where(condition: Element, a: Any, b: Any) -> Element:
    """One of `a` and `b` must be an element."""
    branches = _alike((a, b))
    every, dtype = [condition, *branches], branches[0].dtype
    if condition.dtype != BOOL:
        raise PayloadError(f"its condition must be boolean, but is {condition.dtype}")
    if not all(each.is_known for each in every):
        return Element(arith.select(condition.scalar(), *_values(branches)), dtype)
    if not any(each.is_index for each in every):
        return Element(np.where(*(each.value for each in every)), dtype)
    if kind(dtype) == "f":
        raise CannotFold
    return _mapped(sizes.choose, [each.value for each in every], dtype)


def clip(x: Any, low: Any, high: Any) -> Any:
    return np.minimum(np.maximum(x, low), high)


def reinterpret(x: Element, dtype: DType) -> Element:
    if x.is_known and not x.is_index:
        return Element(x.value.view(dtype), dtype)
    return Element(arith.bitcast(scalars.element_type(dtype), x.scalar()), dtype)


def _mapped(function: Callable[..., Any], values: list[np.ndarray], dtype: DType) -> Element:
    each = np.frompyfunc(lambda *given: sizes.plain(function(*map(sizes.plain, given))), len(values), 1)
    return Element(settled(np.asarray(each(*values), object), dtype), dtype)


def settled(values: np.ndarray, dtype: DType) -> np.ndarray:
    """Sizes as numbers, if none is open."""
    return values.astype(dtype) if values.dtype == object and sizes.is_static(values.flat) else values


def _floor_divide(a: Any, b: Any) -> Any:
    if b == 0 or not sizes.at_most(0, b):
        raise CannotFold
    return sizes.floor_divide(a, b)


def _signed_quotient(a: ir.Value, b: ir.Value) -> ir.Value:
    """The processor traps on a divisor of 0, and on one of -1 under the lowest number."""
    one = arith.constant(b.type, 1)
    may_trap = arith.cmpi(arith.CmpIPredicate.ule, arith.addi(b, one), one)
    return arith.select(may_trap, arith.muli(a, b), arith.divsi(a, arith.select(may_trap, one, b)))


_ON_SIZES: dict[str, Callable[..., Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "negative": operator.neg,
    "absolute": lambda a: sizes.maximum(a, -a),
    "floor_divide": _floor_divide,
    "remainder": lambda a, b: a - b * _floor_divide(a, b),
    "quotient": lambda a, b: _floor_divide(sizes.maximum(a, 0), b) - _floor_divide(sizes.maximum(-a, 0), b),
    "minimum": sizes.minimum,
    "maximum": sizes.maximum,
    "logical_and": sizes.minimum,
    "logical_or": sizes.maximum,
    "logical_not": lambda a: 1 - a,
    "equal": sizes.equal,
    "not_equal": lambda a, b: 1 - sizes.equal(a, b),
    "less": sizes.less,
    "greater": lambda a, b: sizes.less(b, a),
    "less_equal": lambda a, b: 1 - sizes.less(b, a),
    "greater_equal": lambda a, b: 1 - sizes.less(a, b),
}
_MORE_UFUNCS: dict[str, Callable[..., Any]] = {
    "erf": np.vectorize(python_math.erf, [float]),
    "quotient": lambda a, b: (a - np.fmod(a, b)) // b,
}
_MORE_OPS: dict[str, dict[str, ScalarOp]] = {
    "f": {"fmod": arith.remf, "arcsinh": math.asinh, "arccosh": math.acosh, "arctanh": math.atanh},
    "i": {"quotient": _signed_quotient, "left_shift": arith.shli, "right_shift": arith.shrsi},
    "u": {
        "quotient": lambda a, b: scalars.scalar_op("floor_divide", np.dtype(np.uint64))(a, b),
        "left_shift": arith.shli,
        "right_shift": arith.shrui,
    },
    "b": {},
}
