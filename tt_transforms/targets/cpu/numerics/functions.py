"""Which ops are built here and not by IREE, and by what."""

from collections.abc import Callable, Sequence

from iree.compiler import ir

from . import angles, conversions, divisions, exponentials, logarithms
from .numbers import Number, element_of

FUNCTIONS: dict[str, Callable[..., Number]] = {
    "math.exp": exponentials.exp,
    "math.exp2": exponentials.exp2,
    "math.expm1": exponentials.expm1,
    "math.sinh": exponentials.sinh,
    "math.cosh": exponentials.cosh,
    "math.tanh": exponentials.tanh,
    "math.erf": exponentials.erf,
    "math.erfc": exponentials.erfc,
    "math.log": logarithms.log,
    "math.log2": logarithms.log2,
    "math.log10": logarithms.log10,
    "math.log1p": logarithms.log1p,
    "math.asinh": logarithms.asinh,
    "math.acosh": logarithms.acosh,
    "math.atanh": logarithms.atanh,
    "math.powf": logarithms.power,
    "math.fpowi": logarithms.whole_power,
    "math.rsqrt": logarithms.rsqrt,
    "math.cbrt": logarithms.cbrt,
    "arith.remf": divisions.remainder,
    "math.sin": angles.sin,
    "math.cos": angles.cos,
    "math.tan": angles.tan,
    "math.asin": angles.asin,
    "math.acos": angles.acos,
    "math.atan": angles.atan,
    "math.atan2": angles.atan2,
}
_RIGHT_UP_TO_F32 = ("math.tanh", "math.log1p", "arith.remf")
"""IREE's own are quick and hold to the same bounds. It has none for f64."""
_NAN_SKIPPING = {"arith.maxnumf": Number.at_least, "arith.minnumf": Number.at_most}
INTEGER_DIVISIONS = tuple(
    f"arith.{name}" for name in ("divsi", "divui", "remsi", "remui", "floordivsi", "ceildivsi", "ceildivui")
)
TO_INTEGER = ("arith.fptosi", "arith.fptoui")
_TO_FLOAT = ("arith.sitofp", "arith.uitofp")


def is_expanded(name: str, operands: Sequence[ir.Type], result: ir.Type) -> bool:
    """Whether IREE cannot be trusted with the op as it stands."""
    if name in FUNCTIONS:
        return name not in _RIGHT_UP_TO_F32 or element_of(result).width == 64
    if name in INTEGER_DIVISIONS:
        return isinstance(element_of(result), ir.IntegerType)
    if name in _NAN_SKIPPING:
        return isinstance(element_of(result), ir.F16Type)
    if name == "arith.truncf" and element_of(operands[0]).width == 64:
        return element_of(result).width < 32
    if name in ("arith.truncf", *_TO_FLOAT):
        return isinstance(element_of(result), ir.BF16Type)
    return name in TO_INTEGER


def expand(name: str, operands: Sequence[ir.Value], result: ir.Type) -> ir.Value:
    """Build, at the insertion point, what computes an `arith` or `math` op on scalars or vectors."""
    if name in _NAN_SKIPPING:  # LLVM narrows these to f16 where it can, and the runtime has no such routine
        a, b = map(Number, operands)
        return _NAN_SKIPPING[name](a, b).where(a.is_nan(), b).value
    if name in INTEGER_DIVISIONS:
        return divisions.divide_integers(name, *map(Number, operands)).value
    if not is_expanded(name, [operand.type for operand in operands], result):
        return ir.Operation.create(name, [result], list(operands)).result
    numbers, element = list(map(Number, operands)), element_of(result)
    if name in TO_INTEGER:
        return conversions.to_integer(numbers[0], element, is_signed=name == "arith.fptosi").value
    if name in FUNCTIONS:
        wide = FUNCTIONS[name](*map(conversions.widened, numbers))
    else:
        wide = numbers[0].op(name, to=ir.F32Type.get()) if name in _TO_FLOAT else numbers[0]
    return conversions.narrowed(wide, element).value


def power_from(name: str, value: ir.Value, lowest: int) -> ir.Value:
    """`math.exp` or `math.exp2` in f32, where results below 2^lowest do not matter."""
    return exponentials.power_from(
        Number(value), 1 / exponentials.LN2 if name == "math.exp" else 1, lowest
    ).value


def round_to(value: ir.Value, element: ir.Type) -> ir.Value:
    """The nearest number that f16 or bf16 holds, in f32."""
    return conversions.rounded(Number(value), element).value
