"""What the lowerings of one function share: its open sizes and its run-time checks."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import reduce
from typing import Any, TypeAlias

import sympy
import torch
from iree.compiler import ir
from iree.compiler.dialects import arith, cf, math, tensor

from ...errors import Location, PayloadError

Size: TypeAlias = Any
"""An int, or a SymPy formula of the sizes that are open."""

_CURRENT: ContextVar["Scope"] = ContextVar("scope")
_COMPARISONS = {
    "==": "eq OEQ",
    "!=": "ne UNE",
    "<": "slt OLT",
    "<=": "sle OLE",
    ">": "sgt OGT",
    ">=": "sge OGE",
}
# By the name of SymPy's or PyTorch's function: the op on integers, and that on floats.
_FOLDS: dict[str, tuple[Any, Any]] = {
    "Add": (arith.addi, arith.addf),
    "Mul": (arith.muli, arith.mulf),
    "Max": (arith.maxsi, arith.maximumf),
    "Min": (arith.minsi, arith.minimumf),
    "And": (arith.andi, None),
    "Or": (arith.ori, None),
}
_OF_FLOATS = {
    **dict.fromkeys(["IntTrueDiv", "FloatTrueDiv"], arith.divf),
    **dict.fromkeys(["FloatPow", "Pow"], math.powf),
    "ToFloat": lambda x: x,
    "TruncToFloat": math.trunc,
    **{f"OpaqueUnaryFn_{name}": getattr(math, name) for name in ("sqrt", "log", "log2", "exp", "sin", "cos")},
}
_ROUNDINGS = {"TruncToInt": lambda x: x, "FloorToInt": math.floor, "CeilToInt": math.ceil}
_ROUNDINGS |= {"RoundToInt": math.roundeven}


def plain(number: Any) -> Size:
    """One of PyTorch's symbolic numbers as a formula, and any formula that is a number as Python's."""
    if isinstance(number, torch.SymInt | torch.SymFloat | torch.SymBool):
        number = number.node.expr
    if isinstance(number, sympy.logic.boolalg.BooleanAtom):
        return bool(number)
    if isinstance(number, sympy.Number):
        return int(number) if number.is_Integer else float(number)
    return number


def is_open(size: Size) -> bool:
    return isinstance(size, sympy.Basic)


def current() -> "Scope":
    return _CURRENT.get()


class Scope:
    def __init__(self, prologue: ir.InsertionPoint) -> None:
        self.prologue = prologue
        """Before all the work: the place for constants, and for what depends on arguments' sizes alone."""
        self.checks: list[tuple[Any, str]] = []
        """Arrays of truth values, each with what is wrong if it holds a true one."""
        self.memo: dict[Hashable, Any] = {}
        """Work that is already written, and in reach of the insertion point."""
        self.op = ""
        """The user's op that is being lowered."""
        self.line: Location | None = None
        self.meanings: dict[sympy.Symbol, str] = {}
        """For each size that the arguments give, where it is found."""
        self._symbols: dict[sympy.Symbol, ir.Value] = {}
        self._wide: dict[sympy.Symbol, ir.Value] = {}

    @contextmanager
    def entered(self) -> Iterator[None]:
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)

    def bind(self, symbol: sympy.Symbol, value: ir.Value) -> None:
        """Give a symbol its value: an index, or else an f64."""
        self._symbols[symbol] = value
        is_index = isinstance(value.type, ir.IndexType)
        self._wide[symbol] = arith.index_cast(ir.IntegerType.get_signless(64), value) if is_index else value

    def knows(self, formula: Size) -> bool:
        return formula.free_symbols <= self._symbols.keys()

    def index(self, size: Size) -> int | ir.Value:
        """A size or an offset, which the call refuses to go on with if it is negative."""
        if not is_open(size := plain(size)):
            return size
        if size not in self.memo:
            self.require(size >= 0)
            with self._place_for(size):
                self.memo[size] = _evaluate(size, self._symbols, ir.IndexType.get())
        return self.memo[size]

    def number(self, formula: Size) -> ir.Value:
        """A formula as an i64, an f64 or an i1, computed at the insertion point."""
        return _evaluate(formula, self._wide, ir.IntegerType.get_signless(64))

    def require(self, condition: Any, message: str | None = None) -> None:
        """End the call unless a condition on sizes holds. This comes before any work that relies on it."""
        if (condition := plain(condition)) is True or condition in self.memo:
            return
        if condition is False:
            raise PayloadError(message or f"the sizes do not fit {self.op}")
        if message is None:
            symbols = sorted(condition.free_symbols, key=str)
            legend = (f"{each} is {self.meanings.get(each, 'computed from the data')}" for each in symbols)
            message = f"{self.op or 'the exported program'} needs {condition}, where {' and '.join(legend)}"
        with self._place_for(condition):
            holds = _evaluate(condition, self._symbols, ir.IndexType.get())
            self.memo[condition] = cf.AssertOp(holds, self._located(message))

    def check(self, failures: Any, message: str) -> None:
        """Make the call raise if any element of `failures` is true. It runs to its end first."""
        self.checks.append((failures, self._located(message)))

    def _located(self, message: str) -> str:
        return f"{self.line}: {message}" if self.line else message

    def _place_for(self, formula: Size) -> ir.InsertionPoint:
        return self.prologue if formula.free_symbols <= self.meanings.keys() else ir.InsertionPoint.current


