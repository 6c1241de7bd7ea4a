"""Race each program's first try and its example in schedules/ against `auto`, on one thread.

Words choose programs by name, and `--cpu znver3` builds for that CPU and not for this one. A first try at a
convolution is direct, so it is compared with `auto`'s direct convolution.
"""

import argparse
import statistics
from pathlib import Path
from typing import Any

import tt_transforms as tt
from benchmarks.hand import first_tries
from benchmarks.hand.measurement import PROGRAMS, least_seconds
from tt_transforms.program import Kind
from tt_transforms.recipes.cpu.recipe import generate

_SCHEDULES = Path(__file__).parents[2] / "schedules"


@tt.schedule
def _direct(s: Any) -> None:
    generate(s, range(len(s.program.ops)), winograd=0)


def measure(path: Path, cpu: str) -> tuple[float, float, float]:
    """The least seconds of a call under `auto`, and the speed of the first try and the example beside it."""
    program = tt.load(path)
    schedules = {
        "auto": "auto",
        "first": getattr(first_tries, path.stem),
        "example": str(_SCHEDULES / f"{path.stem}.py"),
    }
    if any(op.kind is Kind.CONVOLUTION for op in program.ops):
        schedules["direct"] = _direct
    least = least_seconds(program, schedules, [f"--iree-llvmcpu-target-cpu={cpu}"])
    auto = least["auto"]
    return auto, least.get("direct", auto) / least["first"], auto / least["example"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--cpu", default="host")
    arguments = parser.parse_args()
    print(f"{'':16} {'auto ms':>9} {'first try':>10} {'example':>8}")
    rows = []
    for path in PROGRAMS:
        if not arguments.words or any(word in path.stem for word in arguments.words):
            seconds, first, example = measure(path, arguments.cpu)
            rows.append((first, example))
            print(f"{path.stem:16} {1000 * seconds:9.3f} {first:9.2f}x {example:7.2f}x", flush=True)
    if rows:
        first, example = map(statistics.geometric_mean, zip(*rows))
        print(f"{'geometric mean':26} {first:9.2f}x {example:7.2f}x")


if __name__ == "__main__":
    main()
