"""Other forms for the ops that no step took, where IREE would misread memory or stop."""

from collections.abc import Callable, Iterator, Sequence

from iree.compiler import ir
from iree.compiler.dialects import util

from ....frontends.building import dialect
from ....frontends.building.barriers import copied, stored
from ....frontends.control_flow import VIEWS
from ....frontends.walking import every_op
from ....program import Op, Value
from ....scheduling.emission import Script
from ....scheduling.substitution import Substitution

_SLICE, _INSERT = "tensor.extract_slice", "tensor.insert_slice"
_WITHOUT_MEMORY = ("tensor.empty", "linalg.fill", "arith.constant")


class _Detour:
    has_constant_work = False

    def __init__(self, op: Op, write: Callable[[Op, Sequence[ir.Value]], ir.Value], purpose: str) -> None:
        self.op, self._write, self.purpose = op, write, purpose
        self.inputs, self.output = tuple(dict.fromkeys(op.operands)), op.results[0]

    def symbols(self) -> dict[str, Callable[[], None]]:
        return {}

    def write_body(self, arguments: Sequence[ir.Value]) -> ir.Value:
        given = dict(zip(self.inputs, arguments))
        return self._write(self.op, [given[operand] for operand in self.op.operands])


def take_detours(script: Script, ops: Sequence[Op]) -> None:
    for op in ops:
        for number in _overwritten_inputs(op):
            script.listing.comment(f"Op #{op.position} reads a copy of what it overwrites.")
            _copy_input(script, op, number)
    for detour in (detours := _detours(ops)):
        script.listing.comment(f"Op #{detour.op.position} {detour.purpose}.")
        with dialect.each(script.op(detour.op)):  # it is gone if nothing needs it any more
            Substitution((detour.op,), detour).emit(script)
    if detours:
        dialect.create("apply_dce", [script.module])
    for op in filter(_is_boolean_product, ops):
        dialect.generalize(script.op(op))


def needs_detours(ops: Sequence[Op]) -> bool:
    return bool(_detours(ops)) or any(_overwritten_inputs(op) or _is_boolean_product(op) for op in ops)


def _detours(ops: Sequence[Op]) -> list[_Detour]:
    slices = {each for op in ops for each in _gathered_slices(op)}
    return [
        *(_Detour(op, _stored_apart, "is copied before it is read") for op in ops if op in slices),
        *(_Detour(op, lambda _, operands: operands[-1], "has no terms") for op in ops if _has_no_terms(op)),
    ]


def _views(value: Value) -> list[Value]:
    """The value, and each that it is a view of."""
    found = [value]
    while (op := found[-1].producer) and op.name in VIEWS:
        found.append(op.operands[0])
    return found


def _destination(op: Op) -> int | None:
    """The number of the operand that the op updates out of step with its reads."""
    if op.name == _INSERT:
        return 1
    accumulates = op.structured and op.structured.reductions and len(op.results) == 1
    return len(op.operands) - 1 if accumulates or op.name == "iree_linalg_ext.scatter" else None


def _overwritten_inputs(op: Op) -> list[int]:
    """IREE reads a view where it lies, even while it writes the op's result into the same memory."""
    if (destination := _destination(op)) is None:
        return []
    homes = _views(op.operands[destination])
    while (earlier := homes[-1].producer) and not earlier.structured and (number := _destination(earlier)):
        homes += _views(earlier.operands[number])
    homes = [x for x in homes if not (x.producer and x.producer.name in _WITHOUT_MEMORY)]
    return [number for number in range(destination) if _views(op.operands[number])[-1] in homes]


def _copy_input(script: Script, op: Op, number: int) -> None:
    """The copy op only gives that one use a value of its own. IREE would fold it away."""
    name, type_ = script.symbol_name("tt.copy"), op.operands[number].ir.type
    with script.function(name, [type_], [type_]) as (x,):
        util.ReturnOp([copied(x)])
    with dialect.each(dialect.copy_operand(script.op(op), number)) as copy:
        script.call(name, [dialect.operand(copy, 0)], [dialect.result(copy, 0)], before=copy)


def _is_boolean_product(op: Op) -> bool:
    """IREE widens the booleans of this one, but not those in its body."""
    return op.name == "linalg.vecmat" and op.results[0].type.element == "i1" and not _has_no_terms(op)


def _gathered_slices(op: Op) -> Iterator[Op]:
    """IREE cannot compile a body that takes single elements from a strided slice."""
    for inner in every_op(op.ir) if op.structured else ():
        if inner.name == "tensor.extract":
            for producer in (x.producer for x in _views(op.program.value(inner.operands[0]))):
                if producer and producer.name == _SLICE and set(producer.attributes["static_strides"]) != {1}:
                    yield producer


def _has_no_terms(op: Op) -> bool:
    """IREE divides by the size of a matmul's reduction."""
    loops = op.structured
    return bool(loops and len(op.results) == 1 and any(loops.extents[d] == 0 for d in loops.reductions))


def _stored_apart(op: Op, operands: Sequence[ir.Value]) -> ir.Value:
    clone = op.ir.clone().operation
    for number, operand in enumerate(operands):
        clone.operands[number] = operand
    return stored(clone.result)
