"""The ops that only move data: slices, pads, reshapes, packs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from .machine import Frame, Node, Rule
from .scalars import undefined
from .windows import view


def slices(node: Node, dynamic: Sequence[Any], shape: Sequence[int]) -> tuple[slice, ...]:
    """The part of a tensor that an op with offsets, sizes and strides names."""
    given = iter(dynamic)
    offsets, sizes, strides = (
        node.sizes(f"static_{name}", given) for name in ("offsets", "sizes", "strides")
    )
    parts = []
    for first, size, stride, extent in zip(offsets, sizes, strides, shape):
        last = first + (size - 1) * stride
        if size < 0 or (size and not (0 <= first < extent and 0 <= last < extent)):
            raise node.fault(
                f"reaches outside its tensor: offsets {offsets}, sizes {sizes}, in {list(shape)}"
            )
        stop = last + (1 if stride > 0 else -1)
        parts.append(slice(first, None if stop < 0 else stop, stride or 1) if size else slice(0, 0))
    return tuple(parts)


def insert(node: Node, source: Any, destination: np.ndarray, dynamic: Sequence[Any]) -> None:
    part = view(destination, slices(node, dynamic, destination.shape))
    if part.size != source.size:
        raise node.fault(f"puts a tensor of shape {source.shape} in a slice of shape {part.shape}")
    part[...] = source.reshape(part.shape)


def _shape(node: Node, dynamic: Sequence[Any]) -> list[int]:
    given = iter(dynamic)
    shape = [int(next(given)) if size is None else size for size in node.type.shape]
    if min(shape, default=0) < 0:
        raise node.fault(f"has a negative size: {shape}")
    return shape


def _reshape(node: Node, source: Any, shape: Sequence[int]) -> Any:
    if math.prod(shape) != source.size:
        raise node.fault(f"cannot give a tensor of shape {source.shape} the shape {tuple(shape)}")
    return source.reshape(shape)


def _extract_slice(frame: Frame, node: Node, source: Any, *dynamic: Any) -> Any:
    part = view(source, slices(node, dynamic, source.shape))
    # The result may drop sizes that are statically 1.
    sizes = [size for size, static in zip(part.shape, node.settings["static_sizes"]) if static < 0]
    return part if part.ndim == len(node.type.shape) else part.reshape(_shape(node, sizes))


def _insert_slice(frame: Frame, node: Node, source: Any, destination: Any, *dynamic: Any) -> Any:
    result = np.array(destination)
    insert(node, source, result, dynamic)
    return result


def _extract(frame: Frame, node: Node, source: Any, *indices: Any) -> Any:
    # Both sides of a condition are evaluated, so the side not taken may be out of bounds.
    return source[tuple(np.clip(index, 0, size - 1) for index, size in zip(indices, source.shape))]


def _insert(frame: Frame, node: Node, value: Any, destination: Any, *indices: Any) -> Any:
    result = np.array(destination)
    result[tuple(map(int, indices))] = value
    return result


def _generate(frame: Frame, node: Node, shape: Sequence[int]) -> np.ndarray:
    (values,) = frame.run(node.body, np.indices(shape, np.int64, sparse=True))
    return np.array(np.broadcast_to(values, shape), order="C")


def _pad(frame: Frame, node: Node, source: Any, *dynamic: Any) -> Any:
    given = iter(dynamic)
    low, high = node.sizes("static_low", given), node.sizes("static_high", given)
    if min(low + high, default=0) < 0:
        raise node.fault(f"has negative padding: low {low}, high {high}")
    result = _generate(frame, node, [sum(sizes) for sizes in zip(low, source.shape, high)])
    result[tuple(slice(start, start + size) for start, size in zip(low, source.shape))] = source
    return result


def _collapse(frame: Frame, node: Node, source: Any) -> Any:
    groups = node.settings["reassociation"]
    return source.reshape([math.prod(source.shape[axis] for axis in group) for group in groups])


def _cast(frame: Frame, node: Node, source: Any) -> Any:
    if any(size not in (None, actual) for size, actual in zip(node.type.shape, source.shape)):
        raise node.fault(f"casts a tensor of shape {source.shape} to {node.type}")
    return source


def _tile_layout(node: Node, rank: int) -> tuple[list[int], list[int]]:
    """The tiled axes, and where the packed axes are in the layout (outer, inner, outer, inner, ...)."""
    tiled = node.settings["inner_dims_pos"]
    outer = node.settings.get("outer_dims_perm") or range(rank)
    return tiled, [*(2 * axis for axis in outer), *(2 * axis + 1 for axis in tiled)]


def _pack(frame: Frame, node: Node, *operands: Any) -> Any:
    (source,), (destination,), padding, _ = node.segments(operands)
    tiled, order = _tile_layout(node, source.ndim)
    split = [1] * (2 * source.ndim)
    for place, size in zip(order, destination.shape):
        split[place] = size
    shape = [outer * inner for outer, inner in zip(split[::2], split[1::2])]
    padded = np.full(shape, padding[0] if padding else undefined((), source.dtype))
    padded[tuple(map(slice, source.shape))] = source
    untiled = [2 * axis + 1 for axis in range(source.ndim) if axis not in tiled]
    return padded.reshape(split).transpose([*order, *untiled]).reshape(destination.shape)


def _unpack(frame: Frame, node: Node, source: Any, destination: Any, *tiles: Any) -> Any:
    _, order = _tile_layout(node, destination.ndim)
    shape = [1] * destination.ndim
    for place, size in zip(order, source.shape):
        shape[place // 2] *= size
    return source.transpose(np.argsort(order)).reshape(shape)[tuple(map(slice, destination.shape))]


def _bitcast(frame: Frame, node: Node, source: Any) -> Any:
    return source.view(node.dtype)


def _dim(frame: Frame, node: Node, source: Any, axis: Any) -> Any:
    return np.int64(source.shape[int(axis)])


def _expand(frame: Frame, node: Node, source: Any, *sizes: Any) -> Any:
    return _reshape(node, source, node.sizes("static_output_shape", iter(sizes)))


def _reshape_to(frame: Frame, node: Node, source: Any, shape: Any) -> Any:
    return _reshape(node, source, shape.tolist())


def _flow_reshape(frame: Frame, node: Node, *operands: Any) -> Any:
    (source,), _, sizes = node.segments(operands)
    return _reshape(node, source, _shape(node, sizes))


RULES: dict[str, Rule] = {
    "tensor.empty": lambda frame, node, *sizes: undefined(_shape(node, sizes), node.dtype),
    "bufferization.alloc_tensor": lambda frame, node, *sizes: undefined(_shape(node, sizes), node.dtype),
    "tensor.splat": lambda frame, node, value, *sizes: np.broadcast_to(value, _shape(node, sizes)),
    "tensor.generate": lambda frame, node, *sizes: _generate(frame, node, _shape(node, sizes)),
    "tensor.from_elements": lambda frame, node, *items: np.array(items, node.dtype).reshape(node.type.shape),
    "tensor.dim": _dim,
    "tensor.cast": _cast,
    "tensor.bitcast": _bitcast,
    "arith.bitcast": _bitcast,
    "tensor.extract": _extract,
    "tensor.insert": _insert,
    "tensor.extract_slice": _extract_slice,
    "tensor.insert_slice": _insert_slice,
    "tensor.pad": _pad,
    "tensor.concat": lambda frame, node, *parts: np.concatenate(parts, node.settings["dim"]),
    "tensor.collapse_shape": _collapse,
    "tensor.expand_shape": _expand,
    "tensor.reshape": _reshape_to,
    "flow.tensor.reshape": _flow_reshape,
    "linalg.pack": _pack,
    "linalg.unpack": _unpack,
}
