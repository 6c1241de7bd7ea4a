"""Products, convolutions and poolings. Each gives None for a form that it leaves to IREE."""

from collections.abc import Hashable, Sequence

from iree.compiler import ir
from iree.compiler.dialects import arith

from ...program.types import DTYPES
from ..building import loops, scalars, tensors
from ..building.loops import Subscripts
from ..building.scalars import ScalarOp
from ..building.sizes import Size, shape_of
from ..building.tensors import Tensor
from ..screening import unsupported
from ..walking import children
from . import moving, sizes
from .attributes import dimension_numbers, layouts, numbers
from .unsigned import seen_through

_COMBINERS = {f"stablehlo.{name}": name for name in ("add", "multiply", "maximum", "minimum")}


def _tensor(x: ir.Value) -> Tensor:
    return Tensor(x, DTYPES[str(x.type.element_type)])


def _has_plain_numbers(op: ir.Operation) -> bool:
    """Scalar ops cannot take unsigned types, which IREE removes only as it lowers StableHLO."""
    elements = (str(each.type.element_type) for each in (*op.operands, *op.results))
    return all(name in DTYPES and scalars.kind(DTYPES[name]) in "fi" for name in elements)


def _sum_of_products(
    inputs: Sequence[tuple[ir.Value, Subscripts]], extents: dict[Hashable, Size], result: ir.Value
) -> ir.Value:
    """Over the loops that `extents` lacks, in the element type of `result`."""
    dtype, shape, axes = _tensor(result).dtype, list(extents.values()), list(extents)
    init = tensors.full(shape, 0, scalars.widened(dtype))
    total = loops.add_products([(_tensor(x), subscripts) for x, subscripts in inputs], init, axes)
    if total.dtype == dtype:
        return total.value
    narrow = tensors.empty(shape, dtype)
    return loops.generic(
        [(total, axes)], narrow, axes, lambda x, _: scalars.cast(x, total.dtype, dtype)
    ).value


def dot(op: ir.Operation) -> ir.Value | None:
    if not _has_plain_numbers(op):
        return None
    given = dimension_numbers(op.attributes["dot_dimension_numbers"])
    inputs = []
    batches: dict[Hashable, Size] = {}
    free: dict[Hashable, Size] = {}
    for side, x in zip(("lhs", "rhs"), op.operands):
        batched, summed = given[f"{side}_batching_dimensions"], given[f"{side}_contracting_dimensions"]
        names = {axis: f"b{n}" for n, axis in enumerate(batched)} | {d: f"k{n}" for n, d in enumerate(summed)}
        shape = shape_of(x)
        batches = batches or {names[axis]: shape[axis] for axis in batched}
        free |= {f"{side}{axis}": size for axis, size in enumerate(shape) if axis not in names}
        inputs.append((x, [names.get(axis, f"{side}{axis}") for axis in range(len(shape))]))
    return _sum_of_products(inputs, batches | free, op.result)


def _sliding(axis: Hashable, stride: int, dilation: int) -> tuple[Hashable, ...]:
    return (axis,) * stride + (f"window {axis}",) * dilation


def _positions(size: Size, window: Size, stride: int, dilation: int) -> Size:
    room = sizes.subtract(size, sizes.multiply(sizes.subtract(window, 1), dilation))
    return sizes.steps_within(sizes.maximum(room, 0), stride)


def convolution(op: ir.Operation) -> ir.Value | None:
    """IREE's own lowering, to a named op, takes one group with a static height and width."""
    groups = max(op.attributes[f"{axis}_group_count"].value for axis in ("feature", "batch"))
    (image, _, *padding), axes = op.operands, layouts(op.attributes["dimension_numbers"])[0]
    is_open = padding or any(image.type.is_dynamic_dim(n) for n, axis in enumerate(axes) if axis.isdigit())
    return any_convolution(op) if groups > 1 or is_open else None


def any_convolution(op: ir.Operation) -> ir.Value | None:
    if not _has_plain_numbers(op):
        return None
    counts = {"f": op.attributes["feature_group_count"].value, "b": op.attributes["batch_group_count"].value}
    grouped, groups = max(counts.items(), key=lambda entry: entry[1])
    image_axes, filter_axes, result_axes = layouts(op.attributes["dimension_numbers"])
    spatial = [str(number) for number in range(len(image_axes) - 2)]
    image, filters, *padding = op.operands
    if any(flags := numbers(op, "window_reversal", len(spatial), 0)):
        if not filters.type.has_static_shape:
            return None
        turned = [filter_axes.index(axis) for axis, is_reversed in zip(spatial, flags) if is_reversed]
        filters = loops.flip(_tensor(filters), turned).value
    strides, spreads, dilations = (
        dict(zip(spatial, numbers(op, name, len(spatial))))
        for name in ("window_strides", "lhs_dilation", "rhs_dilation")
    )
    borders = sizes.read_sizes(*padding) if padding else numbers(op, "padding", 2 * len(spatial), 0)
    low, high = (
        [dict(zip(spatial, borders[side::2])).get(axis, 0) for axis in image_axes] for side in (0, 1)
    )
    zero = tensors.full([], 0, _tensor(image).dtype).value
    image = moving.pad(image, zero, low, high, [spreads.get(axis, 1) for axis in image_axes])
    image_sizes = _split(dict(zip(image_axes, shape_of(image))), grouped, groups)
    filter_sizes = _split(dict(zip(filter_axes, shape_of(filters))), "o", groups)
    extents: dict[Hashable, Size] = {}
    for axis in result_axes:
        if axis in spatial:
            extents[axis] = _positions(image_sizes[axis], filter_sizes[axis], strides[axis], dilations[axis])
        else:
            extents |= {"b": image_sizes["b"]} if axis == "b" else {"g": groups, "o": filter_sizes["o"]}
    # A depthwise convolution has no loops over the channels and filters of a group.
    unused = [axis for axis in "gio" if filter_sizes[axis] == 1] + ["f"] * (filter_sizes["i"] == 1)
    image_loops = {"f": "i"} | {axis: _sliding(axis, strides[axis], dilations[axis]) for axis in spatial}
    filter_loops = {axis: f"window {axis}" for axis in spatial}

    def operand(
        x: ir.Value, shape: dict[str, Size], names: dict[str, Hashable]
    ) -> tuple[ir.Value, Subscripts]:
        axes = [axis for axis in shape if axis not in unused]
        return moving.reshape(x, [shape[axis] for axis in axes]), [names.get(axis, axis) for axis in axes]

    inputs = [
        operand(image, image_sizes, dict(image_loops)),
        operand(filters, filter_sizes, dict(filter_loops)),
    ]
    total = _sum_of_products(inputs, {k: size for k, size in extents.items() if k not in unused}, op.result)
    extents["f"] = sizes.multiply(groups, extents["o"])
    return moving.reshape(total, [extents[axis] for axis in result_axes])


