"""`tt-schedule lit`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..errors import Error, UsageError
from . import options
from .options import Output, ScheduleName, Settings, TargetName


def lit(
    files: Annotated[
        list[str],
        typer.Argument(
            metavar="PAYLOAD | TEST",
            help="The program to test, or with --update the tests to refresh.",
            show_default=False,
        ),
    ],
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    output: Output = None,
    numeric: Annotated[bool, typer.Option("--numeric", help="Also check the values against NumPy.")] = False,
    expect_error: Annotated[
        bool,
        typer.Option("--expect-error", help="Test that the schedule is refused, and with which message."),
    ] = False,
    update: Annotated[
        bool,
        typer.Option("--update", help="Refresh the generated checks in place, and leave all other lines."),
    ] = False,
) -> None:
    """Write a lit test for a schedule, or refresh some."""
    from .. import lit as tests

    if update:
        if schedule or settings or output or numeric or expect_error or target != "cpu":
            raise UsageError("--update reads its options from each test's RUN lines: change them there")
        _update(files)
        return
    payload, *others = files
    if others:
        raise UsageError(f"a test has one payload, but {len(files)} were named")
    options.check_output(output, payload, schedule)
    text = tests.generate(
        sys.stdin.buffer.read() if payload == "-" else Path(payload),
        schedule,
        folder=output.parent if output else ".",
        settings=settings or (),
        target=target,
        numeric=numeric,
        expect_error=expect_error,
    )
    options.deliver(text, output)


def _update(files: list[str]) -> None:
    """One test that cannot be refreshed does not stop the others."""
    from .. import lit as tests

    failures = []
    for file in files:
        try:
            options.deliver(f"{'updated' if tests.update(file) else 'unchanged'} {file}")
        except Error as failure:
            failures.append(f"cannot update {file}: {failure}")
    if failures:
        raise Error("\n".join(failures))
