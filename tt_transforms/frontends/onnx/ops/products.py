"""Matrix products and einsum."""

from collections import Counter
from collections.abc import Hashable
from typing import Any

from ....errors import PayloadError
from ...building.scalars import kind
from .. import indexing, layout, quantized, reducing, regions, sizes
from ..arrays import Array, elementwise, full, iota, lift
from ..elements import INT64, where
from ..nodes import MICROSOFT, lowers
from ..reducing import Operand, contract

Subscripts = list[Hashable]


def matmul_subscripts(a: Array, b: Array) -> tuple[Subscripts, Subscripts, Subscripts]:
    if not (a.rank and b.rank):
        raise PayloadError("it cannot multiply scalars")
    sizes.unify(a.shape[-1], b.shape[-min(b.rank, 2)], "inner sizes")
    batch, rows, columns = range(2 - max(a.rank, b.rank), 0), ["m"][: a.rank - 1], ["n"][: b.rank - 1]
    return (
        [*range(2 - a.rank, 0), *rows, "k"],
        [*range(2 - b.rank, 0), "k", *columns],
        [*batch, *rows, *columns],
    )


def _product(a: Operand, b: Operand, result: Subscripts) -> Array:
    """In at least float32. Dequantized operands are multiplied as the integers that they came from."""
    exact = quantized.dequantized_product(a, b, result)
    return contract([a, b], result) if exact is None else exact


@lowers("MatMul")
def matmul(a: Array, b: Array) -> Array:
    left, right, result = matmul_subscripts(a, b)
    return _product((a, left), (b, right), result).astype(a.dtype)


@lowers(MICROSOFT + "FusedMatMul")
def fused_matmul(a: Array, b: Array, *, alpha: float = 1.0, transA: int = 0, transB: int = 0) -> Array:
    a, b = (
        layout.move_axis(x, -1, -2) if flag and x.rank > 1 else x for x, flag in ((a, transA), (b, transB))
    )
    return matmul(a, b) if alpha == 1 else matmul(a, b) * alpha


@lowers("Gemm")
def gemm(
    a: Array,
    b: Array,
    c: Array | None = None,
    *,
    alpha: float = 1.0,
    beta: float = 1.0,
    transA: int = 0,
    transB: int = 0,
    broadcast: int = 1,
) -> Array:
    if b.rank != 2:
        raise PayloadError(f"its second input must be a matrix, but has shape {b.shape}")
    a, b = (quantized.transposed(x) if flag and x.rank > 1 else x for x, flag in ((a, transA), (b, transB)))
    left, right, result = matmul_subscripts(a, b)
    product = _product((a, left), (b, right), result)
    if c is None or beta == 0:
        return elementwise(lambda x: _times(x, alpha), product, dtype=a.dtype)
    return elementwise(lambda x, y: _times(x, alpha) + _times(y, beta), product, c, dtype=a.dtype)


def _times(x: Any, factor: float) -> Any:
    if kind(x.dtype) != "f" and factor != int(factor):
        raise PayloadError(f"integers cannot be scaled by {factor}")
    return x if factor == 1 else x * factor


@lowers("Einsum")
def einsum(*operands: Array, equation: str) -> Array:
    left, arrow, right = equation.replace(" ", "").partition("->")
    terms = [_labels(term, x.rank) for term, x in zip(left.split(","), operands, strict=True)]
    counts = Counter(label for term in terms for label in term)
    broadcast = sorted(label for label in counts if isinstance(label, int))
    if not arrow:
        right = "..." + "".join(
            sorted(label for label, n in counts.items() if isinstance(label, str) and n == 1)
        )
    result = _labels(right, len(right.replace("...", "")) + len(broadcast) * ("..." in right))
    if len(set(result)) < len(result) or not counts.keys() >= set(result):
        raise PayloadError(f"the result of {equation!r} repeats a label, or has one that no operand has")
    done, *others = zip(operands, terms)
    while len(others) > 1:
        needed = {*result, *(label for _, term in others[1:] for label in term)}
        kept = [label for label in dict.fromkeys([*done[1], *others[0][1]]) if label in needed]
        done = contract([done, others.pop(0)], kept).astype(done[0].dtype), kept
    return contract([done, *others], result).astype(operands[0].dtype)


def _labels(term: str, rank: int) -> Subscripts:
    """The axes that an ellipsis stands for get negative numbers, so that they align at the end."""
    before, dots, after = term.partition("...")
    labels: Subscripts = [*before, *(range(len(before + after) - rank, 0) if dots else ()), *after]
    if len(labels) != rank or not all(map(str.isalpha, before + after)):
        raise PayloadError(f"{term!r} does not label {rank} axes")
    return labels


@lowers("Det")
def determinant(x: Array) -> Array:
    """Gaussian elimination, in which each column's largest element is its pivot."""
    size, rank, matrix = sizes.unify(*x.shape[-2:]), x.rank, x.widened()
    rows = iota(size, rank - 2, rank)

    def eliminate(step: sizes.Size, state: list[Array]) -> tuple[list[Array], list[Array]]:
        (a, product), k = state, lift(step, INT64)
        column = layout.part(a, rank - 1, step, 1)
        candidates = elementwise(lambda value, i, first: where(i >= first, abs(value), -1), column, rows, k)
        best = layout.unsqueeze(reducing.position_of("maximum", candidates, rank - 2), rank - 2)
        order = elementwise(lambda i, first, p: where(i == first, p, where(i == p, first, i)), rows, k, best)
        a = indexing.take_along(a, layout.broadcast_to(order, a.shape), rank - 2)
        row, column = layout.part(a, rank - 2, step, 1), layout.part(a, rank - 1, step, 1)
        pivot = layout.part(row, rank - 1, step, 1)
        reduced = elementwise(
            lambda value, r, c, p: where(p == 0, value, value - c / p * r), a, row, column, pivot
        )
        signed = elementwise(lambda p, i, first: where(i == first, p, -p), pivot, best, k)
        return [reduced, product * layout.squeeze(signed, -1, -2)], []

    return regions.repeat(size, [matrix, full(x.shape[:-2], 1, matrix.dtype)], eliminate)[1].astype(x.dtype)
