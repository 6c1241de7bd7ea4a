"""A file that holds a payload and its schedule: putting the two together, and taking them apart.

The payload is the file's own module, so iree-compile takes the file as its input and again as its script. All
that belongs to the script is private, and is gone from the input by the time that the script runs.
"""

from iree.compiler import ir
from iree.compiler.dialects import builtin, transform, util

from ..errors import PayloadError
from ..program.names import FUNCTIONS
from ..program.tags import plain, read_line
from .building import dialect as ops
from .building.dialect import ENTRY, HOLDS_SCRIPT
from .walking import children, dialect

_PAYLOAD_VERSION = "tt.payload"
_KNOWN_VERSION = 1
_SCRIPT, _COPY, _REMINDER = "tt.script", "tt.scheduled", "tt.reminder"
_ADVICE = "this file carries a schedule: name it in --iree-preprocessing-transform-spec-filename as well"
_PRIVATE = "private"


def attach_to(payload: ir.Module, script: ir.Module) -> None:
    """Put a script into its payload's module."""
    top, contents = payload.operation, children(payload.operation)
    top.attributes[_PAYLOAD_VERSION] = ops.attribute(_KNOWN_VERSION)
    functions = [_name(op) for op in contents if op.name in FUNCTIONS]
    with ir.InsertionPoint.at_block_begin(payload.body):
        _write_room_for_copy(contents)
    with ir.InsertionPoint(payload.body) as last:
        _write_reminder()
        carried = script.operation.clone(last)
    _name_privately(carried, _SCRIPT)
    top.attributes[HOLDS_SCRIPT] = ir.UnitAttr.get()
    with ir.InsertionPoint(carried), ops.definition(ENTRY, "readonly", results=0) as root:
        ir.InsertionPoint.current.block.owner.attributes["sym_visibility"] = ops.attribute(_PRIVATE)
        entry = next(op for op in children(carried.operation) if _name(op) == ENTRY)
        _start(root, functions, entry.attributes["function_type"].value.results)


def _name_privately(module: ir.OpView, name: str) -> None:
    module.attributes["sym_name"] = ops.attribute(name)
    module.attributes["sym_visibility"] = ops.attribute(_PRIVATE)


def _write_room_for_copy(contents: list[ir.Operation]) -> None:
    """A script can copy only functions into a module. So the rest is there already, without its weights."""
    room = builtin.ModuleOp()
    _name_privately(room, _COPY)
    room.attributes[_PAYLOAD_VERSION] = ops.attribute(_KNOWN_VERSION)
    for op in (op for op in contents if op.name not in FUNCTIONS):
        copy = op.clone(ir.InsertionPoint(room.body))
        if "initial_value" in copy.attributes:
            del copy.attributes["initial_value"]


def _write_reminder() -> None:
    """Given no script, IREE would leave the program unscheduled. It stops at this, and prints the advice."""
    reminder = util.FuncOp(_REMINDER, ir.TypeAttr.get(ir.FunctionType.get([], [])))
    with ir.InsertionPoint(reminder.regions[0].blocks.append()):
        util.ReturnOp([])
    pipeline = ir.Attribute.parse(f"#util.preprocessing_pipeline<{ops.attribute(_ADVICE)}>")
    reminder.attributes["preprocessing_pipeline"] = pipeline
    reminder.attributes["iree.abi.stub"] = ir.UnitAttr.get()  # so that it gets no wrapper


def _start(root: ir.Value, functions: list[str], results: list[ir.Type]) -> None:
    """Under iree-opt, the module still holds the script, which may not rewrite it. So it schedules a copy."""
    room = ops.match(root, "builtin.module", attributes={"sym_name": _COPY})
    with ops.each(room) as module:
        for name in reversed(functions):
            ops.import_symbol(module, name)

    def unless_copied(module: ir.Value) -> ir.Value:
        transform.MatchOperationEmptyOp(room)
        return module

    itself = ops.if_possible(root, unless_copied)
    with ops.each(itself) as module:
        ops.annotate(ops.match(module, attributes={"sym_name": _REMINDER}), "sym_visibility", _PRIVATE)
    payload = ops.merge([room, ops.run_pass(itself, "symbol-dce")])
    transform.IncludeOp(results, ir.SymbolRefAttr.get([_SCRIPT, ENTRY]), ops.PROPAGATE, [payload])
    transform.YieldOp()


def detach(module: ir.Module) -> tuple[ir.Operation, str | None]:
    """The payload alone, and the text of its script, whose locations are still the user's lines."""
    top = module.operation
    own = {_name(op): op for op in children(top)}
    if _SCRIPT in own:
        for name in own.keys() & {ENTRY, _COPY, _REMINDER}:
            own[name].erase()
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


def _name(op: ir.Operation) -> str:
    return op.attributes["sym_name"].value if "sym_name" in op.attributes else ""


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
