"""The command line: `python -m benchmarks --help`."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from benchmarks import cache, chart, manual, tables
from benchmarks.peers import PEERS
from benchmarks.ratios import Statistic, speedup
from benchmarks.results import FORMAT, OURS, Results
from benchmarks.session import Session
from benchmarks.suite import Case, Family, select
from tt_transforms.toolchain import write_atomically


def main(
    names: Annotated[list[str] | None, Argument(help="Programs to run, as names or globs.")] = None,
    family: Annotated[list[Family] | None, Option(help="Only this family; may be repeated.")] = None,
    peer: Annotated[list[str] | None, Option(help=f"Only this peer, of {', '.join(PEERS)}.")] = None,
    threads: Annotated[str, Option(help="1, all or both.")] = "both",
    kept_aside: Annotated[bool, Option("--kept-aside", help="Also run the programs kept aside.")] = False,
    quick: Annotated[bool, Option("--quick", help="Fewer rounds, and fewer of the peers' settings.")] = False,
    rounds: Annotated[int | None, Option(min=1, help="Turns for each contender: 8, or 4 if quick.")] = None,
    busy: Annotated[
        bool, Option("--busy", help="Show least times, not medians: for a busy machine.")
    ] = False,
    peers_only: Annotated[bool, Option("--peers-only", help="Leave tt_transforms out.")] = False,
    fresh: Annotated[bool, Option("--fresh", help="Rebuild the peers and try all their settings.")] = False,
    json_file: Annotated[Path | None, Option("--json", help="Write the results here.")] = None,
    chart_file: Annotated[Path | None, Option("--chart", help="Draw the chart here (.svg, .png).")] = None,
    update_docs: Annotated[bool, Option("--update-docs", help="Rewrite docs/benchmarks.md.")] = False,
    load: Annotated[Path | None, Option(exists=True, help="Show a saved --json; measure nothing.")] = None,
) -> None:
    """Race tt_transforms against its peers. The exit status is 1 if it failed or was wrong on a program."""
    statistic: Statistic = "least" if busy else "median"
    cores = len(os.sched_getaffinity(0))
    thread_counts = {"1": [1], "all": [cores], "both": sorted({1, cores})}.get(threads)
    if thread_counts is None:
        raise typer.BadParameter("give 1, all or both", param_hint="--threads")
    if unknown := set(peer or ()) - set(PEERS):
        raise typer.BadParameter(f"{unknown.pop()} is not one of {', '.join(PEERS)}", param_hint="--peer")
    if not (cases := select(names or (), family or (), aside=kept_aside)):
        raise typer.BadParameter(f"no program matches; there are {', '.join(case.name for case in select())}")
    if fresh:
        for case in cases:
            shutil.rmtree(cache.folder(case), ignore_errors=True)

    if load:
        results: Results = json.loads(load.read_bytes())
        if results.get("format") != FORMAT:
            raise typer.BadParameter(f"{load} is not in format {FORMAT}", param_hint="--load")
    else:
        rounds = rounds or (4 if quick else 8)
        with Session(
            thread_counts, peer or list(PEERS), rounds, with_ours=not peers_only, quick=quick
        ) as session:
            results = _run(session, cases, statistic, json_file)
    print(tables.markdown(results, statistic))
    if chart_file:
        chart.draw(results, statistic, chart_file)
    if update_docs:
        manual.update(results, statistic)
    races = [race for outcome in results["outcomes"] for race in outcome["races"].values()]
    if not peers_only and not all(OURS in race["entries"] for race in races):
        raise typer.Exit(1)


def _run(session: Session, cases: list[Case], statistic: Statistic, json_file: Path | None) -> Results:
    results = Results(
        format=FORMAT,
        command=shlex.join(["python", "-m", "benchmarks", *sys.argv[1:]]),
        processor=cache.processor(),
        versions=cache.VERSIONS,
        baselines=session.baselines(),
        outcomes=[],
    )
    for number, case in enumerate(cases, 1):
        results["outcomes"].append(outcome := session.run(case))
        ratios = [
            f"{ratio:.2f}x" for race in outcome["races"].values() if (ratio := speedup(race, statistic))
        ]
        print(f"[{number}/{len(cases)}]", case.name, *ratios, *tables.failures(outcome), file=sys.stderr)
        if json_file:  # after each program, so that an interrupted run keeps what it has
            write_atomically(json_file, json.dumps(results, indent=1))
    return results


if __name__ == "__main__":
    app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    app.command()(main)
    app()
