"""Branches and loops, and sequences and optionals whose structure is known during the import."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ....errors import PayloadError
from .. import layout, regions, sizes
from ..arrays import Array, constant, lift
from ..elements import INT64
from ..nodes import Node, Subgraph, amounts, integers, lowers
from ..sizes import Size

Arrays = tuple[Array, ...]
"""A sequence."""


def _tensors(values: Sequence[Any]) -> list[Array]:
    if not all(isinstance(each, Array) for each in values):
        raise PayloadError("a sequence or an optional cannot depend on data or on open sizes")
    return list(values)


@lowers("If")
def branch(condition: Array, *, then_branch: Subgraph, else_branch: Subgraph) -> list[Any]:
    if condition.numbers is not None:
        return then_branch() if condition.numbers.item() else else_branch()
    return regions.branch(condition, lambda: _tensors(then_branch()), lambda: _tensors(else_branch()))


@lowers("Loop")
def loop(
    limit: Array | None = None, condition: Array | None = None, *state: Any, body: Subgraph
) -> list[Any]:
    if limit is None and condition is None:
        raise PayloadError("it has no limit and no condition, and would never end")
    count = np.iinfo(INT64).max if limit is None else sizes.maximum(amounts(limit)[0], 0)
    is_going = constant(True) if condition is None else layout.reshape(condition, ())
    if not all(isinstance(each, Array) for each in state):
        return _unrolled(count, is_going, list(state), body)

    def step(number: Size, before: list[Array]) -> tuple[list[Array], list[Array]]:
        goes_on, *results = _tensors(body(lift(number, INT64), constant(True), *before[1:]))
        return [layout.reshape(goes_on, ()), *results[: len(state)]], results[len(state) :]

    repeat = regions.repeat if condition is None else regions.repeat_while
    return repeat(count, [is_going, *state], step)[1:]


def _unrolled(count: Size, is_going: Array, state: list[Any], body: Subgraph) -> list[Any]:
    """A loop that builds a sequence."""
    rows, number = list[list[Array]](), 0
    while is_going.numbers is not None and isinstance(count, int):
        if number == count or not is_going.numbers.item():
            return [*state, *(layout.stack(each, 0) for each in zip(*rows))]
        is_going, *results = body(constant(number), is_going, *state)
        state, number = results[: len(state)], number + 1
        rows.append(results[len(state) :])
    raise PayloadError("a loop over a sequence must have a constant number of steps")


@lowers("Scan")
def scan(
    *inputs: Array,
    body: Subgraph,
    num_scan_inputs: int,
    scan_input_axes: Sequence[int] = (),
    scan_input_directions: Sequence[int] = (),
    scan_output_axes: Sequence[int] = (),
    scan_output_directions: Sequence[int] = (),
    node: Node,
) -> list[Array]:
    if node.opset < 9:
        raise PayloadError("the batched form of opset 8 is not supported")
    state, scanned = inputs[:-num_scan_inputs], inputs[-num_scan_inputs:]
    sources = [layout.move_axis(x, _or_0(scan_input_axes, n), 0) for n, x in enumerate(scanned)]
    count = functools.reduce(sizes.unify, (x.shape[0] for x in sources))

    def step(number: Size, before: list[Array]) -> tuple[list[Array], list[Array]]:
        places = (
            count - 1 - number if _or_0(scan_input_directions, n) else number for n in range(len(sources))
        )
        results = _tensors(body(*before, *(layout.pick(x, 0, place) for x, place in zip(sources, places))))
        return results[: len(state)], results[len(state) :]

    results = regions.repeat(count, state, step)
    stacks = [
        layout.flip(x, 0) if _or_0(scan_output_directions, n) else x
        for n, x in enumerate(results[len(state) :])
    ]
    return [
        *results[: len(state)],
        *(layout.move_axis(x, 0, _or_0(scan_output_axes, n)) for n, x in enumerate(stacks)),
    ]


def _or_0(values: Sequence[int], number: int) -> int:
    return values[number] if values else 0


@lowers("SequenceConstruct", "SequenceEmpty")
def sequence(*items: Array, dtype: int = 1) -> Arrays:
    return items


def _position(given: Array | None, default: int, count: int, spare: int = 0) -> int:
    (position,) = [default] if given is None else integers(given, "position")
    if not -count <= position < count + spare:
        raise PayloadError(f"position {position} is outside a sequence of {count}")
    return position + count * (position < 0)


@lowers("SequenceAt")
def item_at(items: Arrays, position: Array) -> Array:
    return items[_position(position, 0, len(items))]


@lowers("SequenceInsert")
def insert_item(items: Arrays, item: Array, position: Array | None = None) -> Arrays:
    place = _position(position, len(items), len(items), spare=1)
    return (*items[:place], item, *items[place:])


@lowers("SequenceErase")
def erase_item(items: Arrays, position: Array | None = None) -> Arrays:
    return layout.replaced(items, _position(position, -1, len(items)))


@lowers("SequenceLength")
def count_items(items: Arrays) -> Array:
    return constant(len(items))


@lowers("ConcatFromSequence")
def join_items(items: Arrays, *, axis: int, new_axis: int = 0) -> Array:
    return (layout.stack if new_axis else layout.concatenate)(items, axis)


@lowers("SplitToSequence")
def split_to_items(x: Array, split: Array | None = None, *, axis: int = 0, keepdims: int = 1) -> Arrays:
    axis = layout.axis_of(axis, x.rank)
    if split is not None and split.rank:
        return tuple(layout.split(x, axis, amounts(split)))
    size, (each,) = x.shape[axis], [1] if split is None else integers(split, "split")
    if not isinstance(size, int):
        raise PayloadError("the length of a sequence cannot depend on an open size")
    parts = layout.split(x, axis, [min(each, size - start) for start in range(0, size, each)])
    return tuple(parts if keepdims or split is not None else (layout.squeeze(part, axis) for part in parts))


@lowers("Optional", "OptionalGetElement")
def optional(x: Any = None, *, type: Any = None) -> list[Any]:
    return [x]


@lowers("OptionalHasElement")
def has_element(x: Any = None) -> Array:
    return constant(x is not None)
