"""Thin wrappers over transform ops. Each emits at the current insertion point."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import structured

from ...program.tags import attribute as attribute

ENTRY = "__transform_main"
"""The sequence that a script starts from."""
HOLDS_SCRIPT = "transform.with_named_sequence"
PROPAGATE = transform.FailurePropagationMode.Propagate
SUPPRESS = transform.FailurePropagationMode.Suppress
# The compiler prints the line of a failing op, and so this attribute with it.
_MESSAGE = "tt.error"


def op_type() -> ir.Type:
    return transform.AnyOpType.get()


def value_type() -> ir.Type:
    return transform.AnyValueType.get()


def count_type() -> ir.Type:
    return transform.ParamType.get(ir.IntegerType.get_signless(64))


def create(
    name: str,
    operands: Sequence[ir.Value] = (),
    results: Sequence[ir.Type] = (),
    regions: int = 0,
    **named: Any,
) -> Any:
    """Any op of the transform dialect, for those that have no Python class."""
    attributes = {key: attribute(value) for key, value in named.items()}
    return ir.Operation.create(
        f"transform.{name}", list(results), list(operands), attributes, regions=regions
    )


def every_position() -> dict[str, Any]:
    """The attributes that make an op take all operands, rather than a list of them."""
    return {"raw_position_list": ir.DenseI64ArrayAttr.get([]), "is_all": None}


def match(
    scope: ir.Value, *names: str, attributes: Mapping[str, Any] | None = None, **filters: Any
) -> ir.Value:
    wanted = attribute(attributes) if attributes else None
    return structured.MatchOp(op_type(), scope, ops=list(names) or None, op_attrs=wanted, **filters).result


def select(ops: ir.Value, name: str) -> ir.Value:
    return transform.select(op_type(), ops, name)


def merge(handles: Sequence[ir.Value]) -> ir.Value:
    """The ops of all the handles, each once."""
    return transform.merge_handles(list(handles), deduplicate=True)


def nth(ops: ir.Value, number: int) -> ir.Value:
    # Splitting aborts the compiler unless there are at least as many ops as results.
    enough = transform.merge_handles([ops] * (number + 2))
    return transform.SplitHandleOp([op_type()] * (number + 2), enough, overflow_result=number + 1).results[
        number
    ]


def split(handle: ir.Value, size: int, message: str | None = None) -> list[ir.Value]:
    """A handle for each op or value. It fails, with the message, unless there are that many."""
    if size == 0:
        return []
    op = transform.SplitHandleOp([handle.type] * size, handle, pass_through_empty_handle=False)
    explain(op, message)
    return list(op.results)


def parent(ops: ir.Value, name: str | None = None) -> ir.Value:
    return transform.GetParentOp(op_type(), ops, op_name=name).result


def function_of(ops: ir.Value) -> ir.Value:
    return transform.GetParentOp(op_type(), ops, isolated_from_above=True, deduplicate=True).result


def producer(ops: ir.Value, operand: int) -> ir.Value:
    return transform.get_producer_of_operand(op_type(), ops, operand)


def consumers(op: ir.Value, result: int = 0) -> ir.Value:
    return transform.get_consumers_of_result(op_type(), op, result)


def operand(op: ir.Value, number: int) -> ir.Value:
    return transform.get_operand(value_type(), op, [number])


def result(op: ir.Value, number: int) -> ir.Value:
    return transform.get_result(value_type(), op, [number])


def operands(ops: ir.Value) -> ir.Value:
    return create("get_operand", [ops], [value_type()], **every_position()).result


def results(ops: ir.Value) -> ir.Value:
    return create("get_result", [ops], [value_type()], **every_position()).result


def annotate(ops: ir.Value, name: str, value: Any = None) -> None:
    param = (
        None if value is None else transform.param_constant(transform.AnyParamType.get(), attribute(value))
    )
    transform.AnnotateOp(ops, name, param=param)


def copy_operand(ops: ir.Value, number: int) -> ir.Value:
    """Put a `linalg.copy` into a new tensor in front of an operand."""
    return create("iree.copy_tensor_operand", [ops], [op_type()], operand_index=number).result


def generalize(ops: ir.Value) -> ir.Value:
    return structured.GeneralizeOp(ops).result


def fuse(producers: ir.Value, container: ir.Value) -> ir.Value:
    """Tile the producers at each slice of them in the container, and clone them for any other use there."""
    return structured.FuseIntoContainingOp(producers, container).results[0]


def import_symbol(module: ir.Value, name: str, *, if_undefined: bool = True) -> ir.Value:
    """Copy a symbol of the script into a module."""
    named = {"symbol": ir.FlatSymbolRefAttr.get(name), **({"if_undefined": None} if if_undefined else {})}
    return create("util.import_symbol", [module], [op_type()], regions=0, **named).result


def run_pass(scope: ir.Value, name: str, options: Mapping[str, Any] | None = None) -> ir.Value:
    return transform.ApplyRegisteredPassOp(op_type(), scope, name, options=options).result


def apply_patterns(scope: ir.Value, *names: str, cse: bool = False) -> None:
    """An op that folds away just leaves its handle empty."""
    op = transform.ApplyPatternsOp(scope, apply_cse=cse)
    op.attributes["transform.silence_tracking_failures"] = ir.UnitAttr.get()
    with ir.InsertionPoint(op.patterns):
        for name in names:
            create(f"apply_patterns.{name}")


def count(handle: ir.Value) -> ir.Value:
    return transform.num_associations(count_type(), handle)


def require(
    param: ir.Value, expected: int | ir.Value, message: str | None = None, predicate: str = "eq"
) -> None:
    """Fail unless a number compares as given. The message appears in the compiler's diagnostic."""
    if isinstance(expected, int):
        expected = transform.param_constant(count_type(), attribute(expected))
    check = transform.MatchParamCmpIOp(param, expected, getattr(transform.MatchCmpIPredicate, predicate))
    explain(check, message)


