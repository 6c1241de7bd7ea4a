"""`tt-schedule kernels`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import Error, UsageError
from . import options


def kernels(
    payload: options.Payload,
    schedule: options.ScheduleName = None,
    settings: options.Settings = None,
    target: Annotated[str, typer.Option("--target", metavar="T", help="n150, n300, p100 or p150.")] = "n150",
    folder: Annotated[
        Path | None,
        typer.Option(
            "-o",
            metavar="DIR",
            help="Write the kernels here, with a model.py that runs them. By default, print.",
        ),
    ] = None,
    inputs: Annotated[
        list[Path] | None,
        typer.Option("--input", metavar="FILE.npy", help="An example of each argument, to fix open sizes."),
    ] = None,
    tt_python: Annotated[
        Path | None,
        typer.Option("--tt-python", metavar="PATH", help="Compile each kernel with this Python's TT-Lang."),
    ] = None,
    time_limit: options.TimeLimit = None,
) -> None:
    """Generate the TT-Lang kernels of a scheduled program."""
    from ..driver.arrays import examples_of
    from ..driver.kernels import kernels as generate

    if folder and folder.exists() and not folder.is_dir():
        raise UsageError(f"-o names a folder, and {folder} is a file")
    generation = generate(
        options.source(payload),
        schedule,
        target=target,
        examples=examples_of(inputs or ()),
        knobs=options.knobs(settings),
        time_limit=time_limit,
    )
    if tt_python:
        generation.check(tt_python)
    if folder is None:
        options.deliver("\n\n".join(each.source for each in generation.kernels))
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as problem:
        raise Error(f"cannot make the folder {folder}: {problem.strerror}") from None
    files = {folder / name: text for name, text in generation.files().items()}
    for path in files:
        options.check_output(path, payload, schedule, *inputs or ())
    for path, text in files.items():
        options.deliver(text, path)
    options.deliver("\n".join(generation.summary(folder)))
