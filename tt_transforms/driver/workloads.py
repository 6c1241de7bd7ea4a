"""How much work each of a schedule's groups has, and how much is left to IREE."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..formula.indices import Affine, Atom, Product, Size, affine, product
from ..formula.sizes import Sizes
from ..program import Kind, Op, Value
from ..program.types import DTYPES
from ..program.work import flops, inputs_of, outputs_of
from ..recipes.auto import plan
from ..scheduling import Trace
from ..scheduling.substitution import Substitution

_NOTABLE_SHARE, _NOTABLE_WORK = 0.1, 10**7
_OPEN_SIZE = 32
_MANY_KERNELS = 16


Polynomial = list[tuple[int, list[tuple[int, int]]]]
"""A sum of terms: each a factor, and the sizes to multiply it by, as (argument, axis)."""


@dataclass(frozen=True)
class Workload:
    """The groups that run the same functions, as equal layers do."""

    summary: str
    groups: list[list[int]]
    """The positions of each group's ops."""
    functions: list[str]
    counts: list[Polynomial] | None = None
    """The scalar operations, the bytes of weights and the other bytes that the groups must read and write."""

    def counted(self, shapes: Sequence[Sequence[int]]) -> list[int] | None:
        """`counts` for arguments of these shapes."""
        if self.counts is None:
            return None
        return [
            sum(
                factor * math.prod(shapes[argument][axis] for argument, axis in sizes)
                for factor, sizes in each
            )
            for each in self.counts
        ]


def workloads(trace: Trace) -> list[Workload]:
    alike: dict[tuple[str, ...], list[Sequence[Op]]] = {}
    for ops, functions in _generated(trace):
        alike.setdefault(tuple(functions), []).append(ops)
    if trace.program is None:
        return []
    sizes = Sizes(trace.program)
    return [
        Workload(
            _summary(groups[0]),
            [[op.position or 0 for op in ops] for ops in groups],
            list(functions),
            _counts(groups, sizes),
        )
        for functions, groups in alike.items()
    ]


def left_to_iree(trace: Trace) -> str | None:
    """A note for the user, if a notable part of a large program is in no group."""
    if trace.program is None:
        return None
    work = {op: _rough_work(op) for op in trace.program.ops}
    left = {op: work[op] for op in _in_no_group(trace)}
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


def is_only_lowered(trace: Trace) -> bool:
    """Whether the program is a large one of generated kernels, with no arithmetic for IREE to schedule."""
    return (
        len(trace.generated) >= _MANY_KERNELS
        and not trace.groups
        and not any(map(flops, _in_no_group(trace)))
    )


def _in_no_group(trace: Trace) -> list[Op]:
    taken = {op.position for ops, _ in _generated(trace) for op in ops}
    taken.update(position for group in trace.groups for position in group.positions)
    return [op for op in (trace.program.ops if trace.program else ()) if op.position not in taken]


def _rough_work(op: Op) -> int:
    open_sizes = op.structured.extents.count(None) if op.structured else 0
    return flops(op) * _OPEN_SIZE**open_sizes


def _generated(trace: Trace) -> Iterator[tuple[Sequence[Op], list[str]]]:
    for each in (each for step in trace.steps for each in step.arguments if isinstance(each, Substitution)):
        yield each.ops, list(each.kernel.symbols())
    for group in trace.generated:
        yield group.ops, list(group.symbols())


def _counts(groups: Sequence[Sequence[Op]], sizes: Sizes) -> list[Polynomial] | None:
    """None unless all are sums of products of the entry's sizes."""
    arithmetic = weights = others = affine(0)
    for ops in groups:
        for op in ops:
            arithmetic += product([flops(op), *_open_extents(op, sizes)])
        for value in (*inputs_of(ops), *outputs_of(ops)):
            if _is_weight(value):
                weights += _bytes_used(value, ops, sizes)
            else:
                others += _bytes_used(value, ops, sizes)
    arguments = groups[0][0].program.inputs
    places: dict[Atom, tuple[int, int]] = {
        size: (value.number, axis)
        for size, (value, axis) in sizes.origins.items()
        if axis is not None and value in arguments
    }
    counts = []
    for count in (arithmetic, weights, others):
        terms = [
            (factor, atom.factors if isinstance(atom, Product) else (atom,)) for atom, factor in count.terms
        ]
        if not all(atom in places for _, atoms in terms for atom in atoms):
            return None
        counts.append([(count.const, []), *((factor, [places[a] for a in atoms]) for factor, atoms in terms)])
    return counts


def _open_extents(op: Op, sizes: Sizes) -> list[Affine]:
    if op.structured is None:
        return []
    extents = {
        index.dim: size
        for value, indices in zip(op.operands, op.structured.maps)
        for index, size in zip(indices, sizes.shape(value))
    }
    return [extents.get(n, Size().index) for n, extent in enumerate(op.structured.extents) if extent is None]


def _is_weight(value: Value) -> bool:
    return value.producer is not None and value.producer.name in ("arith.constant", "util.global.load")


def _bytes_used(value: Value, ops: Sequence[Op], sizes: Sizes) -> Affine:
    """A lone slice reads only its part."""
    users = [op for op in value.users if op in ops]
    part = users[0].results[0] if [op.name for op in users] == ["tensor.extract_slice"] else value
    return product(sizes.shape(part)) * DTYPES.get(value.type.element, DTYPES["i8"]).itemsize


def _summary(ops: Sequence[Op]) -> str:
    kinds = [str(op.kind) for op in ops if op.kind not in (Kind.FILL, Kind.OTHER)] or ["copy"]
    return f"{', '.join(kind for kind, _ in itertools.groupby(kinds))} -> {ops[-1].results[0].type}"
