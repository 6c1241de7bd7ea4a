"""Which values of a scheduled program the host needs, and which the device does."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ....program import Op, Program, Value
from ..lowering.lookups import Lookup
from .movement import moved_by, offsets_of
from .slots import Slot, arguments_of, slots_of

_PURE = (
    "arith.",
    "math.",
    "affine.",
    "linalg.",
    "tensor.",
    "iree_linalg_ext.",
    "hal.tensor.",
    "util.global.load",
)


class Partition:
    """A tensor stays on the device between the kernels of one function, also through loops and branches.

    `reads` has, for each kernel, the tensors that it reads on the device and those that the host stacks.
    """

    def __init__(self, program: Program, reads: Mapping[Op, tuple[Sequence[Value], Sequence[Value]]]) -> None:
        self.kernels = set(reads)
        inside = {op for loop in reads for op in loop.walk()} - self.kernels
        self.ops = [op for op in program.root.walk() if op not in inside]
        self.host_ops: set[Op] = set()
        self.downloads: set[Value] = set()
        """What the host module needs from the device."""
        self.returns: dict[Op, dict[int, Value]] = defaultdict(dict)
        """For a public function's last op, the results that come straight from the device."""
        self.slots: dict[Value, Slot] = {}
        """The slots that stay on the device, by their readers."""
        self.writes: dict[Op, dict[int, Slot]] = defaultdict(dict)
        """And by the op and the operand that write them."""
        self._around_kernels = {op for loop in reads for op in ancestors_of(loop)}
        self._moved: set[Op] = set()
        self._needed: list[Value] = []
        self._sources: dict[Value, frozenset[str]] = {}
        self._uses: dict[Op, list[Value]] = defaultdict(list)
        for value in (value for op in self.ops for value in (*op.results, *arguments_of(op))):
            for user in value.users:
                self._uses[user].append(value)
        self._varying = self._find_varying()
        self._keep_slots()

        for stored, laid_out in reads.values():
            self._need_on_device(stored)
            self._needed += [each for each in laid_out if not self.is_given(each)]
        for op, slots in self.writes.items():
            self._need_on_device(op.operands[number] for number in slots)
        for op in self.ops:
            if op.parent in program.public_functions and op.name.endswith(".return"):
                self._return(op)
            elif op not in self.kernels and not (op.results and op.name.startswith(_PURE)):
                self._run_on_host(op)
        while self._needed:
            value = self._needed.pop()
            if "kernel" in self._made_from(value):
                self.downloads.add(value)
                self._need_on_device([value])
            elif value.producer:
                self._run_on_host(value.producer)

    def is_constant(self, value: Value) -> bool:
        """Whether a value is the same on every call."""
        return value not in self._varying

    def is_given(self, value: Value) -> bool:
        """Whether the runtime has a value without asking the host module."""
        return value in self.slots or argument_number(value) is not None

    def is_moved(self, op: Op | None) -> bool:
        """Whether ttnn's layout ops make the op's result, if a kernel needs it."""
        if op is None or (inputs := moved_by(op)) is None:
            return False
        return not inputs or bool(self._made_from(op.results[0]))

    def _keep_slots(self) -> None:
        """Those that a kernel writes, directly or through another slot."""
        left = slots_of(self.ops)
        while fed := [s for s in left if any("kernel" in self._made_from(each) for each in s.written)]:
            for slot in fed:
                self.slots |= dict.fromkeys(slot.readers, slot)
                for op, number in slot.writers:
                    self.writes[op][number] = slot
            left = [slot for slot in left if slot not in fed]
            self._sources.clear()

    def _made_from(self, value: Value) -> frozenset[str]:
        """Whether a value is only rearranged from some "kernel"'s results, and from some "argument"."""
        if value not in self._sources:
            op = value.producer
            if op in self.kernels or value in self.slots:
                found = frozenset(["kernel"])
            elif argument_number(value) is not None:
                found = frozenset(["argument"])
            elif op and op.parent in self._around_kernels:  # a loop of the host's gets its tensors whole
                found = frozenset().union(*map(self._made_from, moved_by(op) or ()))
            else:
                found = frozenset()
            self._sources[value] = found
        return self._sources[value]

    def _need_on_device(self, values: Iterable[Value]) -> None:
        for value in values:
            op = value.producer
            if isinstance(value, Lookup):
                self._needed.append(value.ids)
                self._need_on_device([value.table])
            elif op and self.is_moved(op):
                if op not in self._moved:
                    self._moved.add(op)
                    self._needed += offsets_of(op)
                    self._need_on_device(moved_by(op) or ())
            elif op not in self.kernels and not self.is_given(value) and not is_literal(value):
                self._needed.append(value)

    def _run_on_host(self, op: Op) -> None:
        if op not in self.host_ops:
            self.host_ops.add(op)
            if slots := self.writes.get(op):
                self._needed += [each for n, each in enumerate(op.operands) if n not in slots]
            else:
                self._needed += self._uses[op]

    def _return(self, op: Op) -> None:
        for number, operand in enumerate(op.operands):
            export = operand.producer
            value = export.operands[0] if export and export.name == "hal.tensor.export" else operand
            if value is not operand and ("kernel" in self._made_from(value) or value.producer in self._moved):
                self.returns[op][number] = value
                self._need_on_device([value])
            else:
                self._needed.append(operand)

    def _find_varying(self) -> set[Value]:
        varying: set[Value] = set()
        mutable = {op.symbol for op in self.ops if op.name == "util.global" and "is_mutable" in op.attributes}
        for op in self.ops:
            varying.update(arguments_of(op))
            is_state = op.name == "util.global.load" and op.attributes["global"].value in mutable
            if is_state or not op.name.startswith(_PURE) or not varying.isdisjoint(self._uses[op]):
                varying.update(op.results)
        return varying


def ancestors_of(op: Op) -> Iterator[Op]:
    while op.parent is not None:
        yield (op := op.parent)


def argument_number(value: Value) -> int | None:
    """Which argument of its public function a tensor is."""
    op = value.producer
    if op is None or op.name != "hal.tensor.import" or op.parent not in op.program.public_functions:
        return None
    return op.operands[0].number if op.operands[0].producer is None else None


def is_literal(value: Value) -> bool:
    return value.producer is not None and value.producer.name == "arith.constant"
