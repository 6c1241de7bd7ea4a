"""Which values of a scheduled program the host needs, and which the device does."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from iree.compiler import ir

from ....program import Op, Program, Value
from .movement import moved_by, offsets_of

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
    """A tensor stays on the device between the kernels of one block. Into a loop it goes by the host.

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
        self._moved: set[Op] = set()
        self._needed: list[Value] = []
        self._sources: dict[Value, frozenset[str]] = {}
        self._uses: dict[Op, list[Value]] = defaultdict(list)
        for value in (value for op in self.ops for value in (*op.results, *op.arguments)):
            for user in value.users:
                self._uses[user].append(value)
        self._varying = self._find_varying()
        self.is_moved = cache(self._is_moved)

        for loop, (stored, laid_out) in reads.items():
            self._need_on_device(stored, loop.ir.block)
            self._needed += [each for each in laid_out if argument_number(each) is None]
        for op in self.ops:
            if op.parent in program.public_functions and op.name.endswith(".return"):
                self._return(op)
            elif op not in self.kernels and not (op.results and op.name.startswith(_PURE)):
                self._run_on_host(op)
        while self._needed:
            value = self._needed.pop()
            if "kernel" in self._made_from(value):
                self.downloads.add(value)
                self._need_on_device([value], value.ir.owner.operation.block)
            elif value.producer:
                self._run_on_host(value.producer)

    def is_constant(self, value: Value) -> bool:
        """Whether a value is the same on every call."""
        return value not in self._varying

    def _is_moved(self, op: Op | None, block: ir.Block) -> bool:
        """Whether, for a kernel in that block, ttnn's layout ops make the op's result."""
        if op is None or op.ir.block != block or (inputs := moved_by(op)) is None:
            return False
        return not inputs or bool(self._made_from(op.results[0]))

    def _made_from(self, value: Value) -> frozenset[str]:
        """Whether a value is only rearranged from some "kernel"'s results, and from some "argument"."""
        if value not in self._sources:
            op = value.producer
            if op is None or op in self.kernels or argument_number(value) is not None:
                found = frozenset(["kernel" if op in self.kernels else "argument"] if op else [])
            else:
                near = [
                    each
                    for each in moved_by(op) or ()
                    if each.producer and each.producer.ir.block == op.ir.block
                ]
                found = frozenset().union(*map(self._made_from, near))
            self._sources[value] = found
        return self._sources[value]

    def _need_on_device(self, values: Iterable[Value], block: ir.Block) -> None:
        for value in values:
            op = value.producer
            if op and self.is_moved(op, block):
                if op not in self._moved:
                    self._moved.add(op)
                    self._needed += offsets_of(op)
                    self._need_on_device(moved_by(op) or (), block)
            elif not (op and op in self.kernels and op.ir.block == block) and argument_number(value) is None:
                self._needed += [] if is_literal(value) else [value]

    def _run_on_host(self, op: Op) -> None:
        if op not in self.host_ops:
            self.host_ops.add(op)
            self._needed += self._uses[op]

    def _return(self, op: Op) -> None:
        for number, operand in enumerate(op.operands):
            export = operand.producer
            value = export.operands[0] if export and export.name == "hal.tensor.export" else operand
            if value is not operand and ("kernel" in self._made_from(value) or value.producer in self._moved):
                self.returns[op][number] = value
                self._need_on_device([value], op.ir.block)
            else:
                self._needed.append(operand)

    def _find_varying(self) -> set[Value]:
        varying: set[Value] = set()
        mutable = {op.symbol for op in self.ops if op.name == "util.global" and "is_mutable" in op.attributes}
        for op in self.ops:
            varying.update(op.arguments)
            is_state = op.name == "util.global.load" and op.attributes["global"].value in mutable
            if is_state or not op.name.startswith(_PURE) or not varying.isdisjoint(self._uses[op]):
                varying.update(op.results)
        return varying


def argument_number(value: Value) -> int | None:
    """Which argument of its public function a tensor is."""
    op = value.producer
    if op is None or op.name != "hal.tensor.import" or op.parent not in op.program.public_functions:
        return None
    return op.operands[0].number if op.operands[0].producer is None else None


def is_literal(value: Value) -> bool:
    return value.producer is not None and value.producer.name == "arith.constant"
