"""Handles, steps, knobs, composition, the escape hatch, and what keeps a script from the wrong payload."""

import inspect
import sys
from dataclasses import dataclass

import numpy as np
import pytest
from iree.compiler.dialects import transform

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import CPU, check, outline, scheduled, trace
from tt_transforms.targets.job import Job


def dense(rows=16, activation="math.absf"):
    p = Payload()
    product = p.matmul("mm", p.elementwise("scale", "arith.negf", p.argument(rows, 12)), p.argument(12, 20))
    return p.text(p.elementwise("relu", activation, product)), p.inputs()


@pytest.fixture(scope="module")
def program():
    return tt.load(dense()[0])


def ops(s):
    return [s.match(attr=tag).one() for tag in ("scale", "mm", "relu")]


def test_a_dead_handle_names_both_lines(program):
    def schedule(s):
        scale, _, _ = ops(s)
        scale.inline()
        scale.tile((4, 4))

    first = inspect.getsourcelines(schedule)[1]
    with pytest.raises(tt.ScheduleError) as caught:
        trace(program, schedule)
    assert caught.value.reason == f"this op is gone: `inline` consumed it at {__file__}:{first + 2}"
    assert caught.value.at.line == first + 3


def test_an_error_shows_the_line_the_op_the_reason_and_the_choices(program):
    with pytest.raises(tt.ScheduleError) as caught:
        trace(program, lambda s: ops(s)[1].tile({"y": 4}))
    message = str(caught.value)
    assert "the op has no axis 'y'" in message
    assert 'tile({"y": 4})' in message
    assert "op: #2 linalg.matmul -> 16x20xf32" in message
    assert "choices: m; n; k" in message


def test_a_mistake_in_python_is_a_refusal_at_its_line(program):
    with pytest.raises(tt.ScheduleError, match=r"AttributeError: .* 'tyle'") as caught:
        trace(program, lambda s: ops(s)[1].tyle(4))
    assert caught.value.at.file == __file__


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (lambda scale, mm, relu: mm.tile((0, 0)), "would do nothing"),
        (
            lambda scale, mm, relu: (mm.tile((4, 4)), mm.tile((8, 4))),
            "would do nothing: m is 4, n is 4 already",
        ),
        (lambda scale, mm, relu: mm.tile((4, 4)).peel(), "`peel` would do nothing"),
        (lambda scale, mm, relu: mm.pad((4, 4)), "`pad` would do nothing"),
        (lambda scale, mm, relu: mm.reorder("m n k"), "`reorder` would do nothing"),
        (lambda scale, mm, relu: mm.reorder("k m"), "no later step gives this op loops"),
        (lambda scale, mm, relu: relu.generalize(), "`generalize` would do nothing"),
        (lambda scale, mm, relu: relu.inline(), "`inline` would do nothing"),
        (lambda scale, mm, relu: mm.copy_to_local(0, at=mm.tile((4, 0))).hoist(), "`hoist` would do nothing"),
        (
            lambda scale, mm, relu: relu.compute_at(mm.tile((4, 4))),
            "moves a producer into its consumer",
        ),
        (lambda scale, mm, relu: relu.fuse_into(mm.tile({"k": 4})), "the result is not finished"),
        (lambda scale, mm, relu: (mm.tile((4, 4)), mm.pad((3, 3))), "`pad` must come before the op is tiled"),
        (
            lambda scale, mm, relu: (mm.tile((4, 4)), mm.compute_at(relu.tile((4, 4)))),
            "`compute_at` comes first",
        ),
        (
            lambda scale, mm, relu: (mm.tile({"k": 4}), mm.tile((4, 4), parallel=True)),
            "only a group's outermost loops",
        ),
        (lambda scale, mm, relu: mm.tile((4, 4), parallel=True).unroll(), "`unroll` needs a serial loop"),
        (lambda scale, mm, relu: mm.tile((4, 4), tail="wrap"), "there is no tail named 'wrap'"),
        (lambda scale, mm, relu: (mm.vectorize(), mm.tile((1, 1))), "the op is vectorized"),
        (lambda scale, mm, relu: mm.compute_at(relu), "this step needs a loop"),
        (lambda scale, mm, relu: mm.im2col(), "it is not a convolution"),
        (lambda scale, mm, relu: mm.inline(), "only an elementwise op"),
        (lambda scale, mm, relu: mm.annotate("x", object), "an annotation is a name with a number"),
        (
            lambda scale, mm, relu: mm.tile((4, 4), parallel=True).fuse_with(
                relu.tile((4, 4), parallel=True)
            ),
            "is needed before the later one ends",
        ),
    ],
)
def test_a_step_that_is_idle_or_out_of_place_is_refused(program, step, reason):
    with pytest.raises(tt.ScheduleError) as caught:
        trace(program, lambda s: step(*ops(s)))
    assert reason in caught.value.reason


def test_a_refused_step_leaves_nothing_behind(program):
    def retry(s):
        mm = ops(s)[1]
        with pytest.raises(tt.ScheduleError):
            mm.tile((4, 4, 4), parallel=True)
        mm.tile((4, 4), parallel=True)

    assert outline(scheduled(program, retry)) == outline(
        scheduled(program, lambda s: ops(s)[1].tile((4, 4), parallel=True))
    )


