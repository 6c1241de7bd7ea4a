"""`tt-schedule`: arguments in, text out. Commands import only when they run, to keep --help quick."""

import gc
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Sequence
from typing import Annotated

import typer

from ..errors import Error, UsageError
from . import commands, explain, kernels, lit, tune
from .terminal import showing_progress

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("import")(commands.import_)
app.command()(commands.emit)
app.command()(commands.apply)
app.command()(commands.attach)
app.command(context_settings={"ignore_unknown_options": True})(commands.compile)
app.command()(commands.run)
app.command()(explain.explain)
app.command()(kernels.kernels)
app.command()(tune.tune)
app.command()(lit.lit)


def _show_version(asked: bool) -> None:
    if asked:
        from ..toolchain import versions

        typer.echo("\n".join(f"{name} {version}" for name, version in versions().items()))
        raise typer.Exit


@app.callback()
def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show versions and exit.")
    ] = False,
) -> None:
    """Schedule MLIR linalg programs, for fast CPU code and Tenstorrent Tensix kernels.

    The exit status is 0, 1 for a refusal or a failed check, or 2 for wrong usage.
    """


def execute(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    # LLVM's tools take long flags with one dash too, which here would read as a run of short options.
    arguments = [f"-{each}" if each.startswith(("-iree-", "-mlir-")) else each for each in arguments]
    try:
        with showing_progress():
            app(arguments, prog_name="tt-schedule")
    except SystemExit as done:
        return int(done.code or 0)
    except Error as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except OSError as problem:
        place = f" ({problem.filename})" if problem.filename else ""
        print(f"error: {problem.strerror or problem}{place}", file=sys.stderr)
        return 1
    except Exception as bug:
        with tempfile.NamedTemporaryFile("w", prefix="tt-bug-", suffix=".txt", delete=False) as details:
            traceback.print_exc(file=details)
        summary = traceback.format_exception_only(bug)[0].strip()
        print(f"error: tt-transforms has a bug: {summary}\n  details: {details.name}", file=sys.stderr)
        return 1
    return 0


def main() -> None:
    # An exception, unlike the default action, stops our child processes and removes temporary files.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    # Imports make many objects and no garbage, and collecting at Python's usual pace slows every start.
    gc.set_threshold(200_000)
    status = execute(sys.argv[1:])
    try:
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()
    sys.exit(status)
