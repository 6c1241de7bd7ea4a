"""Padding an op's loops, in a way that cannot change its result."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from iree.compiler import ir
from iree.compiler.dialects import arith

from ...errors import ScheduleError
from ...frontends.building.sizes import Size
from ...program import Index
from ...program.axes import factors
from ...program.combiners import identity
from ..model import Draft, Node, OpRef
from ..model.legality import why_not_tileable
from . import building
from .checks import Sizes, rewritable, sizes_of, space_of
from .replacement import replacement

# These trap, or are undefined, on a zero that only padding holds.
_DIVISIONS = frozenset(
    f"arith.{name}" for name in ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")
)


def pad(draft: Draft, ref: OpRef, multiples: Sizes) -> None:
    node = draft.node(ref)
    if not pad_to(draft, ref, sizes_of(node, multiples, "pad")):
        raise ScheduleError("`pad` would do nothing: the sizes are such multiples already", op=node)


def pad_to(draft: Draft, ref: OpRef, multiples: Mapping[int, int]) -> bool:
    """Pad each loop up to a multiple of its size. False if none needed it."""
    node = rewritable(draft, ref)
    ragged = ragged_dims(node, multiples)
    if not ragged:
        return False
    values = neutral_padding(node, ragged)
    if values is None:
        mask(draft, node, ragged)
    space = space_of(node)
    with replacement(draft, node) as function:
        operands = function.operands(node)
        old = building.extents(space, operands)
        new = [
            building.evaluated(_round_up(ragged[d]), [size]) if d in ragged else size
            for d, size in enumerate(old)
        ]
        grown = [_grow(node, n, each, old, new, (values or {}).get(n, 0)) for n, each in enumerate(operands)]
        results = building.rebuilt(node, grown)
        inits = zip(results, operands[space.inputs :], grown[space.inputs :])
        cropped = [
            each if padded is init else building.cropped(each, building.sizes(init))
            for each, init, padded in inits
        ]
        function.replace(node, cropped, results[0])
    return True


def ragged_dims(node: Node, multiples: Mapping[int, int]) -> dict[int, int]:
    """Those of the sizes that do not divide their loops. If there are any, the op must bear padding."""
    space = space_of(node)
    if reason := why_not_tileable(node):
        raise ScheduleError(f"this op cannot be padded: {reason}", op=node)
    ragged = {d: size for d, size in multiples.items() if size > 1 and (space.extents[d] or 1) % size}
    if ragged and (
        division := next((s.op for v in space.body for s in v.walk() if s.op in _DIVISIONS), None)
    ):
        raise ScheduleError(
            f"this op cannot be padded: {division} would divide by the padding",
            op=node,
            choices=["tail='peel'", "tail='mask'"],
        )
    return ragged


def neutral_padding(node: Node, ragged: Collection[int]) -> dict[int, Any] | None:
    """Padding for the operands, zero unless given, that makes the added terms vanish; None if none does."""
    space = space_of(node)
    reducing = [d for d in ragged if d in space.reductions]
    facts = node.fact.structured if node.fact else None
    if not reducing:
        return {}
    if facts is None or facts.accumulation is None:
        return None

    def is_padded(operand: int) -> bool:
        return all(building.dim(d) in space.maps[operand] for d in reducing)

    combiner, term = facts.accumulation
    # Both factors must be zero there: zero times an infinity is not zero.
    if (pair := factors(facts)) and all(map(is_padded, pair)):
        return {}
    if term.op == "operand" and is_padded(term.value):
        return {term.value: identity(combiner, term.element)}
    return None


def mask(draft: Draft, node: Node, dims: Collection[int]) -> None:
    """Give the op an input of ones along each reducing loop. Where zeros pad it, a step does nothing."""
    space = space_of(node)
    reducing = [d for d in dims if d in space.reductions]
    with replacement(draft, node) as function:
        operands = function.operands(node)
        extents, flag = building.extents(space, operands), ir.IntegerType.get_signless(32)
        ones = [building.filled([extents[d]], building.constant(flag, 1)) for d in reducing]

        def body(values: Sequence[ir.Value]) -> list[ir.Value]:
            flags, inits = values[space.inputs : space.inputs + len(ones)], values[space.inputs + len(ones) :]
            results = building.scalars(space.body, [*values[: space.inputs], *inits])
            for each in flags:
                is_real = arith.cmpi(arith.CmpIPredicate.ne, each, building.constant(flag, 0))
                results = [arith.select(is_real, new, old) for new, old in zip(results, inits)]
            return results

        def masked_term(values: Sequence[ir.Value]) -> list[ir.Value]:
            """Still a plain accumulation, so that it can be reordered and vectorized."""
            assert node.fact and node.fact.structured and node.fact.structured.accumulation
            combiner, term = node.fact.structured.accumulation
            (value,) = building.scalars([term], values)
            nothing = building.constant(value.type, identity(combiner, term.element))
            for each in values[space.inputs : -1]:
                value = arith.select(
                    arith.cmpi(arith.CmpIPredicate.ne, each, building.constant(flag, 0)), value, nothing
                )
            return [building.combined(combiner, values[-1], value)]

        maps = [
            *space.maps[: space.inputs],
            *([building.dim(d)] for d in reducing),
            *space.maps[space.inputs :],
        ]
        inputs, inits = [*operands[: space.inputs], *ones], operands[space.inputs :]
        results = building.generic(
            inputs, inits, maps, space.reductions, masked_term if space.combiner else body
        )
        function.replace(node, results, results[0])


def _round_up(multiple: int) -> Index:
    step = Index("const", multiple)
    return Index("*", 0, (Index("ceildiv", 0, (building.dim(0), step)), step))


def _grow(
    node: Node,
    number: int,
    value: ir.Value,
    old: Sequence[Size],
    new: Sequence[Size],
    padding: Any,
) -> ir.Value:
    """An operand, grown by as much as the padded loops reach beyond the old ones."""
    space = space_of(node)
    moved = [d for d in space.dims if new[d] is not old[d]]
    if not any(index.dims.intersection(moved) for index in space.maps[number]):
        return value
    shape = []
    for index, size in zip(space.maps[number], building.sizes(value)):
        assert index.linear is not None
        terms = [(new[d], k) for d, k in index.linear[0].items() if d in moved]
        terms += [(old[d], -k) for d, k in index.linear[0].items() if d in moved]
        point = [size, *(each for each, _ in terms)]
        total = building.linear(dict(enumerate([1, *(k for _, k in terms)])))
        shape.append(
            size
            if not terms
            else new[index.dim]
            if index.dim is not None
            else building.evaluated(total, point)
        )
    element = value.type.element_type
    if not space.reads(number):
        return building.empty(shape, element)
    if number >= space.inputs and (start := building.fill_value(node, number)) is not None:
        return building.filled(shape, building.constant(element, start))
    return building.padded(value, shape, padding)
