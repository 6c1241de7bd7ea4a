"""Schedules that are emitted with no payload: the script does the matching and the checking."""

import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import assert_close
from tt_transforms.targets.job import Job


def dense(second_user=False):
    p = Payload()
    product = p.matmul("mm", p.argument(21, 9), p.argument(9, 33))
    return p.text(p.elementwise("last", "math.absf", product), *[product][:second_user]), p.inputs()


@tt.schedule
def from_the_matmul(s):
    for mm, epilogue in s.match(tt.contraction).with_consumer():
        epilogue.fuse_into(mm.tile((8, 16), parallel=True))


@tt.schedule
def from_the_epilogue(s):
    for epilogue in s.match(attr="last", axes="y x"):
        epilogue.producer(axes="m n k").compute_at(epilogue.tile((8, 16)))


@pytest.mark.parametrize("schedule", [from_the_matmul, from_the_epilogue])
def test_a_matmul_and_its_epilogue(schedule):
    text, (a, b) = dense()
    kernel = tt.compile(text, str(schedule), verify=False)
    assert kernel.dispatches == 1
    assert_close(kernel(a, b), abs(a @ b))


def test_the_script_refuses_to_fuse_an_op_with_another_user():
    with pytest.raises(tt.ToolError) as caught:
        Job(tt.load(dense(second_user=True)[0]), str(from_the_matmul)).scheduled()
    assert "has several users" in caught.value.stderr


@pytest.mark.parametrize(
    "function",
    [
        lambda s: s.match(tt.reduction),
        lambda s: s.match(attr="a", shape=(4, 4)),
        lambda s: s.match(attr="a", nth=0),
        lambda s: len(s.match(attr="a")),
        lambda s: s.op(0),
        lambda s: [mm.pad((8, 8)) for mm in s.match(tt.contraction)],
        lambda s: [conv.split_reduction("kx", 2) for conv in s.match(attr="a", axes="y x ky kx")],
    ],
)
def test_what_depends_on_the_payload_says_so(function):
    with pytest.raises(tt.ScheduleError, match="needs the payload") as caught:
        tt.emit(tt.schedule(function))
    assert caught.value.at.file == __file__


def test_an_operand_is_copied():
    @tt.schedule
    def panels(s):
        for mm in s.match(tt.contraction):
            mm.copy_to_local(0, at=mm.tile((8, 16), parallel=True))
            mm.copy_to_local(1, at=mm.split("k", 4))

    text, (a, b) = dense()
    assert tt.apply(text, str(panels)).count("workgroup_local") >= 2
    assert_close(tt.compile(text, str(panels), verify=False)(a, b), abs(a @ b))


@pytest.mark.parametrize("interleaved", [False, True])
def test_a_reduction_is_split(interleaved):
    @tt.schedule
    def split(s, parts=3):
        for mm in s.match(tt.contraction, axes="m n k"):
            mm.split_reduction("k", parts, interleaved=interleaved).tile({"m": 8, "part": 1}, parallel=True)

    text, (a, b) = dense()
    assert "tensor<21x33x3xf32>" in tt.apply(text, str(split))
    assert_close(tt.compile(text, str(split), verify=False)(a, b), abs(a @ b))
    with pytest.raises(tt.ScheduleError, match="whose static size 2 divides"):
        tt.apply(text, str(split(parts=2)))


@tt.schedule
def inlined(s):
    for first in s.match(attr="first", axes="y x"):
        mm = first.consumer(axes="y x k")
        first.inline()
        mm.tile({"y": 8}, parallel=True)


def test_an_op_is_inlined():
    p = Payload()
    chains = [
        p.matmul("mm", p.elementwise("first", "math.absf", p.argument(n, 9)), p.argument(9, 33))
        for n in (21, 16)
    ]
    text, (a, b, c, d) = p.text(*chains), p.inputs()
    kernel = tt.compile(text, str(inlined), verify=False)
    assert kernel.dispatches == 2
    assert_close(kernel(a, b, c, d), [abs(a) @ b, abs(c) @ d])


def test_an_op_of_several_inputs_is_not_inlined():
    p = Payload()
    first = p.elementwise("first", "arith.addf", p.argument(21, 9), p.argument(21, 9))
    with pytest.raises(tt.ScheduleError, match="has several inputs"):
        tt.apply(p.text(p.matmul("mm", first, p.argument(9, 33))), str(inlined))
