"""The `tensix` runtime module: the host module calls it, and it gives the device its commands."""

import itertools
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import iree.runtime as rt
import numpy as np

from ....program import Value
from ...cpu.runtime import to_device, to_host
from ..devices import TILE_BYTES
from ..generation import Generation
from ..host import MODULE
from ..lowering.layout import Layout
from ..placement.commands import Call, Download, Launch, Rearrange, Tensor, Upload
from ..placement.movement import shape_of
from ..placement.partition import argument_number
from ..placement.slots import Slot
from ..placement.storage import Storage
from ..placement.views import View, leaf
from .arrays import Contents, TensixArray, converted
from .card import Card
from .simulator import Simulator


class LeakedNaN(Exception):
    """The device met a NaN or an infinity that it may not have kept in its place."""


@dataclass
class Tally:
    """What one call of the program did."""

    calls: Counter[str] = field(default_factory=Counter)
    dram_bytes: Counter[str] = field(default_factory=Counter)
    uploaded: int = 0
    downloaded: int = 0
    stacked_bytes: int = 0
    """Of tensors that no storage could serve, so that the host gathered their blocks."""
    was_redone: bool = False


@dataclass
class Frame:
    """One call of the program."""

    arguments: Sequence[Any]
    kept: int
    """How many of the results stay on the device: none, or all but those of the program's own checks."""
    slots: dict[Slot, TensixArray] = field(default_factory=dict)
    results: dict[int, Any] = field(default_factory=dict)
    bound: dict[Tensor, Tensor] = field(default_factory=dict)
    """The tensors of `to_device` arrays, which stand in for the program's own."""
    failure: BaseException | None = None


IDLE = Frame((), 0)


