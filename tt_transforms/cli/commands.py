"""The commands that import, schedule, compile and run a program."""

import os
from pathlib import Path
from typing import Annotated

import typer

from ..errors import MismatchError, UsageError
from . import options
from .options import (
    Cache,
    Device,
    Json,
    Output,
    Payload,
    ScheduleName,
    Settings,
    Shapes,
    TargetName,
    Threads,
    TimeLimit,
    TtPython,
)


def import_(
    payload: Payload,
    output: Output = None,
    shapes: Shapes = None,
    weights: Annotated[
        Path | None,
        typer.Option("--weights", metavar="FILE", help="A .safetensors file in which the weights stay."),
    ] = None,
) -> None:
    """Convert a program to linalg on tensors."""
    from .. import driver, frontends

    options.check_output(output, payload, weights)
    program = driver.load_payload(options.source(payload), shapes=options.shapes(shapes), weights=weights)
    options.deliver(frontends.linalg_text(program), output)


def emit(
    payload: Annotated[
        str | None,
        typer.Argument(metavar="[PAYLOAD]", help="The program, for a schedule that asks about its shapes."),
    ] = None,
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    output: Output = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Write the steps alone, in ops that upstream MLIR has.")
    ] = False,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write a schedule as a transform script.

    Stock iree-compile takes it with --iree-preprocessing-transform-spec-filename.
    """
    from .. import driver

    options.check_output(output, payload, schedule)
    source = None if payload is None else options.source(payload)
    script = driver.emit(
        schedule,
        source,
        target,
        knobs=options.knobs(settings),
        portable=portable,
        time_limit=time_limit,
        plain=plain,
    )
    options.deliver(script, output)


def apply(
    payload: Payload,
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    output: Output = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Leave out what the target adds: dispatches and default vectors.")
    ] = False,
    shapes: Shapes = None,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
) -> None:
    """Print the scheduled linalg IR."""
    from .. import driver

    options.check_output(output, payload, schedule)
    knobs = options.knobs(settings)
    text = driver.apply(
        options.source(payload),
        schedule,
        target=target,
        knobs=knobs,
        plain=plain,
        shapes=options.shapes(shapes),
        portable=portable,
        time_limit=time_limit,
    )
    options.deliver(text, output)


def attach(
    payload: Payload,
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    output: Output = None,
    shapes: Shapes = None,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
) -> None:
    """Write one file that carries its schedule.

    The other commands need no --schedule for it, and stock iree-opt --transform-interpreter applies it too.
    """
    from .. import driver

    options.check_output(output, payload, schedule)
    knobs = options.knobs(settings)
    text = driver.attach(
        options.source(payload),
        schedule,
        target=target,
        knobs=knobs,
        shapes=options.shapes(shapes),
        portable=portable,
        time_limit=time_limit,
    )
    options.deliver(text, output)


def compile(
    arguments: Annotated[
        list[str],
        typer.Argument(
            metavar="PAYLOAD | FLAG",
            help="The program, and any flags for iree-compile.",
            show_default=False,
        ),
    ],
    output: Annotated[
        Path, typer.Option("-o", metavar="FILE", help="The .vmfb to write.", show_default=False)
    ],
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    iree_compile: Annotated[
        Path | None,
        typer.Option(
            "--iree-compile", metavar="PATH", help="Another iree-compile, such as one with a plugin."
        ),
    ] = None,
    verify: Annotated[
        bool | None,
        typer.Option(
            "--verify/--no-verify",
            help="Check the values. By default only for a transform script.",
            show_default=False,
        ),
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="Print the number of dispatches.")] = False,
    shapes: Shapes = None,
    cache: Cache = True,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
) -> None:
    """Compile to an IREE module.

    It is for this CPU unless flags say otherwise, and keeps the names and signatures of the functions.
    """
    from .. import driver

    words = [each for each in arguments if each == "-" or not each.startswith("-")]
    if not words:
        raise UsageError("name a PAYLOAD to compile")
    # A word before the payload may be the value of a flag.
    payload = next((each for each in words if each == "-" or os.path.isfile(each)), words[0])
    flags = list(arguments)
    flags.remove(payload)
    options.check_output(output, payload, schedule)
    compiled = driver.compile(
        options.source(payload),
        schedule,
        target=target,
        knobs=options.knobs(settings),
        flags=flags,
        iree_compile=iree_compile,
        verify=verify,
        cache=cache,
        shapes=options.shapes(shapes),
        portable=portable,
        time_limit=time_limit,
    )
    if str(output) == "-":
        options.deliver(compiled.binary)
    else:
        compiled.save(output)
    if summary:
        typer.echo(f"dispatches: {compiled.dispatches}", err=str(output) == "-")


def run(
    payload: Payload,
    schedule: ScheduleName = None,
    settings: Settings = None,
    target: TargetName = "cpu",
    inputs: Annotated[
        list[Path] | None,
        typer.Option(
            "--input", metavar="A.npy", help="One for each argument. By default seeded random values."
        ),
    ] = None,
    outputs: Annotated[
        list[Path] | None,
        typer.Option("--output", metavar="R.npy", help="Where to save each result, in order."),
    ] = None,
    function: Annotated[
        str | None,
        typer.Option("--function", metavar="NAME", help="By default main, or else the first public one."),
    ] = None,
    seed: Annotated[
        int, typer.Option("--seed", metavar="N", min=0, help="The seed of the random inputs.")
    ] = 0,
    threads: Threads = None,
    device: Device = None,
    tt_python: TtPython = None,
    shapes: Shapes = None,
    cache: Cache = True,
    portable: options.Portable = None,
    time_limit: TimeLimit = None,
    profile: options.Profile = False,
    as_json: Json = False,
) -> None:
    """Compile, check the values, and time the program with its schedule and without.

    PAYLOAD may also be a .vmfb from `compile`, which is run and timed.
    """
    from .. import driver

    for output in outputs or ():
        options.check_output(output, payload, schedule, *(inputs or ()))
    try:
        report = driver.run(
            options.source(payload),
            schedule,
            inputs=inputs or None,
            outputs=outputs or (),
            function=function,
            seed=seed,
            target=target,
            knobs=options.knobs(settings),
            threads=threads,
            profile=profile,
            device=device,
            tt_python=tt_python,
            cache=cache,
            shapes=options.shapes(shapes),
            portable=portable,
            time_limit=time_limit,
        )
    except MismatchError as mismatch:
        if as_json and isinstance(mismatch, driver.WrongValuesError):
            options.deliver_json(mismatch.fields())
        raise
    if as_json:
        options.deliver_json(report.fields())
    else:
        options.deliver(str(report))
