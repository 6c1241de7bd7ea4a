"""An op apart from the values that it reads, and the checks that another op is the same.

A model repeats a few forms many times, so each form's checks are written once and run on all of its ops.
"""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from iree.compiler import ir
from iree.compiler.dialects import transform, util

from ...frontends.building import dialect
from ...program import Op, Value

if TYPE_CHECKING:
    from .script import Script

OTHER_PAYLOAD = "this script was made for another payload"
_ANCHOR = "util.hoistable_conversion"
_STAND_IN = "ub.poison"


class Form:
    def __init__(self, op: Op) -> None:
        self.op = op
        self._inner = _inner_ops(op.ir)
        self._captures: dict[ir.Value, tuple[int, int]] = {}
        """Each value that the body reads from outside, with the op and the operand that first read it."""
        self._empties = {
            number: value.producer
            for number, value in enumerate(op.operands)
            if value.producer and value.producer.name == "tensor.empty"
        }
        body = self._body_key()
        self._variables = [value for value in self.captured if not is_scalar_constant(value)]
        self.key: Hashable = (
            op.name,
            tuple(_attributes(op.ir).items()),
            tuple(value.ir.type for value in (*op.operands, *op.results)),
            tuple(self._empties),
            body,
            tuple(
                (value.ir.type, _place(value, op)) if value in self._variables else literal(value)
                for value in self.captured
            ),
        )

    @cached_property
    def captured(self) -> list[Value]:
        return list(map(self.op.program.value, self._captures))

    @cached_property
    def reads(self) -> list[Value]:
        """Its operands, the sizes of those that are empty, and what its body reads besides constants."""
        sizes = (size for empty in self._empties.values() for size in empty.operands)
        return [*self.op.operands, *sizes, *self._variables]

    def require(self, script: "Script", subject: ir.Value) -> ir.Value:
        """Emit the checks on one op. The result is a handle of what stands for `reads` there."""
        op, was = self.op, f"{OTHER_PAYLOAD}: op #{self.op.position} was"
        dialect.explain(transform.MatchOperationNameOp(subject, [op.name]), f"{was} a {op.name}")
        reads = [dialect.operands(subject)]
        dialect.split(reads[0], len(op.operands), f"{was} a {op.name} of {len(op.operands)} operands")
        types = {"filter_operand_types": ir.ArrayAttr.get([ir.TypeAttr.get(v.ir.type) for v in op.operands])}
        if len(op.results) == 1:
            types["filter_result_type"] = ir.TypeAttr.get(op.results[0].ir.type)
        shapes = " -> ".join(", ".join(str(v.type) for v in each) for each in (op.operands, op.results))
        dialect.split(dialect.match(subject, op.name, **types), 1, f"{was} of other sizes or types: {shapes}")
        dialect.split(
            dialect.match(subject, op.name, attributes=_attributes(op.ir)),
            1,
            f"{was} a {op.name} with other index maps or attributes",
        )
        for number in self._empties:
            message = f"{was} given an empty tensor as operand {number}"
            empty = dialect.producer(subject, number)
            dialect.explain(empty.owner, message)
            dialect.explain(transform.MatchOperationNameOp(empty, ["tensor.empty"]), message)
            reads.append(dialect.operands(empty))
        message = f"{was} a {op.name} with another body: its scalar ops, their operands or a constant differ"
        readers = (
            dialect.split(dialect.match(subject), len(self._inner) + 1, message) if self._captures else []
        )
        places = {value: (readers[n], operand) for value, (n, operand) in self._captures.items()}
        found = {value: _operand(*places[value.ir], message) for value in self.captured}
        if not script.upstream and op.results and not self._names_a_symbol():
            for value, handle in found.items():
                check = dialect.create(
                    "iree.match.cast_compatible_type", [handle], target_type=ir.TypeAttr.get(value.ir.type)
                )
                dialect.explain(check, message)
                if value not in self._variables:
                    source = dialect.defining_op_if_any(subject, handle)
                    dialect.split(dialect.select(source, "arith.constant"), 1, message)
            with ExitStack() as stack:
                starts = {value: self._block_start(subject, value, found[value]) for value in self._variables}
                for value, start in starts.items():
                    stack.enter_context(self._standing_in(script, subject, value, found[value], start))
                # Where a stand-in has taken a value's place, this finds the stand-in.
                now = [_operand(*places[v.ir], message) if v in self._variables else found[v] for v in found]
                self._require_body(script, subject, now, message)
        return transform.merge_handles([*reads, *(found[value] for value in self._variables)])

    def _require_body(
        self, script: "Script", subject: ir.Value, captured: Sequence[ir.Value], message: str
    ) -> None:
        """IREE's matcher compares two bodies exactly, if it has met the ops whose results they capture.

        So it starts from an anchor, which takes those results along with the op's own.
        """
        if captured:
            types = [*(value.ir.type for value in self.captured), self.op.results[0].ir.type]
            name = script.symbol_name("anchor")
            with script.function(name, types, []) as arguments:
                _anchor(arguments)
                util.ReturnOp([])
            script.call(name, [*captured, dialect.result(subject, 0)], [], after=subject)
            subject = dialect.select(dialect.consumers(subject), _ANCHOR)
        check = dialect.create(
            "iree.match.cast_compatible_dag_from_root", [subject], [dialect.value_type()] * 2, regions=1
        )
        dialect.explain(check, message)
        block = check.regions[0].blocks.append(*(value.ir.type for value in self.op.operands))
        with ir.InsertionPoint(block) as point:
            copies = {
                value.ir: (
                    ir.Operation.create(_STAND_IN, [value.ir.type])
                    if value in self._variables
                    else value.ir.owner.clone(point)
                ).results[0]
                for value in self.captured
            }
            copy = self.op.ir.clone(point)
            for number, argument in enumerate(block.arguments):
                copy.operands[number] = argument
            for inner in _inner_ops(copy.operation):
                for number, value in enumerate(inner.operands):
                    if value in copies:
                        inner.operands[number] = copies[value]
            if captured:
                _anchor([*copies.values(), copy.results[0]])
            transform.YieldOp()

    def _block_start(self, subject: ir.Value, value: Value, found: ir.Value) -> ir.Value | None:
        """For an argument, the first op of its block. There is none if IREE's ABI has made it a result."""
        if (place := _place(value, self.op)) is None:
            return None

        def find(subject: ir.Value) -> ir.Value:
            transform.MatchOperationEmptyOp(dialect.defining_op_if_any(subject, found))
            owner = transform.GetParentOp(dialect.op_type(), subject, nth_parent=place[0]).result
            dialect.create("apply_dce", [owner])  # the anchors and stand-ins of other ops would be counted
            return dialect.nth(dialect.match(owner), place[1])

        return dialect.if_possible(subject, find)

    @contextmanager
    def _standing_in(
        self, script: "Script", subject: ir.Value, value: Value, found: ir.Value, start: ir.Value | None
    ) -> Iterator[None]:
        """A captured value may come from any op or from none, so a known op takes its place for a moment."""
        type_, hide, restore = value.ir.type, script.symbol_name("hide"), script.symbol_name("restore")
        with script.function(hide, [], [type_]):
            util.ReturnOp([ir.Operation.create(_STAND_IN, [type_]).result])
        with script.function(restore, [type_], [type_]) as arguments:
            util.ReturnOp(arguments)
        reader, number = self._captures[value.ir]
        with dialect.each(dialect.defining_op_if_any(subject, found)) as op:
            script.call(hide, [], [found], after=op)
        if start is not None:
            with dialect.each(start) as op:
                script.call(hide, [], [found], before=op)
        yield
        stand_in = dialect.producer(dialect.nth(dialect.match(subject), reader), number)
        script.call(restore, [found], [dialect.result(stand_in, 0)], after=stand_in)

    def _body_key(self) -> Hashable:
        """Values go by number: those of the body from 0 up, and captured ones from -1 down."""
        numbers: dict[ir.Value, int] = {}
        for op in (self.op.ir, *self._inner):
            for block in (block for region in op.regions for block in region):
                numbers.update({each: len(numbers) + n for n, each in enumerate(block.arguments)})
        key = []
        for place, op in enumerate(self._inner):
            operands, results = list(op.operands), list(op.results)
            for number, value in enumerate(operands):
                if value not in numbers:
                    self._captures[value] = (place, number)
                    numbers[value] = -len(self._captures)
            numbers.update({each: len(numbers) + n for n, each in enumerate(results)})
            attributes, types = tuple(_attributes(op).items()), tuple(each.type for each in results)
            sizes = tuple(len(block.operations) for region in op.regions for block in region)
            key.append((op.name, attributes, tuple(map(numbers.get, operands)), types, sizes))
        return tuple(key)

    def _names_a_symbol(self) -> bool:
        """Such a body cannot stand in a script, and no step builds it again."""
        attributes = (each for op in self._inner for each in _attributes(op).values())
        return any(isinstance(each, ir.SymbolRefAttr | ir.FlatSymbolRefAttr) for each in attributes)


