"""A function of the Torch dialect, back as the PyTorch graph that it was written from."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
from iree.compiler import ir
from torch._dynamo.source import ConstantSource
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import DimDynamic, ShapeEnv

from ...errors import PayloadError
from ...program.types import DTYPES, Type, constant_value
from ..screening import unsupported
from ..torch_dialect import aten_name, tensor_type
from ..walking import children
from .arrays import torch_type
from .constants import to_tensor
from .graphs import Graph, Input, to_module

# The dialect has numbers for these, which are their places in PyTorch's own enumerations.
_SCALAR_TYPES = "uint8 int8 int16 int32 int64 float16 float32 float64 complex32 complex64 complex128 bool"
_ENUMS = {
    "ScalarType": f"{_SCALAR_TYPES} qint8 quint8 qint32 bfloat16".split(),
    "Layout": ["strided"],
    "MemoryFormat": ["contiguous_format", "preserve_format", "channels_last", "channels_last_3d"],
}
_OPERATORS = "add sub mul floordiv neg eq ne lt le gt ge"
_OF_NUMBERS: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in _OPERATORS.split()},
    **{"div": operator.truediv, "remainder": operator.mod, "ceil": math.ceil, "sqrt": torch.sym_sqrt},
    **{
        "Int": torch.sym_int,
        "Float": torch.sym_float,
        "__and__": operator.and_,
        "__getitem__": operator.getitem,
    },
}
_METHODS = {
    "aten.size.int": "size",
    "aten.size": "size",
    "aten.Int.Tensor": "item",
    "aten.Float.Tensor": "item",
}
# The file has no example of an open size, and PyTorch needs one that every op takes. By axis:
_GUESSES: list[Callable[[int], int]] = [lambda axis: 5 + axis, lambda axis: 8, lambda axis: 224]


def to_linalg(function: ir.Operation) -> ir.Module:
    module, weights = _graph(function)
    name, arguments = function.attributes["sym_name"].value, function.regions[0].blocks[0].arguments
    types = [tensor_type(argument) for argument in arguments]

    def with_sizes(guess: Callable[[int], int]) -> ir.Module:
        shape_env = ShapeEnv()
        with FakeTensorMode(shape_env=shape_env):
            examples = [_example(each, f"argument{n}", guess, shape_env) for n, each in enumerate(types)]
            inputs = [Input(f"argument {number}", each) for number, each in enumerate(examples)]
            inputs += [
                Input(f"weight{n}", torch.empty(x.shape, dtype=x.dtype), x) for n, x in enumerate(weights)
            ]
        return to_module(Graph(module, inputs, name=name, context=function.context))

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


def _graph(function: ir.Operation) -> tuple[Any, list[Any]]:
    """The graph takes the function's arguments, and then the weights."""
    graph, weights = torch.fx.Graph(), []
    nodes = {
        each: graph.placeholder(f"x{each.arg_number}") for each in function.regions[0].blocks[0].arguments
    }
    for op in children(function):
        if op.name in ("torch.symbolic_int", "torch.bind_symbolic_shape"):
            continue
        operands = [nodes[each] for each in op.operands]
        if op.name == "func.return":
            graph.output(operands)
            continue
        if op.name in ("torch.vtensor.literal", "arith.constant"):
            values = constant_value(op.attributes["value"], Type.of(op.attributes["value"].type))
            if values is None:
                raise unsupported(op, "has no values that can be read")
            weights.append(to_tensor(values))
            made = graph.placeholder(f"weight{len(weights)}")
        elif op.name == "torch_c.from_builtin_tensor":  # which gives an integer its sign
            made = graph.call_method("view", (*operands, torch_type(DTYPES[tensor_type(op.result).element])))
        elif op.name.startswith("torch.constant."):
            made = op.attributes["value"].value if "value" in op.attributes else None
        elif op.name in (
            "torch.prim.ListConstruct",
            "torch.prim.ListUnpack",
            "torch.tensor_static_info_cast",
        ):
            made = operands if op.name.endswith("Construct") else operands[0]
        else:
            made = _call(graph, op, operands)
            made.meta["location"] = op.location
        is_several = len(op.results) > 1 or op.name == "torch.prim.ListUnpack"
        for number, result in enumerate(op.results):
            nodes[result] = graph.call_function(operator.getitem, (made, number)) if is_several else made
    return torch.fx.GraphModule({}, graph), weights


def _call(graph: Any, op: ir.Operation, operands: list[Any]) -> Any:
    name = aten_name(op)
    space, stem, overload = [*name.split("."), "default", "default"][:3]
    if name in _METHODS:
        return graph.call_method(_METHODS[name], tuple(operands))
    if stem in _OF_NUMBERS and not any(str(each.type).startswith("!torch.vtensor") for each in op.results):
        return graph.call_function(_OF_NUMBERS[stem], tuple(operands))
    target = getattr(getattr(getattr(torch.ops, space), stem, None), overload, None)
    if target is None:
        raise unsupported(op, "is no op of PyTorch's")
    args, kwargs = [], {}
    for parameter, value in zip(target._schema.arguments, operands):
        cases = _ENUMS.get(str(parameter.real_type).removeprefix("Optional[").removesuffix("]"))
        value = getattr(torch, cases[value]) if cases and isinstance(value, int) else value
        if parameter.kwarg_only:
            kwargs[parameter.name] = value
        else:
            args.append(value)
    return graph.call_function(target, tuple(args), kwargs)
