import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms import toolchain
from tt_transforms.targets.cpu.flags import with_defaults
from tt_transforms.targets.cpu.machine import Machine
from tt_transforms.targets.cpu.runtime import Kernel
from tt_transforms.targets.signature import Signature
from tt_transforms.verification import Reference

PAIR = """
module @pair {
  func.func @twice(%x: tensor<5xf64>) -> tensor<5xf64> {
    %y = arith.addf %x, %x : tensor<5xf64>
    return %y : tensor<5xf64>
  }
  func.func @root(%x: tensor<5xf32>) -> tensor<5xf32> {
    %y = math.sqrt %x : tensor<5xf32>
    return %y : tensor<5xf32>
  }
}"""


def test_the_emitted_script_works_in_stock_iree_compile(small_blur):
    program = tt.load(small_blur)
    binary = toolchain.iree_compile(small_blur, with_defaults([]), script=tt.emit("separable_blur"))
    case = Reference(program.entry).typical()
    assert case.judge(Kernel(binary, Signature.of(program)).results(*case.inputs)).matches


@pytest.mark.parametrize("schedule", ["separable_blur", "auto"])
def test_an_attached_schedule_is_found_by_us_and_by_iree_opt(small_blur, schedule):
    both = tt.attach(small_blur, schedule)
    applied = toolchain.iree_opt(both.encode(), ["--transform-interpreter"]).decode()
    payload = applied.partition("@tt.reminder")[0]
    assert "flow.dispatch" in payload
    assert tt.compile(both).dispatches == payload.count("= flow.dispatch")


def test_a_named_schedule_replaces_the_attached_one(small_blur):
    both = tt.attach(small_blur, "separable_blur", knobs={"tile": (4, 8)})
    assert "in (4, 3)" in tt.apply(both)
    assert "in (2, 2)" in tt.apply(both, "separable_blur", knobs={"tile": (8, 16)})


def test_compiling_keeps_every_function_and_its_types():
    compiled = tt.compile(PAIR, threads=1)
    x = 1 + np.arange(5) * 1e-12
    np.testing.assert_array_equal(compiled(x), 2 * x)
    np.testing.assert_allclose(compiled.function("root")(np.float32([0, 1, 4, 9, 16])), range(5), atol=1e-6)
    with pytest.raises(tt.UsageError, match="choices: twice; root"):
        compiled.function("absent")


def test_a_module_for_another_machine_is_built_but_not_called(small_blur):
    flags = [
        "--iree-llvmcpu-target-triple=riscv64-unknown-elf",
        "--iree-llvmcpu-target-cpu-features=+m,+f,+d",
    ]
    compiled = tt.compile(small_blur, "separable_blur", flags=flags)
    assert b"riscv_64" in compiled.binary
    with pytest.raises(tt.UsageError, match="compiled for riscv64"):
        compiled(np.zeros((1, 22, 26, 1), np.float32))


def test_a_module_that_this_cpu_cannot_execute_is_not_called():
    features = Machine.from_flags().features
    if "avx2" not in features or "avx512f" in features:
        pytest.skip("needs an x86 CPU with AVX2 and without AVX-512")
    x = np.ones(5)
    np.testing.assert_array_equal(tt.compile(PAIR, flags=["--iree-llvmcpu-target-cpu=x86-64-v3"])(x), 2 * x)
    with pytest.raises(tt.UsageError, match=r"avx512f.*which this CPU lacks"):
        tt.compile(PAIR, flags=["--iree-llvmcpu-target-cpu=x86-64-v4"])(x)


def test_unsigned_integers_stay_unsigned():
    x = np.arange(200, 204, dtype=np.uint8)
    program = tt.trace(lambda a: a + np.uint8(1), x)
    for result in (tt.compile(program, verify=True)(x), *tt.evaluate(program, x)):
        np.testing.assert_array_equal(result, x + np.uint8(1), strict=True)


def test_run_leaves_a_domain_that_would_check_nothing():
    report = tt.run(PAIR, function="root", threads=1)
    assert report.inputs == "seeded all-positive inputs"
    assert np.isfinite(report.outputs[0]).all()


def test_run_survives_a_program_that_crashes_stock_iree(traps):
    report = tt.run(traps / "zero_k_matmul" / "payload.mlir", traps / "zero_k_matmul" / "schedule.mlir")
    np.testing.assert_array_equal(report.outputs, np.zeros((1, 4, 4)))
    assert report.stock is None
    assert "stock IREE fails on the unscheduled program" in str(report)


def test_stock_iree_is_the_reference_for_an_op_that_numpy_lacks():
    payload = """func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
      %y = math.ctlz %x : tensor<4xi32>
      return %y : tensor<4xi32>
    }"""
    report = tt.run(payload, inputs=[[1, 2, 255, -1]], threads=1)
    assert report.reference == "stock IREE"
    np.testing.assert_array_equal(report.outputs[0], [31, 30, 24, 0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tile": 4}, "there is no option 'tile'"),
        ({"flags": "--iree-opt-level=O3"}, "flags must be a list"),
        ({"flags": [f"{toolchain.SCRIPT_FLAG}=x.mlir"]}, "give the script as the schedule"),
        ({"threads": 0}, "threads must be"),
        ({"driver": "local-sync", "threads": 2}, "runs on one thread"),
        ({"device": 0}, "belong to a Tensix target"),
        ({"time_limit": float("nan")}, "the time limit must be"),
    ],
)
def test_senseless_options_are_refused(small_blur, options, words):
    with pytest.raises(tt.UsageError, match=words):
        tt.compile(small_blur, **options)


def test_the_pytest_assertion(small_blur, traps):
    tt.testing.assert_preserves_values(small_blur, "separable_blur")
    payload, schedule = (traps / "pad_zero_max" / name for name in ("payload.mlir", "schedule.mlir"))
    with pytest.raises(AssertionError, match="gives wrong values"):
        tt.testing.assert_preserves_values(payload, schedule)
    tt.testing.assert_preserves_values(payload, schedule, inputs=[np.ones((6, 10), np.float32)])
