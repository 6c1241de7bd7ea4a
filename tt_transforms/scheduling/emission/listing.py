"""A script as text for people: comments that quote the schedule, and handles named for what they are.

MLIR keeps neither, so ops are printed under tokens, which then give way to the names and the comments.
"""

import linecache
import os
import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from iree.compiler import ir
from iree.compiler.dialects import transform

from ...errors import Location
from ...frontends.building import dialect
from ..model import Node
from ..model.draft import Taken
from .upstream import print_for_any_age

_HEADER = "// Written by tt-transforms. The schedule's steps come first; the checks and the glue follow them."
_LIBRARY = os.path.dirname(os.path.dirname(os.path.dirname(__file__))) + os.sep
_LONGEST_QUOTE = 200
_STRING_OR_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|%tt\.(\d+)((?:_\d+)?)(?:#(\d+))?')
_RESULTS = re.compile(r"(\s*)(%tt\.(\d+)\b[^=\"]*) = (.*)")
_SEQUENCE = "  transform.named_sequence @"


class Listing:
    def __init__(self, history: Sequence[Taken] = ()) -> None:
        self._history = history
        self._makers = {made: step for step in history for made in step.made}
        self._names: dict[ir.Value, str] = {}
        self._comments: dict[ir.Value, list[Taken | str]] = {}
        self._last: Sequence[Taken | str] = ()
        self.purposes: dict[str, str] = {}
        """The comment over each named sequence."""

    def name(self, handle: ir.Value, name: str) -> ir.Value:
        """Have a handle of the main sequence printed under a name, unless it has one."""
        self._names.setdefault(handle, re.sub(r"\W", "_", name, flags=re.ASCII))
        return handle

    def comment(self, *subjects: Taken | str) -> None:
        """Put steps or a remark over the ops that follow."""
        if subjects and subjects != self._last:
            self._last = subjects
            self._comments[transform.param_constant(dialect.count_type(), dialect.attribute(0))] = [*subjects]

    def makers(self, *made: object) -> list[Taken]:
        """The steps that made some loops, stages, queries or rewrites."""
        return list(dict.fromkeys(self._makers[each] for each in made if each in self._makers))

    def changes(self, loop: int) -> list[Taken]:
        """The steps that peel, unroll or coalesce a loop."""
        return [step for step in self._history if loop in step.reshapes]

    def own_steps(self) -> list[str]:
        """The first step of each of the user's lines. The others may be a recipe's, and vary by machine."""
        own = (step for step in reversed(self._history) if step.at and not step.at.file.startswith(_LIBRARY))
        first = set({step.at: step for step in own}.values())
        return [f"{step.name} {step.summary}".strip() for step in self._history if step in first]

    def text(self, module: ir.Module, main: ir.Operation, *, upstream: bool) -> str:
        self._place_other_steps()
        tokens: list[list[str] | ir.Value] = []
        self._tokenise(main.regions[0].blocks[0], Counter(), tokens)
        print_ = partial(print_for_any_age, module) if upstream else module.operation.get_asm
        printed = print_(use_local_scope=True, use_name_loc_as_prefix=True)
        if printed.startswith('"'):  # a raw op is not valid, which the compiler will say in its own words
            return printed
        end = printed.index("\n  }\n")
        names: dict[str, list[str]] = {}
        lines = [_HEADER]
        for line in printed[:end].split("\n"):
            lines += self._main_lines(line, tokens, names)
        for line in printed[end + 1 :].split("\n"):
            if line.startswith(_SEQUENCE):
                purpose = self.purposes.get(line[len(_SEQUENCE) :].partition("(")[0])
                lines += ["", f"  // {_printable(purpose)}"] if purpose else [""]
            lines.append(line)
        return "\n".join(lines).rstrip() + "\n"

    def _main_lines(
        self, line: str, tokens: Sequence[list[str] | ir.Value], names: dict[str, list[str]]
    ) -> list[str]:
        def renamed(found: re.Match[str]) -> str:
            if found[1] is None:
                return found[0]
            own = names.get(f"%tt.{found[1]}{found[2]}") or tokens[int(found[1])]
            return f"%{own[int(found[3] or 0)]}"

        if not (results := _RESULTS.fullmatch(line)):
            return [_STRING_OR_TOKEN.sub(renamed, line)]
        indent, groups, own, rest = results[1], results[2], tokens[int(results[3])], results[4]
        if not isinstance(own, list):
            return [f"{indent}// {text}" for text in dict.fromkeys(map(_quote, self._comments[own]))]
        unused = iter(own)
        for group in groups.split(", "):
            token, _, count = group.partition(":")
            names[token] = [next(unused) for _ in range(int(count or 1))]
        return [f"{indent}{', '.join(f'%{each}' for each in own)} = {_STRING_OR_TOKEN.sub(renamed, rest)}"]

    def _tokenise(self, block: ir.Block, taken: Counter[str], tokens: list[list[str] | ir.Value]) -> None:
        """A name is free again after the block that has it."""

        def token(values: Sequence[ir.Value]) -> ir.Location:
            stems = [self._names.get(value, "unused") for value in values]
            tokens.append(values[0] if values[0] in self._comments else list(map(unique, stems)))
            return ir.Location.name(f"tt.{len(tokens) - 1}")

        def unique(stem: str) -> str:
            taken[stem] += 1
            return stem if taken[stem] == 1 else f"{stem}.{taken[stem]}"

        for argument in (each for each in block.arguments if each in self._names):
            argument.set_location(token([argument]))
        for op in (view.operation for view in block.operations):
            results = list(op.results)
            if any(each in self._names or each in self._comments for each in results):
                op.location = token(results)
            for inner in (inner for region in op.regions for inner in region):
                self._tokenise(inner, taken.copy(), tokens)

    def _place_other_steps(self) -> None:
        """A step with no op of its own is quoted with the step before it, or else with the one after it."""
        shown = {each: comment for comment in self._comments.values() for each in comment}
        previous: list[Taken | str] | None = None
        waiting: list[Taken | str] = []
        for step in self._history:
            if step in shown:
                previous = shown[step]
                previous[:0], waiting = waiting, []
            elif previous is None or step.name == "reorder":
                waiting.append(step)
            else:
                previous.append(step)
        (previous or []).extend(waiting)


def name_of(node: Node) -> str:
    """What an op is, with its number in the payload if it has one."""
    if node.case and node.space and node is not node.case.node and node.name == node.case.node.name:
        return "consumer" if node.case.node in node.sources or not node.users else "producer"
    is_named = "." in node.name and node.name != "linalg.generic"
    stem = node.name.rpartition(".")[2] if is_named else str(node.kind)
    return stem if node.original is None else f"{stem}{node.original.position}"


def _quote(subject: Taken | str) -> str:
    if isinstance(subject, str):
        return _printable(subject)
    if subject.at is None:
        return _printable(f"{subject.name} {subject.summary}")
    # A recipe's own source would not say which ops and sizes it has chosen.
    is_recipe = subject.at.file.startswith(_LIBRARY) and subject.summary.startswith("#")
    source = "" if is_recipe else _source(subject.at)
    return _printable(f"{_place(subject.at)}: {source or f'{subject.name} {subject.summary}'}")


def _printable(text: str) -> str:
    """One line that is only text, whatever a file or a tag holds or is called."""
    text = text if len(text) <= _LONGEST_QUOTE else f"{text[:_LONGEST_QUOTE]}..."
    text = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)
    # MLIR's tools and lit obey some words in comments.
    return re.sub(r"(?<=//)(?= -----)|(?<=expected)(?=-)|(?<=[A-Z]{3})(?=[:.])", r"\\", text)


def _place(at: Location) -> str:
    return f"{os.path.basename(at.file)}:{at.line}"


def _source(at: Location) -> str:
    linecache.checkcache(at.file)
    return linecache.getline(at.file, at.line).strip()
