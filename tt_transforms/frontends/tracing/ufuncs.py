"""Ufuncs, and so Python's operators, on traced arrays."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
from iree.compiler.dialects import arith

from ...errors import PayloadError
from ..building import loops
from ..building.scalars import DType, extreme, kind, scalar_op
from .array import Traced, common_type, implements, in_both_widths, lift, operand, without_stray_doubles
from .contractions import matmul
from .reductions import reduce_with

# Beyond this, products round worse than one `pow`.
_LARGEST_UNROLLED_POWER = 8
_COMPARISONS = (np.equal, np.not_equal, np.less, np.less_equal, np.greater, np.greater_equal)


@implements(np.ufunc)
def _dispatch(ufunc: np.ufunc, method: str, *inputs: Any, out: Any = None, **options: Any) -> Traced:
    if method == "reduce":
        result = in_both_widths(reduce_with, ufunc.__name__, *inputs, **{"axis": 0, **options})
    elif method != "__call__":
        raise PayloadError(f"np.{ufunc.__name__}.{method} cannot be traced")
    elif unknown := sorted(set(options) - {"dtype"}):
        raise PayloadError(f"the option {unknown[0]}= of np.{ufunc.__name__} cannot be traced")
    else:
        if options.get("dtype") is not None:
            inputs = tuple(Traced(lift(x, np.dtype(options["dtype"]))) for x in inputs)
        result = _COMPOSED[ufunc.__name__](*inputs) if ufunc.__name__ in _COMPOSED else _apply(ufunc, *inputs)
    return _store(result, out[0]) if out else result


def _store(result: Traced, out: Any) -> Traced:
    if not np.can_cast(result.dtype, out.dtype, "same_kind"):
        raise PayloadError(
            f"a result of {result.dtype} cannot be written in place to an array of {out.dtype}"
        )
    if isinstance(out, Traced):
        out.assign(result)
        return out
    stand_in = Traced(loops.broadcast_to(lift(result, without_stray_doubles(out.dtype, result)), out.shape))
    stand_in.supersede(out)
    return stand_in


def _apply(ufunc: np.ufunc, *inputs: Any) -> Traced:
    """Large integers lose digits in float32. So what NumPy computes from them in float64 is also built that
    way, for a later comparison or cast to integers to read. If none does, it is dropped.
    """
    inputs = _comparable(inputs) if ufunc in _COMPARISONS else inputs
    exact = tuple(x.exact if isinstance(x, Traced) else x for x in inputs)
    ours, numpys = _loop_types(ufunc, inputs), _numpys_types(ufunc, exact)
    if ours == numpys or not any(isinstance(x, Traced) and _needs_double(x.dtype) for x in exact):
        return _compute(ufunc, inputs, ours)
    double = _compute(ufunc, exact, numpys)
    if kind(double.dtype) != "f":
        return double
    result = _compute(ufunc, inputs, ours)
    result.exact = double
    return result


def _needs_double(dtype: DType) -> bool:
    return not np.can_cast(dtype, np.float32)


def _comparable(inputs: tuple[Any, ...]) -> tuple[Any, ...]:
    """NumPy compares integers with a Python number that their type cannot hold."""
    dtype = next(x.dtype for x in inputs if isinstance(x, Traced))

    def is_beyond(x: Any) -> bool:
        return (
            kind(dtype) in "iu" and type(x) is int and not extreme(dtype, False) <= x <= extreme(dtype, True)
        )

    return tuple(np.float32(np.inf if x > 0 else -np.inf) if is_beyond(x) else x for x in inputs)


def _compute(ufunc: np.ufunc, inputs: tuple[Any, ...], types: list[DType]) -> Traced:
    *given, result = types
    if ufunc.__name__.startswith("logical_"):
        given = [result] * len(given)
    if ufunc.nout > 1 or len(set(given)) > 1:
        raise PayloadError(f"np.{ufunc.__name__} cannot be traced on {' and '.join(map(str, given))}")
    body = scalar_op(ufunc.__name__, given[0])
    return Traced(loops.elementwise(body, [operand(x, given[0]) for x in inputs], result))


def _loop_types(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> list[DType]:
    return [without_stray_doubles(dtype, *inputs) for dtype in _numpys_types(ufunc, inputs)]


def _numpys_types(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> list[DType]:
    """The types in which NumPy would compute, with the result's last."""

    def type_of(x: Any) -> Any:
        return (
            type(x) if type(x) in (int, float) else x.dtype if isinstance(x, Traced) else np.asarray(x).dtype
        )

    return list(ufunc.resolve_dtypes((*map(type_of, inputs), *[None] * ufunc.nout)))


def _power(base: Any, exponent: Any) -> Traced:
    if isinstance(base, Traced) and isinstance(exponent, int | float | np.number):
        x = base.astype(_loop_types(np.power, (base, exponent))[-1])
        if exponent == 0.5:
            return _apply(np.sqrt, x if x.dtype == base.dtype or kind(base.dtype) == "f" else base * 1.0)
        lowest = -_LARGEST_UNROLLED_POWER if kind(x.dtype) == "f" else 0
        if exponent in range(lowest, _LARGEST_UNROLLED_POWER + 1):
            # Repeated division, since the positive power may overflow where the negative one is not 0.
            step, count = scalar_op("multiply" if exponent > 0 else "divide", x.dtype), abs(int(exponent))

            def power(value: Any, one: Any) -> Any:
                return reduce(step, [one] * int(exponent <= 0) + [value] * count)

            return Traced(loops.elementwise(power, [x.tensor, x.dtype.type(1)], x.dtype))
    return _apply(np.power, base, exponent)


@implements(np.where)
def where(condition: Any, x: Any = None, y: Any = None) -> Traced:
    if x is None or y is None:
        raise PayloadError("np.where with one argument cannot be traced: its shape depends on the values")
    dtype = common_type(x, y)
    operands = [operand(condition, np.dtype(bool)), operand(x, dtype), operand(y, dtype)]
    return Traced(loops.elementwise(arith.select, operands, dtype))


def _logaddexp(a: Any, b: Any) -> Any:
    return np.where(a == b, a + float(np.log(2)), np.maximum(a, b) + np.log1p(np.exp(-np.abs(a - b))))


def _hypot(a: Any, b: Any) -> Any:
    large, small = np.fmax(np.abs(a), np.abs(b)), np.minimum(np.abs(a), np.abs(b))
    ratio = small / np.where(large == 0, 1, large)  # the squares themselves could overflow
    return np.where(np.isinf(large), large, large * np.sqrt(1 + ratio * ratio))


_COMPOSED: dict[str, Callable[..., Any]] = {
    "matmul": matmul,
    "power": partial(in_both_widths, _power),
    "logaddexp": _logaddexp,
    "hypot": _hypot,
    "expit": lambda x: 1 / (1 + np.exp(-x)),
}
