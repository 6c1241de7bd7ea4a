"""A schedule line by line, and the IR after each."""

import difflib
import itertools
import linecache
import os
import string
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from ..driver import Prepared, scheduled_program
from ..frontends.walking import children
from ..scheduling import Step
from ..toolchain import stage
from .facts import Line, Snapshot
from .words import place

_MOST_SNAPSHOTS = 24
_MOST_SCRIPT_TEXT = 6 * 2**20
"""Each snapshot writes and applies a script up to its step, so long scripts get fewer."""

_MOST_DIFF_LINES = 160
_CONTEXT = 2
_NAME = string.ascii_letters + string.digits + "_"


def lines_of(steps: Sequence[Step]) -> tuple[Line, ...]:
    """Each run of steps that one line of Python took."""
    return tuple(
        Line(place(at), linecache.getline(at.file, at.line).strip() if at else "", tuple(map(str, run)))
        for at, run in itertools.groupby(steps, key=lambda step: step.at)
    )


def snapshots(prepared: Prepared, lines: Sequence[Line]) -> list[Snapshot]:
    with stage("applying the schedule step by step"), ThreadPoolExecutor(os.cpu_count()) as pool:
        steps = [(batch, pool.submit(_text, prepared, script)) for batch, script in _scripts(prepared, lines)]
        pairs = itertools.pairwise(steps)
        return [Snapshot(batch, _diff(old.result(), new.result())) for (_, old), (batch, new) in pairs]


def _scripts(prepared: Prepared, lines: Sequence[Line]) -> Iterator[tuple[tuple[Line, ...], str | None]]:
    """Ever longer scripts, each with the lines that it adds. The first takes no step."""
    trace, script = prepared.trace, prepared.job.script
    if trace is None:
        yield from [((), None), ((Line(None, prepared.job.script_name, ()),), script)]
        return
    most = max(1, min(_MOST_SNAPSHOTS, _MOST_SCRIPT_TEXT // len(script or " ")))
    if len(trace.steps) <= most:
        lines = [Line(line.at, line.code, (step,)) for line in lines for step in line.steps]
    size, taken = -(-len(lines) // most) or 1, 0
    for batch in [(), *(tuple(lines[start : start + size]) for start in range(0, len(lines), size))]:
        taken += sum(len(line.steps) for line in batch)
        yield batch, trace.script(taken, finish=False)
    if trace.groups and trace.target.kind == "cpu":
        yield (
            (Line(None, "# what the target adds: vectors and dispatches", ()),),
            prepared.readable().job.script,
        )


def _text(prepared: Prepared, script: str | None) -> dict[str, list[str]]:
    """The lines of each symbol after a script, the payload's functions first."""
    module = scheduled_program(prepared.with_job(script=script)).module  # named: its ops do not keep it alive
    symbols = sorted(children(module.operation), key=lambda op: not op.name.endswith(".func"))
    return {
        str(op.attributes["sym_name"]): op.get_asm(large_elements_limit=8, use_local_scope=True).splitlines()
        for op in symbols
        if "sym_name" in op.attributes
    }


def _diff(before: dict[str, list[str]], after: dict[str, list[str]]) -> tuple[str, ...]:
    lines = [line for name in after | before for line in _hunks(before.get(name, []), after.get(name, []))]
    if len(lines) > _MOST_DIFF_LINES:
        lines[_MOST_DIFF_LINES:] = [f"@ {len(lines) - _MOST_DIFF_LINES:,} more lines"]
    return tuple(lines)


def _hunks(old: list[str], new: list[str]) -> Iterator[str]:
    if old == new:
        return
    matcher = difflib.SequenceMatcher(None, list(map(_nameless, old)), list(map(_nameless, new)))
    for hunk in matcher.get_grouped_opcodes(_CONTEXT):
        yield f"@ line {hunk[0][3] + 1}"
        for change, old_start, old_end, new_start, new_end in hunk:
            if change != "equal":
                yield from (f"-{line}" for line in old[old_start:old_end])
            yield from (f"{' ' if change == 'equal' else '+'}{line}" for line in new[new_start:new_end])


def _nameless(line: str) -> str:
    """One new value renumbers all that follow, which should not show as a change."""
    first, *rest = line.split("%")
    return "%".join([first, *(part.lstrip(_NAME) for part in rest)])
