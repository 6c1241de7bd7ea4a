"""Scalars and vectors of the IR with Python's operators, so that an algorithm reads as its formula.

Each operator builds one `arith` op at the insertion point. LLVM may fuse any product into a sum that uses
it, so no algorithm here relies on a product being rounded, nor on it being fused.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from iree.compiler import ir
from iree.compiler.dialects import arith, scf, vector

Operand: TypeAlias = "Number | float"

_FLOAT_OPS = {"+": "addf", "-": "subf", "*": "mulf", "/": "divf"}
_INTEGER_OPS = {"+": "addi", "-": "subi", "*": "muli", "&": "andi", "|": "ori", "^": "xori"}
_INTEGER_OPS |= {"<<": "shli", ">>": "shrui"}


def _operator(symbol: str, *, swapped: bool = False) -> Callable[["Number", Operand], "Number"]:
    def apply(self: "Number", other: Operand) -> "Number":
        name = (_FLOAT_OPS if self.is_float else _INTEGER_OPS)[symbol]
        left, right = (self.like(other), self) if swapped else (self, self.like(other))
        return left.op(f"arith.{name}", right)

    return apply


def _comparison(of_floats: str, of_integers: str) -> Callable[["Number", Operand], "Number"]:
    def apply(self: "Number", other: Operand) -> "Number":
        if self.is_float:
            return Number(arith.cmpf(arith.CmpFPredicate[of_floats], self.value, self.like(other).value))
        return Number(arith.cmpi(arith.CmpIPredicate[of_integers], self.value, self.like(other).value))

    return apply


def element_of(type_: ir.Type) -> ir.Type:
    return type_.element_type if isinstance(type_, ir.ShapedType) else type_


@dataclass(frozen=True, eq=False)
class Number:
    """Integers compare as signed, and `>>` shifts zeros in."""

    value: ir.Value

    __add__, __radd__ = _operator("+"), _operator("+", swapped=True)
    __sub__, __rsub__ = _operator("-"), _operator("-", swapped=True)
    __mul__, __rmul__ = _operator("*"), _operator("*", swapped=True)
    __truediv__, __rtruediv__ = _operator("/"), _operator("/", swapped=True)
    __and__, __or__, __xor__ = _operator("&"), _operator("|"), _operator("^")
    __lshift__, __rshift__ = _operator("<<"), _operator(">>")
    __lt__, __le__ = _comparison("OLT", "slt"), _comparison("OLE", "sle")
    __gt__, __ge__ = _comparison("OGT", "sgt"), _comparison("OGE", "sge")
    equals, differs_from = _comparison("OEQ", "eq"), _comparison("UNE", "ne")

    def __neg__(self) -> "Number":
        return self.op("arith.negf") if self.is_float else 0 - self

    def __abs__(self) -> "Number":
        return self.op("math.absf" if self.is_float else "math.absi")

    def __invert__(self) -> "Number":
        return self ^ -1

    @property
    def element(self) -> ir.Type:
        return element_of(self.value.type)

    @property
    def is_float(self) -> bool:
        return isinstance(self.element, ir.FloatType)

    @property
    def width(self) -> int:
        return 64 if isinstance(self.element, ir.IndexType) else self.element.width

    @property
    def format(self) -> "np.finfo[np.floating]":
        """The limits of f32 or f64."""
        return np.finfo(f"f{self.width // 8}")

    @property
    def digits(self) -> int:
        """The bits in the significand."""
        return self.format.nmant + 1

    @property
    def known(self) -> float | None:
        """The value, if it is one constant in every lane."""
        owner = self.value.owner.operation if isinstance(self.value, ir.OpResult) else None
        if owner and owner.name == "vector.broadcast":
            return Number(owner.operands[0]).known
        if not owner or owner.name != "arith.constant":
            return None
        held = owner.attributes["value"]
        if isinstance(held, ir.DenseElementsAttr):
            return held.get_splat_value().value if held.is_splat else None
        return held.value

    def type_of(self, element: ir.Type) -> ir.Type:
        """The type with this number's lanes and another element."""
        own = self.value.type
        return ir.VectorType.get(own.shape, element) if isinstance(own, ir.VectorType) else element

    def op(self, name: str, *others: "Number", to: ir.Type | None = None) -> "Number":
        """An op whose result has this number's type, or else the element type `to`."""
        result = self.value.type if to is None else self.type_of(to)
        return Number(ir.Operation.create(name, [result], [x.value for x in (self, *others)]).result)

    def like(self, other: Operand) -> "Number":
        """A Python number as a constant of this number's type. Integers wrap round."""
        if isinstance(other, Number):
            return other
        if self.is_float:
            held = ir.FloatAttr.get(self.element, other)
        else:
            half = 1 << (self.width - 1)
            held = ir.IntegerAttr.get(self.element, (int(other) + half) % (2 * half) - half)
        if isinstance(self.value.type, ir.VectorType):
            held = ir.DenseElementsAttr.get_splat(self.value.type, held)
        return Number(ir.Operation.create("arith.constant", [self.value.type], [], {"value": held}).result)

    def where(self, condition: "Number", other: Operand) -> "Number":
        """`other` where the condition holds, and this number elsewhere."""
        return Number(arith.select(condition.value, self.like(other).value, self.value))

    def at_least(self, bound: Operand) -> "Number":
        """One instruction, which lets a NaN through."""
        bound = self.like(bound)
        return self.where(bound > self, bound)

    def at_most(self, bound: Operand) -> "Number":
        bound = self.like(bound)
        return self.where(bound < self, bound)

    def is_nan(self) -> "Number":
        return self.differs_from(self)

    def with_sign_of(self, other: "Number") -> "Number":
        return self.op("math.copysign", other)

    def sqrt(self) -> "Number":
        return self.op("math.sqrt")

    def bits(self) -> "Number":
        return self.op("arith.bitcast", to=ir.IntegerType.get_signless(self.width))

    def from_bits(self) -> "Number":
        return self.op("arith.bitcast", to=_float_type(self.width))

    def to_float(self, width: int) -> "Number":
        """A float, or a signed integer, as f32 or f64."""
        if self.is_float and self.width == width:
            return self
        name = "sitofp" if not self.is_float else "extf" if self.width < width else "truncf"
        return self.op(f"arith.{name}", to=_float_type(width))

    def to_integer(self, width: int) -> "Number":
        """An integer, cut or extended with zeros."""
        name = "arith.extui" if self.width < width else "arith.trunci"
        return self if self.width == width else self.op(name, to=ir.IntegerType.get_signless(width))

    def halves(self) -> tuple["Number", "Number"]:
        """The leading half of the digits, and the rest. The product of two leading halves is exact."""
        head = (self.bits() & -(1 << (self.digits + 1) // 2)).from_bits()
        return head, self - head

    def polynomial(self, coefficients: Sequence[float]) -> "Number":
        """The coefficients start with the constant."""
        total = self.like(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            total = total * self + coefficient
        return total


def _float_type(width: int) -> ir.Type:
    return ir.F32Type.get() if width == 32 else ir.F64Type.get()


def exact_sum(larger: Operand, smaller: Number) -> tuple[Number, Number]:
    """The rounded sum, and what the rounding lost."""
    total = larger + smaller
    return total, (larger - total) + smaller


def rarely(condition: Number, usual: Sequence[Number], rare: Callable[[], Sequence[Number]]) -> list[Number]:
    """`rare()` in the lanes where the condition holds. A vector with no such lane skips its cost.

    A scalar does not branch, since IREE vectorizes only straight code.
    """

    def mixed() -> list[Number]:
        return [each.where(condition, other) for each, other in zip(usual, rare())]

    if not isinstance(lanes := condition.value.type, ir.VectorType) or lanes.rank != 1:
        return mixed()
    is_needed = vector.reduction(condition.element, vector.CombiningKind.OR, condition.value)
    branch = scf.IfOp(is_needed, [each.value.type for each in usual], has_else=True)
    with ir.InsertionPoint(branch.then_block):
        scf.YieldOp([each.value for each in mixed()])
    with ir.InsertionPoint(branch.else_block):
        scf.YieldOp([each.value for each in usual])
    return list(map(Number, branch.results))
