"""A name for a kernel that depends on all it does and on nothing else, so that equal layers share code."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from typing import Any

from ....formula.expr import Expr
from ....formula.indices import Affine, Atom, Minimum, Product, Quotient, Ratio, Var
from ....formula.traversal import walk
from .kernel import Kernel


def kernel_name(kernel: Kernel, sizes: Sequence[Var]) -> str:
    numbers: dict[object, int] = {}
    lines: list[object] = []

    def describe(part: Any) -> object:
        if isinstance(part, Affine):
            return describe(part.terms), part.const
        if isinstance(part, Mapping):
            return describe(list(part.items()))
        if isinstance(part, tuple | list):
            return [describe(each) for each in part]
        if not (isinstance(part, Atom) or dataclasses.is_dataclass(part)):
            return part
        for each in (
            walk([part], lambda node: () if node in numbers else node.args)
            if isinstance(part, Expr)
            else [part]
        ):
            if each not in numbers:
                lines.append((type(each).__name__, describe(_contents(each))))
                numbers[each] = len(lines)
        return f"#{numbers[part]}"

    describe([*sizes, kernel])
    shape = "x".join(str(size) if size.is_constant else "D" for size in kernel.root.array.shape)
    return f"tt_{shape or 'scalar'}_{hashlib.sha256(repr(lines).encode()).hexdigest()[:12]}"


def _contents(part: Any) -> list[object]:
    if isinstance(part, Var):
        return [part.extent]
    if isinstance(part, Quotient | Ratio):
        return [part.dividend, part.divisor]
    if isinstance(part, Product):
        return list(part.factors)
    if isinstance(part, Minimum):
        return [part.left, part.right]
    return [getattr(part, field.name) for field in dataclasses.fields(part) if field.repr]