def is_scalar_constant(value: Value) -> bool:
    return bool(value.producer and value.producer.name == "arith.constant" and not value.type.is_tensor)


def literal(constant: Value) -> ir.Attribute:
    return constant.ir.owner.attributes["value"]


def _anchor(values: Sequence[ir.Value]) -> None:
    """An op that takes any values and does nothing. It is no cast, which IREE refuses in an attached file."""
    anchor = ir.Operation.create(_ANCHOR, [], list(values), regions=1)
    with ir.InsertionPoint(anchor.regions[0].blocks.append(*(value.type for value in values))):
        util.ReturnOp([])


def _attributes(op: ir.Operation) -> dict[str, ir.Attribute]:
    return {name: op.attributes[name] for name in op.attributes if "memoized" not in name}


def _inner_ops(op: ir.Operation) -> list[ir.Operation]:
    """The ops inside one, each after its own, which is the order that a match finds them in."""
    children = (view.operation for region in op.regions for block in region for view in block.operations)
    return [each for child in children for each in (*_inner_ops(child), child)]


def _operand(op: ir.Value, number: int, message: str) -> ir.Value:
    value = dialect.operand(op, number)
    dialect.explain(value.owner, message)
    return value


def _place(value: Value, reader: Op) -> tuple[int, int] | None:
    """For a block's argument: which parent of the reader has the block, and which op in there begins it."""
    if value.producer:
        return None
    block, depth, parent = value.ir.owner, 1, reader.ir.parent
    while parent != block.owner.operation:
        depth, parent = depth + 1, parent.parent
    first = block.operations[0].operation
    is_second = len(parent.regions) > 1 or len(parent.regions[0].blocks) > 1
    return depth, _inner_ops(parent).index(first) if is_second else len(_inner_ops(first))
