"""Writing a lit test, and refreshing the lines that were written for it."""

import argparse
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import driver, frontends, recipes
from ..errors import Error, Location, MissingExtraError, PayloadError, UsageError
from ..frontends.parsing import BYTECODE_MAGIC
from ..program import Program
from ..toolchain import read_file, write_atomically
from .checks import ANYTHING, Check, literal, render, structure

FORMAT_VERSION = 1

_BEGIN = f"// Generated checks, format {FORMAT_VERSION}. `tt-schedule lit --update` rewrites them."
_END = "// End of generated checks."
_BLOCK = re.compile(rf"^// Generated checks, format (\w+)\b.*?(\r?\n)(.*?)^{re.escape(_END)}", re.M | re.S)
_RUN_LINE = re.compile(r"RUN:((?:.*\\\r?\n)*.*)")
_DIRECTIVE = re.compile(
    r"(RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE|COM|CHECK[-A-Z\d{}]*|COMPILED[-A-Z\d{}]*):|END\."
)
_COMPILED = "COMPILED"


@dataclass(frozen=True)
class _Run:
    """What one RUN line asks for."""

    command: str
    schedule: str | None
    settings: Sequence[str]
    target: str
    plain: bool = False
    verify: bool = False
    fails: bool = False

    @property
    def prefix(self) -> str:
        return _COMPILED if self.command == "compile" and not self.fails else "CHECK"


def generate(
    payload: Any,
    schedule: str | os.PathLike[str] | None = None,
    *,
    folder: str | os.PathLike[str] = ".",
    settings: Sequence[str] = (),
    target: str = "cpu",
    numeric: bool = False,
    expect_error: bool = False,
) -> str:
    """The text of a lit test, to be saved in `folder`.

    `schedule` is a built-in name or a file, and `settings` are spelled as for `--set`. `numeric` also checks
    the values against NumPy. `expect_error` tests that the schedule is refused, and with which message.
    """
    if not isinstance(schedule, str | os.PathLike | None):
        raise UsageError("a RUN line needs a schedule's name or file, such as schedules.py:blur")
    name = None if schedule is None else os.fspath(schedule)
    if expect_error:
        runs = [_Run("compile", name, settings, target, verify=numeric, fails=True)]
    else:
        runs = [_Run("apply", name, settings, target, plain=True)]
        if target != "tt-hal" or numeric:  # only its plugin can compile for that target
            runs.append(_Run("compile", name, settings, target, verify=numeric))
    lines = [_run_line(run, Path(folder)) for run in runs]
    program = frontends.load(payload)
    checks = [line for run in runs for line in _checks(run, program)]
    return "\n".join([*lines, "", _BEGIN, *checks, _END, "", _embedded(payload, program, name).strip(), ""])


def update(test: str | os.PathLike[str]) -> bool:
    """Rewrite a test's generated checks to suit its RUN lines and payload. Says whether anything changed."""
    text = read_file(test).decode(errors="surrogateescape")
    block = _BLOCK.search(text)
    if block is None:
        raise Error(f"{test} has no generated checks to update: they lie between {_BEGIN!r} and {_END!r}")
    if block[1] != str(FORMAT_VERSION):
        raise Error(
            f"{test} has checks in format {block[1]}, and this version writes format {FORMAT_VERSION}"
        )
    runs = {run.prefix: run for run in reversed(list(_runs(text, Path(test))))}
    if not runs:
        raise Error(f"{test} has no RUN line that pipes `tt-schedule apply %s` or `compile %s` to FileCheck")
    program = frontends.load(Path(test))
    checks = "".join(line + block[2] for _, run in sorted(runs.items()) for line in _checks(run, program))
    if checks != block[3]:
        fresh = text[: block.start(3)] + checks + text[block.end(3) :]
        write_atomically(test, fresh.encode(errors="surrogateescape"))
    return checks != block[3]


def _checks(run: _Run, program: Program) -> list[str]:
    options: driver.Options = {"target": run.target, "knobs": driver.parse_knobs(run.settings)}
    if run.command == "apply" and not run.fails:
        prepared = driver.prepare(program, run.schedule, to_read=True, **options)
        scheduled = driver.scheduled_program(prepared.readable(plain=run.plain))
        return render(structure(scheduled, program, inline_maps=run.plain), run.prefix)
    try:
        compiled = driver.compile(program, run.schedule, verify=run.verify or None, **options)
    except Error as refusal:
        if not run.fails or isinstance(refusal, MissingExtraError):
            raise
        return render(
            [Check(f"error: {ANYTHING}{_message(refusal, program.name, run.schedule)}")], run.prefix
        )
    if run.fails:
        raise Error(f"the test expects an error, but {program.name} compiles")
    return render([Check(f"dispatches: {compiled.dispatches}{{{{$}}}}")], run.prefix)


