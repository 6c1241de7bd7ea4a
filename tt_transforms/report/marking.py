"""Following ops through a script. Each carries its position in its location, which rewrites copy."""

from pathlib import Path

from iree.compiler import ir

from ..driver import Prepared, scheduled_program
from ..driver.schedules import ENTRY
from ..frontends.sources import read_module, scratch_folder, write_module
from ..frontends.walking import children, every_op
from ..program import Op, Program
from ..program.contexts import new_context
from ..program.names import LOOPS

_POSITION = "tt.position="
_OWN = "tt.payload"
_PROLOGUE = "normalise"
_REPLACES = "tt.replaces"
"""On a function that the script carries: the position of the op whose place it takes."""


def apply_marked(prepared: Prepared) -> tuple[Program, Program]:
    """The program that the script's steps start from, and what they make of it, with marks."""
    program = prepared.job.program
    script = _for_marked(prepared.job.script or "")
    start = program if script else _imported(program)
    copy = Program(start.module.operation.clone(), name=program.name)
    for op in copy.root.walk():
        if op.position is not None or op.name in LOOPS:
            _mark(op.ir, _OWN if op.position is None else f"{_POSITION}{op.position}")
    with scratch_folder() as folder:
        copy.source = write_module(copy.module, folder / "marked.mlirbc")
        return start, scheduled_program(prepared.with_job(program=copy, script=script or prepared.job.script))


def origin(op: Op) -> int | None:
    """The position of the op that a scheduled op was made from."""
    return next((int(tag.removeprefix(_POSITION)) for tag in op.tags if tag.startswith(_POSITION)), None)


def is_payloads_own(op: Op) -> bool:
    """Whether a loop was there before the script ran."""
    return _OWN in op.tags


def _imported(program: Program) -> Program:
    """The program before normalisation, which is what a script with no prologue sees."""
    source = program.source
    module = read_module(source) if isinstance(source, Path) else ir.Module.parse(source, new_context())
    return Program(module, source, program.name)


def _for_marked(script: str) -> str | None:
    """The script for a program that is normalised and marked already; None if it has no prologue."""
    module = ir.Module.parse(script, new_context())
    symbols = {
        op.attributes["sym_name"].value: op
        for op in children(module.operation)
        if "sym_name" in op.attributes
    }
    first = children(symbols[ENTRY])[0] if ENTRY in symbols else None
    if first is None or first.name != "transform.include" or first.attributes["target"].value != _PROLOGUE:
        return None
    first.results[0].replace_all_uses_with(first.operands[0])
    first.erase()
    for function in (op for op in symbols.values() if _REPLACES in op.attributes):
        for op in every_op(function):
            _mark(op, f"{_POSITION}{function.attributes[_REPLACES].value}")
    return module.operation.get_asm(enable_debug_info=True)


def _mark(op: ir.Operation, mark: str) -> None:
    op.location = ir.Location.name(mark, op.location, context=op.context)
