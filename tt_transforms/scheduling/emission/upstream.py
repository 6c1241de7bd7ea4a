"""What a script does differently for upstream MLIR, which lacks IREE's ops and may be of another age."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from iree.compiler import ir
from iree.compiler.dialects.transform import structured

from ...errors import ScheduleError
from ...frontends.building import dialect
from ...frontends.walking import every_op
from ..model.draft import Taken

if TYPE_CHECKING:
    from .script import Script

_ONLY_IREE = ("transform.iree.", "transform.util.")
_RESPELLED = tuple(
    f"transform.{name}"
    for name in (
        *("match.structured.body", "match.structured.dim", "match.structured.init", "match.structured.input"),
        *("get_parent_op", "loop.unroll", "scf.take_assumed_branch", "split_handle", "structured.pad"),
    )
)
"""The ops whose own syntax has changed between releases of MLIR. The generic syntax has not."""
_GENERIC = "tt.generic."


@contextmanager
def refusing_iree(script: "Script", *steps: Taken) -> Iterator[None]:
    """In a script for upstream MLIR, blame some steps if the block writes an op that only IREE has."""
    block = ir.InsertionPoint.current.block
    start = len(block.operations) if script.upstream else 0
    yield
    written = list(block.operations)[start:] if script.upstream else []
    for op in (op for each in written for op in every_op(each.operation) if op.name.startswith(_ONLY_IREE)):
        raise ScheduleError(
            f"`{steps[0].name if steps else 'this schedule'}` needs {op.name}, which upstream MLIR lacks",
            at=steps[0].at if steps else None,
            choices=["a script that is not plain"],
        )


def copy_operand(script: "Script", op: ir.Value, number: int, operands: int) -> list[ir.Value]:
    """Put a copy in front of one of an op's operands. Gives the op's new handle, and the copy's."""
    if not script.upstream:
        return [op, dialect.copy_operand(op, number)]

    def write(op: ir.Value) -> list[ir.Value]:
        # A pad by nothing, which may not fold away, is a copy.
        flags = [int(each == number) for each in range(operands)]
        op, pad, _ = structured.PadOp(op, nofold_flags=flags, copy_back_op="none").results
        copy = structured.structured_rewrite_in_destination_passing_style(dialect.op_type(), pad)
        dialect.apply_patterns(dialect.function_of(op))  # folds away a slice of all of its result
        return [op, copy]

    purpose = f"Puts a copy in front of an op's operand {number}."
    return script.aside("copy_operand", purpose, write, op, consumes=1, variant=(number, operands))


def print_for_any_age(module: ir.Module, **options: bool) -> str:
    """An op that is not registered prints in the generic syntax, so such twins replace the respelled ops."""
    context = module.context
    allowed, context.allow_unregistered_dialects = context.allow_unregistered_dialects, True
    for op in (op for op in every_op(module.operation) if op.name in _RESPELLED):
        attributes = {name: op.attributes[name] for name in op.attributes}
        types, point = [each.type for each in op.results], ir.InsertionPoint(op)
        twin = ir.Operation.create(
            _GENERIC + op.name, types, op.operands, attributes, loc=op.location, ip=point
        )
        for old, new in zip(op.results, twin.results):
            old.replace_all_uses_with(new)
        op.erase()
    context.allow_unregistered_dialects = allowed
    text = module.operation.get_asm(assume_verified=True, **options)
    return text.replace(f'"{_GENERIC}transform.', '"transform.')
