"""Times the tutorial's lessons, and writes their loops and times into it: `python -m benchmarks.tutorial`.

The programs and schedules are the page's own Python blocks, so that what it prints is what was timed.
"""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import tt_transforms as tt
from tt_transforms.targets.cpu.target import CpuTarget
from tt_transforms.targets.cpu.timing import race
from tt_transforms.toolchain import write_atomically

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"
UNSCHEDULED = "IREE alone"

_CODE = re.compile(r"^```python\n(.*?)^```$", re.M | re.S)
_LESSON = re.compile(r"(<!-- lesson: (\w+)\((.*?)\) with (.*?) -->\n).*?(<!-- end -->)", re.S)
_MACHINE = re.compile(r"(<!-- machine -->\n).*?(<!-- end -->)", re.S)


@dataclass(frozen=True)
class Outcome:
    loops: list[str]
    seconds: float


def update(page: Path = PAGE, rounds: int = 10) -> None:
    text = page.read_text(encoding="utf-8")
    lessons = list(_LESSON.finditer(text))
    names: dict[str, Any] = {}
    for code in _CODE.findall(text, endpos=lessons[-1].start()):
        exec(code, names)

    outcomes = {}
    for function, arguments in dict.fromkeys(each.group(2, 3) for each in lessons):
        schedules = {each[4]: names.get(each[4], each[4]) for each in lessons if each[2] == function}
        inputs = [names[name] for name in arguments.split(", ")]
        outcomes[function] = measure(names[function], inputs, schedules, rounds)

    text = _LESSON.sub(lambda each: each[1] + _figures(outcomes[each[2]], each[4]) + each[5], text)
    write_atomically(page, _MACHINE.sub(lambda each: each[1] + _method() + each[2], text))


def measure(
    function: Any, inputs: list[np.ndarray], schedules: Mapping[str, Any], rounds: int
) -> dict[str, Outcome]:
    program, expected = tt.trace(function, *inputs), function(*inputs)
    calls, loops = {}, {}
    for name, schedule in schedules.items():
        with warnings.catch_warnings(action="ignore" if name == UNSCHEDULED else "error"):
            kernel = tt.compile(program, (lambda s: None) if name == UNSCHEDULED else schedule, threads=1)
        np.testing.assert_allclose(kernel(*inputs), expected, rtol=1e-5, err_msg=name)
        calls[name] = partial(kernel, *inputs)
        groups = [] if name == UNSCHEDULED else tt.explain(program, schedule).groups
        loops[name] = [line for group in groups for line in group.loops]
    return {name: Outcome(loops[name], timing.least) for name, timing in race(calls, 1, rounds).items()}


def _figures(outcomes: Mapping[str, Outcome], name: str) -> str:
    outcome = outcomes[name]
    time = f"**{float(f'{outcome.seconds * 1e3:.3g}'):g} ms**"
    if name == UNSCHEDULED:
        return f"IREE alone takes {time}.\n"
    gain = outcomes[UNSCHEDULED].seconds / outcome.seconds
    verdict = f"{gain:.1f}x as fast as" if gain >= 1 else f"{1 / gain:.1f}x as slow as"
    return "\n".join(["```text", *outcome.loops, "```", "", f"{time}, {verdict} IREE alone.\n"])


def _method() -> str:
    bits = CpuTarget().lanes("f32") * 32
    return (
        f"Each time is the least of many calls, on one thread of a CPU with {bits}-bit vectors, from\n"
        f"`python -m benchmarks.tutorial` on {date.today()}. That command rewrites them for your machine.\n"
    )


if __name__ == "__main__":
    update()
