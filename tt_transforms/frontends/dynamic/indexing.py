"""Gathers and scatters. Under a symbolic size, JAX writes plain slices and their gradients as these."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from iree.compiler import ir
from iree.compiler.dialects import arith, tensor

from ..building.barriers import stored
from ..building.sizes import Size, as_index, shape_of
from ..walking import children
from . import computing, moving, sizes
from .attributes import dimension_numbers, numbers
from .sizes import read_sizes
from .unsigned import signed

_GATHER = ("offset_dims", "start_index_map", "operand_batching_dims", "start_indices_batching_dims")
_SCATTER = (
    "update_window_dims",
    "scatter_dims_to_operand_dims",
    "input_batching_dims",
    "scatter_indices_batching_dims",
)
OF_ELEMENTS = (
    "#stablehlo.scatter<inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 1>"
)


@dataclass(frozen=True)
class Windows:
    """Windows on a table, which start at `indices`: the result of a gather, or the updates of a scatter."""

    indices: ir.Value
    vector_axis: int
    """The axis of `indices` that lists one window's coordinates. It may be past the last."""
    indexed: list[int]
    """The table's axis for each of those coordinates."""
    spans: dict[int, int]
    """For each axis of the table that a window extends along, that axis among the windows."""
    batches: dict[int, int]
    """For each axis of the table that runs in step with one of `indices`, that one."""

    @classmethod
    def of(cls, op: ir.Operation, attribute: str, names: Sequence[str], dropped: str) -> "Windows":
        given = dimension_numbers(op.attributes[attribute])
        window_axes, indexed, batched, in_step = (given[name] for name in names)
        table, indices = op.operands[:2]
        spanned = [axis for axis in range(table.type.rank) if axis not in (*given[dropped], *batched)]
        spans, batches = dict(zip(spanned, window_axes)), dict(zip(batched, in_step))
        return cls(indices, sum(given["index_vector_dim"]), indexed, spans, batches)

    @classmethod
    def of_scatter(cls, op: ir.Operation) -> "Windows":
        return cls.of(op, "scatter_dimension_numbers", _SCATTER, "inserted_window_dims")

    @property
    def is_one(self) -> bool:
        return self.indices.type.rank == (self.vector_axis < self.indices.type.rank)

    def only_start(self, rank: int) -> list[Size]:
        given = dict(zip(self.indexed, read_sizes(self.indices)))
        return [given.get(axis, 0) for axis in range(rank)]

    def start(self, point: Sequence[Size], rank: int) -> list[Size]:
        """The corner in the table of the window that holds `point`."""
        which = [i for axis, i in enumerate(point) if axis not in self.spans.values()]
        has_vector = self.vector_axis < self.indices.type.rank

        def place(number: int) -> list[Size]:
            return [*which[: self.vector_axis], *[number] * has_vector, *which[self.vector_axis :]]

        start: dict[int, Size] = {axis: place(0)[other] for axis, other in self.batches.items()}
        start |= {axis: sizes.read_element(self.indices, place(n)) for n, axis in enumerate(self.indexed)}
        return [start.get(axis, 0) for axis in range(rank)]

    def along_table(self, values: Sequence[Size], rank: int, elsewhere: int) -> list[Size]:
        return [values[self.spans[axis]] if axis in self.spans else elsewhere for axis in range(rank)]


