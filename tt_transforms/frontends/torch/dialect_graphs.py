"""A function of the Torch dialect, back as the PyTorch graph that it was written from."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from iree.compiler import ir

from ...program.types import DTYPES, Type, constant_value
from ..screening import unsupported
from ..torch_dialect import aten_name, tensor_type
from .arrays import torch_type
from .constants import to_tensor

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
_IGNORED = ("torch.symbolic_int", "torch.bind_symbolic_shape")
_UNCHANGED = ("torch.prim.ListUnpack", "torch.tensor_static_info_cast", "torch.derefine")
_BETWEEN_TYPES = ("torch_c.from_builtin_tensor", "torch_c.to_builtin_tensor")
_COPIES = ("torch.copy.to_vtensor", "torch.copy.to_tensor")
_STORES = ("torch.overwrite.tensor.contents", "util.global.store")
_MOST_UNROLLED = 64


class Held(NamedTuple):
    """A tensor that a graph takes after its function's arguments."""

    name: str
    value: Any
    """For a global, it has only the shape and the type."""
    key: str | None = None
    is_state: bool = False


class Reader:
    def __init__(self, symbols: Mapping[str, ir.Operation]) -> None:
        self.held: list[Held] = []
        self._symbols = symbols
        self._root = self._graph = torch.fx.Graph()
        self._nodes: dict[ir.Value, Any] = {}
        self._globals: dict[str, Any] = {}
        self._parts: dict[str, Any] = {}
        self._callers: list[ir.Operation] = []

    def read(self, function: ir.Operation) -> Any:
        count = len(function.attributes["function_type"].value.inputs)
        arguments = [self._root.placeholder(f"x{number}") for number in range(count)]
        self._root.output(self._inline(function, arguments))
        return torch.fx.GraphModule(self._parts, self._root)

    def _inline(self, function: ir.Operation, arguments: Sequence[Any]) -> list[Any]:
        if function in self._callers or len(function.regions[0].blocks) != 1:
            raise unsupported(function, "must have a body of one block, and not call itself")
        self._callers.append(function)
        results = self._block(function.regions[0].blocks[0], arguments)
        self._callers.pop()
        return results

    def _block(self, block: ir.Block, arguments: Sequence[Any]) -> list[Any]:
        """What its last op hands on."""
        self._nodes.update(zip(block.arguments, arguments))
        *ops, end = (view.operation for view in block.operations)
        for op in (op for op in ops if op.name not in _IGNORED):
            made = self._op(op, [self._nodes[each] for each in op.operands])
            if isinstance(made, torch.fx.Node):
                made.meta.setdefault("location", op.location)
            is_list = len(op.results) > 1 or bool(op.regions) or op.name.endswith((".call", ".ListUnpack"))
            for number, result in enumerate(op.results):
                self._nodes[result] = self._item(made, number) if is_list else made
        return [self._nodes[each] for each in end.operands]

    def _item(self, several: Any, number: int) -> Any:
        if isinstance(several, list):
            return several[number]
        return self._graph.call_function(operator.getitem, (several, number))

    def _op(self, op: ir.Operation, operands: list[Any]) -> Any:
        graph, name = self._graph, op.name
        if name.startswith("torch.constant."):
            return op.attributes["value"].value if "value" in op.attributes else None
        if name in ("torch.vtensor.literal", "arith.constant"):
            return self._constant(op)
        if name == "torch.prim.ListConstruct":
            return operands
        if name in _UNCHANGED:
            return operands[0]
        if name in _BETWEEN_TYPES:  # which give an integer its sign, and take it away
            return graph.call_method("view", (*operands, _dtype(op, tensor_type(op.result))))
        if name in ("func.call", "util.call"):
            return self._inline(self._symbols[op.attributes["callee"].value], operands)
        if name == "util.global.load":
            held = self._global(op)
            is_state = "is_mutable" in self._symbols[op.attributes["global"].value].attributes
            return graph.call_method("clone", (held,)) if is_state else held
        if name in _COPIES:
            return graph.call_method("clone", tuple(operands))
        if name == "torch.aten.Bool.Tensor":
            return graph.call_function(_as_flag, tuple(operands))
        if name == "torch.prim.If":
            return self._branch(op, *operands)
        if name == "torch.prim.Loop":
            return self._loop(op, *operands)
        if graph is not self._root and (name in _STORES or _is_in_place(op)):
            raise unsupported(op, "changes a tensor inside a loop or a branch")
        if name in _STORES:
            home = self._global(op) if name == "util.global.store" else operands[1]
            return graph.call_method("copy_", (home, operands[0]))
        return _call(graph, op, operands)

    def _constant(self, op: ir.Operation) -> Any:
        held = op.attributes["value"]
        if not isinstance(held.type, ir.RankedTensorType) or (
            (values := constant_value(held, Type.of(held.type))) is None
        ):
            raise unsupported(op, "has no values that can be read")
        return self._hold(Held(f"weight{len(self.held)}", to_tensor(values)))

    def _global(self, op: ir.Operation) -> Any:
        name = op.attributes["global"].value
        if name not in self._globals:
            attributes = self._symbols[name].attributes
            type_, is_state = Type.of(attributes["type"].value), "is_mutable" in attributes
            if not (type_.is_tensor and type_.is_static):
                raise unsupported(self._symbols[name], "must hold a tensor of fixed size")
            like = torch.zeros((), dtype=_dtype(op, type_)).expand(type_.shape)
            self._globals[name] = self._hold(Held(name, like, None if is_state else name, is_state))
        return self._globals[name]

    def _hold(self, held: Held) -> Any:
        self.held.append(held)
        return self._root.placeholder(f"held{len(self.held)}")

    def _branch(self, op: ir.Operation, test: Any) -> Any:
        blocks = [region.blocks[0] for region in op.regions]
        if isinstance(test, bool):
            return self._block(blocks[not test], ())
        parts, captured = self._regions(0, *(lambda block=block: self._block(block, ()) for block in blocks))
        return self._graph.call_function(torch.ops.higher_order.cond, (test, *parts, captured))

    def _loop(self, op: ir.Operation, most: Any, goes_on: Any, *carried: Any) -> Any:
        block = op.regions[0].blocks[0]
        verdict = list(block.operations)[-1].operands[0]
        if isinstance(most, int) and most <= _MOST_UNROLLED and goes_on is True is self._nodes.get(verdict):
            state = list(carried)
            for count in range(most):
                _, *state = self._block(block, [count, *state])
            return state

        def test(count: Any, flag: Any, *_: Any) -> list[Any]:
            return [self._graph.call_function(_is_unfinished, (count, most, flag))]

        def body(count: Any, _: Any, *state: Any) -> list[Any]:
            graph = self._graph
            number = graph.call_method("item", (count,)) if list(block.arguments[0].uses) else None
            flag, *results = self._block(block, [number, *state])
            following = graph.call_function(operator.add, (count, 1))
            return [following, graph.call_function(_as_flag, (flag,)), *results]

        count = self._graph.call_function(torch.zeros, ((),), {"dtype": torch.int64})
        starts = [count, self._graph.call_function(_as_flag, (goes_on,)), *carried]
        parts, captured = self._regions(len(starts), test, body)
        loop = self._graph.call_function(torch.ops.higher_order.while_loop, (*parts, starts, captured))
        loop.meta["location"] = op.location
        return [self._item(loop, number) for number in range(2, len(starts))]

    def _regions(self, count: int, *writers: Callable[..., list[Any]]) -> tuple[list[Any], list[Any]]:
        """A graph from each writer, and the nodes outside them that each takes after `count` arguments."""
        outer, graphs = self._graph, [torch.fx.Graph() for _ in writers]
        for graph, write in zip(graphs, writers):
            self._graph = graph
            graph.output(write(*(graph.placeholder(f"x{number}") for number in range(count))))
        self._graph = outer
        uses = [(node, each) for graph in graphs for node in graph.nodes for each in node.all_input_nodes]
        captured = list(dict.fromkeys(each for node, each in uses if each.graph is not node.graph))
        parts = []
        for graph in graphs:
            with graph.inserting_before(next(node for node in graph.nodes if node.op != "placeholder")):
                inner = {each: graph.placeholder(f"outer{number}") for number, each in enumerate(captured)}
            for node, each in uses:
                if node.graph is graph and each in inner:
                    node.replace_input_with(each, inner[each])
            self._parts[name := f"part{len(self._parts)}"] = torch.fx.GraphModule(self._parts, graph)
            parts.append(outer.get_attr(name))
        return parts, captured


def _as_flag(x: Any) -> Any:
    return x.reshape(()) != 0 if isinstance(x, torch.Tensor) else torch.full((), x, dtype=torch.bool)


def _is_unfinished(count: Any, most: Any, flag: Any) -> Any:
    return flag & (count < most)


def _is_in_place(op: ir.Operation) -> bool:
    return any(part.endswith("_") and not part.endswith("__") for part in aten_name(op).split("."))


def _dtype(op: ir.Operation, type_: Type) -> Any:
    if type_.element not in DTYPES:
        raise unsupported(op, f"has elements of {type_.element}")
    return torch_type(DTYPES[type_.element])


def _call(graph: Any, op: ir.Operation, operands: list[Any]) -> Any:
    name = aten_name(op)
    space, stem, overload = [*name.split("."), "default", "default"][:3]
    if name in _METHODS:
        return graph.call_method(_METHODS[name], tuple(operands))
    if stem in _OF_NUMBERS and not any(str(each.type).startswith("!torch.vtensor") for each in op.results):
        return graph.call_function(_OF_NUMBERS[stem], tuple(operands))
    target = getattr(getattr(getattr(torch.ops, space), stem, None), overload, None)
    if target is None or op.regions or not op.name.startswith("torch."):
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
