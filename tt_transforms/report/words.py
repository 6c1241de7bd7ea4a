"""How a report spells ops, shapes and amounts."""

from collections.abc import Iterable

from ..program import Op

_MOST_NUMBERS = 12


def title(name: str, kind: str) -> str:
    """An op's own name, where that says more than its kind."""
    return kind if name == "linalg.generic" else name.partition(".")[2]


def label(op: Op) -> str:
    return f"#{op.position} {title(op.name, op.kind)}"


def result_axes(op: Op) -> tuple[str, ...]:
    """A name for each dimension of a linalg op's result."""
    written = op.structured.maps[len(op.structured.inputs)] if op.structured else ()
    return tuple("_" if index.dim is None else op.axes[index.dim] for index in written)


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