def _evaluate(formula: Size, symbols: dict[sympy.Symbol, ir.Value], integer: ir.Type) -> ir.Value:
    formula = plain(formula)
    if not is_open(formula):
        types = {bool: ir.IntegerType.get_signless(1), int: integer, float: ir.F64Type.get()}
        return arith.constant(types[type(formula)], formula)
    if formula in symbols:
        return symbols[formula]
    name = type(formula).__name__
    if name in ("Pow", "PowByNatural") and formula.args[1].is_Integer and formula.args[1] > 0:
        name, operands = "Mul", [formula.args[0]] * int(formula.args[1])
    else:
        operands = formula.args
    values = [_evaluate(each, symbols, integer) for each in operands]
    has_floats = any(isinstance(value.type, ir.FloatType) for value in values)
    if has_floats or name in _OF_FLOATS or name in _ROUNDINGS:
        values = [_as_float(value) for value in values]
    if name in _FOLDS:
        return reduce(_FOLDS[name][has_floats], values)
    if formula.is_Relational:
        signed, ordered = _COMPARISONS[formula.rel_op].split()
        if has_floats:
            return arith.cmpf(arith.CmpFPredicate[ordered], *values)
        return arith.cmpi(arith.CmpIPredicate[signed], *values)
    if name in _ROUNDINGS:
        return _as_integer(_ROUNDINGS[name](*values), integer)
    if build := _OF_FLOATS.get(name) or _of_integers(name):
        return build(*values)
    raise PayloadError(f"a size is given by {formula}, which cannot be computed")


def _of_integers(name: str) -> Callable[..., ir.Value] | None:
    if name in ("Mod", "PythonMod"):
        return lambda a, b: arith.subi(a, arith.muli(arith.floordivsi(a, b), b))
    if name == "Not":
        return lambda a: arith.xori(a, arith.constant(a.type, 1))
    return {"FloorDiv": arith.floordivsi, "CleanDiv": arith.divsi, "Identity": lambda a: a}.get(name)


def _as_integer(value: ir.Value, integer: ir.Type) -> ir.Value:
    """An index is computed on the host, where IREE converts an f64 only if a tensor holds it."""
    if not isinstance(integer, ir.IndexType):
        return arith.fptosi(integer, value)
    held = tensor.from_elements(ir.RankedTensorType.get([], value.type), [value])
    whole = arith.fptosi(ir.RankedTensorType.get([], ir.IntegerType.get_signless(64)), held)
    return arith.index_cast(integer, tensor.extract(whole, []))


def _as_float(value: ir.Value) -> ir.Value:
    if isinstance(value.type, ir.IndexType):
        value = arith.index_cast(ir.IntegerType.get_signless(64), value)
    return value if isinstance(value.type, ir.FloatType) else arith.sitofp(ir.F64Type.get(), value)
