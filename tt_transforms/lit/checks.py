"""A few FileCheck directives that hold the shape of scheduled IR, and none of its incidental detail."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from iree.compiler import ir

from ..program import Kind, Op, Program

ANYTHING = "{{.*}}"

_LOOPS = ("scf.for", "scf.forall")
_GROUPS = (*_LOOPS, "flow.dispatch.region")
_WORK = r"{{linalg\.(generic|[a-z_]*matmul|[a-z_]*conv|pooling|contract)}}"
_DATA_OPS = ("linalg.pack", "linalg.unpack", "linalg.softmax", "tensor.pad", "vector.contract")


@dataclass(frozen=True)
class Check:
    pattern: str
    depth: int = 0
    suffix: str = ""
    """What follows the prefix in the directive, such as "-NOT"."""


def literal(text: str) -> str:
    """A pattern that matches just this text, and that neither lit nor FileCheck takes for a directive."""
    return re.sub(
        r"\{+|\[\[+|(?<=[A-Z])[:.]", lambda found: f"{{{{{''.join(f'[{c}]' for c in found[0])}}}}}", text
    )


def render(checks: Iterable[Check], prefix: str) -> list[str]:
    """Comment lines, indented as the IR is, with each run of equal checks as one count."""
    rows = []
    for check, run in itertools.groupby(checks):
        count = len(list(run))
        suffix = check.suffix or (f"-COUNT-{count}" if count > 1 else "")
        rows.append((f"{prefix}{suffix}:", "  " * check.depth + check.pattern))
    width = max((len(directive) for directive, _ in rows), default=0)
    return [f"// {directive:<{width}} {pattern}" for directive, pattern in rows]


def structure(scheduled: Program) -> Iterator[Check]:
    """For each function: its loops with their tile sizes, what runs in each, and what is left outside."""
    for function in scheduled.functions:
        if function.parent is scheduled.root:
            is_bare = re.fullmatch(r"[A-Za-z_][\w$.]*", function.symbol, re.ASCII)
            name = function.symbol if is_bare else str(function.attributes["sym_name"])
            yield Check(literal(f"{function.name} ") + f"{ANYTHING}@{literal(name)}(", suffix="-LABEL")
            yield from _block(function, 1)
            yield Check(function.children[-1].name, 1)


def _block(parent: Op, depth: int) -> Iterator[Check]:
    """An op that slips out of a loop lands just before or after it, which is where to say that none does."""
    is_top, after_group = depth == 1, False
    for op in parent.children:
        checks = list(_op(op, depth))
        is_group = op.name in (*_GROUPS, "flow.dispatch")
        if checks and is_top and (is_group or after_group):
            yield Check(_WORK, depth, "-NOT")
        yield from checks
        after_group = is_group if checks else after_group
    if is_top and after_group:
        yield Check(_WORK, depth, "-NOT")


def _op(op: Op, depth: int) -> Iterator[Check]:
    if op.name in _GROUPS:
        yield Check(_header(op), depth)
        yield from _block(op, depth + 1)
        if op.name != "scf.for" or (op.results and op.parent is op.function):
            yield Check(op.children[-1].name, depth + 1)
    elif op.name == "flow.dispatch":
        yield Check(
            f"flow.dispatch @{ANYTHING}-> {ANYTHING}{op.results[0].type}>" if op.results else op.name, depth
        )
    elif op.name in _DATA_OPS or (op.structured and op.kind is not Kind.FILL and op.name != "linalg.copy"):
        yield Check(op.name, depth)
    elif op.name.startswith("scf.") and op.name != "scf.forall.in_parallel":
        for child in op.children:
            yield from _op(child, depth)


def _header(op: Op) -> str:
    if op.name == "scf.for":
        step = op.operands[2].constant
        return "scf.for %" + ("" if step is None else f"{ANYTHING} step %c{int(step)}{{{{[ _]}}}}")
    if op.name != "scf.forall":
        return op.name
    lows, highs, steps = (
        list(op.attributes[f"static{name}"]) for name in ("LowerBound", "UpperBound", "Step")
    )
    if set(lows) == {0} and set(steps) == {1}:
        return f"scf.forall {ANYTHING} in ({_sizes(highs)})"
    return f"scf.forall {ANYTHING} step ({_sizes(steps)})"


def _sizes(sizes: Sequence[int]) -> str:
    return ", ".join(ANYTHING if ir.ShapedType.is_dynamic_size(size) else str(size) for size in sizes)
