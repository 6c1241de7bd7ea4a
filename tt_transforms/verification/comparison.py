"""How far results are from the reference, and whether that is within rounding."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np

TOLERANCES = {"f64": 1e-9, "f32": 1e-4, "f16": 5e-3, "bf16": 2e-2}
"""The error allowed, over the largest value of a result. Integers must be equal."""

_ROUNDING_STEPS = 32


@dataclass(frozen=True)
class Difference:
    """The worst element of one result."""

    result: int
    error: float
    """Infinite where the shapes differ, or a NaN or an infinity is on one side only."""
    allowed: float
    largest: float
    """The largest finite magnitude in the reference."""
    description: str

    @property
    def matches(self) -> bool:
        return self.error <= self.allowed

    @property
    def relative(self) -> float:
        """The error over the largest value."""
        return self.error / self.largest if self.largest else self.error

    def __str__(self) -> str:
        return f"result {self.result} {self.description}"


def compare(
    observed: Sequence[np.ndarray],
    expected: Sequence[np.ndarray],
    tolerance: float,
    *,
    inputs: Sequence[np.ndarray] = (),
    noise: Sequence[float] = (),
) -> list[Difference]:
    """Compare each result, allowing `tolerance` times its largest value, or its `noise` if that is more.

    A result that is one of the `inputs` with a small update, as in a training step, is held to the size of
    the update.
    """
    differences = []
    for number, (got, want) in enumerate(zip(observed, expected, strict=True)):
        largest = _largest(want)
        allowed = 0.0
        if want.dtype.kind not in "biu":
            alike = [each for each in inputs if (each.shape, each.dtype) == (want.shape, want.dtype)]
            with np.errstate(invalid="ignore", over="ignore"):  # an infinity may be on both sides
                updates = [_largest(want - each) for each in alike]
            rounding = _ROUNDING_STEPS * epsilon(want.dtype) * largest
            allowed = min(tolerance * largest, max(tolerance * min(updates, default=largest), rounding))
            allowed = max(allowed, noise[number] if noise else 0)
        differences.append(_difference(number, got, want, allowed, largest))
    return differences


def epsilon(dtype: np.dtype[Any]) -> float:
    """The gap between 1 and the next number of a floating-point type."""
    return float(ml_dtypes.finfo(dtype).eps)  # type: ignore[no-untyped-call]


def worst(differences: Sequence[Difference]) -> Difference:
    """The result that is furthest off, a failing one before any other."""
    nothing = Difference(0, 0.0, 0.0, 0.0, "does not exist")
    return max(differences, key=lambda each: (not each.matches, each.relative), default=nothing)


def _difference(number: int, got: np.ndarray, want: np.ndarray, allowed: float, largest: float) -> Difference:
    if got.shape != want.shape:
        return Difference(number, np.inf, allowed, largest, f"has shape {got.shape}, not {want.shape}")
    if not want.size:
        return Difference(number, 0.0, allowed, largest, "is empty")
    with np.errstate(all="ignore"):
        a, b = _floats(got), _floats(want)
        errors = np.nan_to_num(np.abs(a - b), nan=np.inf, posinf=np.inf)
        if want.dtype.kind in "iu":  # large integers may differ and still round to one float
            errors = np.maximum(errors, 1)
        errors = np.where((got == want) | (np.isnan(a) & np.isnan(b)), 0, errors)
    place = np.unravel_index(errors.argmax(), errors.shape)
    description = (
        f"is off in {np.count_nonzero(errors > allowed)} of {want.size} values, beyond the {allowed:.2g} "
        f"allowed: at {list(map(int, place))} it is {got[place]!s}, not {want[place]!s}"
    )
    return Difference(number, float(errors[place]), allowed, largest, description)


def _floats(array: np.ndarray) -> np.ndarray:
    return array if array.dtype == np.float32 else array.astype(np.float64)


def _largest(array: np.ndarray) -> float:
    magnitudes = np.abs(_floats(array))
    return float(magnitudes.max(initial=0, where=np.isfinite(magnitudes)))
