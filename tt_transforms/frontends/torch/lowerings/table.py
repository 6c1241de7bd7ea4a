"""The ops that are written as linalg directly."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch

Rule = TypeVar("Rule", bound=Callable[..., Any])

LOWERINGS: dict[Any, Callable[..., Any]] = {}
"""Each takes the `Spec` of the result and then the op's arguments in order, with `Array`s for tensors."""


def overloads(names: str) -> list[Any]:
    """The ops named as in "aten.sum.dim_IntList prims.sum". With no overload named, the default is meant."""
    parts = ([*name.split("."), "default"][:3] for name in names.split())
    return [getattr(getattr(getattr(torch.ops, space), op), overload) for space, op, overload in parts]


def registers(table: dict[Any, Callable[..., Any]], names: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        table.update(dict.fromkeys(overloads(names), rule))
        return rule

    return register


def lowers(names: str) -> Callable[[Rule], Rule]:
    return registers(LOWERINGS, names)
