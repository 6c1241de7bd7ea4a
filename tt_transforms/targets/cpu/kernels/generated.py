"""The kernels of a draft's groups, gathered into one function for each result that the payload sees."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from iree.compiler import ir

from ....errors import ScheduleError
from ....formula.expr import Array
from ....formula.footprints import Span, reach
from ....formula.indices import Affine, Var
from ....program import Op, Value
from ....scheduling.model import Draft, Group, NeedsStockOps, Node, Stage, Tensor
from ....scheduling.model.formulas import covered
from ....scheduling.model.legality import is_needed_before
from ..machine import Machine
from .checking import KernelFault, check, scratch_bytes
from .emit.module import sizes_in, write_dispatches, write_executable
from .fingerprint import kernel_name
from .kernel import Computation, Kernel
from .lowering import Lowerer
from .outline import outline, work


@dataclass(frozen=True, eq=False)
class Dispatch:
    group: Group
    kernel: Kernel
    tensors: Mapping[Array, Tensor]
    """The draft's tensor for each of the kernel's inputs and results."""
    shapes: Mapping[Array, Sequence[Affine]]
    """Their shapes as the IR has them. A kernel sees only flat buffers, whatever order it keeps in them."""
    stages: Mapping[Computation, Stage]

    @functools.cached_property
    def sizes(self) -> list[Var]:
        return sizes_in(self.kernel)

    @functools.cached_property
    def name(self) -> str:
        return kernel_name(self.kernel, self.sizes)


class Generated:
    """A group's dispatch, after those of the groups whose results only kernels can read."""

    def __init__(self, draft: Draft, dispatches: Sequence[Dispatch]) -> None:
        self.dispatches = dispatches
        self.ops: list[Op] = covered(node for each in dispatches for node in each.group.stages)
        self.stages: list[Stage] = [stage for each in dispatches for stage in each.group.stages.values()]
        last = dispatches[-1]
        self.outputs: list[Node] = [
            node for array in last.kernel.results if (node := last.tensors[array].source)
        ]
        origins = {size: draft.formulas.sizes.origins[size] for each in dispatches for size in each.sizes}
        self._sizes = {size: (draft.tensor(value), dimension) for size, (value, dimension) in origins.items()}
        read = (each.tensors[array] for each in dispatches for array in each.kernel.inputs)
        given = [
            *(tensor for tensor in read if tensor.value),
            *(tensor for tensor, _ in self._sizes.values()),
        ]
        self.inputs: list[Tensor] = list(dict.fromkeys(given))

    @property
    def has_constant_work(self) -> bool:
        return any(each.kernel.root.array.is_constant for each in self.dispatches)

    @property
    def outline(self) -> list[str]:
        """The loops of each kernel, a line for each."""
        return [line for each in self.dispatches for line in outline(each.kernel)]

    @property
    def tile(self) -> list[int | None]:
        """What one task of the last kernel covers along each dimension of its result; None where that is
        open.
        """
        root = self.dispatches[-1].kernel.root
        box = next((loop.box for loop in reversed(root.loops) if loop.is_parallel), root.box)
        spans = (
            reach(index, box) or Span.whole(size) for index, size in zip(root.definition.at, root.array.shape)
        )
        return [
            min(span.size, size.high) if span.size < size.high or size.is_constant else None
            for span, size in zip(spans, root.array.shape)
        ]

    @property
    def scratch_bytes(self) -> int:
        """The most local memory that a task of any kernel holds."""
        return max(sum(map(scratch_bytes, each.kernel.computations)) for each in self.dispatches)

    @property
    def work(self) -> dict[Op, float]:
        """How many times over each op that has a buffer or an array of its own is computed."""
        return {
            op: times
            for each in self.dispatches
            for computation, times in work(each.kernel).items()
            if (op := each.stages[computation].node.original)
        }

    def symbols(self) -> dict[str, Callable[[], None]]:
        return {
            e.name: functools.partial(write_executable, e.name, e.kernel, e.sizes) for e in self.dispatches
        }

    def write_body(self, arguments: Sequence[ir.Value]) -> list[ir.Value]:
        values = dict(zip(self.inputs, arguments))
        calls = [(each.name, each.kernel, each.sizes, each.tensors, each.shapes) for each in self.dispatches]
        write_dispatches(calls, values, self._sizes)
        return [values[node.results[0]] for node in self.outputs]


def generate(draft: Draft, machine: Machine) -> list[Generated]:
    """In program order."""
    roots = (node.root_stage for node in draft.order if node.definition)
    dispatches = {stage.node: _dispatch(draft, stage.group, machine) for stage in roots if stage}

    def with_private(dispatch: Dispatch) -> list[Dispatch]:
        tensors = (dispatch.tensors[array] for array in dispatch.kernel.inputs)
        private = (dispatches[tensor.source] for tensor in tensors if tensor.source and not tensor.value)
        return list(dict.fromkeys([*(found for each in private for found in with_private(each)), dispatch]))

    return [
        Generated(draft, with_private(each)) for node, each in dispatches.items() if node.results[0].value
    ]


