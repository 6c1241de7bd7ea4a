"""Indices out of range. A gather clamps them, and a scatter drops their updates. IREE checks neither."""

import functools
from collections.abc import Sequence

import numpy as np
from iree.compiler import ir

from ..dynamic.attributes import dimension_numbers
from ..dynamic.indexing import Windows, scatter_elements
from ..dynamic.unsigned import drop_sign, is_unsigned
from ..walking import children
from .building import (
    both,
    broadcast,
    compare,
    convert,
    filled_like,
    hlo,
    integer,
    integers,
    known_integers,
    part,
    reshape,
    select,
    tensor_of,
)


def _is_static(op: ir.Operation) -> bool:
    return all(value.type.has_static_shape for value in (*op.operands, *op.results))


def _may_stray(indices: ir.Value, vector_axis: int, rooms: Sequence[int]) -> bool:
    """Whether a window might start outside 0..room on some indexed axis."""
    if 0 in indices.type.shape:
        return False
    if (known := known_integers(indices)) is None:
        return True
    vectors = np.moveaxis(known, vector_axis, -1) if vector_axis < known.ndim else known[..., None]
    return not ((vectors >= 0) & (vectors <= rooms)).all()


def _signed(indices: ir.Value) -> ir.Value:
    """As i32 or i64, which hold any size."""
    element = indices.type.element_type
    if element.is_unsigned and element.width == 64:
        indices = hlo("minimum", indices.type, indices, filled_like(indices, 2**63 - 1))
    return convert(indices, integer(32 if element.width + element.is_unsigned <= 32 else 64))


def _misread_starts(op: ir.Operation) -> list[int]:
    first = len(op.operands) - op.result.type.rank
    return [
        n
        for n in range(first, len(op.operands))
        if str(op.operands[n].type.element_type) in ("i8", "i16", "ui64")
    ]


def has_misread_starts(op: ir.Operation) -> bool:
    """IREE gets the sign of these types wrong, and so clamps a start to the wrong end."""
    return bool(_misread_starts(op))


def widen_starts(op: ir.Operation) -> None:
    for number in _misread_starts(op):
        op.operands[number] = _signed(op.operands[number])


def is_unchecked_gather(op: ir.Operation) -> bool:
    """IREE clamps all but a gather of whole rows."""
    given = dimension_numbers(op.attributes["dimension_numbers"])
    if given["start_index_map"] != [0] or given["collapsed_slice_dims"] != [0]:
        return False
    table, indices = op.operands
    return not _is_static(op) or _may_stray(
        indices, sum(given["index_vector_dim"]), [table.type.shape[0] - 1]
    )


def clamp_gather(op: ir.Operation) -> None:
    if _is_static(op):  # the others become loops that clamp
        indices = _signed(op.operands[1])
        least, last = (filled_like(indices, end) for end in (0, op.operands[0].type.shape[0] - 1))
        op.operands[1] = hlo("clamp", indices.type, least, indices, last)


def _window_and_rooms(op: ir.Operation, windows: Windows) -> tuple[list[int], list[int]]:
    shape, updates = op.operands[0].type.shape, op.operands[-1].type.shape
    window = [updates[windows.spans[axis]] if axis in windows.spans else 1 for axis in range(len(shape))]
    return window, [shape[axis] - window[axis] for axis in windows.indexed]


def _overwrites(op: ir.Operation) -> bool:
    return list(children(op)[-1].operands) == [op.regions[0].blocks[0].arguments[1]]


def _has_slices(op: ir.Operation, windows: Windows) -> bool:
    """As `x.at[2:5].add` has. IREE takes windows that extend along an indexed axis only to overwrite one."""
    is_whole = len(windows.spans) == op.result.type.rank and not is_unsigned(op.result)
    is_plain = windows.is_one and _overwrites(op) and is_whole
    return not (is_plain or windows.spans.keys().isdisjoint(windows.indexed))


def is_unchecked_scatter(op: ir.Operation) -> bool:
    if len(op.results) > 1:  # IREE refuses these
        return False
    windows = Windows.of_scatter(op)
    if not windows.indexed or _has_slices(op, windows):
        return bool(windows.indexed)
    return not _is_static(op) or _may_stray(
        op.operands[1], windows.vector_axis, _window_and_rooms(op, windows)[1]
    )


