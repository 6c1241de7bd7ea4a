"""What a function tells its callers beyond its types: the signs of its integers, and its run-time checks.

All of it is kept in `iree.reflection`, the one attribute that each of IREE's importers carries over:

    attributes {iree.reflection = {tt.argument.0 = "ui8", tt.result.0 = "i1", tt.check.0 = "bad index"}}
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from iree.compiler import ir

from ..errors import PayloadError
from .types import DTYPES

_REFLECTION = "iree.reflection"
ARGUMENT, RESULT, CHECK = "tt.argument.", "tt.result.", "tt.check."
NAME, WEIGHTS, SUBNORMALS = "tt.name.", "tt.weights.", "tt.subnormals."
UPDATES = "tt.updates"
"""On a result, the number of the argument whose new value it is."""
_ELEMENTS = {dtype: name for name, dtype in DTYPES.items() if name == "i1" or name.startswith(("si", "ui"))}


def declare_types(function: ir.Operation, arguments: Sequence[Any] = (), results: Sequence[Any] = ()) -> None:
    """Give the NumPy dtypes in which callers pass the arguments and get the results.

    The bits are not converted, so each must be as wide as the function's own type: uint8 or bool for i8.
    None and floating-point types say nothing. What was declared before stays.
    """
    entries = {
        f"{side}{number}": _ELEMENTS[np.dtype(dtype)]
        for side, dtypes in ((ARGUMENT, arguments), (RESULT, results))
        for number, dtype in enumerate(dtypes)
        if dtype is not None and np.dtype(dtype) in _ELEMENTS
    }
    _add(function, entries)


def declare_checks(function: ir.Operation, messages: Sequence[str]) -> None:
    """Make run-time checks of the function's last results, one for each message, after any earlier checks.

    Callers do not see those results. If any element of one is not zero, the call raises its message. The
    function runs to its end first, so it must still keep a bad index inside its array.
    """
    first = len(declared(function, CHECK))
    _add(function, {f"{CHECK}{number}": message for number, message in enumerate(messages, first)})


def declare_names(function: ir.Operation, names: Sequence[str]) -> None:
    """Let callers pass the arguments by these keywords."""
    _add(function, {f"{NAME}{number}": name for number, name in enumerate(names)})


def declare_weights(function: ir.Operation, file: str) -> None:
    """Name the safetensors file that has the module's parameters."""
    _add(function, {f"{WEIGHTS}0": file}, replaces=True)


def declare_flushing(function: ir.Operation) -> None:
    """Have subnormal numbers count as zero."""
    _add(function, {f"{SUBNORMALS}0": "zero"})


def declared(function: ir.Operation, prefix: str) -> dict[int, str]:
    """The function's entries of one kind, by number."""
    found = {}
    for name, value in _reflection(function).items():
        if name.startswith(prefix):
            number = name.removeprefix(prefix)
            if not (number.isdecimal() and isinstance(value, ir.StringAttr)):
                raise PayloadError(f"{_REFLECTION} has {name} = {value}, but takes {prefix}<number> = <text>")
            found[int(number)] = value.value
    return dict(sorted(found.items()))


def _reflection(function: ir.Operation) -> dict[str, ir.Attribute]:
    if _REFLECTION not in function.attributes or not isinstance(
        entries := function.attributes[_REFLECTION], ir.DictAttr
    ):
        return {}
    return {each.name: each.attr for each in entries}


def _add(function: ir.Operation, entries: Mapping[str, str], replaces: bool = False) -> None:
    if entries:
        with function.context:
            added = {name: ir.StringAttr.get(text) for name, text in entries.items()}
            function.attributes[_REFLECTION] = ir.DictAttr.get(
                added | _reflection(function) | (added if replaces else {})
            )
