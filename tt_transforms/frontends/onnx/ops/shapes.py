"""Constants, shapes, and the ops that rearrange a whole tensor."""

from dataclasses import replace
from typing import Any

import numpy as np

from ....errors import PayloadError
from ...building.scalars import kind, widened
from .. import layout, sizes
from ..arrays import Array, constant, elementwise, full, iota, tabulate
from ..elements import FLOAT32, FLOAT64, INT64, ufuncs, where
from ..indexing import fail_where, read_count, read_sizes
from ..nodes import Integers, amounts, dtype_of, fixed, integers, lowers, option, shape_from
from ..sizes import Size


@lowers("Constant")
def literal(**given: Any) -> Array:
    ((name, value),) = given.items()
    types = {"value_int": INT64, "value_ints": INT64, "value_float": FLOAT32, "value_floats": FLOAT32}
    dtype = option("the attribute", name, {"value": None, "sparse_value": None, **types})
    return constant(value, dtype) if dtype else value


@lowers("Identity")
def identity(x: Any) -> list[Any]:
    return [x]


@lowers("Shape")
def shape_of(x: Array, *, start: int = 0, end: int | None = None) -> Array:
    return constant(np.array(x.shape[start:end], object))


@lowers("Size")
def size_of(x: Array) -> Array:
    return constant(np.array(sizes.product(x.shape), object))


@lowers("ConstantOfShape")
def constant_of_shape(shape: Array, *, value: Array | None = None) -> Array:
    number = np.float32(0) if value is None else fixed(value, "value").reshape(())
    return full(shape_from(shape), number, number.dtype)


@lowers("Range")
def arange(start: Array, limit: Array, delta: Array, *, stash_type: int = 1) -> Array:
    dtype = start.dtype
    start, limit, delta = (layout.reshape(x, ()) for x in (start, limit, delta))
    if widened(dtype) != dtype:
        start, limit, delta = (x.astype(dtype_of(stash_type)) for x in (start, limit, delta))
    fail_where(ufuncs.equal(delta, 0), "its step is 0")
    if kind(dtype) != "f" and delta.numbers is not None:
        (first,), (last,), step = read_sizes(start), read_sizes(limit), int(delta.numbers)
        count = sizes.maximum(sizes.ceil_divide((last - first) * (1 if step > 0 else -1), abs(step)), 0)
        if step == 1 and dtype == INT64:
            return iota(count) if first == 0 else replace(iota(count) + first, counts_from=first)
    else:
        steps = ufuncs.ceil((limit - start).astype(FLOAT64) / delta.astype(FLOAT64))
        count = read_count(
            elementwise(
                lambda n, by: where(ufuncs.logical_and(n > 0, by != 0), n, 0), steps, delta, dtype=INT64
            )
        )
    return elementwise(lambda i, a, by: a + i.astype(a.dtype) * by, iota(count), start, delta, dtype=dtype)


@lowers("EyeLike")
def eye_like(x: Array, *, dtype: int = 0, k: int = 0) -> Array:
    rows, columns = x.shape
    return (iota(rows, 0, 2) + k == iota(columns)).astype(dtype_of(dtype) if dtype else x.dtype)


@lowers("Reshape")
def reshape(x: Array, shape: Integers, *, allowzero: int = 0) -> Array:
    wanted = amounts(shape)
    for axis, size in enumerate(wanted[: 0 if allowzero else x.rank]):
        if isinstance(size, int) or not sizes.at_most(0, size):
            wanted[axis] = sizes.choose(sizes.equal(size, 0), x.shape[axis], size)
    if wanted.count(-1) > 1 or any(isinstance(size, int) and size < -1 for size in wanted):
        raise PayloadError(f"{wanted} is not a shape")
    given = [size if sizes.at_most(0, size) else _named(sizes.maximum(size, -size)) for size in wanted]
    if given != wanted:
        if 0 in given:
            raise PayloadError(f"the size -1 in {wanted} could be anything")
        rest = sizes.floor_divide(*sizes.uncommon(x.shape, given))
        given = [
            a if a == b else rest if b == -1 else _named(sizes.choose(sizes.less(b, 0), rest, b))
            for a, b in zip(given, wanted)
        ]
    if sizes.is_static([*given, *x.shape]) and sizes.product(given) != sizes.product(x.shape):
        raise PayloadError(f"cannot reshape an array of shape {x.shape} to {tuple(wanted)}")
    return layout.reshape(x, given)


def _named(size: Size) -> Size:
    """A size that depends on data, as one symbol, so that formulas in it stay short."""
    return size if isinstance(size, int) else sizes.symbol(sizes.index(size))