def drop_stray_updates(op: ir.Operation) -> list[ir.Value] | None:
    if not _is_static(op):  # those become loops that drop them
        return None
    table, indices, updates = op.operands
    if 0 in table.type.shape or 0 in updates.type.shape:
        return [table]
    windows, indices = Windows.of_scatter(op), _signed(indices)
    window, rooms = _window_and_rooms(op, windows)
    if windows.is_one:
        return [_update_window(op, reshape(updates, window), dict(zip(windows.indexed, _scalars(indices))))]
    if _has_slices(op, windows):
        op.operands[1] = indices
        drop_sign(op)
        return [scatter_elements(op)]
    return [_scatter_with_spare(op, indices, windows, window, rooms)]


def _scalars(vector: ir.Value) -> list[ir.Value]:
    count = int(np.prod(vector.type.shape))
    return [reshape(part(reshape(vector, [count]), [number], [1]), []) for number in range(count)]


def _update_window(op: ir.Operation, new: ir.Value, starts: dict[int, ir.Value]) -> ir.Value:
    """One window, as in a key-value cache. If it does not fit, the nearest one is written back unchanged."""
    table, element = op.operands[0], next(iter(starts.values())).type.element_type
    zero, shape = integers(0, element), new.type.shape
    corner = [starts.get(axis, zero) for axis in range(len(shape))]
    each_fits = (
        both(
            compare("GE", start, zero),
            compare("LE", start, integers(table.type.shape[d] - shape[d], element)),
        )
        for d, start in starts.items()
    )
    old = hlo("dynamic_slice", new.type, table, *corner, slice_sizes=shape)
    if not _overwrites(op):
        axes = {"dimensions": ir.DenseI64ArrayAttr.get(list(range(len(shape))))}
        combined = ir.Operation.create("stablehlo.map", [new.type], [old, new], axes, regions=1)
        op.regions[0].blocks[0].append_to(combined.regions[0])
        new = combined.result
    kept = select(broadcast(functools.reduce(both, each_fits), shape), new, old)
    return hlo("dynamic_update_slice", table.type, table, kept, *corner)


def _scatter_with_spare(
    op: ir.Operation, indices: ir.Value, windows: Windows, window: list[int], rooms: list[int]
) -> ir.Value:
    """Windows that do not fit land in a margin after the table's outermost indexed axis."""
    table, axis = op.operands[0], min(windows.indexed)
    shape, element = table.type.shape, table.type.element_type
    has_vector = windows.vector_axis < indices.type.rank

    def coordinates(values: Sequence[int]) -> ir.Value:
        constant = integers(values if has_vector else values[0], indices.type.element_type)
        return broadcast(constant, indices.type.shape, [windows.vector_axis] * has_vector)

    fits = both(compare("GE", indices, filled_like(indices, 0)), compare("LE", indices, coordinates(rooms)))
    if len(rooms) > 1:
        fits = _all_along(fits, windows.vector_axis)
    margin = [window[axis] * (each == axis) for each in range(len(shape))]
    zero = convert(integers(0, integer(32)), element)
    widths = {"edge_padding_low": [0] * len(shape), "edge_padding_high": margin}
    larger = tensor_of(np.add(shape, margin).tolist(), element)
    padded = hlo("pad", larger, table, zero, interior_padding=[0] * len(shape), **widths)
    moved = select(fits, indices, coordinates([shape[axis] * (each == axis) for each in windows.indexed]))
    scatter = op.clone().operation
    scatter.operands[0], scatter.operands[1] = padded, moved
    scatter.result.set_type(larger)
    scatter.attributes["indices_are_sorted"] = scatter.attributes["unique_indices"] = ir.BoolAttr.get(False)
    return part(scatter.result, [0] * len(shape), shape)


def _all_along(truths: ir.Value, axis: int) -> ir.Value:
    """In the shape of `truths`."""
    shape = truths.type.shape
    one = [1 if each == axis else size for each, size in enumerate(shape)]
    parts = (
        part(truths, [n * (each == axis) for each in range(len(shape))], one) for n in range(shape[axis])
    )
    return broadcast(functools.reduce(both, parts), shape, range(len(shape)))
