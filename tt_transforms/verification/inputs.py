"""Seeded random arguments that suit a program."""

import math
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Any

import numpy as np

from ..errors import PayloadError
from ..frontends.walking import every_op
from ..program import Kind, Op, Type, Value
from ..targets.signature import Signature

MOST_INPUT_BYTES = 8 * 2**30

_USUAL_SIZE = 37
_LONG_SIZE = 1031
_MOST_POINTS = 2**24
_LOOKUPS = ("tensor.extract", "iree_linalg_ext.gather", "iree_linalg_ext.scatter")


class Sign(StrEnum):
    """Padding with zeros goes unseen in a max of mixed values, but not in one of negative values."""

    MIXED = "mixed"
    POSITIVE = "all-positive"
    NEGATIVE = "all-negative"


def seeded_inputs(
    function: Op | Signature, seed: int = 0, sign: Sign = Sign.MIXED, sizes: Sequence[int] | None = None
) -> list[np.ndarray]:
    """Arguments for a function. `sizes` has a size for each set of dynamic dimensions that must agree.

    Mixed floats are uniform in (-1, 1). Floats of one sign have magnitudes from 1/2 to 2, so that long
    products neither vanish nor overflow. Weights are scaled down by their fan-in, as in a real network.
    """
    signature = function if isinstance(function, Signature) else Signature.of(function)
    shapes = [list(type_.shape) for type_ in signature.inputs]
    for tie, size in zip(signature.ties, sizes or [_USUAL_SIZE] * len(signature.ties)):
        for argument, axis in tie.dimensions:
            shapes[argument][axis] = size if tie.size is None else tie.size
    types = [
        Type(tuple(shape), each.element, each.is_tensor) for shape, each in zip(shapes, signature.inputs)
    ]
    if (total := sum(type_.nbytes for type_ in types)) > MOST_INPUT_BYTES:
        raise PayloadError(
            f"the arguments of @{signature.name} take {total / 2**30:.3g} GiB, "
            f"and random ones are made up to {MOST_INPUT_BYTES // 2**30} GiB"
        )
    # With only a signature to go by, any integer may be an index.
    indexes, fan_ins = True, [1] * len(types)
    if isinstance(function, Op):
        indexes = any(type_.dtype.kind in "iu" for type_ in types) and uses_any(function, _LOOKUPS)
        fan_ins = list(map(_fan_in, function.arguments))
    random = np.random.default_rng(seed)
    return [
        _integers(random, type_, sign, indexes)
        if type_.dtype.kind in "biu"
        else _floats(random, type_, sign, fan_in)
        for type_, fan_in in zip(types, fan_ins)
    ]


def trial_sizes(function: Op, *, thorough: bool) -> Iterator[tuple[int, ...]]:
    """Sizes for the dynamic dimensions: odd, aligned, tiny, and each in turn longer than any likely tile."""
    signature = Signature.of(function)
    count = len(signature.ties)
    free = [number for number, tie in enumerate(signature.ties) if tie.size is None]
    sizes = [(_USUAL_SIZE,) * count, (64,) * count, (10,) * count, (1,) * count]
    if thorough:
        sizes += [tuple(_LONG_SIZE if n == long else 7 + n for n in range(count)) for long in free]
    small = [each for each in sizes if math.prod(each[n] for n in free) <= _MOST_POINTS]
    return iter(dict.fromkeys(small if free else sizes[:1]))


def uses_any(function: Op, names: Sequence[str]) -> bool:
    """Whether the function's program has one of these ops, also inside a linalg body."""
    return any(op.name in names for op in every_op(function.program.module.operation))


def _floats(random: np.random.Generator, type_: Type, sign: Sign, fan_in: int) -> np.ndarray:
    values = random.random(type_.size, np.float32) * 2 - 1
    if sign is Sign.MIXED:
        values *= min(1, math.sqrt(3 / fan_in))
    else:
        np.exp2(values, out=values)
        values *= (1 if sign is Sign.POSITIVE else -1) / fan_in
    return values.astype(type_.dtype, copy=False).reshape(type_.shape)  # type: ignore[arg-type]


def _integers(random: np.random.Generator, type_: Type, sign: Sign, indexes: bool) -> np.ndarray:
    """Never a zero to divide by; but only 0 and 1 if they may be indices, and small if they may be sizes."""
    if indexes or type_.dtype.kind == "b":
        values = random.integers(0, 2, type_.size)
    elif not type_.shape:
        values = random.integers(2, 9, type_.size)
    else:
        signs: dict[Sign, Any] = {
            Sign.MIXED: random.choice([-1, 1], type_.size),
            Sign.POSITIVE: 1,
            Sign.NEGATIVE: -1,
        }
        values = random.integers(1, 100, type_.size) * signs[sign]
    return values.astype(type_.dtype).reshape(type_.shape)  # type: ignore[arg-type]


def _fan_in(value: Value) -> int:
    """How many products are summed, if the value's first use is as the weights of such a sum."""
    while value.users:
        op = value.users[0]
        if op.structured and op.kind in (Kind.CONTRACTION, Kind.CONVOLUTION):
            if op.structured.inputs[-1] is value and op.structured.inputs[0] is not value:
                return max(
                    1, math.prod(op.structured.extents[d] or _USUAL_SIZE for d in op.structured.reductions)
                )
            break
        moves = op.kind is Kind.OTHER or (op.structured and op.structured.body[0].op == "operand")
        if not moves or not op.results or not op.results[0].type.is_tensor:
            break
        value = op.results[0]
    return 1
