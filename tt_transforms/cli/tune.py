"""`tt-schedule tune`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from . import options

_INTERRUPTED = 130


def tune(
    payload: options.Payload,
    schedule: options.ScheduleName = None,
    settings: options.Settings = None,
    values: Annotated[
        list[str] | None,
        typer.Option(
            "--try", metavar="KNOB=LIST", help="The values to try, as in 'rows=[2,4,6]'. Repeatable."
        ),
    ] = None,
    steps: Annotated[
        bool | None, typer.Option(help="Search every size in the steps; or with --no-steps, only the knobs.")
    ] = None,
    target: Annotated[
        str, typer.Option("--target", metavar="T", help="cpu, n150, n300, p100 or p150.")
    ] = "cpu",
    budget: Annotated[float, typer.Option(metavar="SECONDS", help="About how long to take.")] = 60,
    trials: Annotated[
        int | None, typer.Option(metavar="N", help="Compile at most this many candidates.")
    ] = None,
    threads: options.Threads = None,
    database: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Keep the trials here and not in the user's cache.")
    ] = None,
    output: options.Output = None,
    shapes: options.Shapes = None,
    time_limit: options.TimeLimit = None,
    as_json: options.Json = False,
) -> None:
    """Search a schedule's sizes and structure, or auto's choices, and write the best in Python."""
    from .. import tuning

    options.check_output(output, payload, schedule, database)
    try:
        tuned = tuning.tune(
            options.source(payload),
            schedule,
            budget=budget,
            trials=trials,
            values=options.knobs(values),
            steps=steps,
            threads=threads,
            database=database,
            target=target,
            knobs=options.knobs(settings),
            shapes=options.shapes(shapes),
            time_limit=time_limit,
        )
    except KeyboardInterrupt:
        print("interrupted: the trials so far are kept, and the same command resumes", file=sys.stderr)
        raise typer.Exit(_INTERRUPTED) from None
    if output or not as_json:
        options.deliver(tuned.python, output)
    if as_json:
        options.deliver_json(tuned.fields())
    else:
        print(tuned, file=sys.stderr)
