"""Each primitive's docstring shows the loops that its example really makes."""

import inspect
import re
import textwrap
from functools import cache
from pathlib import Path

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, MULTIPLY_ADD, Payload
from tests.scheduling.running import outline, scheduled
from tt_transforms.scheduling import Builder, LoopHandle, OpHandle

EXAMPLE = re.compile(r"Example, on `(\w+)`:\n((?: {12}.*\n)+)(?:(?!\"\"\").*\n)*?(?= {8}\"\"\")")
NOT_PRIMITIVES = {"axes", "consumer", "producer", "neighbour", "match", "op", "record", "run", "substitute"}
PRIMITIVES = [
    method
    for owner in (OpHandle, LoopHandle, Builder)
    for name, method in vars(owner).items()
    if inspect.isfunction(method) and not name.startswith("_") and name not in NOT_PRIMITIVES
]


SOURCES = {method: inspect.getsource(method) for method in PRIMITIVES}  # read before --update moves any line


def matmul(p, m=64, k=64, n=64):
    return [p.matmul("mm", p.argument(m, k), p.argument(k, n))]


def dense(p):
    product = p.matmul("mm", p.elementwise("scale", "math.absf", p.argument(64, 64)), p.argument(64, 64))
    return [p.elementwise("relu", "math.absf", product)]


def convolution(p):
    operands = [p.argument(10, 10, 4), p.argument(3, 3, 4, 16)]
    return [
        p.generic(
            "conv", "i + k, j + l, m; k, l, m, f -> i, j, f", operands, p.fill((8, 8, 16)), MULTIPLY_ADD
        )
    ]


SAMPLES = {
    "matmul": matmul,
    "odd_matmul": lambda p: matmul(p, 50, 70, 64),
    "dense": dense,
    "convolution": convolution,
    "blur": lambda p: [p.stencil("down", p.stencil("across", p.argument(66, 66), 3, axis=1), 3, axis=0)],
    "siblings": lambda p: [
        p.elementwise("top", "math.absf", p.argument(64, 8)),
        p.reduce("total", p.argument(64, 8), MAX),
    ],
}


@cache
def sample(name):
    p = Payload()
    return tt.load(p.text(*SAMPLES[name](p)))


def side_by_side(before, after):
    width = max(map(len, ["Before:", *before])) + 8
    rows = zip([*before, *[""] * len(after)], [*after, *[""] * (len(before) - len(after))])
    return [f"{'Before:':<{width}}After:", *(f"    {left:<{width}}{right}".rstrip() for left, right in rows)]


@pytest.mark.parametrize("method", PRIMITIVES, ids=lambda method: method.__qualname__)
def test_the_docstring_shows_the_loops_before_and_after(method, golden):
    source = SOURCES[method]
    example = EXAMPLE.search(source)
    name, code = example.groups()
    program = sample(name)

    def run_example(s):
        handles = {tag: s.op(op) for op in program.ops for tag in op.tags}
        exec(textwrap.dedent(code), {"s": s, **handles})

    before, after = outline(program), outline(scheduled(program, run_example))
    assert before != after
    table = textwrap.indent("\n".join(side_by_side(before, after)), " " * 8)
    current = source.replace(example[0], f"Example, on `{name}`:\n{code}\n{table}\n")
    path = Path(inspect.getsourcefile(method))
    golden(path, path.read_text().replace(source, current))
