"""Swapping payload ops for the kernels that were generated from their groups."""

from collections.abc import Sequence
from typing import Protocol

from iree.compiler import ir

from ..program import Op
from .emission import Script, dialect
from .model import Draft, Node, Stage, Tensor
from .substitution import Carried, carry, value_handle


class Generated(Carried, Protocol):
    """The kernels that compute the results of one group, with those whose results only they read."""

    @property
    def ops(self) -> Sequence[Op]:
        """The payload ops whose work they do."""

    @property
    def stages(self) -> Sequence[Stage]: ...

    @property
    def inputs(self) -> Sequence[Tensor]: ...

    @property
    def outputs(self) -> Sequence[Node]:
        """The ops whose results they compute."""

    def write_body(self, arguments: Sequence[ir.Value]) -> list[ir.Value]: ...


def swap_in(draft: Draft, kernels: Sequence[Generated]) -> None:
    """Have the script call the kernels, and leave the draft only its groups of stock ops."""
    # The kernels go first, while every payload op still stands, unless they take the place of rewritten ops.
    are_late = draft.formulas.has_read_rewrites
    made_by = {
        kernel: [part for stage in kernel.stages for part in (stage, *stage.loops)] for kernel in kernels
    }
    handles: dict[Tensor, ir.Value] = {}

    def find_inputs(script: Script) -> None:
        handles.clear()
        for kernel in kernels:
            script.claim([op for stage in kernel.stages for op in stage.node.relies_on])
            script.claim(kernel.ops)
            for tensor in kernel.inputs:
                if tensor.source is None and tensor.value and tensor not in handles:
                    handles[tensor] = value_handle(script, tensor.value, kernel.ops)

    def result(script: Script, tensor: Tensor) -> ir.Value:
        if tensor.source and are_late:
            return dialect.result(script.handle(tensor.source), tensor.source.results.index(tensor))
        assert tensor.value is not None
        return script.result(tensor.value) if tensor.source else handles[tensor]

    def call(script: Script) -> None:
        # Consumers go first, so that their calls are among the users that a producer's call takes over.
        for kernel in reversed(kernels):
            script.listing.comment(*script.listing.makers(*made_by[kernel]))
            outputs = [node.results[0] for node in kernel.outputs]
            first = min(kernel.outputs, key=lambda node: node.origin)
            values = [[tensor.value for tensor in each if tensor.value] for each in (kernel.inputs, outputs)]
            name = carry(script, kernel, values[0], values[1], kernel.write_body)
            inputs, replaced = (
                [result(script, tensor) for tensor in each] for each in (kernel.inputs, outputs)
            )
            anchor = script.handle(first) if are_late or not first.original else script.op(first.original)
            script.call(name, inputs, replaced, before=anchor)

    draft.rewrites.insert(len(draft.rewrites) if are_late else 0, (None, call))
    draft.rewrites.insert(0, (None, find_inputs))
    for group in (group for group in draft.groups if group.is_generated):
        for node in group.stages:
            draft.consume(node)
    stock = [group for group in draft.groups if not group.is_generated]
    for op in (op for kernel in kernels for op in kernel.ops if stock):
        for value in op.operands:  # the op stays for any user outside its group, unseen by the draft
            draft.tensor(value).escapes.append(op)
    for node in draft.order:
        if node.definition:
            node.stages.clear()
    draft.groups = stock
