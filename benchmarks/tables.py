"""A run's results as Markdown, for the terminal and for the manual."""

from collections.abc import Iterator, Sequence
from itertools import compress, groupby

from rich import box
from rich.console import Console
from rich.table import Column, Table

from benchmarks.ratios import Statistic, compile_ratio, fastest_peer, geometric_mean, known, our_time, speedup
from benchmarks.results import OURS, RESIDENT, STOCK_DEFAULT, Baseline, Outcome, Race, Results

_SPECIALISTS = ("halide", "openblas", "onnxruntime")
_MISSING = "-"
_LONG_SECONDS, _VERY_LONG_SECONDS = 100e-6, 1e-3


def markdown(results: Results, statistic: Statistic) -> str:
    versions = ", ".join(f"{name} {version}" for name, version in results["versions"].items())
    sections = [f"Measured with `{results['command']}` on {results['processor']}, with {versions}."]
    sections += ["### By family", _families(results, statistic)]
    if calls := _calls(results, statistic):
        sections += ["### Calls and threads", calls]
    for threads, baseline in _most_threads_first(results).items():
        facts = f"The FMA peak is {baseline['peak_flops'] / 1e9:.0f} GFLOP/s."
        if "our_call" in baseline:
            facts += (
                f" A call that does next to nothing takes {baseline['our_call'] * 1e6:.1f} µs"
                f" through `tt.compile`'s kernel, and {baseline['bare_call'] * 1e6:.1f} µs on IREE's bare VM."
            )
        heading = f"### {threads_label(threads)}: {statistic} milliseconds"
        sections += [heading, facts, _times(results["outcomes"], threads, statistic)]
    if any(outcome["costs"] for outcome in results["outcomes"]):
        sections += ["### Compile time and peak memory", _costs(results["outcomes"])]
    if failed := [f"- {failure}" for outcome in results["outcomes"] for failure in failures(outcome)]:
        sections += ["### Left out for a failure or a wrong result", "\n".join(failed)]
    return "\n\n".join(sections) + "\n"


def failures(outcome: Outcome) -> list[str]:
    in_races = [failure for race in outcome["races"].values() for failure in race["failures"]]
    return [f"{outcome['name']}: {failure}" for failure in dict.fromkeys([*outcome["failures"], *in_races])]


def threads_label(threads: str) -> str:
    return "1 thread" if threads == "1" else f"{threads} threads"


def program_label(outcome: Outcome) -> str:
    return outcome["name"] + " †" * outcome["kept_aside"]


def _families(results: Results, statistic: Statistic) -> str:
    def rows() -> Iterator[list[str]]:
        for family, group in groupby(results["outcomes"], lambda outcome: outcome["family"]):
            outcomes = list(group)
            # The same programs on each number of threads: those that are long on the fewest.
            long = [(our_time(_on_fewest(each), statistic) or 0) > _LONG_SECONDS for each in outcomes]
            for threads in _most_threads_first(results):
                races = [outcome["races"][threads] for outcome in outcomes]
                ratios = [speedup(race, statistic) for race in races]
                aside = [ratio for ratio, outcome in zip(ratios, outcomes) if outcome["kept_aside"]]
                yield [
                    family,
                    threads,
                    f"{len(known(ratios))} of {len(ratios)}",
                    _ratio(geometric_mean(ratios)),
                    _ratio(geometric_mean(compress(ratios, long))),
                    _ratio(geometric_mean(aside)),
                    _ratio(min(known(ratios), default=None)),
                    _ratio(geometric_mean(speedup(race, statistic, ("xla", "iree")) for race in races)),
                    _ratio(geometric_mean(speedup(race, statistic, [STOCK_DEFAULT]) for race in races)),
                ]

    headers = ["Family", "Threads", "Measured", "vs fastest peer", "Over 100 µs", "† alone", "Worst"]
    return _table([*headers, "vs XLA and IREE", "vs IREE default"], list(rows()))


