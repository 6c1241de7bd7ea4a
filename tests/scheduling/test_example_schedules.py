"""The schedules in schedules/ are right, and the scripts beside them are current."""

from pathlib import Path

import numpy as np
import pytest

import tt_transforms as tt
from tests.scheduling.payloads import Payload
from tests.scheduling.running import assert_close

ROOT = Path(__file__).parents[2]
# The scripts are for one fixed CPU, so that they do not depend on where they were made.
FLAGS = ["--iree-llvmcpu-target-triple=x86_64-unknown-linux-gnu", "--iree-llvmcpu-target-cpu=x86-64-v3"]
PAYLOADS = {"softmax": ROOT / "workloads/softmax.mlir"}
EXAMPLES = sorted((ROOT / "schedules").glob("*.py"))


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda path: path.stem)
def test_the_script_beside_a_schedule_has_not_drifted(source, golden):
    golden(
        source.with_suffix(".mlir"),
        tt.emit(str(source), PAYLOADS.get(source.stem), flags=FLAGS, portable=True),
    )


def odd_matmul():
    p = Payload()
    return p.text(p.matmul("any", p.argument(70, 300), p.argument(300, 90)))


@pytest.mark.parametrize("source", EXAMPLES, ids=lambda path: path.stem)
def test_the_script_gives_the_right_values(source):
    payloads = {"blur": ROOT / "examples/separable_blur.mlir", **PAYLOADS}
    program = tt.load(payloads.get(source.stem) or odd_matmul())
    rng = np.random.default_rng(0)
    inputs = [rng.standard_normal(each.type.shape, np.float32) for each in program.inputs]
    kernel = tt.compile(program, str(source.with_suffix(".mlir")), verify=False)
    assert_close(kernel(*inputs), tt.evaluate(program, *inputs))
