"""Matrix products and `einsum`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ...errors import PayloadError
from ..building import loops, tensors
from ..building.tensors import Tensor
from .array import Traced, common_type, implements, lift

Names = list[Hashable]


def matmul(a: Any, b: Any) -> Traced:
    if not (np.ndim(a) and np.ndim(b)):
        raise PayloadError("np.matmul takes arrays, and not single numbers")
    rows, columns = (["m"] if np.ndim(a) > 1 else []), (["n"] if np.ndim(b) > 1 else [])
    batch = _batch(max(np.ndim(a), np.ndim(b)) - 2)
    left, right = [*_batch(np.ndim(a) - 2), *rows, "k"], [*_batch(np.ndim(b) - 2), "k", *columns]
    return _contract([a, b], [left, right], [*batch, *rows, *columns], stretches=batch)


@implements(np.dot)
def _dot(a: Any, b: Any) -> Any:
    if not (np.ndim(a) and np.ndim(b)):
        return np.multiply(a, b)
    return _tensordot(a, b, (-1, max(np.ndim(b) - 2, 0)))


@implements(np.tensordot)
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Traced:
    of_a, of_b = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    pairs = zip(normalize_axis_tuple(of_b, np.ndim(b)), normalize_axis_tuple(of_a, np.ndim(a)), strict=True)
    shared = dict(pairs)
    left: Names = list(range(np.ndim(a)))
    right: Names = [shared.get(axis, np.ndim(a) + axis) for axis in range(np.ndim(b))]
    return _contract([a, b], [left, right], [name for name in left + right if name not in shared.values()])


@implements(np.outer)
def _outer(a: Any, b: Any) -> Any:
    return np.ravel(a)[:, None] * np.ravel(b)


@implements(np.einsum)
def _einsum(subscripts: Any, *operands: Any, optimize: Any = False) -> Traced:
    if not isinstance(subscripts, str):
        raise PayloadError("np.einsum can be traced only with its subscripts in a string")
    # NumPy checks the subscripts, on arrays small enough to cost nothing.
    np.einsum(subscripts, *(np.zeros((1,) * np.ndim(x)) for x in operands))
    terms, arrow, written = subscripts.replace(" ", "").partition("->")
    inputs = [_names(term, np.ndim(x)) for term, x in zip(terms.split(","), operands)]
    every = [name for names in inputs for name in names]
    batch = _batch(len({name for name in every if isinstance(name, int)}))
    once = "".join(sorted(name for name, n in Counter(every).items() if isinstance(name, str) and n == 1))
    written = written if arrow else f"...{once}"
    return _contract(operands, inputs, _names(written, len(batch) + len(written.replace("...", ""))), every)


def _batch(count: int) -> Names:
    """Names for leading axes, which line up from the right."""
    return list(range(-count, 0))


def _names(term: str, rank: int) -> Names:
    before, _, after = term.partition("...")
    return [*before, *_batch(rank - len(before) - len(after)), *after]


def _contract(
    operands: Sequence[Any], inputs: Sequence[Names], result: Names, stretches: Sequence[Hashable] = ()
) -> Traced:
    """Multiply and sum. On the axes named in `stretches`, a size of 1 is broadcast."""
    sizes: dict[Hashable, int] = {}
    for x, names in zip(operands, inputs):
        for name, size in zip(names, np.shape(x)):
            known = sizes.setdefault(name, size)
            if known != size and not (name in stretches and 1 in (known, size)):
                shapes = " and ".join(str(np.shape(each)) for each in operands)
                raise PayloadError(
                    f"cannot multiply arrays of shapes {shapes}: {known} and {size} must agree"
                )
            sizes[name] = size if known == 1 else known
    dtype = common_type(*operands)
    pending = [_unstretched(lift(x, dtype), names, sizes) for x, names in zip(operands, inputs)]
    while len(pending) > 2:
        # The operand that shares most with the first, to stay clear of outer products.
        first = pending.pop(0)
        second = pending.pop(max(range(len(pending)), key=lambda n: len({*pending[n][1]} & {*first[1]})))
        needed = {*result, *(name for _, names in pending for name in names)}
        kept = [name for name in dict.fromkeys(first[1] + second[1]) if name in needed]
        pending.insert(0, (loops.contract([first, second], kept), kept))
    return Traced(loops.contract(pending, result))


def _unstretched(x: Tensor, names: Names, sizes: dict[Hashable, int]) -> tuple[Tensor, Names]:
    held = [name for name, size in zip(names, x.shape) if size == sizes[name]]
    return tensors.reshape(x, [sizes[name] for name in held]), held
