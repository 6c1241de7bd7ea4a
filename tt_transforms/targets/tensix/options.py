"""What a schedule says about a kernel besides its loops. It travels as attributes of those loops."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from ...errors import ScheduleError
from ...program import Op
from .devices import DST_BYTES, PRODUCT_CYCLES, TILE_BYTES, Device, dst_tiles

DATA_FORMATS = ("f32", "bf16")
STORED_FORMATS = (*DATA_FORMATS, "bfp8_b")
"""A kernel computes in one of DATA_FORMATS, and converts other blocks in L1."""
MOST_BLOCKS = 32
"""In one of TT-Lang's buffers."""
_PREFIX = "tensix."


@dataclass(frozen=True)
class Options:
    grid: Sequence[int] | None = None
    """The most cores to use, as (x, y); by default the device's."""
    buffers: int = 2
    """Blocks that a stream from or to DRAM holds at once: with 2, one moves while another is computed on."""
    multicast: bool = True
    """Whether one core reads a block that a row or column of the grid shares, and sends it to the others."""
    data_format: str | None = None
    """By default the payload's own."""
    formats: Mapping[int, str] | None = None
    """For an input's number, the format in memory of that input of each contraction and convolution."""
    fidelity: str = "HiFi4"
    """The matrix unit makes 1 pass at LoFi and 4 at HiFi4. With fewer, it drops operands' low bits."""
    stage: bool = False
    """Whether an input in DRAM gets a copy in L1, if the program reads it more than once."""
    dst: int = dst_tiles("f32")
    """Tiles of DST that one fused expression may take. With more than half of DST, packing cannot overlap."""

    def check(self, device: Device) -> None:
        def is_count(value: object) -> bool:
            return type(value) is int and value > 0

        grid = device.grid if self.grid is None else self.grid
        if not isinstance(grid, tuple | list) or len(grid) != 2 or not all(map(is_count, grid)):
            raise ScheduleError(f"grid is two positive numbers (x, y), not {self.grid!r}")
        if grid[0] > device.grid[0] or grid[1] > device.grid[1]:
            x, y = device.grid
            raise ScheduleError(
                f"a grid of {grid[0]}x{grid[1]} does not fit the {x}x{y} cores of {device.name}"
            )
        if not is_count(self.buffers) or self.buffers > MOST_BLOCKS:
            raise ScheduleError(f"buffers is a positive number up to {MOST_BLOCKS}, not {self.buffers!r}")
        for name, switch in ("multicast", self.multicast), ("stage", self.stage):
            if not isinstance(switch, bool):
                raise ScheduleError(f"{name} is True or False, not {switch!r}")
        if self.data_format is not None and self.data_format not in DATA_FORMATS:
            raise ScheduleError(f"there is no data format {self.data_format!r}", choices=DATA_FORMATS)
        if self.fidelity not in list(PRODUCT_CYCLES):
            raise ScheduleError(f"there is no fidelity {self.fidelity!r}", choices=list(PRODUCT_CYCLES))
        if self.formats is not None and not isinstance(self.formats, Mapping):
            raise ScheduleError(f'formats is like {{1: "bfp8_b"}}, not {self.formats!r}')
        for number, name in (self.formats or {}).items():
            if number not in (0, 1):
                raise ScheduleError(f"formats names input 0 or 1 of a contraction, not {number!r}")
            if name not in STORED_FORMATS:
                raise ScheduleError(f"there is no data format {name!r}", choices=STORED_FORMATS)
            if (name, self.data_format) == ("f32", "bf16"):
                raise ScheduleError("an input's format may be narrower than the kernel's, but not wider")
        if not is_count(self.dst) or self.dst < 2:
            raise ScheduleError(f"dst is a number of tiles, at least 2, not {self.dst!r}")
        # The compiler keeps DST in f32 for matmuls and reductions in any format.
        if self.dst > (most := dst_tiles("f32", full_sync=True)):
            raise ScheduleError(
                f"{self.dst} tiles take {self.dst * TILE_BYTES['f32']:,} bytes, and DST has {DST_BYTES:,}",
                choices=[f"dst={most} would fit"],
            )

    def attributes(self) -> dict[str, Any]:
        """The options that differ from the defaults, as a loop's attributes."""
        given = {name: value for name, value in self.changed().items() if value != {}}
        if self.grid:
            given["grid"] = list(self.grid)
        if self.formats:
            given["formats"] = {f"input{number}": name for number, name in self.formats.items()}
        return {_PREFIX + name: value for name, value in given.items()}

    def changed(self) -> dict[str, Any]:
        defaults = asdict(Options())
        return {name: value for name, value in asdict(self).items() if value != defaults[name]}

    @classmethod
    def of(cls, loop: Op) -> Self:
        """The options on a kernel's loop, or on any loop inside it."""
        tags = [item for op in loop.walk() if op.name.startswith("scf.") for item in op.tags.items()]
        given: dict[str, Any] = {
            name.removeprefix(_PREFIX): v for name, v in tags if name.startswith(_PREFIX)
        }
        known = [field.name for field in fields(cls)]
        for name in given.keys() - known:
            raise ScheduleError(f"there is no Tensix option {name!r}", choices=known)
        if isinstance(formats := given.get("formats"), dict):
            given["formats"] = {
                {"input0": 0, "input1": 1}.get(key, key): name for key, name in formats.items()
            }
        return cls(**given)
