"""A few FileCheck directives that hold the shape of scheduled IR, and none of its incidental detail."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from iree.compiler import ir

from ..program import Index, Kind, Op, Program
from ..program.names import LOOPS

ANYTHING = "{{.*}}"

_GROUPS = (*LOOPS, "flow.dispatch.region")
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


def structure(scheduled: Program, *, inline_maps: bool) -> Iterator[Check]:
    """For each function: its loops with their tile sizes, what runs in each, and what is left outside."""
    for function in scheduled.functions:
        if function.parent is scheduled.root:
            is_bare = re.fullmatch(r"[A-Za-z_][\w$.]*", function.symbol, re.ASCII)
            name = function.symbol if is_bare else str(function.attributes["sym_name"])
            yield Check(f"{function.name} {ANYTHING}@{literal(name)}(", suffix="-LABEL")
            yield from _body(function, inline_maps)
            yield Check(function.children[-1].name, 1)


def _body(function: Op, inline_maps: bool) -> Iterator[Check]:
    """An op that slips out of a group lands just before or after it, which is where to say that none does."""
    names = sorted({op.name for op in function.walk() if _is_work(op)}) or ["linalg."]
    no_work = Check(names[0] if len(names) == 1 else f"{{{{{'|'.join(names)}}}}}", 1, "-NOT")
    after_group = False
    for op in function.children:
        if checks := list(_op(op, 1, inline_maps)):
            is_group = op.name in (*_GROUPS, "flow.dispatch")
            yield from [no_work] * (is_group or after_group) + checks
            after_group = is_group
    yield from [no_work] * after_group


def _is_work(op: Op) -> bool:
    return op.name in _DATA_OPS or bool(
        op.structured and op.kind is not Kind.FILL and op.name != "linalg.copy"
    )


def _op(op: Op, depth: int, inline_maps: bool) -> Iterator[Check]:
    if op.name in _GROUPS:
        yield Check(_header(op), depth)
        for child in op.children:
            yield from _op(child, depth + 1, inline_maps)
        if op.name != "scf.for" or (op.results and op.parent is op.function):
            yield Check(op.children[-1].name, depth + 1)
    elif op.name == "flow.dispatch" and op.results:
        yield Check(f"flow.dispatch @{ANYTHING}-> {ANYTHING}{op.results[0].type}>", depth)
    elif _is_work(op):
        yield Check(op.name, depth)
    elif inline_maps and (size := _tile_size(op)):
        yield Check(f"affine.apply {ANYTHING} * {size})>", depth)
    elif op.name.startswith("scf."):
        for child in op.children:
            yield from _op(child, depth, inline_maps)


def _tile_size(op: Op) -> int | None:
    """A parallel loop counts tiles, so their size shows only where its counter becomes an offset."""
    if op.name != "affine.apply" or not op.parent or op.parent.name != "scf.forall" or len(op.operands) != 1:
        return None
    (index,) = Index.results(op.attributes["map"].value)
    is_offset = op.operands[0] in op.parent.arguments and index.op == "*" and index.linear
    return index([1]) if is_offset else None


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