class Executor:
    def __init__(self, generation: Generation, device: Card | Simulator) -> None:
        self.generation, self.device = generation, device
        self.lock = threading.RLock()
        self.tally, self.frame = Tally(), IDLE
        self.constant_bytes = 0
        """What has been uploaded once, for all calls."""
        self._sources = {each.name: each.source for each in generation.kernels}
        self._is_loaded = False
        self._uploaded: set[Upload] = set()
        self._released: list[Tensor] = []
        self._numbers = itertools.count()
        self._shifted = {
            tensor
            for each in generation.kernels
            if any(operand.role in ("band", "shift") for operand in each.kernel.inputs)
            for tensor in each.launch.inputs
        }

    def begin(self, frame: Frame) -> None:
        if not self._is_loaded:
            for tensor in self.generation.tensors:
                self.device.allocate(tensor)
            for upload in self.generation.constants:
                self._upload_once(upload)
            self._is_loaded = True
        self.tally, self.frame = Tally(), frame
        if isinstance(self.device, Simulator):
            self.device.dram_bytes = self.tally.dram_bytes

    def module(self, host: rt.HalDevice) -> rt.VmModule:
        interface = rt.PyModuleInterface(MODULE, lambda _: None)
        for call in self.generation.calls:
            arguments = "".join("r" if each.type.is_tensor else "i" for each in call.operands)
            signature = f"0{arguments}i_{'r' * len(call.results)}i"  # the last of each is a token
            interface.export(call.name, signature, partial(self._serve, call, host))
        return interface.create()

    def _serve(self, call: Call, host: rt.HalDevice, _state: None, *operands: Any) -> Any:
        try:
            given = {
                value: to_host(each.deref(rt.HalBufferView), value.type.dtype)
                if value.type.is_tensor
                else each
                for value, each in zip(call.operands, operands)
            }
            views = [to_device(host, result).ref for result in self._run(call, given)]
        except BaseException as failure:
            self.frame.failure = failure  # the VM would keep only its text
            raise
        return (*views, 0) if views else 0

    def _run(self, call: Call, given: Mapping[Value, Any]) -> list[np.ndarray]:
        self.tally.calls[call.name] += 1
        while self._released:
            self.device.free(self._released.pop())
        for_host, written = [], {}
        for command in call.commands:
            match command:
                case Upload(slot=Slot() as slot):
                    self._upload(command, self.frame.slots[slot])
                case Upload(source=Value() as source):
                    number = argument_number(source)
                    self._upload(command, given[source] if number is None else self.frame.arguments[number])
                case Rearrange():
                    self.tally.uploaded += sum(command.uploads)
                    self.device.rearrange(self._at(command.tensor), self._placed(command.view.resolve(given)))
                case Launch():
                    inputs, outputs = (
                        list(map(self._at, each)) for each in (command.inputs, command.outputs)
                    )
                    self.device.launch(Launch(command.kernel, inputs, outputs), self._sources[command.kernel])
                case Download(result=None):
                    for_host.append(self._download(command))
                case Download(result=int() as number):
                    fetch = self._keep if number < self.frame.kept else self._download
                    self.frame.results[number] = fetch(command)
                case Download(result=Slot() as slot):
                    written[slot] = self._keep(command)
        self.frame.slots |= written  # all at once, since a loop may swap two
        return for_host

    def _at(self, tensor: Tensor) -> Tensor:
        return self.frame.bound.get(tensor, tensor.owner)

    def _placed(self, view: View) -> View:
        return view.rebuilt(
            lambda each: leaf(self._at(each.leaves[0]), each.shape) if each.op == "leaf" else None
        )

    def _upload(self, upload: Upload, array: Any) -> None:
        tensor, order = upload.tensor, upload.order
        contents = array.contents if isinstance(array, TensixArray) else None
        self.frame.bound.pop(tensor, None)
        if upload.once:
            self._upload_once(upload, array)
        elif contents and contents.host is not None:
            if upload not in contents.copies:
                self.device.allocate(copy := contents.hold(self._like(tensor), self._released.append))
                self._write(upload, copy, contents.host)
                contents.copies[upload] = copy
            self.frame.bound[tensor] = contents.copies[upload]
        elif contents and contents.view and contents.owner is self and isinstance(order, Storage):
            (held,) = contents.view.leaves
            is_alike = (held.shape, held.data_format) == (
                tensor.shape,
                tensor.data_format,
            ) and not order.zeros
            if is_alike and contents.view == order.unpack(leaf(held, held.shape), array.shape):
                self.frame.bound[tensor] = held
            else:
                view = order.pack(contents.view).pad(tensor.shape)
                self.device.rearrange(
                    tensor,
                    view if held.data_format == tensor.data_format else view.typecast(tensor.data_format),
                )
        else:
            self._write(upload, tensor, np.asarray(array))

    def _upload_once(self, upload: Upload, array: np.ndarray | None = None) -> None:
        if upload not in self._uploaded:
            self.device.write(upload.tensor, upload.matrix(array))
            self.constant_bytes += upload.tensor.bytes
            self._uploaded.add(upload)

    def _write(self, upload: Upload, tensor: Tensor, array: np.ndarray) -> None:
        # A chip's matrix unit need not pass a NaN on, so what it shifts is looked at beforehand.
        if isinstance(self.device, Card) and upload.tensor in self._shifted and not np.isfinite(array).all():
            raise LeakedNaN
        self.device.write(tensor, upload.matrix(array))
        self.tally.uploaded += tensor.bytes
        self.tally.stacked_bytes += tensor.bytes if isinstance(upload.order, Layout) else 0

    def _read(self, view: View) -> np.ndarray:
        with self.lock:
            if self.frame is not IDLE:
                self.tally.downloaded += sum(each.bytes for each in view.leaves)
            return view.evaluate(self.device.read)

    def _download(self, download: Download) -> np.ndarray:
        array = self._read(self._placed(download.view))
        if download.leaks_nan and np.isnan(array).any():
            raise LeakedNaN
        return converted(array, download.value.type.dtype)

    def _keep(self, download: Download) -> TensixArray:
        """A copy on the device, since the next call writes the program's own tensor again."""
        tensor = self._at(download.tensor)
        if download.leaks_nan:
            self.tally.downloaded += TILE_BYTES[tensor.data_format]  # the verdict
            if not self.device.is_finite(tensor):
                self._download(download)
        contents = Contents(owner=self, read=self._read)
        self.device.clone(copy := self._like(tensor), tensor)
        contents.hold(copy, self._released.append)
        contents.view = download.view.rebuilt(
            lambda each: leaf(copy, each.shape) if each.op == "leaf" else None
        )
        return TensixArray(contents, shape_of(download.value), download.value.type.dtype)

    def _like(self, tensor: Tensor) -> Tensor:
        return replace(tensor, name=f"array{next(self._numbers)}", shares=None)
