"""How a report spells ops, shapes and amounts."""

from collections.abc import Iterable, Sequence

from ..drawing import title
from ..errors import Location
from ..program import Kind, Op

_MOST_NUMBERS = 12


def label(op: Op) -> str:
    return f"#{op.position} {title(op.name, op.kind)}"


def has_telling_axes(op: Op) -> bool:
    """Products and windows name their axes by role. Other ops only count back from the last."""
    return op.kind in (Kind.CONTRACTION, Kind.CONVOLUTION, Kind.POOLING)


def dimension_names(rank: int, ops: Sequence[Op]) -> tuple[str, ...]:
    """Names for a tensor's dimensions, from the last and most telling op that makes one of its rank."""
    for op in sorted(ops, key=lambda op: (has_telling_axes(op), op.position), reverse=True):
        if op.structured and len(written := op.structured.maps[len(op.structured.inputs)]) == rank:
            return tuple("_" if index.dim is None else op.axes[index.dim] for index in written)
    return tuple(f"d{dim}" for dim in range(rank))


def place(at: Location | None) -> str | None:
    return None if at is None else str(at)


def shape(sizes: Iterable[int | None]) -> str:
    return "x".join("?" if size is None else str(size) for size in sizes)


def numbers(positions: Iterable[int]) -> str:
    names = [f"#{position}" for position in positions]
    rest = len(names) - _MOST_NUMBERS
    return " ".join(names[:_MOST_NUMBERS]) + (f" and {rest} more" if rest > 0 else "")


def amount(count: float | None) -> str:
    """A number of bytes, to three figures."""
    if count is None:
        return "unknown"
    for unit in ("B", "kB", "MB", "GB"):
        if count < 999.5:
            return f"{count:.3g} {unit}"
        count /= 1000
    return f"{count:.3g} TB"
