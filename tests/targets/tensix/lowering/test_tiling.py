"""Schedules that users write, read back from their loops."""

import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import dense, first, matmul, normal, only_kernel, run, run_in_kernels

MATRICES = normal((100, 200), (200, 150))
LAYER = [*MATRICES, *normal((150,))]


def blocked(s):
    first(s).tile({"m": 64, "n": 50}, parallel=True)
    first(s).tile({"k": 48})


def two_levels(s):
    first(s).tile({"m": 64, "n": 128}, parallel=True)
    first(s).tile({"m": 32, "n": 32, "k": 64})


def peeled(s):
    first(s).tile({"m": 32}, parallel=True)
    first(s).tile({"k": 64}).peel()


def packed(s):
    product = first(s)
    product.pack({"m": 32, "n": 32, "k": 32})
    product.tile({"m": 2, "n": 3}, parallel=True)
    product.tile({"k": 4})


@pytest.mark.parametrize(
    ("schedule", "block"),
    [
        (blocked, [64, 50]),
        (two_levels, [32, 32]),
        (peeled, [32, 150]),
        (packed, [2, 3, 32, 32]),
        (lambda s: first(s).tile({"m": 32, "n": 64, "k": 64}), [32, 64]),
        (lambda s: first(s).tile({"m": 64, "n": 96}).coalesce(), [64, 96]),
        (lambda s: first(s).tile({"k": 50}).unroll(2), [100, 150]),
    ],
)
def test_the_loops_decide_the_blocks(schedule, block):
    (kernel,) = run_in_kernels(matmul, MATRICES, schedule)["kernels"]
    assert kernel["block"] == block


def test_fusing_keeps_the_product_in_a_buffer():
    def apart(s):
        first(s).tile({"m": 32, "n": 32}, parallel=True)
        first(s).consumer().tile({"y": 32, "x": 32}, parallel=True)

    def together(s):
        first(s).compute_at(first(s).consumer().tile({"y": 32, "x": 32}, parallel=True))

    slow, fast = (run_in_kernels(dense, LAYER, schedule) for schedule in (apart, together))
    assert slow["l1_tensor_bytes"] - fast["l1_tensor_bytes"] == 128 * 160 * 4


def test_a_kernel_with_two_results():
    def both(s):
        first(s).compute_at(first(s).consumer().tile({"y": 64, "x": 64}, parallel=True), result=True)

    def function(a, b):
        product = a @ b
        return product, np.tanh(product / 9)

    (kernel,) = run_in_kernels(function, MATRICES, both)["kernels"]
    assert len(kernel["outputs"]) == 2


def test_unscheduled_ops_run_on_the_host():
    fields = run(dense, LAYER, blocked)
    assert [op.split()[0] for op in fields["host_ops"]] == ["linalg.generic"]
    assert fields["host_flop_share"] == pytest.approx(2 / 402)


def inner_blocks(s):
    product = first(s)
    product.compute_at(product.consumer().tile({"y": 50}, parallel=True))
    product.tile({"m": 25})


@pytest.mark.parametrize(
    ("schedule", "words"),
    [
        (lambda s: first(s).tile({"m": 32, "k": 32}).reorder("k m"), "inside the loops over its result"),
        (lambda s: first(s).tile({"m": 32}).peel(), "one loop nest"),
        (inner_blocks, "computes a block whole"),
    ],
)
def test_loops_that_no_kernel_can_follow_are_refused(schedule, words):
    with pytest.raises(tt.ScheduleError, match=words) as refusal:
        only_kernel(dense, LAYER, schedule)
    assert refusal.value.at.file == __file__


def test_integers_are_refused():
    with pytest.raises(tt.ScheduleError, match="do not compute in i32"):
        only_kernel(matmul, [each.astype(np.int32) for each in MATRICES], blocked)
