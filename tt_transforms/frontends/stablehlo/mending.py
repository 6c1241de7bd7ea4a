"""Which ops are rewritten, and when."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from iree.compiler import ir, passmanager

from ..dynamic import has_dynamic_ops, lower_dynamic_ops
from ..dynamic.attributes import enum_case, numbers
from ..dynamic.moving import cast
from ..dynamic.unsigned import drop_sign, is_unsigned
from ..signs import note_signs
from ..walking import every_op
from . import complexes, convolutions, indices, pooling, products, ranking
from .building import known_integers, producer


class _Mend(NamedTuple):
    is_needed: Callable[[ir.Operation], bool]
    apply: Callable[[ir.Operation], Sequence[ir.Value] | None]
    """Gives the op's new results, or else changes the op in place."""


def _has_unsigned_result(op: ir.Operation) -> bool:
    return is_unsigned(op.results[0])


def _is_unsigned_scan(op: ir.Operation) -> bool:
    shape = op.operands[0].type.shape
    window = numbers(op, "window_dimensions", len(shape))
    return _has_unsigned_result(op) and all(width in (1, size) for width, size in zip(window, shape))


_PRODUCT = _Mend(products.widens_unsigned, products.widen_first)
_STARTS = _Mend(indices.has_misread_starts, indices.widen_starts)
_TOP_K = _Mend(ranking.is_top_k, ranking.top_k)
_MENDS = {
    "chlo.top_k": _TOP_K,
    "stablehlo.abs": _Mend(complexes.takes_complex, complexes.size),
    "stablehlo.divide": _Mend(complexes.takes_complex, complexes.scale_quotient),
    "stablehlo.composite": _TOP_K,
    "stablehlo.custom_call": _TOP_K,
    "stablehlo.sort": _Mend(ranking.looks_like_top_k, ranking.mirror_comparison),
    "stablehlo.convolution": _Mend(convolutions.is_faulty, convolutions.mend),
    "stablehlo.multiply": _Mend(products.masks_bf16, products.hide_masks),
    "stablehlo.dot": _PRODUCT,
    "stablehlo.dot_general": _PRODUCT,
    "stablehlo.dynamic_conv": _PRODUCT,
    "stablehlo.dynamic_slice": _STARTS,
    "stablehlo.dynamic_update_slice": _STARTS,
    "stablehlo.gather": _Mend(indices.is_unchecked_gather, indices.clamp_gather),
    "stablehlo.scatter": _Mend(indices.is_unchecked_scatter, indices.drop_stray_updates),
    "stablehlo.select_and_scatter": _Mend(lambda op: True, pooling.select_and_scatter),
}
# IREE's lowerings of these fail on unsigned types. They come second, since the others build such ops.
_SIGNLESS = {
    "stablehlo.reduce_window": _Mend(_is_unsigned_scan, drop_sign),
    "stablehlo.reverse": _Mend(_has_unsigned_result, drop_sign),
    "stablehlo.scatter": _Mend(_has_unsigned_result, drop_sign),
}


def _is_faulty(op: ir.Operation, mends: dict[str, _Mend]) -> bool:
    is_ranked = all(isinstance(value.type, ir.RankedTensorType) for value in op.operands)
    return op.name in mends and is_ranked and mends[op.name].is_needed(op)


def _guards_sizes(op: ir.Operation) -> bool:
    """IREE drops assertions. All but "a size is at least 1" keep reads inside their arrays."""
    if op.name != "stablehlo.custom_call" or op.attributes["call_target_name"].value != "shape_assertion":
        return False
    test = producer(op.operands[0])
    if not (test and test.name == "stablehlo.compare"):
        return True
    size, least = producer(test.operands[0]), known_integers(test.operands[1])
    is_size = size is not None and size.name == "stablehlo.get_dimension_size"
    return not (is_size and enum_case(test.attributes["comparison_direction"]) == "GE" and least == 1)


def needs_mending(payload: ir.Operation) -> bool:
    """Whether stock IREE would give wrong values for the payload as it stands, should it import it at all."""
    with payload.context:
        return any(_is_faulty(op, _MENDS) or _guards_sizes(op) for op in every_op(payload))


def make_importable(payload: ir.Operation) -> None:
    """Rewrite in place. Only faulty ops change, so that a script fits the user's own file wherever it can."""
    note_signs(payload)
    if is_dynamic := has_dynamic_ops(payload):
        # JAX passes sizes to its inner functions as tensors, which hides where they come from.
        passmanager.PassManager.parse("any(inline,symbol-dce)", payload.context).run(payload)
    for mends in (_MENDS, _SIGNLESS):
        # Inner ops go first, since an op that is replaced takes those in its body with it.
        for op in reversed([op for op in every_op(payload) if op.name in mends]):
            with payload.context, op.location, ir.InsertionPoint(op):
                if _is_faulty(op, mends):
                    _replace(op, mends[op.name].apply(op))
    if is_dynamic:
        lower_dynamic_ops(payload)


def _replace(op: ir.Operation, results: Sequence[ir.Value] | None) -> None:
    if results is not None:
        for old, new in zip(op.results, results):
            old.replace_all_uses_with(cast(new, old.type))
        op.erase()
