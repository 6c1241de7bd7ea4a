"""The command line: `python -m benchmarks.models --help`."""

import json
import multiprocessing
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from benchmarks.models.catalog import MODELS
from benchmarks.models.measurement import ONNX_RUNTIME, OURS, PYTORCH, Outcome, measure
from tt_transforms import Error
from tt_transforms.toolchain import write_atomically

_COLUMNS = ["Model", "Threads", f"{OURS} (ms)", ONNX_RUNTIME, PYTORCH, "Speed-up", "Compile (s)", "Peak (GB)"]


def main(
    names: Annotated[list[str] | None, Argument(help=f"Names or globs, of {', '.join(MODELS)}.")] = None,
    threads: Annotated[list[int] | None, Option(min=1, help="By default 1, and all the cores.")] = None,
    rounds: Annotated[int, Option(min=1, help="How many turns each contender takes.")] = 100,
    busy: Annotated[
        bool, Option("--busy", help="Show least times, not medians: for a busy machine.")
    ] = False,
    json_file: Annotated[Path | None, Option("--json", help="Write the results here.")] = None,
) -> None:
    """Race whole models against ONNX Runtime and PyTorch. The exit status is 1 if one failed or was wrong."""
    if not (chosen := [name for name in MODELS if any(fnmatch(name, each) for each in names or ["*"])]):
        raise typer.BadParameter(f"no model matches; there are {', '.join(MODELS)}")
    thread_counts, outcomes = threads or sorted({1, len(os.sched_getaffinity(0))}), {}
    print(f"| {' | '.join(_COLUMNS)} |\n|---|{'--:|' * (len(_COLUMNS) - 1)}", flush=True)
    for name in chosen:
        try:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
                job = child.submit(measure, name, thread_counts, rounds, "least" if busy else "median")
                outcomes[name] = job.result()
        except (Error, RuntimeError, OSError) as problem:
            print(f"{name} failed: {problem}", file=sys.stderr)
            continue
        print(*rows(name, outcomes[name]), sep="\n", flush=True)
        if json_file:
            write_atomically(json_file, json.dumps(outcomes, indent=1))
    if len(outcomes) < len(chosen):
        raise typer.Exit(1)


def rows(name: str, outcome: Outcome) -> list[str]:
    """The speed-up is the faster peer's time over ours."""
    lines = []
    for threads, seconds in outcome["seconds"].items():
        times = [
            f"{seconds[who] * 1e3:.1f}" if who in seconds else "" for who in (OURS, ONNX_RUNTIME, PYTORCH)
        ]
        speedup = min(time for who, time in seconds.items() if who != OURS) / seconds[OURS]
        cost = [f"{outcome['compile_seconds']:.1f}", f"{outcome['peak_bytes'] / 1e9:.1f}"]
        lines.append(f"| {' | '.join([name, threads, *times, f'{speedup:.2f}x', *cost])} |")
    return lines


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
