"""Affine index expressions, such as `2 * d0 + d3 + 1`."""

import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from iree.compiler import ir

_BINARY = {
    ir.AffineAddExpr: "+",
    ir.AffineMulExpr: "*",
    ir.AffineModExpr: "mod",
    ir.AffineFloorDivExpr: "floordiv",
    ir.AffineCeilDivExpr: "ceildiv",
}
_EVALUATE: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "*": operator.mul,
    "mod": operator.mod,
    "floordiv": operator.floordiv,
    "ceildiv": lambda a, b: -(-a // b),
}


@dataclass(frozen=True)
class Index:
    """A "dim" or a "const" with its `value`, or a binary operator with its `operands`."""

    op: str
    value: int = 0
    operands: tuple["Index", ...] = ()

    @classmethod
    def of(cls, expr: ir.AffineExpr, dim_count: int) -> "Index":
        """Symbols are numbered after the dims, as the operands of `affine.apply` are."""
        if isinstance(expr, ir.AffineDimExpr):
            return cls("dim", expr.position)
        if isinstance(expr, ir.AffineSymbolExpr):
            return cls("dim", dim_count + expr.position)
        if isinstance(expr, ir.AffineConstantExpr):
            return cls("const", expr.value)
        return cls(_BINARY[type(expr)], 0, (cls.of(expr.lhs, dim_count), cls.of(expr.rhs, dim_count)))

    @classmethod
    def results(cls, affine_map: ir.AffineMap) -> tuple["Index", ...]:
        return tuple(cls.of(expr, affine_map.n_dims) for expr in affine_map.results)

    def __call__(self, point: Sequence[Any]) -> Any:
        """The value at a point, whose coordinates may be numbers, arrays or symbols."""
        if self.op == "dim":
            return point[self.value]
        if self.op == "const":
            return self.value
        return _EVALUATE[self.op](*(operand(point) for operand in self.operands))

    @property
    def dim(self) -> int | None:
        """The loop, if the expression is just one."""
        return self.value if self.op == "dim" else None

    @cached_property
    def dims(self) -> frozenset[int]:
        return frozenset([self.value] if self.op == "dim" else (d for o in self.operands for d in o.dims))

    @cached_property
    def linear(self) -> tuple[dict[int, int], int] | None:
        """The coefficient of each loop and the offset; None with `mod` or a division."""
        if self.op in ("mod", "floordiv", "ceildiv") or any(o.linear is None for o in self.operands):
            return None
        if self.op == "*" and all(operand.dims for operand in self.operands):
            return None
        count = max(self.dims, default=0) + 1
        offset = self([0] * count)
        return {d: self([int(i == d) for i in range(count)]) - offset for d in sorted(self.dims)}, offset

    def __str__(self) -> str:
        if not self.operands:
            return f"d{self.value}" if self.op == "dim" else str(self.value)
        parts = (f"({o})" if o.operands and self.op != "+" else str(o) for o in self.operands)
        return f" {self.op} ".join(parts)
