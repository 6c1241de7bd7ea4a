"""Taking the default steps for each op that is bound for a generated kernel."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from ....formula.expr import Array, Load, factors
from ....formula.indices import Var
from ....formula.traversal import find
from ....program import Kind
from ....scheduling import kernel_steps
from ....scheduling.kernel_steps.checks import formula_of
from ....scheduling.kernel_steps.inlining import inline_into, is_helper
from ....scheduling.kernel_steps.placement import Boxes
from ....scheduling.kernel_steps.vectors import set_block
from ....scheduling.model import Block, Draft, Group, Loop, Node, OpRef, Stage
from ....scheduling.primitives import loops
from ....scheduling.primitives.fusion import reachable
from ..kernels.vectors import lane_axis, lanes_of
from ..machine import Machine
from .axes import has_few_channels, with_long_rows, without_divisions
from .blocking import blocked, with_carry
from .inlining import choose_inlining, tallest_window
from .knobs import Knobs
from .prefetching import busiest_stage, reaches_far
from .sketch import Sketch
from .tasks import scratch_budget, share_out, task_count

_STEPS: dict[str, Callable[..., object]] = {
    "merge": kernel_steps.axes.merge,
    "reorder": kernel_steps.axes.reorder,
    "subdivide": lambda draft, ref, sizes: kernel_steps.axes.subdivide(draft, ref, sizes, "shift"),
}
_MOST_HELPERS = 64
_FEWEST_REUSES = 8
"""So many rows must read a transposed operand for a copy of it to pay."""


def complete(draft: Draft, machine: Machine) -> None:
    for node in reversed(list(draft.order)):
        if node.definition and not (node.consumed or node.stages):
            _begin_group(draft, node, machine)
    for group in [group for group in draft.groups if group.is_generated]:
        draft.step = (group.step, "finish", group.at)
        _inline(draft, group, machine)
        for stage in list(group.stages.values()):
            _copy_transposed_operand(draft, stage, machine)
        silent = [stage for stage in group.consumers_first() if _wants_default(stage)]
        _vectorize(draft, silent, machine)
        _prefetch(draft, group, silent, machine)


def default_block(draft: Draft, stage: Stage, machine: Machine) -> Block:
    """The block for the op's axes as they are."""
    sketch, sizes = Sketch.of(formula_of(draft, stage.node)), _sizes(Boxes(draft), stage)
    return blocked(sketch, sizes, machine, Knobs(), keeps_axes=True).register_block


def _begin_group(draft: Draft, node: Node, machine: Machine) -> None:
    """An op whose formula was changed, and that no step gave loops, is a kernel of its own."""
    _inline_helpers(draft, node)
    sketch, ref = Sketch.of(formula_of(draft, node)), OpRef(node.id)
    if not (sketch.picked or sketch.is_running):
        sketch = without_divisions(sketch, lanes_of(sketch, machine))
        _take(draft, node, sketch if sketch.reductions else with_long_rows(sketch))
    sketch = Sketch.of(formula_of(draft, node))
    rows = {var: 1 for var in sketch.axes[:-1] if var not in sketch.picked}
    tiles = share_out(
        sketch, {var: var.size for var in sketch.axes} | rows, task_count([sketch], machine, Knobs())
    )
    if cut := {var.name: size for var, size in tiles.items() if size < var.size}:
        loops.tile(draft, ref, cut, True, "mask")
    else:
        loops.open_stage(draft, ref)


def _inline_helpers(draft: Draft, node: Node) -> None:
    """Views, fills, broadcasts and a bias that the op starts from are read through, unless a step placed
    them.
    """
    starts = [tensor.source for tensor in node.inits if tensor not in node.inputs]

    def is_bias(each: Node) -> bool:
        is_free = not (each.definition or each.stages or each.consumed or draft.formulas.why_unreadable(each))
        return each in starts and each.kind == Kind.ELEMENTWISE and is_free

    def helpers(each: Node) -> list[Node]:
        loaded = (draft.formulas.tensors[site.array].source for site in draft.formulas.definition(each).loads)
        return [source for source in loaded if source and (is_helper(draft, source) or is_bias(source))]

    # Along a long chain of insertions, the furthest are left to IREE.
    found = sorted(reachable([node], helpers) - {node}, key=draft.order.index)[-_MOST_HELPERS:]
    if found:
        inline_into(draft, OpRef(node.id), [OpRef(each.id) for each in found], is_strict=False)


