"""Functions of NumPy arrays that both dialects have."""

from typing import Any

import numpy as np

from ..building import loops
from ..building.scalars import scalar_op
from ..tracing.array import Traced, lift


def sigmoid(x: Any) -> Any:
    return 1 / (1 + np.exp(-x))


def erf(x: Any) -> Traced:
    return Traced(loops.elementwise(scalar_op("erf", x.dtype), [lift(x)], x.dtype))
