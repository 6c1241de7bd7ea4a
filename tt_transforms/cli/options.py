"""The arguments and options that commands share, and what becomes of their values."""

import json
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import Error, UsageError

Payload = Annotated[
    str,
    typer.Argument(
        metavar="PAYLOAD",
        help="MLIR text or bytecode, an .onnx file, a jax.export artifact, or - for standard input.",
        show_default=False,
    ),
]
ScheduleName = Annotated[
    str | None,
    typer.Option(
        "--schedule",
        "-s",
        metavar="S",
        help="A built-in name, file.py[:function] or a transform script. "
        "By default the schedule attached to the payload, or else auto.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KNOB=VALUE", help="Set a knob of the schedule, as in tile=64,32. Repeatable."
    ),
]
TargetName = Annotated[
    str, typer.Option("--target", metavar="T", help="cpu, n150, n300, p100, p150 or tt-hal.")
]
Output = Annotated[
    Path | None, typer.Option("-o", metavar="FILE", help="Write here and not to standard output.")
]
Device = Annotated[
    int | None,
    typer.Option(
        "--device", metavar="N", min=0, help="Run on this Tenstorrent card and not on the simulator."
    ),
]
TtPython = Annotated[
    Path | None,
    typer.Option("--tt-python", metavar="PATH", help="A Python that has the real TT-Lang and ttnn."),
]
Threads = Annotated[
    int | None, typer.Option("--threads", metavar="N", help="CPU threads to run on. By default one a core.")
]
TimeLimit = Annotated[
    float | None,
    typer.Option("--time-limit", metavar="SECONDS", help="How long each child process may take."),
]
Shapes = Annotated[
    list[str] | None,
    typer.Option("--shape", metavar="1x128", help="Fix the open sizes: one for each argument, in order."),
]
Cache = Annotated[
    bool, typer.Option(" /--no-cache", help="Neither read nor write the compile cache.", show_default=False)
]
Portable = Annotated[
    bool | None,
    typer.Option(
        "--portable/--kernels",
        help="Use only stock transform ops, or generated CPU kernels wherever they can be made. "
        "The default is kernels, but apply and attach keep stock ops where they can.",
        show_default=False,
    ),
]
Profile = Annotated[
    bool, typer.Option("--profile", help="Time each group, and compare it with the machine's limits.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the report as JSON.")]


def source(payload: str) -> str | Path:
    """A PAYLOAD argument names a file, even if it looks like MLIR text."""
    return payload if payload == "-" else Path(payload)


def knobs(settings: Sequence[str] | None) -> dict[str, Any]:
    from ..driver import parse_knobs

    return parse_knobs(settings or ())


def shapes(texts: Sequence[str] | None) -> list[tuple[int, ...]] | None:
    """From 1x128 or 1,128. A scalar's shape is empty."""
    sizes = [text.replace(",", "x").split("x") if text else [] for text in texts or ()]
    for text, each in zip(texts or (), sizes):
        if not all(size.strip().isdecimal() for size in each):
            raise UsageError(f"--shape takes sizes such as 1x128, not {text!r}")
    return [tuple(map(int, each)) for each in sizes] or None


def check_output(output: Path | None, *sources: str | os.PathLike[str] | None) -> None:
    """Refuse, before any long work, an output that cannot be written or that is one of the inputs."""
    if output is None or str(output) == "-":
        return
    if output.is_dir():
        raise Error(f"cannot write {output}: it is a folder")
    if not output.absolute().parent.is_dir():
        raise Error(f"cannot write {output}: there is no folder {output.parent}")
    for source in _files(sources):
        if output.is_file() and os.path.isfile(source) and output.samefile(source):
            raise UsageError(f"the output {output} is also an input, and would be lost: name another file")


def _files(sources: Iterable[str | os.PathLike[str] | None]) -> Iterable[str]:
    for source in (str(each) for each in sources if each):
        yield from (source, source.rpartition(":")[0])  # a schedule may be file.py:function


def deliver(content: str | bytes, output: Path | None = None) -> None:
    """Write to the file, whole or not at all, or else to standard output. Text ends with a newline."""
    from ..toolchain import write_atomically

    if isinstance(content, str):
        content = (content if content.endswith("\n") else f"{content}\n").encode(errors="surrogateescape")
    if output is None or str(output) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    else:
        write_atomically(output, content)


def deliver_json(fields: Mapping[str, Any]) -> None:
    deliver(json.dumps(fields, indent=2))
