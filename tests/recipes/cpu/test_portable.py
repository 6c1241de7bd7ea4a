"""`auto` in stock transform ops."""

from pathlib import Path

import pytest

import tt_transforms as tt

WORKLOADS = Path(__file__).parents[3] / "workloads"
QUICK = ("softmax", "dense_gelu")
NAMES = [path.stem for path in sorted(WORKLOADS.glob("*.mlir"))]


@pytest.mark.parametrize(
    "name", [name if name in QUICK else pytest.param(name, marks=pytest.mark.slow) for name in NAMES]
)
def test_a_portable_script_carries_no_kernel_and_is_right(name):
    program = tt.load(WORKLOADS / f"{name}.mlir")
    script = tt.emit("auto", program, portable=True)
    assert "stream.executable" not in script
    assert name not in QUICK or "fuse_into_containing_op" in script
    tt.compile(program, "auto", portable=True, verify=True)
