"""From a finished group to a kernel: the box of each op at each loop, and the buffer that holds it."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ....errors import ScheduleError
from ....formula.definition import Definition, Layout, with_merged_storage
from ....formula.expr import Apply, Array, Load, load, widened
from ....formula.footprints import Box, Span, box_of, footprints, reach, shared_terms, sliding
from ....formula.indices import Affine, Minimum, Var, ceil_div
from ....formula.reuse import scanned
from ....formula.softmax import with_cheap_powers, with_reciprocals
from ....formula.traversal import find, swap
from ....scheduling import model
from ....scheduling.kernel_steps.checks import formula_of
from ....scheduling.model import Block, Draft, Group, Stage
from ..machine import Machine
from .emit import dots
from .kernel import Computation, Kernel, Loop
from .pipelining import pipelined
from .vectors import lane_axis, lanes_of

_AHEAD_BYTES = 512
_TURNED_ROWS = 8


@dataclass(eq=False)
class _Level:
    """One of a stage's loops, along one axis."""

    axis: Var | None
    step: int
    source: model.Loop | None
    hosted: list["_Nest"] = field(default_factory=list)

    @property
    def is_parallel(self) -> bool:
        return bool(self.source and self.source.parallel)


@dataclass(eq=False)
class _Nest:
    stage: Stage
    definition: Definition
    block: Block
    levels: list[_Level]
    is_result: bool
    is_accumulator: bool = False

    def within(self, depth: int) -> list["_Nest"]:
        """What is computed at that level or further in, in the order that it runs."""
        return [
            each for level in self.levels[depth:] for nest in level.hosted for each in (*nest.within(0), nest)
        ]

    def error(self, reason: str, *choices: str) -> ScheduleError:
        return ScheduleError(reason, at=self.stage.at, op=self.stage.node, choices=choices)


