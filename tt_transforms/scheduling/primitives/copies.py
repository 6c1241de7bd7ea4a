"""Copying an operand's tiles to local memory, and hoisting the copy."""

from collections.abc import Sequence

from ...errors import ScheduleError
from ...program import Kind
from ..emission import Script
from ..emission.upstream import copy_operand
from ..model import Draft, OpRef, Space, Tensor
from .checks import count, needs_payload, space_of
from .loops import innermost
from .placement import host_of, move, place
from .replacement import identity_map


def copy_to_local(draft: Draft, ref: OpRef, operand: int, ids: Sequence[int]) -> OpRef:
    node, host = draft.node(ref), host_of(draft, ids)
    space, group = space_of(node), host.owner.group
    tensors = [n for n in range(space.inputs) if node.operands[n].type.shape]
    if count(operand, "the operand's number", least=0) not in tensors:
        raise ScheduleError(f"the op has no tensor input {operand}", op=node, choices=map(str, tensors))
    if group not in node.stages:
        raise ScheduleError(f"the op is not inside {host}", op=node)
    source = node.operands[operand]
    rank = len(source.type.shape)
    axes = tuple(f"d{d}" for d in range(rank))
    copy = draft.new_node(
        "linalg.copy",
        Kind.ELEMENTWISE,
        Space(axes, source.type.shape, (identity_map(rank),) * 2, 1, ()),
        node.case,
    )
    copy.set_operands([source, Tensor(source.type, is_empty=True)])
    copy.set_results([Tensor(source.type)])
    node.set_operand(operand, copy.results[0])
    draft.insert([copy], before=node)

    def emit(script: Script) -> None:
        for each, handle in zip(
            (node, copy), copy_operand(script, script.handle(node), operand, len(space.maps))
        ):
            script.bind(each, handle)

    draft.rewrites.append((node.case, emit))
    stage = place(draft, copy, host)
    # With no payload, its rank is a guess. So it gets no loops, and the target vectorizes it as it finds it.
    stage.is_copy, stage.vectorized = True, node.case is not None
    return OpRef(copy.id, group.id)


def hoist(draft: Draft, ref: OpRef) -> None:
    """Move a stage out of the loops that do not change which tile of it is needed."""
    stage = draft.stage(ref)
    if stage is None or stage.host is None:
        raise ScheduleError("only an op that is computed at a loop can be hoisted", op=draft.node(ref))
    if stage.node.case and stage.is_copy:
        raise needs_payload("knowing which loops change a copy")
    needed = stage.entry[stage.host]
    host = next(loop for loop in stage.enclosing if innermost(loop) is loop and stage.entry[loop] == needed)
    if host is stage.host:
        raise ScheduleError(
            f"`hoist` would do nothing: no loop around {host} needs the same tile on every trip",
            op=stage.node,
        )
    move(stage, host)
