"""Packing an op's operands into tiles."""

import math
from collections.abc import Mapping
from dataclasses import replace

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import structured

from ...errors import ScheduleError
from ...program import Kind, Type
from ..emission import Script, dialect
from ..model import Draft, Node, OpRef, Space, Tensor
from . import building
from .checks import Sizes, needs_payload, rewritable, sizes_of, space_of
from .padding import mask, neutral_padding, ragged_dims
from .replacement import replacement

_PACK, _UNPACK = "linalg.pack", "linalg.unpack"
_LARGEST_WHOLE_TILE = 512
"""IREE may move sixteen tiles as one vector, which must stay within 32 KB."""


def pack(draft: Draft, ref: OpRef, sizes: Sizes) -> None:
    node = rewritable(draft, ref)
    tiles = dict(sorted(sizes_of(node, sizes, "pack").items()))
    _require_packable(node, tiles)
    ragged = ragged_dims(node, tiles)
    # Stock packing always pads with zero.
    if not node.case and neutral_padding(node, ragged) not in (
        {},
        *({n: 0} for n in range(len(node.operands))),
    ):
        mask(draft, node, ragged)
    space = space_of(node)
    starts = {number: building.fill_value(node, number) for number in space.inits}
    turned = _turned_inputs(node, tiles) if draft.target.kind == "cpu" else []
    draft.rewrites.append(
        (node.case, lambda script: _emit(script, node, [tiles.get(d, 0) for d in space.dims], turned))
    )
    largest = max(math.prod(size for _, size in _layout(space, n, tiles)) for n in range(len(space.maps)))
    is_dynamic = not node.case and None in space.extents
    if draft.target.kind == "cpu" and (largest > _LARGEST_WHOLE_TILE or is_dynamic):
        draft.rewrites.append((node.case, _lower_if_sealed))
    _pack_node(draft, node, tiles, turned)
    if node.case:
        return
    for number, start in starts.items():
        if (start is not None or not space.reads(number)) and _layout(space, number, tiles):
            _fill_in_place(draft, node, number, start)
    for unpack in (user for user in node.users if user.name == _UNPACK and user.packing):
        _unpack_into_empty(draft, node, unpack)
    for user in (node, *(each for unpack in node.users for pack in unpack.users for each in pack.users)):
        for number in range(len(user.operands)):
            _cancel(draft, user, number)


def _require_packable(node: Node, tiles: Mapping[int, int]) -> None:
    space = space_of(node)
    if node.case and (node.kind != Kind.CONTRACTION or node.users or node.sources):
        raise needs_payload("packing anything but a lone contraction")
    for d in tiles:
        for each in space.maps:
            if [index.dim for index in each if d in index.dims] not in ([], [d]):
                free = [
                    space.axes[e]
                    for e in space.dims
                    if all(i.dim == e for m in space.maps for i in m if e in i.dims)
                ]
                raise ScheduleError(
                    f"{space.axes[d]} cannot be packed: an operand has it in a sum, or twice",
                    op=node,
                    choices=free,
                )
    if any(each.op in ("index", "outer", "opaque") for value in space.body for each in value.walk()):
        raise ScheduleError(
            "this op cannot be packed: its body reads a loop's counter, or a value from outside", op=node
        )
    reducing = [d for d in tiles if d in space.reductions]
    if not space.combiner and reducing not in ([], [space.reductions[-1]] if space.reductions else []):
        raise ScheduleError(
            "the order of this reduction's steps matters, so only its last axis can be packed", op=node
        )


def _turned_inputs(node: Node, tiles: Mapping[int, int]) -> list[int]:
    """The inputs whose tiles are stored as [k][n], out of loop order, so that a vector along n is a row."""
    space = space_of(node)
    column = space.maps[-1][-1].dim if space.maps[-1] else None
    if node.kind != Kind.CONTRACTION or (node.case and len(tiles) != len("mnk")):
        return []
    packed = [[d for d in tiles if building.dim(d) in each] for each in space.maps[: space.inputs]]
    return [
        n
        for n, dims in enumerate(packed)
        if len(dims) == 2 and dims[0] == column and dims[1] in space.reductions
    ]


def _emit(script: Script, node: Node, sizes: list[int], turned: list[int]) -> None:
    op = script.handle(node)
    if node.case:
        script.aside(
            "require_plain_product", "Fails unless zeros can pad the op.", _require_plain_product, op
        )
    static = ir.DenseI64ArrayAttr.get(sizes)
    op = structured.structured_pack(dialect.op_type(), op, [], static_packed_sizes=static)
    for number in turned:
        swap, handles = ir.DenseI64ArrayAttr.get([1, 0]), [dialect.op_type()] * 3
        pack = dialect.producer(op, number)
        op = dialect.create("structured.pack_transpose", [pack, op], handles, inner_perm=swap).results[0]
    script.bind(node, op)


def _lower_if_sealed(script: Script) -> None:
    if script.is_sealed:
        script.passes.setdefault(_as_transposes)


def _as_transposes(script: Script) -> ir.Value:
    """IREE moves whole tiles as one vector, and refuses one that is too long. A transpose it tiles.

    With a dynamic size, it also fuses packs and unpacks into dispatches that it cannot compile.
    """
    steps = {
        _PACK: ("lower_pack", "tensor.pad", "tensor.expand_shape", "linalg.transpose"),
        _UNPACK: (
            "lower_unpack",
            "tensor.empty",
            "linalg.transpose",
            "tensor.collapse_shape",
            "tensor.extract_slice",
            "linalg.copy",
        ),
    }
    for name, (step, *made) in steps.items():
        with dialect.each(dialect.match(script.module, name)) as op, dialect.attempt(op):
            typed = transform.cast(transform.OperationType.get(name), op)
            dialect.create(f"structured.{step}", [typed], list(map(transform.OperationType.get, made)))
    return script.module


