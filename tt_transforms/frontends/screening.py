"""What we refuse before IREE sees it: ops that it would crash on, and programs past the limits."""

from collections import Counter
from graphlib import CycleError, TopologicalSorter

from iree.compiler import ir

from ..errors import Location, PayloadError
from ..program.tags import INHERENT, location_parts, read_line
from .walking import children, dialect, every_op

MOST_OPS = 500_000
DEEPEST_NESTING = 64

RESPELLED = "old_"
"""What we put before a dialect's name to hide its ops from the parser."""
FORMATS = ("linalg", "StableHLO", "Torch", "ONNX", "TOSA", "tpu-mlir's top")
_LOWERED_AWAY = ("stablehlo", "chlo", "vhlo", "sdy", "torch", "torch_c", "tm_tensor", "tosa")


def check_size(root: ir.Operation, name: str) -> None:
    level, count = [root], 0
    for _ in range(DEEPEST_NESTING):
        level = [child for op in level for child in children(op)]
        count += len(level)
        for op in level:
            _check_attributes(op)
    if level:
        raise PayloadError(
            f"regions are nested more than {DEEPEST_NESTING} deep", at=read_line(level[0].location)
        )
    if max(count, _size_once_inlined(root)) > MOST_OPS:
        raise PayloadError(f"{name} has more than {MOST_OPS:,} ops once its calls are inlined")


def _check_attributes(op: ir.Operation) -> None:
    level = [op.attributes[name] for name in op.attributes if name not in INHERENT]
    for _ in range(DEEPEST_NESTING):
        inner = [each for array in level if isinstance(array, ir.ArrayAttr) for each in array]
        level = inner + [
            each.attr for entries in level if isinstance(entries, ir.DictAttr) for each in entries
        ]
        if not level:
            return
    raise unsupported(op, f"has attributes nested more than {DEEPEST_NESTING} deep")


def check_ops_are_known(root: ir.Operation) -> None:
    """IREE lets ops of unknown dialects in, and crashes on them later."""
    for op in every_op(root):
        if not root.context.is_registered_operation(op.name):
            raise unsupported(op, "belongs to no dialect that can be imported", FORMATS)


def check_ops_are_lowered(root: ir.Operation) -> None:
    for op in every_op(root):
        if dialect(op) in _LOWERED_AWAY:
            raise unsupported(op, "has no lowering to linalg")


class UnsupportedOp(PayloadError):
    """A refusal of one op, which the loader can find in the text if its location names no line."""

    mention = "", 0
    """The op's name, and how many ops of that name come before it."""

    def find_in(self, text: bytes, file: str) -> None:
        name, earlier = self.mention
        *before, _ = text.split(f'"{name}"('.encode(), earlier + 1)
        if self.at is None and len(before) > earlier:
            self.at = Location(file, 1 + sum(part.count(b"\n") for part in before))


def unsupported(op: ir.Operation, reason: str, choices: tuple[str, ...] = ()) -> UnsupportedOp:
    name = op.name.removeprefix(RESPELLED)
    scopes = [part.name_str for part in location_parts(op.location) if isinstance(part, ir.NameLoc)]
    label = f"{name} ({scopes[0]})" if scopes else name
    error = UnsupportedOp(f"{label} {reason}", at=read_line(op.location), choices=choices)
    root = op
    while root.parent:
        root = root.parent
    error.mention = name, [each for each in every_op(root) if each.name == op.name].index(op)
    return error


def _size_once_inlined(root: ir.Operation) -> int:
    bodies = {
        op.attributes["sym_name"].value: every_op(op) for op in children(root) if op.name.endswith(".func")
    }
    calls = {
        function: Counter(
            op.attributes["callee"].value for op in ops if op.name in ("func.call", "util.call")
        )
        for function, ops in bodies.items()
    }
    sizes: Counter[str] = Counter()
    try:
        for function in filter(bodies.__contains__, TopologicalSorter(calls).static_order()):
            sizes[function] = len(bodies[function]) + sum(sizes[f] * n for f, n in calls[function].items())
    except CycleError:  # recursive calls are not inlined
        return 0
    return max(sizes.values(), default=0)
