"""A task's local memory."""

from iree.compiler import ir
from iree.compiler.dialects import memref

from .....formula.indices import Affine, Var, ceil_div
from .code import Code

LINE = 64


class Scratch:
    """Hands out buffers that start on a cache line and last for the whole task."""

    def __init__(self, code: Code) -> None:
        self._code = code
        # Allocations go before this op, whichever loop is being written.
        self._start = ir.InsertionPoint(Code().index(0).owner)
        self._slack: Var | None = None

    def reserve(self, count: int, element: str, itemsize: int) -> tuple[ir.Value, Affine]:
        """A memref, and the offset in it of `count` elements.

        A spare line lies on each side, as a masked load that reaches into an unmapped page is very slow.
        """
        per_line = LINE // itemsize
        space = ir.Attribute.parse("#iree_codegen.workgroup_local")
        type_ = ir.MemRefType.get(
            [(ceil_div(count, per_line) + 3) * per_line], self._code.type(element), memory_space=space
        )
        with self._start:
            buffer = memref.alloc(type_, [], [])
            if self._slack is None:
                # IREE lays the buffers end to end, but aligns the first to only 16 bytes.
                self._slack, entry = Var("slack", LINE // 16), Code()
                misfit = entry.same(
                    "arith.subi", entry.index(0), memref.extract_aligned_pointer_as_index(buffer)
                )
                within = entry.same("arith.andi", misfit, entry.index(LINE - 1))
                self._code.pinned[self._slack] = entry.same("arith.divui", within, entry.index(16))
        return buffer, self._slack.index * (16 // itemsize) + per_line

    def cell(self, initial: int) -> ir.Value:
        """A memref whose first element is an index that starts as `initial`."""
        buffer, _ = self.reserve(1, "index", 8)
        with self._start:
            memref.store(Code().index(initial), buffer, [Code().index(0)])
        return buffer
