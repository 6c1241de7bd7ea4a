"""A PyTorch graph as a module of linalg with one function."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sympy
import torch
from iree.compiler import ir
from iree.compiler.dialects import arith, tensor
from torch._dispatch.python import enable_python_dispatcher
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.experimental.symbolic_shapes import ShapeEnv
from torch.utils._pytree import tree_leaves

from ...errors import PayloadError
from ...program.contexts import new_context
from ...program.interface import UPDATES, declare_checks, declare_names
from ..building.function import Function
from ..building.sizes import as_index, size_of
from .arrays import INT64, Array, Spec
from .constants import Constants
from .interpreter import Interpreter
from .scope import Scope, current, is_open, plain
from .tracer import Tracer, real_tensors

_SYMBOLIC = torch.SymInt | torch.SymFloat | torch.SymBool


@dataclass(frozen=True)
class Input:
    name: str
    example: Any
    """A fake tensor, a symbolic number, or a Python value that the graph was specialised for."""
    value: Any = None
    """The real tensor, if this is a weight and not an argument."""
    key: str | None = None
    """If the weight stays outside the IR, its name there."""


@dataclass(frozen=True)
class Graph:
    module: Any
    """A `torch.fx.GraphModule`."""
    inputs: Sequence[Input]
    writes: Sequence[tuple[int, int]] = ()
    """Pairs of an output that is no result, and the input that it is the new value of."""
    name: str = "main"
    context: ir.Context | None = None
    """If the nodes have locations of MLIR's, the context of those."""


def is_argument(each: Input) -> bool:
    return each.value is None and (isinstance(each.example, torch.Tensor) or is_open(plain(each.example)))


def to_module(graph: Graph, state: Collection[int] = ()) -> ir.Module:
    """Weights are constants, but for `state` and those found to be written to, which takes a second run."""
    module, written = _translate(graph, state)
    return module if set(written) <= set(state) else _translate(graph, sorted({*state, *written}))[0]


def _translate(graph: Graph, state: Collection[int]) -> tuple[ir.Module, list[int]]:
    fake_mode = _fake_mode(graph)
    with graph.context or new_context(), ir.Location.unknown(), _whole_ops(), fake_mode:
        module = ir.Module.create()
        function, constants = Function(module, graph.name), Constants(module)
        with function.body:
            marker = as_index(0).owner
        scope, tracer = Scope(ir.InsertionPoint(marker)), Tracer(constants)
        with function.body, scope.entered(), fake_mode.shape_env.ignore_fresh_unbacked_symbols():
            arguments = _arguments(function, graph.inputs, fake_mode.shape_env)
            given = [
                _input(each, arguments.get(number), number in state, tracer, constants)
                for number, each in enumerate(graph.inputs)
            ]
            with tracer:
                results = _results(graph, given, tracer)
            changed = [
                n for n, x in enumerate(given) if isinstance(x, torch.Tensor) and tracer.cell(x).version
            ]
            for number in (number for number in state if number in changed):
                constants.store(graph.inputs[number].name, tracer.array(given[number]))
            updated = {place: given[n] for place, n in enumerate(arguments) if n in changed}
            _require_guards(fake_mode.shape_env)
            returned = [*results, *map(tracer.array, updated.values()), *(each for each, _ in scope.checks)]
            values = [each.tensor for each in returned]
        function.finish(values)
        main = marker.operation.parent
        _declare_updates(main, dict(enumerate(updated, len(results))))
        declare_names(main, [graph.inputs[number].name for number in arguments])
        declare_checks(main, [message for _, message in scope.checks])
        marker.erase()
    return module, [number for number in changed if number not in arguments]


@contextmanager
def _whole_ops() -> Iterator[None]:
    """Ops reach the tracer before autograd takes them apart, and no library's kernel is chosen by size."""
    with (
        torch.inference_mode(),
        enable_python_dispatcher(),
        torch.backends.mkldnn.flags(False, allow_tf32=None),
        torch.backends.nnpack.flags(False),
    ):
        yield


def _declare_updates(function: ir.Operation, arguments: dict[int, int]) -> None:
    """Mark each result that is an argument's new value, for the call to write back."""
    attributes = [{each.name: each.attr for each in entry} for entry in function.attributes["res_attrs"]]
    for result, argument in arguments.items():
        attributes[result][UPDATES] = ir.IntegerAttr.get(ir.IntegerType.get_signless(64), argument)
    function.attributes["res_attrs"] = ir.ArrayAttr.get(list(map(ir.DictAttr.get, attributes)))