def gather(op: ir.Operation) -> ir.Value:
    op.operands[1] = signed(op.operands[1])
    windows = Windows.of(op, "dimension_numbers", _GATHER, "collapsed_slice_dims")
    table, rank = op.operands[0], op.operands[0].type.rank
    window = read_sizes(op.operands[2]) if len(op.operands) > 2 else numbers(op, "slice_sizes", rank)
    shape = [size for axis, size in enumerate(shape_of(windows.indices)) if axis != windows.vector_axis]
    for axis, place in windows.spans.items():
        shape.insert(place, window[axis])
    shape = sizes.fitted(shape, op.result.type)
    window = windows.along_table(shape, rank, 1)
    if windows.is_one:
        start = sizes.fitting_starts(windows.only_start(rank), window, table)
        return moving.reshape(moving.extract(table, start, window, [1] * rank), shape)
    rooms = list(map(sizes.subtract, shape_of(table), window))

    def element(point: list[Size]) -> ir.Value:
        start = windows.start(point, rank)
        for axis in windows.indexed:
            start[axis] = sizes.clamp(0, start[axis], rooms[axis])
        at = map(sizes.add, start, windows.along_table(point, rank, 0))
        return tensor.extract(table, list(map(as_index, at)))

    return moving.tabulate(shape, table.type.element_type, element)


def scatter(op: ir.Operation) -> ir.Value | None:
    if len(op.results) > 1:
        return None
    op.operands[1] = signed(op.operands[1])
    windows = Windows.of_scatter(op)
    table, _, updates = op.operands
    window = windows.along_table(shape_of(updates), table.type.rank, 1)
    rooms = list(map(sizes.subtract, shape_of(table), window))
    if windows.is_one:
        start = windows.only_start(len(window))
        bounds = [(start[axis], rooms[axis]) for axis in windows.indexed]
        fits = all(isinstance(i, int) and isinstance(room, int) and 0 <= i <= room for i, room in bounds)
        if fits and (part := _updated_window(op, start, window)) is not None:
            return moving.insert(part, table, start, [1] * len(window))
    return scatter_elements(op)


def _updated_window(op: ir.Operation, start: list[Size], window: list[Size]) -> ir.Value | None:
    table, _, updates = op.operands
    part, body = moving.reshape(updates, window), op.regions[0].blocks[0]
    if list(children(op)[-1].operands) == [body.arguments[1]]:
        return part
    return computing.combined(op, moving.extract(table, start, window, [1] * len(window)), part)


def scatter_elements(op: ir.Operation) -> ir.Value:
    """Single elements into a vector is the one form that IREE takes with dynamic sizes."""
    table, _, updates = op.operands
    shape, rank, integer = shape_of(table), table.type.rank, ir.IntegerType.get_signless(64)
    windows = Windows.of_scatter(op)
    rooms = list(map(sizes.subtract, shape, windows.along_table(shape_of(updates), rank, 1)))
    total, count = (reduce(sizes.multiply, shape_of(each), 1) for each in (table, updates))

    def position(point: list[Size]) -> ir.Value:
        start = windows.start(point, rank)
        flat: Size = 0
        for size, corner, offset in zip(shape, start, windows.along_table(point, rank, 0)):
            flat = sizes.add(sizes.multiply(flat, size), sizes.add(corner, offset))
        for axis in windows.indexed:
            fits = arith.cmpi(arith.CmpIPredicate.ule, start[axis], as_index(rooms[axis]))
            flat = arith.select(fits, as_index(flat), as_index(total))
        return arith.index_cast(integer, as_index(flat))

    # Windows that do not fit are dropped. They land on a spare element at the end.
    spare = tensor.empty([sizes.add(total, 1)], table.type.element_type)
    vector = moving.insert(moving.reshape(table, [total]), spare, [0], [1])
    positions = moving.reshape(moving.tabulate(shape_of(updates), integer, position), [count, 1])
    # IREE would compute these in the scatter's dispatch, on a stack of unbounded size.
    inputs = stored(positions), stored(moving.reshape(updates, [count]))
    flat = op.clone().operation
    for number, operand in enumerate((vector, *inputs)):
        flat.operands[number] = operand
    flat.result.set_type(vector.type)
    flat.attributes["scatter_dimension_numbers"] = ir.Attribute.parse(OF_ELEMENTS)
    flat.attributes["indices_are_sorted"] = flat.attributes["unique_indices"] = ir.BoolAttr.get(False)
    return moving.reshape(moving.extract(flat.result, [0], [total], [1]), shape)
