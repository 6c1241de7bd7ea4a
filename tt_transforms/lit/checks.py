"""A few FileCheck directives that hold the shape of scheduled IR, and none of its incidental detail."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from iree.compiler import ir

from ..program import Index, Kind, Op, Program, Value
from ..program.names import LOOPS
from ..program.tags import INHERENT
from ..scheduling.emission.main import STEPS

ANYTHING = "{{.*}}"

_GROUPS = (*LOOPS, "flow.dispatch.region")
_NOT_MARKS = ("mapping", "compilation_info", "staticLowerBound", "staticStep", "staticUpperBound")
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


def structure(scheduled: Program, original: Program, *, inline_maps: bool) -> Iterator[Check]:
    """For each function: its loops with their sizes and order, what runs in each, and what is outside."""
    for number, step in enumerate(scheduled.root.attributes.get(STEPS, ())):
        yield from [Check(f"{STEPS} = [")] * (number == 0)
        yield Check(literal(str(step)), 1, "-SAME")
    for function in scheduled.functions:
        if function.parent is scheduled.root:
            is_bare = re.fullmatch(r"[A-Za-z_][\w$.]*", function.symbol, re.ASCII)
            name = function.symbol if is_bare else str(function.attributes["sym_name"])
            yield Check(f"{function.name} {ANYTHING}@{literal(name)}(", suffix="-LABEL")
            yield from _body(function, original, inline_maps)
            yield Check(function.children[-1].name, 1)


def _body(function: Op, original: Program, inline_maps: bool) -> Iterator[Check]:
    """Between the ops and the groups, it says that there is no other: a step may have removed one."""
    names = sorted({op.name for op in (*function.walk(), *original.ops) if _is_work(op)}) or ["linalg."]
    # PyPI's filecheck looks for this in the next match too, which therefore ends before the space.
    no_work = Check(f"{{{{({'|'.join(names)})[ ]}}}}", 1, "-NOT")
    variables: dict[Value, str] = {}
    for op in function.children:
        if checks := list(_op(op, 1, inline_maps, variables)):
            yield from (no_work, *checks)
    yield no_work


def _is_work(op: Op) -> bool:
    """A copy counts if it is of an input. That of an init only gives a result a tensor of its own."""
    if op.name == "linalg.copy":
        users = [(user, user.structured) for user in op.consumers]
        return any(op.results[0] in facts.inputs if facts else _feeds_input(user) for user, facts in users)
    return op.name in _DATA_OPS or bool(op.structured and op.kind is not Kind.FILL)


def _feeds_input(op: Op) -> bool:
    return op.name == "tensor.extract_slice" and any(
        op.results[0] in user.structured.inputs if user.structured else _feeds_input(user)
        for user in op.consumers
    )


def _op(op: Op, depth: int, inline_maps: bool, variables: dict[Value, str]) -> Iterator[Check]:
    """`variables` names the induction variables that no slice has shown the axis of yet."""
    if op.name in _GROUPS:
        yield Check(_header(op, variables), depth)
        for child in op.children:
            yield from _op(child, depth + 1, inline_maps, variables)
        if op.name != "scf.for" or (op.results and op.parent is op.function):
            yield Check(op.children[-1].name, depth + 1)
        if marks := _marks(op):
            yield Check(f"}} {marks}", depth)
    elif op.name == "flow.dispatch" and op.results:
        yield Check(f"flow.dispatch @{ANYTHING}-> {ANYTHING}{op.results[0].type}>", depth)
    elif _is_work(op):
        has_init = op.structured and op.results
        detail = _marks(op) or (f"{ANYTHING}outs({ANYTHING}<{op.results[0].type}>" if has_init else "")
        if depth > 1:
            yield Check(op.name + detail, depth)
        else:
            yield from (Check(op.name, depth), *[Check(detail, depth + 1, "-SAME")] * bool(detail))
    elif op.name == "tensor.extract_slice" and variables.keys() & set(op.operands):
        yield Check(f"{op.name} {ANYTHING}{{{{\\[}}}}{_offsets(op, variables)}{{{{ *}}}}] [", depth)
    elif inline_maps and (size := _tile_size(op)):
        yield Check(f"affine.apply {ANYTHING} * {size})>", depth)
    elif op.name.startswith("scf."):
        for child in op.children:
            yield from _op(child, depth, inline_maps, variables)


def _marks(op: Op) -> str:
    """The attributes that `annotate` may have set, in the order that they print in."""
    names = (name for name in op.attributes if name not in (*INHERENT, *_NOT_MARKS) and "." not in name)
    values = {name: op.attributes[name] for name in sorted(names) if name.isidentifier()}
    return "".join(
        ANYTHING + literal(name if isinstance(value, ir.UnitAttr) else f"{name} = {value}")
        for name, value in values.items()
    )


def _offsets(slice_: Op, variables: dict[Value, str]) -> str:
    dynamic = iter(slice_.operands[1:])
    offsets = [
        next(dynamic) if ir.ShapedType.is_dynamic_size(n) else None
        for n in slice_.attributes["static_offsets"]
    ]
    return ", ".join(
        f"[[{variables.pop(each)}]]" if each in variables else "{{[%a-z0-9_]+}}" for each in offsets
    )


def _tile_size(op: Op) -> int | None:
    """A parallel loop counts tiles, so their size shows only where its counter becomes an offset."""
    if op.name != "affine.apply" or not op.parent or op.parent.name != "scf.forall" or len(op.operands) != 1:
        return None
    (index,) = Index.results(op.attributes["map"].value)
    is_offset = op.operands[0] in op.parent.arguments and index.op == "*" and index.linear
    return index([1]) if is_offset else None


def _header(op: Op, variables: dict[Value, str]) -> str:
    if op.name == "scf.for":
        # Loops in a row may have the same sizes, so only the slices that they move show their order.
        variable, nesting = ANYTHING, sum(1 for _ in _serial_loops(op))
        if nesting > 1 or any(child.name == "scf.for" for child in op.children):
            variables[op.arguments[0]] = f"I{nesting}"
            variable = f"[[I{nesting}:%[a-z0-9_]+]] = {ANYTHING}"
        stop, step = (each.constant for each in op.operands[1:3])
        bound = "" if stop is None else f" to %c{int(stop)}{{{{(_[0-9]+)?}}}}"
        rest = bound + ("" if step is None else f" step %c{int(step)}{{{{[ _]}}}}")
        return f"scf.for {variable}{rest}"
    if op.name != "scf.forall":
        return op.name
    lows, highs, steps = (
        list(op.attributes[f"static{name}"]) for name in ("LowerBound", "UpperBound", "Step")
    )
    if set(lows) == {0} and set(steps) == {1}:
        return f"scf.forall {ANYTHING} in ({_sizes(highs)})"
    return f"scf.forall {ANYTHING} step ({_sizes(steps)})"


def _serial_loops(op: Op | None) -> Iterator[Op]:
    while op and op.name == "scf.for":
        yield op
        op = op.parent


def _sizes(sizes: Sequence[int]) -> str:
    return ", ".join(ANYTHING if ir.ShapedType.is_dynamic_size(size) else str(size) for size in sizes)
