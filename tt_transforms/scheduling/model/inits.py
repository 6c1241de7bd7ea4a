"""What a stage starts from: the fills and bias inits that come along with it."""

from ...program import Kind
from .graph import Node, Tensor
from .legality import why_not_fusable
from .nest import Stage


def companion(stage: Stage, operand: int) -> Node | None:
    """The op that makes an init, if it should be computed wherever the stage is."""
    init, group = stage.node.operands[operand], stage.group
    node = init.source
    if node is None or node.space is None or node.kind not in (Kind.FILL, Kind.ELEMENTWISE):
        return None
    is_plain = (
        len(node.results) == 1 and not node.space.reads(node.space.inputs) and not why_not_fusable(node)
    )
    is_free = not (node.consumed or node.root_stage or any(group in n.stages for n in (node, *node.sources)))
    is_input = any(group in user.stages and is_input_of(user, init) for user in init.users)
    return node if is_plain and is_free and not is_input and stage.space.reads(operand) else None


def is_input_of(user: Node, tensor: Tensor) -> bool:
    return tensor in (user.operands[: user.space.inputs] if user.space else user.operands)


def owns_destination(stage: Stage, operand: int) -> bool:
    """Whether the tensor that a stage's result is written into is empty, and no other stage's.

    Stock fusion lets a producer write into the loop's own output if the two start from the same tensor.
    """
    mine = _destination(stage, operand)
    others = (
        _destination(other, number)
        for other in stage.group.stages.values()
        if other.node.space
        for number in other.space.inits
        if (other, number) != (stage, operand)
    )
    return mine.is_empty and all(other is not mine for other in others)


def _destination(stage: Stage, operand: int) -> Tensor:
    node = companion(stage, operand)
    return node.operands[-1] if node else stage.node.operands[operand]
