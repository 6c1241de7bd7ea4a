"""Building linalg and tensor ops, for the functions that replace an op."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import reduce
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import affine, arith, linalg, tensor

from ...frontends.building.sizes import Size, dynamic, shape_of, static, type_like
from ...program import Index, Kind, Scalar
from ..model import Node, Space

Map = Sequence[Index]

_EXPRESSIONS = {
    "+": ir.AffineExpr.get_add,
    "*": ir.AffineExpr.get_mul,
    "mod": ir.AffineExpr.get_mod,
    "floordiv": ir.AffineExpr.get_floor_div,
    "ceildiv": ir.AffineExpr.get_ceil_div,
}


def dim(number: int) -> Index:
    return Index("dim", number)


def linear(coefficients: Mapping[int, int], offset: int = 0) -> Index:
    terms = [
        dim(d) if k == 1 else Index("*", 0, (dim(d), Index("const", k))) for d, k in coefficients.items()
    ]
    return reduce(
        lambda a, b: Index("+", 0, (a, b)), [*terms, *[Index("const", offset)][: bool(offset) or not terms]]
    )


def substituted(index: Index, loops: Mapping[int, Index]) -> Index:
    """The index with each loop replaced by an index of other loops."""
    if index.dim is not None:
        return loops[index.dim]
    return Index(index.op, index.value, tuple(substituted(each, loops) for each in index.operands))


def affine_map(indices: Map, dims: int) -> ir.AffineMap:
    def expression(index: Index) -> ir.AffineExpr:
        if index.operands:
            return _EXPRESSIONS[index.op](*map(expression, index.operands))
        return (ir.AffineExpr.get_dim if index.op == "dim" else ir.AffineExpr.get_constant)(index.value)

    return ir.AffineMap.get(dims, 0, list(map(expression, indices)))


def evaluated(index: Index, point: Sequence[Size]) -> Size:
    """The value of an index: a number if it can be, and otherwise an op that computes it."""
    if all(isinstance(point[d], int) for d in index.dims):
        return index(point)
    unknown = [d for d in sorted(index.dims) if not isinstance(point[d], int)]
    loops = {d: dim(unknown.index(d)) if d in unknown else Index("const", point[d]) for d in index.dims}
    return affine.apply(affine_map([substituted(index, loops)], len(unknown)), [point[d] for d in unknown])


def constant(element: ir.Type, value: Any) -> ir.Value:
    is_float = isinstance(element, ir.FloatType)
    return arith.constant(
        element, ir.FloatAttr.get(element, value) if is_float else ir.IntegerAttr.get(element, int(value))
    )


def counter(loop: int) -> ir.Value:
    return linalg.IndexOp(loop).result


def sizes(value: ir.Value) -> list[Size]:
    return shape_of(value) if isinstance(value.type, ir.RankedTensorType) else []


def extents(space: Space, operands: Sequence[ir.Value]) -> list[Size]:
    """The size of each loop, read from the operands where it is dynamic."""
    places = {
        index.dim: (n, d) for n, each in reversed(list(enumerate(space.maps))) for d, index in enumerate(each)
    }
    return [
        sizes(operands[places[d][0]])[places[d][1]] if size is None else size
        for d, size in enumerate(space.extents)
    ]


def empty(shape: Sequence[Size], element: ir.Type) -> ir.Value:
    return tensor.empty(list(shape), element)


def filled(shape: Sequence[Size], value: ir.Value) -> ir.Value:
    return linalg.fill(value, outs=[empty(shape, value.type)])


def fill_value(node: Node, operand: int) -> Any:
    """The number that an operand is filled with, or None."""
    source = node.operands[operand].source
    if source is None or source.kind != Kind.FILL or source.fact is None or source.consumed:
        return None
    value = source.fact.operands[0]
    is_exact = value.constant is not None and value.type.element == source.results[0].type.element
    return value.constant.item() if is_exact and value.constant is not None else None


def padded(value: ir.Value, shape: Sequence[Size], padding: Any) -> ir.Value:
    """The tensor with `padding` after its end, up to a shape."""
    growth = [evaluated(linear({0: 1, 1: -1}), pair) for pair in zip(shape, sizes(value))]
    op = tensor.PadOp(type_like(value, shape), value, [], dynamic(growth), [0] * len(shape), static(growth))
    filler = constant(value.type.element_type, padding)
    filler.owner.move_before(op)
    with ir.InsertionPoint(op.region.blocks.append(*[ir.IndexType.get()] * len(shape))):
        tensor.YieldOp(filler)
    return op.result


def cropped(value: ir.Value, shape: Sequence[Size]) -> ir.Value:
    rank = len(shape)
    return tensor.extract_slice(
        type_like(value, shape), value, [], dynamic(shape), [], [0] * rank, static(shape), [1] * rank
    )


def expanded(value: ir.Value, groups: Sequence[Sequence[int]], shape: Sequence[Size]) -> ir.Value:
    return tensor.expand_shape(
        type_like(value, shape), value, _reassociation(groups), dynamic(shape), static(shape)
    )


def collapsed(value: ir.Value, groups: Sequence[Sequence[int]], shape: Sequence[Size]) -> ir.Value:
    return tensor.collapse_shape(type_like(value, shape), value, _reassociation(groups))


def generic(
    inputs: Sequence[ir.Value],
    inits: Sequence[ir.Value],
    maps: Sequence[Map],
    reductions: Collection[int],
    body: Callable[[Sequence[ir.Value]], Sequence[ir.Value]],
) -> list[ir.Value]:
    dims = 1 + max((d for each in maps for index in each for d in index.dims), default=-1)
    iterators = [
        linalg.IteratorType.reduction if d in reductions else linalg.IteratorType.parallel
        for d in range(dims)
    ]
    op = linalg.GenericOp(
        [each.type for each in inits],
        list(inputs),
        list(inits),
        [affine_map(each, dims) for each in maps],
        iterators,
    )
    return _with_body(op.operation, body)


def rebuilt(node: Node, operands: Sequence[ir.Value]) -> list[ir.Value]:
    """The same op, named or generic, on other operands."""
    space, fact = node.space, node.fact
    assert space is not None and fact is not None
    inputs, inits = operands[: space.inputs], operands[space.inputs :]
    if node.name != fact.name or node.name in ("linalg.map", "linalg.reduce"):
        return generic(
            inputs, inits, space.maps, space.reductions, lambda arguments: scalars(space.body, arguments)
        )
    op = ir.Operation.create(
        node.name, [each.type for each in inits], list(operands), dict(fact.attributes), regions=1
    )
    return _with_body(op, lambda arguments: scalars(space.body, arguments))


def scalars(
    body: Sequence[Scalar], arguments: Sequence[ir.Value], index: Callable[[int], ir.Value] = counter
) -> list[ir.Value]:
    """Build a body again, given its operands' values and a way to read each loop's counter."""
    built: dict[Scalar, ir.Value] = {}
    for scalar in (each for value in body for each in value.walk()):
        if scalar in built:
            continue
        element = ir.Type.parse(scalar.element)
        if scalar.op == "operand":
            built[scalar] = arguments[scalar.value]
        elif scalar.op == "index":
            built[scalar] = index(scalar.value)
        elif scalar.op == "constant":
            built[scalar] = constant(element, scalar.value)
        else:
            operands = [built[each] for each in scalar.args]
            built[scalar] = ir.Operation.create(
                scalar.op, [element], operands, dict(scalar.attributes)
            ).result
    return [built[value] for value in body]


def combined(combiner: str, total: ir.Value, term: ir.Value) -> ir.Value:
    return ir.Operation.create(combiner, [term.type], [total, term]).result


def _with_body(op: ir.Operation, body: Callable[[Sequence[ir.Value]], Sequence[ir.Value]]) -> list[ir.Value]:
    block = op.regions[0].blocks.append(
        *(getattr(each.type, "element_type", each.type) for each in op.operands)
    )
    with ir.InsertionPoint(block):
        linalg.YieldOp(list(body(list(block.arguments))))
    return list(op.results)


def _reassociation(groups: Sequence[Sequence[int]]) -> ir.Attribute:
    number = ir.IntegerType.get_signless(64)
    return ir.ArrayAttr.get(
        [ir.ArrayAttr.get([ir.IntegerAttr.get(number, d) for d in group]) for group in groups]
    )
