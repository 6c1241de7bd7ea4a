"""An assertion for pytest users."""

from collections.abc import Sequence
from typing import Any, Unpack

from . import driver
from .errors import MismatchError


def assert_preserves_values(
    payload: Any,
    schedule: Any = None,
    *,
    inputs: Sequence[Any] | None = None,
    **options: Unpack[driver.Options],
) -> None:
    """Assert that the compiled, scheduled program computes what NumPy makes of the unscheduled one.

    Without `inputs`, it tries mixed, positive and negative values, at several sizes if any is dynamic.
    """
    __tracebackhide__ = True
    try:
        driver.verify(payload, schedule, inputs=inputs, **options)
    except MismatchError as mismatch:
        raise AssertionError(str(mismatch)) from None
