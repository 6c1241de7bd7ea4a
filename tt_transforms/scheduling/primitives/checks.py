"""Reading the arguments of a step, and refusing those that make no sense."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from ...errors import ScheduleError
from ...program import Kind
from ..model import Draft, NeedsStockOps, Node, OpRef, Space
from ..model.legality import why_not_tileable

Axis = str | int
Sizes = int | Sequence[int] | Mapping[str, int] | Mapping[int, int]

LARGEST_SIZE = 2**31 - 1


def needs_payload(what: str) -> ScheduleError:
    return ScheduleError(f"{what} needs the payload: give it along with the schedule")


def kernels_only(draft: Draft, node: Node, what: str) -> ScheduleError:
    """The refusal of a step that stock transform ops cannot express."""
    if draft.program is None:
        return needs_payload(f"{what}, which stock transform ops cannot express,")
    reason = draft.formulas.why_stock(node) or "its group is of stock ops"
    return ScheduleError(f"{what} needs a generated CPU kernel, but {reason}", op=node)


def space_of(node: Node) -> Space:
    if node.space is None:
        raise ScheduleError(why_not_tileable(node) or "", op=node)
    return node.space


def dim_of(node: Node, axis: Axis) -> int:
    space = space_of(node)
    if axis in space.axes:
        return space.axes.index(axis)
    if _is_integer(axis) and axis in space.dims:
        return int(axis)
    raise ScheduleError(f"the op has no axis {axis!r}", op=node, choices=space.axes)


def dims_of(node: Node, axes: str | Iterable[Axis]) -> list[int]:
    dims = [
        dim_of(node, axis) for axis in (axes.replace(",", " ").split() if isinstance(axes, str) else axes)
    ]
    if len(set(dims)) < len(dims):
        raise ScheduleError(f"an axis is named twice in {axes!r}", op=node, choices=space_of(node).axes)
    return dims


def count(value: Any, what: str, *, least: int = 1, op: object = None) -> int:
    if not _is_integer(value) or not least <= value <= LARGEST_SIZE:
        raise ScheduleError(
            f"{what} must be a whole number from {least} to {LARGEST_SIZE}, not {value!r}", op=op
        )
    return int(value)


def sizes_of(node: Node, sizes: Sizes, step: str, *, batch: int = 0) -> dict[int, int]:
    """The size for each loop that has one, in the order given. A size of 0 leaves its loop alone.

    A sequence has a size for every loop, or else for the main axes; the batch axes then get `batch`.
    A single number stands for two equal ones.
    """
    space = space_of(node)
    if isinstance(sizes, Mapping):
        given = dict(zip(dims_of(node, list(sizes)), sizes.values()))
    else:
        square: list[Any] = [sizes] * min(2, len(space.parallel) or 1)
        listed = list(sizes) if isinstance(sizes, Sequence) and not isinstance(sizes, str) else square
        given = dict(zip(_listed_dims(node, len(listed)), listed))
        given = {d: batch for d in _batch_dims(node) if d not in given} | given
        given = {d: given[d] for d in node.order or space.dims if d in given}
    checked = {d: count(size, f"the size for {space.axes[d]}", least=0, op=node) for d, size in given.items()}
    if not any(checked.values()):
        raise ScheduleError(f"`{step}` with no size above 0 would do nothing", op=node, choices=space.axes)
    return {d: size for d, size in checked.items() if size}


def _listed_dims(node: Node, length: int) -> Sequence[int]:
    space = space_of(node)
    if length == len(space.axes):
        return space.dims
    names = ("m", "n", "k")[:length] if node.kind == Kind.CONTRACTION else ("z", "y", "x")[-length:]
    if len(names) == length and all(name in space.axes for name in names):
        return [space.axes.index(name) for name in names]
    raise ScheduleError(
        f"{length} sizes do not fit this op's {len(space.axes)} loops: give one each, or name the axes",
        op=node,
        choices=space.axes,
    )


def _batch_dims(node: Node) -> list[int]:
    """With no payload to say how many channels there are, they are taken one at a time too."""
    space = space_of(node)
    batches: tuple[str, ...] = ("b",) if "m" in space.axes else ("b", "n")
    if node.case and "m" not in space.axes and dict(zip(space.axes, space.extents)).get("c") is None:
        batches += ("c",)
    return [
        d for d in space.parallel if space.axes[d].rstrip("0123456789") in batches and space.extents[d] != 1
    ]


def rewritable(draft: Draft, ref: OpRef) -> Node:
    """An op that a step may replace with others: one that is outside every loop."""
    node, step = draft.node(ref), draft.step[1]
    if node.stages:
        at = next(iter(node.stages.values())).at
        raise ScheduleError(
            f"`{step}` must come before the op is tiled or fused, which it was at {at}", op=node
        )
    if node.definition:
        raise NeedsStockOps([node], f"`{step}` comes after a step that changed its formula")
    if node.packing:
        raise ScheduleError(f"`{step}` must come before `pack`", op=node)
    space_of(node)
    return node


def _is_integer(value: Any) -> bool:
    return isinstance(value, Integral) and not isinstance(value, bool)