def _message(refusal: Error, payload: str, schedule: str | None) -> str:
    """The reason's first line, without the paths and line numbers that differ where the test runs."""
    files = [payload]
    if schedule is not None and schedule not in recipes.BUILT_IN:
        files += [schedule, schedule.rpartition(":")[0]]
    places = "|".join(rf"{re.escape(file)}(?::\d+)?" for file in files if file)
    parts = re.split(places, refusal.reason.splitlines()[0])
    return ANYTHING.join(map(literal, parts)).removeprefix(ANYTHING).strip()


def _run_line(run: _Run, folder: Path) -> str:
    # lit pastes paths in as they are, so they need quotes in case they hold spaces.
    words = ["not"] * run.fails + ["tt-schedule", run.command, '"%s"']
    if run.schedule in recipes.BUILT_IN:
        words += ["--schedule", run.schedule]
    elif run.schedule is not None:
        words += ["--schedule", f'"%S"/{_quoted(os.path.relpath(run.schedule, folder))}']
    words += [word for setting in run.settings for word in ("--set", _quoted(setting))]
    words += ["--target", _quoted(run.target)] * (run.target != "cpu")
    words += ["--plain"] * run.plain + ["--verify"] * run.verify
    if run.command == "compile":
        words += ["-o", '"%t.vmfb"', "2>&1" if run.fails else "--summary"]
    words += ["|", "FileCheck", '"%s"'] + [f"--check-prefix={run.prefix}"] * (run.prefix != "CHECK")
    return "// RUN: " + " ".join(words)


def _quoted(word: str) -> str:
    if not word.isprintable() or _DIRECTIVE.search(word):
        raise UsageError(f"a RUN line cannot hold {word!r}")
    return shlex.quote(word).replace("%", "%%")


def _runs(text: str, test: Path) -> Iterator[_Run]:
    """The RUN lines that feed the generated checks. Any other line is the user's own."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
    parser.add_argument("--schedule", "-s")
    parser.add_argument("--set", action="append", default=[])
    parser.add_argument("--target", default="cpu")
    parser.add_argument("--check-prefix", "-check-prefix", default="CHECK")
    for flag in ("--plain", "--verify"):
        parser.add_argument(flag, action="store_true")
    folder = {"%%": "%", "%S": str(test.parent)}
    for line in _RUN_LINE.finditer(text):
        try:
            words = shlex.split(re.sub(r"\\\r?\n.*?RUN:", " ", line[1]))
            given, rest = parser.parse_known_args(words)
        except (ValueError, argparse.ArgumentError) as problem:
            at = Location(str(test), text.count("\n", 0, line.start()) + 1)
            raise PayloadError(f"cannot read this RUN line: {problem}", at=at) from None
        fails = rest[:1] == ["not"]
        start = rest[fails : fails + 3]
        if start in (["tt-schedule", "apply", "%s"], ["tt-schedule", "compile", "%s"]) and "|" in rest:
            schedule, *settings = (
                word and re.sub("%[%S]", lambda found: folder[found[0]], word)
                for word in [given.schedule, *given.set]
            )
            run = _Run(start[1], schedule, settings, given.target, given.plain, given.verify, fails)
            if run.prefix == given.check_prefix:
                yield run


def _embedded(payload: Any, program: Program, schedule: str | None) -> str:
    """The payload as the user wrote it, unless it is not text or holds words that lit would obey."""
    content = b""
    if isinstance(payload, bytes):
        content = payload
    elif isinstance(payload, str | os.PathLike) and os.path.isfile(payload):
        content = read_file(payload)
    text = content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    is_text = text and not content.startswith(BYTECODE_MAGIC) and not re.search("[\0\ufffd]", text)
    if is_text and not _DIRECTIVE.search(text) and not _BLOCK.search(text):
        return text
    is_attached = schedule is None and program.attached is not None
    text = driver.attach(program) if is_attached else frontends.linalg_text(program)
    # Printed IR has such words only in strings, where an escape means the same.
    return _DIRECTIVE.sub(lambda word: f"{word[0][:-1]}\\{ord(word[0][-1]):02X}", text)
