"""Ops that write into a tensor, as ops that make a new one."""

from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..lowerings.shapes import PERMUTES, RESHAPES
from ..lowerings.table import overloads

aten = torch.ops.aten

_RESHAPES, _PERMUTES = overloads(RESHAPES), overloads(PERMUTES)


def out_of_place(op: Any, args: Any, kwargs: Any) -> Callable[[], Sequence[tuple[Any, Any]]] | None:
    """For `add_` or `add(out=)`, a call that pairs each tensor that is written to with its new value."""
    name = op.overloadpacket.__name__
    if outs := [each.name for each in op._schema.arguments if each.is_out]:
        rest = {key: value for key, value in kwargs.items() if key not in outs}

        def with_outs() -> Sequence[tuple[Any, Any]]:
            values = op.overloadpacket(*args, **rest)
            return list(zip(map(kwargs.get, outs), values if len(outs) > 1 else [values]))

        return with_outs
    functional = name.replace("__i", "__", 1) if name.startswith("__i") else name.removesuffix("_")
    if op.namespace != "aten" or functional == name or not hasattr(aten, functional):
        return None
    return lambda: [(args[0], getattr(aten, functional)(*args, **kwargs))]


def undo_view(op: Any, x: Any, arguments: Sequence[Any], part: Any) -> Any:
    """`x`, with `part` in the place of its view `op(x, *arguments)`."""
    if op in _RESHAPES or (op is aten.expand.default and x.numel() == part.numel()):
        return part.reshape(x.shape)
    if op in _PERMUTES:
        order = [axis % x.ndim for axis in arguments[0]]
        return part.permute([order.index(axis) for axis in range(x.ndim)])
    if op is aten.slice.Tensor:
        return aten.slice_scatter(x, part, *arguments)
    if op is aten.select.int:
        return aten.select_scatter(x, part, *arguments)
    if op is aten.view.dtype:
        return part.view(x.dtype)
    places = op(torch.arange(x.numel()).view(x.shape), *arguments[: 1 if op is aten.expand.default else None])
    return x.flatten().index_put([places], part).view(x.shape)
