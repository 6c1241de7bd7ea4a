"""What kind of computation a linalg op is, and names for its loops."""

from collections.abc import Sequence
from enum import StrEnum

from .structured import Scalar, Structured


class Kind(StrEnum):
    CONTRACTION = "contraction"
    CONVOLUTION = "convolution"
    """A weighted sum over a sliding window; stencils too."""
    POOLING = "pooling"
    REDUCTION = "reduction"
    ELEMENTWISE = "elementwise"
    FILL = "fill"
    OTHER = "other"
    """Not a loop nest: pads, slices, reshapes and the like."""


_CASTS = ("arith.extf", "arith.extsi", "arith.extui", "arith.sitofp", "arith.uitofp", "arith.truncf")


def kind_of(name: str, op: Structured | None) -> Kind:
    if op is None:
        return Kind.OTHER
    if name == "linalg.fill":
        return Kind.FILL
    if not op.reductions:
        return Kind.ELEMENTWISE
    if windows(op):
        read = sum(any(value.reads(n) for value in op.body) for n in range(len(op.inputs)))
        return Kind.CONVOLUTION if read > 1 else Kind.POOLING
    return Kind.CONTRACTION if factors(op) else Kind.REDUCTION


def windows(op: Structured) -> list[tuple[int, int]]:
    """Each (output loop, window loop) pair that an input adds up in one index."""
    pairs = (
        (outer, window)
        for each in op.maps[: len(op.inputs)]
        for index in each
        for outer in sorted(index.dims & set(op.parallel))
        for window in sorted(index.dims & set(op.reductions))
    )
    return list(dict.fromkeys(pairs))


def factors(op: Structured) -> tuple[int, int] | None:
    """For a body `init += a * b`, the numbers of the two operands."""
    if not op.accumulation:
        return None
    combine, term = op.accumulation
    if (combine, term.op) not in (("arith.addf", "arith.mulf"), ("arith.addi", "arith.muli")):
        return None
    a, b = map(_without_casts, term.args)
    if a.op == b.op == "operand" and a.value != b.value:
        return min(a.value, b.value), max(a.value, b.value)
    return None


def _without_casts(value: Scalar) -> Scalar:
    return _without_casts(value.args[0]) if value.op in _CASTS else value


def axis_names(kind: Kind, op: Structured) -> tuple[str, ...]:
    """A name for each loop, whatever the op's own loop order.

    Contractions have `b`, `m`, `n`, `k`. Convolutions and pooling have `n` (batch), `z`, `y`, `x`, `c`
    (channels), `f` (filters), the window `kz`, `ky`, `kx` and the summed channels `k`. Other ops have `y` and
    `x` for the last two dimensions of the result, `b` before them, and `k` for what they reduce. Where
    several loops share a name, the innermost keeps it and the others count outwards: `b2`, `b1`, `b`.
    """
    written = [d for index in op.maps[len(op.inputs)] for d in sorted(index.dims) if d in op.parallel]
    outputs = list(dict.fromkeys([*written, *op.parallel]))
    roles = dict.fromkeys(outputs, "b") | dict.fromkeys(op.reductions, "k")
    if kind == Kind.CONTRACTION and (pair := factors(op)):
        left, right = map(op.loops_of, pair)
        roles |= {d: "m" if d in left else "n" for d in outputs if (d in left) != (d in right)}
    elif kind in (Kind.CONVOLUTION, Kind.POOLING):
        roles |= _window_roles(op, outputs)
    else:
        roles |= dict(zip(reversed(outputs), "xy"))
    order = list(roles)
    inner = {d: sum(roles[e] == roles[d] for e in order[i + 1 :]) for i, d in enumerate(order)}
    return tuple(f"{roles[d]}{inner[d] or ''}" for d in range(len(op.iterators)))


def dimension_names(rank: int) -> tuple[str, ...]:
    """The axes of an op that has no loops of its own, such as a pad: as for an elementwise op."""
    return (*(f"b{n or ''}" for n in reversed(range(rank - 2))), *"yx"[max(2 - rank, 0) :])


def _window_roles(op: Structured, outputs: Sequence[int]) -> dict[int, str]:
    window_of = dict(windows(op))
    image = next(n for n, each in enumerate(op.maps) if any(len(index.dims) > 1 for index in each))
    weights = {d for n in range(len(op.inputs)) if n != image for d in op.loops_of(n)}
    others = [d for d in outputs if d not in window_of and d in op.loops_of(image) and d not in weights]
    spatial = [d for d in outputs if d in window_of]
    if len(spatial) == 1 and len(outputs) == 2 and others:
        spatial = list(outputs)  # a 1-D window over a plain 2-D image
    roles = {d: "c" if d in op.loops_of(image) else "f" for d in outputs}
    if others and others[0] == outputs[0]:
        roles[others[0]] = "n"
    for d, name in zip(reversed(spatial), "xyz"):
        roles[d] = name
        if d in window_of:
            roles[window_of[d]] = f"k{name}"
    return roles