@tt.schedule
def blocks(s, size=8):
    _, mm, relu = ops(s)
    mm.compute_at(relu.tile((size, size), parallel=True))


@tt.schedule
def slabs(s, depth=4):
    s.match(tt.contraction).one().split("k", depth)


def test_schedules_compose(program):
    calling = tt.schedule(lambda s: (blocks(s, size=4), slabs(s)))
    in_sequence = blocks.then(slabs)(size=4)
    assert in_sequence.knobs == {"size": 4, "depth": 4}
    assert [str(step) for step in in_sequence.trace(program, CPU).steps] == [
        str(step) for step in calling.trace(program, CPU).steps
    ]
    text, (a, b) = dense()
    check(text, lambda s: in_sequence(s), [a, b], abs(-a @ b))


def test_an_unknown_knob_lists_the_known_ones():
    with pytest.raises(tt.UsageError, match="blocks has no knob named 'sise'") as caught:
        blocks(sise=4)
    assert caught.value.choices == ("size",)


def test_a_script_can_stop_after_any_step(program):
    steps = blocks.then(slabs).trace(program, CPU)
    loops = [
        sum("for" in line for line in outline(Job(program, steps.script(n, finish=False)).scheduled()))
        for n in (0, 1, 3)
    ]
    assert loops == [0, 1, 2]


def test_taken_follows_the_steps(program):
    def schedule(s):
        assert s.taken == set()
        blocks(s)
        assert [program.ops[n].name for n in sorted(s.taken)] == [
            "linalg.fill",
            "linalg.matmul",
            "linalg.generic",
        ]

    trace(program, schedule)


def test_a_raw_op_consumes_what_it_says(program):
    def schedule(s):
        mm = ops(s)[1]
        s.raw(lambda loop: transform.AnnotateOp(loop, "format"), mm.tile({"m": 4}))
        s.raw("transform.structured.generalize", mm, consumes=[mm], results=1)
        with pytest.raises(tt.ScheduleError, match="`raw` consumed it"):
            mm.vectorize()

    assert not trace(program, schedule).checked
    assert outline(scheduled(program, schedule))[1:4] == [
        "for 4:  # format = True",
        "    fill 4x20",
        "    generic 4x20",
    ]


def test_a_raw_op_that_does_not_exist_is_refused(program):
    with pytest.raises(tt.ScheduleError, match="the raw op cannot be built"):
        trace(program, lambda s: s.raw("transform.structured.tyle", ops(s)[1])).script()


def test_a_step_can_be_defined_elsewhere(program):
    @dataclass(frozen=True)
    class Mark:
        def emit(self, script):
            transform.AnnotateOp(script.op(program.ops[2]), "format")

    def schedule(s):
        s.record(Mark(), takes=[2])
        assert 2 in s.taken

    assert "matmul 16x20  # format = True" in outline(scheduled(program, schedule))


@pytest.mark.parametrize("other", [dense(rows=24), dense(activation="math.exp")], ids=["shape", "body"])
def test_a_script_fails_on_another_payload(program, other):
    with pytest.raises(tt.ToolError) as caught:
        Job(tt.load(other[0]), blocks.trace(program, CPU).script()).scheduled()
    assert "this script was made for another payload" in caught.value.stderr


def work_to_schedule(length, one_group):
    """How many Python calls it takes to schedule a chain, and how long the script is. Time follows both."""
    p = Payload()
    x = p.argument(16, 16)
    for _ in range(length):
        x = p.elementwise("op", "math.tanh", x)
    program, calls = tt.load(p.text(x)), []

    def schedule(s):
        for n, op in enumerate(reversed(s.match(attr="op"))):
            if n == 0 or not (one_group or n % 2):
                loop = op.tile((8, 8), parallel=True)
            else:
                op.compute_at(loop)

    sys.setprofile(lambda *_: calls.append(None))
    try:
        script = trace(program, schedule).script()
    finally:
        sys.setprofile(None)
    return len(calls), len(script)


@pytest.mark.parametrize("one_group", [False, True])
def test_work_grows_in_step_with_the_program(one_group):
    for small, large in zip(work_to_schedule(20, one_group), work_to_schedule(200, one_group)):
        assert large < 12 * small


def test_a_refusal_names_what_lies_between_two_ops():
    def chain(x):
        first = tt.tag(np.exp(x), "first")
        return tt.tag(tt.tag(first[1:] + first[:-1], "second") * 2, "third")

    def skip_one(s):
        s.match(attr="third").one().fuse_into(s.match(attr="first").one().tile({"x": 4}))

    stencil = tt.trace(chain, np.ones((9, 8), np.float32))
    with pytest.raises(tt.ScheduleError, match=r"#3 linalg\.generic .* is between this one and the loop"):
        tt.emit(skip_one, stencil)
    with pytest.raises(tt.ScheduleError, match=r"through a slice.* needs a generated CPU kernel"):
        tt.emit(lambda s: s.match(attr="first").one().inline(), stencil, target="n150")
