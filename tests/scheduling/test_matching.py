import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import MAX, MULTIPLY_ADD, Payload
from tests.scheduling.running import check, trace
from tt_transforms.scheduling import where


@pytest.fixture(scope="module")
def program():
    """One op of each kind. Each has its name as the tag `is`."""
    p = Payload()
    x = p.stencil(
        'is = "stencil", info = {stage = 1, owner = "a b"}',
        p.pad(p.argument(8, 8), [1, 0], [1, 0]),
        3,
        axis=0,
    )
    x = p.matmul('is = "named", off = false', x, p.argument(8, 6))
    x = p.generic(
        'is = "transposed"', "k, j; i, k -> j, i", [x, p.argument(5, 8)], p.fill((6, 5)), MULTIPLY_ADD
    )
    x = p.generic(
        'is = "pool"',
        "i + k, j; k -> i, j",
        [x, p.empty([2])],
        p.fill((5, 5), MAX[0]),
        "%r = arith.maximumf %out, %a : f32",
    )
    x = p.elementwise('is = "abs", "caf\\C3\\A9 \\22x\\22"', "math.absf", x)
    return tt.load(p.text(p.reduce('is = "sum"', x)))


def found(program, find):
    names = []
    trace(program, lambda s: names.extend(each.fact.tags["is"] for each in find(s)))
    return names


@pytest.mark.parametrize(
    ("matchers", "tests", "expected"),
    [
        ([tt.contraction], {}, ["named", "transposed"]),
        ([tt.convolution], {}, ["stencil"]),
        ([tt.pooling], {}, ["pool"]),
        ([tt.reduction], {}, ["sum"]),
        ([tt.elementwise], {}, ["abs"]),
        (["linalg.matmul"], {}, ["named"]),
        ([], {"attr": {"is": "pool"}}, ["pool"]),
        ([], {"attr": "info"}, ["stencil"]),
        ([], {"attr": "stage"}, ["stencil"]),
        ([], {"attr": {"info": {"owner": "a b"}}}, ["stencil"]),
        ([], {"attr": 'café "x"'}, ["abs"]),
        ([], {"attr": "off", "optional": True}, []),
        ([], {"shape": (5, None), "element": "f32"}, ["pool", "abs"]),
        ([], {"element": "f16", "optional": True}, []),
        ([tt.reduction], {"function": "main"}, ["sum"]),
        ([tt.contraction], {"nth": -1}, ["transposed"]),
        ([tt.contraction], {"nth": 2, "optional": True}, []),
        ([tt.pooling | tt.convolution], {}, ["stencil", "pool"]),
        ([tt.contraction & ~where(name="linalg.matmul")], {}, ["transposed"]),
        ([tt.contraction.fed_by(tt.convolution)], {}, ["named"]),
        ([tt.contraction.feeding(tt.pooling.feeding(tt.elementwise))], {}, ["transposed"]),
    ],
)
def test_matchers(program, matchers, tests, expected):
    assert found(program, lambda s: s.match(*matchers, **tests)) == expected


def test_chains(program):
    assert found(program, lambda s: s.match(tt.pooling).with_consumer(tt.elementwise, tt.reduction)[0]) == [
        "pool",
        "abs",
        "sum",
    ]
    assert found(program, lambda s: s.match(tt.pooling).with_producer()[0]) == ["transposed", "pool"]
    assert found(
        program,
        lambda s: [
            op for pair in s.match(tt.contraction).with_consumer(tt.pooling, optional=True) for op in pair
        ],
    ) == ["transposed", "pool"]


def test_where_every_stage_is_tagged_no_op_is_in_two_pairs(program):
    pairs = found(program, lambda s: [first for first, _ in s.match(attr="is").with_consumer()])
    assert pairs == ["stencil", "transposed", "abs"]


def test_an_empty_match_lists_the_tags_that_are_there(program):
    with pytest.raises(tt.ScheduleError, match="no op is tagged blurr") as caught:
        trace(program, lambda s: s.match(attr="blurr"))
    assert {"attr='info'", "tt.pooling", "name='linalg.matmul'"} <= set(caught.value.choices)
    assert caught.value.at.file == __file__


def test_an_op_with_no_consumer_is_named(program):
    with pytest.raises(tt.ScheduleError, match="the op has no consumer") as caught:
        trace(program, lambda s: s.match(tt.reduction).with_consumer())
    assert "linalg.generic -> 5xf32" in caught.value.op


def test_axes_are_named_whatever_the_loop_order():
    p = Payload()
    text = p.text(
        p.generic(
            "mm", "j, k; k, i -> i, j", [p.argument(6, 8), p.argument(8, 12)], p.fill((12, 6)), MULTIPLY_ADD
        )
    )
    a, b = p.inputs()

    def schedule(s):
        mm = s.match(attr="mm").one()
        assert mm.extents == {"n": 12, "m": 6, "k": 8}
        mm.tile(dict(zip(mm.axes("m n"), (2, 4))), parallel=True)

    check(text, schedule, [a, b], np.transpose(a @ b))
