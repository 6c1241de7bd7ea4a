"""Taking a payload and the schedule attached to it apart."""

from iree.compiler import ir

from ..errors import PayloadError
from ..program.tags import plain, read_line
from .building.dialect import HOLDS_SCRIPT
from .walking import children, dialect

_PAYLOAD_VERSION = "tt.payload"
_KNOWN_VERSION = 1


def detach(module: ir.Module) -> tuple[ir.Operation, str | None]:
    """The payload alone, and the text of its script, whose locations are still the user's lines."""
    top = module.operation
    # Users nest the script in a module of its own, or put its sequences beside the functions.
    parts = [op for op in children(top) if dialect(op) == "transform" or _is_script(op)]
    script = _gather(parts, top) if parts else None
    if HOLDS_SCRIPT in top.attributes:
        del top.attributes[HOLDS_SCRIPT]
    while len(inner := children(top)) == 1 and inner[0].name == "builtin.module":
        top = inner[0]
    if _PAYLOAD_VERSION in top.attributes and plain(top.attributes[_PAYLOAD_VERSION]) != _KNOWN_VERSION:
        raise PayloadError(
            f"this file was attached in format {plain(top.attributes[_PAYLOAD_VERSION])}, and this version "
            f"of tt-transforms reads format {_KNOWN_VERSION}: attach the schedule again",
            at=read_line(top.location),
        )
    return top, script


def _is_script(op: ir.Operation) -> bool:
    return (
        op.name == "builtin.module"
        and HOLDS_SCRIPT in op.attributes
        and any(dialect(child) == "transform" for child in children(op))
    )


def _gather(parts: list[ir.Operation], top: ir.Operation) -> str:
    script = ir.Module.create(top.location)
    script.operation.attributes[HOLDS_SCRIPT] = ir.UnitAttr.get(top.context)
    for part in parts:
        for op in children(part) if _is_script(part) else [part]:
            op.clone(ir.InsertionPoint(script.body))
        part.erase()
    return script.operation.get_asm(enable_debug_info=True)