def _split(shape: dict[str, Size], grouped: str, groups: int) -> dict[str, Size]:
    """With the axis "g" of the groups before the axis `grouped`, which is left to count within one."""
    split: dict[str, Size] = {}
    for axis, size in shape.items():
        split |= {"g": groups, axis: sizes.divide(size, groups)} if axis == grouped else {axis: size}
    return split


def _combiner(op: ir.Operation) -> ScalarOp | None:
    """The op's body, if it is just a sum, a product, a maximum or a minimum."""
    result = seen_through(children(op)[-1].operands[0])
    if not (isinstance(result, ir.OpResult) and result.owner.name in _COMBINERS and _has_plain_numbers(op)):
        return None
    takes_both = set(map(seen_through, result.owner.operands)) == set(op.regions[0].blocks[0].arguments)
    is_one_type = op.operands[0].type.element_type == op.result.type.element_type
    if not (takes_both and is_one_type):
        return None
    return scalars.scalar_op(_COMBINERS[result.owner.name], _tensor(result).dtype)


def combined(op: ir.Operation, a: ir.Value, b: ir.Value) -> ir.Value | None:
    """The op's body, applied to each pair of elements."""
    if (combine := _combiner(op)) is None:
        return None
    axes, init = range(a.type.rank), tensors.empty(shape_of(a), _tensor(a).dtype)
    inputs = [(_tensor(a), axes), (_tensor(b), axes)]
    return loops.generic(inputs, init, axes, lambda x, y, _: combine(x, y)).value


def pooling(op: ir.Operation) -> ir.Value | None:
    if (combine := _combiner(op) if len(op.results) == 1 else None) is None:
        if len(children(op)) > 2 and not op.results[0].type.has_static_shape:
            raise unsupported(
                op, "with a dynamic size can only take a sum, a product, a maximum or a minimum"
            )
        return None
    x, start = op.operands
    axes, dtype = range(x.type.rank), _tensor(x).dtype
    window, strides, spreads, dilations = (
        numbers(op, name, len(axes))
        for name in ("window_dimensions", "window_strides", "base_dilations", "window_dilations")
    )
    borders = numbers(op, "padding", 2 * len(axes), 0)
    x = moving.pad(x, start, borders[::2], borders[1::2], spreads)
    sliding = [axis for axis in axes if window[axis] > 1 or strides[axis] > 1]
    shape = [
        _positions(size, window[d], strides[d], dilations[d]) if d in sliding else size
        for d, size in enumerate(shape_of(x))
    ]
    inputs: list[tuple[Tensor, Subscripts]] = [
        (_tensor(x), [_sliding(d, strides[d], dilations[d]) if d in sliding else d for d in axes]),
        (tensors.empty([window[d] for d in sliding], dtype), [f"window {d}" for d in sliding]),
    ]
    init = _tensor(moving.broadcast(start, [], shape))
    return loops.generic(inputs, init, axes, lambda value, _, total: combine(total, value)).value


def _number(index: Size, like: ir.Value) -> ir.Value:
    integer = arith.index_cast(ir.IntegerType.get_signless(32), index)
    return scalars.cast(integer, DTYPES["i32"], _tensor(like).dtype)


def iota(op: ir.Operation) -> ir.Value | None:
    if not _has_plain_numbers(op):
        return None
    element, axis = op.result.type.element_type, op.attributes["iota_dimension"].value
    shape = sizes.fitted(sizes.read_sizes(op.operands[0]), op.result.type)
    return moving.tabulate(shape, element, lambda point: _number(point[axis], op.result))


def size_as_float(op: ir.Operation) -> ir.Value | None:
    """What a mean divides by. As a scalar it joins the ops that use it, and needs no tensor of its own.

    The host computes it, and has no f64.
    """
    element = op.result.type.element_type
    is_float = _has_plain_numbers(op) and isinstance(element, ir.FloatType) and element.width < 64
    if not is_float or (size := sizes.formula_of_sizes(op.operands[0])) is None:
        return None
    number = _number(size, op.result)
    return moving.tabulate([], number.type, lambda _: number)