@lowers("Flatten")
def flatten(x: Array, *, axis: int = 1) -> Array:
    axis = axis if axis == x.rank else layout.axis_of(axis, x.rank)
    return layout.reshape(x, [sizes.product(x.shape[:axis]), sizes.product(x.shape[axis:])])


@lowers("Squeeze")
def squeeze(x: Array, axes: Integers | None = None) -> Array:
    if axes is not None and (chosen := integers(axes, "axes")):
        return layout.squeeze(x, *chosen)
    for size in x.shape:
        if not isinstance(size, int):
            sizes.require_at_most(
                1, sizes.maximum(size - 1, 1 - size), "an open size of 1 would change the rank"
            )
    return layout.reshape(x, [size for size in x.shape if size != 1])


@lowers("Unsqueeze")
def unsqueeze(x: Array, axes: Integers) -> Array:
    return layout.unsqueeze(x, *integers(axes, "axes"))


@lowers("Transpose")
def transpose(x: Array, *, perm: list[int] | None = None) -> Array:
    return layout.transpose(x, range(x.rank)[::-1] if perm is None else perm)


@lowers("Expand")
def expand(x: Array, shape: Array) -> Array:
    wanted = shape_from(shape)
    rank = max(x.rank, len(wanted))
    x, wanted = layout.reshape(x, (1,) * (rank - x.rank) + x.shape), (1,) * (rank - len(wanted)) + wanted
    pairs = list(zip(x.shape, wanted))
    if all(1 in pair or sizes.is_static(pair) or sizes.same(*pair) for pair in pairs):
        return layout.broadcast_to(x, wanted)
    # Only the call can tell which sizes are stretched.
    result = [a if b == 1 or sizes.same(a, b) else b if a == 1 else _stretched(a, b) for a, b in pairs]
    return tabulate(
        result,
        x.dtype,
        lambda point: x.at(
            *(i if a == n else ufuncs.minimum(i, a - 1) for i, a, n in zip(point, x.shape, result))
        ),
    )


def _stretched(a: Size, b: Size) -> Size:
    fits = sizes.equal(a, b) + sizes.equal(a, 1) + sizes.equal(b, 1)
    sizes.require_at_most(1, fits, f"the sizes {a} and {b} must be equal, or one of them 1")
    return (
        a
        if isinstance(a, int)
        else b
        if isinstance(b, int)
        else _named(sizes.choose(sizes.equal(a, 1), b, a))
    )


@lowers("Tile")
def tile(x: Array, repeats: Array) -> Array:
    pairs = list(zip(shape_from(repeats), x.shape, strict=True))
    spread = layout.reshape(x, [size for _, n in pairs for size in (1, n)])
    copies = layout.broadcast_to(spread, [size for pair in pairs for size in pair])
    return layout.reshape(copies, list(map(sizes.product, pairs)))


@lowers("Concat")
def concatenate(*parts: Array, axis: int = 1) -> Array:
    return layout.concatenate(parts, axis)


@lowers("DepthToSpace")
def depth_to_space(x: Array, *, blocksize: int, mode: str = "DCR") -> Array:
    (n, c, h, w), b = x.shape, blocksize
    depth = sizes.floor_divide(c, b * b)
    forms = {"DCR": ([b, b, depth], [0, 3, 4, 1, 5, 2]), "CRD": ([depth, b, b], [0, 1, 4, 2, 5, 3])}
    channels, order = option("mode", mode, forms)
    blocks = layout.transpose(layout.reshape(x, [n, *channels, h, w]), order)
    return layout.reshape(blocks, [n, depth, h * b, w * b])


@lowers("SpaceToDepth")
def space_to_depth(x: Array, *, blocksize: int, mode: str = "DCR") -> Array:
    (n, c, h, w), b = x.shape, blocksize
    h, w = sizes.floor_divide(h, b), sizes.floor_divide(w, b)
    order = option("mode", mode, {"DCR": [0, 3, 5, 1, 2, 4], "CRD": [0, 1, 3, 5, 2, 4]})
    return layout.reshape(
        layout.transpose(layout.reshape(x, [n, c, h, b, w, b]), order), [n, c * b * b, h, w]
    )


@lowers("Trilu")
def triangle(x: Array, k: Array | None = None, *, upper: int = 1) -> Array:
    offset = constant(0) if k is None else layout.reshape(k, ())
    rows, columns = x.shape[-2:]

    def kept(value: Any, row: Any, column: Any, shift: Any) -> Any:
        return where(column - row >= shift if upper else column - row <= shift, value, 0)

    return elementwise(kept, x, iota(rows, 0, 2), iota(columns), offset, widens=False)
