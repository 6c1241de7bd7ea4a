"""Replacing the StableHLO ops that have dynamic sizes with linalg and tensor ops, before IREE's import."""

from collections.abc import Callable

from iree.compiler import ir
from iree.compiler.dialects import cf, tensor

from ..building.sizes import Size, shape_of
from ..screening import unsupported
from ..walking import dialect, every_op
from . import computing, indexing, moving, sizes
from .attributes import numbers
from .sizes import fitted, read_sizes
from .unsigned import drop_sign, measure_signless

_FROM_JAX = "jax.uses_shape_polymorphism"
_Rewrite = Callable[[ir.Operation], ir.Value | None]
"""Builds the op's result anew, or gives None to leave the op to IREE."""


def has_dynamic_ops(payload: ir.Operation) -> bool:
    return any(map(_is_dynamic, every_op(payload)))


def lower_dynamic_ops(payload: ir.Operation) -> None:
    """Rewrite in place. The ops that remain are those that IREE lowers well, and those that it refuses."""
    # All are chosen first: an op that is replaced takes those in its body with it.
    for op, rewrite in [(op, found) for op in every_op(payload) if (found := _rewrite_for(op))]:
        with payload.context, op.location, ir.InsertionPoint(op):
            drop_sign(op)
            if (replacement := rewrite(op)) is not None:
                for result in op.results:
                    result.replace_all_uses_with(moving.cast(replacement, result.type))
                op.erase()
    for op in every_op(payload)[1:]:
        with payload.context, op.location, ir.InsertionPoint(op):
            measure_signless(op)


def _rewrite_for(op: ir.Operation) -> _Rewrite | None:
    if op.name == "stablehlo.custom_call":
        target = op.attributes["call_target_name"].value
        if target.startswith("stablehlo.dynamic_"):  # JAX's stand-ins for ops that StableHLO lacks
            raise unsupported(op, f"to {target} cannot be imported: make the size that it works along static")
        return _assert if target == "shape_assertion" else None
    if op.name == "stablehlo.convert" and op.parent.name in ("func.func", "stablehlo.while"):
        return computing.size_as_float
    return _REWRITES.get(op.name) if _is_dynamic(op) else None


def _is_dynamic(op: ir.Operation) -> bool:
    if dialect(op) != "stablehlo":
        return False
    types = [value.type for value in (*op.operands, *op.results)]
    is_plain = all(isinstance(type_, ir.RankedTensorType) and type_.encoding is None for type_ in types)
    return is_plain and not all(type_.has_static_shape for type_ in types)


def _assert(op: ir.Operation) -> ir.Value:
    """IREE would drop it, and then read past the end of an argument that is too short."""
    message = op.attributes["error_message"].value.partition(" Obtained dimension variables")[0]
    for number in range(len(op.operands)):
        message = message.replace(f" (= {{{number}}})", "").replace(f"{{{number}}}", "?")
    holds = sizes.is_true(*read_sizes(op.operands[0]))
    cf.assert_(holds, message)
    return holds


def _result_shape(op: ir.Operation) -> list[Size]:
    return fitted(read_sizes(op.operands[1]), op.result.type)


def _broadcast(op: ir.Operation) -> ir.Value | None:
    x, module = op.operands[0], op
    while module.name != "builtin.module":
        module = module.parent
    # StableHLO stretches a dynamic size that turns out to be 1. JAX never asks for that.
    if not (x.type.has_static_shape or _FROM_JAX in module.attributes):
        return None
    return moving.broadcast(x, list(op.attributes["broadcast_dimensions"]), _result_shape(op))


def _slice(op: ir.Operation) -> ir.Value:
    starts, limits, steps = map(read_sizes, op.operands[1:])
    counts = map(sizes.steps_within, map(sizes.subtract, limits, starts), steps)
    shape = fitted(list(counts), op.result.type)
    return moving.extract(op.operands[0], sizes.fitting_starts(starts, shape, op.operands[0]), shape, steps)


def _corner(starts: list[ir.Value], window: list[Size], x: ir.Value) -> list[Size]:
    return sizes.fitting_starts([read_sizes(start)[0] for start in starts], window, x)


def _window(op: ir.Operation) -> ir.Value:
    (x, *starts), window = op.operands, op.result.type.shape
    return moving.extract(x, _corner(starts, window, x), window, [1] * len(window))


def _update(op: ir.Operation) -> ir.Value:
    x, part, *starts = op.operands
    return moving.insert(part, x, _corner(starts, shape_of(part), x), [1] * len(starts))


def _pad(op: ir.Operation) -> ir.Value:
    x, fill, *given = op.operands
    names = ("edge_padding_low", "edge_padding_high", "interior_padding")
    low, high, gaps = map(read_sizes, given) if given else (numbers(op, name, x.type.rank) for name in names)
    return moving.pad(x, fill, low, high, [sizes.add(gap, 1) for gap in gaps])


def _concatenate(op: ir.Operation) -> ir.Value:
    return tensor.concat(op.result.type, op.attributes["dimension"].value, list(op.operands))


def _refuse(op: ir.Operation) -> None:
    """IREE's lowering aborts."""
    raise unsupported(op, "cannot be imported with a dynamic size: export once for each size")


def _bitcast(op: ir.Operation) -> None:
    if op.result.type.rank != op.operands[0].type.rank:
        _refuse(op)


def _tell_apart(op: ir.Operation) -> None:
    """IREE folds `x - x` and `x == x` of integers to a constant, which cannot have a dynamic size."""
    if isinstance(op.operands[1].type.element_type, ir.IntegerType):
        for _ in range(2):
            op.operands[1] = ir.Operation.create(
                "stablehlo.not", [op.operands[1].type], [op.operands[1]]
            ).result


_REWRITES: dict[str, _Rewrite] = {
    "stablehlo.bitcast_convert": _bitcast,
    "stablehlo.compare": _tell_apart,
    "stablehlo.concatenate": _concatenate,
    "stablehlo.convolution": computing.convolution,
    "stablehlo.dot_general": computing.dot,
    "stablehlo.dynamic_broadcast_in_dim": _broadcast,
    "stablehlo.dynamic_conv": computing.convolution,
    "stablehlo.dynamic_gather": indexing.gather,
    "stablehlo.dynamic_iota": computing.iota,
    "stablehlo.dynamic_pad": _pad,
    "stablehlo.dynamic_reshape": lambda op: moving.reshape(op.operands[0], _result_shape(op)),
    "stablehlo.dynamic_slice": _window,
    "stablehlo.dynamic_update_slice": _update,
    "stablehlo.gather": indexing.gather,
    "stablehlo.pad": _pad,
    "stablehlo.real_dynamic_slice": _slice,
    "stablehlo.reduce_precision": _refuse,
    "stablehlo.reduce_window": computing.pooling,
    "stablehlo.scatter": indexing.scatter,
    "stablehlo.subtract": _tell_apart,
}
