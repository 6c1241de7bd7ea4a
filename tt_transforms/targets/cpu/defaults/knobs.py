"""The choices of `generate` that a schedule may make for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ....errors import ScheduleError

_MOST = {"rows": 16, "vectors": 12, "columns": 1 << 20, "unroll": 16, "inline_rows": 16, "tasks": 4096}
_LEGAL: dict[str, Sequence[int]] = {name: range(1, most + 1) for name, most in _MOST.items()}
_LEGAL["winograd"] = (0, 2, 4)


@dataclass(frozen=True)
class Knobs:
    rows: int | None = None
    """Rows computed together, in registers."""
    vectors: int | None = None
    """Vectors computed together along a row."""
    columns: int | None = None
    """The width of the strips that a pipeline's buffers or a product's packed panels cover."""
    unroll: int | None = None
    """Steps of a reduction in one trip of its loop."""
    inline_rows: int | None = None
    """The tallest window whose producer stays in registers, and needs no row buffer."""
    tasks: int | None = None
    """About how many tiles the threads share."""
    winograd: int | None = None
    """The side of the output tiles of Winograd's 3x3 convolution: 2 or 4, or 0 for a direct one."""

    @classmethod
    def checked(cls, given: Mapping[str, int | None]) -> "Knobs":
        for name, value in given.items():
            if name not in _LEGAL:
                raise ScheduleError(f"there is no knob named {name}", choices=_LEGAL)
            legal = _LEGAL[name]
            if value is not None and (type(value) is not int or value not in legal):
                choices = [f"1 to {legal[-1]}"] if isinstance(legal, range) else map(str, legal)
                raise ScheduleError(f"{name} cannot be {value!r}", choices=[*choices, "None"])
        return cls(**given)
