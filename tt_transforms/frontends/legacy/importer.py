"""What the importers share: each op becomes a call of a function on traced NumPy arrays."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

from iree.compiler import ir

from ...errors import PayloadError
from ...program import Type
from ...program.tags import plain
from ...program.types import DTYPES
from ..building.function import Function
from ..screening import unsupported
from ..tracing.array import Traced, lift
from ..tracing.recording import recording
from ..walking import children

Handler = Callable[..., Any]
"""Takes an op's operands by position and its attributes by name. It may also ask for `result_type`."""


@dataclass(frozen=True)
class Dialect:
    prefix: str
    handlers: Mapping[str, Handler]
    common: Collection[str]
    """Attributes that a handler need not take: they are `finish`'s, or do not bear on floating point."""
    constant_op: str
    constant: Callable[[ir.Operation, Type], Any]
    """The values of a constant op, or None to make it an argument."""
    finish: Callable[[Any, Mapping[str, Any]], Any] = lambda result, attributes: result
    """What any op does to its result, given its attributes."""


def translate(payload: ir.Operation, dialect: Dialect) -> ir.Module:
    """The same functions in linalg."""
    with payload.context, payload.location:
        module = ir.Module.create()
        if "sym_name" in payload.attributes:
            module.operation.attributes["sym_name"] = payload.attributes["sym_name"]
        for function in children(payload):
            if function.name != "func.func" or len(function.regions[0].blocks) != 1:
                raise unsupported(function, "cannot be imported here: only functions of one block can")
            with function.location:
                _translate_function(
                    function, Function(module, function.attributes["sym_name"].value), dialect
                )
    return module


def _translate_function(old: ir.Operation, new: Function, dialect: Dialect) -> None:
    *ops, end = children(old)
    with new.body, recording() as state:
        values: dict[ir.Value, Any] = {}
        for argument in old.regions[0].blocks[0].arguments:
            type_ = _static_type(argument, old)
            values[argument] = Traced(new.add_argument(type_.shape, type_.dtype))
        for op in ops:
            state.place = op.location
            with op.location:
                result = _checked(op, [values[each] for each in op.operands], new, dialect)
            values[op.result] = result
        new.finish([lift(values[each]) for each in end.operands])


def _checked(op: ir.Operation, operands: list[Any], function: Function, dialect: Dialect) -> Any:
    name = op.name.removeprefix(dialect.prefix)
    if name not in (*dialect.handlers, dialect.constant_op) or len(op.results) != 1:
        raise unsupported(op, "cannot be imported", tuple(sorted(dialect.handlers)))
    if isinstance(op.result.type, ir.NoneType):
        return None
    type_ = _static_type(op.result, op)
    try:
        if name == dialect.constant_op:
            result = dialect.constant(op, type_)
            result = Traced(function.add_argument(type_.shape, type_.dtype)) if result is None else result
        else:
            result = _call(dialect.handlers[name], op, operands, type_, dialect)
    except PayloadError as problem:
        raise unsupported(op, f"cannot be imported: {problem.reason}") from None
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, ir.MLIRError) as problem:
        raise unsupported(op, f"is malformed: {problem}") from None
    if (result.shape, result.dtype) != (type_.shape, type_.dtype):
        raise unsupported(
            op, f"is declared to give {type_}, but gives {result.dtype} of shape {result.shape}"
        )
    return result


def _call(handler: Handler, op: ir.Operation, operands: list[Any], type_: Type, dialect: Dialect) -> Any:
    parameters = inspect.signature(handler).parameters
    attributes = {name: plain(op.attributes[name]) for name in op.attributes}
    # A flag that we do not know may change the values, unless it is off.
    if "ignored" not in parameters:
        for name, value in attributes.items():
            if name not in (*parameters, *dialect.common) and value not in (0, []):
                raise PayloadError(f"its attribute {name} = {value} is not supported")
    given = {
        name: value for name, value in (attributes | {"result_type": type_}).items() if name in parameters
    }
    inspect.signature(handler).bind(*operands, **given)
    return dialect.finish(handler(*operands, **given), attributes)


def _static_type(value: ir.Value, op: ir.Operation) -> Any:
    type_ = Type.of(value.type)
    if not (type_.is_tensor and type_.is_static and type_.element in DTYPES):
        raise unsupported(
            op, f"has the type {value.type}, but only static shapes of plain numbers are supported"
        )
    return type_
