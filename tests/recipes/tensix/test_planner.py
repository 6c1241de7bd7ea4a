from pathlib import Path

import numpy as np
import pytest

import tt_transforms as tt
from tests.targets.tensix.support import dense, first, normal, run_in_kernels, softmax
from tt_transforms import targets
from tt_transforms.driver.kernels import kernels
from tt_transforms.recipes.tensix import fused_kernel, plan, tensix
from workloads.programs import attention, layernorm

STATIC = [path for path in sorted(Path("workloads").glob("*.mlir")) if not path.stem.startswith("dyn")]
MOST_TRAFFIC = {
    **dict.fromkeys(["matmul", "dense_gelu", "bf16_dense", "softmax", "layernorm"], 1.25),
    **{"blur": 1.5, "attention": 2, "torch_attention": 2, "resnet_block": 2.25, "onnx_resnet_block": 2.25},
}


@pytest.mark.parametrize("payload", STATIC, ids=lambda path: path.stem)
def test_workloads_match_with_their_arithmetic_in_kernels(payload):
    fields = tt.run(payload, target="n150").fields()
    assert fields["matches"]
    assert (fields["host_ops"], fields["host_rearranged_bytes"], fields["redone_on_cpu"]) == ([], 0, False)
    assert 1 <= fields["host_device_bytes"] / fields["compulsory_dram_bytes"] <= 1.5
    for name, most in MOST_TRAFFIC.items():
        if payload.stem.startswith(name):
            assert 1 <= fields["dram_bytes"] / fields["compulsory_dram_bytes"] <= most


@pytest.mark.parametrize("target", ["n300", "p150"])
def test_other_grids(target):
    run_in_kernels(dense, normal((500, 70), (70, 700), (700,)), target=target)


def test_op_by_op_takes_longer():
    inputs = normal((64, 96))
    fused, apart = (
        run_in_kernels(softmax, inputs, lambda s, on=on: tensix(s, fuse=on)) for on in (True, False)
    )
    assert (len(fused["kernels"]), len(apart["kernels"])) == (1, 4)
    assert apart["estimated_us"] > fused["estimated_us"]


@pytest.mark.parametrize(
    ("function", "shapes"),
    [(layernorm, [(32, 8192), (8192,), (8192,)]), (attention, [(1, 32, 64), (1, 4096, 64), (1, 4096, 64)])],
)
def test_rows_too_long_for_l1_are_taken_in_steps(function, shapes):
    run_in_kernels(function, normal(*shapes))


def test_inputs_take_turns_in_a_buffer_when_l1_is_tight():
    def whole_rows(s):
        fused_kernel(s, s.program.ops, (32, 2048), dst=2)

    fields = run_in_kernels(lambda a, b, c, d, e: (a * b + c * d) * e, normal(*[(32, 2048)] * 5), whole_rows)
    (kernel,) = fields["kernels"]
    assert sum(name.startswith("in") for name in kernel["buffers"]) < len(kernel["inputs"])
    assert fields["dram_bytes"] == fields["compulsory_dram_bytes"]


def test_it_finishes_what_a_schedule_leaves():
    def mine(s):
        first(s).tile({"m": 20}, parallel=True)
        tensix(s)

    fields = run_in_kernels(dense, normal((40, 50), (50, 60), (60,)), mine)
    assert [kernel["ops"] for kernel in fields["kernels"]] == [["linalg.matmul"], ["linalg.generic"]]
    assert fields["kernels"][0]["block"] == [20, 60]


def test_it_says_why_an_op_is_left():
    program = tt.load(lambda x: x * x, np.ones((4, 4), np.int32))
    assert plan(program, targets.resolve("n150")).left == {0: "Tensix kernels do not compute in i32"}


def test_a_plan_printed_as_python_makes_the_same_kernels(tmp_path):
    payload, file = "workloads/dense_gelu.mlir", tmp_path / "chosen.py"
    file.write_text(
        plan(*(given := (tt.load(payload), targets.resolve("n150"))), data_format="bf16").python(*given)
    )
    printed, direct = (
        kernels(payload, each).kernels[0].source for each in (file, tensix(data_format="bf16"))
    )
    assert printed == direct


def test_it_needs_a_tensix_target_and_a_payload():
    with pytest.raises(tt.ScheduleError, match="for a Tensix target"):
        tt.emit(tensix, "workloads/softmax.mlir")
    with pytest.raises(tt.ScheduleError, match="needs the payload"):
        tt.emit(tensix, target="n150")
