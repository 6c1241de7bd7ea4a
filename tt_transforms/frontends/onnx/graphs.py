"""Walking a graph: each node is lowered, or replaced by the body of the function that defines it."""

import ast
import functools
import heapq
import inspect
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from typing import Any

import numpy as np
import onnx
from iree.compiler import ir

from ...errors import PayloadError
from ...program.tags import read_line
from ..locations import named, paths_to
from ..screening import DEEPEST_NESTING, MOST_OPS
from . import ops as ops
from .arrays import Array, constant
from .nodes import LOWERINGS, Node
from .scope import current

_MODULE_PATHS = "pkg.torch.onnx.name_scopes"
_Values = ChainMap[str, Any]
_signature = functools.cache(inspect.signature)


class _Blamed(PayloadError):
    """An error that already names its node."""


@dataclass(frozen=True)
class _Frame:
    """What the nodes of one graph or function can see."""

    values: _Values
    opsets: Mapping[str, int]
    attributes: Mapping[str, Any]
    """Those of the node that called the function."""
    depth: int = 0
    is_standard_body: bool = False
    """The user did not write these nodes, so the node that they define keeps the blame and the tags."""


def _opsets(holder: Any) -> dict[str, int]:
    return {_domain(each): each.version for each in holder.opset_import}


def _domain(holder: Any) -> str:
    return "" if holder.domain == "ai.onnx" else holder.domain


