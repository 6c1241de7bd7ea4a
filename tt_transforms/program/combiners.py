"""The ops that a reduction may accumulate with: commutative, and associative up to rounding."""

import math

from .types import DTYPES

_FLOAT_IDENTITIES = {
    "addf": 0.0,
    "mulf": 1.0,
    "maximumf": -math.inf,
    "minimumf": math.inf,
    "maxnumf": math.nan,
    "minnumf": math.nan,
}
_ON_INTEGERS = ("addi", "muli", "maxsi", "minsi", "maxui", "minui", "andi", "ori", "xori")

COMBINERS = frozenset(f"arith.{name}" for name in (*_FLOAT_IDENTITIES, *_ON_INTEGERS))


def identity(combiner: str, element: str) -> float:
    """The value that leaves the other side of a combiner as it is."""
    name = combiner.removeprefix("arith.")
    if name in _FLOAT_IDENTITIES:
        return _FLOAT_IDENTITIES[name]
    half = 1 if element == "i1" else 1 << (8 * DTYPES[element].itemsize - 1)
    return {"muli": 1, "andi": -1, "minui": -1, "maxsi": -half, "minsi": half - 1}.get(name, 0)
