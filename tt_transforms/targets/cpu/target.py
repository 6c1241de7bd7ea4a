"""The CPU as a target of schedules: its vector shapes and its memory budgets."""

import math
from collections.abc import Sequence
from functools import cached_property

from iree.compiler import ir

from ...program import Op, Program, Type
from ...program.types import DTYPES
from ...scheduling import Script, Target
from ...scheduling.emission import dialect
from ...scheduling.model import Block, Draft, Group, Node, Stage
from ...scheduling.primitives import fusion, vectors
from ...scheduling.target import VectorShape
from .arguments import keep_arguments
from .defaults import completion
from .kernels.generated import Generated, generate
from .machine import Machine
from .numerics import accumulators, admission, corrections, detours
from .portable import dispatch, lowering, memory, panels, partial_reads, spacers
from .portable.vectors import default_shape, has_narrow_rows, vectorizes_early

_MOST_TAPS = 256
"""Constants up to this size are compiled into a group's code."""


class CpuTarget(Target):
    name = kind = "cpu"
    several_results = outlines_groups = generates_kernels = True
    # An insertion must match the slice that it came from, or the two do not share a buffer.
    patterns = ("tensor.fold_tensor_subset_ops",)

    def __init__(self, flags: Sequence[str] = ()) -> None:
        self.flags = tuple(flags)

    @cached_property
    def machine(self) -> Machine:
        return Machine.from_flags(self.flags)

    def mapping(self, dimension: int) -> ir.Attribute:
        return dispatch.workgroup_mapping(dimension)

    def lanes(self, element: str) -> int:
        return self.machine.lanes(element if element in DTYPES else "f32")

    def vector_shape(self, stage: Stage) -> VectorShape:
        return default_shape(stage, self.lanes(stage.node.results[0].type.element))

    def default_block(self, draft: Draft, stage: Stage) -> Block:
        return completion.default_block(draft, stage, self.machine)

    def write_kernels(self, draft: Draft) -> list[Generated]:
        completion.complete(draft, self.machine)
        return generate(draft, self.machine)

    def complete(self, draft: Draft, group: Group) -> None:
        for stage in group.consumers_first():
            if stage.node.space and not stage.node.consumed:
                fusion.bring_padding(draft, stage)
        for stage in group.consumers_first():
            if stage.node.space and not (stage.vectorized or stage.node.consumed):
                vectors.cut_to_default_vectors(draft, stage)
        for stage in [each for each in group.consumers_first() if each.node.space]:
            panels.fill_pipelines(stage, self.lanes(stage.node.results[0].type.element))
            panels.copy_reread_panel(draft, stage, self.machine)
        if not vectorizes_early(group):
            spacers.do_without(group)

    def can_hold(self, stage: Stage) -> bool:
        return (memory.tile_bytes(stage) or math.inf) <= self.machine.l2 // 4

    def check_group(self, group: Group) -> None:
        for node, stage in group.stages.items():
            accumulators.require_short_sum(node, stage.at)
        dispatch.require_one_dispatch(group)
        # IREE gives each worker thread as much local memory as its core has L2 cache.
        memory.assign_memory(group, self.machine.l2)

    def check_rewritten(self, node: Node) -> None:
        accumulators.require_short_sum(node, None)

    def leave(self, script: Script, node: Node) -> None:
        partial_reads.copy_cropped_inits(script, node)

    def store_stage(
        self, script: Script, stage: Stage, op: ir.Value, inits: list[tuple[ir.Value, int]]
    ) -> None:
        memory.store(script, stage, op, inits)

    def simplify_group(self, script: Script, group: Group, loop: ir.Value) -> None:
        script.listing.comment("Vectors and register blocks are made from ops with no loops of one trip.")
        script.aside(
            "drop_unit_loops", "Drops the dimensions of size 1 in a nest.", dispatch.drop_unit_loops, loop
        )
        if script.is_sealed:
            spacers.add(script, group)

    def finish_group(self, script: Script, group: Group, loop: ir.Value, results: Sequence[Type]) -> None:
        nodes = [node for each in (group, *group.siblings) for node in each.stages]
        values = (value for node in nodes if node.original for value in node.original.operands)
        constants = [value for value in values if value.producer and value.producer.name == "arith.constant"]
        if has_narrow_rows(group):
            dialect.annotate(loop, lowering.NARROW)
        options = {
            "vectorize_early": vectorizes_early(group),
            "small_constants": all(value.type.size <= _MOST_TAPS for value in constants),
        }
        script.aside(
            "begin_dispatch",
            "Leads IREE to form one dispatch for a loop, which @finish then moves into it.",
            lambda top: dispatch.prepare(script, top, results, **options),
            loop,
            consumes=1,
            variant=(tuple(results) if len(results) > 1 else (), *options.values()),
        )

    def admit(self, script: Script, program: Program | None) -> None:
        admission.admit(script, program)

    def take_over(self, script: Script, ops: Sequence[Op]) -> None:
        accumulators.widen_accumulators(script, ops)
        detours.take_detours(script, ops)

    def correct(self, script: Script, program: Program | None) -> None:
        corrections.correct(script, program)
        if program is None:
            purpose = "Fails on the functions that IREE would get wrong, if this script has no replacement."
            script.aside("admit_functions", purpose, admission.admit_functions, script.module)

    def finish(self, script: Script, *, seal: bool) -> None:
        script.module = dispatch.enclose(script, seal=seal)

    def protect(self, script: Script, program: Program | None) -> None:
        if program:
            keep_arguments(script, program)
        purpose = "Keeps IREE from fusions that compute only a part of a result, or that it cannot compile."
        script.aside("isolate_partial_reads", purpose, partial_reads.isolate, script.module)


def target(name: str, flags: Sequence[str] = ()) -> CpuTarget:
    return CpuTarget(flags)