class Walker:
    def __init__(self, model: Any, folder: str, places: Mapping[str, ir.Location]) -> None:
        self._model, self._folder, self._places, self._count = model, folder, places, 0
        self._functions = {(each.domain, each.name, each.overload): each for each in model.functions}

    def outputs(self, inputs: Mapping[str, Array]) -> list[Any]:
        frame = _Frame(ChainMap(dict(inputs)), _opsets(self._model), {})
        try:
            return self._graph(self._model.graph, frame)
        except _Blamed as blamed:
            raise PayloadError(blamed.reason, at=blamed.at, choices=blamed.choices) from blamed.__cause__

    def _graph(self, graph: Any, frame: _Frame) -> list[Any]:
        for tensor in graph.initializer:
            if tensor.name not in frame.values.maps[0]:
                frame.values[tensor.name] = self._tensor(tensor)
        for sparse in graph.sparse_initializer:
            frame.values[sparse.values.name] = self._sparse(sparse)
        return self._nodes(graph.node, [each.name for each in graph.output], frame)

    def _tensor(self, tensor: Any) -> Array:
        if onnx.external_data_helper.uses_external_data(tensor):
            # ONNX reads the data into the message. A message of its own frees it again.
            tensor = onnx.TensorProto.FromString(tensor.SerializeToString())
        return constant(onnx.numpy_helper.to_array(tensor, self._folder))

    def _sparse(self, sparse: Any) -> Array:
        values, places = (np.asarray(self._tensor(each).known) for each in (sparse.values, sparse.indices))
        dense = np.zeros(sparse.dims, values.dtype)
        dense[tuple(places.T) if places.ndim > 1 else np.unravel_index(places, dense.shape)] = values
        return constant(dense)

    def _nodes(self, nodes: Sequence[Any], outputs: Sequence[str], frame: _Frame) -> list[Any]:
        if frame.depth > DEEPEST_NESTING:
            raise PayloadError(f"its graphs and functions are nested more than {DEEPEST_NESTING} deep")
        order = list(_in_order(nodes, outputs))
        last_reader = {name: number for number in order for name in _reads(nodes[number])}
        for number in order:
            self._count += 1
            if self._count > MOST_OPS:
                raise PayloadError(f"the model has more than {MOST_OPS:,} nodes")
            if frame.is_standard_body:
                self._node(nodes[number], frame)
            else:
                self._named_node(nodes[number], number, frame)
            for name in _reads(nodes[number]):  # weights that were copied, as to transpose them, are freed
                if last_reader[name] == number and name not in outputs:
                    frame.values.maps[0].pop(name, None)
        return [_look_up(name, frame) for name in outputs]

    def _named_node(self, node: Any, number: int, frame: _Frame) -> None:
        scope, name = current(), node.name or f"{node.op_type}_{number}"
        outer, scope.node = scope.node, f"onnx.{node.op_type} ({name})"
        place = self._places.get(node.output[0]) or named(
            [name, *paths_to(_module_path(node))], ir.Location.unknown()
        )
        try:
            with place:
                self._node(node, frame)
        except _Blamed:
            raise
        except PayloadError as refusal:
            reason = f"{scope.node}: {refusal.reason}"
            raise _Blamed(reason, at=read_line(place), choices=refusal.choices) from None
        except Exception as problem:
            reason = f"{scope.node} is malformed: {type(problem).__name__}: {problem}"
            raise _Blamed(reason, at=read_line(place)) from problem
        scope.node = outer

    def _node(self, node: Any, frame: _Frame) -> None:
        inputs = [_look_up(name, frame) for name in node.input]
        while inputs and inputs[-1] is None and not node.input[len(inputs) - 1]:
            inputs.pop()
        domain, attributes = _domain(node), dict(_attributes(node, frame))
        if function := self._functions.get((node.domain, node.op_type, node.overload)):
            results = self._call(function, inputs, attributes, frame)
        elif lowering := LOWERINGS.get(f"{domain}.{node.op_type}".removeprefix(".")):
            settings = {name: self._setting(each, frame) for name, each in attributes.items()}
            results = _apply(
                lowering, inputs, settings, Node(frame.opsets.get(domain, 1), _count_outputs(node))
            )
        else:
            function, defaults = _standard_function(node, attributes, inputs, frame.opsets.get(domain, 1))
            results = self._call(
                function, inputs, defaults | attributes, replace(frame, is_standard_body=True)
            )
        if _count_outputs(node) > len(results):
            raise PayloadError(f"only {len(results)} of its outputs are supported")
        frame.values.update(zip(node.output, results))

    def _call(self, function: Any, inputs: list[Any], given: Mapping[str, Any], frame: _Frame) -> list[Any]:
        values = dict.fromkeys(function.input) | dict(zip(function.input, inputs))
        attributes = {each.name: each for each in function.attribute_proto} | dict(given)
        opsets = {**frame.opsets, **_opsets(function)}
        inner = _Frame(ChainMap(values), opsets, attributes, frame.depth + 1, frame.is_standard_body)
        # A body leaves out the outputs that its node does not ask for.
        made = {*values, *(name for node in function.node for name in node.output)}
        return self._nodes(function.node, [name * (name in made) for name in function.output], inner)

    def _setting(self, attribute: Any, frame: _Frame) -> Any:
        def convert(value: Any) -> Any:
            if isinstance(value, list):
                return list(map(convert, value))
            if isinstance(value, onnx.GraphProto):
                return functools.partial(self._subgraph, value, frame)
            if isinstance(value, onnx.SparseTensorProto):
                return self._sparse(value)
            if isinstance(value, onnx.TensorProto):
                return self._tensor(value)
            return value.decode() if isinstance(value, bytes) else value

        return convert(onnx.helper.get_attribute_value(attribute))

    def _subgraph(self, graph: Any, frame: _Frame, *inputs: Any) -> list[Any]:
        values = dict(zip((each.name for each in graph.input), inputs, strict=True))
        return self._graph(
            graph, replace(frame, values=frame.values.new_child(values), depth=frame.depth + 1)
        )


def _count_outputs(node: Any) -> int:
    return max((number for number, name in enumerate(node.output, 1) if name), default=0)


def _look_up(name: str, frame: _Frame) -> Any:
    if name and name not in frame.values:
        raise PayloadError(f"nothing defines the value {name!r}")
    return frame.values[name] if name else None


def _attributes(node: Any, frame: _Frame) -> Iterator[tuple[str, Any]]:
    for attribute in node.attribute:
        if not attribute.ref_attr_name:
            yield attribute.name, attribute
        elif attribute.ref_attr_name in frame.attributes:
            yield attribute.name, frame.attributes[attribute.ref_attr_name]


