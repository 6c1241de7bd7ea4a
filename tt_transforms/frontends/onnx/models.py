"""A model as a function: its arguments with their open sizes, its results and its run-time checks."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import tensor

from ...errors import PayloadError, UsageError
from ...program.interface import declare_checks, declare_types
from ...program.tags import location_parts
from ..building.function import Function
from ..building.scalars import kind
from ..building.sizes import as_index
from . import scope, sizes
from .arrays import Array, computed, tensor_type
from .graphs import Walker
from .nodes import dtype_of
from .sizes import Size

# Exporters write these for sizes that they do not know, and do not mean that those are equal.
_PLACEHOLDERS = ("None", "none", "unk", "unknown", "dynamic")


def to_linalg(
    model: Any,
    shapes: Sequence[tuple[int, ...]] = (),
    folder: str = "",
    places: Mapping[str, ir.Location] | None = None,
) -> ir.Module:
    """Import a model in the current context.

    `shapes` fixes its inputs, and `folder` has its external data. `places` has the location of each node
    that came from a line of text, by its first output.
    """
    constants = {each.name for each in model.graph.initializer}
    inputs = [value for value in model.graph.input if value.name not in constants]
    if shapes and len(shapes) != len(inputs):
        raise UsageError(f"the model has {len(inputs)} inputs, but got {len(shapes)} examples")
    module = ir.Module.create()
    function = Function(module, model.graph.name or "main")
    with function.body, scope.importing(function.body.block) as state:
        named_sizes: dict[str, Size] = {}
        arguments = {
            value.name: _argument(function, value, shape, named_sizes)
            for value, shape in itertools.zip_longest(inputs, shapes)
        }
        results = Walker(model, folder, places or {}).outputs(arguments)
        for value, result in zip(model.graph.output, results):
            _check_result(value, result)
        returned = [x.tensor for x in (*results, *(flag for flag, _ in state.checks))]
    function.finish(returned)
    op = module.body.operations[0].operation
    declare_types(op, [x.dtype for x in arguments.values()], [x.dtype for x in results])
    declare_checks(op, [message for _, message in state.checks])
    _verify(module)
    return module


def _argument(
    function: Function, value: Any, example: tuple[int, ...] | None, named_sizes: dict[str, Size]
) -> Array:
    what = f"the model's input {value.name!r}"
    if not value.type.HasField("tensor_type"):
        raise PayloadError(f"{what} is not a tensor, and only tensors can be passed")
    declared = value.type.tensor_type
    try:
        dtype = dtype_of(declared.elem_type)
    except PayloadError as refusal:
        raise PayloadError(f"{what}: {refusal.reason}", choices=refusal.choices) from None
    shape: Sequence[Any] = [
        dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else dim.dim_param or "?"
        for dim in declared.shape.dim
    ]
    if example is None and not declared.HasField("shape"):
        raise PayloadError(f"{what} has no shape: give an example of each input")
    if example is not None:
        fits = len(shape) == len(example) and all(
            isinstance(a, str) or a == b for a, b in zip(shape, example)
        )
        if declared.HasField("shape") and not fits:
            raise UsageError(f"{what} has shape {tuple(shape)}, but its example has {example}")
        shape = example
    argument = function.add_argument(tuple(tensor_type(shape, dtype).shape), dtype).value
    scope.current().node = what
    found = list(shape)
    for axis, name in enumerate(shape):
        if isinstance(name, str):
            is_shared = name.isidentifier() and name not in _PLACEHOLDERS and shape.count(name) == 1
            label = name if is_shared else f"{value.name}.shape[{axis}]"
            size = sizes.symbol(
                tensor.dim(argument, as_index(axis)),
                f"{value.name}.shape[{axis}]" if label in named_sizes else label,
            )
            found[axis] = sizes.unify(named_sizes.setdefault(label, size), size)
    return computed(argument, found, dtype)


def _check_result(value: Any, result: Any) -> None:
    what = f"the model's output {value.name!r}"
    if not isinstance(result, Array):
        raise PayloadError(f"{what} is not a tensor, and only tensors can be returned")
    kind(result.dtype)
    if (code := value.type.tensor_type.elem_type) and dtype_of(code) != result.dtype:
        raise PayloadError(f"{what} is declared as {dtype_of(code)}, but is {result.dtype}")


def _verify(module: ir.Module) -> None:
    try:
        module.operation.verify()
    except ir.MLIRError as problem:
        fault = problem.error_diagnostics[0]
        names = [part.name_str for part in location_parts(fault.location) if isinstance(part, ir.NameLoc)]
        raise PayloadError(f"the node {''.join(names[-1:])!r} is malformed: {fault.message}") from None
