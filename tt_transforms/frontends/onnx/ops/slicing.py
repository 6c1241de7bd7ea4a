"""Slices, splits and pads."""

from typing import Any

from ....errors import PayloadError
from .. import layout, sizes
from ..arrays import Array, tabulate
from ..elements import ufuncs
from ..nodes import Integers, Node, amounts, integers, lowers, option
from ..sizes import LARGEST, Size


@lowers("Slice")
def slice_(
    x: Array, starts: Integers, ends: Integers, axes: Integers | None = None, steps: Array | None = None
) -> Array:
    bounds = list(zip(amounts(starts), amounts(ends), strict=True))
    chosen = layout.axes_of(range(len(bounds)) if axes is None else integers(axes, "axes"), x.rank)
    strides = [1] * len(bounds) if steps is None else integers(steps, "steps")
    if 0 in strides:
        raise PayloadError("a step is 0")
    firsts, shape, by = [0] * x.rank, list(x.shape), [1] * x.rank
    for axis, (start, end), step in zip(chosen, bounds, strides, strict=True):
        by[axis] = max(-LARGEST, min(step, LARGEST))
        firsts[axis], shape[axis] = _span(x.shape[axis], start, end, by[axis])
    return layout.window(x, firsts, shape, by)


def _span(size: Size, start: Size, end: Size, step: int) -> tuple[Size, Size]:
    """The first position of a slice, and its length."""
    if step < 0:
        first = sizes.minimum(sizes.maximum(_position(start, size), 0), size - 1)
        return first, sizes.maximum(
            sizes.ceil_divide(first - sizes.maximum(_position(end, size), -1), -step), 0
        )
    is_single = (start == -1 and sizes.at_most(LARGEST, end)) or (
        sizes.same(start + 1, end) and sizes.at_most(0, start)
    )
    if is_single and not sizes.is_static([size, start]):
        # It is then broadcast or squeezed, for which its size must be static.
        sizes.require_at_most(sizes.maximum(start + 1, 1), size, "its axis does not have that element")
        return _position(start, size), 1
    first, last = sizes.maximum(_position(start, size), 0), sizes.minimum(_position(end, size), size)
    return first, sizes.maximum(sizes.ceil_divide(last - first, step), 0)


def _position(bound: Size, size: Size) -> Size:
    if isinstance(bound, int) and not isinstance(size, int) and abs(bound) >= LARGEST:
        return size if bound > 0 else -1
    return sizes.plain(bound + sizes.less(bound, 0) * size)


@lowers("Split")
def split(
    x: Array, split: Integers | None = None, *, axis: int = 0, num_outputs: int = 0, node: Node
) -> list[Array]:
    axis, parts = layout.axis_of(axis, x.rank), num_outputs or node.outputs
    if split is not None and (counts := amounts(split)):
        return layout.split(x, axis, counts)
    each = sizes.ceil_divide(x.shape[axis], parts)
    last = x.shape[axis] - each * (parts - 1) if num_outputs else each
    return layout.split(x, axis, [*[each] * (parts - 1), sizes.plain(last)])


def _reflected(i: Any, size: Size) -> Any:
    folded = i % sizes.maximum(2 * size - 2, 1)
    return ufuncs.minimum(folded, -folded + sizes.plain(2 * size - 2))


_BORDERS = {"wrap": lambda i, size: i % size, "reflect": _reflected}


@lowers("Pad")
def pad(
    x: Array, pads: Integers, value: Any = None, axes: Array | None = None, *, mode: str = "constant"
) -> Array:
    chosen = layout.axes_of(range(x.rank) if axes is None else integers(axes, "axes"), x.rank)
    widths = amounts(pads)
    if len(widths) != 2 * len(chosen):
        raise PayloadError(f"it takes {2 * len(chosen)} pads, but got {len(widths)}")
    before, after = (
        [dict(zip(chosen, side)).get(axis, 0) for axis in range(x.rank)]
        for side in (widths[: len(chosen)], widths[len(chosen) :])
    )
    if option("mode", mode, ["constant", "edge", *_BORDERS]) == "constant":
        is_given = value is not None and (not isinstance(value, Array) or 0 not in value.shape)
        return layout.pad(x, before, after, value if is_given else 0)
    x = layout.pad(x, [sizes.minimum(n, 0) for n in before], [sizes.minimum(n, 0) for n in after], 0)
    for axis in chosen:
        x = _extended(x, axis, sizes.maximum(before[axis], 0), sizes.maximum(after[axis], 0), mode)
    return x


def _extended(x: Array, axis: int, before: Size, after: Size, mode: str) -> Array:
    if before == after == 0:
        return x
    size = x.shape[axis]
    sizes.require_at_most(1, size, f"an empty axis has nothing to pad with in {mode} mode")
    if sizes.at_most(sizes.maximum(before, after) + 1, size) or mode == "edge":
        return layout.concatenate([*_borders(x, axis, before, after, mode)], axis)
    return tabulate(
        layout.replaced(x.shape, axis, sizes.plain(before + size + after)),
        x.dtype,
        lambda point: x.at(*layout.replaced(point, axis, _BORDERS[mode](point[axis] - before, size))),
    )


def _borders(x: Array, axis: int, before: Size, after: Size, mode: str) -> tuple[Array, Array, Array]:
    """As slices, which kernels read through."""
    size = x.shape[axis]
    if mode == "wrap":
        return layout.part(x, axis, size - before, before), x, layout.part(x, axis, 0, after)
    if mode == "reflect":
        return layout.part(x, axis, before, before, -1), x, layout.part(x, axis, size - 2, after, -1)
    first, last = (
        layout.broadcast_to(layout.part(x, axis, edge, 1), layout.replaced(x.shape, axis, width))
        for edge, width in ((0, before), (size - 1, after))
    )
    return first, x, last
