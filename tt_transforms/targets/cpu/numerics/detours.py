"""Other forms for the ops that no step took, where IREE would misread memory or stop."""

from collections.abc import Callable, Iterator, Sequence

from iree.compiler import ir

from ....frontends.building import dialect
from ....frontends.building.barriers import stored
from ....frontends.walking import every_op
from ....program import Op, Value
from ....program.names import RESHAPES
from ....scheduling.emission import Script
from ....scheduling.substitution import Substitution

_SLICE, _INSERT = "tensor.extract_slice", "tensor.insert_slice"
_VIEWS = (_SLICE, *RESHAPES, "tensor.cast")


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
    for detour in (detours := detours_for(ops)):
        script.listing.comment(f"Op #{detour.op.position} {detour.purpose}.")
        with dialect.each(script.op(detour.op)):  # it is gone if nothing needs it any more
            Substitution((detour.op,), detour).emit(script)
    if detours:
        dialect.create("apply_dce", [script.module])
    for op in ops:  # IREE widens the booleans of this product, but not those in its body
        if op.name == "linalg.vecmat" and op.results[0].type.element == "i1" and not _has_no_terms(op):
            dialect.generalize(script.op(op))


def detours_for(ops: Sequence[Op]) -> list[_Detour]:
    slices = {each for op in ops for each in (*_overwritten_slices(op), *_gathered_slices(op))}
    return [
        *(_Detour(op, _copied, "is copied before it is read") for op in ops if op in slices),
        *(_Detour(op, lambda _, operands: operands[-1], "has no terms") for op in ops if _has_no_terms(op)),
    ]


def _views(value: Value) -> list[Value]:
    """The value, and each that it is a view of."""
    found = [value]
    while (op := found[-1].producer) and op.name in _VIEWS:
        found.append(op.operands[0])
    return found


def _overwritten_slices(op: Op) -> Iterator[Op]:
    """IREE reads a slice where it lies, even while it inserts that into the same memory."""
    if op.name != _INSERT:
        return
    source, homes = _views(op.operands[0]), _views(op.operands[1])
    while (earlier := homes[-1].producer) and earlier.name == _INSERT:
        homes += _views(earlier.operands[1])
    if source[-1] in homes:
        yield from [x.producer for x in source if x.producer and x.producer.name == _SLICE][:1]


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


def _copied(op: Op, operands: Sequence[ir.Value]) -> ir.Value:
    clone = op.ir.clone().operation
    for number, operand in enumerate(operands):
        clone.operands[number] = operand
    return stored(clone.result)