def _fake_mode(graph: Graph) -> Any:
    """One that shares the graph's symbols."""
    examples = [each.example for each in graph.inputs]
    sizes = tree_leaves([list(x.shape) if isinstance(x, torch.Tensor) else x for x in examples])
    known = next((size.node.shape_env for size in sizes if isinstance(size, _SYMBOLIC)), None)
    mode = FakeTensorMode(shape_env=known or ShapeEnv(), allow_non_fake_inputs=True)
    mode.allow_scalar_outputs = True
    return mode


def _arguments(function: Function, inputs: Sequence[Input], shape_env: Any) -> dict[int, Array]:
    """Add the function's arguments, and find each open size in them."""
    arguments, sizes, numbers = {}, [], []
    for number, each in enumerate(inputs):
        is_tensor = isinstance(each.example, torch.Tensor)
        if not is_argument(each):
            continue
        spec = Spec.of(each.example) if is_tensor else Spec((), INT64)
        value = function.add_argument(tuple(spec.type.shape), spec.dtype).value
        arguments[number] = Array.dense(value, spec.shape, spec.dtype)
        with current().prologue:
            for axis in (axis for axis, size in enumerate(spec.shape) if is_open(size)):
                sizes.append((spec.shape[axis], size_of(value, axis), f"axis {axis} of {each.name}"))
            if not is_tensor:
                whole = arith.index_cast(ir.IndexType.get(), tensor.extract(value, []))
                numbers.append((plain(each.example), whole, each.name))
    for size in sorted([*sizes, *numbers], key=lambda size: not size[0].is_Symbol):
        _bind(*size, shape_env)
    return arguments


def _bind(formula: Any, value: ir.Value, meaning: str, shape_env: Any) -> None:
    scope, actual = current(), sympy.Dummy("size", integer=True)
    with scope.prologue:
        scope.bind(actual, value)
        scope.meanings[actual] = meaning
        unknown = [symbol for symbol in formula.free_symbols if not scope.knows(symbol)]
        if len(unknown) > 1 or (unknown and not formula.diff(unknown[0]).is_Integer):
            raise PayloadError(f"{meaning} has the size {formula}, from which its symbols cannot be found")
        for symbol in unknown:  # the formula is a * symbol + b
            solved = torch.utils._sympy.functions.FloorDiv(
                actual - formula.subs(symbol, 0), formula.diff(symbol)
            )
            scope.bind(symbol, value if formula == symbol else scope.index(solved))
            scope.meanings[symbol] = meaning if formula == symbol else f"what makes {meaning} {formula}"
            limits = shape_env.var_to_range[symbol]
            # PyTorch's lower limit of 2 stands for "any", and its programs take 1.
            least = 1 if symbol.is_positive and limits.lower <= 2 else limits.lower
            for relation, limit, word in ((sympy.Ge, least, "least"), (sympy.Le, limits.upper, "most")):
                if sympy.sympify(limit).is_Integer:
                    message = f"{meaning} must be at {word} {formula.subs(symbol, limit)}"
                    scope.require(relation(symbol, limit, evaluate=False), message)
    if formula not in unknown:
        like = f"the same as {scope.meanings[formula]}" if formula.is_Symbol else f"of the form {formula}"
        scope.require(sympy.Eq(actual, formula, evaluate=False), f"{meaning} must be {like}")


def _input(each: Input, argument: Array | None, is_state: bool, tracer: Tracer, constants: Constants) -> Any:
    if not isinstance(each.example, torch.Tensor):
        return each.example
    if argument:
        return tracer.like(each.example, argument)
    if each.key and not is_state:
        return tracer.like(each.example, constants.outside(each.key, Spec.of(each.example)))
    if each.value.is_meta:
        raise PayloadError(f"{each.name} is on the meta device, and so has no values")
    with real_tensors():
        content = constants.variable(each.name, each.value) if is_state else each.value.detach()
    return tracer.like(each.example, content)


def _results(graph: Graph, given: Sequence[Any], tracer: Tracer) -> list[Array]:
    outputs = dict(
        enumerate(tree_leaves(Interpreter(graph.module, tracer).run(*given, enable_io_processing=False)))
    )
    for output, number in graph.writes:
        given[number].copy_(outputs.pop(output))
    numbers = bool | int | float | _SYMBOLIC
    results = [torch.full((), x) if isinstance(x, numbers) else x for x in outputs.values()]
    return [tracer.array(x) for x in results if isinstance(x, torch.Tensor)]


def _require_guards(shape_env: Any) -> None:
    """Whatever PyTorch took to be true of the sizes, because it was true of the examples."""
    scope = current()
    scope.op, scope.line = "", None
    for guard in shape_env.guards:
        if scope.knows(guard.expr):
            scope.require(guard.expr)
