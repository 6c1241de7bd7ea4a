"""A bar for each program and number of threads: our speed over the fastest peer's."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from benchmarks.ratios import Statistic, speedup
from benchmarks.results import Results
from benchmarks.tables import program_label, threads_label


def draw(results: Results, statistic: Statistic, path: Path) -> None:
    outcomes, thread_counts = results["outcomes"], list(results["baselines"])
    figure = Figure(figsize=(8, 1.4 + 0.24 * len(outcomes)), layout="constrained")
    axes = figure.subplots()
    height = 0.8 / len(thread_counts)
    for number, threads in enumerate(thread_counts):
        ratios = np.array([speedup(outcome["races"][threads], statistic) for outcome in outcomes], float)
        places = np.arange(len(outcomes)) - 0.4 + number * height
        axes.barh(places, ratios - 1, height, left=1, align="edge", label=threads_label(threads))
    families = [outcome["family"] for outcome in outcomes]
    for family in dict.fromkeys(families):
        top = families.index(family) - 0.5
        axes.axhline(top, color="0.7", linewidth=0.8)
        axes.text(0.99, top + 0.2, family, transform=axes.get_yaxis_transform(), ha="right", va="top")
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(axes.get_xlim()[0], 0.5), 1.2 * max(axes.get_xlim()[1], 2))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Speed of tt_transforms over the fastest peer (right of the line is faster)")
    axes.set_yticks(range(len(outcomes)), [program_label(outcome) for outcome in outcomes])
    axes.set_ylim(len(outcomes) - 0.5, -0.5)
    axes.grid(axis="x", color="0.9")
    axes.set_axisbelow(True)
    figure.legend(loc="outside upper right", ncols=len(thread_counts), frameon=False)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "benchmarks"}):
        figure.savefig(path)
