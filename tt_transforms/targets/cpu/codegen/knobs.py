"""The choices that the generator makes by itself unless a schedule makes them."""

from dataclasses import dataclass, fields

from ....errors import ScheduleError

_LIMITS = {"rows": 16, "vectors": 12, "columns": 1 << 20, "unroll": 16, "inline_rows": 16, "tasks": 4096}
_WINOGRAD = (0, 2, 4)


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

    def __post_init__(self) -> None:
        for knob in fields(self):
            value = getattr(self, knob.name)
            legal = range(1, _LIMITS[knob.name] + 1) if knob.name in _LIMITS else _WINOGRAD
            if value is not None and (type(value) is not int or value not in legal):
                choices = map(str, legal) if legal is _WINOGRAD else [f"1 to {legal[-1]}"]
                raise ScheduleError(f"{knob.name} cannot be {value!r}", choices=[*choices, "None"])
