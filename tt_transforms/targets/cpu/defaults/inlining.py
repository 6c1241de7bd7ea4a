"""Which ops of a group are kept in an array, and which are computed again wherever they are read."""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from ....formula.definition import Definition
from ....formula.expr import WIDENINGS, Apply, Array, Expr, Guard, Load, Reduce, factors
from ....formula.indices import Size, Var, strides, typical
from ....formula.taps import channel_of, distinct_weights, is_stencil, slides_along, written_out
from ....formula.traversal import cost, find, period, substitute, swap, walk
from ..machine import Machine

_MOST_TAPS, _MOST_WEIGHTS = 128, 40
_WIDE_WINDOW, _MANY_CHANNELS, _SHORT_ROW = 25, 16, 64
_SHORT_REDUCTION = 4
_FEWEST_FILTERS, _LONG_RUN = 4, 16
_MOST_INLINED_COST = 300
_CASTS = ("round", *WIDENINGS)


@dataclass(frozen=True)
class _Context:
    """Where an expression stands."""

    owner: Array
    evaluations: int
    axes: tuple[Var, ...] = ()
    """The owner's."""
    in_reduction: bool = False
    in_product: bool = False
    in_window: bool = False
    in_guard: bool = False
    is_repeated: bool = False
    """Whether it is in a formula that was copied to several places."""


Uses = dict[Load, list[_Context]]


@dataclass
class Inlining:
    kept: dict[Array, list[Array]] = field(default_factory=dict)
    """In program order, each op that keeps an array, with the ops that are inlined into it."""
    unrolled: list[Array] = field(default_factory=list)
    """The ops whose short reductions are written out."""
    shared: set[Array] = field(default_factory=set)
    """The kept ops that need a kernel of their own."""


def tallest_window(machine: Machine) -> int:
    """A window's rows, its weights and a few temporaries must fit in the registers."""
    return machine.registers // 2 - 1


def choose_inlining(
    ops: Sequence[Definition], tallest: int, placed: Collection[Array] = (), rolled: Collection[Array] = ()
) -> Inlining:
    """The last op is the result.

    Ops that are `placed` keep their arrays and their axes, and `rolled` their loops.
    """
    uses: dict[Array, Uses] = defaultdict(lambda: defaultdict(list))
    chosen, reducing, computed, gathered = Inlining(), set(placed), set[Array](), set[Array]()
    owners: dict[Array, list[Array]] = defaultdict(list)
    for op in ops:
        if not _is_view(op) or any(each.array in computed for each in op.loads):
            computed.add(op.array)
    for op in reversed(ops):
        array, wanted, stage = op.array, uses[op.array], op
        if op is not ops[-1] and not wanted and array not in gathered:
            continue
        if array not in rolled and op.reductions and _is_short(op.reductions[0]) and not _keeps_window(op):
            stage = replace(op, value=swap(op.value, op.reductions[0], written_out(op.reductions[0])))
            chosen.unrolled.append(array)
        gathered |= op.gathered
        contexts = [context for each in wanted.values() for context in each]
        stays = op is ops[-1] or array in placed or array in gathered or not op.is_direct
        if stays or not _inlines(stage, wanted, reducing, computed, tallest):
            if array in gathered or (any(c.in_product for c in contexts) and _is_windowed(stage, wanted)):
                chosen.shared.add(array)
            chosen.kept[array] = owners[array]
            _record(stage.value, _Context(array, stage.size, tuple(stage.axes)), uses)
            contexts = [_Context(array, 0)]
        else:
            is_repeated = len(contexts) > 1 and not _is_view(stage)
            for site, places in wanted.items():
                value = stage.element(site)
                for place in dict.fromkeys(places):
                    _record(value, replace(place, is_repeated=place.is_repeated or is_repeated), uses)
            for owner in dict.fromkeys(context.owner for context in contexts):
                owners[owner].insert(0, array)
        if stage.reductions:
            reducing.update(context.owner for context in contexts)
    chosen.kept = dict(reversed(chosen.kept.items()))
    return chosen


def _is_product(node: Reduce) -> bool:
    """Whether each side is used again for several rows or columns of the other."""
    pair = factors(node)
    return pair is not None and all(_uses(side, node) >= _FEWEST_FILTERS for side in pair)


