"""Which ops of a group are kept in an array, and which are computed again wherever they are read."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ....formula.expr import Apply, Expr, Guard, Load, Reduce, Tensor, cost, find, rewrite, substitute, walk
from ....formula.indices import strides
from .stage import Stage
from .taps import written_out

_MOST_TAPS = 128
_SHORT_REDUCTION = 4
_FEWEST_FILTERS = 4
_MOST_INLINED_COST = 300
_CASTS = ("round", "arith.extf", "arith.extsi", "arith.extui", "arith.sitofp", "arith.uitofp")


@dataclass(frozen=True)
class _Context:
    """Where an expression stands."""

    owner: Tensor
    evaluations: int
    in_reduction: bool = False
    in_product: bool = False
    in_guard: bool = False
    is_repeated: bool = False
    """Whether it is in a formula that was copied to several places."""


Uses = dict[Load, list[_Context]]


def fuse(ops: Sequence[Stage], tallest_window: int) -> list[Stage]:
    """The stages left once the others are inlined. The last op is the result."""
    uses: dict[Tensor, Uses] = defaultdict(lambda: defaultdict(list))
    inlined: dict[Expr, Expr] = {}
    kept: list[Stage] = []
    reducing: set[Tensor] = set()
    computed: set[Tensor] = set()
    for op in ops:
        if not _is_view(op) or any(each.tensor in computed for each in op.loads):
            computed.add(op.tensor)
    for op in reversed(ops):
        stage = replace(op, value=rewrite(op.value, _without_small_loops))
        wanted = uses[stage.tensor]
        if op is not ops[-1] and not wanted:
            continue
        contexts = [context for each in wanted.values() for context in each]
        if op is ops[-1] or not _inlines(stage, wanted, reducing, computed, tallest_window):
            is_padded_operand = any(c.in_product for c in contexts) and _is_windowed(stage, wanted)
            kept.append(replace(stage, is_shared=is_padded_operand))
            _record(stage.value, _Context(stage.tensor, stage.size), uses)
            contexts = [_Context(stage.tensor, 0)]
        else:
            is_repeated = len(contexts) > 1 and not _is_view(stage)
            for site, places in wanted.items():
                inlined[site] = substitute(stage.value, stage.bindings(site))
                for place in dict.fromkeys(places):
                    _record(inlined[site], replace(place, is_repeated=place.is_repeated or is_repeated), uses)
        if find(Reduce, stage.value):
            reducing.update(context.owner for context in contexts)

    def resolved(value: Expr) -> Expr:
        return rewrite(value, lambda node: inlined.get(node, node))

    for place_of_use in reversed(inlined):
        inlined[place_of_use] = resolved(inlined[place_of_use])
    stages = [replace(stage, value=resolved(stage.value)) for stage in reversed(kept)]
    return needed(stages)


def factors(node: Reduce) -> tuple[Expr, Expr] | None:
    """The two sides of a sum of products."""
    term = node.args[0]
    if isinstance(term, Apply) and node.combiner.replace("add", "mul") == term.name != node.combiner:
        return term.args[0], term.args[1]
    return None


def _is_product(node: Reduce) -> bool:
    """Whether each side is used again for several rows or columns of the other."""
    pair = factors(node)
    return pair is not None and all(
        math.prod(var.size for var in mine.vars - other.vars - set(node.over)) >= _FEWEST_FILTERS
        for mine, other in (pair, pair[::-1])
    )


def _without_small_loops(node: Expr) -> Expr:
    if not isinstance(node, Reduce) or node.count > _MOST_TAPS or _is_product(node):
        return node
    indices = [index for each in find(Load, node) for index in each.at]
    slides = any(index.vars & set(node.over) and index.vars - set(node.over) for index in indices)
    is_small = slides or node.count <= _SHORT_REDUCTION
    return written_out(node) if is_small and cost(node) <= 8 * _MOST_TAPS else node


def _record(value: Expr, context: _Context, uses: dict[Tensor, Uses]) -> None:
    for node in walk([value], lambda e: () if isinstance(e, Reduce | Guard) else e.args):
        if isinstance(node, Load) and context not in uses[node.tensor][node]:
            uses[node.tensor][node].append(context)
        elif isinstance(node, Guard):
            for branch in node.args:
                _record(branch, replace(context, in_guard=True), uses)
        elif isinstance(node, Reduce):
            inner = replace(context, evaluations=context.evaluations * node.count, in_reduction=True)
            _record(node.args[0], replace(inner, in_product=_is_product(node)), uses)


def _arithmetic(stage: Stage) -> list[Apply]:
    return [node for node in find(Apply, stage.value) if node.name not in _CASTS]


def _is_view(stage: Stage) -> bool:
    return not _arithmetic(stage) and not find(Reduce, stage.value)


def _is_windowed(stage: Stage, uses: Uses) -> bool:
    """Whether its elements are read at several places of a window, or have a border."""
    reads = max(math.prod(var.size for var in site.vars) for site in uses)
    return reads > stage.size or (_is_view(stage) and bool(find(Guard, stage.value)))


def _inlines(
    stage: Stage, uses: Uses, reducing: set[Tensor], computed: set[Tensor], tallest_window: int
) -> bool:
    contexts = [context for each in uses.values() for context in each]
    first = contexts[0]
    if find(Reduce, stage.value):
        is_alone = len(contexts) == 1 and first.owner not in reducing
        return is_alone and first.evaluations <= stage.size and not (first.in_reduction or first.in_guard)
    if any(context.in_product for context in contexts):
        if _is_windowed(stage, uses):
            return isinstance(stage.value, Load)
        # A product copies each side once, into the layout that it wants.
        is_pointwise = len(stage.loads) == len({each.tensor for each in stage.loads})
        reads_memory = not any(each.tensor in computed for each in stage.loads)
        return _is_view(stage) or (len(contexts) == 1 and is_pointwise and reads_memory)
    if _is_view(stage) or (not stage.loads and cost(stage.value) <= 4):
        return cost(stage.value) * len(uses) <= _MOST_INLINED_COST
    has_one_owner = len({context.owner for context in contexts}) == 1
    evaluations = sum(max(context.evaluations for context in each) for each in uses.values())
    if has_one_owner and evaluations <= stage.size:
        return True
    if any(context.is_repeated for context in contexts):
        return False
    only, *others = _arithmetic(stage)
    if not others and only.name in ("arith.addf", "arith.subf", "arith.mulf"):
        # A product copied to two stages may fuse into an addition in one, and so round differently.
        return has_one_owner or only.name != "arith.mulf"
    return has_one_owner and not first.in_reduction and _is_a_short_column(stage, uses, tallest_window)


def _is_a_short_column(stage: Stage, uses: Uses, tallest_window: int) -> bool:
    """Whether it is read in a few rows of one column, which rows computed together then share."""
    first, *others = uses
    apart = [[a - b for a, b in zip(site.at, first.at)] for site in others]
    if not others or not all(distance.is_constant for each in apart for distance in each):
        return False
    moving = {d for each in apart for d, distance in enumerate(each) if distance.const}
    is_short = len(uses) <= tallest_window and cost(stage.value) * len(uses) <= _MOST_INLINED_COST
    return is_short and len(moving) == 1 and strides(stage.tensor.shape)[moving.pop()] >= 32


def needed(stages: Sequence[Stage]) -> list[Stage]:
    """Without the stages whose every use folded away."""
    wanted, kept = {stages[-1].tensor}, []
    for stage in reversed(stages):
        if stage.tensor in wanted:
            kept.append(stage)
            wanted.update(each.tensor for each in stage.loads)
    return kept[::-1]
