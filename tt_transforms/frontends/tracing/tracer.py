"""`trace` and `tag`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar, overload

import numpy as np
from iree.compiler import ir

from ...errors import PayloadError, UsageError
from ...program import Program
from ...program.contexts import new_context
from ...program.interface import declare_checks
from ...program.tags import attribute
from .. import originals
from ..blame import blaming
from ..building import loops, tensors
from ..building.function import Function
from ..lowering import lower, normalised, set_aside
from ..sources import scratch_folder, write_module
from ..walking import every_op
from . import recording
from .array import Traced, lift
from .indexing import Selection

Array = TypeVar("Array")

_TAGS = "tt.tags"


def trace(function: Callable[..., Any], *examples: Any) -> Program:
    """Import a function of NumPy arrays, for arguments with the shapes and types of `examples`.

    The function runs once, on stand-ins. Its Python loops are unrolled, and the arrays that it closes over
    become constants. Tuples, lists and dictionaries of arrays are flattened, in arguments and in results.
    """
    if not callable(function):
        raise UsageError(
            f"tt.trace takes a function and example arguments, and not a {type(function).__name__}"
        )
    name = getattr(function, "__name__", type(function).__name__)
    with scratch_folder() as folder:
        staged = set_aside(trace_to_module(function, examples, name).operation, folder, name)
        return lower(staged.made_from(originals.of_numpy(function, examples)))


def trace_to_module(function: Callable[..., Any], examples: Sequence[Any], name: str) -> ir.Module:
    with (
        new_context(),
        ir.Location.unknown(),
        blaming(f"cannot trace {name}"),
        recording.recording() as state,
    ):
        module = ir.Module.create()
        main = Function(module, "main")
        with main.body:
            results = leaves(function(*_stand_ins(tuple(examples), main)))
            if not results or any(result is None for result in results):
                raise PayloadError(f"{name} must return arrays, but gives None or nothing")
            main.finish([*map(lift, results), *(fails for fails, _ in state.checks)])
        declare_checks(module.body.operations[0].operation, [message for _, message in state.checks])
        for _, at in state.superseded.values():
            raise recording.cannot_write_to_plain_array(at)
    if any(_TAGS in op.attributes for op in every_op(module.operation)):
        return _with_tags_in_place(module, name)
    return module


@overload
def tag(name: str, /) -> AbstractContextManager[None]: ...
@overload
def tag(array: Array, /, *names: str, **values: bool | int | float | str) -> Array: ...
def tag(subject: Any, /, *names: str, **values: bool | int | float | str) -> Any:
    """Tag ops in a traced function, for a schedule to match. On plain arrays it does nothing.

    `y = tag(y, "blur", stage=1)` tags the op that computes `y`, and keeps it apart from its consumers.
    `with tag("layer"):` tags every op in the block, and changes nothing else.
    """
    if isinstance(subject, str) and not (names or values):
        return _scope(subject)
    if not (names or values) or not all(isinstance(name, str) and name for name in names):
        raise UsageError('tt.tag takes an array and names, as in tt.tag(y, "blur") or tt.tag(y, stage=1)')
    if not all(isinstance(value, int | float | str) for value in values.values()):
        raise UsageError("a tag's value is a bool, a number or a string")
    if isinstance(subject, Traced):
        with subject.located():
            marker = loops.named("copy", [subject.tensor], tensors.empty(subject.shape, subject.dtype))
            marker.value.owner.attributes[_TAGS] = attribute(dict.fromkeys(names, True) | values)
            return Traced(marker, subject, Selection.of(..., subject.shape))
    if hasattr(subject, "aval") or type(subject).__module__.startswith("torch"):
        raise UsageError(
            "tt.tag is for NumPy functions: use jax.named_scope in JAX, and submodules in PyTorch"
        )
    return subject


@contextmanager
def _scope(name: str) -> Iterator[None]:
    state = recording.current() or recording.Recording()
    state.scopes.append(name)
    try:
        yield
    finally:
        state.scopes.pop()


def _with_tags_in_place(module: ir.Module, name: str) -> ir.Module:
    """Merge the chains of scalar ops up to each marker, and then move its tags to the op before it."""
    with scratch_folder() as folder:
        module = normalised(write_module(module, folder / "traced.mlirbc"), name)
    for marker in [op for op in every_op(module.operation) if _TAGS in op.attributes]:
        tags, value = marker.attributes[_TAGS], marker.operands[0]
        del marker.attributes[_TAGS]
        maker = _maker(value)
        for each in tags:
            (marker if maker is None else maker).attributes[each.name] = each.attr
        if maker is not None:
            marker.result.replace_all_uses_with(value)
            marker.erase()
    return module


def _maker(value: ir.Value) -> ir.OpView | None:
    """The linalg op that computes a value, seen through the axes of size 1 that `keepdims` adds."""
    if not isinstance(value, ir.OpResult):
        return None
    op = value.owner
    if op.name == "tensor.expand_shape":
        before, after = ([size for size in each.type.shape if size != 1] for each in (op.operands[0], value))
        return _maker(op.operands[0]) if before == after else None
    return op if op.name.startswith("linalg.") else None


def _stand_ins(example: Any, main: Function) -> Any:
    if isinstance(example, dict):
        return {key: _stand_ins(each, main) for key, each in example.items()}
    if isinstance(example, tuple | list):
        return getattr(example, "_make", type(example))(_stand_ins(each, main) for each in example)
    if isinstance(example, float) and not isinstance(example, np.generic):
        example = np.float32(example)
    if not hasattr(example, "shape"):
        example = np.asarray(example)
    return Traced(main.add_argument(tuple(example.shape), np.dtype(example.dtype).newbyteorder("=")))


def leaves(result: Any) -> list[Any]:
    if isinstance(result, dict | tuple | list):
        return [
            leaf
            for each in (result.values() if isinstance(result, dict) else result)
            for leaf in leaves(each)
        ]
    return [result]
