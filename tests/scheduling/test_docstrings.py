"""Each primitive's docstring shows the loops that its example really makes."""

import inspect
import re
import textwrap
from functools import cache
from pathlib import Path

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, MULTIPLY_ADD, SUM, Payload
from tests.scheduling.running import outline, scheduled
from tt_transforms.scheduling import Builder, LoopHandle, Lowering, OpHandle
from tt_transforms.targets.cpu.machine import Machine
from tt_transforms.targets.cpu.target import CpuTarget

EXAMPLE = re.compile(r"Example, on `(\w+)`:\n((?: {12}.*\n)+)(?:(?!\"\"\").*\n)*?(?= {8}\"\"\")")
KERNEL_EXAMPLE = re.compile(EXAMPLE.pattern.replace("Example, on", "Example, as a kernel on"))
NOT_PRIMITIVES = {
    *("axes", "consumer", "producer", "neighbour", "is_read_outside", "match", "op", "record", "run"),
    *("skip", "substitute", "trace", "use_kernels"),
}
AVX2 = CpuTarget()
AVX2.machine = Machine(32, 16, cores=1)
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


def weighted(p):
    weights = p.argument(64, 64)
    body, total = "%r = arith.divf %a, %b : f32", p.reduce("total", weights, SUM)
    shares = p.generic("shares", "i, j; i -> i, j", [weights, total], p.empty((64, 64)), body)
    return [p.matmul("mm", shares, p.argument(64, 16))]


def attention(p):
    scores = p.matmul("scores", p.argument(64, 16), p.argument(16, 128))

    def by_row(tag, values, row, body):
        return p.generic(tag, "i, j; i -> i, j", [values, row], p.empty((64, 128)), body)

    body = "%d = arith.subf %a, %b : f32\n%r = math.exp %d : f32"
    powers = by_row("powers", scores, p.reduce("peak", scores, MAX), body)
    shares = by_row("shares", powers, p.reduce("total", powers, SUM), "%r = arith.divf %a, %b : f32")
    return [p.matmul("mm", shares, p.argument(128, 16))]


SAMPLES = {
    "attention": attention,
    "weighted": weighted,
    "pixels": lambda p: [p.elementwise("scale", "math.absf", p.argument(64, 64, 3))],
    "long_window": lambda p: [p.stencil("smooth", p.argument(4, 256), 129, axis=1)],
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


def schedule_of(code):
    def run_example(s):
        handles = {tag: s.op(op) for op in s.program.ops for tag in op.tags}
        exec(textwrap.dedent(code), {"s": s, **handles})

    return run_example


def rewrite(golden, method, example, text):
    head, source = example[0].partition("\n")[0], SOURCES[method]
    path = Path(inspect.getsourcefile(inspect.unwrap(method)))
    current = source.replace(example[0], f"{head}\n{example[2]}\n{textwrap.indent(text, ' ' * 8)}\n")
    golden(path, path.read_text().replace(source, current))


def having(pattern):
    methods = [method for method in PRIMITIVES if pattern.search(SOURCES[method])]
    return pytest.mark.parametrize("method", methods, ids=lambda method: method.__qualname__)


def test_every_step_has_an_example():
    assert [method for method in PRIMITIVES if "Example, " not in SOURCES[method]] == []


@having(KERNEL_EXAMPLE)
def test_the_docstring_shows_the_kernel(method, golden):
    example = KERNEL_EXAMPLE.search(SOURCES[method])
    trace = tt.schedule(schedule_of(example[2])).trace(sample(example[1]), AVX2, Lowering(kernels=True))
    assert method.__name__ in [step.name for step in trace.steps] and not trace.groups
    loops = [f"    {line}" for kernels in trace.generated for line in kernels.outline]
    rewrite(golden, method, example, "\n".join(["Loops:", *loops]))


@having(EXAMPLE)
def test_the_docstring_shows_the_loops_before_and_after(method, golden):
    example = EXAMPLE.search(SOURCES[method])
    program = sample(example[1])
    before, after = outline(program), outline(scheduled(program, schedule_of(example[2])))
    assert before != after
    rewrite(golden, method, example, "\n".join(side_by_side(before, after)))