def _most_threads_first(results: Results) -> dict[str, Baseline]:
    """That is the default, and so the headline."""
    return dict(sorted(results["baselines"].items(), key=lambda item: -int(item[0])))


def _on_fewest(outcome: Outcome) -> Race:
    return outcome["races"][min(outcome["races"], key=int)]


def _calls(results: Results, statistic: Statistic) -> str:
    """Our own times against one another, each with the program where it is worst."""
    most = next(iter(_most_threads_first(results)))
    copies, gains = {}, {}
    long_gains: dict[str, float] = {}
    for outcome in results["outcomes"]:
        race, name = outcome["races"][most], outcome["name"]
        ours, alone = our_time(race, statistic), our_time(_on_fewest(outcome), statistic)
        if ours and (resident := our_time(race, statistic, RESIDENT)):
            copies[name] = resident / ours
        if ours and alone and len(outcome["races"]) > 1:
            gains[name] = alone / ours
            long_gains |= {name: alone / ours} if alone > _VERY_LONG_SECONDS else {}
    rows = [
        [label, _ratio(geometric_mean(ratios.values())), f"{_ratio(ratios[worst])} ({worst})"]
        for label, ratios in {
            "NumPy arrays, over resident ones": copies,
            f"{threads_label(most)}, over 1": gains,
            "The same, for programs over 1 ms": long_gains,
        }.items()
        if (worst := min(ratios, key=ratios.__getitem__, default=None))
    ]
    return _table(["Our speed on", "Geometric mean", "Worst"], rows) if rows else ""


def _times(outcomes: Sequence[Outcome], threads: str, statistic: Statistic) -> str:
    def row(outcome: Outcome) -> list[str]:
        race = outcome["races"][threads]
        seconds = {who: entry[statistic] for who, entry in race["entries"].items()}
        specialist = fastest_peer(race, statistic, _SPECIALISTS)
        columns = (OURS, STOCK_DEFAULT, "iree", "xla", "pytorch", specialist)
        return [
            program_label(outcome),
            *(f"{seconds[who] * 1e3:#.3g}".rstrip(".") if who in seconds else _MISSING for who in columns),
            fastest_peer(race, statistic) or _MISSING,
            _ratio(speedup(race, statistic)),
            f"{race['limit'] / seconds[OURS]:.0%} {race['bound']}" if OURS in seconds else _MISSING,
        ]

    headers = [
        "Program",
        "Ours",
        "IREE",
        "IREE best",
        "XLA",
        "PyTorch",
        "Specialist",
        "Fastest peer",
        "Ratio",
        "Of limit",
    ]
    return _table(headers, [row(outcome) for outcome in outcomes])


def _costs(outcomes: Sequence[Outcome]) -> str:
    def row(outcome: Outcome) -> list[str]:
        costs = [outcome["costs"][who] for who in (OURS, STOCK_DEFAULT) if who in outcome["costs"]]
        return [
            program_label(outcome),
            outcome["about"],
            " / ".join(f"{cost['compile_seconds']:.1f}" for cost in costs),
            _ratio(compile_ratio(outcome)),
            " / ".join(f"{cost['compile_peak_bytes'] / 1e6:.0f}" for cost in costs),
            " / ".join(f"{cost['run_peak_bytes'] / 1e6:.1f}" for cost in costs if "run_peak_bytes" in cost),
        ]

    headers = ["Program", "What it is", "Compile s, ours / IREE", "Ratio", "Compile MB", "Run MB"]
    return _table(headers, [row(outcome) for outcome in outcomes])


def _ratio(ratio: float | None) -> str:
    return _MISSING if ratio is None else f"{ratio:.2f}x"


def _table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    table = Table(*(Column(header, no_wrap=True) for header in headers), box=box.MARKDOWN)
    for row in rows:
        table.add_row(*row)
    console = Console(width=1000, color_system=None, markup=False, emoji=False)
    with console.capture() as captured:
        console.print(table)
    return captured.get().strip()
