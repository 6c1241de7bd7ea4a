"""A kernel as TT-Lang source. Nothing in it is the payload's text: every name is made here."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from ....formula.indices import Affine, Atom, Minimum, Quotient
from ....program import Value
from ..devices import dst_tiles
from ..lowering.blocks import Node
from ..lowering.coordinates import Loop
from ..options import Options
from ..placement.addressing import Access, Operand, Stored
from ..placement.distribution import Cyclic
from .kernel import Kernel
from .registers import blocks_of, scales
from .statements import Buffer, Held, Pop, Repeat, Statement, Store, Unit, Wait, fetched, unit_of

_INFIX = {"add": "+", "sub": "-", "mul": "*", "div": "/", "matmul": "@"}
_NOUNS = {
    "ones": "ones",
    "carry": "acc",
    "fold": "total",
    "matmul": "product",
    "reduce_sum": "sums",
    "reduce_max": "peaks",
}
_DTYPES = {"f32": "torch.float32", "bf16": "torch.bfloat16"}
_NOT_FINITE = {"inf": "INF", "-inf": "MINUS_INF", "nan": "NAN"}
_WIDTH = 64
"""An expression longer than this gets a line of its own."""

Lines = list[str]


def source(kernel: Kernel, name: str) -> str:
    """A Python module that defines the operation `name(*inputs, *outputs)`."""
    return "\n".join([*_Source(kernel).module(name), ""])


def buffer_names(kernel: Kernel) -> dict[Buffer, str]:
    writer = _Source(kernel)
    return {buffer: writer.buffer(buffer) for buffer in kernel.buffers}


def _indent(lines: Iterable[str]) -> Lines:
    return [line and f"    {line}" for line in lines]


def _sum(terms: Iterable[tuple[int, str]]) -> str:
    return " + ".join(name if factor == 1 else f"{factor} * {name}" for factor, name in terms)


def _contents(tensor: Operand) -> str:
    if isinstance(tensor, Stored):
        return f"{tensor.source.type} {tensor.storage}"
    rows, columns = tensor.shape
    origin = tensor.source.type if isinstance(tensor.source, Value) else "constants"
    return f"{rows}x{columns}, stacked block by block from {origin}"


class _Source:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.dtype = _DTYPES[kernel.data_format]
        self.tensors = [*kernel.inputs, *kernel.outputs]
        self._names: dict[Hashable, str] = {}
        self._counts: Counter[str] = Counter()
        self._constants: set[str] = set()
        for tensor in self.tensors:
            self._name(tensor, tensor.role)

    def _name(self, thing: Hashable, stem: str, *, bare: bool = False) -> str:
        if thing not in self._names:
            number = self._counts[stem]
            self._names[thing] = stem if bare and not number else f"{stem}{'_' * bare}{number}"
            self._counts[stem] += 1
        return self._names[thing]

    def buffer(self, buffer: Buffer) -> str:
        if buffer.tensor:
            return self._name(buffer, f"{self._names[buffer.tensor.tensor]}_buffer", bare=True)
        return self._name(buffer, "accumulator" if buffer.count > 1 else "scratch")

    def _block(self, block: Held) -> str:
        if block.node.kind == "load":
            return self._name(block, f"{self._names[block.node.detail.tensor]}_block", bare=True)
        return self._name(block, _NOUNS.get(block.node.kind, "value"))

    def _loop(self, loop: Loop) -> str:
        return self._name(loop, f"{loop.name}_step" if loop.name in ("x", "y") else loop.name, bare=True)

    def module(self, name: str) -> Lines:
        kernel, (x, y) = self.kernel, self.kernel.distribution.grid
        body = [
            *map(self._declare, kernel.buffers),
            *(line for each, _ in kernel.runs for line in self._pipes(each)),
        ]
        threads = [
            ("datamovement", "read", self._read),
            ("compute", "compute", self._compute),
            ("datamovement", "write", self._write),
        ]
        # The first goes to the processor that, on Wormhole, runs from a small memory of its own.
        for decorator, function, emit in threads[:: -1 if kernel.has_long_reader else 1]:
            lines = self._thread(kernel.body, emit, indexed=function != "compute")
            if function != "compute" and lines:
                fixed = [
                    line
                    for cycle in kernel.distribution.cycles
                    if cycle.rounds == 1
                    for line in self._cycle(cycle)
                ]
                lines = (
                    ["x, y = ttl.node(dims=2)", *fixed, *lines]
                    if fixed or kernel.distribution.cycles
                    else lines
                )
            body += ["", f"@ttl.{decorator}()", f"def {function}():", *_indent(lines or ["pass"])]
        full_sync = ", dst_full_sync_en=True" if kernel.options.dst > dst_tiles("f32") else ""
        constants = [f'{_NOT_FINITE[text]} = float("{text}")' for text in sorted(self._constants)]
        imports, ending = ["import torch", "import ttl"], []
        if kernel.options.fidelity != Options.fidelity:
            imports = [
                "from functools import partial",
                "from unittest import mock",
                "",
                *imports,
                "import ttnn",
            ]
            fidelity = f"math_fidelity=ttnn.MathFidelity.{kernel.options.fidelity}"
            ending = [
                *(
                    "",
                    "",
                    "# TT-Lang has no option for the fidelity, and takes the default of ttnn's descriptor.",
                ),
                f"descriptor = partial(ttnn.ComputeConfigDescriptor, {fidelity})",
                f'{name} = mock.patch.object(ttnn, "ComputeConfigDescriptor", descriptor)({name})',
            ]
        return [
            *self._docstring(),
            *("", *imports, "", *constants, *[""] * bool(constants), ""),
            "# Adding and multiplying on the vector unit keeps every bit of f32.",
            f'@ttl.operation(grid=({x}, {y}), options="--no-ttl-fpu-binary-ops"{full_sync})',
            f"def {name}({', '.join(self._names[each] for each in self.tensors)}):",
            *_indent(body),
            *ending,
        ]

    def _docstring(self) -> Lines:
        kernel = self.kernel
        lines = [
            f'"""Generated by tt_transforms for {kernel.device.name}, in {kernel.data_format}.',
            "",
            f"{kernel}. Slices count tiles.",
            "",
        ]
        shared = {"x": "along rows", "y": "down columns", "xy": "to all cores"}
        for tensor in self.tensors:
            axes = {kernel.multicast(each) for each in kernel.reads if each.tensor == tensor} - {""}
            notes = [_contents(tensor), *(f"multicast {shared[each]}" for each in sorted(axes))]
            notes += [f"in {tensor.data_format}"] if tensor.data_format else []
            lines.append(f"{self._names[tensor]}: {', '.join(notes)}")
        if kernel.leaks_nan:
            lines += [
                "",
                "A NaN in the result may come from a masked lane, or a zero of a band or a shift.",
            ]
        return [*lines, '"""']

    def _declare(self, buffer: Buffer) -> str:
        like = self._names[buffer.tensor.tensor] if buffer.tensor else self._like(buffer.data_format)
        arguments = f"{like}, shape={buffer.shape}, block_count={buffer.count}"
        return f"{self.buffer(buffer)} = ttl.make_dataflow_buffer_like({arguments})"

    def _like(self, data_format: str | None) -> str:
        """A tensor that gives a buffer its format."""
        alike = [self._names[each] for each in self.tensors if each.data_format == data_format]
        return alike[-1] if alike else f"torch.empty(0, dtype={self.dtype})"

    def _net(self, read: Statement, access: Access) -> str:
        """One for each read: the compiler takes a second use of a net for a deadlock."""
        return self._name(read, f"{self._names[access.tensor]}_net", bare=True)

    def _pipes(self, statement: Statement) -> Lines:
        if (access := fetched(statement)) is None:
            return []
        x, y = self.kernel.distribution.grid
        pipes = {
            "x": f"ttl.Pipe(src=(0, row), dst=(slice(1, {x}), row)) for row in range({y})",
            "y": f"ttl.Pipe(src=(column, 0), dst=(column, slice(1, {y}))) for column in range({x})",
            "xy": f"ttl.Pipe(src=(0, 0), dst=(slice(1, {x}), 0)), "
            f"ttl.Pipe(src=(0, 0), dst=(slice(0, {x}), slice(1, {y})))",
        }
        axes = self.kernel.multicast(access)
        return [f"{self._net(statement, access)} = ttl.PipeNet([{pipes[axes]}])"] if axes else []

    def _thread(
        self, body: Sequence[Statement], emit: Callable[[Statement], Lines], *, indexed: bool
    ) -> Lines:
        """One thread's share of the statements, in the loops that all three have in common."""
        lines: Lines = []
        for statement in body:
            if not isinstance(statement, Repeat):
                lines += emit(statement)
            elif inner := self._thread(statement.body, emit, indexed=indexed):
                if isinstance(cycle := statement.over, Cyclic):
                    heads = [(f"round_{cycle.axes}", cycle.rounds)]
                    inner = [*self._cycle(cycle), *inner] if indexed else inner
                else:
                    heads = [(self._loop(loop), loop.size) for loop in statement.loops]
                for counter, trips in reversed(heads):
                    inner = [f"for {counter} in range({trips}):", *_indent(inner)]
                lines += inner
        return lines

    def _cycle(self, cycle: Cyclic) -> Lines:
        """Which block is this core's."""
        terms = [(cycle.cores, f"round_{cycle.axes}")] if cycle.rounds > 1 else []
        terms += (
            [(self.kernel.distribution.grid[0], "y"), (1, "x")] if cycle.axes == "xy" else [(1, cycle.axes)]
        )
        number = (
            _sum(terms) if cycle.cores * cycle.rounds == cycle.blocks else f"({_sum(terms)}) % {cycle.blocks}"
        )
        if len(cycle.loops) == 1:
            return [f"{self._loop(cycle.loops[0])} = {number}"]
        lines, stride = [f"turn_{cycle.axes} = {number}"], cycle.blocks
        for loop in cycle.loops:
            wrap = f" % {loop.size}" if stride < cycle.blocks else ""
            stride //= loop.size
            lines.append(
                f"{self._loop(loop)} = turn_{cycle.axes}{f' // {stride}' if stride > 1 else ''}{wrap}"
            )
        return lines

    def _slice(self, access: Access) -> tuple[Lines, str]:
        """The lines that work out where a rectangle of tiles starts, and the rectangle."""
        lines: Lines = []
        ranges = []
        for side, start, size in zip(("row", "column"), access.origin, access.block):
            text = self._index(start, lines)
            if not start.is_constant and not text.isidentifier():
                lines.append(f"{(name := self._name(object(), side))} = {text}")
                text = name
            ranges.append(
                f"{text}:{start.const + size}" if start.is_constant else f"{text} : {text} + {size}"
            )
        return lines, f"{self._names[access.tensor]}[{', '.join(ranges)}]"

    def _index(self, index: Affine, lines: Lines) -> str:
        """TT-Lang's integers have no sign and no `min`, so only what is at least 0 is divided."""

        def atom(term: Atom) -> str:
            if isinstance(term, Quotient):
                raised = max(0, -(term.dividend.low // term.divisor))
                text = f"({self._index(term.dividend + raised * term.divisor, lines)}) // {term.divisor}"
                return f"({text} - {raised})" if raised else f"({text})"
            if isinstance(term, Minimum):
                excess, name = term.left - term.right, self._name(object(), "excess")
                lines.append(f"{name} = {self._index(excess, lines)}")
                most = max(-excess.low, excess.high + 1)
                return f"({self._index(term.left, lines)} - {name} * (({name} + {most}) // {most}))"
            assert isinstance(term, Loop)
            return self._loop(term)

        terms = [(factor, atom(term)) for term, factor in index.terms]
        parts = [(f > 0, text if abs(f) == 1 else f"{abs(f)} * {text}") for f, text in terms]
        parts += [(index.const > 0, str(abs(index.const)))] if index.const else []
        added = " + ".join(text for is_added, text in parts if is_added) or "0"
        return " - ".join([added, *(text for is_added, text in parts if not is_added)])

    def _read(self, statement: Statement) -> Lines:
        if not isinstance(statement, Wait) or (access := fetched(statement)) is None:
            return []
        lines, tiles = self._slice(access)
        lines.append(f"ttl.copy({tiles}, block).wait()")
        if self.kernel.multicast(access):
            net = self._net(statement, access)
            lines = [
                f"if {net}.is_src():",
                *_indent(lines),
                *("def send(pipe):", "    ttl.copy(block, pipe).wait()"),
                *("def receive(pipe):", "    ttl.copy(pipe, block).wait()"),
                *(f"{net}.if_src(send)", f"{net}.if_dst(receive)"),
            ]
        return [f"with {self.buffer(statement.block.buffer)}.reserve() as block:", *_indent(lines)]

    def _write(self, statement: Statement) -> Lines:
        if not isinstance(statement, Store) or (access := statement.buffer.tensor) is None:
            return []
        lines, tiles = self._slice(access)
        lines.append(f"ttl.copy(block, {tiles}).wait()")
        return [f"with {self.buffer(statement.buffer)}.wait() as block:", *_indent(lines)]

    def _compute(self, statement: Statement) -> Lines:
        if isinstance(statement, Wait):
            return [f"{self._block(statement.block)} = {self.buffer(statement.block.buffer)}.wait()"]
        if isinstance(statement, Pop):
            return [f"{self._block(statement.block)}.pop()"]
        assert isinstance(statement, Store)
        lines: Lines = []
        value, _ = self._expression(statement, statement.node, None, lines)
        lines = [
            f"with {self.buffer(statement.buffer)}.reserve() as block:",
            *_indent([*lines, f"block.store({value})"]),
        ]
        if loops := statement.until_last:
            trips, last = " + ".join(map(self._loop, loops)), sum(loop.size - 1 for loop in loops)
            return [f"if {trips} < {last}:", *_indent(lines)]
        return lines

    def _expression(self, store: Store, node: Node, unit: Unit | None, lines: Lines) -> tuple[str, bool]:
        """The text, and whether it needs brackets as an operand. Long parts go into `lines` first."""
        if (node, unit) in store.operands:
            return self._block(store.operands[node, unit]), False
        args = []
        for arg in blocks_of(node):
            text, loose = self._expression(store, arg, unit_of(node, self.kernel.options), lines)
            if len(text) > _WIDTH:
                name = self._name(object(), "t")
                lines.append(f"{name} = {text}")
                text, loose = name, False
            args.append(f"({text})" if loose and node.kind in _INFIX and arg.kind != "matmul" else text)
        if scales(node):
            return f"{self._number(node.args[1].detail)} * {args[0]}", True
        if node.kind in _INFIX:
            return f" {_INFIX[node.kind]} ".join(args), True
        if node.kind in ("constant", "ones"):
            number = self._number(1 if node.kind == "ones" else node.detail)
            return f"ttl.block.fill({number}, shape={node.shape}, dtype={self.dtype})", False
        if node.kind == "broadcast":
            dims = [side for side, size in enumerate(node.extent) if size and not node.args[0].extent[side]]
            return f"ttl.block.broadcast({args[0]}, dims={dims}, shape={node.shape})", False
        if node.kind.startswith("reduce_"):
            args.append(f"dims=[{node.detail}]")
        args += [self.dtype] if node.kind == "typecast" else []
        return f"ttl.math.{node.kind}({', '.join(args)})", False

    def _number(self, number: float) -> str:
        text = str(np.float32(number))
        if text in _NOT_FINITE:
            self._constants.add(text)
        return _NOT_FINITE.get(text, text)
