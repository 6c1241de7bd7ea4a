"""Fit the Tensix cost model to Tenstorrent's published matmul times, and cross-validate it.

    python -m benchmarks.tensix_cost.fit

gemm_published.csv holds times that Tenstorrent measured and published in tt-metal (Apache-2.0), under
tech_reports/GEMM_FLOPS, at the commits in its last column.
"""

import csv
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import least_squares

from tt_transforms.targets.tensix.cost import Calibration, estimate_matmul
from tt_transforms.targets.tensix.devices import DEVICES

Run = dict[str, str]

HOLD_OUT: dict[str, Callable[[Run], object]] = {
    "one shape": lambda run: (run["m"], run["k"], run["n"]),
    "one series": lambda run: (run["config"], run["fidelity"]),
}


def published() -> dict[str, list[Run]]:
    """The published runs, by architecture."""
    runs: dict[str, list[Run]] = {}
    for run in csv.DictReader(Path(__file__).with_name("gemm_published.csv").read_text().splitlines()):
        runs.setdefault(DEVICES[run["card"]].architecture.name, []).append(run)
    return runs


def ratio(run: Run, calibration: Calibration | None = None) -> float:
    """The estimated time over the published one."""
    estimate = estimate_matmul(
        run["card"],
        *(int(run[size]) for size in "mkn"),
        data_format=run["dtype"],
        fidelity=run["fidelity"],
        grid=(int(run["grid_x"]), int(run["grid_y"])),
        memory=(run["in0"], run["in1"], run["out"]),
        calibration=calibration,
    )
    return estimate.us * 1e3 / float(run["time_ns"])


def fit(runs: Sequence[Run]) -> Calibration:
    """The constants with the least log error. The loss is robust, so one odd run cannot steer them."""
    solution = least_squares(
        lambda constants: np.log([ratio(run, Calibration(*constants)) for run in runs]),
        x0=[5, 0.8, 0.7, 0.5],
        bounds=([0, 0.05, 0.05, 0.05], [50, 1, 1, 1]),
        loss="soft_l1",
        f_scale=0.05,
    )
    return Calibration(*(round(float(constant), 2) for constant in solution.x))


def held_out_errors(runs: Sequence[Run], group: Callable[[Run], object]) -> list[float]:
    """Each run's relative error under constants fitted without its group; none if there is one group."""
    errors = []
    for key in dict.fromkeys(map(group, runs)):
        if others := [run for run in runs if group(run) != key]:
            calibration = fit(others)
            errors += [abs(ratio(run, calibration) - 1) for run in runs if group(run) == key]
    return errors


def main() -> None:
    for architecture, runs in published().items():
        calibration = fit(runs)
        print(f"{architecture}, {len(runs)} runs: {calibration}")
        errors = {"nothing": [abs(ratio(run, calibration) - 1) for run in runs]}
        errors |= {name: held_out_errors(runs, group) for name, group in HOLD_OUT.items()}
        for name, values in errors.items():
            if values:
                print(f"  {name} held out: median error {np.median(values):.1%}, worst {max(values):.1%}")


if __name__ == "__main__":
    main()