def explain(check: Any, message: str | None) -> None:
    if message:
        check.attributes[_MESSAGE] = attribute(message)


@contextmanager
def each(ops: ir.Value) -> Iterator[ir.Value]:
    with ir.InsertionPoint(transform.ForeachOp([], [ops]).body) as point:
        yield point.block.arguments[0]
        transform.YieldOp()


@contextmanager
def sequence(root: ir.Value, failures: Any) -> Iterator[ir.Value]:
    """With SUPPRESS, an op that fails is skipped. With PROPAGATE, it ends the sequence."""
    op = transform.SequenceOp(failures, [], root)
    with ir.InsertionPoint(op.body):
        yield op.bodyTarget
        transform.YieldOp()


@contextmanager
def attempt(root: ir.Value) -> Iterator[None]:
    """Run ops up to the first that fails, and carry on."""
    with sequence(root, SUPPRESS), sequence(root, PROPAGATE):
        yield


def script_module() -> ir.Module:
    module = ir.Module.create()
    module.operation.attributes[HOLDS_SCRIPT] = ir.UnitAttr.get()
    return module


@contextmanager
def definition(name: str, effect: Literal["readonly", "consumed"], *, results: int) -> Iterator[ir.Value]:
    """Define a sequence that takes one handle. Write its body, and its yield, inside the `with`."""
    effects = [{f"transform.{effect}": ir.UnitAttr.get()}]
    op = transform.NamedSequenceOp(name, [op_type()], [op_type()] * results, arg_attrs=effects)
    with ir.InsertionPoint(op.body):
        yield op.bodyTarget


@contextmanager
def named_sequence(name: str, *, results: int) -> Iterator[ir.Value]:
    """A sequence that reads one handle. As a matcher, it has that handle as its result."""
    with definition(name, "readonly", results=results) as handle:
        yield handle
        transform.YieldOp([handle] * results)


def producer_if_any(ops: ir.Value, number: int) -> ir.Value:
    """Like `producer`, but empty where the operand is an argument."""
    return _yielding(ops, SUPPRESS, lambda each: producer(each, number))


def defining_op_if_any(root: ir.Value, value: ir.Value) -> ir.Value:
    """Empty where the value is an argument. `root` is any handle."""
    return _yielding(root, SUPPRESS, lambda _: transform.get_defining_op(op_type(), value))


def producers(op: ir.Value) -> ir.Value:
    """The ops that make an op's operands."""
    return merge([gather(operands(op), lambda value: defining_op_if_any(op, value))])


def if_possible(root: ir.Value, find: Callable[[ir.Value], ir.Value]) -> ir.Value:
    """The ops that `find` gives, or none if one of its ops fails."""
    return _yielding(root, SUPPRESS, lambda each: _yielding(each, PROPAGATE, find))


def gather(handle: ir.Value, find: Callable[[ir.Value], ir.Value], type_: ir.Type | None = None) -> ir.Value:
    """What `find` gives for each op or value of a handle, one after the other. By default, those are ops."""
    every = transform.ForeachOp([type_ or op_type()], [handle])
    with ir.InsertionPoint(every.body):
        transform.YieldOp([find(every.body.arguments[0])])
    return every.results[0]


def _yielding(root: ir.Value, failures: Any, find: Callable[[ir.Value], ir.Value]) -> ir.Value:
    op = transform.SequenceOp(failures, [op_type()], root)
    with ir.InsertionPoint(op.body):
        transform.YieldOp([find(op.bodyTarget)])
    return op.results[0]
