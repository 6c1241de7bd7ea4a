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
        lambda s: [mm.split_reduction("k", 2) for mm in s.match(tt.contraction)],
    ],
)
def test_what_depends_on_the_payload_says_so(function):
    with pytest.raises(tt.ScheduleError, match="needs the payload") as caught:
        tt.emit(tt.schedule(function))
    assert caught.value.at.file == __file__
