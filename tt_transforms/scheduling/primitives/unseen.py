"""Rewrites of ops that only the script will see. Stock transform ops do them, after checks of their own."""

from dataclasses import replace

from iree.compiler import ir
from iree.compiler.dialects import transform
from iree.compiler.dialects.transform import structured

from ...errors import ScheduleError
from ...program import Kind, Type
from ..emission import Script, dialect, queries
from ..model import Draft, Node, OpRef, Space, Tensor
from . import building
from .checks import needs_payload, rewritable, space_of
from .replacement import identity_map

_ADVICE = "emit the script with the payload at hand"


def split_unseen(draft: Draft, node: Node, split: int, parts: int, interleaved: bool) -> OpRef:
    """The op becomes the one that combines the parts. The new one, which sums each part, is returned."""
    space = space_of(node)
    if split not in space.reductions:
        raise ScheduleError(
            f"this reduction cannot be split: {space.axes[split]} is not a reduction", op=node
        )
    if len(space.reductions) > 1 or node.sources:
        raise needs_payload("splitting one of several reductions, or one whose producer is scheduled")
    rank, kind = len(space.parallel), Kind.CONTRACTION if node.kind == Kind.CONTRACTION else Kind.REDUCTION
    part, kept = building.dim(rank + 1), space.maps[-1]
    # The script makes sure that the terms may come in any order, whichever op combines them.
    summing = replace(
        space,
        axes=(*space.axes, "part"),
        extents=(*space.extents[:rank], None, parts),
        maps=tuple((*each, part) for each in space.maps),
        combiner="arith.addf",
    )
    partials = draft.new_node("linalg.generic", kind, summing, node.case)
    partials.set_operands([_unknown(len(each)) for each in summing.maps])
    partials.set_results([_unknown(rank + 1)])
    draft.insert([partials], before=node)
    axes, extents = (*space.axes[:rank], "part"), (*space.extents[:rank], parts)
    node.space = Space(axes, extents, (identity_map(rank + 1), kept), 1, (rank,), combiner="arith.addf")
    node.kind, node.order = Kind.REDUCTION, ()
    node.set_operands([partials.results[0], node.operands[-1]])

    def write(op: ir.Value) -> list[ir.Value]:
        _require_no_index(op, "split")
        queries.require_plain_reads(op, f"a sliding window cannot be split: {_ADVICE}")
        stock = dialect.create(
            "structured.split_reduction", [op], [op.type] * 4, split_factor=parts, insert_split_dimension=rank
        )
        if interleaved:
            stock.attributes["inner_parallel"] = ir.UnitAttr.get()
        dialect.explain(
            stock, f"only a sum, maximum or the like whose static size {parts} divides splits: {_ADVICE}"
        )
        *_, sums, total = stock.results
        if not interleaved:  # as with a payload, the parts get the last loop
            sums = structured.InterchangeOp(sums, iterator_interchange=[*range(rank), rank + 1, rank]).result
        return [sums, total]

    def emit(script: Script) -> None:
        purpose, variant = f"Splits a reduction into {parts} parts.", (rank, parts, interleaved)
        made = script.aside(
            "split_reduction", purpose, write, script.handle(node), consumes=1, variant=variant
        )
        for each, handle in zip((partials, node), made):
            script.bind(each, handle)

    draft.rewrites.append((node.case, emit))
    return OpRef(partials.id)


def inline_unseen(draft: Draft, node: Node) -> None:
    """Later steps count on the consumer's number of operands, so the op may have only one input."""
    if node.kind != Kind.ELEMENTWISE:
        raise ScheduleError(
            "only an elementwise op with one result can be inlined", op=node, choices=["compute_at"]
        )
    if len(node.users) != 1 or node.users[0].space or node.sources:
        raise needs_payload("inlining anything but the first op of a pair into the second")
    (pad,) = node.users
    user = rewritable(draft, OpRef(pad.users[0].id))

    def write(consumer: ir.Value, producer: ir.Value, pad: ir.Value) -> list[ir.Value]:
        dialect.explain(
            transform.MatchOperationEmptyOp(pad), f"a pad stands after an op to inline: {_ADVICE}"
        )
        dialect.split(dialect.operands(producer), 2, f"an op to inline has several inputs: {_ADVICE}")
        _require_no_index(producer, "inline")
        function, count = dialect.function_of(consumer), dialect.count(dialect.operands(consumer))
        # Stock inlining takes every pair in its scope, so these two get a loop of one trip to themselves.
        tiled = structured.TileUsingForallOp(dialect.generalize(consumer), num_threads=[1])
        loop = tiled.results[1]
        dialect.fuse(dialect.generalize(producer), loop)
        dialect.apply_patterns(loop, "iree.linalg_elementwise_greedy_fusion")
        dialect.create("apply_dce", [function])
        (both,) = dialect.split(
            dialect.match(loop, "linalg.generic"), 1, f"an op cannot be inlined: {_ADVICE}"
        )
        dialect.require(dialect.count(dialect.operands(both)), count, f"both ops read one tensor: {_ADVICE}")
        dialect.apply_patterns(function, "canonicalization")  # the loop and its slices
        return [both]

    def emit(script: Script) -> None:
        handles = map(script.handle, (user, node, pad))
        (both,) = script.aside(
            "inline", "Inlines an op into its consumer.", write, *handles, consumes=2, variant=node
        )
        script.bind(user, both)

    draft.rewrites.append((node.case, emit))
    user.set_operand(0, _unknown(len(user.operands[0].type.shape)))
    for gone in (node, pad):
        draft.consume(gone)
        draft.order.remove(gone)


def _require_no_index(op: ir.Value, verb: str) -> None:
    check = transform.MatchOperationEmptyOp(dialect.match(op, "linalg.index"))
    dialect.explain(check, f"an op to {verb} reads a loop's counter: {_ADVICE}")


def _unknown(rank: int) -> Tensor:
    return Tensor(Type((None,) * rank, "f32"))