def _uses(side: Expr, node: Reduce) -> int:
    """How many results read one element. A transposed convolution's weights come round with each stride."""
    axes = node.args[0].vars - set(node.over)
    return _points(axes - side.vars) * math.prod(var.size // _cycle(side, var) for var in axes & side.vars)


def _cycle(side: Expr, var: Var) -> int:
    """After how many steps along the axis it reads the same elements again, or else the axis's size."""
    steps = period(side, var)
    return steps if steps > 1 and substitute(side, {var: var.index + steps}) is side else var.size


def _spoils_product(stage: Definition, site: Load, axes: Sequence[Var]) -> bool:
    """Whether the reshape of a reader with these axes leaves too few filters together for a product."""
    return _is_product(stage.reductions[0]) and not all(
        (_is_product(node) or channel_of(node)) and not _is_interleaved(node, axes)
        for node in find(Reduce, stage.element(site))
    )


def _is_interleaved(product: Reduce, axes: Sequence[Var]) -> bool:
    """Whether a few filters lie side by side, and the others beyond the pixels, as after a pixel shuffle."""
    axes = [var for var in axes if var.size > 1]
    sides = [side for side in factors(product) or () if axes and axes[-1] in side.vars]
    if len(sides) != 1:
        return any(_cycle(side, axes[-1]) < min(_LONG_RUN, axes[-1].size) for side in sides)
    own = sides[0].vars
    together = list(itertools.takewhile(own.__contains__, reversed(axes)))
    return _points(together) < _LONG_RUN // 2 and _points(together) < _points(own & set(axes))


def _is_window(node: Reduce) -> bool:
    return bool(channel_of(node)) or (is_stencil(node) and not _is_product(node))


def _keeps_window(op: Definition) -> bool:
    """A wide window whose weights do not fit in the registers stays a loop."""
    node = op.reductions[0]
    rows = [var for var in op.axes if var.size > _SHORT_ROW and slides_along(node, var)]
    if rows and _is_window(node) and len(node.over) > 1 and distinct_weights(node) >= _MOST_WEIGHTS:
        return True
    channel = channel_of(node)
    if channel is None or channel.size < _MANY_CHANNELS or len(node.over) < 2:
        return False
    indices = [index for each in find(Load, node) for index in each.at]
    stride = max(index.stride(var) or 1 for index in indices for var in op.axes)
    return node.count >= _WIDE_WINDOW * stride and (channel is op.axes[-1] or op.axes[-1].size <= _SHORT_ROW)


def _is_short(node: Reduce) -> bool:
    if node.count > _MOST_TAPS or _is_product(node) or not all(var.extent.is_constant for var in node.over):
        return False
    indices = [index for each in find(Load, node) for index in each.at]
    slides = any(index.vars & set(node.over) and index.vars - set(node.over) for index in indices)
    is_small = slides or node.count <= _SHORT_REDUCTION
    return is_small and cost(node) <= 8 * _MOST_TAPS


def _record(value: Expr, context: _Context, uses: dict[Array, Uses]) -> None:
    for node in walk([value], lambda e: () if isinstance(e, Reduce | Guard) else e.args):
        if isinstance(node, Load) and context not in uses[node.array][node]:
            uses[node.array][node].append(context)
        elif isinstance(node, Guard):
            for branch in node.args:
                _record(branch, replace(context, in_guard=True), uses)
        elif isinstance(node, Reduce):
            inner = replace(context, evaluations=context.evaluations * node.count, in_reduction=True)
            _record(
                node.args[0],
                replace(inner, in_product=_is_product(node), in_window=_is_window(node)),
                uses,
            )


def _arithmetic(stage: Definition) -> list[Apply]:
    return [node for node in find(Apply, stage.value) if node.name not in _CASTS]


def _is_view(stage: Definition) -> bool:
    return not _arithmetic(stage) and not stage.reductions


def _is_windowed(stage: Definition, uses: Uses) -> bool:
    """Whether its elements are read at several places of a window, or have a border."""
    reads = max(_points(site.vars) for site in uses)
    return reads > stage.size or (_is_view(stage) and bool(find(Guard, stage.value)))


def _inlines(
    stage: Definition, uses: Uses, reducing: set[Array], computed: set[Array], tallest_window: int
) -> bool:
    contexts = [context for each in uses.values() for context in each]
    first = contexts[0]
    if stage.reductions:
        is_alone = len(contexts) == 1 and first.owner not in reducing
        is_plain = is_alone and first.evaluations <= stage.size and not (first.in_reduction or first.in_guard)
        return is_plain and not _spoils_product(stage, next(iter(uses)), first.axes)
    if any(context.in_window for context in contexts) and _is_windowed(stage, uses):
        return isinstance(stage.value, Load)
    if any(context.in_product for context in contexts):
        if _is_windowed(stage, uses):
            return isinstance(stage.value, Load)
        # A product copies each side once, into the layout that it wants.
        is_pointwise = len(stage.loads) == len({each.array for each in stage.loads})
        reads_memory = not any(each.array in computed for each in stage.loads)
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


def _is_a_short_column(stage: Definition, uses: Uses, tallest_window: int) -> bool:
    """Whether it is read in a few rows of one column, which rows computed together then share."""
    first, *others = uses
    apart = [[a - b for a, b in zip(site.at, first.at)] for site in others]
    if not others or not all(distance.is_constant for each in apart for distance in each):
        return False
    moving = {d for each in apart for d, distance in enumerate(each) if distance.const}
    is_short = len(uses) <= tallest_window and cost(stage.value) * len(uses) <= _MOST_INLINED_COST
    return is_short and len(moving) == 1 and typical(strides(stage.array.shape)[moving.pop()]) >= 32


def _points(variables: Collection[Var]) -> int:
    return math.prod(var.size for var in variables if not isinstance(var, Size))
