"""docs/steps.md is made from the steps' docstrings, and from trying each example on each lowering."""

import inspect
import re
import textwrap
from pathlib import Path

import tt_transforms as tt
from tests.scheduling.test_docstrings import (
    AVX2,
    EXAMPLE,
    KERNEL_EXAMPLE,
    PRIMITIVES,
    SOURCES,
    sample,
    schedule_of,
)
from tt_transforms.scheduling import Lowering

PAGE = Path(__file__).parents[2] / "docs" / "steps.md"
BEGIN = "<!-- Made from the docstrings by `pytest tests/scheduling --update`. -->\n"
OWNERS = {
    "OpHandle": ("op", "On an op"),
    "LoopHandle": ("loops", "On loops"),
    "Builder": ("s", "On the builder"),
}


def title(method):
    return f"{OWNERS[method.__qualname__.partition('.')[0]][0]}.{method.__name__}"


def signature(method):
    parameters = list(inspect.signature(method).parameters.values())[1:]
    return inspect.Signature([each.replace(annotation=each.empty) for each in parameters])


def is_taken(method, portable):
    example = EXAMPLE.search(SOURCES[method]) or KERNEL_EXAMPLE.search(SOURCES[method])
    lowering = Lowering(kernels=not portable, portable=portable)
    try:
        trace = tt.schedule(schedule_of(example[2])).trace(sample(example[1]), AVX2, lowering)
    except tt.ScheduleError:
        return False
    return portable or not trace.groups


def needs(method):
    as_kernel, as_stock_ops = is_taken(method, portable=False), is_taken(method, portable=True)
    assert as_kernel or as_stock_ops
    return "Both" if as_kernel and as_stock_ops else "Kernels" if as_kernel else "Stock ops"


def entry(method):
    prose, _, example = inspect.getdoc(method).partition("Example, ")
    where, code, loops = re.fullmatch(r"(.*?):\n(.*?)\n\n(.*)", example, re.S).groups()
    return (
        f"### `{title(method)}`\n\n`{title(method)}{signature(method)}`\n\n{prose}Example, {where}:\n\n"
        f"```text\n{textwrap.dedent(code)}\n\n{loops}\n```\n"
    )


def row(method):
    summary = inspect.getdoc(method).partition("\n")[0].partition(". ")[0].removesuffix(".")
    return f"| [`{title(method)}`](#{title(method).replace('.', '')}) | {summary} | {needs(method)} |"


def test_the_reference_is_current(golden):
    parts = ["\n".join(["| Step | What it does | Lowerings |", "|---|---|---|", *map(row, PRIMITIVES), ""])]
    for owner, (_, heading) in OWNERS.items():
        parts += [
            f"## {heading}\n",
            *(entry(each) for each in PRIMITIVES if each.__qualname__.startswith(owner)),
        ]
    golden(PAGE, PAGE.read_text().partition(BEGIN)[0] + BEGIN + "\n" + "\n".join(parts))