def _require_plain_product(op: ir.Value) -> None:
    message = "zeros pad only a plain sum of products: emit the script with the payload at hand"
    itself_multiply_add_yield = 4
    dialect.require(dialect.count(dialect.match(op)), itself_multiply_add_yield, message)


def _layout(space: Space, operand: int, tiles: Mapping[int, int]) -> list[tuple[int, int]]:
    """Each dimension of an operand that is cut into tiles, with the tile's size, in loop order."""
    dims = [index.dim for index in space.maps[operand]]
    return [(dims.index(d), size) for d, size in tiles.items() if d in dims]


def _pack_node(draft: Draft, node: Node, tiles: dict[int, int], turned: list[int]) -> None:
    """Give the op a loop within each tile, and put packs before it and unpacks after it."""
    space, packs, unpacks = space_of(node), [], []
    operands, results = list(node.operands), list(node.results)
    for number, tensor in enumerate(node.operands):
        if layout := _layout(space, number, tiles)[:: -1 if number in turned else 1]:
            operands[number] = Tensor(_packed_type(tensor.type, layout))
            packs.append(_mover(draft, _PACK, node, tensor, operands[number], layout))
            if number >= space.inputs:
                result = number - space.inputs
                results[result] = Tensor(operands[number].type)
                unpacks.append(_mover(draft, _UNPACK, node, results[result], node.results[result], layout))
    node.set_operands(operands)
    node.set_results(results)
    at = draft.order.index(node)
    draft.order[at : at + 1] = [*packs, node, *unpacks]
    inner = {d: len(space.axes) + i for i, d in enumerate(tiles)}
    node.name, node.fact, node.order, node.packing = "linalg.generic", None, (), tiles
    node.space = replace(
        space,
        axes=(*space.axes, *(f"{space.axes[d]}i" for d in tiles)),
        extents=(*(_tiles(size, tiles.get(d, 1)) for d, size in enumerate(space.extents)), *tiles.values()),
        maps=tuple(
            (
                *each,
                *[building.dim(inner[d]) for d in tiles if building.dim(d) in each][
                    :: -1 if n in turned else 1
                ],
            )
            for n, each in enumerate(space.maps)
        ),
        reductions=(*space.reductions, *(inner[d] for d in tiles if d in space.reductions)),
    )


def _mover(
    draft: Draft, name: str, node: Node, source: Tensor, result: Tensor, layout: list[tuple[int, int]]
) -> Node:
    mover = draft.new_node(name, Kind.OTHER, None, node.case)
    mover.set_operands([source])
    mover.set_results([result])
    mover.packing = dict(layout)
    return mover


def _packed_type(type_: Type, layout: list[tuple[int, int]]) -> Type:
    outer = (_tiles(size, dict(layout).get(d, 1)) for d, size in enumerate(type_.shape))
    return Type((*outer, *(size for _, size in layout)), type_.element)


def _tiles(size: int | None, tile: int) -> int | None:
    return None if size is None else -(-size // tile)


def _fill_in_place(draft: Draft, node: Node, number: int, start: object) -> None:
    """Fill the packed init directly, so that the fill comes along with the op. None leaves it empty."""
    with replacement(draft) as function:
        init = function.operand(node, number)
        shape, element = building.sizes(init), init.type.element_type
        if start is None:
            function.redirect(node, number, building.empty(shape, element))
        else:
            function.redirect(node, number, building.filled(shape, building.constant(element, start)))
    node.operands[number].is_empty = start is None


def _unpack_into_empty(draft: Draft, node: Node, unpack: Node) -> None:
    """Stock packing unpacks into the op's old init. IREE cannot compile that if the init is an argument."""
    result = node.results.index(unpack.operands[0])

    def bind(script: Script) -> None:
        script.bind(unpack, dialect.consumers(script.handle(node), result))

    draft.rewrites.append((None, bind))
    unpack.set_operands([*unpack.operands, Tensor(unpack.results[0].type)])
    with replacement(draft) as function:
        old = function.operand(unpack, 1)
        function.redirect(unpack, 1, building.empty(building.sizes(old), old.type.element_type))


def _cancel(draft: Draft, user: Node, number: int) -> None:
    """Read packed tiles straight from the op that made them, rather than unpacked and packed again."""
    pack = user.operands[number].source
    unpack = pack.operands[0].source if pack and pack.name == _PACK and pack.packing else None
    if not (
        pack
        and unpack
        and unpack.name == _UNPACK
        and list(unpack.packing.items()) == list(pack.packing.items())
    ):
        return
    space, shape, tiles = space_of(user), pack.operands[0].type.shape, unpack.operands[0]
    # The producer's padding holds whatever it computed there, which a reduction must not take in.
    if any(
        space.maps[number][d].dim in space.reductions and (shape[d] or 1) % size
        for d, size in pack.packing.items()
    ):
        return
    assert tiles.source is not None
    with replacement(draft) as function:
        function.redirect(user, number, function.result(tiles.source, tiles.source.results.index(tiles)))
