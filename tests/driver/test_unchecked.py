"""Raw scripts: the sound ones compile, and a failure leaves all that is needed to see it again."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import tt_transforms as tt
from tt_transforms.driver import WrongValuesError
from tt_transforms.toolchain import tool_path

MATMUL = """
func.func @{name}(%a: tensor<{m}x10xf32>, %b: tensor<10x200xf32>, %c: tensor<{m}x200xf32>)
    -> tensor<{m}x200xf32> {{
  %r = linalg.matmul {{root}} ins(%a, %b : tensor<{m}x10xf32>, tensor<10x200xf32>)
      outs(%c : tensor<{m}x200xf32>) -> tensor<{m}x200xf32>
  return %r : tensor<{m}x200xf32>
}}"""
ONE, TWO, THREE = (f"(!transform.any_op) -> ({', '.join(['!transform.any_op'] * n)})" for n in (1, 2, 3))
FORALL = f"%t, %l = transform.structured.tile_using_forall %op tile_sizes [4, 8] : {TWO}\n"
FOR = f"%t, %l:2 = transform.structured.tile_using_for %op tile_sizes [4, 8] : {THREE}\n"
MASKED = "transform.structured.vectorize %t vector_sizes [4, 8, 10] : !transform.any_op"


def script(steps):
    return f"""module attributes {{transform.with_named_sequence}} {{
      transform.named_sequence @__transform_main(%root: !transform.any_op {{transform.readonly}}) {{
        %op = transform.structured.match attributes {{root}} in %root : {ONE}
        {steps}
        transform.yield
      }}
    }}"""


def folder_of(error):
    return Path(str(error).rpartition("reproducer: ")[2])


@pytest.mark.parametrize(("steps", "rows"), [(FOR, 70), (FORALL, "?"), (FORALL + MASKED, 70)])
def test_a_tiled_op_becomes_one_dispatch(steps, rows):
    compiled = tt.compile(MATMUL.format(name="main", m=rows), script(steps))
    random = np.random.default_rng(0)
    a, b, c = (random.random(shape, np.float32) for shape in [(70, 10), (10, 200), (70, 200)])
    before = c.copy()
    assert compiled.dispatches == 1
    np.testing.assert_allclose(compiled(a, b, c), a @ b + before, rtol=1e-5)


def test_a_fault_that_needs_a_long_dimension_is_found(traps):
    trap = traps / "vectorize_dynamic_1d_too_small"
    wide = (trap / "schedule.mlir").read_text().replace("[4]", "[128]")
    with pytest.raises(tt.MismatchError, match=r"shapes \(1031,\)"):
        tt.compile(trap / "payload.mlir", wide)


def test_every_public_function_is_verified(traps):
    trap = traps / "pack_max"
    sound = MATMUL.format(name="main", m=4).replace("{root}", "")
    payload = sound + (trap / "payload.mlir").read_text().replace("@main", "@second")
    with pytest.raises(tt.MismatchError, match="@second"):
        tt.compile(payload, trap / "schedule.mlir")


def test_a_build_for_another_machine_is_verified_on_this_one(traps):
    trap = traps / "pack_max"
    with pytest.raises(tt.MismatchError, match="all-negative"):
        flags = [
            "--iree-llvmcpu-target-triple",
            "riscv64-unknown-elf",
            "--iree-llvmcpu-target-cpu-features=+m,+f,+d",
        ]
        tt.compile(trap / "payload.mlir", trap / "schedule.mlir", flags=flags)


def test_an_attached_script_is_verified_unless_the_user_declines(traps):
    both = tt.attach(traps / "pack_max" / "payload.mlir", traps / "pack_max" / "schedule.mlir")
    with pytest.raises(tt.MismatchError, match="the schedule attached to"):
        tt.compile(both)
    assert tt.compile(both, verify=False).binary


def test_run_verifies_beyond_the_inputs_given(traps):
    trap = traps / "pack_max"
    with pytest.raises(tt.MismatchError, match="all-negative"):
        tt.run(trap / "payload.mlir", trap / "schedule.mlir", inputs=[np.ones((6, 10), np.float32)])


def test_an_emitted_script_says_why_it_does_not_fit():
    with pytest.raises(tt.ScheduleError, match="does not fit: the payload has no op tagged separable_blur"):
        tt.compile(MATMUL.format(name="main", m=4), tt.emit("separable_blur"))


def test_a_script_that_changes_nothing_says_so():
    with pytest.warns(UserWarning, match="changes nothing"):
        tt.compile(MATMUL.format(name="main", m=4), script(""), verify=False)


def test_copies_of_producers_are_counted_before_compiling(traps):
    trap = traps / "forall_parallel"
    unrolled = script(
        f"%t, %l = transform.structured.tile_using_for %op tile_sizes [1] : {TWO}\n"
        "transform.loop.unroll_full %l : !transform.any_op"
    )
    with pytest.raises(tt.ScheduleError, match="turns 2 linalg ops into 4201"):
        tt.compile((trap / "payload.mlir").read_text().replace("12x", "4200x"), unrolled)


def test_the_reproducer_of_a_mismatch_repeats_it(traps):
    with pytest.raises(WrongValuesError) as caught:
        tt.compile(traps / "pack_max" / "payload.mlir", traps / "pack_max" / "schedule.mlir")
    folder = folder_of(caught.value)
    given, expected, observed = (
        np.load(folder / f"{kind}_0.npy") for kind in ("input", "expected", "observed")
    )
    np.testing.assert_array_equal(expected, given.max(axis=1))
    np.testing.assert_array_equal(observed, np.zeros_like(expected))
    facts = json.loads((folder / "reproducer.json").read_text())
    assert (facts["format_version"], facts["tolerance"]) == (1, 1e-4)
    assert facts["versions"]["iree-base-compiler"].startswith("3.14")
    environment = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "TMPDIR": str(folder)}
    again = subprocess.run(["sh", folder / "reproduce.sh"], capture_output=True, text=True, env=environment)
    assert again.returncode == 1
    assert "gives wrong values" in again.stderr


def test_the_reproducer_of_a_crash_crashes_stock_iree(traps):
    trap = traps / "pad_multiple_zero"
    with pytest.raises(tt.ToolError, match="crashed") as caught:
        tt.compile(trap / "payload.mlir", trap / "schedule.mlir")
    folder = folder_of(caught.value)
    command = json.loads((folder / "reproducer.json").read_text())["stock_command"]
    environment = {"PATH": str(tool_path("iree-compile").parent)}
    assert (
        subprocess.run(
            f"exec {command}", shell=True, cwd=folder, env=environment, capture_output=True
        ).returncode
        < 0
    )
