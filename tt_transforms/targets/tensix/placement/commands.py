"""What the host asks of the device during a call."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ....errors import PayloadError
from ....program import Op, Value
from ..devices import TILE, TILE_BYTES
from ..lowering.layout import Layout, Table
from ..lowering.lookups import Rows
from .movement import shape_of
from .slots import Slot
from .storage import Storage
from .views import View, leaf


@dataclass(eq=False)
class Tensor:
    """A tiled matrix on the device. It is allocated once, when the program loads."""

    name: str
    shape: tuple[int, int]
    data_format: str
    memory: str = "DRAM"
    has_margin: bool = False
    """Whether kernels read past what is written. Nothing but zeros may ever get there."""
    is_tiled: bool = True
    """Only an embedding's table is not."""
    shares: "Tensor | None" = None
    """An earlier tensor, no longer needed, whose memory this one takes over."""

    @property
    def tiles(self) -> int:
        return math.prod(self.shape) // TILE**2

    @property
    def bytes(self) -> int:
        return self.tiles * TILE_BYTES[self.data_format]

    @property
    def owner(self) -> "Tensor":
        return self.shares or self


@dataclass(eq=False)
class Upload:
    tensor: Tensor
    source: Value | Table
    order: Storage | Layout | Rows
    once: bool
    """Whether the source is the same on every call."""
    slot: Slot | None = None
    """Where the source already is, on the device."""

    @property
    def packing(self) -> View:
        assert isinstance(self.order, Storage)
        shape = self.source.shape if isinstance(self.source, Table) else shape_of(self.source)
        return self.order.pack(leaf(None, shape)).pad(self.tensor.shape, zeros=False)

    def matrix(self, array: np.ndarray | None = None) -> np.ndarray:
        """What is sent, in f32, for a value of the source: by default the constant that it is."""
        if array is None:
            array = self.source.array if isinstance(self.source, Table) else self.source.constant
        if array is None:
            raise PayloadError(f"the file leaves out the values of a constant, {self.source}")
        floats = np.asarray(array, np.float32)
        if isinstance(self.order, Storage):
            return self.packing.evaluate(lambda _: floats)
        return self.order.gather(floats)


@dataclass(eq=False)
class Rearrange:
    """ttnn's layout ops fill `tensor` from the tensors at the leaves of `view`."""

    tensor: Tensor
    view: View

    @property
    def passes(self) -> list[int]:
        """The bytes of DRAM that each op moves. Its result goes there, and the last copies to `tensor`."""
        view = self.view.resolve(None)
        passes = view.passes(self.tensor.data_format)
        source = "DRAM" if passes else view.leaves[0].owner.memory
        return [*passes, self.tensor.bytes * [source, self.tensor.owner.memory].count("DRAM")]

    @property
    def uploads(self) -> list[int]:
        """The bytes of each embedding's indices, which the host sends as 32-bit integers."""
        lookups = (each for each in dict.fromkeys(self.view.walk()) if each.op == "lookup")
        return [4 * math.prod(each.shape[:-1]) for each in lookups]


@dataclass(eq=False)
class Launch:
    kernel: str
    inputs: list[Tensor]
    outputs: list[Tensor]


@dataclass(eq=False)
class Download:
    """The host reads the tensor at the leaf of `view`, and puts its elements in order."""

    value: Value
    view: View
    leaks_nan: bool
    result: int | Slot | None = None
    """The function's result that it is, or the slot that keeps it. Otherwise the host module needs it."""

    @property
    def tensor(self) -> Tensor:
        return self.view.leaves[0]


Command = Upload | Rearrange | Launch | Download


@dataclass(eq=False)
class Call:
    """Some commands, as a function that the host module imports, and calls in place of the op `at`."""

    name: str
    at: Op
    is_before: bool = False
    """Whether the op stays, and the call precedes it."""
    commands: list[Command] = field(default_factory=list)
    operands: list[Value] = field(default_factory=list)
    """What the host module has computed for them: tensors, and offsets."""

    @property
    def results(self) -> list[Value]:
        return [each.value for each in self.commands if isinstance(each, Download) and each.result is None]


def tensors_of(command: Command) -> Iterator[Tensor]:
    if isinstance(command, Launch):
        yield from (*command.inputs, *command.outputs)
    else:
        yield command.tensor
        yield from command.view.leaves if isinstance(command, Rearrange) else ()
