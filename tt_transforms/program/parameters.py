"""IREE's named parameters: globals whose values a module reads from a safetensors file as it loads."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from iree.compiler import ir

from ..errors import PayloadError, require_extra
from .types import Type

_SPELLINGS = ("#flow.parameter.named<", "#stream.parameter.named<")


class Parameter(NamedTuple):
    scope: str
    key: str
    type: str
    """As in "64x8xbf16", with no sign."""


def named_parameter(key: str, type_: ir.Type) -> ir.Attribute:
    """The bindings have no class for this attribute."""
    return ir.Attribute.parse(f'{_SPELLINGS[0]}"model"::{ir.StringAttr.get(key)}> : {type_}')


def parameters(module: ir.Operation) -> list[Parameter]:
    found = []
    for op in module.regions[0].blocks[0]:
        if op.operation.name == "util.global" and "initial_value" in op.attributes:
            # Without the values of any constant.
            _, _, value = op.get_asm(
                large_elements_limit=1, use_local_scope=True, assume_verified=True
            ).partition(" = ")
            if value.startswith(_SPELLINGS):
                scope, _, key = value.partition('<"')[2].rpartition('">')[0].rpartition('"::"')
                found.append(Parameter(scope, key, str(Type.of(op.attributes["type"].value))))
    return found


def open_file(file: Path, framework: str = "numpy") -> Any:
    safetensors = require_extra("safetensors", "torch")
    try:
        return safetensors.safe_open(file, framework)
    except (OSError, safetensors.SafetensorError) as problem:
        raise PayloadError(f"cannot read the weights in {file}: {problem}") from None


def check_file(file: Path, needed: Iterable[Parameter]) -> None:
    """IREE would take any bytes that are enough."""
    tensors = open_file(file)
    keys = set(tensors.keys())
    for _, key, type_ in needed:
        if key not in keys:
            raise PayloadError(f"{file} has no weight named {key}")
        found = tensors.get_slice(key)
        element = found.get_dtype().lower().replace("u", "i").replace("bool", "i1")
        if (has := str(Type(tuple(found.get_shape()), element))) != type_:
            raise PayloadError(f"{key} in {file} is {has}, but the program needs {type_}")