def _inline(draft: Draft, group: Group, machine: Machine) -> None:
    """Ops that only came along are inlined where that is cheaper than a buffer.

    Short windows are written out.
    """
    for stage in group.consumers_first():
        _inline_helpers(draft, stage.node)
    stages = {formula_of(draft, each.node).array: each for each in reversed(group.consumers_first())}
    if len(stages) == 1 and not _may_unroll(group.root):
        return
    chosen = choose_inlining(
        [formula_of(draft, stage.node) for stage in stages.values()],
        tallest_window(machine),
        placed={
            array for array, stage in stages.items() if stage.loops or stage.block or not stage.came_along
        },
        rolled={array for array, stage in stages.items() if not _may_unroll(stage)},
    )

    def ref(array: Array) -> OpRef:
        return OpRef(stages[array].node.id)

    for array in chosen.unrolled:
        kernel_steps.axes.unroll(draft, ref(array))
    for array, producers in chosen.kept.items():
        inline_into(draft, ref(array), list(map(ref, producers)), is_strict=False)
    for stage in [stage for stage in group.stages.values() if stage.host]:
        _leave_if_unread(stage)


def _leave_if_unread(stage: Stage) -> None:
    group = stage.group
    if stage.node in group.stages and not stage.users:
        del group.stages[stage.node], stage.node.stages[group]
        for source in stage.node.sources:
            if source in group.stages:
                _leave_if_unread(group.stages[source])


def _may_unroll(stage: Stage) -> bool:
    """Whether the op has a reduction that the schedule has said nothing about, in any group."""
    reduced = set(stage.node.definition.reduced if stage.node.definition else ())
    for each in stage.node.stages.values():
        said = [loop for loop in each.loops if not loop.is_vector or _is_used(loop)]
        if any(loop.reduces for loop in said) or (
            each.block and not each.block.is_default and reduced & set(each.block.sizes)
        ):
            return False
    return bool(reduced) and not (stage.node.definition and stage.node.definition.is_running)


def _is_used(loop: Loop) -> bool:
    return loop.unroll != 1 or any(each.host is loop for each in loop.owner.group.stages.values())


def _copy_transposed_operand(draft: Draft, stage: Stage, machine: Machine) -> None:
    """A side of a product that vectors would gather is copied, at the outermost loop where it fits."""
    definition = formula_of(draft, stage.node)
    pair = factors(definition.reductions[0]) if definition.reductions and definition.axes else None
    if pair is None or len(stage.node.stages) > 1:
        return
    along = (
        lane_axis(definition, stage.block)
        if stage.block and not stage.block.is_default
        else definition.axes[-1]
    )
    for operand, side in enumerate(pair):
        steps = [site.address.stride(along) for site in find(Load, side)] if along in definition.axes else []
        if not any(step is None or abs(step) > 4 for step in steps) or along in pair[1 - operand].vars:
            continue
        layout = sorted(
            (v for v in (*definition.axes, *definition.reduced) if v in side.vars), key=lambda v: v is along
        )
        sources = [draft.formulas.tensors[site.array].source for site in find(Load, side)]
        hosts = [stage.group.stages[each].host for each in sources if each in stage.group.stages]
        boxes = Boxes(draft)
        for loop in (*stage.enclosing, *(loop for loop in stage.loops if not loop.is_vector)):
            box = {**boxes.at(stage, None), **boxes.at(stage, loop)}
            reuses = math.prod(box[var].size for var in definition.axes if var not in side.vars)
            fits = math.prod(box[var].size for var in layout) * 4 <= scratch_budget(machine)
            if (
                fits
                and reuses >= _FEWEST_REUSES
                and not loop.consumed
                and all(host in loop.path for host in hosts)
            ):
                ref, names = OpRef(stage.node.id, stage.group.id), [var.name for var in layout]
                kernel_steps.copies.copy_to_local(draft, ref, operand, [loop.id], names)
                return


