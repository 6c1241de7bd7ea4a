"""The commands that bring each kernel's tensors into the storages that it reads, and results back."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from iree.compiler import ir

from ....program import Op, Value
from ..devices import TILE_BYTES
from ..lowering.layout import Layout, Table
from ..lowering.lookups import Lookup, Rows
from ..options import DATA_FORMATS
from .addressing import Access, Operand
from .commands import Call, Command, Download, Launch, Rearrange, Tensor, Upload
from .movement import moved_by, shape_of, view_of
from .partition import Partition, ancestors_of, is_literal
from .slots import Slot
from .storage import MOST_PADDING, Storage, tightest
from .views import MOVING, View, leaf


@dataclass(frozen=True)
class Needs:
    """What placing a kernel's tensors takes to know of it."""

    reads: Sequence[Access]
    writes: Sequence[Access]
    data_format: str
    leaks_nan: bool


class Residence:
    def __init__(self, partition: Partition, kernels: dict[Op, Needs]) -> None:
        self.partition = partition
        self.constants: list[Upload] = []
        """What is uploaded when the program loads."""
        self.calls: list[Call] = []
        self._held: dict[Value, list[tuple[Storage, Tensor]]] = defaultdict(list)
        self._leaky: set[Tensor] = set()
        self._entries: dict[Op, Call] = {}
        self._stacked: dict[tuple[Layout | Rows, str], Tensor] = {}
        self._names: Counter[str] = Counter()
        previous: dict[ir.Block, Op] = {}
        for op in partition.ops[1:]:
            self._download_before(op, previous.get(op.ir.block))
            previous[op.ir.block] = op
            if op in kernels:
                self._launch(op, kernels[op])
            elif op.children or not op.results:
                self._entries[op] = self._begin("exit" if op in partition.returns else "pass", op, True)
                self._leave(op)
                continue
            if wanted := [each for each in op.results if each in partition.downloads]:
                if op not in kernels:
                    self._begin("download", op)
                for value in wanted:
                    self._download(value)
        self.calls = [call for call in self.calls if call.commands]
        for command in (command for call in self.calls for command in call.commands):
            _finish(command)

    def _begin(self, stem: str, at: Op, is_before: bool = False) -> Call:
        self._call = Call(self._name(stem), at, is_before)
        self.calls.append(self._call)
        return self._call

    def _download_before(self, op: Op, previous: Op | None) -> None:
        """What the host needs of a block's arguments, or of the results of a loop or a branch."""
        if previous is None:
            arrived = [op.program.value(each) for each in op.ir.block.arguments]
        else:
            arrived = list(previous.results) if previous in self._entries else []
        for value in (each for each in arrived if each in self.partition.downloads):
            self._begin("download", op, True)
            self._download(value)

    def _leave(self, op: Op) -> None:
        """What an op returns or passes on. State is written last, when all that was read of it is used."""
        for number, value in self.partition.returns.get(op, {}).items():
            self._download(value, number)
        is_end = op.name.endswith(".return") and op.parent is op.function
        for writer in op.function.children if is_end else [op]:
            for number, slot in self.partition.writes.get(writer, {}).items():
                if (slot.initial is not None) == is_end:
                    self._download(writer.operands[number], slot)

    @contextmanager
    def _beside(self, value: Value) -> Iterator[None]:
        """Commands go into the value's own block: not again on each trip of a loop, nor into one branch."""
        inner, values = self._call, [value.table, value.ids] if isinstance(value, Lookup) else [value]
        blocks = [each.producer.ir.block if each.producer else each.ir.owner for each in values]
        if inner.at.ir.block not in blocks:
            self._call = next(self._entries[op] for op in ancestors_of(inner.at) if op.ir.block in blocks)
        yield
        self._call = inner

    def _name(self, stem: str) -> str:
        self._names[stem] += 1
        return f"{stem}{self._names[stem] - 1}"

    def _launch(self, loop: Op, kernel: Needs) -> None:
        self._begin("kernel", loop)
        inputs: dict[Operand, Tensor] = {}
        for access in kernel.reads:
            operand, data_format = access.tensor, access.tensor.data_format or kernel.data_format
            if operand in inputs:
                tensor = inputs[operand]
            elif isinstance(operand, Layout):
                tensor = self._stack(operand, data_format)
            else:
                tensor = self._obtain(operand.source, operand.storage, data_format)
            rows, columns = map(max, tensor.shape, access.reach)
            tensor.has_margin |= (rows, columns) != tensor.shape
            inputs[operand], tensor.shape = tensor, (rows, columns)
        outputs = [Tensor(self._name("t"), access.reach, kernel.data_format) for access in kernel.writes]
        for access, tensor in zip(kernel.writes, outputs):
            assert not isinstance(access.tensor, Layout)
            self._held[access.tensor.source].append((access.tensor.storage, tensor))
        if kernel.leaks_nan or not self._leaky.isdisjoint(inputs.values()):
            self._leaky.update(outputs)
        self._call.commands.append(Launch(self._call.name, list(inputs.values()), outputs))

    def _stack(self, layout: Layout, data_format: str) -> Tensor:
        if not layout.is_constant:
            return self._upload(layout.source, layout, data_format)
        return self._constant(layout.source, layout, data_format)

    def _constant(self, source: Value | Table, order: Layout | Rows, data_format: str) -> Tensor:
        if (order, data_format) not in self._stacked:
            self._stacked[order, data_format] = self._upload(source, order, data_format)
        return self._stacked[order, data_format]

    def _upload(self, source: Value | Table, order: Storage | Layout | Rows, data_format: str) -> Tensor:
        is_known = isinstance(source, Table) or is_literal(source)
        stem = "table" if isinstance(source, Table) else "weight" if is_known else "x"
        shape = order.matrix if isinstance(order, Storage) else order.shape
        tensor = Tensor(self._name(stem), shape, data_format, is_tiled=not isinstance(order, Rows))
        if isinstance(source, Table) or is_known:
            self.constants.append(Upload(tensor, source, order, once=True))
        else:
            is_constant, slot = self.partition.is_constant(source), self.partition.slots.get(source)
            with self._beside(source):
                self._call.commands.append(Upload(tensor, source, order, is_constant, slot))
                self._pass([] if self.partition.is_given(source) else [source])
        return tensor

    def _pass(self, values: Sequence[Value]) -> None:
        """Tensors come first: IREE's Python modules misread one that follows a 32-bit integer, and crash."""
        operands = dict.fromkeys([*self._call.operands, *values])
        self._call.operands = sorted(operands, key=lambda each: not each.type.is_tensor)

    def _is_from_host(self, value: Value) -> bool:
        """Or from a slot, which is read like an argument that is on the device."""
        op = value.producer
        return not (isinstance(value, Lookup) or op in self.partition.kernels or self.partition.is_moved(op))

    def _copies(self, value: Value, data_format: str) -> list[tuple[Storage, Tensor]]:
        """The copies on the device that are as precise as the format, or as any copy can be."""
        held = self._held[value]
        data_format = "bf16" if (data_format, value.type.element) == ("f32", "bf16") else data_format
        enough = [each for each in held if TILE_BYTES[each[1].data_format] >= TILE_BYTES[data_format]]
        return enough or (held[:1] if value.producer in self.partition.kernels else [])

    def _obtain(self, value: Value, storage: Storage, data_format: str) -> Tensor:
        copies = self._copies(value, data_format)
        alike = [tensor for held, tensor in copies if held == storage]
        if same := [tensor for tensor in alike if tensor.data_format == data_format]:
            return same[0]
        if (
            not copies
            and self._is_from_host(value)
            and (storage.is_tight or self.partition.is_constant(value))
        ):
            tensor = self._upload(value, storage, data_format)
        else:
            view = leaf(alike[0], storage.matrix) if alike else storage.pack(self._view(value, data_format))
            view = view.rebuilt(lambda each: self._filled(each, data_format))
            tensor = Tensor(self._name("t"), storage.matrix, data_format)
            with self._beside(value):
                self._call.commands.append(Rearrange(tensor, view))
                self._pass(view.offsets)
            self._leaky.update([] if self._leaky.isdisjoint(view.leaves) else [tensor])
        self._held[value].append((storage, tensor))
        return tensor

    def _view(self, value: Value, data_format: str) -> View:
        shape, data_format = shape_of(value), data_format if data_format in DATA_FORMATS else "bf16"
        if copies := self._copies(value, data_format):
            storage, tensor = copies[0]
        elif isinstance(value, Lookup):
            return self._looked_up(value, data_format).reshape(shape)
        elif self._is_from_host(value):
            storage, tensor = tightest(shape), self._obtain(value, tightest(shape), data_format)
        else:
            assert value.producer and moved_by(value.producer) is not None
            return view_of(value.producer, lambda each: self._view(each, data_format))
        return storage.unpack(leaf(tensor, storage.matrix), shape)

    def _looked_up(self, lookup: Lookup, data_format: str) -> View:
        count, rows = lookup.ids.type.size, lookup.rows
        if rows:
            table = leaf(self._constant(lookup.table, rows, "bf16"), rows.shape)
            return table.lookup(lookup.ids, count, rows.parts, rows.count).crop(
                [rows.parts, count, rows.length]
            )
        table = self._view(lookup.table, data_format)
        order = sorted(range(len(table.shape)), key=lambda d: d != lookup.axis)
        return table.permute(order).take(lookup.ids, count)

    def _filled(self, view: View, data_format: str) -> View | None:
        """What is left of a fill, as a constant."""
        if view.op != "fill":
            return None
        storage = tightest(view.shape)
        table = Table(view.shape, view.arguments)
        return storage.unpack(leaf(self._upload(table, storage, data_format), storage.matrix), view.shape)

    def _download(self, value: Value, result: int | Slot | None = None) -> None:
        """The host puts a tensor in order if it gets little more than its elements; else the device does."""
        data_format, storage = "bf16" if value.type.element == "bf16" else "f32", tightest(shape_of(value))
        held = [each for each in self._copies(value, data_format) if each[0].is_tight]
        view = held[0][0].unpack(leaf(held[0][1], held[0][0].matrix), shape_of(value)) if held else None
        view = view or self._view(value, data_format)
        is_chain = all(len(each.inputs) < 2 and each.op not in (*MOVING, "fill") for each in view.walk())
        if not is_chain or view.leaves[0].bytes > MOST_PADDING * storage.tiles * TILE_BYTES[data_format]:
            if all(each.data_format != "f32" for each in view.leaves):
                data_format = "bf16"
            storage = held[0][0] if held else storage
            view = storage.unpack(leaf(self._obtain(value, storage, data_format), storage.matrix), view.shape)
        self._call.commands.append(Download(value, view, view.leaves[0] in self._leaky, result))


def _finish(command: Command) -> None:
    """A later kernel may have made a tensor larger than its storage. Formats are settled here too."""
    if not isinstance(command, Rearrange | Download):
        return
    wanted = command.tensor.data_format
    working = wanted if wanted in DATA_FORMATS else "bf16"

    def whole(view: View) -> View | None:
        if view.op != "leaf":
            return None
        (tensor,) = view.arguments
        read = leaf(tensor, tensor.shape).crop(view.shape)
        return (
            read if tensor.data_format == working or isinstance(command, Download) else read.typecast(working)
        )

    command.view = command.view.rebuilt(whole)
    if isinstance(command, Rearrange):
        command.view = command.view.pad(command.tensor.shape)
        command.view = command.view if working == wanted else command.view.typecast(wanted)
