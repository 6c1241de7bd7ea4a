"""The arguments that a program takes: their types, and which dynamic sizes must agree."""

import sys
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..errors import CheckError, PayloadError, UsageError
from ..program import Op, Program, Type, Value, interface
from ..program.parameters import Parameter, parameters
from ..program.types import DTYPES

_ENCODING = "iree.abi.encoding"


@dataclass(frozen=True)
class Tie:
    """Dynamic dimensions, as (argument, axis), that have one size; `size` if the program fixes it."""

    dimensions: tuple[tuple[int, int], ...]
    size: int | None


@dataclass(frozen=True)
class Signature:
    name: str
    inputs: tuple[Type, ...]
    outputs: tuple[Type, ...]
    ties: tuple[Tie, ...] = ()
    checks: tuple[str, ...] = ()
    """The message of each run-time check. The function returns their verdicts after `outputs`."""
    updates: tuple[tuple[int, int], ...] = ()
    """Pairs of a result and the argument whose new value it is. A call writes it there instead."""
    has_state: bool = False
    """Whether the module remembers anything from one call to the next."""
    from_state: tuple[int, ...] = ()
    """The results that are read straight from that state."""
    names: tuple[str, ...] = ()
    """The arguments' keywords, if they have any."""
    parameters: tuple[Parameter, ...] = ()
    """The weights that are outside the module."""
    weights: str | None = None
    """The file that has them."""
    flushes: bool = False
    """Whether its source takes subnormal numbers for zero."""

    @classmethod
    def of(cls, function: Program | Op) -> "Signature":
        """The signature of a function, or of a program's entry."""
        function = function.entry if isinstance(function, Program) else function
        inputs = _declared(function, "arg_attrs", interface.ARGUMENT, function.arguments)
        returned = _declared(function, "res_attrs", interface.RESULT, function.children[-1].operands)
        checks = tuple(interface.declared(function.ir, interface.CHECK).values())
        if len(checks) > len(returned):
            raise PayloadError(f"@{function.symbol} declares more checks than it has results")
        outputs = returned[: len(returned) - len(checks)]
        dynamic = not all(type_.is_static for type_ in inputs)
        return cls(
            function.symbol,
            inputs,
            outputs,
            _ties(function) if dynamic else (),
            checks,
            _updates(function, inputs, outputs),
            any("is_mutable" in op.attributes for op in function.program.root.children),
            tuple(n for n, value in enumerate(function.children[-1].operands) if _is_loaded(value)),
            names=tuple(interface.declared(function.ir, interface.NAME).values()),
            parameters=tuple(parameters(function.program.module.operation)),
            weights=interface.declared(function.ir, interface.WEIGHTS).get(0),
            flushes=bool(interface.declared(function.ir, interface.SUBNORMALS)),
        )

    @classmethod
    def from_fields(cls, fields: Mapping[str, Any]) -> "Signature":
        """From what JSON makes of `dataclasses.asdict`."""
        inputs, outputs = (
            tuple(Type(tuple(each["shape"]), each["element"], each["is_tensor"]) for each in fields[side])
            for side in ("inputs", "outputs")
        )
        return cls(
            fields["name"],
            inputs,
            outputs,
            tuple(Tie(tuple(map(tuple, tie["dimensions"])), tie["size"]) for tie in fields["ties"]),
            tuple(fields["checks"]),
            tuple(map(tuple, fields["updates"])),
            fields["has_state"],
            tuple(fields["from_state"]),
            names=tuple(fields["names"]),
            parameters=tuple(Parameter(*each) for each in fields["parameters"]),
            weights=fields["weights"],
            flushes=fields.get("flushes", True),
        )

    @cached_property
    def visible(self) -> list[int]:
        """The numbers of the results that a call returns."""
        return [number for number in range(len(self.outputs)) if number not in dict(self.updates)]

    def in_order(self, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Sequence[Any]:
        """With those that are given by keyword in their places. PyTorch keeps no capitals in names."""
        named, rest = {key.lower(): value for key, value in keywords.items()}, self.names[len(arguments) :]
        if unknown := named.keys() - rest:
            raise UsageError(f"@{self.name} has no further argument named {min(unknown)}", choices=rest)
        if missing := [name for name in rest if name not in named]:
            raise UsageError(f"@{self.name} also needs {', '.join(missing)}")
        return [*arguments, *(named[name] for name in rest)]

    def destinations(self, arguments: Sequence[Any], out: Any) -> dict[int, Any]:
        """The caller's array for each result that has one, by the result's number."""
        outs = () if out is None else out if isinstance(out, tuple | list) else (out,)
        if out is not None and len(outs) != len(self.visible):
            raise UsageError(f"out has {len(outs)} arrays, but @{self.name} has {len(self.visible)} results")
        given = {number: each for number, each in zip(self.visible, outs) if each is not None}
        return given | {result: arguments[argument] for result, argument in self.updates}

    def __str__(self) -> str:
        return f"@{self.name}({', '.join(map(str, self.inputs))}) -> ({', '.join(map(str, self.outputs))})"

    def accept(self, arguments: Sequence[Any]) -> list[np.ndarray]:
        """The arguments as arrays of the right types, or an error that says what is wrong with them."""
        self._check_count(arguments)
        arrays = [as_array(each, type_, n) for n, (each, type_) in enumerate(zip(arguments, self.inputs))]
        self.check(arrays)
        return [array.view(type_.dtype) for array, type_ in zip(arrays, self.inputs)]

    def check(self, arrays: Sequence[Any]) -> None:
        """Refuse anything whose `shape` or `dtype` the function does not take."""
        self._check_count(arrays)
        for number, (array, type_) in enumerate(zip(arrays, self.inputs)):
            if array.shape != type_.shape and not _fits(array.shape, type_.shape):
                raise self._refusal(number, f"has shape {array.shape}")
            if array.dtype != type_.dtype and not _fills_signless(array.dtype, type_):
                raise self._refusal(
                    number, f"holds {array.dtype}", f": convert it with .astype({type_.dtype})"
                )
        for tie in self.ties:
            first, axis = tie.dimensions[0]
            needed = arrays[first].shape[axis] if tie.size is None else tie.size
            for number, other in tie.dimensions:
                if arrays[number].shape[other] != needed:
                    why = f", like axis {axis} of argument {first}" if tie.size is None else ""
                    raise UsageError(
                        f"argument {number} of @{self.name} has shape {arrays[number].shape}, "
                        f"but its axis {other} must have size {needed}{why}"
                    )

    def passed(self, returned: Sequence[Any]) -> list[Any]:
        """What the caller gets of all that the function returned, unless one of its checks failed."""
        for message, failed in zip(self.checks, returned[len(self.outputs) :], strict=True):
            if np.count_nonzero(failed):
                raise CheckError(message)
        return list(returned[: len(self.outputs)])

    def _check_count(self, arguments: Sequence[Any]) -> None:
        if len(arguments) != len(self.inputs):
            raise UsageError(
                f"{self} takes {len(self.inputs)} argument{'s' * (len(self.inputs) != 1)}, "
                f"but got {len(arguments)}"
            )

    def _refusal(self, number: int, fault: str, advice: str = "") -> UsageError:
        wanted = self.inputs[number]
        return UsageError(f"argument {number} of @{self.name} {fault}, but must be {wanted}{advice}")


def as_array(argument: Any, type_: Type | None = None, number: int = 0) -> np.ndarray:
    """Python numbers and lists take the parameter's element type. Arrays keep their own, and their memory."""
    try:
        if (torch := sys.modules.get("torch")) and isinstance(argument, torch.Tensor):
            return _from_torch(argument, torch)
        if hasattr(argument, "__dlpack__") and not hasattr(argument, "__array__"):
            return np.from_dlpack(argument)
        array = np.asarray(argument)
        if type_ is not None and not hasattr(argument, "dtype"):
            if array.dtype.kind not in ("biu" if type_.dtype.kind in "biu" else "biuf"):
                raise TypeError(f"it holds {array.dtype}")
            return np.asarray(argument, type_.dtype)
    except (TypeError, ValueError, OverflowError, RuntimeError, BufferError) as problem:
        kind, wanted = type(argument).__name__, f" of {type_}" if type_ else ""
        raise UsageError(f"argument {number}, a {kind}, is no array{wanted}: {problem}") from None
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def _from_torch(tensor: Any, torch: Any) -> np.ndarray:
    if tensor.requires_grad:
        tensor = tensor.detach()
    if tensor.dtype is torch.bfloat16:
        return tensor.resolve_neg().view(torch.int16).numpy().view(DTYPES["bf16"])
    return tensor.resolve_neg().numpy() if tensor.is_neg() else tensor.numpy()


def as_destination(given: Any, signature: Signature, number: int) -> np.ndarray:
    """The caller's memory for a result, as an array."""
    type_, updated = signature.outputs[number], dict(signature.updates).get(number)
    what = f"the array for result {number}" if updated is None else f"argument {updated}, which is updated,"
    is_array = isinstance(given, np.ndarray) or hasattr(given, "__dlpack__")
    array = given if isinstance(given, np.ndarray) else as_array(given) if is_array else None
    if array is None or not array.flags.writeable:
        raise UsageError(f"{what} must be an array or a tensor that @{signature.name} may write")
    if not _fits(array.shape, type_.shape) or not (
        array.dtype == type_.dtype or _fills_signless(array.dtype, type_)
    ):
        raise UsageError(f"{what} has shape {array.shape} and holds {array.dtype}, but must be {type_}")
    return array if array.dtype == type_.dtype else array.view(type_.dtype)


def _updates(function: Op, inputs: Sequence[Type], outputs: Sequence[Type]) -> tuple[tuple[int, int], ...]:
    attributes = enumerate(function.attributes.get("res_attrs", ()))
    pairs = tuple((n, each[interface.UPDATES].value) for n, each in attributes if interface.UPDATES in each)
    for result, argument in pairs:
        if result >= len(outputs) or argument not in range(len(inputs)):
            raise PayloadError(f"result {result} of @{function.symbol} cannot update argument {argument}")
    return pairs


def _is_loaded(value: Value) -> bool:
    while value.producer and value.producer.name.startswith(("tensor.", "util.")) and value.producer.operands:
        value = value.producer.operands[0]
    return value.producer is not None and "global" in value.producer.name


def _declared(function: Op, attribute: str, side: str, values: Sequence[Value]) -> tuple[Type, ...]:
    """Inside a function integers have no sign, so IREE and our frontends keep it in attributes."""
    encodings = enumerate(function.attributes.get(attribute, ()))
    elements = {n: Type.of(each[_ENCODING].value).element for n, each in encodings if _ENCODING in each}
    types = [value.type for value in values]
    for number, element in (elements | interface.declared(function.ir, side)).items():
        if number >= len(types) or element not in DTYPES:
            raise PayloadError(f"@{function.symbol} declares {side}{number} as {element!r}, which cannot be")
        if types[number].element not in DTYPES:  # a buffer view, once IREE has wrapped the function
            continue
        if DTYPES[element].itemsize != types[number].dtype.itemsize:
            raise PayloadError(f"@{function.symbol} declares {side}{number}, a {types[number]}, as {element}")
        types[number] = replace(types[number], element=element)
    return tuple(types)


def _fits(shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> bool:
    return len(shape) == len(wanted) and all(want in (None, size) for size, want in zip(shape, wanted))


def _fills_signless(dtype: np.dtype[Any], type_: Type) -> bool:
    """Where no frontend declared a sign, as in linalg written by hand, each op chooses its own."""
    is_signless = type_.element.startswith("i") and type_.dtype.kind == "i"
    return is_signless and dtype.kind == "u" and dtype.itemsize == type_.dtype.itemsize


def _ties(function: Op) -> tuple[Tie, ...]:
    parents: dict[Hashable, Hashable] = {}

    def root(size: Hashable) -> Hashable:
        while size in parents:
            size = parents[size]
        return size

    for op in function.children:
        for pair in _equal_sizes(op):
            kept, merged = sorted(map(root, pair), key=lambda size: not isinstance(size, int))
            if kept != merged and not isinstance(merged, int):
                parents[merged] = kept
    groups: dict[Hashable, list[tuple[int, int]]] = {}
    for value in function.arguments:
        for axis, size in enumerate(value.type.shape):
            if size is None:
                groups.setdefault(root((value, axis)), []).append((value.number, axis))
    return tuple(Tie(tuple(group), key if isinstance(key, int) else None) for key, group in groups.items())


def _size(value: Value, axis: int) -> Hashable:
    static = value.type.shape[axis]
    return (value, axis) if static is None else static


def _equal_sizes(op: Op) -> Iterator[tuple[Hashable, Hashable]]:
    """Pairs of sizes that `op` needs equal: each a number, a (tensor, axis), an index value or a loop."""
    if op.structured:
        for operand, indices in zip(op.operands, op.structured.maps):
            for axis, index in enumerate(indices):
                if index.dim is not None:
                    yield _size(operand, axis), (op, index.dim)
        alike = list(zip(op.structured.inits, op.results))
    elif op.name == "tensor.dim" and op.operands[1].constant is not None:
        yield op.results[0], _size(op.operands[0], int(op.operands[1].constant))
        return
    elif op.name == "tensor.empty":
        dynamic = (axis for axis, size in enumerate(op.results[0].type.shape) if size is None)
        yield from (((op.results[0], axis), size) for axis, size in zip(dynamic, op.operands))
        return
    elif op.name in ("tensor.cast", "linalg.softmax") or op.name.startswith(("arith.", "math.")):
        alike = [(each, op.results[0]) for each in op.operands if each.type.is_tensor]
    else:
        return
    for a, b in alike:
        yield from ((_size(a, axis), _size(b, axis)) for axis in range(len(a.type.shape)))
