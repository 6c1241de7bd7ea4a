"""The groups of a program as choices, each with the knobs that are worth tuning."""

from collections.abc import Collection, Sequence

from ...program import Kind, Op, Program
from ...scheduling import Target
from ..plan import Choice, Plan
from .partition import is_product, partition
from .recipe import generate

_TASKS = (None, 1, 2, 4, 16)
_OPTIONS = {
    "product": {"rows": (None, 3, 4, 5, 6), "vectors": (None, 2, 3, 4), "unroll": (None, 1, 2, 8)},
    "stencil": {"rows": (None, 1, 2, 3, 4, 6, 8), "vectors": (None, 1, 2, 4), "inline_rows": (None, 1, 3, 9)},
    "rows": {"rows": (None, 1, 2, 4), "vectors": (None, 1, 2, 4), "unroll": (None, 2, 4)},
}
_COLUMNS = (None, 32, 64, 128, 256, 512)


def plan(program: Program, target: Target, taken: Collection[int] = ()) -> Plan:
    found = partition(program, taken)
    left = {op.position: reason for op, reason in found.left.items() if op.position is not None}
    return Plan(tuple(map(_choice, found.groups)), left)


def _choice(ops: Sequence[Op]) -> Choice:
    windows = [op for op in ops if op.kind in (Kind.CONVOLUTION, Kind.POOLING)]
    family = "product" if any(map(is_product, ops)) else "stencil" if windows else "rows"
    options: dict[str, Sequence[int | None]] = {**_OPTIONS[family], "columns": _COLUMNS, "tasks": _TASKS}
    if any(map(is_product, windows)):
        options["winograd"] = (None, 0, 2, 4)
    kinds = [str(op.kind) for op in ops if op.kind not in (Kind.FILL, Kind.OTHER)] or ["copy"]
    steps = [kind for kind, before in zip(kinds, [None, *kinds]) if kind != before]
    summary = f"{', '.join(steps)} -> {ops[-1].results[0].type}"
    return Choice(tuple(op.position or 0 for op in ops), generate, {}, options, summary)
