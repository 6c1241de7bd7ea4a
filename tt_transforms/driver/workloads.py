"""How much work each of a schedule's groups has, and how much is left to IREE."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..program import Kind, Op, Value
from ..program.work import flops, inputs_of, outputs_of
from ..recipes.auto import plan
from ..scheduling import Trace
from ..scheduling.substitution import Substitution

_NOTABLE_SHARE, _NOTABLE_WORK = 0.1, 10**7
_OPEN_SIZE = 32


@dataclass(frozen=True)
class Workload:
    """The groups that run the same functions, as equal layers do. Dynamic sizes leave the counts open."""

    summary: str
    groups: list[list[int]]
    """The positions of each group's ops."""
    functions: list[str]
    flops: int | None = None
    weight_bytes: int | None = None
    other_bytes: int | None = None
    """What the groups must read and write, besides constants."""


def workloads(trace: Trace | None) -> list[Workload]:
    alike: dict[tuple[str, ...], list[Sequence[Op]]] = {}
    for ops, functions in _generated(trace) if trace else ():
        alike.setdefault(tuple(functions), []).append(ops)
    return [_workload(groups, functions) for functions, groups in alike.items()]


def left_to_iree(trace: Trace) -> str | None:
    """A note for the user, if a notable part of a large program is in no group."""
    if trace.program is None:
        return None
    taken = {op.position for ops, _ in _generated(trace) for op in ops}
    taken.update(position for group in trace.groups for position in group.positions)
    work = {op: _rough_work(op) for op in trace.program.ops}
    left = {op: amount for op, amount in work.items() if op.position not in taken}
    if sum(left.values()) < max(_NOTABLE_SHARE * sum(work.values()), _NOTABLE_WORK):
        return None
    largest = max(left, key=left.__getitem__)
    reason = plan(trace.program, trace.target).left.get(largest.position or 0)
    is_open = not all(value.type.is_static for value in trace.program.inputs)
    advice = "--shape (shapes= in Python) fixes the open sizes" if is_open else "explain lists those ops"
    return (
        f"about {sum(left.values()) / sum(work.values()):.0%} of the arithmetic is left to IREE's own code, "
        f"which is often several times slower\n  the largest op: {largest}\n  "
        + (f"why: {reason}\n  {advice}" if reason else "end the schedule with tt.recipes.auto(s) to cover it")
    )


def _rough_work(op: Op) -> int:
    open_sizes = op.structured.extents.count(None) if op.structured else 0
    return flops(op) * _OPEN_SIZE**open_sizes


def _generated(trace: Trace) -> Iterator[tuple[Sequence[Op], list[str]]]:
    for each in (each for step in trace.steps for each in step.arguments if isinstance(each, Substitution)):
        yield each.ops, list(each.kernel.symbols())
    for group in trace.generated:
        yield group.ops, list(group.symbols())


def _workload(groups: Sequence[Sequence[Op]], functions: Sequence[str]) -> Workload:
    summary, positions = _summary(groups[0]), [[op.position or 0 for op in ops] for ops in groups]
    moved = [(value, ops) for ops in groups for value in (*inputs_of(ops), *outputs_of(ops))]
    if not all(value.type.is_static for value, _ in moved):
        return Workload(summary, positions, list(functions))
    weights = sum(_bytes_used(value, ops) for value, ops in moved if _is_weight(value))
    others = sum(_bytes_used(value, ops) for value, ops in moved if not _is_weight(value))
    arithmetic = sum(flops(op) for ops in groups for op in ops)
    return Workload(summary, positions, list(functions), arithmetic, weights, others)


def _is_weight(value: Value) -> bool:
    return value.producer is not None and value.producer.name in ("arith.constant", "util.global.load")


def _bytes_used(value: Value, ops: Sequence[Op]) -> int:
    """A slice reads only its part."""
    users = [op for op in value.users if op in ops]
    if users and all(op.name == "tensor.extract_slice" for op in users):
        return min(value.type.nbytes, sum(op.results[0].type.nbytes for op in users))
    return value.type.nbytes


def _summary(ops: Sequence[Op]) -> str:
    kinds = [str(op.kind) for op in ops if op.kind not in (Kind.FILL, Kind.OTHER)] or ["copy"]
    return f"{', '.join(kind for kind, _ in itertools.groupby(kinds))} -> {ops[-1].results[0].type}"
