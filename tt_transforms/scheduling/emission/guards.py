"""Finding a payload's ops by position, with checks that make the script fail on any other payload."""

from collections.abc import Callable
from functools import cached_property

from iree.compiler import ir
from iree.compiler.dialects import transform

from ...frontends.building import dialect
from ...program import Op, Program, Value

_OTHER_PAYLOAD = "this script was made for another payload"


class Guards:
    """The checks go in one sequence, which runs before anything is rewritten."""

    def __init__(self, program: Program, module: ir.Value) -> None:
        self._program = program
        self._module = module
        self._checks = transform.SequenceOp(dialect.PROPAGATE, [], module)
        with ir.InsertionPoint(self._checks.body):
            self._end = ir.InsertionPoint(transform.YieldOp())
        self._checked_ops: set[Op] = set()
        self._checked_constants: set[Value] = set()

    @cached_property
    def _handles(self) -> list[ir.Value]:
        ops = self._program.ops
        with ir.InsertionPoint(self._checks):
            found = dialect.match(self._module, *sorted({op.name for op in ops}))
            dialect.require(dialect.count(found), len(ops), f"{_OTHER_PAYLOAD}, which had {len(ops)} ops")
            return list(transform.SplitHandleOp([dialect.op_type()] * len(ops), found).results)

    def handle(self, op: Op, *, constants: bool = False) -> ir.Value:
        assert op.position is not None
        handle = self._handles[op.position]
        message = f"{_OTHER_PAYLOAD}: op #{op.position} differs"
        with self._end:
            if op not in self._checked_ops:
                self._checked_ops.add(op)
                _require_same(handle, op.ir, message)
                _require_same_body(handle, op, message)
                self._require_same_wiring(handle, op, message)
            for number, value in enumerate(op.operands):
                if value not in self._checked_constants and _is_checked_constant(value, constants):
                    self._checked_constants.add(value)
                    _require_same(dialect.producer(handle, number), value.ir.owner.operation, message)
        return handle

    def _require_same_wiring(self, handle: ir.Value, op: Op, message: str) -> None:
        for number, value in enumerate(op.operands):
            if value.producer and value.producer.position is not None:
                both = dialect.merge(
                    [dialect.producer(handle, number), self._handles[value.producer.position]]
                )
                dialect.require(dialect.count(both), 1, message)
            elif value.producer and value.producer.name == "tensor.empty":
                dialect.explain(
                    transform.MatchOperationNameOp(dialect.producer(handle, number), ["tensor.empty"]),
                    message,
                )
        for number, result in enumerate(op.ir.results):
            dialect.require(dialect.count(dialect.consumers(handle, number)), len(list(result.uses)), message)


def _is_checked_constant(value: Value, tensors_too: bool) -> bool:
    return (tensors_too or not value.type.is_tensor) and value.small_constant is not None


def _require_same(handle: ir.Value, op: ir.Operation, message: str) -> None:
    """The same name, attributes and types."""
    attributes = {name: op.attributes[name] for name in op.attributes if "memoized" not in name}
    types = {"filter_operand_types": ir.ArrayAttr.get([ir.TypeAttr.get(value.type) for value in op.operands])}
    if len(op.results) == 1:
        types["filter_result_type"] = ir.TypeAttr.get(op.result.type)
    dialect.require(dialect.count(dialect.match(handle, op.name, attributes=attributes, **types)), 1, message)


def _require_same_body(handle: ir.Value, op: Op, message: str) -> None:
    """The same scalar ops and constants, found by walking back from what the body yields."""
    if op.name not in ("linalg.generic", "linalg.map", "linalg.reduce", "tensor.pad"):
        return
    *body, terminator = op.ir.regions[0].blocks[0].operations
    if any(each.regions for each in body):
        return
    dialect.require(dialect.count(dialect.match(handle)), len(body) + 2, message)
    scalars = {
        result: each.operation for each in body if each.name != "linalg.index" for result in each.results
    }

    def definition(value: ir.Value) -> ir.Operation | None:
        is_constant = value not in scalars and op.program.value(value).constant is not None
        return value.owner.operation if is_constant else scalars.get(value)

    for number, value in enumerate(terminator.operands):
        if definition(value):
            subject = dialect.producer(dialect.match(handle, terminator.name), number)
            _require_same_expression(subject, value, definition, message)


def _require_same_expression(
    subject: ir.Value, root: ir.Value, definition: Callable[[ir.Value], ir.Operation | None], message: str
) -> None:
    types = [dialect.value_type()] * 2
    check = dialect.create("iree.match.cast_compatible_dag_from_root", [subject], types, regions=1)
    dialect.explain(check, message)
    block = check.regions[0].blocks.append()
    copies: dict[ir.Value, ir.Value] = {}
    pending = [root]
    with ir.InsertionPoint(block):
        while pending:
            value, op = pending[-1], definition(pending[-1])
            if value in copies:
                pending.pop()
            elif op is None:
                copies[value] = block.add_argument(value.type, ir.Location.unknown())
            elif missing := [operand for operand in op.operands if operand not in copies]:
                pending += missing
            else:
                attributes = {name: op.attributes[name] for name in op.attributes}
                operands = [copies[operand] for operand in op.operands]
                made = ir.Operation.create(op.name, [each.type for each in op.results], operands, attributes)
                copies.update(zip(op.results, made.results))
        transform.YieldOp()
