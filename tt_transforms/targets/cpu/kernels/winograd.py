"""3x3 convolutions with fewer multiplications, by Winograd's minimal filtering.

Input tiles and filters are transformed, multiplied place by place as a batch of matmuls, and transformed
back. That would smear a NaN or an infinity over its whole tile, so such tiles are summed again directly.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ....formula.expr import (
    Expr,
    Guard,
    Load,
    Reduce,
    apply,
    find,
    load,
    pick,
    reduce,
    repair,
    substitute,
    swap,
)
from ....formula.indices import Affine, Var, affine, minimum
from ..machine import Machine
from .fusion import factors
from .knobs import Knobs
from .products import register_block
from .stage import Stage, merge
from .taps import weighted_sum

_POINTS = {2: (0, 1, -1), 4: (0, 1, -1, 2, -2)}
# What an element of a transformed array costs, in multiply-adds: computing, writing and reading it.
_TRANSFORM_COST, _FILTER_COST = 11, 14


@dataclass(frozen=True)
class _Convolution:
    node: Reduce
    image: Expr
    weights: Expr
    places: tuple[Var, Var]
    window: tuple[Var, Var]
    channel: Var
    filter: Var
    batch: tuple[Var, ...]


def with_winograd(stage: Stage, machine: Machine, knobs: Knobs) -> list[Stage]:
    """The four stages that replace a convolution where that pays, and otherwise the stage itself."""
    found = _convolution(stage)
    if found is None:
        return [stage]
    sides = [side for side in _POINTS if all(var.size >= side for var in found.places)]
    side = (
        min([0, *sides], key=lambda n: _multiplications(found, n))
        if knobs.winograd is None
        else knobs.winograd
    )
    return _transformed(stage, found, side, machine, knobs) if side in sides else [stage]


def _convolution(stage: Stage) -> _Convolution | None:
    sums = find(Reduce, stage.value)
    pair = factors(sums[0]) if len(sums) == 1 and len(sums[0].over) == 3 else None
    if pair is None or sums[0].element != "f32" or find(Guard, stage.value):
        return None
    for image, weights in (pair, pair[::-1]):
        if not isinstance(image, Load) or not all(var.extent.is_constant for var in stage.vars):
            continue
        step = image.address.stride
        own = [var for var in stage.vars if var not in weights.vars]
        slides = [(var, k) for var in own for k in sums[0].over if k.size == 3 and step(var) == step(k)]
        filters = [var for var in stage.vars if var not in own]
        if len({k for _, k in slides}) != 2 or len(slides) != 2 or len(filters) != 1:
            continue
        if step(filters[0]) == 0 and all(step(var) for var, _ in slides) and slides[0][0] is not slides[1][0]:
            places, window = zip(*slides)
            (channel,) = (var for var in sums[0].over if var not in window)
            batch = tuple(var for var in own if var not in places)
            return _Convolution(sums[0], image, weights, places, window, channel, filters[0], batch)
    return None


def _multiplications(found: _Convolution, side: int) -> float:
    channels, filters = found.channel.size, found.filter.size
    images = math.prod(var.size for var in found.batch)
    if not side:
        return 9 * images * math.prod(var.size for var in found.places) * channels * filters
    tiles = images * math.prod(-(-var.size // side) for var in found.places)
    is_constant = all(each.tensor.is_constant for each in find(Load, found.weights))
    weights = channels * filters * (_FILTER_COST / 3 if is_constant else _FILTER_COST)
    data = tiles * (max(channels, 8) + max(filters, 8)) * _TRANSFORM_COST
    return 1.1 * (side + 2) ** 2 * (tiles * channels * filters + data + weights)


def _matrices(side: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The input, filter and output transforms, by Toom-Cook interpolation at `_POINTS` and infinity."""
    points = _POINTS[side]

    def powers(count: int) -> np.ndarray:
        return np.vstack([np.vander(points, count, increasing=True), np.eye(count)[-1]])

    scales = np.array([math.prod(p - q for q in points if q != p) for p in points] + [1.0])[:, None]
    inputs = np.round(np.linalg.inv(powers(side + 2)).T * scales)
    return inputs, powers(3) / scales, powers(side).T


