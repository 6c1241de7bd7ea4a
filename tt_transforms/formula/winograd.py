"""3x3 convolutions with fewer multiplications, by Winograd's minimal filtering.

Input tiles and filters are transformed, multiplied place by place as a batch of matmuls, and transformed
back. That would smear a NaN or a huge pixel over its whole tile, so such tiles are summed again directly.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .definition import Definition, merge
from .expr import Expr, Guard, Load, Reduce, apply, factors, load, pick, reduce, repair
from .indices import Affine, Var, affine, ceil_div, flatten, minimum
from .taps import weighted_sum
from .traversal import find, substitute, swap

_POINTS = {2: (0, 1, -1), 4: (0, 1, -1, 2, -2)}


@dataclass(frozen=True)
class Convolution:
    """A 3x3 convolution with a stride of 1, in f32."""

    node: Reduce
    image: Expr
    weights: Expr
    places: tuple[Var, Var]
    window: tuple[Var, Var]
    channel: Var
    filter: Var
    batch: tuple[Var, ...]

    @classmethod
    def of(cls, definition: Definition) -> "Convolution | None":
        sums, axes = definition.reductions, definition.axes
        pair = factors(sums[0]) if len(sums) == 1 and len(sums[0].over) == 3 else None
        if pair is None or sums[0].element != "f32" or find(Guard, definition.value):
            return None
        over = sums[0].over
        for image, weights in (pair, pair[::-1]):
            if not isinstance(image, Load) or not all(var.extent.is_constant for var in (*axes[1:], *over)):
                continue
            step = image.address.stride
            own = [var for var in axes if var not in weights.vars]
            slides = [
                (var, k) for var in own for k in over if k.size == 3 and step(var) and step(var) == step(k)
            ]
            filters = [var for var in axes if var not in own]
            if len({k for _, k in slides}) != 2 or len(slides) != 2 or len(filters) != 1:
                continue
            places, window = zip(*slides)
            is_static = all(var.extent.is_constant for var in (*places, *filters))
            if step(filters[0]) == 0 and is_static and places[0] is not places[1]:
                (channel,) = (var for var in over if var not in window)
                batch = tuple(var for var in own if var not in places)
                return cls(sums[0], image, weights, places, window, channel, filters[0], batch)
        return None

    @property
    def sides(self) -> list[int]:
        """The sides that its output tiles may have."""
        return [side for side in _POINTS if all(var.size >= side for var in self.places)]

    def tile_count(self, side: int) -> int:
        return math.prod(var.size for var in self.batch) * math.prod(
            ceil_div(var.size, side) for var in self.places
        )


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


def winograd(definition: Definition, found: Convolution, side: int, width: int) -> list[Definition]:
    """The transformed inputs, the transformed filters in panels of that width, their products, and the
    result.
    """
    of_inputs, of_filters, of_outputs = _matrices(side)
    name, channel = definition.array.name, found.channel
    u, v = Var("u", side + 2), Var("v", side + 2)
    tiles = [Var(var.name, ceil_div(var.size, side)) for var in found.places]
    corners = [minimum(tile.index * side, var.size - side) for tile, var in zip(tiles, found.places)]
    loops = [*found.batch, *tiles]
    tile, place_of_tile = merge(loops)

    def pixel(i: Affine, j: Affine) -> Expr:
        return substitute(found.image, dict(zip((*found.places, *found.window), (*corners, i, j))))

    def weight(i: Affine, j: Affine) -> Expr:
        return substitute(found.weights, dict(zip(found.window, (i, j))))

    inputs = Definition.over(f"{name} inputs", [u, v, *loops, channel], _sandwich(of_inputs, pixel, u, v))
    panel, lane = Var("panel", found.filter.size // width), Var("lane", width)
    packed = substitute(_sandwich(of_filters, weight, u, v), {found.filter: panel.index * width + lane.index})
    filters = Definition.over(f"{name} filters", [u, v, panel, channel, lane], packed)

    f = found.filter.index
    term = apply(
        "arith.mulf",
        substitute(load(inputs.array, inputs.at), place_of_tile),
        load(filters.array, [u.index, v.index, f // width, channel.index, f % width]),
    )
    sums = Definition.over(f"{name} sums", [u, v, tile, found.filter], reduce("arith.addf", [channel], term))

    square = Var("i", side), Var("j", side)
    number = flatten([var.index for var in loops], [var.extent for var in loops])
    fast = _sandwich(of_outputs, lambda i, j: load(sums.array, [i, j, number, f]), *square)
    within = {var: corner + offset.index for var, corner, offset in zip(found.places, corners, square)}
    outputs = replace(definition, value=swap(definition.value, found.node, repair(fast, found.node)))
    outputs = outputs.recounted(found.places, [*tiles, *square], within)
    # A last tile moves back over its neighbour and rounds differently, so it stores only what is new.
    is_new = [
        (count.size - 1 - count.index) * side + offset.index - (count.size * side - var.size)
        for var, count, offset in zip(found.places, tiles, square)
        if var.size % side
    ]
    outputs = replace(outputs, valid=(*outputs.valid, *is_new))
    return [
        inputs.reordered([*loops, u, v, channel]),
        filters.reordered([panel, channel, u, v, lane]),
        sums,
        outputs.reordered([*loops, *square, found.filter]),
    ]