class Lowerer:
    def __init__(self, draft: Draft, group: Group, results: Collection[Stage], machine: Machine) -> None:
        """`results` are the stages, besides the root, whose arrays the kernel fills."""
        self._machine, self._results = machine, {group.root, *results}
        self._order = group.consumers_first()[::-1]
        written = {stage: formula_of(draft, stage.node) for stage in self._order}
        layouts = _layouts(written, self._results)
        self.originals = {layout.array: array for array, layout in layouts.items()}
        """The draft's array for each that the kernel sees in another shape."""
        self._definitions = {stage: each.following(layouts) for stage, each in written.items()}
        self._own = {each.array: each for each in self._definitions.values()}
        self._tensors = draft.formulas.tensors
        self._root = self._nest(group.root)
        self._trips: dict[model.Loop, tuple[Span, Var]] = {}
        self.stages: dict[Computation, Stage] = {}

    def _lookup(self, array: Array) -> Definition | None:
        """The formula of an array that this kernel or an earlier one computes."""
        source = self._tensors[array].source if array in self._tensors else None
        found = self._own.get(array) or (source.definition if source else None)
        return found if found and found.is_direct else None

    def kernel(self) -> Kernel:
        whole = {var: Span.whole(var.extent) for var in self._root.definition.axes}
        return Kernel(self._pipelined(self._computation(self._root, whole, None, None)))

    def _pipelined(self, root: Computation) -> Computation:
        made = pipelined(root, self._machine)
        self.stages = {new: self.stages[old] for old, new in zip(root.walk(), made.walk())}
        return made

    def _nest(self, stage: Stage) -> _Nest:
        definition, variables, levels = self._definitions[stage], stage.node.variables, []
        for loop in stage.loops:
            steps = {variables[d]: size for d, size in loop.sizes.items()}
            axes = [var for var in (*definition.axes, *definition.reduced) if var in steps]
            levels += [_Level(var, steps[var], loop) for var in axes] or [_Level(None, 1, loop)]
            levels[-1].hosted = [self._nest(each) for each in self._order if each.host is loop]
        assert stage.block is not None
        return _Nest(stage, definition, stage.block, levels, stage in self._results)

    def _computation(
        self, nest: _Nest, box: Box, buffer: Sequence[Span] | None, slides: tuple[int, int] | None
    ) -> Computation:
        box = {**box, **{var: box.get(var) or Span.whole(var.extent) for var in nest.definition.reduced}}
        outer, inner = _split_levels(nest, box)
        is_in_blocks = any(level.axis in nest.definition.reduced for level in outer)
        if is_in_blocks and (not _accumulates_in_place(nest) or self._would_contend(nest, outer, box)):
            return self._computation(_with_accumulators(nest, outer, self._machine), box, buffer, slides)
        if nest.definition.is_running:
            _require_one_loop_over_keys(nest, outer)
        grains = dict.fromkeys(box, 0)
        if slides and buffer:
            (rolled,) = nest.definition.at[slides[0]].vars
            grains[rolled] = buffer[slides[0]].size - slides[1]
        loops = []
        current: Box = box
        for level in outer:
            loops.append(self._loop(nest, level, current, grains))
            current = loops[-1].box
        made = self._innermost(nest, inner, current)
        made = replace(
            made, box=box, loops=tuple(loops), buffer=None if buffer is None else tuple(buffer), slides=slides
        )
        self.stages[made] = nest.stage
        return made

    def _would_contend(self, nest: _Nest, outer: Sequence[_Level], box: Box) -> bool:
        """Whether tasks would keep adding to small tiles side by side. Cores prefetch each other's lines."""
        definition = nest.definition
        around = list(itertools.takewhile(lambda level: level.axis not in definition.reduced, outer))
        if not nest.is_result or definition.is_running or not any(level.is_parallel for level in around):
            return False
        sizes = {var: box[var].size for var in definition.axes}
        sizes |= {level.axis: min(level.step, sizes[level.axis]) for level in around if level.axis}
        return math.prod(sizes.values()) * definition.array.itemsize <= self._machine.l1

    def _loop(self, nest: _Nest, level: _Level, box: Box, grains: dict[Var, int]) -> Loop:
        axis, position, overlaps, trips = level.axis, None, False, 1
        if axis and level.step < box[axis].size:
            shifts = axis not in nest.definition.reduced
            overlaps = shifts and box[axis].overlaps(level.step, grains[axis])
            trips = ceil_div(box[axis].size, level.step)
            span, position = box[axis].part(axis, level.step, grains[axis], shifts=shifts)
            grains[axis] = math.gcd(level.step, box[axis].size, grains[axis]) if overlaps else 0
            box = {**box, axis: span}
            if level.source:
                self._trips[level.source] = span, position
        inside = nest.within(nest.levels.index(level)) if level.hosted else []
        spans = footprints(nest.definition, box, [each.definition for each in inside])
        hosted = []
        for each in level.hosted:
            own = spans[each.definition]
            slides = self._slide(each, own, level)
            needed = {**box_of(each.definition, own), **shared_terms(nest.definition, box, each.definition)}
            hosted.append(self._computation(each, needed, None if each.is_result else own, slides))
        unroll = 1 if level.source is None else level.source.unroll or trips
        return Loop(position and axis, position, box, tuple(hosted), unroll, level.is_parallel, overlaps)

    def _slide(self, nest: _Nest, spans: Sequence[Span], host: _Level) -> tuple[int, int] | None:
        if not nest.stage.slides or nest.is_result or nest.stage.host is not host.source:
            return None
        found = sliding(spans, *self._trips[host.source]) if host.source in self._trips else None
        along = lane_axis(nest.definition, nest.block)
        if found and along and nest.definition.dimension(along) == found[0]:
            found = None
        if found is None and not nest.stage.came_along:
            raise nest.error(
                "`store_at` would do nothing: the op's tiles do not overlap from trip to trip, along "
                "one axis "
                "that its vectors do not lie along"
            )
        return found

    def _innermost(self, nest: _Nest, inner: Sequence[_Level], box: Box) -> Computation:
        """The block, and the order and the unrolling of the loops that run it over the box."""
        definition, sizes, unrolled = nest.definition, dict(nest.block.sizes), {}
        looped = [level.axis for level in inner if level.axis]
        own = (*definition.axes, *definition.reduced)
        order = [*(var for var in own if var not in looped), *reversed(dict.fromkeys(reversed(looped)))]
        order = (
            order if set(looped) & set(definition.reduced) and not _is_in_order(looped, own) else list(own)
        )
        definition = definition.reordered(order)
        along = lane_axis(definition, nest.block)
        definition = with_cheap_powers(with_reciprocals(definition, self._lookup), self._lookup)
        stepping = along if along in definition.reduced else _widest(definition.reduced, sizes)
        if stepping:
            definition = definition.reordered([*(var for var in order if var is not stepping), stepping])
        for level in (level for level in inner if level.axis and level.source):
            assert level.axis is not None and level.source is not None
            factor = level.source.unroll or ceil_div(box[level.axis].size, level.step)
            if level.axis in definition.axes or level.axis is stepping:
                sizes[level.axis] = sizes.get(level.axis, 1) * factor
            elif factor > 1:
                unrolled[level.axis] = factor
        block = {
            var: min(sizes[var], box[var].size)
            for var in (*definition.axes, stepping)
            if var in sizes and var
        }
        for var in definition.picked:
            if block.get(var) != var.size:
                raise nest.error(
                    f"the axis {var.name} numbers the outputs of a transform, so it cannot be tiled"
                )
        lanes = min(lanes_of(definition, self._machine), block.get(along, 1)) if along else 1
        carries = nest.block.carries if nest.block.carries in definition.axes else None
        if carries and (definition.reductions or carries is along):
            raise nest.error(
                "`carry` needs an op with no reduction, and an axis that vectors do not lie along", "unroll()"
            )
        prefetches = (*self._prefetches(nest, box), *self._ahead(nest, along))
        features = tuple(
            each for each in dots.FEATURES if each in self._machine.features and self._is_dot(definition)
        )
        readers = [each for each in self._definitions.values() if each.reads(definition.array)]
        return Computation(
            definition,
            box,
            (),
            block,
            along,
            lanes,
            carries,
            tuple(unrolled.items()),
            prefetches=prefetches,
            streams=self._streams(nest, box),
            scanned=self._scanned(nest),
            features=features,
            stays_narrow=definition.array.element == "bf16" and any(map(self._is_dot, readers)),
        )

    def _is_dot(self, definition: Definition) -> bool:
        """Whether its sum has an axis for the few terms of a dot product."""
        machine = self._machine
        return any(
            dots.dot_length(node, machine.features, machine.lanes())
            and any(v.extent in (2, 4) for v in node.over)
            for node in definition.reductions
        )

    def _streams(self, nest: _Nest, box: Box) -> tuple[tuple[Array, Affine, int], ...]:
        """For a reduction, the operands of which the next trip reads the run of memory that follows this
        one's.
        """
        if nest.stage.prefetches_at not in self._trips or not nest.definition.reductions:
            return ()
        assert nest.stage.prefetches_at is not None
        position = self._trips[nest.stage.prefetches_at][1]
        sites = [site for site in find(Load, nest.definition.reductions[0]) if site.array not in self._own]
        spans = [(site, reach(site.address, box)) for site in sites]
        runs = [
            (site.array, span.end, span.size) for site, span in spans if span and position in span.start.vars
        ]
        if (written := self._written_at(nest.definition)) and (span := reach(written, box)):
            runs.append((self._root.definition.array, span.start, span.size))
        return tuple(run for run in runs if run[2] * run[0].itemsize <= self._machine.l2)

    def _written_at(self, definition: Definition) -> Affine | None:
        """If an inner op runs over the shape of the group's result, where each of its points lies in that."""
        root, axes = self._root.definition, (*definition.axes, *definition.reduced)
        if definition.array is root.array or [var.extent for var in axes] != [v.extent for v in root.axes]:
            return None
        return root.address.substitute(dict(zip(root.axes, (var.index for var in axes))))

    def _ahead(self, nest: _Nest, along: Var | None) -> list[tuple[Array, Affine]]:
        """Further along than the last tap of each window, and than the result."""
        definition = nest.definition
        if not (nest.stage.prefetches_ahead and along) or definition.reductions:
            return []
        sites = [(site.array, site.address) for site in definition.loads if site.array not in self._own]
        sites += [(definition.array, definition.address)] * nest.is_result
        last = {(array, at.terms): (array, at) for array, at in sorted(sites, key=lambda e: e[1].const)}
        return [
            (array, at + _AHEAD_BYTES // array.itemsize)
            for array, at in last.values()
            if at.stride(along) == 1 and array.size * array.itemsize > self._machine.l1
        ]

    def _scanned(self, nest: _Nest) -> tuple[Array, ...]:
        found = scanned(nest.definition) if nest.stage.prefetches_ahead else []
        return tuple(each for each in found if each not in self._own)

    def _prefetches(self, nest: _Nest, box: Box) -> tuple[tuple[Array, Affine], ...]:
        if nest.stage.prefetches_at not in self._trips or nest.definition.reductions:
            return ()
        assert nest.stage.prefetches_at is not None
        definition, root, (moved, position) = (
            nest.definition,
            self._root.definition,
            self._trips[nest.stage.prefetches_at],
        )
        moves = moved.size // (moved.start.stride(position) or 1)
        ahead = {
            v: v.index + step * moves for v in definition.axes if (step := box[v].start.stride(position))
        }
        found = [
            (site.array, site.address.substitute(ahead))
            for site in definition.loads
            if site.array not in self._own and not site.vars.isdisjoint(ahead)
        ]
        if written := self._written_at(definition):
            found.append((root.array, written))
        return tuple(found)


def _layouts(definitions: Mapping[Stage, Definition], results: Collection[Stage]) -> dict[Array, Layout]:
    """Local buffers follow merged axes.

    Constants lose their contents, on which code must no longer depend.
    """
    layouts = {}
    for stage, definition in definitions.items():
        if stage not in results and (layout := with_merged_storage(definition)):
            layouts[definition.array] = layout
        for array in (array for array in definition.sources if array.table is not None):
            layouts.setdefault(array, Layout(array, [[d] for d in range(len(array.shape))]))
    return layouts


def _split_levels(nest: _Nest, box: Box) -> tuple[list[_Level], list[_Level]]:
    """The loops that stay loops of the kernel, and those that only run register blocks, reductions last."""
    sizes, levels = {var: span.size for var, span in box.items()}, []
    for level in nest.levels:
        repeats = level.axis is not None and level.step < sizes[level.axis]
        if level.axis and repeats:
            sizes[level.axis] = level.step
        if repeats or level.hosted:
            levels.append(level)
    split = len(levels)
    while split and not levels[split - 1].hosted and levels[split - 1].axis in nest.definition.reduced:
        split -= 1
    while split and not (level := levels[split - 1]).hosted and level.axis in nest.definition.axes:
        if not (level.source and level.source.is_vector):
            break
        split -= 1
    # A block smaller than what the loops leave has loops of its own, outside those of the reduction.
    is_covered = all(sizes[var] <= nest.block.sizes.get(var, 1) for var in nest.definition.axes)
    return (levels[:split], levels[split:]) if is_covered else (levels, [])


def _require_one_loop_over_keys(nest: _Nest, outer: Sequence[_Level]) -> None:
    """The running maximum and sum must see each block of keys just as the running product does."""
    blocks = [level for level in outer if level.axis in nest.definition.reduced]
    if not blocks:
        return
    hosted = [each for each in blocks[0].hosted if each.definition.is_running]
    if len(blocks) > 1 or len(hosted) < 2:
        raise nest.error(
            "an online softmax takes one loop over its keys, on the op that `online_softmax` returned, "
            "and its running maximum and sum must be computed at that loop",
            "compute the scores at that loop, which brings them along",
        )


def _accumulates_in_place(nest: _Nest) -> bool:
    """Whether its array can hold the partial results: nothing follows the reduction, or rounds it."""
    definition = nest.definition
    value, total = definition.value, definition.reductions[0]
    is_plain = value is total or (
        isinstance(value, Apply) and value.name == total.combiner and total in value.args
    )
    is_exact = not nest.is_result or widened(definition.array.element) == definition.array.element
    # A shifted tail puts two points on one element.
    is_once = not any(isinstance(atom, Minimum) for index in definition.at for atom, _ in index.terms)
    is_scattered = definition.address.quotients() and any(index.quotients() for index in definition.at)
    is_dense = not (is_scattered or _row_across(nest))
    return nest.is_accumulator or definition.is_running or (is_plain and is_exact and is_once and is_dense)


def _row_across(nest: _Nest) -> Var | None:
    """If its vectors lie across the rows of its array, the axis that runs along them."""
    definition, along = nest.definition, lane_axis(nest.definition, nest.block)
    if along is None or along not in definition.axes or definition.address.stride(along) == 1:
        return None
    return next((var for var in definition.axes if definition.address.stride(var) == 1), None)


def _with_accumulators(nest: _Nest, outer: Sequence[_Level], machine: Machine) -> _Nest:
    """The reduction as a stage of its own, in a local buffer, from its first loop on."""
    definition, total = nest.definition, nest.definition.reductions[0]
    first = nest.levels.index(next(level for level in outer if level.axis in definition.reduced))
    sums = Definition.over(f"{definition.array.name} sums", definition.axes, total)
    inner = _Nest(nest.stage, sums, nest.block, nest.levels[first:], is_result=False, is_accumulator=True)
    rest = replace(definition, value=swap(definition.value, total, load(sums.array, sums.at)))
    if any(rest.reads(each.definition.array) for each in inner.within(0)):
        raise nest.error(
            "what follows this op's reduction reads an op that is computed inside the reduction's loop"
        )
    block = nest.block
    if (row := _row_across(nest)) and (across := lane_axis(definition, block)):
        # Turning the sums as they are loaded lets whole cache lines be stored.
        lanes = lanes_of(rest, machine)
        block = Block({across: min(lanes, _TURNED_ROWS), row: lanes}, row)
        rest = rest.reordered([*(var for var in rest.axes if var is not row), row])
    return replace(
        nest, definition=rest, block=block, levels=[*nest.levels[:first], _Level(None, 1, None, [inner])]
    )


def _widest(axes: Sequence[Var], sizes: Mapping[Var, int]) -> Var | None:
    return max(reversed(axes), key=lambda var: sizes.get(var, 1), default=None)


def _is_in_order(looped: Sequence[Var], own: Sequence[Var]) -> bool:
    return list(looped) == sorted(looped, key=own.index)