def _applied(matrix: np.ndarray, vector: Sequence[Expr]) -> list[Expr]:
    """A matrix times a vector. Points come in pairs of opposite sign, whose even and odd parts are shared."""
    results = []
    for row in matrix:
        parts = [[(w, v) for w, v in list(zip(row.tolist(), vector))[odd::2] if w] for odd in (0, 1)]
        signs = [math.copysign(1, part[0][0]) if part else 0 for part in parts]
        mirrored = any(np.array_equal(other, row * (-1) ** np.arange(len(row))) for other in matrix)
        if mirrored and all(parts):
            halves = [weighted_sum([(w * sign, v) for w, v in part]) for sign, part in zip(signs, parts)]
            results.append(weighted_sum(list(zip(signs, halves))))
        else:
            results.append(weighted_sum([tap for part in parts for tap in part]))
    return results


def _sandwich(matrix: np.ndarray, element: Callable[[Affine, Affine], Expr], row: Var, column: Var) -> Expr:
    """Element (row, column) of `matrix @ elements @ matrix.T`."""
    count = matrix.shape[1]
    rows = [_applied(matrix, [element(affine(i), affine(j)) for j in range(count)]) for i in range(count)]
    columns = [_applied(matrix, each) for each in zip(*rows)]
    return pick(column.index, [pick(row.index, each) for each in columns])


def _transformed(stage: Stage, found: _Convolution, side: int, machine: Machine, knobs: Knobs) -> list[Stage]:
    of_inputs, of_filters, of_outputs = _matrices(side)
    name, channel, lanes = stage.tensor.name, found.channel, machine.lanes()
    u, v = Var("u", side + 2), Var("v", side + 2)
    tiles = [Var(var.name, -(-var.size // side)) for var in found.places]
    corners = [minimum(tile.index * side, var.size - side) for tile, var in zip(tiles, found.places)]
    tile, place_of_tile = merge([*found.batch, *tiles])

    def unrolled(new: Stage, loops: Sequence[Var], square: Sequence[Var], last: Var) -> Stage:
        width = min(lanes, last.size)
        blocks = {var: var.size for var in square} | {last: width}
        kept = tuple(var for var in (*loops, *square, last) if var.size > 1)
        return replace(new, vars=kept, blocks=blocks, lanes=width, is_shared=True)

    def pixel(i: Affine, j: Affine) -> Expr:
        return substitute(found.image, dict(zip((*found.places, *found.window), (*corners, i, j))))

    loops = [*found.batch, *tiles]
    inputs = Stage.over(f"{name}_inputs", [u, v, *loops, channel], _sandwich(of_inputs, pixel, u, v))
    inputs = unrolled(inputs, loops, (u, v), channel)

    def weight(i: Affine, j: Affine) -> Expr:
        return substitute(found.weights, dict(zip(found.window, (i, j))))

    # Filters are written straight into the panels that the matmuls read.
    width = register_block(tile.size, found.filter.size, lanes, machine, knobs)[1]
    width = width if found.filter.size % width == 0 else found.filter.size
    panel, lane = Var(found.filter.name, found.filter.size // width), Var("lane", width)
    packed = substitute(_sandwich(of_filters, weight, u, v), {found.filter: panel.index * width + lane.index})
    filters = Stage.over(f"{name}_filters", [u, v, panel, channel, lane], packed)
    filters = unrolled(filters, (panel, channel), (u, v), lane)

    f = found.filter.index
    term = apply(
        "arith.mulf",
        substitute(load(inputs.tensor, inputs.at), place_of_tile),
        load(filters.tensor, [u.index, v.index, f // width, channel.index, f % width]),
    )
    sums = Stage.over(f"{name}_sums", [u, v, tile, found.filter], reduce("arith.addf", [channel], term))
    sums = replace(sums, vars=tuple(var for var in sums.vars if var.size > 1), is_shared=True)

    square = Var("i", side), Var("j", side)
    number = sum(
        (var.index * math.prod(w.size for w in loops[n + 1 :]) for n, var in enumerate(loops)), affine(0)
    )
    fast = _sandwich(of_outputs, lambda i, j: load(sums.tensor, [i, j, number, f]), *square)
    within = {var: corner + offset.index for var, corner, offset in zip(found.places, corners, square)}
    outputs = replace(stage, value=swap(stage.value, found.node, repair(fast, found.node))).recounted(
        (), within
    )
    return [inputs, filters, sums, replace(unrolled(outputs, loops, square, found.filter), is_shared=True)]
