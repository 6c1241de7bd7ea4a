"""Recounting a stage's points, so that its addresses are linear and its rows are long."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ....formula.expr import Expr, Load, Reduce, Tensor, find, load, reduce, rewrite, substitute, walk
from ....formula.indices import Affine, Var, flatten
from .stage import Stage, merge

_LONGEST_PATTERN = 7


def indices_in(value: Expr) -> list[Affine]:
    """The addresses, conditions and counters that an expression evaluates."""
    return [
        i for node in walk([value]) for i in ((node.address,) if isinstance(node, Load) else node.indices)
    ]


def is_linear(value: Expr, var: Var) -> bool:
    return all(index.stride(var) is not None for index in indices_in(value))


def period(stage: Stage, var: Var) -> int:
    """After how many steps of `var` its divisions and remainders repeat."""
    quotients = (q for index in indices_in(stage.value) for q in index.quotients() if var in q.vars)
    return math.lcm(*(q.divisor for q in quotients))


def without_divisions(stage: Stage, lanes: int) -> Stage:
    """Split each counter that a reshape divides into its quotient and its remainder."""
    for quotient in (q for index in indices_in(stage.value) for q in index.quotients()):
        for var in stage.vars:
            stride, divisor = quotient.dividend.stride(var), quotient.divisor
            size = divisor // math.gcd(stride or divisor, divisor)
            is_too_short = var is stage.vars[-1] and size < lanes
            if size > 1 and var.extent != size and var.extent % size == 0 and not is_too_short:
                outer, inner = Var(f"{var.name}1", var.extent // size), Var(var.name, size)
                variables = [new for old in stage.vars for new in ((outer, inner) if old is var else (old,))]
                split = stage.recounted(variables, {var: outer.index * size + inner.index})
                return without_divisions(split, lanes)
    return stage


def with_long_rows(stage: Stage) -> Stage:
    """Merge neighbouring counters wherever every address stays linear."""
    for outer, inner in zip(stage.vars, stage.vars[1:]):
        if inner.extent.is_constant and (outer.extent.is_constant or inner is not stage.vars[-1]):
            merged, var = stage.merged([outer, inner])
            if is_linear(merged.value, var) and merged.address.stride(var) is not None:
                return with_long_rows(merged)
    return stage


def in_memory_order(counters: Sequence[Var], value: Expr) -> list[Var]:
    """The counters, with the one that takes the shortest steps through memory last."""
    addresses = [each.address for each in find(Load, value)]

    def distance(var: Var) -> float:
        steps = (address.stride(var) for address in addresses)
        return min((math.inf if step is None else abs(step) for step in steps if step != 0), default=math.inf)

    return sorted(counters, key=distance, reverse=True)


def long_sum(combiner: str, counters: Sequence[Var], term: Expr) -> Reduce:
    """A reduction, with neighbouring counters merged wherever every address stays linear."""
    over = list(counters)
    for position in reversed(range(len(over) - 1)):
        var, values = merge(over[position : position + 2])
        if is_linear(merged := substitute(term, values), var):
            over[position : position + 2], term = [var], merged
    result = reduce(combiner, over, term)
    assert isinstance(result, Reduce)
    return result


def in_reading_order(stages: Sequence[Stage]) -> list[Stage]:
    """Lay each intermediate array out like the largest that it is made from, and so undo transposes."""
    turned: dict[Tensor, tuple[Tensor, list[int]]] = {}

    def follow(node: Expr) -> Expr:
        if not (isinstance(node, Load) and node.tensor in turned):
            return node
        tensor, order = turned[node.tensor]
        return load(tensor, [node.at[d] for d in order])

    result = []
    for stage in stages:
        new = replace(stage, value=rewrite(stage.value, follow)) if turned else stage
        source = max(new.loads, key=lambda each: each.tensor.size, default=None)
        is_free = stage is not stages[-1] and not stage.is_shared and not find(Reduce, stage.value)
        if (
            is_free
            and source
            and all(var.extent.is_constant and source.address.stride(var) for var in new.vars)
        ):
            counters = in_memory_order(new.vars, source)
            if counters != list(new.vars):
                moving = [new.at.index(var.index) for var in counters]
                order = [d for d in range(len(new.at)) if d not in moving] + moving
                tensor = replace(new.tensor, shape=tuple(new.tensor.shape[d] for d in order))
                turned[stage.tensor] = tensor, order
                new = replace(new, tensor=tensor, vars=tuple(counters), at=tuple(new.at[d] for d in order))
        result.append(new)
    return result


def interleaved(root: Stage, inner: Sequence[Stage], lanes: int) -> tuple[Stage, list[Stage]]:
    """Count the few channels of each pixel as part of its row, in a root and the stages kept inside it."""
    stages = [*inner, root]
    if inner and any(find(Reduce, stage.value) for stage in stages):
        return root, list(inner)
    renamed: dict[Tensor, tuple[Tensor, int]] = {}

    def follow(node: Expr) -> Expr:
        if not (isinstance(node, Load) and node.tensor in renamed):
            return node
        tensor, d = renamed[node.tensor]
        return load(tensor, [*node.at[:d], flatten(node.at[d:], node.tensor.shape[d:])])

    for number, stage in enumerate(stages):
        stage = stages[number] = replace(stage, value=rewrite(stage.value, follow))
        if not _has_few_channels(stage, lanes):
            continue
        stages[number], row = stage.merged(stage.vars[-2:])
        if number < len(inner):
            d = stage.at.index(stage.vars[-2].index)
            tensor = replace(stage.tensor, shape=(*stage.tensor.shape[:d], row.extent))
            renamed[stage.tensor] = tensor, d
            stages[number] = replace(stages[number], tensor=tensor, at=(*stage.at[:d], row.index))
    return stages[-1], stages[:-1]


def _has_few_channels(stage: Stage, lanes: int) -> bool:
    if len(stage.vars) < 2 or not all(var.extent.is_constant for var in stage.vars[-2:]):
        return False
    channels = stage.vars[-1].size
    repeats = math.lcm(channels, lanes) // lanes
    return channels < lanes and repeats <= _LONGEST_PATTERN and stage.vars[-2].size >= lanes