def _dispatch(draft: Draft, group: Group, machine: Machine) -> Dispatch:
    try:
        results = [
            stage for stage in group.stages.values() if stage.host and _is_result(draft, stage, machine)
        ]
        lowerer = Lowerer(draft, group, results, machine)
        kernel = lowerer.kernel()
        try:
            # IREE gives each worker thread as much local memory as its core has L2 cache.
            check(kernel, machine.l2)
        except KernelFault as fault:
            stage = lowerer.stages[fault.computation]
            choices = ["smaller tiles", "an inner loop", "fewer fused ops"]
            raise ScheduleError(fault.reason, at=stage.at, op=stage.node, choices=choices) from None
    except ScheduleError as error:
        raise NeedsStockOps(group.stages, error.reason, error) from None
    arrays = (*kernel.inputs, *kernel.results)
    tensors = {array: draft.formulas.tensors[lowerer.originals.get(array, array)] for array in arrays}
    shapes = {
        array: draft.formulas.sizes.shape(tensor.value)
        if array.is_reordered and tensor.value
        else array.shape
        for array, tensor in tensors.items()
    }
    for stage in group.stages.values():
        if stage.host and stage.is_shared and stage not in results:
            _require_plain_layouts(draft, stage)
    return Dispatch(group, kernel, tensors, shapes, lowerer.stages)


def _require_plain_layouts(draft: Draft, stage: Stage) -> None:
    """A fused op's other users keep the original, which knows nothing of `store_as`."""
    if draft.formulas.definition(stage.node).array.is_reordered:
        reason = "this op has users outside its group, which would not find it as `store_as` has turned it"
        raise ScheduleError(reason, at=stage.at, op=stage.node, choices=["result=True", "tile it on its own"])
    sources = (draft.tensor(value) for op in stage.node.covers for value in op.operands)
    if any(
        tensor.source and tensor.source.root_stage and draft.formulas.array(tensor).is_reordered
        for tensor in sources
    ):
        reason = (
            "this op has users outside its group, for which it would read a result that `store_as` has turned"
        )
        raise ScheduleError(reason, at=stage.at, op=stage.node, choices=["result=True", "tile it on its own"])


def _is_result(draft: Draft, stage: Stage, machine: Machine) -> bool:
    """Whether the kernel fills the stage's whole array, for its users outside the group."""
    reason = _why_not_result(draft, stage, machine) if stage.is_result else "nobody asked"
    stage.check_result(reason)
    return not reason


def _why_not_result(draft: Draft, stage: Stage, machine: Machine) -> str | None:
    node, group = stage.node, stage.group
    outside = [user for user in node.users if list(user.stages) != [group]]
    if not (outside or node.escapes):
        return "nothing outside the group uses it"
    if len(node.stages) > 1 or not (node.results[0].value and group.root.node.results[0].value):
        return "only an op of the payload, in one group, can be"
    if is_needed_before(node, outside, group.root.node, draft.order):
        return "one of its other users may run before the group ends"
    lowerer = Lowerer(draft, group, [stage], machine)
    kernel = lowerer.kernel()
    if any(_comes_after(value, node) for value in _payload_inputs(group)):
        return "the group reads a value that is computed after it"
    own = [each for each, source in lowerer.stages.items() if source is stage]
    if any(each.accumulates and each.buffer is None for each in own) and not _is_partitioned(own[-1], kernel):
        return "its tiles overlap, and its reduction is in blocks"
    return None if _covers(own[-1], kernel) else "its tiles leave a part of it out"


def _payload_inputs(group: Group) -> Iterator[Value]:
    for tensor in (tensor for node in group.stages for tensor in node.operands):
        if tensor.value and tensor.source not in group.stages:
            yield tensor.value
        elif tensor.source and tensor.source.root_stage and not tensor.value:
            yield from _payload_inputs(tensor.source.root_stage.group)


def _comes_after(value: Value, node: Node) -> bool:
    """The kernel is called where its first result was computed."""
    op, made = node.fact, value.producer
    if op is None or op is not node.original:
        return True
    return made is not None and made.parent is op.parent and op.ir.is_before_in_block(made.ir)


def _covers(computation: Computation, kernel: Kernel) -> bool:
    """Whether its boxes, over all trips of the root's loops, leave no point out."""
    root = kernel.root
    depth = next((n for n, loop in enumerate(root.loops) if computation in loop.hosted), None)
    if depth is None:
        return False
    tiles = [(var, span) for var, span in root.loops[depth].box.items() if span.start.terms]
    for var in computation.definition.axes:
        span = computation.box[var]
        leader = next((each for each in tiles if each[1].start.terms == span.start.terms), None)
        if leader:
            tiles.remove(leader)
        before = span.start.const - (leader[1].start.const if leader else 0)
        reach = before + span.size - leader[1].size + leader[0].extent if leader else span.end
        is_gapless = span.size >= leader[1].size if leader else not span.start.terms
        if before > 0 or not is_gapless or not (reach - var.extent).is_nonnegative:
            return False
    return True


def _is_partitioned(computation: Computation, kernel: Kernel) -> bool:
    """Whether no two tasks write one point."""
    tasks = [loop for loop in kernel.root.loops if loop.is_parallel and loop.axis]
    spans = list(computation.box.values())
    return all(loop.axis and not loop.overlaps and loop.box[loop.axis] in spans for loop in tasks)
