"""What a minute of `tune` makes of schedules with poor sizes, beside `auto`, on one thread."""

import sys
import tempfile
from pathlib import Path
from typing import Any

import tt_transforms as tt
from benchmarks.hand.measurement import PROGRAMS, least_seconds
from tt_transforms.tuning.trials import Fate


@tt.schedule
def matmul(s: Any) -> None:
    mm = s.match(tt.contraction).one()
    mm.tile((16, 32), parallel=True)
    mm.split("k", 32)
    mm.vectorize((2, 16))


@tt.schedule
def harris(s: Any) -> None:
    gray, *_, response = s.match(tt.elementwise)
    gray.compute_at(response.tile((8, 32), parallel=True))


def main() -> None:
    for poor in (each for each in (matmul, harris) if each.name in (sys.argv[1:] or [each.name])):
        program = tt.load(next(path for path in PROGRAMS if path.stem == poor.name))
        with tempfile.TemporaryDirectory() as folder:
            tuned = tt.tune(program, poor, threads=1, cache=False, database=Path(folder, "trials"))
        least = least_seconds(program, {"auto": "auto", "poor": poor, "tuned": tuned.schedule})
        before, after = (least["auto"] / least[name] for name in ("poor", "tuned"))
        timed = sum(each.fate == Fate.SCORED for each in tuned.trials)
        print(f"{poor.name}: from {before:.2f}x of auto to {after:.2f}x, in {timed} timed trials")
        print(tuned.python, flush=True)


if __name__ == "__main__":
    main()