def _prefetch(draft: Draft, group: Group, silent: Sequence[Stage], machine: Machine) -> None:
    """Unless the schedule prefetches, a busy stage fetches the next row, or else each looks past its tile."""
    stages = {formula_of(draft, stage.node): stage for stage in group.stages.values()}
    if len(stages) < 2 or any(stage.prefetches_at or stage.prefetches_ahead for stage in stages.values()):
        return
    root = formula_of(draft, group.root.node)
    in_rows = [
        each for each, stage in stages.items() if stage in silent and stage.host and not stage.host.parallel
    ]
    if any(each.reductions for each in stages):
        if busy := busiest_stage(root, in_rows):
            stages[busy].prefetches_at = stages[busy].host
        return
    local = {each.array for each in stages if each is not root}
    for each, stage in stages.items():
        stage.prefetches_ahead = stage in silent and reaches_far(
            each, {each.array, *each.sources} - local, machine
        )


def _vectorize(draft: Draft, waiting: Sequence[Stage], machine: Machine) -> None:
    for stage in waiting:
        stage.loops, stage.vectorized = [loop for loop in stage.loops if not loop.is_vector], False
    boxes = Boxes(draft)
    for stage, sizes in {stage: _sizes(boxes, stage) for stage in waiting}.items():
        sketch = Sketch.of(formula_of(draft, stage.node))
        cut = {stage.node.variables[d] for loop in stage.loops for d in loop.sizes}
        is_free = len(stage.node.stages) == 1 and not sketch.is_running
        if (
            is_free
            and has_few_channels(sketch, lanes_of(sketch, machine))
            and _is_whole(sketch.axes[-1], sizes, cut)
        ):
            pixels, channels = sketch.axes[-2:]
            if sketch.address.stride(pixels) == channels.size and not sketch.picked:
                sketch, row = sketch.merged([pixels, channels])
                sizes[row] = sizes[pixels] * channels.size
        keeps_axes = not is_free or bool(cut & set(sketch.reduced)) or bool(stage.node.order)
        sketch = blocked(sketch, sizes, machine, Knobs(), keeps_axes=keeps_axes)
        if all(size < 1 << 16 for size in sizes.values()) and sketch.carries is None:
            sketch = with_carry(sketch)[0] if stage.slides or _is_tall(sketch, sizes) else sketch
        _take(draft, stage.node, sketch)
        named, block = {var.name: var for var in stage.node.variables}, sketch.register_block
        along, carries = (var and named[var.name] for var in (block.along, block.carries))
        set_block(
            draft,
            stage,
            replace(
                block, sizes={named[v.name]: n for v, n in block.sizes.items()}, along=along, carries=carries
            ),
        )


def _wants_default(stage: Stage) -> bool:
    is_fixed = any(loop.is_vector and _is_used(loop) for loop in stage.loops)
    return stage.block is None or (stage.block.is_default and not is_fixed)


def _is_whole(var: Var, sizes: Mapping[Var, int], cut: set[Var]) -> bool:
    return sizes[var] == var.size and var not in cut


def _is_tall(sketch: Sketch, sizes: Mapping[Var, int]) -> bool:
    """Whether a box has enough blocks of rows for one to hand values to the next."""
    return any(sizes[var] >= 3 * sketch.block(var) > 3 for var in sketch.axes[:-1])


def _sizes(boxes: Boxes, stage: Stage) -> dict[Var, int]:
    """The size of the op's box along each axis; where that is dynamic, a typical one."""
    box = {**boxes.at(stage, None), **boxes.innermost(stage)}
    return {var: var.size if span.size == var.extent.high else span.size for var, span in box.items()}


def _take(draft: Draft, node: Node, sketch: Sketch) -> None:
    for tried in sketch.steps:
        _STEPS[tried.step](draft, OpRef(node.id), tried.argument)
