"""What a program was imported from, where that can still be run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Original:
    runner: str
    """Who runs it, such as "PyTorch"."""
    call: Callable[[Sequence[np.ndarray]], Sequence[Any]]
    """From the entry's arguments, which it may update, to the results that a call returns."""
