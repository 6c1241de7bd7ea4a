"""What a lowering is: a function whose parameters are a node's inputs, and then its attributes by name.

So an input or an attribute that a lowering does not know is refused, and never ignored. A parameter that
was an attribute in older opsets takes either a list or an array.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
import onnx

from ...errors import PayloadError
from ..building.scalars import DType, kind
from . import sizes
from .arrays import Array
from .indexing import read_sizes
from .sizes import Shape, Size

Lowering = TypeVar("Lowering", bound=Callable[..., Any])
Subgraph = Callable[..., list[Any]]
"""A graph attribute. Calling it on its inputs writes its nodes, and gives its outputs."""
Integers = Array | Sequence[int]

MICROSOFT = "com.microsoft."
LOWERINGS: dict[str, Callable[..., Any]] = {}


@dataclass(frozen=True)
class Node:
    """Given to a lowering that has a parameter called `node`."""

    opset: int
    outputs: int


def lowers(*ops: str) -> Callable[[Lowering], Lowering]:
    def register(lowering: Lowering) -> Lowering:
        LOWERINGS.update(dict.fromkeys(ops, lowering))
        return lowering

    return register


def dtype_of(code: int) -> DType:
    dtype = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(code))
    kind(dtype)
    return dtype


def fixed(given: Any, what: str) -> np.ndarray:
    """The value of a parameter that decides what code is written."""
    if not isinstance(given, Array):
        return np.asarray(given)
    if given.numbers is None:
        raise PayloadError(f"its {what} must be constant: make that input an initializer")
    return given.numbers


def integers(given: Integers | int, what: str) -> list[int]:
    return [int(each) for each in fixed(given, what).flat]


def amounts(given: Integers | int) -> list[Size]:
    return read_sizes(given) if isinstance(given, Array) else integers(given, "sizes")


def shape_from(given: Integers | int) -> Shape:
    shape = tuple(amounts(given))
    for size in shape:
        sizes.require_at_most(0, size, "a size cannot be negative")
    return shape


def option(name: str, value: Any, choices: Mapping[Any, Any] | Sequence[Any]) -> Any:
    """Refuse a value that is not among the choices. From a mapping, give what it maps to."""
    if value not in choices:
        raise PayloadError(f"{name} = {value!r} is not supported", choices=map(str, choices))
    return choices[value] if isinstance(choices, Mapping) else value
