"""A module of the Torch dialect as linalg, by way of PyTorch."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

import torch
from iree.compiler import ir
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from ...errors import PayloadError
from ...program.names import FUNCTIONS
from ...program.types import DTYPES, Type
from ..screening import unsupported
from ..torch_dialect import is_tensor, tensor_type
from ..walking import children
from .arrays import torch_type
from .constants import OUTSIDE
from .dialect_graphs import Reader
from .graphs import Graph, Input, to_module

# The file has no example of an open size, and PyTorch needs one that every op takes. By axis:
_GUESSES: list[Callable[[int], int]] = [lambda axis: 5 + axis, lambda axis: 8, lambda axis: 224]


def to_linalg(payload: ir.Operation) -> ir.Module:
    """Each public function is imported by itself, with its calls inlined. They share the globals."""
    for op in children(payload):
        if op.name not in (*FUNCTIONS, "util.global"):
            raise unsupported(op, "is neither a function nor a global")
    symbols = {_symbol(op): op for op in children(payload)}
    public = [op for op in symbols.values() if op.name in FUNCTIONS and not _is_private(op)]
    if not public:
        raise PayloadError("the file has no public function")
    module, *others = (_function(each, symbols) for each in public)
    for op in (op for other in others for op in children(other.operation)):
        if _symbol(op) not in ir.SymbolTable(module.operation):
            module.body.append(op)
    for op in children(module.operation):
        if op.name == "util.global":
            _start_as(op, symbols[_symbol(op).removeprefix(OUTSIDE * ("is_mutable" not in op.attributes))])
    return module


def _symbol(op: ir.Operation) -> str:
    return op.attributes["sym_name"].value


def _is_private(op: ir.Operation) -> bool:
    return "sym_visibility" in op.attributes and op.attributes["sym_visibility"].value != "public"


def _start_as(ours: ir.Operation, original: ir.Operation) -> None:
    if ours.attributes["type"] != original.attributes["type"]:
        raise unsupported(original, "must hold floats or signless integers")
    if "initial_value" in original.attributes:
        ours.attributes["initial_value"] = original.attributes["initial_value"]
    elif "is_mutable" not in original.attributes:
        raise unsupported(original, "has no value")


def _function(function: ir.Operation, symbols: Mapping[str, ir.Operation]) -> ir.Module:
    reader = Reader(symbols)
    module, arguments = reader.read(function), function.regions[0].blocks[0].arguments
    if not all(is_tensor(each) and tensor_type(each).element in DTYPES for each in arguments):
        raise unsupported(function, "must take only tensors of known rank and type")
    types = [tensor_type(argument) for argument in arguments]
    state = [number for number, each in enumerate(reader.held, len(types)) if each.is_state]

    def with_sizes(guess: Callable[[int], int]) -> ir.Module:
        shape_env = ShapeEnv()
        with FakeTensorMode(shape_env=shape_env):
            examples = [_example(each, f"argument{n}", guess, shape_env) for n, each in enumerate(types)]
            inputs = [Input(f"argument {number}", each) for number, each in enumerate(examples)]
            inputs += [
                Input(x.name, torch.empty(x.value.shape, dtype=x.value.dtype), x.value, x.key)
                for x in reader.held
            ]
        return to_module(Graph(module, inputs, name=_symbol(function), context=function.context), state)

    for guess in () if all(each.is_static for each in types) else _GUESSES[:-1]:
        with suppress(PayloadError):
            return with_sizes(guess)
    return with_sizes(_GUESSES[-1])


def _example(type_: Type, name: str, guess: Callable[[int], int], shape_env: Any) -> Any:
    def open_size(axis: int) -> Any:
        symbol = shape_env.create_symbol(guess(axis), ConstantSource(f"{name}_{axis}"), DimDynamic.DYNAMIC)
        return shape_env.create_symintnode(symbol, hint=guess(axis))

    shape = [open_size(axis) if size is None else size for axis, size in enumerate(type_.shape)]
    return torch.empty(shape, dtype=torch_type(DTYPES[type_.element]))