def _apply(
    lowering: Callable[..., Any], inputs: list[Any], settings: dict[str, Any], node: Node
) -> list[Any]:
    signature = _signature(lowering)
    if "node" in signature.parameters:
        settings = {**settings, "node": node}
    try:
        signature.bind(*inputs, **settings)
    except TypeError as problem:
        reason = str(problem).replace("got an unexpected keyword argument", "unsupported attribute")
        raise PayloadError(reason.replace("positional argument", "input")) from None
    try:
        results = lowering(*inputs, **settings)
    except TypeError as problem:  # a lowering may hand its attributes on
        if name := str(problem).partition("got an unexpected keyword argument")[2]:
            raise PayloadError(f"unsupported attribute{name}") from None
        raise
    return list(results) if isinstance(results, list) else [results]


def _standard_function(
    node: Any, attributes: Mapping[str, Any], inputs: Sequence[Any], opset: int
) -> tuple[Any, dict[str, Any]]:
    """The body by which ONNX defines an op, and the defaults of its attributes."""
    domain = _domain(node)
    schema = (
        onnx.defs.get_schema(node.op_type, opset, domain)
        if onnx.defs.has(node.op_type, opset, domain)
        else None
    )
    if schema is None or not (schema.has_function or schema.has_context_dependent_function):
        raise PayloadError(f"this op{f' of the domain {domain}' * bool(domain)} is not supported")
    for name in attributes.keys() - schema.attributes.keys():
        raise PayloadError(f"unsupported attribute {name!r}")
    if schema.has_context_dependent_function:
        call = onnx.NodeProto(op_type=node.op_type, input=node.input, output=node.output, domain=domain)
        for name, attribute in attributes.items():
            call.attribute.append(attribute)
            call.attribute[-1].name = name
        types = [_type_of(x).SerializeToString() for x in inputs]
        version = min(schema.context_dependent_function_opset_versions)
        body = schema.get_context_dependent_function_with_opset_version(
            version, call.SerializeToString(), types
        )
    else:
        body = schema.get_function_with_opset_version(min(schema.function_opset_versions))
    if not body:
        raise PayloadError("ONNX defines no function body for these inputs and attributes")
    defaults = {
        name: each.default_value for name, each in schema.attributes.items() if each.default_value.type
    }
    return onnx.FunctionProto.FromString(body), defaults


def _type_of(x: Any) -> Any:
    if not isinstance(x, Array):
        return onnx.TypeProto()
    shape = [size if isinstance(size, int) else None for size in x.shape]
    return onnx.helper.make_tensor_type_proto(onnx.helper.np_dtype_to_tensor_dtype(x.dtype), shape)


def _in_order(nodes: Sequence[Any], outputs: Iterable[str]) -> Iterator[int]:
    """The nodes that the outputs need: in the file's order, wherever that defines a value before its use."""
    makers = {name: number for number, node in enumerate(nodes) for name in node.output if name}
    needs: dict[int, list[int]] = {}
    wanted = [makers[name] for name in outputs if name in makers]
    while wanted:
        if (number := wanted.pop()) not in needs:
            needs[number] = [makers[name] for name in _reads(nodes[number]) if name in makers]
            wanted += needs[number]
    sorter, ready = TopologicalSorter(needs), list[int]()
    try:
        sorter.prepare()
    except CycleError as cycle:
        node = nodes[cycle.args[1][0]]
        raise PayloadError(f"onnx.{node.op_type} ({node.name}) depends on its own result") from None
    while sorter.is_active():
        for number in sorter.get_ready():
            heapq.heappush(ready, number)
        yield (number := heapq.heappop(ready))
        sorter.done(number)


def _reads(node: Any) -> Iterator[str]:
    yield from node.input
    for graph in (each.g for each in node.attribute if each.HasField("g")):
        own = {each.name for each in (*graph.input, *graph.initializer)}
        own.update(name for inner in graph.node for name in inner.output)
        yield from {
            *(name for inner in graph.node for name in _reads(inner)),
            *(v.name for v in graph.output),
        } - own


def _module_path(node: Any) -> str:
    """PyTorch's exporter notes the modules around a node, outermost first, and then the node itself."""
    paths: list[str] = next(
        (ast.literal_eval(each.value) for each in node.metadata_props if each.key == _MODULE_PATHS), []
    )
    return paths[-2] if len(paths) > 1 else ""
