"""Dispatches and the bytes that they move."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from iree.compiler import ir

from .. import toolchain
from ..program import Op, Program, Value
from ..program.contexts import new_context
from ..program.names import ALL_RESHAPES, SLICE
from ..program.types import DTYPES
from ..program.work import inputs_of
from ..targets.cpu.flags import for_this_machine, with_defaults
from ..targets.job import Job

_DISPATCHES = ("flow.dispatch", "flow.dispatch.workgroups")
# Work on constants then stays in initializers, where it is not counted either, and nothing is compiled.
_FLAGS = ("--iree-opt-const-eval=false", "--compile-to=dispatch-creation", "--emit-mlir-bytecode")


class Traffic(NamedTuple):
    dispatches: int
    bytes: int


def dispatched(job: Job) -> Traffic:
    """The dispatches that IREE forms for a job's functions, and the size of their operands and results."""
    bytecode = toolchain.iree_compile(
        job.program.source,
        [*with_defaults(for_this_machine(job.flags)), *_FLAGS],
        script=job.script,
        name=job.program.name,
        script_name=job.script_name,
        limits=job.limits,
    )
    formed = Program(ir.Module.parse(bytecode, new_context()))
    found = [op for function in formed.functions for op in function.walk() if op.name in _DISPATCHES]
    return Traffic(len(found), sum(_size({*op.operands, *op.results}) for op in found))


def boundary_bytes(ops: Collection[Op]) -> int:
    """What some ops move if they keep to themselves all that passes between them."""
    inside = set(ops)
    written = {value for op in ops for value in op.results if not inside.issuperset(value.users)}
    return _size({*inputs_of(inside), *written})


def unfused_bytes(ops: Collection[Op]) -> int:
    """What the same ops move one by one. A reshape moves nothing, and nor does a slice that they read."""
    slices = {op for op in ops if op.name == SLICE and all(user in ops for user in op.results[0].users)}
    return sum(_moved(op, slices) for op in ops if op.name not in ALL_RESHAPES and op not in slices)


def _moved(op: Op, slices: set[Op]) -> int:
    """Slices that overlap, as a stencil's do, are no more than their source."""
    parts: dict[Value, list[Value]] = defaultdict(list)
    for value in inputs_of([op]):
        source = value
        while source.producer and source.producer in slices:
            source = source.producer.operands[0]
        parts[source].append(value)
    read = sum(min(_size([source]), _size(values)) for source, values in parts.items())
    return read + _size(value for value in op.results if value.users)


def _size(values: Iterable[Value]) -> int:
    types = (value.type for value in values if value.type.is_tensor)
    return sum(each.nbytes if each.element in DTYPES else each.size for each in types)
